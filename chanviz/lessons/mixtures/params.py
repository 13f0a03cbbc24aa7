"""The parameters of the mixtures lesson, which its views share."""

from typing import Annotated, Literal

from pydantic import Field

from chanviz.engine.data.datasets import IMAGES, MEASUREMENTS, DataName, names_data
from chanviz.engine.names import Names
from chanviz.engine.params import Column, Columns, Commas, Coordinate, Parameters, Seed, Whole, Zoom
from chanviz.maths.mixture.em import Family

GENERATED = {"bells": "Generated: bells", "peaks": "Generated: peaks"}
SAMPLES = {**GENERATED, **MEASUREMENTS}
FAMILIES: dict[Family, str] = {"gaussian": "Gaussian", "laplace": "Laplacian"}

MOST_COMPONENTS = 6
MOST_STEPS = 150
MOST_POINTS = 1000  # that are generated, or drawn
MOST_FEATURES = 30
USUAL_WIDTH = 0.4
MOST_TAIL = 50
N_RANDOM_STARTS = 24


class Params(Parameters):
    view: Literal["plane", "line", "features", "wavelets"] = Field(
        "plane",
        title="View",
        description="EM on two features, on one or on all of a table’s, or an image’s wavelets.",
    )
    data: Annotated[DataName, names_data(SAMPLES | IMAGES)] = Field(
        "bells", description="Generated clusters, a table, or the grey levels of an image."
    )
    x: Column = Field("", title="Across", description="A column of numbers. Empty picks one.")
    y: Column = Field("", title="Up", description="The second column, for the plane.")
    columns: Columns = Field(
        (), title="Columns", description="For all the features. Empty means every measurement."
    )
    n_points: Annotated[int, Field(ge=5, le=MOST_POINTS), Whole] = Field(
        300, title="Generated points", description="The size of the generated data."
    )
    family: Family = Field(
        "gaussian", title="Family", description="On the line. The plane is always Gaussian."
    )
    n_components: Annotated[int, Field(ge=1, le=MOST_COMPONENTS)] = Field(
        3, title="Components", description="At most the number of distinct points."
    )
    start: Literal["rough", "unlucky"] = Field(
        "rough",
        title="Start",
        description=f"Evenly spaced means, or the worst of {N_RANDOM_STARTS} random starts.",
    )
    means: Annotated[tuple[Coordinate, ...], Field(max_length=2 * MOST_COMPONENTS), Commas] = Field(
        (),
        title="Starting means",
        description="Your own start, near the data: x for each component, or x, y for each.",
    )
    n_placed: Annotated[int, Field(ge=0, le=MOST_COMPONENTS)] = Field(
        0, title="Placed starts", description="How many means you gave. 0 is one per component."
    )
    width: Annotated[float, Field(ge=0.05, le=2)] = Field(
        USUAL_WIDTH, title="Starting width", description="In standard deviations of the data."
    )
    step: Annotated[int, Field(ge=0, le=MOST_STEPS)] = Field(
        3, title="EM step", description="A step past the end of the run shows the end."
    )
    image: Literal["camera", "coins", "cell", "brain"] = Field(
        "coins", title="Image", description="The image whose wavelet coefficients are fitted."
    )
    level: int = Field(1, ge=1, le=3, title="Level", description="1 is the finest wavelet level.")
    band: Literal["horizontal", "vertical", "diagonal"] = Field(
        "vertical", title="Edges", description="The edges that the sub-band responds to."
    )
    tail: Annotated[float, Field(ge=0, le=MOST_TAIL)] = Field(
        5, title="Tail from, in SDs", description="It stops at the largest held-out coefficient."
    )
    seed: Seed = Field(0, description="Picks the generated, drawn or held-out data.")
    zoom: Zoom = ()
    names: Names = Field((), title="Names", description="One for each component, in their order.")
    features: Names = Field(
        (), title="Names of the axes", description="Across, then up. Empty means the columns’ own."
    )
