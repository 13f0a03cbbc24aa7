"""Which far pixels are left out of a fit. That depends on what else there is to find."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import minimum_filter

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.histogram import histogram_of
from chanviz.maths.image_sample import Sample, first_distinct
from chanviz.maths.otsu import otsu_thresholds
from chanviz.maths.segmentation.fitting import has_structure
from chanviz.maths.segmentation.gain_field import corrected
from chanviz.maths.segmentation.image_survey import Survey
from chanviz.maths.segmentation.presmoothing import smoothed
from chanviz.maths.segmentation.starts import CLEAR_GAP
from chanviz.maths.segmentation.strays import Strays, far_pixels

_MOST_LEVELS = 512


def without_strays(survey: Survey) -> tuple[Strays | None, Survey]:
    """The strays, and the survey of the image without them.

    A large blob is never a stray. A tiny blob or a thin line may be a fault of the sensor, and is
    taken for one only if the rest clearly fills every region. If the rest leaves a region with
    nothing but noise, clumps of specks get it; lone ones only if nothing else could be split.
    """
    if (far := far_pixels(survey.image, survey.mask)) is None:
        return None, survey
    survey = replace(survey, wanted=far.farthest)
    strays, rest = _left_out(survey, far.strays("blob"))
    if strays is None:
        return None, survey
    n_regions = survey.n_regions
    if len(first_distinct(rest.sample.values, n_regions)) < n_regions:
        return None, survey

    levelled = corrected(rest.sample, rest.independent_gain)
    specks, with_lines = _left_out(survey, far.strays("line"))
    has_lines = specks is None or specks.count < strays.count
    if has_lines:
        candidates = levelled.values, _plateau_levels(levelled, rest.width)
        is_full = any(_clear_regions(values, n_regions) is not None for values in candidates)
        return (strays, rest) if is_full else (specks, with_lines)
    if not _is_region_spare(_without_rims(levelled), n_regions):
        return strays, rest
    lone, with_clumps = _left_out(survey, far.strays("clump"))
    if lone and lone.count == strays.count:
        return (None, survey) if n_regions == 2 else (strays, rest)
    return lone, with_clumps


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


def _left_out(survey: Survey, strays: Strays | None) -> tuple[Strays | None, Survey]:
    if strays and (sound := strays.excluded_from(survey.image, survey.mask)).any():
        return strays, replace(survey, mask=sound)
    return None, survey


def _without_rims(sample: Sample) -> Sample:
    """Without the neighbours of what is left out, into which blurred dots would spill."""
    inside = minimum_filter(sample.inside, 3)
    return sample.within(inside) if inside.any() else sample


def _plateau_levels(sample: Sample, width: float) -> Floats:
    """[bands, n]: the flatter half of the smoothed sample."""
    bands = smoothed(sample.bands, sample.inside, width)
    slopes = np.sum(np.square(np.gradient(bands, axis=(1, 2))), axis=(0, 1))
    return bands[:, sample.inside & (slopes <= np.median(slopes[sample.inside]))]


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
            if np.all(np.diff(means) > CLEAR_GAP * np.maximum(sds[1:], sds[:-1])):
                return cuts.searchsorted(band)
    return None
