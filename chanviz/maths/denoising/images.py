"""A grey or colour image of any size and depth, smoothed without a clean original."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chanviz.cache import cached, lazy
from chanviz.maths.channels.kernels import Reals
from chanviz.maths.channels.smoothing import psnr
from chanviz.maths.denoising.noise import NoisyPair, noisy_pair
from chanviz.maths.denoising.tuning import GRIDS, Setting, best_setting, reach_of, smoothed

Part = tuple[slice, slice]  # rows and columns, each with a start and a stop

_MOST_TUNED = 2**17  # values; of a larger image, tiles stand for the whole
_TILE = 64
_SEAM = 6  # pixels at a tile's edge, which are not scored
_PIXELS_AT_ONCE = 2**19


class Denoised(NamedTuple):
    """What `denoise` gives.

    Attributes
    ----------
    image : ndarray
        Of the same shape and type as the noisy one.
    method : str
        "channels", "gaussian" or "median".
    setting : tuple
        For channels, their number and the blur's sigma; else the sigma or the window's width.
    grain, specks : float
        The estimated standard deviation of the noise, in the image's units, and share of outliers.

    Examples
    --------
    >>> import numpy as np
    >>> import chanviz as cv
    >>> result = cv.denoise(np.random.default_rng(0).normal(100, 5, (64, 64)), "gaussian")
    >>> result.image.shape, round(result.grain)
    ((64, 64), 5)
    """

    image: NDArray[Any]
    method: str
    setting: Setting
    grain: float
    specks: float


def denoise(
    image: ArrayLike, method: str = "best", mask: ArrayLike | None = None, seed: int = 0
) -> Denoised:
    """Smooth an image with the filter and the setting that suit its noise.

    No clean original is needed. The noise is taken to be independent from pixel to pixel: fine
    grain, isolated specks, or both. A texture as fine as that is smoothed too.

    Parameters
    ----------
    image : array_like
        [height, width], or [height, width, bands]. Bands are smoothed apart, with one setting.
    method : {"best", "channels", "gaussian", "median"}
        The filter. "best" tries all three.
    mask : array_like of bool, optional
        Pixels outside it, and those that are not finite, have no vote and stay as they are.
    seed : int
        For the noise that is added while the settings are compared.

    Returns
    -------
    Denoised

    Examples
    --------
    >>> import numpy as np
    >>> import chanviz as cv
    >>> clean = np.full((64, 64), 100, np.uint8)
    >>> noisy = np.where(np.random.default_rng(0).random((64, 64)) < 0.05, 255, clean)
    >>> bool((cv.denoise(noisy).image == clean).all())
    True
    """
    if method not in ("best", *GRIDS):
        raise ValueError(f"method must be one of best, {', '.join(GRIDS)}; got {method!r}")
    noisy = NoisyImage(image, mask, seed)
    if method == "best":
        method = noisy.ranked({name: noisy.best(name) for name in GRIDS})[0]
    setting, pair = noisy.best(method), noisy.pair
    grain = pair.grain * noisy.span
    return Denoised(noisy.in_full(method, setting), method, setting, grain, pair.specks)


class NoisyImage:
    """Its levels run from 0 at `low` to 1 at `low + span`: all of 8 bits, or else its own range."""

    def __init__(self, image: ArrayLike, mask: ArrayLike | None = None, seed: int = 0) -> None:
        self.pixels = pixels = np.asarray(image)
        if pixels.ndim not in (2, 3) or not pixels.size or pixels.dtype.kind not in "uif":
            raise ValueError(
                "image must be numbers of shape [height, width] or [height, width, bands]; got "
                f"{pixels.dtype} of shape {pixels.shape}"
            )
        self.bands, self.shape, self._seed = np.atleast_3d(pixels), pixels.shape[:2], seed
        inside = np.ones(self.shape, bool) if mask is None else np.asarray(mask, bool)
        if inside.shape == self.shape and pixels.dtype.kind == "f":
            inside = inside & np.isfinite(self.bands).all(axis=2)
        if inside.shape != self.shape or not inside.any():
            raise ValueError(f"mask must have the shape {self.shape} and keep a finite pixel")
        self.inside = inside
        visible = pixels if inside.all() else pixels[inside]
        low, high = float(visible.min()), float(visible.max())
        if pixels.dtype == np.uint8 and high > 1:
            low, high = 0, 255
        if high - low == np.inf:
            raise ValueError("The image’s values are too far apart to be smoothed.")
        self.low, self.span = low, high - low or 1
        self.whole: Part = np.s_[0 : self.shape[0], 0 : self.shape[1]]

    def levels(self, part: Part) -> Reals:
        """[bands, height, width], and 0 outside the mask."""
        values = np.moveaxis(self.bands[part], 2, 0)
        shares = np.where(self.inside[part], np.subtract(values, self.low, dtype=float), 0)
        return np.ascontiguousarray(shares / self.span, np.float32)

    @lazy
    def pair(self) -> NoisyPair:
        """Of the bands, or of tiles from all over the image, one below the other."""
        if self.bands.size <= _MOST_TUNED:
            pieces = [(band, self.inside) for band in self.levels(self.whole)]
        else:
            tiles = enumerate(self._tiles())
            pieces = [
                (self.levels(at)[n % self.bands.shape[2]], self.inside[at]) for n, at in tiles
            ]
        levels, inside = (np.vstack(each) for each in zip(*pieces, strict=True))
        pair = noisy_pair(levels, inside, np.random.default_rng(self._seed))
        rows = np.arange(len(levels)) % len(pieces[0][0])
        is_inner = pair.trusted & (np.minimum(rows, rows[::-1]) >= _SEAM)[:, None]
        return pair._replace(trusted=is_inner) if is_inner.any() else pair

    def _tiles(self) -> list[Part]:
        """Spread evenly over the mask, by steps that do not fall into columns."""
        height, width = (min(_TILE, size) for size in self.shape)
        tops, lefts = np.arange(0, self.shape[0], height), np.arange(0, self.shape[1], width)
        occupied = np.logical_or.reduceat(np.logical_or.reduceat(self.inside, lefts, 1), tops)
        corners = np.argwhere(occupied) * (height, width)
        corners = np.minimum(corners, np.subtract(self.shape, (height, width)))
        picks = np.arange(_MOST_TUNED // (height * width)) * 0.6180339887 % 1 * len(corners)
        return [np.s_[y : y + height, x : x + width] for y, x in corners[picks.astype(int)]]

    @lazy
    def score(self) -> Callable[[str, Setting], float]:
        """Of a filter and its setting. Higher is better, but the number is no PSNR."""
        return cached(512)(partial(_score, self.pair))

    def best(self, method: str) -> Setting:
        score, grain, specks = partial(self.score, method), self.pair.grain, self.pair.specks
        # Against specks alone, weak smoothing does nothing, and a climb from there would stop.
        return best_setting(method, score, 2, max(grain, 0.05) if specks else grain, specks)

    def completed(self, method: str, asked: Setting) -> Setting:
        """The zeros in `asked` are filled in from the best setting."""
        best = asked if all(asked) else self.best(method)
        return tuple(own or other for own, other in zip(asked, best, strict=True))

    def ranked(self, settings: dict[str, Setting]) -> list[str]:
        """The filters at these settings, the best first."""
        return sorted(settings, key=lambda method: -self.score(method, settings[method]))

    def smoothed(
        self, method: str, setting: Setting, part: Part
    ) -> list[tuple[Reals, Reals | None]]:
        """Each band's levels and confidence in a part, just as they are in the whole result."""
        reach = reach_of(method, setting)
        rows, columns = (slice(max(each.start - reach, 0), each.stop + reach) for each in part)
        kept = tuple(
            slice(own.start - read.start, own.stop - read.start)
            for own, read in zip(part, (rows, columns), strict=True)
        )
        inside = self.inside[rows, columns]
        mask = None if inside.all() else inside
        results = [smoothed(band, method, setting, mask) for band in self.levels((rows, columns))]
        return [(values[kept], None if sure is None else sure[kept]) for values, sure in results]

    def in_full(self, method: str, setting: Setting) -> NDArray[Any]:
        """The smoothed image, in its own units and type."""
        result, reach = self.bands.copy(), reach_of(method, setting)
        n_rows = max(_PIXELS_AT_ONCE // self.shape[1], 8 * reach, 1)
        for top in range(0, self.shape[0] if reach else 0, n_rows):
            strip = slice(top, top + n_rows), self.whole[1]
            if (inside := self.inside[strip]).any():
                for band, (levels, _) in enumerate(self.smoothed(method, setting, strip)):
                    values = self.low + self.span * levels.clip(0, 1).astype(float)
                    values = values if result.dtype.kind == "f" else np.rint(values)
                    np.copyto(result[strip][..., band], values, "unsafe", inside)
        return result.reshape(self.pixels.shape)


def _score(pair: NoisyPair, method: str, setting: Setting) -> float:
    if not reach_of(method, setting):
        return psnr(pair.given, pair.target, pair.trusted)
    return psnr(smoothed(pair.given, method, setting, pair.mask)[0], pair.target, pair.trusted)
