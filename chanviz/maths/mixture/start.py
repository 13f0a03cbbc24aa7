"""Where EM starts when it is not told: the same place every time, whatever the features' units."""

import numpy as np

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.histogram import Histogram
from chanviz.maths.mixture.em import Estimate, Observations
from chanviz.maths.otsu import otsu_thresholds

_MOST_CUTS = 512
_MOST_LLOYD_STEPS = 10


def clustered_start(data: Observations, n_components: int) -> Estimate:
    """One component for each k-means cluster. Needs `n_components` distinct points."""
    shares = data.shares + 1e-9 / len(data.shares)  # so that no cluster's share rounds to 0
    if len(data.columns) == 1:
        clusters = _cut(data.columns[0], shares, n_components)
    else:
        mean, cov = moments(data.columns, shares)
        scaled = (data.columns - mean[:, None]) / np.sqrt(np.diag(cov) + data.floor)[:, None]
        clusters = _refined(scaled, shares, _divided(scaled, shares, n_components))
    return estimate_of(data.columns, shares, clusters)


def estimate_of(columns: Floats, shares: Floats, clusters: Ints) -> Estimate:
    """A component for each cluster that has points."""
    members = [clusters == index for index in np.unique(clusters)]
    means, covs = zip(*(moments(columns[:, m], shares[m]) for m in members), strict=True)
    weights = np.bincount(clusters, shares)
    return Estimate(weights[weights > 0] / shares.sum(), np.array(means), np.array(covs))


def nested_start(data: Observations, means: Floats) -> Estimate:
    """Components at `means` [K, d], from narrow to wide, since equal ones would never part."""
    n_components = len(means)
    deviations = data.columns - means[:, :, None]
    nearest = (deviations**2 / data.floor[:, None]).sum(axis=1).argmin(axis=0)
    residuals = data.columns - means[nearest].T
    cov = (residuals * data.shares) @ residuals.T + np.diag(data.floor)
    factors = np.geomspace(4, 0.1, n_components)[::-1]
    return Estimate(np.full(n_components, 1 / n_components), means, factors[:, None, None] * cov)


def moments(columns: Floats, shares: Floats) -> tuple[Floats, Floats]:
    mean = columns @ shares / shares.sum()
    deviations = columns - mean[:, None]
    return mean, (deviations * shares) @ deviations.T / shares.sum()


def _cut(values: Floats, shares: Floats, n_clusters: int) -> Ints:
    """On a line, the best k-means clusters are Otsu's regions."""
    levels, indices = np.unique(values, return_inverse=True)
    if min(n_clusters, len(levels)) == 1:
        return np.zeros(len(values), dtype=np.intp)
    histogram = Histogram(levels, np.bincount(indices, shares).astype(float), levels, 0)
    thresholds = otsu_thresholds(histogram.coarsened(max(_MOST_CUTS, 4 * n_clusters)), n_clusters)
    return np.searchsorted(thresholds, values)


def _divided(columns: Floats, shares: Floats, n_clusters: int) -> Ints:
    """Again and again, the cut across a cluster's long axis that removes the most variance."""

    def best_cut(members: Ints) -> tuple[float, Ints]:
        points, weights = columns[:, members], shares[members]
        mean, cov = moments(points, weights)
        along = np.linalg.eigh(cov)[1][:, -1] @ (points - mean[:, None])
        beyond = _cut(along, weights, 2) == 1
        if not beyond.any():
            return -1, members[:1]
        gain = sum((along[m] @ weights[m]) ** 2 / weights[m].sum() for m in (beyond, ~beyond))
        return gain, members[beyond]

    clusters = np.zeros(len(shares), dtype=np.intp)
    cuts: dict[int, tuple[float, Ints]] = {}
    for new in range(1, n_clusters):
        cuts = {k: cuts.get(k) or best_cut(np.flatnonzero(clusters == k)) for k in range(new)}
        clusters[cuts.pop(int(np.argmax([gain for gain, _ in cuts.values()])))[1]] = new
    return clusters


def _refined(columns: Floats, shares: Floats, clusters: Ints) -> Ints:
    """Lloyd's steps, for as long as they change something and empty no cluster."""
    for _ in range(_MOST_LLOYD_STEPS):
        sums = np.array([np.bincount(clusters, shares * values) for values in columns])
        centres = sums / np.bincount(clusters, shares)
        nearest = (columns.T @ centres - 0.5 * (centres**2).sum(axis=0)).argmax(axis=1)
        if (nearest == clusters).all() or not np.bincount(nearest, minlength=len(centres.T)).all():
            break
        clusters = nearest
    return clusters
