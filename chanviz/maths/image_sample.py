"""An image with its mask, checked, and samples of it whose size does not grow with the image."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chanviz.maths.arrays import Bools, Floats, Ints, unmasked

LUMA = (0.299, 0.587, 0.114)

_TILE = 28
_GUTTER = 4  # masked pixels between tiles, so that they are not each other's neighbours
_N_TILES = 100
_N_EXTREMES = 6
_FEW_LEVELS = 16
_ROWS_AT_ONCE = 256


def checked_image(pixels: ArrayLike, mask: ArrayLike | None) -> tuple[NDArray[Any], Bools | None]:
    """Shapes and types only, which takes no time and no memory."""
    if getattr(pixels, "palette", None) is not None:
        raise ValueError("pixels must be levels, not a palette's indices; use .convert('RGB')")
    pixels, mask = unmasked(pixels, mask)
    image = np.asarray(pixels)
    is_colour = image.ndim == 3 and image.shape[2] == 3
    if image.dtype.kind not in "buif" or image.size == 0 or not (image.ndim == 2 or is_colour):
        raise ValueError(
            "pixels must be numbers of shape [height, width] or [height, width, 3]; "
            f"got {image.dtype} of shape {image.shape}"
        )
    inside = None if mask is None else np.asarray(mask, dtype=bool)
    if inside is not None and inside.shape != image.shape[:2]:
        raise ValueError(f"mask must have the image's shape {image.shape[:2]}; got {inside.shape}")
    return image.view(np.uint8) if image.dtype == bool else image, inside


def finite_inside(image: NDArray[Any], mask: Bools | None) -> Bools | None:
    """The pixels that are inside the mask and finite; None if all are."""
    if image.dtype.kind != "f" or (finite := np.isfinite(image)).all():
        return mask
    finite = finite.all(axis=2) if image.ndim == 3 else finite
    return finite if mask is None else mask & finite


def usable_image(pixels: ArrayLike, mask: ArrayLike | None) -> tuple[NDArray[Any], Bools | None]:
    image, inside = checked_image(pixels, mask)
    inside = finite_inside(image, inside)
    if inside is not None and not inside.any():
        raise ValueError("mask must keep at least one finite pixel; it keeps none")
    return image, inside


def luma_of(image: NDArray[Any]) -> NDArray[Any]:
    """A grey image as it is, or the luma of a colour image in the same type."""
    if image.ndim == 2:
        return image
    exact = np.promote_types(image.dtype, np.float32).type
    with np.errstate(invalid="ignore"):
        luma = sum(exact(weight) * image[..., band] for band, weight in enumerate(LUMA))
    return np.asarray(luma if image.dtype.kind == "f" else np.rint(luma), dtype=image.dtype)


def grey_levels(pixels: ArrayLike, mask: ArrayLike | None) -> tuple[NDArray[Any], Bools | None]:
    """The grey image in its own units, and which pixels count (None if all do)."""
    image, inside = usable_image(pixels, mask)
    return luma_of(image), inside


def bands_of(image: NDArray[Any], inside: Bools) -> Floats:
    """[bands, height, width] as floats, with 0 outside."""
    bands = np.moveaxis(np.atleast_3d(image), 2, 0).astype(np.float64, order="C")
    if not inside.all():
        np.copyto(bands, 0, where=~inside)
    return bands


def brightness(bands: Floats) -> Floats:
    """The one band of [bands, ...], or the luma of three."""
    return bands[0] if len(bands) == 1 else np.einsum("b,b...->...", LUMA, bands)


def bounding_box(mask: Bools | None, shape: tuple[int, ...]) -> tuple[slice, slice]:
    if mask is None:
        return slice(0, shape[0]), slice(0, shape[1])
    rows, columns = (np.flatnonzero(mask.any(axis=axis)).tolist() for axis in (1, 0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


@dataclass(frozen=True, eq=False)
class Sample:
    """Tiles of an image, one below another. `rows` and `columns` [tiles, side] say from where."""

    bands: Floats  # [bands, height, width]
    inside: Bools
    rows: Ints
    columns: Ints

    @property
    def values(self) -> Floats:
        """[bands, pixels inside]."""
        return self.bands[:, self.inside]

    def with_bands(self, bands: Floats) -> "Sample":
        return replace(self, bands=bands)

    def within(self, mask: Bools) -> "Sample":
        inside = self.inside & mask
        return replace(self, bands=self.bands * inside, inside=inside)

    def unclipped(self) -> "Sample":
        """Without the lowest and highest level: a blank or saturated area shows no noise."""
        values = self.values
        if len(first_distinct(values, _FEW_LEVELS)) < _FEW_LEVELS:
            return self
        is_between = (self.bands > values.min()) & (self.bands < values.max())
        return self.within(is_between.any(axis=0))

    def centres(self, field: NDArray[Any]) -> NDArray[Any]:
        """[..., tiles]: the middle of each square tile in a field [..., height, width]."""
        side = self.rows.shape[1]
        return field[..., side // 2 :: side, side // 2]


def tiles_at(
    image: NDArray[Any], mask: Bools | None, tops: Ints, lefts: Ints, side: int, gutter: int = 0
) -> Sample:
    """Square tiles; what falls off the image is outside."""
    down = np.arange(side + gutter)
    rows, columns = tops[:, None] + down, lefts[:, None] + np.arange(side)
    near_rows, near_columns = rows.clip(0, image.shape[0] - 1), columns.clip(0, image.shape[1] - 1)
    at = near_rows[:, :, None], near_columns[:, None]
    inside = ((rows == near_rows) & (down < side))[:, :, None] & (columns == near_columns)[:, None]
    inside = (inside if mask is None else inside & mask[at]).reshape(-1, side)
    pixels = image[at].reshape(-1, side, *image.shape[2:])
    finite = finite_inside(pixels, inside)
    assert finite is not None
    return Sample(bands_of(pixels, finite), finite, near_rows, near_columns)


def grid_places(shape: tuple[int, ...], mask: Bools | None, n_points: int) -> Ints:
    """Rows and columns [2, n] of about `n_points` pixels inside the mask, on a square grid."""
    box = bounding_box(mask, shape)
    inside = np.broadcast_to(True, shape[:2])[box] if mask is None else mask[box]
    n_inside = inside.size if mask is None else np.count_nonzero(inside)
    stride = max(1, round(np.sqrt(n_inside / n_points)))
    places = stride * np.argwhere(inside[::stride, ::stride]) + [side.start for side in box]
    return places[:: 1 + len(places) // (3 * n_points)].T


def sample_of(
    image: NDArray[Any], mask: Bools | None, n_distinct: int, wanted: Ints | None = None
) -> Sample:
    """All of a small image; of a large one, evenly spread tiles and a few extreme ones.

    The sample holds at least `n_distinct` different values if the image does, and some of the
    pixels at the flat indices `wanted` that are inside the mask.
    """
    box = bounding_box(mask, image.shape)
    (top, left), part = (side.start for side in box), image[box]
    inside = np.ones(part.shape[:2], dtype=bool) if mask is None else mask[box]
    if inside.size <= _N_TILES * (_TILE + _GUTTER) ** 2:
        rows, columns = np.ogrid[box]
        return Sample(bands_of(part, inside), inside, rows.T, columns)

    by_rows = np.logical_or.reduceat(inside, np.arange(0, inside.shape[1], _TILE), axis=1)
    occupied = np.argwhere(np.logical_or.reduceat(by_rows, np.arange(0, len(inside), _TILE)))
    chosen = np.vstack(
        [occupied[evenly_spread(len(occupied), _N_TILES)], _extreme_tiles(part, inside)]
    )
    if wanted is not None:
        wanted = wanted if mask is None else wanted[mask.flat[wanted]]
        rows, columns = np.divmod(wanted, image.shape[1])
        tiles = np.column_stack([rows - top, columns - left]) // _TILE
        if not np.isin(tiles @ (image.shape[1], 1), chosen @ (image.shape[1], 1)).any():
            chosen = np.vstack([chosen, tiles[evenly_spread(len(tiles), _N_EXTREMES)]])
    corners = _TILE * np.unique(chosen, axis=0) + (top, left)
    while True:
        sample = tiles_at(image, mask, corners[:, 0], corners[:, 1], _TILE, _GUTTER)
        known = first_distinct(sample.values, n_distinct)
        place = _other_than(known, part, inside) if len(known) < n_distinct else None
        if place is None:
            return sample
        corners = np.vstack([corners, np.add(place, (top, left)) - _TILE // 2])


def _extreme_tiles(image: NDArray[Any], inside: Bools) -> Ints:
    """The darkest and the brightest tiles [n, 2], where a few small objects would be."""
    step = 4
    kept = inside[::step, ::step]
    sums = np.array([bands_of(image[::step, ::step], kept).sum(axis=0), kept])
    for axis in (1, 2):
        sums = np.add.reduceat(sums, np.arange(0, sums.shape[axis], _TILE // step), axis=axis)
    is_filled = sums[1] > sums[1].max() / 2
    order = np.argsort(sums[0, is_filled] / sums[1, is_filled], kind="stable")
    return np.argwhere(is_filled)[np.r_[order[:_N_EXTREMES], order[-_N_EXTREMES:]]]


def evenly_spread(size: int, most: int) -> Ints:
    """Rising indices, one from each of `most` equal runs; the golden ratio avoids a lattice."""
    if size <= most:
        return np.arange(size)
    steps = np.arange(most)
    return np.unique(((steps + steps * 0.6180339887 % 1) * size / most).astype(np.intp))


def first_distinct(values: Floats, most: int) -> Floats:
    """Up to `most` different columns of `values` [bands, n], as rows."""
    found: list[Floats] = []
    left = np.ones(values.shape[1], dtype=bool)
    while len(found) < most and left.any():
        found.append(values[:, left.argmax()])
        left &= (values != found[-1][:, None]).any(axis=0)
    return np.array(found)


def _other_than(known: Floats, image: NDArray[Any], inside: Bools) -> Ints | None:
    """The row and column of a pixel whose value is none of `known`."""
    for top in range(0, len(image), _ROWS_AT_ONCE):
        rows = slice(top, top + _ROWS_AT_ONCE)
        strip, left = np.atleast_3d(image[rows]), inside[rows].copy()
        for value in known:
            left &= (strip != value).any(axis=2)
        if left.any():
            return np.argwhere(left)[0] + (top, 0)
    return None
