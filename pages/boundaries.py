import numpy as np
import streamlit as st

from chanviz.engine.controls import formulas
from chanviz.engine.data.columns import MOST_CLASSES, class_columns, numeric_columns
from chanviz.figures.text import number
from chanviz.hosts.streamlit import controls
from chanviz.hosts.streamlit.own_data import data_menu
from chanviz.hosts.streamlit.page import open_lesson, show_class_symbols, show_stage
from chanviz.hosts.streamlit.session import literal
from chanviz.lessons.boundaries import textbook
from chanviz.lessons.boundaries.borders import as_priors_alone
from chanviz.lessons.boundaries.fitted_classes import TableFit
from chanviz.lessons.boundaries.model import Exact, Result, has_bounds
from chanviz.lessons.boundaries.params import EXAMPLES, LETTERS, SAMPLES
from chanviz.lessons.shared.costs import rate
from chanviz.maths.classifier.boundary import discriminant_coefficients
from chanviz.maths.densities import Gaussian

NEW_AXES = {"probe": (), "zoom": ()}
NEW_CLASSES = {"class_priors": (), "loss": ()}
NEW_DATA = {"x": "", "y": "", "label": "", **NEW_CLASSES, **NEW_AXES}
LADDER = {"full": "Full", "shared": "Shared", "diagonal": "Diagonal", "identity": "Identity"}
VIEWS = {
    "probe": "Probe",
    "slice": "Slice",
    "loss": "Loss and reject",
    "posterior": "3-D posterior",
    "risk": "3-D risk",
    "densities": "3-D densities",
    "learning": "Learning",
}

lesson = open_lesson(
    "boundaries",
    "Drag a class’s **centre**, stretch or turn its ellipse by the **small dots**, "
    "slide a **prior**, and move the **probe**.",
)
params, result = lesson.params, lesson.result


def show_columns() -> None:
    used = [params.x, params.y, params.label]
    if result and isinstance(result.source, TableFit):
        used = [*result.source.table.features, result.source.table.label]
    shown = dict(zip(("x", "y", "label"), used, strict=True))
    if data := lesson.data:
        controls.column_menu(lesson, "x", data.derived(numeric_columns), shown, NEW_AXES, 168)
        controls.column_menu(lesson, "y", data.derived(numeric_columns), shown, NEW_AXES, 168)
        controls.column_menu(lesson, "label", data.derived(class_columns), shown, NEW_CLASSES, 106)


def show_equations(result: Result) -> None:
    classifier, plain = result.classifier, as_priors_alone(result.classifier)
    classes = zip(classifier.class_conditionals, (plain or classifier).class_priors, strict=True)
    lines = [
        formulas.in_class_colour(k, f"g_{k + 1}")
        + " &= "
        + formulas.quadratic(discriminant_coefficients(each, np.log(prior)))
        for k, (each, prior) in enumerate(classes)
        if isinstance(each, Gaussian) and prior > 0
    ]
    if not lines or not result.conic:
        return
    first, second = (formulas.in_class_colour(k, f"g_{k + 1}") for k in result.contenders)
    lines.append(f"{first} - {second} &= {formulas.quadratic(result.conic.coefficients())} = 0")
    one, other = (literal(result.names[k]) for k in result.contenders)
    folded = ", with the cost of a miss folded into the prior" if plain and params.loss else ""
    moved = "" if plain else " This loss or reject option moves the decisions’ borders off it."
    st.markdown(
        f"Each class’s **discriminant** $g_k$ is the logarithm of its prior times its likelihood"
        f"{folded}. The two that lead at the probe, {one} and {other}, tie on this curve, of the "
        f"kind **{result.conic.kind()}**.{moved}"
    )
    st.latex(formulas.aligned(lines))


with controls.toolbar():
    data_menu(lesson, {"": "None: by hand", **SAMPLES}, NEW_DATA, 160)
    if params.data:
        show_columns()
    else:
        controls.example_menu(lesson, EXAMPLES, "view", 200)
        counts = {n: str(n) for n in range(2, MOST_CLASSES + 1)}
        controls.switch(
            lesson, "n_classes", counts, to_changes=lambda n: {"n_classes": n, **NEW_CLASSES}
        )
    controls.switch(lesson, "covariance", LADDER)
    views = {name: title for name, title in VIEWS.items() if name != "learning" or not params.data}
    controls.menu(lesson, "view", views, result.view if result else params.view, width=146)

show_stage(lesson)

with st.container(key="explanation"):
    if result:
        classifier = result.classifier
        st.latex(
            formulas.bayes_rule_at(
                classifier.class_priors, result.log_likelihoods, result.posteriors
            )
        )
        if params.loss or params.reject:
            st.latex(formulas.conditional_risks(classifier.decision_loss, result.posteriors))
        show_class_symbols(result.names)
        if result.view in ("loss", "risk") or params.loss:
            controls.loss_matrix(lesson, classifier.loss, result.names)
        show_equations(result)
        if has_bounds(result) and isinstance(result.source, Exact):
            bounds = result.source.truth.error_bounds()
            st.markdown(
                f"Without any integral, the Bayes error is at most {rate(bounds.chernoff)} by "
                f"**Chernoff’s** bound and {rate(bounds.bhattacharyya)} by **Bhattacharyya’s**."
            )
    st.markdown(
        "Deciding for the largest posterior makes the fewest mistakes that any rule can: the "
        "**Bayes error**. For classes set by hand it is integrated, not simulated. With a **loss** "
        "for each kind of mistake, the best decision is the one of least expected loss, and "
        "**rejecting** is one more decision at a fixed price. The ellipses lie at **Mahalanobis "
        "distances** 1 and 2, the distance in the probe’s table.\n\n"
        "The **ladder** simplifies the rule, not the truth. A *shared* covariance makes "
        "every boundary straight. *Diagonal* ones are naive Bayes. The *identity*, with equal "
        "priors, leaves the nearest mean. On known classes none beats *full*, but when "
        "**learning** one Gaussian per class from few points a simpler rule can win.\n\n"
        "With a table, the confusion matrix counts the rows that the classes were fitted to, so it "
        "is optimistic. The **cross-validated** error holds out a tenth of the rows at a time.\n\n"
        "A fitted covariance divides its sums of squares by $n - 1$, as R does. That estimate is "
        "**unbiased**. scikit-learn’s QDA divides by $n$, which gives the **maximum likelihood**. "
        "Rows near a border can then fall on the other side."
    )
    with st.expander("More settings"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            controls.switch(lesson, "n_components", {1: "One", 2: "A mixture of two"})
            controls.switch(lesson, "estimator", {"unbiased": "n − 1", "ml": "n"})
            controls.switch(lesson, "shading", {"posterior": "Posterior", "regions": "Flat"})
            controls.number(lesson, "turn")
            controls.number(lesson, "tilt")
        with st.container(horizontal=True):
            at = ", ".join(number(value) for value in result.probe) if result else None
            controls.vector(lesson, "probe", placeholder=at)
            default = "as in the table" if params.data else "equal"
            controls.vector(lesson, "class_priors", placeholder=default, width=320)
            controls.number(lesson, "seed")
        for letter in "" if params.data else LETTERS[: params.n_classes]:
            with st.container(horizontal=True):
                name = letter.upper()
                controls.vector(lesson, f"mean_{letter}", f"Mean of {name}: x, y")
                controls.vector(
                    lesson, f"cov_{letter}", f"Covariance of {name}: var x, cov, var y", width=320
                )
                if params.n_components > 1:
                    controls.vector(lesson, f"twin_{letter}", f"Its twin’s mean, for {name}")
    with st.expander("Textbook cases with more than two features"):
        rows = [textbook.HEADINGS, ("---",) * 4, *textbook.many_feature_cases()]
        st.markdown("\n".join(f"| {' | '.join(row)} |" for row in rows))
