"""Bayes' rule on one feature, step by step: from priors alone to losses, rejection and the ROC."""

from chanviz.engine.lesson import Lesson, Opening
from chanviz.lessons.bayes_rule.params import Params
from chanviz.lessons.bayes_rule.toolbar import GLUCOSE, toolbar
from chanviz.lessons.bayes_rule.views import compute
from chanviz.lessons.bayes_rule.views.densities import Posteriors

LESSON = Lesson(
    name="bayes-rule",
    params=Params,
    panels={
        "densities": "The classes’ curves",
        "priors": "How common each class is",
        "catch": "100 cases, unseen",
        "posteriors": "The chance of each class",
        "probe": "The numbers at the probe",
        "error": "The chance of a mistake",
        "confusion": "Right and wrong decisions",
        "risks": "The risk of each decision",
        "error-reject": "Error against rejection",
        "roc": "ROC curve",
    },
    opening=Opening(
        question="What does one test result really tell you?",
        example="Made-up blood tests: a high reading may still come from a healthy person.",
        settings={**GLUCOSE, "panels": Posteriors.main_panels},
    ),
    compute=compute,
    toolbar=toolbar,
)
