"""Three columns of a table as points of the triangle."""

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.unusable_rows import not_finite, outlier_notes, rows_named, usable_rows
from chanviz.figures.text import number, shortened
from chanviz.lessons.simplex.params import PARTS
from chanviz.maths.arrays import Bools, Floats

_PREFERRED = {
    "iris": ("sepal_width_cm", "petal_length_cm", "petal_width_cm"),
    "wine": ("malic_acid", "flavanoids", "color_intensity"),
}
_MOST_NAMED_ROWS = 12
_ROUNDING = 1e-6  # of a row's largest part; enough for sums in single precision


class Compositions:
    """`groups` pairs a class's name with the rows to draw. A few rows have `names` instead."""

    def __init__(self, data: Dataset, *parts: str) -> None:
        asked, signed = dict(zip(PARTS, parts, strict=True)), data.derived(_signed_columns)
        self.parts = columns.chosen_features(data, asked, _PREFERRED.get(data.name, ()), *signed)
        rows, usable, self.notes = _shares(columns.values_of(data, self.parts), self.parts)
        self.mean, self.n_rows = rows.mean(axis=0), len(rows)
        self.n_left_out, drawn = len(usable) - len(rows), columns.rows_to_draw(len(rows))

        table, numeric = data.content, data.derived(columns.numeric_columns)
        texts = [name for name in table if name not in numeric and table[name].count()]
        classes = [name for name in data.derived(columns.class_columns) if name in texts]
        self.groups, self.names, self.columns_read = [("", rows[drawn])], [], list(self.parts)
        if texts and len(rows) <= _MOST_NAMED_ROWS:
            self.names = table[texts[0]][usable].fillna("").tolist()
            self.columns_read.append(texts[0])
        elif classes:
            indices, names = columns.classes_of(table[classes[0]][usable].fillna("(none)"))
            if len(names) <= columns.MOST_CLASSES:
                self.groups = [(n, rows[drawn][indices[drawn] == k]) for k, n in enumerate(names)]
                self.columns_read.append(classes[0])


def _shares(amounts: Floats, names: list[str]) -> tuple[Floats, Bools, list[str]]:
    """The usable rows divided by their sums, which rows those are, and notes for the viewer."""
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
    notes += outlier_notes(amounts, usable, names) + columns.drawing_notes(len(rows))
    return rows / rows.sum(axis=1, keepdims=True), usable, notes


def _are_many(is_negative: Bools, column: Floats) -> bool:
    """Whether so many values are negative that the column is no part of a whole."""
    return bool(3 * is_negative.sum() > (~np.isnan(column)).sum())


def _signed_columns(data: Dataset) -> list[str]:
    """Those that are not chosen as parts while there are others."""
    numeric = data.derived(columns.numeric_columns)
    cells = {name: data.content[name].to_numpy(dtype=float) for name in numeric}
    return [name for name, column in cells.items() if _are_many(column < -_ROUNDING, column)]
