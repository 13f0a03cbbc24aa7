"""What every image reader returns, and the steps that they share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.files.notes import counted
from chanviz.files.source import RefusalError
from chanviz.maths.arrays import Bools, Floats

MOST_MEGAPIXELS = 100
FEW_LEVELS = 16  # A soft edge has more.

_MOST_ASPECT = 100  # Beyond it the header is taken to be wrong.


@dataclass(frozen=True, eq=False)
class Geometry:
    """Where a page lies. Pages with the same slice and time are bands of one picture.

    `corners` is [top and bottom, left and right, 3]: the centres of a scan's four corner pixels, in
    millimetres towards the subject's right, front and head.
    """

    slice: int
    n_slices: int
    time: int = 0
    n_times: int = 1
    corners: Floats | None = None


@dataclass(frozen=True, eq=False)
class Image:
    """`pixels` is [height, width] or [height, width, 3], upright and in the file's own units.

    `mask` is true for the pixels that are not transparent, padding, no-data, NaN or infinite.
    `page` is the one read, counted from 0. `pixel_aspect` is a pixel's height over its width.
    `notes` count what was left out or reinterpreted. `geometry` pairs the page with a mask's, and
    is None if the pages are simply slices. Nothing else of the file's header is kept.
    """

    pixels: NDArray[Any]
    mask: Bools
    n_pages: int = 1
    page: int = 0
    pixel_aspect: float = 1.0
    is_medical: bool = False
    notes: tuple[str, ...] = ()
    geometry: Geometry | None = None


def require_size(n_pixels: float) -> None:
    if n_pixels > MOST_MEGAPIXELS * 1e6:
        raise too_large()


def too_large() -> RefusalError:
    return RefusalError(f"the image is larger than the limit of {MOST_MEGAPIXELS} megapixels")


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


def rescaled(stored: NDArray[Any], slope: float, intercept: float) -> NDArray[Any]:
    """Whole numbers, such as Hounsfield units, stay whole."""
    values = stored.astype(float) * slope + intercept
    if stored.dtype.kind != "f" and (values == values.round()).all():
        for dtype in (np.int16, np.int32):
            if np.iinfo(dtype).min <= values.min() and values.max() <= np.iinfo(dtype).max:
                return values.astype(dtype)
    return values


def left_out(count: int, noun: str) -> list[str]:
    """The note that counts them, if there are any."""
    return [f"{counted(count, noun)} {'is' if count == 1 else 'are'} left out."] if count else []


def from_bands(
    bands: NDArray[Any],
    *,
    absent: Mapping[str, Bools] | None = None,
    notes: Iterable[str] = (),
    pixel_aspect: float | Fraction = 1,
    is_medical: bool = False,
    as_map: bool = False,
) -> Image:
    """From grey or RGB, each perhaps with alpha. Colour whose bands are equal becomes grey.

    `absent` marks further pixels to leave out, under the word for their kind. `as_map` cuts a soft
    alpha at half.
    """
    if bands.dtype.kind not in "buif":
        raise RefusalError("the pixels must be real numbers")
    dtype = {"?": np.uint8, "e": np.float32}.get(bands.dtype.char, bands.dtype.newbyteorder("="))
    bands = np.atleast_3d(bands.astype(dtype, copy=False))
    absent, notes = dict(absent or {}), list(notes)
    if bands.shape[2] in (2, 4):
        bands, alpha = bands[..., :-1], bands[..., -1]
        absent["transparent"] = ~(alpha > 0)
        partial = alpha[(alpha > 0) & (alpha < alpha.max())]
        if as_map and len(np.unique(partial)) > FEW_LEVELS:
            absent["transparent"] = alpha <= alpha.max() / 2
            notes.append("Its soft edges are cut halfway between transparent and opaque.")
        elif len(partial):
            notes.append(f"Partial transparency is ignored in {counted(len(partial), 'pixel')}.")
    if bands.dtype.kind == "f":
        absent["NaN or infinite"] = ~np.isfinite(bands).all(axis=2)

    mask = np.ones(bands.shape[:2], dtype=bool)
    for kind, is_absent in absent.items():
        notes += left_out(int(np.count_nonzero(mask & is_absent)), f"{kind} pixel")
        mask &= ~is_absent
    first, *others = np.moveaxis(bands, 2, 0)
    is_grey = not any(((band != first) & mask).any() for band in others)
    return Image(
        pixels=np.ascontiguousarray(first if is_grey else bands),
        mask=mask,
        pixel_aspect=float(pixel_aspect),
        is_medical=is_medical,
        notes=tuple(notes),
    )
