"""The first step, which every later one extends: the priors alone."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.stage import Grid, Headline, Stage
from chanviz.figures.marks import Figure
from chanviz.figures.theme import Theme
from chanviz.lessons.bayes_rule import controls, figures, formulas, model
from chanviz.lessons.bayes_rule.model import Rule
from chanviz.lessons.bayes_rule.params import Params
from chanviz.lessons.shared import costs, decision_formulas
from chanviz.maths.classifier.rule import BayesClassifier

_SPELT_OUT = {"ML": "no priors (ML)", "MAP": "with priors (MAP)"}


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
                f"error_of_{key_of(name)}",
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


def key_of(name: str) -> str:
    return name.lower().replace(" ", "_")
