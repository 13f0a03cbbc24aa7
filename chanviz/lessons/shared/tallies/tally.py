"""One histogram from a table. Its first note says how the table was read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.unusable_rows import usable_rows
from chanviz.engine.params import ParameterError
from chanviz.lessons.shared.tallies import cells, forms
from chanviz.lessons.shared.tallies.cells import quoted
from chanviz.maths.arrays import Floats
from chanviz.maths.reprs import counted


@dataclass(frozen=True, eq=False, kw_only=True)
class Tally:
    counts: Floats
    names: Sequence[str]
    chosen: dict[str, str]  # the columns in use, by parameter
    columns: Sequence[str]  # those that are read
    notes: Sequence[str]


def of_answers(data: Dataset, column: str) -> Tally:
    table = data.content
    columns.require_column("column", column, list(table), "a column")
    if not (column := column or next(iter(data.derived(forms.answer_columns)), "")):
        raise ValueError(
            "This needs a column in which two or more answers recur, or a column of names beside "
            "one of counts."
        )
    answers, names, merged = cells.answers_in(table[column])
    if not names:
        raise ValueError(f"Column {quoted(column)} holds no answer.")
    given, missing = usable_rows({"there is no answer": answers < 0})
    return Tally(
        counts=np.bincount(answers[given], minlength=len(names)).astype(float),
        names=names,
        chosen={"column": column},
        columns=[column],
        notes=[f"{counted(int(given.sum()), 'answer')} in {quoted(column)}", *merged, *missing],
    )


def of_count_column(data: Dataset, column: str, count_column: str) -> Tally:
    """Rows with the same name in `column` are added."""
    columns.require_column("column", column, list(data.content), "a column")
    column = column or data.derived(forms.naming_column)
    column = "" if column == count_column else column
    options = forms.count_candidates(data, column)
    columns.require_column("count_column", count_column, options, "a column of numbers")
    if not options:
        raise ParameterError("form", "Counts need a column of numbers, and the table has none.")
    count = count_column or next(filter(forms.names_counts, options), options[0])
    bins, names = data.derived(cells.labels_in, column, True)
    usable, notes = usable_rows({"the bin has no name": bins < 0}, n_above=cells.rows_above(data))
    values, blanks = cells.counts_in(data, [count], usable, {"count_column": count_column})
    if forms.names_shares(count):
        notes.append(f"{quoted(count)} is taken as counts. Percentages hide the sample’s size.")
    return Tally(
        counts=cells.summed(values[:, 0], bins, usable),
        names=names,
        chosen={"column": column, "count_column": count},
        columns=[name for name in (column, count) if name],
        notes=[f"{quoted(count)} has the count of each bin", *notes, *blanks],
    )


def of_count_rows(data: Dataset) -> Tally:
    """All the rows are added."""
    bins = [name for name in data.derived(forms.whole_columns) if not forms.names_individuals(name)]
    if len(bins) < 2:
        raise ParameterError(
            "form", "Counts in rows need two or more columns of whole numbers from 0."
        )
    n_rows = len(data.content)
    values, blanks = cells.counts_in(data, bins, np.ones(n_rows, dtype=bool), {})
    account = "each column is a bin" + (f", summed over {n_rows:,} rows" if n_rows > 1 else "")
    notes = [account, *blanks]
    return Tally(counts=values.sum(axis=0), names=bins, chosen={}, columns=bins, notes=notes)
