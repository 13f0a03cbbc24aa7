"""Which peaks of a sample's channel vector are more than chance."""

from itertools import pairwise

import numpy as np
from scipy.special import xlogy

from chanviz.maths.arrays import Floats, Ints

# Both by simulation: a sample from one bump, or an even one, seldom shows a peak that is not there.
_LEAST_DEVIANCE = 9
_LEAST_AGAINST_EVEN = 13
_RADII = np.array([0, 1, 2, 4])  # of the runs of channels around a peak


def clear_peaks(coefficients: Floats, periodic: bool) -> Ints:
    """The channels that a clear dip parts from every higher one, in order.

    On a circle even the highest needs such a dip, so an even sample has none.
    """
    n_channels = len(coefficients)
    ranks = np.argsort(np.argsort(-coefficients, kind="stable"))
    around = np.pad(ranks, 1, "wrap") if periodic else np.pad(ranks, 1, constant_values=n_channels)
    tops = np.flatnonzero((ranks < around[:-2]) & (ranks < around[2:]) & (coefficients > 0))

    def dip_beside(top: int, direction: int) -> float:
        ahead = top + direction * np.arange(1, n_channels)
        behind = top - direction * np.arange(1, _RADII[-1] + 1)
        ahead, behind = (
            each % n_channels if periodic else each[(each >= 0) & (each < n_channels)]
            for each in (ahead, behind)
        )
        higher = np.flatnonzero(ranks[ahead] < ranks[top])
        if not (periodic or len(higher)):
            return np.inf
        path = np.concatenate([behind[::-1], [top], ahead[: higher[0] if len(higher) else None]])
        return _deviance(coefficients[path], len(behind))

    dips = np.array([min(dip_beside(top, 1), dip_beside(top, -1)) for top in tops.tolist()])
    return tops[(dips >= _LEAST_DEVIANCE) & (dips.max(initial=0) >= _LEAST_AGAINST_EVEN)]


def _deviance(path: Floats, top: int) -> float:
    """Twice the log likelihood ratio for "a run around `top` is denser than a run after it",
    against equal densities, for the two runs that differ most."""
    sums = np.append(0, path.cumsum())
    firsts = np.maximum(top - _RADII, 0)[:, None]
    lasts = np.minimum(top + _RADII + 1, len(path))[:, None]
    starts, stops = np.triu_indices(len(sums), 1)
    hill, dip = sums[lasts] - sums[firsts], np.maximum(sums[stops] - sums[starts], 0)
    hill_width, dip_width = lasts - firsts, stops - starts
    level = (hill + dip) / (hill_width + dip_width)
    gain = xlogy(hill, hill / hill_width / level) + xlogy(dip, dip / dip_width / level)
    return float(2 * gain.max(initial=0, where=(starts >= lasts) & (hill > level * hill_width)))


def basins(coefficients: Floats, peaks: Ints, periodic: bool) -> list[Ints]:
    """For each peak, the channels up to the lowest one on either side, both included."""
    n_channels = len(coefficients)
    if periodic:
        stops = np.concatenate([peaks[-1:] - n_channels, peaks, peaks[:1] + n_channels])
    else:
        stops = peaks
    lowest = [
        start + 1 + int(coefficients.take(np.arange(start + 1, stop), mode="wrap").argmin())
        for start, stop in pairwise(stops)
    ]
    edges = lowest if periodic else [0, *lowest, n_channels - 1]
    return [np.arange(edges[k], edges[k + 1] + 1) % n_channels for k in range(len(peaks))]
