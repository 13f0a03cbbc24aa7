"""The parameters of the Dirichlet lesson, whose limits the compare lesson shares."""

from typing import Annotated

from pydantic import BaseModel, Field, ValidationInfo, field_validator

from chanviz.engine.params import CONFIG, Commas, Proportions, Seed, Whole, Zoom

MOST_BINS = 20
MOST_COUNT = 10**9
LEAST_ALPHA, MOST_ALPHA = 0.001, 1000


class Params(BaseModel):
    model_config = CONFIG

    counts: Annotated[tuple[Annotated[int, Field(ge=0, le=MOST_COUNT), Whole], ...], Commas] = (
        Field(
            (3, 1, 6),
            min_length=2,
            max_length=MOST_BINS,
            title="Counts",
            description="One whole number for each of 2 to 20 bins, with commas between bins.",
        )
    )
    alpha: Annotated[tuple[Annotated[float, Field(ge=LEAST_ALPHA, le=MOST_ALPHA)], ...], Commas] = (
        Field(
            (2.0,),
            min_length=1,
            max_length=MOST_BINS,
            title="α",
            description="One number for all bins, or one for each.",
        )
    )
    n_new: Annotated[int, Field(ge=1, le=500), Whole] = Field(10, title="Observations to predict")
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
        if len(values) not in (n_bins, int(is_alpha)):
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
