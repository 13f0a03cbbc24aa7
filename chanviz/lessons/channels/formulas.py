"""The formulas under each view of the channels lesson."""

from collections.abc import Mapping

import numpy as np

from chanviz.engine.controls.formulas import Formula, tex, tex_vector
from chanviz.figures.text import fixed
from chanviz.maths.arrays import Floats
from chanviz.maths.channels.basis import ChannelBasis

_SHAPES = {
    "rect": [r"K(u) &= 1 \text{ for } {|u|} < 1/2"],
    "linear": [r"K(u) &= 1 - {|u|} \text{ for } {|u|} < 1"],
    "cos2": [r"K(u) &= \tfrac{2}{3} \cos^2 (\pi u / 3) \text{ for } {|u|} < 3/2"],
    "bspline": [
        r"K(u) &= 3/4 - u^2 \text{ for } {|u|} < 1/2",
        r"K(u) &= (3/2 - {|u|})^2 / 2 \text{ up to } 3/2",
    ],
    "gauss": [r"K(u) &= e^{-u^2 / (2 \cdot 0.6^2)}", r"& \text{ over its sum across channels}"],
}
_CALIBRATED = [
    r"\mathrm{cov}[P] &= \frac{S - \bar{P} \bar{P}^\top}{M + A + 1}",
    r"\bar{P} &= \frac{c + A\, \mathrm{E}_{\text{flat}}[k]}{M + A}",
    r"S &= \frac{\sum_i k(x_i) k(x_i)^\top + A\, \mathrm{E}_{\text{flat}}[k k^\top]}{M + A}",
]


def encoding(basis: ChannelBasis, value: float, shares: Floats) -> list[Formula]:
    lit = np.flatnonzero(shares >= 0.0005)
    names = ", ".join(f"k_{{{channel + 1}}}" for channel in lit)
    texts = ", ".join(fixed(share, 3) for share in shares[lit])
    kernel = rf"k_n(x) &= K((x - \text{{centre}}_n) / {tex(basis.spacing)})"
    return [
        Formula([r"c_n &= \textstyle\sum_i k_n(x_i)", kernel, *_SHAPES[basis.kernel]]),
        Formula([f"x_1 &= {tex(value, 4)}", f"({names}) &= ({texts})"]),
    ]


def densities(n_samples: int) -> list[Formula]:
    size = tex(n_samples)
    linear = rf"f(x) &= \frac{{1}}{{{size}}} \sum_n \frac{{c_n\, k_n(x)}}{{\int k_n}}"
    maxent = [
        r"f(x) &= \exp \textstyle\sum_n \lambda_n k_n(x)",
        rf"\textstyle\int f\, k_n &\approx c_n / {size}",
    ]
    return [Formula([linear], "Linear channel density"), Formula(maxent, "Maximum entropy")]


def covariances(
    matrices: Mapping[str, Floats], pair: tuple[int, int], n_samples: int
) -> list[Formula]:
    m, n = (f"{{{index + 1}}}" for index in pair)
    rules = {
        "multinomial": rf"{tex(-n_samples)}\, P_{m} P_{n}",
        "exact": rf"{tex(n_samples)}\, (\mathrm{{E}}[k_{m} k_{n}] - P_{m} P_{n})",
    }
    compared = [
        Formula(
            [rf"\mathrm{{cov}}[c_{m}, c_{n}] &= {rule}", f"&= {tex(matrices[name][pair])}"],
            name.capitalize(),
        )
        for name, rule in rules.items()
    ]
    return [*compared, Formula(_CALIBRATED, "Calibrated")]


def on_triangle(probs: Floats, radius: float) -> list[Formula]:
    distance = r"\frac{\text{distance}}{\text{radius}} &= \sqrt{6\, \|c / M\|^2 - 2}"
    return [
        Formula([f"c / M &= {tex_vector(probs.round(3))}"]),
        Formula([distance, f"&= {fixed(radius, 3)}"]),
    ]
