"""The steps that draw each class’s density: likelihoods, and then posteriors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from chanviz.cache import lazy
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.stage import Grid, Handle, Headline, Slider, Stage
from chanviz.figures.decisions import likelihoods_figure, probe_figure
from chanviz.figures.marks import Figure, Trace
from chanviz.figures.matrix import confusion_figure
from chanviz.figures.moving_axes import held
from chanviz.figures.text import percent, short_names
from chanviz.figures.theme import CLASS_COLOURS, Theme
from chanviz.lessons.bayes_rule import controls, curve_figures, figures, formulas, model
from chanviz.lessons.bayes_rule.model import TITLES, Curves, Rule, best_rule
from chanviz.lessons.bayes_rule.views.priors import Priors
from chanviz.lessons.shared import costs, decision_formulas
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.operating_curves import OperatingCurves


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
