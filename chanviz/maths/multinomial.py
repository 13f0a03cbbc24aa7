"""The distribution of a histogram of M independent trials with bin probabilities P."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, xlogy

from chanviz.cache import cached
from chanviz.maths.arrays import Floats, Ints, read_only


def logpmf(counts: Ints | Floats, probs: Floats) -> Floats:
    """ln M! - sum ln c_n! + sum c_n ln P_n, for counts [..., N]."""
    per_bin = xlogy(counts, probs) - gammaln(counts + 1)
    return gammaln(counts.sum(axis=-1) + 1) + per_bin.sum(axis=-1)


def covariance(probs: Floats, n_trials: int) -> Floats:
    """M (diag P - P P^T), [..., N, N] for probs [..., N]."""
    return n_trials * probs[..., :, None] * (np.eye(probs.shape[-1]) - probs[..., None, :])


@cached(4)
def uniform_trials(seed: int, n_trials: int, n_histograms: int) -> NDArray[np.float32]:
    """One uniform number per trial, [n_trials, n_histograms]."""
    return read_only(np.random.default_rng(seed).random((n_trials, n_histograms), np.float32))


def histograms_of(trials: NDArray[np.float32], probs: Floats) -> Ints:
    """Counts [n_histograms, N]. With the same `trials` they change gradually as `probs` does."""
    edges = np.cumsum(probs)[:-1].astype(np.float32)
    exact = np.min_scalar_type(len(trials))
    below = [(trials < edge).view(np.uint8).sum(axis=0, dtype=exact) for edge in edges]
    totals: Ints = np.column_stack(below).astype(np.int64)
    return np.diff(totals, prepend=0, append=len(trials))


def tally(histograms: Ints) -> tuple[Ints, Floats]:
    """The distinct rows of `histograms`, and the share of rows equal to each."""
    keys = np.ravel_multi_index(tuple(histograms.T), tuple(histograms.max(axis=0) + 1))
    _, first, repeats = np.unique(keys, return_index=True, return_counts=True)
    return histograms[first], repeats / len(histograms)
