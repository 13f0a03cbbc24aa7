"""The marginals P(q | region) in the forms that segmentation uses, and how they are learned."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from scipy.ndimage import gaussian_filter1d

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.densities import Density, Gaussian
from chanviz.maths.histogram import Histogram
from chanviz.maths.image_sample import band_weights
from chanviz.maths.mixture.em import floored
from chanviz.maths.mixture.model import Mixture
from chanviz.maths.otsu import otsu_thresholds
from chanviz.maths.segmentation.level_rules import LevelRule

N_BINS = 509  # a prime, so that whole-numbered levels rarely fall on the edge of a bin

_WIDEST_GAP = 8  # times the stretch of levels that is occupied
_TAIL_SHARE = 0.01
_LEAST_LOG = -1e30  # fits single precision


class Marginals(Protocol):
    def log_densities(self, values: Floats) -> Floats:
        """[regions, n] at `values` [bands, n]."""

    def over_grey(self, levels: Floats) -> Floats:
        """The densities [regions, n] of the grey level, or of luma, at `levels` [n]."""

    def taken(self, order: Ints) -> "Marginals":
        """The marginals whose region k is `order[k]` of these."""


@dataclass(frozen=True)
class Bins:
    """N_BINS equal bins from `low` to `high`. Levels beyond them fall in the end bins.

    `skips` are the start and length of empty stretches that get no bins, in rising order. They
    keep one very bright object from pressing all other levels into a few bins.
    """

    low: float
    high: float
    skips: tuple[tuple[float, float], ...] = ()

    @classmethod
    def around(cls, levels: Floats) -> "Bins":
        """Leaves out a thousandth at each end, where it lies far beyond the rest."""
        ordered = np.sort(levels)
        n_rare = len(ordered) // 1000
        dark, bright = ordered[n_rare], ordered[-1 - n_rare]
        spare = (bright - dark) / 2 or np.inf
        low, high = max(ordered[0], dark - spare), min(ordered[-1], bright + spare)
        if high <= low:
            return cls(low, low + max(1, abs(low)))
        return cls(low, high, _empty_stretches(ordered.clip(low, high)))

    @property
    def step(self) -> float:
        return (self.high - self.low - sum(length for _, length in self.skips)) / N_BINS

    @property
    def centres(self) -> Floats:
        centres = self.low + self.step * (np.arange(N_BINS) + 0.5)
        for start, length in self.skips:
            centres[centres > start] += length
        return centres

    def of(self, levels: Floats) -> Ints:
        for start, length in reversed(self.skips):
            levels = np.where(levels > start, np.maximum(levels - length, start), levels)
        return ((levels - self.low) / self.step).clip(0, N_BINS - 1).astype(np.intp)


def bin_histogram(counts: Floats | Ints) -> Histogram:
    """Over the bins' numbers. No bin is quite empty, so that any number of regions fits."""
    places = np.arange(N_BINS, dtype=np.float64)
    return Histogram(places, counts + 1e-9 * counts.sum() / N_BINS, places, 1)


def otsu_borders(counts: Floats | Ints, n_regions: int) -> Floats:
    """In bins: halfway between the means of Otsu's regions."""
    histogram = bin_histogram(counts)
    regions = otsu_thresholds(histogram, n_regions).searchsorted(histogram.levels)
    _, means, _ = histogram.moments(regions, n_regions)
    return (means[1:] + means[:-1]) / 2


def _empty_stretches(ordered: Floats) -> tuple[tuple[float, float], ...]:
    """The middles of the wide gaps between rising levels, if one dwarfs all narrower gaps together.

    What is left of those gaps keeps their proportions.
    """
    gaps, span = np.diff(ordered), ordered[-1] - ordered[0]
    wide = np.sort(gaps[gaps > span / N_BINS])
    limits = _WIDEST_GAP * (span - wide[::-1].cumsum()[::-1])
    (too_wide,) = np.nonzero((wide > limits) & (limits > span * 1e-9))
    if not len(too_wide):
        return ()
    least, kept = wide[too_wide[-1]], limits[too_wide[-1]] / wide[too_wide[-1]]
    return tuple(
        (ordered[at] + gaps[at] * kept / 2, gaps[at] * (1 - kept))
        for at in np.flatnonzero(gaps >= least)
    )


@dataclass(frozen=True, eq=False)
class Tables:
    """Marginals of any shape on one band: ln density [regions, N_BINS]."""

    bins: Bins
    logs: Floats

    def log_densities(self, values: Floats) -> Floats:
        return self.logs.take(self.bins.of(values[0]), axis=1)

    def over_grey(self, levels: Floats) -> Floats:
        is_covered = (levels >= self.bins.low) & (levels <= self.bins.high)
        return np.exp(self.log_densities(levels[None])) * is_covered

    def taken(self, order: Ints) -> "Tables":
        return Tables(self.bins, self.logs[order])


@dataclass(frozen=True, eq=False)
class Densities:
    """A density for each region; on several bands, a Gaussian or a mixture of Gaussians."""

    densities: tuple[Density, ...]

    def log_densities(self, values: Floats) -> Floats:
        return np.maximum([each.logpdf_of_columns(values) for each in self.densities], _LEAST_LOG)

    def over_grey(self, levels: Floats) -> Floats:
        return np.exp([_of_luma(each).logpdf_of_columns(levels[None]) for each in self.densities])

    def taken(self, order: Ints) -> "Densities":
        return Densities(tuple(self.densities[index] for index in order))


@dataclass(frozen=True, eq=False)
class Slices:
    """What thresholds imply: each region has its own part of the histogram and no more."""

    histogram: Histogram
    rule: LevelRule
    shares: Floats

    def log_densities(self, values: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.over_grey(values[0]))

    def over_grey(self, levels: Floats) -> Floats:
        histogram = self.histogram
        low, span = histogram.levels[0] - histogram.step / 2, np.ptp(histogram.levels)
        width = histogram.step * max(1, np.ceil(span / histogram.step / 256))
        masses = np.bincount(((histogram.levels - low) // width).astype(np.intp), histogram.counts)
        bars = ((levels - low) // width).clip(-1, len(masses)).astype(np.intp)
        density = np.append(masses, 0)[bars] / (masses.sum() * width)
        is_own = self.rule.apply(levels) == np.arange(len(self.shares))[:, None]
        return is_own * density / np.where(self.shares, self.shares, 1)[:, None]

    def taken(self, order: Ints) -> "Slices":
        regions = np.argsort(order).astype(np.uint8)[self.rule.regions]
        return Slices(self.histogram, replace(self.rule, regions=regions), self.shares[order])


@dataclass(frozen=True, eq=False)
class Blend:
    """Region k has `first` with weight 1 - shares[k], and `second` with the rest."""

    first: Marginals
    second: Marginals
    shares: Floats

    def log_densities(self, values: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            kept, added = np.log([1 - self.shares, self.shares])[:, :, None]
        return np.logaddexp(
            kept + self.first.log_densities(values), added + self.second.log_densities(values)
        )

    def over_grey(self, levels: Floats) -> Floats:
        shares = self.shares[:, None]
        return (1 - shares) * self.first.over_grey(levels) + shares * self.second.over_grey(levels)

    def taken(self, order: Ints) -> "Blend":
        return Blend(self.first.taken(order), self.second.taken(order), self.shares[order])


def _of_luma(density: Density) -> Density:
    if density.n_features == 1:
        return density
    if isinstance(density, Mixture):
        return Mixture(density.weights, [_of_luma(part) for part in density.components])
    weights = band_weights(density.n_features)
    return Gaussian(density.mean @ weights, weights @ density.cov @ weights)


def learned_tables(bins: Bins, counts: Floats | Ints, least_bandwidth: float) -> Tables:
    """Kernel estimates from counts [regions, N_BINS], with Silverman's bandwidth.

    A hundredth of each is a Laplacian, so that a level never seen goes to a nearby region.
    """
    places, logs = np.arange(N_BINS), []
    for row in counts + 1e-12:
        total = row.sum()
        lower, median, upper = np.searchsorted(row.cumsum(), total * np.array([0.25, 0.5, 0.75]))
        distances = np.abs(places - median)
        scale = row @ distances / total
        spread = min(1.25 * scale, (upper - lower) / 1.35)
        bandwidth = max(0.9 * spread * max(total, 1) ** -0.2, least_bandwidth / bins.step, 0.5)
        bulk = gaussian_filter1d(row / total, min(bandwidth, N_BINS / 8), mode="reflect")
        tail = -distances / (scale + bandwidth)
        tail += np.log(_TAIL_SHARE / np.exp(tail).sum())
        with np.errstate(divide="ignore"):
            logs.append(np.logaddexp(np.log((1 - _TAIL_SHARE) * bulk), tail))
    return Tables(bins, np.array(logs) - np.log(bins.step))


def learned_gaussians(
    values: Floats, weights: Floats, least_sd: float, pooled: float = 0
) -> Densities:
    """From `values` [bands, n] and `weights` [regions, n]. `pooled` of each cov is shared."""
    weights = weights + 1e-12
    sizes = weights.sum(axis=1)
    means = np.einsum("kn,bn->kb", weights, values) / sizes[:, None]
    deviations = values - means[:, :, None]
    scatters = (deviations * weights[:, None]) @ deviations.swapaxes(1, 2)
    shared = pooled * scatters.sum(axis=0) / sizes.sum()
    covs = (1 - pooled) * scatters / sizes[:, None, None] + shared
    covs = floored(covs, np.full(len(values), least_sd**2))
    return Densities(
        tuple(Gaussian(mean, (cov + cov.T) / 2) for mean, cov in zip(means, covs, strict=True))
    )


def least_sd_of(values: Floats) -> float:
    """Half the step between the values [bands, n], within 1/2000 and 1/200 of their range."""
    some = np.unique(
        np.r_[values[:, :: 1 + values.shape[1] // 5000].ravel(), values.min(), values.max()]
    )
    gaps, span = np.diff(some), np.ptp(some) - sum(length for _, length in _empty_stretches(some))
    return float(np.clip(gaps.min(initial=span) / 2, span / 2000, span / 200)) or 1.0
