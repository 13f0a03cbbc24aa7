"""The Dirichlet of maximum likelihood for rows of proportions.

The rows enter only through each bin's mean logarithm s, and the fit solves
psi(alpha_n) - psi(sum alpha) = s_n by Newton's method.

A zero has no logarithm. It counts as a share below a limit T, and so gives the likelihood the
factor T^alpha_n / alpha_n, the integral of P^(alpha_n - 1) up to T. That is exact as T goes to 0.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma, zeta

from chanviz.maths.arrays import Floats, as_floats
from chanviz.maths.stirling import mean_log_ratio

_LEAST_LIMIT = 1e-15  # a share that was worked out as 1 minus the others is lost below this
_MOST_LIMIT = 0.05  # a larger share would not have been written as 0
_LEAST_SPREAD = 1e-13  # about 1 / (sum alpha); rounding errors are a hundredth of it
_MOST_SUM_RATIO = 1.25  # between two rows; rounded or measured shares stay well within it
_VALUES_IN_CACHE = 100_000
_MOST_FACTORS = 64


def fitted_alpha(probs: ArrayLike, limits: Floats | None = None) -> Floats:
    """The alpha [N] under which the rows of `probs` [n, N] are likeliest.

    Each row is divided by its sum, so rounded shares and percentages will do. A zero stands for a
    share below its bin's entry of `limits`, by default those of `zero_limits`.
    """
    rows = as_floats("probs", probs)
    if rows.ndim != 2 or min(rows.shape) < 2:
        raise ValueError(
            f"probs must have two or more rows, each of two or more shares; got shape {rows.shape}"
        )
    mean_logs, censored = _mean_logs(rows), np.zeros(rows.shape[1])
    if np.isinf(mean_logs).any():
        shares = rows / (rows @ np.ones(rows.shape[1]))[:, None]
        limits = zero_limits(shares) if limits is None else limits
        mean_logs, censored = _censored_logs(shares, limits)
    return _solved(mean_logs, censored)


def zero_limits(shares: Floats) -> Floats:
    """For each bin of shares [n, N], what a zero is below: its smallest other share, 5% at most."""
    smallest = [np.where(column > 0, column, 1).min() for column in shares.T]
    return np.clip(smallest, _LEAST_LIMIT, _MOST_LIMIT)


def _mean_logs(rows: Floats) -> Floats:
    """The mean of ln(row / its sum), after checking the rows. It is -inf if there is a zero."""
    ones, products, sum_products, least, most = np.ones(rows.shape[1]), [], [], np.inf, 0.0
    size = _MOST_FACTORS * math.ceil(_VALUES_IN_CACHE / len(ones) / _MOST_FACTORS)
    for start in range(0, len(rows), size):
        block = rows[start : start + size]
        smallest, sums = block.min(), block @ ones
        low, high = sums.min(), sums.max()
        if not (smallest >= 0 and high < np.inf):
            raise ValueError("probs must hold finite numbers from 0, with no NaN")
        least, most = min(least, low), max(most, high)
        if not most < _MOST_SUM_RATIO * least:
            raise ValueError(
                f"probs must have rows with the same sum above 0, such as 1 or 100; got sums of "
                f"{least:g} and {most:g}. Divide each row by its sum if it holds amounts"
            )
        products += _products(block, smallest, high)
        sum_products += _products(sums, low, high)
    with np.errstate(divide="ignore"):
        logs = np.log(np.concatenate(products).T, order="C").sum(axis=1)
    return (logs - np.log(np.concatenate(sum_products)).sum()) / len(rows)


def _products(rows: Floats, low: float, high: float) -> list[Floats]:
    """Fewer rows with the same product, for values from `low` to `high`.

    As many are multiplied as a float can hold, since a logarithm costs several products.
    """
    n_bits = max(-math.frexp(low)[1] + 1, math.frexp(high)[1]) if low else 1000
    depth = min(2 ** int(math.log2(max(1000 // n_bits, 1))), _MOST_FACTORS)
    n_whole = len(rows) - len(rows) % depth
    return [rows[:n_whole].reshape(depth, -1, *rows.shape[1:]).prod(axis=0), rows[n_whole:].copy()]


def _censored_logs(shares: Floats, limits: Floats) -> tuple[Floats, Floats]:
    """Mean logarithms with each zero raised to its limit, and the fraction raised in each bin."""
    columns = np.array(shares.T, order="C")
    if not (is_seen := columns.any(axis=1)).all():
        raise ValueError(f"probs must have a share above 0 in column {is_seen.argmin()}")
    floors = np.where(columns.all(axis=1), 0, np.minimum(limits, columns.max(axis=1)))[:, None]
    censored = (columns < floors).mean(axis=1)
    np.maximum(columns, floors, out=columns)
    return np.log(columns / columns.sum(axis=0)).mean(axis=1), censored


def _solved(mean_logs: Floats, censored: Floats) -> Floats:
    spread = -np.log(np.exp(mean_logs - censored).sum())
    if spread < _LEAST_SPREAD:
        raise ValueError(
            "probs must have rows that differ by more than rounding, or alpha is infinite"
        )
    # The start: for a large total, -ln sum exp(s) is (N - 1) / (2 total); then psi is inverted.
    total = (len(mean_logs) - 1) / (2 * spread)
    psi = np.minimum(digamma(total + 1) + mean_logs, -2)
    alpha = total * np.exp(mean_logs) - 1 / psi
    for _ in range(200):
        total = alpha.sum()
        slope = mean_logs - np.log(alpha / total) - mean_log_ratio(alpha) - censored / alpha
        # The Hessian is a diagonal plus a constant, which the Sherman-Morrison formula inverts.
        ease = 1 / (zeta(2, alpha) - censored / alpha**2)
        bend = abs(1 / zeta(2, total) - ease.sum())  # many zeros can turn its sign; still go uphill
        step = ease * (slope + slope @ ease / bend) / alpha
        size = np.abs(step).max()
        alpha = alpha * (1 + step / (1 + size))  # damped, so that it stays above 0
        if size < 1e-8 + 1e-14 * total:  # its square is left, or rounding
            return alpha
    raise ValueError("probs have no Dirichlet of maximum likelihood")
