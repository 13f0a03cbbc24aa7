"""A surface over the plane in 3-D, painted column by column from front to back.

It needs no WebGL, turns as fast as any other picture, and exports as it looks.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import ImageColor

from chanviz.cache import cached
from chanviz.figures.marks import Figure, Window, figure, in_layer, labels, line, points
from chanviz.figures.plane import key_height, key_label
from chanviz.figures.raster import Bytes, png_source, raster, shades
from chanviz.figures.text import number, plain_names
from chanviz.figures.theme import Theme
from chanviz.lessons.boundaries.name_labels import in_own_regions
from chanviz.maths.arrays import Floats, Ints

_REACH = 0.72  # half the diagonal of the floor, a square of side 1
_HEIGHT = 0.5
_CANVAS = Window(-_REACH, _REACH, -0.68, 0.92)
_MOST_SHADES = 36


class Samples(NamedTuple):
    """The surface's height, and the decision that colours it, at `fractions` of the floor."""

    fractions: Floats
    heights: Floats
    owners: Ints


def floor_fractions(turn: float, n_columns: int) -> Floats:
    """[depth, column, 2]: where each sample lies on the floor, from 0 to 1 if it is on it."""
    across = (np.arange(n_columns) + 0.5) / n_columns * 2 * _REACH - _REACH
    return points(across, across[:, None]) @ _turning(turn).T + 0.5


def _turning(turn: float) -> Floats:
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    return np.array([[cos, sin], [-sin, cos]])


@cached()
def _palette(colours: tuple[str, ...], n_shades: int) -> Bytes:
    light = np.linspace(0, 1, n_shades)[:, None]
    ramps = [
        np.array(ImageColor.getrgb(colour)) * (0.4 + 0.6 * np.minimum(light / 0.6, 1)) * (1 - glare)
        + 255 * glare
        for colour in colours
        for glare in [np.maximum(light - 0.6, 0) * 1.1]
    ]
    opaque = np.pad(np.vstack(ramps), ((0, 0), (0, 1)), constant_values=255)
    return np.vstack([opaque, np.zeros(4)]).round().astype(np.uint8)


def relief_figure(
    title: str,
    surface: Samples,
    theme: Theme,
    *,
    names: Sequence[str],
    colours: tuple[str, ...],
    top: float,
    angles: tuple[float, float],
    axis_names: Sequence[str],
) -> Figure:
    """`angles` are the turn and the tilt, in degrees."""
    (fractions, heights, owners), turn, tilt = surface, angles[0], np.radians(angles[1])
    size, n_shades = len(heights), min(_MOST_SHADES, 255 // len(colours))
    on_floor = (np.abs(fractions[..., 0] - 0.5) <= 0.5) & (np.abs(fractions[..., 1] - 0.5) <= 0.5)
    z = _HEIGHT * heights / top
    is_wall = on_floor & ~np.roll(on_floor, 1, axis=0)

    def row_of(y: Floats) -> Ints:
        rows = (y - _CANVAS.bottom) / _CANVAS.height * size
        return rows.clip(0, size, out=rows).round(out=rows).astype(np.int16)

    floor_y = np.linspace(-_REACH, _REACH, size)[:, None] * np.sin(tilt)
    front = row_of(floor_y[on_floor.argmax(axis=0), 0])
    skyline = np.maximum.accumulate(np.where(on_floor, row_of(floor_y + z * np.cos(tilt)), front))
    # Each sample paints the rows by which it raises the skyline; the rest stays clear.
    runs = np.diff(np.vstack([front, skyline]), axis=0, prepend=np.int16(0), append=np.int16(size))
    seen = np.flatnonzero(runs[1:-1] > 0)  # only these need light
    backward, rightward = (np.gradient(z, 2 * _REACH / size, axis=k).take(seen) for k in (0, 1))
    light = (0.75 + 0.5 * rightward + 0.35 * backward) / np.sqrt(1 + rightward**2 + backward**2)
    paint = owners.astype(np.uint8) * np.uint8(n_shades)
    paint.flat[seen] += shades(np.where(is_wall.take(seen), 0.15, 0.15 + 0.75 * light), n_shades)
    paint = np.pad(paint, ((1, 1), (0, 0)), constant_values=len(colours) * n_shades)
    canvas = paint.T.ravel().repeat(runs.T.ravel()).reshape(size, size).T

    def projected(floor: Floats, height: Floats | float = 0) -> Floats:
        across, depth = np.moveaxis((floor - 0.5) @ _turning(turn), -1, 0)
        return points(across, depth * np.sin(tilt) + height * np.cos(tilt))

    corners = Window(0, 1, 0, 1).corners
    leftmost = corners[projected(corners)[:, 0].argmin()]
    pole = np.array([projected(leftmost), projected(leftmost, _HEIGHT)])
    sides = projected(np.array([[[0.5, -0.2], [0.5, 1.2]], [[-0.2, 0.5], [1.2, 0.5]]]))
    nearer = sides[[0, 1], sides[..., 1].argmin(axis=1)]
    titles = plain_names(axis_names, 20)
    ticks = ["0 ", number(top) + " "]
    traces = [
        line("height", pole, theme.muted, 1),
        *in_layer("result", labels("height scale", pole, ticks, theme.muted, 12, "middle left")),
        labels("axis names", nearer, titles, theme.ink, 13, "bottom center", halo=theme.paper),
    ]
    step = 1 + size // 200  # names need no finer raster
    owned = canvas[::step, ::step] // n_shades
    pixels = points(*_CANVAS.pixel_centres(len(owned)))
    regions = [pixels[owned == index] for index in range(len(names))]
    middles = [own.mean(axis=0, keepdims=True) if len(own) else own for own in regions]
    named, unnamed = in_own_regions(names, middles, owned, _CANVAS, theme, colours=colours)
    key = key_label([], unnamed, _CANVAS.at(0, 0.999), theme)
    traces += [*in_layer("result", *named), key]
    margins = 52, 8, 8, 50 + key_height(key)
    images = in_layer("result", raster(png_source(canvas, _palette(colours, n_shades)), _CANVAS))
    return figure(title, traces, _CANVAS, theme, images=images, margins=margins, equal_scales=True)
