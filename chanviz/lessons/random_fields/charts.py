"""Figures of a random field's learnt marginals, and of the errors of deciding pixel by pixel."""

from collections.abc import Sequence

import numpy as np

from chanviz.figures.marks import (
    Figure,
    Window,
    area,
    axis,
    bare_axis,
    boxes,
    dots,
    figure,
    grid_axis,
    in_layer,
    key_lines,
    labels,
    line,
    points,
    segments,
    uprights,
)
from chanviz.figures.text import plain
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.lessons.random_fields.figures import (
    ALARM,
    MARGINS,
    level_window,
    over_levels,
    region_bars,
)
from chanviz.maths.arrays import Bools, Floats, Ints

_MOST_RINGS = 40


def ringed(picture: Figure, is_marked: Bools, colour: str) -> Figure:
    """A ring around each marked pixel, while they are few enough to be overlooked."""
    rows, columns = np.nonzero(is_marked)
    centres = points(columns + 0.5, len(is_marked) - rows - 0.5)
    shown = centres if len(centres) <= _MOST_RINGS else centres[:0]
    picture["data"] += in_layer("result", dots("rings", shown, colour, 16, "circle-open"))
    return picture


def captioned(picture: Figure, text: str, colour: str) -> Figure:
    """A line under a picture, which can change during a drag as a title cannot."""
    layout = picture["layout"]
    place = [np.mean(layout["xaxis"]["range"]), -0.02 * layout["yaxis"]["range"][1]]
    layout["yaxis"]["range"][0] = place[1]
    caption = labels("caption", place, [text], colour, 13, "bottom center", True)
    picture["data"] += in_layer("result", caption)
    layout["margin"]["b"] = 22
    return picture


def estimates_figure(
    truth: Floats,
    ml: Floats,
    posterior: tuple[Floats, Floats, Floats],
    is_fatal: Bools,
    top: float,
    names: Sequence[str],
    theme: Theme,
) -> Figure:
    """The regions side by side. `posterior` is the low end, the mean and the high end."""
    n_regions, n_levels = truth.shape
    x = np.arange(n_levels) + (n_levels + 2) * np.arange(n_regions)[:, None]
    low, mean, high = posterior
    top = top if max(ml.max(), mean.max()) < 0.9 * top else 1.15
    top = theme.span("estimates", 0, top)[1]
    traces = []
    for index, colour in enumerate(CLASS_COLOURS[:n_regions]):
        left, right = x[index] - 0.5, x[index] + 0.5
        bars = boxes(left + 0.06, right - 0.06, 0, ml[index])
        steps = points(np.column_stack([left, right]).ravel(), truth[index].repeat(2))
        traces += [
            *in_layer("result", area(f"ml {index + 1}", bars, translucent(colour, 0.4))),
            line(f"true {index + 1}", steps, colour, 2),
        ]
    traces += in_layer(
        "result",
        line("intervals", uprights(x, low, high), theme.ink, 1),
        dots("dirichlet", points(x, mean), theme.ink, 5),
        dots("empty", points(x, np.where(is_fatal, -0.06 * top, -top)), ALARM, 8, "x"),
    )
    tops = points(x.mean(axis=1), 0.95 * top)
    traces.append(labels("names", tops, list(map(plain, names)), theme.ink, 13, bold=True))
    ticks = [str(level) for level in x[0, ::5]] * n_regions
    levels = axis("grey level q", tickvals=x[:, ::5].ravel(), ticktext=ticks)
    probs = grid_axis("probability", nticks=6)
    title = "ML (bars), Dirichlet (dots), truth (line)"
    window = Window(-1, x.max() + 1, -0.12 * top, top)
    return figure(title, traces, window, theme, levels, probs, margins=MARGINS)


def scores_figure(
    sizes: Ints, ml: Floats, dirichlet: Floats, true: float, n_train: int, theme: Theme
) -> Figure:
    """Log-likelihoods per pixel against training size; -inf gets a row of its own."""
    is_lost, x = np.isinf(ml), np.log10(sizes)
    lowest = min(dirichlet.min(), ml[~is_lost].min(initial=0))
    window = Window(-0.1, 4.05, *theme.span("scores", -3.6 if lowest > -3.1 else -7.2, 0))
    floor, now = 0.94 * window.bottom, np.log10(n_train)
    on_curve = [2.6, np.interp(2.6, x, dirichlet) - 0.08]
    lost = "ML: −∞" if is_lost.any() else ""
    guide = line("now", [[now, window.bottom], [now, window.top]], theme.muted, 1)
    found = [
        line("true", [[window.left, true], [window.right, true]], theme.muted, 1.5, "dot"),
        line("dirichlet", points(x, dirichlet), theme.accent, 2.5),
        dots("ml", points(x, np.where(is_lost, 1, ml)), ALARM, 6),
        dots("ml lost", points(x, np.where(is_lost, floor, 1)), ALARM, 6, "x"),
        labels("true name", [0, min(true, -0.4)], ["true field"], theme.muted, 12, "top right"),
        labels("dirichlet name", on_curve, ["Dirichlet"], theme.accent, 12, "bottom right", True),
        labels("ml name", [2.6, floor + 0.08], [lost], ALARM, 12, "top right", True),
    ]
    traces = [*in_layer("guides", guide), *in_layer("result", *found)]
    ticks = {"tickvals": [0, 1, 2, 3], "ticktext": ["1", "10", "100", "1,000"]}
    axes = axis("pixels seen per region", **ticks), grid_axis("nats per pixel", nticks=5)
    title = "Log-likelihood of the new image"
    return figure(title, traces, window, theme, *axes, margins=(50, 10, 42, 36))


def joint_figure(
    title: str, joint: Floats, decisions: Ints, top: float, names: Sequence[str], theme: Theme
) -> Figure:
    """P(l, q), with the mass that `decisions` gets wrong stacked solid, over a strip of them."""
    levels = np.arange(joint.shape[1])
    is_decided = decisions == np.arange(len(joint))[:, None]
    wrong = np.where(is_decided, 0, joint)
    stacked = wrong.cumsum(axis=0)
    top = theme.span("joint", 0, top if max(joint.max(), stacked.max()) <= top else 1)[1]
    traces = region_bars(joint, 0.1)
    left, right = levels - 0.5, levels + 0.5
    for index, colour in enumerate(CLASS_COLOURS[: len(joint)]):
        errors = boxes(left, right, stacked[index] - wrong[index], stacked[index])
        strip = boxes(left, right, -0.03 * top, -(0.03 + 0.12 * is_decided[index]) * top)
        traces += in_layer(
            "result",
            area(f"errors {index + 1}", errors, colour),
            area(f"decided {index + 1}", strip, translucent(colour, 0.45)),
        )
    texts = [str(region + 1) for region in decisions]
    traces += in_layer(
        "result", labels("decisions", points(levels, -0.09 * top), texts, theme.ink, 11)
    )
    window = level_window(top)._replace(bottom=-0.15 * top)
    key = [(f"{k + 1} {plain(name)}", CLASS_COLOURS[k]) for k, name in enumerate(names)]
    traces += key_lines(key, window.at(0.6, 0.95), -0.09 * window.height, theme)
    drawn = over_levels(title, "probability", traces, window, theme)
    drawn["layout"]["xaxis"]["title"]["text"] = "grey level q, and the region decided"
    return drawn


def errors_figure(rows: Floats, names: Sequence[str], theme: Theme) -> Figure:
    """Rows of predicted error, its standard deviation and counted error; the last is the total.

    The bars are scaled to the longest and carry their numbers, so no axis has to move.
    """
    predicted, sd, counted = rows.T
    scale = 1 / theme.span("errors", 0, max((predicted + 2 * sd).max(), counted.max(), 0.01))[1]
    y = -np.arange(len(rows), dtype=float)
    colours = [*CLASS_COLOURS[: len(rows) - 1], theme.muted]
    traces = [
        area(
            f"predicted {k + 1}", boxes(0, scale * value, -k - 0.32, -k + 0.32), translucent(c, 0.5)
        )
        for k, (value, c) in enumerate(zip(predicted, colours, strict=True))
    ]
    low, high = (points(scale * (predicted + k * sd).clip(min=0), y) for k in (-2, 2))
    traces += [
        line("chance", segments(low, high), theme.ink, 1.5),
        dots("counted", points(scale * counted, y), theme.ink, 8),
    ]
    for x, name, values in ((1.4, "predicted", predicted), (2.05, "counted", counted)):
        texts = [name, *(f"{value:.1%}" for value in values)]
        traces.append(labels(f"{name} text", points(x, [0.7, *y]), texts, theme.ink, 12))
    written = [f"{plain(name)} " for name in [*names, "all"]]
    heads = labels("names", points(0, y), written, theme.ink, 13, "middle left", True)
    traces, margin = [*in_layer("result", *traces), heads], 12 + 7 * max(map(len, names))
    title, window = "Errors: predicted and counted", Window(0, 2.35, 0.5 - len(rows), 1)
    x_axis = bare_axis("bar ± 2 sd: predicted; dot: counted", showline=True)
    return figure(title, traces, window, theme, x_axis, margins=(margin, 6, 42, 32))
