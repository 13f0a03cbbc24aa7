"""Pictures of a segmented image: the image, its region map, and fields over it."""

from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image

from chanviz.cache import cached
from chanviz.figures.marks import Figure, Window, dots, figure, in_layer, labels, line
from chanviz.figures.raster import (
    CLEAR,
    Bytes,
    Raster,
    greys,
    image_source,
    masked_source,
    png_source,
    ramp,
    shades,
)
from chanviz.figures.restyling import with_layout
from chanviz.figures.text import plain, short_names
from chanviz.figures.theme import CLASS_COLOURS, Theme
from chanviz.maths.arrays import Bools, Floats

_NOTHING = "#00000000"
_SHARP_SIDE = 900
_OUTLINED_SIDE = 800
_LINES_ACROSS = 300  # so that an outline is about as wide on any image
_RIGHT = "#8c8c8c40"
_HATCHING = ("#e8384f28", "#e8384fa0")  # between the stripes, and on them
_STRIPES_ACROSS = 50
_KEY_CHARACTERS = 42  # in a line, which must fit under the narrowest picture
_KEY_LINE = 17  # pixels


@cached()
def _region_palette() -> Bytes:
    return ramp([*CLASS_COLOURS, _NOTHING], len(CLASS_COLOURS) + 1)


def upscaled(indices: Bytes, side: int = _SHARP_SIDE) -> Bytes:
    """Pixels repeated, as viewers blur a small image and so mix neighbours' colours."""
    factor = max(1, side // max(indices.shape))
    return indices.repeat(factor, axis=0).repeat(factor, axis=1)


def map_source(region_map: Bytes, is_draft: bool) -> str:
    indices = np.minimum(region_map, len(CLASS_COLOURS))[::-1]
    return png_source(indices if is_draft else upscaled(indices), _region_palette())


def outline_source(region_map: Bytes) -> str:
    """Each region's rim in its own colour, and nothing within."""
    regions = upscaled(np.minimum(region_map, len(CLASS_COLOURS))[::-1], _OUTLINED_SIDE)
    is_rim = np.zeros(regions.shape, dtype=bool)
    n = max(1, round(max(regions.shape) / _LINES_ACROSS))
    for first, second in (np.s_[n:], np.s_[:-n]), (np.s_[:, n:], np.s_[:, :-n]):
        differs = regions[first] != regions[second]
        is_rim[first] |= differs
        is_rim[second] |= differs
    return png_source(np.where(is_rim, regions, np.uint8(len(CLASS_COLOURS))), _region_palette())


def error_source(region_map: Bytes, is_right: Bools, is_draft: bool) -> str:
    """Wrong pixels in the colour of the region that they were given, on a faint ground."""
    indices = np.minimum(region_map, len(CLASS_COLOURS))
    indices[is_right] = len(_region_palette())
    palette = np.vstack([_region_palette(), ramp([_RIGHT], 1)])
    return png_source(indices[::-1] if is_draft else upscaled(indices[::-1]), palette)


def hatching_source(is_hatched: Bools) -> str:
    """Stripes over some pixels, and nothing over the others."""
    hatched = upscaled(is_hatched[::-1].astype(np.uint8))
    rows, columns = (np.arange(size, dtype=np.uint32) for size in hatched.shape)
    period = max(4, max(hatched.shape) // _STRIPES_ACROSS)
    is_stripe = (rows[:, None] + columns) % period < period // 4
    return png_source(hatched + hatched * is_stripe, ramp([_NOTHING, *_HATCHING], 3))


def field_source(field: Floats, visible: Bools, palette: Bytes, is_draft: bool = False) -> str:
    """`field` runs from 0 to 1 through the first 255 colours of `palette`."""
    indices = np.where(visible, shades(np.where(visible, field, 0), CLEAR), np.uint8(CLEAR))[::-1]
    return masked_source(indices if is_draft else upscaled(indices), palette)


def grey_source(brightness: Floats, visible: Bools) -> str:
    """`brightness` runs from 0 to 1."""
    return field_source(brightness, visible, greys())


def colour_source(bands: Floats, visible: Bools) -> str:
    """`bands` [height, width, 3] run from 0 to 1."""
    opaque = visible[..., None]
    pixels = shades(np.dstack([np.where(opaque, bands, 0), opaque]))
    return image_source(Image.fromarray(upscaled(pixels)))


def picture_figure(title: str, layers: Sequence[Raster], window: Window, theme: Theme) -> Figure:
    anchor = line("frame", window.corners[:1], theme.paper, 0)
    drawn = figure(
        title, [anchor], window, theme, images=layers, margins=(8, 8, 4, 32), equal_scales=True
    )
    return with_layout(drawn, meta="pixels")  # the stage then keeps a draft's pixels sharp


def with_probe(picture: Figure, places: Floats) -> Figure:
    """Rings at `places` [n, 2], dark within light so that they show on any colour."""
    rings = [
        dots("probe halo", places, "#ffffff", 15, "circle-open"),
        dots("probe", places, "#000000", 12, "circle-open"),
    ]
    return {**picture, "data": [*picture["data"], *in_layer("probe", *rings)]}


def with_key(picture: Figure, names: Mapping[int, str], theme: Theme) -> Figure:
    """Under the picture, the colour and name of each of these regions."""
    if not names:
        return picture
    lines: list[list[str]] = []
    room = 0
    for region, name in zip(names, short_names(list(names.values()), 24), strict=True):
        if (width := len(name) + 4) > room:
            lines.append([])
            room = _KEY_CHARACTERS
        lines[-1].append(f"<span style='color:{CLASS_COLOURS[region]}'>■</span> {plain(name)}")
        room -= width
    layout, text = picture["layout"], "<br>".join(map("   ".join, lines))
    bottom, top = layout["yaxis"]["range"]
    place = np.mean(layout["xaxis"]["range"]), bottom - 0.02 * (top - bottom)
    key = in_layer("key", labels("key", place, [text], theme.ink, position="bottom center"))
    return with_layout(
        {**picture, "data": [*picture["data"], *key]},
        margin=layout["margin"] | {"b": 4 + _KEY_LINE * len(lines)},
        yaxis=layout["yaxis"] | {"range": [place[1], top]},
    )
