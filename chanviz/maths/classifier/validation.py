"""Cross-validation of Gaussian rules, with any selection or projection fitted inside each fold.

The rows are summed up once, by fold and class. Each training set's moments follow from those sums.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator

import numpy as np

from chanviz.maths.arrays import Floats, Ints, blocks
from chanviz.maths.classifier.fitting import (
    Covariance,
    Estimator,
    covs_and_ridge,
    stratified_folds,
)
from chanviz.maths.classifier.moments import ClassMoments
from chanviz.maths.classifier.projections import Projection
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.maths.densities import is_positive_definite
from chanviz.maths.gaussian_kernel import bell_area, log_density

N_FOLDS = 10
LEAST_ROWS = 3  # in a class, so that two remain for its covariance

Reduction = Callable[[ClassMoments], Projection]

_NUMBERS_AT_ONCE = 200_000


class CrossValidation:
    """Stratified folds of rows [n, d], whose classes `true` [n] are 0, 1, ... with none empty.

    Each fold is judged by the densities that `BayesClassifier.fit` gives for the other folds.
    `moments` are those of all rows.
    """

    def __init__(
        self,
        rows: Floats,
        true: Ints,
        covariance: Covariance = "full",
        estimator: Estimator = "unbiased",
    ) -> None:
        sizes = np.bincount(true)
        if len(sizes) < 2 or sizes.min() < LEAST_ROWS:
            raise ValueError(f"true must hold two or more classes of {LEAST_ROWS} or more rows")
        self._covariance, self._estimator = covariance, estimator
        self.folds = stratified_folds(true, N_FOLDS)
        cells = (self.folds * len(sizes) + true).astype(np.min_scalar_type(N_FOLDS * len(sizes)))
        self._order = np.argsort(cells, kind="stable")
        self._columns, self._true = rows.take(self._order, axis=0).T, true[self._order]
        self._edges = np.append(0, np.bincount(self.folds).cumsum())

        counts = np.bincount(cells)
        fold_of, class_of = np.divmod(np.flatnonzero(counts), len(sizes))
        parts = ClassMoments.of(np.split(self._columns, counts[counts > 0].cumsum()[:-1], axis=1))
        members = [np.flatnonzero(class_of == index) for index in range(len(sizes))]
        self.moments = parts.merged(members)
        self._training = [
            parts.merged([own[fold_of[own] != fold] for own in members])
            for fold in range(len(self._edges) - 1)
        ]

    def log_likelihoods(self, reduction: Reduction | None = None) -> Floats:
        """ln p(row | class) [n, K], under the fit that did not see the row."""
        found = np.empty((len(self.moments.sizes), len(self._true)))
        for fit, columns, held_out in self._fits(reduction):
            for block in blocks(len(held_out)):
                found[:, self._order[held_out[block]]] = fit.on_all(columns[:, block])
        return found.T

    def errors(self, reduction: Reduction, rule: BayesClassifier) -> Floats:
        """The error rate on the first 1, 2, ... features, with the priors and losses of `rule`."""
        with np.errstate(divide="ignore"):
            log_priors = np.log(rule.class_priors)[:, None, None]
        by_fold = []
        for fit, columns, held_out in self._fits(reduction):
            n_wrong, true = np.zeros(len(columns)), self._true[held_out]
            step = 1 + _NUMBERS_AT_ONCE // fit.means.size
            for block in (slice(start, start + step) for start in range(0, len(true), step)):
                log_joint = fit.on_first(columns[:, block])
                log_joint += log_priors
                decided = rule.decisions_from(np.moveaxis(log_joint, 0, -1))
                n_wrong += ((decided != true[block]) & (decided < rule.n_classes)).sum(axis=1)
            by_fold.append(n_wrong)
        n_features = min(map(len, by_fold))
        return np.sum([each[:n_features] for each in by_fold], axis=0) / len(self._true)

    def _fits(self, reduction: Reduction | None) -> Iterator[tuple["_Gaussians", Floats, Ints]]:
        """For each fold: the fit without it, its rows as that fit's features, and their places."""
        for moments, start, stop in zip(self._training, self._edges, self._edges[1:], strict=False):
            columns, seen = self._columns[:, start:stop], moments
            if reduction:
                projection = reduction(moments)
                columns = projection.directions.T @ (columns - projection.centre[:, None])
                seen = projection.of_moments(moments)
            fit = _Gaussians(seen, self._covariance, self._estimator)
            yield fit, columns, np.arange(start, stop)


class _Gaussians:
    """The classes' densities on the first m features, for every m.

    The Cholesky factor of a covariance begins with that of its first m features. So one whitening
    serves all m, and a log-density is a running sum over the features.
    """

    def __init__(self, moments: ClassMoments, covariance: Covariance, estimator: Estimator) -> None:
        covs, ridge = covs_and_ridge(moments, covariance, estimator)
        self.means = moments.means
        # For each class: on the features that need no ridge, and if there are more, on all.
        self._whiteners: list[list[Floats]] = []
        for cov in covs:
            n_regular = _n_regular(cov)
            parts = [cov[:n_regular, :n_regular]]
            if n_regular < len(cov):
                parts.append(cov + np.diag(ridge))
            self._whiteners.append([_whitener(part) for part in parts])

    def on_all(self, columns: Floats) -> Floats:
        """Log-densities [K, n] at columns [d, n]."""
        return np.array(
            [
                log_density(whitener @ (columns - mean[:, None]), _log_peaks(whitener).sum())
                for mean, (*_, whitener) in zip(self.means, self._whiteners, strict=True)
            ]
        )

    def on_first(self, columns: Floats) -> Floats:
        """Log-densities [K, d, n] on the first 1, 2, ... d features."""
        found = np.empty((len(self.means), *columns.shape))
        for own, mean, whiteners in zip(found, self.means, self._whiteners, strict=True):
            offsets = columns - mean[:, None]
            for whitener in reversed(whiteners):
                size = len(whitener)
                squares = np.square(whitener @ offsets[:size])
                np.matmul(-0.5 * np.tri(size), squares, out=own[:size])  # quicker than cumsum
                own[:size] += _log_peaks(whitener).cumsum()[:, None]
        return found


def _n_regular(cov: Floats) -> int:
    """How many of the first features have a covariance that is not singular."""
    if is_positive_definite(cov):
        return len(cov)
    sizes = range(1, len(cov))
    return bisect_left(sizes, True, key=lambda size: not is_positive_definite(cov[:size, :size]))


def _whitener(cov: Floats) -> Floats:
    scales = np.sqrt(np.diag(cov))
    return np.linalg.inv(np.linalg.cholesky(cov / np.outer(scales, scales))) / scales


def _log_peaks(whitener: Floats) -> Floats:
    """Each feature's term in the log-density at the mean."""
    return -np.log(bell_area(1 / np.diag(whitener)))
