"""The simplex in each dimension, with P and a view's overlay on it, and the charts beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
from PIL import ImageColor

from chanviz.figures import triangle
from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    area,
    axis,
    dots,
    figure,
    grid_axis,
    in_layer,
    joined,
    kept_apart,
    key_lines,
    labels,
    line,
    points,
    round_up,
    segments,
)
from chanviz.figures.raster import Raster, colour_bar, png_source, raster, round_ticks, shades
from chanviz.figures.text import fixed, plain_names, share_names
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.lessons.simplex.point import Point
from chanviz.maths.arrays import Bools, Floats, Ints

_SOLID_WINDOW = Window(-1.3, 1.3, -1.2, 1.2)
_SIDE_IN_PIXELS = 430

_reading = partial(labels, size=15, bold=True)


@dataclass(frozen=True, eq=False)
class Overlay:
    """What a view draws on the simplex.

    `key` has lines of (text, colour), `on_top` lies over the theory's ellipse, and `variances`
    shade the triangle's pixels. `quantity` names the upright axis of the interval.
    """

    title: str
    traces: Sequence[Trace]
    key: Sequence[tuple[str, str]] = ()
    on_top: Sequence[Trace] = ()
    variances: Floats | None = None
    images: Sequence[Raster] = ()
    quantity: str = "probability"


def window_around(point: Point) -> Window:
    return (point.zoom or triangle.WINDOW) if point.n_bins == 3 else _SOLID_WINDOW


def discs(point: Point, weights: Floats, *, name: str, theme: Theme) -> Floats:
    """Diameters for areas in proportion to `weights`. The largest fills a lattice point's room."""
    spacing = _SIDE_IN_PIXELS / point.params.n_trials * (1.2 / window_around(point).width)
    largest = np.clip(spacing * 0.95, 4, 26)
    weight_per_area = theme.key_span((name, "discs"), 0, weights.max() / largest**2)[1]
    return np.sqrt(weights / weight_per_area).round(1)


def shape_figure(point: Point, overlay: Overlay, *, ellipse: Floats, theme: Theme) -> Figure:
    """Histograms on the triangle or a solid, with the theory's `ellipse` and a key."""
    window = window_around(point)
    bar, images = _shading(point, overlay.variances, theme)
    ellipses = in_layer("result", line("theory ellipse", ellipse, theme.ink), *overlay.on_top)
    traces = [*overlay.traces, *ellipses]
    if point.zoom and point.n_bins == 3:
        backing = joined(box.corners for box in _key_boxes(window, bool(bar)))
        traces += in_layer("key", area("key backing", backing, theme.paper))
    key, step = [("━  95%, in theory", theme.ink), *overlay.key], -0.048 * window.height
    traces += bar + key_lines(key, window.at(0, 0.98), step=step, theme=theme)
    complete = Overlay(overlay.title, traces, images=images)
    if point.n_bins > 3:
        return _solid_figure(point, complete, theme)
    return triangle_figure(point, complete, theme=theme)


def _shading(point: Point, field: Floats | None, theme: Theme) -> tuple[list[Trace], list[Raster]]:
    """The total variance, which is largest at the centre, as one hue that fades to the paper."""
    if field is None:
        return [], []
    palette = np.array([(*ImageColor.getrgb(theme.accent), a) for a in range(150)], np.uint8)
    most = theme.span("total variance", 0, point.params.n_trials * 2 / 3)[1]
    place = window_around(point).part(0.76, 0.785, 0.66, 0.9)
    bar, texts = colour_bar(palette, place, "total variance", round_ticks(0, most), theme)
    source = png_source(shades(field / most, len(palette)), palette)
    shading = raster(source, triangle.painted_window(point.zoom))
    return in_layer("result", *texts), in_layer("result", shading, bar)


def _key_boxes(window: Window, has_colour_bar: bool) -> list[Window]:
    """The parts of a window that its key and its colour bar take."""
    key = window.part(0, 0.32, 0.85, 1)
    return [key, window.part(0.73, 1, 0.62, 1)] if has_colour_bar else [key]


def triangle_figure(point: Point, overlay: Overlay, theme: Theme) -> Figure:
    """The triangle with P, a guide line to each scale, and the overlay's traces under them."""
    probs, zoom, images = point.probs, point.zoom, overlay.images
    names = plain_names(point.names, 20) or ["bin 1", "bin 2", "bin 3"]
    place, reading = probs @ point.corners, partial(_reading, halo=theme.paper)
    traces = [triangle.cut_out(theme)] if images else [] if zoom else [triangle.grid(theme)]
    traces += [triangle.outline(theme), *overlay.traces, *triangle.corner_names(names, drop=0.1)]
    for index, (share, colour) in enumerate(zip(probs, CLASS_COLOURS, strict=False)):
        spot, anchor = triangle.scale_point(index, share, 0.024), triangle.SCALE_ANCHORS[index]
        end = triangle.scale_point(index, share, 0.016)
        traces += in_layer(
            "guides",
            line(f"guide {index + 1}", [place, end], colour, width=1.2),
            reading(f"reading {index + 1}", spot, [fixed(share)], colour=colour, position=anchor),
        )
    if zoom is None:
        traces += triangle.scales(probs)
    else:  # the readings may be out of view
        taken = _key_boxes(zoom, bool(images))
        traces += triangle.zoomed_scales(
            zoom, taken, CLASS_COLOURS, halo=theme.paper, names=point.names
        )
        text = "P = " + ", ".join(fixed(share, 3) for share in probs)
        traces += in_layer("probe", reading("P read", zoom.at(0.5, 0.1), [text], colour=theme.ink))
    traces, window = traces + _marked(place, theme), window_around(point)
    return figure(overlay.title, traces, window, theme=theme, images=images, equal_scales=True)


def _solid_figure(point: Point, overlay: Overlay, theme: Theme) -> Figure:
    """A projected tetrahedron or 4-simplex."""
    flat, depth = point.flat_corners, point.corners[:, 2]
    place, edges = point.probs @ flat, np.array(list(combinations(range(point.n_bins), 2)))
    behind = _hidden_edges(depth, edges)
    away = flat / np.maximum(np.hypot(*flat.T), 1e-9)[:, None] * [0.25, 0.13]
    spots, tint = (
        kept_apart(flat + away, 0.6 if point.names else 0.3, 0.085),
        translucent(theme.muted, 0.035),
    )
    traces = [
        *(area(f"face {n}", face, tint) for n, face in enumerate(combinations(flat, 3))),
        line("far edges", segments(*flat[edges[behind].T]), theme.muted, width=1, dash="dot"),
        *overlay.traces,
        line("near edges", segments(*flat[edges[~behind].T]), theme.muted, width=1.8),
    ]
    names = plain_names(point.names, 10) or share_names((), point.n_bins)
    for index, (share, colour) in enumerate(zip(point.probs, CLASS_COLOURS, strict=False)):
        end = share * flat[index] + (1 - share) * flat[(index + 1) % len(flat)]
        text = f"{names[index]} {fixed(share)}"
        traces += [
            *in_layer(
                "guides",
                line(f"guide {index + 1}", [place, end], colour, width=1.5),
                dots(f"guide end {index + 1}", end, colour, size=6),
            ),
            dots(f"corner {index + 1}", flat[index], colour, size=11 + 4 * depth[[index]]),
            _reading(f"reading {index + 1}", spots[index], [text], colour=colour, halo=theme.paper),
        ]
    traces += _marked(place, theme)
    return figure(overlay.title, traces, _SOLID_WINDOW, theme=theme, equal_scales=True)


def _hidden_edges(depth: Floats, edges: Ints) -> Bools:
    """Edges that lie behind a tetrahedron. In four dimensions, simply the far ones."""
    if len(depth) > 4:
        return depth[edges].sum(axis=1) < 0
    # A face looks at the viewer when the corner opposite it lies behind the centre.
    return np.array([(np.delete(depth, edge) > 0).all() for edge in edges])


def _marked(place: Floats, theme: Theme) -> list[Trace]:
    name = partial(labels, size=16, position="top right", bold=True, halo=theme.paper)
    return in_layer(
        "probe",
        dots("P", place, theme.ink, size=11, edge=theme.paper),
        name("P name", place, ["    P"], colour=theme.ink),
    )


def interval_figure(point: Point, overlay: Overlay, theme: Theme) -> Figure:
    """The interval from bin 2's corner to bin 1's, with the overlay's traces standing on it."""
    share, height = point.probs[0], max(np.nanmax(trace["y"]) for trace in overlay.traces)
    top = theme.span(overlay.quantity, 0, round_up(max(height, 1e-3) * 1.1))[1]
    guide = line("guide", points(share, [0, top]), theme.muted, width=1, dash="dot")
    traces, symbols = [*overlay.traces, *in_layer("guides", guide)], share_names(point.names, 2, 10)
    first, second = plain_names(point.names, 14) or ["bin 1", "bin 2"]
    # P₁ is the distance from bin 2's corner, and P₂ the distance from bin 1's.
    for end, anchor in enumerate(("bottom right", "bottom left")):
        colour, text = CLASS_COLOURS[end], f"{symbols[end]} = {fixed(abs(share - end))}"
        traces += in_layer(
            "guides",
            line(f"guide {end + 1}", points([end, share], 0), colour, width=6),
            _reading(f"reading {end + 1}", [end, -0.03 * top], [text], colour, position=anchor),
        )
    ticks = None if point.zoom else np.arange(0, top * 1.001, round_up(top / 5, (1, 2, 5))).round(9)
    return figure(
        overlay.title,
        traces + in_layer("probe", dots("P", [share, 0], theme.ink, size=11, edge=theme.paper)),
        point.zoom or Window(-0.03, 1.03, -0.11 * top, top),
        theme=theme,
        x_axis=axis(f"share of {first} (the rest is {second})"),
        y_axis=grid_axis(overlay.quantity, tickvals=ticks),
        margins=(62, 12, 48, 40),
    )
