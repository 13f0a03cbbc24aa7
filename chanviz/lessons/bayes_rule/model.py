"""Classes on one feature, the rules that decide between them, and their curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chanviz.engine.params import ParameterError, window_of
from chanviz.figures.marks import Window, round_up
from chanviz.lessons.bayes_rule.params import Params
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.classifier.performance import confusion_on_line, performance_of
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.maths.densities import Density, Gaussian, Laplace

OWN = "your rule"
# What figures call the rules whose keys are no plain words.
TITLES = {OWN: "chosen rule", "ML": "no priors", "MAP": "with priors"}
POSITIVE = 1  # the class that the ROC curve detects


class Rule:
    """`decisions[i]` holds between the thresholds i - 1 and i. It is judged on `truth`."""

    def __init__(self, truth: BayesClassifier, thresholds: Floats, decisions: Ints) -> None:
        self.thresholds, self.decisions = thresholds, decisions
        classes, loss = truth.class_conditionals, truth.decision_loss
        confusion = confusion_on_line(thresholds, decisions, classes, loss.shape[1])
        self.performance = performance_of(confusion, truth.class_priors, loss)

    def decide(self, x: Floats) -> Ints:
        return self.decisions[np.searchsorted(self.thresholds, x)]

    def operating_point(self, priors: Floats) -> Floats:
        """(false, true) positive rate."""
        alarms, others = self.performance.confusion[:, POSITIVE], np.delete(priors, POSITIVE)
        false = np.delete(alarms, POSITIVE) @ others / max(others.sum(), 1e-300)
        return np.array([false, alarms[POSITIVE]])


class Regions(NamedTuple):
    lefts: Floats
    rights: Floats
    decisions: Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class Curves:
    """`heights` and `posteriors` are [n, K], at the n levels `x`."""

    x: Floats
    heights: Floats
    posteriors: Floats
    window: Window
    names: tuple[str, ...]
    axis_name: str
    rule_titles: Mapping[str, str]


def classes_of(params: Params) -> list[Density]:
    if (np.array(params.sds_in_use) < 1e-12 * np.abs(params.means)).any():
        legal = (
            "at most 10¹² standard deviations from 0, or too few digits are left to compute with"
        )
        raise ParameterError("means", f"means must be {legal}.")
    return [
        Gaussian(mean, sd**2) if params.family == "gaussian" else Laplace(mean, sd / np.sqrt(2))
        for mean, sd in zip(params.means, params.sds_in_use, strict=True)
    ]


def best_rule(truth: BayesClassifier, ignoring: str = "") -> Rule:
    """The Bayes rule, or the best one that ignores the priors, the loss or the reject cost."""
    believed = truth.replace(**{ignoring: None}) if ignoring else truth
    return Rule(truth, *believed.thresholds())


def own_rule(params: Params, truth: BayesClassifier) -> Rule:
    thresholds = np.array(params.thresholds or params.axis_in_use.usual_thresholds(params.means))
    if len(thresholds) < truth.n_classes:
        return Rule(truth, thresholds, np.argsort(params.means, kind="stable"))
    narrower = int(np.argmin(params.sds_in_use))  # of two classes, it lies between two thresholds
    return Rule(truth, thresholds, np.array([1 - narrower, narrower, 1 - narrower]))


def nodes_of(params: Params, rules: list[Rule], left: float, right: float, draft: bool) -> Floats:
    """Where the curves are evaluated: evenly, closely around each peak, and astride each jump."""
    peaks = np.array(params.means)[:, None] + np.outer(params.sds_in_use, np.linspace(-4, 4, 33))
    jumps = np.concatenate([rule.thresholds for rule in rules])
    evenly = np.linspace(left, right, 141 if draft else 561)
    gaps = 1e-10 * (right - left) + np.spacing(np.abs(jumps))
    nodes = np.concatenate([evenly, peaks.ravel(), jumps - gaps, jumps + gaps])
    return np.unique(nodes.clip(left, right))


def window_for(params: Params, left: float, right: float, tallest: float) -> Window:
    tallest = max(tallest, 1e-8 / (right - left))
    top = round_up(1.25 * tallest, (1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8))
    zoom = window_of(params.zoom)
    return Window(left, right, 0, zoom.top if zoom and zoom.top > 0 else top)


def shared_regions(rules: Sequence[Rule], cuts: Sequence[float], window: Window) -> Regions:
    """The stretches of the window between all thresholds and `cuts` where the rules agree."""
    inner = np.concatenate([cuts, *(rule.thresholds for rule in rules)])
    ends = np.unique(np.append(inner, window[:2]).clip(window.left, window.right))
    decided = np.array([rule.decide((ends[:-1] + ends[1:]) / 2) for rule in rules])
    is_shared = (decided == decided[0]).all(axis=0)
    return Regions(ends[:-1][is_shared], ends[1:][is_shared], decided[0, is_shared])
