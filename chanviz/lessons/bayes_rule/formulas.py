"""The lines of the bayes-rule lesson's own formulas."""

from collections.abc import Sequence

import numpy as np

from chanviz.engine.controls.formulas import in_class_colour, tex
from chanviz.figures.text import from_log, number
from chanviz.lessons.shared.decision_formulas import class_term, enough_digits, rounded_to
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.performance import Performance

_DENSITIES = {
    "gaussian": r"\frac{e^{-(x - \mu)^2 / 2\sigma^2}}{\sigma \sqrt{2\pi}}",
    "laplace": r"\frac{e^{-\sqrt{2}\, |x - \mu| / \sigma}}{\sigma \sqrt{2}}",
}


def error_sum(priors: Floats, reached: Performance) -> list[str]:
    missed = (reached.confusion * (1 - np.eye(*reached.confusion.shape))).sum(axis=1)
    digits = enough_digits(lambda n: number(sum(rounded_to(priors, n) * rounded_to(missed, n))))
    terms = [
        in_class_colour(k, rf"{tex(prior, digits)} \cdot {tex(share, digits)}")
        for k, (prior, share) in enumerate(zip(priors, missed, strict=True))
    ]
    first, *others = (" + ".join(terms[k : k + 2]) for k in range(0, len(terms), 2))
    return [
        r"&P(\text{error})",
        r"&= \sum\nolimits_k P(\omega_k)\, P(\text{missed} \mid \omega_k)",
        f"&= {first}",
        *(f"&{{}} + {row}" for row in others),
        f"&= {tex(reached.error_rate)}",
    ]


def likelihoods_at(x: str, family: str, log_likelihoods: Floats, names: Sequence[str]) -> list[str]:
    values = [in_class_colour(k, tex(from_log(value))) for k, value in enumerate(log_likelihoods)]
    return [
        rf"p(x \mid \text{{class}}) &= {_DENSITIES[family]}",
        *(rf"p({tex(x)} \mid {class_term(k, names)}) &= {each}" for k, each in enumerate(values)),
    ]


def detection_rates(false: float, true: float, detected: str) -> list[str]:
    """`detected` is the class's term."""
    return [
        rf"P(\text{{alarm}} \mid {detected}) &= {tex(true)}",
        rf"P(\text{{alarm}} \mid \text{{other}}) &= {tex(false)}",
    ]
