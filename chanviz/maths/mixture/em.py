"""Expectation-maximisation on plain arrays (Dempster, Laird and Rubin, 1977).

Arguments are not checked here; `mixture.fit_mixture` is the public way in.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from chanviz.maths.arrays import Floats, Ints, blocks
from chanviz.maths.bayes import bayes_rule
from chanviz.maths.gaussian_kernel import log_density, log_peak

Family = Literal["gaussian", "laplace"]

_TINY = np.finfo(float).tiny


class Estimate(NamedTuple):
    """Weights [K], means [K, d] and covs [K, d, d]. A Laplace component's cov is 2 scale^2."""

    weights: Floats
    means: Floats
    covs: Floats


class Cells(NamedTuple):
    """Rounded data: each row is known only to lie at one of the points of its cell.

    `of_points` [n] gives each point's cell, and `shares` the rows in each cell. A cell of the usual
    size has `n_parts` points.
    """

    of_points: Ints
    shares: Floats
    n_parts: int


@dataclass(frozen=True, eq=False)
class Observations:
    """Points [d, n], rising if d is 1, with `shares` [n] that sum to 1.

    No component gets narrower, in any direction, than the variances `floor` [d].
    """

    columns: Floats
    shares: Floats
    floor: Floats
    cells: Cells | None = None


def observations(rows: Floats, weights: Floats, floor: Floats | None = None) -> Observations:
    """Rows [n, d] with weights above 0. On one feature, repeated values are counted once."""
    columns = np.ascontiguousarray(rows.T)
    if len(columns) == 1:
        order = np.argsort(columns[0])
        rising = columns[0, order]
        firsts = np.flatnonzero(np.diff(rising, prepend=-np.inf))
        columns, weights = rising[None, firsts], np.add.reduceat(weights[order], firsts)
    shares = weights / weights.max()
    return Observations(
        columns, shares / shares.sum(), rounding_variances(columns) if floor is None else floor
    )


def rounding_variances(columns: Floats) -> Floats:
    """For each feature, step^2 / 12: the variance of rounding to the step that its values show.

    The step is the 2nd percentile of the gaps between distinct values. It scales with the unit,
    and a small, tight cluster is not mistaken for rounding of a wide one.
    """
    finest = 1e-9 if len(columns) == 1 else 1e-5  # of the span; keeps covariances invertible
    steps = []
    for values in columns:
        gaps, least = np.diff(np.sort(values)), finest * np.ptp(values)
        gaps = gaps[gaps > 1e-3 * least]
        if not len(gaps):
            raise ValueError("x must vary in every feature, unless min_variance is given")
        rank = (len(gaps) - 1) // 50
        steps.append(max(np.partition(gaps, rank)[rank], least))
    return np.square(steps) / 12


def with_floor_for(family: Family, data: Observations) -> Observations:
    """Turns the rounding variance into a floor at which both families peak equally high.

    Otherwise the sharper Laplacian would profit from sitting on one rounded value.
    """
    return replace(data, floor=np.pi * data.floor) if family == "laplace" else data


def floored(covs: Floats, floor: Floats) -> Floats:
    """The likeliest covariances that are nowhere narrower than diag(floor), so EM still climbs."""
    if len(floor) == 1:
        return np.maximum(covs, floor)
    units = np.sqrt(floor) * np.sqrt(floor)[:, None]
    values, vectors = np.linalg.eigh(covs / units)
    if values.min() >= 1:
        return covs
    return covs + units * ((vectors * np.maximum(1 - values, 0)[:, None]) @ vectors.swapaxes(1, 2))


def em_steps(
    data: Observations,
    start: Estimate,
    family: Family,
    tolerance: float,
    most_steps: int,
    moves_means: bool = True,
) -> Iterator[tuple[Estimate, float]]:
    """The start and each step after it, with the log-likelihood in nats per observation.

    Ends after the first step that gains less than `tolerance`.
    """
    step = _gaussian_step if family == "gaussian" else _laplace_step
    estimate, previous = start._replace(covs=floored(start.covs, data.floor)), -np.inf
    for _ in range(most_steps + 1):
        log_likelihood, following = step(data, estimate, moves_means)
        yield estimate, log_likelihood
        if log_likelihood - previous < tolerance:
            return
        estimate, previous = following, log_likelihood


def _dot(first: Floats, second: Floats) -> float:
    """Not `@`: BLAS hands long vectors to threads, which stall for long on a busy machine."""
    return float(np.einsum("n,n", first, second))


def _weighed(data: Observations, block: slice, log_densities: Floats) -> tuple[float, Floats]:
    """The log-likelihood of a block of points, and their shares.

    A cell's likelihood is the mean density over it, and its rows are shared among its points in
    proportion to the density: the E-step for grouped data (McLachlan and Jones, 1988).
    """
    if data.cells is None:
        return _dot(data.shares[block], log_densities), data.shares[block]
    index, shares, n_parts = data.cells
    largest = np.full(len(shares), -np.inf)
    np.maximum.at(largest, index, log_densities)
    densities = np.exp(log_densities - largest[index])
    sums = np.bincount(index, densities)
    return _dot(shares, largest + np.log(sums / n_parts)), densities * (shares / sums)[index]


def _gaussian_step(data: Observations, now: Estimate, moves_means: bool) -> tuple[float, Estimate]:
    """One pass over the data. Moments are taken about the current means, which keeps digits."""
    n_components, n_features = now.means.shape
    if n_features == 1:
        diagonals = np.sqrt(now.covs[:, 0])
        whiteners, apply = 1 / diagonals[:, None], np.multiply
    else:
        roots = np.linalg.cholesky(now.covs)
        diagonals = roots.diagonal(axis1=1, axis2=2)
        whiteners, apply = np.linalg.inv(roots), np.matmul  # type: ignore[assignment]
    log_peaks = np.log(now.weights) + log_peak(diagonals)

    log_likelihood, weights = 0.0, np.full(n_components, _TINY)
    firsts, seconds = np.zeros((n_components, n_features, 1)), np.zeros(now.covs.shape)
    for block in blocks(len(data.shares)) if data.cells is None else [slice(None)]:
        deviations = data.columns[:, block] - now.means[:, :, None]
        log_joint = log_density(apply(whiteners, deviations), log_peaks[:, None])
        responsibilities, log_evidence = bayes_rule(log_joint.T)
        score, shares = _weighed(data, block, log_evidence)
        log_likelihood += score
        owned = responsibilities.T * shares
        weights += owned.sum(axis=1)
        weighted = deviations * owned[:, None]
        firsts += weighted.sum(axis=2, keepdims=True)
        if n_features == 1:
            seconds += np.einsum("kdn,ken->kde", weighted, deviations)
        else:
            seconds += weighted @ deviations.swapaxes(1, 2)

    means, covs = now.means, seconds / weights[:, None, None]
    if moves_means:
        shifts = firsts / weights[:, None, None]
        means, covs = means + shifts[:, :, 0], covs - shifts * shifts.swapaxes(1, 2)
    return log_likelihood, Estimate(weights, means, floored(covs, data.floor))


def _laplace_step(data: Observations, now: Estimate, moves_means: bool) -> tuple[float, Estimate]:
    """A location is a weighted median, and a scale the weighted mean distance from it."""
    (values,), means, scales = data.columns, now.means, np.sqrt(now.covs[:, 0] / 2)
    distances = np.abs(values - means)
    log_peaks = np.log(now.weights[:, None]) - np.log(2 * scales)
    responsibilities, log_evidence = bayes_rule((log_peaks - distances / scales).T)
    log_likelihood, shares = _weighed(data, slice(None), log_evidence)
    owned = responsibilities.T * shares
    weights = owned.sum(axis=1) + _TINY
    if moves_means:
        below = owned.cumsum(axis=1)
        half = (0.5 - 1e-12) * below[:, -1:]  # on a tie, rounding does not choose the median
        means = values[(below >= half).argmax(axis=1), None]
        distances = np.abs(values - means)
    scales = np.einsum("kn,kn->k", owned, distances) / weights
    covs = floored(2 * scales[:, None, None] ** 2, data.floor)
    return log_likelihood, Estimate(weights, means, covs)
