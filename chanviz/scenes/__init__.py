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
    "simplex": "chanviz.scenes.simplex",
    "dirichlet": "chanviz.scenes.dirichlet",
    "channels": "chanviz.scenes.channels",
    "compare": "chanviz.scenes.compare",
    "copula": "chanviz.scenes.copula",
    "bayes-rule": "chanviz.scenes.bayes_rule",
    "boundaries": "chanviz.scenes.boundaries",
    "mixtures": "chanviz.scenes.mixtures",
    "retrieval": "chanviz.scenes.retrieval",
    "random-fields": "chanviz.scenes.random_fields",
    "segmentation": "chanviz.scenes.segmentation",
    "smoothing": "chanviz.scenes.smoothing",
}


def load_scene(name: str) -> ModuleType:
    """Only the lesson that is asked for is imported, which keeps the command line quick."""
    return import_module(SCENES[name])
