"""Query by example: distances between feature vectors, their fusion, and precision at k."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cholesky, solve_triangular

from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.dirichlet.comparison import measured

Divergence = Literal["plug-in", "kl", "symmetrised", "renyi", "bayes-factor"]

SHRINKAGE = 0.1


def within_class_cov(features: Floats, classes: Ints) -> Floats:
    """The pooled covariance of features [n, d] about their class means, shrunk to be invertible.

    (1 - s) S + s mean(diag S) I, with s = SHRINKAGE. A bin that is always empty makes S singular.
    """
    names, indices = np.unique(classes, return_inverse=True)
    means = np.array([features[classes == name].mean(axis=0) for name in names])
    residuals = features - means[indices]
    cov = residuals.T @ residuals / len(features)
    return (1 - SHRINKAGE) * cov + SHRINKAGE * np.diag(cov).mean() * np.eye(len(cov))


@dataclass(frozen=True, eq=False)
class Metric:
    """(x - m)' inv(cov) (x - m) from a query x to each item m, in units of `typical`.

    `typical` is the mean of that over pairs of different items. Dividing by it makes the distances
    of two features comparable, so that they can be fused.
    """

    whitening: Floats
    whitened_items: Floats
    typical: float

    @classmethod
    def of(cls, items: Floats, cov: Floats | None = None) -> "Metric":
        """Mahalanobis distance to items [n, d], or Euclidean distance without `cov`."""
        whitening = np.eye(items.shape[1])
        if cov is not None:
            whitening = solve_triangular(cholesky(cov, lower=True), whitening, lower=True).T
        whitened = items @ whitening
        return cls(whitening, whitened, 2 * float(whitened.var(axis=0, ddof=1).sum()))

    def squared_distances(self, queries: Floats) -> Floats:
        """[..., n] for queries [..., d]."""
        gaps = (queries @ self.whitening)[..., None, :] - self.whitened_items
        return (gaps**2).sum(axis=-1) / self.typical


def histogram_divergences(kind: Divergence, queries: Floats, items: Floats) -> Floats:
    """[..., n] in nats, from counts [..., N] to counts [n, N], under the uniform prior.

    Renyi's has order ½, so it ranks as the Hellinger distance between the posteriors does. The
    Bayes factor gives minus its logarithm, and ranks as the query's predictive probability does.
    """
    nats = measured(kind, queries[..., None, :], items, np.ones(items.shape[-1]), 0.5)
    return -nats if kind == "bayes-factor" else nats


def fused(first: Floats, second: Floats, weights: ArrayLike) -> Floats:
    """(1 - w) first + w second, for squared distances [..., n]; weights [m] give [..., m, n].

    `first` may be infinite, and still has no say at w = 1.
    """
    share = np.asarray(weights, dtype=float)[:, None]
    return (1 - share) * np.where(share < 1, first[..., None, :], 0) + share * second[..., None, :]


def ranked(distances: Floats, excluded: Bools, n_results: int) -> Ints:
    """The nearest items that are not excluded, [..., n_results]. A tie goes to the earlier item."""
    order = np.argsort(np.where(excluded, np.nan, distances), axis=-1, kind="stable")  # NaN > inf
    return order[..., :n_results]


def precision_at_k(is_relevant: Bools) -> Floats:
    """For ranked results [..., n], the relevant share of the first 1, 2, ... n."""
    return np.cumsum(is_relevant, axis=-1) / np.arange(1, is_relevant.shape[-1] + 1)


def overlapping(corner: ArrayLike, corners: Ints, side: int) -> Bools:
    """Which squares at `corners` [n, 2] share a pixel with the one at `corner`."""
    return np.all(np.abs(corners - np.asarray(corner)) < side, axis=-1)
