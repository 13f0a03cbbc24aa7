"""One density estimate, over the band that it sweeps as the bin origin slides."""

from typing import NamedTuple

from chanviz.figures.marks import (
    Figure,
    Window,
    area,
    axis,
    figure,
    in_layer,
    labels,
    line,
    uprights,
)
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.maths.arrays import Floats

NAMES = {
    "histogram": ("Histogram", CLASS_COLOURS[4]),
    "polygon": ("Frequency polygon", CLASS_COLOURS[3]),
    "linear": ("Linear channel density", CLASS_COLOURS[0]),
    "maxent": ("Maximum entropy", CLASS_COLOURS[2]),
}


class Backdrop(NamedTuple):
    """What the estimates' figures have in common."""

    window: Window
    x_title: str
    rug: Floats
    truth: Floats | None


def estimate_figure(
    name: str, outline: Floats, band: Floats, error: float | None, backdrop: Backdrop, theme: Theme
) -> Figure:
    (title, colour), window = NAMES[name], backdrop.window
    rug = uprights(backdrop.rug, 0, 0.035 * window.top)
    key = ["band: other origins"]
    traces = [
        *in_layer("result", area("other origins", band, translucent(colour, 0.22))),
        line("samples", rug, translucent(theme.ink, 0.4), 1),
    ]
    if backdrop.truth is not None:
        key.append("dashed: truth")
        text = [f"{error:.1%} misplaced"]
        error_label = labels("error", window.at(1, 0.96), text, colour, 13, "middle left", True)
        traces += [
            line("truth", backdrop.truth, theme.ink, 1.5, "dash"),
            *in_layer("result", error_label),
        ]
    corner = window.at(0.015, [0.96, 0.885][: len(key)])
    traces += [
        *in_layer("result", line("estimate", outline, colour, 2.5)),
        *in_layer(
            "key", labels("key", corner, key, theme.muted, 12, "middle right", halo=theme.paper)
        ),
    ]
    axes = axis(backdrop.x_title, nticks=7, ticklabelstandoff=8), axis("density", nticks=4)
    return figure(title, traces, window, theme, *axes, margins=(66, 14, 52, 32))
