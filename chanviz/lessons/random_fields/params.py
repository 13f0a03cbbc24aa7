"""The parameters of the random-fields lesson."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from chanviz.engine.data.datasets import IMAGES, DataName, names_data
from chanviz.engine.names import Names
from chanviz.engine.params import Commas, Parameters, Position, Seed, Weight
from chanviz.lessons.shared.strokes import Eraser, Strokes

SIDE = 96
N_LEVELS = 16
MOST_REGIONS = 4
MOST_LAG = 48
MEAN_RANGE = (1, N_LEVELS - 2)
SD_RANGE = (1, 20)
MEANS = (4.0, 8.0, 11.5, 14.0)
BARS = ("bars_a", "bars_b", "bars_c", "bars_d")

MapName = Literal["shapes", "rings", "stripes", "blobs", "blank"]


def _one_per_level(weights: tuple[float, ...]) -> tuple[float, ...]:
    if weights and (len(weights) != N_LEVELS or sum(weights) < 1e-12):
        raise ValueError(f"empty, or {N_LEVELS} proportions, one for each level and not all 0")
    return weights


Bars = Annotated[
    tuple[Weight, ...],
    Field(max_length=N_LEVELS, description=f"Empty, or {N_LEVELS} proportions in place of a bell."),
    Commas,
    AfterValidator(_one_per_level),
]
Mean = Annotated[float, Field(ge=MEAN_RANGE[0], le=MEAN_RANGE[1])]
Means = Annotated[tuple[Mean, ...], Field(min_length=2, max_length=MOST_REGIONS), Commas]
AllMeans = Annotated[
    tuple[Mean, ...], Field(min_length=MOST_REGIONS, max_length=MOST_REGIONS), Commas
]
Sd = Annotated[float, Field(ge=SD_RANGE[0], le=SD_RANGE[1])]
Place = Annotated[int, Field(ge=0, le=SIDE - 1)]


class Params(Parameters):
    view: Literal["sample", "likelihood", "texture", "learn", "decide"] = Field(
        "sample", title="View", description="What is done with the field."
    )
    field: Literal["homogeneous", "piecewise", "inhomogeneous"] = Field(
        "piecewise",
        title="Field",
        description="Homogeneous uses region 1’s marginal everywhere; only Decide gives it a map.",
    )
    map: MapName = Field("shapes", title="Map", description="Your strokes stay on top of it.")
    names: Names = Field((), title="Names", description="One for each region, with commas between.")
    strokes: Strokes = Field("", description="Painted over the map, as the brush writes them.")
    region: Annotated[int, Field(ge=1, le=MOST_REGIONS)] = Field(
        2, title="Region", description="The one that is painted, and whose bars are dragged."
    )
    eraser: Eraser = False
    brush: int = Field(5, ge=1, le=20, title="Brush radius", description="In pixels.")
    means: Means = Field(MEANS[:3], title="Centres", description="One for each region’s bell.")
    spare_means: AllMeans = Field(
        MEANS, title="Spare centres", description="The centre that each region gets when added."
    )
    sds: Annotated[tuple[Sd, ...], Field(min_length=1, max_length=MOST_REGIONS), Commas] = Field(
        (1.5, 1.2, 1.7), title="Widths", description="The bells’ widths, repeated if too few."
    )
    edit: Literal["bells", "bars"] = Field("bells", title="Drag", description="What handles move.")
    bars_a: Bars = Field((), title="Bars of region 1")
    bars_b: Bars = Field((), title="Bars of region 2")
    bars_c: Bars = Field((), title="Bars of region 3")
    bars_d: Bars = Field((), title="Bars of region 4")
    drift: Annotated[float, Field(ge=-6, le=6)] = Field(
        3, title="Drift, in levels", description="The gain from the centre to the right edge."
    )
    probe: Position[Place] = Field(
        (66, 64), title="Probe: column, row", description="The site that is looked at closely."
    )
    order: Literal["shuffled", "sorted", "mixed"] = Field(
        "shuffled", title="Order", description="Only mixed moves pixels across regions."
    )
    share: float = Field(1, ge=0, le=1, title="Share of pixels", description="How many are moved.")
    n_shuffles: int = Field(0, ge=0, le=999, title="Shuffle", description="Picks the shuffle.")
    data: Annotated[DataName, names_data(IMAGES)] = Field("brick", description="The real texture.")
    lag: Annotated[int, Field(ge=1, le=MOST_LAG)] = Field(
        1, title="Distance, in pixels", description="Between the pixels that are correlated."
    )
    n_train: Annotated[int, Field(ge=1, le=SIDE**2)] = Field(
        30, title="Pixels per region", description="To learn from. A smaller region gives them all."
    )
    alpha: Annotated[float, Field(ge=0.01, le=100)] = Field(
        0.5, title="Prior α per level", description="The Dirichlet prior adds it to every count."
    )
    rule: Literal["true", "ml", "dirichlet"] = Field(
        "true", title="Rule", description="The marginals that decide."
    )
    seed: Seed = 0

    @property
    def bars(self) -> tuple[tuple[float, ...], ...]:
        return self.bars_a, self.bars_b, self.bars_c, self.bars_d
