"""Two features and a class for each complete row of a table."""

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


class LabelledRows:
    """`true` holds indices into `names`; `drawn` indexes the `rows`."""

    def __init__(self, data: Dataset, choice: Choice) -> None:
        x, y, label = choice
        options = data.derived(columns.class_columns)
        kind = f"a column with 2 to {columns.MOST_CLASSES} different values"
        if not options:
            raise ValueError(f"The table needs {kind} to name the classes, and has none.")
        columns.require_column("label", label, options, kind)
        self.label, preferred = label or options[0], _PREFERRED.get(data.name, ())
        self.features = columns.chosen_features(data, {"x": x, "y": y}, preferred, self.label)

        values = columns.values_of(data, self.features)
        indices, self.names = columns.classes_of(data.content[self.label])
        complete, notes = usable_rows(not_measured(values) | {"the class is missing": indices < 0})
        self.rows, self.true = values[complete], indices[complete]
        sizes = np.bincount(self.true, minlength=len(self.names))
        for name, size in zip(self.names, sizes, strict=True):
            if size < 2:
                raise ValueError(
                    f"Each class needs two or more complete rows, and '{shortened(name, 40)}' in "
                    f"column '{shortened(self.label, 40)}' has {size}."
                )

        self.n_left_out = len(values) - len(self.rows)
        notes += outlier_notes(values, complete, self.features)
        self.notes = notes + columns.drawing_notes(len(self.rows))
        self.window = _window_around(self.rows, self.features)
        self.drawn = columns.rows_to_draw(len(self.rows))


def _window_around(rows: Floats, features: list[str]) -> Window:
    low, high = rows.min(axis=0), rows.max(axis=0)
    for name, size in zip(features, np.maximum(-low, high), strict=True):
        if size and not 1 / _LARGEST <= size <= _LARGEST:
            raise ValueError(
                f"Column '{shortened(name, 40)}' reaches {number(size)}, which is too "
                f"{'large' if size > 1 else 'small'} to work with. Give it in another unit."
            )
    margin = np.where(high > low, 0.12 * (high - low), np.maximum(1, 0.1 * np.abs(high)))
    return Window(*np.column_stack([low - margin, high + margin]).ravel().tolist())


def fair_share(data: Dataset, choice: Choice, most: int) -> Ints | slice:
    """About `most` rows at random, with each class's share; a rare class keeps 20."""
    true = data.derived(LabelledRows, choice).true
    if len(true) <= most:
        return slice(None)
    rng = np.random.default_rng(0)
    groups = [np.flatnonzero(true == k) for k in range(true.max() + 1)]
    return np.concatenate(
        [rng.permutation(own)[: max(20, len(own) * most // len(true))] for own in groups]
    )
