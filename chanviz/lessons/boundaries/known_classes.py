"""Classes that are set by hand. They are the truth, so any rule's quality can be computed."""

from typing import Any

import numpy as np

from chanviz.cache import cached
from chanviz.engine.controls.stage import Headline
from chanviz.engine.names import named
from chanviz.engine.params import ParameterError
from chanviz.figures import plane
from chanviz.figures.marks import Trace, Window
from chanviz.figures.plane import KeyEntry
from chanviz.figures.text import number, percent
from chanviz.figures.theme import Theme
from chanviz.lessons.boundaries.axes import axes_of
from chanviz.lessons.boundaries.borders import Regions, border_curves, gaussians_of, regions_of
from chanviz.lessons.boundaries.handles import RINGS
from chanviz.lessons.boundaries.learning import SIZES, Learner, excess_risks, trained
from chanviz.lessons.boundaries.params import Params
from chanviz.lessons.shared import costs
from chanviz.maths.classifier.fitting import Covariance, Estimator
from chanviz.maths.classifier.performance import Performance
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.maths.densities import Density, Gaussian, ellipse
from chanviz.maths.mixture.model import Mixture

_MOST_VARIANCE_RATIO = 1e16
_LEAST_ERROR = "Fewest mistakes possible (Bayes error)"


def _require_like_variances(params: Params) -> None:
    logs = np.log([cov[::2] for _, cov, *_ in params.classes])
    if np.ptp(logs, axis=0).max() > np.log(_MOST_VARIANCE_RATIO):
        name = params.class_parameters[np.abs(logs).max(axis=1).argmax()][1]
        raise ParameterError(
            name,
            f"{name} must be in the same units as the other classes’: on one feature, variances "
            f"may differ by at most {number(_MOST_VARIANCE_RATIO)} times.",
        )


@cached(32)
def _truth(
    classes: tuple[tuple[tuple[float, ...], ...], ...], given: costs.Costs
) -> BayesClassifier:
    """A class with a twin is an even mixture of its Gaussian and a copy there.

    Equal classes give the same object, by which the caches below know them.
    """
    densities: list[Density] = []
    for mean, cov, *twin in classes:
        parts = [Gaussian(centre, [cov[:2], cov[1:]]) for centre in (mean, *twin)]
        densities.append(Mixture([0.5, 0.5], parts) if twin else parts[0])
    return given.given_to(BayesClassifier(densities))


@cached(32)
def _assuming(truth: BayesClassifier, covariance: Covariance) -> BayesClassifier:
    return truth if covariance == "full" else truth.assuming(covariance)


@cached(64)
def _performance(rule: BayesClassifier, truth: BayesClassifier, draft: bool) -> Performance:
    return rule.performance(truth, draft=draft)


_trained, _regions = cached(32)(trained), cached(4)(regions_of)


class KnownClasses:
    """`classifier` is the rule whose regions are shaded. It makes the chosen assumption."""

    probe_label = "Decision at the probe"

    def __init__(self, params: Params, draft: bool) -> None:
        self.params, self.draft, self.covariance = params, draft, params.covariance
        _require_like_variances(params)
        self.truth = truth = _truth(params.classes, params.costs)
        self.estimator: Estimator | None = None
        self.classifier, self.judged = self._rules()
        self.best, self.achieved = (_performance(r, truth, draft) for r in (truth, self.judged))
        self.is_best, self.confusion = self.judged is truth, self.achieved.confusion
        self.names, self.axes = params.class_names, axes_of(params)
        self.axis_names = named(params.features, ["feature x", "feature y"])
        self.window, self.probe = self.axes.zoom, np.array(self.axes.probe)
        self.has_bounds = len(self.names) == 2 and params.n_components == 1
        self.notes: list[str] = []

    def _rules(self) -> tuple[BayesClassifier, BayesClassifier]:
        """The rule that is shaded, and the one that is judged."""
        rule = _assuming(self.truth, self.params.covariance)
        return rule, rule

    def regions(self, window: Window) -> Regions:
        return _regions(self.classifier, window, self.draft)

    def marks(self, window: Window, theme: Theme) -> tuple[list[Trace], list[KeyEntry]]:
        if self.is_best:
            return [], []
        rings = [ellipse(g.mean, g.cov, RINGS[-1]) for (g,) in gaussians_of(self.classifier)]
        key = plane.key_entry("– –", "as the rule assumes", theme.ink)
        return plane.dashed_ellipses("assumed", rings, "dash"), [key]

    def main_numbers(self) -> dict[str, Any]:
        params, main = self.params, {"error_rate": self.achieved.error_rate}
        if params.reject:
            main["reject_rate"] = self.achieved.reject_rate
        if params.has_costs:
            main["risk"] = self.achieved.risk
        if not self.is_best:  # without costs, the risk is the error rate
            main["bayes_risk" if params.has_costs else "bayes_error"] = self.best.risk
        return main

    def numbers(self) -> dict[str, Any]:
        bounds = {"bounds": self.truth.error_bounds()._asdict()} if self.has_bounds else {}
        return {**costs.performance_numbers(self.achieved), "bayes_risk": self.best.risk, **bounds}

    def headlines(self) -> list[Headline]:
        achieved, best, has_costs = self.achieved, self.best, self.params.has_costs
        rejected = f", rejecting {percent(achieved.reject_rate)}" if self.params.reject else ""
        title = _LEAST_ERROR if self.is_best and not has_costs else "Mistakes of this rule"
        error = Headline(title + rejected, costs.rate(achieved.error_rate))
        if has_costs:
            title = "Bayes risk" if self.is_best else f"Risk (the least is {number(best.risk)})"
            return [error, Headline(title, number(achieved.risk))]
        least = Headline(_LEAST_ERROR, costs.rate(best.error_rate))
        return [error] if self.is_best else [error, least]


class LearnedClasses(KnownClasses):
    """Bayes' regions are shaded, and the rule that is judged has learned from drawn points."""

    probe_label = "Bayes’ decision at the probe"

    def _rules(self) -> tuple[BayesClassifier, BayesClassifier]:
        params, truth = self.params, self.truth
        learner = Learner(params.covariance, params.estimator)
        self.estimator = None if params.covariance == "identity" else params.estimator
        self.training = _trained(truth, params.n_train, learner, seed=(params.seed, 0))
        excess = excess_risks(truth, learner, params.seed, draft=self.draft)
        self.curve = _performance(truth, truth, self.draft).risk + excess
        return truth, self.training.learned

    def marks(self, window: Window, theme: Theme) -> tuple[list[Trace], list[KeyEntry]]:
        rows, true, learned = self.training
        traces = plane.rows_by_class(rows, true, len(self.names))
        traces.append(plane.learned_borders(border_curves(learned, window, self.draft), theme))
        key = ("━", "Bayes", theme.ink), ("– –", "learned", theme.accent)
        return traces, [plane.key_entry(*entry) for entry in key]

    def numbers(self) -> dict[str, Any]:
        return {**super().numbers(), "learning_curve": np.column_stack([SIZES, self.curve[:, 1]])}
