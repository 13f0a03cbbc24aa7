"""Wording shared by the notes that say what a reader left out or reinterpreted."""

_LONGEST_QUOTE = 40


def quoted(text: str) -> str:
    shown = "".join(each if each.isprintable() else " " for each in text[:_LONGEST_QUOTE])
    return f"'{shown}…'" if len(text) > _LONGEST_QUOTE else f"'{shown}'"
