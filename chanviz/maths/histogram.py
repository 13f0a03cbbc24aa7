"""The grey-level histogram: all that thresholds and mixtures need to know of an image."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.maths.arrays import Floats, Ints

MOST_LEVELS = 65_536
_FEW_LEVELS = 16  # the gaps between so few say nothing about the quantisation
_PIXELS_AT_ONCE = 1 << 17


@dataclass(frozen=True, eq=False)
class Histogram:
    """The occupied levels in rising order, in the image's own units, with their pixel counts.

    Where levels have been merged, `levels` holds each group's mean and `tops` its largest value.
    `step` is the image's quantisation: the smallest gap between two of its values.
    """

    levels: Floats
    counts: Floats
    tops: Floats
    step: float

    def coarsened(self, most: int) -> "Histogram":
        """At most `most` groups, none long in either rank or value, so outliers stay apart."""
        size = len(self.levels)
        if size <= most:
            return self
        by_rank = np.linspace(0, size, most // 2, endpoint=False).astype(np.intp)
        widths = np.linspace(self.levels[0], self.levels[-1], most // 2, endpoint=False)
        starts = np.union1d(by_rank, np.searchsorted(self.levels, widths))
        counts = np.add.reduceat(self.counts, starts)
        levels = np.add.reduceat(self.counts * self.levels, starts) / counts
        return Histogram(levels, counts, self.tops[np.append(starts[1:], size) - 1], self.step)

    def moments(self, regions: Ints, n_regions: int) -> tuple[Floats, Floats, Floats]:
        """Share of pixels, mean and variance of each region, given the region of each level.

        An empty region has mean NaN.
        """
        sizes = np.bincount(regions, self.counts, n_regions)
        with np.errstate(invalid="ignore"):
            means = np.bincount(regions, self.counts * self.levels, n_regions) / sizes
            squares = self.counts * (self.levels - means[regions]) ** 2
            return sizes / sizes.sum(), means, np.bincount(regions, squares, n_regions) / sizes


def histogram_of(values: NDArray[Any]) -> Histogram:
    """The histogram of a flat array of finite values; exact up to MOST_LEVELS distinct ones."""
    if is_small_unsigned(values):
        tally = _tally(values)
        occupied = np.flatnonzero(tally)
        distinct, counts = occupied, tally[occupied]
    else:
        distinct, counts = np.unique(values, return_counts=True)
    levels = distinct.astype(np.float64)
    step = float(np.diff(levels).min()) if len(levels) > 1 else 1.0
    if 1 < len(levels) <= _FEW_LEVELS:
        step = min(step, max(np.ptp(levels) / 255, float(values.dtype.kind != "f")))
    return Histogram(levels, counts.astype(np.float64), levels, step).coarsened(MOST_LEVELS)


def is_small_unsigned(values: NDArray[Any]) -> bool:
    """Whether the values can index a table with one entry per possible level."""
    return values.dtype.kind == "u" and values.itemsize <= 2


def _tally(values: NDArray[Any]) -> Ints:
    if values.itemsize == 1 and len(values) > _PIXELS_AT_ONCE:
        # Counting pixels in pairs halves the work.
        n_paired = len(values) // 2 * 2
        pairs = _tally(np.ascontiguousarray(values[:n_paired]).view(np.uint16)).reshape(256, 256)
        return pairs.sum(axis=0) + pairs.sum(axis=1) + np.bincount(values[n_paired:], minlength=256)
    tally = np.zeros(256**values.itemsize, dtype=np.int64)
    for start in range(0, len(values), _PIXELS_AT_ONCE):
        tally += np.bincount(values[start : start + _PIXELS_AT_ONCE], minlength=len(tally))
    return tally
