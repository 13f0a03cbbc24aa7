"""Small matrices, with a square whose area shows each entry beside the number itself."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    area,
    boxes,
    figure,
    in_layer,
    labels,
    line,
    points,
    squares,
)
from chanviz.figures.text import plain_names
from chanviz.figures.theme import MOST_LISTED, Theme, decision_colours, translucent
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
    if size > MOST_LISTED:
        return _dense_figure(confusion, names, theme, title)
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


def _dense_figure(
    confusion: Floats | Ints, names: Sequence[str], theme: Theme, title: str
) -> Figure:
    """A share fills its cell from the left. Zeros are left out, and columns go by numbers."""
    size, width = confusion.shape
    centres = _cell_centres(size, width)
    shares, tops = confusion / np.maximum(confusion.sum(1)[:, None], 1e-300), -np.arange(size)
    shapes = [
        area(f"decided {k}", boxes(k, k + shares[:, k], tops - 1, tops), translucent(colour, 0.5))
        for k, colour in enumerate(decision_colours(size)[:width])
    ]
    if confusion.dtype.kind == "f":
        texts = [f"{share:.0%}" if share >= 0.005 else "" for share in confusion.flat]
    else:
        texts = [_in_four_letters(int(count)) if count else "" for count in confusion.flat]
    numbers = labels("counts", centres, texts, theme.ink, 12 if max(map(len, texts)) < 4 else 10)
    ordinals = [str(index + 1) for index in range(size)]
    rows = plain_names(names, 11)
    if all(len(name) < 3 for name in names):  # such as digits, which are their own numbers
        ordinals = rows
    else:
        rows = [f"{name} {ordinal}" for name, ordinal in zip(rows, ordinals, strict=True)]
    frame = _frame(rows, [*ordinals, "rej."][:width], theme)
    margin = 20 + 7 * min(14, max(map(len, rows)))
    traces = [*frame, *in_layer("result", *shapes, numbers)]
    return figure(title, traces, Window(0, width, -size, 0), theme, margins=(margin, 12, 8, 52))


def _in_four_letters(count: int) -> str:
    if count < 10_000:
        return str(count)
    return f"{count / 1e3:.0f}k" if count < 999_500 else f"{count / 1e6:.1f}M"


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
