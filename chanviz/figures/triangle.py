"""The three-bin triangle: its frame, its scales, and a field painted inside it."""

from collections.abc import Sequence

import numpy as np

from chanviz.figures.marks import (
    Trace,
    Window,
    area,
    joined,
    labels,
    line,
    points,
    round_up,
    segments,
)
from chanviz.figures.text import plain_names, share_names
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.maths.arrays import Floats
from chanviz.maths.simplex import TRIANGLE, barycentric

WINDOW = Window(-0.09, 1.09, -0.13, 1.0)
TIGHT_WINDOW = Window(-0.04, 1.04, -0.14, 1.0)
EXTENT = Window(0, 1, 0, float(TRIANGLE[2, 1]))

SCALE_ANCHORS = ("bottom center", "middle right", "middle left")  # outward from each side

_TICKS = np.array([0.2, 0.4, 0.6, 0.8])
_FOLLOWING = np.roll(TRIANGLE, -1, axis=0)
_PRECEDING = np.roll(TRIANGLE, 1, axis=0)


def painted_window(zoom: Window | None) -> Window:
    """The part of the triangle's bounding box that is in view."""
    if zoom is None:
        return EXTENT
    shown = Window(
        max(zoom.left, 0), min(zoom.right, 1), max(zoom.bottom, 0), min(zoom.top, EXTENT.top)
    )
    return shown if shown.width > 0 and shown.height > 0 else EXTENT


def pixel_probs(window: Window, n_pixels: int) -> Floats:
    """Coordinates [n, n, 3] of a raster's pixels, kept a hair inside the edges."""
    probs = np.maximum(barycentric(*window.pixel_centres(n_pixels)), window.width / 400)
    return probs / (probs @ np.ones(3))[..., None]


def cut_out(theme: Theme) -> Trace:
    """Covers what a raster paints outside the triangle, which leaves the edges sharp."""
    left = np.array([[-0.01, 0], [0, 0], [0.5, EXTENT.top], [0.5, 0.88], [-0.01, 0.88]])
    return area("outside", joined([left, points(1 - left[:, 0], left[:, 1])]), theme.paper)


def outline(theme: Theme) -> Trace:
    return line("outline", TRIANGLE[[0, 1, 2, 0]], theme.muted, 1.5)


def corner_names(
    names: Sequence[str],
    size: float = 15,
    drop: float = 0.07,
    colours: Sequence[str] = CLASS_COLOURS,
) -> list[Trace]:
    """Names that read inward from the lower corners, so that a long one is not clipped."""
    places = TRIANGLE + np.array([[-0.04, -drop], [0.04, -drop], [0, 0.7 * drop]])
    positions = ("middle right", "middle left", "top center")
    return [
        labels(f"corner {index + 1}", place, [name], colours[index], size, position, True)
        for index, (place, name, position) in enumerate(zip(places, names, positions, strict=True))
    ]


def grid(theme: Theme) -> Trace:
    shares = np.arange(1, 10)[:, None, None] / 10
    ends = [shares * TRIANGLE + (1 - shares) * other for other in (_FOLLOWING, _PRECEDING)]
    return line("grid", segments(*ends), theme.grid, 1)


def scale_point(index: int, share: Floats | float, beyond: float = 0) -> Floats:
    """Where the line P_index = share meets its scale, or `beyond` that on the same line."""
    along = np.asarray(share)[..., None]
    outward = _FOLLOWING[index] - _PRECEDING[index]
    return along * TRIANGLE[index] + (1 - along) * _FOLLOWING[index] + beyond * outward


def scales(
    readings: Floats | None = None, colours: Sequence[str] = CLASS_COLOURS, in_percent: bool = False
) -> list[Trace]:
    """Ticks for each bin on the side that leads to its corner; a reading takes a tick's place."""
    traces = []
    for index, (colour, anchor) in enumerate(zip(colours, SCALE_ANCHORS, strict=False)):
        marks = segments(scale_point(index, _TICKS), scale_point(index, _TICKS, 0.016))
        free = _TICKS if readings is None else _TICKS[np.abs(_TICKS - readings[index]) > 0.085]
        texts = [_share_text(tick, in_percent) for tick in free]
        traces += [
            line(f"ticks {index + 1}", marks, colour, 1.5),
            labels(
                f"scale {index + 1}", scale_point(index, free, 0.024), texts, colour, 12, anchor
            ),
        ]
    return traces


def _share_text(share: float, in_percent: bool) -> str:
    return f"{100 * share:.10g}%" if in_percent else f"{share:.10g}"


def arrows(theme: Theme) -> Trace:
    """Beside each scale, an arrow toward the corner whose share it measures."""
    along = TRIANGLE - _FOLLOWING
    outward = along @ np.array([[0, 1], [-1, 0]])
    middles = (TRIANGLE + _FOLLOWING) / 2 + np.array([[0.08], [0.125], [0.125]]) * outward
    tips = middles + 0.09 * along
    barbs = [tips - 0.022 * along + side * 0.011 * outward for side in (-1, 1)]
    return line("arrows", segments(tips, [middles - 0.09 * along, *barbs]), theme.muted, 1)


def zoomed_scales(
    zoom: Window,
    taken: Sequence[Window],
    colours: Sequence[str],
    halo: str,
    names: Sequence[str] = (),
    in_percent: bool = False,
) -> list[Trace]:
    """Lines of equal share, each named where it leaves the view on the way to its scale.

    A name is left out if it would lie on another, or in one of the windows `taken`.
    """
    step = round_up(min(max(zoom.width, zoom.height), 1) / 5, (1, 2, 5))
    room = np.array([(0.26 if names else 0.17) * zoom.width, 0.05 * zoom.height])
    inner, in_view = zoom.part(0.08, 0.92, 0.03, 0.97), barycentric(*zoom.corners.T).clip(0, 1)
    blocked = [(box.at(0.5, 0.5), (room + points(box.width, box.height)) / 2) for box in taken]
    lines, written, symbols = (
        [],
        [],
        plain_names(names, 10) if in_percent else share_names(names, 3, 8),
    )
    for index, colour in enumerate(colours[:3]):
        low, high = in_view[:, index].min(), in_view[:, index].max()
        shares = np.arange(np.floor(low / step) + 1, np.ceil(high / step)) * step
        ends = scale_point(index, shares)
        starts = ends - (1 - shares)[:, None] * (_FOLLOWING[index] - _PRECEDING[index])
        spots, texts = [], []
        for share, start, end in zip(shares, starts, ends, strict=True):
            spot = _last_inside(start, end, inner)
            if spot is not None and all((abs(spot - at) > reach).any() for at, reach in blocked):
                blocked.append((spot, room))
                spots.append(spot)
                texts.append(f"{symbols[index]} {_share_text(share, in_percent)}")
        lines.append(
            line(f"lines {index + 1}", segments(starts, ends), translucent(colour, 0.4), 1)
        )
        written.append(labels(f"scale {index + 1}", spots, texts, colour, 12, bold=True, halo=halo))
    return lines + written


def _last_inside(start: Floats, end: Floats, window: Window) -> Floats | None:
    """The point of a segment within the window that is nearest to its end."""
    way = np.where(end == start, 1e-30, end - start)
    entries, exits = np.sort((window.corners[[0, 2]] - start) / way, axis=0)
    first, last = max(entries.max(), 0), min(exits.min(), 1)
    return start + last * way if first <= last else None
