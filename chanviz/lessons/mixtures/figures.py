"""A mixture's components on the paths that EM takes, and how well they fit the data."""

from collections.abc import Mapping, Sequence

import numpy as np

from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    area,
    axis,
    between,
    dots,
    figure,
    grid_axis,
    in_layer,
    kept_apart,
    labels,
    line,
    points,
    round_up,
    steps,
)
from chanviz.figures.moving_axes import Scale, held, moving_figure, rescaled
from chanviz.figures.text import plain, plain_names
from chanviz.figures.theme import CLASS_COLOURS, CLASS_SYMBOLS, Theme, translucent
from chanviz.maths.arrays import Floats, Ints

_MARGINS = 68, 12, 44, 34
_LONGEST_LABEL = 16
_LETTER_WIDTH = 0.028  # of the axis, on a phone
_HEADROOM = 1.2  # over the tallest bar
_STARTS_AT = -0.3  # of the tallest bar


def _journey(index: int, path: Floats, step: int, theme: Theme) -> list[Trace]:
    """A mean's way from its start so far."""
    colour = CLASS_COLOURS[index]
    symbol = CLASS_SYMBOLS[index]
    way = in_layer("result", line(f"path {index}", path[: step + 1], theme.muted, 1.2))
    return [
        *in_layer("guides", *way, dots(f"start {index}", path[0], theme.paper, 9, symbol, colour)),
        *in_layer("result", dots(f"mean {index}", path[step], colour, 13, symbol, theme.ink)),
    ]


def plane_components(
    rows: Floats,
    owners: Ints,
    names: Sequence[str],
    rings: Floats,
    paths: Floats,
    step: int,
    theme: Theme,
) -> list[Trace]:
    """For each component its points, its ellipse, and its mean's path.

    Grey points lie under the coloured ones, and remain when the result is left out.
    """
    size = 6 if len(rows) < 500 else 4
    below, above = [dots("data", rows, theme.muted, 0.75 * size)], []
    for index, (ring, path) in enumerate(zip(rings, paths, strict=True)):
        colour, own = CLASS_COLOURS[index], rows[owners == index]
        below += in_layer(
            "result", dots(f"points {index}", own, colour, size, CLASS_SYMBOLS[index])
        )
        above += in_layer("result", line(f"ellipse {index}", ring, colour, 2.5))
        above += _journey(index, path, step, theme)
    texts, spots = (
        plain_names(names, _LONGEST_LABEL),
        paths[:, step] + [0, 0.07 * np.ptp(rows[:, 1])],
    )
    named = labels("names", spots, texts, theme.ink, 15, "top center", True, theme.paper)
    return [*below, *above, *in_layer("result", named)]


def start_height(heights: Floats) -> float:
    """Where the starting means sit, under bars of these heights."""
    return float(_STARTS_AT * heights.max())


def line_figure(
    histogram: tuple[Floats, Floats],
    x: Floats,
    joint: Floats,
    paths: Floats,
    step: int,
    names: Sequence[str],
    axis_name: str,
    zoom: Window | None,
    theme: Theme,
) -> Figure:
    """`joint` [n, K] is weight x density at x. `paths` [K, steps, 1] rise to the axis in time."""
    (edges, heights), paths = histogram, paths[..., 0]
    start, top = theme.span("density", start_height(heights), _HEADROOM * heights.max())
    window = zoom or Window(x[0], x[-1], 1.3 * start, top)
    ceiling = 2 * max(top, window.top)
    traces = [area("bars", steps(edges, heights), translucent(theme.muted, 0.25))]
    times = np.log1p(np.arange(paths.shape[1])) / np.log(paths.shape[1])
    for index, (curve, path) in enumerate(zip(joint.T, paths, strict=True)):
        outline = points(np.pad(x, 1, "edge"), np.pad(np.minimum(curve, ceiling), 1))
        colour = CLASS_COLOURS[index]
        traces += [
            *in_layer(
                "result", area(f"component {index}", outline, translucent(colour, 0.25), colour)
            ),
            *_journey(index, points(path, start * (1 - times)), step, theme),
        ]
    peaks = points(paths[:, step], np.minimum(joint.max(axis=0) / 2, 0.5 * top) + 0.02 * top)
    texts = plain_names(names, _LONGEST_LABEL)
    peaks = kept_apart(peaks, _LETTER_WIDTH * max(map(len, texts)) * window.width, 0.08 * top)
    traces += [
        line("zero", points(x[[0, -1]], 0), theme.muted, 1),
        *in_layer(
            "result",
            line("mixture", points(x, np.minimum(joint.sum(axis=1), ceiling)), theme.ink, 2.2),
            labels("names", peaks, texts, theme.ink, 14, bold=True, halo=theme.paper),
        ),
        *in_layer(
            "guides",
            labels("start name", [x[0], start], ["start "], theme.muted, 12, "middle left"),
        ),
    ]
    highest = window.top if window.top > 0 else top
    ticks = np.arange(0, highest, round_up(highest / 4, (1, 2, 5))).tolist()
    axes = axis(plain(axis_name, 50)), grid_axis("density", tickvals=ticks)
    return figure(
        "Data, groups and their sum",
        traces,
        window,
        theme,
        *axes,
        margins=_MARGINS,
    )


def responsibility_figure(
    x: Floats, shares: Floats, names: Sequence[str], axis_name: str, theme: Theme
) -> Figure:
    """`shares` [n, K] as stacked bands, each named where it is thick, or numbered if narrow."""
    tops, traces, spots, texts = shares.cumsum(axis=1), [], [], []
    for index, (share, top) in enumerate(zip(shares.T, tops.T, strict=True)):
        outline = between(x, top, top - share)
        traces.append(area(f"share {index}", outline, translucent(CLASS_COLOURS[index], 0.6)))
        thick = np.flatnonzero(share >= max(0.9 * share.max(), 0.3))
        runs = np.split(thick, np.flatnonzero(np.diff(thick) > 1) + 1)
        if len(thick):
            run = max(runs, key=lambda run: np.ptp(x[run]))
            at = np.searchsorted(x, x[run[[0, -1]]].mean())
            spots.append([x[at], top[at] - share[at] / 2])
            name = plain_names(names, _LONGEST_LABEL)[index]
            fits = _LETTER_WIDTH * len(name) * np.ptp(x) <= np.ptp(x[run])
            texts.append(name if fits else str(index + 1))
    traces = in_layer("result", *traces, labels("names", spots, texts, theme.ink, 14, bold=True))
    title, window = "Each group’s responsibility", Window(x[0], x[-1], 0, 1)
    axes = axis(plain(axis_name, 50)), axis("share", tickvals=[0, 0.5, 1], showline=False)
    return figure(title, traces, window, theme, *axes, margins=_MARGINS)


def climb_figure(scores: Floats, step: int, reference: float, theme: Theme) -> Figure:
    """A start far below the first step is cut off, or it would flatten the rest of the climb."""
    high, first = max(scores[-1], reference), min(scores[1], reference)
    low = min(max(scores[0], first - max(high - first, 0.1)), first, high - 0.05)
    window = Window(0, max(len(scores) - 1, 5), low - 0.05 * (high - low), high + (high - low) / 5)
    window = held(window, "climb", theme)
    curve = points(np.arange(len(scores)), scores)
    if scores[0] < window.bottom:
        curve[0] = (window.bottom - scores[0]) / (scores[1] - scores[0]), window.bottom
    level = points([0, window.right], reference)
    has_room_above = scores[-1] < reference + 0.02 * window.height
    traces = [
        line("reference", level, theme.muted, 1, "dash"),
        line("now", points(step, [window.bottom, curve[step, 1]]), theme.grid, 2),
        line("ahead", curve[step:], theme.accent, 1.5, "dot"),
        line("climbed", curve[: step + 1], theme.accent, 2.5),
        dots("step", [step, scores[step]], theme.accent, 10),
    ]
    name = level[1] + [0, (0.07 if has_room_above else -0.07) * window.height]
    text = ["best of other starts"]
    traces.append(labels("name", name, text, theme.muted, 12, "middle left", halo=theme.paper))
    scales = Scale("EM step", 5), Scale("log-likelihood per point", 5)
    return moving_figure(
        "The fit at each step", in_layer("result", *rescaled(traces, window)), window, scales, theme
    )


def bic_figure(
    bics: Mapping[str, Floats], steady: Floats, family: str, chosen: int, theme: Theme
) -> Figure:
    """A curve for each family, from one component up. `family` and `chosen` are those in use.

    The axis is made for the values `steady`, which no drag changes, while the curves fit on it.
    """
    every = np.array(list(bics.values()))
    if every.min() < steady.min() - 0.05 * np.ptp(steady):
        steady = every
    sizes, span = np.arange(1, every.shape[1] + 1), max(np.ptp(steady), 1)
    right = sizes[-1] + (0.4 if len(bics) == 1 else 0.34 * len(sizes))
    window = Window(0.6, right, steady.min() - 0.24 * span, steady.min() + 1.1 * span)
    window = held(window, "bic", theme)
    traces = [line("chosen", points(chosen, [window.bottom, window.top]), theme.grid, 14)]
    ends = kept_apart(points(sizes[-1], every[:, -1]), 1, 0.13 * span)
    for (name, values), end in zip(bics.items(), ends, strict=True):
        colour, dash = (theme.accent, "solid") if name == family else (theme.muted, "dot")
        traces += [
            line(name, points(sizes, values), colour, 2, dash),
            dots(f"{name} fits", points(sizes, values), colour, 7),
        ]
        if len(bics) > 1:
            traces.append(labels(f"{name} name", end, [f"   {name}"], colour, 12, "middle right"))
    best = points(sizes, bics[family])[bics[family].argmin()]
    text = f"best {family}" if len(bics) > 1 else "lowest"
    traces += [
        dots("lowest", best, theme.ink, 14, "circle-open"),
        labels("lowest name", best - [0, 0.14 * span], [text], theme.ink, 12),
    ]
    x_axis = axis("components", tickvals=sizes.tolist())
    y_axis = grid_axis("BIC; lower is better", nticks=5, tickformat=",.0f")
    title, traces = "How many groups?", in_layer("result", *traces)
    return figure(title, traces, window, theme, x_axis, y_axis, margins=_MARGINS)
