"""Figures of a random field: its images, and per-region values over the grey levels."""

from collections.abc import Sequence

import numpy as np

from chanviz.cache import cached
from chanviz.figures.marks import (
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
    kept_apart,
    key_lines,
    labels,
    line,
    points,
    round_up,
    segments,
    steps,
)
from chanviz.figures.raster import Bytes, png_source, ramp, raster
from chanviz.figures.regions import picture_figure, upscaled
from chanviz.figures.restyling import with_layout
from chanviz.figures.text import plain
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.lessons.random_fields.params import N_LEVELS
from chanviz.maths.arrays import Bools, Floats, Ints

Marked = tuple[Bools, str, float]  # some pixels, a colour, and how much of it they take

ALARM = "#e8384f"
MARGINS = 60, 10, 42, 36

_SHARP_SIDE, _DRAFT_SIDE = 600, 200
_HIGHEST_POTENTIAL = 10
_CHARACTER = 0.5  # its width in levels, in the narrowest chart


def extent(image: Ints) -> Window:
    return Window(0, image.shape[1], 0, image.shape[0])


def _picture(title: str, indices: Ints, palette: Bytes, theme: Theme, is_draft: bool) -> Figure:
    sharp = upscaled(indices[::-1].astype(np.uint8), _DRAFT_SIDE if is_draft else _SHARP_SIDE)
    window = extent(indices)
    return picture_figure(title, [raster(png_source(sharp, palette), window)], window, theme)


@cached(16)
def _greys(tint: str, strength: float) -> Bytes:
    """The levels' greys, then the same mixed with `tint`."""
    greys = ramp(["black", "white"], N_LEVELS)
    tinted = (1 - strength) * greys + strength * ramp([tint], 1)
    return np.vstack([greys, tinted.round().astype(np.uint8)])


def levels_picture(
    title: str, levels: Ints, theme: Theme, is_draft: bool, marked: Marked | None = None
) -> Figure:
    is_marked, tint, strength = marked or (False, "black", 0)
    return _picture(title, levels + N_LEVELS * is_marked, _greys(tint, strength), theme, is_draft)


def map_picture(title: str, region_map: Ints, theme: Theme, is_draft: bool) -> Figure:
    return _picture(title, region_map, ramp(CLASS_COLOURS, len(CLASS_COLOURS)), theme, is_draft)


def over_levels(
    title: str, unit: str, traces: Sequence[Trace], window: Window, theme: Theme
) -> Figure:
    levels = axis("grey level q", tickvals=np.arange(0, window.right, 3))
    values = grid_axis(unit, nticks=6, exponentformat="none")
    return figure(title, traces, window, theme, levels, values, margins=MARGINS)


def level_window(top: float) -> Window:
    return Window(-0.7, N_LEVELS - 0.3, 0, top)


def region_bars(heights: Floats | Ints, opacity: float = 0.35) -> list[Trace]:
    """Overlapping histograms [region, level], each with its outline."""
    edges = np.arange(heights.shape[1] + 1) - 0.5
    return [
        area(f"region {index + 1}", steps(edges, row), translucent(colour, opacity), colour)
        for index, (row, colour) in enumerate(zip(heights, CLASS_COLOURS, strict=False))
    ]


def _names(names: Sequence[str], places: Floats, window: Window, theme: Theme) -> list[Trace]:
    """Each region's name at its place; a lone region needs none."""
    if len(names) < 2:
        return []
    reaches = _reaches(names)
    across = places[:, 0].clip(window.left + reaches, window.right - reaches)
    inside = points(across, places[:, 1].clip(0, 0.96 * window.top))
    apart = kept_apart(inside, 2 * reaches.max(), 0.09 * window.height)
    if apart[:, 1].max() > window.top:
        apart = kept_apart(inside, 2 * reaches.max(), 0.09 * window.height, direction=-1)
    return [
        labels(
            f"name {k + 1}", apart[k], [plain(name)], CLASS_COLOURS[k], bold=True, halo=theme.paper
        )
        for k, name in enumerate(names)
    ]


def _reaches(names: Sequence[str]) -> Floats:
    """Half the width of each, in levels."""
    return np.array([len(name) * _CHARACTER / 2 for name in names])


def with_result(picture: Figure) -> Figure:
    """A picture that was worked out, and not given."""
    return with_layout(picture, images=in_layer("result", *picture["layout"]["images"]))


def level_bars(
    title: str,
    unit: str,
    heights: Floats | Ints,
    top: float,
    theme: Theme,
    *,
    names: Sequence[str] = (),
    marks: Ints | None = None,
    lift: float = 0.02,
) -> Figure:
    """`marks` are dots to compare with. The axis ends at `top` unless a bar needs more."""
    window = level_window(max(top, 1e-9))
    if heights.max() > top:
        window = window._replace(top=round_up(heights.max(), (1, 2, 5)))
    traces, levels = region_bars(heights), np.arange(heights.shape[1])
    for index, row in enumerate([] if marks is None else marks):
        where = points(levels, np.where(row > 0, row, -window.top))
        compared = dots(f"marks {index + 1}", where, CLASS_COLOURS[index], 8, edge=theme.paper)
        traces += in_layer("result", compared)
    weights = (heights / np.maximum(heights.max(axis=1, keepdims=True), 1e-300)) ** 8
    centres = weights @ levels / np.maximum(weights.sum(axis=1), 1)
    # A name stands above every bar that it spans, or it would lie on another region's.
    is_under = np.abs(levels - centres[:, None]) <= _reaches(names).max(initial=0) + 0.5
    peaks = points(
        centres, (heights.max(axis=0) * is_under).max(axis=1) + (lift + 0.06) * window.top
    )
    return over_levels(title, unit, [*traces, *_names(names, peaks, window, theme)], window, theme)


def potentials_figure(title: str, potentials: Floats, names: Sequence[str], theme: Theme) -> Figure:
    """Curves leave by the top of the figure where a level is all but impossible."""
    window, traces = level_window(_HIGHEST_POTENTIAL), []
    for index, row in enumerate(np.minimum(potentials, 100 * _HIGHEST_POTENTIAL)):
        where, colour = points(np.arange(N_LEVELS), row), CLASS_COLOURS[index]
        traces += [
            line(f"curve {index + 1}", where, colour),
            dots(f"V {index + 1}", where, colour, 6),
        ]
    # No potential is negative, so a key below 0 is clear of every curve.
    key = [(plain(name), CLASS_COLOURS[k]) for k, name in enumerate(names) if len(names) > 1]
    step = -0.14 * window.top
    window = window._replace(bottom=step * (len(key) + 0.3) * bool(key))
    traces = [*in_layer("result", *traces), *key_lines(key, points(0, 0.7 * step), step, theme)]
    drawn = over_levels(title, "nats", traces, window, theme)
    drawn["layout"]["yaxis"]["tickvals"] = np.arange(0, window.top + 1, 2)
    return drawn


def site_figure(marginal: Floats, uniform: float, level: int, theme: Theme) -> Figure:
    """The bars of one site's marginal, stacked to a staircase that its uniform number hits."""
    levels, tops = np.arange(len(marginal)), marginal.cumsum()
    stairs = boxes(levels - 0.5, levels + 0.5, tops - marginal, tops)
    window = level_window(1.04)
    path = points([window.left, level, level], [uniform, uniform, 0])
    is_bright = tops[len(tops) // 2 - 1] < 0.5  # then the staircase leaves the top left free
    corner = window.at(0.2, [0.88, 0.76]) if is_bright else window.at(0.8, [0.24, 0.12])
    texts = [f"u = {uniform:.2f}", f"q = {level}"]
    traces = [
        area("steps", stairs, translucent(theme.muted, 0.25), theme.muted),
        *in_layer(
            "result",
            area("hit", stairs[6 * level : 6 * level + 6], translucent(ALARM, 0.4), ALARM),
            line("path", path, ALARM, 1.5),
            labels("draw", corner, texts, theme.ink, 13, bold=True, halo=theme.paper),
        ),
    ]
    title = "One pixel: u picks q"
    return over_levels(title, "cumulative probability", traces, window, theme)


def correlation_figure(real: Floats, shuffled: Floats, lag: int, theme: Theme) -> Figure:
    lags = np.arange(len(real))
    window = Window(0, lags[-1] + 0.5, -1.05 if np.nanmin(real) < -0.4 else -0.45, 1.15)
    traces = [
        line("zero", points([0, window.right], 0), theme.muted, 1),
        *in_layer("probe", line("lag", segments([lag, window.bottom], [lag, 1]), theme.ink, 1.5)),
    ]
    for name, values, colour, dash in (
        ("real", real, CLASS_COLOURS[0], "solid"),
        ("shuffled", shuffled, CLASS_COLOURS[4], "dot"),
    ):
        at_lag = dots(f"{name} at lag", [lag, np.nan_to_num(values[lag], nan=-9)], colour, 9)
        curve = line(name, points(lags, values), colour, 2.5, dash)
        traces += in_layer("result", curve, *in_layer("probe", at_lag))
    title = (
        f"Correlation along a row: <span style='color:{CLASS_COLOURS[0]}'>real</span>, and "
        f"<span style='color:{CLASS_COLOURS[4]}'>shuffled</span>"
    )
    axes = axis("distance between two pixels"), grid_axis("correlation", nticks=5)
    return figure(title, traces, window, theme, *axes, margins=MARGINS)
