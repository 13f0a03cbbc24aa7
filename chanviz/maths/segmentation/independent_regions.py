"""Regions whose pixels are independent given the map: their own histograms are the evidence."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter

from chanviz.maths.arrays import Ints
from chanviz.maths.bayes import most_probable
from chanviz.maths.image_sample import Sample, brightness, evenly_spread
from chanviz.maths.segmentation.colours import MOST_COLOURS, colour_regions
from chanviz.maths.segmentation.description_length import shortest_split
from chanviz.maths.segmentation.marginals import (
    N_BINS,
    Bins,
    Marginals,
    learned_gaussians,
    learned_tables,
    least_sd_of,
)
from chanviz.maths.segmentation.model import RegionModel
from chanviz.maths.segmentation.potts import Field, estimated_strength, learned_aversions, swept
from chanviz.maths.segmentation.presmoothing import blurred, neighbour_correlation

_ROUNDS = 5
_LEAST_CORE = 10  # pixels
_START_WIDTH = 1.1


def fit_independent(sample: Sample, n_regions: int, width: float) -> tuple[RegionModel, Field]:
    """Mean-field EM: the map gives each region's marginal and the strength, and they the map."""
    inside, values = sample.inside, sample.values
    regions = _first_map(sample, n_regions, width)
    posterior = ((regions == np.arange(n_regions)[:, None, None]) & inside).astype(np.float32)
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


def _first_map(sample: Sample, n_regions: int, width: float) -> Ints:
    """Smoothing shows faint regions, but hides tiny ones, so grey is also tried without it."""
    smooth = blurred(sample, _START_WIDTH * width)
    if len(sample.bands) == 1:
        splits = (shortest_split(sample, each, n_regions) for each in (smooth, sample))
        regions = min(splits, key=lambda split: split[0])[1]
        # Blends along the edges pull Otsu's borders aside. The cores' levels set them right.
        is_core = sample.inside & (minimum_filter(regions, 3) == maximum_filter(regions, 3))
        if (sizes := np.bincount(regions[is_core], minlength=n_regions)).min() < _LEAST_CORE:
            return regions
        means = np.bincount(regions[is_core], smooth.bands[0, is_core]) / sizes
        return np.searchsorted((means[1:] + means[:-1]) / 2, smooth.bands[0])
    marginals, _ = colour_regions(smooth.values, n_regions)
    logs = marginals.log_densities(smooth.bands.reshape(len(smooth.bands), -1))
    return most_probable(logs.T).reshape(sample.inside.shape)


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
