"""Bayes decision regions of classes in the plane, set by hand or fitted to a table."""

from chanviz.engine.lesson import Lesson, Opening
from chanviz.lessons.boundaries.params import Params
from chanviz.lessons.boundaries.toolbar import DATA, toolbar
from chanviz.lessons.boundaries.views import compute

LESSON = Lesson(
    name="boundaries",
    params=Params,
    panels={
        "plane": "Plane",
        "probe": "Probe",
        "confusion": "Confusion",
        "slice": "Slice",
        "triangle": "Triangle",
        "surface": "Surface",
        "learning": "Learning",
    },
    opening=Opening(question="Decision boundaries", example="", settings={}),
    compute=compute,
    toolbar=toolbar,
    data=DATA,
)
