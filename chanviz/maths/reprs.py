"""Short texts for the reprs of the library's objects."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

_MOST_ITEMS = 6
_MOST_ROWS = 8


def brief(values: ArrayLike) -> str:
    """Numbers on one line, to four digits. A long vector loses its middle."""
    array = np.asarray(values)
    if array.ndim == 0:
        return f"{array.item():z.{4 if array % 1 else 12}g}"
    if len(array) <= _MOST_ITEMS:
        return f"[{', '.join(map(brief, array))}]"
    return f"[{', '.join(map(brief, array[:3]))}, ..., {brief(array[-1])}]"


def counted(n: int, noun: str) -> str:
    """Such as 1 row, or 1,200 rows."""
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Aligned columns under a title. A long table loses its last rows."""
    shown = [header, *rows[:_MOST_ROWS]]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in shown]
    if len(rows) > _MOST_ROWS:
        lines.append(f"and {len(rows) - _MOST_ROWS:,} more")
    return "\n  ".join([title, *lines])
