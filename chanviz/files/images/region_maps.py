"""Region maps: a user's true map or mask.

What a value means is decided from all the pages of a file, so it is the same on every slice.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.files.images.alignment import matching_page, matching_stack
from chanviz.files.images.pixels import FEW_LEVELS, Image
from chanviz.files.images.reader import opened
from chanviz.files.images.stack import Stack
from chanviz.files.images.volumes.matching import matching_slices
from chanviz.files.images.volumes.volume import Volume
from chanviz.files.source import RefusalError, Sources
from chanviz.maths.arrays import OUTSIDE, Bools, Ints, RegionMap
from chanviz.maths.image_sample import LUMA

_SMALL_LABELS = 64  # Grey levels that are meant to be seen reach further.
_WHITE = 240
_WHITES, _OVERSHOOT, _NEAR = (1, 255, 65535), 1.5, 0.05
_JPEG_BLOCK, _RIPPLE = 8, 255 - _WHITE
_CUT = "Its blurred edges are cut halfway between black and white."


def read_label_map(
    source: Sources, page: int | None = None, *, like: Image | Volume | None = None
) -> RegionMap:
    """Read a true map as region numbers, with 255 for the pixels outside it.

    Palette indices stay as they are. Grey values and colours are numbered from 0, darkest first.
    Transparent pixels are outside, and so is 255 beside small labels such as 0, 1 and 2; an image
    of just 0 and 255 has two labels.

    Parameters
    ----------
    source : path, bytes, binary file, or a list of these
        Anything that `read_image` takes.
    page : int, optional
        Counted from 0. It overrides the choice of slice that `like` makes.
    like : Image or Volume, optional
        The result is then the slice or the volume that belongs to it, turned to match. A
        `ValueError` says why if there is none.

    Returns
    -------
    ndarray of uint8
        [height, width], or [slices, height, width] for a `Volume`.

    Examples
    --------
    >>> import numpy as np
    >>> import chanviz as cv
    >>> np.save("truth.npy", [[10, 10, 80], [10, 200, 80]])
    >>> cv.read_label_map("truth.npy").tolist()
    [[0, 0, 1], [0, 2, 1]]
    """
    with _matching(source, page, like, "true map") as (stack, image, shape):
        if (is_white := _restored(stack, image)) is not None:
            return np.where(image.mask, is_white, OUTSIDE).astype(np.uint8).reshape(shape)
        if stack.is_lossy:
            raise _blurred("true map")
        known = np.empty(0, image.pixels.dtype)
        for each in stack if stack.n_pages > 1 else ():
            known = _ranked(_joined(known, _without_repeats(each.pixels[each.mask])))[0]
        pixels = image.pixels[image.mask]
        starts = _run_starts(pixels)
        values, labels = _ranked(_joined(known, pixels[starts]))
    labels = labels[len(known) :]
    if values.ndim == 1 and len(values):
        is_outside = values[-1] == OUTSIDE and 0 < values[:-1].max(initial=0) < _SMALL_LABELS
        if stack.palette is not None and (is_outside or values[-1] != OUTSIDE):
            labels = values[labels]
        elif is_outside:
            labels[labels == len(values) - 1] = OUTSIDE
    region_map = np.full(image.mask.shape, OUTSIDE, dtype=np.uint8)
    region_map[image.mask] = labels.astype(np.uint8).repeat(np.diff(starts, append=len(pixels)))
    return region_map.reshape(shape)


def read_mask(
    source: Sources, page: int | None = None, *, like: Image | Volume | None = None
) -> Bools:
    """Read which pixels are inside a mask: those that are neither transparent nor black.

    Without black, a palette's first colour or else the darkest value is outside, unless it is the
    only one. A mask with soft edges is cut at half of white.

    Parameters
    ----------
    source, page, like
        As in `read_label_map`, but a mask of one page serves every slice.

    Returns
    -------
    ndarray of bool
        [height, width], or [slices, height, width] for a `Volume`.

    Examples
    --------
    >>> import numpy as np
    >>> import chanviz as cv
    >>> np.save("mask.npy", [[0, 255], [255, 255]])
    >>> cv.read_mask("mask.npy").tolist()
    [[False, True], [True, True]]
    """
    with _matching(source, page, like, "mask") as (stack, image, shape):
        return (image.mask & _inside(stack, image)[0]).reshape(shape)


def map_notes(
    source: Sources,
    page: int | None = None,
    *,
    like: Image | Volume | None = None,
    as_mask: bool = True,
) -> tuple[str, ...]:
    """Say what is left out or assumed in reading a file as a mask, or as a true map.

    Parameters
    ----------
    source, page, like
        As in `read_label_map`.
    as_mask : bool
        False gives the notes of a true map.

    Returns
    -------
    tuple of str
        Whole sentences.

    Examples
    --------
    >>> import numpy as np
    >>> import chanviz as cv
    >>> np.save("mask.npy", [[0, 1], [1, np.nan]])
    >>> cv.map_notes("mask.npy")
    ('1 NaN or infinite pixel is left out.',)
    """
    with _matching(source, page, like, "mask") as (stack, image, _):
        if as_mask:
            return (*image.notes, *_inside(stack, image)[1])
        return image.notes if _restored(stack, image) is None else (*image.notes, _CUT)


@contextmanager
def _matching(
    source: Sources, page: int | None, like: Image | Volume | None, what: str
) -> Iterator[tuple[Stack, Image, tuple[int, ...]]]:
    """The file, the part of it that is wanted, and its shape. Slices come one below another."""
    with opened(source, page, as_map=True) as file:
        if isinstance(like, Volume):
            stack = matching_stack(file, like.image(0))
            stack = stack.loaded() if stack.loaded else stack
            yield stack, matching_slices(stack, page, like, what), like.mask.shape
        else:
            stack = matching_stack(file, like)
            image = matching_page(stack, page, like, what)
            yield stack, image, image.mask.shape


def _inside(stack: Stack, image: Image) -> tuple[Bools | bool, list[str]]:
    """The pixels inside, and the notes on how they were chosen."""
    has_black, has_hidden, shades = False, False, set()
    fullest, most_light = np.zeros(0), 0.0
    for each in stack if stack.n_pages > 1 else [image]:
        shown = _levels(stack, each)[each.mask]
        has_hidden |= not each.mask.all()
        has_black |= not shown.all()
        if len(shown) and not has_black:
            shade = _shades(each)[each.mask]
            shades |= {shade.min(), shade.max()}
        if (light := float(np.abs(shown).sum(dtype=float))) > most_light:
            fullest, most_light = shown, light

    levels = _levels(stack, image)
    if not most_light:  # A black shape on transparency, or nothing.
        return has_hidden, []
    if stack.is_lossy and (has_black or len(shades) > 1):
        if fullest.max() < _WHITE or _has_grey_area(levels):
            raise _blurred("mask")
        return levels > fullest.max() / 2, [_CUT]
    if white := _soft_white(fullest):
        return levels > white / 2, [_CUT]
    if not has_black and len(shades) == 1:
        return True, []
    inside = levels != 0 if has_black else _shades(image) > min(shades)
    note = f"It has many values, and only {'0' if has_black else 'the darkest'} is outside."
    return inside, [note] if _has_many(fullest) else []


def _levels(stack: Stack, image: Image) -> NDArray[Any]:
    """Each pixel's brightest band."""
    if stack.palette is not None:
        return stack.palette.max(axis=1)[image.pixels]
    return reduce(np.maximum, np.moveaxis(np.atleast_3d(image.pixels), 2, 0))


def _shades(image: Image) -> NDArray[Any]:
    """What orders the labels: the index, the grey value, or a colour's brightness."""
    return (image.pixels @ LUMA).round(6) if image.pixels.ndim == 3 else image.pixels


def _has_many(levels: NDArray[Any]) -> bool:
    return len(np.unique(_without_repeats(levels))) > FEW_LEVELS


def _soft_white(levels: NDArray[Any]) -> int | None:
    """The level of white if these are black and white with soft edges, not labels or a picture.

    Either white gives most of the light, or the levels fade into fractions near 0. Whole numbers
    near 0 show nothing, as they may be labels.
    """
    top = float(levels.max(initial=0))
    white = next((each for each in _WHITES if each / 2 < top < each * _OVERSHOOT), None)
    if white is None or not _has_many(levels):
        return None
    lit = np.abs(levels[levels != 0].astype(float))
    is_mostly_white = lit[np.abs(lit - white) < _NEAR * white].sum() > lit.sum() / 2
    return white if is_mostly_white or np.mean(lit < _NEAR) > 1 / 3 else None


def _restored(stack: Stack, image: Image) -> Bools | None:
    """The white pixels of a black and white map that JPEG or smoothed edges have blurred."""
    if not stack.is_lossy:
        if stack.n_pages > 1 or stack.palette is not None or image.pixels.dtype != np.uint8:
            return None
        levels = _levels(stack, image)[image.mask]
        if not _soft_white(levels) or np.unique(_without_repeats(levels))[-2] < 255 / 2:
            return None
    return _black_and_white(image)


def _black_and_white(image: Image) -> Bools | None:
    """The white pixels, or None if there is also another grey or a colour.

    Over a block, JPEG's ripples are small and nearly cancel. A third region's errors are not.
    """
    from scipy.ndimage import uniform_filter

    bands = np.moveaxis(np.atleast_3d(image.pixels), 2, 0)
    is_white = reduce(np.maximum, bands) > 255 / 2
    tolerance = _RIPPLE if is_white.any() and not is_white.all() else 0
    for band in bands:
        errors = np.where(image.mask, band - np.float32(255) * is_white, 0)
        shifts = np.abs(uniform_filter(errors, _JPEG_BLOCK, mode="constant"))
        sizes = uniform_filter(np.abs(errors), _JPEG_BLOCK, mode="constant")
        if shifts.max() > tolerance or sizes.max() > 2 * tolerance:
            return None
    return is_white


def _has_grey_area(levels: NDArray[Any]) -> bool:
    """A flat block that is not black and would not be cut as white; a soft edge is not flat."""
    from scipy.ndimage import maximum_filter, minimum_filter

    lowest, highest = minimum_filter(levels, _JPEG_BLOCK), maximum_filter(levels, _JPEG_BLOCK)
    is_grey = (lowest > _RIPPLE) & (lowest <= 255 / 2)
    return bool((is_grey & (highest - lowest <= 2 * _RIPPLE)).any())


def _blurred(what: str) -> RefusalError:
    return RefusalError(
        f"JPEG or similar compression has blurred the {what}'s values, and only black and white "
        "can be restored; save the original as a PNG"
    )


def _without_repeats(pixels: NDArray[Any]) -> NDArray[Any]:
    """One pixel of each run of equal ones. A map has long runs, so few are left to sort."""
    return pixels[_run_starts(pixels)]


def _run_starts(pixels: NDArray[Any]) -> Ints:
    differs = pixels[1:] != pixels[:-1]
    is_first = np.ones(len(pixels), bool)
    is_first[1:] = differs.any(axis=1) if differs.ndim > 1 else differs
    return np.flatnonzero(is_first)


def _joined(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    """Greys become colours if they are joined with colours."""
    if first.ndim != second.ndim:
        first, second = (
            each if each.ndim == 2 else np.c_[each, each, each] for each in (first, second)
        )
    return np.concatenate([first, second])


def _ranked(pixels: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """The distinct greys or colours, darkest first, and each pixel's place among them."""
    labels = np.zeros(len(pixels), dtype=np.intp)
    for band in np.atleast_2d(pixels.T):  # Far quicker than np.unique over rows.
        levels = np.unique(band)
        codes = labels * len(levels) + np.searchsorted(levels, band)
        is_used = np.bincount(codes) > 0
        if is_used.sum() > OUTSIDE:
            raise RefusalError(
                f"a label map may have up to {OUTSIDE} different values or colours; save it as a "
                "PNG without smoothing, not as a JPEG"
            )
        labels = (np.cumsum(is_used) - 1)[codes]
    values = np.empty((labels.max(initial=-1) + 1, *pixels.shape[1:]), pixels.dtype)
    values[labels] = pixels
    order = np.argsort(values @ LUMA if values.ndim == 2 else values, kind="stable")
    return values[order], np.argsort(order)[labels]
