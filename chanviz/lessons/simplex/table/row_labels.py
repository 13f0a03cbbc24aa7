"""Names beside points, where they cover no other text."""

import html
import unicodedata
from collections.abc import Sequence

import numpy as np

from chanviz.figures.marks import Trace, labels, points
from chanviz.figures.theme import Theme
from chanviz.maths.arrays import Floats

_SIZE = 11
_GAP = "  "  # between a marker and its name
_POSITIONS = (
    "middle right", "middle left", "top right", "bottom right", "top left", "bottom left",
)  # fmt: skip
_SHIFTS = {"left": -1, "bottom": -1, "center": 0, "middle": 0, "right": 1, "top": 1}


def row_labels(
    places: Floats,
    names: Sequence[str],
    *,
    others: Sequence[Trace],
    kept_free: Sequence[Floats],
    bounds: Floats,
    pixel: float,
    theme: Theme,
) -> list[Trace]:
    """Each name goes to the free side that covers fewest points, or is left out.

    It covers no text of the `others`, and none of the points `kept_free`. `bounds` are the
    picture's lower left and upper right. `pixel` is a pixel's length in the smallest picture that
    is allowed for; in a larger one the names only move further apart.
    """
    taken = [
        _box(np.array([x, y]), text, each["textfont"]["size"] * pixel, each["textposition"])
        for each in others
        for x, y, text in zip(each["x"], each["y"], each.get("text", ()), strict=False)
    ]
    taken += [points([-6, 6], [-6, 6]) * pixel + place for place in kept_free]
    dotted = np.vstack([points(each["x"], each["y"]) for each in others if "marker" in each])
    written: dict[str, dict[int, str]] = {position: {} for position in _POSITIONS}
    for index in filter(names.__getitem__, range(len(names))):
        texts = [_GAP + names[index] if "right" in p else names[index] + _GAP for p in _POSITIONS]
        boxes = np.array([_box(places[index], texts[0], _SIZE * pixel, p) for p in _POSITIONS])
        (low, high), (taken_low, taken_high) = (
            boxes.swapaxes(0, 1)[:, :, None],
            np.swapaxes(taken, 0, 1),
        )
        is_free = ~((low < taken_high) & (taken_low < high)).all(axis=2).any(axis=1)
        is_free &= ((low >= bounds[0]) & (high <= bounds[1])).all(axis=(1, 2))
        if is_free.any():
            near = dotted[(dotted != places[index]).any(axis=1)]
            covered = ((low - 3 * pixel < near) & (near < high + 3 * pixel)).all(axis=2).sum(axis=1)
            side = np.where(is_free, covered, np.inf).argmin()
            written[_POSITIONS[side]][index] = texts[side]
            taken.append(boxes[side])
    return [
        labels(
            f"row names {position}",
            places[list(found)],
            list(found.values()),
            theme.ink,
            size=_SIZE,
            position=position,
            halo=theme.paper,
        )
        for position, found in written.items()
    ]


def text_width(text: str) -> float:
    """In font sizes, and rather too much than too little."""
    return sum(map(_letter_width, html.unescape(text)))


def _letter_width(letter: str) -> float:
    if letter in " .,:;'ijlI":
        return 0.3
    if letter in "mwMW@%…—" or unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    return 0.6 if letter.isascii() and not letter.isupper() else 0.78


def _box(place: Floats, text: str, size: float, position: str) -> Floats:
    """The lower left and upper right corner of a text as Plotly places it."""
    up, across = position.split()
    half = size * np.array([text_width(text), 1.2]) / 2
    centre = place + half * [_SHIFTS[across], _SHIFTS[up]]
    return np.array([centre - half, centre + half])
