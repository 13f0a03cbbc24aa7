import numpy as np
import streamlit as st

from chanviz.engine.controls.formulas import tex, tex_vector
from chanviz.engine.params import Changes, validated
from chanviz.figures.text import from_log
from chanviz.hosts.streamlit import controls
from chanviz.hosts.streamlit.formula_row import show_formulas
from chanviz.hosts.streamlit.page import open_lesson, show_stage
from chanviz.lessons.dirichlet.params import MOST_BINS, Params, named_priors

EXAMPLES = {
    "Ten observations": ((3, 1, 6), 2),
    "A coin": ((7, 3), 1),
    "A loaded die": ((8, 9, 7, 11, 6, 19), 1),
    "An empty bin": ((5, 0, 3), 0.5),
    "A sparse prior, no data": ((0, 0, 0), 0.001),
    "A billion observations": ((500_000_000, 300_000_000, 200_000_000), 1),
    "Twenty bins": ((0, 1, 0, 2, 5, 9, 14, 11, 7, 4, 2, 3, 6, 8, 5, 2, 1, 0, 0, 1), 0.5),
}

lesson = open_lesson(
    "dirichlet", "Drag the **ring** or the **bars** to change the counts, or press Play."
)
params, result = lesson.params, lesson.result
n_bins = len(params.counts)


def with_counts(entered: object) -> Changes:
    """With another number of bins, what was set per bin is repeated or cut to fit."""
    counts = validated(Params, {"counts": entered}).counts
    if len(counts) == n_bins:
        return {"counts": counts}
    alpha = np.resize(params.alpha, len(counts)).tolist() if len(params.alpha) > 1 else params.alpha
    return {"counts": counts, "alpha": alpha, "source": (), "zoom": ()}


def with_bins(wanted: int) -> Changes:
    return with_counts((params.counts + (0,) * MOST_BINS)[:wanted])


def with_example(title: str) -> Changes:
    counts, alpha = EXAMPLES[title]
    return {"counts": counts, "alpha": (alpha,), "source": (), "zoom": ()}


with controls.toolbar():
    example = next(
        (title for title, (c, a) in EXAMPLES.items() if (c, (a,)) == (params.counts, params.alpha)),
        None,
    )
    controls.menu(
        lesson,
        "example",
        {title: title for title in EXAMPLES},
        example,
        "Example",
        with_example,
        "Your own",
        220,
    )
    controls.menu(
        lesson,
        "bins",
        {n: str(n) for n in range(2, MOST_BINS + 1)},
        n_bins,
        "Bins",
        with_bins,
        width=84,
    )
    controls.vector(lesson, "counts", to_changes=with_counts, width=290)
    priors = {(alpha,): title for title, alpha in reversed(named_priors(n_bins).items())}
    controls.menu(
        lesson,
        "prior",
        dict(sorted(priors.items())),
        params.alpha,
        "Prior",
        lambda alpha: {"alpha": alpha},
        "Your own",
        230,
    )
    controls.vector(lesson, "alpha", "α, for all bins or for each")

show_stage(lesson)

with st.container(key="explanation"):
    update = result.update
    show_formulas(
        [
            rf"c &= {tex_vector(update.counts)}",
            rf"\alpha &= {tex_vector(update.prior.alpha)}",
        ],
        [
            r"p(P \mid c) &= \mathrm{Dir}(c + \alpha)",
            rf"&= \mathrm{{Dir}}{tex_vector(update.posterior.alpha, 10)}",
        ],
        [
            r"p(c) &= \frac{M!}{\prod_n c_n!} \, \frac{B(c + \alpha)}{B(\alpha)}",
            f"&= {tex(from_log(result.log_evidence))}",
        ],
    )
    st.markdown(
        "The prior is proportional to $\\prod_n P_n^{\\alpha_n - 1}$ and the likelihood to "
        "$\\prod_n P_n^{c_n}$, so multiplying them just adds the exponents: $\\alpha$ acts like "
        "counts seen before the experiment. The **maximum-likelihood** point $c/M$ listens to the "
        "data alone. The **mean** is pulled toward the prior, and is also the chance of each bin "
        "at the next trial. The **mode** is the peak. With many observations the three meet.\n\n"
        "On the triangle, the contours are the smallest regions that hold 50, 80 and 95% of the "
        "belief. Hover for the density: it refers to $dP_1\\,dP_2$, so a flat triangle has density "
        "2. Where $c_n + \\alpha_n < 1$ the density is infinite along an edge, and a region of any "
        "size clings to it; the close-up then uses a logarithmic axis.\n\n"
        "The **evidence** $p(c)$ is the probability that the prior gave to exactly these counts; "
        "$M$ is their total and $B$ the multivariate Beta function. "
        "The **predicted** histogram averages over the whole posterior, so its counts vary more "
        "than they would for a known $P$."
    )
    with st.expander("More settings"), st.container(horizontal=True, vertical_alignment="bottom"):
        controls.number(lesson, "n_new")
        controls.vector(lesson, "source", placeholder="the posterior predictive", width=260)
        controls.number(lesson, "seed")
