"""The comparison lesson's parameters, and the two histograms that they name."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from chanviz.cache import Cache
from chanviz.engine.data.datasets import TABLES, DataName, names_data
from chanviz.engine.params import Column, Commas, Parameters, Seed, Whole
from chanviz.lessons.compare.tables.forms import Form
from chanviz.lessons.shared.histograms import LEAST_ALPHA, MOST_ALPHA, MOST_BINS, MOST_COUNT
from chanviz.maths.arrays import Floats
from chanviz.maths.simplex import nearest_counts

Counts = Annotated[tuple[Annotated[int, Field(ge=0, le=MOST_COUNT), Whole], ...], Commas]
Measure = Literal["kl", "symmetrised", "renyi", "hellinger", "predictive"]

SAMPLES = {name: TABLES[name] for name in ("penguins", "iris", "wine")}
MOST_SIZE = 10**5
LEAST_ORDER, MOST_ORDER = 0.05, 4


class Params(Parameters):
    view: Literal["posteriors", "size", "alpha"] = Field("posteriors", title="View")
    counts_a: Counts = Field(
        (10, 0, 5),
        min_length=2,
        max_length=MOST_BINS,
        title="Counts A",
        description="One whole number for each of 2 to 20 bins, with commas between bins.",
    )
    counts_b: Counts = Field(
        (),
        max_length=MOST_BINS,
        title="Counts B",
        description="As many bins as A. Empty means A’s total, spread evenly.",
    )
    alpha: float = Field(1, ge=LEAST_ALPHA, le=MOST_ALPHA)
    order: float = Field(0.5, ge=LEAST_ORDER, le=MOST_ORDER)
    measure: Measure = "kl"
    size: Annotated[int, Field(ge=1, le=MOST_SIZE), Whole] = 100
    seed: Seed = 0
    data: Annotated[DataName, names_data(SAMPLES, optional=True)] = ""
    form: Literal["auto", Form] = Field("auto", title="The table holds")
    column: Column = Field("", title="Column to count")
    by: Column = Field("", title="Grouped by")
    group_a: str = Field("", max_length=500, title="Group A")
    group_b: str = Field("", max_length=500, title="Group B")
    count_column: str = Field("", max_length=500, title="Counts")
    column_a: str = Field("", max_length=500, title="Column A")
    column_b: str = Field("", max_length=500, title="Column B")
    n_bins: int = Field(3, ge=2, le=MOST_BINS)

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
    names: tuple[str, str] = ("A", "B")
    bin_names: tuple[str, ...] = ()
    edges: tuple[str, ...] = ()
    bin_columns: tuple[str, ...] = ()  # if each bin is a column of the table
    chosen: dict[str, str] = field(default_factory=dict)  # the form, columns and groups in use
    notes: tuple[str, ...] = ()
    is_numeric: bool = False


def typed_pair(params: Params) -> Pair:
    even = nearest_counts(np.ones(len(params.counts_a)), sum(params.counts_a))
    return Pair(np.array([params.counts_a, params.counts_b or even], dtype=float))
