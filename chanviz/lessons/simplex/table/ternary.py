"""The ternary plot: each group's rows, centre and regions, on a triangle with scales in percent."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from chanviz.figures import triangle
from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    area,
    dots,
    figure,
    in_layer,
    joined,
    labels,
    line,
    points,
)
from chanviz.figures.text import plain_names
from chanviz.figures.theme import CLASS_SYMBOLS, TWELVE_COLOURS, Theme, translucent
from chanviz.lessons.simplex.params import MODELS
from chanviz.lessons.simplex.table.groups import MASSES, Group
from chanviz.lessons.simplex.table.row_labels import row_labels, text_width
from chanviz.maths.arrays import Floats
from chanviz.maths.simplex import TRIANGLE

_DASHES = {"logistic-normal": "solid", "dirichlet": "5px,4px"}
_LEAST_SIZE = 370, 340  # pixels: the width on a phone, and the height in a journal's column
_WINDOW = Window(-0.12, 1.12, -0.16, 0.98)
_CORNER_SIZE = 14
_KEY_SIZE = 12
_KEY_WIDTH = 122  # pixels, of the key to the fits
_KEY_STEP = 16  # pixels
_PIXEL = _WINDOW.height / _LEAST_SIZE[1]  # a pixel's length when the whole triangle is that small


def group_colour(index: int, theme: Theme) -> str:
    """Beside twelve groups there can be one of rows without a group."""
    return (*TWELVE_COLOURS, theme.muted)[index]


def ternary_figure(
    parts: Sequence[str],
    groups: Sequence[Group],
    places: Sequence[Floats],
    *,
    row_names: Sequence[str],
    models: Sequence[str],
    zoom: Window | None,
    theme: Theme,
) -> Figure:
    """`places` has each group's points, and `row_names` a name for each of them, or none."""
    names = plain_names([group.name for group in groups], 20) if len(groups) > 1 else []
    corners = _fitting_names(parts)
    window, inks = zoom or _window(names, corners[2]), [theme.muted] * 3
    pixel, n_drawn = _pixel(zoom) if zoom else _PIXEL, sum(map(len, places))
    size = 9 if n_drawn <= 60 else 6.5 if n_drawn < 600 else 4
    regions, marks, centres = [], [], []
    for index, (group, own) in enumerate(zip(groups, places, strict=True)):
        colour = group_colour(index, theme)
        regions += _regions(group, index, models, colour)
        marked = partial(dots, symbol=_symbol(index))
        marks.append(marked(f"rows {index}", own, translucent(colour, 0.75), size=size))
        if len(group.members) > 1:
            centre = group.centre @ TRIANGLE
            centres.append(marked(f"centre {index}", centre, colour, size=11, edge=theme.ink))

    drawn = [model for model in models if any(model in group.regions for group in groups)]
    key, boxes = _key(names, drawn, bool(centres), window=window, pixel=pixel, theme=theme)
    if zoom:
        scales = triangle.zoomed_scales(zoom, boxes, inks, theme.paper, parts, in_percent=True)
        under, over = scales[:3], scales[3:]
        key = [
            *in_layer("key", area("key backing", joined(b.corners for b in boxes), theme.paper)),
            *key,
        ]
    else:
        under = [triangle.grid(theme), triangle.arrows(theme)]
        over = triangle.scales(colours=inks, in_percent=True)
    traces = [*under, triangle.outline(theme), *in_layer("result", *regions), *marks]
    traces += [*in_layer("result", *centres), *over, *_corner_names(corners, theme), *key]
    if row_names:
        traces += row_labels(
            np.vstack(places),
            row_names,
            others=traces,
            kept_free=[group.centre @ TRIANGLE for group in groups if len(group.members) > 1],
            bounds=window.corners[[0, 2]],
            pixel=_pixel(window),
            theme=theme,
        )
    return figure("Each row as parts of a whole", traces, window, theme, equal_scales=True)


def _symbol(index: int) -> str:
    return (*CLASS_SYMBOLS, "pentagon")[index]


def _pixel(window: Window) -> float:
    return max(window.width / _LEAST_SIZE[0], window.height / _LEAST_SIZE[1])


def _fitting_names(parts: Sequence[str]) -> list[str]:
    """Shortened until the lower two fit side by side."""
    for most in range(32, 11, -2):
        names = plain_names(parts, most)
        if _CORNER_SIZE * text_width(names[0] + names[1]) * _PIXEL < _WINDOW.width:
            break
    return names


def _window(names: Sequence[str], top_name: str) -> Window:
    """Wide enough for the keys to keep clear of the triangle, its scales and its top's name."""
    beside_top = _CORNER_SIZE * text_width(top_name) * _PIXEL / 2
    left = _WINDOW.left
    for row, name in enumerate(names):
        height = _WINDOW.top - (row + 1) * _KEY_STEP * _PIXEL
        edge = 0.5 - beside_top if height > 0.8 else height / np.sqrt(3) - 0.16
        left = min(left, edge - (16 + _KEY_SIZE * text_width(name)) * _PIXEL)
    right = max(_WINDOW.right, 0.5 + beside_top + _KEY_WIDTH * _PIXEL)
    return _WINDOW._replace(left=left, right=right)


def _corner_names(names: Sequence[str], theme: Theme) -> list[Trace]:
    """Each is centred on its corner, unless it is too long for that."""
    halves = [_CORNER_SIZE * text_width(name) * _PIXEL / 2 for name in names]
    x = max(0, _WINDOW.left + halves[0]), min(1, _WINDOW.right - halves[1]), 0.5
    places = points(x, [-0.125, -0.125, TRIANGLE[2, 1] + 0.05])
    return [
        labels(f"corner {index + 1}", place, [name], theme.ink, size=_CORNER_SIZE, bold=True)
        for index, (place, name) in enumerate(zip(places, names, strict=True))
    ]


def _regions(group: Group, index: int, models: Sequence[str], colour: str) -> list[Trace]:
    """The inner region has the heavier line. The first model's regions are tinted."""
    traces = []
    for model in models:
        for mass, outline in zip(MASSES, group.regions.get(model, ()), strict=False):
            name, curve = f"{model} {mass:.0%} {index}", outline @ TRIANGLE
            if model == models[0]:
                traces.append(area(f"inside {name}", curve, translucent(colour, 0.07)))
            traces.append(line(name, curve, colour, 1.9 if mass < 0.9 else 1.1, _DASHES[model]))
    return traces


def _key(
    names: Sequence[str],
    models: Sequence[str],
    has_centres: bool,
    *,
    window: Window,
    pixel: float,
    theme: Theme,
) -> tuple[list[Trace], list[Window]]:
    """The groups at the top left and the fits at the top right, and the room that they take."""
    step = _KEY_STEP * pixel
    written = partial(labels, colour=theme.ink, size=_KEY_SIZE, position="middle right")
    spots = points(window.left, window.top - step * (np.arange(max(len(names), 4)) + 0.5))
    traces, boxes = [], []
    for index, name in enumerate(names):
        spot, colour = spots[index] + points(5 * pixel, 0), group_colour(index, theme)
        traces += [
            dots(f"group {index}", spot, colour, size=8, symbol=_symbol(index)),
            written(f"group name {index}", spot, ["   " + name]),
        ]
    lines = [MODELS[model] for model in models] + (["50%, 95% regions"] if models else [])
    lines += ["geometric centre"] if has_centres else []
    spots[:, 0] = start = window.right - _KEY_WIDTH * pixel
    for spot, model in zip(spots, models, strict=False):
        sample = spot + points([0, 18 * pixel], 0)
        traces.append(line(f"key {model}", sample, theme.ink, 1.5, _DASHES[model]))
    if has_centres:
        spot = spots[len(lines) - 1] + points(9 * pixel, 0)
        traces.append(dots("key centre", spot, theme.grid, size=11, edge=theme.ink))
    traces.append(written("key fits", spots[: len(lines)] + points(22 * pixel, 0), lines))

    widest = (16 + _KEY_SIZE * max(map(text_width, names), default=0)) * pixel
    for left, right, n_lines in (
        (window.left, window.left + widest, len(names)),
        (start - 4 * pixel, window.right, len(lines)),
    ):
        if n_lines:
            boxes.append(Window(left, right, window.top - n_lines * step, window.top))
    return in_layer("key", *traces), boxes
