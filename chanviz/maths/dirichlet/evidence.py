"""The probability of counts under a Dirichlet prior, and what it decides: the source, and alpha.

`log_evidence` and `log_bayes_factor` take counts and alphas [..., N] that broadcast. `Dirichlet`
has both as methods that check their arguments.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy  # which loads its optimisers only when one is called
from numpy.typing import ArrayLike
from scipy.special import gammaln

from chanviz.maths.arrays import Floats
from chanviz.maths.dirichlet.divergences import as_counts
from chanviz.maths.stirling import digamma_rest, log_beta_rest

# The Bayes factors, either way, from which each word applies.
STRENGTHS = {"moderate": 3, "strong": 20, "very strong": 150}

Case = Literal["finite", "even", "one bin", "too few"]

_PLAIN_UP_TO = 2000  # counts, at which plain log-gammas still keep eleven decimals
_LEAST_ALPHA = 1e-12
_MOST_ALPHA_PER_COUNT = 1e6  # beyond this the evidence equals its limit to about twelve digits
_REASONS: dict[Case, str] = {
    "finite": "",
    "even": "the counts vary no more than chance makes equal bins vary, so the evidence "
    "is highest as α → ∞",
    "one bin": "no histogram has counts in more than one bin, so the evidence is highest as α → 0",
    "too few": "with fewer than two observations in a histogram, every α gives the same evidence",
}


def log_evidence(counts: Floats, alpha: Floats) -> Floats:
    """ln[M! / prod c_n!] + ln B(counts + alpha) - ln B(alpha)."""
    updated = counts + alpha
    probs = updated / updated.sum(axis=-1, keepdims=True)
    n_trials = counts.sum(axis=-1, keepdims=True)
    return (
        log_beta_rest(updated, probs)
        - log_beta_rest(alpha, probs)
        - log_beta_rest(counts + 1, probs)
        - np.log(probs).sum(axis=-1)
        - np.log(n_trials + np.arange(1, counts.shape[-1])).sum(axis=-1)
    )


def log_bayes_factor(counts_a: Floats, counts_b: Floats, alpha: Floats) -> Floats:
    """One source against two: ln B(a + b + alpha) B(alpha) / (B(a + alpha) B(b + alpha))."""
    pooled = counts_a + counts_b + alpha
    totals = pooled.sum(axis=-1, keepdims=True)
    is_small = totals.max(initial=0) <= _PLAIN_UP_TO

    def log_beta(x: Floats) -> Floats:
        """Up to terms that cancel in the ratio."""
        if is_small:
            return gammaln(x).sum(axis=-1) - gammaln(x.sum(axis=-1))
        return log_beta_rest(x, pooled / totals)

    after_a = log_beta(pooled) - log_beta(counts_a + alpha)
    return after_a - (log_beta(counts_b + alpha) - log_beta(alpha))


def strength_of(log_factor: float) -> str | None:
    """The word for a Bayes factor, either way; None if it is too near 1 to tell."""
    reached = [word for word, least in STRENGTHS.items() if abs(log_factor) >= np.log(least)]
    return reached[-1] if reached else None


def verdict(log_factor: float) -> str:
    """A same-source Bayes factor in words."""
    if strength := strength_of(log_factor):
        return f"{strength} evidence for {'one source' if log_factor > 0 else 'two sources'}"
    return "too little evidence to tell"


@dataclass(frozen=True)
class EmpiricalAlpha:
    """`alpha` is None unless the case is "finite"; `reason` then says why there is no optimum."""

    alpha: float | None
    case: Case

    @property
    def reason(self) -> str:
        return _REASONS[self.case]


def empirical_alpha(counts: ArrayLike) -> EmpiricalAlpha:
    """The alpha, shared by all bins, under which the counts are most probable.

    Several histograms each have a source of their own, drawn from that one prior. Their evidence
    can have several peaks, so all are compared.

    Parameters
    ----------
    counts : array [..., N]
        Whole numbers.

    Returns
    -------
    EmpiricalAlpha
        Its `case` is "finite", "even", "one bin" or "too few". In all but the first its `alpha`
        is None, and `reason` says why.

    Examples
    --------
    >>> import chanviz as cv
    >>> round(cv.empirical_alpha([10, 0, 5]).alpha, 3)
    0.368
    >>> cv.empirical_alpha([5, 5, 5])
    EmpiricalAlpha(alpha=None, case='even')
    """
    histograms = as_counts("counts", counts)
    if (histograms % 1).any() or histograms.max(initial=0) > 2**53:
        raise ValueError("counts must be whole numbers of at most 2^53")
    histograms = histograms[histograms.sum(axis=-1) > 1]
    if not len(histograms):
        return EmpiricalAlpha(None, "too few")
    if (np.count_nonzero(histograms, axis=1) == 1).all():
        return EmpiricalAlpha(None, "one bin")

    # Bins with the same count in histograms of the same size share their term of the slope.
    levels = histograms.mean(axis=1, keepdims=True)
    kinds, repeats = np.unique(histograms + 1j * levels, return_counts=True)

    def slopes(alphas: Floats) -> Floats:
        return _slope_terms(kinds.real, kinds.imag, histograms.shape[1], alphas[:, None]) @ repeats

    def slope(log_alpha: float) -> float:
        return float(slopes(np.exp([log_alpha]))[0])

    top = np.log(_MOST_ALPHA_PER_COUNT * histograms.sum(axis=1).max())
    nodes = np.arange(np.log(_LEAST_ALPHA), top + 0.5, 0.5)
    n_parts = 1 + len(kinds) // 1000  # which bounds the memory
    parts = np.array_split(np.exp(nodes), min(n_parts, len(nodes)))
    rises = np.concatenate([slopes(part) for part in parts]) > 0
    turns = np.flatnonzero(rises[:-1] & ~rises[1:])
    peaks = [scipy.optimize.brentq(slope, *nodes[turn : turn + 2], xtol=1e-13) for turn in turns]
    candidates = np.exp([*peaks, *nodes[-1:][rises[-1:]]])
    ones = np.ones(histograms.shape[1])
    best = 0
    if len(candidates) > 1:
        best = int(np.argmax([log_evidence(histograms, each * ones).sum() for each in candidates]))
    if best == len(peaks):
        return EmpiricalAlpha(None, "even")
    return EmpiricalAlpha(float(candidates[best]), "finite")


def _slope_terms(count: Floats, level: Floats, n_bins: int, alpha: Floats) -> Floats:
    """A bin's part of d ln(evidence) / d alpha, where `level` is its histogram's M / N.

    That is psi(c + alpha) - psi(alpha) - psi(M + N alpha) + psi(N alpha), less `excess`, which
    sums to 0 over the bins. It is rearranged so that the digammas' logarithms cancel exactly.
    """
    excess = (count - level) / (level + alpha)
    series = excess**2 * (-1 / 2 + excess * (1 / 3 + excess * (-1 / 4 + excess / 5)))
    direct = np.log((count + alpha) / (level + alpha)) - excess
    own = digamma_rest(count + alpha) - digamma_rest(alpha)
    of_total = digamma_rest(n_bins * (level + alpha)) - digamma_rest(n_bins * alpha)
    return np.where(np.abs(excess) < 1e-3, series, direct) + own - of_total
