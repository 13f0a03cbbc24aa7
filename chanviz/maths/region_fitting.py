"""The marginals and the Potts strength of an image, learned from a sample with no help.

Two kinds of image need different marginals. If pixels are independent given the map, each
region's own histogram is the best evidence. If levels drift within regions or blend across
edges, a histogram would swallow the blends, so borders go between the regions' core levels.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter, minimum_filter
from scipy.special import log_ndtr

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.bayes import most_probable
from chanviz.maths.em import Estimate, Observations, em_steps
from chanviz.maths.histogram import Histogram
from chanviz.maths.image_sample import Sample, brightness, evenly_spread, first_distinct
from chanviz.maths.mixture import Mixture, fit_mixture
from chanviz.maths.otsu import otsu_thresholds
from chanviz.maths.potts import Field, estimated_strength, posterior_of, swept
from chanviz.maths.region_marginals import (
    N_BINS,
    Bins,
    Laws,
    Marginals,
    Tables,
    learned_gaussians,
    learned_tables,
    least_sd_of,
)
from chanviz.maths.region_model import RegionModel
from chanviz.maths.smoothing import flatness, neighbour_correlation, noise_kept, noise_sd, smoothed

_ROUNDS = 6
_MOST_COLOURS = 6000
_MOST_CORRELATION = 0.1  # between neighbours of one region, for pixels to pass as independent
_CLEAR_GAP = 5.5  # in sds; regions so far apart need no smoothing to be found
_EDGE_WEIGHT = 0.01  # of a pixel next to another region, in a core level
_LEAN = 0.05  # of the gap, towards the narrower region, for each unit of ln(ratio of sds)
_BLENDED_WIDTH = 1.1  # times the width of least squared error
_BLENDED_STRENGTH = 0.15  # of the estimate: smoothing has already consulted the neighbours
_START_WIDTH = 1.3
DEBUG = {}


def fit_potts(sample: Sample, n_regions: int, width: float, smoothing: float | None) -> RegionModel:
    """`width` is the smoothing of least squared error. `smoothing`, if given, decides the kind."""
    if smoothing:
        return _blended(sample, n_regions, smoothing)
    model, posterior = _independent(sample, n_regions, width)
    if smoothing is None:
        correlation = _residual_correlation(sample, posterior)
        DEBUG.update(rho=correlation, w=width)
        if correlation > _MOST_CORRELATION or model.shares.min() < 1e-6:
            return _blended(sample, n_regions, _BLENDED_WIDTH * width)
    return model


def colour_mixture(values: Floats, n_regions: int, most_steps: int = 100) -> Mixture:
    """Gaussians with full covariances on `values` [3, n], darkest first."""
    some = values[:, evenly_spread(values.shape[1], _MOST_COLOURS)]
    is_varied = len(np.unique(some[:, :2000], axis=1).T) >= n_regions
    mixture = fit_mixture(
        (some if is_varied else values).T,
        n_regions,
        min_variance=least_sd_of(values) ** 2,
        tolerance=1e-4,
        most_steps=most_steps,
    )
    order = np.argsort(brightness(mixture.means.T))
    return Mixture(mixture.weights[order], [mixture.components[index] for index in order])


def _independent(sample: Sample, n_regions: int, width: float) -> tuple[RegionModel, Field]:
    """Mean-field EM: the map gives each region's marginal and the strength, and they the map."""
    inside, values = sample.inside, sample.values
    posterior = _one_hot(_first_map(sample, n_regions, width), sample, n_regions)
    least_sd, equal = least_sd_of(values), np.full(n_regions, 1 / n_regions)
    bins, sites = Bins.around(values[0]), np.flatnonzero(inside)
    if len(values) == 3:
        some = evenly_spread(len(sites), 3 * _MOST_COLOURS)
        sites, values = sites[some], values[:, some]
    binned = bins.of(values[0])
    for index in range(_ROUNDS):
        weights = posterior.reshape(n_regions, -1).take(sites, axis=1).astype(np.float64)
        laws: Marginals
        if len(values) == 1:
            counts = np.array([np.bincount(binned, row, N_BINS) for row in weights])
            laws = learned_tables(bins, counts, least_sd)
        else:
            laws = learned_gaussians(values, weights, least_sd)
        model = RegionModel("potts", len(values), laws, equal, weights.sum(axis=1) / len(sites))
        if index in (0, _ROUNDS - 2):
            strength = estimated_strength(posterior, inside)
        log_joint = model.log_joint(sample.bands)
        for _ in range(2):
            posterior = swept(posterior, log_joint, inside, min(strength, 0.5 + 0.1 * index))
    order = np.argsort(weights @ brightness(values) / (weights.sum(axis=1) + 1e-12))
    return replace(renumbered(model, order), strength=strength), posterior


def renumbered(model: RegionModel, order: Ints) -> RegionModel:
    """The model whose region k is `order[k]` of this one."""
    laws = model.laws.taken(order)
    return replace(model, laws=laws, priors=model.priors[order], shares=model.shares[order])


def _one_hot(regions: Ints, sample: Sample, n_regions: int) -> Field:
    return ((regions == np.arange(n_regions)[:, None, None]) & sample.inside).astype(np.float32)


def _first_map(sample: Sample, n_regions: int, width: float) -> Ints:
    """A mixture fitted to the plateaus of the smoothed image, where blends are few."""
    inside = sample.inside
    if len(sample.bands) == 1:
        bins = Bins.around(sample.values[0])
        binned = bins.of(sample.bands[0])
        cuts, gaps = _otsu_split(np.bincount(binned[inside], minlength=N_BINS), n_regions)
        if gaps.min() > _CLEAR_GAP:
            return np.searchsorted(cuts, binned)
    bands = smoothed(sample.bands, inside, _START_WIDTH * width)
    slopes = sum(np.sum(np.diff(bands, axis=axis, append=0) ** 2, axis=0) for axis in (1, 2))
    slopes = slopes + np.roll(slopes, (1, 1), (0, 1))
    weights, values = flatness(slopes[inside]), bands[:, inside]
    if len(bands) == 3:
        flat = values[:, weights >= np.median(weights)]
        is_varied = len(first_distinct(flat, n_regions)) == n_regions
        laws = Laws(colour_mixture(flat if is_varied else values, n_regions, 15).components)
        return most_probable(laws.log_densities(bands.reshape(3, -1)).T).reshape(inside.shape)
    bins = Bins.around(values[0])
    binned = bins.of(bands[0])
    means = _plateau_levels(np.bincount(binned[inside], weights, N_BINS), n_regions)
    return np.searchsorted((means[1:] + means[:-1]) / 2, np.arange(N_BINS))[binned]


def _histogram(counts: Floats) -> Histogram:
    """Over the bins' numbers. No bin is quite empty, so that any number of regions fits."""
    places = np.arange(N_BINS, dtype=np.float64)
    return Histogram(places, counts + 1e-9 * counts.sum() / N_BINS, places, 1)


def _otsu_split(counts: Floats, n_regions: int) -> tuple[Floats, Floats]:
    """The last bin of each region but the brightest, and the gaps between them in sds."""
    histogram = _histogram(counts)
    cuts = otsu_thresholds(histogram, n_regions)
    _, means, variances = histogram.moments(np.searchsorted(cuts, histogram.levels), n_regions)
    sds = np.sqrt(variances + 1 / 12)
    return (means[1:] + means[:-1]) / 2, np.diff(means) / np.maximum(sds[1:], sds[:-1])


def _plateau_levels(counts: Floats, n_regions: int) -> Floats:
    """The means of the likeliest of three mixtures. Flattened counts let a rare region start one."""
    histogram = _histogram(counts)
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


def _residual_correlation(sample: Sample, posterior: Field) -> float:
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


def _blended(sample: Sample, n_regions: int, width: float) -> RegionModel:
    inside = sample.inside
    smooth = sample.with_bands(smoothed(sample.bands, inside, width))
    if len(sample.bands) == 3:
        model = _blended_colours(smooth, n_regions)
    else:
        model = _blended_levels(smooth, n_regions, noise_sd(sample.bands, inside) * noise_kept(width))
    strength = estimated_strength(posterior_of(model.log_joint(smooth.bands), inside), inside)
    return replace(model, smoothing=width, strength=_BLENDED_STRENGTH * strength)


def _blended_colours(sample: Sample, n_regions: int) -> RegionModel:
    """Gaussians about the k-means colours, which share half their covariance."""
    values = sample.values
    centres = colour_mixture(values, n_regions, most_steps=0).means
    values = values[:, evenly_spread(values.shape[1], 3 * _MOST_COLOURS)]
    nearest = most_probable(-np.square(values - centres[:, :, None]).sum(axis=1).T)
    members = (nearest == np.arange(n_regions)[:, None]).astype(np.float64)
    laws = learned_gaussians(values, members, least_sd_of(values), pooled=0.5)
    return RegionModel("potts", 3, laws, np.full(n_regions, 1 / n_regions), members.mean(axis=1))


def _blended_levels(sample: Sample, n_regions: int, noise: float) -> RegionModel:
    """Each region gets the part of the histogram whose noise-free level lies between its borders."""
    inside, bins = sample.inside, Bins.around(sample.values[0])
    binned = bins.of(sample.bands[0]).astype(np.int16)
    counts = np.bincount(binned[inside], minlength=N_BINS).astype(np.float64)
    borders = _core_borders(binned, sample, counts, n_regions)

    sd = max(noise / bins.step, 0.1)
    edges = (np.r_[-np.inf, borders, np.inf][:, None] - np.arange(N_BINS)) / sd
    log_chances = log_ndtr(edges[1:]) + log_ndtr(-edges[:-1])
    log_chances -= np.logaddexp.reduce(log_chances)
    masses = gaussian_filter1d(counts, N_BINS / 128, mode="reflect") + 1e-3
    log_joint = log_chances + np.log(masses / masses.sum())
    log_shares = np.logaddexp.reduce(log_joint, axis=1)
    laws = Tables(bins, log_joint - log_shares[:, None] - np.log(bins.step))
    return RegionModel("potts", 1, laws, np.exp(log_shares), np.exp(log_shares))


def _core_borders(binned: Ints, sample: Sample, counts: Floats, n_regions: int) -> Floats:
    """Lloyd's iteration from Otsu's split, on the pixels whose neighbours share their region."""
    inside, places = sample.inside, np.arange(N_BINS)
    own = binned[inside]
    lowest = minimum_filter(np.where(inside, binned, N_BINS - 1), 3)[inside]
    highest = maximum_filter(np.where(inside, binned, 0), 3)[inside]
    borders, _ = _otsu_split(counts, n_regions)
    for _ in range(12):
        regions = np.searchsorted(borders, places)
        cores = np.bincount(own, regions[lowest] == regions[highest], N_BINS)
        _, means, variances = _histogram(cores + _EDGE_WEIGHT * counts).moments(regions, n_regions)
        lean = (_LEAN / 2 * np.diff(np.log(variances + 1))).clip(-0.25, 0.25)
        moved = means[:-1] + np.diff(means) * (0.5 - lean)
        is_filled = np.isfinite(moved).all() and np.all(
            np.bincount(np.searchsorted(moved, places), counts, n_regions)
        )
        if not is_filled or np.abs(moved - borders).max() < 0.25:
            break
        borders = moved
    return borders
