"""Figures of the simplex lesson: the simplex in each dimension, and what is drawn on it."""

from collections.abc import Sequence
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
    boxes,
    dots,
    figure,
    joined,
    kept_apart,
    labels,
    line,
    points,
    round_up,
    segments,
)
from chanviz.figures.raster import Raster, colour_bar, png_source, raster, shades
from chanviz.figures.text import fixed, indexed, number, plain
from chanviz.figures.theme import CLASS_COLOURS, CLASS_SYMBOLS, Theme, translucent
from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.simplex import TRIANGLE

SOLID_WINDOW = Window(-1.3, 1.3, -1.2, 1.2)


def key_boxes(window: Window, has_colour_bar: bool) -> list[Window]:
    """The parts of a window that its key and its colour bar take."""
    return [window.part(0, 0.32, 0.85, 1), *[window.part(0.73, 1, 0.62, 1)] * has_colour_bar]


def triangle_figure(
    title: str,
    probs: Floats,
    names: Sequence[str],
    layers: Sequence[Trace],
    images: Sequence[Raster],
    window: Window | None,
    theme: Theme,
) -> Figure:
    """The triangle with P, a guide line to each scale, and `layers` under them."""
    place = probs @ TRIANGLE
    traces = [triangle.cut_out(theme)] if images else [] if window else [triangle.grid(theme)]
    traces += [triangle.outline(theme), *layers, *triangle.corner_names(names, drop=0.1)]
    for index, (share, colour) in enumerate(zip(probs, CLASS_COLOURS, strict=False)):
        guide = [place, triangle.scale_point(index, share, 0.016)]
        spot, anchor = triangle.scale_point(index, share, 0.024), triangle.SCALE_ANCHORS[index]
        text = [fixed(share)]
        traces += [
            line(f"guide {index + 1}", guide, colour, 2),
            labels(f"reading {index + 1}", spot, text, colour, 15, anchor, True, theme.paper),
        ]
    if window is None:
        traces += triangle.scales(probs)
    else:  # the readings may be out of view
        taken = key_boxes(window, bool(images))
        traces += triangle.zoomed_scales(window, taken, CLASS_COLOURS, theme.paper)
        whole = ["P = " + ", ".join(fixed(share, 3) for share in probs)]
        traces.append(
            labels("P read", window.at(0.5, 0.1), whole, theme.ink, 15, bold=True, halo=theme.paper)
        )
    traces += _point(place, theme)
    return figure(title, traces, window or triangle.WINDOW, theme, images=images, equal_scales=True)


def solid_figure(
    title: str,
    probs: Floats,
    corners: Floats,
    layers: Sequence[Trace],
    theme: Theme,
) -> Figure:
    """A projected tetrahedron or 4-simplex; `corners` are (right, up, toward the viewer)."""
    flat, depth = corners[:, :2], corners[:, 2]
    place = probs @ flat
    edges = np.array(list(combinations(range(len(corners)), 2)))
    behind = _hidden_edges(corners, edges)
    away = flat / np.maximum(np.hypot(*flat.T), 1e-9)[:, None] * [0.25, 0.13]
    spots = kept_apart(flat + away, 0.3, 0.085)
    faces = [flat[list(face)] for face in combinations(range(len(corners)), 3)]
    traces = [
        area(f"face {n}", face, translucent(theme.muted, 0.035)) for n, face in enumerate(faces)
    ]
    traces += [
        line("far edges", segments(*flat[edges[behind].T]), theme.muted, 1, "dot"),
        *layers,
        line("near edges", segments(*flat[edges[~behind].T]), theme.muted, 1.8),
    ]
    for index, (share, colour) in enumerate(zip(probs, CLASS_COLOURS, strict=False)):
        end = share * flat[index] + (1 - share) * flat[(index + 1) % len(flat)]
        reading = f"{indexed('P', index)} {fixed(share)}"
        traces += [
            line(f"guide {index + 1}", [place, end], colour, 1.5),
            dots(f"guide end {index + 1}", end, colour, 6),
            dots(f"corner {index + 1}", flat[index], colour, np.array([11 + 4 * depth[index]])),
            labels(
                f"reading {index + 1}",
                spots[index],
                [reading],
                colour,
                15,
                bold=True,
                halo=theme.paper,
            ),
        ]
    return figure(title, traces + _point(place, theme), SOLID_WINDOW, theme, equal_scales=True)


def _hidden_edges(corners: Floats, edges: Ints) -> Bools:
    """Edges that lie behind a tetrahedron. In four dimensions, simply the far ones."""
    if len(corners) > 4:
        return corners[edges, 2].sum(axis=1) < 0
    # A face looks at the viewer when the corner opposite it lies behind the centre.
    return np.array([(np.delete(corners[:, 2], edge) > 0).all() for edge in edges])


def interval_figure(
    title: str,
    share: float,
    layers: Sequence[Trace],
    height: float,
    y_title: str,
    zoom: Window | None,
    theme: Theme,
) -> Figure:
    """The interval from bin 2's corner to bin 1's, with `layers` standing on it."""
    top = theme.span(y_title, 0, round_up(max(height, 1e-3) * 1.1))[1]
    traces = [*layers, line("guide", points(share, [0, top]), theme.muted, 1, "dot")]
    # P₁ is the distance from bin 2's corner, and P₂ the distance from bin 1's.
    for index, (end, position) in enumerate(((0, "bottom right"), (1, "bottom left"))):
        colour, length = CLASS_COLOURS[index], abs(share - end)
        reading = f"{indexed('P', index)} = {fixed(length)}"
        traces += [
            line(f"guide {index + 1}", points([end, share], 0), colour, 6),
            labels(
                f"reading {index + 1}", [end, -0.03 * top], [reading], colour, 15, position, True
            ),
        ]
    traces.append(dots("P", [share, 0], theme.ink, 11, edge=theme.paper))
    step = round_up(top / 5, (1, 2, 5))
    return figure(
        title,
        traces,
        zoom or Window(-0.03, 1.03, -0.11 * top, top),
        theme,
        axis(theme, "share of bin 1 (0: always bin 2, 1: always bin 1)"),
        axis(
            theme,
            y_title,
            showline=False,
            showgrid=True,
            tickvals=None if zoom else np.arange(0, top * 1.001, step).round(9),
        ),
        margins=(62, 12, 48, 40),
    )


def _point(place: Floats, theme: Theme) -> list[Trace]:
    return [
        dots("P", place, theme.ink, 11, edge=theme.paper),
        labels("P name", place, ["    P"], theme.ink, 16, "top right", True, theme.paper),
    ]


def bubbles(
    name: str, places: Floats, weights: Floats, spacing: float, colour: str, theme: Theme
) -> Trace:
    """Discs with areas in proportion to `weights`; `spacing` is the lattice's, in pixels."""
    largest = np.clip(spacing * 0.95, 4, 26)
    weight_per_area = theme.key_span((name, "discs"), 0, weights.max() / largest**2)[1]
    return dots(name, places, colour, np.sqrt(weights / weight_per_area).round(1))


def ellipses(theory: Floats, experiment: Floats | None, theme: Theme) -> list[Trace]:
    traces = [line("theory ellipse", theory, theme.ink, 2)]
    if experiment is not None:
        traces.append(line("experiment ellipse", experiment, theme.accent, 2, "dash"))
    return traces


def stems(
    places: Floats, exact: Floats, seen: tuple[Floats, Floats] | None, theme: Theme
) -> list[Trace]:
    """On the interval: exact probabilities as pins, over bars for the shares that were `seen`."""
    traces = [line("stems", segments(points(places, 0), points(places, exact)), theme.muted, 1)]
    if seen:
        where, shares = seen
        reach = 0.4 * min(np.diff(places).min(initial=1), 0.06)
        bars = boxes(where - reach, where + reach, 0, shares)
        traces = [area("cloud", bars, translucent(theme.accent, 0.55))]
    return [*traces, dots("exact", points(places, exact), theme.ink, 7 if len(places) < 45 else 4)]


def variance_shading(
    field: Floats, most: float, painted: Window, window: Window, theme: Theme
) -> tuple[list[Trace], list[Raster]]:
    """The total variance, which is `most` at the centre, as one hue that fades to the paper."""
    palette = np.array(
        [(*ImageColor.getrgb(theme.accent), alpha) for alpha in range(150)], np.uint8
    )
    most = theme.span("total variance", 0, most)[1]
    ticks = [(0.0, "0"), (0.5, number(most / 2)), (1.0, number(most))]
    bar, texts = colour_bar(
        palette, window.part(0.76, 0.785, 0.66, 0.9), "total variance", ticks, theme
    )
    return texts, [raster(png_source(shades(field / most, len(palette)), palette), painted), bar]


def compositions(
    groups: Sequence[tuple[str, Floats]], row_names: Sequence[str], window: Window, theme: Theme
) -> list[Trace]:
    """Rows of a table on the triangle. The corners own the first three colours, so groups don't."""
    colours = (theme.accent, *CLASS_COLOURS[3:6], theme.muted, theme.ink)
    size = 12 if row_names else 7 if sum(len(rows) for _, rows in groups) < 600 else 4
    traces = []
    for index, (name, rows) in enumerate(groups):
        colour, symbol = colours[index], CLASS_SYMBOLS[index]
        traces.append(
            dots(f"rows {index}", rows @ TRIANGLE, translucent(colour, 0.7), size, symbol)
        )
        if name:
            spot = window.at(0.02, 0.97 - 0.05 * index)
            traces += [
                dots(f"group {index}", spot, colour, 9, symbol),
                labels(
                    f"group name {index}",
                    spot,
                    ["   " + plain(name)],
                    theme.ink,
                    13,
                    "middle right",
                ),
            ]
    if row_names:
        texts = ["   " + plain(name, 14) for name in row_names]
        where = groups[0][1] @ TRIANGLE
        traces.append(
            labels("row names", where, texts, theme.ink, 13, "top right", halo=theme.paper)
        )
    return traces


def ellipse_field(curves: Floats, theme: Theme) -> Trace:
    return line("ellipses", joined(curves), translucent(theme.ink, 0.55), 1)


def lattice_points(places: Floats, theme: Theme) -> Trace:
    return dots("lattice", places, theme.muted, 2)
