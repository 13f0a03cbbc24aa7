"""Prior x likelihood = posterior, for the bin probabilities of a histogram."""

from chanviz.engine.lesson import Lesson, Opening
from chanviz.lessons.dirichlet.params import Params
from chanviz.lessons.dirichlet.polling import POLLING
from chanviz.lessons.dirichlet.table import DATA
from chanviz.lessons.dirichlet.toolbar import SURVEY, toolbar
from chanviz.lessons.dirichlet.view import Inference

LESSON = Lesson(
    name="dirichlet",
    params=Params,
    panels={
        "posterior": "Updated belief (posterior)",
        "close-up": "Posterior, close up",
        "counts": "Counts",
        "intervals": "Means and 95% intervals",
        "prior": "Prior belief",
        "likelihood": "Likelihood",
        "predictive": "Predicted counts",
    },
    opening=Opening(
        question="How sure can we be after a small survey?",
        example="A made-up survey asks students how they travel to class.",
        settings={**SURVEY, "panels": ("posterior", "close-up", "counts", "intervals")},
    ),
    compute=Inference,
    toolbar=toolbar,
    polling=POLLING,
    data=DATA,
)
