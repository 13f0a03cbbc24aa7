import numpy as np
import streamlit as st

from chanviz.engine.controls import formulas
from chanviz.engine.controls.formulas import in_class_colour, tex
from chanviz.engine.params import Changes, validated
from chanviz.figures.text import from_log, number
from chanviz.hosts.streamlit import controls
from chanviz.hosts.streamlit.page import open_lesson, show_class_symbols, show_stage
from chanviz.hosts.streamlit.session import literal
from chanviz.lessons.bayes_rule.model import EXAMPLES, MEANS, SDS, Result, operating_point

FISH_WORDS = {
    "arrival": "A fish comes down the belt",
    "case": "fish",
    "measure": "how light the fish is",
    "feature": "lightness",
    "target": "a sea bass",
}
PLAIN_WORDS = {
    "arrival": "A new case arrives",
    "case": "case",
    "measure": "its feature $x$",
    "feature": "$x$",
    "target": "the second kind, $\\omega_2$,",
}
# step: its button, and what it teaches, with a place for each of those words
STEPS = {
    "priors": (
        "Priors",
        "{arrival} and you may not look at it. All you know is how common each "
        "kind is: the **priors**. The best you can do is always to name the commonest, and you "
        "are wrong about each {case} of another kind.",
    ),
    "likelihoods": (
        "Likelihoods",
        "Now measure {measure}. Each kind has its own density of {feature}, the "
        "**likelihood** $p(x \\mid \\omega)$. **Maximum likelihood** (ML) names the kind whose "
        "curve is highest at $x$. It ignores the priors, as if all kinds were equally common.",
    ),
    "posteriors": (
        "Posteriors",
        "Multiply each likelihood by its prior and scale the products to sum to 1: that is "
        "**Bayes’ rule**, and the results are the **posteriors**. **Maximum a posteriori** (MAP) "
        "names the largest. Against ML, its threshold shifts toward the rarer kind.",
    ),
    "decision": (
        "Decision",
        "Wherever a rule names one kind, the curves of the others are mistakes, so the error is an "
        "**area**. Move your threshold until the hatched part is gone, and it sits where the "
        "curves cross. What is left is the **Bayes error**, which no rule can beat. With unequal "
        "spreads the wider kind also wins far out on the other side, which takes a second "
        "threshold.",
    ),
    "loss": (
        "Loss",
        "Mistakes need not cost the same. The **conditional risk** of a decision is its loss "
        "averaged over the posteriors, and the best rule takes the lowest at each $x$. Make one "
        "kind dear to miss and its region grows: more errors, but less **risk**.",
    ),
    "reject": (
        "Reject",
        "A doubtful {case} can go to a person, at a fixed cost. **Chow’s rule** rejects wherever "
        "every decision risks more than that. The cheaper rejecting is, the further the rule "
        "moves down the **error–reject curve**. Past some cost it never rejects.",
    ),
    "roc": (
        "ROC",
        "Call finding {target} a detection. Every rule has a rate of true and of false "
        "detections: its **operating point**. No rule gets above the solid **ROC curve**. With "
        "two kinds, priors and losses slide the Bayes rule along it, and a single threshold "
        "follows the dashed curve.",
    ),
}

lesson = open_lesson(
    "bayes-rule",
    "Drag the **ring** on the upright line, the curves by their **peaks** and **flanks**, "
    "and the **priors**. Then walk through the steps.",
)
params, result = lesson.params, lesson.result


def with_means(entered: object) -> Changes:
    """With another number of classes, what was set per class returns to its default."""
    means = validated(type(params), {"means": entered}).means
    if len(means) == len(params.means):
        return {"means": means}
    sds = (params.sds + SDS[len(params.sds) :])[: len(means)] if params.sds else ()
    return {"means": means, "sds": sds, "class_priors": (), "thresholds": (), "loss": ()}


def with_classes(n_classes: int) -> Changes:
    return with_means((params.means + MEANS[len(params.means) :])[:n_classes])


def formula(result: Result) -> str:
    classifier, priors = result.classifier, result.classifier.class_priors
    posteriors, log_likelihoods = result.posteriors_at_probe, result.log_likelihoods_at_probe
    if params.step == "likelihoods":
        values = [in_class_colour(k, tex(from_log(v))) for k, v in enumerate(log_likelihoods)]
        return formulas.aligned(
            rf"p({params.probe:g} \mid \omega_{k + 1}) &= {value}" for k, value in enumerate(values)
        )
    if params.step == "posteriors":
        return formulas.bayes_rule_at(priors, log_likelihoods, posteriors)
    if params.step in ("loss", "reject"):
        return formulas.conditional_risks(classifier.decision_loss, posteriors)
    if params.step == "roc":
        false, true = (tex(number(rate)) for rate in operating_point(result, result.own))
        detect = r"P(\text{you say } \omega_2 \mid "
        return formulas.aligned(
            [rf"{detect}\omega_2) &= {true}", rf"{detect}\text{{not }} \omega_2) &= {false}"]
        )
    reached = (result.rule if params.step == "priors" else result.own).performance
    terms = [
        in_class_colour(k, rf"{tex(number(prior))} \cdot {tex(number(max(0, 1 - right)))}")
        for k, (prior, right) in enumerate(zip(priors, np.diag(reached.confusion), strict=True))
    ]
    return formulas.aligned(
        [
            r"P(\text{error}) &= \textstyle\sum_k P(\omega_k)\, P(\text{missed} \mid \omega_k)",
            f"&= {' + '.join(terms)}",
            f"&= {tex(number(reached.error_rate))}",
        ]
    )


with controls.toolbar():
    controls.switch(lesson, "step", {step: title for step, (title, _) in STEPS.items()})
    counts = {n: str(n) for n in (2, 3, 4)}
    kinds = "Kinds of fish" if params.is_about_fish else "Classes"
    controls.switch(lesson, "classes", counts, len(params.means), kinds, with_classes)
    controls.switch(lesson, "family", {"gaussian": "Gaussian", "laplace": "Laplacian"})
    controls.example_menu(lesson, EXAMPLES, "step", 200)

show_stage(lesson)

with st.container(key="explanation"):
    if result:
        st.latex(formula(result))
        show_class_symbols(result.names)
        if params.step in ("loss", "reject", "roc"):
            controls.loss_matrix(lesson, result.classifier.loss, result.names)
    st.markdown(STEPS[params.step][1].format(**FISH_WORDS if params.is_about_fish else PLAIN_WORDS))
    if params.is_about_fish:
        st.caption("The fish and their lightness are invented. All rates are exact.")
    else:
        st.caption(
            f"The axis is {literal(params.axis_name)}. All rates are exact for these curves, and "
            "the same in any unit of the feature. They are not counted on data."
        )
    with st.expander("More settings"), st.container(horizontal=True):
        controls.vector(lesson, "means", to_changes=with_means)
        if result:
            in_use = {
                "sds": result.sds,
                "class_priors": result.classifier.class_priors,
                "thresholds": result.own.thresholds,
            }
            for name, values in in_use.items():
                controls.vector(lesson, name, placeholder=", ".join(map(number, values)))
        controls.number(lesson, "probe")
