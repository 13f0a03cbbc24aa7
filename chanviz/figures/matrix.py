"""Small matrices, with a square whose area shows each entry beside the number itself."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    area,
    figure,
    in_layer,
    labels,
    line,
    points,
    squares,
)
from chanviz.figures.text import plain_names
from chanviz.figures.theme import Theme, decision_colours
from chanviz.maths.arrays import Floats, Ints

_LARGEST_SIDE = 0.46  # of a confusion matrix's square, in cells


def confusion_figure(
    confusion: Floats | Ints,
    names: Sequence[str],
    theme: Theme,
    title: str = "Confusion: true class (row), decided",
) -> Figure:
    """confusion[true, decided], as counts or as probabilities, with any last column for reject.

    A square's area is its share of the true class. In each cell the number stands on a line and
    the square hangs from it, so that they stay apart at any size.
    """
    size, width = confusion.shape
    colours, feet = decision_colours(size), _cell_centres(size, width) + points(0, 0.05)
    reach = _LARGEST_SIDE / 2 * np.sqrt(confusion / np.maximum(confusion.sum(1)[:, None], 1e-300))
    centres = feet - points(0, reach + 0.02)
    shapes = [
        area(f"decided {index}", squares(centres[:, index], reach[:, index]), colour)
        for index, colour in enumerate(colours[:width])
    ]
    if confusion.dtype.kind == "f":
        texts = [f"{share:.{2 if width < 5 else 1}%}" for share in confusion.flat]
        font = 13 if width < 6 else 10
    else:
        texts = [f"{count:,}" for count in confusion.flat]
        font = 14 if width * len(f"{confusion.max():,}") < 22 and size < 6 else 9
    rows = plain_names(names, 11 if width < 5 else 7)
    columns = plain_names([*names, "reject"][:width], max(30 // width, 4))
    numbers = labels("counts", feet, texts, theme.ink, font, "top center")
    traces = [*_frame(rows, columns, theme), *in_layer("result", *shapes, numbers)]
    margin = 20 + 7 * min(11, max(map(len, rows)))
    return figure(title, traces, Window(0, width, -size, 0), theme, margins=(margin, 12, 8, 52))


def _cell_centres(n_rows: int, n_columns: int) -> Floats:
    return points(np.arange(n_columns) + 0.5, -np.arange(n_rows)[:, None] - 0.5)


def _frame(rows: Sequence[str], columns: Sequence[str], theme: Theme) -> list[Trace]:
    traces = [line("cells", squares(_cell_centres(len(rows), len(columns)), 0.5), theme.grid, 1)]
    colours, named = decision_colours(len(rows)), partial(labels, size=12, bold=True)
    for index, (row, colour) in enumerate(zip(rows, colours, strict=False)):
        place = [0, -index - 0.5]
        traces.append(named(f"row {index}", place, [row + "  "], colour, position="middle left"))
    for index, (column, colour) in enumerate(zip(columns, colours, strict=False)):
        place = [index + 0.5, 0]
        traces.append(named(f"column {index}", place, [column], colour, position="top center"))
    return traces
