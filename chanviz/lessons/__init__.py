"""The lessons, without a page.

Each module has a `Params` model and four functions:

    compute(params, data=None, draft=False) -> Result    all the numbers; `draft` may be coarser
    numbers(result) -> dict                              those that `chanviz compute` prints
    draw(result, theme=LIGHT) -> dict[str, Figure]       the main figure first
    stage(result) -> Stage                               handles, sliders and headline numbers
"""

from importlib import import_module
from types import ModuleType

SCENES = {
    "simplex": "chanviz.lessons.simplex",
    "dirichlet": "chanviz.lessons.dirichlet",
    "channels": "chanviz.lessons.channels",
    "compare": "chanviz.lessons.compare",
    "copula": "chanviz.lessons.copula",
    "bayes-rule": "chanviz.lessons.bayes_rule",
    "boundaries": "chanviz.lessons.boundaries",
    "mixtures": "chanviz.lessons.mixtures",
    "retrieval": "chanviz.lessons.retrieval",
    "random-fields": "chanviz.lessons.random_fields",
    "segmentation": "chanviz.lessons.segmentation",
    "smoothing": "chanviz.lessons.smoothing",
}


def load_scene(name: str) -> ModuleType:
    """Only the lesson that is asked for is imported, which keeps the command line quick."""
    return import_module(SCENES[name])
