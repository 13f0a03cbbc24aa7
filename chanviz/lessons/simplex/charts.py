"""The charts beside the simplex: the counts' means and their covariance."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from chanviz.figures.bars import bin_axis, bin_margin
from chanviz.figures.marks import (
    Figure,
    Window,
    area,
    boxes,
    figure,
    grid_axis,
    in_layer,
    labels,
    line,
    points,
    segments,
    squares,
)
from chanviz.figures.text import fixed, indexed, plain_names
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.maths.arrays import Floats


def moments_figure(
    n_trials: int, moments: Mapping[str, tuple[Floats, Floats]], names: Sequence[str], theme: Theme
) -> Figure:
    """Each bin's mean count with a whisker of one standard deviation, in theory and as drawn."""
    bins, traces = np.arange(len(moments["theory"][0])) + 1, []
    written = partial(labels, size=12 if len(bins) < 4 else 10, position="top center")
    for (name, (means, spreads)), shift in zip(moments.items(), (-0.21, 0.21), strict=True):
        x, ink = bins + shift, theme.accent if shift > 0 else theme.ink
        for index, colour in enumerate(CLASS_COLOURS[: len(bins)]):
            bar = boxes(x[index] - 0.18, x[index] + 0.18, 0, means[index])
            fill = translucent(colour, 0.15) if shift > 0 else colour
            traces.append(area(f"{name} {index + 1}", bar, fill, edge=colour))
        tops = points(x, means + spreads)
        texts = [fixed(mean, 1 if n_trials <= 100 else 0) for mean in means]
        traces += [
            line(f"{name} spread", segments(points(x, means - spreads), tops), ink),
            written(f"{name} means", tops, texts, colour=ink),
        ]
    # Heights are shares of M, so that the axes hold still while M changes.
    marks = {"tickvals": [0, 0.5, 1], "ticktext": ["0", "M/2", "M"]}
    return figure(
        f"Mean ± sd: theory beside <span style='color:{theme.accent}'>experiment</span>",
        in_layer("result", *({**trace, "y": trace["y"] / n_trials} for trace in traces)),
        Window(0.45, len(bins) + 0.55, 0, 1.22),
        theme=theme,
        x_axis=bin_axis(len(bins), is_wide=True, names=names),
        y_axis=grid_axis("count", **marks),
        margins=(54, 12, bin_margin(names), 34),
    )


def covariance_figure(
    theory: Floats, experiment: Floats, names: Sequence[str], theme: Theme
) -> Figure:
    """Each cell has both numbers, over a bar as long as the theory's is large."""
    size = len(theory)
    centres = points(np.arange(size) + 0.5, -np.arange(size)[:, None] - 0.5)
    largest = theme.key_span("covariance", 0, max(np.abs(theory).max(), 1e-12))[1]
    decimals, font = 2 if largest < (100 if size < 5 else 10) else 1, 14 if size < 4 else 11
    results, on_diagonal = [], np.eye(size, dtype=bool)
    for name, own, colour in (
        ("variances", on_diagonal, theme.accent),
        ("covariances", ~on_diagonal, theme.muted),
    ):
        (x, y), reach = centres[own].T, 0.45 * np.abs(theory[own]) / largest
        bars = boxes(x - reach, x + reach, y - 0.46, y - 0.34)
        results.append(area(name, bars, translucent(colour, 0.45)))
    for name, values, lift, colour in (
        ("theory", theory, 0.24, theme.ink),
        ("experiment", experiment, -0.1, theme.accent),
    ):
        texts = [fixed(value, decimals) for value in values.ravel()]
        results.append(labels(name, centres + points(0, lift), texts, colour, font, bold=lift > 0))
    traces = [line("cells", squares(centres, 0.5), theme.grid, 1), *in_layer("result", *results)]
    short = plain_names(names, 30 // size) or [indexed("c", index) for index in range(size)]
    named = partial(labels, size=12 if size < 5 else 11, bold=True)
    for n, (name, colour) in enumerate(zip(short, CLASS_COLOURS, strict=False)):
        traces += [
            named(f"row {n}", [0, -n - 0.5], [name + "  "], colour, position="middle left"),
            named(f"column {n}", [n + 0.5, 0], [name], colour, position="top center"),
        ]
    title = f"Covariance: theory over <span style='color:{theme.accent}'>experiment</span>"
    left = 20 + 7 * min(30 // size, max(map(len, names), default=2))
    return figure(title, traces, Window(0, size, -size, 0), theme, margins=(left, 12, 8, 54))
