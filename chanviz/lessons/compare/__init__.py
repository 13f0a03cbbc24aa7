"""Two histograms: how far apart they are, and whether they have one source."""

from chanviz.engine.lesson import Lesson, Opening, Views
from chanviz.lessons.compare.curves import AgainstAlpha, AgainstSize
from chanviz.lessons.compare.params import Params
from chanviz.lessons.compare.posteriors import Posteriors
from chanviz.lessons.compare.toolbar import DATA, toolbar

_VIEWS: Views[Params] = {"posteriors": Posteriors, "size": AgainstSize, "alpha": AgainstAlpha}

LESSON = Lesson(
    name="compare",
    params=Params,
    panels={
        "posteriors": "Posteriors",
        "verdict": "Verdict",
        "measures": "Measures",
        "counts": "Counts",
        "gap": "Gap",
        "factor": "Factor",
        "measure": "Measure",
        "plugin": "Plugin",
        "evidence": "Evidence",
    },
    opening=Opening(question="Comparing histograms", example="", settings={}),
    compute=lambda params, data, draft: _VIEWS[params.view](params, data, draft),
    toolbar=toolbar,
    data=DATA,
)
