"""Figures along the feature: the classes' curves, the rules' intervals and the errors' areas."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from chanviz.figures import marks
from chanviz.figures.marks import (
    Axis,
    Figure,
    Trace,
    area,
    axis,
    grid_axis,
    in_layer,
    labels,
    line,
    points,
)
from chanviz.figures.moving_axes import held
from chanviz.figures.text import plain, plain_names, short_names
from chanviz.figures.theme import (
    CLASS_COLOURS,
    TWELVE_COLOURS,
    Theme,
    decision_colours,
    translucent,
)
from chanviz.lessons.bayes_rule.model import OWN, Curves, Regions, Rule, shared_regions
from chanviz.lessons.shared.costs import decision_names
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.rule import BayesClassifier

LONGEST_LABEL = 18

_STRIP_HEIGHT = 0.085  # of the curves' height
LETTER_WIDTH = 0.028  # of the axis, on a phone
_SHORTEST_LABEL = 8


def _named_curves(
    curves: Curves,
    colours: Sequence[str],
    regions: Regions,
    theme: Theme,
    at: Floats | None = None,
    floor: float = 0,
) -> list[Trace]:
    """Each name stands within a region of its own: near its entry of `at`, or else in the widest.

    It is written above its curve and `floor`. One that fits in no region stands
    above the figure, as a key.
    """
    x, window, traces = curves.x, curves.window, []
    shorts, texts = (
        short_names(curves.names, LONGEST_LABEL),
        plain_names(curves.names, LONGEST_LABEL),
    )
    spots = {}
    for k, short in enumerate(shorts):
        reach = (len(short) + 1) * LETTER_WIDTH * window.width / 2
        fits = (regions.decisions == k) & (regions.rights - regions.lefts >= 2 * reach)
        if fits.any():
            lows, highs = regions.lefts[fits] + reach, regions.rights[fits] - reach
            wanted = ((lows + highs) / 2)[(highs - lows).argmax()] if at is None else at[k]
            places = np.minimum(np.maximum(wanted, lows), highs)
            place = places[np.abs(places - wanted).argmin()]
            under = np.interp(place + reach * np.linspace(-1, 1, 41), x, curves.heights[:, k])
            spots[k] = points(
                place, min(under.max(initial=floor) + 0.06 * window.top, 0.9 * window.top)
            )
    in_key = [k for k in range(len(texts)) if k not in spots]
    for slot, k in enumerate(in_key):
        most = min(max(int(1.2 / LETTER_WIDTH / len(in_key)) - 3, _SHORTEST_LABEL), LONGEST_LABEL)
        place = window.at((slot + 0.5) / len(in_key), 1)[0]
        if at is not None and len(in_key) == 1:  # it has room to stay over its curve
            place = np.clip(at[k], *window.part(0.25, 0.75, 0, 1)[:2])
        spots[k] = points(place, window.top)
        texts[k] = f"━ {plain_names(curves.names, most)[k]}"
    clipped = np.minimum(curves.heights, 3 * window.top)
    for k, (text, colour) in enumerate(zip(texts, colours, strict=False)):
        traces += [
            line(f"curve {k}", points(x, clipped[:, k]), colour, 2.5),
            labels(f"name {k}", spots[k], [text], colour, 14, "top center", True, theme.paper),
        ]
    return traces


def _uprights(name: str, places: Floats | float, height: float, colour: str, dash: str) -> Trace:
    return line(name, marks.uprights(places, 0, height), colour, 1.5, dash)


def probe_marks(probe: float, text: str, curves: Curves, theme: Theme) -> list[Trace]:
    top = 0.85 * curves.window.top
    spot = [probe, 0.92 * curves.window.top]
    return in_layer(
        "probe",
        _uprights("probe", probe, top, theme.muted, dash="dash"),
        labels("probe name", spot, [f"probe at {text}"], theme.ink, 13, "top center"),
    )


def threshold_marks(rule: Rule, curves: Curves, theme: Theme) -> list[Trace]:
    dotted = _uprights("thresholds", rule.thresholds, 0.75 * curves.window.top, theme.ink, "dot")
    return in_layer("result", dotted)


def error_marks(rule: Rule, best: Rule, curves: Curves, theme: Theme) -> list[Trace]:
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
    hatched = {**avoidable, "fillpattern": {**hatching, "size": 6, "solidity": 0.3}}
    return threshold_marks(best, curves, theme) + in_layer(
        "rule",
        *traces,
        *in_layer("result", hatched),
        _uprights("your thresholds", rule.thresholds, top, theme.accent, dash="solid"),
    )


def _strip(name: str, rule: Rule, row: int, curves: Curves, theme: Theme) -> list[Trace]:
    """The rule's regions in their colours, each named with as many letters as it has room for."""
    window, options, traces = curves.window, [*curves.names, "reject"], []
    unit, title = _STRIP_HEIGHT * window.top, curves.rule_titles.get(name, name) + "  "
    middle, (lefts, rights, decisions) = -unit * (row + 0.85), shared_regions([rule], [], window)
    for k, colour in enumerate(decision_colours(len(curves.names))):
        own, low, high = decisions == k, middle - 0.42 * unit, middle + 0.42 * unit
        strip = marks.boxes(lefts[own], rights[own], low, high)
        traces.append(area(f"{name}: {k}", strip, translucent(colour, 0.4)))
    room = ((rights - lefts) / (LETTER_WIDTH * window.width)).astype(int).clip(max=LONGEST_LABEL)
    is_wide = room >= np.minimum([len(options[k]) for k in decisions], _SHORTEST_LABEL)
    named = zip(decisions[is_wide], room[is_wide], strict=True)
    decided = [plain_names(options, max(most, _SHORTEST_LABEL))[k] for k, most in named]
    spots = points((lefts + rights)[is_wide] / 2, middle)
    return in_layer(
        "rule" if name == OWN else "result",
        *traces,
        labels(f"{name} names", spots, decided, theme.ink, 12),
        labels(name, [window.left, middle], [title], theme.ink, 12, "middle left", True),
    )


def densities_figure(
    curves: Curves,
    rules: Mapping[str, Rule],
    theme: Theme,
    *,
    under: Sequence[Trace],
    means: Floats,
    probes: Sequence[float],
    texts: tuple[str, str, str],
) -> Figure:
    """`texts` are the title, the y axis's title and the key. Under the curves is a strip for each
    rule. The classes' names keep clear of the `probes`."""
    (title, y_title, key), window = texts, curves.window
    regions = shared_regions([*rules.values()], probes, window)
    traces = [*under, *_named_curves(curves, TWELVE_COLOURS, regions, theme, at=means)]
    for row, (name, rule) in enumerate(rules.items()):
        traces += _strip(name, rule, row, curves, theme)
    caption = labels("key", window.at(0.995, 0.995), [key], theme.muted, 12, "bottom left")
    traces += in_layer("key", *in_layer("rule", caption))
    unit = _STRIP_HEIGHT * window.top
    y_axis = grid_axis(y_title, tickvals=[0, window.top / 2, window.top])
    curves = replace(curves, window=window._replace(bottom=-unit * (len(rules) + 0.45)))
    return _figure(title, traces, curves, theme, y_axis=y_axis)


def posteriors_figure(
    curves: Curves, rule: Rule, probe: float, at_probe: Floats, theme: Theme
) -> Figure:
    """`rule` decides by the largest posterior."""
    window = curves.window._replace(bottom=-0.03, top=1.25)
    curves = replace(curves, heights=curves.posteriors, window=window)
    found = [
        marks.dots(f"at probe {k}", [probe, share], CLASS_COLOURS[k], 10, edge=theme.paper)
        for k, share in enumerate(at_probe)
    ]
    named = _named_curves(curves, CLASS_COLOURS, shared_regions([rule], [], window), theme)
    traces = [
        *in_layer("probe", _uprights("probe", probe, 1, theme.muted, dash="dash")),
        *in_layer("result", *named, *in_layer("probe", *found)),
    ]
    y_axis = grid_axis("P(class | x)", tickvals=[0, 0.5, 1])
    return _figure("The chance of each class: its posterior", traces, curves, theme, y_axis=y_axis)


def error_figure(curves: Curves, rules: Mapping[str, Rule], theme: Theme) -> Figure:
    """`rules` are the chosen one and then Bayes'."""
    x, window, traces, key = curves.x, curves.window._replace(bottom=-0.03, top=1.05), [], []
    styles = (theme.ink, "solid", "━"), (theme.accent, "dash", "╍")
    for name, (colour, dash, sample) in zip(reversed([*rules]), styles, strict=True):
        wrong = 1 - curves.posteriors[np.arange(len(x)), rules[name].decide(x)]
        curve = in_layer("result", line(name, points(x, wrong), colour, 2.5, dash))
        traces += in_layer("rule", *curve) if name == OWN else curve
        key.append((f"{sample} {curves.rule_titles.get(name, name)}", colour))
    traces += marks.key_lines(key, window.at(0.01, 0.84), -0.15 * window.height, theme)
    title, y_axis = "The chance of a mistake at each x", grid_axis("P(error | x)", nticks=4)
    return _figure(title, traces, replace(curves, window=window), theme, y_axis=y_axis)


def risks_figure(curves: Curves, classifier: BayesClassifier, rule: Rule, theme: Theme) -> Figure:
    risks, size = curves.posteriors @ classifier.decision_loss, classifier.n_classes
    top = marks.round_up(1.25 * max(classifier.loss.max(), 1e-3))
    window = held(curves.window._replace(bottom=0, top=top), "risks", theme)
    names = decision_names(classifier, [f"say {name}" for name in curves.names])
    curves = replace(curves, heights=risks, window=window, names=tuple(names))
    regions = shared_regions([rule], [], window)
    traces = in_layer(
        "result",
        *_named_curves(curves, decision_colours(size), regions, theme, floor=classifier.loss.max()),
        line("least", points(curves.x, risks.min(axis=1)), theme.ink, 1.5, "dot"),
    )
    y_axis = grid_axis("R(decision | x)", nticks=4)
    return _figure("Each decision’s risk: lowest wins", traces, curves, theme, y_axis=y_axis)


def _figure(title: str, traces: list[Trace], curves: Curves, theme: Theme, y_axis: Axis) -> Figure:
    axes = axis(plain(curves.axis_name, 120)), y_axis
    return marks.figure(title, traces, curves.window, theme, *axes, margins=(96, 14, 42, 48))
