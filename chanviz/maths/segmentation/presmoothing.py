"""How noisy an image is, and the Gaussian smoothing that suits that noise."""

import numpy as np
from scipy.ndimage import gaussian_filter

from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.gaussian_kernel import bell
from chanviz.maths.image_sample import Sample
from chanviz.maths.segmentation.potts import Spacing, nearness

MOST_SMOOTHING = 3.0

_WIDTHS = (0.5, 0.6, 0.75, 0.95, 1.2, 1.6, 2.0)
_KEPT_SHARE, _KEPT_MEAN = 0.9, 0.6573  # the mean of the smallest 90% of |N(0, 1)|
_LEAST_LOSS, _MOST_GROWTH = 1.3, 1.3  # ratios of noise between one scale and the next


def reach_of(width: float) -> int:
    """How many pixels away smoothing looks."""
    return int(np.ceil(2.5 * width))


def smoothed(bands: Floats, inside: Bools, width: float, spacing: Spacing = None) -> Floats:
    """[bands, *space] under a Gaussian of sd `width` finest pixels; `bands` must be 0 outside.

    A pixel stands in for its own missing neighbours, so a thin rim along the mask survives.
    """
    if not width:
        return bands
    widths = [width * share for share in nearness(spacing, inside.ndim)]
    result = _filtered(bands, widths)
    result += bands * (1 - _filtered(inside.astype(np.float64), widths))
    result *= inside
    return result


def blurred(sample: Sample, width: float) -> Sample:
    return sample.with_bands(smoothed(sample.bands, sample.inside, width))


def _filtered(field: Floats, widths: list[float]) -> Floats:
    radii, axes = [reach_of(width) for width in widths], range(-len(widths), 0)
    return gaussian_filter(field, widths, mode="constant", radius=radii, axes=tuple(axes))


def noise_sd(bands: Floats, inside: Bools) -> float:
    """From second differences along both axes (Immerkær, 1996), less the largest: the edges."""
    rows = inside[2:] & inside[1:-1] & inside[:-2]
    all_inside = rows[:, 2:] & rows[:, 1:-1] & rows[:, :-2]
    if not all_inside.any():
        return 0.0
    sizes = np.abs(np.diff(np.diff(bands, 2, axis=1), 2, axis=2)[:, all_inside]).ravel() / 6
    n_kept = max(1, int(_KEPT_SHARE * len(sizes)))
    return float(np.partition(sizes, n_kept - 1)[:n_kept].mean() / _KEPT_MEAN)


def suitable_width(sample: Sample) -> float:
    """`best_width`, also where JPEG or resampling has taken the finest part of the noise away.

    Such noise is white between blocks of 2 and of 4 pixels, where detail would go on growing.
    """
    noisy = sample.unclipped()
    bands, inside = noisy.bands, noisy.inside
    noise, halved = noise_sd(bands, inside), _halved(bands, inside)
    coarse = noise_sd(*halved)
    is_blurred = 2 * coarse > _LEAST_LOSS * noise
    if is_blurred and 0 < 2 * noise_sd(*_halved(*halved)) < _MOST_GROWTH * coarse:
        return min(2 * best_width(*halved, coarse), MOST_SMOOTHING)
    return best_width(bands, inside, noise)


def _halved(bands: Floats, inside: Bools) -> tuple[Floats, Bools]:
    """The means of the blocks of 2 x 2 pixels that lie wholly inside."""
    height, width = (side // 2 * 2 for side in inside.shape)
    corners = [np.s_[..., top:height:2, left:width:2] for top in (0, 1) for left in (0, 1)]
    all_inside = np.logical_and.reduce([inside[corner] for corner in corners])
    return sum(bands[corner] for corner in corners) * all_inside / 4, all_inside


def best_width(bands: Floats, inside: Bools, noise: float) -> float:
    """The width of least mean squared error, by Stein's unbiased estimate of it."""
    best, least = 0.0, 2 * noise**2
    for width in _WIDTHS if noise else ():
        change = (smoothed(bands, inside, width) - bands)[:, inside]
        risk = np.mean(change**2) + 2 * noise**2 * _kernel(width).max() ** 2
        if risk >= least:
            break
        best, least = width, risk
    return best


def noise_kept(width: float) -> float:
    """The factor by which smoothing shrinks the sd of independent noise."""
    return float(np.sum(_kernel(width) ** 2)) if width else 1.0


def _kernel(width: float) -> Floats:
    offsets = np.arange(-reach_of(width), reach_of(width) + 1)
    weights = bell(offsets / max(width, 0.01))  # a narrower one is the same, but overflows
    return weights / weights.sum()


def boldest_patch(band: Floats, inside: Bools) -> float:
    """The largest local mean of the levels' ranks, in standard errors of independent pixels."""
    levels = band[inside]
    ordered, ranks = np.sort(levels), np.zeros(band.shape)
    ranks[inside] = (
        ordered.searchsorted(levels) + ordered.searchsorted(levels, "right") - len(levels)
    )
    error = len(levels) / np.sqrt(3) * noise_kept(_WIDTHS[-1])  # ties only make it smaller
    sums, filled = _filtered(np.array([ranks, inside]), [_WIDTHS[-1]] * 2)[:, inside]
    return float(np.abs(sums / np.sqrt(filled)).max() / error)


def flatness(grey: Floats, sites: Ints) -> Floats:
    """Weights of the pixels at flat indices `sites`: near 1 on a plateau, near 0 on an edge."""
    slopes = np.sum(
        [
            (grey.take(sites + step, mode="clip") - grey.take(sites - step, mode="clip")) ** 2
            for step in (1, grey.shape[1])
        ],
        axis=0,
    )
    typical = np.median(slopes) or np.mean(slopes) * 1e-3
    return 1 / (1 + slopes / (2 * typical)) ** 2 if typical else np.ones(slopes.shape)


def neighbour_correlation(field: Floats, regions: np.ndarray, inside: Bools) -> float:
    """Of `field` [bands, h, w], centred on 0, between adjacent pixels of one region."""
    products = squares = 0.0
    for first, second in (np.s_[..., 1:, :], np.s_[..., :-1, :]), (np.s_[..., 1:], np.s_[..., :-1]):
        paired = inside[first] & inside[second] & (regions[first] == regions[second])
        one, other = field[first] * paired, field[second] * paired
        products += np.sum(one * other)
        squares += np.sum(one**2 + other**2) / 2
    return float(products / squares) if squares else 0.0
