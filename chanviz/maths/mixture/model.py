"""Finite mixtures of densities, and fitting them by expectation-maximisation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from chanviz.maths.arrays import Floats, as_finite, at_points, read_only, require_whole
from chanviz.maths.bayes import bayes_rule
from chanviz.maths.densities import Density, Gaussian, Laplace
from chanviz.maths.mixture.em import (
    Estimate,
    Family,
    Observations,
    em_steps,
    floored,
    observations,
    with_floor_for,
)
from chanviz.maths.mixture.grid import as_centres, as_intervals, grid_steps
from chanviz.maths.mixture.search import SAME_HEIGHT, Search, climbed
from chanviz.maths.mixture.start import clustered_start, nested_start
from chanviz.maths.plots import PlotlyFigure, plotted
from chanviz.maths.reprs import brief, counted, table

TOLERANCE = 1e-6
MOST_STEPS = 500


@dataclass(frozen=True, eq=False, init=False)
class Mixture(Density):
    """The density sum_k weights[k] components[k](x).

    Parameters
    ----------
    weights : array [K]
        They sum to 1.
    components : sequence of Gaussian, Laplace or Mixture
        All on the same number of features.

    Attributes
    ----------
    mean : array [d]
    cov : array [d, d]
        Those of the whole mixture.

    Examples
    --------
    >>> import chanviz as cv
    >>> cv.Mixture([0.3, 0.7], [cv.Gaussian(0, 1), cv.Laplace(4, 2)])
    Mixture of 2 components
      weight  density
      0.3     Gaussian(mean=0, cov=1)
      0.7     Laplace(loc=4, scale=2)
    """

    weights: Floats
    components: tuple[Density, ...]

    def __init__(self, weights: ArrayLike, components: Sequence[Density]) -> None:
        parts = tuple(components) if np.iterable(components) else ()
        if not parts or not all(isinstance(part, Density) for part in parts):
            raise ValueError("components must be one or more densities, such as Gaussians")
        if len({part.n_features for part in parts}) > 1:
            raise ValueError("components must all have the same number of features")
        shares = as_finite("weights", weights)
        if shares.shape != (len(parts),) or shares.min() < 0 or abs(shares.sum() - 1) > 1e-6:
            raise ValueError(f"weights must be {len(parts)} numbers from 0 to 1 that sum to 1")
        shares, means = shares / shares.sum(), np.array([part.mean for part in parts])
        offsets = means - shares @ means
        within = np.einsum("k,kde->de", shares, [part.cov for part in parts])
        object.__setattr__(self, "weights", read_only(shares))
        object.__setattr__(self, "components", parts)
        object.__setattr__(self, "mean", read_only(shares @ means))
        object.__setattr__(self, "cov", read_only(within + (offsets.T * shares) @ offsets))

    def __repr__(self) -> str:
        parts = zip(self.weights, self.components, strict=True)
        rows = [(brief(weight), one_line(part)) for weight, part in parts]
        return table(one_line(self), ("weight", "density"), rows)

    @property
    def means(self) -> Floats:
        """The components' means: [K] on one feature, otherwise [K, d]."""
        return self._per_feature([part.mean for part in self.components])

    @property
    def variances(self) -> Floats:
        """The components' variances: [K] on one feature, otherwise [K, d]."""
        return self._per_feature([np.diag(part.cov) for part in self.components])

    def log_joint(self, x: ArrayLike) -> Floats:
        """ln(weight x component density), [..., K] for x [..., d]."""
        return at_points(x, self.n_features, self._log_joint_of, shape=self.weights.shape)

    def responsibilities(self, x: ArrayLike) -> Floats:
        """The posterior of the component that made each point.

        Parameters
        ----------
        x : array [..., d]
            On one feature, also a number or plain values [n].

        Returns
        -------
        array [..., K]

        Examples
        --------
        >>> mixture = cv.Mixture([0.5, 0.5], [cv.Gaussian(0, 1), cv.Gaussian(4, 1)])
        >>> mixture.responsibilities([2, 3]).round(3).tolist()
        [[0.5, 0.5], [0.018, 0.982]]
        """
        return bayes_rule(self.log_joint(x))[0]

    def plot(self, *, dark: bool = False) -> PlotlyFigure:
        """The weighted components and their sum; on two features, their ellipses and regions.

        Parameters
        ----------
        dark : bool
            Draw for a dark page.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> mixture = cv.Mixture([0.5, 0.5], [cv.Gaussian(0, 1), cv.Gaussian(4, 1)])
        >>> figure = mixture.plot()
        """
        return plotted("mixture", self, dark=dark)

    def logpdf_of_columns(self, columns: Floats) -> Floats:
        return bayes_rule(self._log_joint_of(columns))[1]

    def _cdf(self, levels: Floats) -> Floats:
        return np.tensordot(self.weights, [part.cdf(levels) for part in self.components], axes=1)

    def _draws(self, n: int, rng: np.random.Generator) -> Floats:
        sizes = zip(self.components, rng.multinomial(n, self.weights), strict=True)
        return rng.permutation(np.vstack([part.sample(size, rng) for part, size in sizes]))

    def _log_joint_of(self, columns: Floats) -> Floats:
        values = np.array([part.logpdf_of_columns(columns) for part in self.components])
        with np.errstate(divide="ignore"):
            return values.T + np.log(self.weights)

    def _per_feature(self, rows: list[Floats]) -> Floats:
        return np.array(rows)[:, 0] if self.n_features == 1 else np.array(rows)


def one_line(density: Density) -> str:
    """A density, for a row of a table."""
    if isinstance(density, Mixture):
        return f"Mixture of {counted(len(density.components), 'component')}"
    return repr(density)


def fit_mixture(
    x: ArrayLike,
    n_components: int,
    family: Family = "gaussian",
    *,
    sample_weight: ArrayLike | None = None,
    start: Mixture | None = None,
    fixed_locations: ArrayLike | None = None,
    min_variance: ArrayLike | None = None,
    tolerance: float = TOLERANCE,
    most_steps: int = MOST_STEPS,
    search: bool = True,
) -> Mixture:
    """The likeliest mixture that EM finds, from several starts.

    The result is the same every time. Rounded values count as intervals in the search.

    Parameters
    ----------
    x : array [n] or [n, d]
    n_components : int
    family : "gaussian" or "laplace"
        Gaussians have full covariances. Laplace components take one feature.
    sample_weight : array [n], optional
        How often each row counts, so a histogram is its levels with their counts.
    start : Mixture, optional
        The one place where EM begins; its order is kept. Without it, the components come in
        rising order of their first mean.
    fixed_locations : float or array, optional
        Holds the means there: one number, or one location for each component. Without `start`,
        components at one place come narrowest first.
    min_variance : float or array [d], optional
        By default the variance of rounding to the step between the values (pi times that for
        "laplace", which then peaks as high), so that nothing collapses onto a repeated value.
    tolerance : float
        EM ends when a step gains fewer nats per row.
    most_steps : int
        It also ends after so many steps.
    search : bool
        False asks for a quick fit: one run from k-means clusters, on the values as points. With
        `start` or `fixed_locations` there is always one run.

    Returns
    -------
    Mixture

    Examples
    --------
    >>> import chanviz as cv
    >>> mixture = cv.fit_mixture([0.9, 1.02, 1.08, 4.7, 5.01, 5.29], 2)
    >>> mixture.weights.round(2), mixture.means.round(2)
    (array([0.5, 0.5]), array([1., 5.]))
    """
    if family not in get_args(Family):
        raise ValueError(f"family must be one of {get_args(Family)}; got {family!r}")
    require_whole("n_components", n_components, 1)
    require_whole("most_steps", most_steps, 0)
    if not isinstance(tolerance, int | float | np.floating) or np.isnan(tolerance):
        raise ValueError(f"tolerance must be a number; got {tolerance!r}")
    if not isinstance(search, bool | np.bool_):
        raise ValueError(f"search must be True or False; got {search!r}")
    rows, counts = _checked_rows(x, sample_weight)
    n_features = rows.shape[1]
    floor = None if min_variance is None else _checked_floor(min_variance, n_features)
    data = observations(rows, counts, floor)
    data = with_floor_for(family, data) if floor is None else data
    if family == "laplace" and n_features > 1:
        raise ValueError(f"family 'laplace' takes one feature; x has {n_features}")

    given = None if start is None else _checked_start(start, n_components, n_features)
    if fixed_locations is None:
        _require_distinct(data, n_components)
        first = given or clustered_start(data, n_components)
    else:
        locations = _checked_locations(fixed_locations, n_components, n_features)
        first = given._replace(means=locations) if given else nested_start(data, locations)

    if search and start is None and fixed_locations is None and n_components > 1:
        steps = grid_steps(rows, counts) if floor is None else np.zeros(n_features)
        rounded = as_intervals(rows, counts, steps, family) if steps.any() else data
        starts = Search(rounded, data, family, max(counts.sum(), len(counts)))
        last = _searched(starts, first, steps, tolerance, most_steps)
    else:
        *_, (last, _) = em_steps(
            data, first, family, tolerance, most_steps, fixed_locations is None
        )
    if start is None and (fixed_locations is None or (last.means == last.means[0]).all()):
        last = in_rising_order(last)
    return mixture_of(last, family)


def _searched(
    search: Search, first: Estimate, steps: Floats, tolerance: float, most_steps: int
) -> Estimate:
    """The end of the run from `first`, unless the search finds a clearly better one."""
    data, plain, family, n_rows = search.data, search.plain, search.family, search.n_rows
    n_components, n_features = first.means.shape
    climb = partial(climbed, family=family, tolerance=tolerance, most_steps=most_steps)
    if not _has_distinct(plain, n_components + 1):  # each value has a component of its own
        return climb(plain, first).estimate
    usual, found = climb(data, first), climb(data, search.best_start(n_components))
    best = found if search.merit(found) > search.merit(usual) + SAME_HEIGHT else usual
    if not steps.any():
        return best.estimate

    # The result is a density for the values as recorded, so it should have no needless spikes.
    if data.cells is not None:
        smooth = climb(as_centres(plain, steps, family), best.estimate).estimate
        gain = n_rows * (best.log_likelihood - climb(data, smooth, most_steps=0).log_likelihood)
        are_spikes_needless = bic(gain, n_free_parameters(1, n_features) + 1, n_rows) > 0
        if are_spikes_needless:
            return smooth
    elif np.array_equal(floored(best.estimate.covs, 1.01 * data.floor), best.estimate.covs):
        return best.estimate
    return climb(plain, best.estimate, most_steps=1).estimate  # the moments of each one's own rows


def in_rising_order(estimate: Estimate) -> Estimate:
    """By the first feature's mean, then by its variance."""
    order = np.lexsort((estimate.covs[:, 0, 0], estimate.means[:, 0]))
    return Estimate(*(part[order] for part in estimate))


def mixture_of(estimate: Estimate, family: Family) -> Mixture:
    components = [
        Gaussian(mean, (cov + cov.T) / 2)
        if family == "gaussian"
        else Laplace(mean.item(), np.sqrt(cov.item() / 2))
        for mean, cov in zip(estimate.means, estimate.covs, strict=True)
    ]
    return Mixture(estimate.weights, components)


def n_free_parameters(n_components: int, n_features: int) -> int:
    """Weights that sum to 1, and a mean and a full covariance for each component."""
    return n_components * (1 + n_features + n_features * (n_features + 1) // 2) - 1


def bic(log_likelihood: float, n_parameters: int, n_rows: float) -> float:
    """Schwarz's criterion, p ln n - 2 ln L, from the total log-likelihood. Lower is better."""
    return float(n_parameters * np.log(n_rows) - 2 * log_likelihood)


def _checked_rows(x: ArrayLike, sample_weight: ArrayLike | None) -> tuple[Floats, Floats]:
    given = as_finite("x", x)
    rows = given[:, None] if given.ndim == 1 else given
    if rows.ndim != 2 or rows.size == 0:
        raise ValueError(f"x must have shape [n_rows] or [n_rows, n_features]; got {given.shape}")
    n_rows = len(rows)
    weights = np.ones(n_rows)
    if sample_weight is not None:
        weights = as_finite("sample_weight", sample_weight)
        if weights.shape != (n_rows,) or weights.min() < 0 or weights.max() == 0:
            raise ValueError(f"sample_weight must be {n_rows} numbers of at least 0, not all 0")
        rows, weights = rows[weights > 0], weights[weights > 0]
    return rows, weights


def _checked_floor(min_variance: ArrayLike, n_features: int) -> Floats:
    floor = as_finite("min_variance", min_variance)
    if floor.shape not in ((), (n_features,)) or floor.min() <= 0:
        raise ValueError("min_variance must be above 0: one number, or one for each feature")
    return np.broadcast_to(floor, n_features)


def _has_distinct(data: Observations, n_points: int) -> bool:
    if len(np.unique(data.columns[0, : 100 * n_points])) >= n_points:
        return True
    return bool(np.unique(data.columns, axis=1).shape[1] >= n_points)


def _require_distinct(data: Observations, n_components: int) -> None:
    if not _has_distinct(data, n_components):
        n_distinct = np.unique(data.columns, axis=1).shape[1]
        raise ValueError(
            f"n_components must be at most {n_distinct}, the number of distinct values in x; "
            f"got {n_components}"
        )


def _checked_locations(given: ArrayLike, n_components: int, n_features: int) -> Floats:
    locations = as_finite("fixed_locations", given)
    if n_features == 1 and locations.ndim == 1:
        locations = locations[:, None]
    if locations.shape not in ((), (n_components, n_features)):
        raise ValueError(
            f"fixed_locations must be one number, or a location for each of the {n_components} "
            f"components; got shape {np.shape(given)}"
        )
    return np.broadcast_to(locations, (n_components, n_features))


def _checked_start(start: Mixture, n_components: int, n_features: int) -> Estimate:
    shape = (len(start.components), start.n_features) if isinstance(start, Mixture) else None
    if shape != (n_components, n_features) or start.weights.min() == 0:
        raise ValueError(
            f"start must be a Mixture of {n_components} components on {n_features} features, "
            "with weights above 0"
        )
    means, covs = zip(*((part.mean, part.cov) for part in start.components), strict=True)
    return Estimate(start.weights, np.array(means), np.array(covs))
