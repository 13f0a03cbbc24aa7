"""Figures of two histograms side by side: their counts, their posteriors and the measures."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from chanviz.figures import triangle
from chanviz.figures.bars import bin_axis, bin_window, count_axis, counts_top
from chanviz.figures.estimates import MASSES
from chanviz.figures.marks import (
    Axis,
    Figure,
    Trace,
    Window,
    area,
    axis,
    boxes,
    dots,
    figure,
    grid_axis,
    in_layer,
    joined,
    labels,
    line,
    points,
    round_up,
)
from chanviz.figures.moving_axes import UNIT, Scale, held, moving_figure, rescaled
from chanviz.figures.restyling import with_layout
from chanviz.figures.text import number, plain, plain_names, power_of_ten, share_names
from chanviz.figures.theme import CLASS_COLOURS, CLASS_SYMBOLS, Theme, translucent
from chanviz.lessons.compare.params import Pair
from chanviz.maths.arrays import Floats
from chanviz.maths.simplex import TRIANGLE

Regions = Sequence[Sequence[Sequence[Floats]]]  # [histogram, mass]: closed curves of probs

LETTERS = "AB"
PAIR_COLOURS = CLASS_COLOURS[:2]
SHIFTS = (-0.2, 0.2)  # of A's and B's marks from the middle of their bin

_TITLE = "Where the true shares may lie"
_ALONG_SCALES = ("← {}", "{} ↘", "{} ↗")  # the way in which each share grows
_DASHES = ("solid", "dash")


def _named_bins(pair: Pair) -> Axis:
    """The axis of bins: numbered, named one by one, or marked at their edges."""
    n_bins, names, edges = pair.counts.shape[1], pair.bin_names, pair.edges
    title = plain(pair.chosen.get("column", ""), 40)
    if not edges:
        bins = bin_axis(n_bins, is_wide=True, names=names)
        return bins | axis(title) if title else bins
    every = int(np.ceil(len(edges) * (max(map(len, edges)) + 2) / 64))
    return axis(title, tickvals=np.arange(0.5, n_bins + 1)[::every], ticktext=list(edges[::every]))


def _mean(index: int, where: Floats, size: float, theme: Theme) -> Trace:
    name, symbol = f"mean {LETTERS[index]}", CLASS_SYMBOLS[index]
    return dots(name, where, PAIR_COLOURS[index], size, symbol, theme.paper)


def _key(names: Sequence[str], spots: Floats, theme: Theme) -> list[Trace]:
    traces = []
    for index, (name, spot) in enumerate(zip(plain_names(names, 20), spots, strict=True)):
        text, colour = ["   " + name], PAIR_COLOURS[index]
        traces += [
            {**_mean(index, spot, 10, theme), "name": "key symbol"},
            labels("key", spot, text, colour, position="middle right", bold=True, halo=theme.paper),
        ]
    return in_layer("key", *traces)


def counts_figure(pair: Pair, theme: Theme) -> Figure:
    counts, n_bins, top = pair.counts, pair.counts.shape[1], counts_top(pair.counts)
    is_legible = n_bins * (len(number(counts.max())) + 2) < (22 if n_bins <= 3 else 42)
    traces = []
    for letter, row, shift, colour in zip(LETTERS, counts, SHIFTS, PAIR_COLOURS, strict=True):
        middles = np.arange(1, n_bins + 1) + shift
        texts = [number(count) for count in row] if is_legible else []
        places = points(middles, row + 0.06 * top)[: len(texts)]
        traces += [
            area(f"bars {letter}", boxes(middles - 0.18, middles + 0.18, 0, row), colour),
            labels(f"counts {letter}", places, texts, theme.ink, 12, "top center", bold=True),
        ]
    x_axis, y_axis = _named_bins(pair), count_axis(top, theme)
    window = bin_window(n_bins, 0, top)
    traces += _key(pair.names, window.at([0.03, 0.53], 1), theme)
    return figure(
        "Observed counts", traces, window, theme, x_axis, y_axis, margins=(64, 12, 44, 40)
    )


def _clear_of(trace: Trace, places: Floats, reach: Floats) -> Trace:
    """The trace without its texts that are within `reach`, across and up, of one of the places."""
    if "text" not in trace:
        return trace
    is_near = (np.abs(points(trace["x"], trace["y"])[:, None] - places) < reach).all(axis=-1)
    return {**trace, "text": np.where(np.any(is_near, axis=1), " ", trace["text"]).tolist()}


def triangle_figure(
    pair: Pair, regions: Regions, *, shares: Floats, is_small: bool, theme: Theme
) -> Figure:
    symbols, window = share_names((), 3), triangle.WINDOW
    corners = [f"all {name}" for name in plain_names(pair.bin_names, 14)]
    corners = corners or [f"{symbol} = 1" for symbol in symbols]
    # The higher ring has its name above it and the other below, so that the names never meet.
    rings, gap = shares @ TRIANGLE, 0.09 if is_small else 0.07
    names = rings + points(0, [gap, -gap] if rings[0, 1] >= rings[1, 1] else [-gap, gap])
    names[:, 0] = names[:, 0].clip(0.06, 0.94)
    scales = triangle.scales(colours=[theme.muted] * 3)
    for index, name in enumerate([] if is_small else plain_names(pair.bin_names, 9) or symbols):
        text, spot = _ALONG_SCALES[index].format(name), triangle.scale_point(index, 0.5, 0.085)
        anchor = triangle.SCALE_ANCHORS[index]
        scales.append(labels(f"scale name {index + 1}", spot, [text], theme.muted, 12, anchor))
    traces = [
        *in_layer("guides", triangle.grid(theme)),
        triangle.outline(theme),
        *(_clear_of(each, names, gap * np.array([2.2, 0.8])) for each in scales),
        *triangle.corner_names(corners, size=14, drop=0.1, colours=[theme.ink] * 3),
    ]
    for letter, own, colour, dash in zip(LETTERS, regions, PAIR_COLOURS, _DASHES, strict=True):
        outlines = [joined(curve @ TRIANGLE for curve in curves) for curves in own]
        fills = [
            area(f"{mass:.0%} region {letter}", outline, translucent(colour, 0.2))
            for mass, outline in zip(MASSES, outlines, strict=True)
        ]
        traces += in_layer(
            "result", *fills, line(f"edge {letter}", outlines[-1], colour, 1.5, dash)
        )
    key = [] if is_small else ["ring: observed shares", "patch: 50, 80, 95% sure"]
    key_places = window.at(1, [0.86, 0.81][: len(key)])
    written = partial(labels, size=15, bold=True, halo=theme.paper)
    for index, name in enumerate(plain_names(pair.names, 14)):
        letter, colour = LETTERS[index], PAIR_COLOURS[index]
        traces += [
            # Under the handle, which an export leaves out.
            dots(f"observed {letter}", rings[index], colour, 18, "circle-open"),
            written(f"name {letter}", names[index], [name], theme.ink),
        ]
    traces += in_layer("key", labels("legend", key_places, key, theme.muted, 12, "middle left"))
    return figure(_TITLE, traces, window, theme, equal_scales=True)


def curves_figure(pair: Pair, curves: Sequence[Floats], *, top: float, theme: Theme) -> Figure:
    """Two densities [n, 2] on the interval; the figure's x is the first bin's probability."""
    top, traces = theme.key_span("density", 0, top)[1], []
    for letter, curve, colour, dash in zip(LETTERS, curves, PAIR_COLOURS, _DASHES, strict=True):
        shown = np.minimum(curve, [1, 2 * top])
        outline = np.vstack([[0, 0], shown, [1, 0]])
        traces += [
            area(f"mass {letter}", outline, translucent(colour, 0.2)),
            line(f"density {letter}", shown, colour, 2.5, dash),
        ]
    window = Window(0, 1, 0, top)
    traces = [
        *rescaled(in_layer("result", *traces), window),
        *_key(pair.names, UNIT.at([0.06, 0.5], 0.975), theme),
    ]
    x_title = f"P({pair.bin_names[0]})" if pair.bin_names else "P₁ (and P₂ = 1 − P₁)"
    scales = Scale(plain(x_title, 50), 6), Scale("density", 5)
    return moving_figure(_TITLE, traces, window, scales, theme)


def _intervals(bands: Floats, means: Floats, theme: Theme) -> list[Trace]:
    traces, n_bins = [], means.shape[1]
    for index, (letter, colour) in enumerate(zip(LETTERS, PAIR_COLOURS, strict=True)):
        at = np.arange(1, n_bins + 1) + SHIFTS[index]
        for mass, ends, reach in zip(MASSES, bands[index], (0.17, 0.11, 0.05), strict=True):
            outline = boxes(at - reach, at + reach, *ends)
            traces.append(area(f"{mass:.0%} interval {letter}", outline, translucent(colour, 0.45)))
        traces.append(_mean(index, points(at, means[index]), 9 if n_bins <= 10 else 7, theme))
    return in_layer("result", *traces)


def intervals_figure(pair: Pair, bands: Floats, means: Floats, *, theme: Theme) -> Figure:
    """`bands` is [histogram, mass, end, bin]: the central intervals of MASSES."""
    top = theme.span("intervals", 0, min(1, round_up(max(bands.max(), means.max()))))[1]
    window = bin_window(means.shape[1], -0.02 * top, 1.1 * top)
    key = _key(pair.names, window.at([0.03, 0.5], 0.99), theme)
    traces, x_axis = [*_intervals(bands, means, theme), *key], _named_bins(pair)
    y_axis = grid_axis("probability P", nticks=6)
    title = "Likely true shares: 50, 80 and 95% intervals"
    return figure(title, traces, window, theme, x_axis, y_axis, margins=(64, 12, 44, 42))


def gap_figure(pair: Pair, bands: Floats, means: Floats, theme: Theme) -> Figure:
    """The same intervals about the midpoint of the two means, for posteriors too sharp to see."""
    middle, n_bins = means.mean(axis=0), means.shape[1]
    reach = 1.35 * max(np.abs(bands - middle).max(), np.abs(means - middle).max())
    window = held(bin_window(n_bins, -reach, reach), "gap", theme)
    reach = window.top
    traces = rescaled(_intervals(bands - middle, means - middle, theme), window)
    power = 3 * int(np.ceil(np.log10(reach) / 3 - 0.8))
    unit = f" (× {power_of_ten(power)})" if power else ""
    scales = Scale("", 1), Scale(f"P − midpoint{unit}", 6)
    in_units = window._replace(bottom=-reach / 10.0**power, top=reach / 10.0**power)
    traces += _key(pair.names, UNIT.at([0.06, 0.55], 1), theme)
    moving = moving_figure("Close up: the gap between the shares", traces, in_units, scales, theme)
    # The bins hold still, so they take the axis of the other figures.
    bins, layout = _named_bins(pair), moving["layout"]["xaxis"]
    at = (bins["tickvals"] - window.left) / window.width
    title = layout["title"] | bins["title"]
    x_axis = layout | bins | {"tickvals": at, "showticklabels": True, "title": title}
    x_axis.setdefault("ticktext", [*map(str, bins["tickvals"])])
    kept = [each for each in moving["data"] if each["name"] not in ("x ticks", "x scale")]
    return with_layout({**moving, "data": kept}, xaxis=x_axis)


def measures_figure(pair: Pair, rows: Sequence[tuple[str, Sequence[str]]], theme: Theme) -> Figure:
    """Each row has a value for B against A and one for the reverse, or one for both."""
    heights, columns = 1 - (np.arange(len(rows)) + 1.5) / (len(rows) + 1), np.array([0.57, 0.855])
    places, texts = [], [text for _, values in rows for text in values]
    for height, (_, values) in zip(heights, rows, strict=True):
        places += [[x, height] for x in (columns if len(values) == 2 else [columns.mean()])]
    half = 0.5 / (len(rows) + 1)
    heads, names = ["B against A", "A against B"], [name for name, _ in rows]
    traces = [
        area("stripes", boxes(0, 1, heights[::2] - half, heights[::2] + half), theme.grid),
        labels("heads", points(columns, 1 - half), heads, theme.muted, 12),
        labels("names", points(0.015, heights), names, theme.ink, 13, "middle right"),
        *in_layer("result", labels("values", places, texts, theme.ink, 13, bold=True)),
    ]
    if list(pair.names) != list(LETTERS):
        key = "A: {}, B: {}".format(*plain_names(pair.names, 10))
        traces.append(labels("groups", [0.015, 1 - half], [key], theme.muted, 12, "middle right"))
    return figure("How far apart? KL and Rényi in nats", traces, UNIT, theme, margins=(8, 8, 4, 28))
