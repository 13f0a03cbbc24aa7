"""The lines of formulas that the lessons on decisions work out at their probe."""

from collections.abc import Callable, Sequence

import numpy as np

from chanviz.engine.controls.formulas import coloured, tex, word
from chanviz.figures.text import from_log, indexed, number, percent, short_names
from chanviz.figures.theme import TWELVE_COLOURS
from chanviz.maths.arrays import Floats
from chanviz.maths.bayes import bayes_rule

BAYES_IN_WORDS = "prior times likelihood, divided by the sum of these for all classes"

_LONGEST_NAME = 11
_MOST_TERMS = 6  # of a sum on one line


def in_class_colour(index: int, formula: str) -> str:
    return coloured(TWELVE_COLOURS[index], formula)


def class_symbols(names: Sequence[str]) -> str:
    """The caption that says which class each symbol stands for."""
    return "; ".join(
        f"{indexed('ω', k)} is {name}" for k, name in enumerate(short_names(names, 60))
    )


def class_term(index: int, names: Sequence[str] = ()) -> str:
    """A class in its colour: by name, or without `names` by its symbol."""
    term = word(short_names(names, _LONGEST_NAME)[index]) if names else rf"\omega_{index + 1}"
    return in_class_colour(index, term)


def rounded_to(values: Floats, digits: int) -> Floats:
    """The values that `number` shows."""
    return np.array([float(f"{value:.{digits}g}") for value in values])


def enough_digits(result: Callable[[int], object]) -> int:
    """The fewest digits, from three, with which a reader gets the same result as with all."""
    exact = result(15)
    return next((digits for digits in range(3, 6) if result(digits) == exact), 6)


def _rounded_logs(logs: Floats, digits: int) -> Floats:
    """The logarithms of the values that `from_log` shows."""
    powers = np.floor(np.where(np.isfinite(logs), logs, 0) / np.log(10)) * np.log(10)
    with np.errstate(divide="ignore"):
        return powers + np.log(rounded_to(np.exp((logs - powers).clip(max=3)), digits))


def bayes_rule_at(
    priors: Floats, log_likelihoods: Floats, posteriors: Floats, names: Sequence[str]
) -> list[str]:
    """The posterior of the most probable class. More than two products are multiplied out."""
    winner = int(posteriors.argmax())
    with np.errstate(divide="ignore"):
        factors = np.array([np.log(priors), log_likelihoods])
    terms = factors if len(priors) == 2 else factors.sum(axis=0, keepdims=True)

    def result(digits: int) -> str:
        log_joint = np.sum([_rounded_logs(row, digits) for row in terms], axis=0)
        return percent(bayes_rule(log_joint)[0][winner])

    digits = enough_digits(result)

    def product(rows: Floats, k: int) -> str:
        return in_class_colour(
            k, r" \cdot ".join(tex(from_log(each, digits)) for each in rows[:, k])
        )

    leading = np.sort(np.argsort(-posteriors, kind="stable")[:_MOST_TERMS]).tolist()
    total = " + ".join(product(terms, k) for k in leading)
    if len(leading) < len(priors):
        total += r" + \cdots"
    name, posterior = class_term(winner, names), percent(posteriors[winner])
    outcome = f"> {tex(posterior[2:])}" if posterior.startswith(">") else f"= {tex(posterior)}"
    return [
        rf"&P({name} \mid x)",
        rf"&= \frac{{P({name})\, p(x \mid {name})}}{{p(x)}}",
        rf"&= \frac{{{product(terms, winner)}}}{{{total}}}",
        f"&{outcome}",
    ]


def conditional_risks(loss: Floats, posteriors: Floats) -> list[str]:
    """Each decision's expected loss; `loss` may have a last column for reject.

    With more than two classes there is room to work out only the least.
    """
    digits = enough_digits(lambda n: [*map(number, rounded_to(posteriors, n) @ loss)])
    shares = [in_class_colour(k, tex(share, digits)) for k, share in enumerate(posteriors)]
    risks = posteriors @ loss
    lines = [r"R(a \mid x) &= \sum\nolimits_k \lambda(a \mid \omega_k)\, P(\omega_k \mid x)"]
    for k in range(len(loss)):
        if len(loss) > 2 and k != risks[: len(loss)].argmin():
            lines.append(rf"R({class_term(k)} \mid x) &= {tex(risks[k])}")
            continue
        costs = zip(loss[:, k], shares, strict=True)
        terms = [rf"{tex(cost, 6)} \cdot {share}" for cost, share in costs if cost]
        rows = [" + ".join(terms[first : first + 2]) for first in range(0, len(terms), 2)] or ["0"]
        lines += [
            rf"R({class_term(k)} \mid x) &= {rows[0]}",
            *(f"&{{}} + {row}" for row in rows[1:]),
        ]
        if len(terms) > 1:  # the side column has no room for the result beside a sum
            lines.append("&")
        lines[-1] += f" = {tex(risks[k])}"
    return lines + [rf"R(\text{{reject}} \mid x) &= {tex(risk)}" for risk in risks[len(loss) :]]
