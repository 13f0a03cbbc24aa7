"""The marginals and the Potts strength of an image, learned from a sample with no help.

Two kinds of image need different marginals. If pixels are independent given the map, each
region's own histogram is the best evidence. If levels drift within regions or blend across
edges, a histogram would swallow the blends, so borders go between the regions' core levels.
"""

from dataclasses import replace

import numpy as np

from chanviz.maths.histogram import histogram_of
from chanviz.maths.image_sample import Sample
from chanviz.maths.mixture.em import Family
from chanviz.maths.mixture.model import Mixture
from chanviz.maths.segmentation.blended_regions import fit_blended
from chanviz.maths.segmentation.gain_field import corrected
from chanviz.maths.segmentation.image_survey import Survey
from chanviz.maths.segmentation.independent_regions import fit_independent, residual_correlation
from chanviz.maths.segmentation.level_rules import fit_rule
from chanviz.maths.segmentation.marginals import Bins, Densities
from chanviz.maths.segmentation.model import RegionModel
from chanviz.maths.segmentation.presmoothing import boldest_patch, neighbour_correlation
from chanviz.maths.segmentation.starts import colour_mixture, tiny_object

_MOST_CORRELATION = 0.1  # between neighbours of one region, for pixels to pass as independent
_BLENDED_WIDTH = 0.85  # times the width of least squared error
_CLEAR_STRUCTURE = 0.05  # correlation between neighbours, above which any map has shapes
_STANDARD_ERRORS = 3.5
_BOLD_PATCH = 6.0  # standard errors


def fit_potts(survey: Survey, smoothing: float | None) -> RegionModel:
    """`smoothing`, if given, decides the kind of image: 0 for independent pixels."""
    sample, n_regions, width = survey.sample, survey.n_regions, survey.width
    field = survey.independent_gain
    levelled = corrected(sample, field)
    if not smoothing and not has_structure(levelled):
        return replace(mixture_model("potts", levelled, n_regions, "gaussian"), gain=field)

    model, posterior = fit_independent(levelled, n_regions, width)
    correlation = residual_correlation(levelled, posterior)
    is_blended = correlation > _MOST_CORRELATION or model.shares.min() < 1e-6
    if is_blended:
        field = survey.blended_gain
        levelled = corrected(sample, field)
        if smoothing == 0:
            model, _ = fit_independent(levelled, n_regions, width)
    if smoothing or (is_blended and smoothing is None):
        model = fit_blended(levelled, n_regions, smoothing or _BLENDED_WIDTH * width)
    return replace(model, gain=field, level_range=level_range(levelled))


def mixture_model(method: str, sample: Sample, n_regions: int, family: Family) -> RegionModel:
    values = sample.values
    if len(values) > 1:
        mixture = colour_mixture(values, n_regions)
    else:
        fitted = fit_rule(histogram_of(values[0]), n_regions, "mixture", family).mixture
        assert fitted is not None
        mixture = fitted
    return model_of(method, mixture, level_range(sample))


def model_of(method: str, mixture: Mixture, ends: tuple[float, float]) -> RegionModel:
    marginals, weights = Densities(mixture.components), mixture.weights
    return RegionModel(
        method, mixture.n_features, marginals, weights, weights, ends, mixture=mixture
    )


def level_range(sample: Sample) -> tuple[float, float]:
    bins = Bins.around(sample.values.ravel())
    return bins.low, bins.high


def has_structure(sample: Sample) -> bool:
    """Whether neighbours correlate, or one patch stands out, beyond what chance gives."""
    inside, clipped = sample.inside, sample.bands.clip(*level_range(sample))
    centred = clipped - clipped[:, inside].mean(axis=1)[:, None, None]
    by_chance = _STANDARD_ERRORS / np.sqrt(2 * np.count_nonzero(inside))
    if neighbour_correlation(centred, inside, inside) > min(by_chance, _CLEAR_STRUCTURE):
        return True
    is_bold = any(boldest_patch(band, inside) > _BOLD_PATCH for band in centred)
    return is_bold or tiny_object(sample, 1) is not None
