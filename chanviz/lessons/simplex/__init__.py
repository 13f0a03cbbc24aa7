"""The simplex: where histograms live, and how those of M trials scatter around P."""

from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import Lesson, Opening, View
from chanviz.lessons.simplex.histograms import Cloud, Histograms, Lattice, Variance
from chanviz.lessons.simplex.params import Params
from chanviz.lessons.simplex.table.saving import downloads
from chanviz.lessons.simplex.table.view import Table
from chanviz.lessons.simplex.toolbar import DATA, toolbar

_VIEWS: dict[str, type[Histograms]] = {"cloud": Cloud, "lattice": Lattice, "variance": Variance}


def compute(params: Params, data: Dataset | None, draft: bool) -> View:
    return Table(params, data) if data else _VIEWS[params.show](params, draft)


LESSON = Lesson(
    name="simplex",
    params=Params,
    panels={
        "simplex": "The simplex",
        "moments": "Mean counts and their spread",
        "covariance": "Covariance of the counts",
        "shares": "Geometric centre",
        "fits": "Which model fits better",
    },
    opening=Opening(
        question="How much do shares vary from sample to sample?",
        example="Each dot is a made-up survey of how students travel to class.",
        settings={
            "probs": (0.3, 0.45, 0.25),
            "names": ("bike", "bus", "car"),
            "panels": ("simplex",),
        },
    ),
    compute=compute,
    toolbar=toolbar,
    data=DATA,
    downloads=downloads,
)
