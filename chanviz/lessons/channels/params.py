"""The parameters of the channels lesson, which its four views share."""

from typing import Annotated, Literal

from pydantic import Field

from chanviz.cache import cached
from chanviz.engine.data.datasets import TABLES, DataName, names_data
from chanviz.engine.params import Column, Commas, Parameters, Seed, Whole
from chanviz.maths.channels.basis import ChannelBasis

KERNELS = {
    "rect": "Rectangular",
    "linear": "Linear",
    "cos2": "cos²",
    "bspline": "B-spline",
    "gauss": "Gaussian",
}
DOMAINS = {"interval": "Interval", "angle": "Angle", "orientation": "Orientation"}
LENGTHS = {"interval": 1, "angle": 360, "orientation": 180}
AXIS_NAMES = {
    "interval": "value x",
    "angle": "angle in degrees",
    "orientation": "orientation in degrees",
}
GENERATED = {"bumps": "Generated: bumps", "skewed": "Generated: skewed"}
SAMPLES = {**GENERATED, **{name: TABLES[name] for name in ("penguins", "iris", "wine")}}
TRUTHS = {"flat": "Flat", "hill": "One hill"}

MOST_SAMPLES = 1000
MOST_RUNS = 1000

Share = Annotated[float, Field(ge=0, le=1)]


class Params(Parameters):
    view: Literal["encode", "density", "uncertainty", "triangle"] = Field("encode", title="View")
    kernel: Literal["rect", "linear", "cos2", "bspline", "gauss"] = Field("cos2", title="Kernel")
    domain: Literal["interval", "angle", "orientation"] = Field("interval", title="Domain")
    n_channels: int = Field(10, ge=3, le=24, title="Channels N")
    values: Annotated[tuple[Share, ...], Field(min_length=1, max_length=3), Commas] = Field(
        (0.3, 0.73), title="Values", description="As shares of the domain, from 0 to 1."
    )
    data: Annotated[DataName, names_data(SAMPLES)] = "bumps"
    column: Column = Field("", title="Column")
    origin: Share = Field(0.4, title="Bin origin, in bins")
    n_samples: Annotated[int, Field(ge=10, le=MOST_SAMPLES), Whole] = Field(200, title="Samples M")
    truth: Literal["flat", "hill"] = Field("flat", title="True density")
    n_runs: Annotated[int, Field(ge=2, le=MOST_RUNS), Whole] = Field(MOST_RUNS, title="Runs")
    channel: int = Field(5, ge=1, le=24, title="Channel")
    span: int = Field(1, ge=1, le=12, title="Channels summed")
    alpha: float = Field(0.5, ge=0.01, le=10, title="Prior α")
    seed: Seed = 0

    @property
    def is_periodic(self) -> bool:
        return self.domain != "interval"


@cached(32)
def shared_basis(n_channels: int, kernel: str, length: float, periodic: bool) -> ChannelBasis:
    """One object for each layout, so that its integrals are worked out once."""
    return ChannelBasis(n_channels, kernel, (0, length), periodic)
