"""What every image reader returns, and the steps that they share."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.files.source import RefusalError
from chanviz.maths.arrays import Bools

MOST_MEGAPIXELS = 100

_MOST_ASPECT = 100  # Beyond it the header is taken to be wrong.


@dataclass(frozen=True, eq=False)
class Image:
    """`pixels` is [height, width] or [height, width, 3], upright and in the file's own units.

    `mask` is true for the pixels that are neither transparent, padding, NaN nor infinite. `page`
    is the one read, counted from 0. `pixel_aspect` is a pixel's height over its width. Nothing
    else of the file's header is kept.
    """

    pixels: NDArray[Any]
    mask: Bools
    n_pages: int = 1
    page: int = 0
    pixel_aspect: float = 1.0
    is_medical: bool = False
    notes: tuple[str, ...] = ()


def require_size(n_pixels: float) -> None:
    if n_pixels > MOST_MEGAPIXELS * 1e6:
        raise too_large()


def too_large() -> RefusalError:
    return RefusalError(f"the image is larger than the limit of {MOST_MEGAPIXELS} megapixels")


def chosen_page(page: int | None, n_pages: int, default: int = 0) -> int:
    if page is not None and page >= n_pages:
        raise RefusalError(f"page must be below {n_pages}, the number of pages; got {page}")
    return default if page is None else int(page)


def aspect_ratio(height: float, width: float) -> Fraction:
    """A pixel's shape as a short fraction, which a TIFF file can hold exactly."""
    if not (width > 0 and 1 / _MOST_ASPECT <= height / width <= _MOST_ASPECT):
        return Fraction(1)
    return Fraction(float(height / width)).limit_denominator(10_000)


def upright(bands: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Undoes an EXIF or TIFF orientation, from 1 to 8."""
    if orientation in (5, 6, 7, 8):
        bands = bands.swapaxes(0, 1)
    rows, columns = orientation in (3, 4, 7, 8), orientation in (2, 3, 6, 7)
    return bands[:: -1 if rows else 1, :: -1 if columns else 1]


def pixels_and_mask(bands: NDArray[Any]) -> tuple[NDArray[Any], Bools]:
    """From grey or RGB, each perhaps with alpha. Colour whose bands are equal becomes grey."""
    if bands.dtype.kind not in "uif":
        raise RefusalError("the pixels must be real numbers, not complex ones")
    bands = np.atleast_3d(bands.astype(bands.dtype.newbyteorder("="), copy=False))
    if bands.dtype == np.float16:
        bands = bands.astype(np.float32)
    if bands.shape[2] in (2, 4):
        bands, mask = bands[..., :-1], bands[..., -1] > 0
    else:
        mask = np.ones(bands.shape[:2], dtype=bool)
    is_float = bands.dtype.kind == "f"
    if is_float:
        mask &= np.isfinite(bands).all(axis=2)
    first, *others = np.moveaxis(bands, 2, 0)
    is_grey = all(np.array_equal(band, first, equal_nan=is_float) for band in others)
    return np.ascontiguousarray(first if is_grey else bands), np.ascontiguousarray(mask)
