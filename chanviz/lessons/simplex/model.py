"""The parameters and numbers of the simplex lesson."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from chanviz.engine.data.datasets import TABLES, DataName, Dataset, Kind, names_data, resolved
from chanviz.engine.params import Column, Parameters, Proportions, Seed, Whole, Zoom, window_of
from chanviz.figures import triangle
from chanviz.figures.marks import points
from chanviz.lessons.simplex.compositions import Compositions, compositions_of
from chanviz.maths import multinomial, simplex
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.densities import ellipse, radius_holding

DATA_KIND: Kind = "table"
MOST_TRIALS = 1000
MOST_LATTICE_TRIALS = {2: MOST_TRIALS, 3: 100, 4: 30, 5: 20}  # by the number of bins

_DRAFT_CLOUD = 600  # histograms drawn during a drag; all count in the numbers


class Params(Parameters):
    data: Annotated[DataName, names_data(TABLES, optional=True)] = ""
    part1: Column = Field("", title="First part")
    part2: Column = Field("", title="Second part")
    part3: Column = Field("", title="Third part")
    probs: Proportions = Field(
        (0.5, 0.2, 0.3),
        min_length=2,
        max_length=5,
        title="P",
        description="Two to five proportions. They are scaled to sum to 1.",
    )
    show: Literal["cloud", "lattice", "variance"] = Field("cloud", title="Show")
    n_trials: Annotated[int, Field(ge=1, le=MOST_TRIALS), Whole] = Field(20, title="Trials M")
    n_histograms: Annotated[int, Field(ge=2, le=2000), Whole] = Field(400, title="Histograms drawn")
    turn: float = Field(20, ge=-180, le=180, title="Turn (degrees)")
    tilt: float = Field(15, ge=-90, le=90, title="Tilt (degrees)")
    phase: float = Field(0, ge=0, le=360, title="Turn in 4-D")
    seed: Seed = 0
    zoom: Zoom = ()

    @field_validator("probs")
    @classmethod
    def _three_for_a_table(
        cls, probs: tuple[float, ...], info: ValidationInfo
    ) -> tuple[float, ...]:
        if info.data.get("data") and len(probs) != 3:
            raise ValueError("three proportions when a table is shown")
        return probs

    @field_validator("n_trials")
    @classmethod
    def _lattice_can_be_listed(cls, n_trials: int, info: ValidationInfo) -> int:
        n_bins = len(info.data.get("probs", "123"))
        if n_trials > (most := most_trials(n_bins, info.data.get("show", "cloud"))):
            raise ValueError(f"a whole number from 1 to {most} for the lattice of {n_bins} bins")
        return n_trials


def most_trials(n_bins: int, show: str) -> int:
    return MOST_LATTICE_TRIALS[n_bins] if show == "lattice" else MOST_TRIALS


@dataclass(frozen=True, eq=False)
class Result:
    params: Params
    probs: Floats
    corners: Floats  # [N, 2], or [N, 3] with depth
    cov: Floats
    sample_mean: Floats
    sample_cov: Floats
    first_drawn: Ints
    drawn: tuple[Ints, Floats]  # distinct histograms, and how often each came up
    exact: tuple[Ints, Floats] | None  # the lattice and its probabilities
    ellipses: tuple[Floats, Floats]  # in theory and in the experiment
    ellipse_field: Floats | None
    variance_field: Floats | None
    table: Compositions | None

    @property
    def flat_corners(self) -> Floats:
        return self.corners[:, :2]


def compute(params: Params, data: Dataset | None = None, draft: bool = False) -> Result:
    probs = np.array(params.probs) / sum(params.probs)
    n_bins, n_trials = len(probs), params.n_trials
    corners = {2: simplex.INTERVAL, 3: simplex.TRIANGLE}.get(n_bins)
    if corners is None:
        corners = simplex.turned_corners(n_bins, params.turn, params.tilt, params.phase)

    def projected_ellipse(mean: Floats, cov: Floats, radius: float, n_points: int = 97) -> Floats:
        to_picture = corners[:, :2] / n_trials
        return ellipse(mean @ to_picture, to_picture.T @ cov @ to_picture, radius, n_points)

    trials = multinomial.uniform_trials(params.seed, n_trials, params.n_histograms)
    histograms = multinomial.histograms_of(trials, probs)
    cov, sample_mean = multinomial.covariance(probs, n_trials), histograms.mean(axis=0)
    sample_cov, radius = np.cov(histograms.T), radius_holding(0.95)

    exact = ellipse_field = variance_field = table = None
    if params.data:
        columns = params.part1, params.part2, params.part3
        table = resolved(params.data, data, DATA_KIND).derived(compositions_of, *columns)
    elif params.show == "variance":
        sites = simplex.lattice(n_bins, {2: 100, 3: 8, 4: 4, 5: 3}[n_bins])
        sites = sites / sites[0].sum()
        if n_bins == 2:
            variance_field = points(sites[:, 0], multinomial.covariance(sites, n_trials)[:, 0, 0])
        else:
            covs = multinomial.covariance(sites, n_trials)
            ellipse_field = projected_ellipse(sites * n_trials, covs, 0.5, 33)
        if n_bins == 3:
            pixels = triangle.pixel_probs(triangle.painted_window(window_of(params.zoom)), 96)
            variance_field = n_trials * (pixels * (1 - pixels)).sum(axis=-1)
    elif params.show == "lattice" or n_bins == 2:
        lattice = simplex.lattice(n_bins, n_trials)
        exact = lattice, np.exp(multinomial.logpmf(lattice, probs))
    ellipses = (
        projected_ellipse(n_trials * probs, cov, radius),
        projected_ellipse(sample_mean, sample_cov, radius),
    )
    return Result(
        params,
        probs,
        corners,
        cov,
        sample_mean,
        sample_cov,
        histograms[0],
        multinomial.tally(histograms[:_DRAFT_CLOUD] if draft and n_bins > 2 else histograms),
        exact,
        ellipses,
        ellipse_field,
        variance_field,
        table,
    )


def numbers(result: Result) -> dict[str, Any]:
    if table := result.table:
        return {
            "n_rows": table.n_rows,
            "probabilities": result.probs,
            "columns": table.columns,
            "n_rows_left_out": table.n_left_out,
            "mean_composition": table.mean,
            "notes": table.notes,
        }
    summary = {
        "total_variance": np.trace(result.cov),
        "sample_total_variance": np.trace(result.sample_cov),
        "mean": result.params.n_trials * result.probs,
        "covariance": result.cov,
        "sample_mean": result.sample_mean,
        "sample_covariance": result.sample_cov,
    }
    if result.exact:
        lattice, chances = result.exact
        peak = {
            "likeliest_probability": chances.max(),
            "likeliest_histogram": lattice[chances.argmax()],
        }
        summary = peak | summary if result.params.show == "lattice" else summary | peak
    return summary | {"probabilities": result.probs}
