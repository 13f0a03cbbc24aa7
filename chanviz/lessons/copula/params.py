"""The parameters of the copula lesson."""

from typing import Annotated, Literal

from pydantic import Field

from chanviz.engine.data.columns import MOST_ROWS_DRAWN
from chanviz.engine.data.datasets import MEASUREMENTS, DataName, names_data
from chanviz.engine.names import Names
from chanviz.engine.params import Column, Parameters, Position, Seed, Share, Whole
from chanviz.lessons.copula.shapes import Margin, Shape

_COLUMN = "A column of numbers. Empty picks a likely one."
_SHAPE = "A Gaussian copula, Clayton’s, and three with no rank correlation."
_DEPENDENCE = "0 is independence, and ±1 has no noise. Below 0 the shape is mirrored."
_MARGIN = "Skewed is exponential, heavy tails are Student’s t₂, and ties are heads in four tosses."


class Params(Parameters):
    data: Annotated[DataName, names_data(MEASUREMENTS, optional=True)] = Field(
        "", description="The table that has the pairs. With none, they are generated."
    )
    x: Column = Field("", title="Across", description=_COLUMN)
    y: Column = Field("", title="Up", description=_COLUMN)
    features: Names = Field(
        (), title="Axis names", description="Across, then up. Empty keeps the columns’ names."
    )
    shape: Shape = Field("valley", title="Shape", description=_SHAPE)
    dependence: float = Field(0.8, ge=-1, le=1, title="Dependence", description=_DEPENDENCE)
    margin_x: Margin = Field("normal", title="Margin across", description=_MARGIN)
    margin_y: Margin = Field("skewed", title="Margin up", description=_MARGIN)
    n_points: Annotated[int, Field(ge=10, le=MOST_ROWS_DRAWN), Whole] = Field(
        300, title="Points", description="How many pairs are generated."
    )
    uniformize: float = Field(
        0,
        ge=0,
        le=1,
        title="From values to ranks",
        description="Uniformization. No number changes.",
    )
    n_bins: int = Field(
        5, ge=2, le=12, title="Bins a side", description="The channels are one bin apart."
    )
    kernel: Literal["linear", "cos2", "bspline"] = Field(
        "cos2", title="Kernel", description="The shape of each channel."
    )
    probe: Position[Share] = Field(
        (0.9, 0.9), title="Probe", description="u, v: the shares of rows left of it and below it."
    )
    seed: Seed = Field(0, description="For generated pairs, and the order of ties in the pictures.")
