"""Brush strokes on an image, kept as one short text so that links and scene files carry them.

Strokes are joined by "_". Each is whole numbers joined by ".": the region, the radius, then x and y
of each point. Places are ten-thousandths of the image's width and height from its top left corner,
and the radius is ten-thousandths of its longer side.

In a stack, each slice's strokes follow its number, counted from 1, and "-". The slices are joined
by "~". Strokes that name no slice apply to whichever one is shown.
"""

import re
from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
from PIL import Image, ImageDraw
from pydantic import AfterValidator, Field

from chanviz.engine.controls.stage import Brush, Button
from chanviz.engine.params import Changes
from chanviz.figures.marks import Window
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.maths.arrays import UNPAINTED, Floats, RegionMap

_UNITS = 10_000
_MOST_CHARACTERS = 6000  # a link must fit the 8 kB request line that proxies allow
_STROKE = rf"[0-{len(CLASS_COLOURS) - 1}]\.[0-9]{{1,4}}(\.[0-9]{{1,4}}\.[0-9]{{1,4}})+"
_STROKES = rf"{_STROKE}(_{_STROKE})*"
_SLICE = rf"([1-9][0-9]{{0,4}}-)?{_STROKES}"


def _written_as(pattern: str) -> AfterValidator:
    def check(text: str) -> str:
        if text and not re.fullmatch(pattern, text):
            raise ValueError("strokes as the brush writes them")
        return text

    return AfterValidator(check)


Strokes = Annotated[str, Field(max_length=_MOST_CHARACTERS, title="Strokes"), _written_as(_STROKES)]
StackStrokes = Annotated[
    str,
    Field(max_length=_MOST_CHARACTERS + len("99999-"), title="Strokes"),  # room for `on_page`
    _written_as(rf"{_SLICE}(~{_SLICE})*"),
]


def of_page(strokes: str, page: int) -> str:
    """The strokes on a page, counted from 0, as they are written for an image of one page."""
    return "_".join(own for number, own in _by_slice(strokes) if number in ("", str(page + 1)))


def on_page(strokes: str, page: int) -> str:
    """Ties the strokes that name no slice to this page."""
    return with_page(strokes, page, of_page(strokes, page))


def with_page(strokes: str, page: int, own: str) -> str:
    """With `own` in place of the strokes on this page. Other pages keep theirs."""
    slices = [each for each in _by_slice(strokes) if each[0] not in ("", str(page + 1))]
    slices.append((str(page + 1), own))
    return "~".join(f"{number}-{text}" for number, text in slices if text)


def _by_slice(strokes: str) -> list[tuple[str, str]]:
    """Each slice's number, which may be empty, with its strokes."""
    return [part.rpartition("-")[::2] for part in strokes.split("~") if part]


def require_room(strokes: str) -> str:
    if len(strokes) > _MOST_CHARACTERS:
        raise ValueError("There is no room for another stroke. Undo or clear some.")
    return strokes


def painted(strokes: str, shape: tuple[int, int]) -> RegionMap:
    """The region painted last at each pixel [height, width], the top row first, or UNPAINTED."""
    height, width = shape
    canvas = Image.new("L", (width, height), UNPAINTED)
    pen = ImageDraw.Draw(canvas)
    for stroke in filter(None, strokes.split("_")):
        region, size, *places = map(int, stroke.split("."))
        radius = round(size / _UNITS * max(shape))
        pixels = np.reshape(places, (-1, 2)) * [width, height] // _UNITS
        path = [(x, y) for x, y in pixels.tolist()]
        pen.line(path, region, width=2 * radius + 1)
        pen.point(path, region)
        for point in path:
            pen.circle(point, radius, region)
    return np.array(canvas)


def brush(figure: str, image: Window, strokes: str, region: int, radius: float) -> Brush:
    """Adds to the parameter `strokes`. The image fills the rectangle `image` of `figure`.

    `radius` is a share of the image's longer side.
    """
    size = min(round(radius * _UNITS), _UNITS - 1)

    def paint(values: Sequence[float]) -> Changes:
        path = np.reshape(values, (-1, 2)) - [image.left, image.top]
        places = (path / [image.width, -image.height] * _UNITS).clip(0, _UNITS - 1)
        kept = _simplified(places, tolerance=max(size / 5, 4)).astype(int)
        stroke = ".".join(map(str, [region, size, *kept.flat]))
        return {"strokes": require_room(f"{strokes}_{stroke}" if strokes else stroke)}

    reach = radius * max(image.width, image.height)
    return Brush(
        name="brush",
        label=f"Paint region {region + 1}",
        figure=figure,
        move=paint,
        colour=CLASS_COLOURS[region],
        radius=reach,
    )


def _replaced(strokes: str) -> Changes:
    return {"strokes": strokes}


def stroke_buttons(strokes: str, replaced: Callable[[str], Changes] = _replaced) -> list[Button]:
    earlier = strokes.rpartition("_")[0]
    return [
        Button(
            name="undo",
            label="Undo",
            description="Take back the last stroke",
            move=lambda: replaced(earlier),
        ),
        Button(
            name="clear",
            label="Clear",
            description="Remove every stroke",
            move=lambda: replaced(""),
        ),
    ]


def _simplified(path: Floats, tolerance: float) -> Floats:
    """Ramer, Douglas and Peucker's method: the points that bend the path more than `tolerance`."""
    if len(path) < 3:
        return path
    offsets, chord = path - path[0], path[-1] - path[0]
    along = (offsets @ chord / max(chord @ chord, 1e-12)).clip(0, 1)
    distances = np.hypot(*(offsets - along[:, None] * chord).T)
    bend = int(distances.argmax())
    if distances[bend] <= tolerance:
        return path[[0, -1]]
    before, after = (_simplified(part, tolerance) for part in (path[: bend + 1], path[bend:]))
    return np.vstack([before[:-1], after])
