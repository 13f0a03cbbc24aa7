"""The parameters of the simplex lesson."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from chanviz.engine.data.datasets import TABLES, DataName, names_data
from chanviz.engine.names import Names
from chanviz.engine.params import Column, Parameters, Proportions, Seed, Whole, Zoom, as_text

PARTS = ("part1", "part2", "part3")
NO_COLUMN = "(none)"
MODELS = {"logistic-normal": "Logistic-normal", "dirichlet": "Dirichlet"}

_MOST_TRIALS = 1000
_FEWER_TRIALS = {("lattice", 3): 100, ("lattice", 4): 30, ("lattice", 5): 20}  # by view and bins

_Part = Annotated[
    str,
    Field(
        max_length=5000,
        description="A column, or several to add up, with commas between them. Empty picks one.",
    ),
    BeforeValidator(lambda names: as_text(names) if isinstance(names, list | tuple) else names),
]


class Params(Parameters):
    data: Annotated[DataName, names_data(TABLES, optional=True)] = Field(
        "", description="A table, whose rows are then shown in place of histograms."
    )
    table_aside: bool = Field(
        False, title="Table set aside", description="Shows histograms, and keeps the table chosen."
    )
    part1: _Part = Field("", title="Left corner")
    part2: _Part = Field("", title="Right corner")
    part3: _Part = Field("", title="Top corner")
    group: Column = Field(
        "",
        title="Group by",
        description=f"A column with 2 to 12 values, or {NO_COLUMN}. Empty picks one.",
    )
    row_names: Column = Field(
        "", title="Name by", description=f"A column, or {NO_COLUMN}. Empty picks one."
    )
    regions: Literal["both", "logistic-normal", "dirichlet", "none"] = Field(
        "both", title="Regions", description="The models whose 50 and 95% regions are drawn."
    )
    labels: bool = Field(
        True, title="Names in the picture", description="Written where few rows are in view."
    )
    probs: Proportions = Field(
        (0.5, 0.2, 0.3),
        min_length=2,
        max_length=5,
        title="P, as proportions",
        description="One number for each bin. They are scaled to sum to 1.",
    )
    names: Names = Field(
        (), title="Names", description="What each bin stands for. A table names its own parts."
    )
    show: Literal["cloud", "lattice", "variance"] = Field(
        "cloud", title="Show", description="Drawn histograms, exact probabilities, or variances."
    )
    n_trials: Annotated[int, Field(ge=1, le=_MOST_TRIALS), Whole] = Field(
        20,
        title="Trials M",
        description="In each histogram. The exact view takes 100, 30 or 20 for 3, 4 or 5 bins.",
    )
    n_histograms: Annotated[int, Field(ge=2, le=2000), Whole] = Field(
        400, title="Histograms drawn", description="How often the experiment is repeated."
    )
    turn: float = Field(20, ge=-180, le=180, title="Turn (degrees)", description="Turns a solid.")
    tilt: float = Field(15, ge=-90, le=90, title="Tilt (degrees)", description="Tilts a solid.")
    phase: float = Field(0, ge=0, le=360, title="Turn in 4-D", description="In degrees; five bins.")
    seed: Seed = 0
    zoom: Zoom = ()

    @field_validator("n_trials")
    @classmethod
    def _lattice_can_be_listed(cls, n_trials: int, info: ValidationInfo) -> int:
        n_bins = len(info.data["probs"]) if "probs" in info.data else 3
        if n_trials > (most := most_trials(n_bins, info.data.get("show", "cloud"))):
            raise ValueError(f"a whole number from 1 to {most} for the lattice of {n_bins} bins")
        return n_trials


def most_trials(n_bins: int, show: str) -> int:
    return _FEWER_TRIALS.get((show, n_bins), _MOST_TRIALS)
