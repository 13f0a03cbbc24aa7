"""Finding the columns of a table that add up to the same total in nearly every row."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from chanviz.maths.arrays import Floats

_MOST_OFF = 0.03  # of a round total; measured oxides come to between 98 and 102%
# Of the spread that the sum would have if its columns were unrelated:
_MOST_LEFT_IF_ROUND = 0.5
_MOST_LEFT = 0.03


def constant_sum(table: Floats) -> list[int]:
    """Three or more columns of table [n, d], or none. A few rows may be wrong or hold NaN.

    There are too many subsets to try, so three quick searches propose some. A total near a power
    of ten, such as 1, 100 or a million, is preferred. Any other must be almost exact.
    """
    sample = _at_most(table, 200 + 4 * table.shape[1])
    known = np.where(np.isfinite(sample), sample, np.nan)
    varying = np.flatnonzero(np.fmax.reduce(known) > np.fmin.reduce(known))
    if len(varying) < 3:
        return []
    known = known[:, varying].clip(-1e100, 1e100)
    filled = np.where(np.isnan(known), np.nanmedian(known, axis=0), known)
    triples = combinations(range(min(len(varying), 16)), 3)
    proposed = {*triples, *_runs(_at_most(filled, 12)), *_regressions(filled)}
    subsets = sorted((each for each in proposed if len(each) >= 3), key=lambda s: (len(s), s))
    members = np.zeros((len(varying), len(subsets)))
    for index, subset in enumerate(subsets):
        members[subset, index] = 1

    rows = _at_most(filled, 200)
    sums, unrelated = rows @ members, np.sqrt(spread(rows) ** 2 @ members)
    round_totals = _nearest_power(np.median(sums, axis=0))
    wobble, off_round = spread(sums), spread(sums, round_totals)
    is_round = (off_round < _MOST_OFF * round_totals) & (wobble < _MOST_LEFT_IF_ROUND * unrelated)
    found = np.flatnonzero(is_round if is_round.any() else wobble < _MOST_LEFT * unrelated)
    if not len(found):
        return []
    errors = (off_round if is_round.any() else wobble)[found] / unrelated[found]
    # A stray column can lower the error a little by chance, so the smallest good subset wins.
    best = found[np.argmax(errors <= 1.25 * errors.min() + 1e-9)]
    return varying[list(subsets[best])].tolist()


def _at_most(table: Floats, n_rows: int) -> Floats:
    return table[:: math.ceil(len(table) / n_rows)]


def _nearest_power(values: Floats) -> Floats:
    return 10 ** np.log10(np.maximum(values, 1e-100)).round()


def spread(values: Floats, centre: Floats | None = None) -> Floats:
    """How far from `centre`, by default the median, three quarters of the rows lie."""
    distances = np.abs(values - (np.median(values, axis=0) if centre is None else centre))
    return np.quantile(distances, 0.75, axis=0, method="inverted_cdf")


def _runs(table: Floats) -> Iterator[tuple[int, ...]]:
    """From each column on, the neighbours with the steadiest sum, and with the roundest."""
    for start in range(table.shape[1] - 2):
        sums = table[:, start:].cumsum(axis=1)[:, 2:]
        totals = np.maximum(np.median(sums, axis=0), 1e-100)
        for centre in (totals, _nearest_power(totals)):
            length = 3 + (spread(sums, centre) / totals).round(9).argmin()
            yield tuple(range(start, start + length))


def _regressions(table: Floats) -> Iterator[tuple[int, ...]]:
    """Regressed on all other columns, a part has the slope -1 on its fellows and 0 on the rest.

    The inverse covariance holds these slopes for all columns at once. Wrong rows would spoil it,
    so those that it finds most unusual are dropped, three times.
    """
    for _ in range(4):
        if len(table) <= table.shape[1]:
            return
        scales = np.maximum(table.std(axis=0), 1e-100)
        standard = (table - table.mean(axis=0)) / scales
        precision = np.linalg.inv(standard.T @ standard / len(table) + 1e-9 * np.eye(len(scales)))
        weights = precision / np.diag(precision)[:, None] * (scales[:, None] / scales)
        yield from (tuple(np.flatnonzero(abs(row - 1) < 0.5).tolist()) for row in weights)
        distances = (standard @ precision * standard).sum(axis=1)
        table = table[np.argsort(distances)[: int(0.9 * len(table))]]
