"""Figures for exploring any lesson: a sweep's curve, its heat map, and a table of differences."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from chanviz.figures.marks import (
    Axis,
    Figure,
    Window,
    axis,
    dots,
    figure,
    labels,
    line,
    points,
    segments,
    squares,
    uprights,
)
from chanviz.figures.raster import (
    CLEAR,
    colour_bar,
    masked_source,
    raster,
    round_ticks,
    shades,
    viridis,
)
from chanviz.figures.text import in_words, number, plain
from chanviz.figures.theme import LIGHT, Theme
from chanviz.maths.arrays import Floats

MOST_DIFFERENCES = 5

_SHARP_SIDE = 600


class Steps(NamedTuple):
    """The values that a swept parameter takes."""

    title: str
    values: Floats
    is_log: bool

    @property
    def places(self) -> Floats:
        """Where they are on the curve's axis."""
        return np.log10(self.values) if self.is_log else self.values


def curve_figure(steps: Steps, name: str, measured: Floats, at: int | None, theme: Theme) -> Figure:
    """`measured` is NaN where there is no number; `at` is the step that is shown."""
    x, (low, high) = steps.places, _padded(measured, 0.08)
    window = Window(*_padded(x, 0.04), low, high)
    curve, here = points(x, measured), [] if at is None else [at]
    known = np.isfinite(measured)
    traces = [
        line("step", uprights(x[here], low, high), theme.muted, 1, "dot"),
        line("curve", curve, theme.accent, 2.5),
        dots("steps", curve[known], theme.accent, 5),
        dots("shown", curve[here][known[here]], theme.accent, 12, edge=theme.paper),
    ]
    ticks = _log_ticks(window.left, window.right) if steps.is_log else {}
    across = axis(_title(steps), **ticks)
    up = axis(plain(in_words(name), 40), showgrid=True)
    return figure("The sweep", traces, window, theme, across, up, margins=(76, 22, 46, 36))


def heat_map_figure(
    across: Steps, up: Steps, name: str, measured: Floats, at: Sequence[int], theme: Theme
) -> Figure:
    """measured[across, up], drawn on step numbers. Cells without a number are left blank."""
    n_across, n_up = measured.shape
    cells = Window(-0.5, n_across - 0.5, -0.5, n_up - 0.5)
    low, high = _padded(measured, 0)
    known, shares = np.isfinite(measured), np.nan_to_num((measured - low) / (high - low))
    indices = np.where(known, shades(shares, CLEAR), np.uint8(CLEAR)).T
    indices = indices.repeat(_SHARP_SIDE // n_up + 1, 0).repeat(_SHARP_SIDE // n_across + 1, 1)
    ticks = round_ticks(low, high)
    bar, key = colour_bar(viridis(), cells.part(1.03, 1.07, 0.02, 0.98), "", ticks, theme)
    traces = [line("shown", squares(np.reshape(at, (-1, 2)), 0.5), LIGHT.paper, 2), *key]
    images = [raster(masked_source(indices, viridis()), cells), bar]
    axes = _step_axis(across), _step_axis(up)
    title, window = f"Colour: {plain(in_words(name), 44)}", cells.part(0, 1.12, 0, 1)
    return figure(title, traces, window, theme, *axes, images, margins=(76, 66, 46, 36))


def differences_figure(rows: Sequence[tuple[str, float, float]], theme: Theme) -> Figure:
    """Each row is a number's name, its pinned value and its value now, or NaN for none."""
    count = f"The first {MOST_DIFFERENCES} of {len(rows):,}" if len(rows) > MOST_DIFFERENCES else ""
    table = [(count, "pinned", "now", "change")] + [
        (plain(in_words(name), 30), _or_none(pinned), _or_none(now), _signed(now - pinned))
        for name, pinned, now in rows[:MOST_DIFFERENCES]
    ]
    if not rows:
        table = [("None yet. Drag something, or change a setting.", "", "", "")]
    heights = -np.arange(len(table))
    rules = segments(points(0, heights[1:] + 0.5), points(1, heights[1:] + 0.5))
    traces = [line("rules", rules, theme.grid, 1)]
    for name, x, texts in zip(
        ("names", "pinned", "now", "differences"),
        (0, 0.58, 0.77, 1),
        zip(*table, strict=True),
        strict=True,
    ):
        side, is_key = "middle left" if x else "middle right", name == "differences"
        colour = theme.accent if is_key else theme.ink
        traces.append(labels(name, points(x, heights), texts, colour, 13, side, bold=is_key))
    window = Window(0, 1, -MOST_DIFFERENCES - 0.5, 0.5)
    return figure("Numbers that differ", traces, window, theme, margins=(8, 34, 2, 26))


def _or_none(value: float) -> str:
    return "none" if np.isnan(value) else number(value, 4)


def _signed(value: float) -> str:
    if np.isnan(value):
        return "–"
    return f"+{number(value)}" if value > 0 else number(value)


def _padded(values: Floats, share: float) -> tuple[float, float]:
    """A range around the finite values, never so narrow that rounding noise would fill it."""
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0, 1)
    size = max(abs(low), abs(high))
    pad = share * (high - low) if high - low > 1e-9 * size else 0.1 * size or 1
    return low - pad, high + pad


def _log_ticks(low: float, high: float) -> dict[str, Any]:
    decades = np.arange(np.floor(low), high, np.ceil((high - low) / 7))
    if high - low < 0.8:
        places = np.log10(
            [float(f"{value:.3g}") for value in 10 ** np.linspace(low, high, 7)[1::2]]
        )
    else:
        places = (decades[:, None] + np.log10([1, 2, 5] if high - low < 2.5 else [1])).ravel()
    return {"tickvals": places.tolist(), "ticktext": [number(10**place) for place in places]}


def _step_axis(steps: Steps) -> Axis:
    shown = np.unique(np.linspace(0, len(steps.values) - 1, 5).round().astype(int)).tolist()
    texts = [number(steps.values[index]) for index in shown]
    return axis(_title(steps), tickvals=shown, ticktext=texts, showline=False)


def _title(steps: Steps) -> str:
    return plain(steps.title, 40) + (" (log scale)" if steps.is_log else "")
