"""Small matrices, with a square whose area shows each entry beside the number itself."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from chanviz.figures.marks import Figure, Trace, Window, area, figure, labels, line, points, squares
from chanviz.figures.text import fixed, indexed, plain
from chanviz.figures.theme import Theme, decision_colours, translucent
from chanviz.maths.arrays import Floats, Ints


def covariance_figure(theory: Floats, experiment: Floats, theme: Theme) -> Figure:
    size = len(theory)
    centres = _cell_centres(size, size)
    largest = theme.key_span("covariance", 0, max(np.abs(theory).max(), 1e-12))[1]
    shares = np.abs(theory) / largest
    decimals = 2 if largest < (100 if size < 5 else 10) else 1
    font = 14 if size < 4 else 11
    names = [indexed("c", index) for index in range(size)]
    traces = [
        _squares("variances", centres, shares * np.eye(size), translucent(theme.accent, 0.2)),
        _squares(
            "covariances", centres, shares * (1 - np.eye(size)), translucent(theme.muted, 0.2)
        ),
        *_frame(names, names, theme),
    ]
    for name, values, lift, colour in (
        ("theory", theory, 0.19, theme.ink),
        ("experiment", experiment, -0.19, theme.accent),
    ):
        texts = [fixed(value, decimals) for value in values.ravel()]
        traces.append(labels(name, centres + points(0, lift), texts, colour, font, bold=lift > 0))
    title = f"Covariance: theory over <span style='color:{theme.accent}'>experiment</span>"
    return figure(title, traces, Window(0, size, -size, 0), theme, margins=(34, 12, 8, 54))


def confusion_figure(
    confusion: Floats | Ints,
    names: Sequence[str],
    theme: Theme,
    title: str = "Confusion: true class (row), decided",
) -> Figure:
    """confusion[true, decided], as counts or as probabilities, with any last column for reject.

    A square's area is its share of the true class.
    """
    size, width = confusion.shape
    centres, colours = _cell_centres(size, width), decision_colours(size)
    shares = confusion / np.maximum(confusion.sum(axis=1, keepdims=True), 1e-300)
    traces = [
        _squares(f"decided {index}", centres[:, index], shares[:, index], translucent(colour, 0.22))
        for index, colour in enumerate(colours[:width])
    ]
    columns = [plain(name, max(32 // width, 6)) for name in [*names, "reject"][:width]]
    traces += _frame([plain(name, 11) for name in names], columns, theme)
    if confusion.dtype.kind == "f":
        texts = [f"{share:.{2 if width < 5 else 1}%}" for share in confusion.flat]
        font = 13 if width < 6 else 10
    else:
        texts = [f"{count:,}" for count in confusion.flat]
        font = 14 if width * len(f"{confusion.max():,}") < 22 else 9
    traces.append(labels("counts", centres, texts, theme.ink, font))
    margin = 20 + 7 * min(11, max(map(len, names)))
    return figure(title, traces, Window(0, width, -size, 0), theme, margins=(margin, 12, 8, 52))


def _cell_centres(n_rows: int, n_columns: int) -> Floats:
    return points(np.arange(n_columns) + 0.5, -np.arange(n_rows)[:, None] - 0.5)


def _squares(name: str, centres: Floats, shares: Floats, colour: str) -> Trace:
    return area(name, squares(centres, np.sqrt(shares) / 2), colour)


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
