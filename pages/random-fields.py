from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from chanviz.engine.controls.formulas import aligned, in_class_colour, tex
from chanviz.engine.data.datasets import IMAGES
from chanviz.figures.text import number
from chanviz.hosts.streamlit import controls
from chanviz.hosts.streamlit.own_data import data_menu
from chanviz.hosts.streamlit.page import open_lesson, show_stage
from chanviz.lessons.random_fields import uses_data
from chanviz.lessons.random_fields.learning import Deciding, Learning
from chanviz.lessons.random_fields.model import nats
from chanviz.lessons.random_fields.params import BARS, MEANS, MOST_REGIONS, N_LEVELS, SIDE
from chanviz.lessons.random_fields.sampling import Likelihood, Sampling
from chanviz.lessons.random_fields.textures import Texture
from chanviz.maths.arrays import Floats, Ints

VIEWS = {
    "sample": "Sample",
    "likelihood": "Likelihood",
    "texture": "Textures",
    "learn": "Learn",
    "decide": "Decide",
}
FIELDS = {"homogeneous": "Homogeneous", "piecewise": "Piecewise", "inhomogeneous": "Inhomogeneous"}
MAPS = {name: name.capitalize() for name in ("shapes", "rings", "stripes", "blobs", "blank")}
TEXTURES = {name: IMAGES[name] for name in ("brick", "grass", "gravel")} | IMAGES
EXPLANATIONS = {
    "sample": (
        "In an **independent random field** each site $r$ of the lattice draws its grey level $q$ "
        "from a **marginal** $P_r$, whatever its neighbours drew, so the probability of an image "
        "is a product over sites. A **homogeneous** field has one marginal for all sites. In a "
        "**piecewise-homogeneous** field a **region map** $m$ gives every site exactly one label "
        "$\\ell$, and each region has its own $P(q \\mid \\ell)$; a region need not be "
        "connected. In an **inhomogeneous** field the marginal may differ at every site. Its "
        "sufficient statistics are then the pixels themselves, or their indicators "
        "$\\delta(g(r) - q)$, each of which picks one **potential** $V = -\\ln P$. Written so, "
        "the field is an exponential family, of the simplest kind. For continuous signals, "
        "densities take the place of the bars.\n\n"
        "Those definitions are the book’s. The bells, the drift from left to right and the way of "
        "sampling are ours: each site keeps one uniform number $u$ and takes the level at which "
        "its cumulative probability passes $u$, so a small drag changes few pixels. Move the "
        "**probe** on the image to watch one site, and use **Drag bars** for a marginal of any "
        "shape. The mean log-likelihood of the samples is minus the field’s entropy."
    ),
    "likelihood": (
        "The **conditional histogram** $h(q \\mid \\ell)$ counts the sites of region $\\ell$ "
        "that have level $q$. Equal factors can be collected, so the log-likelihood is minus "
        "the inner product of these counts with the **potentials**. It depends on the image "
        "through nothing else: as the book puts it, given the map the histograms are **sufficient "
        "statistics**.\n\n"
        "Our experiment makes that visible. **Shuffle** or **Sort** the pixels within their "
        "regions: the picture changes, the dots stay on the bars, and the likelihood is the same "
        "to the last digit. **Mix regions** changes the histograms, and the likelihood with them. "
        "In an inhomogeneous field even a shuffle within regions matters, since a pixel that "
        "moves meets another marginal."
    ),
    "texture": (
        "The book warns that independent fields describe little, and are used because they are "
        "easy to learn. This experiment of ours shows how little. The best homogeneous field for "
        "the image has its histogram as the marginal, and that field finds the real image and its "
        "shuffled pixels **exactly as likely**. Its own samples look like the shuffle.\n\n"
        "What is lost is how pixels depend on one another. In the real image neighbours are "
        "alike, and a regular pattern brings the **correlation** back at its period. Under a "
        "homogeneous independent field it is zero at every distance. Describing texture takes "
        "statistics of pairs of sites, as in a Markov random field."
    ),
    "learn": (
        "Learning is counting, which is why the book calls it easy. Given an image and its map, "
        "the marginal of **maximum likelihood** (ML) is each region’s histogram divided by its "
        "total. A level that was never seen gets probability 0 and an infinite potential, so "
        "**one pixel** of that level makes a whole new image impossible. More data shrinks the "
        "damage, but a rare level can stay unseen among thousands of pixels.\n\n"
        "The remedy is our addition. A **Dirichlet prior** adds $\\alpha$ to every count, and the "
        "mean of the posterior is never 0. With few pixels the prior flattens the marginals; with "
        "many, the two estimates meet. Whiskers hold 90% of the posterior. Both estimates are "
        "scored on a second image from the same field. Flatten the marginals until no level is "
        "rare, show it enough pixels, and ML recovers."
    ),
    "decide": (
        "Now run the field backwards: hide the map, and give each pixel the region that **Bayes’ "
        "rule** finds most probable for its level, with the regions’ shares as priors. The solid "
        "bars are the probability that goes to another region, and their sum is the **predicted "
        "error**, known before any image is drawn. The **counted** error scatters around it; "
        "about 19 samples in 20 fall within two standard deviations.\n\n"
        "In a piecewise field with its true marginals, no rule that sees only a pixel’s level can "
        "expect to do better. With drift, the bars are those of the probe’s column alone. "
        "The learnt rules show the price of little data, on an image they have not seen. The "
        "specks that remain are plain to the eye, which uses neighbours; so does the Potts prior "
        "in the segmentation lesson. This view is ours, not the book’s."
    ),
}


def shown(value: float, decimals: int = 1) -> str:
    return tex(nats(value, decimals))


def inner_product(counts: Ints, potentials: Floats) -> list[str]:
    """A line for the term of each region's commonest level, with dots for the rest."""
    terms = [
        in_class_colour(k, rf"{shown(row.max(), 0)} \cdot {shown(potentials[k, row.argmax()], 2)}")
        for k, row in enumerate(counts)
        if row.any()
    ]
    return summed([rf"(\dots + {term} + \dots)" for term in terms], "-")


def summed(terms: list[str], sign: str) -> list[str]:
    """A line for each term, so that the sum fits a phone."""
    first, *others = terms
    return [f"&= {sign.strip('+')}{first}", *(rf"&\quad {sign} {term}" for term in others)]


def sampling_formula(view: Sampling) -> list[str]:
    prob, at_level = view.marginal[view.level], f"({view.level})"
    return [
        r"P(g) &= \prod_r P_r(g(r))",
        r"&= e^{-\sum_r \sum_q V_r(q)\, \delta(g(r) - q)}",
        rf"&= e^{{{shown(view.log_likelihood)}}}",
        rf"\\[-1em] & \text{{At the probe, 1 term of {SIDE**2:,}:}}",
        rf"V_r{at_level} &= -\ln " + in_class_colour(view.region, f"P_r{at_level}"),
        rf"&= -\ln {tex(number(prob))} = {shown(-np.log(prob), 2)}",
    ]


def likelihood_formula(view: Likelihood) -> list[str]:
    total = f"&= {shown(view.log_likelihood)}"
    if view.model.drifts:
        sums = [in_class_colour(k, shown(each)) for k, each in enumerate(view.terms.sum(axis=1))]
        rule = r"\ln P(g) &= -\sum_\ell \sum_{r \in R_\ell} V_r(g(r))"
        return [rule, *summed(sums, "-"), total]
    return [
        r"& V_{q:\ell} = -\ln P(q \mid \ell)",
        r"& \ln P(g \mid m) = -\sum_{\ell,\, q} h(q \mid \ell)\, V_{q:\ell}",
        *inner_product(view.counts, view.potentials),
        total,
    ]


def texture_formula(view: Texture) -> list[str]:
    return [
        r"& \ln P(g) = -\sum_q h(q)\, V_q",
        *inner_product(view.counts, view.patch.field.potentials),
        rf"&= {shown(view.log_likelihood)} \text{{ for the image,}}",
        rf"& \phantom{{{{}}={{}}}} {shown(view.other_log_likelihood)} \text{{ for its shuffle}}",
    ]


def learning_formula(view: Learning) -> list[str]:
    """For the empty bin that does most harm, or else the fullest bin."""
    weights = view.missed if view.missed.any() else view.counts
    region, level = divmod(int(weights.argmax()), N_LEVELS)
    count, total = view.counts[region, level], shown(view.counts[region].sum(), 0)
    alpha, given = tex(number(view.params.alpha)), rf"({level} \mid {region + 1})"

    def estimate(name: str, rule: str, fraction: str, prob: float) -> list[str]:
        symbol = in_class_colour(region, rf"P_\text{{{name}}}{given}")
        potential = shown(-np.log(prob) if prob else np.inf, 2)
        return [
            f"& {symbol} = {rule}",
            rf"& \quad = {fraction} = {tex(number(prob))}",
            rf"& \quad V = -\ln P = {potential}",
        ]

    return [
        *estimate(
            "ML",
            rf"\frac{{h{given}}}{{n}}",
            rf"\frac{{{count}}}{{{total}}}",
            view.ml[region, level],
        ),
        *estimate(
            "Dirichlet",
            rf"\frac{{h{given} + \alpha}}{{n + {N_LEVELS}\alpha}}",
            rf"\frac{{{count} + {alpha}}}{{{total} + {N_LEVELS} \cdot {alpha}}}",
            view.means[region, level],
        ),
    ]


def deciding_formula(view: Deciding) -> list[str]:
    terms = [
        in_class_colour(k, rf"{tex(number(prior))} \cdot {tex(f'{rate:.2%}')}")
        for k, (prior, rate) in enumerate(zip(view.priors, view.rows[:-1, 0], strict=True))
    ]
    return [
        r"\text{predicted} &= \sum_\ell P(\ell)\, P(\text{error} \mid \ell)",
        *summed(terms, "+"),
        f"&= {tex(f'{view.predicted:.2%}')}",
        rf"\text{{counted}} &= {shown(view.counted * SIDE**2, 0)} \,/\, {shown(SIDE**2, 0)}"
        f" = {tex(f'{view.counted:.2%}')}",
    ]


FORMULAS: dict[str, Callable[[Any], list[str]]] = {
    "sample": sampling_formula,
    "likelihood": likelihood_formula,
    "texture": texture_formula,
    "learn": learning_formula,
    "decide": deciding_formula,
}

lesson = open_lesson(
    "random-fields",
    "Drag a **marginal** or paint the **map**. Then try the views.",
)
params, result = lesson.params, lesson.result

with controls.toolbar():
    controls.switch(lesson, "view", VIEWS)
    if uses_data(params) or result is None:
        data_menu(lesson, TEXTURES, {})
    if not uses_data(params):
        controls.switch(lesson, "field", FIELDS)
        is_uniform = params.field == "homogeneous"
        has_map = not is_uniform or params.view == "decide"
        if has_map:
            controls.menu(
                lesson,
                "map",
                MAPS,
                params.map,
                None,
                lambda m: {"map": m, "strokes": ""},
                width=120,
            )
        with st.popover("Numbers"):
            if has_map:
                controls.switch(
                    lesson,
                    "n_regions",
                    {n: str(n) for n in range(2, MOST_REGIONS + 1)},
                    len(params.means),
                    "Regions",
                    lambda n: {"means": (*params.means, *MEANS[len(params.means) :])[:n]},
                )
            controls.vector(lesson, "means")
            controls.vector(lesson, "sds")
            selected = 0 if is_uniform else min(params.region, len(params.means)) - 1
            label = f"Bars of region {selected + 1}"
            controls.vector(lesson, BARS[selected], label, placeholder="A bell")
            controls.vector(lesson, "probe")
            controls.number(lesson, "seed")

show_stage(lesson)

with st.container(key="explanation"):
    if result:
        st.latex(aligned(FORMULAS[params.view](result)))
    st.markdown(EXPLANATIONS[params.view])
