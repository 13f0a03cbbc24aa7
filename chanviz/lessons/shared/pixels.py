"""An image's pixels: their shades, their places in a figure, and the probe among them."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from chanviz.engine.controls.stage import Handle
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes
from chanviz.figures.marks import Window, points
from chanviz.files import Image
from chanviz.maths.arrays import Floats

Pixel = tuple[int, ...]  # row and column

SHADED_RANGE = (0.001, 0.999)  # quantiles shown as black and white, so one hot pixel dims nothing


def image_to(verb: str, data: Dataset) -> Image:
    """Refuses an image without pixels. `verb` says what was to be done with them."""
    if not data.content.mask.any():
        raise ValueError(f"The image has no pixel to {verb}: all are transparent or not finite.")
    return data.content


def pixel_of(shares: Sequence[float], shape: Sequence[int]) -> Pixel:
    """At these shares of the width and, from the top, of the height. A signal has only a width."""
    places = shares[: len(shape)][::-1]
    return tuple(min(int(at * size), size - 1) for at, size in zip(places, shape, strict=True))


class Lattice(NamedTuple):
    """Figures have x to the right and y up; a pixel is 1 wide and `aspect` high."""

    height: int
    width: int
    aspect: float = 1

    @property
    def canvas(self) -> Window:
        return Window(0, self.width, 0, self.height * self.aspect)

    def pixel_at(self, x: float, y: float) -> Pixel:
        """It may lie off the image."""
        return math.floor(self.height - y / self.aspect), math.floor(x)

    def nearest_pixel(self, x: float, y: float) -> Pixel:
        row, column = self.pixel_at(x, y)
        return min(max(row, 0), self.height - 1), min(max(column, 0), self.width - 1)

    def centre_of(self, pixel: Pixel) -> Floats:
        return points(pixel[1] + 0.5, (self.height - pixel[0] - 0.5) * self.aspect)

    def shares_of(self, pixel: Pixel) -> tuple[float, float]:
        """Those of its middle, so that rounding cannot change which pixel it is."""
        return (pixel[1] + 0.5) / self.width, (pixel[0] + 0.5) / self.height

    def probe_handle(
        self, figure: str, pixel: Pixel, move: Callable[[Pixel], Changes], colour: str | None = None
    ) -> Handle:
        x, y = self.centre_of(pixel)
        return Handle(
            name="probe",
            label="Probe",
            figure=figure,
            x=x,
            y=y,
            move=lambda x, y: move(self.nearest_pixel(x, y)),
            colour=colour,
            step=max(1, self.aspect),
        )
