from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from chanviz.engine.controls.formulas import aligned, in_class_colour, tex
from chanviz.engine.data.datasets import IMAGES
from chanviz.engine.data.references import file_of
from chanviz.engine.params import Changes
from chanviz.figures.text import fixed, number, percent
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.files.region_files import map_file, masks_zip, statistics_file
from chanviz.hosts.streamlit import controls
from chanviz.hosts.streamlit.own_data import data_menu, map_menu
from chanviz.hosts.streamlit.page import open_lesson, show_stage
from chanviz.hosts.streamlit.session import uploads
from chanviz.lessons.segmentation.controls import example_changes, has_example
from chanviz.lessons.segmentation.params import METHODS, MOST_REGIONS, TAUGHT_BY_STROKES, WITH_GAIN
from chanviz.lessons.segmentation.result import Result
from chanviz.maths.segmentation.methods import Segmentation, dice

VIEWS = {name: name.capitalize() for name in ("compare", "paint", "probe", "gain", "errors", "fit")}
LADDER = {name: f"{step} {title}" for step, (name, title) in enumerate(METHODS.items(), start=1)}
MAPS = {"mask": "mask", "true_map": "true map"}
FORGOTTEN = {
    **dict.fromkeys(("thresholds", "zoom", "level_zoom", "strength", "smoothing"), ()),
    **dict.fromkeys(("strokes", "mask", "true_map"), ""),
    "gain": "auto",
    "invert_mask": False,
}
INSTRUCTIONS = {
    "compare": "Drag a **threshold**: can you match the best method? Then try the views.",
    "paint": "Choose a region and **paint** a few strokes on it. The map follows.",
    "gain": "Drag the **probe** across the image, and switch the **gain** on and off.",
}
PROBING = "Drag the **probe** over the image to follow one pixel."
EXPLANATIONS = {
    "compare": (
        "Each method adds one idea.\n\n"
        "1. **Thresholds** cut the histogram. Otsu’s explain the most variance.\n"
        "2. A **mixture** gives each region a Gaussian or Laplacian marginal, fitted by EM, and "
        "decides by Bayes’ rule.\n"
        "3. **Strokes** replace the assumed shapes by the histograms of pixels that you paint.\n"
        "4. A **gain field** lets the marginals vary smoothly from place to place.\n"
        "5. A **Potts prior** expects neighbours to agree. This method also learns marginals of "
        "any shape, and may blur the image slightly first.\n\n"
        "Put one method on both sides, and the left map stays untouched by your settings. A "
        "marginal for each region, and marginals that vary with place, are the book’s. Otsu’s "
        "thresholds and the Potts prior are standard; the way they are combined is ours."
    ),
    "paint": (
        "Choose a region and paint a few strokes on it, with mouse or finger. Given a map, the "
        "book learns each marginal by counting; strokes are a small piece of that map. We smooth "
        "the counts, and the **Strokes** method gives every region the same prior. In colour each "
        "region gets a small mixture of Gaussians.\n\n"
        "Painted pixels keep their region, and regions take the numbers that you paint. The "
        "**gain field** method learns from the strokes after levelling the image. The **Potts** "
        "method keeps its own marginals for as long as they agree with your strokes. The "
        "**Example** dabs come from the true map, so they flatter the score a little."
    ),
    "probe": (
        "Drag the **probe**. Each region’s marginal gives the pixel’s level a **likelihood**, and "
        "Bayes’ rule turns these into a **posterior**; with three regions that is a point of the "
        "simplex. The map takes the nearest corner. The posterior’s entropy is the "
        "**uncertainty**, which gathers along borders. Thresholds have none: they just decide.\n\n"
        "Under the **Potts prior** every neighbour that agrees adds the strength $\\beta$ to a "
        "region’s log-probability, which moves the point from ○ to ●. Switch **Smoothing** off and "
        "slide the strength: a little removes specks, and too much erases thin structures. This "
        "posterior is a mean-field approximation, and tends to be too sure. The prior is not in "
        "the book’s chapter, whose pixels are independent."
    ),
    "gain": (
        "A scanner’s coil or a lamp makes one material brighter here than there, so the regions’ "
        "levels overlap and no threshold suits the whole image. In the book’s terms the field is "
        "**inhomogeneous**: the marginal depends on the site.\n\n"
        "We model that as a smooth **gain** $b(r)$ that multiplies every level, and look for the "
        "polynomial in $\\ln b$ that sharpens the histogram. Dividing by it brings the peaks back. "
        "**Auto gain** keeps a field only if the data support it, though a sky or a glow that "
        "belongs to the scene can pass for one."
    ),
    "errors": (
        "**Dice** is twice the overlap of a region with its true counterpart, divided by the sum "
        "of their sizes. We average it over the true regions, so a thin one counts as much as a "
        "large one. Regions are paired one to one for the best total, so a true map may number "
        "them in any order; one left without a partner scores 0.\n\n"
        "Most errors lie on borders, where a pixel holds some of each tissue. The brain slices "
        "come from an average of many heads, with noise added, and are no clinical test."
    ),
    "fit": (
        "A histogram is seldom a sum of a few bells. The book’s **linear combination of discrete "
        "Gaussians** starts from one dominant bell $\\psi$ for each "
        "region, and then describes what these miss with further bells, of positive and of "
        "negative weight. The **misfit** is the share of the pixels that would have to change "
        "bars.\n\n"
        "The model lies beyond the pages taught here, and our way of fitting it follows published "
        "summaries. A closer curve does not say which region owns which correction, so no map is "
        "made from it and we claim no accuracy for it."
    ),
}


def probe_formula(result: Result) -> list[str]:
    probe, alone, model = result.probe, result.posterior_alone, result.rung.model
    if model.method == "otsu":
        return [
            r"& \frac{\text{variance between regions}}{\text{total variance}}",
            r"\\[-1em] & = \frac{\sum_k w_k (\mu_k - \mu)^2}{\sigma^2} = "
            + tex(number(result.rung.explained, 4)),
        ]
    lines = [r"& P(k \mid q) \propto P(k)\, p(q \mid k)"]
    if model.method == "potts":
        lines[0] += r"\, e^{\beta\, n_k}"
        lines.append(rf"& \beta = {fixed(model.strength)}, \quad n_k = \text{{neighbours in }} k")
        if model.aversions is not None:
            lines.append(r"& \text{(less a cost for rare borders)}")
    if probe is None or alone is None:
        return lines
    lines.append(r"\\[-1em] & \text{At the probe, by its level alone:}")
    for k, (prior, likelihood) in enumerate(zip(model.priors, probe.likelihoods, strict=True)):
        product = rf"k = {k}\!: \ {tex(number(prior, 2))} \cdot {tex(number(likelihood, 2))}"
        lines.append(rf"& {in_class_colour(k, product)} \;\to\; {tex(percent(alone[k]))}")
    best = int(probe.posterior.argmax())
    if abs(alone[best] - probe.posterior[best]) > 5e-4:
        cause = "As painted" if result.is_probe_painted else "With neighbours"
        chance = tex(percent(probe.posterior[best]))
        lines.append(rf"& \text{{{cause}, }} {in_class_colour(best, f'k = {best}')} \to {chance}")
    return lines


def gain_formula(result: Result) -> list[str]:
    gain, (row, column) = result.rung.model.gain, result.site
    lines = [r"q(r) &= g(r) \,/\, b(r)"]
    if result.probe:
        level = float(result.subject.grey.grey[row, column])
        factor = gain.at(np.array([row]), np.array([column])).item() if gain else 1
        values = [tex(number(value, 4)) for value in (level, factor, level / factor)]
        lines.append(r"q(\text{{probe}}) &= {} \,/\, {} = {}".format(*values))
    return lines


def errors_formula(result: Result) -> list[str]:
    true, decided = r"\text{true}", r"\text{decided}"
    rule = rf"\text{{Dice}} &= \frac{{2\,|{true} \cap {decided}|}}{{|{true}| + |{decided}|}}"
    if not result.is_scored:
        return [rule]
    counts, lines = result.rung.confusion, [rule]
    for k, score in enumerate(dice(counts)):
        sizes = [tex(f"{n:,}") for n in (counts[k, k], counts[k].sum(), counts[:, k].sum())]
        fraction = r"\frac{{2 \cdot {}}}{{{} + {}}}".format(*sizes)
        name = in_class_colour(k, rf"\text{{Dice}}_{k}")
        lines.append(rf"\\[-1em] {name} &= {fraction} = {score:.3f}")
    return lines


def fit_formula(result: Result) -> list[str]:
    fit, lines = result.combination, []
    for k in range(fit.n_dominant):
        values = (tex(number(each[k])) for each in (fit.weights, fit.means, fit.sds))
        mode = in_class_colour(k, r"{}\,\psi(q \mid \mu{{=}}{},\, \sigma{{=}}{})".format(*values))
        lines.append(("{} + {} & " if k else "P(q) = {} & ") + mode)
    rest = fit.weights[fit.n_dominant :]
    for sign, weights in (("+", rest[rest > 0]), ("-", -rest[rest < 0])):
        if len(weights):
            mass = tex(number(weights.sum()))
            lines.append(rf"{{}} {sign} {{}} & {mass}\,(\text{{a mixture of {len(weights)}}})")
    return lines


FORMULAS = {"gain": gain_formula, "errors": errors_formula, "fit": fit_formula}

lesson = open_lesson("segmentation", lambda params: INSTRUCTIONS.get(params.view, PROBING))
params, result = lesson.params, lesson.result


def with_method(name: str, method: str) -> Changes:
    """On a sample, the strokes method opens with an example."""
    is_blank = method == "strokes" and not params.strokes and not params.true_map
    if is_blank and result and has_example(result):
        return {name: method, **example_changes(result)}
    return {name: method}


def with_view(view: str) -> Changes:
    """A view that would show nothing of the present method moves up to one that it suits."""
    if view == "paint" and params.method not in TAUGHT_BY_STROKES:
        return {"view": view, **with_method("method", "strokes")}
    if view == "gain" and params.method not in WITH_GAIN:
        return {"view": view, "method": "gain"}
    return {"view": view}


def regions_menu() -> None:
    controls.menu(
        lesson,
        "n_regions",
        {n: str(n) for n in range(2, MOST_REGIONS + 1)},
        params.n_regions,
        to_changes=lambda n: {"n_regions": n, "thresholds": ()},
        width=70,
    )


def absent_maps() -> list[str]:
    """Those that a link or a scene file names, and the viewer has not uploaded."""
    wanted = {title: file_of(getattr(params, name)) for name, title in MAPS.items()}
    return [title for title, upload in wanted.items() if upload and upload not in uploads()]


def show_downloads(result: Result) -> None:
    rung, stem, (height, width) = result.rung, result.file_stem, result.subject.shape
    st.caption(f"{rung.title}, at the full {width:,} × {height:,} pixels.")

    def offer(label: str, ending: str, kind: str, make: Callable[[Segmentation], bytes]) -> None:
        st.download_button(
            label,
            data=lambda: make(rung.in_full()),
            file_name=f"{stem}-{ending}",
            mime=kind,
            icon=":material/download:",
            on_click="ignore",
        )

    offer("Region map", "regions.png", "image/png", make=partial(map_file, colours=CLASS_COLOURS))
    offer("Masks", "masks.zip", "application/zip", make=partial(masks_zip, prefix=f"{stem}-"))
    offer("Statistics", "statistics.csv", "text/csv", make=statistics_file)
    st.caption("The map’s palette indices are the regions; 255 is outside the mask.", width=300)


with controls.toolbar():
    data_menu(lesson, IMAGES, FORGOTTEN, 165)
    controls.switch(lesson, "view", VIEWS, to_changes=with_view)
    for name in {"compare": ("rival", "method"), "fit": ()}.get(params.view, ("method",)):
        choose = partial(with_method, name)
        controls.menu(lesson, name, LADDER, getattr(params, name), None, choose, width=140)
    is_crowded = bool(lesson.data and lesson.data.content.n_pages > 1) and params.view == "compare"
    if not is_crowded:
        regions_menu()
    with st.popover("More"), st.container(width=340):
        if is_crowded:  # by the slice chooser
            regions_menu()
        for name in MAPS:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                map_menu(lesson, name)
            if name == "mask" and params.mask:
                controls.switch(lesson, "invert_mask", {False: "No", True: "Yes"})
        controls.switch(lesson, "background", {"keep": "Keep", "ignore": "Ignore"})
        st.caption(
            "Background is whatever joins the image’s edge through pixels of about the edge’s "
            "grey level. Enclosed holes stay.",
        )
        controls.vector(lesson, "smoothing", placeholder="Automatic")
        controls.vector(lesson, "probe")
    with st.popover("Save", disabled=not result):
        if result:
            show_downloads(result)
    if absent := absent_maps():
        st.warning(f"Under **More**, upload this scene’s {' and '.join(absent)}, or choose None.")

show_stage(lesson)

with st.container(key="explanation"):
    if result:
        st.latex(aligned(FORMULAS.get(params.view, probe_formula)(result)))
    st.markdown(EXPLANATIONS[params.view])
