"""Mixtures fitted by expectation-maximisation: step by step, and on wavelet coefficients."""

from chanviz.engine.lesson import Lesson, Opening
from chanviz.lessons.mixtures.params import Params
from chanviz.lessons.mixtures.toolbar import DATA, VIEWS, toolbar

LESSON = Lesson(
    name="mixtures",
    params=Params,
    panels={
        "fit": "Fit",
        "climb": "Climb",
        "bic": "Bic",
        "responsibilities": "Responsibilities",
        "tails": "Tails",
        "photo": "Photo",
        "band": "Band",
        "held-out": "Held-out",
    },
    opening=Opening(question="Mixtures and EM", example="", settings={}),
    compute=lambda params, data, draft: VIEWS[params.view](params, data, draft),
    toolbar=toolbar,
    data=DATA,
)
