"""How well mixtures fit: over EM's steps, and against the number of components."""

from collections.abc import Mapping

import numpy as np

from chanviz.figures.marks import (
    Figure,
    Window,
    axis,
    dots,
    figure,
    kept_apart,
    labels,
    line,
    points,
)
from chanviz.figures.moving_axes import Scale, held, moving_figure, rescaled
from chanviz.figures.theme import Theme
from chanviz.maths.arrays import Floats


def climb_figure(scores: Floats, step: int, reference: float, theme: Theme) -> Figure:
    """A start far below the first step is cut off, or it would flatten the rest of the climb."""
    high, first = max(scores[-1], reference), min(scores[1], reference)
    low = min(max(scores[0], first - max(high - first, 0.1)), first, high - 0.05)
    window = Window(0, max(len(scores) - 1, 5), low - 0.05 * (high - low), high + (high - low) / 5)
    window = held(window, "climb", theme)
    curve = points(np.arange(len(scores)), scores)
    if scores[0] < window.bottom:
        curve[0] = (window.bottom - scores[0]) / (scores[1] - scores[0]), window.bottom
    level = points([0, window.right], reference)
    has_room_above = scores[-1] < reference + 0.02 * window.height
    traces = [
        line("reference", level, theme.muted, 1, "dash"),
        line("now", points(step, [window.bottom, curve[step, 1]]), theme.grid, 2),
        line("ahead", curve[step:], theme.accent, 1.5, "dot"),
        line("climbed", curve[: step + 1], theme.accent, 2.5),
        dots("step", [step, scores[step]], theme.accent, 10),
    ]
    name = level[1] + [0, (0.07 if has_room_above else -0.07) * window.height]
    text = ["best of other starts"]
    traces.append(labels("name", name, text, theme.muted, 12, "middle left", halo=theme.paper))
    scales = Scale("EM step", 5), Scale("nats a point", 5)
    return moving_figure("Log-likelihood", rescaled(traces, window), window, scales, theme)


def bic_figure(
    bics: Mapping[str, Floats], steady: Floats, family: str, chosen: int, theme: Theme
) -> Figure:
    """A curve for each family, from one component up. `family` and `chosen` are those in use.

    The axis is made for the values `steady`, which no drag changes, while the curves fit on it.
    """
    every = np.array(list(bics.values()))
    if every.min() < steady.min() - 0.05 * np.ptp(steady):
        steady = every
    sizes, span = np.arange(1, every.shape[1] + 1), max(np.ptp(steady), 1)
    right = sizes[-1] + (0.4 if len(bics) == 1 else 0.34 * len(sizes))
    window = Window(0.6, right, steady.min() - 0.24 * span, steady.min() + 1.1 * span)
    window = held(window, "bic", theme)
    traces = [line("chosen", points(chosen, [window.bottom, window.top]), theme.grid, 14)]
    ends = kept_apart(points(sizes[-1], every[:, -1]), 1, 0.13 * span)
    for (name, values), end in zip(bics.items(), ends, strict=True):
        colour, dash = (theme.accent, "solid") if name == family else (theme.muted, "dot")
        traces += [
            line(name, points(sizes, values), colour, 2, dash),
            dots(f"{name} fits", points(sizes, values), colour, 7),
        ]
        if len(bics) > 1:
            traces.append(labels(f"{name} name", end, [f"   {name}"], colour, 12, "middle right"))
    best = points(sizes, bics[family])[bics[family].argmin()]
    traces += [
        dots("lowest", best, theme.ink, 14, "circle-open"),
        labels(
            "lowest name",
            best - [0, 0.14 * span],
            [f"best {family}" if len(bics) > 1 else "lowest"],
            theme.ink,
            12,
        ),
    ]
    return figure(
        "BIC: misfit plus a price for parameters",
        traces,
        window,
        theme,
        axis(theme, "components", tickvals=sizes.tolist()),
        axis(theme, "BIC", showgrid=True, showline=False, nticks=5, tickformat=",.0f"),
        margins=(68, 12, 44, 34),
    )
