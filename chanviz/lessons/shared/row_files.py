"""A file with a result for every row of a table, in the table's order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.unusable_rows import Causes
from chanviz.engine.names import named
from chanviz.files.export import csv_from_columns


def naming_columns(data: Dataset) -> list[str]:
    """The columns that tell rows apart: ids, and text that is different in nearly every row."""
    table, numeric = data.content, data.derived(columns.numeric_columns)
    return [
        name
        for name in table.columns
        if name in data.derived(columns.id_columns)
        or (name not in numeric and 2 * table[name].nunique() > len(table))
    ]


def left_out_because(causes: Causes) -> NDArray[Any]:
    """For each row the first cause that applies to it, or an empty text."""
    return np.array([*causes, ""], dtype=object)[
        np.argmax([*causes.values(), np.ones_like(next(iter(causes.values())))], axis=0)
    ]


def rows_csv(data: Dataset, results: Sequence[tuple[str, NDArray[Any]]]) -> bytes:
    """Each row's number, from 1 below the header, and its ids; then the headed `results`."""
    ids = data.derived(naming_columns)
    headings = named(ids, [*ids, "row", *(heading for heading, _ in results)])
    own = [data.content[name].to_numpy() for name in ids]
    cells = [np.arange(1, len(data.content) + 1), *own, *(values for _, values in results)]
    header = [headings[len(ids)], *ids, *headings[len(ids) + 1 :]]
    return csv_from_columns(header, cells)
