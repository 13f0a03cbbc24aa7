"""The segmentation lesson's formulas, with the numbers on show."""

import numpy as np

from chanviz.engine.controls.formulas import Formula, in_class_colour, tex
from chanviz.figures.text import fixed, percent
from chanviz.lessons.segmentation.model import Model
from chanviz.maths.arrays import UNPAINTED
from chanviz.maths.discrete_gaussians import DiscreteGaussians
from chanviz.maths.segmentation.methods import dice


def method_formulas(model: Model) -> list[Formula]:
    fitted = model.result.model
    if fitted.method == "otsu":
        ratio = r"\frac{\sum_k w_k (\mu_k - \mu)^2}{\sigma^2}"
        line = f"{ratio} &= {tex(model.result.explained, 4)}"
        return [Formula([line], "Variance between regions ÷ total variance")]
    lines, caption = [r"P(k \mid q) &\propto P(k)\, p(q \mid k)"], ""
    if fitted.method == "potts":
        lines[0] += r"\, e^{\beta\, n_k}"
        lines += [rf"\beta &= {tex(fixed(fitted.strength))}", r"n_k &= \text{ neighbours in } k"]
        if fitted.aversions is not None:
            caption = "Less a cost for rare borders"
    return [Formula(lines, caption), *_at_probe(model)]


def _at_probe(model: Model) -> list[Formula]:
    probe, alone, lines = model.probe, model.posterior_alone, []
    if probe is None or alone is None:
        return []
    for k, prior in enumerate(model.result.model.priors):
        product = rf"k = {k}: \; {tex(prior, 2)} \cdot {tex(probe.likelihoods[k], 2)}"
        lines.append(rf"{in_class_colour(k, product)} &\to {tex(percent(alone[k]))}")
    found = [Formula(lines, "At the probe, by its level alone")]
    best = int(probe.posterior.argmax())
    if abs(alone[best] - probe.posterior[best]) > 5e-4:
        line = rf"{in_class_colour(best, f'k = {best}')} &\to {tex(percent(probe.posterior[best]))}"
        strokes = model.result.strokes
        is_painted = strokes is not None and strokes[model.site] != UNPAINTED
        found.append(Formula([line], "As painted" if is_painted else "With neighbours"))
    return found


def gain_formula(model: Model) -> Formula:
    gain, (row, column) = model.result.model.gain, model.site
    lines = [r"q(r) &= g(r) \,/\, b(r)"]
    if model.probe:
        level = float(model.subject.grey.grey[row, column])
        factor = gain.at(np.array([row]), np.array([column])).item() if gain else 1
        quotient = rf"{tex(level, 4)} \,/\, {tex(factor, 4)} = {tex(level / factor, 4)}"
        lines.append(rf"q(\text{{probe}}) &= {quotient}")
    return Formula(lines)


def dice_formulas(model: Model) -> list[Formula]:
    both, true, decided = (
        rf"\left| \text{{{name}}} \right|" for name in ("true ∩ decided", "true", "decided")
    )
    rule = rf"\text{{Dice}} &= \frac{{2\,{both}}}{{{true} + {decided}}}"
    found = [Formula([rule])]
    if model.is_scored:
        counts = model.result.confusion
        for k, score in enumerate(dice(counts)):
            sizes = [tex(f"{n:,}") for n in (counts[k, k], counts[k].sum(), counts[:, k].sum())]
            fraction = r"\frac{{2 \cdot {}}}{{{} + {}}}".format(*sizes)
            name = in_class_colour(k, rf"\text{{Dice}}_{k}")
            found.append(Formula([f"{name} &= {fraction} = {score:.3f}"]))
    return found


def combination_formula(fit: DiscreteGaussians) -> Formula:
    lines = []
    for k in range(fit.n_dominant):
        weight, mean, sd = (tex(each[k]) for each in (fit.weights, fit.means, fit.sds))
        mode = in_class_colour(k, rf"{weight}\,\psi(q \mid \mu = {mean},\, \sigma = {sd})")
        lines.append(f"&+ {mode}" if k else f"P(q) &= {mode}")
    rest = fit.weights[fit.n_dominant :]
    for sign, weights in (("+", rest[rest > 0]), ("-", -rest[rest < 0])):
        if len(weights):
            lines.append(rf"&{sign} {tex(weights.sum())}\,(\text{{a mixture of {len(weights)}}})")
    return Formula(lines)
