"""The pictures that the retrieval lesson searches, and those that its query is cut from."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from chanviz.cache import cached, lazy
from chanviz.engine.data.datasets import Dataset, sample
from chanviz.figures.raster import Bytes, png_source, ramp
from chanviz.maths.arrays import Ints
from chanviz.maths.image_sample import luma_of
from chanviz.maths.segmentation.statistics import strips

PICTURES = ("brick", "grass", "gravel", "tissue", "coins", "text", "camera", "retina", "cell")
PICTURES_ACROSS = 3
PICTURE_SIDE = 256
TILE_SIDE = 64
SHEET_SIDE = PICTURES_ACROSS * PICTURE_SIDE

_LEAST_FULL_16_BIT = 2**14  # below this, a 16-bit file more likely holds 10 to 14-bit data
_MEDIAN_SAMPLE = 2**20  # pixels


@dataclass(frozen=True, eq=False)
class Sheet:
    """An 8-bit image at least as large as a tile, with notes on how it was made so."""

    pixels: Bytes
    notes: tuple[str, ...] = ()

    @lazy
    def source(self) -> str:
        return png_source(self.pixels[::-1], ramp(["black", "white"]))

    def cut(self, corner: Ints) -> Bytes:
        """The tile whose top left pixel is at this column and row."""
        column, row = corner
        return self.pixels[row : row + TILE_SIDE, column : column + TILE_SIDE]


class Collection:
    """PICTURES side by side on one sheet, cut into tiles that do not overlap."""

    def __init__(self) -> None:
        squares = [_middle_square(sample(name).content.pixels) for name in PICTURES]
        starts = range(0, len(squares), PICTURES_ACROSS)
        self.sheet = Sheet(np.block([squares[start : start + PICTURES_ACROSS] for start in starts]))
        steps = range(0, SHEET_SIDE, TILE_SIDE)
        # [n, 2]: the column and row of each tile's top left pixel
        self.corners = np.array([(column, row) for row in steps for column in steps])
        self.tiles = np.array([self.sheet.cut(corner) for corner in self.corners])
        self.pictures = picture_at(self.corners)  # per tile, its index in PICTURES


collection = cached()(Collection)


def picture_at(places: Ints) -> Ints:
    """The index in PICTURES at columns and rows [..., 2] of the collection's sheet."""
    return places // PICTURE_SIDE @ np.array([1, PICTURES_ACROSS])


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
    if image.pixels.ndim == 3:
        notes.append("Only brightness is compared, not colour.")
    black, median, white = _visible_levels(data)
    if image.pixels.dtype == np.uint8 and white > 1:
        black, white = 0, 255
    elif image.pixels.dtype == np.uint16 and white >= _LEAST_FULL_16_BIT:
        black, white = 0, 65535
    else:
        notes.append("Its levels are stretched to run from 0 to 255.")
    if not image.mask.all():
        notes.append("Missing pixels take the median level.")
    scale = min(1, SHEET_SIDE / max(image.mask.shape))
    height, width = (max(round(side * scale), 1) for side in image.mask.shape)
    if scale < 1:
        notes.append(f"It is shrunk to {width} × {height} pixels.")

    # Each strip is narrowed at once, so that no copy of the whole image is made.
    narrow = Image.new("F", (width, len(image.mask)))
    for rows in strips(image.mask.shape):
        # Halved first, as the span of the levels may itself be too large for a float.
        halves = np.where(image.mask[rows], luma_of(image.pixels[rows]), np.float64(median)) / 2
        shares = (halves - black / 2) / (white / 2 - black / 2 or 1)
        strip = Image.fromarray(255 * shares.astype(np.float32))
        narrow.paste(strip.resize((width, strip.height), Image.Resampling.LANCZOS), (0, rows.start))
    picture = narrow.resize((width, height), Image.Resampling.LANCZOS)
    pixels = np.rint(np.clip(np.asarray(picture), 0, 255)).astype(np.uint8)
    if min(pixels.shape) < TILE_SIDE:
        missing = [(0, max(0, TILE_SIDE - length)) for length in pixels.shape]
        pixels = np.pad(pixels, missing, mode="symmetric")
        notes.append("It is mirrored to fill the window.")
    return Sheet(pixels, tuple(notes))


def _visible_levels(data: Dataset) -> tuple[float, float, float]:
    """The lowest, the median and the highest. A large image's median is that of a sample."""
    image, ends, samples = data.content, [], []
    step = 1 + np.count_nonzero(image.mask) // _MEDIAN_SAMPLE
    for rows in strips(image.mask.shape):
        visible = luma_of(image.pixels[rows])[image.mask[rows]]
        if visible.size:
            ends += [float(visible.min()), float(visible.max())]
            samples.append(visible[::step].astype(float))
    return min(ends), float(np.median(np.concatenate(samples))), max(ends)
