"""A figure's key, as lines of coloured text."""

from collections.abc import Sequence

from chanviz.figures.marks import Trace, labels
from chanviz.figures.theme import Theme
from chanviz.maths.arrays import Floats


def key_lines(
    lines: Sequence[tuple[str, str]], first: Floats, step: float, size: float, theme: Theme
) -> list[Trace]:
    """Lines of (text, colour) that begin at the point `first`, each `step` above the last."""
    x, y = first
    return [
        labels(
            f"key {row}",
            [x, y + row * step],
            [text],
            colour,
            size,
            "middle right",
            halo=theme.paper,
        )
        for row, (text, colour) in enumerate(lines)
    ]
