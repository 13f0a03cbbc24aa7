"""The parameters of the Dirichlet lesson."""

from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from chanviz.engine.data.datasets import DataName, names_data
from chanviz.engine.names import Names
from chanviz.engine.params import Column, Parameters, Proportions, Seed, Vector, Whole, Zoom
from chanviz.lessons.shared.histograms import LEAST_ALPHA, MOST_BINS, Alpha, Counts

Form = Literal["answers", "count-columns", "count-rows"]


class Params(Parameters):
    data: Annotated[DataName, names_data({"penguins": ""}, optional=True)] = Field(
        "", description="A table replaces the typed counts."
    )
    form: Literal["auto", Form] = Field(
        "auto", title="The table holds", description="How the table gives the counts."
    )
    column: Column = Field(
        "", title="Bins from", description="The column that is counted, or that names the bins."
    )
    count_column: Column = Field("", title="Counts from", description="The column of counts.")
    counts: Counts = Field(
        (3, 1, 6),
        min_length=2,
        max_length=MOST_BINS,
        title="Counts",
        description="One whole number for each bin.",
    )
    names: Names = Field((), title="Names", description="What each bin stands for.")
    alpha: Vector[Alpha] = Field(
        (2.0,),
        min_length=1,
        max_length=MOST_BINS,
        title="α, for all bins or for each",
        description="The prior’s concentration, which acts like counts seen before.",
    )
    n_new: Annotated[int, Field(ge=1, le=500), Whole] = Field(
        10, title="Observations to predict", description="The size of the predicted histogram."
    )
    source: Proportions = Field(
        (),
        max_length=MOST_BINS,
        title="True P for random observations",
        description="One proportion for each bin. Empty means the posterior predictive.",
    )
    seed: Seed = 0
    zoom: Zoom = ()

    @field_validator("alpha", "source")
    @classmethod
    def _one_per_bin(cls, values: tuple[float, ...], info: ValidationInfo) -> tuple[float, ...]:
        n_bins, is_alpha = len(info.data.get("counts", values)), info.field_name == "alpha"
        if len(values) not in (n_bins, int(is_alpha)) and not info.data.get("data"):
            otherwise = "one number" if is_alpha else "empty"
            raise ValueError(f"{otherwise}, or one number for each of the {n_bins} bins")
        return values


def named_priors(n_bins: int) -> dict[str, float]:
    return {
        "Uniform: α = 1": 1,
        "Jeffreys: α = ½": 0.5,
        "Perks: α = 1/N": round(1 / n_bins, 6),
        "Nearly Haldane: α = 0.001": LEAST_ALPHA,
        "Gentle: α = 2": 2,
        "Firm: α = 20": 20,
    }
