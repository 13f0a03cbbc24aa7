"""Two features and a class for each complete row of a table."""

from dataclasses import dataclass

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.unusable_rows import not_measured, outlier_notes, usable_rows
from chanviz.figures.marks import Window
from chanviz.figures.text import number, shortened
from chanviz.maths.arrays import Floats, Ints

_PREFERRED = {
    "penguins": ("bill_length_mm", "flipper_length_mm"),
    "iris": ("petal_length_cm", "petal_width_cm"),
    "wine": ("alcohol", "flavanoids"),
}
_LARGEST = 1e60  # a determinant holds the fourth power

Choice = tuple[str, str, str]  # the parameters x, y and label


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """`true` holds indices into `names`; `drawn` indexes the rows."""

    features: list[str]
    label: str
    names: list[str]
    rows: Floats
    true: Ints
    drawn: Ints
    window: Window
    n_left_out: int
    notes: list[str]


def labelled_rows(data: Dataset, choice: Choice) -> LabelledRows:
    x, y, label = choice
    options = data.derived(columns.class_columns)
    kind = f"a column with 2 to {columns.MOST_CLASSES} different values"
    if not options:
        raise ValueError(f"The table needs {kind} to name the classes, and has none.")
    columns.require_column("label", label, options, kind)
    label = label or options[0]
    features = columns.chosen_features(data, {"x": x, "y": y}, _PREFERRED.get(data.name, ()), label)

    values = columns.values_of(data, features)
    indices, names = columns.classes_of(data.content[label])
    complete, notes = usable_rows(not_measured(values) | {"the class is missing": indices < 0})
    rows, true = values[complete], indices[complete]
    for name, size in zip(names, np.bincount(true, minlength=len(names)), strict=True):
        if size < 2:
            raise ValueError(
                f"Each class needs two or more complete rows, and '{shortened(name, 40)}' in "
                f"column '{shortened(label, 40)}' has {size}."
            )

    n_left_out = len(values) - len(rows)
    notes += outlier_notes(values, complete, features) + columns.drawing_notes(len(rows))
    low, high = rows.min(axis=0), rows.max(axis=0)
    for name, size in zip(features, np.maximum(-low, high), strict=True):
        if size and not 1 / _LARGEST <= size <= _LARGEST:
            raise ValueError(
                f"Column '{shortened(name, 40)}' reaches {number(size)}, which is too "
                f"{'large' if size > 1 else 'small'} to work with. Give it in another unit."
            )
    margin = np.where(high > low, 0.12 * (high - low), np.maximum(1, 0.1 * np.abs(high)))
    window = Window(*np.column_stack([low - margin, high + margin]).ravel().tolist())
    drawn = columns.rows_to_draw(len(rows))
    return LabelledRows(features, label, names, rows, true, drawn, window, n_left_out, notes)


def fair_share(data: Dataset, choice: Choice, most: int) -> Ints | slice:
    """About `most` rows at random, with each class's share; a rare class keeps 20."""
    true = data.derived(labelled_rows, choice).true
    if len(true) <= most:
        return slice(None)
    rng = np.random.default_rng(0)
    groups = [np.flatnonzero(true == k) for k in range(true.max() + 1)]
    return np.concatenate(
        [rng.permutation(own)[: max(20, len(own) * most // len(true))] for own in groups]
    )
