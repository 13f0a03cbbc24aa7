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
    boxes,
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
from chanviz.figures.text import fixed, from_log, percent, plain
from chanviz.figures.theme import CLASS_COLOURS, CLASS_SYMBOLS, Theme, translucent
from chanviz.maths.arrays import Floats, Ints

_N_SHADES = 42  # six classes fit one palette


@cache
def _palette(colours: tuple[str, ...]) -> Bytes:
    opacities = np.linspace(4, 112, _N_SHADES).round()
    rows = [(*ImageColor.getrgb(colour), opacity) for colour in colours for opacity in opacities]
    return np.array(rows, dtype=np.uint8)


def shading(
    decided: Ints, certainty: Floats | None, n_classes: int, window: Window, theme: Theme
) -> tuple[list[Trace], list[Raster]]:
    """Each region in its class's colour, as strong as that class's posterior if one is given.

    Colours are never mixed, since a mixture of two can pass for a third.
    """
    least = 1 / n_classes
    strength = (
        np.full(decided.shape, 0.7) if certainty is None else (certainty - least) / (1 - least)
    )
    indices = decided.astype(np.uint8) * np.uint8(_N_SHADES) + shades(strength, _N_SHADES)
    regions = raster(png_source(indices, _palette(CLASS_COLOURS[:n_classes])), window)
    if certainty is None:
        return [], [regions]
    ticks = [(0.0, fixed(least)), (1.0, "1")]
    bar = window.part(0.875, 0.9, 0.04, 0.16)
    image, texts = colour_bar(_palette((theme.ink,)), bar, "posterior", ticks, theme)
    backing = area(
        "key backing",
        window.part(0.862, 0.99, 0.015, 0.235).corners,
        translucent(theme.paper, 0.85),
    )
    return [backing, *texts], [regions, image]


def rows_of_table(
    groups: Sequence[Floats], mistakes: Floats, window: Window, theme: Theme
) -> list[Trace]:
    size = 7 if sum(map(len, groups)) < 700 else 4
    traces = [
        dots(f"rows {index}", rows, CLASS_COLOURS[index], size, CLASS_SYMBOLS[index])
        for index, rows in enumerate(groups)
    ]
    spot = window.at(0.025, 0.03)
    return [
        *traces,
        dots("mistakes", mistakes, theme.ink, size + 6, "circle-open"),
        dots("mistake key", spot, theme.ink, 11, "circle-open"),
        labels(
            "mistake name",
            spot,
            ["   misclassified"],
            theme.ink,
            12,
            "middle right",
            halo=theme.paper,
        ),
    ]


def classes(
    names: Sequence[str],
    means: Floats,
    rings: Sequence[Floats],
    spokes: Floats | None,
    theme: Theme,
) -> list[Trace]:
    """`rings` holds each class's ellipses; `spokes` [K, 2, 2] are the ends of its two axes."""
    traces = []
    for index, (name, mean, curves) in enumerate(zip(names, means, rings, strict=True)):
        colour = CLASS_COLOURS[index]
        traces += [
            line(f"inner ellipse {index}", curves[0], colour, 1),
            line(f"ellipse {index}", curves[1], colour, 2),
        ]
        if spokes is not None:
            traces.append(line(f"axes {index}", segments(mean, spokes[index]), colour, 1, "dot"))
        traces += [
            dots(f"mean {index}", mean, theme.ink, 12, CLASS_SYMBOLS[index], colour),
            labels(
                f"name {index}",
                mean,
                [plain(name, 16) + "    "],
                theme.ink,
                15,
                "bottom left",
                True,
                theme.paper,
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
        dots("probe", probe, theme.paper, 11, edge=theme.ink),
        labels("probe name", probe, ["     probe"], theme.ink, 13, "top right", halo=theme.paper),
    ]
    x_axis, y_axis = (axis(theme, plain(name, 50), mirror=True) for name in axis_names)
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


def probe_figure(
    names: Sequence[str], priors: Floats, log_likelihoods: Floats, posteriors: Floats, theme: Theme
) -> Figure:
    """Bayes' rule as three columns of bars. Likelihoods are drawn relative to the largest."""
    rows = -np.arange(len(names), dtype=float)
    columns = (
        ("prior  ×", priors, [fixed(prior) for prior in priors]),
        (
            "likelihood  ∝",
            np.exp(log_likelihoods - log_likelihoods.max()),
            [from_log(v, 2) for v in log_likelihoods],
        ),
        ("posterior", posteriors, [percent(share) for share in posteriors]),
    )
    lefts = np.arange(3) * 1.15
    lengths = np.array([values for _, values, _ in columns])
    traces = [
        area(
            "tracks", boxes(lefts, lefts + 1, rows[:, None] - 0.36, rows[:, None] - 0.1), theme.grid
        )
    ]
    for index, (name, row) in enumerate(zip(names, rows, strict=True)):
        colour = CLASS_COLOURS[index]
        traces += [
            area(
                f"bars {index}",
                boxes(lefts, lefts + lengths[:, index], row - 0.36, row - 0.1),
                colour,
            ),
            labels(
                f"name {index}",
                [0, row - 0.1],
                [plain(name, 11) + "   "],
                colour,
                13,
                "middle left",
                True,
            ),
        ]
    for left, (title, _, texts) in zip(lefts, columns, strict=True):
        traces += [
            labels(
                title.split()[0], points(left, rows + 0.16), texts, theme.ink, 13, "middle right"
            ),
            labels("heading", [left, 0.55], [title], theme.muted, 13, "top right"),
        ]
    margin = 22 + 7 * min(11, max(map(len, names)))
    window = Window(0, 3.32, -max(len(names), 3) + 0.5, 0.55)
    return figure("Bayes’ rule at the probe", traces, window, theme, margins=(margin, 8, 10, 58))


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
