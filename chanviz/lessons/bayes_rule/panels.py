"""The figures of each step of the bayes-rule lesson."""

from dataclasses import replace

import numpy as np

from chanviz.figures.decisions import likelihoods_figure, probe_figure
from chanviz.figures.keys import key_lines
from chanviz.figures.marks import Figure, Trace, labels, line, points, round_up
from chanviz.figures.matrix import confusion_figure
from chanviz.figures.moving_axes import held
from chanviz.figures.text import plain
from chanviz.figures.theme import CLASS_COLOURS, LIGHT, Theme, decision_colours
from chanviz.lessons.bayes_rule import figures
from chanviz.lessons.bayes_rule.model import BAYES, POSITIVE, YOURS, Result, operating_point
from chanviz.lessons.shared import costs
from chanviz.maths.simplex import nearest_counts

# step: the figure under the densities, and the one under the priors
PANELS = {
    "likelihoods": ("", "probe"),
    "posteriors": ("posteriors", "probe"),
    "decision": ("error", "confusion"),
    "loss": ("risks", "confusion"),
    "reject": ("risks", "error-reject"),
    "roc": ("", "roc"),
}


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    names, priors = result.names, result.classifier.class_priors
    bars = figures.priors_figure(names, priors, theme)
    if result.params.step == "priors":
        decided = int(result.rule.decisions[0])
        catch = figures.catch_figure(
            nearest_counts(priors, 100), decided, names[decided], result.params.is_about_fish, theme
        )
        return {"priors": bars, "catch": catch}
    result = replace(result, window=held(result.window, "densities", theme, is_rescaled=False))
    panels = {name: _DRAWERS[name](result, theme) for name in PANELS[result.params.step] if name}
    return {"densities": _densities(result, theme), "priors": bars, **panels}


def _densities(result: Result, theme: Theme) -> Figure:
    step, x, joint, window = result.params.step, result.x, result.heights, result.window
    layers, key = [], ""
    if YOURS in result.rules:
        missed = joint * (np.arange(joint.shape[1]) != result.own.decide(x)[:, None])
        least = joint.sum(axis=1) - joint.max(axis=1)
        layers += figures.error_areas(x, missed, least, theme)
        layers.append(
            figures.uprights(
                "your thresholds", result.own.thresholds, 0.85 * window.top, theme.accent
            )
        )
        key = "shaded: mistakes; hatched: avoidable"
    else:
        layers += _probe_mark(result, 0.85 * window.top, theme)
    layers.append(
        figures.uprights("thresholds", result.rule.thresholds, 0.75 * window.top, theme.ink, "dot")
    )
    means = np.array(result.params.means)
    layers += figures.named_curves(
        x, joint, result.names, CLASS_COLOURS, window, theme, means, leans_outward=True
    )
    rules = {name: (rule.thresholds, rule.decisions) for name, rule in result.rules.items()}
    title, y_title = (
        ("Likelihoods", "p(x | ω)")
        if step == "likelihoods"
        else ("Likelihoods times priors", "p(x | ω) P(ω)")
    )
    axes = result.params.axis_name, y_title
    return figures.densities_figure(title, axes, layers, rules, result.names, key, window, theme)


def _probe_mark(result: Result, height: float, theme: Theme) -> list[Trace]:
    return [
        figures.uprights("probe", result.probe, height, theme.muted, "dash"),
        labels(
            "probe name",
            points(result.probe, height),
            ["     probe"],
            theme.muted,
            12,
            "middle right",
        ),
    ]


def _posteriors(result: Result, theme: Theme) -> Figure:
    window = result.window._replace(bottom=-0.03, top=1.25)
    curves = figures.named_curves(
        result.x, result.posteriors, result.names, CLASS_COLOURS, window, theme
    )
    probe = figures.uprights("probe", result.probe, 1, theme.muted, "dash")
    axes = result.params.axis_name, "P(ω | x)"
    return figures.lower_figure("Posteriors", axes, [probe, *curves], window, theme)


def _error(result: Result, theme: Theme) -> Figure:
    x, window = result.x, result.window._replace(bottom=-0.03, top=1.05)
    traces = []
    for name, colour, dash in ((BAYES, theme.ink, "solid"), (YOURS, theme.accent, "dash")):
        wrong = 1 - result.posteriors[np.arange(len(x)), result.rules[name].decide(x)]
        traces.append(line(name, points(x, wrong), colour, 2.5, dash))
    key = [(f"━ {BAYES}", theme.ink), (f"╍ {YOURS}", theme.accent)]
    traces += key_lines(key, window.at(0.01, 0.84), -0.15 * window.height, 13, theme)
    return figures.lower_figure(
        "The chance of a mistake at each x",
        (result.params.axis_name, "P(error | x)"),
        traces,
        window,
        theme,
    )


def _risks(result: Result, theme: Theme) -> Figure:
    classifier, x = result.classifier, result.x
    risks = result.posteriors @ classifier.decision_loss
    window = result.window._replace(bottom=0, top=round_up(1.25 * max(classifier.loss.max(), 1e-3)))
    window = held(window, "risks", theme)
    names = costs.decision_names(classifier, [f"say {name}" for name in result.names])
    spots = window.at(
        [0.82, 0.2, 0.4, 0.62][: len(result.names)] + [0.92] * (len(names) > len(result.names)), 0
    )[:, 0]
    curves = figures.named_curves(
        x, risks, names, decision_colours(len(result.names)), window, theme, spots
    )
    least = line("least", points(x, risks.min(axis=1)), theme.ink, 1.5, "dot")
    title = "Conditional risks: the lowest decides"
    axes = result.params.axis_name, "R(decision | x)"
    return figures.lower_figure(title, axes, [*curves, least], window, theme)


def _probe(result: Result, theme: Theme) -> Figure:
    priors, log_likelihoods = result.classifier.class_priors, result.log_likelihoods_at_probe
    if result.params.step == "likelihoods":
        return likelihoods_figure(result.names, log_likelihoods, theme)
    posteriors = result.posteriors_at_probe
    return probe_figure(result.names, priors, log_likelihoods, posteriors, None, theme)


def _confusion(result: Result, theme: Theme) -> Figure:
    name = YOURS if YOURS in result.rules else "least risk"
    title = f"{name.capitalize()}: true class (row), decided"
    return confusion_figure(result.rules[name].performance.confusion, result.names, theme, title)


def _error_reject(result: Result, theme: Theme) -> Figure:
    reached, curve = result.rule.performance, result.trade_offs["best"]
    marked = {"at this cost": np.array([reached.reject_rate, reached.error_rate])}
    top = theme.span("error-reject", 0, round_up(max(curve[:, 1].max(), 1e-4)))[1]
    axes = ("reject rate", "error rate")
    return figures.trade_off_figure(
        "Error against rejection", result.trade_offs, marked, axes, top, theme
    )


def _roc(result: Result, theme: Theme) -> Figure:
    marked = {name: operating_point(result, result.rules[name]) for name in (BAYES, YOURS)}
    name = plain(result.names[POSITIVE], 12)
    axes = f"others called {name}", f"{name} called {name}"
    return figures.trade_off_figure("ROC curve", result.trade_offs, marked, axes, 1, theme)


_DRAWERS = {
    "posteriors": _posteriors,
    "error": _error,
    "risks": _risks,
    "probe": _probe,
    "confusion": _confusion,
    "error-reject": _error_reject,
    "roc": _roc,
}
