"""Mixtures fitted by expectation-maximisation: step by step, and on wavelet coefficients."""

from chanviz.engine.lesson import Lesson, Opening
from chanviz.lessons.mixtures.params import Params
from chanviz.lessons.mixtures.responsibilities import downloads
from chanviz.lessons.mixtures.toolbar import DATA, VIEWS, toolbar

LESSON = Lesson(
    name="mixtures",
    params=Params,
    panels={
        "fit": "The data and their groups",
        "responsibilities": "Each group’s share of a value",
        "climb": "The fit at each step",
        "bic": "How many groups? (BIC)",
        "tails": "Peak and tails",
        "photo": "The image",
        "band": "Its wavelet coefficients",
        "held-out": "The fit to unseen data",
    },
    opening=Opening(
        question="Can we find the groups that nobody labelled?",
        example="Each dot is a penguin. The ovals are a poor first guess.",
        settings={
            "data": "penguins",
            "step": 0,
            "names": ("group A", "group B", "group C"),
            "features": ("flipper length (mm)", "bill length (mm)"),
            "panels": ("fit",),
        },
    ),
    compute=lambda params, data, draft: VIEWS[params.view](params, data, draft),
    toolbar=toolbar,
    data=DATA,
    downloads=downloads,
)
