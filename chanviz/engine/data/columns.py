"""Choosing columns of a table, and taking their complete rows."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import ParameterError, as_text
from chanviz.figures.text import shortened
from chanviz.files.tables.numbers import is_number
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.reprs import counted

MOST_CLASSES = 6
MOST_ROWS_DRAWN = 2_000

_NUMBERING_WORDS = {
    *("#", "no", "nr", "number", "index", "key", "code", "serial", "unnamed", "row"),
    *("record", "case", "sample", "specimen", "subject", "participant", "patient", "student"),
}


def numeric_columns(data: Dataset) -> list[str]:
    table = data.content
    return [
        name for name in table.columns if table[name].dtype.kind in "iuf" and table[name].count()
    ]


def id_columns(data: Dataset) -> list[str]:
    """Columns of whole numbers that count the rows, in any order, or whose names call them ids."""
    return [name for name in data.derived(numeric_columns) if _is_id(data.content[name].dropna())]


def _is_id(column: Any) -> bool:
    if (column.head(1000) % 1 != 0).any():
        return False
    words = set(re.findall(r"[a-z]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name).lower()))
    if words & {"id", "uid"}:
        return True
    is_gapless = len(column) > 2 and float(column.max()) - float(column.min()) == len(column) - 1
    is_numbering = bool(words) and words <= _NUMBERING_WORDS
    return (is_gapless or is_numbering) and column.is_unique


def feature_columns(data: Dataset) -> list[str]:
    """The columns of numbers that are measurements."""
    return [name for name in data.derived(numeric_columns) if name not in data.derived(id_columns)]


def class_columns(data: Dataset, most: int = MOST_CLASSES) -> list[str]:
    """Columns with 2 to `most` distinct values, those of text first."""
    table = data.content
    few = [name for name in table.columns if table[name].head(100).nunique() <= most]
    classes = [name for name in few if 2 <= table[name].nunique() <= most]
    numeric = data.derived(numeric_columns)
    return [name for name in classes if name not in numeric] + [
        n for n in classes[::-1] if n in numeric
    ]


def chosen_features(
    data: Dataset, asked: Mapping[str, str], preferred: Sequence[str], *avoided: str
) -> list[str]:
    """A numeric column for each parameter in `asked`; those left empty get a likely one."""
    numeric = data.derived(numeric_columns)
    named = [name for name in asked.values() if name]  # one column may serve twice
    if len(numeric) < len(asked) - len(named) + len(set(named)):
        raise ValueError(
            f"This needs {counted(len(asked), 'column')} of numbers, and the table has "
            f"{len(numeric)}." + _stray_text(data)
        )
    for parameter, name in asked.items():
        require_column(parameter, name, numeric, "a column of numbers")
    unlikely = {*avoided, *data.derived(id_columns)}
    candidates = dict.fromkeys([*preferred, *sorted(numeric, key=lambda name: name in unlikely)])
    spare = (name for name in candidates if name in numeric and name not in asked.values())
    return [name or next(spare) for name in asked.values()]


def require_column(parameter: str, name: str, options: Sequence[str], kind: str) -> None:
    if name and name not in options:
        listed = shortened(", ".join(options), 300)
        raise ParameterError(
            parameter, f"{parameter} must be {kind} ({listed}); got {shortened(name, 60)}."
        )


def _stray_text(data: Dataset) -> str:
    """Names a cell that keeps a column of mostly numbers from being one."""
    for name in data.content:
        cells = data.content[name].dropna()
        if (
            name not in data.derived(numeric_columns)
            and len(cells)
            and cells.head(50).map(is_number).mean() > 0.5
        ):
            stray = next((cell for cell in cells if not is_number(cell)), None)
            cause = (
                f"holds '{shortened(stray, 30)}'" if stray else "mixes decimal points and commas"
            )
            return f" Column '{shortened(name, 40)}' {cause}, so it was read as text."
    return ""


def values_of(data: Dataset, names: Sequence[str]) -> Floats:
    return np.column_stack([data.content[name].to_numpy(dtype=float) for name in names])


def classes_of(column: Any) -> tuple[Ints, list[str]]:
    """Each row's class index, -1 if it has none, and the classes' names in sorted order."""
    indices, values = column.factorize(sort=True)
    return indices, [as_text(value) for value in values]


def rows_to_draw(n_rows: int) -> Ints:
    """All rows, or a fixed random choice of MOST_ROWS_DRAWN."""
    if n_rows <= MOST_ROWS_DRAWN:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, MOST_ROWS_DRAWN, replace=False))


def drawing_notes(n_used: int) -> list[str]:
    if n_used <= MOST_ROWS_DRAWN:
        return []
    return [f"All {n_used:,} rows count; a random {MOST_ROWS_DRAWN:,} are drawn."]
