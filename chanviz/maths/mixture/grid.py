"""Rounded values as intervals, so that a component gains nothing by sitting on one of them.

The probability of an interval is its width times the mean density at evenly spaced points in it.
That is accurate while no component is much narrower than the gap between those points: a
Gaussian whose variance is a third of the squared gap sums to within 0.3% of 1.
"""

from dataclasses import replace

import numpy as np
from numpy.polynomial import Polynomial

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.mixture.em import Cells, Family, Observations, observations, with_floor_for

# By the number of features: the most points in an interval, and along a whole feature. A feature
# with many values needs few points, because its clusters span many steps.
_MOST_PARTS = {1: 9, 2: 2}
_MOST_POINTS = {1: 255, 2: 48}
_MOST_UNEVEN = 1.6  # inches that were rounded again, to centimetres, have gaps of 2 and 3
_SCALE_LENGTHS = range(4, 12)
_LEAST_PILE = 0.05  # of the rows


def grid_step(values: Floats, counts: Floats) -> float:
    """The step to which values were rounded, or 0 if most are not repeated at even gaps.

    A gap counts as often as the rarer value beside it, so a few values off the grid, such as a
    mean that stands in for missing ones, do not hide it.
    """
    levels, index = np.unique(values, return_inverse=True)
    totals = np.bincount(index, counts)
    is_repeated = totals >= 2
    if len(levels) < 2 or totals[is_repeated].sum() <= totals.sum() / 2:
        return 0
    if len(levels) == 2:  # 41 and 42 are neighbours on a grid, but 0 and 255 show none
        gap = float(levels[1] - levels[0])
        return gap if np.isclose(np.log10(gap), np.log10(gap).round(), atol=1e-4) else 0
    if is_repeated.sum() > 2:
        levels, totals = levels[is_repeated], totals[is_repeated]
    gaps, weights = np.diff(levels), np.minimum(totals[1:], totals[:-1])
    order = np.argsort(gaps)
    below = weights[order].cumsum()
    quartile, median = gaps[order[np.searchsorted(below, below[-1] * np.array([0.25, 0.5]))]]
    step = gaps[gaps < _MOST_UNEVEN * quartile].max()
    return float(step) if median <= step else 0


def grid_steps(rows: Floats, counts: Floats) -> Floats:
    return np.array([grid_step(values, counts) for values in rows.T])


def piled_ends(values: Floats, counts: Floats, step: float) -> list[float]:
    """The ends of a short scale, such as answers from 1 to 5, at which many rows lie.

    Whoever would have answered beyond such an end is counted at it.
    """
    levels, index = np.unique(values, return_inverse=True)
    if len(levels) not in _SCALE_LENGTHS or not np.allclose(
        np.diff(levels), step, rtol=0.05, atol=0
    ):
        return []
    shares = np.bincount(index, counts) / counts.sum()
    return [float(levels[end]) for end in (0, -1) if shares[end] >= _LEAST_PILE]


def as_centres(plain: Observations, steps: Floats, family: Family) -> Observations:
    """Each interval as its centre alone, with a floor that is wide enough for that."""
    wide = with_floor_for(family, replace(plain, floor=steps**2 / 3))
    return replace(plain, floor=np.maximum(plain.floor, wide.floor))


def as_intervals(rows: Floats, counts: Floats, steps: Floats, family: Family) -> Observations:
    """Rows [n, d], whose values stand for intervals of width `steps` [d] where that is not 0."""
    features = list(zip(rows.T, steps, strict=True))
    n_parts = np.array([_n_parts(values, step, len(steps), family) for values, step in features])
    centres = np.column_stack([_centres(values, counts, step) for values, step in features])
    plain = observations(centres, counts)
    floor = np.maximum(plain.floor, steps**2 / np.where(n_parts > 1, 12, 3))
    if n_parts.max() == 1:
        return with_floor_for(family, replace(plain, floor=floor))

    columns, merged = np.unique(plain.columns, axis=1, return_inverse=True)
    shares = np.bincount(merged.ravel(), plain.shares).astype(float)
    index = np.arange(len(shares))
    for feature in np.flatnonzero(n_parts > 1):
        ends = piled_ends(centres[:, feature], counts, steps[feature])
        source, values = _spread(columns[feature], steps[feature], n_parts[feature], ends)
        columns, index = columns[:, source], index[source]
        columns[feature] = values
    order = np.argsort(columns[0], kind="stable")
    columns, index = np.ascontiguousarray(columns[:, order]), index[order]
    cells = Cells(index, shares, int(n_parts.prod()))
    evenly = (shares / np.bincount(index))[index]
    return with_floor_for(family, Observations(columns, evenly, floor, cells))


def _is_even(values: Floats, step: float) -> bool:
    """Whether all values are whole steps apart."""
    gaps = np.diff(np.unique(values)) / step
    return bool(np.abs(gaps - np.maximum(gaps.round(), 1)).max() < 0.05)


def _centres(values: Floats, counts: Floats, step: float) -> Floats:
    """The centres of the values' intervals. Those that were rounded again are spaced evenly."""
    if not step or _is_even(values, step):
        return values
    levels, index = np.unique(values, return_inverse=True)
    gaps, totals = np.diff(levels), np.bincount(index, counts)
    breaks = np.flatnonzero((gaps > step) | (gaps < step / _MOST_UNEVEN)) + 1
    for run in np.split(np.arange(len(levels)), breaks):
        if len(run) > 2:
            levels[run] = Polynomial.fit(run, levels[run], 1, w=np.sqrt(totals[run]))(run)
    return levels[index]


def _n_parts(values: Floats, step: float, n_features: int, family: Family) -> int:
    """Points for each interval. Only its centre, if the intervals would not lie side by side."""
    if not step or n_features not in _MOST_PARTS or not _is_even(values, step):
        return 1
    # A Laplacian's corner needs the points even on a feature that spans many steps.
    n_values = len(np.unique(values)) if family == "laplace" else round(np.ptp(values) / step) + 1
    return int(np.clip(_MOST_POINTS[n_features] // n_values, 1, _MOST_PARTS[n_features]))


def _spread(values: Floats, step: float, n_parts: int, ends: list[float]) -> tuple[Ints, Floats]:
    """Points evenly over each value's interval, with the index of that value.

    The intervals of `ends` reach one step further out.
    """
    at_ends = np.flatnonzero(np.isin(values, ends))
    beyond = values[at_ends] + np.where(values[at_ends] == values.min(), -step, step)
    source, centres = np.r_[np.arange(len(values)), at_ends], np.r_[values, beyond]
    offsets = step * ((np.arange(n_parts) + 0.5) / n_parts - 0.5)
    return source.repeat(n_parts), (centres[:, None] + offsets).ravel()
