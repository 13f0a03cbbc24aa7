"""Regions whose levels drift, or blend across edges.

A region's core is its pixels whose neighbours are in it too. Borders go between the cores' levels.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter, minimum_filter
from scipy.special import log_ndtr

from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.image_sample import Sample, brightness
from chanviz.maths.segmentation.colours import colour_regions
from chanviz.maths.segmentation.marginals import N_BINS, Bins, Tables, bin_histogram, otsu_borders
from chanviz.maths.segmentation.model import RegionModel
from chanviz.maths.segmentation.potts import estimated_strength, posterior_of
from chanviz.maths.segmentation.presmoothing import blurred, noise_kept, noise_sd

_EDGE_WEIGHT = 0.003  # of a pixel next to another region, in a core level
_LEAN = 0.06  # of the gap, towards the narrower region, for each unit of ln(ratio of sds)
_PRIOR = 0.3  # the weight of the regions' shares
_VAGUENESS = 0.15  # of the usual gap between regions: how unsure a border's level is


def fit_blended(sample: Sample, n_regions: int, width: float) -> RegionModel:
    inside = sample.inside
    smooth = blurred(sample, width)
    if len(sample.bands) > 1:
        marginals, shares = colour_regions(smooth.values, n_regions)
        model = RegionModel("potts", len(sample.bands), marginals, shares, shares)
    else:
        noisy = sample.unclipped()
        noise = noise_sd(noisy.bands, noisy.inside) * noise_kept(width)
        model = _blended_levels(smooth, n_regions, noise)
    strength = estimated_strength(posterior_of(model.log_joint(smooth.bands), inside), inside)
    # Smoothing has consulted the neighbours already, so the prior shrinks with the noise.
    return replace(model, smoothing=width, strength=strength * noise_kept(width) ** 2)


def _blended_levels(sample: Sample, n_regions: int, noise: float) -> RegionModel:
    """A region has the part of the histogram whose noise-free level lies between its borders."""
    inside, bins = sample.inside, Bins.around(sample.values[0])
    binned = bins.of(sample.bands[0]).astype(np.int16)
    counts = np.bincount(binned[inside], minlength=N_BINS).astype(np.float64)
    borders, _ = _core_borders(binned, sample.interior(), n_regions)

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
    grey = brightness(sample.bands)
    binned = Bins.around(grey[sample.inside]).of(grey).astype(np.int16)
    return _core_borders(binned, sample.interior(), n_regions)[1]


def _core_borders(binned: Ints, inside: Bools, n_regions: int) -> tuple[Floats, Ints]:
    """Lloyd's iteration from Otsu's split, on the cores. It gives the borders and the cores' map.

    A pixel on the mask's rim may blend with what is outside, so it is no core.
    """
    lowest, highest = (
        minimum_filter(binned * inside, 3),
        maximum_filter(np.where(inside, binned, N_BINS - 1), 3),
    )
    own, extremes = binned[inside], np.array([lowest[inside], highest[inside]])
    places, counts = np.arange(N_BINS), np.bincount(own, minlength=N_BINS).astype(np.float64)
    borders = otsu_borders(counts, n_regions)
    for _ in range(12):
        regions = np.searchsorted(borders, places)
        cores = np.bincount(own, np.equal(*regions[extremes]), N_BINS)
        _, means, variances = bin_histogram(cores + _EDGE_WEIGHT * counts).moments(
            regions, n_regions
        )
        # A border leans towards the narrower region, and by Bayes' rule towards the rarer one.
        shares, gaps = np.bincount(regions, counts + 1e-9, n_regions) / len(own), np.diff(means)
        lean = _LEAN / 2 * np.diff(np.log(variances + 1))
        lean += _PRIOR * (shares @ variances) / gaps**2 * np.diff(np.log(shares))
        moved = means[:-1] + gaps * (0.5 - lean.clip(-0.25, 0.25))
        is_filled = np.isfinite(moved).all() and np.all(
            np.bincount(np.searchsorted(moved, places), counts, n_regions)
        )
        if not is_filled or np.abs(moved - borders).max() < 0.25:
            break
        borders = moved
    regions = np.searchsorted(borders, places)
    return borders, np.where(regions[lowest] == regions[highest], regions[binned], -1)
