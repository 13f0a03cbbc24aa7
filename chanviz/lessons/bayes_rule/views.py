"""The steps of the bayes-rule lesson. Each compares some rules, and shows them in its own way."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from chanviz.cache import lazy
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.stage import Grid, Handle, Headline, Slider, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import View
from chanviz.figures.decisions import likelihoods_figure, probe_figure
from chanviz.figures.marks import Figure, Trace
from chanviz.figures.matrix import confusion_figure
from chanviz.figures.moving_axes import held
from chanviz.figures.text import number, percent, short_names
from chanviz.figures.theme import CLASS_COLOURS, Theme
from chanviz.lessons.bayes_rule import controls, curve_figures, figures, formulas, model
from chanviz.lessons.bayes_rule.model import OWN, POSITIVE, TITLES, Curves, Rule, best_rule
from chanviz.lessons.bayes_rule.params import Params
from chanviz.lessons.shared import costs, decision_formulas
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.operating_curves import OperatingCurves, area_under
from chanviz.maths.classifier.rule import BayesClassifier

_BAYES = "Bayes"
_SPELT_OUT = {"ML": "no priors (ML)", "MAP": "with priors (MAP)"}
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
    main_panels: tuple[str, ...] = ("priors", "catch")

    def __init__(self, params: Params, draft: bool) -> None:
        self.params, self.names, self.draft = params, params.names_in_use, draft
        self.axis, self.probe = params.axis_in_use, params.probe_in_use
        given = costs.Costs(params.priors_in_use, params.loss)
        self.classifier = self._adapted(given.given_to(BayesClassifier(model.classes_of(params))))
        self.priors = self.classifier.class_priors
        self.own = model.own_rule(params, self.classifier)
        self.posteriors = self.classifier.predict_proba(self.probe)
        self.log_likelihoods = np.array(
            [each.logpdf(self.probe) for each in self.classifier.class_conditionals]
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
            Measure(
                f"error_of_{_key(name)}",
                f"Error: {_SPELT_OUT.get(name, name)}",
                rule.performance.error_rate,
            )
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
            "probe_x": self.probe,
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        return {
            "priors": figures.priors_figure(self.names, self.priors, theme),
            "catch": figures.catch_figure(
                self.names, self.priors, theme, is_fish=self.params.is_about_fish
            ),
        }

    def _headlines(self) -> list[Headline]:
        return [Headline(each.label, each.as_text(each.value)) for each in self._measures()]

    def stage(self) -> Stage:
        sliders, names = costs.prior_sliders(self.priors, self.names), self.names
        entry_names: dict[str, list[Sequence[str]]] = {
            "posteriors_at_probe": [names],
            "class_priors": [names],
            "confusion": [names, [*names, "reject"]],
        }
        shapes = [controls.density_sliders(self.params, index) for index in range(len(names))]
        return Stage(
            grid=Grid(["priors catch"], [1, 1.3], [1]),
            headlines=self._headlines(),
            handles=controls.prior_handles(sliders),
            sliders=sliders,
            entry_names=entry_names if self.params.names else {},
            sweep_sliders=[*chain(*zip(*shapes, strict=True)), controls.probe_slider(self.params)],
            in_use={"thresholds": (), "variances": (), "axis": ()},
        )

    def toolbar(self) -> Toolbar:
        boxes = costs.loss_boxes(self.params, self.classifier.loss, self.names)
        return Toolbar(settings=boxes if self.has_loss else [])

    def formulas(self) -> list[Formula]:
        return self._with_symbols(formulas.error_sum(self.priors, self.rule.performance))

    def _with_symbols(self, lines: list[str]) -> list[Formula]:
        return [Formula(lines, decision_formulas.class_symbols(self.names))]


class Likelihoods(Priors):
    """`lower` is the figure under the densities, if any, and `side` the one under the priors."""

    title, lower, side = "Likelihoods", "densities", "probe"
    main_panels: tuple[str, ...] = ("densities",)
    heading, y_title, key = "Each class’s density: its likelihood", "p(x | class)", ""
    rule_titles = TITLES
    has_probe, decision = True, "Without priors, the decision"
    best_rules: Sequence[tuple[str, str]] = (("ML", "class_priors"),)  # and what each ignores

    def _compared(self) -> dict[str, Rule]:
        return {name: best_rule(self.classifier, ignored) for name, ignored in self.best_rules}

    def _heights(self, likelihoods: Floats) -> Floats:
        return likelihoods

    def _tallest(self, heights: Floats) -> float:
        return heights.max()

    @lazy
    def curves(self) -> Curves:
        return self._curves_between(*(self.params.zoom[:2] or self.axis))

    def _curves_between(self, left: float, right: float) -> Curves:
        x = model.nodes_of(self.params, [self.own, *self.rules.values()], left, right, self.draft)
        logs = [each.logpdf(x[:, None]) for each in self.classifier.class_conditionals]
        heights = self._heights(np.exp(logs).T)
        return Curves(
            x=x,
            heights=heights,
            posteriors=self.classifier.predict_proba(x[:, None]),
            window=model.window_for(self.params, left, right, self._tallest(heights)),
            names=self.names,
            axis_name=self.params.axis_name,
            rule_titles=self.rule_titles,
        )

    def _marks(self, curves: Curves, theme: Theme) -> list[Trace]:
        return curve_figures.probe_marks(self.probe, self.axis.text(self.probe), curves, theme)

    def _panels(self, curves: Curves, theme: Theme) -> dict[str, Figure]:
        return {"probe": likelihoods_figure(self.names, self.log_likelihoods, theme)}

    def figures(self, theme: Theme) -> dict[str, Figure]:
        window = held(self.curves.window, "densities", theme, is_rescaled=False)
        is_wider = window[:2] != self.curves.window[:2]
        curves = self._curves_between(*window[:2]) if is_wider else self.curves
        curves = replace(curves, window=window)
        return {
            "densities": curve_figures.densities_figure(
                curves,
                self.rules,
                theme,
                under=self._marks(curves, theme),
                means=np.array(self.params.means),
                probes=[self.probe] if self.has_probe else [],
                texts=(self.heading, self.y_title, self.key),
            ),
            "priors": figures.priors_figure(self.names, self.priors, theme),
            **self._panels(curves, theme),
        }

    def _handles(self, shapes: list[Handle], y: float) -> list[Handle]:
        return [controls.level_handle("probe", controls.probe_slider(self.params), y), *shapes]

    def _sliders(self, priors: list[Slider]) -> list[Slider]:
        if not self.has_loss:
            return priors
        losses = costs.loss_sliders(self.classifier.loss, self.names)
        return losses + priors if len(priors) == 2 else losses

    def _notes(self) -> list[str]:
        window, thresholds = self.curves.window, self.rule.thresholds
        is_inside = (window.left <= thresholds) & (thresholds <= window.right)
        inside, outside = (
            ", ".join(map(self.axis.text, thresholds[k])) for k in (is_inside, ~is_inside)
        )
        changes = f"changes at {inside}" if inside else "is the same all along the axis"
        note = f"{self.decision} {changes}"
        return [f"{note}. Beyond the axis it changes at {outside}." if outside else f"{note}."]

    def _hover(self, x: float, _: float) -> str:
        return f"x = {self.axis.text(x)}\n{costs.posteriors_text(self.classifier, self.names, x)}"

    def stage(self) -> Stage:
        first, params, curves = super().stage(), self.params, self.curves
        shapes = [
            handle
            for index in range(len(self.names))
            for handle in controls.density_handles(params, index, curves, self.own.thresholds)
        ]
        areas = ["densities priors", f"densities {self.side}", f"{self.lower} {self.side}"]
        return replace(
            first,
            grid=Grid(areas, [2, 1], [1.1, 0.75, 1.05]),
            smaller_grids=[Grid([f"densities {self.side}"], [1.4, 1], [1])],
            handles=[*self._handles(shapes, 0.85 * curves.window.top), *first.handles],
            sliders=self._sliders([*first.sliders]),
            notes=self._notes(),
            hovers={"densities": self._hover},
            zooms={"densities": "zoom"},
        )

    def formulas(self) -> list[Formula]:
        x, family = self.axis.text(self.probe), self.params.family
        return [Formula(formulas.likelihoods_at(x, family, self.log_likelihoods, self.names))]


class Weighted(Likelihoods):
    """What the steps share that weight each density by its prior."""

    heading, y_title = "Each class’s density, times its prior", "p(x | class) P(class)"
    decision = "The best decision"

    def _heights(self, likelihoods: Floats) -> Floats:
        return likelihoods * self.priors

    def _confusion(self, name: str, theme: Theme) -> Figure:
        title = f"{TITLES.get(name, name).capitalize()}: true (row), decided"
        confusion = self.rules[name].performance.confusion
        return confusion_figure(confusion, self.names, theme, title=title)

    def _operating_curves(self) -> OperatingCurves:
        return OperatingCurves(self.classifier, 150 if self.draft else 1200)


class Posteriors(Weighted):
    title, lower, main_panels = "Posteriors", "posteriors", ("densities", "posteriors")
    best_rules = (*Likelihoods.best_rules, ("MAP", ""))

    def numbers(self) -> dict[str, Any]:
        return {"posteriors_at_probe": self.posteriors, **super().numbers()}

    def _headlines(self) -> list[Headline]:
        shares = zip(short_names(self.names, 20), self.posteriors, CLASS_COLOURS, strict=False)
        return [
            *(Headline(f"Chance of {name}", percent(p), colour) for name, p, colour in shares),
            *(replace(each, panel="priors") for each in super()._headlines()),
        ]

    def _panels(self, curves: Curves, theme: Theme) -> dict[str, Figure]:
        at_probe = self.priors, self.log_likelihoods, self.posteriors
        return {
            "posteriors": curve_figures.posteriors_figure(
                curves, self.rule, self.probe, self.posteriors, theme
            ),
            "probe": probe_figure(self.names, *at_probe, distances=None, theme=theme),
        }

    def formulas(self) -> list[Formula]:
        at_probe = self.priors, self.log_likelihoods, self.posteriors
        lines = decision_formulas.bayes_rule_at(*at_probe, self.names)
        where = f"At the probe, x = {self.axis.text(self.probe)}"
        return [Formula(lines, f"{where}: {decision_formulas.BAYES_IN_WORDS}.")]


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
            Measure(f"risk_of_{_key(name)}", f"Risk: {name}", rule.performance.risk, number)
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


STEPS: dict[str, type[Priors]] = {
    step.title.lower(): step
    for step in (Priors, Likelihoods, Posteriors, Decision, Loss, Reject, Roc)
}


def compute(params: Params, _: Dataset | None, draft: bool) -> View:
    return STEPS[params.step](params, draft)


def _key(name: str) -> str:
    return name.lower().replace(" ", "_")
