"""The steps of the bayes-rule lesson. Each compares some rules, and shows them in its own way."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from chanviz.cache import lazy
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.sliders import setter
from chanviz.engine.controls.stage import Grid, Handle, Headline, Slider, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import View
from chanviz.figures.decisions import likelihoods_figure, probe_figure
from chanviz.figures.marks import Figure, Trace
from chanviz.figures.matrix import confusion_figure
from chanviz.figures.moving_axes import held
from chanviz.figures.text import number
from chanviz.figures.theme import Theme
from chanviz.lessons.bayes_rule import controls, curve_figures, figures, formulas, model
from chanviz.lessons.bayes_rule.model import POSITIVE, Curves, Rule, best_rule
from chanviz.lessons.bayes_rule.params import Params
from chanviz.lessons.shared import costs, decision_formulas
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.operating_curves import OperatingCurves, area_under
from chanviz.maths.classifier.rule import BayesClassifier

_YOURS, _BAYES = "your rule", "Bayes"
_EXAMPLE_LOSS = 5


class Measure(NamedTuple):
    """A headline number, with its key in `numbers()`."""

    key: str
    label: str
    value: float
    as_text: Callable[[float], str] = costs.rate


class Priors:
    """The first step. Each later one extends the step that it builds on."""

    title, has_loss = "Priors", False

    def __init__(self, params: Params, draft: bool) -> None:
        self.params, self.names, self.draft = params, params.names, draft
        given = costs.Costs(params.priors_in_use, params.loss)
        self.classifier = self._adapted(given.given_to(BayesClassifier(model.classes_of(params))))
        self.priors, probe = self.classifier.class_priors, np.array([params.probe])
        self.own = model.own_rule(params, self.classifier)
        self.posteriors = self.classifier.predict_proba(probe)
        self.log_likelihoods = np.array(
            [each.logpdf(probe) for each in self.classifier.class_conditionals]
        )
        self.rules = self._compared()
        *_, (self.rule_name, self.rule) = self.rules.items()

    def _adapted(self, classifier: BayesClassifier) -> BayesClassifier:
        """With the loss and the reject option that this step has."""
        return classifier if self.has_loss else classifier.replace(loss=None)

    def _compared(self) -> dict[str, Rule]:
        """The step's own rule is last."""
        commonest = np.array([self.priors.argmax()])
        return {"priors alone": Rule(self.classifier, np.zeros(0), commonest)}

    def _measures(self) -> list[Measure]:
        return [
            Measure(f"error_of_{_key(name)}", f"Error: {name}", rule.performance.error_rate)
            for name, rule in self.rules.items()
        ]

    def _details(self) -> dict[str, Any]:
        options = costs.decision_names(self.classifier, self.names)
        described = {
            name: {
                "thresholds": rule.thresholds,
                "decisions": [options[decision] for decision in rule.decisions],
                **costs.performance_numbers(rule.performance),
            }
            for name, rule in self.rules.items()
        }
        return {**described.pop(self.rule_name), "compared_with": described}

    def numbers(self) -> dict[str, Any]:
        return {
            **{each.key: each.value for each in self._measures()},
            "posteriors_at_probe": self.posteriors,
            **self._details(),
            "classes": self.names,
            "class_priors": self.priors,
            "probe_x": self.params.probe,
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        return {
            "priors": figures.priors_figure(self.names, self.priors, theme),
            "catch": figures.catch_figure(
                self.names, self.priors, theme, is_fish=self.params.is_about_fish
            ),
        }

    def stage(self) -> Stage:
        sliders = costs.prior_sliders(self.priors, self.names)
        return Stage(
            grid=Grid(["priors catch"], [1, 1.3], [1]),
            headlines=[Headline(each.label, each.as_text(each.value)) for each in self._measures()],
            handles=controls.prior_handles(sliders),
            sliders=sliders,
        )

    def toolbar(self) -> Toolbar:
        boxes = costs.loss_boxes(self.params, self.classifier.loss, self.names)
        return Toolbar(settings=boxes if self.has_loss else [])

    def _lines(self) -> list[str]:
        return formulas.error_sum(self.priors, self.rule.performance)

    def formulas(self) -> list[Formula]:
        return [Formula(self._lines(), decision_formulas.class_symbols(self.names))]


class Likelihoods(Priors):
    """`lower` is the figure under the densities, if any, and `side` the one under the priors."""

    title, lower, side = "Likelihoods", "densities", "probe"
    heading, y_title, key = "Likelihoods", "p(x | ω)", ""
    best_rules: Sequence[tuple[str, str]] = (("ML", "class_priors"),)  # and what each ignores

    def _compared(self) -> dict[str, Rule]:
        return {name: best_rule(self.classifier, ignored) for name, ignored in self.best_rules}

    def _heights(self, likelihoods: Floats) -> Floats:
        return likelihoods

    def _tallest(self, heights: Floats) -> float:
        return heights.max()

    @lazy
    def curves(self) -> Curves:
        x = model.nodes_of(self.params, [self.own, *self.rules.values()], self.draft)
        logs = [each.logpdf(x[:, None]) for each in self.classifier.class_conditionals]
        heights = self._heights(np.exp(logs).T)
        return Curves(
            x=x,
            heights=heights,
            posteriors=self.classifier.predict_proba(x[:, None]),
            window=model.window_for(self.params, self._tallest(heights)),
            names=self.names,
            axis_name=self.params.axis_name,
        )

    def _marks(self, curves: Curves, theme: Theme) -> list[Trace]:
        return curve_figures.probe_marks(self.params.probe, curves, theme)

    def _panels(self, curves: Curves, theme: Theme) -> dict[str, Figure]:
        return {"probe": likelihoods_figure(self.names, self.log_likelihoods, theme)}

    def figures(self, theme: Theme) -> dict[str, Figure]:
        window = held(self.curves.window, "densities", theme, is_rescaled=False)
        curves = replace(self.curves, window=window)
        return {
            "densities": curve_figures.densities_figure(
                curves,
                self.rules,
                theme,
                under=self._marks(curves, theme),
                means=np.array(self.params.means),
                texts=(self.heading, self.y_title, self.key),
            ),
            "priors": figures.priors_figure(self.names, self.priors, theme),
            **self._panels(curves, theme),
        }

    def _handles(self, shapes: list[Handle], y: float) -> list[Handle]:
        x = self.params.probe
        probe = controls.level_handle("probe", "The probe", x=x, y=y, move=setter("probe"))
        return [*shapes, probe]

    def _sliders(self, priors: list[Slider]) -> list[Slider]:
        if not self.has_loss:
            return priors
        losses = costs.loss_sliders(self.classifier.loss, self.names)
        return losses + priors if len(priors) == 2 else losses

    def _notes(self) -> list[str]:
        window, thresholds = self.curves.window, self.rule.thresholds
        is_inside = (window.left <= thresholds) & (thresholds <= window.right)
        inside, outside = (", ".join(map(number, thresholds[k])) for k in (is_inside, ~is_inside))
        if outside:
            inside = f"{inside or 'none in view'}. Out of view: {outside}"
        return [f"Thresholds, {self.rule_name}: {inside or 'none'}."]

    def _hover(self, x: float, _: float) -> str:
        return f"x = {x:.2f}\n{costs.posteriors_text(self.classifier, self.names, x)}"

    def stage(self) -> Stage:
        first, params, curves = super().stage(), self.params, self.curves
        shapes = [
            handle
            for index in range(len(self.names))
            for handle in controls.density_handles(params, index, curves, self.own.thresholds)
        ]
        areas = ["densities priors", f"densities {self.side}", f"{self.lower} {self.side}"]
        return Stage(
            grid=Grid(areas, [2.2, 1], [1.1, 0.75, 1.05]),
            headlines=first.headlines,
            handles=[*self._handles(shapes, 0.85 * curves.window.top), *first.handles],
            sliders=self._sliders([*first.sliders]),
            notes=self._notes(),
            hovers={"densities": self._hover},
            zooms={"densities": "zoom"},
            in_use={"sds": params.sds_in_use, "thresholds": ()},
        )

    def _lines(self) -> list[str]:
        return formulas.likelihoods_at(self.params.probe, self.log_likelihoods)


class Posteriors(Likelihoods):
    title, lower = "Posteriors", "posteriors"
    heading, y_title = "Likelihoods times priors", "p(x | ω) P(ω)"
    best_rules = (*Likelihoods.best_rules, ("MAP", ""))

    def _heights(self, likelihoods: Floats) -> Floats:
        return likelihoods * self.priors

    def _panels(self, curves: Curves, theme: Theme) -> dict[str, Figure]:
        at_probe = self.priors, self.log_likelihoods, self.posteriors
        return {
            "posteriors": curve_figures.posteriors_figure(curves, self.params.probe, theme),
            "probe": probe_figure(self.names, *at_probe, distances=None, theme=theme),
        }

    def _lines(self) -> list[str]:
        return decision_formulas.bayes_rule_at(self.priors, self.log_likelihoods, self.posteriors)

    def _confusion(self, name: str, theme: Theme) -> Figure:
        title = f"{name.capitalize()}: true class (row), decided"
        confusion = self.rules[name].performance.confusion
        return confusion_figure(confusion, self.names, theme, title=title)

    def _operating_curves(self) -> OperatingCurves:
        return OperatingCurves(self.classifier, 150 if self.draft else 1200)


class Decision(Posteriors):
    title, lower, side = "Decision", "error", "confusion"
    key = "shaded: mistakes; hatched: avoidable"

    def _compared(self) -> dict[str, Rule]:
        return {_YOURS: self.own, _BAYES: best_rule(self.classifier)}

    def _measures(self) -> list[Measure]:
        avoidable = max(0, self.own.performance.error_rate - self.rule.performance.error_rate)
        return [*super()._measures(), Measure("avoidable_error", "Avoidable", avoidable)]

    def _tallest(self, heights: Floats) -> float:
        """The missed classes' areas are stacked."""
        return max(heights.max(), (heights.sum(axis=1) - heights.min(axis=1)).max())

    def _marks(self, curves: Curves, theme: Theme) -> list[Trace]:
        return curve_figures.error_marks(self.own, curves, theme)

    def _panels(self, curves: Curves, theme: Theme) -> dict[str, Figure]:
        return {
            "error": curve_figures.error_figure(curves, self.rules, theme),
            "confusion": self._confusion(_YOURS, theme),
        }

    def _handles(self, shapes: list[Handle], y: float) -> list[Handle]:
        thresholds = [
            controls.level_handle(f"threshold-{k}", each.label, x=each.value, y=y, move=each.move)
            for k, each in enumerate(controls.threshold_sliders(self.own.thresholds), start=1)
        ]
        return thresholds + shapes

    def stage(self) -> Stage:
        own = self.own.thresholds
        buttons = [controls.threshold_button(self.params, own)] if len(self.names) == 2 else []
        return replace(
            super().stage(), buttons=buttons, sweep_sliders=controls.threshold_sliders(own)
        )

    def _lines(self) -> list[str]:
        return formulas.error_sum(self.priors, self.own.performance)


class Loss(Posteriors):
    title, lower, side, has_loss = "Loss", "risks", "confusion", True
    best_rules = (("MAP", "loss"), ("least risk", ""))

    def _adapted(self, classifier: BayesClassifier) -> BayesClassifier:
        """Equal losses would show nothing new."""
        dearer = np.where(np.arange(classifier.n_classes) == POSITIVE, _EXAMPLE_LOSS, 1)
        example = classifier.loss * dearer[:, None]
        return classifier if self.params.loss else classifier.replace(loss=example)

    def _measures(self) -> list[Measure]:
        unaware, best = (rule.performance for rule in self.rules.values())
        return [
            Measure("least_risk", "Least risk", best.risk, number),
            Measure("risk_of_map", "Risk of MAP, which ignores losses", unaware.risk, number),
            Measure("error_at_least_risk", "Error at the least risk", best.error_rate),
        ]

    def _panels(self, curves: Curves, theme: Theme) -> dict[str, Figure]:
        return {
            "risks": curve_figures.risks_figure(curves, self.classifier, theme),
            "confusion": self._confusion(self.rule_name, theme),
        }

    def _notes(self) -> list[str]:
        note = "These losses are an example. Set your own, and the later steps use them too."
        return super()._notes() if self.params.loss else [*super()._notes(), note]

    def _lines(self) -> list[str]:
        return decision_formulas.conditional_risks(self.classifier.decision_loss, self.posteriors)


class Reject(Posteriors):
    title, lower, side, has_loss = "Reject", "risks", "error-reject", True
    best_rules = (("must decide", "reject_cost"), ("Chow", ""))

    def _adapted(self, classifier: BayesClassifier) -> BayesClassifier:
        return classifier.replace(reject_cost=self.params.reject_cost)

    def _measures(self) -> list[Measure]:
        reached = self.rule.performance
        return [
            Measure("error_rate", "Error", reached.error_rate),
            Measure("reject_rate", "Rejected", reached.reject_rate),
            Measure("risk", "Risk", reached.risk, number),
        ]

    @lazy
    def trade_off(self) -> Floats:
        return self._operating_curves().error_reject()

    def _panels(self, curves: Curves, theme: Theme) -> dict[str, Figure]:
        return {
            "risks": curve_figures.risks_figure(curves, self.classifier, theme),
            "error-reject": figures.reject_figure(self.trade_off, self.rule.performance, theme),
        }

    def _sliders(self, priors: list[Slider]) -> list[Slider]:
        return [costs.reject_slider(self.params, self.classifier.loss), *priors]

    def _lines(self) -> list[str]:
        return decision_formulas.conditional_risks(self.classifier.decision_loss, self.posteriors)


class Roc(Decision):
    title, lower, side, has_loss = "ROC", "densities", "roc", True

    @lazy
    def trade_offs(self) -> dict[str, Floats]:
        curves, means = self._operating_curves(), self.params.means
        found = {"best": curves.roc(POSITIVE)}
        if len(means) == 2:
            found["one threshold"] = curves.roc(POSITIVE, 1 if means[POSITIVE] >= means[0] else -1)
        return found

    def _measures(self) -> list[Measure]:
        """With losses the Bayes rule has the least risk, not the least error."""
        area = area_under(self.trade_offs["best"])
        risks = [
            Measure(f"risk_of_{_key(name)}", f"Risk: {name}", rule.performance.risk, number)
            for name, rule in self.rules.items()
        ]
        compared = risks if self.params.loss else Priors._measures(self)
        return [Measure("auc", "Area under the ROC curve", area, "{:.3f}".format), *compared]

    def _details(self) -> dict[str, Any]:
        return {**super()._details(), "operating_point": self.rule.operating_point(self.priors)}

    def _panels(self, curves: Curves, theme: Theme) -> dict[str, Figure]:
        marked = {name: self.rules[name].operating_point(self.priors) for name in (_BAYES, _YOURS)}
        return {
            "roc": figures.roc_figure(self.trade_offs, marked, self.names[POSITIVE], theme=theme)
        }

    def _lines(self) -> list[str]:
        return formulas.detection_rates(*self.own.operating_point(self.priors))


STEPS: dict[str, type[Priors]] = {
    step.title.lower(): step
    for step in (Priors, Likelihoods, Posteriors, Decision, Loss, Reject, Roc)
}


def compute(params: Params, _: Dataset | None, draft: bool) -> View:
    return STEPS[params.step](params, draft)


def _key(name: str) -> str:
    return name.lower().replace(" ", "_")
