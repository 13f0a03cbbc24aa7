"""The comparison lesson's parameters, and the two histograms that they name."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationInfo, field_validator

from chanviz.figures.text import number, shortened
from chanviz.maths.arrays import Floats
from chanviz.maths.channels import ChannelBasis
from chanviz.maths.simplex import nearest_counts
from chanviz.scenes import columns
from chanviz.scenes.data import TABLES, Dataset, Remembering, names_data
from chanviz.scenes.dirichlet_params import LEAST_ALPHA, MOST_ALPHA, MOST_BINS, MOST_COUNT
from chanviz.scenes.params import CONFIG, ClassColumn, Column, Commas, ParameterError, Seed, Whole

Counts = Annotated[tuple[Annotated[int, Field(ge=0, le=MOST_COUNT), Whole], ...], Commas]
Measure = Literal["kl", "symmetrised", "renyi", "hellinger", "predictive"]

SAMPLES = {name: TABLES[name] for name in ("penguins", "iris", "wine")}
MOST_SIZE = 10**5
LEAST_ORDER, MOST_ORDER = 0.05, 4


class Params(BaseModel):
    model_config = CONFIG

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
    data: Annotated[str, Field(max_length=40), names_data(SAMPLES, optional=True)] = ""
    column: Column = Field("", title="Column to count")
    by: ClassColumn = Field("", title="Grouped by")
    group_a: str = Field("", max_length=500, title="Group A")
    group_b: str = Field("", max_length=500, title="Group B")
    n_bins: int = Field(3, ge=2, le=MOST_BINS)

    @field_validator("counts_b")
    @classmethod
    def _same_bins(cls, counts: tuple[int, ...], info: ValidationInfo) -> tuple[int, ...]:
        n_bins = len(info.data.get("counts_a", counts))
        if len(counts) not in (0, n_bins):
            raise ValueError(f"empty, or one whole number for each of the {n_bins} bins of A")
        return counts


@dataclass(frozen=True, eq=False)
class Pair(Remembering):
    """`counts` is [2, N]. A table's bins have `bin_names`, and `edges` if they cut up numbers."""

    counts: Floats
    names: tuple[str, str] = ("A", "B")
    bin_names: tuple[str, ...] = ()
    edges: tuple[str, ...] = ()
    chosen: dict[str, str] = field(default_factory=dict)  # column, by, group_a and group_b in use
    notes: tuple[str, ...] = ()
    is_numeric: bool = False


def typed_pair(params: Params) -> Pair:
    even = nearest_counts(np.ones(len(params.counts_a)), sum(params.counts_a))
    return Pair(np.array([params.counts_a, params.counts_b or even], dtype=float))


def groups_in(data: Dataset, by: str) -> tuple[Any, list[str]]:
    return columns.classes_of(data.content[by])


def _n_values(data: Dataset) -> dict[str, int]:
    """Of each column with few enough distinct values to be bins or groups."""
    table = data.content
    few = [name for name in table if table[name].head(200).nunique() <= MOST_BINS]
    return {name: n for name in few if 2 <= (n := table[name].nunique()) <= MOST_BINS}


def grouping_columns(data: Dataset) -> list[str]:
    """The likeliest first."""
    return list(dict.fromkeys([*data.derived(columns.class_columns), *data.derived(_n_values)]))


def countable_columns(data: Dataset) -> list[str]:
    return list(dict.fromkeys([*data.derived(columns.numeric_columns), *data.derived(_n_values)]))


def table_pair(
    data: Dataset, column: str, by: str, group_a: str, group_b: str, n_bins: int
) -> Pair:
    """One column's histograms in two groups of rows. An empty name gets a likely choice."""
    groupings, countable = data.derived(grouping_columns), data.derived(countable_columns)
    if not groupings or len(countable) < 2:
        raise ValueError(
            f"This needs a column of 2 to {MOST_BINS} groups, and another of numbers or of up to "
            f"{MOST_BINS} categories. " + " ".join(columns.column_notes(data))
        )
    columns.require_column("by", by, groupings, "a column of groups")
    columns.require_column("column", column, countable, "a column of numbers or categories")
    by = by or next((name for name in groupings if name != column), groupings[0])
    if not column:
        has_numbers = set(data.derived(columns.numeric_columns)) - {by}
        likely = columns.chosen_features(data, {"column": ""}, (), by) if has_numbers else []
        column = next(name for name in [*likely, *countable] if name != by)

    groups, known = data.derived(groups_in, by)
    for parameter, name in (("group_a", group_a), ("group_b", group_b)):
        columns.require_column(parameter, name, known, "one of the groups")
    group_a = group_a or next(name for name in known if name != group_b)
    group_b = group_b or next(name for name in known if name != group_a)
    members = [groups == known.index(name) for name in (group_a, group_b)]
    asked = members[0] | members[1]

    cells = data.content[column]
    edges: tuple[str, ...] = ()
    is_numeric = column in data.derived(columns.numeric_columns)
    if not is_numeric or data.derived(_n_values).get(column, np.inf) <= n_bins:
        bins, bin_names = columns.classes_of(cells)
        usable = asked & (bins >= 0)
        counts = [np.bincount(bins[own & usable], minlength=len(bin_names)) for own in members]
    else:
        values = cells.to_numpy(dtype=float)
        usable = asked & np.isfinite(values)
        limits = _equal_bins(values[usable], n_bins, column)
        basis = ChannelBasis(n_bins, "rect", (limits[0], limits[-1]))
        counts = [basis.accumulate(values[own & usable]).astype(int) for own in members]
        digits = 2 + int(np.log10(np.abs(limits).max() / (limits[1] - limits[0])) + 0.5)
        edges = tuple(number(limit, min(digits, 12)) for limit in limits)
        bin_names = [f"{edges[index]} to {edges[index + 1]}" for index in range(n_bins)]

    notes = columns.row_notes(0, int((asked & ~usable).sum()), "the value is missing")
    if group_a == group_b:
        notes.append("A and B are the same rows, so they are no independent samples.")
    return Pair(
        np.array(counts, dtype=float),
        (f"A: {group_a}", f"B: {group_b}"),
        tuple(bin_names),
        edges,
        {"column": column, "by": by, "group_a": group_a, "group_b": group_b},
        (*notes, *columns.column_notes(data)),
        is_numeric,
    )


def _equal_bins(values: Floats, n_bins: int, column: str) -> Floats:
    low, high = (float(values.min()), float(values.max())) if len(values) else (0, 0)
    if not 1e-12 * max(abs(low), abs(high)) < high - low < np.inf:
        raise ParameterError(
            "column",
            "column must hold a range of numbers in these two groups; "
            f"{shortened(column, 60)} does not.",
        )
    return np.linspace(low, high, n_bins + 1)
