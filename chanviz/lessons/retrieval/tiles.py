"""The pictures that the retrieval lesson searches, and those that its query is cut from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from chanviz.cache import cached, lazy
from chanviz.engine.data.datasets import Dataset, resolved
from chanviz.figures.raster import Bytes
from chanviz.lessons.retrieval.figures import picture_source
from chanviz.maths.arrays import Ints
from chanviz.maths.image_sample import grey_levels

PICTURES = ("brick", "grass", "gravel", "tissue", "coins", "text", "camera", "retina", "cell")
PICTURES_ACROSS = 3
PICTURE_SIDE = 256
TILE_SIDE = 64
SHEET_SIDE = PICTURES_ACROSS * PICTURE_SIDE

_LEAST_FULL_16_BIT = 2**14  # below this, a 16-bit file more likely holds 10 to 14-bit data


@dataclass(frozen=True, eq=False)
class Sheet:
    """An 8-bit image at least as large as a tile, with notes on how it was made so."""

    pixels: Bytes
    notes: tuple[str, ...] = ()

    @lazy
    def source(self) -> str:
        return picture_source(self.pixels)

    def cut(self, corner: Ints) -> Bytes:
        """The tile whose top left pixel is at this column and row."""
        column, row = corner
        return self.pixels[row : row + TILE_SIDE, column : column + TILE_SIDE]


@dataclass(frozen=True, eq=False)
class Collection:
    """PICTURES side by side on one sheet, cut into tiles that do not overlap."""

    sheet: Sheet
    corners: Ints  # [n, 2]: the column and row of each tile's top left pixel
    tiles: Bytes
    pictures: Ints  # per tile, its index in PICTURES


def picture_at(places: Ints) -> Ints:
    """The index in PICTURES at columns and rows [..., 2] of the collection's sheet."""
    return places // PICTURE_SIDE @ np.array([1, PICTURES_ACROSS])


@cached()
def collection() -> Collection:
    squares = [_middle_square(resolved(name, None, "image").content.pixels) for name in PICTURES]
    starts = range(0, len(squares), PICTURES_ACROSS)
    sheet = Sheet(np.block([squares[start : start + PICTURES_ACROSS] for start in starts]))
    steps = range(0, SHEET_SIDE, TILE_SIDE)
    corners = np.array([(column, row) for row in steps for column in steps])
    tiles = np.array([sheet.cut(corner) for corner in corners])
    return Collection(sheet, corners, tiles, picture_at(corners))


def _middle_square(pixels: Bytes) -> Bytes:
    side = min(pixels.shape)
    top, left = ((length - side) // 2 for length in pixels.shape)
    square = Image.fromarray(pixels[top : top + side, left : left + side])
    return np.asarray(square.resize((PICTURE_SIDE, PICTURE_SIDE), Image.Resampling.LANCZOS))


def sheet_of(data: Dataset) -> Sheet:
    """Any image, brought to the collection's grey scale and to no more than its size."""
    image, notes = data.content, []
    if not image.mask.any():
        raise ValueError(
            "The image has no pixel to search with: all are transparent or not finite."
        )
    grey, _ = grey_levels(image.pixels, image.mask)
    if image.pixels.ndim == 3:
        notes.append("Only brightness is compared, not colour.")
    is_whole = image.mask.all()
    visible = grey if is_whole else grey[image.mask]
    full_range = _full_range(visible)
    black, white = full_range or (float(visible.min()), float(visible.max()))
    if not full_range:
        notes.append("Its levels are stretched to run from 0 to 255.")
    if not is_whole:
        grey = np.where(image.mask, grey, grey.dtype.type(np.median(visible)))
        notes.append("Missing pixels take the median level.")

    if full_range != (0, 255):
        # Halved first, as the span of 32-bit floats may itself be too large for one.
        halves = grey / np.float32(2)
        halves -= black / 2
        halves /= (white - black) / 2 or 1
        grey = halves.astype(np.float32, copy=False)
        grey *= 255
    picture = Image.fromarray(grey)
    if max(grey.shape) > SHEET_SIDE:
        # Pillow's `thumbnail` would round a thin strip down to nothing.
        width, height = (
            max(round(side * SHEET_SIDE / max(grey.shape)), 1) for side in picture.size
        )
        picture = picture.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=2)
        notes.append(f"It is shrunk to {picture.width} × {picture.height} pixels.")
    pixels = np.rint(np.clip(np.asarray(picture), 0, 255)).astype(np.uint8)
    if min(pixels.shape) < TILE_SIDE:
        missing = [(0, max(0, TILE_SIDE - length)) for length in pixels.shape]
        pixels = np.pad(pixels, missing, mode="symmetric")
        notes.append("It is mirrored to fill the window.")
    return Sheet(pixels, tuple(notes))


def _full_range(levels: NDArray[Any]) -> tuple[float, float] | None:
    """Black and white, if the pixels' type says what they are."""
    if levels.dtype == np.uint8 and levels.max() > 1:
        return 0, 255
    if levels.dtype == np.uint16 and levels.max() >= _LEAST_FULL_16_BIT:
        return 0, 65535
    return None
