"""NumPy's .npy files, and any array whose axes the user names, as images."""

import io
import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.files.images.pixels import Geometry, Image, from_bands, require_size
from chanviz.files.images.stack import Stack
from chanviz.files.source import RefusalError
from chanviz.maths.reprs import counted

_AXES = "TZCYX"


def open_npy(content: bytes, as_map: bool) -> Stack:
    """A last axis of 3 or 4 is RGB or RGBA, as in Matplotlib. Leading axes are pages."""
    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except ValueError:
        raise RefusalError("the array is damaged, or holds Python objects, not numbers") from None
    if array.ndim < 2 or not array.size:
        raise RefusalError("an image must be an array with rows and columns")
    has_bands = array.ndim > 2 and array.shape[-1] in (1, 3, 4)
    *leading, height, width, n_bands = array.shape if has_bands else (*array.shape, 1)
    notes = []
    if array.ndim > 2:
        kind = "colour picture" if n_bands > 1 else "grey picture"
        notes.append(
            f"The {' × '.join(map(str, array.shape))} array is read as "
            f"{counted(math.prod(leading), kind)} of "
            f"{counted(height, 'row')} and {counted(width, 'column')}."
        )
    pages = array.reshape(-1, math.prod(leading[-1:]), 1, height, width, n_bands)
    stack = _pages(pages, notes, as_map)
    return replace(stack, with_axes=lambda axes: open_array(array, axes, as_map))


def open_array(array: NDArray[Any], axes: str, as_map: bool) -> Stack:
    """`axes` has a letter for each axis: T time, Z depth, C bands, Y rows and X columns."""
    axes = axes.upper()
    if not len(axes) == len(set(axes)) == array.ndim or not set("YX") <= set(axes) <= set(_AXES):
        raise RefusalError(
            f"axes must name each axis of the {' × '.join(map(str, array.shape))} array once, "
            "with Y and X and any of T, Z and C"
        )
    axes += "".join(name for name in _AXES if name not in axes)
    array = np.expand_dims(array, tuple(range(array.ndim, len(_AXES))))
    return _pages(array.transpose([axes.index(name) for name in _AXES])[..., None], [], as_map)


def _pages(array: NDArray[Any], notes: list[str], as_map: bool) -> Stack:
    """From [time, slice, band, row, column, colour]."""
    n_times, n_slices, n_bands, height, width, _ = array.shape
    require_size(height * width)

    def decode(page: int) -> Image:
        bands = array[np.unravel_index(page, array.shape[:3])]
        return from_bands(bands.copy(), notes=notes, as_map=as_map)  # A view would keep every page.

    def geometry(page: int) -> Geometry:
        time, position, band = map(int, np.unravel_index(page, array.shape[:3]))
        return Geometry(position, n_slices, time, n_times, band, n_bands)

    return Stack(n_times * n_slices * n_bands, decode, geometry)
