"""Three columns of a table as points of the triangle."""

from dataclasses import dataclass

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.unusable_rows import not_finite, outlier_notes, rows_named, usable_rows
from chanviz.figures.text import number, shortened
from chanviz.maths.arrays import Bools, Floats

_PREFERRED = {
    "iris": ("sepal_width_cm", "petal_length_cm", "petal_width_cm"),
    "wine": ("malic_acid", "flavanoids", "color_intensity"),
}
_MOST_NAMED_ROWS = 12
_ROUNDING = 1e-6  # of a row's largest part; enough for sums in single precision


@dataclass(frozen=True, eq=False)
class Compositions:
    """`groups` pairs a class's name with the rows to draw; a few rows are named one by one."""

    columns: list[str]
    groups: list[tuple[str, Floats]]
    row_names: list[str]
    mean: Floats
    n_rows: int
    n_left_out: int
    notes: list[str]


def compositions_of(data: Dataset, *parts: str) -> Compositions:
    asked = {f"part{index + 1}": name for index, name in enumerate(parts)}
    signed = data.derived(_signed_columns)
    names = columns.chosen_features(data, asked, _PREFERRED.get(data.name, ()), *signed)
    amounts = columns.values_of(data, names)
    # Divided by the row's largest part first, or the sum could overflow.
    largest = np.abs(amounts).max(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        relative = amounts / largest
    is_negative = relative < -_ROUNDING
    for name, column, below in zip(names, amounts.T, is_negative.T, strict=True):
        if _are_many(below, column):
            raise ValueError(
                f"Parts of a whole cannot be negative, and column '{shortened(name, 40)}' holds "
                f"{number(column[below].min())} ({rows_named(below)}). Choose another column."
            )
    causes = {"a part is negative": is_negative.any(axis=1), "all parts are 0": largest[:, 0] == 0}
    usable, notes = usable_rows(not_finite(amounts) | causes)
    if not usable.any():
        raise ValueError("No row has three numbers from 0 with a sum above 0.")
    if (is_rounded := usable & (amounts < 0).any(axis=1)).any():
        notes.append(f"A part below 0 by a rounding error counts as 0 ({rows_named(is_rounded)}).")
    rows = np.maximum(relative[usable], 0)
    rows /= rows.sum(axis=1, keepdims=True)
    drawn = columns.rows_to_draw(len(rows))

    table, numeric = data.content, data.derived(columns.numeric_columns)
    texts = [name for name in table if name not in numeric and table[name].count()]
    classes = [name for name in data.derived(columns.class_columns) if name in texts]
    groups, row_names = [("", rows[drawn])], []
    if texts and len(rows) <= _MOST_NAMED_ROWS:
        row_names = table[texts[0]][usable].fillna("").tolist()
    elif classes:
        indices, class_names = columns.classes_of(table[classes[0]][usable].fillna("(none)"))
        if len(class_names) <= columns.MOST_CLASSES:
            groups = [
                (name, rows[drawn][indices[drawn] == k]) for k, name in enumerate(class_names)
            ]

    n_left_out = len(usable) - len(rows)
    notes += outlier_notes(amounts, usable, names) + columns.drawing_notes(len(rows))
    return Compositions(names, groups, row_names, rows.mean(axis=0), len(rows), n_left_out, notes)


def _are_many(is_negative: Bools, column: Floats) -> bool:
    """Whether so many values are negative that the column is no part of a whole."""
    return bool(3 * is_negative.sum() > (~np.isnan(column)).sum())


def _signed_columns(data: Dataset) -> list[str]:
    """Those that are not chosen as parts while there are others."""
    numeric = data.derived(columns.numeric_columns)
    cells = {name: data.content[name].to_numpy(dtype=float) for name in numeric}
    return [name for name, column in cells.items() if _are_many(column < -_ROUNDING, column)]
