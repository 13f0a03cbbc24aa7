"""Mixtures fitted by expectation-maximisation: step by step, and on wavelet coefficients."""

from chanviz.engine.lesson import Lesson
from chanviz.lessons.mixtures.params import Params
from chanviz.lessons.mixtures.toolbar import DATA, VIEWS, toolbar

LESSON = Lesson(
    name="mixtures",
    params=Params,
    compute=lambda params, data, draft: VIEWS[params.view](params, data, draft),
    toolbar=toolbar,
    data=DATA,
)
