"""Figures of classes in the plane: their regions, and Bayes' rule at and through a probe."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import ImageColor

from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    area,
    axis,
    dots,
    figure,
    joined,
    kept_apart,
    labels,
    line,
    points,
    segments,
)
from chanviz.figures.raster import Bytes, Raster, colour_bar, png_source, raster, shades
from chanviz.figures.text import fixed, plain
from chanviz.figures.theme import CLASS_COLOURS, CLASS_SYMBOLS, Theme, decision_colours, translucent
from chanviz.maths.arrays import Floats, Ints

_N_SHADES = 36  # six classes and reject fit one palette


@cache
def _palette(colours: tuple[str, ...]) -> Bytes:
    opacities = np.linspace(4, 112, _N_SHADES).round()
    rows = [(*ImageColor.getrgb(colour), opacity) for colour in colours for opacity in opacities]
    return np.array(rows, dtype=np.uint8)


def shading(
    decided: Ints, certainty: Floats | None, n_classes: int, window: Window, theme: Theme
) -> tuple[list[Trace], list[Raster]]:
    """Each region in its class's colour, as strong as the largest posterior if that is given.

    Colours are never mixed, since a mixture of two can pass for a third.
    """
    least = theme.span("posterior", 1 / n_classes, 1)[0]
    strength = (
        np.full(decided.shape, 0.7) if certainty is None else (certainty - least) / (1 - least)
    )
    strength = np.where(decided == n_classes, 0.9, strength)
    indices = decided.astype(np.uint8) * np.uint8(_N_SHADES) + shades(strength, _N_SHADES)
    regions = raster(png_source(indices, _palette(decision_colours(n_classes))), window)
    if certainty is None:
        return [], [regions]
    ticks = [(0.0, fixed(least)), (1.0, "1")]
    bar = window.part(0.86, 0.885, 0.04, 0.16)
    image, texts = colour_bar(_palette((theme.ink,)), bar, "posterior", ticks, theme)
    backing = area(
        "key backing",
        window.part(0.845, 0.99, 0.015, 0.235).corners,
        translucent(theme.paper, 0.85),
    )
    return [backing, *texts], [regions, image]


def rows_by_class(rows: Floats, true: Ints, n_classes: int) -> list[Trace]:
    size = 7 if len(rows) < 700 else 4
    return [
        dots(f"rows {index}", rows[true == index], CLASS_COLOURS[index], size, CLASS_SYMBOLS[index])
        for index in range(n_classes)
    ]


def mistakes(rows: Floats, theme: Theme) -> Trace:
    return dots("mistakes", rows, theme.ink, 13 if len(rows) < 100 else 8, "circle-open")


def learned_borders(curves: Sequence[Floats], theme: Theme) -> Trace:
    return line("learned boundaries", joined(curves), theme.accent, 3, "dash")


def dashed_ellipses(name: str, curves: Sequence[Floats], dash: str) -> list[Trace]:
    return [line(f"{name} {k}", curve, CLASS_COLOURS[k], 2, dash) for k, curve in enumerate(curves)]


def classes(
    names: Sequence[str],
    means: Sequence[Floats],
    rings: Sequence[Floats],
    spokes: Sequence[Floats] | None,
    theme: Theme,
) -> list[Trace]:
    """Per class: its components' means, their inner and outer ellipses, and two axes' ends."""
    traces = []
    for index, (name, centres, (inner, outer)) in enumerate(zip(names, means, rings, strict=True)):
        colour, texts = CLASS_COLOURS[index], [plain(name, 16) + "    "] * len(centres)
        traces += [
            line(f"inner ellipse {index}", joined(inner), colour, 1),
            line(f"ellipse {index}", joined(outer), colour, 2),
        ]
        if spokes is not None:
            traces.append(
                line(f"axes {index}", segments(centres[0], spokes[index]), colour, 1, "dot")
            )
        traces += [
            dots(f"mean {index}", centres, theme.ink, 12, CLASS_SYMBOLS[index], colour),
            labels(
                f"name {index}", centres, texts, theme.ink, 15, "bottom left", True, theme.paper
            ),
        ]
    return traces


def plane_figure(
    layers: Sequence[Trace],
    boundaries: Sequence[Floats],
    probe: Floats,
    key: Sequence[Trace],
    images: Sequence[Raster],
    window: Window,
    axis_names: Sequence[str],
    equal_scales: bool,
    theme: Theme,
) -> Figure:
    traces = [
        line("boundaries", joined(boundaries), theme.ink, 2.2),
        *layers,
        *key,
        dots("probe", probe, theme.paper, 11, "diamond", theme.ink),
        labels("probe name", probe, ["     probe"], theme.ink, 13, "top right", halo=theme.paper),
    ]
    x_axis, y_axis = (axis(theme, plain(name, 50), mirror=True, nticks=7) for name in axis_names)
    return figure(
        "Decision regions",
        traces,
        window,
        theme,
        x_axis,
        y_axis,
        images,
        (62, 12, 46, 34),
        equal_scales,
    )


def slice_line(probe: Floats, window: Window, theme: Theme) -> Trace:
    through = points([window.left, window.right], probe[1])
    return line("probe line", through, translucent(theme.ink, 0.35), 1, "dash")


def slice_figure(
    names: Sequence[str], x: Floats, posteriors: Floats, probe_x: float, theme: Theme
) -> Figure:
    traces = [line("probe", [[probe_x, 0], [probe_x, 1]], theme.muted, 1, "dash")]
    spots = points([x[_middle_of_peak(curve)] for curve in posteriors.T], posteriors.max(axis=0))
    spots = kept_apart(spots + np.array([0, 0.01]), 0.04 * (x[-1] - x[0]), 0.09)
    for index, (name, curve) in enumerate(zip(names, posteriors.T, strict=True)):
        colour, texts = CLASS_COLOURS[index], [plain(name, 10)] if curve.max() > 0.15 else []
        traces += [
            line(f"posterior {index}", points(x, curve), colour, 2.5),
            labels(
                f"name {index}", spots[[index] * len(texts)], texts, colour, 13, "top center", True
            ),
        ]
    return figure(
        "Posteriors along the dashed line",
        traces,
        Window(x[0], x[-1], -0.02, 1.13),
        theme,
        axis(theme, "feature x"),
        axis(theme, "posterior", tickvals=[0, 0.5, 1], showgrid=True, showline=False),
        margins=(54, 12, 46, 34),
    )


def _middle_of_peak(curve: Floats) -> int:
    high = np.flatnonzero(curve >= 0.9 * curve.max())
    longest = max(np.split(high, np.flatnonzero(np.diff(high) > 1) + 1), key=len)
    return int(longest[len(longest) // 2])
