"""Copulas: what is left of two variables once ranking has made both margins uniform."""

from chanviz.engine.lesson import Lesson, Opening
from chanviz.lessons.copula.params import Params
from chanviz.lessons.copula.toolbar import DATA, toolbar
from chanviz.lessons.copula.view import Dependence

LESSON = Lesson(
    name="copula",
    params=Params,
    panels={
        "scatter": "The points",
        "histogram": "Copula in cells",
        "channels": "Smooth copula",
        "correlation": "Correlations",
        "evidence": "Bayes factor",
    },
    opening=Opening(
        question="Can two things be linked without correlation?",
        example="Made-up days: both cold and heat raise power use.",
        settings={
            "features": ("relative temperature", "power use"),
            "dependence": 0.85,
            "panels": ("scatter", "channels"),
        },
    ),
    compute=Dependence,
    toolbar=toolbar,
    data=DATA,
)
