"""Figures of dependence: a scatter on its way to the unit square, densities there, and measures."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    area,
    axis,
    bare_axis,
    boxes,
    dots,
    figure,
    grid_axis,
    in_layer,
    labels,
    line,
    points,
    round_up,
    segments,
    uprights,
)
from chanviz.figures.moving_axes import UNIT
from chanviz.figures.raster import colour_bar, evenly, png_source, raster, shades, viridis
from chanviz.figures.text import fixed, from_log, number
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.maths.arrays import Floats

ROW_COLOUR, PROBE_COLOUR = CLASS_COLOURS[0], CLASS_COLOURS[4]
TOP_DENSITY = 3

_STRIP_FOOT, _STRIP_HEIGHT = 1.02, 0.11  # of a margin's histogram, beside the square
_LETTER_WIDTH = 0.025  # of the square, on a phone
_MOST_MARKERS = 600
_GAUGE_END = math.log(1e4)


class Side(NamedTuple):
    """One axis of the scatter. Places run from 0 to 1, and the `name` is fit for a figure."""

    name: str
    rows: Floats
    borders: Floats
    histogram: Floats
    ticks: Floats
    tick_texts: list[str]
    longest_text: int  # of any tick on the way, so that the square holds still
    probe: float
    probe_words: tuple[str, str]


def round_values(low: float, high: float) -> tuple[Floats, list[str]]:
    """A few values to mark from `low` to `high`, and their texts."""
    size, step = max(abs(low), abs(high)), high / 6 - low / 6
    if step <= max(1e-13 * size, 1e-300):
        return np.array([low]), [number(low)]
    step = round_up(step, (1, 2, 5))
    values = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
    digits = max(2, math.ceil(math.log10(size / step)) + 1)
    return values, [number(value, digits) for value in values]


def scatter_figure(sides: tuple[Side, Side], progress: float, theme: Theme) -> Figure:
    """The rows in a square, with each margin's histogram beside it.

    Ticks are traces, since they travel with the rows.
    """
    across, up = sides
    caption = "" if progress < 0.01 else "ranked" if progress > 0.99 else f"{progress:.0%}"
    traces = [
        line("frame", boxes(0, 1, 0, 1), theme.muted, width=1),
        *_side_traces(across, theme, is_upright=False),
        *_side_traces(up, theme, is_upright=True),
        _rows(points(across.rows, up.rows)),
        *_probe(across.probe, up.probe, theme),
        labels("caption", [1.14, 1.07], [caption], theme.ink, bold=True),
    ]
    x, y = (bare_axis(side.name) for side in sides)
    window = Window(-0.03 - 0.017 * max(6, up.longest_text), 1.26, -0.07, 1.19)
    square = partial(figure, x_axis=x, y_axis=y, margins=(26, 4, 28, 30), equal_scales=True)
    return square("The points, with a histogram of each axis", traces, window, theme=theme)


def _rows(places: Floats) -> Trace:
    """Many rows are short strokes of one path, which a browser moves faster than markers."""
    if len(places) <= _MOST_MARKERS:
        return dots("rows", places, translucent(ROW_COLOUR, 0.7), size=7)
    reach = points(0.004, 0)
    return line("strokes", segments(places - reach, places + reach).round(4), ROW_COLOUR, width=3)


def _side_traces(side: Side, theme: Theme, *, is_upright: bool) -> list[Trace]:
    """Laid out for the axis across, and mirrored for the upright one."""
    edges = np.linspace(0, 1, len(side.histogram) + 1)
    tallest = theme.span(("margin", is_upright), 0, max(side.histogram.max(), 2))[1]
    tops = _STRIP_FOOT + _STRIP_HEIGHT * side.histogram / tallest
    below = np.minimum(edges, side.probe)
    room = 0.05 if is_upright else _LETTER_WIDTH * (side.longest_text + 1)
    kept = _spaced(side.ticks, room)
    ticks, texts = side.ticks[kept], [side.tick_texts[index] for index in kept]
    letter, anchor = ("y", "middle left") if is_upright else ("x", "bottom center")
    cells = uprights(side.borders, 0, 1)
    reach = _STRIP_FOOT + _STRIP_HEIGHT
    words = side.probe_words if is_upright else [" ".join(side.probe_words)]
    spots = points(side.probe, reach + 0.035)
    if is_upright:  # on two lines, since the square has little room beside it
        spots = points(side.probe + np.array([0.027, -0.027]), reach + 0.07)
    strip = partial(boxes, bottom=_STRIP_FOOT, top=tops)
    traces = [
        *in_layer("guides", line("cells", cells, translucent(theme.muted, 0.35), width=1)),
        area("margin", strip(edges[:-1], edges[1:]), translucent(ROW_COLOUR, 0.3)),
        line("ticks", uprights(ticks, 0, -0.012), theme.muted, width=1),
        labels("scale", points(ticks, -0.02), texts, theme.muted, size=12, position=anchor),
        *in_layer(
            "probe",
            area("below", strip(below[:-1], below[1:]), translucent(ROW_COLOUR, 0.6)),
            line("probe line", points(side.probe, [0, reach]), PROBE_COLOUR, 1.2, "dash"),
            labels("share", spots, words, PROBE_COLOUR, size=12, bold=True),
        ),
    ]
    x, y = "yx" if is_upright else "xy"
    return [{**t, "name": f"{letter} {t['name']}", "x": t[x], "y": t[y]} for t in traces]


def _spaced(places: Floats, room: float) -> list[int]:
    """The indices of rising places that leave `room` to the one before."""
    kept = [0]
    for index, place in enumerate(places):
        if place - places[kept[-1]] >= room:
            kept.append(index)
    return kept


def _probe(x: float, y: float, theme: Theme) -> list[Trace]:
    mark = dots("probe", [x, y], PROBE_COLOUR, size=10, symbol="diamond", edge=theme.paper)
    return in_layer("probe", mark)


def density_figure(
    title: str, density: Floats, *, names: Sequence[str], probe: Sequence[float], theme: Theme
) -> Figure:
    """density[u, v] on the unit square. A cell takes many pixels, so that it stays sharp."""
    repeats = 300 // len(density) if len(density) < 50 else 1
    indices = shades(density.T / TOP_DENSITY).repeat(repeats, 0).repeat(repeats, 1)
    texts = [*map(str, range(TOP_DENSITY)), f"≥ {TOP_DENSITY}"]
    bar, key = colour_bar(viridis(), Window(1.06, 1.12, 0, 0.8), "density", evenly(texts), theme)
    share_axis = partial(axis, tickvals=[0, 0.5, 1], showline=False)
    return figure(
        title,
        [*key, *_probe(probe[0], probe[1], theme)],
        UNIT._replace(right=1.32),
        theme=theme,
        x_axis=share_axis(f"u: rank of {names[0]}"),
        y_axis=share_axis(f"v: rank of {names[1]}"),
        images=[*in_layer("result", raster(png_source(indices, viridis()), UNIT)), bar],
        margins=(50, 4, 46, 34),
        equal_scales=True,
    )


def correlation_figure(coefficients: Mapping[str, float | None], theme: Theme) -> Figure:
    lengths = np.array([value or 0 for value in coefficients.values()])
    rows = -np.arange(len(lengths))
    texts = ["none" if value is None else fixed(value) for value in coefficients.values()]
    written = partial(labels, colour=theme.ink)
    traces = [
        area("tracks", boxes(-1, 1, rows - 0.15, rows + 0.15), theme.grid),
        *in_layer(
            "result",
            area("bars", boxes(0, lengths, rows - 0.15, rows + 0.15), ROW_COLOUR),
            written("values", points(1, rows + 0.35), texts, position="middle left", bold=True),
        ),
        line("zero", uprights(0, rows - 0.2, rows + 0.2), theme.muted, width=1),
        written("names", points(-1, rows + 0.35), [*coefficients], position="middle right"),
    ]
    x_axis = axis("coefficient", tickvals=[-1, 0, 1], showline=False)
    window = Window(-1, 1, rows[-1] - 0.25, 0.7)
    return figure("Correlation", traces, window, theme, x_axis=x_axis, margins=(20, 14, 46, 34))


def evidence_figure(log_factor: float, verdict: Sequence[str], theme: Theme) -> Figure:
    """The Bayes factor as a bar on a log scale, with an arrow's head where it runs off."""
    height = min(max(log_factor / _GAUGE_END, -1), 1)
    tip = height * (1.13 if abs(log_factor) > _GAUGE_END else 1)
    bar = points([0.05, 0.05, 0.15, 0.25, 0.25], [0, height, tip, height, 0])
    level = 0.5 if log_factor >= 0 else -0.5
    written = partial(labels, colour=theme.ink, position="middle right", halo=theme.paper)
    result = in_layer(
        "result",
        area("bar", bar, theme.accent),
        written("value", [0.3, level + 0.25], [from_log(log_factor, 2)], size=15, bold=True),
        written("verdict", points(0.3, level + np.array([0, -0.22])), verdict, size=12),
    )
    traces = [*result, line("even", [[0, 0], [1, 0]], theme.muted, width=1)]
    marks = {"tickvals": [-1, -0.5, 0, 0.5, 1], "ticktext": ["10⁻⁴", "0.01", "1", "100", "10⁴"]}
    y_axis = grid_axis("dependent : independent", **marks)
    window = Window(0, 1, -1.2, 1.2)
    return figure("Bayes factor", traces, window, theme, y_axis=y_axis, margins=(62, 4, 20, 34))
