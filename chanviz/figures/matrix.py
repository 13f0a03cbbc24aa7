"""Small matrices, with a square whose area shows each entry beside the number itself."""

from collections.abc import Sequence

import numpy as np

from chanviz.figures.marks import Figure, Trace, Window, area, boxes, figure, labels, line, points
from chanviz.figures.text import fixed, indexed, plain
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.maths.arrays import Floats, Ints


def covariance_figure(theory: Floats, experiment: Floats, theme: Theme) -> Figure:
    size = len(theory)
    centres = _cell_centres(size)
    largest = max(np.abs(theory).max(), 1e-12)
    shares = np.abs(theory) / largest
    decimals = (2 if largest < 10 else 1) - (size > 3 and largest >= 10)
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


def confusion_figure(counts: Ints, names: Sequence[str], theme: Theme) -> Figure:
    """counts[true, decided]; a square's area is its share of the true class."""
    size = len(counts)
    centres = _cell_centres(size)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    traces = [
        _squares(f"decided {index}", centres[:, index], shares[:, index], translucent(colour, 0.35))
        for index, colour in enumerate(CLASS_COLOURS[:size])
    ]
    traces += _frame(
        [plain(name, 11) for name in names], [plain(name, 30 // size) for name in names], theme
    )
    font = 14 if size * len(f"{counts.max():,}") < 22 else 9
    traces.append(labels("counts", centres, [f"{n:,}" for n in counts.ravel()], theme.ink, font))
    title = "Confusion: true class (row), decided (column)"
    return figure(title, traces, Window(0, size, -size, 0), theme, margins=(88, 12, 8, 56))


def _cell_centres(size: int) -> Floats:
    middles = np.arange(size) + 0.5
    return points(middles, -middles[:, None])


def _squares(name: str, centres: Floats, shares: Floats, colour: str) -> Trace:
    x, y, reach = centres[..., 0], centres[..., 1], np.sqrt(shares) / 2
    return area(name, boxes(x - reach, x + reach, y - reach, y + reach), colour)


def _frame(rows: Sequence[str], columns: Sequence[str], theme: Theme) -> list[Trace]:
    size = len(rows)
    x, y = np.moveaxis(_cell_centres(size), -1, 0)
    traces = [line("cells", boxes(x - 0.5, x + 0.5, y - 0.5, y + 0.5), theme.grid, 1)]
    for index, (row, column) in enumerate(zip(rows, columns, strict=True)):
        colour, middle = CLASS_COLOURS[index], index + 0.5
        traces += [
            labels(f"row {index}", [0, -middle], [row + "  "], colour, 12, "middle left", True),
            labels(f"column {index}", [middle, 0], [column], colour, 12, "top center", True),
        ]
    return traces
