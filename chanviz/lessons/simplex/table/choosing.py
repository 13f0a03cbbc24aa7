"""Which columns of a table are the corners, the groups and the rows' names."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.choice import Chosen, ColumnChoice
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes, ParameterError, split_names
from chanviz.figures.text import shortened
from chanviz.figures.theme import TWELVE_COLOURS
from chanviz.lessons.simplex.params import NO_COLUMN, PARTS, Params
from chanviz.maths.arrays import Bools, Floats
from chanviz.maths.constant_sum import constant_sum

Corners = tuple[tuple[str, ...], ...]  # for each corner, the columns that are added up there

ROUNDING = 1e-6  # of a row's largest part; enough for sums in single precision

_PREFERRED = {
    "iris": ("sepal_width_cm", "petal_length_cm", "petal_width_cm"),
    "wine": ("malic_acid", "flavanoids", "color_intensity"),
}


def corners_of(data: Dataset, params: Params) -> Corners:
    """A corner that is left empty gets the likeliest column that is in no other."""
    numeric = data.derived(columns.numeric_columns)
    asked, taken = [_as_columns(getattr(params, part), numeric) for part in PARTS], set()
    for part, names in zip(PARTS, asked, strict=True):
        for name in names:
            columns.require_column(part, name, numeric, "a column of numbers")
            if name in taken:
                raise ParameterError(part, f"Column '{shortened(name, 40)}' cannot be two corners.")
            taken.add(name)
    spare = [name for name in data.derived(_likely_parts) if name not in taken]
    if len(spare) < asked.count(()):
        columns.chosen_features(data, dict.fromkeys(PARTS, ""), ())  # it explains a narrow table
        ids = [f"'{shortened(name, 40)}'" for name in data.derived(columns.id_columns)]
        cause = f" Taken for row numbers: {', '.join(ids)}. Tick what is a part." if ids else ""
        raise ValueError(f"Each of the three corners needs a column of its own.{cause}")
    return tuple(names or (spare.pop(0),) for names in asked)


def _as_columns(text: str, numeric: Sequence[str]) -> tuple[str, ...]:
    """A single column need not be quoted, even if its name holds a comma."""
    return (text,) if text in numeric else tuple(dict.fromkeys(split_names(text)))


def whole_columns(data: Dataset) -> list[str]:
    """The columns that sum to a constant, if any do."""
    names, sample = _unsigned_features(data), data.derived(_sample)
    return [names[index] for index in constant_sum(sample[names].to_numpy(dtype=float))]


def _likely_parts(data: Dataset) -> list[str]:
    """First the three largest parts of a constant sum, in the table's order."""
    whole = data.derived(whole_columns)
    by_size = sorted(whole, key=lambda name: -data.derived(_sample)[name].median())
    largest = [name for name in whole if name in by_size[:3]]
    others = [*_unsigned_features(data), *data.derived(columns.feature_columns)]
    return list(dict.fromkeys([*_PREFERRED.get(data.name, ()), *largest, *by_size, *others]))


def _sample(data: Dataset) -> Any:
    """Enough rows to choose columns by."""
    return data.content.iloc[columns.rows_to_draw(len(data.content))]


def _unsigned_features(data: Dataset) -> list[str]:
    names = data.derived(columns.feature_columns)
    cells = data.derived(_sample)[names].to_numpy(dtype=float).T
    signed = (are_many(column < -ROUNDING, column) for column in cells)
    return [name for name, is_signed in zip(names, signed, strict=True) if not is_signed]


def are_many(is_negative: Bools, column: Floats) -> bool:
    """Whether so many values are negative that the column is no part of a whole."""
    return bool(3 * is_negative.sum() > (~np.isnan(column)).sum())


def group_column(data: Dataset, asked: str) -> str:
    """By default the first column of text whose values repeat."""
    options = _group_options(data)
    kind = f"a column with 2 to {len(TWELVE_COLOURS)} values"
    columns.require_column("group", asked, options, kind)
    likely = (
        name for name in _texts(data) if name in options and not _tells_rows_apart(data, name)
    )
    return asked or next(likely, NO_COLUMN)


def name_column(data: Dataset, asked: str, corners: Corners) -> str:
    """By default a column that tells the rows apart, where a table usually has one.

    Names further right are often people's, which a bundle or a script would then hand on.
    """
    table, texts = list(data.content), _texts(data)
    columns.require_column("row_names", asked, [NO_COLUMN, *table], "a column")
    parts = [name for corner in corners for name in corner]
    leading = table[: min(map(table.index, parts))]
    usual = [*(n for n in texts if n in leading), *texts[:1], *data.derived(columns.id_columns)]
    likely = (name for name in usual if name not in parts and _tells_rows_apart(data, name))
    return asked or next(likely, NO_COLUMN)


def _texts(data: Dataset) -> list[str]:
    numeric = set(data.derived(columns.numeric_columns))
    return [name for name in data.content if name not in numeric]


def _tells_rows_apart(data: Dataset, name: str) -> bool:
    cells = data.derived(_sample)[name]
    return bool(2 * cells.nunique() > len(cells))


def _group_options(data: Dataset) -> list[str]:
    return [NO_COLUMN, *data.derived(columns.class_columns, len(TWELVE_COLOURS))]


def column_choices(params: Params, data: Dataset, in_use: Chosen) -> list[ColumnChoice]:
    numeric, titles = data.derived(columns.numeric_columns), {NO_COLUMN: "None"}
    corners = {
        part: in_use.get(part) or _as_columns(getattr(params, part), numeric) for part in PARTS
    }

    def moved_to(part: str, ticked: tuple[str, ...]) -> Changes:
        """A column leaves the corner that had it. If no part is left for it, the two swap."""
        moved = {p: tuple(n for n in names if n not in ticked) for p, names in corners.items()}
        moved[part] = ticked
        emptied = [p for p in PARTS if corners[p] and not moved[p]]
        likely = data.derived(whole_columns) or data.derived(_likely_parts)
        spare = set(likely).difference(*moved.values())
        if len(emptied) == 1 and not spare and corners[part]:
            return {**moved, part: corners[emptied[0]], emptied[0]: corners[part]}
        return moved

    parts = [
        ColumnChoice(
            name=part,
            options=numeric,
            resets=["zoom"],
            current=corners[part],
            several=True,
            also=partial(moved_to, part),
        )
        for part in PARTS
    ]
    return [
        *parts,
        ColumnChoice(name="group", options=_group_options(data), titles=titles),
        ColumnChoice(name="row_names", options=[NO_COLUMN, *data.content], titles=titles),
    ]


def from_selection(data: Dataset, selected: Sequence[str]) -> Changes:
    """Columns of numbers fill the corners in turn. Others group the rows, or else name them."""
    numeric, ids = data.derived(columns.numeric_columns), data.derived(columns.id_columns)
    parts = [name for name in selected if name in numeric]
    if len(parts) > 3:
        parts = [name for name in parts if name not in ids]
    changes: dict[str, str | tuple[str]] = {p: (n,) for p, n in zip(PARTS, parts, strict=False)}
    for name in selected:
        if name not in parts[:3]:
            can_group = name in _group_options(data) and not _tells_rows_apart(data, name)
            role = "group" if can_group and "group" not in changes else "row_names"
            if role in changes or (role == "row_names" and name in parts):
                raise ValueError(
                    f"Select three parts, a group and a name; '{shortened(name, 40)}' is one too "
                    "many. To add parts together, tick them in a corner’s list."
                )
            changes[role] = name
    return changes
