"""The classes' discriminants, the equation of their boundary, and bounds on the Bayes error."""

from collections.abc import Sequence

import numpy as np

from chanviz.engine.controls.formulas import Formula, in_class_colour, tex
from chanviz.figures.text import shortened
from chanviz.lessons.boundaries.borders import as_priors_alone
from chanviz.lessons.shared.costs import rate
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.boundary import Conic, discriminant_coefficients
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.maths.densities import Gaussian


def discriminants(
    classifier: BayesClassifier, conic: Conic, *, pair: Sequence[int], names: Sequence[str]
) -> Formula:
    """`conic` is the curve on which the classes `pair` tie."""
    plain = as_priors_alone(classifier)
    classes = zip(classifier.class_conditionals, (plain or classifier).class_priors, strict=True)
    symbols = [in_class_colour(k, f"g_{k + 1}") for k in range(len(names))]
    lines = [
        f"{symbols[k]} &= {_quadratic(discriminant_coefficients(each, np.log(prior)))}"
        for k, (each, prior) in enumerate(classes)
        if isinstance(each, Gaussian) and prior > 0
    ]
    lines.append(
        f"{symbols[pair[0]]} - {symbols[pair[1]]} &= {_quadratic(conic.coefficients())} = 0"
    )
    one, other = (shortened(names[k], 60) for k in pair)
    is_folded = plain and not np.array_equal(plain.loss, classifier.loss)
    folded = ", with the cost of a miss folded into the prior" if is_folded else ""
    moved = "" if plain else " This loss or reject option moves the decisions’ borders off it."
    return Formula(
        lines,
        f"Each class’s discriminant g is the logarithm of its prior times its likelihood{folded}. "
        f"The two that lead at the probe, {one} and {other}, tie on this curve, of the kind "
        f"“{conic.kind()}”.{moved}",
    )


def _quadratic(coefficients: Floats) -> str:
    """From the coefficients of x^2, xy, y^2, x, y and 1."""
    terms = [
        f"{'-' if value < 0 else '+'} {tex(abs(value), 4)}{power}"
        for value, power in zip(coefficients, ("x^2", "xy", "y^2", "x", "y", ""), strict=True)
        if value
    ]
    return " ".join(terms).removeprefix("+") or "0"


def error_bounds(truth: BayesClassifier) -> Formula:
    bounds = truth.error_bounds()
    chernoff, bhattacharyya = tex(rate(bounds.chernoff)), tex(rate(bounds.bhattacharyya))
    return Formula(
        [rf"\text{{Bayes error}} &\le {chernoff} \le {bhattacharyya}"],
        "Chernoff’s bound and then Bhattacharyya’s. Neither needs an integral.",
    )
