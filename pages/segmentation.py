import numpy as np
import streamlit as st

from chanviz.figures.text import number
from chanviz.scenes.data import IMAGES
from chanviz.scenes.params import Changes
from chanviz.scenes.segmentation import map_png
from chanviz.ui import controls
from chanviz.ui.formulas import in_class_colour, tex
from chanviz.ui.lesson import open_lesson, show_stage
from chanviz.ui.own_data import data_menu

METHODS = {"mixture": "Gaussian mixture", "otsu": "Otsu", "by hand": "By hand"}

lesson = open_lesson(
    "segmentation",
    "Drag a **threshold** on the histogram and watch the map follow. Can you beat the two methods?",
)
params, result = lesson.params, lesson.result


def with_method(method: str) -> Changes:
    if method == "by hand":
        return {"thresholds": result.grips.tolist() if result else ()}
    return {"method": method, "thresholds": ()}


with controls.toolbar():
    data_menu(lesson, IMAGES, {"thresholds": (), "zoom": (), "level_zoom": ()})
    counts = {n: str(n) for n in range(2, 9)}
    controls.switch(
        lesson, "n_regions", counts, to_changes=lambda n: {"n_regions": n, "thresholds": ()}
    )
    controls.switch(
        lesson,
        "method",
        METHODS,
        "by hand" if params.thresholds else params.method,
        to_changes=with_method,
    )
    if result:
        live = lesson.live
        st.download_button(
            "Region map",
            lambda: map_png(live.shown.result),
            "region-map.png",
            "image/png",
            help="A palette PNG at full resolution. Its indices are the region numbers.",
            icon=":material/download:",
            on_click="ignore",
        )

show_stage(lesson)

with st.container(key="explanation"):
    if result and (mixture := result.rule.mixture):
        parts = zip(mixture.weights, mixture.means, np.sqrt(mixture.variances), strict=True)
        shown = [[tex(number(value)) for value in part] for part in parts]
        terms = [
            in_class_colour(index, rf"{weight}\,\mathcal{{N}}({mean},\ {{{sd}}}^2)")
            for index, (weight, mean, sd) in enumerate(shown)
        ]
        lines = [" + ".join(terms[start : start + 3]) for start in range(0, len(terms), 3)]
        st.latex(r"\begin{aligned} p(q) = {} & " + r" \\ {} + {} & ".join(lines) + r"\end{aligned}")
    elif result:
        st.latex(
            r"\frac{\text{variance between regions}}{\text{total variance}} = "
            rf"\frac{{\sum_k w_k (\mu_k - \mu)^2}}{{\sigma^2}} = {tex(number(result.explained, 4))}"
        )
    st.markdown(
        "Both methods see only the histogram of grey levels $q$, never where a pixel is. "
        "**Otsu’s** thresholds are the ones that explain the most variance, found exactly among "
        "all possible ones. The **Gaussian mixture** starts from them, fits one bell per region by "
        "expectation–maximisation, and gives each level to its most probable region: Bayes’ rule "
        "again, with the weights as priors.\n\n"
        "Where the curves overlap, no threshold can be right for every pixel, and the map is "
        "speckled. On the uneven slice one tissue is brighter on one side than on the other, and "
        "both methods suffer. With three regions, a brain slice is scored against its true map: "
        "**Dice** is twice the overlap divided by the two sizes, averaged over the regions."
    )
