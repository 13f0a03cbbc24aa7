"""The best of several starts of EM. They are the same every time, whatever the features' units.

A mixture grows by one component at a time. Every start takes a few steps, and only the most
promising ones go on.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chanviz.maths.arrays import Bools, Floats
from chanviz.maths.gaussian_kernel import log_density, log_peak
from chanviz.maths.mixture.em import Estimate, Family, Observations, em_steps, floored, observations
from chanviz.maths.mixture.start import clustered_start, estimate_of, moments
from chanviz.maths.quantiles import weighted_quantile

SAME_HEIGHT = 1e-3  # nats a row; ends that differ by less count as one optimum

_TOLERANCE = 1e-5
_FIRST_STEPS, _SECOND_STEPS, _LAST_STEPS = 5, 20, 150
_MOST_POINTS = 2000
_N_KEPT, _N_FINISHED = 5, 2
_N_TRIED = 32  # directions of a cut, or centres of a ball


class Fit(NamedTuple):
    estimate: Estimate
    log_likelihood: float


def climbed(
    data: Observations, start: Estimate, family: Family, tolerance: float, most_steps: int
) -> Fit:
    *_, last = em_steps(data, start, family, tolerance, most_steps)
    return Fit(*last)


def needles(estimate: Estimate, n_rows: float) -> Bools:
    """Which components own too few rows to tell their width: under twice the fewest possible."""
    return n_rows * estimate.weights < 2 * (estimate.means.shape[1] + 1)


@dataclass(frozen=True, eq=False)
class Search:
    """A search on `data`. `plain` is the same without intervals, and gives the k-means start."""

    data: Observations
    plain: Observations
    family: Family
    n_rows: float

    def best_fits(self, most_components: int) -> list[Fit]:
        """The best fit found for 1, 2, ... components."""
        data, fits = self.data, list[Fit]()
        for size in range(1, most_components + 1):
            others = [*_splits(data, fits[-1].estimate), *_slices(data, size)] if fits else []
            fits.append(self._winner(clustered_start(self.plain, size), others))
        return fits

    def best_start(self, n_components: int) -> Estimate:
        """The last of `best_fits`. Of many points, only a fixed random sample is searched."""
        data, search = self.data, self
        if len(data.shares) > _MOST_POINTS:
            counts = np.random.default_rng(0).multinomial(_MOST_POINTS, data.shares).astype(float)
            sample = observations(data.columns.T[counts > 0], counts[counts > 0], data.floor)
            if np.unique(sample.columns, axis=1).shape[1] >= n_components:
                search = Search(sample, sample, self.family, min(self.n_rows, _MOST_POINTS))
        return search.best_fits(n_components)[-1].estimate

    def merit(self, fit: Fit) -> float:
        """The log-likelihood a row, in which what needles gain by being narrow counts as a loss.

        Otherwise the best of many starts would pass through a few rows that line up by chance.
        A far outlier still keeps its own component.
        """
        weights, means, covs = fit.estimate
        is_needle = needles(fit.estimate, self.n_rows)
        if not is_needle.any():
            return fit.log_likelihood
        widened = np.where(is_needle[:, None, None], np.einsum("k,kde->de", weights, covs), covs)
        blunt = self._advanced(Estimate(weights, means, widened), 0).log_likelihood
        return blunt - abs(fit.log_likelihood - blunt)

    def _advanced(self, start: Estimate, n_steps: int) -> Fit:
        return climbed(self.data, start, self.family, _TOLERANCE, n_steps)

    def _winner(self, first: Estimate, others: list[Estimate]) -> Fit:
        fits = [self._advanced(start, _FIRST_STEPS) for start in others]
        fits.sort(key=self.merit, reverse=True)
        fits[:_N_KEPT] = [self._advanced(fit.estimate, _SECOND_STEPS) for fit in fits[:_N_KEPT]]
        fits.sort(key=self.merit, reverse=True)
        best = self._advanced(first, _LAST_STEPS)
        for rank, fit in enumerate(fits):
            # A run loses merit if it ends as a needle, and then later ones get their turn.
            if rank >= _N_FINISHED and self.merit(fit) <= self.merit(best):
                break
            best = max(best, self._advanced(fit.estimate, _LAST_STEPS), key=self.merit)
        return best


def _splits(data: Observations, estimate: Estimate) -> Iterator[Estimate]:
    """Each component in turn as two: narrow and wide, its densest part and the rest, or cut."""
    weights, means, covs = estimate
    roots = np.linalg.cholesky(covs)
    whitened = np.linalg.inv(roots) @ (data.columns - means[:, :, None])
    log_peaks = np.log(weights) + log_peak(roots.diagonal(axis1=1, axis2=2))
    owners = log_density(whitened, log_peaks[:, None]).argmax(axis=0)
    for index, (mean, cov) in enumerate(zip(means, covs, strict=True)):
        pairs = [Estimate(np.full(2, 0.5), np.array([mean, mean]), np.array([cov / 5, 1.8 * cov]))]
        columns, shares = data.columns[:, owners == index], data.shares[owners == index]
        if len(shares) > 1:
            is_core = _densest_tenth(whitened[index][:, owners == index], shares)
            pairs.append(estimate_of(columns, shares, is_core.astype(np.intp)))
            along, cut = _best_cut(columns, shares, data.floor)
            pairs.append(estimate_of(columns, shares, (along > cut).astype(np.intp)))
        others = [np.delete(part, index, axis=0) for part in estimate]
        for pair in pairs:
            if len(pair.weights) == 2:
                halves = pair._replace(weights=weights[index] * pair.weights)
                yield Estimate(*map(np.concatenate, zip(others, halves, strict=True)))


def _densest_tenth(whitened: Floats, shares: Floats) -> Bools:
    """The points in the smallest ball, about one of a few points, that holds a tenth of them."""
    below = shares.cumsum()
    tried = np.searchsorted(below, below[-1] * (np.arange(_N_TRIED) + 0.5) / _N_TRIED)
    lengths = (whitened**2).sum(axis=0)
    distances = lengths + lengths[tried, None] - 2 * whitened[:, tried].T @ whitened
    radii = weighted_quantile(distances, shares, 0.1)
    return distances[radii.argmin()] <= radii.min()


def _slices(data: Observations, size: int) -> Iterator[Estimate]:
    """Equal shares of all the data, parallel to its best cut."""
    order = np.argsort(_best_cut(data.columns, data.shares, data.floor)[0], kind="stable")
    shares = data.shares[order]
    slices = np.minimum(size * (shares.cumsum() - shares / 2), size - 1).astype(np.intp)
    start = estimate_of(data.columns[:, order], shares, slices)
    if len(start.weights) == size:
        yield start


def _best_cut(columns: Floats, shares: Floats, floor: Floats) -> tuple[Floats, float]:
    """The points along the direction in which they best form two Gaussians, and where to cut.

    The points are whitened first, so long clusters count no more than round ones. The criterion
    is Kittler and Illingworth's minimum error, which allows unequal sizes and widths.
    """
    shares = shares / shares.sum() + 1e-9 / len(shares)
    mean, cov = moments(columns, shares)
    root = np.linalg.cholesky(floored(cov[None], floor)[0])
    whitened: Floats = np.linalg.inv(root) @ (columns - mean[:, None])
    along = _directions(whitened, shares) @ whitened
    order = np.argsort(along, axis=1)
    rising, weights = np.take_along_axis(along, order, axis=1), shares[order]
    terms = np.array([weights, weights * rising, weights * rising**2])
    below, above = terms.cumsum(axis=2)[..., :-1], terms[..., ::-1].cumsum(axis=2)[..., -2::-1]
    cost = np.zeros(below.shape[1:])
    for share, first, second in (below, above):
        # A side with few points is widened, or one point alone would win.
        widening = 1 / np.maximum(share * len(shares), 1) ** 2
        variance = np.maximum(second / share - (first / share) ** 2, 0) + widening
        cost += share * np.log(variance / share**2)
    direction, last = np.unravel_index(cost.argmin(), cost.shape)
    return along[direction], rising[direction, last]


def _directions(whitened: Floats, shares: Floats) -> Floats:
    """Unit vectors: all around in the plane, or else those of extreme kurtosis and skewness."""
    if len(whitened) == 1:
        return np.ones((1, 1))
    if len(whitened) == 2:
        angles = np.linspace(0, np.pi, _N_TRIED, endpoint=False)
        return np.column_stack([np.cos(angles), np.sin(angles)])
    weighted = whitened * shares * (whitened**2).sum(axis=0)
    skew = np.linalg.qr(weighted.sum(axis=1, keepdims=True))[0]
    return np.hstack([np.linalg.eigh(weighted @ whitened.T)[1], skew, np.eye(len(whitened))]).T
