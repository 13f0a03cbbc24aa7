"""Prior x likelihood = posterior, for the bin probabilities of a histogram."""

from chanviz.engine.lesson import Lesson, Opening
from chanviz.lessons.dirichlet.params import Params
from chanviz.lessons.dirichlet.toolbar import toolbar
from chanviz.lessons.dirichlet.view import Inference

LESSON = Lesson(
    name="dirichlet",
    params=Params,
    panels={
        "posterior": "Posterior",
        "prior": "Prior",
        "likelihood": "Likelihood",
        "counts": "Counts",
        "predictive": "Predictive",
        "close-up": "Close-up",
    },
    opening=Opening(question="The Dirichlet posterior", example="", settings={}),
    compute=Inference,
    toolbar=toolbar,
)
