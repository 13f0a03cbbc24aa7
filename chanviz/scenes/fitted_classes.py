"""Gaussian classes fitted to two columns of a table."""

from dataclasses import dataclass

import numpy as np

from chanviz.figures.marks import Window
from chanviz.figures.text import number, shortened
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.bayes import BayesClassifier, confusion_counts
from chanviz.scenes import columns
from chanviz.scenes.data import Dataset

_PREFERRED = {
    "penguins": ("bill_length_mm", "flipper_length_mm"),
    "iris": ("petal_length_cm", "petal_width_cm"),
    "wine": ("alcohol", "flavanoids"),
}


@dataclass(frozen=True, eq=False)
class FittedClasses:
    """`true` and the classifier's labels are indices into `names`; `drawn` indexes the rows."""

    features: list[str]
    label: str
    names: list[str]
    classifier: BayesClassifier
    rows: Floats
    true: Ints
    drawn: Ints
    window: Window
    n_left_out: int
    notes: list[str]


def fitted_classes(data: Dataset, x: str, y: str, label: str) -> FittedClasses:
    options = data.derived(columns.class_columns)
    kind = f"a column with 2 to {columns.MOST_CLASSES} different values"
    if not options:
        raise ValueError(f"The table needs {kind} to name the classes, and has none.")
    columns.require_column("label", label, options, kind)
    label = label or options[0]
    features = columns.chosen_features(data, {"x": x, "y": y}, _PREFERRED.get(data.name, ()), label)

    values = columns.values_of(data, features)
    indices, names = columns.classes_of(data.content[label])
    complete = np.isfinite(values).all(axis=1) & (indices >= 0)
    rows, true = values[complete], indices[complete]
    for name, size in zip(names, np.bincount(true, minlength=len(names)), strict=True):
        if size < 2:
            raise ValueError(
                f"Each class needs two or more complete rows, and '{shortened(name, 40)}' in "
                f"column '{shortened(label, 40)}' has {size}."
            )
    classifier = BayesClassifier.fit(rows, true)

    n_left_out = len(values) - len(rows)
    notes = columns.row_notes(len(rows), n_left_out, "a value is missing")
    notes += columns.column_notes(data)
    notes += [
        f"The rows of {shortened(names[index], 30)} lie on a line, so a ridge of "
        f"{number(ridge[0])} and {number(ridge[1])} was added to its two variances."
        for index, ridge in classifier.ridges.items()
    ]
    low, high = rows.min(axis=0), rows.max(axis=0)
    margin = np.where(high > low, 0.12 * (high - low), np.maximum(1, 0.1 * np.abs(high)))
    window = Window(*np.column_stack([low - margin, high + margin]).ravel().tolist())
    drawn = columns.rows_to_draw(len(rows))
    return FittedClasses(
        features, label, names, classifier, rows, true, drawn, window, n_left_out, notes
    )


def training_confusion(
    data: Dataset, x: str, y: str, label: str, priors: tuple[float, ...]
) -> Ints:
    fit = data.derived(fitted_classes, x, y, label)
    decided = fit.classifier.with_priors(priors).predict(fit.rows)
    return confusion_counts(fit.true, decided, len(fit.names))
