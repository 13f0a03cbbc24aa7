"""Region maps by five methods, each of which adds one idea to the one before."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chanviz.maths.arrays import Bools, Floats, as_floats, require_number, require_whole
from chanviz.maths.densities import Gaussian
from chanviz.maths.histogram import Histogram
from chanviz.maths.image_sample import (
    BandAxis,
    Sample,
    Sheet,
    brightness,
    first_distinct,
    luma_of,
    n_bands_of,
    shape_of,
    usable_image,
)
from chanviz.maths.mixture.em import Family
from chanviz.maths.mixture.model import Mixture
from chanviz.maths.segmentation.fitting import fit_potts, mixture_model, model_of
from chanviz.maths.segmentation.gain_field import corrected
from chanviz.maths.segmentation.image_survey import Survey
from chanviz.maths.segmentation.level_rules import (
    MOST_REGIONS,
    LevelRule,
    fit_rule,
    histogram_inside,
    require_levels,
    threshold_rule,
)
from chanviz.maths.segmentation.marginals import Slices
from chanviz.maths.segmentation.model import Progress, RegionModel, Segmentation
from chanviz.maths.segmentation.potts import MOST_STRENGTH, Spacing
from chanviz.maths.segmentation.presmoothing import MOST_SMOOTHING
from chanviz.maths.segmentation.statistics import dice
from chanviz.maths.segmentation.stray_choice import without_strays
from chanviz.maths.segmentation.strokes import unpainted_regions, with_strokes

__all__ = [
    "MOST_REGIONS",
    "MOST_STRENGTH",
    "Method",
    "RegionModel",
    "Segmentation",
    "dice",
    "fit_regions",
    "histogram_inside",
    "segment",
    "threshold_model",
    "with_strokes",
]

Method = Literal["otsu", "mixture", "strokes", "gain", "potts"]


def segment(
    pixels: ArrayLike,
    n_regions: int,
    mask: ArrayLike | None = None,
    *,
    band_axis: BandAxis = "auto",
    spacing: Sequence[float] | None = None,
    method: Method = "potts",
    family: Family = "gaussian",
    strokes: ArrayLike | None = None,
    gain: bool | None = None,
    strength: float | None = None,
    smoothing: float | None = None,
    progress: Progress | None = None,
) -> Segmentation:
    """Split an image [height, width] or [height, width, 3] into regions.

    mask       pixels where it is false, and pixels that are not finite, enter no statistic
    method     "otsu": thresholds on the grey level or luma
               "mixture": the Bayes rule of a mixture of `family`
               "strokes": marginals learned from `strokes`, which must paint every region
               "gain": the mixture, or the strokes' marginals, under a smooth gain field
               "potts": a gain field, marginals of any shape and a Potts prior on the map
    strokes    [height, width] of region numbers, 255 where unpainted; painted pixels keep theirs
    gain       whether there is a gain field; None keeps it only if the data support it
    strength   of the Potts prior, in nats for each of 8 neighbours that agrees; None estimates it
    smoothing  the sd in pixels of a blur before "potts"; None decides from the data, 0 is none
    progress   is called with the share done, from 0 to 1
    """
    model = fit_regions(
        pixels,
        n_regions,
        mask,
        band_axis=band_axis,
        spacing=spacing,
        method=method,
        family=family,
        strokes=strokes,
        gain=gain,
        strength=strength,
        smoothing=smoothing,
    )
    return model.apply(pixels, mask, strokes=strokes, progress=progress)


def fit_regions(
    pixels: ArrayLike,
    n_regions: int,
    mask: ArrayLike | None = None,
    *,
    band_axis: BandAxis = "auto",
    spacing: Sequence[float] | None = None,
    method: Method = "potts",
    family: Family = "gaussian",
    strokes: ArrayLike | None = None,
    gain: bool | None = None,
    strength: float | None = None,
    smoothing: float | None = None,
) -> RegionModel:
    """The model that `segment` applies, from a histogram or a sample of bounded size."""
    _check_options(method, family, strokes, gain, strength, smoothing)
    require_whole("n_regions", n_regions, 2, MOST_REGIONS)
    image, inside = usable_image(pixels, mask, band_axis)
    steps = _checked_spacing(spacing, len(shape_of(image)))
    if strokes is not None and image.ndim == 4:
        raise ValueError(f"strokes on a volume need the method 'texture'; got {method!r}")
    if method == "strokes" and (missing := unpainted_regions(image, inside, strokes, n_regions)):
        raise ValueError(
            "strokes must paint every region inside the mask for the method 'strokes'; "
            f"there is none for region {', '.join(map(str, missing))}"
        )
    model = _fitted(Sheet.of(image, inside, steps), n_regions, method, family, gain, smoothing)
    model = replace(model, band_axis=band_axis, spacing=steps)
    if strength is not None:
        model = model.with_strength(strength)
    return model if strokes is None else with_strokes(model, pixels, inside, strokes)


def _fitted(
    sheet: Sheet,
    n_regions: int,
    method: Method,
    family: Family,
    gain: bool | None,
    smoothing: float | None,
) -> RegionModel:
    image, inside = sheet.image, sheet.mask
    if method == "otsu":
        return _histogram_model(luma_of(image), inside, n_regions, method, family)
    image = image[..., 0] if image.ndim == 3 and _is_grey(image) else image
    has_gain = method in ("gain", "potts") and sheet.depth is None
    strays, survey = without_strays(Survey(image, inside, n_regions, gain if has_gain else False))
    if method == "mixture" and image.ndim == 2:
        model = _histogram_model(image, survey.mask, n_regions, method, family)
    else:
        model = _sampled_model(survey, method, family, smoothing)
    return replace(model, strays=strays)


def _checked_spacing(spacing: Sequence[float] | None, n_axes: int) -> Spacing:
    if spacing is None:
        return None
    steps = as_floats("spacing", spacing)
    if steps.shape != (n_axes,) or not np.all(np.isfinite(steps) & (steps > 0)):
        raise ValueError(
            f"spacing must be {n_axes} numbers above 0, one for each axis of space; got {spacing!r}"
        )
    return tuple(steps.tolist())


def threshold_model(histogram: Histogram, thresholds: ArrayLike) -> RegionModel:
    """The model of rising thresholds set by hand. It behaves as Otsu's does."""
    return _rule_model("otsu", threshold_rule(thresholds), histogram)


def _check_options(
    method: Method,
    family: Family,
    strokes: ArrayLike | None,
    gain: bool | None,
    strength: float | None,
    smoothing: float | None,
) -> None:
    for name, value, choices in (("method", method, Method), ("family", family, Family)):
        if value not in get_args(choices):
            raise ValueError(f"{name} must be one of {get_args(choices)}; got {value!r}")
    if gain is not None and not isinstance(gain, bool | np.bool_):
        raise ValueError(f"gain must be None, True or False; got {gain!r}")
    if strength is not None:
        require_number("strength", strength, MOST_STRENGTH)
    if smoothing is not None:
        require_number("smoothing", smoothing, MOST_SMOOTHING)
    needs = {
        "family": (family != "gaussian", ("mixture", "gain")),
        "strokes": (strokes is not None, ("strokes", "gain", "potts")),
        "gain": (bool(gain), ("gain", "potts")),
        "strength": (strength is not None, ("potts",)),
        "smoothing": (smoothing is not None, ("potts",)),
    }
    for name, (is_given, methods) in needs.items():
        if is_given and method not in methods:
            raise ValueError(
                f"{name} goes with the method {' or '.join(map(repr, methods))}; got {method!r}"
            )


def _is_grey(image: NDArray[Any]) -> bool:
    """Equal bands are grey too. A few pixels show that most colour images are not."""
    return image.ndim == 2 or all(
        np.array_equal(part[..., 0], part[..., band], equal_nan=image.dtype.kind == "f")
        for part in (image[::16, ::16], image)
        for band in range(1, n_bands_of(image))
    )


def _histogram_model(
    grey: NDArray[Any], inside: Bools | None, n_regions: int, method: Method, family: Family
) -> RegionModel:
    histogram = histogram_inside(grey, inside)
    return _rule_model(method, fit_rule(histogram, n_regions, method, family), histogram)


def _rule_model(method: Method, rule: LevelRule, histogram: Histogram) -> RegionModel:
    ends = histogram.levels[0], histogram.tops[-1]
    if mixture := rule.mixture:
        return replace(model_of(method, mixture, ends), rule=rule)
    shares, _, _ = histogram.moments(rule.apply(histogram.tops), len(rule.regions))
    return RegionModel(method, 1, Slices(histogram, rule, shares), shares, shares, ends, rule=rule)


def _sampled_model(
    survey: Survey, method: Method, family: Family, smoothing: float | None
) -> RegionModel:
    image, sample, n_regions = survey.image, survey.sample, survey.n_regions
    if image.ndim == 3 and family != "gaussian":
        raise ValueError(f"family must be 'gaussian' for a colour image; got {family!r}")
    distinct = first_distinct(sample.values, n_regions + 1)
    require_levels(len(distinct), n_regions, "grey levels" if image.ndim == 2 else "colours")
    if len(distinct) == n_regions:
        return _exact_model(method, distinct, sample)

    if method == "potts":
        return fit_potts(survey, smoothing)
    field = fit_potts(survey, None).gain if survey.gain is None or survey.gain else None
    return replace(mixture_model(method, corrected(sample, field), n_regions, family), gain=field)


def _exact_model(method: Method, colours: Floats, sample: Sample) -> RegionModel:
    """An image with as many values as regions: each value is a region."""
    colours = colours[np.argsort(brightness(colours.T), kind="stable")]
    gaps = np.abs(colours - colours[:, None]).max(axis=2)
    cov = (gaps[gaps > 0].min() / 20) ** 2 * np.eye(colours.shape[1])
    values = sample.values
    shares = [np.all(np.equal(values.T, colour), axis=1).mean() for colour in colours]
    mixture = Mixture(shares, [Gaussian(colour, cov) for colour in colours])
    return model_of(method, mixture, (colours.min(), colours.max()))
