import streamlit as st

from chanviz.engine.controls.formulas import aligned, in_class_colour, tex
from chanviz.figures.text import number
from chanviz.hosts.streamlit import controls
from chanviz.hosts.streamlit.own_data import data_menu
from chanviz.hosts.streamlit.page import open_lesson, show_stage
from chanviz.lessons.retrieval.model import COMPARISONS, OUTSIDE_QUERIES
from chanviz.maths.texture import BAND_NAMES, N_BINS

DIVERGENCES = {
    "plug-in": r"\mathrm{KL}(x / M \,\Vert\, m / M)",
    "kl": r"\mathrm{KL}\big(\mathrm{Dir}(x + 1) \,\Vert\, \mathrm{Dir}(m + 1)\big)",
    "symmetrised": r"\big(\mathrm{KL}(x \Vert m) + \mathrm{KL}(m \Vert x)\big)_\text{posteriors}",
    "renyi": r"R_{1/2}\big(\mathrm{Dir}(x + 1) \,\Vert\, \mathrm{Dir}(m + 1)\big)",
    "bayes-factor": r"-\ln \big(p(x \mid m) / p(x)\big)",
}

lesson = open_lesson(
    "retrieval",
    "Drag the **query window** and see which tiles come back. Then slide the **weight** "
    "between the two features.",
)
params, result = lesson.params, lesson.result

with controls.toolbar():
    data_menu(lesson, {"": "The collection", **OUTSIDE_QUERIES}, {"zoom": ()}, 170)
    controls.menu(lesson, "histograms", COMPARISONS, params.histograms, width=170)
    controls.switch(lesson, "family", {"laplace": "Laplacian", "gaussian": "Gaussian"})
    controls.switch(lesson, "distance", {"euclidean": "Euclidean", "mahalanobis": "Mahalanobis"})
    controls.menu(lesson, "band", dict(enumerate(BAND_NAMES, start=1)), params.band)

show_stage(lesson)

with st.container(key="explanation"):
    if result:
        best = [tex(number(value)) for value in result.distances[:, result.found[-1, 0]]]
        terms = [in_class_colour(index, value) for index, value in enumerate(best)]
        shares = [tex(number(share)) for share in (1 - params.weight, params.weight)]
        names = [
            in_class_colour(0, r"d^2_\text{histogram}"),
            in_class_colour(1, r"d^2_\text{wavelets}"),
        ]
        form = r"\lVert x - m \rVert^2"
        if params.distance == "mahalanobis":
            form = r"(x - m)^\top \Sigma^{-1} (x - m)"
        forms = {r"d^2_\text{feature}": form}
        if params.histograms != "roots":
            forms = {names[0]: DIVERGENCES[params.histograms], names[1]: form}
        lines = [rf"{name} &= {each} \,/\, \text{{its mean}}" for name, each in forms.items()]
        lines += [
            rf"d^2 &= (1 - w)\,{names[0]} + w\,{names[1]}",
            rf"d^2_\text{{best}} &= {shares[0]} \cdot {terms[0]} + {shares[1]} \cdot {terms[1]}",
            f"&= {terms[2]}",
        ]
        st.latex(aligned(lines))
        st.caption(
            "Each mean is taken over all pairs of tiles, so that the two features weigh alike."
        )
    st.markdown(
        "The query $x$ and each tile $m$ are reduced to two lists of numbers. The **histogram** of "
        f"{N_BINS} grey levels, on a square-root scale, knows how bright a tile is, but not "
        "how its pixels are arranged. "
        f"The **wavelet** transform splits it into {len(BAND_NAMES)} sub-bands of detail, each "
        "mostly near zero with a few large values at edges. A narrow and a wide component fit that "
        "shape, and their weights and scales describe the texture, whatever its brightness. The "
        "two features make different mistakes, so their **fusion** can beat both. The dotted curve "
        "shows that on average the gain is small, and that a poor weight loses more.\n\n"
        "Ranking by distance is Bayes’ rule with equal priors and a Gaussian around every tile. "
        "Round Gaussians give the **Euclidean** distance. A shared covariance $\\Sigma$ gives the "
        "**Mahalanobis** distance, which forgives the ways in which tiles of one picture tend to "
        "differ; it is learnt without the query’s own picture.\n\n"
        "Histograms can also be ranked by a **divergence** from the [comparison lesson](compare). "
        "Plug-in KL is infinite for any tile that lacks one of the query’s grey levels, and those "
        "tiles tie. The others compare Dirichlet posteriors and are always finite. They treat "
        "pixels as independent, which neighbours are not, so trust their order and not their "
        "size.\n\n"
        "**Precision at $k$** is the share of the first $k$ results that come from the query’s "
        "picture, among tiles that share no pixel with the query. It is harsh on photographs, "
        "where a coat is meant to find the sky, and undefined for an image of your own."
    )
