"""The parameters and numbers of the bayes-rule lesson."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from chanviz.engine.params import (
    Changes,
    Commas,
    Coordinate,
    Parameters,
    Proportions,
    Zoom,
    as_text,
    window_of,
)
from chanviz.figures.marks import Window, round_up
from chanviz.figures.text import shortened
from chanviz.lessons.shared import costs
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.classifier.operating_curves import OperatingCurves, area_under
from chanviz.maths.classifier.performance import Performance, confusion_on_line, performance_of
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.maths.densities import Density, Gaussian, Laplace

Step = Literal["priors", "likelihoods", "posteriors", "decision", "loss", "reject", "roc"]

FISH = ("salmon", "sea bass", "trout", "cod")
MEANS, SDS = (-0.5, 2.3, 5.0, -3.2), (1.0, 1.3, 0.7, 0.8)
LEFT, RIGHT = -6, 8
LEAST_SD, MOST_SD = 0.05, 5
LONGEST_NAME = 60
YOURS, BAYES = "your rule", "Bayes"

POSITIVE = 1  # the class that the ROC curve detects
_EXAMPLE_LOSS = 5
_Level = Annotated[float, Field(ge=LEFT, le=RIGHT)]
_Name = Annotated[str, Field(max_length=LONGEST_NAME)]


class Params(Parameters):
    step: Step = Field("decision", title="Step")
    family: Literal["gaussian", "laplace"] = Field("gaussian", title="Densities")
    means: Annotated[tuple[_Level, ...], Commas] = Field(
        MEANS[:2], min_length=2, max_length=4, title="Means"
    )
    sds: Annotated[tuple[Annotated[float, Field(ge=LEAST_SD, le=MOST_SD)], ...], Commas] = Field(
        (), max_length=4, title="Standard deviations"
    )
    class_priors: Proportions = Field((), max_length=4, title="Class priors")
    thresholds: Annotated[tuple[_Level, ...], Commas] = Field(
        (), max_length=3, title="Your thresholds"
    )
    probe: _Level = Field(0.5, title="Probe")
    loss: costs.Loss = ()
    reject_cost: costs.RejectCost = 0.2
    zoom: Zoom = ()
    name1: _Name = Field("", title="Name of class 1")
    name2: _Name = Field("", title="Name of class 2")
    name3: _Name = Field("", title="Name of class 3")
    name4: _Name = Field("", title="Name of class 4")
    feature: _Name = Field("", title="Name of the feature")
    origin: Coordinate = Field(0, title="The feature at x = 0")
    unit: float = Field(1, ge=1e-30, le=1e30, title="The feature’s step for 1 in x")

    @property
    def is_about_fish(self) -> bool:
        return not any((self.feature, self.name1, self.name2, self.name3, self.name4))

    @property
    def names(self) -> tuple[str, ...]:
        given = (self.name1, self.name2, self.name3, self.name4)
        own = tuple(name.strip() or f"class {k}" for k, name in enumerate(given, start=1))
        return (FISH if self.is_about_fish else own)[: len(self.means)]

    @property
    def axis_name(self) -> str:
        """What x is, as plain text."""
        feature = shortened(self.feature, 40) or ("lightness" if self.is_about_fish else "feature")
        if (self.origin, self.unit) == (0, 1):
            return "lightness x (synthetic)" if self.is_about_fish else f"x = {feature}"
        if self.origin:
            feature = f"{feature} {'−' if self.origin > 0 else '+'} {as_text(abs(self.origin))}"
        if self.unit == 1:
            return f"x = {feature}"
        return f"x = {feature if feature.isidentifier() else f'({feature})'} / {as_text(self.unit)}"

    @field_validator("sds", "thresholds")
    @classmethod
    def _fit_the_classes(cls, values: tuple[float, ...], info: ValidationInfo) -> tuple[float, ...]:
        n_classes = len(info.data.get("means", MEANS[:2]))
        if values and info.field_name == "sds" and len(values) != n_classes:
            raise ValueError(f"empty, or {n_classes} numbers, one for each mean")
        allowed = (1, 2) if n_classes == 2 else (n_classes - 1,)
        is_fitting = len(values) in allowed and list(values) == sorted(values)
        if values and info.field_name == "thresholds" and not is_fitting:
            raise ValueError(f"empty, or {' or '.join(map(str, allowed))} in rising order")
        return values


_UNIT_PAIR = {"means": (0, 2), "sds": (1, 1), "class_priors": (1, 1)}
EXAMPLES: dict[str, Changes] = {
    "Salmon and sea bass": {},
    "Unequal priors": {**_UNIT_PAIR, "class_priors": (0.8, 0.2), "step": "posteriors"},
    "Two thresholds": {**_UNIT_PAIR, "means": (0, 1), "sds": (1, 2)},
    "Asymmetric loss": {**_UNIT_PAIR, "loss": (0, 1, 5, 0), "step": "loss"},
    "Chow’s rule": {**_UNIT_PAIR, "step": "reject"},
    "Rejecting is too dear": {**_UNIT_PAIR, "step": "reject", "reject_cost": 0.6},
}


@dataclass(frozen=True, eq=False)
class Rule:
    thresholds: Floats
    decisions: Ints
    performance: Performance

    def decide(self, x: Floats) -> Ints:
        return self.decisions[np.searchsorted(self.thresholds, x)]


@dataclass(frozen=True, eq=False)
class Result:
    params: Params
    names: tuple[str, ...]
    sds: Floats
    classifier: BayesClassifier  # with the loss and the reject option that this step has
    rules: dict[str, Rule]  # those that this step compares; the step's own rule is last
    own: Rule
    window: Window
    x: Floats
    heights: Floats  # [n, K]: likelihoods in the step of that name, else times the priors
    posteriors: Floats
    trade_offs: dict[str, Floats]

    @property
    def rule(self) -> Rule:
        return [*self.rules.values()][-1]

    @property
    def avoidable_error(self) -> float:
        return max(0, self.own.performance.error_rate - self.rule.performance.error_rate)

    @property
    def probe(self) -> Floats:
        return np.array([self.params.probe])

    @property
    def log_likelihoods_at_probe(self) -> Floats:
        return np.array([each.logpdf(self.probe) for each in self.classifier.class_conditionals])

    @property
    def posteriors_at_probe(self) -> Floats:
        return self.classifier.predict_proba(self.probe)


def compute(params: Params, data: None = None, draft: bool = False) -> Result:
    size, step = len(params.means), params.step
    sds = np.array(params.sds or SDS[:size])
    classes: list[Density] = [
        Gaussian(mean, sd**2) if params.family == "gaussian" else Laplace(mean, sd / np.sqrt(2))
        for mean, sd in zip(params.means, sds, strict=True)
    ]
    usual_priors = np.array([6, 4, 3, 2][:size])
    has_loss = get_args(Step).index(step) >= get_args(Step).index("loss")
    plain = BayesClassifier(classes, usual_priors / usual_priors.sum())
    classifier = costs.with_costs(plain, params, may_reject=step == "reject", has_loss=has_loss)
    if step == "loss" and not params.loss:  # equal losses would show nothing new
        dearer = np.where(np.arange(size) == POSITIVE, _EXAMPLE_LOSS, 1)
        classifier = classifier.replace(loss=classifier.loss * dearer[:, None])

    def judged(thresholds: Floats, decisions: Ints) -> Rule:
        loss = classifier.decision_loss
        confusion = confusion_on_line(thresholds, decisions, classes, loss.shape[1])
        return Rule(thresholds, decisions, performance_of(confusion, classifier.class_priors, loss))

    def rule_of(**changes: Any) -> Rule:
        return judged(*classifier.replace(**changes).thresholds())

    order, rising = np.argsort(params.means, kind="stable"), np.sort(params.means)
    thresholds = np.array(params.thresholds or (rising[:-1] + 0.8 * np.diff(rising)).round(2))
    narrower = int(sds.argmin())  # of two classes, it lies between two thresholds
    has_two = len(thresholds) == size
    own = judged(thresholds, np.array([1 - narrower, narrower, 1 - narrower]) if has_two else order)
    if step == "priors":
        rules = {"priors alone": judged(np.zeros(0), np.array([classifier.class_priors.argmax()]))}
    elif step == "likelihoods":
        rules = {"ML": rule_of(class_priors=None)}
    elif step == "posteriors":
        rules = {"ML": rule_of(class_priors=None), "MAP": rule_of()}
    elif step == "loss":
        rules = {"MAP": rule_of(loss=None), "least risk": rule_of()}
    elif step == "reject":
        rules = {"must decide": rule_of(reject_cost=None), "Chow": rule_of()}
    else:
        rules = {YOURS: own, BAYES: rule_of()}

    zoom = window_of(params.zoom)
    left, right = zoom[:2] if zoom else (LEFT, RIGHT)
    jumps = np.concatenate([own.thresholds, *(rule.thresholds for rule in rules.values())])
    x = _nodes(left, right, np.array(params.means), sds, jumps, draft)
    heights = np.exp([each.logpdf(x[:, None]) for each in classes]).T
    heights = heights if step == "likelihoods" else heights * classifier.class_priors
    tallest = heights.max()
    if YOURS in rules:  # the missed classes' areas are stacked
        tallest = max(tallest, (heights.sum(axis=1) - heights.min(axis=1)).max())
    top = round_up(1.25 * max(tallest, 1e-9), (1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8))
    window = Window(left, right, 0, zoom.top if zoom and zoom.top > 0 else top)

    trade_offs = {}
    if step in ("reject", "roc"):
        curves = OperatingCurves(classifier, 150 if draft else 1200)
        trade_offs = {"best": curves.roc(POSITIVE) if step == "roc" else curves.error_reject()}
        if step == "roc" and size == 2:
            trade_offs["one threshold"] = curves.roc(POSITIVE, 1 if order[1] == POSITIVE else -1)
    posteriors = classifier.predict_proba(x[:, None])
    return Result(
        params,
        params.names,
        sds,
        classifier,
        rules,
        own,
        window,
        x,
        heights,
        posteriors,
        trade_offs,
    )


def _nodes(
    left: float, right: float, means: Floats, sds: Floats, jumps: Floats, draft: bool
) -> Floats:
    """Where the curves are evaluated: evenly, closely around each peak, and astride each jump."""
    peaks = means[:, None] + sds[:, None] * np.linspace(-4, 4, 33)
    evenly = np.linspace(left, right, 141 if draft else 561)
    nodes = np.concatenate([evenly, peaks.ravel(), jumps - 1e-9, jumps + 1e-9])
    return np.unique(nodes.clip(left, right))


def operating_point(result: Result, rule: Rule) -> Floats:
    """(false, true) positive rate."""
    alarms, priors = rule.performance.confusion[:, POSITIVE], result.classifier.class_priors
    others = np.delete(priors, POSITIVE)
    return np.array(
        [np.delete(alarms, POSITIVE) @ others / max(others.sum(), 1e-300), alarms[POSITIVE]]
    )


def _headline_numbers(result: Result) -> dict[str, float]:
    step, reached = result.params.step, result.rule.performance
    if step == "loss":
        return {
            "least_risk": reached.risk,
            "risk_of_map": result.rules["MAP"].performance.risk,
            "error_at_least_risk": reached.error_rate,
        }
    if step == "reject":
        return {
            "error_rate": reached.error_rate,
            "reject_rate": reached.reject_rate,
            "risk": reached.risk,
        }
    found = {"auc": area_under(result.trade_offs["best"])} if step == "roc" else {}
    for name, rule in result.rules.items():
        key = name.lower().replace(" ", "_")
        if step == "roc" and result.params.loss:
            found[f"risk_of_{key}"] = rule.performance.risk
        else:
            found[f"error_of_{key}"] = rule.performance.error_rate
    return found | ({"avoidable_error": result.avoidable_error} if step == "decision" else {})


def numbers(result: Result) -> dict[str, Any]:
    options = costs.decision_names(result.classifier, result.names)

    def described(rule: Rule) -> dict[str, Any]:
        decisions = [options[decision] for decision in rule.decisions]
        return {
            "thresholds": rule.thresholds,
            "decisions": decisions,
            **costs.performance_numbers(rule.performance),
        }

    summary = {
        **_headline_numbers(result),
        "posteriors_at_probe": result.posteriors_at_probe,
        **described(result.rule),
        "compared_with": {name: described(rule) for name, rule in [*result.rules.items()][:-1]},
    }
    if result.params.step == "roc":
        summary["operating_point"] = operating_point(result, result.rule)
    return summary | {
        "classes": result.names,
        "class_priors": result.classifier.class_priors,
        "probe_x": result.params.probe,
    }
