"""Which far pixels are left out of a fit. That depends on what else there is to find."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import minimum_filter

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.histogram import histogram_of
from chanviz.maths.image_sample import Sample, Sheet, first_distinct, sample_of
from chanviz.maths.otsu import otsu_thresholds
from chanviz.maths.segmentation.fitting import fit_gain, has_structure
from chanviz.maths.segmentation.gain_field import corrected
from chanviz.maths.segmentation.presmoothing import suitable_width
from chanviz.maths.segmentation.strays import Shape, Strays, far_pixels

_MOST_LEVELS = 512
_CLEAR_GAP = 5.5  # sds


def without_strays(sheet: Sheet, n_regions: int) -> tuple[Strays | None, Sample]:
    """The strays, and a sample of the image without them.

    A large blob is never a stray. A tiny blob or a thin line may be a fault of the sensor, and is
    taken for one only if the rest clearly fills every region. If the rest leaves a region with
    nothing but noise, clumps of specks get it; lone ones only if nothing else could be split.
    """
    far = far_pixels(sheet.image, sheet.mask)

    def left_out(least: Shape | None) -> tuple[Strays | None, Sample]:
        strays, wanted = (least and far.strays(least), far.farthest) if far else (None, None)
        if strays and (sound := strays.excluded_from(sheet.image, sheet.mask)).any():
            return strays, sample_of(replace(sheet, mask=sound), n_regions + 1, wanted)
        return None, sample_of(sheet, n_regions + 1, wanted)

    strays, rest = left_out("blob")
    if strays is None:
        return None, rest
    if len(first_distinct(rest.values, n_regions)) < n_regions:
        return left_out(None)
    levelled = corrected(rest, fit_gain(rest, n_regions, suitable_width(rest), False))
    specks, with_lines = left_out("line")
    if specks is None or specks.count < strays.count:
        is_full = _clear_regions(levelled.values, n_regions) is not None
        return (strays, rest) if is_full else (specks, with_lines)
    if not _is_region_spare(_without_rims(levelled), n_regions):
        return strays, rest
    lone, with_clumps = left_out("clump")
    is_all_lone = lone and lone.count == strays.count
    return left_out(None) if is_all_lone and n_regions == 2 else (lone, with_clumps)


def _is_region_spare(sample: Sample, n_regions: int) -> bool:
    """Whether the sample is no more than noise about one level fewer than there are regions."""
    values = sample.values
    regions = _clear_regions(values, n_regions - 1)
    if regions is None:
        return False
    means = np.array([np.bincount(regions, band) for band in values]) / np.bincount(regions)
    residuals = np.zeros(sample.bands.shape)
    residuals[:, sample.inside] = values - means[:, regions]
    has_shapes = has_structure(sample.with_bands(residuals))
    return not has_shapes and _clear_regions(values, n_regions) is None


def _without_rims(sample: Sample) -> Sample:
    """Without the neighbours of what is left out, into which blurred dots would spill."""
    inside = minimum_filter(sample.inside, 3)
    return sample.within(inside) if inside.any() else sample


def _clear_regions(values: Floats, n_regions: int) -> Ints | None:
    """The regions of `values` [bands, n], if some band has so many with wide gaps between them."""
    if n_regions == 1:
        return np.zeros(values.shape[1], dtype=np.intp)
    for band in values:
        histogram = histogram_of(band)
        coarse = histogram.coarsened(_MOST_LEVELS)
        if len(coarse.levels) >= n_regions:
            cuts = otsu_thresholds(coarse, n_regions)
            _, means, variances = histogram.moments(cuts.searchsorted(histogram.tops), n_regions)
            sds = np.maximum(np.sqrt(variances), histogram.step)
            if np.all(np.diff(means) > _CLEAR_GAP * np.maximum(sds[1:], sds[:-1])):
                return cuts.searchsorted(band)
    return None
