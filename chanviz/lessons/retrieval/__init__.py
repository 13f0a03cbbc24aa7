"""Query by example: tiles ranked by two kinds of feature, and by their fusion."""

from chanviz.engine.controls.fields import Toolbar, box, menu, switch
from chanviz.engine.data.choice import DataChoice
from chanviz.engine.lesson import Lesson, Opening
from chanviz.lessons.retrieval.params import COMPARISONS, SAMPLES, Params
from chanviz.lessons.retrieval.view import Retrieval
from chanviz.maths.texture import BAND_NAMES


def toolbar(params: Params) -> Toolbar:
    return Toolbar(
        fields=[
            switch(params, "rankings", {"fusion": "Best matches", "all": "Compare three ways"}),
        ],
        settings=[
            menu(params, "histograms", COMPARISONS),
            box(params, "query"),
            switch(params, "family", {"laplace": "Laplacian", "gaussian": "Gaussian"}),
            switch(params, "distance"),
            menu(params, "band", dict(enumerate(BAND_NAMES, start=1))),
        ],
    )


DATA = DataChoice[Params](
    kind="image", samples={"": "The collection", **SAMPLES}, own_parameters=("query", "zoom")
)
LESSON = Lesson(
    name="retrieval",
    params=Params,
    panels={
        "query": "The pictures and the patch",
        "ranking": "The closest matches",
        "levels": "The patch’s brightness",
        "band": "The patch’s texture",
        "precision": "Share of right matches",
    },
    opening=Opening(
        question="Which pictures look like this patch?",
        example="A computer gets a patch of coins, and searches for more like it.",
        settings={"query": (416, 416), "rankings": "fusion", "panels": ("query", "ranking")},
    ),
    compute=Retrieval,
    toolbar=toolbar,
    data=DATA,
)
