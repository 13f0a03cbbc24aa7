"""Reading a table's cells as labels and as counts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.unusable_rows import rows_named
from chanviz.engine.params import ParameterError, as_text
from chanviz.figures.text import shortened
from chanviz.files.tables.reading import MOST_UNREAD
from chanviz.lessons.shared.histograms import MOST_BINS, MOST_COUNT
from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.reprs import counted

# Answers that have an order of their own.
_SCALES = [
    "strongly disagree, disagree, somewhat disagree, neutral, neither agree nor disagree, "
    "somewhat agree, agree, strongly agree",
    "very dissatisfied, dissatisfied, somewhat dissatisfied, neutral, "
    "neither satisfied nor dissatisfied, somewhat satisfied, satisfied, very satisfied",
    "never, rarely, seldom, sometimes, often, usually, always",
    "very poor, poor, fair, average, good, very good, excellent",
    "very low, low, medium, moderate, high, very high",
]


def quoted(name: str) -> str:
    return f"'{shortened(name, 30)}'"


def labels_in(data: Dataset, column: str, keeps_order: bool) -> tuple[Ints, list[str]]:
    """Each row's label as an index, -1 if it has none, and the labels; by default row numbers.

    Unless they keep the table's order, they are read as answers are.
    """
    if not column:
        rows = data.content.index
        return np.arange(len(rows)), [f"row {index + 1}" for index in rows]
    if not keeps_order:
        return answers_in(data.content[column])[:2]
    indices, values = data.content[column].factorize()
    return indices, [as_text(value) for value in values]


def answers_in(cells: Any) -> tuple[Ints, list[str], list[str]]:
    """Each cell's answer as an index, -1 if it has none; the answers in order; and notes.

    Words that differ only in capitals or spaces are one answer, in its commonest spelling. Single
    letters and pairs are codes, such as the genotypes Aa and aa, and stay apart. The steps of a
    usual scale come first, in its order; other answers are sorted.
    """
    indices, spellings = columns.classes_of(cells)
    uses = np.bincount(indices[indices >= 0], minlength=len(spellings))
    alike: dict[str, list[int]] = {}
    for index, spelling in enumerate(spellings):
        alike.setdefault(_answer_key(spelling), []).append(index)
    scale = max((each.split(", ") for each in _SCALES), key=lambda own: len(alike.keys() & own))
    ranks = {key: rank for rank, key in enumerate(scale)} if len(alike.keys() & scale) > 2 else {}
    answers = sorted(
        (ranks.get(key, len(ranks)), max(own, key=lambda index: uses[index]), own)
        for key, own in alike.items()
    )
    merged = np.full(len(spellings) + 1, -1)  # the last is for cells without an answer
    for answer, (*_, own) in enumerate(answers):
        merged[own] = answer
    names = [spellings[commonest] for _, commonest, _ in answers]
    joined = [" = ".join(quoted(spellings[i]) for i in own) for own in alike.values() if own[1:]]
    notes = [f"Counted together: {shortened('; '.join(joined), 120)}."] if joined else []
    return merged[indices], names, notes


def _answer_key(spelling: str) -> str:
    is_code = len(spelling) < 3 and spelling.lower() != "no"
    return spelling if is_code else " ".join(spelling.casefold().split())


def with_few_bins(counts: Floats, names: Sequence[str]) -> tuple[Floats, Sequence[str], list[str]]:
    """`counts` is [histogram, bin]. The emptiest bins are pooled if a lesson cannot show all."""
    n_bins = len(names)
    if n_bins < 2:
        raise ValueError(f"A histogram needs two or more bins, and this table gives {n_bins}.")
    notes = []
    if n_bins > MOST_BINS:
        is_other = np.array([name.lower() == "other" for name in names])
        fullest = np.lexsort([-counts.sum(axis=0), is_other])
        kept, pooled = np.sort(fullest[: MOST_BINS - 1]), fullest[MOST_BINS - 1 :]
        counts = np.column_stack([counts[:, kept], counts[:, pooled].sum(axis=1)])
        names = (*(names[index] for index in kept), "other")
        emptiest = f"the emptiest {len(pooled):,} of {n_bins:,}"
        notes.append(f"{MOST_BINS} bins fit, so {emptiest} are one, 'other'.")
    if counts.max() > MOST_COUNT:
        raise ValueError(f"A bin can hold at most {MOST_COUNT:,} counts, and one holds more.")
    return counts, names, notes


def rows_above(data: Dataset) -> int:
    """1 if a first row of totals is left out, else 0."""
    return int(data.content.index[0])


def summed(cells: Floats, bins: Ints, used: Bools) -> Floats:
    return np.bincount(bins[used], cells[used], bins.max(initial=-1) + 1).astype(float)


def counts_in(
    data: Dataset, names: Sequence[str], used: Bools, wanted: Mapping[str, str]
) -> tuple[Floats, list[str]]:
    """The columns' cells, which in the rows `used` must be counts, and a note of empty ones.

    A wrong column is the fault of the parameter that `wanted` it. If none did, it was the likeliest
    one, so the table does not have this form.
    """
    cells, n_above = columns.values_of(data, names), rows_above(data)
    is_empty = np.isnan(cells) & used[:, None]
    _require_empty(data, [(row + n_above, names[at]) for row, at in np.argwhere(is_empty)])
    cells = np.where(np.isnan(cells) | ~used[:, None], 0, cells)
    for name, column in zip(names, cells.T, strict=True):
        is_wrong = (column < 0) | (column > MOST_COUNT) | (column != np.floor(column))
        if is_wrong.any():
            raise ParameterError(
                next((key for key, own in wanted.items() if own == name), "form"),
                f"Counts must be whole numbers from 0 to {MOST_COUNT:,}, and column "
                f"{quoted(name)} holds {as_text(column[is_wrong][0])} "
                f"({rows_named(is_wrong, n_above)}).",
            )
    if not is_empty.any():
        return cells, []
    empty = counted(int(is_empty.sum()), "empty cell")
    return cells, [f"{empty} counted as 0 ({rows_named(np.any(is_empty, axis=1), n_above)})."]


def _require_empty(data: Dataset, places: Sequence[tuple[int, str]]) -> None:
    """A cell such as "<5" has no number either, but it is no 0."""
    unread = {(row, name): text for row, name, text in data.content.attrs.get("unread", ())}
    if len(unread) < MOST_UNREAD:  # then the reader has listed them all
        places = [place for place in places if place in unread]
    for row, name in places:
        text = quoted(unread[row, name]) if (row, name) in unread else "no number"
        raise ValueError(
            f"Column {quoted(name)} holds {text} (row {row + 1}), where a count is needed. "
            "Write a whole number there, or delete that bin."
        )
