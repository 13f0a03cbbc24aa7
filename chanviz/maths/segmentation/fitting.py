"""The gain, the marginals and the Potts strength of an image, learned from a sample with no help.

Two kinds of image need different marginals. If pixels are independent given the map, each
region's own histogram is the best evidence. If levels drift within regions or blend across
edges, a histogram would swallow the blends, so borders go between the regions' core levels.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from chanviz.maths.histogram import histogram_of
from chanviz.maths.image_sample import Sample
from chanviz.maths.mixture.em import Family
from chanviz.maths.mixture.model import Mixture
from chanviz.maths.segmentation.blended_regions import fit_blended, region_cores
from chanviz.maths.segmentation.colours import colour_mixture
from chanviz.maths.segmentation.description_length import shortest_split
from chanviz.maths.segmentation.gain_field import (
    FEWEST_POINTS,
    GainField,
    estimated_gain,
    levelled_gain,
)
from chanviz.maths.segmentation.independent_regions import fit_independent, residual_correlation
from chanviz.maths.segmentation.level_rules import fit_rule
from chanviz.maths.segmentation.marginals import Bins, Densities
from chanviz.maths.segmentation.model import RegionModel
from chanviz.maths.segmentation.presmoothing import blurred, boldest_patch, neighbour_correlation

_LEAST_WIDTH = 0.6  # of the smoothing under which a gain is sought
_CLEAR_SAVING = 0.02  # nats a pixel, which a gain must save to be kept
_LEAST_SPAN = 0.15  # of ln(gain): regions may drift so much by nature
_MOST_CORRELATION = 0.1  # between neighbours of one region, for pixels to pass as independent
_BLENDED_WIDTH = 0.85  # times the width of least squared error
_CLEAR_STRUCTURE = 0.05  # correlation between neighbours, above which any map has shapes
_STANDARD_ERRORS = 3.5
_BOLD_PATCH = 6.0  # standard errors


def fit_gain(sample: Sample, n_regions: int, width: float, is_forced: bool) -> GainField | None:
    """A field is kept if it is forced, or if it shortens the description of map and levels.

    Both fits err by cancelling true steps between regions, so the gentler one is tried first.
    """
    smooth = blurred(sample, max(width, _LEAST_WIDTH))
    gain = estimated_gain(smooth, sample.sheet.box)
    if is_forced and not gain:
        raise ValueError(
            f"gain needs levels measured from 0, with at least {FEWEST_POINTS} pixels above "
            "it; leave it automatic, or switch it off"
        )
    if not gain or gain.span < _LEAST_SPAN:
        return gain if is_forced else None
    levelled = levelled_gain(smooth, gain, partial(region_cores, n_regions=n_regions))
    fields = sorted([gain, levelled], key=lambda field: field.span)
    if fields[0].span >= _LEAST_SPAN:
        limit = shortest_split(sample, smooth, n_regions)[0] - _CLEAR_SAVING
        for field in fields:
            if shortest_split(sample, smooth, n_regions, field)[0] < limit:
                return field
    return fields[0] if is_forced else None


def fit_potts(sample: Sample, n_regions: int, width: float, smoothing: float | None) -> RegionModel:
    """`smoothing`, if given, decides the kind of image: 0 for independent pixels."""
    if not smoothing and not has_structure(sample):
        return mixture_model("potts", sample, n_regions, "gaussian")
    if not smoothing:
        model, posterior = fit_independent(sample, n_regions, width)
        is_independent = residual_correlation(sample, posterior) <= _MOST_CORRELATION
        if smoothing == 0 or (is_independent and model.shares.min() > 1e-6):
            return replace(model, level_range=level_range(sample))
    model = fit_blended(sample, n_regions, smoothing or _BLENDED_WIDTH * width)
    return replace(model, level_range=level_range(sample))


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
    return any(boldest_patch(band, inside) > _BOLD_PATCH for band in centred)
