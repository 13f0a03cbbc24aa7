"""Each bin's posterior mean and central 95% interval, drawn and written out."""

from functools import partial
from itertools import compress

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

_MOST_TALL_ROWS = 8  # of two lines each, on a phone


def intervals_figure(update: Update, theme: Theme) -> Figure:
    """A row for each bin. Its name and numbers stand over its bar, or for many bins beside it."""
    mean, (low, high) = update.posterior.mean, update.posterior.interval(0.95)
    n_bins, rows, texts = len(mean), -np.arange(len(mean)), list(map(_reading, mean, low, high))
    right = 1 if n_bins <= 3 else min(1, round_up(max(high.max(), mean.max())))
    right = theme.span("intervals", 0, right)[1]
    names = plain_names(update.names, 18 if n_bins <= _MOST_TALL_ROWS else 12)
    names = names or [f"bin {n + 1}" for n in range(n_bins)]
    size, lift, sides, margins = 13, 0.14, ("top right", "top left"), (14, 14)
    across = grid_axis(ticks="")
    if n_bins > _MOST_TALL_ROWS:
        across["tickvals"] = [0, right]
        names, texts = [f"{name}  " for name in names], [f"  {text}" for text in texts]
        size, lift, sides = 11, 0, ("middle left", "middle right")
        margins = 92 if update.names else 50, 11 * max(map(len, texts)) // 2
    written, traces = partial(labels, size=size, halo=theme.paper), []
    for colour, own in bins_by_colour(n_bins):
        bars = segments(points(low, rows)[own], points(high, rows)[own])
        places, own_names = points(0, rows[own] + lift), list(compress(names, own))
        traces += in_layer("result", line("95% interval", bars, colour, 6))
        traces.append(written("names", places, own_names, colour, position=sides[0], bold=True))
    traces += in_layer(
        "result",
        *estimate_marks({"mean": points(mean, rows)}, 7),
        written("readings", points(right, rows + lift), texts, theme.ink, position=sides[1]),
    )
    title, window = "Mean share (95% interval)", Window(0, right, 0.65 - n_bins, 0.75)
    return figure(title, traces, window, theme, across, margins=(*margins, 24, 34))


def _reading(mean: float, low: float, high: float) -> str:
    """With enough decimals to give the interval's width two digits."""
    decimals = int(np.clip(1 - np.floor(np.log10(max(high - low, 1e-300))), 3, 12))
    if mean < 1e-4:
        return f"{number(mean, 2)} ({number(round(low, decimals), 2)} to {number(high, 2)})"
    return f"{mean:.{decimals}f} ({low:.{decimals}f} to {high:.{decimals}f})"
