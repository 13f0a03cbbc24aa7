"""Wording shared by the notes that say what a table's reader left out or reinterpreted."""

from collections.abc import Sequence

_MOST_LISTED = 3
_LONGEST_QUOTE = 40


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def were(count: int, noun: str, which: str = "") -> str:
    """Such as "1 row at the end was" or "2 rows at the end were"."""
    return " ".join(filter(None, [counted(count, noun), which, "was" if count == 1 else "were"]))


def quoted(text: str) -> str:
    shown = "".join(each if each.isprintable() else " " for each in text[:_LONGEST_QUOTE])
    return f"'{shown}…'" if len(text) > _LONGEST_QUOTE else f"'{shown}'"


def listed(items: Sequence[str], count: int = 0) -> str:
    """The first few items, of `count` in all."""
    shown = items[:_MOST_LISTED]
    n_more = max(count, len(items)) - len(shown)
    return ", ".join(shown) + (f" and {n_more:,} more" if n_more else "")
