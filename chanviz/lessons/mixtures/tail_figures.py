"""Wavelet coefficients and the densities fitted to them, on a log axis."""

from collections.abc import Mapping, Sequence

import numpy as np

from chanviz.cache import cached
from chanviz.figures.marks import (
    Figure,
    Window,
    area,
    axis,
    boxes,
    dots,
    figure,
    grid_axis,
    in_layer,
    labels,
    line,
    points,
    uprights,
)
from chanviz.figures.moving_axes import held
from chanviz.figures.raster import Bytes, png_source, ramp, shades
from chanviz.figures.text import fixed, power_of_ten
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.maths.arrays import Floats
from chanviz.maths.reprs import counted

COLOURS = {"Gaussian": CLASS_COLOURS[0], "Laplacian": CLASS_COLOURS[4]}

_DASHES = {"Gaussian": "dash", "Laplacian": "solid"}
_TAIL_COLOUR = CLASS_COLOURS[6]
_N_GREYS = 16


def tails_figure(
    edges: Floats,
    heights: Floats,
    rarest: float,
    x: Floats,
    log_densities: Mapping[str, Floats],
    cut: float,
    theme: Theme,
) -> Figure:
    """`rarest` is the height of the outermost bar with one coefficient. Empty bars have no dot."""
    curves = {name: values / np.log(10) for name, values in log_densities.items()}
    top = max(np.log10(heights.max()), *(curve.max() for curve in curves.values())) + 0.25
    window = Window(1.03 * edges[0], 1.03 * edges[-1], np.log10(rarest) - 0.7, top)
    window = held(window, "tails", theme, is_rescaled=False)
    sides = np.array([-1, 1])
    under_key = top - 0.19 * window.height
    tails = boxes(sides * cut, sides * window.right, window.bottom, under_key)
    seen = points(((edges[:-1] + edges[1:]) / 2)[heights > 0], np.log10(heights[heights > 0]))
    keys = window.at(0.01, [0.95, 0.9, 0.85])
    reach = np.array([0.06 * window.width, 0])
    traces = [
        *in_layer(
            "guides",
            area("tails", tails, translucent(_TAIL_COLOUR, 0.16)),
            line("cut", uprights(sides * cut, window.bottom, under_key), theme.muted, 1.5),
        ),
        dots("held out", seen, theme.ink, 5),
        *in_layer("key", dots("held-out key", keys[0] + reach / 2, theme.ink, 5)),
    ]
    for (name, curve), key in zip(curves.items(), keys[1:], strict=True):
        shown = points(x, np.maximum(curve, window.bottom - 50))
        traces += [
            *in_layer("result", line(name, shown, COLOURS[name], 2.5, _DASHES[name])),
            *in_layer(
                "key", line(f"{name} key", [key, key + reach], COLOURS[name], 2.5, _DASHES[name])
            ),
        ]
    names = ["  held out", *(f"  2 {name}s" for name in curves)]
    traces += in_layer(
        "key", labels("key", keys + reach, names, theme.ink, 13, "middle right", halo=theme.paper)
    )
    powers = list(range(int(np.ceil(window.bottom)), int(np.floor(top)) + 1))
    ticks = {"tickvals": powers, "ticktext": [power_of_ten(power) for power in powers]}
    axes = axis("wavelet coefficient, in grey levels"), grid_axis("density, on a log axis", **ticks)
    title = "A sharp peak and heavy tails"
    return figure(title, traces, window, theme, *axes, margins=(68, 12, 46, 34))


@cached()
def _band_palette() -> Bytes:
    return np.vstack([ramp(["black", "#8c8c8c"], _N_GREYS), ramp([_TAIL_COLOUR, "#00000000"], 2)])


def band_source(sizes: Floats, cut: float, brightest: float) -> str:
    """Coefficients' sizes in grey, those over `cut` in the tail's colour, and NaN left clear."""
    indices = shades(np.nan_to_num(sizes) / brightest, _N_GREYS)
    indices[sizes > cut] = _N_GREYS
    indices[np.isnan(sizes)] = _N_GREYS + 1
    return png_source(indices[::-1], _band_palette())


def scores_figure(scores: Sequence[tuple[int, str, float]], theme: Theme) -> Figure:
    """A row for each model, given as its number of components, its family and its score."""
    values = np.array([score for *_, score in scores])
    span = max(np.ptp(values), 0.01)
    window = Window(values.min() - 0.1 * span, values.max() + 0.3 * span, 0.5 - len(scores), 0.5)
    window = held(window, "held-out", theme)
    spots, traces = points(values, -np.arange(len(scores))), []
    for (size, name, score), spot in zip(scores, spots, strict=True):
        is_best, symbol = bool(score == values.max()), "circle" if size > 1 else "circle-open"
        traces += [
            line(f"{size} {name} guide", [[window.left, spot[1]], spot], theme.grid, 2),
            dots(f"{size} {name}", spot, COLOURS[name], 12, symbol),
            labels(
                "score", spot, [f"   {fixed(score, 3)}"], theme.ink, 13, "middle right", is_best
            ),
        ]
    names = [counted(size, name) for size, name, _ in scores]
    rows = {"tickvals": spots[:, 1].tolist(), "ticktext": names, "ticks": ""}
    axes = axis("log-likelihood; higher is better", nticks=5), axis(showline=False, **rows)
    return figure(
        "The fit to unseen data",
        in_layer("result", *traces),
        window,
        theme,
        *axes,
        margins=(92, 12, 46, 34),
    )
