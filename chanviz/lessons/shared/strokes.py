"""Brush strokes on an image, kept as one text so that links and scene files carry them.

Strokes are joined by "_". Each is whole numbers joined by ".": the region, the radius, then x and y
of each point. Places are ten-thousandths of the image's width and height from its top left corner,
and the radius is ten-thousandths of its longer side. The eraser has "e" for its region.

In a stack, each slice's strokes follow its number, counted from 1, and "-". The slices are joined
by "~". Strokes that name no slice apply to whichever one is shown.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import Annotated

import numpy as np
from PIL import Image, ImageDraw
from pydantic import AfterValidator, Field

from chanviz.engine.controls.history import Undoable
from chanviz.engine.controls.stage import Brush, Button
from chanviz.engine.links import MOST_IN_ADDRESS
from chanviz.engine.params import Changes
from chanviz.figures.marks import Window
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.maths.arrays import UNPAINTED, Floats, RegionMap

_UNITS = 10_000
_MOST_CHARACTERS = 500_000  # half of what a scene file may hold
_ERASER = "e"
_NUMBER = r"\.[0-9]{1,4}+"
_STROKE = rf"[0-{len(CLASS_COLOURS) - 1}{_ERASER}]{_NUMBER}(?:{_NUMBER}{_NUMBER})++"
_STROKES = rf"{_STROKE}(?:_{_STROKE})*+"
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
Eraser = Annotated[bool, Field(title="Eraser", description="The brush rubs strokes out.")]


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


def by_page(strokes: str) -> dict[int, str]:
    """The strokes of each page that they name."""
    pages = dict.fromkeys(int(number) - 1 for number, _ in _by_slice(strokes) if number)
    return {page: of_page(strokes, page) for page in pages}


def _by_slice(strokes: str) -> list[tuple[str, str]]:
    """Each slice's number, which may be empty, with its strokes."""
    return [part.rpartition("-")[::2] for part in strokes.split("~") if part]


def require_room(strokes: str) -> str:
    if len(strokes) > _MOST_CHARACTERS:
        raise ValueError("There is no room for another stroke. Undo or clear some.")
    return strokes


def up_to(strokes: str, n_regions: int) -> str:
    """Without the strokes of later regions. An eraser with nothing to erase goes too."""
    if pages := by_page(strokes):
        found = ((page, up_to(own, n_regions)) for page, own in pages.items())
        return "~".join(f"{page + 1}-{own}" for page, own in found if own)
    marks = _ERASER + "".join(map(str, range(n_regions)))
    kept = (stroke for stroke in strokes.split("_") if stroke and stroke[0] in marks)
    return "_".join(dropwhile(lambda stroke: stroke[0] == _ERASER, kept))


class Canvas:
    """Draws strokes on an image of this shape. It keeps all but the last, which may be growing."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._drawn = "", Image.new("L", shape[::-1], UNPAINTED)

    def painted(self, strokes: str) -> RegionMap:
        """The region painted last at each pixel [height, width], or UNPAINTED."""
        earlier, mark, last = strokes.rpartition("_")
        earlier += mark
        done, picture = self._drawn
        if not earlier.startswith(done):
            done, picture = "", Image.new("L", picture.size, UNPAINTED)
        if done != earlier:
            picture = _with_strokes(picture, earlier[len(done) :])
            self._drawn = earlier, picture
        return np.array(_with_strokes(picture, last))


def painted(strokes: str, shape: tuple[int, int]) -> RegionMap:
    return Canvas(shape).painted(strokes)


def _with_strokes(picture: Image.Image, strokes: str) -> Image.Image:
    pen = ImageDraw.Draw(picture := picture.copy())
    for stroke in filter(None, strokes.split("_")):
        region, size, *places = map(int, stroke.replace(_ERASER, str(UNPAINTED)).split("."))
        radius = round(size / _UNITS * max(picture.size))
        pixels = np.reshape(places, (-1, 2)) * picture.size // _UNITS
        path = [(x, y) for x, y in pixels.tolist()]
        pen.line(path, region, width=2 * radius + 1)
        pen.point(path, region)
        for point in path:
            pen.circle(point, radius, region)
    return picture


def extended(strokes: str, image: Window, region: int | None, radius: float, path: Floats) -> str:
    """With one more stroke along `path` [n, 2], on an image that fills the rectangle `image`.

    `radius` is a share of the image's longer side. Without a region it erases.
    """
    size = min(round(radius * _UNITS), _UNITS - 1)
    shares = (path - [image.left, image.top]) / [image.width, -image.height]
    places = (shares * _UNITS).clip(0, _UNITS - 1)
    kept = _simplified(places, tolerance=max(size / 5, 4)).astype(int)
    stroke = ".".join(map(str, [_ERASER if region is None else region, size, *kept.flat]))
    return require_room(f"{strokes}_{stroke}" if strokes else stroke)


def _replaced(strokes: str) -> Changes:
    return {"strokes": strokes}


@dataclass(frozen=True, kw_only=True)
class Painting:
    """The tools for painting on an image, which fills the rectangle `image` of `figure`.

    The lesson has the parameters `strokes`, `region` and `eraser`. `region` counts from 0 here.
    `replaced` puts other strokes in the place of `strokes`, and each `key` has its own history.
    """

    figure: str
    image: Window
    strokes: str
    region: int
    name: str
    erases: bool
    radius: float
    replaced: Callable[[str], Changes] = _replaced
    key: Hashable = None

    @property
    def brush(self) -> Brush:
        region = None if self.erases else self.region

        def paint(values: Sequence[float]) -> Changes:
            path = np.reshape(values, (-1, 2))
            return self.replaced(extended(self.strokes, self.image, region, self.radius, path))

        return Brush(
            name="brush",
            label="Erase strokes" if self.erases else f"Paint {self.name}",
            figure=self.figure,
            move=paint,
            colour=None if self.erases else CLASS_COLOURS[self.region],
            radius=self.radius * max(self.image.width, self.image.height),
        )

    @property
    def undoable(self) -> Undoable:
        earlier = self.strokes.rpartition("_")[0]
        return Undoable(value=self.strokes, earlier=earlier, move=self.replaced, key=self.key)

    def buttons(self, regions: Sequence[Button], panel: str = "") -> list[Button]:
        """The buttons that choose a region, which put the eraser down, and then the tools."""

        def taking_brush(button: Button) -> Button:
            label = button.label.removeprefix("✓ ") if self.erases else button.label
            return replace(button, label=label, move=lambda: {**button.move(), "eraser": False})

        tools: dict[str, tuple[str, Callable[[], Changes]]] = {
            "eraser": ("Rub out parts of strokes", lambda: {"eraser": not self.erases}),
            "undo": ("Take back the last change", lambda: self.replaced(self.undoable.earlier)),
            "redo": ("Bring back what was undone", dict),
            "clear": ("Remove every stroke", lambda: self.replaced("")),
        }
        found = list(map(taking_brush, regions))
        for name, (does, move) in tools.items():
            label = "✓ Eraser" if name == "eraser" and self.erases else name.capitalize()
            found.append(Button(name=name, label=label, description=does, move=move, panel=panel))
        return found


def link_notes(strokes: str) -> list[str]:
    if len(strokes) <= MOST_IN_ADDRESS:
        return []
    return ["Too many strokes for a link. To keep them, save the scene file under Share."]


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
