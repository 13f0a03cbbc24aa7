"""What the segmentation lesson derives from an image once, however its thresholds then move."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.figures.marks import Window
from chanviz.figures.regions import grey_source, map_source
from chanviz.maths.arrays import Bools, Floats
from chanviz.maths.histogram import Histogram
from chanviz.maths.segmentation import LevelRule, Method, fit_rule, grey_levels, histogram_inside
from chanviz.scenes.data import Dataset
from chanviz.scenes.params import ParameterError

_MOST_BARS = 256
_SHADED_RANGE = (0.001, 0.999)  # quantiles shown as black and white, so one hot pixel dims nothing


@dataclass(frozen=True, eq=False)
class GreyImage:
    grey: NDArray[Any]
    mask: Bools | None
    histogram: Histogram
    gap: float  # half a level for whole-numbered pixels, else 0
    notes: list[str]


def grey_image(data: Dataset) -> GreyImage:
    image = data.content
    if not image.mask.any():
        raise ValueError("The image has no pixel to segment: all are transparent or not finite.")
    grey, mask = grey_levels(image.pixels, None if image.mask.all() else image.mask)
    histogram = histogram_inside(grey, mask)
    if len(histogram.levels) == 1:
        raise ValueError("The image is constant, so there is nothing to split.")
    notes = []
    if image.pixels.ndim == 3:
        notes.append("A colour image is split by its brightness.")
    if image.n_pages > 1:
        notes.append(f"This is the first of the file’s {image.n_pages} pages.")
    return GreyImage(grey, mask, histogram, 0 if grey.dtype.kind == "f" else 0.5, notes)


def rule_of(data: Dataset, n_regions: int, method: Method) -> LevelRule:
    try:
        return fit_rule(data.derived(grey_image).histogram, n_regions, method)
    except ValueError as error:
        raise ParameterError("n_regions", f"{error}.") from None


@dataclass(frozen=True, eq=False)
class Preview:
    """Every n-th pixel of the part in view. `extent` is where those pixels are drawn."""

    grey: NDArray[Any]
    mask: Bools | None
    extent: Window
    window: Window
    source: str
    true_source: str | None


def preview_of(data: Dataset, zoom: Window | None, most_pixels: int) -> Preview:
    """Pictures have x to the right and y up, one unit to the pixel."""
    image = data.derived(grey_image)
    height, width = image.grey.shape
    window = zoom or _occupied(image)
    left, top = (
        int(np.clip(v, 0, n - 1)) for v, n in ((window.left, width), (height - window.top, height))
    )
    right = int(np.clip(np.ceil(window.right), left + 1, width))
    bottom = int(np.clip(np.ceil(height - window.bottom), top + 1, height))
    stride = -(-max(right - left, bottom - top) // most_pixels)
    part = np.s_[top:bottom:stride, left:right:stride]
    grey = np.ascontiguousarray(image.grey[part])
    mask = None if image.mask is None else np.ascontiguousarray(image.mask[part])

    black, white = _shaded_range(image.histogram)
    visible = np.ones(grey.shape, dtype=bool) if mask is None else mask
    source = grey_source((grey - black) / (white - black), visible)
    true_source = None if data.true_map is None else map_source(data.true_map[part], is_draft=False)
    extent = Window(left, right, height - bottom, height - top)
    return Preview(grey, mask, extent, window, source, true_source)


def _shaded_range(histogram: Histogram) -> Floats:
    levels, counts = histogram.levels, histogram.counts
    ends = np.quantile(levels, _SHADED_RANGE, weights=counts, method="inverted_cdf")
    return ends if ends[1] > ends[0] else levels[[0, -1]]


def _occupied(image: GreyImage) -> Window:
    """The smallest window that holds the mask."""
    height, width = image.grey.shape
    if image.mask is None:
        return Window(0, width, 0, height)
    columns, rows = (np.flatnonzero(image.mask.any(axis=axis)).tolist() for axis in (0, 1))
    return Window(columns[0], columns[-1] + 1, height - rows[-1] - 1, height - rows[0])


@dataclass(frozen=True, eq=False)
class Bars:
    """The histogram as it is drawn. `is_cut` if one spike would otherwise flatten the rest."""

    edges: Floats
    heights: Floats
    pixels_per_density: float
    window: Window
    is_cut: bool
    is_cropped: bool  # if a few stray levels would otherwise squeeze the rest


def bars_of(data: Dataset, zoom: Window | None) -> Bars:
    """Each bar spans a whole number of the image's steps, or the bars would look like a comb."""
    histogram = data.derived(grey_image).histogram
    low, high, step = histogram.levels[0], histogram.levels[-1], histogram.step
    dark, bright = _shaded_range(histogram)
    is_cropped = not zoom and high - low > 4 * (bright - dark)
    spare = (bright - dark) / 2 if is_cropped else np.inf
    left, right = zoom[:2] if zoom else (dark - spare, bright + spare)
    if left < high and right > low:
        low, high = low + step * (max(0, left - low) // step), min(high, right)
    width = step * max(1, np.ceil((high - low) / step / _MOST_BARS))
    edges = low - step / 2 + width * np.arange((high - low + step / 2) // width + 2)
    heights = np.histogram(histogram.levels, edges, weights=histogram.counts)[0]
    ranked = np.sort(heights)[::-1]
    is_cut = bool(np.count_nonzero(heights) > 16 and ranked[0] > 4 * ranked[1] and not zoom)
    window = zoom or Window(edges[0], edges[-1], 0, 1.35 * ranked[int(is_cut)])
    return Bars(edges, heights, width * histogram.counts.sum(), window, is_cut, is_cropped)
