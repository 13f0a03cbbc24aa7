"""Each bin's posterior mean and central 95% interval, drawn and written out."""

from functools import partial

import numpy as np

from chanviz.figures.bars import bins_by_colour
from chanviz.figures.estimates import estimate_marks
from chanviz.figures.marks import (
    Figure,
    Window,
    figure,
    grid_axis,
    in_layer,
    labels,
    line,
    points,
    round_up,
    segments,
)
from chanviz.figures.text import number, plain_names
from chanviz.figures.theme import Theme
from chanviz.lessons.shared.belief import Update


def intervals_figure(update: Update, theme: Theme) -> Figure:
    """One row for each bin: its name and its numbers, over a bar from end to end."""
    mean, (low, high) = update.posterior.mean, update.posterior.interval(0.95)
    n_bins, rows = len(mean), -np.arange(len(mean))
    right = 1 if n_bins <= 3 else min(1, round_up(max(high.max(), mean.max())))
    right = theme.span("intervals", 0, right)[1]
    names = np.array(plain_names(update.names, 16) or [f"bin {n + 1}" for n in range(n_bins)])
    size, thickness = (13, 6) if n_bins <= 10 else (12, 4)
    written, traces = partial(labels, size=size, halo=theme.paper), []
    for colour, own in bins_by_colour(n_bins):
        bars = segments(points(low, rows)[own], points(high, rows)[own])
        places, texts = points(0, rows[own] + 0.1), names[own].tolist()
        traces += in_layer("result", line("95% interval", bars, colour, thickness))
        traces.append(written("names", places, texts, colour, position="top right", bold=True))
    texts = list(map(_reading, mean, low, high))
    traces += in_layer(
        "result",
        *estimate_marks({"mean": points(mean, rows)}, thickness + 2),
        written("readings", points(right, rows + 0.1), texts, theme.ink, position="top left"),
    )
    window, across = Window(0, right, 0.65 - n_bins, 0.75), grid_axis(nticks=6, ticks="")
    return figure(
        "Mean share (95% interval)", traces, window, theme, across, margins=(14, 14, 24, 34)
    )


def _reading(mean: float, low: float, high: float) -> str:
    """With enough decimals to give the interval's width two digits."""
    decimals = int(np.clip(1 - np.floor(np.log10(max(high - low, 1e-300))), 3, 12))
    if mean < 1e-4:
        return f"{number(mean, 2)} ({number(round(low, decimals), 2)} to {number(high, 2)})"
    return f"{mean:.{decimals}f} ({low:.{decimals}f} to {high:.{decimals}f})"
