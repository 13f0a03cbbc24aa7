"""Charts of a segmented image: its histogram with marginals, one pixel's odds, and its scores."""

import textwrap
from collections.abc import Sequence
from functools import partial

import numpy as np

from chanviz.figures import triangle
from chanviz.figures.marks import (
    Figure,
    Layer,
    Trace,
    Window,
    area,
    axis,
    boxes,
    dots,
    figure,
    grid_axis,
    in_layer,
    kept_apart,
    labels,
    line,
    points,
    segments,
    uprights,
)
from chanviz.figures.text import number, percent, plain, plain_names, short_names
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.lessons.shared.grey_image import Bars
from chanviz.maths.arrays import Floats
from chanviz.maths.discrete_gaussians import DiscreteGaussians
from chanviz.maths.simplex import TRIANGLE

_CHARACTERS_ACROSS = 36  # of a name, in the narrowest histogram


def bar_outline(
    edges: Floats, heights: Floats, low: float = -np.inf, high: float = np.inf
) -> Floats:
    """The bars between two levels, as a curve that starts and ends on the axis."""
    low, high = np.clip([low, high], edges[0], edges[-1])
    first, last = np.searchsorted(edges[1:-1], [low, high], side="right")
    steps = points(edges.repeat(2)[1:-1], heights.repeat(2))[2 * first : 2 * last + 2]
    steps[[0, -1], 0] = low, high
    return np.vstack([points(low, 0), steps, points(high, 0)])


def histogram_figure(
    title: str,
    bars: Bars,
    *,
    level_name: str,
    curves: Sequence[Floats],
    names: Sequence[str],
    layer: Layer,
    thresholds: Floats,
    gap: float,
    probed: Sequence[float],
    theme: Theme,
) -> Figure:
    """The bars, under a curve [n, 2] for each region that starts and ends on the axis.

    Regions without `names` show their numbers. They and the thresholds are in `layer`. A threshold
    is drawn `gap` above its value, between that level's bar and the next. `probed` has the probe's
    level, if it has one.
    """
    window, traces = bars.window, []
    texts_at = _fitted_names(names, curves, window) if names else _numbers(curves, window)
    name_label = partial(labels, colour=theme.ink, bold=True, halo=theme.paper)
    for index, (curve, (place, name)) in enumerate(zip(curves, texts_at, strict=True)):
        colour = CLASS_COLOURS[index]
        traces.append(
            area(f"region {index}", _capped(curve, window), translucent(colour, 0.3), edge=colour)
        )
        traces.append(name_label(f"name {index}", place, name, position="top center"))
    places = thresholds + gap
    marks = uprights(places, 0, 0.9 * window.top)
    digits = max(3, int(np.log10(max(abs(window.left), abs(window.right)) / window.width)) + 3)
    roomy = np.diff(thresholds, prepend=-np.inf) > 0.13 * window.width
    texts = [number(value, digits) for value in thresholds[roomy]]
    tops = points(places[roomy], 0.96 * window.top)
    traces += [
        line("thresholds", marks, theme.ink, 1.5),
        labels("levels", tops, texts, theme.ink, size=12, position="top center"),
    ]
    traces = [
        _bars_trace(bars, theme),
        *in_layer(layer, *traces),
        *_probe_marks(probed, window, theme),
    ]
    return _over_levels(title, level_name, traces, window, theme)


def _numbers(curves: Sequence[Floats], window: Window) -> list[tuple[Floats, list[str]]]:
    """Each region's number and its place. A region may lie wholly beyond the axis."""
    peaks = np.array([_name_place(curve, window) for curve in curves]).reshape(-1, 2)
    peaks = kept_apart(peaks, 0.03 * window.width, 0.09 * window.top)
    return [(peaks[k], [str(k) if curve[:, 1].any() else ""]) for k, curve in enumerate(curves)]


def _fitted_names(
    names: Sequence[str], curves: Sequence[Floats], window: Window
) -> list[tuple[Floats, list[str]]]:
    """Each name and its place, within the levels at which its curve is highest."""
    x = np.linspace(window.left, window.right, 8 * _CHARACTERS_ACROSS)
    heights = np.array([np.interp(x, curve[:, 0], curve[:, 1], 0, 0) for curve in curves])
    owners, tops = heights.argmax(axis=0), heights.max(axis=0)
    filled = np.flatnonzero(tops > 0)
    starts = filled[np.diff(owners[filled], prepend=-1) != 0]
    runs = list(zip(starts, [*starts[1:], len(x) - 1], strict=False))
    per_character, found = window.width / _CHARACTERS_ACROSS, []
    for k, curve in enumerate(curves):
        own = [(x[start], x[end]) for start, end in runs if owners[start] == k]
        low, high = max(own, key=np.ptp, default=(x[0], x[0]))
        room = int((high - low) / per_character) - 2  # a threshold's handle needs the rest
        lines = _wrapped(names, k, room)
        reach = (max(map(len, lines)) + 2) * per_character / 2
        middle = np.clip(_name_place(curve, window)[0], low + reach, high - reach)
        below = tops[np.abs(x - middle) <= reach].max(initial=0) / window.top
        place = points(middle, min(below + 0.01, 0.75) * window.top)
        found.append((place, ["<br>".join(map(plain, lines))]))
    return found


def _wrapped(names: Sequence[str], index: int, room: int) -> list[str]:
    """One of the names as one or two lines of at most `room` characters."""
    lines = textwrap.wrap(names[index], max(room, 1), break_long_words=False)
    if len(lines) > 2 or max(map(len, lines)) > room:
        lines = [short_names(names, room)[index] if room > 3 else ""]
    return lines


def _bars_trace(bars: Bars, theme: Theme) -> Trace:
    outline = _capped(bar_outline(bars.edges, bars.heights), bars.window)
    return area("bars", outline, translucent(theme.muted, 0.25))


def _probe_marks(probed: Sequence[float], window: Window, theme: Theme) -> list[Trace]:
    """Empty where a zoom has left the level out, as markers are not clipped."""
    shown = [level for level in probed if window.left <= level <= window.right]
    places = points(shown, window.bottom)
    mark = dots("probe", places, theme.accent, size=12, symbol="triangle-up", edge=theme.paper)
    # The key lies under the ticks, in the corner that the axis's title leaves free.
    corner, texts = points([window.left] * len(shown), window.bottom), [" <br> <br>▲ ringed pixel"]
    name = labels("probe name", corner, texts * len(shown), theme.accent, 12, "bottom center")
    return in_layer("probe", mark, name)


def _capped(curve: Floats, window: Window) -> Floats:
    return points(curve[:, 0], np.minimum(curve[:, 1], 2 * window.top))


def _name_place(curve: Floats, window: Window) -> Floats:
    """Over the middle of the region's mass, as its peak may lie on a threshold."""
    x, y = curve.T
    masses = np.cumsum(np.diff(x) * (y[1:] + y[:-1]))
    middle = np.searchsorted(masses, masses[-1] / 2)
    near = np.abs(x - x[middle]) <= 0.02 * window.width
    return points(x[middle], min(y[near].max() + 0.02 * window.top, 0.7 * window.top))


def _over_levels(
    title: str, level_name: str, traces: Sequence[Trace], window: Window, theme: Theme
) -> Figure:
    counts = grid_axis("pixels per bar", nticks=4)
    counts |= {"exponentformat": "SI"} if window.top >= 1e4 else {}  # powers would hit the title
    is_16_bit = 1e3 < max(abs(window.left), abs(window.right)) < 1e5
    levels = axis(level_name, nticks=6) | ({"exponentformat": "none"} if is_16_bit else {})
    return figure(
        title, traces, window, theme, x_axis=levels, y_axis=counts, margins=(58, 12, 44, 44)
    )


def combination_figures(
    bars: Bars, fit: DiscreteGaussians, *, probed: Sequence[float], theme: Theme
) -> dict[str, Figure]:
    edges, heights, window = bars.edges, bars.heights, bars.window
    terms, n_dominant = fit.terms * heights.sum(), fit.n_dominant
    x, dominant = (edges[1:] + edges[:-1]) / 2, terms[:n_dominant].sum(axis=0)
    corrections, misfit, grey = terms[n_dominant:], heights - dominant, theme.muted
    fitted = [
        *(
            line(f"mode {k}", _capped(points(x, term), window), CLASS_COLOURS[k], 1.5)
            for k, term in enumerate(terms[:n_dominant])
        ),
        line("mixture", _capped(points(x, dominant), window), theme.ink, width=1.5, dash="dash"),
        line("combination", _capped(points(x, terms.sum(axis=0)), window), theme.accent, 2.5),
    ]
    sums = [
        _bars_trace(bars, theme),
        *in_layer("result", *fitted),
        *_probe_marks(probed, window, theme),
    ]
    ends = np.column_stack([corrections, np.full(len(corrections), np.nan)])
    parts = [
        area("misfit", bar_outline(edges, misfit), translucent(grey, 0.25)),
        line("terms", points(np.r_[x, np.nan], ends), theme.ink, 1),
        line("correction", points(x, corrections.sum(axis=0)), theme.accent, 2.5),
    ]
    reach = 1.1 * max(1, min(np.abs(misfit).max(), window.top))
    signed = Window(window.left, window.right, -reach, reach)
    titles = "Mixture (dashed) and corrected (thick)", "The mixture’s misfit, and signed terms"
    return {
        "fit": _over_levels(titles[0], "grey level", sums, window, theme),
        "corrections": _over_levels(
            titles[1], "grey level", in_layer("result", *parts), signed, theme
        ),
    }


def _row_bars(name: str, lengths: Floats, left: float) -> list[Trace]:
    rows = -np.arange(len(lengths), dtype=float)
    return [
        area(f"{name} {k}", boxes(left, left + length, row - 0.3, row + 0.3), CLASS_COLOURS[k])
        for k, (row, length) in enumerate(zip(rows, lengths, strict=True))
    ]


def rows_figure(
    title: str,
    names: Sequence[str],
    columns: Sequence[tuple[str, Floats, Sequence[str]]],
    theme: Theme,
) -> Figure:
    """A row for each region. A column has a heading, bars' lengths from 0 to 1, and their texts."""
    rows, width = -np.arange(len(names), dtype=float), 2.3 if len(columns) > 1 else 1.25
    text = partial(labels, colour=theme.ink, size=12)
    written = [f"{name}  " for name in plain_names(names, 14)]
    traces = [text("names", points(0, rows), written, position="middle left")]
    for index, (heading, lengths, texts) in enumerate(columns):
        left, top = index * width, [index * width, 0.45]
        ends, beside = points(left + lengths, rows), [f" {text}" for text in texts]
        traces += [
            line(f"{heading} base", [[left, 0.4], [left, rows[-1] - 0.4]], theme.muted, 1),
            *in_layer("result", *_row_bars(heading, lengths, left)),
            *in_layer("result", text(heading, ends, beside, position="middle right")),
            text(f"{heading} title", top, [heading], colour=theme.muted, position="top right"),
        ]
    window = Window(0, width * len(columns), min(rows[-1], -2) - 0.5, 0.5)
    return figure(
        title, traces, window, theme, margins=(16 + 7 * min(14, max(map(len, names))), 4, 8, 56)
    )


def probe_figure(
    title: str, names: Sequence[str], likelihoods: Floats, posterior: Floats, theme: Theme
) -> Figure:
    """Outside the mask both are all 0, and no number is written."""
    lengths, dashes = likelihoods / max(likelihoods.max(), 1e-300), ["–"] * len(posterior)
    texts = [number(value, 2) for value in likelihoods], [percent(share) for share in posterior]
    first, second = texts if posterior.any() else (dashes, dashes)
    columns = [("likelihood", lengths, first), ("posterior", posterior, second)]
    return rows_figure(title, names, columns, theme)


def simplex_figure(names: Sequence[str], path: Floats, theme: Theme) -> Figure:
    """`path` [2, 3] is the posterior from the level alone, then in the end; or it is empty."""
    places, centre = path @ TRIANGLE, TRIANGLE.mean(axis=0)
    borders = segments(centre, 1.5 * centre - TRIANGLE / 2)
    traces = [
        triangle.grid(theme),
        triangle.outline(theme),
        *in_layer("guides", line("borders", borders, theme.muted, width=1, dash="dot")),
        *triangle.corner_names(names, 12, 0.09),
        *in_layer(
            "result",
            line("shift", places, theme.accent, 1.5),
            dots("alone", places[:1], theme.accent, size=13, symbol="circle-open"),
            dots("posterior", places[1:], theme.accent, 9),
        ),
    ]
    title = "Posterior ●, by its level alone ○"
    return figure(title, traces, Window(-0.2, 1.2, -0.15, 1.03), theme, equal_scales=True)
