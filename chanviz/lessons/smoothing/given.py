"""An upload with noise of its own, and the part of it that is shown pixel for pixel."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.cache import Cache, lazy
from chanviz.engine.data.datasets import Dataset
from chanviz.figures.raster import Bytes, shades
from chanviz.lessons.shared.pixels import SHADED_RANGE, image_to, pixel_of
from chanviz.lessons.smoothing.contest import Filtered
from chanviz.lessons.smoothing.subject import MOST_PIXELS_ACROSS, Subject
from chanviz.maths.arrays import Bools
from chanviz.maths.channels.kernels import Reals
from chanviz.maths.channels.smoothing import psnr
from chanviz.maths.denoising.images import NoisyImage, Part
from chanviz.maths.denoising.tuning import Setting
from chanviz.maths.image_sample import luma_of

MOST_SHOWN_WHOLE = 512  # pixels a side
MOST_SCORED = 1024**2  # pixels; of a larger image, the part that is shown

_FULL_SCALES = np.array([1, 255, 65535])


@dataclass(frozen=True, eq=False)
class Given(Cache):
    noisy: NoisyImage
    original: NDArray[Any] | None  # in the noisy image's units, and NaN or anything where unknown
    known: Bools | None

    @property
    def is_large(self) -> bool:
        return max(self.noisy.shape) > MOST_SHOWN_WHOLE

    @property
    def is_scored_whole(self) -> bool:
        return math.prod(self.noisy.shape) <= MOST_SCORED

    @lazy
    def thinned(self) -> Part:
        """Every n-th row and column."""
        step = -(-max(self.noisy.shape) // MOST_PIXELS_ACROSS)
        return np.s_[::step, ::step]

    @lazy
    def shaded_range(self) -> tuple[float, float]:
        """The levels that are drawn black and white."""
        visible = self.noisy.levels(self.thinned)[:, self.noisy.inside[self.thinned]]
        if self.noisy.pixels.dtype == np.uint8 or not visible.size:
            return 0, 1
        black, white = np.quantile(visible, SHADED_RANGE).tolist()
        return (black, white) if black < white else (0, 1)

    def shades(self, levels: Reals) -> Reals:
        black, white = self.shaded_range
        return (np.nan_to_num(levels) - black) / (white - black)

    def colours(self, bands: Reals) -> Bytes:
        """[height, width, bands] for the screen."""
        return np.moveaxis(shades(self.shades(bands)), 0, 2)

    def piece_at(self, shares: tuple[float, ...]) -> "Piece":
        """If it would have no visible pixel, it goes to the first one."""
        shape, inside = self.noisy.shape, self.noisy.inside
        side = MOST_PIXELS_ACROSS if self.is_large else MOST_SHOWN_WHOLE

        def around(pixel: tuple[int, ...]) -> tuple[int, int, int, int]:
            top, left = np.clip(np.subtract(pixel, side // 2), 0, np.maximum(shape, side) - side)
            return (
                int(top),
                min(int(top) + side, shape[0]),
                int(left),
                min(int(left) + side, shape[1]),
            )

        top, bottom, left, right = edges = around(pixel_of(shares, shape))
        if not inside[top:bottom, left:right].any():
            edges = around(divmod(int(inside.argmax()), shape[1]))
        return self.derived(_piece, *edges)

    def truth(self, part: Part) -> Reals | None:
        """The original's levels [bands, height, width]."""
        if self.original is None:
            return None
        return (np.moveaxis(self.original[part], 2, 0) - self.noisy.low) / self.noisy.span

    def psnr(self, levels: Reals, part: Part) -> float:
        """NaN without an original."""
        truth = self.truth(part)
        if truth is None or self.known is None or not (known := self.known[part]).any():
            return math.nan
        return psnr(levels[:, known], truth[:, known])


def given_in(data: Dataset, seed: int) -> Given:
    image = image_to("smooth", data)
    noisy = NoisyImage(image.pixels, image.mask, seed)
    if data.original is None:
        return Given(noisy, None, None)
    clean, known = data.original.pixels, image.mask & data.original.mask
    if not known.any():
        raise ValueError("The clean original has no pixel where the image has one.")
    clean = np.atleast_3d(luma_of(clean) if image.pixels.ndim == 2 else clean)
    if clean.dtype != image.pixels.dtype:  # white may be 1, 255 or 65,535 in either
        factors = np.divide.outer(_FULL_SCALES, _FULL_SCALES).ravel()
        own, other = (np.abs(each[known]).mean(dtype=float) for each in (image.pixels, clean))
        misfits = np.abs(own - factors * other) / (own + factors * other + 1e-300)
        clean = clean * np.float32(factors[misfits.argmin()])
    return Given(noisy, clean, known)


@dataclass(frozen=True, eq=False)
class Result(Filtered):
    """`values` are those of the band at which the probe looks."""

    colours: Bytes | None = None


@dataclass(frozen=True, eq=False)
class Piece(Cache):
    """The probe looks at `band`: the only one, or green."""

    part: Part
    subject: Subject
    band: int
    colours: Bytes
    psnr: float


def _piece(given: Given, top: int, bottom: int, left: int, right: int) -> Piece:
    noisy, part = given.noisy, np.s_[top:bottom, left:right]
    levels, inside = noisy.levels(part), noisy.inside[part]
    band = len(levels) // 2
    subject = Subject(levels[band], None if inside.all() else inside)
    return Piece(part, subject, band, given.colours(levels), given.psnr(levels, part))


def result_in(piece: Piece, given: Given, name: str, setting: Setting) -> Result:
    bands = given.noisy.smoothed(name, setting, piece.part)
    levels, (values, confidence) = np.array([each for each, _ in bands]), bands[piece.band]
    score = given.psnr(levels, piece.part)
    return Result(setting, values, piece.subject.mask, score, confidence, given.colours(levels))


def whole_psnr(given: Given, name: str = "median", setting: Setting = (1,)) -> float:
    """By default, that of the noisy image."""
    bands = given.noisy.smoothed(name, setting, given.noisy.whole)
    return given.psnr(np.array([each for each, _ in bands]), given.noisy.whole)
