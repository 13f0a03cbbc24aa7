"""Regions whose levels drift, or blend across edges.

A region's core is its pixels whose neighbours are in it too. Borders go between the cores' levels.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter, minimum_filter
from scipy.special import log_ndtr

from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.bayes import most_probable
from chanviz.maths.image_sample import Sample, brightness, evenly_spread
from chanviz.maths.segmentation.marginals import (
    N_BINS,
    Bins,
    Tables,
    learned_gaussians,
    least_sd_of,
)
from chanviz.maths.segmentation.model import RegionModel
from chanviz.maths.segmentation.potts import estimated_strength, posterior_of
from chanviz.maths.segmentation.presmoothing import noise_kept, noise_sd, smoothed
from chanviz.maths.segmentation.starts import (
    MOST_COLOURS,
    bin_histogram,
    colour_mixture,
    otsu_split,
)

_EDGE_WEIGHT = 0.003  # of a pixel next to another region, in a core level
_LEAN = 0.06  # of the gap, towards the narrower region, for each unit of ln(ratio of sds)
_BLENDED_STRENGTH = 0.25  # of the estimate: smoothing has already consulted the neighbours
_VAGUENESS = 0.15  # of the usual gap between regions: how unsure a border's level is


def fit_blended(sample: Sample, n_regions: int, width: float) -> RegionModel:
    inside = sample.inside
    smooth = sample.with_bands(smoothed(sample.bands, inside, width))
    if len(sample.bands) > 1:
        model = _blended_colours(smooth, n_regions)
    else:
        noisy = sample.unclipped()
        noise = noise_sd(noisy.bands, noisy.inside) * noise_kept(width)
        model = _blended_levels(smooth, n_regions, noise)
    strength = estimated_strength(posterior_of(model.log_joint(smooth.bands), inside), inside)
    return replace(model, smoothing=width, strength=_BLENDED_STRENGTH * strength)


def _blended_colours(sample: Sample, n_regions: int) -> RegionModel:
    """Gaussians about the k-means colours, which share half their covariance."""
    values = sample.values
    centres = colour_mixture(values, n_regions, most_steps=0).means
    values = values[:, evenly_spread(values.shape[1], MOST_COLOURS)]
    nearest = most_probable(-np.square(values - centres[:, :, None]).sum(axis=1).T)
    members = (nearest == np.arange(n_regions)[:, None]).astype(np.float64)
    marginals = learned_gaussians(values, members, least_sd_of(values), pooled=0.5)
    return RegionModel(
        "potts", len(values), marginals, np.full(n_regions, 1 / n_regions), members.mean(axis=1)
    )


def _blended_levels(sample: Sample, n_regions: int, noise: float) -> RegionModel:
    """A region has the part of the histogram whose noise-free level lies between its borders."""
    inside, bins = sample.inside, Bins.around(sample.values[0])
    binned = bins.of(sample.bands[0]).astype(np.int16)
    counts = np.bincount(binned[inside], minlength=N_BINS).astype(np.float64)
    borders = _core_borders(binned[inside], _extremes(binned, inside)[:, inside], n_regions)

    gap = np.diff(np.quantile(binned[inside], [0.02, 0.98]))[0] / n_regions
    sd = np.hypot(noise / bins.step, _VAGUENESS * gap) if noise else 0.1
    edges = (np.r_[-np.inf, borders, np.inf][:, None] - np.arange(N_BINS)) / sd
    log_chances = log_ndtr(edges[1:]) + log_ndtr(-edges[:-1])
    log_chances -= np.logaddexp.reduce(log_chances)
    masses = gaussian_filter1d(counts, N_BINS / 128, mode="reflect") + 1e-3
    log_joint = log_chances + np.log(masses / masses.sum())
    log_shares = np.logaddexp.reduce(log_joint, axis=1)
    marginals = Tables(bins, log_joint - log_shares[:, None] - np.log(bins.step))
    return RegionModel("potts", 1, marginals, np.exp(log_shares), np.exp(log_shares))


def region_cores(sample: Sample, n_regions: int) -> Ints:
    """The region, by brightness, of each pixel whose neighbours share it; elsewhere -1."""
    inside, grey = sample.inside, brightness(sample.bands)
    binned = Bins.around(grey[inside]).of(grey).astype(np.int16)
    extremes = _extremes(binned, inside)
    borders = _core_borders(binned[inside], extremes[:, inside], n_regions)
    lowest, highest = np.searchsorted(borders, np.arange(N_BINS))[extremes]
    return np.where(lowest == highest, lowest, -1)


def _extremes(binned: Ints, inside: Bools) -> Ints:
    """[2, h, w]: the lowest and the highest bin among each pixel and its neighbours."""
    lowest = minimum_filter(np.where(inside, binned, N_BINS - 1), 3)
    return np.array([lowest, maximum_filter(np.where(inside, binned, 0), 3)])


def _core_borders(own: Ints, extremes: Ints, n_regions: int) -> Floats:
    """Lloyd's iteration from Otsu's split, on the pixels whose neighbours share their region."""
    places, counts = np.arange(N_BINS), np.bincount(own, minlength=N_BINS).astype(np.float64)
    borders, _ = otsu_split(counts, n_regions)
    for _ in range(12):
        regions = np.searchsorted(borders, places)
        cores = np.bincount(own, np.equal(*regions[extremes]), N_BINS)
        _, means, variances = bin_histogram(cores + _EDGE_WEIGHT * counts).moments(
            regions, n_regions
        )
        lean = (_LEAN / 2 * np.diff(np.log(variances + 1))).clip(-0.25, 0.25)
        moved = means[:-1] + np.diff(means) * (0.5 - lean)
        is_filled = np.isfinite(moved).all() and np.all(
            np.bincount(np.searchsorted(moved, places), counts, n_regions)
        )
        if not is_filled or np.abs(moved - borders).max() < 0.25:
            break
        borders = moved
    return borders
