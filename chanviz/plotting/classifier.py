"""A Bayes classifier, as the lessons on Bayes' rule and on boundaries draw one."""

import numpy as np

from chanviz.figures.marks import Figure, Window, round_up
from chanviz.figures.theme import TWELVE_COLOURS, Theme
from chanviz.lessons.bayes_rule.curve_figures import densities_figure, threshold_marks
from chanviz.lessons.bayes_rule.model import Curves, best_rule
from chanviz.lessons.boundaries.borders import regions_of
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.plotting.densities import extent_of, in_plane, levels_for
from chanviz.plotting.parts import require_at_most

_TITLE = "Which class wins where"


def draw(rule: BayesClassifier, theme: Theme) -> Figure:
    require_at_most(2, rule.n_features, "features", ", so fit a classifier to two of them")
    require_at_most(len(TWELVE_COLOURS), rule.n_classes, "classes")
    names = [each if isinstance(each, str) else f"class {each}" for each in rule.labels.tolist()]
    axis_names = list(map(str, rule.feature_names))
    if rule.n_features == 1:
        return _on_line(rule, names, axis_names[0] if axis_names else "x", theme)
    classes = rule.class_conditionals
    window = Window(*extent_of(classes).ravel().tolist())
    regions = regions_of(rule, window, draft=False)
    return in_plane(_TITLE, classes, names, axis_names or ["x₁", "x₂"], regions, window, theme)


def _on_line(rule: BayesClassifier, names: list[str], axis_name: str, theme: Theme) -> Figure:
    x, best = levels_for(rule.class_conditionals), best_rule(rule)
    heights = np.exp(rule.log_joint(x))
    curves = Curves(
        x=x,
        heights=heights,
        posteriors=rule.predict_proba(x),
        window=Window(x[0], x[-1], 0, round_up(1.25 * heights.max(), (1, 1.2, 1.6, 2, 3, 4, 6, 8))),
        names=tuple(names),
        axis_name=axis_name,
        rule_titles={},
    )
    key = "grey: reject" if rule.n_classes in best.decisions else ""
    return densities_figure(
        curves,
        {"decision": best},
        theme,
        under=threshold_marks(best, curves, theme),
        means=x[heights.argmax(axis=0)],
        probes=[],
        texts=(_TITLE, "p(x | class) P(class)", key),
    )
