"""An image with its mask, checked, and samples of it whose size does not grow with the image.

A checked image is a grey picture [height, width], or else has its bands on the last axis:
[height, width, bands] or [depth, height, width, bands].
"""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import minimum_filter

from chanviz.maths.arrays import Bools, Floats, Ints

BandAxis = int | Literal["auto"] | None
Box = tuple[slice, ...]

LUMA = (0.299, 0.587, 0.114)
MOST_BANDS = 256
MOST_VALUES = 500_000_000  # pixels times bands

_TILE = 28
_GUTTER = 4  # masked pixels between tiles, so that they are not each other's neighbours
_N_TILES = 100
_N_EXTREMES = 6
_FEW_LEVELS = 16
_ROWS_AT_ONCE = 256


def checked_image(
    pixels: ArrayLike, mask: ArrayLike | None, band_axis: BandAxis = "auto"
) -> tuple[NDArray[Any], Bools | None]:
    """Shapes and types only, which takes no time and no memory. A masked array adds its mask."""
    if getattr(pixels, "palette", None) is not None:
        raise ValueError("pixels must be levels, not a palette's indices; use .convert('RGB')")
    image = _bands_last(np.asarray(pixels), band_axis)
    if n_bands_of(image) > MOST_BANDS or image.size > MOST_VALUES:
        raise ValueError(
            f"pixels must have at most {MOST_BANDS} bands and {MOST_VALUES:,} values; "
            f"got {n_bands_of(image)} and {image.size:,}"
        )
    inside, shape = None if mask is None else np.asarray(mask, dtype=bool), shape_of(image)
    if inside is not None and inside.shape != shape:
        raise ValueError(f"mask must have the image's shape {shape}; got {inside.shape}")
    if np.ma.isMaskedArray(pixels) and np.ma.is_masked(pixels):
        hidden = _bands_last(np.ma.getmaskarray(pixels), band_axis)
        shown = np.asarray(~np.atleast_3d(hidden).any(axis=-1))
        inside = shown if inside is None else inside & shown
    return image.view(np.uint8) if image.dtype == bool else image, inside


def _bands_last(image: NDArray[Any], band_axis: BandAxis) -> NDArray[Any]:
    got = f"got {image.dtype} of shape {image.shape}"
    if image.dtype.kind not in "buif" or image.size == 0 or not 2 <= image.ndim <= 4:
        raise ValueError(f"pixels must be the numbers of a picture or a volume; {got}")
    if band_axis == "auto":
        if image.shape[2:] not in ((), (3,)):
            raise ValueError(
                "pixels must be [height, width] or [height, width, 3], unless band_axis is None "
                f"for a volume, or names the axis of the bands; {got}"
            )
        return image
    if band_axis is None and image.ndim < 4:
        return image if image.ndim == 2 else image[..., None]
    if image.ndim == 2 or band_axis not in range(-image.ndim, image.ndim):
        raise ValueError(f"band_axis={band_axis!r} must leave 2 or 3 axes of space; {got}")
    return np.moveaxis(image, int(band_axis or 0), -1)


def shape_of(image: NDArray[Any]) -> tuple[int, ...]:
    """Without the bands."""
    return image.shape if image.ndim == 2 else image.shape[:-1]


def n_bands_of(image: NDArray[Any]) -> int:
    return 1 if image.ndim == 2 else int(image.shape[-1])


def finite_inside(image: NDArray[Any], mask: Bools | None) -> Bools | None:
    """The pixels that are inside the mask and finite; None if all are."""
    if image.dtype.kind != "f" or (finite := np.isfinite(image)).all():
        return mask
    finite = finite.all(axis=-1) if image.ndim > 2 else finite
    return finite if mask is None else mask & finite


def usable_image(
    pixels: ArrayLike, mask: ArrayLike | None, band_axis: BandAxis = "auto"
) -> tuple[NDArray[Any], Bools | None]:
    image, inside = checked_image(pixels, mask, band_axis)
    inside = finite_inside(image, inside)
    if inside is not None and not inside.any():
        raise ValueError("mask must keep at least one finite pixel; it keeps none")
    return image, inside


def band_weights(n_bands: int) -> Floats:
    """Of brightness: three bands give their luma, and any other number their mean."""
    return np.array(LUMA) if n_bands == 3 else np.full(n_bands, 1 / n_bands)


def luma_of(image: NDArray[Any]) -> NDArray[Any]:
    """The brightness of a checked image, in the same type."""
    if n_bands_of(image) == 1:
        return image.reshape(shape_of(image))
    weights = band_weights(image.shape[-1]).astype(np.promote_types(image.dtype, np.float32))
    with np.errstate(invalid="ignore"):
        luma = sum(weight * image[..., band] for band, weight in enumerate(weights))
    return np.asarray(luma if image.dtype.kind == "f" else np.rint(luma), dtype=image.dtype)


def grey_levels(pixels: ArrayLike, mask: ArrayLike | None) -> tuple[NDArray[Any], Bools | None]:
    """The grey image in its own units, and which pixels count (None if all do)."""
    image, inside = usable_image(pixels, mask)
    return luma_of(image), inside


def bands_of(image: NDArray[Any], inside: Bools) -> Floats:
    """[bands, *space] as floats, with 0 outside."""
    bands = np.moveaxis(np.atleast_3d(image), -1, 0).astype(np.float64, order="C")
    if not inside.all():
        np.copyto(bands, 0, where=~inside)
    return bands


def brightness(bands: Floats) -> Floats:
    """[...] from [bands, ...]."""
    return bands[0] if len(bands) == 1 else np.tensordot(band_weights(len(bands)), bands, 1)


def bounding_box(mask: Bools | None, shape: tuple[int, ...]) -> Box:
    """`mask` must keep a pixel."""
    if mask is None:
        return slice(0, shape[0]), slice(0, shape[1])
    axes = range(mask.ndim)
    kept = (np.flatnonzero(mask.any(axis=(*axes[:axis], *axes[axis + 1 :]))) for axis in axes)
    return tuple(slice(int(places[0]), int(places[-1]) + 1) for places in kept)


@dataclass(frozen=True, eq=False)
class Sheet:
    """A picture; or the slices of a volume, one below another with a masked row between them.

    So one fit serves both. `box` is the part of the original that it shows, and `depth` the axis
    across the slices.
    """

    image: NDArray[Any]
    mask: Bools | None
    box: Box
    depth: int | None = None

    @classmethod
    def of(
        cls, image: NDArray[Any], mask: Bools | None, spacing: tuple[float, ...] | None
    ) -> "Sheet":
        """A volume is sliced across its coarsest axis, or of equal ones across the shortest."""
        shape = shape_of(image)
        if len(shape) == 2:
            return cls(image, mask, bounding_box(mask, shape))
        mask = np.broadcast_to(True, shape) if mask is None else mask
        box = bounding_box(mask, shape)
        sizes, steps = mask[box].shape, spacing or (1, 1, 1)
        depth = min(range(3), key=lambda axis: (sizes[axis] > 1, -steps[axis], sizes[axis]))

        def stacked(volume: NDArray[Any]) -> NDArray[Any]:
            slices = np.moveaxis(volume[box], depth, 0)
            padded = np.pad(slices, [(0, int(axis == 1)) for axis in range(volume.ndim)])
            return padded.reshape(-1, *slices.shape[2:])

        return cls(stacked(image), stacked(mask), box, depth)

    @property
    def pitch(self) -> int:
        """The rows from one slice to the next."""
        down = self.box[1 if self.depth == 0 else 0]
        return int(down.stop - down.start + 1)

    def places(self, rows: Ints, columns: Ints) -> list[Ints]:
        """For each axis of the original, where these pixels of the sheet lie."""
        if self.depth is None:
            return [rows, columns]
        slices, rows = np.divmod(rows, self.pitch)
        places = [rows, columns]
        places.insert(self.depth, slices)
        return [at + side.start for at, side in zip(places, self.box, strict=True)]


@dataclass(frozen=True, eq=False)
class Sample:
    """Tiles of an image, one below another. `rows` and `columns` [tiles, side] say from where."""

    bands: Floats  # [bands, height, width]
    inside: Bools
    rows: Ints
    columns: Ints
    sheet: Sheet

    @property
    def places(self) -> list[Ints]:
        """For each axis of the original, where the pixels lie; they broadcast together."""
        columns = self.columns.repeat(self.rows.shape[1], axis=0)
        return self.sheet.places(self.rows.reshape(-1, 1), columns)

    @property
    def values(self) -> Floats:
        """[bands, pixels inside]."""
        return self.bands[:, self.inside]

    def interior(self) -> Bools:
        """Without the mask's rim, whose pixels blend with what is outside, unless that is most."""
        inside, sheet = self.inside, self.sheet
        if sheet.depth is not None and sheet.mask is not None:
            for rows in (self.rows - sheet.pitch, self.rows + sheet.pitch):
                rows = np.where((rows >= 0) & (rows < len(sheet.mask)), rows, self.rows)
                is_kept = sheet.mask[rows[:, :, None], self.columns[:, None]]
                inside = inside & is_kept.reshape(inside.shape)
        inside = minimum_filter(inside, 3)
        return inside if 2 * inside.sum() > self.inside.sum() else self.inside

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
    whole = Sheet(image, mask, bounding_box(None, image.shape))
    return Sample(bands_of(pixels, finite), finite, near_rows, near_columns, whole)


def grid_places(shape: tuple[int, ...], mask: Bools | None, n_points: int) -> Ints:
    """Rows and columns [2, n] of about `n_points` pixels inside the mask, on a square grid."""
    box = bounding_box(mask, shape)
    inside = np.broadcast_to(True, shape[:2])[box] if mask is None else mask[box]
    n_inside = inside.size if mask is None else np.count_nonzero(inside)
    stride = max(1, round(np.sqrt(n_inside / n_points)))
    places = stride * np.argwhere(inside[::stride, ::stride]) + [side.start for side in box]
    return places[:: 1 + len(places) // (3 * n_points)].T


def sample_of(sheet: Sheet, n_distinct: int, wanted: Ints | None = None) -> Sample:
    """All of a small image; of a large one, evenly spread tiles and a few extreme ones.

    The sample holds at least `n_distinct` different values if the image does, and some of the
    pixels at the flat indices `wanted` that are inside the mask.
    """
    image, mask = sheet.image, sheet.mask
    box = bounding_box(mask, image.shape)
    (top, left), part = (side.start for side in box), image[box]
    inside = np.ones(part.shape[:2], dtype=bool) if mask is None else mask[box]
    if inside.size <= _N_TILES * (_TILE + _GUTTER) ** 2:
        rows, columns = np.ogrid[box]
        return Sample(bands_of(part, inside), inside, rows.T, columns, sheet)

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
            return replace(sample, sheet=sheet)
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
