"""The plain surround of an object, found from the image's edge."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import label

from chanviz.maths.arrays import Bools
from chanviz.maths.image_sample import BandAxis, luma_of, usable_image
from chanviz.maths.otsu import otsu_thresholds
from chanviz.maths.segmentation.level_rules import histogram_inside
from chanviz.maths.segmentation.strays import far_pixels

_MOST_SDS = 4
_SD_PER_MAD = 1.4826


def foreground(
    pixels: ArrayLike, mask: ArrayLike | None = None, *, band_axis: BandAxis = "auto"
) -> Bools:
    """Find what is not the plain background of a picture or a volume.

    A pixel looks like background if its grey level is within four robust standard deviations of
    the median on the image's edge, and on the median's side of Otsu's threshold. It is background
    if a path of such pixels, side by side, joins it to the edge. An enclosed hole therefore stays.
    Hot and dead pixels do not move the threshold.

    Parameters
    ----------
    pixels, mask, band_axis
        As for `segment`.

    Returns
    -------
    ndarray of bool
        The mask without the background, to pass to `segment`.

    Examples
    --------
    >>> import chanviz as cv
    >>> import numpy as np
    >>> pixels = np.pad(np.full((10, 10), 200), 5)
    >>> int(cv.foreground(pixels).sum())
    100
    """
    image, inside = usable_image(pixels, mask, band_axis)
    grey = luma_of(image)
    histogram = histogram_inside(grey, inside)
    inside = np.ones(grey.shape, dtype=bool) if inside is None else inside
    edge = np.ones(grey.shape, dtype=bool)
    # An object goes on beyond the first and last slice of a thin stack: they are no edge.
    is_thin = [grey.ndim == 3 and 2 * size < np.median(grey.shape) for size in grey.shape]
    edge[*(np.s_[:] if thin else np.s_[1:-1] for thin in is_thin)] = False
    edge &= inside
    if len(histogram.levels) == 1 or not edge.any():
        return inside

    rows, kept = (each.reshape(-1, grey.shape[-1]) for each in (grey, inside))
    if (far := far_pixels(rows, kept)) and (strays := far.strays("line")):
        sound = histogram_inside(rows, strays.excluded_from(rows, kept))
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
