"""The parameters of the channels lesson, which its five views share."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from chanviz.cache import cached
from chanviz.engine.data.datasets import MEASUREMENTS, DataName, names_data
from chanviz.engine.names import Name
from chanviz.engine.params import Column, Commas, Parameters, Seed, Share, Whole
from chanviz.maths.channels.basis import ChannelBasis
from chanviz.maths.channels.sample import MOST_CHANNELS

KERNELS = {
    "rect": "Rectangular",
    "linear": "Linear",
    "cos2": "cos²",
    "bspline": "B-spline",
    "gauss": "Gaussian",
}
LENGTHS = {"interval": 1, "angle": 360, "orientation": 180}
CYCLE_TITLES = {
    "none": "None: a line",
    "compass": "Compass, 360°",
    "orientation": "Orientation, 180°",
    "radians": "Radians, 2π",
    "hours": "Hours of the day",
    "weekdays": "Days of the week",
    "months": "Months",
    "other": "Another period",
}
GENERATED = {"bumps": "Generated: bumps", "skewed": "Generated: skewed"}
SAMPLES = {**GENERATED, **MEASUREMENTS}

MOST_SAMPLES = 1000
MOST_RUNS = 1000
MOST_VALUES = 3
SAMPLE_IDLE = {"sample_channels": ()}  # so that a sweep of another view does not offer it

CycleName = Literal[
    "auto", "none", "compass", "orientation", "radians", "hours", "weekdays", "months", "other"
]
Shares = Annotated[tuple[Share, ...], Field(max_length=MOST_VALUES), Commas]


class Params(Parameters):
    view: Literal["encode", "sample", "density", "uncertainty", "triangle"] = Field(
        "encode", title="View", description="What the lesson shows."
    )
    kernel: Literal["rect", "linear", "cos2", "bspline", "gauss"] = Field(
        "cos2", title="Kernel", description="The shape of a channel."
    )
    domain: Literal["interval", "angle", "orientation"] = Field(
        "interval", title="Domain", description="From 0 to 1, or a circle of 360° or of 180°."
    )
    feature: Name = Field(
        "", title="Quantity", description="What the values measure. It replaces a column’s name."
    )
    n_channels: int = Field(
        10, ge=3, le=24, title="Channels N", description="For a density, the bins across the range."
    )
    values: Shares = Field(
        (0.3, 0.73), min_length=1, title="Values", description="Shares of the domain, from 0 to 1."
    )
    spare_values: Shares = Field(
        (), title="Values put aside", description="Values put aside, until you ask for more."
    )
    data: Annotated[DataName, names_data(SAMPLES)] = "bumps"
    column: Column = Field(
        "", title="Column", description="The one that holds the sample. Empty means a likely one."
    )
    cycle: CycleName = Field(
        "auto", title="Period", description="How a column’s values go round, if they do."
    )
    period: float = Field(
        1, ge=1e-9, le=1e12, title="Repeats every", description="One turn of another period."
    )
    sample_channels: int = Field(
        0, ge=0, le=MOST_CHANNELS, title="Channels N", description="For a sample. 0 lets it decide."
    )
    origin: Share = Field(0.4, title="Bin origin", description="Where the bins begin, in bins.")
    n_samples: Annotated[int, Field(ge=10, le=MOST_SAMPLES), Whole] = Field(
        200, title="Samples M", description="The size of a generated sample."
    )
    truth: Literal["flat", "hill"] = Field(
        "flat", title="True density", description="The experiment draws its samples from this."
    )
    n_runs: Annotated[int, Field(ge=2, le=MOST_RUNS), Whole] = Field(
        MOST_RUNS, title="Runs", description="How many samples the experiment has drawn so far."
    )
    channel: Annotated[int, Field(ge=1, le=24)] = Field(
        5, title="Channel", description="The one whose intervals are drawn, or the first of a sum."
    )
    span: Annotated[int, Field(ge=1, le=12)] = Field(
        1, title="Channels summed", description="Intervals are for sums of up to half the channels."
    )
    alpha: float = Field(
        0.5, ge=0.01, le=10, title="Prior α", description="The prior’s mass for each channel."
    )
    seed: Seed = 0

    @field_validator("sample_channels")
    @classmethod
    def _enough_for_the_kernel(cls, n_channels: int) -> int:
        if 0 < n_channels < 3:
            raise ValueError("0 to let the sample decide, or at least 3, the kernel’s width")
        return n_channels

    @property
    def is_periodic(self) -> bool:
        return self.domain != "interval"


def axis_name(domain: str, feature: str) -> str:
    if domain == "interval":
        return feature or "value x"
    return f"{feature or domain} in degrees"


shared_basis = cached(32)(ChannelBasis)  # so that each layout's integrals are worked out once
