"""Bayes' rule on one feature, step by step: from priors alone to losses, rejection and the ROC."""

from chanviz.engine.lesson import Lesson, Opening
from chanviz.lessons.bayes_rule.params import Params
from chanviz.lessons.bayes_rule.toolbar import toolbar
from chanviz.lessons.bayes_rule.views import compute

LESSON = Lesson(
    name="bayes-rule",
    params=Params,
    panels={
        "densities": "Densities",
        "priors": "Priors",
        "error": "Error",
        "confusion": "Confusion",
        "catch": "Catch",
        "probe": "Probe",
        "posteriors": "Posteriors",
        "risks": "Risks",
        "error-reject": "Error-reject",
        "roc": "Roc",
    },
    opening=Opening(question="Bayes’ rule", example="", settings={}),
    compute=compute,
    toolbar=toolbar,
)
