"""A picture's size in print and in pixels, and the size that its figure is laid out for."""

import math
import re
from dataclasses import dataclass

from chanviz.figures.lettering import BODY_SIZE

# Of each named size: the layout of one figure, that of a whole view, and the width of its PNG.
NAMED_SIZES = {
    "slide": ((896, 504), (1152, 648), 1920),
    "column": ((510, 425), (1080, 900), 1530),
    "square": ((600, 600), (1000, 1000), 1500),
}
OWN_SIZES = "a size such as 12x7cm, 4x3in or 1200x800px, each side 2 to 50 cm or 100 to 6,000 px"

_PER_INCH = {"px": 96, "in": 1, "cm": 2.54, "mm": 25.4, "pt": 72}
_OWN_SIZE = re.compile(r"(\d*\.?\d+)[x×](\d*\.?\d+)(px|in|cm|mm)", re.ASCII)
_PIXEL_LIMITS, _CM_LIMITS = (100, 6000), (2, 50)
_COLUMN_INCHES = 3.4, 7  # for one figure, and for a whole view
_PRINT_DPI = 300
_FILM_SIDES = 960, 1920  # the least of a named size, and the most of any


@dataclass(frozen=True)
class Page:
    """Type has one size in every `layout`, so a smaller layout on the same page has larger type."""

    width: float
    height: float
    unit: str
    layout: tuple[float, float]
    png_width: float
    film_width: float

    def sides_in(self, unit: str) -> tuple[float, float]:
        factor = _PER_INCH[unit] / _PER_INCH[self.unit]
        return self.width * factor, self.height * factor

    def scale(self, kind: str) -> float:
        """From the layout to a file of this kind, at 96 pixels an inch for vectors."""
        if kind not in ("png", "gif"):
            return self.sides_in("px")[0] / self.layout[0]
        width = self.png_width if kind == "png" else self.film_width
        return width / self.layout[0] * (1 + 1e-12)  # a canvas rounds its size down

    def pixels(self, kind: str) -> tuple[int, int]:
        return int(self.layout[0] * self.scale(kind)), int(self.layout[1] * self.scale(kind))

    @property
    def dpi(self) -> float:
        return self.png_width / self.sides_in("in")[0]

    @property
    def font_size(self) -> float:
        """Of the body text, in points."""
        return BODY_SIZE * self.sides_in("pt")[0] / self.layout[0]


def checked_size(text: str) -> str:
    """The size as it is usually written."""
    size = "".join(text.lower().split())
    if size not in NAMED_SIZES:
        _own_sides(size)
    return size


def _own_sides(size: str) -> tuple[float, float, str]:
    if found := _OWN_SIZE.fullmatch(size):
        sides, unit = (float(found[1]), float(found[2])), found[3]
        if unit == "px":
            fits = all(_PIXEL_LIMITS[0] <= s <= _PIXEL_LIMITS[1] and s % 1 == 0 for s in sides)
        else:
            in_cm = [round(side * _PER_INCH["cm"] / _PER_INCH[unit], 9) for side in sides]
            fits = all(_CM_LIMITS[0] <= side <= _CM_LIMITS[1] for side in in_cm)
        if fits:
            return *sides, unit
    raise ValueError(f"one of {', '.join(NAMED_SIZES)}, or {OWN_SIZES}")


def page_of(size: str, font_size: float | None, is_whole_view: bool) -> Page:
    """Without a `font_size`, the layout has about as much room as those of the named sizes."""
    layouts = {name: each[1] if is_whole_view else each[0] for name, each in NAMED_SIZES.items()}
    layout: tuple[float, float]
    film_width: float
    if size in NAMED_SIZES:
        layout, png_width = layouts[size], NAMED_SIZES[size][2]
        width, unit = (
            (_COLUMN_INCHES[is_whole_view], "in") if size == "column" else (layout[0], "px")
        )
        height, film_width = width * layout[1] / layout[0], max(_FILM_SIDES[0], layout[0])
    else:
        width, height, unit = _own_sides(size)
        png_width = round(width if unit == "px" else width / _PER_INCH[unit] * _PRINT_DPI)
        film_width = min(png_width, _FILM_SIDES[1] * min(1, width / height))
        areas = [math.prod(each) for each in layouts.values()]
        natural = width * height * (_PER_INCH["px"] / _PER_INCH[unit]) ** 2
        per_unit = math.sqrt(min(max(natural, min(areas)), max(areas)) / (width * height))
        layout = width * per_unit, height * per_unit
    if font_size:
        per_unit = _PER_INCH["pt"] / _PER_INCH[unit] * BODY_SIZE / font_size
        layout = width * per_unit, height * per_unit
    return Page(width, height, unit, layout, png_width, film_width)
