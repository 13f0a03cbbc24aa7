"""Prior x likelihood = posterior, for the bin probabilities of a histogram."""

from chanviz.engine.lesson import Lesson
from chanviz.lessons.dirichlet.params import Params
from chanviz.lessons.dirichlet.toolbar import toolbar
from chanviz.lessons.dirichlet.view import Inference

LESSON = Lesson(name="dirichlet", params=Params, compute=Inference, toolbar=toolbar)
