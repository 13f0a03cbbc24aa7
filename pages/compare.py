import streamlit as st

from chanviz.engine.controls.formulas import in_class_colour, tex
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes, as_text, validated
from chanviz.figures.text import from_log, number
from chanviz.hosts.streamlit import controls
from chanviz.hosts.streamlit.formula_row import show_formulas
from chanviz.hosts.streamlit.own_data import data_menu
from chanviz.hosts.streamlit.page import open_lesson, show_stage
from chanviz.lessons.compare.params import SAMPLES, Params, typed_pair
from chanviz.lessons.compare.tables.forms import FORMS
from chanviz.lessons.compare.tables.pair import NO_COLUMNS, form_of, options_in
from chanviz.maths.dirichlet.evidence import verdict

VIEWS = {"posteriors": "Posteriors", "size": "Sample size", "alpha": "Prior α"}
EXAMPLES = {
    "An empty bin": ((10, 0, 5), ()),
    "Too few to tell": ((3, 1, 2), (1, 2, 3)),
    "Much alike": ((52, 29, 19), (47, 33, 20)),
    "Two coins": ((14, 6), (8, 12)),
    "A loaded die": ((8, 9, 7, 11, 6, 39), ()),
    "A billion each": ((5 * 10**8, 3 * 10**8, 2 * 10**8), (500_020_000, 299_980_000, 2 * 10**8)),
    "Too even for α": ((7, 6, 7), (6, 8, 6)),
    "One bin each": ((9, 0, 0), (0, 0, 6)),
}
EXPLANATIONS = {
    "posteriors": (
        "**Plug-in KL** takes the observed shares for the truth. A bin that happens to be empty "
        "in A is then impossible, and one observation of it in B costs infinitely much. The "
        "posteriors allow for what was not seen, so **KL**, its **symmetrised** sum and the "
        "**Hellinger** distance between them are always finite. **Rényi’s** divergence is KL at "
        "order 1, and a function of the Hellinger distance at order ½.\n\n"
        "All of these say how different two *beliefs* are. Whether the *sources* differ is "
        "another question. If there is one source, A has taught us about B, and B has the "
        "**predictive** probability $p(B \\mid A)$. If there are two, only the prior speaks, and "
        "gives $p(B)$. The **Bayes factor** is their ratio, the last two rows of the table. It "
        "multiplies the odds that you gave to one source beforehand."
    ),
    "size": (
        "Follow the solid green curves, where there really is one source. **KL between the "
        "posteriors never reaches 0**: as they move closer they also get narrower. Its mean "
        "settles near the number of occupied bins less one, and the median, drawn here, somewhat "
        "lower. Rényi and Hellinger level off too. **Plug-in KL** does fall to 0, but in small "
        "samples it is large or infinite whatever the truth. The **predictive** probability "
        "shrinks in both worlds, since there are ever more histograms to share it, so its "
        "negative logarithm, which is what is drawn, grows in both.\n\n"
        "A divergence can thus reveal a difference, once a simulation like this one has shown "
        "what is normal. Only the **Bayes factor** has a threshold of its own, at 1, and gathers "
        "evidence both ways. In the grey band, from ⅓ to 3, it says that the data cannot tell. "
        "For one source it grows slowly. Two sources that differ little first pass for one, as "
        "the example *Much alike* shows; once the difference shows, the factor falls fast."
    ),
    "alpha": (
        "The Bayes factor depends on the prior, so see whether its verdict holds over the values "
        "of $\\alpha$ that you would accept. A huge $\\alpha$ says that every source has equal "
        "bins; one source and two are then the same claim, and the factor tends to 1. A tiny "
        "$\\alpha$ expects a source to use a single bin, and charges a second source for every "
        "further bin that both histograms fill.\n\n"
        "**Empirical Bayes** takes the $\\alpha$ under which the counts are most probable, here "
        "with a source for each histogram. There may be none. If a histogram’s counts vary no "
        "more than chance makes equal bins vary, $\\chi^2 \\le N - 1$, its evidence rises for "
        "ever as $\\alpha \\to \\infty$. If it fills one bin only, the evidence rises as "
        "$\\alpha \\to 0$. An $\\alpha$ chosen this way uses the data twice, and leans toward "
        "two sources."
    ),
}

lesson = open_lesson("compare", "Drag a **ring**. Could the two histograms have one source?")
params, result = lesson.params, lesson.result


def with_counts_a(entered: str) -> Changes:
    """B stays as it is shown, unless the number of bins changes."""
    counts = validated(Params, {"counts_a": entered}).counts_a
    kept = typed_pair(params).counts[1].tolist() if len(counts) == len(params.counts_a) else ()
    return {"counts_a": counts, "counts_b": kept}


def with_example(title: str) -> Changes:
    return dict(zip(("counts_a", "counts_b"), EXAMPLES[title], strict=True))


def show_columns(data: Dataset) -> None:
    form = form_of(data, params)
    controls.menu(
        lesson, "form", FORMS, form, to_changes=lambda new: {**NO_COLUMNS, "form": new}, width=215
    )
    shown = {name: getattr(params, name) for name in NO_COLUMNS}
    if result:
        shown |= result.comparison.pair.chosen
    for name, options in options_in(data, form, shown["by"]).items():
        forgotten = {"group_a": "", "group_b": ""} if name == "by" else {}
        controls.column_menu(
            lesson, name, options, shown, forgotten, 156 if name == "column" else 118
        )


with controls.toolbar():
    controls.switch(lesson, "view", VIEWS)
    data_menu(lesson, {"": "Typed counts", **SAMPLES}, NO_COLUMNS, 156)
    if not params.data:
        typed = params.counts_a, params.counts_b
        example = next((title for title, pair in EXAMPLES.items() if pair == typed), None)
        titles = {title: title for title in EXAMPLES}
        controls.menu(lesson, "example", titles, example, "Example", with_example, "Your own", 160)
        controls.vector(lesson, "counts_a", to_changes=with_counts_a, width=205)
        even = as_text(typed_pair(params).counts[1].tolist(), ", ")
        controls.vector(lesson, "counts_b", placeholder=f"even: {even}", width=205)
    elif data := lesson.data:
        show_columns(data)

show_stage(lesson)

with st.container(key="explanation"):
    if result:
        it, a, b = result.comparison, in_class_colour(0, "A"), in_class_colour(1, "B")
        given, alone = (tex(from_log(logs[0])) for logs in (it.log_predictive, it.log_evidence))
        show_formulas(
            [
                rf"&\frac{{p({a}, {b} \mid \text{{one source}})}}{{p({a}, {b} \mid \text{{two}})}}"
                rf" = \frac{{p({b} \mid {a})}}{{p({b})}}",
                rf"&= \frac{{{given}}}{{{alone}}} = {tex(from_log(it.log_factor))}",
                rf"&\footnotesize\text{{{verdict(it.log_factor)}}}",
            ],
            [
                rf"&\mathrm{{KL}}({b} \,\Vert\, {a}) = {tex(number(it.kl[0]))}",
                rf"&= \int \mathrm{{Dir}}({b} + \alpha) \ln"
                rf" \frac{{\mathrm{{Dir}}({b} + \alpha)}}{{\mathrm{{Dir}}({a} + \alpha)}} \, dP",
            ],
        )
    st.markdown(EXPLANATIONS[params.view])
    st.caption(
        "Comparing histograms through their posteriors, and the predictive probability, follow "
        "Felsberg’s *Probabilistic and Biologically Inspired Feature Representations*. The Bayes "
        "factor and empirical Bayes are standard tools that we add, and the simulations are ours."
    )
    if params.view == "size":
        controls.number(lesson, "seed")
