"""Hot and dead pixels and cosmic rays: levels far from all others, which form no shape.

A level that some shape reaches is allowed everywhere, so an image's fine detail is safe where
it also has coarse detail of that level.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import numpy as np
import scipy  # which loads its graph routines only when one is called
from numpy.typing import NDArray

from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.image_sample import grid_places, tiles_at

# The least that counts as a shape: a large blob; also a block of 3 x 3 or a long line; any clump.
Shape = Literal["blob", "line", "clump"]

_FAR = 6.0  # sds of the noise
_RARE = 0.01  # the share of the levels, at each end, that is not usual
_LEAST_LARGE = 25  # pixels: the area of a blob, or the length of a line
_LEAST_CLUMP = 4
_FENCE = 3.0  # interquartile ranges beyond a shape's quartiles: Tukey's outer fence
_N_PATCHES = 1000
_UPPER_QUARTILE = 1.15  # of |N(0, 1)|
_PIXELS_AT_ONCE = 1 << 20
_NEIGHBOURS = np.array([step for step in product((-1, 0, 1), repeat=2) if any(step)])


@dataclass(frozen=True, eq=False)
class Strays:
    """A pixel is a stray if it is below `low` or above `high` [bands] in any band.

    `count` is their number in the image in which they were found.
    """

    low: Floats
    high: Floats
    count: int

    def excluded_from(self, image: NDArray[Any], mask: Bools | None) -> Bools:
        """The mask without the strays."""
        kept = np.ones(image.shape[:2], dtype=bool) if mask is None else mask.copy()
        kept.flat[_places_beyond(image, mask, self.low, self.high)] = False
        return kept

    def repaired(self, bands: Floats, inside: Bools) -> Floats:
        """`bands` [bands, *space] with each stray at the median of its sound neighbours.

        One that has none is moved to the nearest allowed level.
        """
        is_stray = inside & _is_beyond(np.moveaxis(bands, 0, -1), self.low, self.high)
        if not is_stray.any():
            return bands
        places = np.array(np.nonzero(is_stray))
        near = places[:, :, None] + np.indices((3,) * inside.ndim).reshape(inside.ndim, 1, -1)
        is_sound = np.pad(inside & ~is_stray, 1)[*near]
        around = bands[:, *(near - 1) % np.reshape(inside.shape, (-1, 1, 1))]
        ordered, n_sound = np.sort(np.where(is_sound, around, np.inf)), is_sound.sum(axis=1)
        medians = ordered[:, np.arange(len(n_sound)), n_sound // 2]
        nearest = bands[:, *places].clip(self.low[:, None], self.high[:, None])
        bands = bands.copy()
        bands[:, *places] = np.where(n_sound, medians, nearest)
        return bands


@dataclass(frozen=True, eq=False)
class FarPixels:
    """Some pixels are below `low` or above `high`, which lie `reach` beyond the usual levels.

    `places` (flat indices) and `values` [n, bands] are of all pixels more than halfway out, so
    that noise does not break up a shape that is near a limit.
    """

    low: Floats
    high: Floats
    reach: Floats
    places: Ints
    values: Floats
    width: int

    @property
    def farthest(self) -> Ints:
        """The places that are beyond the limits."""
        return self.places[_is_beyond(self.values, self.low, self.high)]

    def strays(self, least: Shape) -> Strays | None:
        """Those that are still beyond the limits once these have widened to hold every shape."""
        low, high, reach, places, values = self.low, self.high, self.reach, self.places, self.values
        while count := int(np.count_nonzero(_is_beyond(values, low, high))):
            lower, upper = _shape_quartiles(places, values, self.width, least)
            spare = np.maximum(_FENCE * (upper - lower), reach)
            low = np.vstack([low, lower - spare]).min(axis=0)
            high = np.vstack([high, upper + spare]).max(axis=0)
            is_left = _is_beyond(values, low + reach / 2, high - reach / 2)
            if is_left.all():
                return Strays(low, high, count)
            places, values = places[is_left], values[is_left]
        return None


def far_pixels(image: NDArray[Any], mask: Bools | None) -> FarPixels | None:
    """The usual levels are those of local medians, which strays do not move."""
    medians, noise = _local_medians(image, mask)
    if not medians.size:
        return None
    dark, bright = np.quantile(medians, [_RARE, 1 - _RARE], axis=1, method="nearest")
    reach = np.maximum(_FAR * noise, (bright - dark) / 4)
    low, high = dark - reach, bright + reach
    places, width = _places_beyond(image, mask, low + reach / 2, high - reach / 2), image.shape[1]
    values = np.atleast_3d(image)[np.divmod(places, width)].astype(np.float64)
    if not _is_beyond(values, low, high).any():
        return None
    return FarPixels(low=low, high=high, reach=reach, places=places, values=values, width=width)


def _local_medians(image: NDArray[Any], mask: Bools | None) -> tuple[Floats, Floats]:
    """The medians [bands, n] of evenly spread patches of 3 x 3, and the noise's sd [bands]."""
    rows, columns = grid_places(image.shape, mask, _N_PATCHES)
    patches = tiles_at(image, mask, rows - 1, columns - 1, 3)
    is_whole = patches.inside.reshape(-1, 9).all(axis=1)
    levels = patches.bands.reshape(len(patches.bands), -1, 9)[:, is_whole]
    medians = np.sort(levels)[..., 4]
    if not is_whole.any():
        return medians, np.zeros(len(medians))
    return medians, np.quantile(np.abs(levels[..., 4] - medians), 0.75, axis=1) / _UPPER_QUARTILE


def _is_beyond(values: NDArray[Any], low: Floats, high: Floats) -> Bools:
    """[...] from `values` [..., bands]."""
    bands = np.moveaxis(values, -1, 0)
    return np.logical_or.reduce(
        [(band < least) | (band > most) for band, least, most in zip(bands, low, high, strict=True)]
    )


def _places_beyond(image: NDArray[Any], mask: Bools | None, low: Floats, high: Floats) -> Ints:
    """Rising flat indices of the pixels inside the mask that are beyond the limits."""
    width, found = image.shape[1], [np.empty(0, np.intp)]
    n_rows = max(1, _PIXELS_AT_ONCE // width)
    for top in range(0, len(image), n_rows):
        strip = np.atleast_3d(image[top : top + n_rows])
        if low.max() <= strip.min() and strip.max() <= high.min():
            continue
        is_far = _is_beyond(strip, low, high)
        if mask is not None:
            is_far &= mask[top : top + n_rows]
        found.append(top * width + np.flatnonzero(is_far))
    return np.concatenate(found)


def _shape_quartiles(places: Ints, values: Floats, width: int, least: Shape) -> Floats:
    """Lower and upper quartiles [2, shapes, bands] of the groups of pixels that are shapes."""
    spaced = places + places // width  # a spare column keeps the ends of rows apart
    wanted = spaced[:, None] + _NEIGHBOURS @ (width + 1, 1)
    found = np.searchsorted(spaced, wanted).clip(max=len(places) - 1)
    touches = spaced[found] == wanted
    links = scipy.sparse.coo_array(
        (np.ones(touches.sum(), dtype=bool), (np.nonzero(touches)[0], found[touches])),
        shape=(len(places), len(places)),
    )
    _, groups = scipy.sparse.csgraph.connected_components(links, directed=False)
    sizes = np.bincount(groups)
    starts = sizes.cumsum() - sizes
    is_thick = np.bincount(groups, touches.all(axis=1)) > 0
    at = np.array(np.divmod(places[np.argsort(groups)], width))
    sides = np.maximum.reduceat(at, starts, axis=1) - np.minimum.reduceat(at, starts, axis=1)
    is_shape = {
        "blob": is_thick & (sizes >= _LEAST_LARGE),
        "line": is_thick | (np.hypot(*sides) + 1 >= _LEAST_LARGE),
        "clump": sizes >= _LEAST_CLUMP,
    }[least]
    quartiles = (starts + sizes * [[1], [3]] // 4)[:, is_shape]
    return np.dstack([band[np.lexsort((band, groups))[quartiles]] for band in values.T])
