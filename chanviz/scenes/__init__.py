"""The lessons, without a page.

Each module has a `Params` model and four functions:

    compute(params, data=None, draft=False) -> Result    all the numbers; `draft` may be coarser
    numbers(result) -> dict                              those that `chanviz compute` prints
    draw(result, theme=LIGHT) -> dict[str, Figure]       the main figure first
    stage(result) -> Stage                               handles, sliders and headline numbers
"""

from types import ModuleType

from chanviz.scenes import boundaries, dirichlet, segmentation, simplex

SCENES: dict[str, ModuleType] = {
    "simplex": simplex,
    "dirichlet": dirichlet,
    "boundaries": boundaries,
    "segmentation": segmentation,
}
