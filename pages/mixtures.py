import numpy as np
import streamlit as st

from chanviz.engine.controls.formulas import aligned, in_class_colour, tex
from chanviz.engine.data.columns import numeric_columns
from chanviz.engine.data.datasets import IMAGES
from chanviz.engine.params import Changes, as_text, limits_of
from chanviz.figures.text import fixed, number
from chanviz.hosts.streamlit import controls
from chanviz.hosts.streamlit.own_data import data_menu
from chanviz.hosts.streamlit.page import open_lesson, show_stage
from chanviz.lessons.mixtures.params import (
    FAMILIES,
    GENERATED,
    MOST_COMPONENTS,
    MOST_STEPS,
    SAMPLES,
    USUAL_WIDTH,
    Params,
)
from chanviz.lessons.mixtures.points import N_RANDOM_STARTS
from chanviz.lessons.mixtures.steps import Steps
from chanviz.lessons.mixtures.tail_figures import COLOURS
from chanviz.lessons.mixtures.tails import Tails

VIEWS = {"plane": "Plane", "line": "Line", "wavelets": "Wavelets"}
STARTS = {"rough": "Rough", "unlucky": "Unlucky"}
NEW_START = {"means": ()}
NEW_AXES = {"zoom": (), **NEW_START}

lesson = open_lesson(
    "mixtures",
    "Drag a **ring** to choose where a component starts, then **play** EM. "
    "Under Wavelets, the ring moves the **tail**.",
)
params, result = lesson.params, lesson.result
is_line = result.is_line if isinstance(result, Steps) else params.view == "line"


def with_start(start: str) -> Changes:
    """An unlucky start shows at its end, where it is stuck."""
    step = MOST_STEPS if start == "unlucky" else 0
    return {"start": start, "step": step, "width": USUAL_WIDTH, **NEW_START}


def sum_of(name: str, terms: list[str]) -> str:
    """A term on each line, so that it fits a phone."""
    return name + " = {} & " + r" \\ {} + {} & ".join(terms)


def term(weight: float, mean: str, variance: float, family: str) -> str:
    """A weighted component on one feature. A Laplacian is written with its scale."""
    if family == "laplace":
        return (
            rf"{tex(fixed(weight))}\,\mathcal{{L}}({mean},\ {tex(number(np.sqrt(variance / 2)))})"
        )
    return rf"{tex(fixed(weight))}\,\mathcal{{N}}({mean},\ {tex(number(np.sqrt(variance)))}^2)"


def steps_formula(steps: Steps) -> str:
    terms = []
    for index, (weight, mean, cov) in enumerate(zip(*steps.run.estimates[steps.step], strict=True)):
        at = r",\ ".join(tex(number(value)) for value in mean)
        in_plane = rf"{tex(fixed(weight))}\,\mathcal{{N}}\big(({at}),\ \Sigma_{index + 1}\big)"
        text = term(weight, at, cov[0, 0], steps.family) if steps.is_line else in_plane
        terms.append(in_class_colour(index, text))
    return aligned(
        [
            sum_of("p(x)", terms),
            r"r_k(x) = {} & w_k\, p_k(x) \,/\, p(x)",
            r"w_k^{\text{next}} = {} & \textstyle\frac{1}{n} \sum_i r_k(x_i)",
        ]
    )


def tails_formula(tails: Tails) -> str:
    lines = []
    for family, name in FAMILIES.items():
        model = tails.fit.models[family, 2]
        parts = zip(model.weights, model.variances, strict=True)
        terms = [term(weight, "0", variance, family) for weight, variance in parts]
        coloured = [rf"\textcolor{{{COLOURS[name]}}}{{{each}}}" for each in terms]
        lines.append(sum_of(rf"p_\text{{{name}}}(c)", coloured))
    return aligned(lines)


with controls.toolbar():
    controls.switch(lesson, "view", VIEWS, to_changes=lambda view: {"view": view, **NEW_AXES})
    if params.view == "wavelets":
        images = {name: IMAGES[name] for name in limits_of(Params, "image")["enum"]}
        controls.menu(lesson, "image", images, params.image)
        controls.switch(lesson, "level", {1: "1: fine", 2: "2", 3: "3: coarse"})
        bands = {name: name.capitalize() for name in limits_of(Params, "band")["enum"]}
        controls.switch(lesson, "band", bands)
    else:
        data_menu(lesson, SAMPLES, {"x": "", "y": "", **NEW_AXES}, 160)
        sizes = {n: str(n) for n in range(1, MOST_COMPONENTS + 1)}
        controls.switch(
            lesson, "n_components", sizes, to_changes=lambda n: {"n_components": n, **NEW_START}
        )
        if is_line:
            controls.switch(lesson, "family", FAMILIES)
        start = None if params.means else params.start
        controls.menu(lesson, "start", STARTS, start, None, with_start, "By hand", 120)

show_stage(lesson)

with st.container(key="explanation"):
    if result:
        st.latex(steps_formula(result) if isinstance(result, Steps) else tails_formula(result))
    if params.view == "wavelets":
        st.markdown(
            "A **wavelet coefficient** $c$ is a difference between neighbouring patches of an "
            "image. Most patches are smooth and a few hold an edge, so most coefficients are near "
            "0 and a few are huge. One narrow and one wide component, both held at 0, describe "
            "that. On a log axis a Gaussian falls like a parabola, and a Laplacian "
            "$\\mathcal{L}(0, b) = e^{-|c|/b} / 2b$ only like a straight line.\n\n"
            "Both mixtures have three parameters and are fitted to a random half of the "
            "coefficients. The other half is **held out** to judge them. Laplacians often win on "
            "pictures with sharp edges. Where noise dominates, Gaussians can: try other images. "
            "Winning is not being right: far out, both may expect too few coefficients."
        )
    else:
        st.markdown(
            "A **mixture** makes each point by choosing a component with probability $w_k$ and "
            "drawing from it. Nobody tells us which one, so **EM** alternates. The **E-step** is "
            "Bayes’ rule: the **responsibility** $r_k(x)$ is the posterior that component $k$ made "
            "$x$. The **M-step** refits each component to all points, weighted by those "
            "responsibilities: a mean and covariance for a Gaussian, a median and mean distance "
            "for a Laplacian. Ellipses lie at Mahalanobis distance 2.\n\n"
            "No step lowers the likelihood, but EM climbs only the nearest hill. The **unlucky** "
            f"start is the worst of {N_RANDOM_STARTS} random ones, and tends to end on a **local "
            "optimum** below the dashed line, which is the best of several other starts. More "
            "components can always fit better, so **BIC** $= p \\ln n - 2 \\ln L$ charges for each "
            "of the $p$ parameters. Its chart takes the best end of all starts, yours included."
        )
    with st.expander("More settings"), st.container(horizontal=True):
        if params.view != "wavelets":
            shown = as_text(result.start, ", ") if result else None
            controls.vector(lesson, "means", placeholder=shown, width=380)
            if params.data in GENERATED:
                controls.number(lesson, "n_points")
            elif data := lesson.data:
                axes = "x" if is_line else "xy"
                names = result.points.names if result else [params.x, params.y]
                used = dict(zip(axes, names, strict=False))
                for name in axes:
                    controls.column_menu(
                        lesson, name, data.derived(numeric_columns), used, NEW_AXES
                    )
        controls.number(lesson, "seed")
