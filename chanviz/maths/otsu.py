"""Exact multi-level Otsu thresholds, by dynamic programming."""

import numpy as np

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.histogram import Histogram

_REFINEMENT = 4


def otsu_thresholds(histogram: Histogram, n_regions: int) -> Floats:
    """The thresholds of least within-region variance; each is the top level of its darker region.

    The histogram needs at least `n_regions` levels. Time is O(regions x levels x log levels).
    """
    counts, n_levels = histogram.counts, len(histogram.counts)
    centred = histogram.levels - np.average(histogram.levels, weights=counts)
    sizes = np.concatenate([[0], np.cumsum(counts)])
    sums = np.concatenate([[0], np.cumsum(counts * centred / np.abs(centred).max())])

    # best[end]: the largest between-region sum of squares for the levels before `end`.
    best = np.concatenate([[-np.inf], sums[1:] ** 2 / sizes[1:]])
    starts = []
    for n_done in range(1, n_regions - 1):
        best, start = _with_one_more_region(best, sizes, sums, n_done)
        starts.append(start)

    last_region = (sums[-1] - sums[:-1]) ** 2 / (sizes[-1] - sizes[:-1])
    cuts = [int(np.argmax(best[:n_levels] + last_region))]
    for start in reversed(starts):
        cuts.append(int(start[cuts[-1]]))
    return histogram.tops[np.array(cuts[::-1]) - 1]


def _with_one_more_region(
    best: Floats, sizes: Floats, sums: Floats, n_done: int
) -> tuple[Floats, Ints]:
    """For every end, the best score and where its last region starts.

    That start never falls as the end rises. So ends are solved on ever finer strides, each
    searching only between the answers of its neighbours on the previous stride.
    """
    all_ends = np.arange(n_done + 1, len(best))
    scores, starts = np.full(len(best), -np.inf), np.zeros(len(best), dtype=np.intp)
    stride = _REFINEMENT ** max(0, int(np.log(len(all_ends)) / np.log(_REFINEMENT)) - 1)
    solved = all_ends[:0]
    while stride:
        ends = all_ends[::stride]
        bounds = np.concatenate([[n_done], starts[solved], [len(best)]])
        low = bounds[np.searchsorted(solved, ends, side="right")]
        high = np.minimum(bounds[np.searchsorted(solved, ends) + 1], ends - 1)
        lengths = np.maximum(high - low, 0) + 1
        first = np.cumsum(lengths) - lengths
        start = np.arange(lengths.sum()) + np.repeat(low - first, lengths)
        end = np.repeat(ends, lengths)
        score = best[start] + (sums[end] - sums[start]) ** 2 / (sizes[end] - sizes[start])
        scores[ends] = np.maximum.reduceat(score, first)
        winners = np.flatnonzero(score == np.repeat(scores[ends], lengths))
        starts[ends] = start[winners[np.searchsorted(winners, first)]]
        solved, stride = ends, stride // _REFINEMENT
    return scores, starts
