"""The plain surround of an object, found from the image's edge."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import label

from chanviz.maths.arrays import Bools
from chanviz.maths.image_sample import grey_levels
from chanviz.maths.otsu import otsu_thresholds
from chanviz.maths.segmentation.level_rules import histogram_inside
from chanviz.maths.segmentation.strays import far_pixels

_MOST_SDS = 4
_SD_PER_MAD = 1.4826


def foreground(pixels: ArrayLike, mask: ArrayLike | None = None) -> Bools:
    """The mask without the background.

    A pixel looks like background if its grey level is within four robust standard deviations of
    the median on the image's edge, and on the median's side of Otsu's threshold. It is background
    if a path of such pixels, side by side, joins it to the edge. An enclosed hole therefore stays.
    Hot and dead pixels do not move the threshold.
    """
    grey, inside = grey_levels(pixels, mask)
    histogram = histogram_inside(grey, inside)
    inside = np.ones(grey.shape, dtype=bool) if inside is None else inside
    edge = np.ones(grey.shape, dtype=bool)
    edge[1:-1, 1:-1] = False
    edge &= inside
    if len(histogram.levels) == 1 or not edge.any():
        return inside

    if (far := far_pixels(grey, inside)) and (strays := far.strays("line")):
        sound = histogram_inside(grey, strays.excluded_from(grey, inside))
        histogram = sound if len(sound.levels) > 1 else histogram
    levels = grey[edge].astype(np.float64)
    median, threshold = np.median(levels), otsu_thresholds(histogram, 2)[0]
    reach = _MOST_SDS * _SD_PER_MAD * np.median(np.abs(levels - median))
    is_alike = inside & (grey >= median - reach) & (grey <= median + reach)
    is_alike &= (grey > threshold) == (median > threshold)
    parts, n_parts = label(is_alike)
    is_background = np.zeros(n_parts + 1, dtype=bool)
    is_background[parts[edge & is_alike]] = True
    return inside & ~is_background[parts]
