"""The smoothing lesson's parameters."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from chanviz.engine.data.datasets import IMAGES, DataName, names_data
from chanviz.engine.params import Parameters, Position, Seed, Share, Zoom

FEWEST_CHANNELS = 3


class Params(Parameters):
    view: Literal["image", "signal", "dimension"] = Field(
        "image", title="View", description="What the lesson shows."
    )
    data: Annotated[DataName, names_data(IMAGES)] = "camera"
    original: Annotated[DataName, names_data({}, optional=True)] = Field(
        "", title="Clean original", description="The upload without its noise. It gives the errors."
    )
    add_noise: bool = Field(
        False, title="Add noise", description="Take an upload as clean, and add grain and specks."
    )
    part: Position[Share] = Field(
        (0.5, 0.5), title="Part", description="The middle of what is shown of a large upload."
    )
    probe: Position[Share] = Field(
        (0.279, 0.215), title="Probe", description="Shares of the width and, from the top, height."
    )
    noise: float = Field(
        0.05,
        ge=0,
        le=0.2,
        title="Grain (sd of the noise)",
        description="Gaussian noise, clipped to 0 to 1.",
    )
    outliers: float = Field(
        0.1,
        ge=0,
        le=0.6,
        title="Specks (share of outliers)",
        description="The share that is replaced.",
    )
    outlier_kind: Literal["extreme", "uniform"] = Field(
        "extreme", title="Outliers", description="Black and white (salt and pepper), or any level."
    )
    n_channels: int = Field(
        0, ge=0, le=24, title="Channels N", description="At least 3, or 0 for the best number."
    )
    sigma: float = Field(
        0, ge=0, le=8, title="Their blur σ", description="The channels’ blur, or 0 for the best."
    )
    gaussian_sigma: float = Field(
        0, ge=0, le=24, title="Gaussian σ (0 for the best)", description="The Gaussian’s blur."
    )
    median_size: int = Field(
        0, ge=0, le=15, title="Median window", description="An odd width, or 0 for the best."
    )
    patches: Literal["clean", "noisy", "smoothed"] = Field(
        "clean", title="Patches of", description="The image whose patches are on the triangle."
    )
    patch_sigma: float = Field(
        3, ge=1, le=8, title="Patch σ", description="A patch’s size, in pixels."
    )
    contrast: Annotated[float, Field(ge=0.01, le=0.5)] = Field(
        0.15, title="Half-flat step", description="A step of this height is half flat, half edge."
    )
    zoom: Zoom = ()
    seed: Seed = 0

    @property
    def is_as_given(self) -> bool:
        """Whether the image has noise of its own, and gets no more."""
        return not (self.data in IMAGES or self.add_noise)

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
