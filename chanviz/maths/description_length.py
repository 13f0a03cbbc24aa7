"""The measure by which gain fields are compared: how briefly each describes the image.

A field can sharpen the histogram by cancelling the steps between regions. The map that is left
then follows the noise, and has long, ragged borders. So a field is judged by the cost of the map
and of the levels together (minimum description length), and not by the levels alone.
"""

import numpy as np
from scipy.special import entr

from chanviz.maths.arrays import Floats
from chanviz.maths.presmoothing import flatness
from chanviz.maths.region_marginals import N_BINS, Bins
from chanviz.maths.region_starts import otsu_split


def description_length(levels: Floats, nearby: Floats, gain: Floats, n_regions: int) -> float:
    """H(region | regions to the left and above) + H(level | region), in nats, less a constant.

    The map is Otsu's split of `nearby` [3, n]: the smoothed levels at each of n pixels and at those
    two neighbours. A level is Laplacian about gain x its region's mean; those on edges count for
    little, since a blurred edge fits no region.
    """
    bins = Bins.around(nearby[0] / gain)
    binned = bins.of(nearby / gain)
    cuts, _ = otsu_split(np.bincount(binned[0], minlength=N_BINS), n_regions)
    regions, left, above = np.searchsorted(cuts, np.arange(N_BINS))[binned]
    counts = np.bincount((above * n_regions + left) * n_regions + regions, minlength=n_regions**3)
    of_map = entr(counts).sum() - entr(counts.reshape(-1, n_regions).sum(axis=1)).sum()

    weights = flatness(np.sum((nearby[1:] - nearby[0]) ** 2, axis=0))
    weights /= weights.mean()
    sizes = np.bincount(regions, weights)

    def means_of(values: Floats) -> Floats:
        return np.bincount(regions, weights * values) / np.where(sizes, sizes, 1)

    def of_levels(misfits: Floats) -> float:
        return float(sizes @ np.log(np.maximum(means_of(misfits), bins.step / 4)))

    misfits = np.abs(levels / gain - means_of(levels / gain)[regions])
    # The noise may have come before the gain or after it.
    before, after = of_levels(misfits) + weights @ np.log(gain), of_levels(misfits * gain)
    return float(of_map + min(before, after)) / len(levels)
