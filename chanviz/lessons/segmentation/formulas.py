"""The segmentation lesson's formulas, with the numbers on show."""

import numpy as np

from chanviz.engine.controls.formulas import Formula, in_class_colour, tex, word
from chanviz.figures.text import fixed, number, percent, short_names
from chanviz.lessons.segmentation.model import Model
from chanviz.lessons.segmentation.params import WITH_NEIGHBOURS
from chanviz.lessons.shared.grey_image import Frame
from chanviz.maths.arrays import UNPAINTED
from chanviz.maths.discrete_gaussians import DiscreteGaussians
from chanviz.maths.segmentation.methods import dice

_MOST_LINES = 4  # of regions, in the main formula


def method_formulas(model: Model) -> list[Formula]:
    fitted = model.result.model
    if fitted.method == "otsu":
        ratio = r"\frac{\sum_k w_k (\mu_k - \mu)^2}{\sigma^2}"
        line = f"{ratio} &= {tex(model.result.explained, 4)}"
        return [_intervals(model), Formula([line], "Variance between regions ÷ total variance")]
    rule, probe, alone = (
        r"P(k \mid q) &\propto P(k)\, p(q \mid k)",
        model.probe,
        model.posterior_alone,
    )
    others, seen = [], "level"
    if fitted.method == "texture":
        rule, seen = r"P(k \mid f) &\propto P(k)\, L_k(f)", "features"
        score = r"L_k(f) &= p(q \mid k)\, p(f \mid k)"
        others.append(Formula([score], "The level q alone, times all features f together"))
    if is_potts := fitted.method in WITH_NEIGHBOURS:
        rule += r"\, e^{\beta\, n_k}"
        lines = [rf"\beta &= {tex(fixed(fitted.strength))}", r"n_k &= \text{ neighbours in } k"]
        caption = "" if fitted.aversions is None else "Less a cost for rare borders"
        others.append(Formula(lines, caption))
    if probe is None or alone is None:
        return [Formula([rule], "Bayes’ rule at each pixel"), *others]

    names, shown = _region_words(model), np.sort(np.argsort(-probe.posterior)[:_MOST_LINES])
    products = [
        _line(k, names[k], rf"{tex(prior, 2)} \cdot {tex(probe.likelihoods[k], 2)}", alone[k])
        for k, prior in enumerate(fitted.priors)
    ]
    strokes = model.result.strokes
    is_painted = strokes is not None and strokes[model.site] != UNPAINTED
    if not (is_potts or is_painted):
        return [Formula([rule, *(products[k] for k in shown)], "Bayes’ rule at the probe")]
    shifts = [_line(k, names[k], tex(percent(alone[k])), probe.posterior[k]) for k in shown]
    caption = f"At the probe: by its {seen} → {'as painted' if is_painted else 'with neighbours'}"
    by_level = Formula(products, f"At the probe, by its {seen} alone")
    return [Formula([rule, *shifts], caption), by_level, *others]


def separation_formula(name: str, share: float) -> Formula:
    between, within = r"\sigma^2_\text{between}", r"\sigma^2_\text{within}"
    line = rf"\frac{{{between}}}{{{between} + {within}}} &= {tex(percent(share))}"
    return Formula([line], f"{name}: how much of its variance lies between the painted regions")


def _region_words(model: Model) -> list[str]:
    given = model.given_names(model.result)
    names = short_names(model.names_of(model.result), 12)
    return [word(name) if given[k] else f"k = {k}" for k, name in enumerate(names)]


def _line(region: int, name: str, start: str, chance: float) -> str:
    end = rf": \; {start} \to {tex(percent(chance))}"
    return f"{in_class_colour(region, name)} &{in_class_colour(region, end)}"


def _intervals(model: Model) -> Formula:
    """The levels that each region takes."""
    assert model.result.model.rule
    cuts, lines = [tex(number(cut, 5)) for cut in model.result.model.rule.thresholds], []
    for k, name in enumerate(_region_words(model)):
        below = rf"{cuts[k - 1]} \lt " if k else ""
        above = rf" \le {cuts[k]}" if k < len(cuts) else ""
        levels = in_class_colour(k, rf": \; {below}q{above}")
        lines.append(f"{in_class_colour(k, name)} &{levels}")
    return Formula(lines, "A pixel’s grey level q decides its region")


def gain_formula(model: Model) -> Formula:
    gain, (row, column) = model.result.model.gain, model.site
    lines = [r"q(r) &= g(r) \,/\, b(r)"]
    if model.probe:
        level = float(model.subject.grey.grey[row, column])
        pixel = Frame(row, row + 1, column, column + 1)
        factor = model.subject.gain_over(gain, pixel).item() if gain else 1
        quotient = rf"{tex(level, 4)} \,/\, {tex(factor, 4)} \approx {tex(level / factor, 4)}"
        lines.append(rf"q(\text{{probe}}) &= {quotient}")
    return Formula(lines, "Each level g is divided by the lighting b at its place r")


def dice_formulas(model: Model) -> list[Formula]:
    both, true, decided = (
        rf"\left| \text{{{name}}} \right|" for name in ("true ∩ decided", "true", "decided")
    )
    rule = rf"\text{{Dice}} &= \frac{{2\,{both}}}{{{true} + {decided}}}"
    caption = "Twice the overlap, over the two sizes"
    if not model.is_scored:
        return [Formula([rule], caption)]
    counts, scores, sums = model.result.confusion, [], []
    for k, (score, name) in enumerate(
        zip(dice(counts), short_names(model.true_names, 12), strict=True)
    ):
        sizes = [tex(f"{n:,}") for n in (counts[k, k], counts[k].sum(), counts[:, k].sum())]
        fraction = r"\frac{{2 \cdot {}}}{{{} + {}}}".format(*sizes)
        scores.append(
            f"{in_class_colour(k, word(name))} &= {in_class_colour(k, tex(fixed(score, 3)))}"
        )
        sums.append(
            Formula(
                [f"{fraction} &= {in_class_colour(k, tex(fixed(score, 3)))}"], f"Dice of {name}"
            )
        )
    return [Formula([rule, *scores[:_MOST_LINES]], caption), *sums]


def combination_formula(fit: DiscreteGaussians) -> Formula:
    lines = []
    for k in range(fit.n_dominant):
        weight, mean, sd = (tex(each[k]) for each in (fit.weights, fit.means, fit.sds))
        mode = in_class_colour(k, rf"{weight}\,\psi(q \mid {mean};\, {sd})")
        lines.append(f"&+ {mode}" if k else f"P(q) &= {mode}")
    rest = fit.weights[fit.n_dominant :]
    for sign, weights in (("+", rest[rest > 0]), ("-", -rest[rest < 0])):
        if len(weights):
            lines.append(rf"&{sign} {tex(weights.sum())}\,(\text{{a mixture of {len(weights)}}})")
    return Formula(lines, "A sum of bells ψ(q | mean; sd)")
