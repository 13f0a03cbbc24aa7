"""How far apart two histograms are: directly, or as Dirichlet posteriors. All in nats.

`a` and `b` are Dirichlet parameters [..., N] that broadcast against each other. `Dirichlet` has
the same as methods that check their arguments.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import polygamma, rel_entr

from chanviz.maths.arrays import Floats, as_finite
from chanviz.maths.stirling import log_beta_rest, mean_log_ratio

_NEAR_ORDER_ONE = 1e-5


def as_counts(name: str, counts: ArrayLike) -> Floats:
    """Histograms [..., N] with two bins or more. Counts may be fractional."""
    array = as_finite(name, counts)
    if array.ndim == 0 or array.shape[-1] < 2:
        raise ValueError(f"{name} must have two or more bins on its last axis; got {array.shape}")
    if (array < 0).any():
        raise ValueError(f"{name} must be 0 or more; got {array.min():g}")
    return array


def as_pair(counts_a: ArrayLike, counts_b: ArrayLike) -> tuple[Floats, Floats]:
    first, second = as_counts("counts_a", counts_a), as_counts("counts_b", counts_b)
    sizes = zip(first.shape[::-1], second.shape[::-1], strict=False)
    if any(one != other and 1 not in (one, other) for one, other in sizes):
        raise ValueError(
            "counts_a and counts_b must have the same bins and shapes that broadcast; "
            f"got {first.shape} and {second.shape}"
        )
    return first, second


def plug_in_kl(counts_a: ArrayLike, counts_b: ArrayLike) -> Floats:
    """KL(a || b) between the observed shares of two histograms, in nats.

    Parameters
    ----------
    counts_a, counts_b : array [..., N]

    Returns
    -------
    array [...]
        Infinite if a bin is empty in b but not in a.

    Examples
    --------
    >>> import chanviz as cv
    >>> float(cv.plug_in_kl([5, 5, 5], [10, 0, 5]))
    inf
    """
    shares = []
    for name, counts in zip(("counts_a", "counts_b"), as_pair(counts_a, counts_b), strict=True):
        totals = counts.sum(axis=-1, keepdims=True)
        if not totals.all():
            raise ValueError(f"{name} must hold an observation: an empty histogram has no shares")
        shares.append(counts / totals)
    return np.maximum(rel_entr(*shares).sum(axis=-1), 0)


def kl(a: Floats, b: Floats) -> Floats:
    """KL(Dir(a) || Dir(b)) = ln B(b) - ln B(a) + (a - b) . E_a[ln P]."""
    normalisers = log_beta_rest(b, a / a.sum(axis=-1, keepdims=True)) - log_beta_rest(a)
    divergence = normalisers + ((a - b) * mean_log_ratio(a)).sum(axis=-1)
    return np.maximum(divergence, 0) * (a != b).any(axis=-1)


def symmetrised_kl(a: Floats, b: Floats) -> Floats:
    """The sum of both directions."""
    return kl(a, b) + kl(b, a)


def renyi(a: Floats, b: Floats, order: float) -> Floats:
    """(ln B(m) - q ln B(a) - (1 - q) ln B(b)) / (q - 1), with m = q a + (1 - q) b and q the order.

    It is KL at q = 1, and infinite if some m_n <= 0, which needs q > 1.
    """
    if order == 1:
        return kl(a, b)
    blend = order * a + (1 - order) * b
    is_finite = np.asarray((blend > 0).all(axis=-1))
    blend = np.where(is_finite[..., None], blend, a)
    probs = blend / blend.sum(axis=-1, keepdims=True)
    ends = order * log_beta_rest(a, probs) + (1 - order) * log_beta_rest(b, probs)
    divergence = (log_beta_rest(blend) - ends) / (order - 1)
    if abs(order - 1) < _NEAR_ORDER_ONE:
        # The quotient is nearly 0 / 0, so take the tangent at q = 1 wherever m is close to a.
        gap = a - b
        variance = (gap**2 * polygamma(1, a)).sum(axis=-1)
        variance -= gap.sum(axis=-1) ** 2 * polygamma(1, a.sum(axis=-1))
        is_close = (np.abs(blend / a - 1) < 10 * _NEAR_ORDER_ONE).all(axis=-1)
        divergence = np.where(is_close, kl(a, b) + (order - 1) * variance / 2, divergence)
    return np.where(is_finite, np.maximum(divergence, 0) * (a != b).any(axis=-1), np.inf)[()]


def hellinger(a: Floats, b: Floats) -> Floats:
    """sqrt(1 - BC), from 0 to 1, where the Bhattacharyya coefficient BC is exp(-Renyi_½ / 2)."""
    return np.sqrt(-np.expm1(-renyi(a, b, 0.5) / 2))
