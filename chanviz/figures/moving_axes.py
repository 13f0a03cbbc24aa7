"""Figures whose axes change in every frame of a drag.

New axis limits would make Plotly redraw everything. So the content is scaled into the unit
square and the ticks are drawn as traces, which the stage can simply move.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    bare_axis,
    figure,
    labels,
    line,
    points,
    round_up,
    segments,
    uprights,
)
from chanviz.figures.raster import Raster
from chanviz.figures.text import from_log, power_of_ten
from chanviz.figures.theme import Theme
from chanviz.maths.arrays import Floats

UNIT = Window(0, 1, 0, 1)

_BELOW = -0.025  # room for the ticks


class Scale(NamedTuple):
    """An axis; on one that `is_log` the coordinates are log10."""

    title: str
    most_ticks: int
    is_log: bool = False


def held(window: Window, name: Hashable, theme: Theme, is_rescaled: bool = True) -> Window:
    """The window itself, or in a sweep or a pin the one that holds all the windows `name`."""
    span = theme.span if is_rescaled else theme.key_span
    return Window(*span((name, "x"), *window[:2]), *span((name, "y"), *window[2:]))


def rescaled(traces: Sequence[Trace], window: Window) -> list[Trace]:
    """The traces with `window` as their unit square."""
    return [
        {
            **trace,
            "x": (trace["x"] - window.left) / window.width,
            "y": (trace["y"] - window.bottom) / window.height,
        }
        for trace in traces
    ]


def moving_figure(
    title: str,
    traces: Sequence[Trace],
    window: Window,
    scales: tuple[Scale, Scale | None],
    theme: Theme,
    images: Sequence[Raster] = (),
    room_for_key: float = 0,
) -> Figure:
    """`traces` and `images` are in the unit square, and the ticks are those of `window`.

    Take the window from `held` before placing anything in it, so that a sweep keeps it still.
    """
    across, upright = scales
    at, texts = _ticks(window.left, window.right, across)
    ticks = [
        line("x ticks", uprights(at, 0, -0.012), theme.muted, 1),
        labels("x scale", points(at, _BELOW), texts, theme.muted, 12, "bottom center"),
        line("x axis", [[0, 0], [1, 0]], theme.muted, 1),
    ]
    x_axis, y_axis = bare_axis(across.title, standoff=18), None
    if upright:
        at, texts = _ticks(window.bottom, window.top, upright)
        spaced = [f"{text} " for text in texts]
        ticks += [
            line("y ticks", segments(points(0, at), points(0.015, at)), theme.muted, 1),
            labels("y scale", points(0, at), spaced, theme.muted, 12, "middle left"),
        ]
        y_axis = bare_axis(upright.title, standoff=66)
    margins = (88 if upright else 28, 4 if room_for_key else 28, 40, 38)
    shown = UNIT._replace(right=1 + room_for_key, bottom=_BELOW)
    return figure(title, [*traces, *ticks], shown, theme, x_axis, y_axis, images, margins)


def _ticks(low: float, high: float, scale: Scale) -> tuple[Floats, list[str]]:
    step = round_up((high - low) / scale.most_ticks, (1, 2, 5))
    step = max(step, 1) if scale.is_log else step
    ticks = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
    texts = [power_of_ten(round(tick)) if scale.is_log else _text(tick) for tick in ticks]
    return (ticks - low) / (high - low), texts


def _text(tick: float) -> str:
    is_extreme = 0 < tick < 1e-4 or tick >= 1e6
    return from_log(np.log(tick), 6) if is_extreme else f"{tick:z.10g}".replace("-", "−")
