"""Region maps: a user's true map or mask in, palette PNGs out."""

import io
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow
from PIL import ImageColor

from chanviz.files.images import explained_failures, read_image
from chanviz.files.pictures import opened, read_picture
from chanviz.files.pixels import Image
from chanviz.files.source import Source, read_bytes
from chanviz.maths.arrays import OUTSIDE, Bools, Ints, RegionMap

_SMALL_LABELS = 64  # Grey levels that are meant to be seen reach further.
_FEW_LEVELS, _WHITE = 16, 240
_LUMA = (0.299, 0.587, 0.114)


def read_label_map(
    source: Source, page: int | None = None, *, like: Image | None = None
) -> RegionMap:
    """A true map or a mask as region numbers, with 255 for the pixels outside it.

    Palette indices stay as they are. Grey values and colours are numbered from 0, darkest first.
    Transparent pixels are outside, and so is 255 beside small labels such as 0, 1 and 2; an image
    of just 0 and 255 has two labels.
    """
    content = read_bytes(source)
    page = _page(content, page, like)
    image = read_image(content, page)
    if has_palette := _has_palette(content, image.page):
        with explained_failures():
            image = read_picture(content, image.page, keep_indices=True)
    values, labels = _ranked(image.pixels[image.mask])
    if values.ndim == 1 and len(values):
        is_outside = values[-1] == OUTSIDE and 0 < values[:-1].max(initial=0) < _SMALL_LABELS
        if has_palette and (is_outside or values[-1] != OUTSIDE):
            labels = values[labels]
        elif is_outside:
            labels[labels == len(values) - 1] = OUTSIDE
    region_map = np.full(image.mask.shape, OUTSIDE, dtype=np.uint8)
    region_map[image.mask] = labels
    return region_map


def read_mask(source: Source, page: int | None = None, *, like: Image | None = None) -> Bools:
    """Which pixels are inside: those that are neither transparent nor black.

    Without black, a palette's first colour or else the darkest value is outside, unless it is the
    only one. A mask with soft edges is cut at half its brightest level.
    """
    content = read_bytes(source)
    page = _page(content, page, like)
    image = read_image(content, page)
    levels = np.atleast_3d(image.pixels).max(axis=2)
    shown = levels[image.mask]
    if not len(shown):
        return image.mask
    top = float(shown.max())
    is_mostly_white = top >= _WHITE and np.median(shown[shown > top / 2]) > 0.95 * top
    if is_mostly_white and len(np.unique(shown)) > _FEW_LEVELS:
        return image.mask & (levels > top / 2)
    if not shown.all():
        return image.mask & (levels != 0) if shown.any() or image.mask.all() else image.mask
    labels = read_label_map(content, page)
    is_above = image.mask & (labels > labels[image.mask].min())
    return is_above if is_above.any() else image.mask


def _page(content: bytes, page: int | None, like: Image | None) -> int | None:
    if page is None and like is not None and read_image(content).n_pages == like.n_pages:
        return like.page
    return page


def _has_palette(content: bytes, page: int) -> bool:
    with suppress(ValueError), explained_failures():
        picture = opened(content)
        picture.seek(page)
        return picture.mode == "P"
    return False


def _ranked(pixels: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """The distinct greys or colours, darkest first, and each pixel's place among them."""
    labels = np.zeros(len(pixels), dtype=np.intp)
    for band in np.atleast_2d(pixels.T):  # Far quicker than np.unique over rows.
        levels = np.unique(band)
        codes = labels * len(levels) + np.searchsorted(levels, band)
        is_used = np.bincount(codes) > 0
        if is_used.sum() > OUTSIDE:
            raise ValueError(
                f"a label map may have up to {OUTSIDE} different values or colours; save it as a "
                "PNG without smoothing, not as a JPEG"
            )
        labels = (np.cumsum(is_used) - 1)[codes]
    values = np.empty((labels.max(initial=-1) + 1, *pixels.shape[1:]), pixels.dtype)
    values[labels] = pixels
    order = np.argsort(values @ _LUMA if values.ndim == 2 else values, kind="stable")
    return values[order], np.argsort(order)[labels]


def region_map_png(region_map: RegionMap, colours: Sequence[str]) -> bytes:
    """A palette PNG whose indices are the region numbers; 255, outside the mask, is transparent."""
    palette = [band for colour in colours for band in ImageColor.getrgb(colour)[:3]]
    picture = Pillow.fromarray(region_map)
    picture.putpalette(palette + [0] * (768 - len(palette)))
    file = io.BytesIO()
    picture.save(file, "PNG", transparency=OUTSIDE)
    return file.getvalue()
