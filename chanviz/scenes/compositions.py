"""Three columns of a table as points of the triangle."""

from dataclasses import dataclass

import numpy as np

from chanviz.figures.text import number, shortened
from chanviz.maths.arrays import Floats
from chanviz.scenes import columns
from chanviz.scenes.data import Dataset

_PREFERRED = {
    "iris": ("sepal_width_cm", "petal_length_cm", "petal_width_cm"),
    "wine": ("malic_acid", "flavanoids", "color_intensity"),
}
_MOST_NAMED_ROWS = 12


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
    names = columns.chosen_features(data, asked, _PREFERRED.get(data.name, ()))
    amounts = columns.values_of(data, names)
    for name, column in zip(names, amounts.T, strict=True):
        if (column < 0).any():
            raise ValueError(
                f"Parts of a whole cannot be negative, and column '{shortened(name, 40)}' holds "
                f"{number(np.nanmin(column))}. Choose another column."
            )
    totals = amounts.sum(axis=1)
    usable = np.isfinite(totals) & (totals > 0)
    if not usable.any():
        raise ValueError("No row has numbers in all three columns with a sum above 0.")
    rows = amounts[usable] / totals[usable, None]
    drawn = columns.rows_to_draw(len(rows))

    table, numeric = data.content[usable], data.derived(columns.numeric_columns)
    texts = [name for name in table if name not in numeric and table[name].count()]
    classes = [name for name in data.derived(columns.class_columns) if name in texts]
    groups, row_names = [("", rows[drawn])], []
    if texts and len(rows) <= _MOST_NAMED_ROWS:
        row_names = table[texts[0]].fillna("").tolist()
    elif classes:
        indices, class_names = columns.classes_of(table[classes[0]].fillna("(none)"))
        if len(class_names) <= columns.MOST_CLASSES:
            groups = [
                (name, rows[drawn][indices[drawn] == k]) for k, name in enumerate(class_names)
            ]

    n_left_out = len(usable) - len(rows)
    notes = columns.row_notes(len(rows), n_left_out, "a part is missing, or all three are 0")
    notes += columns.column_notes(data)
    return Compositions(names, groups, row_names, rows.mean(axis=0), len(rows), n_left_out, notes)
