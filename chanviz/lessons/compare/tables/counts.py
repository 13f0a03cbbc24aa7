"""Two histograms from a table of counts. Each pair's first note says how it was read."""

from collections.abc import Mapping, Sequence

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.unusable_rows import rows_named, usable_rows
from chanviz.engine.params import ParameterError, as_text
from chanviz.figures.text import counted, shortened
from chanviz.files.tables.reading import MOST_UNREAD
from chanviz.lessons.compare.params import Pair, Params
from chanviz.lessons.compare.tables import choices, forms
from chanviz.lessons.compare.tables.choices import labels_in, quoted, two_groups, two_of
from chanviz.lessons.compare.tables.totals import without_total
from chanviz.lessons.shared.histograms import MOST_BINS, MOST_COUNT
from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.simplex import nearest_counts


def from_columns(data: Dataset, asked: Params) -> Pair:
    wanted = {"column_a": asked.column_a, "column_b": asked.column_b}
    columns.require_column("column", asked.column, list(data.content), "a column")
    column = asked.column or data.derived(forms.naming_column)
    column = "" if column in wanted.values() else column
    options = _count_candidates(data, column)
    a, b = two_of(options, wanted, "a column of numbers")
    bins, bin_names = data.derived(labels_in, column, True)
    usable, notes = usable_rows({"the bin has no name": bins < 0}, n_above=_n_above(data))
    cells, blanks = _counts_in(data, list(dict.fromkeys([a, b])), usable, wanted)
    counts = np.array([_summed(own, bins, usable) for own in cells.T[[0, -1]]])
    account = "each row is a bin"
    if len(options) == 1 and not asked.column_b:
        b, counts[1] = "", nearest_counts(np.ones(len(bin_names)), int(counts[0].sum()))
        account += ", and B is A’s total spread evenly"
    chosen = {"column_a": a, "column_b": b, "column": column}
    return Pair(counts, bin_names=bin_names, chosen=chosen, notes=(account, *notes, *blanks))


def from_rows(data: Dataset, asked: Params) -> Pair:
    columns.require_column("by", asked.by, list(data.content), "a column")
    by = asked.by or data.derived(forms.naming_column)
    groups = two_groups(data, asked, by, keeps_order=True)
    notes = usable_rows({"the group is missing": groups.has_none}, n_above=_n_above(data))[1]
    whole = data.derived(forms.whole_columns)
    bins = [name for name in _count_candidates(data, by) if name in whole]
    if len(bins) < 2:
        raise ParameterError(
            "form", "Counts in rows need two or more columns of whole numbers from 0."
        )
    cells, blanks = _counts_in(data, bins, groups.either, {})
    if unused := [name for name in data.content if name not in (by, *bins)]:
        notes.append(f"Columns that are not bins: {shortened(', '.join(unused), 80)}.")
    counts = np.array([cells[own].sum(axis=0) for own in groups.members])
    notes = ["each column is a bin", *notes, *blanks, *groups.notes]
    return Pair(counts, bin_names=bins, chosen=groups.chosen, columns=bins, notes=notes)


def from_list(data: Dataset, asked: Params) -> Pair:
    table, groupings = data.content, data.derived(choices.grouping_columns)
    numeric = data.derived(columns.numeric_columns)
    columns.require_column("count_column", asked.count_column, numeric, "a column of numbers")
    columns.require_column("by", asked.by, groupings, "a column of groups")
    columns.require_column("column", asked.column, list(table), "a column")
    count = asked.count_column or data.derived(forms.listed_count)
    # A column of row numbers comes last.
    keys = sorted((name for name in table if name != count), key=lambda n: table[n].is_unique)
    possible = [name for name in keys if name in groupings and name != asked.column]
    by = asked.by or min(possible, key=lambda name: forms.group_rank(data, name), default="")
    column = asked.column or next((name for name in keys if name != by), "")
    if not (count and by and column):
        raise ParameterError(
            "form",
            f"A list of counts needs a column of 2 to {MOST_BINS} groups, one of bins and one of "
            "whole numbers.",
        )
    groups = two_groups(data, asked, by, keeps_order=True)
    bins, bin_names = data.derived(labels_in, column, True)
    usable, notes = usable_rows(
        {
            "the group is missing": groups.has_none,
            "the bin has no name": groups.either & (bins < 0),
        },
        n_above=_n_above(data),
    )
    wanted = {"count_column": asked.count_column}
    cells, blanks = _counts_in(data, [count], usable & groups.either, wanted)
    counts = np.array([_summed(cells[:, 0], bins, own & usable) for own in groups.members])
    chosen = {"count_column": count, "column": column, **groups.chosen}
    account = f"{quoted(count)} is summed for each {quoted(column)} and {quoted(by)}"
    kept, totals = without_total(counts.T, bin_names, "bin")
    notes = [account, *totals, *notes, *blanks, *groups.notes]
    return Pair(counts[:, kept], bin_names=bin_names[kept], chosen=chosen, notes=notes)


def _n_above(data: Dataset) -> int:
    """1 if a first row of totals is left out, else 0."""
    return int(data.content.index[0])


def _summed(cells: Floats, bins: Ints, used: Bools) -> Floats:
    return np.bincount(bins[used], cells[used], bins.max(initial=-1) + 1).astype(float)


def _count_candidates(data: Dataset, names: str) -> list[str]:
    """The columns of numbers besides the one of `names`, those of whole numbers first."""
    numeric, whole = data.derived(columns.numeric_columns), data.derived(forms.whole_columns)
    return sorted((name for name in numeric if name != names), key=lambda name: name not in whole)


def _counts_in(
    data: Dataset, names: Sequence[str], used: Bools, wanted: Mapping[str, str]
) -> tuple[Floats, list[str]]:
    """The columns' cells, which in the rows `used` must be counts, and a note of empty ones.

    A wrong column is the fault of the parameter that `wanted` it. If none did, it was the likeliest
    one, so the table does not have this form.
    """
    cells, n_above = columns.values_of(data, names), _n_above(data)
    is_empty = np.isnan(cells) & used[:, None]
    _require_empty(data, [(row + n_above, names[at]) for row, at in np.argwhere(is_empty)])
    cells = np.where(np.isnan(cells) | ~used[:, None], 0, cells)
    for name, column in zip(names, cells.T, strict=True):
        is_wrong = (column < 0) | (column > MOST_COUNT) | (column != np.floor(column))
        if is_wrong.any():
            raise ParameterError(
                next((key for key, own in wanted.items() if own == name), "form"),
                f"Counts must be whole numbers from 0 to {MOST_COUNT:,}, and column "
                f"{quoted(name)} holds {as_text(column[is_wrong][0])} "
                f"({rows_named(is_wrong, n_above)}).",
            )
    if not is_empty.any():
        return cells, []
    empty = counted(int(is_empty.sum()), "empty cell")
    return cells, [f"{empty} counted as 0 ({rows_named(np.any(is_empty, axis=1), n_above)})."]


def _require_empty(data: Dataset, places: Sequence[tuple[int, str]]) -> None:
    """A cell such as "<5" has no number either, but it is no 0."""
    unread = {(row, name): text for row, name, text in data.content.attrs.get("unread", ())}
    if len(unread) < MOST_UNREAD:  # then the reader has listed them all
        places = [place for place in places if place in unread]
    for row, name in places:
        text = quoted(unread[row, name]) if (row, name) in unread else "no number"
        raise ValueError(
            f"Column {quoted(name)} holds {text} (row {row + 1}), where a count is needed. "
            "Write a whole number there, or delete that bin."
        )
