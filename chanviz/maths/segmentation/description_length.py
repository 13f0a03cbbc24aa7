"""How briefly a map and its regions' levels describe an image: minimum description length.

A map that follows the noise fits the levels well, but has long, ragged borders. So does the map
under a gain field that has cancelled the steps between regions. Counting the cost of the map
together with that of the levels exposes both.

The length is H(region | regions to the left and above) + H(level | region), in nats a pixel and
less a constant, with Laplacian levels.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import entr

from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.image_sample import evenly_spread
from chanviz.maths.segmentation.marginals import N_BINS, Bins
from chanviz.maths.segmentation.presmoothing import flatness
from chanviz.maths.segmentation.starts import otsu_split

_FLATTENING = 0.1


class Length(NamedTuple):
    total: float
    of_levels: float  # given the map


def with_neighbours(inside: Bools, most: int) -> Ints:
    """Flat indices [3, n] of up to `most` pixels, and of their neighbours to the left and above."""
    has_both = inside[1:, 1:] & inside[:-1, 1:] & inside[1:, :-1]
    sites = np.flatnonzero(np.pad(has_both, ((1, 0), (1, 0))))
    return sites[evenly_spread(len(sites), most)] - np.array([[0], [1], [inside.shape[1]]])


def length_under_map(levels: Floats, regions: Ints) -> float:
    """Of `levels` [n], with the `regions` [3, n] of those pixels and their neighbours."""
    misfits = np.abs(levels - _means(levels, regions[0])[regions[0]])
    return _of_map(regions) + _of_misfits(misfits, regions[0])


def length_under_gain(levels: Floats, smooth: Floats, gain: Floats, n_regions: int) -> Length:
    """The lengths of `levels` [n], once the `gain` [n] is divided out.

    The map is Otsu's split of the smoothed levels [3, n]. Under a gain, a rare region may be all
    that is left to find, so flattened counts are tried too. Levels on edges count for little.
    """
    binned = Bins.around(smooth[0] / gain).of(smooth / gain)
    counts = np.bincount(binned[0], minlength=N_BINS)
    weights = flatness(np.sum((smooth[1:] - smooth[0]) ** 2, axis=0))
    levelled, stretch = levels / gain, float(np.average(np.log(gain), weights=weights))

    def length(counts: Floats | Ints) -> tuple[float, float]:
        regions = np.searchsorted(otsu_split(counts, n_regions)[0], np.arange(N_BINS))[binned]
        own = regions[0]
        misfits = np.abs(levelled - _means(levelled, own, weights)[own])
        # The noise may have come before the gain or after it.
        before, after = (_of_misfits(each, own, weights) for each in (misfits, misfits * gain))
        return _of_map(regions), min(before + stretch, after)

    splits: list[Floats | Ints] = (
        [counts, np.float_power(counts, _FLATTENING)] if np.ptp(gain) else [counts]
    )
    of_map, of_levels = min(map(length, splits), key=sum)
    return Length(of_map + of_levels, of_levels)


def _of_map(regions: Ints) -> float:
    size = regions.max() + 1
    own, left, above = regions
    counts = np.bincount((above * size + left) * size + own, minlength=size**3).reshape(-1, size)
    return float(entr(counts).sum() - entr(counts.sum(axis=1)).sum()) / len(own)


def _of_misfits(misfits: Floats, regions: Ints, weights: Floats | None = None) -> float:
    """The floor keeps a saturated or blank region from costing minus infinity."""
    scales = np.maximum(_means(misfits, regions, weights), misfits.mean() / 100 + 1e-300)
    return float(np.average(np.log(scales)[regions], weights=weights))


def _means(values: Floats, regions: Ints, weights: Floats | None = None) -> Floats:
    sizes = np.bincount(regions, weights)
    sums = np.bincount(regions, values if weights is None else weights * values)
    return sums / np.where(sizes, sizes, 1)
