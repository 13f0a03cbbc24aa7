"""Region maps by six methods, each of which adds one idea to the one before."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chanviz.maths.arrays import Bools, Floats, as_finite, as_floats, require_number, require_whole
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
from chanviz.maths.segmentation.fitting import fit_gain, fit_potts, mixture_model, model_of
from chanviz.maths.segmentation.gain_field import corrected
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
from chanviz.maths.segmentation.presmoothing import MOST_SMOOTHING, suitable_width
from chanviz.maths.segmentation.statistics import dice
from chanviz.maths.segmentation.stray_choice import without_strays
from chanviz.maths.segmentation.strokes import unpainted_regions, with_strokes
from chanviz.maths.segmentation.texture.fitting import fit_texture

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

Method = Literal["otsu", "mixture", "strokes", "gain", "potts", "texture"]


def segment(
    pixels: ArrayLike,
    n_regions: int,
    mask: ArrayLike | None = None,
    *,
    band_axis: BandAxis = "auto",
    spacing: Sequence[float] | None = None,
    method: Method | None = None,
    family: Family = "gaussian",
    strokes: ArrayLike | None = None,
    gain: bool | None = None,
    strength: float | None = None,
    smoothing: float | None = None,
    progress: Progress | None = None,
) -> Segmentation:
    """Split a picture or a volume into regions.

    Parameters
    ----------
    pixels : array_like
        [height, width] or [height, width, 3]. For any other shape, see `band_axis`.
    n_regions : int
        From 2 to 32.
    mask : array_like of bool, optional
        Pixels where it is false, and pixels that are not finite, enter no statistic.
    band_axis : int, None or "auto"
        The axis of the bands, or None if there is none, as in a grey volume. Two or three axes
        of space remain. There may be 256 bands, and 500 million values in all.
    spacing : sequence of float, optional
        The size of a pixel along each axis of space. Far neighbours count for less, and
        `Segmentation.statistics` gives areas or volumes.
    method : {"potts", "texture", "otsu", "mixture", "strokes", "gain"}, optional
        "otsu" sets thresholds on the brightness. "mixture" is the Bayes rule of a mixture.
        "strokes" learns the marginals from `strokes`. "gain" first divides out a smooth gain
        field. "potts" adds marginals of any shape and a prior under which neighbours agree.
        "texture" learns blurs, gradients and curvature from `strokes`. The default is "potts",
        or "texture" if strokes paint every region and neither `gain` nor `smoothing` is given.
    family : {"gaussian", "laplace"}
        Of the mixture's components.
    strokes : array_like of int, optional
        A region's number where painted, and 255 elsewhere. Painted pixels keep their region.
    gain : bool, optional
        Whether there is a gain field. By default it is kept only if the data support it.
    strength : float, optional
        Of the Potts prior: 0 to 5 nats for each of 8 neighbours that agrees.
    smoothing : float, optional
        The sd of a blur before "potts", from 0 to 3 pixels. By default the data decide.
    progress : callable, optional
        Is called with the share done, from 0 to 1.

    Returns
    -------
    Segmentation

    Examples
    --------
    >>> import chanviz as cv
    >>> import numpy as np
    >>> truth = np.indices((8, 30, 40))[2] // 20
    >>> volume = np.random.default_rng(0).normal(100 + 50 * truth, 15)
    >>> cv.segment(volume[0], 2).region_map[15, 17:23].tolist()
    [0, 0, 0, 1, 1, 1]
    >>> result = cv.segment(volume, 2, band_axis=None, spacing=(2, 1, 1))
    >>> result.shares.round(2).tolist()
    [0.5, 0.5]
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
    method: Method | None = None,
    family: Family = "gaussian",
    strokes: ArrayLike | None = None,
    gain: bool | None = None,
    strength: float | None = None,
    smoothing: float | None = None,
) -> RegionModel:
    """Learn the model that `segment` applies, from a histogram or a sample of bounded size.

    Parameters
    ----------
    pixels, n_regions, mask, band_axis, spacing, method, family, strokes, gain, strength, smoothing
        As for `segment`.

    Returns
    -------
    RegionModel
        Its `apply` finds the regions of this image, of a window of it, or of a similar image.

    Examples
    --------
    >>> import chanviz as cv
    >>> import numpy as np
    >>> pixels = np.random.default_rng(0).normal(100 + 50 * (np.indices((30, 40))[1] // 20), 10)
    >>> model = cv.fit_regions(pixels, 2)
    >>> model.apply(pixels, window=np.s_[:1, 18:22]).region_map.tolist()
    [[0, 0, 1, 1]]
    """
    require_whole("n_regions", n_regions, 2, MOST_REGIONS)
    image, inside = usable_image(pixels, mask, band_axis)
    steps = _checked_spacing(spacing, len(shape_of(image)))
    if method is None:
        is_taught = strokes is not None and not unpainted_regions(image, inside, strokes, n_regions)
        method = "texture" if is_taught and gain is None and smoothing is None else "potts"
    _check_options(method, family, strokes, gain, strength, smoothing)
    if method == "texture":
        taught = fit_texture(
            np.atleast_3d(image), inside, strokes, n_regions, spacing=steps, strength=strength
        )
        return replace(taught, band_axis=band_axis)
    if strokes is not None and image.ndim == 4:
        raise ValueError("strokes on a volume must paint every region, for the method 'texture'")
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
    if method == "otsu":
        return _histogram_model(luma_of(sheet.image), sheet.mask, n_regions, method, family)
    if sheet.image.ndim == 3 and _is_grey(sheet.image):
        sheet = replace(sheet, image=sheet.image[..., 0])
    is_grey, (strays, sample) = sheet.image.ndim == 2, without_strays(sheet, n_regions)
    if method == "mixture" and is_grey:
        model = _histogram_model(sheet.image, sample.sheet.mask, n_regions, method, family)
        return replace(model, strays=strays)
    if not is_grey and family != "gaussian":
        raise ValueError(f"family must be 'gaussian' for a colour image; got {family!r}")
    distinct = first_distinct(sample.values, n_regions + 1)
    require_levels(len(distinct), n_regions, "grey levels" if is_grey else "colours")
    if len(distinct) == n_regions:
        return replace(_exact_model(method, distinct, sample), strays=strays)

    width, field = suitable_width(sample) if method in ("gain", "potts") else 0, None
    if method in ("gain", "potts") and (gain or gain is None):
        field = fit_gain(sample, n_regions, width, is_forced=bool(gain))
    if method == "potts":
        model = fit_potts(corrected(sample, field), n_regions, width, smoothing)
    else:
        model = mixture_model(method, corrected(sample, field), n_regions, family)
    return replace(model, gain=field, strays=strays)


def _checked_spacing(spacing: Sequence[float] | None, n_axes: int) -> Spacing:
    if spacing is None:
        return None
    steps = as_floats("spacing", spacing)
    if steps.shape != (n_axes,) or not np.all(np.isfinite(steps) & (steps > 0)):
        raise ValueError(
            f"spacing must be {n_axes} numbers above 0, one for each axis of space; got {spacing!r}"
        )
    return tuple(steps.tolist())


def threshold_model(histogram: Histogram | ArrayLike, thresholds: ArrayLike) -> RegionModel:
    """Make the model of thresholds that are set by hand. It behaves as Otsu's does.

    Parameters
    ----------
    histogram : array_like or Histogram
        The image's grey levels, or their histogram. They give the regions' marginals.
    thresholds : array_like
        Rising levels. Each is the top of its darker region.

    Returns
    -------
    RegionModel

    Examples
    --------
    >>> import chanviz as cv
    >>> pixels = [[10, 40, 41, 90]]
    >>> cv.threshold_model(pixels, [40, 80]).apply(pixels).region_map.tolist()
    [[0, 0, 1, 2]]
    """
    if not isinstance(histogram, Histogram):
        histogram = histogram_inside(as_finite("histogram", histogram), None)
    cuts = as_finite("thresholds", thresholds)
    if cuts.ndim != 1 or not 0 < len(cuts) < MOST_REGIONS or (np.diff(cuts) < 0).any():
        raise ValueError(f"thresholds must be 1 to {MOST_REGIONS - 1} rising levels")
    return _rule_model("otsu", threshold_rule(cuts), histogram)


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
        "strokes": (strokes is not None, ("strokes", "gain", "potts", "texture")),
        "gain": (bool(gain), ("gain", "potts")),
        "strength": (strength is not None, ("potts", "texture")),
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


def _exact_model(method: Method, colours: Floats, sample: Sample) -> RegionModel:
    """An image with as many values as regions: each value is a region."""
    colours = colours[np.argsort(brightness(colours.T), kind="stable")]
    gaps = np.abs(colours - colours[:, None]).max(axis=2)
    cov = (gaps[gaps > 0].min() / 20) ** 2 * np.eye(colours.shape[1])
    values = sample.values
    shares = [np.all(np.equal(values.T, colour), axis=1).mean() for colour in colours]
    mixture = Mixture(shares, [Gaussian(colour, cov) for colour in colours])
    return model_of(method, mixture, (colours.min(), colours.max()))
