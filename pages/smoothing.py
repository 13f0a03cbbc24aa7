import streamlit as st

from chanviz.engine.controls.formulas import aligned, in_class_colour, tex
from chanviz.engine.data.datasets import IMAGES
from chanviz.engine.params import Changes
from chanviz.figures.text import fixed, percent
from chanviz.hosts.streamlit import controls
from chanviz.hosts.streamlit.own_data import data_menu
from chanviz.hosts.streamlit.page import open_lesson, show_stage
from chanviz.lessons.smoothing import uses_data
from chanviz.lessons.smoothing.dimension import Patches
from chanviz.lessons.smoothing.dimension_figures import KINDS

VIEWS = {"image": "Image", "signal": "Signal", "dimension": "Edges and junctions"}
OUTLIERS = {"extreme": "0 or 1", "uniform": "Any level"}
PATCHES = {"clean": "Clean", "noisy": "Noisy", "smoothed": "Smoothed"}
SETTINGS = ("n_channels", "sigma", "gaussian_sigma", "median_size")

lesson = open_lesson(
    "smoothing", "Drag the **probe** across an edge or onto a corner, and see what lies around it."
)
params, result = lesson.params, lesson.result


def with_tuning(tuning: str) -> Changes:
    if tuning == "best" or result is None:
        return dict.fromkeys(SETTINGS, 0)
    return {"n_channels": result.n_channels, "sigma": result.sigma}


with controls.toolbar():
    controls.switch(lesson, "view", VIEWS)
    if uses_data(params) or result is None:
        data_menu(lesson, IMAGES, {"zoom": ()}, 170)
    if params.view == "dimension":
        controls.switch(lesson, "patches", PATCHES)
    else:
        controls.switch(lesson, "outlier_kind", OUTLIERS)
        tuning = "hand" if any(getattr(params, name) for name in SETTINGS) else "best"
        tunings = {"best": "Best", "hand": "By hand"}
        controls.switch(lesson, "tuning", tunings, tuning, "Filter settings", with_tuning)

show_stage(lesson)

with st.container(key="explanation"):
    if isinstance(result, Patches):
        flat, edge, junction = result.shares
        lines = [rf"E &= \frac{{e_1 + e_2}}{{e_1 + e_2 + e_0}} = {tex(fixed(1 - flat))}"]
        if edge + junction > 1e-9:
            ratio = tex(fixed(edge / (edge + junction)))
            lines.append(rf"\\[-1em] q &= \frac{{e_1 - e_2}}{{e_1 + e_2}} = {ratio}")
        for k, rule in enumerate(("1 - E", "Eq", "E(1 - q)")):
            kind = in_class_colour(k, rf"\text{{{KINDS[k]}}}")
            lines.append(f"{kind} &= {rule} = {tex(fixed(result.shares[k]))}")
        st.latex(aligned(lines))
        st.markdown(
            "A patch is **flat** if its level changes in no direction, an **edge** if in one, and "
            "a **junction** if in two. Real patches are in between, so three shares that sum to 1 "
            "place each on a triangle, as a histogram of three bins is placed. Drag the probe on "
            "the triangle to find the patch nearest to that mix.\n\n"
            "$e_1 \\ge e_2$ are the eigenvalues of the structure tensor: the gradient’s outer "
            "product, averaged over the patch. $e_0$ is $e_1$ on a straight step as high as the "
            "**half-flat step**. Noise and texture change in every direction, so they count as "
            "junctions; compare the noisy image with the smoothed one. Blunt corners, and "
            "junctions with one faint arm, count mostly as edges.\n\n"
            "The book points to this triangle, from Felsberg, Kalkan and Krüger (2009). The "
            "formula for the three shares is ours."
        )
    elif result:
        modes = result.modes
        winners = " + ".join(fixed(value) for value in result.coefficients[result.is_won])
        st.latex(
            aligned(
                [
                    r"& c_n = \sum_i w_i\, k_n(x_i)",
                    r"& \hat x = \arg\max_x \sum_n c_n\, k_n(x) = " + tex(fixed(modes.values[0])),
                    rf"& \text{{confidence}} = {winners}",
                    rf"& \phantom{{\text{{confidence}}}} = {tex(percent(modes.evidence[0]))}",
                ]
            )
        )
        st.markdown(
            "Each level $x_i$ is encoded in $N$ overlapping $\\cos^2$ channels $k_n$, and each "
            "channel is blurred with Gaussian weights $w_i$. That leaves a soft histogram $c$ of "
            "the neighbours at every place, drawn as bars. The curve over them has a peak for "
            "each **mode**, and the highest is the result. Levels three channel spacings or more "
            "from it have no say, so outliers and the far side of an edge are ignored, where a "
            "Gaussian filter averages them in. The **confidence** is the sum of the winner’s "
            "three channels: it falls at edges, and with outliers that lie outside them.\n\n"
            "**PSNR** is $-10 \\log_{10}$ of the mean squared error; 3 dB more is half that error. "
            "Under **Best**, each filter gets the setting that scores highest against the clean "
            "original, which no filter could know in practice. **The median can win** when "
            "many outliers are 0 or 1, since in a median the dark and the bright ones cancel. "
            "Narrow channels see them as rival modes, and wide ones let them into the winner. Try "
            "the cell with a share of 0.4, raise $N$ to 10, then let the outliers take any level."
            "\n\n"
            "On the short signal, one misplaced edge can decide the contest. "
            "The method follows the book’s companion code. The comparison is ours."
        )
    with st.expander("More settings"), st.container(horizontal=True):
        controls.vector(lesson, "probe")
        controls.number(lesson, "seed")
        if params.view != "dimension":
            controls.number(lesson, "gaussian_sigma")
            sizes = {0: "The best", **{size: str(size) for size in range(1, 17, 2)}}
            controls.menu(lesson, "median_size", sizes, params.median_size)
