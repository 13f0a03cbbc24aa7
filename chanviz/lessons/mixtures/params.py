"""The parameters of the mixtures lesson, which its three views share."""

from typing import Annotated, Literal

from pydantic import Field

from chanviz.engine.data.datasets import IMAGES, TABLES, DataName, names_data
from chanviz.engine.params import Column, Commas, Coordinate, Parameters, Seed, Whole, Zoom
from chanviz.maths.mixture.em import Family

GENERATED = {"bells": "Generated: bells", "peaks": "Generated: peaks"}
SAMPLES = {**GENERATED, **{name: TABLES[name] for name in ("penguins", "iris", "wine")}}
FAMILIES: dict[Family, str] = {"gaussian": "Gaussian", "laplace": "Laplacian"}

MOST_COMPONENTS = 6
MOST_STEPS = 150
MOST_POINTS = 1000
LEAST_WIDTH, USUAL_WIDTH, MOST_WIDTH = 0.05, 0.4, 2
MOST_TAIL = 50


class Params(Parameters):
    view: Literal["plane", "line", "wavelets"] = Field("plane", title="View")
    data: Annotated[DataName, names_data(SAMPLES | IMAGES)] = "bells"
    x: Column = Field("", title="Across")
    y: Column = Field("", title="Up")
    n_points: Annotated[int, Field(ge=5, le=MOST_POINTS), Whole] = Field(
        300, title="Generated points"
    )
    family: Family = Field("gaussian", title="Family")
    n_components: int = Field(3, ge=1, le=MOST_COMPONENTS, title="Components")
    start: Literal["rough", "unlucky"] = Field("rough", title="Start")
    means: Annotated[tuple[Coordinate, ...], Field(max_length=2 * MOST_COMPONENTS), Commas] = Field(
        (),
        title="Starting means",
        description="One number for each component, or x, y for each in the plane.",
    )
    width: float = Field(USUAL_WIDTH, ge=LEAST_WIDTH, le=MOST_WIDTH, title="Starting width")
    step: int = Field(3, ge=0, le=MOST_STEPS, title="EM step")
    image: Literal["camera", "coins", "cell", "brain"] = Field("coins", title="Image")
    level: int = Field(1, ge=1, le=3, title="Level")
    band: Literal["horizontal", "vertical", "diagonal"] = Field("vertical", title="Edges")
    tail: float = Field(5, ge=0, le=MOST_TAIL, title="Tail, in standard deviations")
    seed: Seed = 0
    zoom: Zoom = ()
