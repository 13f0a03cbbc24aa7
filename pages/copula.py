import streamlit as st

from chanviz.engine.controls.formulas import tex
from chanviz.engine.data.columns import numeric_columns
from chanviz.figures.text import fixed
from chanviz.hosts.streamlit import controls
from chanviz.hosts.streamlit.formula_row import show_formulas
from chanviz.hosts.streamlit.own_data import data_menu
from chanviz.hosts.streamlit.page import open_lesson, show_stage
from chanviz.lessons.copula import SAMPLES, Result
from chanviz.lessons.copula.figures import PROBE_COLOUR

SHAPES = {
    "line": "Line",
    "tail": "Tight tail",
    "valley": "Valley",
    "wave": "Wave",
    "cross": "Cross",
}
MARGINS = {
    "normal": "Normal",
    "uniform": "Uniform",
    "skewed": "Skewed",
    "heavy": "Heavy tails",
    "bimodal": "Two bumps",
    "tied": "Five values",
}
KERNELS = {"linear": "Linear", "cos2": "cos²", "bspline": "B-spline"}

lesson = open_lesson(
    "copula", "Drag the **probe** to see where a point lands, then **play** the uniformization."
)
params, result = lesson.params, lesson.result


def formula(shown: Result) -> list[list[str]]:
    table, surplus = shown.estimates.table, shown.estimates.surplus
    n_rows, n_columns = table.any(axis=1).sum(), table.any(axis=0).sum()
    u, v = (fixed(share) for share in shown.params.probe)
    return [
        [
            rf"&\textcolor{{{PROBE_COLOUR}}}{{c({u},\ {v}) = {fixed(shown.probe_density)}}}",
            r"&= \sum_{m,n} \frac{C_{mn}}{M}\, \frac{k_m(u)}{w_m}\, \frac{k_n(v)}{w_n}",
            r"&C_{mn} = \textstyle\sum_i k_m(u_i)\, k_n(v_i)",
            f"&M = {tex(f'{table.sum():,}')}",
        ],
        [
            r"\ln \text{BF} &= e(\text{cells}, 1)",
            rf"&\quad - e(\text{{sums by }} u, {n_columns})",
            rf"&\quad - e(\text{{sums by }} v, {n_rows})",
            *([rf"&\quad - {fixed(surplus)} \text{{ for ties}}"] if surplus else []),
            f"&= {tex(fixed(shown.estimates.log_bayes_factor))}",
            r"e(n, \alpha) &= \ln \frac{B(n + \alpha)}{B(\alpha, \dots, \alpha)}",
        ],
    ]


with controls.toolbar():
    data_menu(lesson, {"": "Generated", **SAMPLES}, {"x": "", "y": ""}, 180)
    if not params.data:
        controls.menu(lesson, "shape", SHAPES, params.shape, width=130)
        controls.menu(lesson, "margin_x", MARGINS, params.margin_x, width=145)
        controls.menu(lesson, "margin_y", MARGINS, params.margin_y, width=145)
    elif data := lesson.data:
        used = dict(zip("xy", result.pairs.names if result else (params.x, params.y), strict=True))
        for name in used:
            controls.column_menu(lesson, name, data.derived(numeric_columns), used, {}, 200)
    controls.switch(lesson, "kernel", KERNELS)

show_stage(lesson)

with st.container(key="explanation"):
    if result:
        show_formulas(*formula(result))
    st.markdown(
        "**Uniformization** replaces each value by its rank, $u = (\\text{rank} - \\frac12) / M$. "
        "Both margins turn flat, whatever they were, and what remains is the **copula**. Its "
        "density $c$ is 1 everywhere for independent variables, and 2 where pairs are twice as "
        "common as independence would make them. The histogram counts the pairs in the grey "
        "cells. The channels $k$, each of area $w$ and one cell apart, share every pair among "
        "neighbours: steadier, but peaks come out lower. Change a margin: Pearson’s coefficient "
        "moves and the copula stays, unless the margin has ties.\n\n"
        "A correlation only asks whether one variable rises with the other, so it misses the "
        "valley, the wave and the cross. The **Bayes factor** compares how well two models "
        "predicted the cells’ counts: any probabilities at all, or a product of two margins. It "
        "can favour independence too. It sees nothing finer than a cell, and more cells need "
        "more points, so try several numbers of bins.\n\n"
        "**Ties** ranked in the order of the rows would draw a diagonal that is not there. The "
        "pictures spread them at random, separately on each axis. The factor keeps them in one "
        "bin, and discounts what it would read from two lopsided margins alone.\n\n"
        "Felsberg’s book points to the marginal distribution of the data for choosing a copula. "
        "The estimates, the factor and the treatment of ties here are standard results or our "
        "own, and are not taken from it."
    )
    with st.expander("More settings"), st.container(horizontal=True):
        controls.vector(lesson, "probe")
        controls.number(lesson, "seed")
