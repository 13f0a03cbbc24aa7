"""Figures of one decision and of a rule's quality, shared by the lessons on decisions."""

from collections.abc import Sequence

import numpy as np

from chanviz.figures import triangle
from chanviz.figures.marks import (
    Figure,
    Window,
    area,
    axis,
    between,
    boxes,
    dots,
    figure,
    in_layer,
    labels,
    line,
    points,
    round_up,
)
from chanviz.figures.text import fixed, from_log, number, percent, plain_names
from chanviz.figures.theme import MOST_LISTED, Theme, decision_colours, translucent
from chanviz.maths.arrays import Floats
from chanviz.maths.simplex import TRIANGLE

Column = tuple[str, Floats | None, Sequence[str]]  # heading, bar lengths from 0 to 1, texts

_N_LEADING = 3


def probe_figure(
    names: Sequence[str],
    priors: Floats,
    log_likelihoods: Floats,
    posteriors: Floats,
    distances: Floats | None,
    theme: Theme,
) -> Figure:
    """Bayes' rule as columns of bars. Likelihoods are drawn relative to the largest.

    Of many classes, only the leading ones are shown.
    """
    relative = _relative(log_likelihoods, theme)
    columns: list[Column] = [
        ("prior ×", priors, [fixed(prior) for prior in priors]),
        ("likelihood ∝", relative, [from_log(value, 2) for value in log_likelihoods]),
        ("posterior", posteriors, [percent(share) for share in posteriors]),
    ]
    if distances is not None:
        columns.insert(0, ("distance", None, [f"{number(each, 2)} sd" for each in distances]))
    title = "Bayes’ rule at the probe"
    return _bar_table(title, names, len(names), columns, theme, ranks=-posteriors)


def likelihoods_figure(names: Sequence[str], log_likelihoods: Floats, theme: Theme) -> Figure:
    lengths = _relative(log_likelihoods, theme)
    column = "p(x | class)", lengths, [from_log(value, 2) for value in log_likelihoods]
    return _bar_table("Likelihoods at the probe", names, len(names), [column], theme)


def _relative(log_likelihoods: Floats, theme: Theme) -> Floats:
    largest = log_likelihoods.max()
    return np.exp(log_likelihoods - theme.span("likelihood bars", largest, largest)[1])


def risks_figure(names: Sequence[str], n_classes: int, risks: Floats, theme: Theme) -> Figure:
    """`names` and `risks` end with reject, if that is an option."""
    texts = [number(risk) + ("  ← least" if risk == risks.min() else "") for risk in risks]
    lengths = risks / theme.span("risk bars", 0, max(risks.max(), 1e-300))[1]
    column = "expected loss of deciding so", lengths, texts
    return _bar_table("Conditional risks at the probe", names, n_classes, [column], theme, risks)


def _bar_table(
    title: str,
    names: Sequence[str],
    n_classes: int,
    columns: Sequence[Column],
    theme: Theme,
    ranks: Floats | None = None,
) -> Figure:
    """The last column is the result. Of many classes, those with the least `ranks` are shown."""
    colours: Sequence[str] = decision_colours(n_classes)
    margins = (20 + 7 * min(11, max(map(len, names))), 8, 6, 56)
    names = plain_names(names, 11)
    if ranks is not None and n_classes > MOST_LISTED:
        shown = np.sort(np.argsort(ranks, kind="stable")[:_N_LEADING])
        title = f"{title}: the {_N_LEADING} that lead"
        names, colours = [names[k] for k in shown], [colours[k] for k in shown]
        columns = [
            (heading, None if lengths is None else lengths[shown], [texts[k] for k in shown])
            for heading, lengths, texts in columns
        ]
    rows = -np.arange(len(names), dtype=float)
    widths = np.array([0.95 if lengths is None else 1.15 for _, lengths, _ in columns])
    lefts = np.cumsum(widths) - widths
    barred = lefts[[lengths is not None for _, lengths, _ in columns]]
    lengths = np.array([lengths for _, lengths, _ in columns if lengths is not None])
    tracks = boxes(barred, barred + 1, rows[:, None] - 0.3, rows[:, None])
    traces = [area("tracks", tracks, theme.grid)]
    for index, (name, colour) in enumerate(zip(names, colours, strict=False)):
        ends, low, high = barred + lengths[:, index], -index - 0.3, -index
        text = [name + "  "]
        traces += [
            area(f"factors {index}", boxes(barred[:-1], ends[:-1], low, high), colour),
            *in_layer(
                "result", area(f"bars {index}", boxes(barred[-1], ends[-1], low, high), colour)
            ),
            labels(f"name {index}", [0, -index], text, colour, 13, "top left", True),
        ]
    for left, (heading, _, texts) in zip(lefts, columns, strict=True):
        places = points(left, rows)
        values = labels(heading.split()[0], places, texts, theme.ink, 12.5, "top right")
        traces += in_layer("result", values) if left == lefts[-1] else [values]
        traces.append(labels("heading", [left, 0.55], [heading], theme.muted, 12, "top right"))
    window = Window(0, widths.sum() - 0.13, -max(len(names), 3) + 0.5, 0.55)
    return figure(title, traces, window, theme, margins=margins)


def loss_triangle_figure(
    names: Sequence[str], regions: Sequence[Floats], posterior: Floats, theme: Theme
) -> Figure:
    """`regions` are polygons of probs, one for each decision; `names` may end with reject."""
    traces = [
        area(f"region {index}", region @ TRIANGLE, translucent(colour, 0.4), theme.ink)
        for index, (region, colour) in enumerate(zip(regions, decision_colours(3), strict=False))
    ]
    rejected = [region.mean(axis=0) @ TRIANGLE for region in regions[3:] if len(region)]
    probe = dots("probe", posterior @ TRIANGLE, theme.ink, 14, "diamond", theme.paper)
    traces = [
        *in_layer("result", *traces),
        *triangle.corner_names(plain_names(names[:3], 12), 13, drop=0.09),
        *in_layer(
            "result", labels("reject", rejected, ["reject"] * len(rejected), theme.muted, 12)
        ),
        *in_layer("result", *in_layer("probe", probe)),
    ]
    title = "The probe’s posterior among the decisions"
    return figure(title, traces, triangle.TIGHT_WINDOW, theme, equal_scales=True)


def learning_figure(
    sizes: Floats, risks: Floats, least: float, current: Floats, y_title: str, theme: Theme
) -> Figure:
    """`risks` has a row per size: lower quartile, mean and upper quartile. The x axis is log."""
    x, (low, mean, high) = np.log10(sizes), risks.T
    top = theme.span("learning", 0, round_up(1.15 * max(risks.max(), current[1], 1e-6)))[1]
    here, ticks = points(np.log10(current[0]), current[1]), np.array([20, 50, 200, 500, 2000])
    keys = points(x[-1], top * np.array([0.96, 0.87]))
    key = "━ mean and quartiles   ● this set"
    traces = in_layer(
        "result",
        area("quartiles", between(x, low, high), translucent(theme.accent, 0.18)),
        line("mean", points(x, mean), theme.accent, 2.5),
        line("bayes", points(x[[0, -1]], least), theme.ink, 1.5),
        dots("this set", here, theme.accent, 11, edge=theme.paper),
    ) + in_layer(
        "key",
        labels("key", keys[0], [key], theme.accent, 12, "middle left"),
        labels("bayes name", keys[1], ["━ Bayes rule"], theme.ink, 12, "middle left"),
    )
    x_axis = axis("training points n", tickvals=np.log10(ticks), ticktext=[f"{n:,}" for n in ticks])
    y_axis = axis(y_title, nticks=5)
    window = Window(x[0] - 0.03, x[-1] + 0.03, 0, top)
    return figure("Learning curve", traces, window, theme, x_axis, y_axis, margins=(62, 20, 44, 34))
