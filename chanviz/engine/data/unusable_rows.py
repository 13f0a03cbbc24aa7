"""Finding the rows of a table that a lesson cannot use, and telling the viewer which they are."""

from collections.abc import Mapping, Sequence

import numpy as np

from chanviz.figures.text import number, shortened
from chanviz.maths.arrays import Bools, Floats
from chanviz.maths.reprs import counted

Causes = Mapping[str, Bools]  # for each reason in words, the rows that it applies to

_MOST_NAMED = 3
_FAR = 100  # in ranges of a column's middle values
# Beside a value this many times the others, their variance is lost in rounding.
_ABSURD = 1e8


def rows_named(rows: Bools, n_above: int = 0) -> str:
    """Such as "rows 2, 5, 9, …". Row 1 is below the header, and `n_above` precede `rows`."""
    found = np.flatnonzero(rows) + n_above
    listed = ", ".join(str(index + 1) for index in found[:_MOST_NAMED])
    if len(found) == 1:
        return f"row {listed}"
    return f"rows {listed}, …" if len(found) > _MOST_NAMED else f"rows {listed}"


def not_finite(values: Floats) -> dict[str, Bools]:
    """The causes for leaving out rows of `values` [n_rows, n_columns]."""
    return {
        "a value is missing": np.any(np.isnan(values), axis=1),
        "a value is infinite": np.any(np.isinf(values), axis=1),
    }


def not_measured(values: Floats) -> dict[str, Bools]:
    """As `not_finite`, and also values such as 1e38 that programs write for "no data"."""
    is_absurd = np.any([_is_absurd(column) for column in values.T], axis=0)
    return not_finite(values) | {"a value is absurdly far from the rest": is_absurd}


def too_large(values: Floats) -> dict[str, Bools]:
    """Beyond what an axis can show."""
    return {"a value is too large": np.any(np.abs(values) >= 1e29, axis=1)}


def usable_rows(causes: Causes, noun: str = "row", n_above: int = 0) -> tuple[Bools, list[str]]:
    """The rows to which no cause applies, and a note that counts and names the others."""
    usable, reasons = np.ones_like(next(iter(causes.values()))), []
    for cause, rows in causes.items():
        if (rows & usable).any():
            reasons.append(f"{cause} ({rows_named(rows & usable, n_above)})")
        usable &= ~rows
    if not reasons:
        return usable, []
    return usable, [f"{counted(int((~usable).sum()), noun)} left out: {'; '.join(reasons)}."]


def outlier_notes(values: Floats, usable: Bools, names: Sequence[str]) -> list[str]:
    """Names values such as -9999, which may be true but can decide the whole result."""
    notes = []
    for name, column in zip(names, values.T, strict=True):
        is_far = _is_far(np.where(usable, column, np.nan))
        if is_far.any():
            notes.append(
                f"'{shortened(name, 30)}' holds {number(column[is_far][0])}, far from its other "
                f"values ({rows_named(is_far)}). It is used; if it means no data, clear it."
            )
    return notes


def _is_absurd(column: Floats) -> Bools:
    sizes = np.abs(column)
    usual = _without_extremes(sizes[sizes > 0])
    return sizes > (_ABSURD * max(1.0, float(usual[-1])) if len(usual) else np.inf)


def _is_far(column: Floats) -> Bools:
    usual = _without_extremes(column)
    if len(usual) < 2:
        return np.zeros(len(column), dtype=bool)
    low, high = float(usual[0]), float(usual[-1])
    reach = _FAR * (high - low)
    return (column < low - reach) | (column > high + reach)


def _without_extremes(values: Floats) -> Floats:
    """The distinct finite values in order, less a tenth at each end, and at least one."""
    distinct = np.unique(values[np.isfinite(values)])
    n_outer = max(1, len(distinct) // 10)
    return distinct[n_outer:-n_outer]
