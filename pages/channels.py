import numpy as np
import streamlit as st

from chanviz.engine.controls.formulas import tex, tex_vector
from chanviz.engine.data.columns import numeric_columns
from chanviz.engine.params import Changes
from chanviz.figures.text import fixed, number
from chanviz.hosts.streamlit import controls
from chanviz.hosts.streamlit.formula_row import show_formulas
from chanviz.hosts.streamlit.own_data import data_menu
from chanviz.hosts.streamlit.page import open_lesson, show_stage
from chanviz.lessons.channels.coverage import Coverage
from chanviz.lessons.channels.densities import Densities
from chanviz.lessons.channels.encoding import Encoding, OnTriangle
from chanviz.lessons.channels.params import DOMAINS, GENERATED, KERNELS, SAMPLES, TRUTHS

VIEWS = {
    "encode": "Encode",
    "density": "Density",
    "uncertainty": "Uncertainty",
    "triangle": "Triangle",
}
SHAPES = {
    "rect": r"1 \text{ for } |u| < \tfrac12",
    "linear": r"1 - |u| \text{ for } |u| < 1",
    "cos2": r"\tfrac23 \cos^2 \tfrac{\pi u}{3} \text{ for } |u| < \tfrac32",
    "bspline": r"\begin{cases} \tfrac34 - u^2 & |u| < \tfrac12 \\"
    r" \tfrac12 (\tfrac32 - |u|)^2 & \text{up to } \tfrac32 \end{cases}",
    "gauss": r"e^{-u^2 / (2 \cdot 0.6^2)} \\ & \text{over its sum across channels}",
}
EXPLANATIONS = {
    "encode": "A histogram drops a value into one bin and forgets where in the bin it was. A "
    "**channel representation** shares it among overlapping bins, and the proportions remember "
    "the position: one value **decodes** exactly. Choose the rectangular kernel to get the "
    "histogram back, with its error of up to half a bin.\n\n"
    "Several values add up in one vector. Each local maximum of the bars is a **mode**, and the "
    "sum of the coefficients around it is its **evidence**. Under cos², two values within 1.5 "
    "spacings merge into one mode between them, "
    "from 2 they are told apart, and from 3 both are exact. "
    "So near values are averaged, and an outlier is left alone. Channels as soft histograms are "
    "from Felsberg’s *Probabilistic and Biologically Inspired Feature Representations*; these "
    "distances are our own measurements.",
    "density": "Where the bins begin is an arbitrary choice, yet the **histogram** changes with "
    "it. The **frequency polygon** joins the tops of the same bars, so it inherits their jumps. "
    "Soft channels change gradually. The **linear** density adds up the kernels, which blurs "
    "twice: it is the steadiest, and too flat. The **maximum-entropy** density is the most even "
    "one that encodes to the same coefficients. It undoes the blur, at the price of more noise "
    "and more movement; a hundredth of the sample, or one sample if that is more, is added evenly "
    "to keep it finite.\n\n"
    "Bins and channels have the same spacing here. *Moved* and *misplaced* are half the area "
    "between two curves. The book relates channels to histograms and kernel density estimates; "
    "this comparison is ours.",
    "uncertainty": "**The book** (Felsberg, section 6.1) treats a histogram as multinomial: any "
    "two bins compete for samples, so they covary negatively, and the posterior is "
    "$\\mathrm{Dir}(c + \\alpha)$. It ends by warning that overlapping kernels break this. Here "
    "you see how. One sample feeds neighbouring channels together, so with enough channels they "
    "correlate **positively**, and each varies less than a count. Intervals from "
    "$\\mathrm{Dir}(c + \\alpha)$ are then too wide: for ten cos² channels on a circle, a "
    "promised 95% is really 99.6%. "
    "The linear kernel is affected too; what keeps a histogram’s statistics is interpolating "
    "*after* counting.\n\n"
    "**The correction is ours, and goes beyond the book.** Put a Dirichlet-process prior of mass "
    "$A = N\\alpha$ on the density itself. The posterior mean and covariance of $P$ are then "
    "exact, and an interval comes from the Beta law with those moments. It holds for sums of "
    "channels too, and for the rectangular kernel it *is* $\\mathrm{Dir}(c + \\alpha)$. With only "
    "a few samples in a channel, neither method keeps its promise exactly.",
    "triangle": "Three coefficients that sum to 1 are a point of the triangle, the simplex of "
    "the book’s section 6.1. A histogram puts one value at a **corner**. Three cos² channels put "
    "it on the **inscribed circle**, because the squares of its shares always add up to ½. The "
    "mean of several values lies inside: its direction is their mean angle, and its distance "
    "from the centre says how well they agree.\n\n"
    "No sample can reach the corners outside the circle, although a Dirichlet puts belief there. "
    "Try the other kernels for other shapes. This observation is ours.",
}

lesson = open_lesson("channels", "Drag a **ring**: soft bins share each value among neighbours.")
params, result = lesson.params, lesson.result


def with_count(n_values: int) -> Changes:
    """A new value goes as far from the others as it can."""
    values, spots = list(params.values[:n_values]), np.linspace(0.1, 0.9, 17).round(2)
    while len(values) < n_values:
        values.append(float(spots[np.abs(spots[:, None] - values).min(axis=1).argmax()]))
    return {"values": values}


def encoding_formula(encoding: Encoding) -> list[list[str]]:
    lit = np.flatnonzero(encoding.encoded[0] >= 0.0005)
    names = ", ".join(f"k_{{{channel + 1}}}" for channel in lit)
    shares = r",\ ".join(fixed(share, 3) for share in encoding.encoded[0, lit])
    spacing = tex(number(encoding.basis.spacing))
    return [
        [
            r"c_n &= \textstyle\sum_i k_n(x_i)",
            rf"k_n(x) &= K\big((x - \text{{centre}}_n) / {spacing}\big)",
            rf"K(u) &= {SHAPES[params.kernel]}",
        ],
        [rf"&x_1 = {tex(number(encoding.values[0], 4))} \mapsto ({names})", f"&= ({shares})"],
    ]


def density_formula(densities: Densities) -> list[list[str]]:
    size = tex(number(len(densities.sample.shares)))
    return [
        [rf"f_\text{{linear}}(x) &= \frac{{1}}{{{size}}} \sum_n \frac{{c_n\, k_n(x)}}{{\int k_n}}"],
        [
            r"f_\text{max. entropy}(x) &= \exp \textstyle\sum_n \lambda_n k_n(x)",
            rf"\text{{with}}\ \textstyle\int f\, k_n &\approx c_n / {size}",
        ],
    ]


def coverage_formula(coverage: Coverage) -> list[list[str]]:
    pair, size = (coverage.chosen, coverage.neighbour), params.n_samples
    m, n = (f"{{{index + 1}}}" for index in pair)
    counted, exact = (
        tex(number(coverage.covariances[name][pair])) for name in ("multinomial", "exact")
    )
    return [
        [
            rf"&\text{{multinomial }} \mathrm{{cov}}[c_{m}, c_{n}]",
            rf"&= -{size}\, P_{m} P_{n} = {counted}",
        ],
        [
            rf"&\text{{exact }} \mathrm{{cov}}[c_{m}, c_{n}]",
            rf"&= {size}\, (\mathrm{{E}}[k_{m} k_{n}] - P_{m} P_{n}) = {exact}",
        ],
        [
            r"&\text{calibrated } \mathrm{cov}[P]",
            r"&= \frac{S - \bar P \bar P^\top}{M + A + 1}",
        ],
        [
            r"\bar P &= \frac{c + A\, \mathrm{E}_\text{flat}[k]}{M + A}",
            r"S &= \frac{\sum_i k(x_i) k(x_i)^\top + A\, \mathrm{E}_\text{flat}[k k^\top]}{M + A}",
        ],
    ]


def triangle_formula(view: OnTriangle) -> list[list[str]]:
    return [
        [rf"c / M &= {tex_vector(view.probs.round(3))}"],
        [
            r"\frac{\text{distance}}{\text{radius}} &= \sqrt{6\, \|c / M\|^2 - 2}",
            f"&= {fixed(view.radius, 3)}",
        ],
    ]


with controls.toolbar():
    controls.switch(lesson, "view", VIEWS)
    controls.menu(lesson, "kernel", KERNELS, params.kernel, width=140)
    if params.view != "triangle":
        controls.menu(lesson, "domain", DOMAINS, params.domain, width=136)
    if params.view == "density":
        data_menu(lesson, SAMPLES, {"column": ""}, 186)
        if params.data not in GENERATED and (data := lesson.data):
            shown = {"column": result.sample.name if result else params.column}
            controls.column_menu(lesson, "column", data.derived(numeric_columns), shown, {})
    elif params.view == "uncertainty":
        controls.switch(lesson, "truth", TRUTHS)
    else:
        counts = {count: str(count) for count in (1, 2, 3)}
        controls.switch(lesson, "count", counts, len(params.values), "Values", with_count)

show_stage(lesson)

with st.container(key="explanation"):
    if isinstance(result, Encoding):
        show_formulas(*encoding_formula(result))
    elif isinstance(result, Densities):
        show_formulas(*density_formula(result))
    elif isinstance(result, Coverage):
        show_formulas(*coverage_formula(result))
    elif result:
        show_formulas(*triangle_formula(result))
    st.markdown(EXPLANATIONS[params.view])
    if params.view in ("density", "uncertainty"):
        with st.expander("More settings"), st.container(horizontal=True):
            if params.view == "uncertainty":
                controls.number(lesson, "alpha")
            controls.number(lesson, "seed")
