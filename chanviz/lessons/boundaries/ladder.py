"""The discriminant in symbols, simpler under each assumption about the covariances."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chanviz.engine.controls.formulas import Formula, tex, word
from chanviz.figures.text import number, short_names
from chanviz.lessons.shared.decision_formulas import in_class_colour
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.maths.densities import Gaussian


class Rung(NamedTuple):
    """The score g is `fit` plus any terms for the class's size and its prior."""

    title: str
    meaning: str
    fit: str
    size: str = ""
    prior: str = r"+ \ln P_k"


_HALF = r"-\tfrac{1}{2}"
RUNGS = {
    "mixture": Rung(
        "Mixtures", "being likely at the probe x, and common", r"\ln p(x \mid \omega_k)"
    ),
    "full": Rung(
        "Full",
        "being near the probe x, compact and common",
        _HALF + r"(x - \mu_k)^\top \Sigma_k^{-1} (x - \mu_k)",
        r"- \tfrac{1}{2} \ln {\lvert \Sigma_k \rvert}",
    ),
    "shared": Rung(
        "Shared",
        "being near the probe x, and common",
        _HALF + r"(x - \mu_k)^\top \Sigma^{-1} (x - \mu_k)",
    ),
    "diagonal": Rung(
        "Diagonal",
        "being near the probe x on each axis, compact and common",
        _HALF + r"{\textstyle\sum_i} (x_i - \mu_{ki})^2 / \sigma_{ki}^2",
        r"- {\textstyle\sum_i} \ln \sigma_{ki}",
    ),
    "identity": Rung(
        "Identity", "being near the probe x", _HALF + r"{\lVert x - \mu_k \rVert}^2", prior=""
    ),
    "standardised": Rung(
        "Identity",
        "being near the probe x, in standard deviations",
        _HALF + r"{\textstyle\sum_i} (x_i - \mu_{ki})^2 / \sigma_i^2",
        prior="",
    ),
}


def rung_of(rule: BayesClassifier, covariance: str) -> str:
    is_gaussian = all(isinstance(each, Gaussian) for each in rule.class_conditionals)
    return covariance if is_gaussian else "mixture"


def terms_at(rule: BayesClassifier, rung: str, index: int, x: Floats) -> list[float]:
    """The values of the rung's terms, for one class whose prior is above 0."""
    density, form = rule.class_conditionals[index], RUNGS[rung]
    if isinstance(density, Gaussian) and rung != "mixture":
        terms = [-(float(density.mahalanobis(x)) ** 2) / 2]
    else:
        terms = [float(density.logpdf(x))]
    if form.size:
        terms.append(-np.linalg.slogdet(density.cov)[1] / 2)
    if form.prior:
        terms.append(np.log(rule.class_priors[index]))
    return terms


def scores(
    rule: BayesClassifier, rung: str, names: Sequence[str], probe: Floats, most: int
) -> Formula:
    """The rung's form, and its numbers for the `most` classes that lead at the probe."""
    form, short = RUNGS[rung], short_names(names, 9)
    lines = [f"g_k &= {form.fit}"]
    if form.prior:
        lines.append(rf"&\quad {form.size} {form.prior}")
    for index in np.argsort(-rule.log_joint(probe), kind="stable")[:most].tolist():
        if rule.class_priors[index] > 0:
            # The phantom gives every name a descender's depth, so that the last line is not cut.
            symbol = in_class_colour(index, rf"g_{{{word(short[index])}\vphantom{{p}}}}")
            total = _sum_of(terms_at(rule, rung, index, probe))
            lines.append(f"{symbol} &= {in_class_colour(index, total)}")
    return Formula(
        lines, f"Each class gets a score g for {form.meaning}. The highest wins, even below 0."
    )


def _sum_of(terms: Sequence[float]) -> str:
    """The largest term takes up the rounding, so that the printed numbers add up."""
    largest = int(np.abs(terms).argmax())
    size = max(abs(terms[largest]), abs(sum(terms)), 1)
    decimals = 2 - int(np.log10(size))
    total, *shown = (round(value, decimals) for value in (sum(terms), *terms))
    shown[largest] = round(total - (sum(shown) - shown[largest]), decimals)

    def text(value: float) -> str:
        is_plain = decimals >= 0
        return tex(f"{value:z.{decimals}f}".replace("-", "−") if is_plain else number(value, 4))

    later = "".join(f" {'-' if value < 0 else '+'} {text(abs(value))}" for value in shown[1:])
    return f"{text(shown[0])}{later} = {text(total)}" if later else text(total)


def ladder(present: str, is_table: bool) -> Formula:
    """All the rungs, with the present one marked."""
    rungs = ["full", "shared", "diagonal", "standardised" if is_table else "identity"]
    lines = []
    for rung in ["mixture", *rungs] if present == "mixture" else rungs:
        form = RUNGS[rung]
        title = rf"\text{{{form.title}:}}"
        if rung == present:
            title = rf"\blacktriangleright \textbf{{{form.title}:}}"
        lines.append(rf"{title} &\quad {form.fit}")
        if form.prior:
            lines.append(rf"&\qquad\quad {form.size} {form.prior}")
    return Formula(
        lines,
        "The score g of class k, its discriminant, under each assumption; ▶ marks the one in use. "
        "μ is a centre, Σ a covariance, σ a standard deviation and P a prior. A term that is the "
        "same for all classes is left out. With the identity, only the Euclidean distance remains.",
    )
