"""Regions whose pixels are independent given the map: their own histograms are the evidence."""

from dataclasses import replace

import numpy as np

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.bayes import most_probable
from chanviz.maths.image_sample import Sample, brightness, evenly_spread, first_distinct
from chanviz.maths.mixture.em import Estimate, Observations, em_steps
from chanviz.maths.otsu import otsu_thresholds
from chanviz.maths.segmentation.description_length import length_under_map, with_neighbours
from chanviz.maths.segmentation.marginals import (
    N_BINS,
    Bins,
    Densities,
    Marginals,
    learned_gaussians,
    learned_tables,
    least_sd_of,
)
from chanviz.maths.segmentation.model import RegionModel
from chanviz.maths.segmentation.potts import Field, estimated_strength, learned_aversions, swept
from chanviz.maths.segmentation.presmoothing import flatness, neighbour_correlation, smoothed
from chanviz.maths.segmentation.starts import (
    CLEAR_GAP,
    MOST_COLOURS,
    bin_histogram,
    colour_mixture,
    otsu_split,
    tiny_object,
)

_ROUNDS = 5
_START_WIDTH = 1.1


def fit_independent(sample: Sample, n_regions: int, width: float) -> tuple[RegionModel, Field]:
    """Mean-field EM: the map gives each region's marginal and the strength, and they the map."""
    inside, values = sample.inside, sample.values
    posterior = _one_hot(_first_map(sample, n_regions, width), sample, n_regions)
    least_sd, equal = least_sd_of(values), np.full(n_regions, 1 / n_regions)
    bins, sites = Bins.around(values[0]), np.flatnonzero(inside)
    if len(values) > 1:
        some = evenly_spread(len(sites), MOST_COLOURS)
        sites, values = sites[some], values[:, some]
    binned, aversions = bins.of(values[0]), None
    for index in range(_ROUNDS):
        weights = posterior.reshape(n_regions, -1).take(sites, axis=1).astype(np.float64)
        marginals: Marginals
        if len(values) == 1:
            counts = np.array([np.bincount(binned, row, N_BINS) for row in weights])
            marginals = learned_tables(bins, counts, least_sd)
        else:
            marginals = learned_gaussians(values, weights, least_sd)
        model = RegionModel(
            "potts", len(values), marginals, equal, weights.sum(axis=1) / len(sites)
        )
        if index in (0, _ROUNDS - 2):
            strength = estimated_strength(posterior, inside)
        log_joint = model.log_joint(sample.bands)
        for _ in range(2):
            posterior = swept(
                posterior, log_joint, inside, min(strength, 0.5 + 0.1 * index), aversions
            )
        if n_regions > 2:
            aversions = learned_aversions(posterior, inside)
    order = np.argsort(weights @ brightness(values) / (weights.sum(axis=1) + 1e-12))
    return replace(model, strength=strength, aversions=aversions).renumbered(order), posterior


def _one_hot(regions: Ints, sample: Sample, n_regions: int) -> Field:
    return ((regions == np.arange(n_regions)[:, None, None]) & sample.inside).astype(np.float32)


def _first_map(sample: Sample, n_regions: int, width: float) -> Ints:
    """A tiny object weighs nothing in a histogram, so one that stands out is tried as a region."""
    usual = _usual_map(sample, n_regions, width)
    if len(sample.bands) > 1 or (is_far := tiny_object(sample, n_regions - 1)) is None:
        return usual
    rest = sample.within(~is_far)
    others = _first_map(rest, n_regions - 1, width) if n_regions > 2 else 0
    sites = with_neighbours(sample.inside, sample.inside.size)
    if not sites.size:
        return usual
    levels, maps = sample.bands.take(sites[0]), (usual, np.where(is_far, n_regions - 1, others))
    return min(maps, key=lambda regions: length_under_map(levels, regions.take(sites)))


def _usual_map(sample: Sample, n_regions: int, width: float) -> Ints:
    """A mixture fitted to the plateaus of the smoothed image, where blends are few."""
    inside = sample.inside
    if len(sample.bands) == 1:
        bins = Bins.around(sample.values[0])
        binned = bins.of(sample.bands[0])
        cuts, gaps = otsu_split(np.bincount(binned[inside], minlength=N_BINS), n_regions)
        if gaps.min() > CLEAR_GAP:
            return np.searchsorted(cuts, binned)
    bands = smoothed(sample.bands, inside, _START_WIDTH * width)
    slopes = sum(np.sum(np.diff(bands, axis=axis, append=0) ** 2, axis=0) for axis in (1, 2))
    slopes = slopes + np.roll(slopes, (1, 1), (0, 1))
    weights, values = flatness(slopes[inside]), bands[:, inside]
    if len(bands) > 1:
        flat = values[:, weights >= np.median(weights)]
        is_varied = len(first_distinct(flat, n_regions)) == n_regions
        marginals = Densities(
            colour_mixture(flat if is_varied else values, n_regions, 15).components
        )
        return most_probable(marginals.log_densities(bands.reshape(len(bands), -1)).T).reshape(
            inside.shape
        )
    bins = Bins.around(values[0])
    binned = bins.of(bands[0])
    means = _plateau_levels(np.bincount(binned[inside], weights, N_BINS), n_regions)
    return np.searchsorted((means[1:] + means[:-1]) / 2, np.arange(N_BINS))[binned]


def _plateau_levels(counts: Floats | Ints, n_regions: int) -> Floats:
    """The means of the likeliest of three mixtures. Flattened counts favour a rare region."""
    histogram = bin_histogram(counts)
    coarse = histogram.coarsened(256)
    data = Observations(coarse.levels[None], coarse.counts / coarse.counts.sum(), np.ones(1))
    fits = []
    for power in (1, 0.5, 0.25):
        cuts = otsu_thresholds(replace(coarse, counts=coarse.counts**power), n_regions)
        weights, means, variances = coarse.moments(np.searchsorted(cuts, coarse.tops), n_regions)
        start = Estimate(weights, means[:, None], variances[:, None, None])
        *_, (last, log_likelihood) = em_steps(data, start, "gaussian", 1e-3, 15)
        fits.append((log_likelihood, np.sort(last.means[:, 0])))
    return max(fits, key=lambda fit: fit[0])[1]


def residual_correlation(sample: Sample, posterior: Field) -> float:
    """Outliers are clipped, so that heavy tails neither hide nor feign a correlation."""
    inside, regions = sample.inside, most_probable(posterior.transpose(1, 2, 0))  # type: ignore[arg-type]
    members, size = regions[inside], len(posterior)
    sizes = np.maximum(np.bincount(members, minlength=size), 1)
    means = np.array([np.bincount(members, band, size) for band in sample.values]) / sizes
    residuals = sample.bands - means.take(regions, axis=1)
    limit = 4 * np.abs(residuals[:, inside]).mean()
    if limit < 1e-6 * np.ptp(means):
        return 0.0
    return neighbour_correlation(residuals.clip(-limit, limit), regions, inside)
