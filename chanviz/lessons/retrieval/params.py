"""The parameters of the retrieval lesson."""

from typing import Annotated, Literal

from pydantic import Field

from chanviz.engine.data.datasets import IMAGES, DataName, names_data
from chanviz.engine.params import Parameters, Position, Zoom
from chanviz.lessons.retrieval.tile_index import N_RESULTS, Comparison, Distance
from chanviz.lessons.retrieval.tiles import SHEET_SIDE
from chanviz.maths.mixture.em import Family
from chanviz.maths.texture import BAND_NAMES

SAMPLES = {"brain": IMAGES["brain"]}
COMPARISONS = {
    "roots": "Square roots",
    "plug-in": "Plug-in KL",
    "kl": "Posterior KL",
    "symmetrised": "Symmetrised KL",
    "renyi": "Rényi ½",
    "bayes-factor": "Bayes factor",
}

Place = Annotated[int, Field(ge=0, le=SHEET_SIDE)]


class Params(Parameters):
    data: Annotated[DataName, names_data(SAMPLES, optional=True)] = Field(
        "", description="The image that the query is cut from. Empty means the collection."
    )
    query: Position[Place] = Field(
        (224, 448), title="Patch", description="The column and row of the window’s centre."
    )
    rankings: Literal["all", "fusion"] = Field(
        "all", title="Results", description="Three rankings to compare, or the fusion’s alone."
    )
    weight: float = Field(
        0.7, ge=0, le=1, title="Weight of texture w", description="The wavelets’ share in fusion."
    )
    k: Annotated[int, Field(ge=1, le=N_RESULTS)] = Field(
        N_RESULTS, title="Results k", description="How many results are scored."
    )
    family: Family = Field(
        "laplace", title="Sub-band mixture", description="The shape of the mixtures’ components."
    )
    distance: Distance = Field(
        "euclidean", title="Distance", description="The distance for wavelets and square roots."
    )
    histograms: Comparison = Field(
        "roots", title="Compare brightness by", description="Square roots, or a divergence."
    )
    band: Annotated[int, Field(ge=1, le=len(BAND_NAMES))] = Field(
        1, title="Sub-band shown", description="Fine, then coarse: horizontal, vertical, diagonal."
    )
    zoom: Zoom = ()
