import streamlit as st

from chanviz.engine.controls.formulas import tex, tex_vector
from chanviz.engine.data.columns import numeric_columns
from chanviz.engine.data.datasets import TABLES
from chanviz.engine.params import Changes, validated
from chanviz.figures.text import number
from chanviz.hosts.streamlit import controls
from chanviz.hosts.streamlit.formula_row import show_formulas
from chanviz.hosts.streamlit.own_data import data_menu
from chanviz.hosts.streamlit.page import open_lesson, show_stage
from chanviz.lessons.simplex.model import most_trials

SHAPES = {2: "Line", 3: "Triangle", 4: "Tetrahedron", 5: "4-simplex"}
EXAMPLES = {
    2: (0.35, 0.65),
    3: (0.5, 0.2, 0.3),
    4: (0.35, 0.2, 0.15, 0.3),
    5: (0.3, 0.25, 0.1, 0.15, 0.2),
}
VIEWS = {"cloud": "Experiment", "lattice": "Exact", "variance": "Variance", "table": "A table"}
NO_COLUMNS = {"part1": "", "part2": "", "part3": "", "zoom": ()}

lesson = open_lesson("simplex", "Drag **P** toward a corner, or the background to zoom or turn.")
params, result = lesson.params, lesson.result


def with_shape(n_bins: int) -> Changes:
    n_trials = min(params.n_trials, most_trials(n_bins, params.show))
    return {"probs": EXAMPLES[n_bins], "n_trials": n_trials, "zoom": ()}


def with_probs(entered: str) -> Changes:
    probs = validated(type(params), {"probs": entered}).probs
    return {**(with_shape(len(probs)) if len(probs) != len(params.probs) else {}), "probs": probs}


def with_view(view: str) -> Changes:
    if view == "table":
        return {"data": "iris", **(with_shape(3) if len(params.probs) != 3 else {})}
    n_trials = min(params.n_trials, most_trials(len(params.probs), view))
    return {"data": "", "show": view, "n_trials": n_trials, **NO_COLUMNS}


with controls.toolbar():
    controls.switch(
        lesson, "show", VIEWS, "table" if params.data else params.show, to_changes=with_view
    )
    if params.data:
        data_menu(lesson, TABLES, NO_COLUMNS)
        if data := lesson.data:
            parts = result.table.columns if result else [params.part1, params.part2, params.part3]
            shown = dict(zip(("part1", "part2", "part3"), parts, strict=True))
            for part in shown:
                controls.column_menu(
                    lesson, part, data.derived(numeric_columns), shown, {"zoom": ()}
                )
    else:
        controls.switch(
            lesson, "shape", SHAPES, len(params.probs), "Bins: 2, 3, 4 or 5", with_shape
        )
        controls.vector(lesson, "probs", to_changes=with_probs, width=230)

show_stage(lesson)

with st.container(key="explanation"):
    if result and result.table:
        show_formulas(
            [r"P_n &= \frac{x_n}{x_1 + x_2 + x_3}"],
            [rf"\text{{mean}} &= {tex_vector(result.table.mean)}"],
        )
        st.markdown(
            "Divide three amounts by their sum and only their proportions are left: one point of "
            "the triangle. Rows near a corner are mostly that part. Size is lost, so a small and "
            "a large flower of the same shape land on the same spot. Drag P onto a row to read it."
        )
    elif result:
        n_trials, probs = params.n_trials, result.probs
        first, rest, second, variance, covariance = (
            tex(number(value)) for value in (probs[0], 1 - probs[0], probs[1], *result.cov[0, :2])
        )
        show_formulas(
            [
                r"\mathrm{E}[c] &= M P",
                rf"&= {n_trials} \cdot {tex_vector(probs)}",
                rf"&= {tex_vector(n_trials * probs)}",
            ],
            [
                r"\mathrm{var}[c_1] &= M P_1 (1 - P_1)",
                rf"&= {n_trials} \cdot {first} \cdot {rest}",
                f"&= {variance}",
            ],
            [
                r"\mathrm{cov}[c_1, c_2] &= -M P_1 P_2",
                rf"&= -{n_trials} \cdot {first} \cdot {second}",
                f"&= {covariance}",
            ],
        )
        st.markdown(
            "Probabilities that sum to 1 fill a **simplex**: an interval for two bins, a triangle "
            "for three, a tetrahedron for four. Five need a fourth dimension, so press Play to "
            "see that shape’s shadow turn. Each coordinate is 1 at its own corner and 0 on the "
            "opposite side, and a guide line carries it to its scale.\n\n"
            "A histogram $c$ of $M$ trials is the point $c/M$. It can land only on a lattice, "
            "with multinomial probability $M! \\prod_n P_n^{c_n} / c_n!$. A trial that falls in "
            "one bin is missing from the others, so the **covariances are negative**. At a corner "
            "every trial has the same outcome and the **variance vanishes**. The ellipse would "
            "hold 95% of a Gaussian with this covariance; for a small $M$, or near an edge, that "
            "is only roughly true of the cloud."
        )
    with st.expander("More settings"), st.container(horizontal=True):
        controls.number(lesson, "seed")
        if len(params.probs) > 3:
            controls.number(lesson, "turn")
            controls.number(lesson, "tilt")
