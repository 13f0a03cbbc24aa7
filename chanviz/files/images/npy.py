"""NumPy's .npy files as images."""

import io
import math

import numpy as np

from chanviz.files.images.pixels import Geometry, Image, from_bands, require_size
from chanviz.files.images.stack import Stack
from chanviz.files.notes import counted
from chanviz.files.source import RefusalError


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
    require_size(height * width)
    pages = array.reshape(-1, height, width, n_bands)
    n_times, n_slices = math.prod(leading[:-1]), math.prod(leading[-1:])
    notes = []
    if array.ndim > 2:
        notes.append(
            f"The {' × '.join(map(str, array.shape))} array is read as "
            f"{counted(len(pages), 'colour picture' if n_bands > 1 else 'grey picture')} of "
            f"{counted(height, 'row')} and {counted(width, 'column')}."
        )

    def decode(page: int) -> Image:
        bands = pages[page].copy()  # A view would keep every page alive.
        return from_bands(bands, notes=notes, as_map=as_map)

    def geometry(page: int) -> Geometry:
        return Geometry(page % n_slices, n_slices, time=page // n_slices, n_times=n_times)

    return Stack(len(pages), decode, geometry)
