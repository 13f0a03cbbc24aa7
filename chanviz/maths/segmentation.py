"""Region maps from grey levels: Otsu's thresholds, or the Bayes rule of a fitted mixture."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chanviz.maths.arrays import Bools, Floats, Ints, read_only, require_whole
from chanviz.maths.bayes import most_probable
from chanviz.maths.em import Estimate, Observations, em_steps
from chanviz.maths.histogram import Histogram, histogram_of, is_small_unsigned
from chanviz.maths.mixture import MOST_STEPS, Mixture, in_rising_order, mixture_of
from chanviz.maths.otsu import otsu_thresholds

Method = Literal["mixture", "otsu"]
RegionMap = NDArray[np.uint8]

OUTSIDE = 255
MOST_REGIONS = 32
_MOST_MIXTURE_LEVELS = 1024
_TOLERANCE = 1e-5  # nats a pixel
_STRAY_SDS = 10
_LUMA = (0.299, 0.587, 0.114)


@dataclass(frozen=True, eq=False)
class LevelRule:
    """A region for every level: `regions[i]` owns thresholds[i - 1] < level <= thresholds[i].

    Under a mixture a wide component can win in both tails, and so own more than one interval.
    """

    thresholds: Floats
    regions: RegionMap
    mixture: Mixture | None = None

    def apply(self, grey: NDArray[Any], mask: Bools | None = None) -> RegionMap:
        region_map = np.full(grey.shape, self.regions[0], dtype=np.uint8)
        # Steps between regions wrap around modulo 256, so a step down adds up correctly too.
        for threshold, step in zip(self.thresholds, np.diff(self.regions), strict=True):
            limit = int(np.floor(threshold)) if is_small_unsigned(grey) else threshold
            region_map += (grey > limit).view(np.uint8) * step
        if mask is not None:
            region_map[~mask] = OUTSIDE
        return region_map


@dataclass(frozen=True, eq=False)
class Segmentation:
    """`region_map` numbers the regions from 0, darkest first, and is 255 outside the mask.

    `thresholds` are the levels after which the region changes. `mixture` is the fitted model,
    with `.weights`, `.means` and `.variances`, if the method has one.
    """

    region_map: RegionMap
    thresholds: Floats
    mixture: Mixture | None


def segment(
    pixels: ArrayLike, n_regions: int, mask: ArrayLike | None = None, *, method: Method = "mixture"
) -> Segmentation:
    """Split an image [height, width], or the luma of [height, width, 3], into regions.

    Pixels where `mask` is false, and pixels that are not finite, enter no statistic.
    """
    if method not in get_args(Method):
        raise ValueError(f"method must be one of {get_args(Method)}; got {method!r}")
    grey, inside = grey_levels(pixels, mask)
    rule = fit_rule(histogram_inside(grey, inside), n_regions, method)
    return Segmentation(rule.apply(grey, inside), read_only(rule.thresholds), rule.mixture)


def grey_levels(pixels: ArrayLike, mask: ArrayLike | None) -> tuple[NDArray[Any], Bools | None]:
    """The grey image in its own units, and which pixels count (None if all do)."""
    grey = np.asarray(pixels)
    is_colour = grey.ndim == 3 and grey.shape[2] == 3
    if grey.dtype.kind not in "buif" or grey.size == 0 or not (grey.ndim == 2 or is_colour):
        raise ValueError(
            "pixels must be numbers of shape [height, width] or [height, width, 3]; "
            f"got {grey.dtype} of shape {grey.shape}"
        )
    if grey.dtype == bool:
        grey = grey.astype(np.uint8)
    if is_colour:
        exact = np.promote_types(grey.dtype, np.float32).type
        luma = sum(exact(weight) * grey[..., band] for band, weight in enumerate(_LUMA))
        grey = np.asarray(luma if grey.dtype.kind == "f" else np.rint(luma), dtype=grey.dtype)

    inside = None if mask is None else np.asarray(mask, dtype=bool)
    if inside is not None and inside.shape != grey.shape:
        raise ValueError(f"mask must have the image's shape {grey.shape}; got {inside.shape}")
    if grey.dtype.kind == "f" and not (finite := np.isfinite(grey)).all():
        inside = finite if inside is None else inside & finite
    if inside is not None and not inside.any():
        raise ValueError("mask must keep at least one finite pixel; it keeps none")
    return grey, inside


def histogram_inside(grey: NDArray[Any], mask: Bools | None) -> Histogram:
    return histogram_of(grey.ravel() if mask is None else grey[mask])


def fit_rule(histogram: Histogram, n_regions: int, method: Method) -> LevelRule:
    require_whole("n_regions", n_regions, 2, MOST_REGIONS)
    n_levels = len(histogram.levels)
    if n_levels == 1:
        raise ValueError("pixels must vary: the image is constant, so there is nothing to split")
    if n_levels < n_regions:
        raise ValueError(
            f"n_regions must be at most {n_levels}, as the image has only {n_levels} grey levels; "
            f"got {n_regions}"
        )
    otsu = threshold_rule(otsu_thresholds(histogram, n_regions))
    if method == "otsu":
        return otsu
    bulk = _without_strays(histogram, otsu.apply(histogram.tops), n_regions)
    mixture = _fitted_mixture(bulk, otsu.apply(bulk.tops), n_regions)
    levels = histogram.levels.clip(bulk.levels[0], bulk.levels[-1])
    decided = most_probable(mixture.log_joint(levels)).astype(np.uint8)
    changes = np.flatnonzero(np.diff(decided))
    return LevelRule(histogram.tops[changes], decided[np.append(changes, -1)], mixture)


def _without_strays(histogram: Histogram, regions: Ints, n_regions: int) -> Histogram:
    """A few hot or dead pixels would make a component so wide that it wins in the other tail."""
    _, means, variances = histogram.moments(regions, n_regions)
    reach = _STRAY_SDS * np.sqrt(variances + variance_floor(histogram))
    kept = (histogram.levels >= means[0] - reach[0]) & (histogram.levels <= means[-1] + reach[-1])
    return Histogram(
        histogram.levels[kept], histogram.counts[kept], histogram.tops[kept], histogram.step
    )


def variance_floor(histogram: Histogram) -> float:
    """The variance of rounding to the image's step. It keeps a component from collapsing."""
    span = histogram.levels[-1] - histogram.levels[0]
    return max(histogram.step, span * 1e-9) ** 2 / 12


def _fitted_mixture(histogram: Histogram, regions: Ints, n_regions: int) -> Mixture:
    """EM from one component per region. A step costs levels x components, not pixels."""
    weights, means, variances = histogram.moments(regions, n_regions)
    start = Estimate(weights, means[:, None], variances[:, None, None])
    coarse, floor = histogram.coarsened(_MOST_MIXTURE_LEVELS), np.array([variance_floor(histogram)])
    data = Observations(coarse.levels[None], coarse.counts / coarse.counts.sum(), floor)
    *_, (last, _) = em_steps(data, start, "gaussian", _TOLERANCE, MOST_STEPS)
    return mixture_of(in_rising_order(last), "gaussian")


def threshold_rule(thresholds: ArrayLike) -> LevelRule:
    """Regions 0, 1, ... between rising thresholds."""
    rising = np.asarray(thresholds, dtype=np.float64)
    return LevelRule(rising, np.arange(len(rising) + 1, dtype=np.uint8))


def dice(confusion: Ints) -> Floats:
    """Per region, 2 |true and decided| / (|true| + |decided|), from counts[true, decided]."""
    return 2 * np.diag(confusion) / np.maximum(confusion.sum(axis=0) + confusion.sum(axis=1), 1)
