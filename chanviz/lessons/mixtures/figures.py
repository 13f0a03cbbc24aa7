"""A mixture's components over its data, with the paths on which EM moves them."""

from collections.abc import Sequence

import numpy as np

from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    area,
    axis,
    dots,
    figure,
    kept_apart,
    labels,
    line,
    points,
    round_up,
)
from chanviz.figures.text import plain
from chanviz.figures.theme import CLASS_COLOURS, CLASS_SYMBOLS, Theme, translucent
from chanviz.maths.arrays import Floats

_HEADROOM = 1.2  # over the tallest bar
_STARTS_AT = -0.3  # of the tallest bar


def _journey(index: int, path: Floats, step: int, theme: Theme) -> list[Trace]:
    """A mean's way so far, and dotted, the way ahead."""
    colour = CLASS_COLOURS[index]
    return [
        line(f"ahead {index}", path[step:], colour, 1.5, "dot"),
        line(f"path {index}", path[: step + 1], colour, 2.5),
        dots(f"start {index}", path[0], theme.paper, 9, CLASS_SYMBOLS[index], colour),
        dots(f"mean {index}", path[step], colour, 13, CLASS_SYMBOLS[index], theme.ink),
    ]


def plane_components(
    groups: Sequence[Floats], rings: Floats, paths: Floats, step: int, theme: Theme
) -> list[Trace]:
    """For each component its points, its ellipses at the start and now, and its mean's path."""
    size = 6 if sum(map(len, groups)) < 500 else 4
    below, above = [], []
    for index, (rows, (first, now), path) in enumerate(zip(groups, rings, paths, strict=True)):
        colour = CLASS_COLOURS[index]
        below += [
            dots(f"points {index}", rows, translucent(colour, 0.8), size, CLASS_SYMBOLS[index]),
            line(f"first ellipse {index}", first, translucent(colour, 0.7), 1, "dash"),
        ]
        above += [line(f"ellipse {index}", now, colour, 2.5), *_journey(index, path, step, theme)]
    names = [f"{index + 1}   " for index in range(len(groups))]
    ink, paper = theme.ink, theme.paper
    return [
        *below,
        *above,
        labels("names", paths[:, step], names, ink, 15, "top left", True, paper),
    ]


def start_height(heights: Floats) -> float:
    """Where the starting means sit, under bars of these heights."""
    return float(_STARTS_AT * heights.max())


def line_figure(
    edges: Floats,
    heights: Floats,
    x: Floats,
    joint: Floats,
    paths: Floats,
    step: int,
    axis_name: str,
    zoom: Window | None,
    theme: Theme,
) -> Figure:
    """`joint` [n, K] is weight x density at x. `paths` [K, steps] rise to the axis over time."""
    start, top = theme.span("density", start_height(heights), _HEADROOM * heights.max())
    window = zoom or Window(x[0], x[-1], 1.3 * start, top)
    ceiling = 2 * max(top, window.top)
    bars = points(edges.repeat(2), np.pad(heights.repeat(2), 1))
    traces = [area("bars", bars, translucent(theme.muted, 0.25))]
    times = np.log1p(np.arange(paths.shape[1])) / np.log(paths.shape[1])
    for index, (curve, path) in enumerate(zip(joint.T, paths, strict=True)):
        outline = points(np.pad(x, 1, "edge"), np.pad(np.minimum(curve, ceiling), 1))
        colour = CLASS_COLOURS[index]
        traces += [
            area(f"component {index}", outline, translucent(colour, 0.25), colour),
            *_journey(index, points(path, start * (1 - times)), step, theme),
        ]
    peaks = points(paths[:, step], np.minimum(joint.max(axis=0) / 2, 0.5 * top) + 0.02 * top)
    peaks = kept_apart(peaks, 0.025 * window.width, 0.08 * top)
    names = [str(index + 1) for index in range(len(paths))]
    traces += [
        line("zero", points(x[[0, -1]], 0), theme.muted, 1),
        line("mixture", points(x, np.minimum(joint.sum(axis=1), ceiling)), theme.ink, 2.2),
        labels("names", peaks, names, theme.ink, 14, bold=True, halo=theme.paper),
        labels("start name", [x[0], start], ["start "], theme.muted, 12, "middle left"),
    ]
    highest = window.top if window.top > 0 else top
    ticks = np.arange(0, highest, round_up(highest / 4, (1, 2, 5))).tolist()
    return figure(
        "Data, components and their sum",
        traces,
        window,
        theme,
        axis(theme, plain(axis_name, 50)),
        axis(theme, "density", tickvals=ticks, showgrid=True, showline=False),
        margins=(68, 12, 44, 34),
    )


def responsibility_figure(x: Floats, shares: Floats, axis_name: str, theme: Theme) -> Figure:
    """`shares` [n, K] as stacked bands, each numbered where it is thick and wide enough."""
    tops, traces, spots, names = shares.cumsum(axis=1), [], [], []
    for index, (share, top) in enumerate(zip(shares.T, tops.T, strict=True)):
        outline = np.vstack([points(x, top), points(x, top - share)[::-1]])
        traces.append(area(f"share {index}", outline, translucent(CLASS_COLOURS[index], 0.6)))
        thick = np.flatnonzero(share >= max(0.9 * share.max(), 0.3))
        runs = np.split(thick, np.flatnonzero(np.diff(thick) > 1) + 1)
        if len(thick):
            run = max(runs, key=lambda run: np.ptp(x[run]))
            at = np.searchsorted(x, x[run[[0, -1]]].mean())
            spots.append([x[at], top[at] - share[at] / 2])
            names.append(str(index + 1))
    return figure(
        "Responsibilities: who explains each value",
        [*traces, labels("names", spots, names, theme.ink, 14, bold=True)],
        Window(x[0], x[-1], 0, 1),
        theme,
        axis(theme, plain(axis_name, 50)),
        axis(theme, "share", tickvals=[0, 0.5, 1], showline=False),
        margins=(68, 12, 44, 34),
    )
