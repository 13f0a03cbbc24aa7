"""Ranking, the Bayes factor and the copula densities against the same steps in SciPy and NumPy."""

import numpy as np
from scipy import stats
from scipy.special import gammaln

from chanviz.maths.channels.basis import ChannelBasis
from chanviz.maths.copula.estimates import Copula

N_BINS = 5


def _uniform(pairs):
    return (stats.rankdata(pairs, axis=1) - 0.5) / pairs.shape[1]


def _log_factor(pairs):
    def evidence(counts, alpha):
        prior = alpha * counts.size
        gained = (gammaln(counts + alpha) - gammaln(alpha)).sum()
        return gained + gammaln(prior) - gammaln(prior + counts.sum())

    across, up = (_uniform(pairs) * N_BINS).astype(int)
    table = np.bincount(across * N_BINS + up, minlength=N_BINS**2).reshape(N_BINS, N_BINS)
    return evidence(table, 1) - evidence(table.sum(0), N_BINS) - evidence(table.sum(1), N_BINS)


def _linear_channels(pairs):
    distances = np.abs(_uniform(pairs)[..., None] * N_BINS - np.arange(N_BINS + 1))
    across, up = np.maximum(1 - distances, 0)
    return across.T @ up / len(up)


def _jobs_for(n_rows):
    pairs = np.random.default_rng(0).normal(size=(2, n_rows)).cumsum(axis=0)
    basis = ChannelBasis(N_BINS + 1, "linear")
    yield (
        f"`Copula.log_bayes_factor`, {n_rows:,} rows",
        "SciPy `rankdata`, `gammaln`",
        lambda: Copula(*pairs).log_bayes_factor(N_BINS),
        lambda: _log_factor(pairs),
    )
    yield (
        f"`Copula.spearman`, {n_rows:,} rows",
        "SciPy",
        lambda: Copula(*pairs).spearman,
        lambda: stats.spearmanr(*pairs),
    )
    yield (
        f"`Copula.channel_density`, {n_rows:,} rows",
        "SciPy `rankdata`, NumPy",
        lambda: Copula(*pairs).channel_density(basis),
        lambda: _linear_channels(pairs),
    )


def jobs():
    for n_rows in (1_000, 1_000_000):
        yield from _jobs_for(n_rows)
