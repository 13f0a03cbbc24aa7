"""One noisy image made into two whose noise is independent, so that one can judge the other.

A filter is given the first, and is compared with the second. Its mean squared error is then that
against the unknown clean image, plus a constant. Levels run from 0 to 1.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from chanviz.maths.arrays import Bools
from chanviz.maths.channels.kernels import Reals
from chanviz.maths.channels.smoothing import gaussian_smooth, median_smooth

_WINDOW = 5  # the width of a pixel's neighbourhood
_SD_PER_MAD = 1.4826
_FAINT = 0.02  # no speck is nearer to its neighbours than this
_DENSE = 0.1  # with this share of bright specks and of dark ones, they form groups of any size
_BLOCK = 8
_N_BRIGHTNESSES = 5
_FLATTEST = 0.15  # the share of the blocks in which grain is measured
_STEEPEST = 3  # the ratio of low to high frequencies, which is 1 for white noise
_SHIFT = (3, 5)  # of the specks: past their own neighbourhood, but to a like background
_ADDED = 0.3  # the noise that is added to the given image, in units of its own


class NoisyPair(NamedTuple):
    given: Reals
    target: Reals
    mask: Bools | None
    trusted: Bools  # where the target is no speck
    grain: float  # the standard deviation of the noise between the specks
    specks: float  # their share of the pixels


def noisy_pair(levels: Reals, inside: Bools, rng: np.random.Generator) -> NoisyPair:
    """Specks are filled in, and put down again a little aside. The pixels that they now cover are
    held out: only the target has them.

    Grain n is split with fresh noise z of the same size, since n + a z and n - z / a are
    uncorrelated.
    """
    is_speck = find_specks(levels, inside)
    trusted = inside & ~is_speck
    around = np.nan_to_num(gaussian_smooth(levels, 1, trusted), nan=0.5)
    mended = np.where(trusted, levels, around)
    specks = float(is_speck.sum() / inside.sum())
    # The pixels that were filled in have no grain.
    grain = (grain_at(around, mended, inside) / np.sqrt(1 - specks)).astype(levels.dtype)
    fresh, lost = grain * rng.standard_normal((2, *levels.shape), np.float32)
    given = np.clip(mended + _ADDED * fresh + lost * is_speck, 0, 1)
    moved, strays = (np.roll(each, _SHIFT, (0, 1)) for each in (is_speck, levels))
    return NoisyPair(
        given=np.where(moved, strays, given),
        target=mended - fresh / _ADDED,
        mask=None if inside.all() else inside,
        trusted=trusted,
        grain=float(np.sqrt(np.mean(grain[inside] ** 2))),
        specks=specks,
    )


def find_specks(levels: Reals, inside: Bools) -> Bools:
    """Pixels far from their neighbours' median, in groups that are small enough to be chance."""
    is_extreme = (levels == 0) | (levels == 1)
    least = np.where(is_extreme, 2.5, 4) * _SD_PER_MAD
    is_far = is_extreme if is_extreme[inside].mean() < 2 / 3 else ~inside
    for _ in range(2):  # dense specks hide one another, so each look leaves out the suspects
        others = inside & ~is_far
        apart = np.nan_to_num(levels - median_smooth(levels, _WINDOW, others))
        spread = median_smooth(np.abs(apart), _WINDOW, others)
        spread = np.maximum(spread, np.median(np.abs(apart[others])))
        is_far = inside & (np.abs(apart) > least * spread + _FAINT)
    bright, dark, n_pixels = is_far & (apart > 0), is_far & (apart < 0), int(inside.sum())
    if min(bright.sum(), dark.sum()) > _DENSE * n_pixels:
        return is_far
    return _scattered(bright, n_pixels) | _scattered(dark, n_pixels)


def _scattered(is_far: Bools, n_pixels: int) -> Bools:
    """Without lines and letters: groups so large that the single pixels lead us to expect none."""
    groups = ndimage.label(is_far, np.ones((3, 3)))[0]
    sizes = np.bincount(groups.ravel())
    n_single = np.count_nonzero(sizes[1:] == 1)
    growth = 16 * n_single / n_pixels  # at most, from the groups of one size to those of the next
    return is_far & (n_single * growth ** (sizes - 1.0) >= 1)[groups]


def grain_at(brightness: Reals, levels: Reals, inside: Bools) -> Reals:
    """The standard deviation of the noise in `levels`, which may depend on the brightness.

    It is measured at the high frequencies of those blocks that have the least of the low ones.
    White noise is independent at the two, so this avoids edges without favouring weak noise.
    Where even those have edges, as in print, the other brightnesses set a limit to the grain.
    """

    def blocks(image: Reals) -> Reals:
        return sliding_window_view(image, (_BLOCK, _BLOCK))[:: _BLOCK // 2, :: _BLOCK // 2]

    if min(levels.shape) < _BLOCK or not (is_whole := blocks(inside).all(axis=(2, 3))).any():
        return np.zeros_like(levels)
    whole = blocks(levels)[is_whole]
    spectra = fft.dctn(whole, axes=(1, 2), norm="ortho")
    frequency = np.add.outer(np.arange(_BLOCK), np.arange(_BLOCK))
    means = spectra[:, 0, 0] / _BLOCK
    low = np.mean(spectra[:, (frequency > 0) & (frequency < _BLOCK)] ** 2, axis=1)
    high = np.mean(spectra[:, frequency >= _BLOCK] ** 2, axis=1)
    measured, slopes = [], []
    for alike in np.array_split(np.argsort(means), min(_N_BRIGHTNESSES, len(means))):
        flattest = alike[low[alike] <= np.quantile(low[alike], _FLATTEST)]
        # Print has edges in every block. Unlike noise, it leaves many neighbours equal.
        most = 3 * np.quantile(np.abs(np.diff(whole[flattest])), 0.4)
        fine, coarse = np.median(high[flattest]), np.median(low[flattest])
        measured.append((means[alike].mean(), min(np.sqrt(fine), most)))
        slopes.append(coarse / fine if fine else 1)
    is_noise = np.less_equal(slopes, _STEEPEST * max(min(slopes), 1))
    at, grain = np.transpose(measured)
    return np.interp(
        brightness, at, np.minimum(grain, np.interp(at, at[is_noise], grain[is_noise]))
    )
