"""Copulas: what is left of two variables once ranking has made both margins uniform."""

from chanviz.engine.lesson import Lesson, Opening
from chanviz.lessons.copula.params import Params
from chanviz.lessons.copula.toolbar import DATA, toolbar
from chanviz.lessons.copula.view import Dependence

LESSON = Lesson(
    name="copula",
    params=Params,
    panels={
        "scatter": "Scatter",
        "histogram": "Histogram",
        "channels": "Channels",
        "correlation": "Correlation",
        "evidence": "Evidence",
    },
    opening=Opening(question="Copulas", example="", settings={}),
    compute=Dependence,
    toolbar=toolbar,
    data=DATA,
)
