"""Runs of EM on the lesson's points: where they start, and how high they end."""

from functools import partial
from itertools import combinations, product

import numpy as np

from chanviz.engine.params import ParameterError
from chanviz.lessons.mixtures.params import (
    MOST_POINTS,
    MOST_STEPS,
    N_RANDOM_STARTS,
    USUAL_WIDTH,
    Params,
)
from chanviz.lessons.mixtures.points import Points
from chanviz.maths.arrays import Floats
from chanviz.maths.mixture.em import Estimate, Family, Observations, em_steps, observations
from chanviz.maths.mixture.model import bic, n_free_parameters
from chanviz.maths.mixture.search import Fit, Search, climbed
from chanviz.maths.mixture.start import clustered_start, moments
from chanviz.maths.reprs import counted

TOLERANCE = 1e-5  # nats a point

# Starts are compared on so many rows. The winners go on with more, and end on all.
_MOST_SEARCHED, _MOST_REFINED = 4000, 100_000


class Run:
    """EM's start and steps, with the log-likelihood of each in nats a point; `end` is the last."""

    def __init__(
        self, data: Observations, start: Estimate, family: Family, is_long: bool = False
    ) -> None:
        limits = (TOLERANCE / 100, 2 * MOST_STEPS) if is_long else (TOLERANCE, MOST_STEPS)
        steps = list(em_steps(data, start, family, *limits))
        self.estimates = [estimate for estimate, _ in steps]
        self.log_likelihoods = np.array([score for _, score in steps])
        self.data, self.n_steps = data, len(steps) - 1
        self.end = float(self.log_likelihoods[-1])
        self.has_converged = bool(self.end - self.log_likelihoods[-2] < TOLERANCE)


def _start_at(points: Points, means: Floats, width: float) -> Estimate:
    """Equal weights, and standard deviations of `width` times the data's."""
    cov, size = np.diag(width**2 * points.variances), len(means)
    return Estimate(np.full(size, 1 / size), points.lifted(means), np.tile(cov, (size, 1, 1)))


def run_from(
    points: Points, means: tuple[float, ...], width: float, family: Family, is_draft: bool
) -> Run:
    """On all rows. Only while a start is dragged does a sample stand for many."""
    start = means, width, family
    if run := points.last_run.get(start):
        return run
    if is_draft and len(points.rows) > MOST_POINTS:
        return _run(points, *start, points.derived(Points.thinned, family, MOST_POINTS))
    run = points.derived(_run, *start, points.data[family])
    points.last_run = {start: run}
    return run


def _run(
    points: Points, means: tuple[float, ...], width: float, family: Family, data: Observations
) -> Run:
    return Run(data, _start_at(points, np.reshape(means, (-1, len(points.low))), width), family)


def placed_means(params: Params) -> Floats:
    """The starts that the viewer placed: [n, 1] if that was on the line, or else [n, 2]."""
    n_placed, n_given = params.n_placed or params.n_components, len(params.means)
    if n_given not in (n_placed, 2 * n_placed):
        wanted = f"one or two numbers for each of {counted(n_placed, 'component')}"
        raise ParameterError("means", f"means must be {wanted}; got {counted(n_given, 'number')}.")
    return np.reshape(params.means, (n_placed, -1))


def starting_means(params: Params, points: Points, family: Family) -> Floats:
    """What the viewer has not placed, a further component or a y, comes from the rough start."""
    size = params.n_components
    if size > points.n_distinct:
        message = f"at most {points.n_distinct}, the number of distinct points; got {size}"
        raise ParameterError("n_components", f"n_components must be {message}.")
    if params.start == "unlucky" and not params.means:
        return points.derived(_unlucky_means, size, family)
    means = _rough_means(points, size)
    if params.means:
        placed = placed_means(params)[:size, : len(points.low)]
        means[: len(placed), : placed.shape[1]] = placed
    if (np.abs(means - (points.low + points.high) / 2) > points.high - points.low).any():
        raise ParameterError("means", "means must lie in or near the range of the data.")
    return means


def _rough_means(points: Points, n_components: int) -> Floats:
    """Evenly from left to right, and in the plane alternately high and low."""
    index = np.arange(n_components)
    shares = np.column_stack([0.1 + 0.6 * (index + 0.5) / n_components, 0.8 - 0.6 * (index % 2)])
    return points.low + shares[:, : len(points.low)] * (points.high - points.low)


def _unlucky_means(points: Points, n_components: int, family: Family) -> Floats:
    """Of several starts at random nodes of a grid over the data, the one that ends lowest.

    These runs go on for longer than usual, so that a plateau does not pass for an optimum.
    """
    rng, n_features = np.random.default_rng(0), len(points.low)
    data = points.thinned(family, MOST_POINTS)
    shares = np.array(list(product(np.linspace(0.15, 0.85, 8 // n_features), repeat=n_features)))
    nodes = points.low + shares * (points.high - points.low)

    def end(means: Floats) -> float:
        start = _start_at(points, means, USUAL_WIDTH)
        return Run(data, start, family, is_long=True).end

    choices = (rng.choice(len(nodes), n_components, replace=False) for _ in range(N_RANDOM_STARTS))
    return min((nodes[np.sort(choice)] for choice in choices), key=end)


def best_heights(points: Points, family: Family) -> Floats:
    """For 1, 2, ... components, the log-likelihood a point of the best of several starts."""
    data, sample = points.data[family], points.thinned(family, _MOST_SEARCHED)
    if sample is data:
        fits = Search(data, points.plain, family, len(points.rows)).best_fits(points.n_distinct)
    else:
        plain = observations(sample.columns.T, sample.shares, sample.floor)
        fits = Search(sample, plain, family, _MOST_SEARCHED).best_fits(points.n_distinct)
        more = points.thinned(family, _MOST_REFINED)
        fits = _refined(more, fits, family)
        if more is not data:
            fits = [climbed(data, fit.estimate, family, TOLERANCE, MOST_STEPS) for fit in fits]
    return np.array([fit.log_likelihood for fit in fits])


def _refined(data: Observations, fits: list[Fit], family: Family) -> list[Fit]:
    """The fits to a sample, carried on with more rows.

    More rows can show a group that the sample hid, and only a larger mixture may find it. So each
    fit also competes with the next larger one, with two of its components merged.
    """
    climb = partial(climbed, data, family=family, tolerance=TOLERANCE)
    fits = [climb(fit.estimate, most_steps=MOST_STEPS) for fit in fits]
    for index in reversed(range(1, len(fits) - 1)):
        rival = climb(_merged(fits[index + 1].estimate), most_steps=1)
        if rival.log_likelihood > fits[index].log_likelihood:
            fits[index] = climb(rival.estimate, most_steps=MOST_STEPS)
    return fits


def _merged(estimate: Estimate) -> Estimate:
    """With the two components as one that lose least by it, by Runnalls' bound (2007)."""
    weights, means, covs = estimate

    def with_one_for(pair: tuple[int, int]) -> Estimate:
        own = list(pair)
        mean, spread = moments(means[own].T, weights[own])
        one = weights[own].sum(), mean, spread + np.average(covs[own], axis=0, weights=weights[own])
        parts = zip(estimate, one, strict=True)
        return Estimate(*(np.array([*np.delete(old, own, axis=0), new]) for old, new in parts))

    merged = map(with_one_for, combinations(range(len(weights)), 2))
    return min(merged, key=lambda each: each.weights @ np.linalg.slogdet(each.covs)[1])


def bics_of(points: Points, heights: Floats) -> Floats:
    """The BIC for 1, 2, ... components, from their log-likelihoods a point."""
    n_rows, n_features = points.rows.shape
    sizes = (n_free_parameters(size, n_features) for size in range(1, len(heights) + 1))
    return np.array([bic(n_rows * h, size, n_rows) for h, size in zip(heights, sizes, strict=True)])


def k_means_height(points: Points, n_components: int, family: Family) -> float:
    return Run(points.data[family], clustered_start(points.plain, n_components), family).end
