"""Figures of a Dirichlet density on three bins: the triangle, its thumbnail and its close-up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from chanviz.figures import triangle
from chanviz.figures.estimates import (
    EDGE_MARGIN,
    KEY_ROW,
    MASSES,
    Estimates,
    estimate_key,
    estimate_marks,
)
from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    area,
    dots,
    figure,
    in_layer,
    joined,
    kept_apart,
    labels,
    line,
)
from chanviz.figures.moving_axes import UNIT, Scale, moving_figure, rescaled
from chanviz.figures.raster import (
    Raster,
    colour_bar,
    png_source,
    raster,
    round_ticks,
    shades,
    viridis,
)
from chanviz.figures.text import from_log, percent, plain_names, share_names
from chanviz.figures.theme import LIGHT, Theme, translucent
from chanviz.maths.arrays import Floats
from chanviz.maths.simplex import TRIANGLE

Regions = Sequence[Sequence[Floats]]  # the curves around the region of each of MASSES

_CONTOUR_WIDTHS = (2.2, 1.5, 1)
_KEY_ROOM = 0.3  # beside a close-up, in its widths
_IN_CORNERS = np.array([[0.2, 0.05], [0.8, 0.05], [0.5, 0.64]])
_PEAK = "#fde725"  # the top of viridis
_MOST_LINEAR_NATS = np.log(4)
_LOG_SCALE_NATS, _LEAST_LOG_TOP = np.log(1e4), np.log(1e-6)

_on_density = partial(labels, colour=LIGHT.paper, bold=True, halo=LIGHT.ink)


@dataclass(frozen=True, eq=False)
class Field:
    """A log density on the pixels of `window`.

    `log_peak` is None if the density is unbounded. `speck` holds the probs of a peak that is too
    narrow to see.
    """

    log_density: Floats
    window: Window
    log_peak: float | None
    speck: Floats | None = None


class _Colouring:
    """A bounded density is coloured linearly up to its peak, an unbounded one by its logarithm.

    A sweep has one scale for each `name`, which is logarithmic if any of its steps needs that, or
    if their peaks differ so much that the lower would be left dark.
    """

    def __init__(self, name: str, field: Field, theme: Theme) -> None:
        values, peak = field.log_density, field.log_peak
        least = values.min()
        is_flat = peak is not None and least >= peak - 1e-12
        high = max(values.max(), _LEAST_LOG_TOP) if peak is None else peak
        low = np.clip(least, high - _LOG_SCALE_NATS, high if is_flat else high - 1e-6)
        self.title, self.palette = "density", viridis()
        self.constant = from_log(high) if is_flat else ""
        peaks = theme.key_span((name, "peaks"), high, high)
        low, high = theme.key_span((name, "log density"), low, high)
        has_unbounded = theme.key_span((name, "is unbounded"), 0, peak is None)[1]
        if has_unbounded or peaks[1] - peaks[0] > _MOST_LINEAR_NATS:
            colours, self.title = (values - low) / (high - low), "density (log scale)"
            self.ticks = _log_ticks(low, high)
        elif high - low <= 1e-11:
            colours, self.palette = np.zeros(values.shape), viridis()[128:129]
            self.ticks = {0.5: self.constant}
        else:
            colours = np.exp(np.minimum(values - high, 0))
            self.ticks = round_ticks(0, np.exp(high))
        self.image = raster(png_source(shades(colours), self.palette), field.window)

    def key(self, bar: Window, theme: Theme) -> tuple[Raster, list[Trace]]:
        image, texts = colour_bar(self.palette, bar, self.title, self.ticks, theme)
        image, *texts = in_layer("result", image, *texts)
        return image, texts


def _log_ticks(low: float, high: float) -> dict[float, str]:
    """Round densities on a colour bar that runs evenly between these two logarithms."""
    first, last = int(np.ceil(low / np.log(10))), int(np.floor(high / np.log(10)))
    if last > first:
        powers = range(first, last + 1, (last - first) // 5 + 1)
        return {(n * np.log(10) - low) / (high - low): from_log(n * np.log(10)) for n in powers}
    least, most = np.exp([low, high])
    return {
        np.log1p(share * (most / least - 1)) / (high - low): text
        for share, text in round_ticks(least, most).items()
    }


def thumbnail_figure(
    title: str,
    field: Field,
    theme: Theme,
    *,
    names: Sequence[str],
    zoom: Window | None = None,
    is_result: bool = False,
) -> Figure:
    colouring = _Colouring(title, field, theme)
    flat = [f"flat: {colouring.constant}"] if colouring.constant else []
    image, speck = colouring.image, _speck(field, 18)
    if is_result:
        image, speck = in_layer("result", image, speck)
    traces = [
        triangle.cut_out(theme),
        triangle.outline(theme),
        *triangle.corner_names(plain_names(names, 8) or share_names((), 3), 12, drop=0.09),
        *in_layer("result", _on_density("constant", [[0.5, 0.25]] if flat else [], flat, size=13)),
        speck,
    ]
    window = zoom or triangle.TIGHT_WINDOW
    return figure(title, traces, window, theme, images=[image], equal_scales=True)


def triangle_figure(
    title: str,
    field: Field,
    *,
    regions: Regions,
    estimates: Estimates,
    edge_masses: Mapping[int, float],
    corner_masses: Mapping[int, float],
    zoom: Window | None,
    names: Sequence[str],
    theme: Theme,
) -> Figure:
    """`regions` and `estimates` are in probs.

    `edge_masses` has, for each bin whose edge is infinite, the probability within EDGE_MARGIN of
    that edge, which is far thinner than a pixel. `corner_masses` has the same for corners.
    """
    window, colouring = zoom or triangle.WINDOW, _Colouring(title, field, theme)
    bar, key = colouring.key(window.part(0.02, 0.048, 0.62, 0.86), theme)
    key_rows = window.at(0.72, 0.92 - 0.047 * (len(edge_masses) + np.arange(3)))
    edge_rows = window.at(1, 0.92 - 0.047 * np.arange(len(edge_masses)))
    boxes = window.part(0, 0.24, 0.59, 1), window.part(0.62, 1, 0.79 - 0.047 * len(edge_masses), 1)
    backing = joined(box.corners for box in boxes if zoom)  # a zoomed density fills the figure
    symbols = share_names(names, 3, 9)
    corners = [f"all {name}" for name in plain_names(names, 16)] or [f"{p} = 1" for p in symbols]
    in_corners = {n: f"over {1 - EDGE_MARGIN:g}: {percent(m)}" for n, m in corner_masses.items()}
    near_edges = [f"{symbols[n]} < {EDGE_MARGIN:g}: {percent(m)}" for n, m in edge_masses.items()]
    edges = joined(np.delete(TRIANGLE, index, axis=0) for index in edge_masses)
    discs = 30 * np.sqrt(np.array(list(corner_masses.values())))
    places = {name: None if p is None else p @ TRIANGLE for name, p in estimates.items()}
    clear_of_edges = [
        [c[c.min(axis=1) > 0.03 * window.width] @ TRIANGLE for c in r] for r in regions
    ]
    whites = [LIGHT.paper] * 3  # the bins' own colours are lost on a density
    scales = triangle.scales()
    if zoom:
        scales = triangle.zoomed_scales(zoom, boxes, whites, LIGHT.ink, names)
    traces = [
        triangle.cut_out(theme),
        triangle.outline(theme),
        *scales,
        *triangle.corner_names(corners, 15, drop=0.1),
        *in_layer(
            "result",
            *_contours([[curve @ TRIANGLE for curve in region] for region in regions]),
            line("infinite edges", edges, _PEAK, width=5),
            dots("corner masses", TRIANGLE[list(corner_masses)], _PEAK, size=discs, edge=LIGHT.ink),
            _on_density(
                "in corners", _IN_CORNERS[list(in_corners)], [*in_corners.values()], size=12
            ),
            _speck(field, 38),
            *estimate_marks(places, 11),
            _mass_labels(clear_of_edges, window),
        ),
        *in_layer("key", area("key backing", backing, translucent(theme.paper, 0.9))),
        *key,
        *estimate_key(estimates, key_rows, theme),
        *in_layer(
            "result", labels("edge masses", edge_rows, near_edges, theme.ink, 12, "middle left")
        ),
    ]
    images = [*in_layer("result", colouring.image), bar]
    return figure(title, traces, window, theme, images=images, equal_scales=True)


def close_up_figure(
    field: Field,
    *,
    levels: Floats,
    regions: Regions,
    estimates: Estimates,
    axes: Sequence[tuple[int, bool]],
    names: Sequence[str],
    outside: Floats,
    has_key: bool,
    theme: Theme,
) -> Figure:
    """Two bins on axes of their own, each given as (bin, whether it is in log10).

    Curves and estimates are in those coordinates. An unbounded density spans too many powers of
    ten for a colour scale, so it is coloured by region; `levels` are the regions' log densities.
    """
    title, window = "Posterior, close up", field.window
    beyond = area("outside", outside, theme.paper)
    marks = [*estimate_marks(estimates, 10), _mass_labels(regions, window, 1 if has_key else 3)]
    traces = rescaled(
        [*in_layer("result", *_contours(regions)), beyond, *in_layer("result", *marks)], window
    )
    if has_key:
        margin, strip = UNIT.part(1, 1.4, -0.1, 1.1), UNIT.part(0, 1 + _KEY_ROOM, 0.93, 1)
        traces.insert(len(MASSES), area("margin", margin.corners, theme.paper))
        traces += in_layer("key", area("key backing", strip.corners, theme.paper))
        traces += estimate_key(estimates, strip.at(KEY_ROW, 0.6), theme)
    if field.log_peak is None:
        bands = (field.log_density[..., None] >= levels).sum(axis=-1) * 0.8 / len(levels)
        images = in_layer("result", raster(png_source(shades(bands), viridis()), UNIT))
    else:
        colouring = _Colouring(title, replace(field, window=UNIT), theme)
        images = in_layer("result", colouring.image)
        if has_key:
            bar, key = colouring.key(UNIT.part(1.04, 1.08, 0.25, 0.72), theme)
            images, traces = [*images, bar], traces + key
    across, upright = (
        Scale(share_names(names, 3)[index] + (" (log scale)" if is_log else ""), 5, is_log)
        for index, is_log in axes
    )
    return moving_figure(
        title,
        traces,
        window,
        scales=(across, upright),
        theme=theme,
        images=images,
        room_for_key=_KEY_ROOM if has_key else 0,
    )


def _speck(field: Field, size: float) -> Trace:
    place = np.empty((0, 2)) if field.speck is None else field.speck @ TRIANGLE
    return dots("narrow peak", place, _PEAK, size=size, symbol="circle-open")


def _contours(regions: Regions) -> list[Trace]:
    return [
        line(f"{mass:.0%} region", joined(curves), LIGHT.paper, width=width)
        for mass, curves, width in zip(MASSES, regions, _CONTOUR_WIDTHS, strict=True)
    ]


def _mass_labels(regions: Regions, window: Window, room: float = 1) -> Trace:
    """A label on each outline that has room for one, each in a direction of its own.

    In a small figure a label needs more `room`.
    """
    spots, texts = [], []
    for mass, curves, angle in zip(MASSES, regions, np.radians([90, 210, 330]), strict=True):
        outline = (joined(curves) - window.at(0, 0)) / [window.width, window.height]
        outline = outline[(np.abs(outline - 0.5) < 0.45).all(axis=1)]
        if len(outline) and np.ptp(outline, axis=0).max() > 0.12:
            centre = (outline.min(axis=0) + outline.max(axis=0)) / 2
            toward = centre + 0.25 * np.array([np.cos(angle), np.sin(angle)])
            spots.append(outline[np.hypot(*(outline - toward).T).argmin()])
            texts.append(f"{mass:.0%}")
    places = window.at(*kept_apart(np.reshape(spots, (-1, 2)), 0.1 * room, 0.035 * room).T)
    return _on_density("masses", places, texts, size=12)
