"""The steps that judge a rule: by its error, by its risk, with rejection, and on the ROC."""

from dataclasses import replace
from typing import Any

import numpy as np

from chanviz.cache import lazy
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.stage import Handle, Slider, Stage
from chanviz.figures.marks import Figure, Trace
from chanviz.figures.text import number
from chanviz.figures.theme import Theme
from chanviz.lessons.bayes_rule import controls, curve_figures, figures, formulas
from chanviz.lessons.bayes_rule.model import OWN, POSITIVE, TITLES, Curves, Rule, best_rule
from chanviz.lessons.bayes_rule.views.densities import Weighted
from chanviz.lessons.bayes_rule.views.priors import Measure, Priors, key_of
from chanviz.lessons.shared import costs, decision_formulas
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.operating_curves import area_under
from chanviz.maths.classifier.rule import BayesClassifier

_BAYES = "Bayes"
_EXAMPLE_LOSS = 5


class Decision(Weighted):
    title, lower, side = "Decision", "error", "confusion"
    key, has_probe = "shaded: errors; hatched: avoidable; ┊ Bayes", False

    def _compared(self) -> dict[str, Rule]:
        return {OWN: self.own, _BAYES: best_rule(self.classifier)}

    def _measures(self) -> list[Measure]:
        avoidable = max(0, self.own.performance.error_rate - self.rule.performance.error_rate)
        return [*super()._measures(), Measure("avoidable_error", "Avoidable", avoidable)]

    def _tallest(self, heights: Floats) -> float:
        """The missed classes' areas are stacked."""
        return max(heights.max(), (heights.sum(axis=1) - heights.min(axis=1)).max())

    def _marks(self, curves: Curves, theme: Theme) -> list[Trace]:
        return curve_figures.error_marks(self.own, self.rule, curves, theme)

    def _panels(self, curves: Curves, theme: Theme) -> dict[str, Figure]:
        return {
            "error": curve_figures.error_figure(curves, self.rules, theme),
            "confusion": self._confusion(OWN, theme),
        }

    def _handles(self, shapes: list[Handle], y: float) -> list[Handle]:
        thresholds = [
            controls.level_handle(f"threshold-{k}", each, y)
            for k, each in enumerate(
                controls.threshold_sliders(self.params, self.own.thresholds), 1
            )
        ]
        return thresholds + shapes

    def stage(self) -> Stage:
        own = self.own.thresholds
        buttons = [controls.threshold_button(self.params, own)] if len(self.names) == 2 else []
        stage = super().stage()
        swept = [*controls.threshold_sliders(self.params, own), *stage.sweep_sliders]
        return replace(stage, buttons=buttons, sweep_sliders=swept)

    def formulas(self) -> list[Formula]:
        return self._with_symbols(formulas.error_sum(self.priors, self.own.performance))


class Loss(Weighted):
    title, lower, side, has_loss = "Loss", "risks", "confusion", True
    main_panels = ("densities", "risks")
    rule_titles = TITLES | {"MAP": "least error"}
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
            Measure("risk_of_map", "Risk if losses are ignored", unaware.risk, number),
            Measure("error_at_least_risk", "Error at the least risk", best.error_rate),
        ]

    def _panels(self, curves: Curves, theme: Theme) -> dict[str, Figure]:
        return {
            "risks": curve_figures.risks_figure(curves, self.classifier, self.rule, theme),
            "confusion": self._confusion(self.rule_name, theme),
        }

    def _notes(self) -> list[str]:
        note = "These losses are an example. Set your own, and the later steps use them too."
        return super()._notes() if self.params.loss else [*super()._notes(), note]

    def formulas(self) -> list[Formula]:
        loss = self.classifier.decision_loss
        return self._with_symbols(decision_formulas.conditional_risks(loss, self.posteriors))


class Reject(Weighted):
    title, lower, side, has_loss = "Reject", "risks", "error-reject", True
    main_panels = ("densities", "risks")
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
            "risks": curve_figures.risks_figure(curves, self.classifier, self.rule, theme),
            "error-reject": figures.reject_figure(self.trade_off, self.rule.performance, theme),
        }

    def _sliders(self, priors: list[Slider]) -> list[Slider]:
        return [costs.reject_slider(self.params, self.classifier.loss), *priors]

    def formulas(self) -> list[Formula]:
        loss = self.classifier.decision_loss
        return self._with_symbols(decision_formulas.conditional_risks(loss, self.posteriors))


class Roc(Decision):
    title, lower, side, has_loss = "ROC", "densities", "roc", True
    main_panels = ("densities", "roc")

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
            Measure(f"risk_of_{key_of(name)}", f"Risk: {name}", rule.performance.risk, number)
            for name, rule in self.rules.items()
        ]
        compared = risks if self.params.loss else Priors._measures(self)
        return [Measure("auc", "Area under the ROC curve", area, "{:.3f}".format), *compared]

    def _details(self) -> dict[str, Any]:
        return {**super()._details(), "operating_point": self.rule.operating_point(self.priors)}

    def _panels(self, curves: Curves, theme: Theme) -> dict[str, Figure]:
        marked = {name: self.rules[name].operating_point(self.priors) for name in (_BAYES, OWN)}
        return {"roc": figures.roc_figure(self.trade_offs, marked, self.names, theme=theme)}

    def formulas(self) -> list[Formula]:
        detected = decision_formulas.class_term(POSITIVE, self.names)
        false, true = self.own.operating_point(self.priors)
        lines = formulas.detection_rates(false, true, detected)
        return [Formula(lines, f"An alarm: your rule says {self.names[POSITIVE]}")]
