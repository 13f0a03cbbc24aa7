"""Figures along the feature: the classes' curves, the rules' intervals and the errors' areas."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from chanviz.figures import marks
from chanviz.figures.marks import Axis, Figure, Trace, area, axis, grid_axis, labels, line, points
from chanviz.figures.moving_axes import held
from chanviz.figures.text import plain
from chanviz.figures.theme import CLASS_COLOURS, Theme, decision_colours, translucent
from chanviz.lessons.bayes_rule.model import Curves, Rule
from chanviz.lessons.shared.costs import decision_names
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.rule import BayesClassifier

LONGEST_LABEL = 18

_STRIP_HEIGHT = 0.085  # of the curves' height
_LETTER_WIDTH, _PHONE_LETTER_WIDTH = 0.009, 0.03  # of the axis
_LETTER_SPACE = "\N{FIGURE SPACE}"


def _named_curves(
    curves: Curves, colours: Sequence[str], theme: Theme, *, at: Floats, leans_outward: bool = False
) -> list[Trace]:
    """The curves' heights, each named at its entry of `at`.

    The outer names may lean outward, away from the thresholds that stand between the curves.
    """
    x, window, names = curves.x, curves.window, curves.names
    heights = [
        np.interp(level, x, curve) for level, curve in zip(at, curves.heights.T, strict=True)
    ]
    spots = points(at, np.minimum(np.add(heights, 0.07 * window.top), 0.9 * window.top))
    room = max(0.1, 1.2 * _LETTER_WIDTH * min(max(map(len, names)), LONGEST_LABEL))
    spots = marks.kept_apart(spots, room * window.width, 0.075 * window.height, direction=-1)
    traces, texts = [], [plain(name, LONGEST_LABEL) for name in names]
    if leans_outward:
        texts = _leaning_outward(texts, (at - window.left) / window.width)
    clipped = np.minimum(curves.heights, 3 * window.top)
    for k, (text, colour) in enumerate(zip(texts, colours, strict=False)):
        traces += [
            line(f"curve {k}", points(x, clipped[:, k]), colour, 2.5),
            labels(f"name {k}", spots[k], [text], colour, 14, "top center", True, theme.paper),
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


def _uprights(name: str, places: Floats | float, height: float, colour: str, dash: str) -> Trace:
    return line(name, marks.uprights(places, 0, height), colour, 1.5, dash)


def probe_marks(probe: float, curves: Curves, theme: Theme) -> list[Trace]:
    top = 0.85 * curves.window.top
    return [
        _uprights("probe", probe, top, theme.muted, dash="dash"),
        labels("probe name", [probe, top], ["     probe"], theme.muted, 12, "middle right"),
    ]


def error_marks(rule: Rule, curves: Curves, theme: Theme) -> list[Trace]:
    """Each class's density where the rule does not decide it, hatched above Bayes' total."""
    x, joint, top = curves.x, curves.heights, 0.85 * curves.window.top
    missed = np.where(np.arange(joint.shape[1]) == rule.decide(x)[:, None], 0, joint)
    tops = np.pad(missed.cumsum(axis=1), ((0, 0), (1, 0))).T
    traces = [
        area(f"missed {k}", marks.between(x, tops[k], tops[k + 1]), translucent(colour, 0.45))
        for k, colour in enumerate(CLASS_COLOURS[: joint.shape[1]])
    ]
    least = joint.sum(axis=1) - joint.max(axis=1)
    avoidable = area("avoidable", marks.between(x, least, tops[-1]), translucent(theme.ink, 0))
    hatching = {"shape": "/", "fgcolor": theme.ink, "bgcolor": "rgba(0,0,0,0)"}
    return [
        *traces,
        {**avoidable, "fillpattern": {**hatching, "size": 6, "solidity": 0.3}},
        _uprights("your thresholds", rule.thresholds, top, theme.accent, dash="solid"),
    ]


def densities_figure(
    curves: Curves,
    rules: Mapping[str, Rule],
    theme: Theme,
    *,
    under: Sequence[Trace],
    means: Floats,
    texts: tuple[str, str, str],
) -> Figure:
    """`texts` are the title, the y axis's title and the key. Under the curves is a strip for each
    rule, coloured and named by what it decides."""
    (title, y_title, key), window = texts, curves.window
    traces = [
        *under,
        _uprights(
            "thresholds", [*rules.values()][-1].thresholds, 0.75 * window.top, theme.ink, "dot"
        ),
        *_named_curves(curves, CLASS_COLOURS, theme, at=means, leans_outward=True),
    ]
    unit, options = _STRIP_HEIGHT * window.top, [*curves.names, "reject"]
    widths = [_LETTER_WIDTH * len(name) for name in options]
    needed = np.clip(widths, 0.075, _LETTER_WIDTH * LONGEST_LABEL) * window.width
    for row, (name, rule) in enumerate(rules.items()):
        ends = np.concatenate([[-np.inf], rule.thresholds, [np.inf]]).clip(*window[:2])
        middle, is_wide = -unit * (row + 0.85), np.diff(ends) > needed[rule.decisions]
        for k, colour in enumerate(decision_colours(len(curves.names))):
            own, low, high = rule.decisions == k, middle - 0.42 * unit, middle + 0.42 * unit
            strip = marks.boxes(ends[:-1][own], ends[1:][own], low, high)
            traces.append(area(f"{name}: {k}", strip, translucent(colour, 0.4)))
        decided = [plain(options[k], LONGEST_LABEL) for k in rule.decisions[is_wide]]
        spots = points((ends[:-1] + ends[1:])[is_wide] / 2, middle)
        traces += [
            labels(f"{name} names", spots, decided, theme.ink, 12),
            labels(name, [window.left, middle], [name + "  "], theme.ink, 12, "middle left", True),
        ]
    traces.append(labels("key", window.at(0.005, 1), [key], theme.muted, 12, "bottom right"))
    y_axis = grid_axis(y_title, tickvals=[0, window.top / 2, window.top])
    curves = replace(curves, window=window._replace(bottom=-unit * (len(rules) + 0.45)))
    return _figure(title, traces, curves, theme, y_axis=y_axis)


def posteriors_figure(curves: Curves, probe: float, theme: Theme) -> Figure:
    x, window = curves.x, curves.window._replace(bottom=-0.03, top=1.25)
    curves = replace(curves, heights=curves.posteriors, window=window)
    inner = np.abs(x - window.at(0.5, 0)[0]) < 0.45 * window.width
    nearly_top = [np.flatnonzero(inner & (c >= 0.97 * c[inner].max())) for c in curves.heights.T]
    peaks = x[[high[len(high) // 2] for high in nearly_top]]
    traces = [
        _uprights("probe", probe, 1, theme.muted, dash="dash"),
        *_named_curves(curves, CLASS_COLOURS, theme, at=peaks),
    ]
    return _figure("Posteriors", traces, curves, theme, y_axis=grid_axis("P(ω | x)", nticks=4))


def error_figure(curves: Curves, rules: Mapping[str, Rule], theme: Theme) -> Figure:
    """`rules` are yours and then Bayes'."""
    x, window, traces, key = curves.x, curves.window._replace(bottom=-0.03, top=1.05), [], []
    styles = (theme.ink, "solid", "━"), (theme.accent, "dash", "╍")
    for name, (colour, dash, sample) in zip(reversed([*rules]), styles, strict=True):
        wrong = 1 - curves.posteriors[np.arange(len(x)), rules[name].decide(x)]
        traces.append(line(name, points(x, wrong), colour, 2.5, dash))
        key.append((f"{sample} {name}", colour))
    traces += marks.key_lines(key, window.at(0.01, 0.84), -0.15 * window.height, theme)
    title, y_axis = "The chance of a mistake at each x", grid_axis("P(error | x)", nticks=4)
    return _figure(title, traces, replace(curves, window=window), theme, y_axis=y_axis)


def risks_figure(curves: Curves, classifier: BayesClassifier, theme: Theme) -> Figure:
    risks, size = curves.posteriors @ classifier.decision_loss, classifier.n_classes
    top = marks.round_up(1.25 * max(classifier.loss.max(), 1e-3))
    window = held(curves.window._replace(bottom=0, top=top), "risks", theme)
    names = decision_names(classifier, [f"say {name}" for name in curves.names])
    curves = replace(curves, heights=risks, window=window, names=tuple(names))
    across = [*(0.82, 0.2, 0.4, 0.62)[:size], 0.92][: len(names)]
    traces = [
        *_named_curves(curves, decision_colours(size), theme, at=window.at(across, 0)[:, 0]),
        line("least", points(curves.x, risks.min(axis=1)), theme.ink, 1.5, "dot"),
    ]
    y_axis = grid_axis("R(decision | x)", nticks=4)
    return _figure("Conditional risks: the lowest decides", traces, curves, theme, y_axis=y_axis)


def _figure(title: str, traces: list[Trace], curves: Curves, theme: Theme, y_axis: Axis) -> Figure:
    axes = axis(plain(curves.axis_name, 120)), y_axis
    return marks.figure(title, traces, curves.window, theme, *axes, margins=(96, 14, 42, 40))
