"""How briefly a map and its regions' levels describe an image: minimum description length.

A map that follows the noise fits the levels well, but has long, ragged borders. So does the map
under a gain field that has cancelled the steps between regions. Counting the cost of the map
together with that of the levels exposes both.

The length is H(region | regions to the left and above) + H(level | region), in nats a pixel and
less a constant, with Laplacian levels.
"""

import numpy as np
from scipy.special import entr

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.image_sample import Sample, brightness, evenly_spread
from chanviz.maths.segmentation.gain_field import GainField
from chanviz.maths.segmentation.marginals import N_BINS, Bins, otsu_borders
from chanviz.maths.segmentation.presmoothing import flatness

_MOST_SITES = 8000
_GAP = N_BINS // 10
_POWERS = (1, 0.5, 0.1)  # of the counts: a flattened histogram lets a rare region be found


def shortest_split(
    sample: Sample, smooth: Sample, n_regions: int, gain: GainField | None = None
) -> tuple[float, Ints]:
    """The length of `sample`, and the map [h, w], under the best of Otsu's splits of `smooth`."""
    inside = sample.inside
    factors = gain.at_places(sample.places) if gain else np.ones(inside.shape)
    grey = brightness(smooth.bands) / factors
    binned = Bins.around(grey[inside]).of(grey)
    counts = np.bincount(binned[inside], minlength=N_BINS)
    borders = [otsu_borders(np.float_power(counts, power), n_regions) for power in _POWERS]
    for end, gap in ((0.5, counts[1:_GAP]), (N_BINS - 1.5, counts[-_GAP:-1])):
        if n_regions > 2 and not gap.any():  # a tiny object, far from all other levels
            borders.append(np.sort(np.r_[end, otsu_borders(counts, n_regions - 1)]))
    tables = [each.searchsorted(np.arange(N_BINS)) for each in borders]
    sites = np.flatnonzero(np.pad(inside[1:, 1:] & inside[:-1, 1:] & inside[1:, :-1], (1, 0)))
    if not len(sites):
        return 0.0, tables[0][binned]
    # The two extremes stand for a tiny object, which an even spread would miss.
    ends = [pick(sample.bands[0].take(sites)) for pick in (np.argmin, np.argmax)]
    sites = sites[np.r_[evenly_spread(len(sites), _MOST_SITES), ends]]
    with_neighbours = binned.take(sites - np.array([[0], [1], [inside.shape[1]]]))
    weights, factors = flatness(grey, sites), factors.take(sites)  # edges count for little
    weights[-2:] = 1
    levels = brightness(sample.bands).take(sites) / factors
    stretch = np.average(np.log(factors), weights=weights)

    def length(regions: Ints) -> float:
        own = regions[0]
        misfits = np.abs(levels - _means(levels, own, weights)[own])
        # The noise may have come before the gain or after it.
        before, after = (_of_misfits(each, own, weights) for each in (misfits, misfits * factors))
        return _of_map(regions, n_regions) + min(before + stretch, after)

    lengths = [length(table[with_neighbours]) for table in tables]
    return min(lengths), tables[np.argmin(lengths)][binned]


def _of_map(regions: Ints, size: int) -> float:
    own, left, above = regions
    counts = np.bincount((above * size + left) * size + own, minlength=size**3).reshape(-1, size)
    return float(entr(counts).sum() - entr(counts.sum(axis=1)).sum()) / len(own)


def _of_misfits(misfits: Floats, regions: Ints, weights: Floats) -> float:
    """The floor keeps a saturated or blank region from costing minus infinity."""
    scales = np.maximum(_means(misfits, regions, weights), misfits.mean() / 100 + 1e-300)
    return float(np.average(np.log(scales)[regions], weights=weights))


def _means(values: Floats, regions: Ints, weights: Floats) -> Floats:
    sizes = np.bincount(regions, weights)
    return np.bincount(regions, weights * values) / np.where(sizes, sizes, 1)
