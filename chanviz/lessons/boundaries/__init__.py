"""Bayes decision regions of classes in the plane, set by hand or fitted to a table."""

from chanviz.engine.lesson import Lesson, Opening
from chanviz.lessons.boundaries.params import Params
from chanviz.lessons.boundaries.predictions import downloads
from chanviz.lessons.boundaries.toolbar import DATA, PENGUINS, toolbar
from chanviz.lessons.boundaries.views import compute

LESSON = Lesson(
    name="boundaries",
    params=Params,
    panels={
        "plane": "Decision regions",
        "probe": "Bayes’ rule at the probe",
        "triangle": "Decisions on the triangle",
        "risks": "Expected losses",
        "learning": "Learning curve",
        "surface": "Surface in 3-D",
        "confusion": "Right and wrong decisions",
        "slice": "Posteriors along a line",
        "projection": "All the features on a plane",
        "validated": "Cross-validated decisions",
        "curve": "Error by number of features",
    },
    opening=Opening(
        question="Where does one class end and the next begin?",
        example="Two measurements tell three penguin species apart.",
        settings={**PENGUINS, "panels": ("plane",)},
    ),
    compute=compute,
    toolbar=toolbar,
    data=DATA,
    downloads=downloads,
)
