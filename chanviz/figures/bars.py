"""Histograms with one bar per bin."""

from collections.abc import Sequence

import numpy as np

from chanviz.figures.marks import (
    Axis,
    Figure,
    Trace,
    Window,
    area,
    axis,
    boxes,
    figure,
    grid_axis,
    in_layer,
    labels,
    line,
    points,
    round_up,
    uprights,
)
from chanviz.figures.text import number, plain_names
from chanviz.figures.theme import Theme, bin_colours, translucent
from chanviz.maths.arrays import Bools, Floats

_LONGEST_NAME = 14


def counts_top(counts: Floats) -> float:
    """The top of the counts' axis, with room to drag the tallest bar higher."""
    return round_up(max(10, 1.35 * counts.max()))


def count_axis(top: float, theme: Theme) -> Axis:
    """Counts are written out while they are short, as the bars' own labels are."""
    written_out = {"tickformat": ",d"} if theme.key_span("counts", 0, top)[1] < 1e5 else {}
    return grid_axis("count", nticks=5, **written_out)


def counts_figure(counts: Floats, theme: Theme, names: Sequence[str] = ()) -> Figure:
    n_bins, top = len(counts), counts_top(counts)
    is_legible = n_bins < 4 or n_bins * len(number(counts.max())) < 56
    texts = [number(count) for count in counts] if is_legible else []
    places = points(np.arange(1, n_bins + 1), counts + 0.05 * top)[: len(texts)]
    values = labels("counts", places, texts, theme.ink, 13, "top center", bold=True)
    traces, window = [*_bars(counts, 1), values], bin_window(n_bins, 0, top)
    axes = bin_axis(n_bins, is_wide=True, names=names), count_axis(top, theme)
    return figure("Counts c", traces, window, theme, *axes, margins=(62, 12, bin_margin(names), 40))


def predictive_figure(
    expected: Floats, low: Floats, high: Floats, n_new: int, theme: Theme, names: Sequence[str] = ()
) -> Figure:
    bins = np.arange(1, len(expected) + 1)
    whiskers = line("90% range", uprights(bins, low, high), theme.ink, 1.5)
    texts = [f" {value:.1f}" for value in expected] if len(bins) < 5 else []
    places = points(bins, expected)[: len(texts)]
    values = labels("expected", places, texts, theme.ink, 12, "top right")
    top = 1.1 * (n_new if len(bins) < 4 else round_up(max(high.max(), 1)))
    traces = in_layer("result", *_bars(expected, 0.5), whiskers, values)
    window = bin_window(len(bins), 0, top)
    axes = (
        bin_axis(len(bins), is_wide=False, names=names),
        grid_axis("mean and 90% range", nticks=5),
    )
    title = f"Predicted: next {n_new}"
    return figure(title, traces, window, theme, *axes, margins=(62, 12, bin_margin(names), 34))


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


def bin_window(n_bins: int, bottom: float, top: float) -> Window:
    """Room for bins at 1, 2, 3 and so on."""
    return Window(0.4, n_bins + 0.6, bottom, top)


def bin_margin(names: Sequence[str]) -> int:
    """Pixels below `bin_axis`, for slanted names. Figures on one sheet cannot widen their own."""
    return max(46, 10 + 5 * min(max(map(len, names), default=0), _LONGEST_NAME))


def bin_axis(n_bins: int, is_wide: bool, names: Sequence[str] = ()) -> Axis:
    """Bins by their numbers, or by their names, which slant where they would touch."""
    every = 1 if is_wide or n_bins <= 10 else 5
    if names:
        return axis(
            tickvals=np.arange(every, n_bins + 1, every),
            ticktext=plain_names(names, _LONGEST_NAME)[every - 1 :: every],
            ticks="",
            ticklabelstandoff=5,
            tickangle=None,  # "auto", a word that `go.Figure` refuses
            autotickangles=[0, -40, -90],
            automargin=True,
        )
    return axis("bin", tickvals=np.arange(every, n_bins + 1, every), ticks="", ticklabelstandoff=5)
