"""Figures of a segmented image: the picture, its region map and its histogram."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import ImageColor

from chanviz.figures.marks import (
    Figure,
    Window,
    area,
    axis,
    figure,
    labels,
    line,
    points,
    segments,
)
from chanviz.figures.raster import Bytes, Raster, png_source, ramp, shades
from chanviz.figures.text import number
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.maths.arrays import Bools, Floats, Ints

_CLEAR = (0, 0, 0, 0)
_SHARP_SIDE = 900


@cache
def _region_palette() -> Bytes:
    colours = [ImageColor.getcolor(colour, "RGBA") for colour in CLASS_COLOURS]
    return np.array([*colours, _CLEAR], dtype=np.uint8)


def _enlarged(indices: Bytes) -> Bytes:
    """Pixels repeated, as viewers blur a small image and so mix the colours of two regions."""
    factor = max(1, _SHARP_SIDE // max(indices.shape))
    return indices.repeat(factor, axis=0).repeat(factor, axis=1)


def map_source(region_map: Bytes, is_draft: bool) -> str:
    indices = np.minimum(region_map, len(CLASS_COLOURS))[::-1]
    return png_source(indices if is_draft else _enlarged(indices), _region_palette())


def grey_source(brightness: Floats, visible: Bools) -> str:
    """`brightness` runs from 0 to 1."""
    indices = np.where(visible, shades(np.where(visible, brightness, 0), 255), np.uint8(255))
    palette = np.vstack([ramp(["black", "white"], 255), np.array(_CLEAR, dtype=np.uint8)])
    return png_source(_enlarged(indices[::-1]), palette)


def picture_figure(title: str, layers: Sequence[Raster], window: Window, theme: Theme) -> Figure:
    anchor = line("frame", window.corners[:1], theme.paper, 0)
    return figure(
        title, [anchor], window, theme, images=layers, margins=(8, 8, 4, 32), equal_scales=True
    )


def histogram_figure(
    edges: Floats,
    heights: Floats,
    thresholds: Floats,
    gap: float,
    owners: Ints,
    curves: Sequence[Floats],
    curve_key: str,
    names: Sequence[str],
    window: Window,
    theme: Theme,
) -> Figure:
    """Bars coloured by region, where `owners[i]` has the levels up to `thresholds[i]`.

    A threshold is drawn `gap` above its value, between that level's bar and the next. `curves`
    has a curve [n, 2] for each region, empty if the region is.
    """
    places = thresholds + gap
    cuts = np.clip(np.concatenate([edges[:1], places, edges[-1:]]), edges[0], edges[-1])
    steps = points(edges.repeat(2)[1:-1], heights.repeat(2))
    traces = []
    for index, (name, curve) in enumerate(zip(names, curves, strict=True)):
        colour, outline = CLASS_COLOURS[index], [np.empty((0, 2))]
        for low, high in zip(cuts[:-1][owners == index], cuts[1:][owners == index], strict=True):
            first, last = np.searchsorted(edges[1:-1], [low, high], side="right")
            piece = steps[2 * first : 2 * last + 2].copy()
            piece[[0, -1], 0] = low, high
            outline += [points(low, 0)[None], piece, points(high, 0)[None]]
        peak = curve[np.argsort(curve[:, 1])[-1:]]
        peak = points(peak[:, 0], np.minimum(peak[:, 1] + 0.03 * window.top, 0.74 * window.top))
        shown = points(curve[:, 0], np.minimum(curve[:, 1], 2 * window.top))
        traces += [
            area(f"region {index}", np.vstack(outline), translucent(colour, 0.4)),
            line(f"curve {index}", shown, colour, 2.5),
            labels(
                f"name {index}",
                peak,
                [name][: len(peak)],
                theme.ink,
                13,
                "top center",
                True,
                theme.paper,
            ),
        ]
    marks = segments(points(places, 0), points(places, 0.9 * window.top))
    digits = max(3, int(np.log10(max(abs(edges[0]), abs(edges[-1])) / (edges[-1] - edges[0]))) + 3)
    roomy = np.diff(thresholds, prepend=-np.inf) > 0.04 * window.width
    texts = [number(value, digits) for value in thresholds[roomy]]
    traces += [
        line("thresholds", marks, theme.ink, 1.5),
        labels(
            "levels", points(places[roomy], 0.95 * window.top), texts, theme.ink, 13, "top center"
        ),
    ]
    return figure(
        f"Histogram, with {curve_key}",
        traces,
        window,
        theme,
        axis(theme, "grey level"),
        axis(theme, "pixels per bar", showline=False, showgrid=True, nticks=5),
        margins=(66, 16, 44, 42),
    )
