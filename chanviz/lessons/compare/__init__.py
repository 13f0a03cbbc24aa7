"""Two histograms: how far apart they are, and whether they have one source."""

from chanviz.engine.lesson import Lesson, Opening, Views
from chanviz.lessons.compare.curves import AgainstAlpha, AgainstSize
from chanviz.lessons.compare.params import Params
from chanviz.lessons.compare.polling import POLLING
from chanviz.lessons.compare.posteriors import Posteriors
from chanviz.lessons.compare.toolbar import DATA, TRAVEL, toolbar

_VIEWS: Views[Params] = {"posteriors": Posteriors, "size": AgainstSize, "alpha": AgainstAlpha}

LESSON = Lesson(
    name="compare",
    params=Params,
    panels={
        "posteriors": "Likely true shares",
        "verdict": "Verdict",
        "measures": "Table of distances",
        "counts": "Counts",
        "gap": "Close-up",
        "factor": "Bayes factor",
        "measure": "One distance",
        "plugin": "Plug-in KL",
        "evidence": "Evidence for each α",
    },
    opening=Opening(
        question="Do two groups really differ, or is it chance?",
        example="A made-up survey of how people get to campus.",
        settings={**TRAVEL, "panels": ("posteriors", "verdict", "counts", "gap")},
    ),
    compute=lambda params, data, draft: _VIEWS[params.view](params, data, draft),
    toolbar=toolbar,
    polling=POLLING,
    data=DATA,
)
