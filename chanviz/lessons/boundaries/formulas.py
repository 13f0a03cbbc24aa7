"""The discriminants multiplied out, the boundary's equation, risks, and bounds on the error."""

from collections.abc import Sequence

import numpy as np

from chanviz.engine.controls.formulas import Formula, coloured, tex, word
from chanviz.figures.text import short_names, shortened
from chanviz.figures.theme import decision_colours
from chanviz.lessons.boundaries.borders import as_priors_alone
from chanviz.lessons.boundaries.ladder import terms_at
from chanviz.lessons.shared.costs import rate
from chanviz.lessons.shared.decision_formulas import in_class_colour
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.boundary import Conic, discriminant_coefficients
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.maths.densities import Gaussian


def least_risks(risks: Floats, options: Sequence[str], n_classes: int) -> Formula:
    """The two best of the `options`, which may end with reject."""
    colours, short = decision_colours(n_classes), short_names(options, 12)
    lines = [r"R_a &= {\textstyle\sum_k} \lambda(a \mid \omega_k)\, P(\omega_k \mid x)"]
    for index in np.argsort(risks, kind="stable")[:2]:
        symbol, risk = f"R_{{{word(short[index])}}}", tex(risks[index])
        lines.append(f"{coloured(colours[index], symbol)} &= {coloured(colours[index], risk)}")
    return Formula(lines, "At the probe x, the least expected loss R wins. λ is a decision’s loss.")


def discriminants(
    rule: BayesClassifier,
    rung: str,
    conic: Conic,
    *,
    pair: Sequence[int],
    names: Sequence[str],
    features: Sequence[str],
) -> Formula:
    """`conic` is the curve on which the classes `pair` tie."""
    plain, centre = as_priors_alone(rule), conic.one.mean
    classes = zip(rule.class_conditionals, (plain or rule).class_priors, strict=True)
    left_out = rule.log_joint(centre)[pair[0]] - sum(terms_at(rule, rung, pair[0], centre))
    symbols = [in_class_colour(k, f"g_{{{word(n)}}}") for k, n in enumerate(short_names(names, 9))]
    lines = []
    for symbol, (each, prior) in zip(symbols, classes, strict=True):
        if isinstance(each, Gaussian) and prior > 0:
            coefficients = discriminant_coefficients(each, np.log(prior) - left_out)
            lines += _quadratic(symbol, coefficients, each.mean)
    lines.append(f"0 &= {symbols[pair[0]]} - {symbols[pair[1]]}")
    lines += _quadratic("", conic.coefficients(), centre)
    one, other = (shortened(names[k], 60) for k in pair)
    x, y = (shortened(name, 60) for name in features)
    is_folded = plain and not np.array_equal(plain.loss, rule.loss)
    folded = ", with the cost of a miss folded into the prior" if is_folded else ""
    moved = "" if plain else " This loss or reject option moves the decisions’ borders off it."
    return Formula(
        lines,
        f"The scores of the shaded rule, multiplied out{folded}. Here x is {x} and y is {y}. "
        f"The two that lead at the probe, {one} and {other}, tie on this curve, of the kind "
        f"“{conic.kind()}”.{moved}",
    )


def _quadratic(symbol: str, coefficients: Floats, near: Floats) -> list[str]:
    """From the coefficients of x^2, xy, y^2, x, y and 1, two on a line, which a phone can show.

    Far from the origin, large terms cancel. So they get the digits that the sum needs `near` there.
    """
    x, y = near
    largest = np.abs(coefficients * [x * x, x * y, y * y, x, y, 1]).max()
    digits = int(np.clip(3 + np.log10(max(largest, 1)), 4, 12))
    terms = [
        f"{'-' if value < 0 else '+'} {tex(abs(value), digits)}{power}"
        for value, power in zip(coefficients, ("x^2", "xy", "y^2", "x", "y", ""), strict=True)
        if value
    ]
    first, *rest = [" ".join(terms[k : k + 2]) for k in range(0, len(terms), 2)] or ["0"]
    return [f"{symbol} &= {first.removeprefix('+')}", *(rf"&\quad {part}" for part in rest)]


def error_bounds(truth: BayesClassifier) -> Formula:
    bounds = truth.error_bounds()
    chernoff, bhattacharyya = tex(rate(bounds.chernoff)), tex(rate(bounds.bhattacharyya))
    return Formula(
        [rf"\text{{Bayes error}} &\le {chernoff} \le {bhattacharyya}"],
        "Chernoff’s bound and then Bhattacharyya’s. Neither needs an integral.",
    )
