"""The parameters of the simplex lesson."""

from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from chanviz.engine.data.datasets import TABLES, DataName, names_data
from chanviz.engine.names import Names
from chanviz.engine.params import Column, Parameters, Proportions, Seed, Whole, Zoom

PARTS = ("part1", "part2", "part3")

_MOST_TRIALS = 1000
_FEWER_TRIALS = {("lattice", 3): 100, ("lattice", 4): 30, ("lattice", 5): 20}  # by view and bins

_Part = Annotated[Column, Field(description="A column of numbers from 0. Empty picks one.")]


class Params(Parameters):
    data: Annotated[DataName, names_data(TABLES, optional=True)] = Field(
        "", description="A table, whose rows are then shown in place of histograms."
    )
    table_aside: bool = Field(
        False, title="Table set aside", description="Shows histograms, and keeps the table chosen."
    )
    part1: _Part = Field("", title="First part")
    part2: _Part = Field("", title="Second part")
    part3: _Part = Field("", title="Third part")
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

    @field_validator("probs")
    @classmethod
    def _three_parts(cls, probs: tuple[float, ...], info: ValidationInfo) -> tuple[float, ...]:
        if info.data.get("data") and not info.data.get("table_aside") and len(probs) != 3:
            raise ValueError("three proportions when a table is shown")
        return probs

    @field_validator("n_trials")
    @classmethod
    def _lattice_can_be_listed(cls, n_trials: int, info: ValidationInfo) -> int:
        n_bins = len(info.data["probs"]) if "probs" in info.data else 3
        if n_trials > (most := most_trials(n_bins, info.data.get("show", "cloud"))):
            raise ValueError(f"a whole number from 1 to {most} for the lattice of {n_bins} bins")
        return n_trials


def most_trials(n_bins: int, show: str) -> int:
    return _FEWER_TRIALS.get((show, n_bins), _MOST_TRIALS)
