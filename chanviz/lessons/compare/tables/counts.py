"""Two histograms from a table of counts. Each pair's first note says how it was read."""

from dataclasses import replace

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.unusable_rows import usable_rows
from chanviz.engine.params import ParameterError
from chanviz.figures.text import shortened
from chanviz.lessons.compare.params import Pair, Params
from chanviz.lessons.compare.tables import choices
from chanviz.lessons.compare.tables.choices import two_groups, two_of
from chanviz.lessons.shared.histograms import MOST_BINS
from chanviz.lessons.shared.tallies import forms, tally
from chanviz.lessons.shared.tallies.cells import counts_in, labels_in, quoted, rows_above, summed
from chanviz.lessons.shared.tallies.totals import without_total
from chanviz.maths.simplex import nearest_counts


def beside_even(one: tally.Tally, account: str = "") -> Pair:
    """A single histogram is compared with equal bins."""
    even = nearest_counts(np.ones(len(one.names)), int(one.counts.sum()))
    return Pair(
        np.array([one.counts, even], dtype=float),
        bin_names=one.names,
        chosen=one.chosen,
        columns=one.columns,
        notes=[f"{account or one.notes[0]}, and B is A’s total spread evenly", *one.notes[1:]],
    )


def from_columns(data: Dataset, asked: Params) -> Pair:
    wanted = {"column_a": asked.column_a, "column_b": asked.column_b}
    columns.require_column("column", asked.column, list(data.content), "a column")
    column = asked.column or data.derived(forms.naming_column)
    column = "" if column in wanted.values() else column
    options = forms.count_candidates(data, column)
    a, b = two_of(options, wanted, "a column of numbers")
    is_alone = a == b or (forms.names_shares(b) and not forms.names_shares(a))
    if is_alone and not asked.column_b:
        pair = beside_even(tally.of_count_column(data, column, a), "each row is a bin")
        return replace(pair, chosen={"column_a": a, "column_b": "", "column": column})
    bins, bin_names = data.derived(labels_in, column, True)
    usable, notes = usable_rows({"the bin has no name": bins < 0}, n_above=rows_above(data))
    cells, blanks = counts_in(data, list(dict.fromkeys([a, b])), usable, wanted)
    counts = np.array([summed(own, bins, usable) for own in cells.T[[0, -1]]])
    chosen = {"column_a": a, "column_b": b, "column": column}
    notes = ["each row is a bin", *notes, *blanks]
    return Pair(counts, bin_names=bin_names, chosen=chosen, notes=notes)


def from_rows(data: Dataset, asked: Params) -> Pair:
    if len(data.content) == 1:
        return beside_even(tally.of_count_rows(data))
    columns.require_column("by", asked.by, list(data.content), "a column")
    by = asked.by or data.derived(forms.naming_column)
    groups = two_groups(data, asked, by, keeps_order=True)
    notes = usable_rows({"the group is missing": groups.has_none}, n_above=rows_above(data))[1]
    whole = data.derived(forms.whole_columns)
    bins = [name for name in forms.count_candidates(data, by) if name in whole]
    if len(bins) < 2:
        raise ParameterError(
            "form", "Counts in rows need two or more columns of whole numbers from 0."
        )
    cells, blanks = counts_in(data, bins, groups.either, {})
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
        n_above=rows_above(data),
    )
    wanted = {"count_column": asked.count_column}
    cells, blanks = counts_in(data, [count], usable & groups.either, wanted)
    counts = np.array([summed(cells[:, 0], bins, own & usable) for own in groups.members])
    chosen = {"count_column": count, "column": column, **groups.chosen}
    account = f"{quoted(count)} is summed for each {quoted(column)} and {quoted(by)}"
    kept, totals = without_total(counts.T, bin_names, "bin")
    notes = [account, *totals, *notes, *blanks, *groups.notes]
    return Pair(counts[:, kept], bin_names=bin_names[kept], chosen=chosen, notes=notes)
