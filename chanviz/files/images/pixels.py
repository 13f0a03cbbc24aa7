"""What every image reader returns, and the steps that they share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.files.source import RefusalError
from chanviz.maths.arrays import Bools, Floats
from chanviz.maths.reprs import counted

MOST_MEGAPIXELS = 100
FEW_LEVELS = 16  # A soft edge has more.

METRES = {
    "km": 1e3,
    "m": 1.0,
    "in": 0.0254,
    "cm": 1e-2,
    "mm": 1e-3,
    "µm": 1e-6,
    "nm": 1e-9,
    "Å": 1e-10,
    "pm": 1e-12,
}

_SPELLINGS = {"inch": "in", "meter": "m", "angstrom": "Å"} | dict.fromkeys(
    ("um", "μm", "\\u00B5m", "micron", "microns", "micrometer"), "µm"
)
_MOST_ASPECT = 100  # Beyond it the header is taken to be wrong.


@dataclass(frozen=True, eq=False)
class Geometry:
    """Where a page lies. Pages with the same slice and time are bands of one picture.

    `corners` is [top and bottom, left and right, 3]: the centres of a scan's four corner pixels, in
    millimetres towards the subject's right, front and head. `steps` is [3, 3]: the moves in that
    space to the next slice, row and column. `depth` is the distance between slices, in the image's
    unit, for a file that has no `steps`. `series` tells the separate volumes of a file apart.
    """

    slice: int
    n_slices: int
    time: int = 0
    n_times: int = 1
    band: int = 0
    n_bands: int = 1
    corners: Floats | None = None
    steps: Floats | None = None
    is_guessed: bool = False  # whether the step to the next slice is made up
    depth: float | None = None
    series: int = 0
    band_name: str = ""


@dataclass(frozen=True, eq=False)
class Image:
    """One picture, or one page of a file, as `read_image` gives it.

    Nothing of the file's header is kept but what is listed here.

    Attributes
    ----------
    pixels : ndarray
        [height, width] or [height, width, 3], upright and in the file's own units.
    mask : ndarray of bool
        True for the pixels that are not transparent, padding, no-data, NaN or infinite.
    n_pages, page : int
        How many pages the file has, and the one that was read, counted from 0.
    pixel_aspect : float
        A pixel's height over its width.
    is_medical : bool
        Whether the file was DICOM, NIfTI or MGZ.
    notes : tuple of str
        Sentences that count what was left out or reinterpreted.
    geometry : Geometry or None
        Pairs the page with a mask's. It is None if the pages are simply slices.
    pixel_size : tuple of float, or None
        A pixel's height and width in `unit`, if the file has them.
    unit : str
        Such as "mm" or "µm". It is empty if the file has no pixel size.
    alpha : ndarray or None
        The file's own alpha band [height, width], if it has one.

    Examples
    --------
    >>> import numpy as np
    >>> import chanviz as cv
    >>> np.save("ramp.npy", np.arange(30, dtype=np.uint8).reshape(5, 6))
    >>> cv.read_image("ramp.npy")
    <Image of 6 × 5 pixels, grey, uint8>
    """

    pixels: NDArray[Any]
    mask: Bools
    n_pages: int = 1
    page: int = 0
    pixel_aspect: float = 1.0
    is_medical: bool = False
    notes: tuple[str, ...] = ()
    geometry: Geometry | None = None
    pixel_size: tuple[float, float] | None = None
    unit: str = ""
    alpha: NDArray[Any] | None = None

    def __repr__(self) -> str:
        height, width = self.mask.shape
        kind = "grey" if self.pixels.ndim == 2 else "colour"
        page = f", page {self.page} of {self.n_pages}" if self.n_pages > 1 else ""
        return f"<Image of {width} × {height} pixels, {kind}, {self.pixels.dtype}{page}>"


def with_size(image: Image, height: float, width: float, unit: str) -> Image:
    """Sets the pixel's shape, and with a unit its size, unless the header is plainly wrong."""
    aspect = float(aspect_ratio(height, width))
    if unit and _is_plausible(height, width):
        size = float(height), float(width)
        return replace(image, pixel_aspect=aspect, pixel_size=size, unit=unit)
    return replace(image, pixel_aspect=aspect)


def unit_named(name: str) -> str:
    """A key of `METRES`, or nothing for "pixel" and other words."""
    return name if name in METRES else _SPELLINGS.get(name, "")


def _is_plausible(height: float, width: float) -> bool:
    return width > 0 and 1 / _MOST_ASPECT <= height / width <= _MOST_ASPECT


def require_size(n_pixels: float) -> None:
    if n_pixels > MOST_MEGAPIXELS * 1e6:
        raise too_large()


def too_large() -> RefusalError:
    return RefusalError(f"the image is larger than the limit of {MOST_MEGAPIXELS} megapixels")


def aspect_ratio(height: float, width: float) -> Fraction:
    """A pixel's shape as a short fraction, which a TIFF file can hold exactly."""
    if height == width or not _is_plausible(height, width):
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
    values = np.multiply(stored, slope, dtype=float)
    values += intercept
    if stored.dtype.kind != "f" and (
        slope % 1 == intercept % 1 == 0 or (values == values.round()).all()
    ):
        ends = [float(end) * slope + intercept for end in (stored.min(), stored.max())]
        for dtype in (np.int16, np.int32):
            if np.iinfo(dtype).min <= min(ends) and max(ends) <= np.iinfo(dtype).max:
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
    absent, notes, alpha = dict(absent or {}), list(notes), None
    if bands.shape[2] in (2, 4):
        bands, alpha = bands[..., :-1], np.ascontiguousarray(bands[..., -1])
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
    is_grey = not any(
        ((band[rows] != first[rows]) & mask[rows]).any()
        for rows in (np.s_[::64], ...)  # A few rows show the colour of most pictures.
        for band in others
    )
    if not is_grey and not bands.flags.c_contiguous:
        # NumPy copies band by band much faster than pixel by pixel.
        bands = np.stack([first, *others], axis=2, out=np.empty(bands.shape, bands.dtype))
    return Image(
        pixels=np.ascontiguousarray(first) if is_grey else bands,
        mask=mask,
        is_medical=is_medical,
        notes=tuple(notes),
        alpha=alpha,
    )
