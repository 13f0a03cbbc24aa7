"""The comparison lesson's parameters, and the two histograms that they name."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from chanviz.cache import Cache
from chanviz.engine.data.datasets import MEASUREMENTS, DataName, names_data
from chanviz.engine.names import Names, named
from chanviz.engine.params import Column, Parameters, Seed, Whole
from chanviz.lessons.shared.histograms import MOST_BINS, Alpha, Counts
from chanviz.lessons.shared.tallies.forms import Form
from chanviz.maths.arrays import Floats
from chanviz.maths.simplex import nearest_counts

Measure = Literal["kl", "symmetrised", "renyi", "hellinger", "predictive"]

MOST_SIZE = 10**5


class Params(Parameters):
    view: Literal["posteriors", "size", "alpha"] = Field(
        "posteriors", title="View", description="The pair itself, or curves over its size or α."
    )
    counts_a: Counts = Field(
        (10, 0, 5),
        min_length=2,
        max_length=MOST_BINS,
        title="Counts A",
        description="One whole number for each bin, with commas between bins.",
    )
    counts_b: Counts = Field(
        (),
        max_length=MOST_BINS,
        title="Counts B",
        description="As many bins as A. Empty means A’s total, spread evenly.",
    )
    names: Names = Field((), title="Bin names", description="They replace a table’s own.")
    groups: Names = Field(
        (), title="Group names", description="For A and B. They replace a table’s own."
    )
    alpha: Alpha = Field(1, title="Prior strength α", description="The prior of every bin.")
    order: float = Field(
        0.5, ge=0.05, le=4, title="Rényi order", description="The order of the Rényi divergence."
    )
    measure: Measure = Field("kl", title="Measure", description="Plotted against size and α.")
    size: Annotated[int, Field(ge=1, le=MOST_SIZE), Whole] = Field(
        100, title="Sample size M", description="The size of the simulated pairs at the cursor."
    )
    seed: Seed = 0
    data: Annotated[DataName, names_data(MEASUREMENTS, optional=True)] = Field(
        "", description="A table replaces the typed counts."
    )
    form: Literal["auto", Form] = Field(
        "auto", title="The table holds", description="How the table gives the two histograms."
    )
    column: Column = Field(
        "", title="Bins from", description="The column that is counted, or that names the bins."
    )
    by: Column = Field("", title="Group by", description="The column that names the groups.")
    group_a: Column = Field("", title="Group A", description="The group that gives A.")
    group_b: Column = Field("", title="Group B", description="The group that gives B.")
    count_column: Column = Field("", title="Counts", description="The column of a list’s counts.")
    column_a: Column = Field("", title="Column A", description="A’s counts or observations.")
    column_b: Column = Field("", title="Column B", description="B’s counts or observations.")
    n_bins: Annotated[int, Field(ge=2, le=MOST_BINS)] = Field(
        3, title="Bins", description="For observations: equal bins over the range of A and B."
    )

    @field_validator("counts_b")
    @classmethod
    def _same_bins(cls, counts: tuple[int, ...], info: ValidationInfo) -> tuple[int, ...]:
        n_bins = len(info.data.get("counts_a", counts))
        if len(counts) not in (0, n_bins):
            raise ValueError(f"empty, or one whole number for each of the {n_bins} bins of A")
        return counts


@dataclass(frozen=True, eq=False)
class Pair(Cache):
    """`counts` is [2, N]. A table's bins have `bin_names`, and `edges` if they cut up numbers."""

    counts: Floats
    names: Sequence[str] = ("A", "B")
    bin_names: Sequence[str] = ()
    edges: Sequence[str] = ()
    chosen: dict[str, str] = field(default_factory=dict)  # the form, columns and groups in use
    columns: Sequence[str] = ()  # those that are read
    notes: Sequence[str] = ()
    is_numeric: bool = False

    def renamed(self, groups: Sequence[str], bins: Sequence[str]) -> "Pair":
        """With the viewer's own names, where there are any."""
        pair = replace(self, names=named(groups, self.names))
        usual = self.bin_names or [f"bin {n + 1}" for n in range(self.counts.shape[1])]
        return replace(pair, bin_names=named(bins, usual), edges=()) if bins else pair


def typed_pair(params: Params) -> Pair:
    even = nearest_counts(np.ones(len(params.counts_a)), sum(params.counts_a))
    return Pair(np.array([params.counts_a, params.counts_b or even], dtype=float))
