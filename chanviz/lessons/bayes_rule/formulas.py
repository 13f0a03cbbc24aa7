"""The lines of the bayes-rule lesson's own formulas."""

import numpy as np

from chanviz.engine.controls.formulas import in_class_colour, tex
from chanviz.figures.text import from_log
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.performance import Performance


def error_sum(priors: Floats, reached: Performance) -> list[str]:
    terms = [
        in_class_colour(k, rf"{tex(prior)} \cdot {tex(max(0, 1 - right))}")
        for k, (prior, right) in enumerate(zip(priors, np.diag(reached.confusion), strict=True))
    ]
    return [
        r"P(\text{error}) &= \sum\nolimits_k P(\omega_k)\, P(\text{missed} \mid \omega_k)",
        f"&= {' + '.join(terms)}",
        f"&= {tex(reached.error_rate)}",
    ]


def likelihoods_at(x: float, log_likelihoods: Floats) -> list[str]:
    return [
        rf"p({tex(x, 6)} \mid \omega_{k + 1}) &= {in_class_colour(k, tex(from_log(value)))}"
        for k, value in enumerate(log_likelihoods)
    ]


def detection_rates(false: float, true: float) -> list[str]:
    detect = r"P(\text{you say } \omega_2 \mid "
    return [
        rf"{detect}\omega_2) &= {tex(true)}",
        rf"{detect}\text{{not }} \omega_2) &= {tex(false)}",
    ]
