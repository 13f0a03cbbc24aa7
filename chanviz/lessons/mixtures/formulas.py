"""A mixture written out with its present numbers."""

from collections.abc import Sequence

import numpy as np

from chanviz.engine.controls.formulas import Formula, coloured, in_class_colour, tex, word
from chanviz.figures.text import fixed, short_names
from chanviz.maths.arrays import Floats
from chanviz.maths.densities import Density, Laplace
from chanviz.maths.mixture.model import Mixture

EM_STEP = (
    r"r_k(x) &= w_k\, p_k(x) \,/\, p(x)",
    r"w_k^{\text{next}} &= \frac{1}{n} \sum_i r_k(x_i)",
)


def in_words(weights: Floats, names: Sequence[str]) -> Formula:
    first, *others = (
        in_class_colour(k, rf"{tex(fixed(weights[k]))} \times \text{{heap}}_{{{word(name)}}}")
        for k, name in enumerate(short_names(names, 16))
    )
    lines = [r"\text{mixture} &= \text{sum of share} \times \text{heap}", f"&= {first}"]
    caption = (
        "Each group is a smooth heap of points. A step refits it to the points that it claims."
    )
    return Formula([*lines, *(f"&{{}} + {term}" for term in others)], caption)


def mixture_formula(x: str, mixture: Mixture, colours: Sequence[str], caption: str) -> Formula:
    """The density of the variable `x`, with a term on each line so that it fits a phone."""
    first, *others = (
        coloured(colours[k], rf"{tex(fixed(weight))}\,{_density(mixture.components[k], k)}")
        for k, weight in enumerate(mixture.weights)
    )
    in_symbols = rf"p({x}) &= \sum\nolimits_k w_k\, p_k({x})"
    return Formula([in_symbols, f"&= {first}", *(f"&{{}} + {term}" for term in others)], caption)


def _density(component: Density, index: int) -> str:
    mean, variance = ", ".join(map(tex, component.mean)), component.cov[0, 0]
    if component.n_features > 2:
        return rf"\mathcal{{N}}(\mu_{index + 1}, \Sigma_{index + 1})"
    if component.n_features > 1:
        return rf"\mathcal{{N}}(({mean}), \Sigma_{index + 1})"
    if isinstance(component, Laplace):
        return rf"\mathcal{{L}}({mean}, {tex(np.sqrt(variance / 2))})"
    return rf"\mathcal{{N}}({mean}, {tex(np.sqrt(variance))}^2)"
