"""Query by example: tiles ranked by two kinds of feature, and by their fusion."""

from chanviz.engine.controls.fields import Toolbar, menu, switch
from chanviz.engine.data.choice import DataChoice
from chanviz.engine.lesson import Lesson, Opening
from chanviz.lessons.retrieval.params import COMPARISONS, SAMPLES, Params
from chanviz.lessons.retrieval.view import Retrieval
from chanviz.maths.texture import BAND_NAMES


def toolbar(params: Params) -> Toolbar:
    return Toolbar(
        fields=[
            menu(params, "histograms", COMPARISONS),
            switch(params, "family", {"laplace": "Laplacian", "gaussian": "Gaussian"}),
            switch(params, "distance"),
            menu(params, "band", dict(enumerate(BAND_NAMES, start=1))),
        ]
    )


DATA = DataChoice[Params](
    kind="image", samples={"": "The collection", **SAMPLES}, own_parameters=("query", "zoom")
)
LESSON = Lesson(
    name="retrieval",
    params=Params,
    panels={
        "query": "Query",
        "ranking": "Ranking",
        "levels": "Levels",
        "band": "Band",
        "precision": "Precision",
    },
    opening=Opening(question="Image retrieval", example="", settings={}),
    compute=Retrieval,
    toolbar=toolbar,
    data=DATA,
)
