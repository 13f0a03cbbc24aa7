"""The Dirichlet lesson's formulas. They calculate with α as it is printed, so that they add up."""

from decimal import Decimal

import numpy as np
from scipy.special import gammaln

from chanviz.engine.controls.formulas import (
    Formula,
    adding_up,
    in_class_colour,
    tex,
    tex_vector,
    word,
)
from chanviz.figures.text import from_log, short_names
from chanviz.lessons.shared.belief import Update

_MOST_WRITTEN_OUT = 3  # bins that get a line or a factor each

_DENSITY = Formula(
    [
        r"\mathrm{Dir}(P \mid \alpha) &= \frac{\Gamma(\sum_n \alpha_n)}{\prod_n \Gamma(\alpha_n)}"
        r" \prod_n P_n^{\alpha_n - 1}"
    ],
    caption="The Dirichlet density. For a whole number k, Γ(k) = (k − 1)!",
)
_CONJUGACY = Formula(
    [
        r"p(P \mid c) &\propto \prod_n P_n^{c_n} \cdot \prod_n P_n^{\alpha_n - 1}",
        r"&= \prod_n P_n^{c_n + \alpha_n - 1}",
    ],
    caption="Conjugacy: likelihood times prior is a Dirichlet again.",
)


def formulas(update: Update, log_evidence: float) -> list[Formula]:
    counts = [Decimal(int(count)) for count in update.counts]
    alpha = [Decimal(f"{value:.3g}") for value in update.prior.alpha]
    sums = [count + value for count, value in zip(counts, alpha, strict=True)]
    if len(counts) <= _MOST_WRITTEN_OUT:
        names = short_names(update.names, 12) or [f"bin {n + 1}" for n in range(len(counts))]
        lines = [r"\text{belief} &= \mathrm{Dir}(c + \alpha)"]
        for index, (name, *terms) in enumerate(zip(names, counts, alpha, sums, strict=True)):
            addition = "{} + {} = {}".format(*map(_exact, terms))
            halves = word(f"{name}:"), rf"\;\, {addition}"
            lines.append(" & ".join(in_class_colour(index, half) for half in halves))
        meaning = "Counts c plus prior α give a Dirichlet distribution."
        rule = [Formula(lines, f"{meaning} An estimated share is its sum over their total.")]
    else:
        rule = [
            Formula(
                [r"&\text{belief} = \mathrm{Dir}(c + \alpha)", rf"&= \mathrm{{Dir}}{_vector(sums)}"]
            ),
            Formula([f"c &= {_vector(counts)}", rf"\alpha &= {_vector(alpha)}"]),
        ]
    mean = [
        r"\mathrm{E}[P] &= \frac{c + \alpha}{M + \sum_n \alpha_n}",
        f"&= {tex_vector(adding_up(update.posterior.mean, 3))}",
    ]
    evidence = [
        r"p(c) &= \frac{M!}{\prod_n c_n!} \, \frac{B(c + \alpha)}{B(\alpha)}",
        f"&= {tex(from_log(log_evidence))}",
    ]
    return [
        *rule,
        _DENSITY,
        _CONJUGACY,
        _posterior_density(sums, is_symmetric=len(set(alpha)) == 1),
        Formula(mean, caption="The posterior mean."),
        Formula(evidence, caption="The evidence."),
    ]


def _posterior_density(sums: list[Decimal], is_symmetric: bool) -> Formula:
    """Dir(c + α) written out, which is Felsberg's equation 6.10 with α summed over the bins."""
    total, alpha = (r"N \alpha", r"\alpha") if is_symmetric else (r"\sum_n \alpha_n", r"\alpha_n")
    below, powers = rf"\prod_n \Gamma(c_n + {alpha})", rf"\prod_n P_n^{{c_n + {alpha} - 1}}"
    lines = [rf"p(P \mid c) &= \frac{{\Gamma(M + {total})}}{{{below}}} {powers}"]
    if len(sums) <= _MOST_WRITTEN_OUT:
        below = " ".join(in_class_colour(n, rf"\Gamma({_exact(a)})") for n, a in enumerate(sums))
        powers = " ".join(
            in_class_colour(n, f"P_{n + 1}^{{{_exact(a - 1)}}}") for n, a in enumerate(sums)
        )
    exact = np.array(sums, dtype=float)
    factor = from_log(gammaln(exact.sum()) - gammaln(exact).sum())
    lines += [
        rf"&= \frac{{\Gamma({_exact(sum(sums, Decimal()))})}}{{{below}}} {powers}",
        rf"&= {tex(factor)} \, {powers}",
    ]
    return Formula(lines, caption="Equation 6.10 of Felsberg’s book, with α summed over the bins.")


def _written(value: Decimal) -> str:
    return f"{value.normalize():,f}".replace("-", "−")


def _exact(value: Decimal) -> str:
    return tex(_written(value))


def _vector(values: list[Decimal]) -> str:
    return tex_vector(map(_written, values))
