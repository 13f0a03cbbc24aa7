"""Current numbers in TeX. Users' text never goes into a formula."""

from collections.abc import Iterable

from chanviz.figures.text import from_log, number, percent
from chanviz.figures.theme import CLASS_COLOURS, bin_colours
from chanviz.maths.arrays import Floats

_MOST_ENTRIES = 6


def tex(text: str) -> str:
    """A number as `figures.text` writes it."""
    return "{" + text.replace(",", "{,}").replace("%", r"\%") + "}"


def in_class_colour(index: int, formula: str) -> str:
    return rf"\textcolor{{{CLASS_COLOURS[index]}}}{{{formula}}}"


def tex_vector(values: Iterable[float], digits: int = 3) -> str:
    """Each entry in its bin's colour; a long vector is cut short."""
    entries = [tex(number(value, digits)) for value in values]
    coloured = [
        rf"\textcolor{{{c}}}{e}" for c, e in zip(bin_colours(len(entries)), entries, strict=True)
    ]
    if len(coloured) > _MOST_ENTRIES:
        coloured = [*coloured[: _MOST_ENTRIES - 2], r"\dots", coloured[-1]]
    return "(" + r",\ ".join(coloured) + ")"


def aligned(lines: Iterable[str]) -> str:
    return r"\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}"


def quadratic(coefficients: Floats) -> str:
    """From the coefficients of x^2, xy, y^2, x, y and 1."""
    terms = [
        f"{'-' if value < 0 else '+'} {tex(number(abs(value), 4))}{power}"
        for value, power in zip(coefficients, ("x^2", "xy", "y^2", "x", "y", ""), strict=True)
        if value
    ]
    return " ".join(terms).removeprefix("+") or "0"


def bayes_rule_at(priors: Floats, log_likelihoods: Floats, posteriors: Floats) -> str:
    """The posterior of the most probable class."""
    winner = int(posteriors.argmax())
    products = [
        in_class_colour(k, rf"{tex(number(prior, 2))} \cdot {tex(from_log(log_likelihood, 2))}")
        for k, (prior, log_likelihood) in enumerate(zip(priors, log_likelihoods, strict=True))
    ]
    omega, posterior = in_class_colour(winner, rf"\omega_{winner + 1}"), percent(posteriors[winner])
    return aligned(
        [
            rf"P({omega} \mid x) &= \frac{{P({omega})\, p(x \mid {omega})}}"
            r"{\sum_k P(\omega_k)\, p(x \mid \omega_k)}",
            rf"&= \frac{{{products[winner]}}}{{{' + '.join(products)}}}",
            ("&" if posterior.startswith(">") else "&= ") + tex(posterior),
        ]
    )


def conditional_risks(loss: Floats, posteriors: Floats) -> str:
    """Each decision's expected loss; `loss` may have a last column for reject."""
    lines = []
    for decision, costs in enumerate(loss.T):
        risk = tex(number(float(costs @ posteriors)))
        if decision == len(loss):
            lines.append(rf"R(\text{{reject}} \mid x) &= {risk}")
            continue
        terms = [
            rf"{tex(number(cost))} \cdot {in_class_colour(k, tex(number(share, 2)))}"
            for k, (cost, share) in enumerate(zip(costs, posteriors, strict=True))
        ]
        omega = in_class_colour(decision, rf"\omega_{decision + 1}")
        lines.append(rf"R({omega} \mid x) &= {' + '.join(terms)} = {risk}")
    return aligned(lines)
