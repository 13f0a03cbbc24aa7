"""The forms in which a table can hold histograms, and which form a table is likely in."""

import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.lessons.shared.histograms import MOST_BINS

Form = Literal["grouped", "side-by-side", "answers", "count-columns", "count-rows", "count-list"]

FORMS = {
    "grouped": "Observations in groups",
    "side-by-side": "Observations side by side",
    "answers": "One column of answers",
    "count-columns": "Counts in columns",
    "count-rows": "Counts in rows",
    "count-list": "Counts in a list",
}

# Words in a heading that say what its column holds.
_COUNTS = {"count", "counts", "n", "freq", "frequency", "frequencies"}
_SHARES = {"percent", "percentage", "pct", "share", "proportion"}
_BINS = {"bin", "bins", "category", "value", "level", "answer", "outcome"}
_GROUPS = {"group", "treatment", "condition", "arm", "histogram"}
_FIRST, _SECOND = {"a", "before", "pre"}, {"b", "after", "post"}
_INDIVIDUALS = {"id", "subject", "participant", "patient", "person", "student", "trial"}

_LEAST_SAMPLE = 8  # fewer rows are hardly a sample
_MOST_COUNT_ROWS = 100


def few_valued_columns(data: Dataset) -> dict[str, int]:
    """The number of distinct values of each column that has few enough to be bins or groups."""
    table = data.content
    few = [name for name in table if table[name].head(200).nunique() <= MOST_BINS]
    return {name: n for name in few if 2 <= (n := table[name].nunique()) <= MOST_BINS}


def whole_columns(data: Dataset) -> list[str]:
    """The columns that could hold counts."""

    def is_whole(cells: Any) -> bool:
        values = cells.dropna().to_numpy(dtype=float)
        return bool((np.isfinite(values) & (values >= 0) & (values == np.floor(values))).all())

    return [name for name in data.derived(columns.numeric_columns) if is_whole(data.content[name])]


def count_candidates(data: Dataset, names: str) -> list[str]:
    """The columns of numbers besides the one of `names`, the likeliest to hold counts first."""
    numeric, whole = data.derived(columns.numeric_columns), data.derived(whole_columns)
    others = [name for name in numeric if name != names]
    return sorted(others, key=lambda name: (names_shares(name), name not in whole))


def answer_columns(data: Dataset) -> list[str]:
    """The columns in which a few values recur, those of words first; then, other words."""
    table, numeric = data.content, data.derived(columns.numeric_columns)
    n_values = data.derived(few_valued_columns)
    few = [name for name, n in n_values.items() if n < table[name].count()]
    texts = (name for name in table if name not in numeric)
    recurring = few or [n for n in texts if 1 < table[n].nunique() <= table[n].count() / 2]
    return sorted(recurring, key=lambda name: (names_individuals(name), name in numeric))


def naming_column(data: Dataset) -> str:
    """The column that names the rows: the first of text, or a first one that rises evenly."""
    table, numeric = data.content, data.derived(columns.numeric_columns)
    if texts := [name for name in table if name not in numeric and table[name].count()]:
        return str(texts[0])
    if len(numeric) < 2:
        return ""
    first = table[numeric[0]].to_numpy(dtype=float)
    steps = np.diff(first) if np.isfinite(first).all() else np.zeros(1)
    is_even = len(steps) > 0 and steps[0] > 0 and np.allclose(steps, steps[0], atol=0)
    # A few counts can rise evenly by chance.
    is_plain = len(steps) + len(numeric) >= 5 or (len(numeric) > 2 and (steps == 1).all())
    is_called_so = _says(numeric[0], _BINS | _GROUPS | _INDIVIDUALS) and table[numeric[0]].is_unique
    return numeric[0] if (is_even and is_plain) or is_called_so else ""


def listed_count(data: Dataset) -> str:
    """The column of whole numbers that is likeliest to hold a list's counts."""
    whole = data.derived(whole_columns)
    return next(filter(names_counts, whole), whole[-1] if whole else "")


def group_rank(data: Dataset, name: str) -> tuple[bool, bool, int]:
    """Lowest for the column of a list that is likeliest to name its groups and not its bins."""
    return not _says(name, _GROUPS), _says(name, _BINS), data.derived(few_valued_columns)[name]


def likely_form(data: Dataset) -> Form:
    table, names = data.content, data.derived(naming_column)
    has_names = bool(names) and table[names].dropna().is_unique
    filled = [name for name in table if table[name].count()]
    others = [name for name in filled if not (has_names and name == names)]
    if len(table) == 1 and len(data.derived(whole_columns)) > 1:
        return "count-rows"
    if _is_count_list(data, filled):
        return "count-list"
    if _are_counts(data, names if has_names else "", others):
        rows_are_groups = has_names and (
            _says(names, _GROUPS) or table[names].tolist() == ["A", "B"]
        )
        columns_are_bins = len(others) > 2 or any(_says(name, {"yes"}) for name in others)
        is_wide = len(table) == 2 and columns_are_bins and not (has_names and _says(names, _BINS))
        return "count-rows" if len(others) > 1 and (rows_are_groups or is_wide) else "count-columns"
    observed = {*data.derived(answer_columns), *data.derived(columns.numeric_columns)}
    row_numbers = {*filled[:1]} & {*data.derived(columns.id_columns)}
    if len(observed - row_numbers) < 2:
        return "answers"
    return "side-by-side" if _are_side_by_side(data, others) else "grouped"


def names_individuals(heading: str) -> bool:
    return _says(heading, _INDIVIDUALS) or heading.lower() == "name"


def names_counts(heading: str) -> bool:
    return _says(heading, _COUNTS)


def names_shares(heading: str) -> bool:
    return "%" in heading or _says(heading, _SHARES)


def _says(heading: str, words: set[str]) -> bool:
    return not words.isdisjoint(re.findall(r"[^\W\d_]+", heading.lower()))


def _is_count_list(data: Dataset, filled: Sequence[str]) -> bool:
    """Whether there is one row for each combination of a group and a bin."""
    table, count = data.content, data.derived(listed_count)
    keys = [name for name in filled if name != count and table[name].head(1000).duplicated().any()]
    if not count or len(keys) < 2 or any(map(names_individuals, keys)):
        return False
    if len(table) > MOST_BINS * _MOST_COUNT_ROWS or table.duplicated(keys).any():
        return len(filled) == 3 and count.lower() in _COUNTS
    is_full = np.prod([table[name].nunique() for name in keys], dtype=float) <= 1.5 * len(table)
    return _says(count, _COUNTS) or (len(filled) == 3 and bool(is_full))


def _are_counts(data: Dataset, names: str, others: Sequence[str]) -> bool:
    """Whether the columns `others` hold a count for each row. `names` may name the rows."""
    table, numeric = data.content, data.derived(columns.numeric_columns)
    whole = [name for name in others if name in data.derived(whole_columns)]
    is_called_so = _says(names, _BINS) or any(_says(name, _COUNTS) for name in whole)
    if not 2 <= len(table) <= _MOST_COUNT_ROWS or len(whole) < (1 if names else 2):
        return False
    if names_individuals(names) and not is_called_so:
        return False
    if any(name not in numeric and table[name].dropna().duplicated().any() for name in others):
        return False
    if is_called_so and (names or len(table) <= MOST_BINS):
        return True
    if any(name in numeric and name not in whole for name in others):
        return False
    if names and not (names in numeric and _says(names, {"column", "index"})):
        return names not in numeric or len(table) <= MOST_BINS
    counts = table[whole]
    if len(table) > MOST_BINS or counts.iloc[-1].isna().any():  # samples of unequal size
        return False
    if any(_says(name, _GROUPS) and counts[name].nunique() <= len(table) / 2 for name in whole):
        return False
    # A histogram has full and nearly empty bins; measurements are all of a similar size.
    return len(table) < _LEAST_SAMPLE or bool((counts.max() > 4 * counts.min() + 1).all())


def _are_side_by_side(data: Dataset, others: Sequence[str]) -> bool:
    """Whether the columns hold the same answers, or else numbers and no column of groups."""
    table, numeric = data.content, data.derived(columns.numeric_columns)
    n_values = data.derived(few_valued_columns)
    few = [name for name in others if name in n_values]
    if len(others) < 2:
        return False
    is_paired = _says(others[0], _FIRST) and _says(others[1], _SECOND) and len(others) == 2
    if is_paired and (set(others) <= set(numeric) or set(others) <= set(few) - set(numeric)):
        return True
    if few == others and sum(_says(name, _GROUPS) for name in few) != 1:
        first, *rest = (set(table[name].dropna().unique()) for name in few)
        if all(len(first & own) > len(first | own) / 2 for own in rest):
            return True
    most_groups = min(columns.MOST_CLASSES, len(table) / 2)
    has_groups = any(name not in numeric or n_values[name] <= most_groups for name in few)
    return not has_groups and sum(name in numeric for name in others) >= 2
