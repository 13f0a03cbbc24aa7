"""Markdown tables, printed a row at a time."""


def heading(*titles):
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells):
    print(
        "| " + " | ".join(cell if isinstance(cell, str) else _figure(cell) for cell in cells) + " |"
    )


def verdict(is_met):
    return "met" if is_met else "**missed**"


def _figure(value):
    return f"{float(f'{value:.{2 if value < 100 else 3}g}'):,g}"
