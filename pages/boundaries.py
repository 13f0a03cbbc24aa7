import streamlit as st

from chanviz.figures.text import from_log, number, percent
from chanviz.scenes.boundaries import LETTERS, SAMPLES
from chanviz.scenes.columns import MOST_CLASSES, class_columns, numeric_columns
from chanviz.ui import controls
from chanviz.ui.formulas import in_class_colour, tex
from chanviz.ui.lesson import open_lesson, show_stage

NEW_AXES = {"probe": (), "zoom": ()}
NEW_DATA = {"x": "", "y": "", "label": "", "class_priors": (), **NEW_AXES}

lesson = open_lesson(
    "boundaries",
    "Drag a class’s **centre**, stretch or turn its ellipse by the **small dots**, "
    "slide a **prior**, and move the **probe**.",
)
params, result = lesson.params, lesson.result

with controls.toolbar():
    controls.data_menu(lesson, {"": "None: set by hand", **SAMPLES}, NEW_DATA)
    if not params.data:
        counts = {n: str(n) for n in range(2, MOST_CLASSES + 1)}
        controls.switch(
            lesson, "n_classes", counts, to_changes=lambda n: {"n_classes": n, "class_priors": ()}
        )
    elif data := lesson.data:
        used = (
            [*result.fit.features, result.fit.label]
            if result
            else [params.x, params.y, params.label]
        )
        shown = dict(zip(("x", "y", "label"), used, strict=True))
        controls.column_menu(lesson, "x", data.derived(numeric_columns), shown, NEW_AXES)
        controls.column_menu(lesson, "y", data.derived(numeric_columns), shown, NEW_AXES)
        controls.column_menu(
            lesson, "label", data.derived(class_columns), shown, {"class_priors": ()}
        )
    controls.switch(lesson, "shading", {"posterior": "Posterior", "regions": "Flat"})
    controls.reset_button(lesson)

show_stage(lesson)

with st.container(key="explanation"):
    if result:
        winner = int(result.posteriors.argmax())
        products = [
            in_class_colour(
                index, rf"{tex(number(prior, 2))} \cdot {tex(from_log(log_likelihood, 2))}"
            )
            for index, (prior, log_likelihood) in enumerate(
                zip(result.classifier.class_priors, result.log_likelihoods, strict=True)
            )
        ]
        omega = in_class_colour(winner, rf"\omega_{{{winner + 1}}}")
        posterior = percent(result.posteriors[winner])
        st.latex(
            rf"P({omega} \mid x) = \frac{{P({omega})\, p(x \mid {omega})}}"
            r"{\sum_k P(\omega_k)\, p(x \mid \omega_k)}"
            rf" = \frac{{{products[winner]}}}{{{' + '.join(products)}}}"
            + ("" if posterior.startswith(">") else " = ")
            + tex(posterior)
        )
    st.markdown(
        "Each class $\\omega_k$ has a **prior**, how common it is, and a Gaussian **likelihood**, "
        "how well it explains a point $x$. Deciding for the largest product of the two makes the "
        "fewest mistakes that any rule can. A **boundary** is where the two best products tie. "
        "It is straight where two classes share a covariance, and otherwise a conic, so a wide "
        "class can win again on the far side of a narrow one. The ellipses mark one and two "
        "standard deviations.\n\n"
        "With a table, each class gets the mean and covariance of its rows, and its share of the "
        "rows as its prior. The confusion matrix counts those same rows, so its error is "
        "optimistic about new ones."
    )
    with st.expander("More settings"):
        with st.container(horizontal=True):
            at = ", ".join(number(value) for value in result.probe) if result else None
            controls.vector(lesson, "probe", placeholder=at)
            controls.vector(
                lesson,
                "class_priors",
                placeholder="as in the table" if params.data else "equal",
                width=320,
            )
        for letter in "" if params.data else LETTERS[: params.n_classes]:
            with st.container(horizontal=True):
                controls.vector(lesson, f"mean_{letter}", f"Mean of {letter.upper()}: x, y")
                controls.vector(
                    lesson,
                    f"cov_{letter}",
                    f"Covariance of {letter.upper()}: var x, cov, var y",
                    width=320,
                )
