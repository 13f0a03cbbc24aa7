"""The lines of formulas that the lessons on decisions work out at their probe."""

from collections.abc import Sequence

from chanviz.engine.controls.formulas import in_class_colour, tex
from chanviz.figures.text import from_log, indexed, percent, shortened
from chanviz.maths.arrays import Floats


def class_symbols(names: Sequence[str]) -> str:
    """The caption that says which class each symbol stands for."""
    return "; ".join(f"{indexed('ω', k)} is {shortened(name, 60)}" for k, name in enumerate(names))


def bayes_rule_at(priors: Floats, log_likelihoods: Floats, posteriors: Floats) -> list[str]:
    """The posterior of the most probable class."""
    winner = int(posteriors.argmax())
    products = [
        in_class_colour(k, rf"{tex(prior, 2)} \cdot {tex(from_log(log_likelihood, 2))}")
        for k, (prior, log_likelihood) in enumerate(zip(priors, log_likelihoods, strict=True))
    ]
    omega, posterior = in_class_colour(winner, rf"\omega_{winner + 1}"), percent(posteriors[winner])
    return [
        rf"P({omega} \mid x) &= \frac{{P({omega})\, p(x \mid {omega})}}"
        r"{\sum_k P(\omega_k)\, p(x \mid \omega_k)}",
        rf"&= \frac{{{products[winner]}}}{{{' + '.join(products)}}}",
        f"&> {tex(posterior[2:])}" if posterior.startswith(">") else f"&= {tex(posterior)}",
    ]


def conditional_risks(loss: Floats, posteriors: Floats) -> list[str]:
    """Each decision's expected loss; `loss` may have a last column for reject."""
    shares = [in_class_colour(k, tex(share, 2)) for k, share in enumerate(posteriors)]
    risks, lines = posteriors @ loss, []
    for k in range(len(loss)):
        terms = [
            rf"{tex(cost)} \cdot {share}" for cost, share in zip(loss[:, k], shares, strict=True)
        ]
        omega = in_class_colour(k, rf"\omega_{k + 1}")
        lines.append(rf"R({omega} \mid x) &= {' + '.join(terms)} = {tex(risks[k])}")
    return lines + [rf"R(\text{{reject}} \mid x) &= {tex(risk)}" for risk in risks[len(loss) :]]
