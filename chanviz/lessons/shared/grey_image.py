"""An image's grey levels: their histogram, its bars, and a small picture."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chanviz.engine.data.datasets import Dataset
from chanviz.figures.marks import Window
from chanviz.figures.regions import grey_source
from chanviz.lessons.shared.pixels import SHADED_RANGE, image_to
from chanviz.maths.arrays import Bools, Floats
from chanviz.maths.histogram import Histogram
from chanviz.maths.image_sample import bounding_box, luma_of
from chanviz.maths.quantiles import weighted_quantile
from chanviz.maths.segmentation.methods import histogram_inside
from chanviz.maths.segmentation.statistics import strips

_MOST_BARS = 256
_BLOCK_SIDE = 352


@dataclass(frozen=True, eq=False)
class GreyImage:
    grey: NDArray[Any]
    mask: Bools | None
    histogram: Histogram
    gap: float  # half a level for whole-numbered pixels, else 0


def grey_image(data: Dataset) -> GreyImage:
    image = image_to("segment", data)
    grey, mask = image.pixels, None if image.mask.all() else image.mask
    if grey.shape[image.mask.ndim :] == (1,):
        grey = grey[..., 0]
    elif grey.ndim > image.mask.ndim:
        grey = np.empty(image.mask.shape, dtype=grey.dtype)
        for rows in strips(grey.shape):
            grey[rows] = luma_of(image.pixels[rows])
    histogram = histogram_inside(grey, mask)
    if len(histogram.levels) == 1:
        raise ValueError("The image is constant, so there is nothing to split.")
    return GreyImage(grey, mask, histogram, 0 if grey.dtype.kind == "f" else 0.5)


class Frame(NamedTuple):
    """Every `step`-th row and column of a part of an image."""

    top: int
    bottom: int
    left: int
    right: int
    step: int = 1

    @classmethod
    def around(cls, image: GreyImage) -> "Frame":
        """The smallest that holds the mask."""
        rows, columns = bounding_box(image.mask, image.grey.shape)
        return cls(rows.start, rows.stop, columns.start, columns.stop)

    @property
    def slices(self) -> tuple[slice, slice]:
        return np.s_[self.top : self.bottom : self.step, self.left : self.right : self.step]

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = range(self.top, self.bottom), range(self.left, self.right)
        return len(rows[:: self.step]), len(columns[:: self.step])

    @property
    def n_pixels(self) -> int:
        return math.prod(self.shape)

    def blocks(self) -> Iterator[tuple["Frame", tuple[slice, slice]]]:
        """Squares with all their pixels, each with its place in an array of this frame's shape."""
        n_kept = max(1, _BLOCK_SIDE // self.step)
        side = n_kept * self.step
        for row, column in product(*(range(0, size, n_kept) for size in self.shape)):
            top, left = self.top + row * self.step, self.left + column * self.step
            block = Frame(top, min(top + side, self.bottom), left, min(left + side, self.right))
            yield block, np.s_[row : row + n_kept, column : column + n_kept]

    def thinned(self, most_pixels: int) -> "Frame":
        """With its step multiplied until it has about `most_pixels` or fewer."""
        n_pixels = (self.bottom - self.top) * (self.right - self.left) / self.step**2
        return self._replace(step=self.step * math.ceil(math.sqrt(n_pixels / most_pixels)))

    def extent(self, height: int, aspect: float = 1) -> Window:
        """Pictures have x to the right and y up; a pixel is 1 wide and `aspect` high."""
        low, high = height - self.bottom, height - self.top
        return Window(self.left, self.right, low * aspect, high * aspect)


def preview_of(data: Dataset, longest_side: int) -> tuple[str, Window]:
    """A grey picture of every n-th pixel, and where it is drawn."""
    image = data.derived(grey_image)
    frame = Frame.around(image).thinned(longest_side**2)
    mask = None if image.mask is None else image.mask[frame.slices]
    return shaded(image.grey[frame.slices], mask, image.histogram), frame.extent(len(image.grey))


def shaded(levels: NDArray[Any], visible: Bools | None, histogram: Histogram) -> str:
    """A picture of `levels` on the grey scale of the image that has this histogram."""
    black, white = _shaded_range(histogram)
    visible = np.ones(levels.shape, dtype=bool) if visible is None else visible
    return grey_source((levels - black) / (white - black), visible)


def _shaded_range(histogram: Histogram) -> Floats:
    levels, counts = histogram.levels, histogram.counts
    ends = np.array([weighted_quantile(levels, counts, share) for share in SHADED_RANGE])
    return ends if ends[1] > ends[0] else levels[[0, -1]]


@dataclass(frozen=True, eq=False)
class Bars:
    """The histogram as it is drawn. `is_cut` if one spike would otherwise flatten the rest."""

    edges: Floats
    heights: Floats
    pixels_per_density: float
    window: Window
    is_cut: bool
    is_cropped: bool  # if a few stray levels would otherwise squeeze the rest


def bars_of(histogram: Histogram, zoom: Window | None) -> Bars:
    """Each bar spans a whole number of the image's steps, or the bars would look like a comb."""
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
    return _framed(edges, heights, zoom, is_cropped, width * histogram.counts.sum())


def bars_like(bars: Bars, levels: Floats, zoom: Window | None) -> Bars:
    """The same bars for other `levels`, which stand for as many pixels."""
    n_bars, low, high = len(bars.heights), bars.edges[0], bars.edges[-1]
    each = bars.pixels_per_density * n_bars / (high - low) / max(1, len(levels))
    heights = each * np.histogram(levels, n_bars, (low, high))[0]
    return _framed(bars.edges, heights, zoom, bars.is_cropped, bars.pixels_per_density)


def _framed(
    edges: Floats, heights: Floats, zoom: Window | None, is_cropped: bool, scale: float
) -> Bars:
    ranked = np.sort(heights)[::-1]
    is_cut = bool(np.count_nonzero(heights) > 16 and ranked[0] > 4 * ranked[1] and not zoom)
    window = zoom or Window(edges[0], edges[-1], 0, 1.35 * max(1, ranked[int(is_cut)]))
    return Bars(edges, heights, scale, window, is_cut, is_cropped)
