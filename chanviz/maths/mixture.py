"""Gaussian mixtures on one feature, fitted to a histogram by expectation-maximisation."""

from dataclasses import dataclass

import numpy as np

from chanviz.maths.arrays import Floats, Ints, read_only
from chanviz.maths.bayes import bayes_rule
from chanviz.maths.histogram import Histogram


@dataclass(frozen=True, eq=False)
class LevelMixture:
    """sum_k weights[k] N(level; means[k], variances[k])."""

    weights: Floats
    means: Floats
    variances: Floats

    def log_joint(self, levels: Floats) -> Floats:
        """ln(weight x component density), [n, K] for levels [n]."""
        log_peaks = np.log(self.weights) - np.log(2 * np.pi * self.variances) / 2
        squares = (levels - self.means[:, None]) ** 2
        return (log_peaks[:, None] - squares / (2 * self.variances[:, None])).T


def variance_floor(histogram: Histogram) -> float:
    """The variance of rounding to the image's step. It keeps a component from collapsing."""
    span = histogram.levels[-1] - histogram.levels[0]
    return max(histogram.step, span * 1e-9) ** 2 / 12


def mixture_of_regions(histogram: Histogram, regions: Ints, n_regions: int) -> LevelMixture:
    """One component per region, with that region's share, mean and variance."""
    weights, means, variances = histogram.moments(regions, n_regions)
    return LevelMixture(weights, means, np.maximum(variances, variance_floor(histogram)))


def fit_levels(
    histogram: Histogram, start: LevelMixture, tolerance: float = 1e-5, most_steps: int = 500
) -> LevelMixture:
    """EM from `start`, until a step gains under `tolerance` nats a pixel. Darkest component first.

    A step costs levels x components, whatever the number of pixels.
    """
    levels, shares = histogram.levels, histogram.counts / histogram.counts.sum()
    floor = variance_floor(histogram)
    mixture, previous = start, -np.inf
    for _ in range(most_steps):
        responsibilities, log_evidence = bayes_rule(mixture.log_joint(levels))
        log_likelihood = shares @ log_evidence
        if log_likelihood - previous < tolerance:
            break
        previous = log_likelihood
        owned = responsibilities.T * shares
        weights = np.maximum(owned.sum(axis=1), np.finfo(float).tiny)
        means = owned @ levels / weights
        variances = (owned * (levels - means[:, None]) ** 2).sum(axis=1) / weights
        mixture = LevelMixture(weights, means, np.maximum(variances, floor))
    order = np.argsort(mixture.means)
    parts = mixture.weights, mixture.means, mixture.variances
    return LevelMixture(*(read_only(part[order]) for part in parts))
