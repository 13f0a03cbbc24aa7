"""The Bayes factor for dependence between the rows and the columns of a table of counts."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from chanviz.cache import cached
from chanviz.maths.arrays import Floats, as_finite
from chanviz.maths.dirichlet.distribution import Dirichlet
from chanviz.maths.stirling import log_beta_rest

_MOST_FROM_MARGINS = np.log(2)  # even margins stay below this, so their factor is left as it is


def log_dependence_factor(table: ArrayLike) -> float:
    """ln p(table | dependent) / p(table | independent), for a table of counts.

    With e(c, a) = ln B(c + a) - ln B(a, ..., a), and empty rows and columns removed, this is
    e(table, 1) - e(row sums, J) - e(column sums, I), less `margin_surplus`. A table with one
    occupied row or column says nothing, and gives 0.

    Parameters
    ----------
    table : array [I, J]
        Whole numbers.

    Returns
    -------
    float

    Examples
    --------
    >>> import chanviz as cv
    >>> round(cv.log_dependence_factor([[7, 2, 1], [2, 6, 2], [1, 2, 7]]), 4)
    3.0014
    """
    counts = _occupied(table)
    if min(counts.shape) < 2:
        return 0.0
    closed_form = _log_beta_ratio(counts + 1) - _log_prior_ratio(counts.shape)
    return closed_form - _surplus(counts)


def margin_surplus(table: ArrayLike) -> float:
    """The nats, beyond ln 2, that the closed form would read from the margins alone.

    Under a flat prior on the cells, two lopsided margins tend to come together. So the closed
    form takes two independent columns that are nearly all ties for dependent: M / 24 to 1 if each
    has one odd value. The factor that conditions on the margins has no such term.
    """
    return _surplus(_occupied(table))


def _surplus(counts: Floats) -> float:
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    if min(counts.shape) < 2 or max(np.ptp(rows), np.ptp(columns)) <= 1:
        return 0.0
    from_margins = max(_log_margin_ratio(rows, columns), _log_margin_ratio(columns, rows))
    return max(0.0, float(from_margins - _MOST_FROM_MARGINS))


def _occupied(table: ArrayLike) -> Floats:
    counts = as_finite("table", table)
    if counts.ndim != 2 or (counts < 0).any() or (counts % 1).any():
        raise ValueError("table must be a matrix of whole numbers, each 0 or more")
    return counts[counts.any(axis=1)][:, counts.any(axis=0)]


def _log_beta_ratio(alpha: Floats) -> float:
    """ln B(cells) - ln B(row sums) - ln B(column sums), with the large terms cancelled."""
    rows, columns = alpha.sum(axis=1), alpha.sum(axis=0)
    product = np.outer(rows, columns).ravel() / alpha.sum() ** 2
    joint = log_beta_rest(alpha.ravel(), product)
    return float(joint - log_beta_rest(rows) - log_beta_rest(columns))


@cached()
def _log_prior_ratio(shape: tuple[int, ...]) -> float:
    return _log_beta_ratio(np.ones(shape))


def _log_margin_ratio(rows: Floats, columns: Floats) -> float:
    """About ln p(rows | columns) / p(rows) under a flat prior on the cells.

    Given its sum, each column is Dirichlet-multinomial. Their total, the row sums, is taken to be
    the one Dirichlet-multinomial that has the same variance.
    """
    total, n_rows = rows.sum(), len(rows)
    extra_variance = max(columns @ (columns - 1) / ((n_rows + 1) * total), 1e-9)
    alpha = (total - 1 - extra_variance) / (n_rows * extra_variance)
    given, alone = (Dirichlet(np.full(n_rows, each)) for each in (alpha, len(columns)))
    return float(given.log_evidence(rows) - alone.log_evidence(rows))
