"""Figures of the coefficients' covariance, and of how often intervals hold the truth."""

from collections.abc import Mapping

import numpy as np

from chanviz.figures.marks import (
    Figure,
    Window,
    area,
    axis,
    boxes,
    dots,
    figure,
    in_layer,
    labels,
    line,
    points,
    squares,
    uprights,
)
from chanviz.figures.text import number
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.maths.arrays import Floats, Ints

MASS = 0.95
RUNS_DRAWN = 60
METHODS = {
    "dirichlet": ("Dir(c + α) at 95%", CLASS_COLOURS[4], "square"),
    "calibrated": ("Calibrated at 95%", CLASS_COLOURS[2], "circle"),
}

_MATRICES = {
    "multinomial": "Covariance: multinomial model",
    "exact": "Covariance: exact",
    "simulated": "Covariance: over the runs",
}
_MARGINS = (62, 10, 50, 32)


def _channel_ticks(size: int) -> Ints:
    return np.arange(1, size + 1, 1 if size <= 12 else 2 if size <= 20 else 3)


def matrix_figure(
    name: str, cov: Floats, largest: float, pair: tuple[int, int], theme: Theme
) -> Figure:
    """Squares whose areas are the entries; `largest` fills a cell. Negative ones are hollow."""
    size, chosen = len(cov), pair[0]
    centres = points(np.arange(1, size + 1), -np.arange(1, size + 1)[:, None])
    reach = 0.48 * np.sqrt(np.abs(cov) / largest)
    cells = Window(0.5, size + 0.5, -size - 0.5, -0.5)
    first, last = sorted(pair)
    marked = boxes(first + 0.5, last + 1.5, -chosen - 1.5, -chosen - 0.5)
    sign = "+" if cov[pair] > 0 else ""
    reading = f"variance {number(cov[chosen, chosen])}, neighbour {sign}{number(cov[pair], 2)}"
    ticks = _channel_ticks(size)
    numbers, key = [str(tick) for tick in ticks], cells.at(1.03, [0.95, 0.85])
    traces = [
        line("frame", cells.corners[[0, 1, 2, 3, 0]], theme.grid, 1),
        *in_layer(
            "result",
            area("positive", squares(centres[cov > 0], reach[cov > 0]), theme.accent),
            line("negative", squares(centres[cov < 0], reach[cov < 0]), theme.muted, 1),
            labels("reading", cells.at(0, -0.07), [reading], theme.ink, 13, "middle right"),
        ),
        *in_layer("probe", line("chosen", marked, CLASS_COLOURS[1], 2)),
        labels("rows", points(cells.at(-0.05, 0)[0], -ticks), numbers, theme.muted, 11),
        labels("columns", points(ticks, cells.at(0, 1.045)[1]), numbers, theme.muted, 11),
        labels("axis", cells.at(1.03, 1.045), ["channel"], theme.muted, 11, "middle right"),
        *in_layer(
            "key",
            labels("key", key[0], ["■ above 0"], theme.accent, 11, "middle right"),
            labels("key", key[1], ["□ below 0"], theme.muted, 11, "middle right"),
        ),
    ]
    window = cells.part(-0.1, 1.3, -0.13, 1.09)
    return figure(_MATRICES[name], traces, window, theme, margins=(4, 4, 2, 30), equal_scales=True)


def intervals_figure(
    name: str,
    ends: tuple[Floats, Floats],
    truth: float,
    subject: str,
    limits: tuple[float, float],
    theme: Theme,
) -> Figure:
    """The latest runs' intervals. One that misses the truth is in ink and has a dot."""
    (title, colour, _), (low, high) = METHODS[name], ends
    runs = np.arange(1 - len(low), 1)
    window = Window(-RUNS_DRAWN, 1, limits[0], limits[1] + 0.12 * (limits[1] - limits[0]))
    missed = (low > truth) | (high < truth)
    hits, misses = (uprights(runs[own], low[own], high[own]) for own in (~missed, missed))
    middles = points(runs, (low + high) / 2)
    text = f"{subject}: {missed.sum()} of {len(low)} miss the truth"
    traces = in_layer(
        "result",
        line("hits", hits, translucent(colour, 0.75), 2),
        line("misses", misses, theme.ink, 2),
        dots("miss marks", middles, theme.ink, np.where(missed, 7.0, 0)),
        labels("count", window.at(0.02, 0.95), [text], theme.ink, 12, "middle right"),
    )
    traces.append(line("truth", points([window.left, window.right], truth), theme.ink, 1, "dash"))
    ago = np.arange(0, RUNS_DRAWN + 1, 20)
    x_axis = axis("runs ago", tickvals=-ago, ticktext=[str(each) for each in ago])
    axes = x_axis, axis("probability P", nticks=5)
    return figure(f"{title}: intervals", traces, window, theme, *axes, margins=_MARGINS)


def coverage_floor(coverages: Mapping[str, Floats]) -> int:
    """The bottom of the coverage axis, in percent."""
    least = min(each.min() for each in coverages.values())
    return 88 if least > 0.89 else 60 if least > 0.62 else -5


def coverage_figure(
    coverages: Mapping[str, Floats], span: int, chosen: int, theme: Theme
) -> Figure:
    places = np.arange(1, len(coverages["calibrated"]) + 1)
    bottom = int(theme.span("coverage", coverage_floor(coverages), 100)[0])
    window = Window(0.4, len(places) + 0.6, bottom, 100 + (100 - bottom) / 6)
    promised = points([window.left, window.right], 100 * MASS)
    traces = [
        *in_layer("probe", line("chosen", points(chosen + 1, [bottom, 100]), CLASS_COLOURS[1], 2)),
        *in_layer("guides", line("promised", promised, theme.ink, 1, "dash")),
    ]
    for index, (name, (title, colour, symbol)) in enumerate(METHODS.items()):
        where, mark = points(places, 100 * coverages[name]), "■" if symbol == "square" else "●"
        key = [f"{mark} {title.removesuffix(' at 95%')}"]
        spot = window.at(0.02 + 0.45 * index, 0.96)
        traces += in_layer("result", dots(name, where, colour, 8 - index, symbol))
        traces += in_layer("key", labels("key", spot, key, colour, 12, "middle right"))
    x_title = "channel" if span == 1 else f"first of {span} channels summed"
    ticks = {88: [90, 95, 100], 60: [60, 70, 80, 90, 100], -5: [0, 50, 100]}[bottom]
    x_axis = axis(x_title, tickvals=_channel_ticks(len(places)), ticklabelstandoff=7)
    title, y_axis = "Coverage against the 95% promised", axis("runs covered, %", tickvals=ticks)
    return figure(title, traces, window, theme, x_axis, y_axis, margins=_MARGINS)
