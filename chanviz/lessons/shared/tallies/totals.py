"""The totals around a table of counts, which are found by their sums."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import as_text
from chanviz.lessons.shared.tallies import forms
from chanviz.lessons.shared.tallies.cells import quoted
from chanviz.maths.arrays import Floats

_TOTAL = re.compile(
    r"(?i)total|gesamt|totaal|\b(alle?|overall|sum|summ?[ae]|n|both|combined)\b|^[Σ∑]?$"
)
_ENOUGH_SUMS = 3  # fewer agree by chance, as 50, 30, 20 and 50, 25, 25 do


class Inner(NamedTuple):
    """A table without its totals. Its rows keep their index."""

    data: Dataset
    notes: Sequence[str] = ()
    columns: Sequence[str] = ()  # those that the notes rest on


def without_total(cells: Floats, labels: Sequence[str], kind: str) -> tuple[slice, list[str]]:
    """The rows of `cells` besides a first or last one that is the sum of the others, and notes.

    With a label such as "All", most cells must be sums: percentages are rounded. With another,
    all must be, and enough of them. A doubtful row is kept and named.
    """
    notes = []
    ends = {-1: slice(None, -1), 0: slice(1, None)} if len(cells) > 2 else {}
    for end, others in ends.items():
        sums = cells[others].sum(axis=0)
        agrees = (cells[end] == sums)[cells.any(axis=0)]
        is_called_so, is_sum = bool(_TOTAL.search(labels[end])), agrees.any() and agrees.all()
        name = f"The {'last' if end else 'first'} {kind}"
        name += f", {quoted(labels[end])}," if labels[end] else ""
        is_plain = is_sum and len(agrees) >= _ENOUGH_SUMS
        if is_plain or (is_called_so and 2 * agrees.sum() > len(agrees)):
            return others, [f"{name} is the sum of the others, so it is left out as a total."]
        if is_sum or (is_called_so and (cells[end] >= cells.max(axis=0)).all()):
            notes.append(f"{name} may be a total. It is used; if it is one, delete it.")
    return slice(None), notes


def without_totals(data: Dataset, *, rows_only: bool = False) -> Inner:
    table = data.content
    unread = {(row, name): text for row, name, text in table.attrs.get("unread", ())}
    # Below names such as 1, 2 and 3, the word "All" has been read as a missing number.
    first, ends = table.columns[0], (0, len(table) - 1)
    has_word = any(_TOTAL.search(unread.get((row, first), "-")) for row in ends)
    naming = first if has_word else data.derived(forms.naming_column)
    whole = [name for name in data.derived(forms.whole_columns) if name != naming]
    if not whole:
        return Inner(data)

    def label(row: int) -> str:
        if not naming:
            return f"row {row + 1}"
        cell = table[naming].iloc[[row]].dropna()
        return as_text(cell.iloc[0]) if len(cell) else str(unread.get((row, naming), ""))

    cells = np.nan_to_num(columns.values_of(data, whole))
    rows, notes = without_total(cells, [label(row) for row in ends], "row")
    kept = whole
    if not rows_only:
        others, more = without_total(cells.T, whole, "column")
        kept, notes = whole[others], notes + more
    if not notes:
        return Inner(data)
    inner = table.iloc[rows].drop(columns=[name for name in whole if name not in kept])
    return Inner(replace(data, content=inner), notes, [naming, *whole] if naming else whole)
