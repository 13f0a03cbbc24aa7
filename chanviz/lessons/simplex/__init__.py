"""The simplex: where histograms live, and how those of M trials scatter around P."""

from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import Lesson, Opening, View
from chanviz.lessons.simplex.histograms import Cloud, Histograms, Lattice, Variance
from chanviz.lessons.simplex.params import Params
from chanviz.lessons.simplex.table import Table
from chanviz.lessons.simplex.toolbar import DATA, toolbar

_VIEWS: dict[str, type[Histograms]] = {"cloud": Cloud, "lattice": Lattice, "variance": Variance}


def compute(params: Params, data: Dataset | None, draft: bool) -> View:
    return Table(params, data) if data else _VIEWS[params.show](params, draft)


LESSON = Lesson(
    name="simplex",
    params=Params,
    panels={
        "simplex": "Simplex",
        "moments": "Moments",
        "covariance": "Covariance",
        "shares": "Shares",
    },
    opening=Opening(question="The simplex", example="", settings={}),
    compute=compute,
    toolbar=toolbar,
    data=DATA,
)
