"""The Dirichlet of maximum likelihood for rows of proportions.

The rows enter only through each bin's mean logarithm s, and the fit solves
psi(alpha_n) - psi(sum alpha) = s_n by Newton's method.

A zero has no logarithm. It counts as a share below a limit T, and so gives the likelihood the
factor T^alpha_n / alpha_n, the integral of P^(alpha_n - 1) up to T. That is exact as T goes to 0.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma, logsumexp, softmax, zeta

from chanviz.maths.arrays import Floats, as_floats, blocks
from chanviz.maths.stirling import mean_log_ratio

_LEAST_LIMIT = 1e-15  # a share that was worked out as 1 minus the others is lost below this
_LEAST_SPREAD = 1e-13  # about 1 / (sum alpha); rounding errors are a hundredth of it
_MOST_SUM_RATIO = 1.25  # between two rows; rounded or measured shares stay well within it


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
    """For each bin of shares [n, N], what a zero is below: the smallest share above 0, or 1."""
    smallest = [np.where(column > 0, column, 1).min() for column in shares.T]
    return np.maximum(smallest, _LEAST_LIMIT)


def _mean_logs(rows: Floats) -> Floats:
    """The mean of ln(row / its sum), after checking the rows."""
    ones, totals, least, most = np.ones(rows.shape[1]), [], np.inf, 0.0
    for block in blocks(len(rows)):
        sums = rows[block] @ ones
        smallest, low, high = rows[block].min(), sums.min(), sums.max()
        if not (smallest >= 0 and high < np.inf):
            raise ValueError("probs must hold finite numbers from 0, with no NaN")
        least, most = min(least, low), max(most, high)
        if not most < _MOST_SUM_RATIO * least:
            raise ValueError(
                f"probs must have rows with the same sum above 0, such as 1 or 100; got sums of "
                f"{least:g} and {most:g}. Divide each row by its sum if it holds amounts"
            )
        totals.append(_log_sums(rows[block], smallest, high) - _log_sums(sums[:, None], low, high))
    return np.sum(totals, axis=0) / len(rows)


def _log_sums(rows: Floats, low: float, high: float) -> Floats:
    """Each column's sum of logarithms, for values from `low` to `high`.

    Rows are multiplied in pairs while the products fit a float: a logarithm costs ten products.
    """
    while len(rows) % 2 == 0 and len(rows) > 256 and low > 1e-150 and high < 1e150:
        half = len(rows) // 2
        rows, low, high = rows[:half] * rows[half:], low * low, high * high
    with np.errstate(divide="ignore"):
        return np.log(np.ascontiguousarray(rows.T)).sum(axis=1)


def _censored_logs(shares: Floats, limits: Floats) -> tuple[Floats, Floats]:
    """Mean logarithms with each zero raised to its limit, and the fraction raised in each bin."""
    columns = np.array(shares.T, order="C")
    if not (is_seen := columns.any(axis=1)).all():
        raise ValueError(f"probs must have a share above 0 in column {is_seen.argmin()}")
    floors = np.where(columns.all(axis=1), 0, limits)[:, None]
    censored = (columns < floors).mean(axis=1)
    np.maximum(columns, floors, out=columns)
    return np.log(columns / columns.sum(axis=0)).mean(axis=1), censored


def _solved(mean_logs: Floats, censored: Floats) -> Floats:
    spread = -logsumexp(mean_logs - censored)
    if spread < _LEAST_SPREAD:
        raise ValueError("probs must have rows that differ; for equal rows alpha is infinite")
    # The start: for a large total, -ln sum exp(s) is (N - 1) / (2 total); then psi is inverted.
    total = (len(mean_logs) - 1) / (2 * spread)
    psi = np.minimum(digamma(total + 1) + mean_logs, -2)
    alpha = total * softmax(mean_logs) - 1 / psi
    for _ in range(200):
        total = alpha.sum()
        slope = mean_logs - np.log(alpha / total) - mean_log_ratio(alpha) - censored / alpha
        # The Hessian is a diagonal plus a constant, which the Sherman-Morrison formula inverts.
        ease = 1 / (zeta(2, alpha) - censored / alpha**2)
        step = ease * (slope + slope @ ease / (1 / zeta(2, total) - ease.sum())) / alpha
        alpha = alpha * (1 + np.abs(step)) ** np.sign(step)  # a step down stays above 0
        if np.abs(step).max() < 1e-8 + 1e-14 * total:  # its square is left, or rounding
            return alpha
    raise ValueError("probs have no Dirichlet of maximum likelihood")
