"""Figures of classes on one feature: their curves, the rules' intervals and the errors' areas."""

from collections.abc import Mapping, Sequence

import numpy as np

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
from chanviz.figures.text import fixed, plain
from chanviz.figures.theme import CLASS_COLOURS, CLASS_SYMBOLS, Theme, decision_colours, translucent
from chanviz.maths.arrays import Floats, Ints

Rule = tuple[Floats, Ints]  # thresholds, and the decisions between them

STRIP_HEIGHT = 0.085  # of the curves' height

_LONGEST_NAME = 18
_LETTER_WIDTH, _PHONE_LETTER_WIDTH = 0.009, 0.03  # of the axis
_LETTER_SPACE = "\N{FIGURE SPACE}"
_MARGINS = (96, 14, 42, 40)


def named_curves(
    x: Floats,
    curves: Floats,
    names: Sequence[str],
    colours: Sequence[str],
    window: Window,
    theme: Theme,
    label_at: Floats | None = None,
    leans_outward: bool = False,
) -> list[Trace]:
    """`curves` [n, K], each named at its entry of `label_at`, by default near its highest.

    The outer names may lean outward, away from the thresholds that stand between the curves.
    """
    if label_at is None:
        inner = np.abs(x - window.at(0.5, 0)[0]) < 0.45 * window.width
        nearly_top = [np.flatnonzero(inner & (c >= 0.97 * c[inner].max())) for c in curves.T]
        label_at = x[[high[len(high) // 2] for high in nearly_top]]
    heights = [np.interp(at, x, curve) for at, curve in zip(label_at, curves.T, strict=True)]
    spots = points(label_at, np.minimum(np.add(heights, 0.07 * window.top), 0.9 * window.top))
    room = max(0.1, 1.2 * _LETTER_WIDTH * min(max(map(len, names)), _LONGEST_NAME))
    spots = kept_apart(spots, room * window.width, 0.075 * window.height, direction=-1)
    traces, texts = [], [plain(name, _LONGEST_NAME) for name in names]
    if leans_outward:
        texts = _leaning_outward(texts, (label_at - window.left) / window.width)
    for index, (text, colour) in enumerate(zip(texts, colours, strict=False)):
        traces += [
            line(
                f"curve {index}",
                points(x, np.minimum(curves[:, index], 3 * window.top)),
                colour,
                2.5,
            ),
            labels(
                f"name {index}", spots[index], [text], colour, 14, "top center", True, theme.paper
            ),
        ]
    return traces


def _leaning_outward(texts: Sequence[str], places: Floats) -> list[str]:
    """Pads the outer names if they have room. A new text position would force a full redraw."""
    padded, first, last = list(texts), int(places.argmin()), int(places.argmax())
    if places[first] > _PHONE_LETTER_WIDTH * len(texts[first]):
        padded[first] += _LETTER_SPACE * len(texts[first])
    if 1 - places[last] > _PHONE_LETTER_WIDTH * len(texts[last]):
        padded[last] = _LETTER_SPACE * len(texts[last]) + padded[last]
    return padded


def error_areas(x: Floats, missed: Floats, least: Floats, theme: Theme) -> list[Trace]:
    """`missed` [n, K] is each class's density where it is not decided; `least` is Bayes' total."""
    tops = np.pad(missed.cumsum(axis=1), ((0, 0), (1, 0)))

    def between(low: Floats, high: Floats) -> Floats:
        return np.vstack([points(x, low), points(x, high)[::-1]])

    traces = [
        area(
            f"missed {index}",
            between(tops[:, index], tops[:, index + 1]),
            translucent(colour, 0.45),
        )
        for index, colour in enumerate(CLASS_COLOURS[: missed.shape[1]])
    ]
    hatching = {
        "shape": "/",
        "fgcolor": theme.ink,
        "bgcolor": "rgba(0,0,0,0)",
        "size": 6,
        "solidity": 0.3,
    }
    avoidable = area("avoidable", between(least, tops[:, -1]), translucent(theme.ink, 0))
    return [*traces, {**avoidable, "fillpattern": hatching}]


def uprights(name: str, places: Floats, height: float, colour: str, dash: str = "solid") -> Trace:
    return line(name, segments(points(places, 0), points(places, height)), colour, 1.5, dash)


def densities_figure(
    title: str,
    axis_names: tuple[str, str],
    layers: Sequence[Trace],
    rules: Mapping[str, Rule],
    names: Sequence[str],
    key: str,
    window: Window,
    theme: Theme,
) -> Figure:
    """Under the curves is a strip for each rule, coloured and named by what it decides."""
    unit, traces = STRIP_HEIGHT * window.top, list(layers)
    colours, options = decision_colours(len(names)), [*names, "reject"]
    needed = np.clip(
        [_LETTER_WIDTH * len(name) for name in options], 0.075, _LETTER_WIDTH * _LONGEST_NAME
    )
    for row, (rule, (thresholds, decisions)) in enumerate(rules.items()):
        ends = np.clip(np.concatenate([[-np.inf], thresholds, [np.inf]]), window.left, window.right)
        middle, is_wide = -unit * (row + 0.85), np.diff(ends) > needed[decisions] * window.width
        for index, colour in enumerate(colours):
            own = decisions == index
            strip = boxes(ends[:-1][own], ends[1:][own], middle - 0.42 * unit, middle + 0.42 * unit)
            traces.append(area(f"{rule}: {index}", strip, translucent(colour, 0.4)))
        texts = [plain(options[decision], _LONGEST_NAME) for decision in decisions[is_wide]]
        traces += [
            labels(
                f"{rule} names",
                points((ends[:-1] + ends[1:])[is_wide] / 2, middle),
                texts,
                theme.ink,
                12,
            ),
            labels(rule, [window.left, middle], [rule + "  "], theme.ink, 12, "middle left", True),
        ]
    traces.append(labels("key", window.at(0.005, 1), [key], theme.muted, 12, "bottom right"))
    ticks = {"tickvals": [0, window.top / 2, window.top], "showgrid": True, "showline": False}
    shown = window._replace(bottom=-unit * (len(rules) + 0.45))
    return figure(
        title,
        traces,
        shown,
        theme,
        axis(theme, plain(axis_names[0], 120)),
        axis(theme, axis_names[1], **ticks),
        margins=_MARGINS,
    )


def lower_figure(
    title: str, axis_names: tuple[str, str], traces: Sequence[Trace], window: Window, theme: Theme
) -> Figure:
    x_axis = axis(theme, plain(axis_names[0], 120))
    y_axis = axis(theme, axis_names[1], showgrid=True, showline=False, nticks=4)
    return figure(title, traces, window, theme, x_axis, y_axis, margins=_MARGINS)


def priors_figure(names: Sequence[str], priors: Floats, theme: Theme) -> Figure:
    places = np.arange(len(names))
    traces = [
        area(f"prior {index}", boxes(index - 0.33, index + 0.33, 0, prior), colour)
        for index, (prior, colour) in enumerate(zip(priors, CLASS_COLOURS, strict=False))
    ]
    texts = [fixed(prior) for prior in priors]
    traces.append(
        labels("values", points(places, priors + 0.07), texts, theme.ink, 13, "top center", True)
    )
    ticks = [plain(name, 36 // len(names)) for name in names]
    x_axis = axis(theme, tickvals=places, ticktext=ticks, ticks="", ticklabelstandoff=6)
    y_axis = axis(theme, "prior", tickvals=[0, 0.5, 1], showgrid=True, showline=False)
    window = Window(-0.55, len(names) - 0.45, 0, 1.2)
    return figure("Priors", traces, window, theme, x_axis, y_axis, margins=(54, 12, 30, 34))


def catch_figure(counts: Ints, decided: int, name: str, is_fish: bool, theme: Theme) -> Figure:
    """A hundred cases in proportion to the priors, ringed where always deciding `name` is wrong."""
    places = points(*np.divmod(np.arange(100), 10)[::-1])
    owner = np.arange(len(counts)).repeat(counts)
    traces = [
        dots(
            f"fish {index}", places[owner == index], CLASS_COLOURS[index], 13, CLASS_SYMBOLS[index]
        )
        for index in range(len(counts))
    ]
    ringed = f"{100 - counts[decided]} ringed {'fish' if is_fish else 'cases'}"
    verdict = [f"Always saying “{plain(name, _LONGEST_NAME)}”", f"is wrong for the {ringed}."]
    angles = np.linspace(0, 2 * np.pi, 25)
    rings = places[owner != decided, None] + 0.44 * points(np.cos(angles), np.sin(angles))
    traces += [
        line("wrong", joined(rings), theme.ink, 1.3),
        labels("verdict", points(4.5, [-1.1, -1.85]), verdict, theme.ink, 15),
    ]
    return figure(
        "A catch of 100 fish, unseen" if is_fish else "100 cases, unseen",
        traces,
        Window(-0.7, 9.7, -2.2, 9.6),
        theme,
        equal_scales=True,
    )


def trade_off_figure(
    title: str,
    curves: Mapping[str, Floats],
    marked: Mapping[str, Floats],
    axis_names: tuple[str, str],
    top: float,
    theme: Theme,
) -> Figure:
    """Up to two curves, and up to two named points on them."""
    window, traces = Window(-0.02, 1.02, -0.02 * top, 1.1 * top), []
    colours = theme.ink, theme.accent
    for (name, curve), colour, dash in zip(
        curves.items(), colours, ("solid", "dash"), strict=False
    ):
        traces.append(line(name, curve, colour, 2, dash))
    spots = np.array(list(marked.values()))
    if np.ptp(spots[:, 1]) < 0.07 * top and np.ptp(spots[:, 0]) < 0.35:
        spots[:, 0] = spots[:, 0].max()  # neither name runs under the other point
    spots = kept_apart(points(np.minimum(spots[:, 0], 0.68), spots[:, 1]), 0.35, 0.07 * top, -1)
    for (name, place), spot, colour, symbol in zip(
        marked.items(), spots, colours, ("circle", "diamond"), strict=False
    ):
        traces += [
            dots(name, place, colour, 12, symbol, theme.paper),
            labels(
                f"{name} name", spot, ["   " + name], colour, 13, "middle right", True, theme.paper
            ),
        ]
    x_axis, y_axis = (axis(theme, name, nticks=5, showgrid=True) for name in axis_names)
    return figure(title, traces, window, theme, x_axis, y_axis, margins=(60, 14, 44, 34))
