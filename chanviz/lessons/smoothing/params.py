"""The smoothing lesson's parameters."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from chanviz.engine.data.datasets import IMAGES, DataName, names_data
from chanviz.engine.params import Commas, Parameters, Seed, Zoom

OutlierKind = Literal["extreme", "uniform"]
Share = Annotated[float, Field(ge=0, le=1)]

FEWEST_CHANNELS, MOST_CHANNELS, MOST_SIGMA = 3, 24, 8


class Params(Parameters):
    """A filter's setting of 0 stands for the best one at the current noise."""

    view: Literal["image", "signal", "dimension"] = Field("image", title="View")
    data: Annotated[DataName, names_data(IMAGES)] = "camera"
    probe: Annotated[tuple[Share, ...], Field(min_length=2, max_length=2), Commas] = Field(
        (0.279, 0.215), title="Probe", description="Shares of the width and, from the top, height"
    )
    noise: float = Field(0.05, ge=0, le=0.2)
    outliers: float = Field(0.1, ge=0, le=0.6)
    outlier_kind: OutlierKind = Field("extreme", title="Outliers")
    n_channels: int = Field(0, ge=0, le=MOST_CHANNELS)
    sigma: float = Field(0, ge=0, le=MOST_SIGMA)
    gaussian_sigma: float = Field(0, ge=0, le=24, title="Gaussian σ (0 for the best)")
    median_size: int = Field(0, ge=0, le=15, title="Median window")
    patches: Literal["clean", "noisy", "smoothed"] = Field("clean", title="Patches of")
    patch_sigma: float = Field(3, ge=1, le=8)
    contrast: float = Field(0.15, ge=0.01, le=0.5)
    zoom: Zoom = ()
    seed: Seed = 0

    @field_validator("n_channels")
    @classmethod
    def _enough_for_the_kernel(cls, n_channels: int) -> int:
        if 0 < n_channels < FEWEST_CHANNELS:
            raise ValueError(f"0 for the best, or at least {FEWEST_CHANNELS}, the kernel’s width")
        return n_channels

    @field_validator("median_size")
    @classmethod
    def _has_a_middle(cls, size: int) -> int:
        if size and size % 2 == 0:
            raise ValueError("0 for the best, or an odd number")
        return size
