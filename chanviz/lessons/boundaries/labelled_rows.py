"""The features and the class of each complete row of a table."""

from collections.abc import Sequence

import numpy as np

from chanviz.cache import Cache
from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.unusable_rows import not_measured, outlier_notes, usable_rows
from chanviz.engine.names import named
from chanviz.engine.params import ParameterError
from chanviz.figures.marks import Window
from chanviz.figures.text import number, shortened
from chanviz.lessons.boundaries.params import MOST_CLASSES, MOST_FEATURES, Params
from chanviz.lessons.shared.row_files import naming_columns
from chanviz.lessons.shared.several_columns import (
    class_codes,
    constant_columns,
    listed,
    ticked_columns,
    without_redundant,
)
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.validation import LEAST_ROWS
from chanviz.maths.reprs import counted

_PREFERRED = {
    "penguins": ("bill_length_mm", "flipper_length_mm"),
    "iris": ("petal_length_cm", "petal_width_cm"),
    "wine": ("alcohol", "flavanoids"),
}
_LARGEST = 1e60  # a determinant holds the fourth power


class LabelledRows(Cache):
    """The `rows` of the `features`, which are those `used` of the table. `drawn` indexes the rows.

    `labels` has the class of every row of the table, as an index into `all_names` or -1.
    `true` has those of the rows, counted among the classes that are `kept`.
    """

    def __init__(
        self, data: Dataset, ticked: tuple[str, ...], label: str, least_rows: int, prunes: bool
    ) -> None:
        super().__init__()
        self.ticked, self.features, self.label = ticked, list(ticked), label
        values = columns.values_of(data, ticked)
        labels, self.all_names = columns.classes_of(data.content[label])
        self.labels = labels.astype(np.int8)
        used, notes = usable_rows(not_measured(values) | {"the class is missing": self.labels < 0})
        sizes = np.bincount(self.labels[used], minlength=len(self.all_names))
        self.kept = np.flatnonzero(sizes >= least_rows)
        if small := [self.all_names[index] for index in np.flatnonzero(sizes < least_rows)]:
            notes.append(
                f"{'Classes' if small[1:] else 'Class'} left out, with fewer than "
                f"{counted(least_rows, 'complete row')}: {listed(small)}."
            )
            used &= np.isin(self.labels, self.kept)
        if len(self.kept) < 2:
            if (second := np.sort(sizes)[-2]) >= LEAST_ROWS:
                legal = f"at most {second:,}, or fewer than two classes remain; got {least_rows:,}"
                raise ParameterError("least_rows", f"least_rows must be {legal}.")
            needs = f"Column '{shortened(label, 40)}' needs two classes with enough rows."
            raise ValueError(" ".join([needs, *notes, *_emptiest(values, ticked)]))

        self.used, self.rows, self.sizes = used, values[used], sizes[self.kept]
        self.true = np.searchsorted(self.kept, labels[used]).astype(np.int8)
        _require_usual_sizes(self.rows, ticked)
        self.n_left_out = len(values) - len(self.rows)
        notes += outlier_notes(values, used, ticked)
        if prunes:
            self.rows, self.features, redundant = without_redundant(self.rows, ticked)
            notes += redundant
        self.notes = notes + columns.drawing_notes(len(self.rows))
        self.drawn = columns.rows_to_draw(len(self.rows))

    def names_given(self, given: Sequence[str]) -> list[str]:
        """Those of the classes that are kept. A given name stays with its class."""
        names = named(given, self.all_names)
        return [names[index] for index in self.kept]


def two_columns(params: Params, data: Dataset) -> LabelledRows:
    label, asked = _label_column(params, data), {"x": params.x, "y": params.y}
    avoided = label, *data.derived(constant_columns)
    features = columns.chosen_features(data, asked, _PREFERRED.get(data.name, ()), *avoided)
    for (parameter, given), name in zip(asked.items(), features, strict=True):
        if not given and name in data.derived(columns.id_columns):
            legal = f"a column of measurements, and {listed([name])} only numbers the rows"
            raise ParameterError(parameter, f"{parameter} must be {legal}.")
    return data.derived(LabelledRows, tuple(features), label, params.least_rows, False)


def many_columns(params: Params, data: Dataset) -> LabelledRows:
    """Without redundant columns, and without classes that are too small to cross-validate."""
    label = _label_column(params, data)
    ticked, _ = data.derived(ticked_columns, params.columns, MOST_FEATURES, label)
    return data.derived(LabelledRows, ticked, label, max(params.least_rows, LEAST_ROWS), True)


def _label_column(params: Params, data: Dataset) -> str:
    options = data.derived(columns.class_columns, MOST_CLASSES)
    kind = f"a column with 2 to {MOST_CLASSES} different values"
    if not options:
        needs = f"The table needs {kind} to name the classes, and has none."
        raise ValueError(" ".join([needs, *data.derived(passed_over)]))
    columns.require_column("label", params.label, options, kind)
    return params.label or options[0]


def passed_over(data: Dataset) -> list[str]:
    """Notes on the columns that look like classes, but have too many."""
    table, numeric = data.content, data.derived(columns.numeric_columns)
    likely = [
        name
        for name in table.columns
        if name not in data.derived(naming_columns)
        and (name not in numeric or name in data.derived(class_codes))
    ]
    return [
        f"Column {listed([name])} cannot give the classes: it has {n_values:,} different values, "
        f"and the most is {MOST_CLASSES}. Merge or remove some in the file."
        for name in likely
        if (n_values := table[name].nunique()) > MOST_CLASSES
    ][:2]


def _emptiest(values: Floats, names: Sequence[str]) -> list[str]:
    n_missing = np.isnan(values).sum(axis=0)
    worst = listed([names[n_missing.argmax()]])
    return [f"Column {worst} has the most empty cells: try without it."] if n_missing.any() else []


def _require_usual_sizes(rows: Floats, features: Sequence[str]) -> None:
    for name, size in zip(features, np.abs(rows).max(axis=0), strict=True):
        if size and not 1 / _LARGEST <= size <= _LARGEST:
            raise ValueError(
                f"Column '{shortened(name, 40)}' reaches {number(size)}, which is too "
                f"{'large' if size > 1 else 'small'} to work with. Give it in another unit."
            )


def window_around(places: Floats) -> Window:
    low, high = places.min(axis=0), places.max(axis=0)
    margin = np.where(high > low, 0.12 * (high - low), np.maximum(1, 0.1 * np.abs(high)))
    return Window(*np.column_stack([low - margin, high + margin]).ravel().tolist())
