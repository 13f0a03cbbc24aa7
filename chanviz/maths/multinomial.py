"""The law of a histogram of M independent trials with bin probabilities P."""

import numpy as np
from scipy.special import gammaln, xlogy

from chanviz.maths.arrays import Floats, Ints


def logpmf(counts: Ints | Floats, probs: Floats) -> Floats:
    """ln M! - sum ln c_n! + sum c_n ln P_n, for counts [..., N]."""
    per_bin = xlogy(counts, probs) - gammaln(counts + 1)
    return gammaln(counts.sum(axis=-1) + 1) + per_bin.sum(axis=-1)


def covariance(probs: Floats, n_trials: int) -> Floats:
    """M (diag P - P P^T), [..., N, N] for probs [..., N]."""
    return n_trials * probs[..., :, None] * (np.eye(probs.shape[-1]) - probs[..., None, :])


def draw_histograms(
    probs: Floats, n_trials: int, n_histograms: int, rng: np.random.Generator
) -> Ints:
    """Counts [n_histograms, N], from one uniform number per trial.

    The same generator state gives the same numbers whatever `probs` is, so the histograms
    change gradually as `probs` does.
    """
    trials = rng.random((n_trials, n_histograms))
    below = [np.count_nonzero(trials < edge, axis=0) for edge in np.cumsum(probs)[:-1]]
    return np.diff(np.column_stack(below), prepend=0, append=n_trials)


def tally(histograms: Ints) -> tuple[Ints, Floats]:
    """The distinct rows of `histograms`, and the share of rows equal to each."""
    keys = np.ravel_multi_index(tuple(histograms.T), tuple(histograms.max(axis=0) + 1))
    _, first, repeats = np.unique(keys, return_index=True, return_counts=True)
    return histograms[first], repeats / len(histograms)
