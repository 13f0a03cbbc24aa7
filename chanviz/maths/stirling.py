"""Gamma functions without their large terms.

Formulas can be rearranged so that the large terms cancel exactly, which avoids rounding error.
At a billion counts ln Gamma is near 2e10, so differences of it keep five digits. These
remainders stay small, and formulas built from them keep about twelve.
"""

import numpy as np
from scipy.special import digamma, gammaln

from chanviz.maths.arrays import Floats

_SERIES_FROM = 30.0


def log_gamma_rest(x: Floats) -> Floats:
    """ln Gamma(x) - x ln x + x."""
    small, large = np.minimum(x, _SERIES_FROM), np.maximum(x, _SERIES_FROM)
    r = (1 / large) ** 2
    series = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r / 1680))) / large
    direct = gammaln(small) - small * np.log(small) + small
    return np.where(x < _SERIES_FROM, direct, np.log(2 * np.pi / large) / 2 + series)


def digamma_rest(x: Floats) -> Floats:
    """psi(x) - ln x."""
    large = np.maximum(x, _SERIES_FROM)
    r = (1 / large) ** 2
    series = -r * (1 / 12 - r * (1 / 120 - r * (1 / 252 - r / 240))) - 0.5 / large
    return np.where(x < _SERIES_FROM, digamma(x) - np.log(x), series)


def mean_log_ratio(alpha: Floats) -> Floats:
    """E[ln(P_n / mean_n)] under Dir(alpha), over the last axis."""
    return digamma_rest(alpha) - digamma_rest(alpha.sum(axis=-1, keepdims=True))


def log_beta_rest(alpha: Floats, probs: Floats | None = None) -> Floats:
    """ln B(alpha) - alpha . ln(probs) over the last axis; `probs` defaults to alpha's own mean."""
    total = alpha.sum(axis=-1, keepdims=True)
    rest = log_gamma_rest(alpha).sum(axis=-1) - log_gamma_rest(total)[..., 0]
    if probs is None:
        return rest
    ratio = total * probs / alpha
    return rest + (alpha * (ratio - 1 - np.log(ratio))).sum(axis=-1)
