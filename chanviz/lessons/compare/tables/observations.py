"""Two histograms from a table of observations. Each pair's first note says how it was read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.unusable_rows import not_measured, outlier_notes, usable_rows
from chanviz.engine.params import as_text
from chanviz.figures.text import number
from chanviz.lessons.compare.params import Pair, Params
from chanviz.lessons.compare.tables import choices
from chanviz.lessons.compare.tables.choices import countable_columns
from chanviz.lessons.compare.tables.counts import beside_even
from chanviz.lessons.shared.histograms import MOST_BINS
from chanviz.lessons.shared.tallies import forms, tally
from chanviz.lessons.shared.tallies.cells import answers_in, quoted
from chanviz.maths.arrays import Bools, Floats
from chanviz.maths.channels.basis import ChannelBasis


def from_answers(data: Dataset, asked: Params) -> Pair:
    return beside_even(tally.of_answers(data, asked.column))


def from_groups(data: Dataset, asked: Params) -> Pair:
    groupings, countable = data.derived(choices.grouping_columns), data.derived(countable_columns)
    if not groupings or len(countable) < 2:
        raise ValueError(
            f"This needs a column of 2 to {MOST_BINS} groups, and another of numbers or of up to "
            f"{MOST_BINS} categories; or two columns of observations; or a table of counts."
        )
    columns.require_column("by", asked.by, groupings, "a column of groups")
    columns.require_column("column", asked.column, countable, "a column of numbers or categories")
    column = asked.column
    by = asked.by or next((name for name in groupings if name != column), groupings[0])
    if not column:
        has_numbers = set(data.derived(columns.numeric_columns)) - {by}
        avoided = by, *filter(forms.names_individuals, countable)
        likely = columns.chosen_features(data, {"column": ""}, (), *avoided) if has_numbers else []
        column = next(name for name in [*likely, *countable] if name != by)

    groups = choices.two_groups(data, asked, by, keeps_order=False)
    cells = data.content[column]
    causes = {"the group is missing": groups.has_none, **_faults(cells, groups.either)}
    usable, notes = usable_rows(causes)
    notes += _outliers(cells, usable & groups.either)
    pair = _tallied(cells, [own & usable for own in groups.members], asked.n_bins)
    account = f"each row is one {quoted(column)}, grouped by {quoted(by)}"
    chosen = {"column": column, **groups.chosen}
    return replace(pair, chosen=chosen, notes=(account, *pair.notes, *notes, *groups.notes))


def from_two_columns(data: Dataset, asked: Params) -> Pair:
    import pandas as pd

    table, numeric = data.content, data.derived(columns.numeric_columns)
    countable, kind = data.derived(countable_columns), "a column of numbers or categories"
    names = data.derived(forms.naming_column)
    is_index = bool(names) and table[names].is_unique
    likely = sorted(countable, key=lambda name: is_index and name == names)
    if len(likely) < 2:
        raise ValueError(f"This needs two columns of numbers, or of up to {MOST_BINS} categories.")
    a, b = choices.two_of(likely, {"column_a": asked.column_a, "column_b": asked.column_b}, kind)
    if (a in numeric) != (b in numeric):
        raise ValueError(
            f"{quoted(a)} and {quoted(b)} must both hold numbers, or both hold categories."
        )
    notes, kept = list[str](), []
    for name in (a, b):
        # The shorter of two samples ends in empty cells, which are not missing values.
        cells = table[name].iloc[: np.flatnonzero(table[name].notna())[-1] + 1]
        usable, left_out = usable_rows(_faults(cells, np.ones(len(cells), dtype=bool)), "cell")
        notes += [f"In {quoted(name)}, {note}" for note in left_out] + _outliers(cells, usable)
        kept.append(cells[usable])
    in_a = np.arange(len(kept[0]) + len(kept[1])) < len(kept[0])
    pair = _tallied(pd.concat(kept).rename(a), [in_a, ~in_a], asked.n_bins)
    account = f"{len(kept[0]):,} in {quoted(a)} and {len(kept[1]):,} in {quoted(b)}"
    return replace(
        pair, chosen={"column_a": a, "column_b": b}, notes=(account, *pair.notes, *notes)
    )


def _holds_numbers(cells: Any) -> bool:
    return cells.dtype.kind in "iuf"


def _faults(cells: Any, used: Bools) -> dict[str, Bools]:
    """The causes for leaving out some of the observations `used`."""
    if not _holds_numbers(cells):
        return {"a value is missing": used & cells.isna().to_numpy()}
    causes = not_measured(cells.to_numpy(dtype=float)[:, None])
    return {cause: used & rows for cause, rows in causes.items()}


def _outliers(cells: Any, used: Bools) -> list[str]:
    if not _holds_numbers(cells):
        return []
    return outlier_notes(cells.to_numpy(dtype=float)[:, None], used, [cells.name])


def _tallied(cells: Any, members: Sequence[Bools], n_bins: int) -> Pair:
    """Observations in a bin for each value, or if they are many numbers in `n_bins` equal ones."""
    is_numeric = _holds_numbers(cells)
    if is_numeric:
        cells = cells.where(np.isfinite(cells))
    if not is_numeric or (cells.head(200).nunique() <= n_bins and 2 <= cells.nunique() <= n_bins):
        bins, bin_names, notes = answers_in(cells)
        counts = [np.bincount(bins[own], minlength=len(bin_names)) for own in members]
        return Pair(
            np.array(counts, float), bin_names=bin_names, notes=notes, is_numeric=is_numeric
        )
    values = cells.to_numpy(dtype=float)
    used = values[members[0] | members[1]]
    low, high = (float(used.min()), float(used.max())) if len(used) else (0, 0)
    if not 1e-12 * max(abs(low), abs(high)) < high - low < np.inf:
        raise ValueError(
            f"The column must hold a range of numbers in A and B; {quoted(cells.name)} does not."
        )
    limits, basis = np.linspace(low, high, n_bins + 1), ChannelBasis(n_bins, "rect", (low, high))
    counts = [basis.accumulate(values[own]).astype(int) for own in members]
    if high - low < MOST_BINS and not (used % 1).any() and n_bins <= high - low + 1:
        return _of_ratings(np.array(counts, float), np.arange(low, high + 1), basis)
    digits = 2 + int(np.log10(np.abs(limits).max() / (limits[1] - limits[0])) + 0.5)
    edges = tuple(number(limit, min(digits, 12)) for limit in limits)
    names = tuple(f"{edges[index]} to {edges[index + 1]}" for index in range(n_bins))
    return Pair(np.array(counts, float), bin_names=names, edges=edges, is_numeric=True)


def _of_ratings(counts: Floats, steps: Floats, basis: ChannelBasis) -> Pair:
    """Bins of a few whole numbers are named by the `steps` that they hold, such as 1 to 2."""
    held = [steps[is_own] for is_own in basis.encode(steps).T > 0]
    names = [" to ".join(dict.fromkeys(map(as_text, own[[0, -1]]))) for own in held]
    notes = (
        [f"Set Bins to {len(steps)} for a bin for each value."] if len(held) < len(steps) else []
    )
    return Pair(counts, bin_names=names, notes=notes, is_numeric=True)
