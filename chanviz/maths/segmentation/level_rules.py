"""Regions from the histogram alone: thresholds, or the Bayes rule of a fitted mixture."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chanviz.maths.arrays import OUTSIDE, Bools, Floats, Ints, RegionMap, require_whole
from chanviz.maths.bayes import most_probable
from chanviz.maths.histogram import Histogram, histogram_of, is_small_unsigned
from chanviz.maths.mixture.em import Estimate, Family, Observations, em_steps, with_floor_for
from chanviz.maths.mixture.model import MOST_STEPS, Mixture, in_rising_order, mixture_of
from chanviz.maths.otsu import otsu_thresholds

MOST_REGIONS = 32
_MOST_MIXTURE_LEVELS = 1024
_TOLERANCE = 1e-5  # nats a pixel


@dataclass(frozen=True, eq=False)
class LevelRule:
    """A region for every level: `regions[i]` owns thresholds[i - 1] < level <= thresholds[i].

    Under a mixture a wide component can win in both tails, and so own more than one interval.
    """

    thresholds: Floats
    regions: RegionMap
    mixture: Mixture | None = None

    def apply(self, grey: NDArray[Any], mask: Bools | None = None) -> RegionMap:
        region_map = np.full(grey.shape, self.regions[0], dtype=np.uint8)
        # Steps between regions wrap around modulo 256, so a step down adds up correctly too.
        for threshold, step in zip(self.thresholds, np.diff(self.regions), strict=True):
            limit = int(np.floor(threshold)) if is_small_unsigned(grey) else threshold
            region_map += (grey > limit).view(np.uint8) * step
        if mask is not None:
            region_map[~mask] = OUTSIDE
        return region_map


def histogram_inside(grey: NDArray[Any], mask: Bools | None) -> Histogram:
    return histogram_of(grey.ravel() if mask is None else grey[mask])


def fit_rule(
    histogram: Histogram, n_regions: int, method: str, family: Family = "gaussian"
) -> LevelRule:
    """Otsu's thresholds for the method "otsu", and otherwise the Bayes rule of a mixture."""
    require_whole("n_regions", n_regions, 2, MOST_REGIONS)
    require_levels(len(histogram.levels), n_regions, "grey levels")
    otsu = threshold_rule(otsu_thresholds(histogram, n_regions))
    if method == "otsu":
        return otsu
    mixture = _fitted_mixture(histogram, otsu.apply(histogram.tops), n_regions, family)
    decided = most_probable(mixture.log_joint(histogram.levels)).astype(np.uint8)
    changes = np.flatnonzero(np.diff(decided))
    return LevelRule(histogram.tops[changes], decided[np.append(changes, -1)], mixture)


def variance_floor(histogram: Histogram) -> float:
    """The variance of rounding to the image's step. It keeps a component from collapsing."""
    span = histogram.levels[-1] - histogram.levels[0]
    return max(histogram.step, span * 1e-9) ** 2 / 12


def _fitted_mixture(histogram: Histogram, regions: Ints, n_regions: int, family: Family) -> Mixture:
    """EM from one component per region. A step costs levels x components, not pixels."""
    weights, means, variances = histogram.moments(regions, n_regions)
    start = Estimate(weights, means[:, None], variances[:, None, None])
    coarse = histogram.coarsened(_MOST_MIXTURE_LEVELS)
    # A small, far region may have become one level. It keeps the spread that merging hid.
    shares, _, hidden = histogram.moments(
        coarse.tops.searchsorted(histogram.tops), len(coarse.tops)
    )
    floor = np.array([max(variance_floor(histogram), shares @ hidden)])
    data = Observations(coarse.levels[None], coarse.counts / coarse.counts.sum(), floor)
    *_, (last, _) = em_steps(with_floor_for(family, data), start, family, _TOLERANCE, MOST_STEPS)
    return mixture_of(in_rising_order(last), family)


def threshold_rule(thresholds: ArrayLike) -> LevelRule:
    """Regions 0, 1, ... between rising thresholds."""
    rising = np.asarray(thresholds, dtype=np.float64)
    return LevelRule(rising, np.arange(len(rising) + 1, dtype=np.uint8))


def require_levels(n_levels: int, n_regions: int, noun: str) -> None:
    if n_levels == 1:
        raise ValueError("pixels must vary: the image is constant, so there is nothing to split")
    if n_levels < n_regions:
        raise ValueError(
            f"n_regions must be at most {n_levels}, as the image has only {n_levels} {noun}; "
            f"got {n_regions}"
        )
