"""The parameters of the random-fields lesson."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from chanviz.engine.data.datasets import IMAGES, DataName, names_data
from chanviz.engine.params import Commas, Parameters, Seed
from chanviz.lessons.shared.strokes import Strokes

SIDE = 96
N_LEVELS = 16
MOST_REGIONS = 4
MOST_LAG = 48
MOST_DRIFT = 6
MEAN_RANGE = (1, N_LEVELS - 2)
SD_RANGE = (1, 20)
ALPHA_RANGE = (0.01, 100)
MEANS = (4.0, 8.0, 11.5, 14.0)
BARS = ("bars_a", "bars_b", "bars_c", "bars_d")

MapName = Literal["shapes", "rings", "stripes", "blobs", "blank"]


def _one_per_level(weights: tuple[float, ...]) -> tuple[float, ...]:
    if weights and (len(weights) != N_LEVELS or sum(weights) < 1e-12):
        raise ValueError(f"empty, or {N_LEVELS} proportions, one for each level and not all 0")
    return weights


Bars = Annotated[
    tuple[Annotated[float, Field(ge=0, le=1e9)], ...],
    Field(max_length=N_LEVELS, title="Bars"),
    Commas,
    AfterValidator(_one_per_level),
]
Mean = Annotated[float, Field(ge=MEAN_RANGE[0], le=MEAN_RANGE[1])]
Sd = Annotated[float, Field(ge=SD_RANGE[0], le=SD_RANGE[1])]
Place = Annotated[int, Field(ge=0, le=SIDE - 1)]


class Params(Parameters):
    view: Literal["sample", "likelihood", "texture", "learn", "decide"] = Field(
        "sample", title="View"
    )
    field: Literal["homogeneous", "piecewise", "inhomogeneous"] = Field("piecewise", title="Field")
    map: MapName = Field("shapes", title="Map")
    strokes: Strokes = ""
    region: int = Field(2, ge=1, le=MOST_REGIONS)
    brush: int = Field(5, ge=1, le=20)
    means: Annotated[
        tuple[Mean, ...], Field(min_length=2, max_length=MOST_REGIONS, title="Centres"), Commas
    ] = MEANS[:3]
    sds: Annotated[
        tuple[Sd, ...], Field(min_length=1, max_length=MOST_REGIONS, title="Widths"), Commas
    ] = (1.5, 1.2, 1.7)
    edit: Literal["bells", "bars"] = "bells"
    bars_a: Bars = ()
    bars_b: Bars = ()
    bars_c: Bars = ()
    bars_d: Bars = ()
    drift: float = Field(3, ge=-MOST_DRIFT, le=MOST_DRIFT)
    probe: Annotated[
        tuple[Place, ...], Field(min_length=2, max_length=2, title="Probe: column, row"), Commas
    ] = (66, 64)
    order: Literal["shuffled", "sorted", "mixed"] = "shuffled"
    share: float = Field(1, ge=0, le=1)
    n_shuffles: int = Field(0, ge=0, le=999)
    data: Annotated[DataName, names_data(IMAGES)] = "brick"
    lag: int = Field(1, ge=1, le=MOST_LAG)
    n_train: int = Field(30, ge=1, le=SIDE**2)
    alpha: float = Field(0.5, ge=ALPHA_RANGE[0], le=ALPHA_RANGE[1])
    rule: Literal["true", "ml", "dirichlet"] = "true"
    seed: Seed = 0
