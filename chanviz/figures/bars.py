"""Histograms with one bar per bin."""

from typing import Any

import numpy as np

from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    area,
    axis,
    boxes,
    figure,
    labels,
    line,
    points,
    round_up,
    segments,
)
from chanviz.figures.text import number
from chanviz.figures.theme import Theme, bin_colours, translucent
from chanviz.maths.arrays import Bools, Floats


def counts_top(counts: Floats) -> float:
    """The top of the counts' axis, with room to drag the tallest bar higher."""
    return round_up(max(10, 1.35 * counts.max()))


def count_axis(top: float, theme: Theme) -> dict[str, Any]:
    """Counts are written out while they are short, as the bars' own labels are."""
    written_out = {"tickformat": ",d"} if theme.key_span("counts", 0, top)[1] < 1e5 else {}
    return axis(theme, "count", showgrid=True, showline=False, nticks=5, **written_out)


def counts_figure(counts: Floats, theme: Theme) -> Figure:
    n_bins, top = len(counts), counts_top(counts)
    is_legible = n_bins < 4 or n_bins * len(number(counts.max())) < 75
    texts = [number(count) for count in counts] if is_legible else []
    places = points(np.arange(1, n_bins + 1), counts + 0.05 * top)[: len(texts)]
    return figure(
        "Counts c",
        [*_bars(counts, 1), labels("counts", places, texts, theme.ink, 13, "top center", True)],
        Window(0.4, n_bins + 0.6, 0, top),
        theme,
        bin_axis(n_bins, True, theme),
        count_axis(top, theme),
        margins=(70, 12, 46, 40),
    )


def predictive_figure(
    expected: Floats, low: Floats, high: Floats, n_new: int, theme: Theme
) -> Figure:
    bins = np.arange(1, len(expected) + 1)
    whiskers = line("90% range", segments(points(bins, low), points(bins, high)), theme.ink, 1.5)
    texts = [f" {value:.1f}" for value in expected] if len(bins) < 5 else []
    values = labels(
        "expected", points(bins, expected)[: len(texts)], texts, theme.ink, 12, "top right"
    )
    return figure(
        f"Predicted: the next {n_new}",
        [*_bars(expected, 0.5), whiskers, values],
        Window(
            0.4,
            len(bins) + 0.6,
            0,
            1.1 * (n_new if len(bins) < 4 else round_up(max(high.max(), 1))),
        ),
        theme,
        bin_axis(len(bins), False, theme),
        axis(theme, "mean and 90% range", showgrid=True, showline=False, nticks=5),
        margins=(70, 12, 46, 34),
    )


def _bars(heights: Floats, opacity: float) -> list[Trace]:
    bins = np.arange(1, len(heights) + 1)
    return [
        area(
            "bars",
            boxes(bins[own] - 0.36, bins[own] + 0.36, 0, heights[own]),
            translucent(colour, opacity),
        )
        for colour, own in bins_by_colour(len(heights))
    ]


def bins_by_colour(n_bins: int) -> list[tuple[str, Bools]]:
    colours = bin_colours(n_bins)
    return [(colour, np.array(colours) == colour) for colour in dict.fromkeys(colours)]


def bin_axis(n_bins: int, is_wide: bool, theme: Theme) -> dict[str, Any]:
    every = 1 if is_wide or n_bins <= 10 else 5
    return axis(
        theme, "bin", tickvals=np.arange(every, n_bins + 1, every), ticks="", ticklabelstandoff=5
    )
