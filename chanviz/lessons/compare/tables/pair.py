"""Two histograms from a table in any of its forms."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes, validated
from chanviz.lessons.compare.params import Pair, Params
from chanviz.lessons.compare.tables import forms
from chanviz.lessons.compare.tables.choices import (
    Asked,
    countable_columns,
    grouping_columns,
    labels_in,
)
from chanviz.lessons.compare.tables.counts import from_columns, from_list, from_rows
from chanviz.lessons.compare.tables.forms import FORMS, Form
from chanviz.lessons.compare.tables.observations import from_groups, from_two_columns
from chanviz.lessons.shared.histograms import MOST_BINS, MOST_COUNT

NO_COLUMNS = {"form": "auto", **Asked()._asdict()}

_MOST_OFFERED = 1000  # groups in a menu


def pair_from(data: Dataset, params: Params) -> Pair:
    asked = Asked(*(getattr(params, name) for name in Asked._fields))
    return data.derived(_table_pair, form_of(data, params), asked, params.n_bins)


def form_of(data: Dataset, params: Params) -> Form:
    """The form that is asked for, or that the chosen columns imply, or else the likely one."""
    if params.form != "auto":
        return params.form
    if params.count_column:
        return "count-list"
    if params.column_a or params.column_b:
        holds_counts = data.derived(forms.likely_form) in ("count-columns", "count-rows")
        return "count-columns" if holds_counts else "side-by-side"
    if params.column or params.by or params.group_a or params.group_b:
        return "grouped"
    return data.derived(forms.likely_form)


def choices_among(data: Dataset, picked: Sequence[str]) -> Changes:
    """The parameters that compare these columns, in the form that they are likely in."""
    if len(picked) == 1:
        return {"column": picked[0]}
    return pair_from(
        replace(data, content=data.content[list(picked)]), validated(Params, {})
    ).chosen


def options_in(data: Dataset, form: Form, by: str) -> dict[str, list[str]]:
    """What each parameter that this form uses may be. The groups are those of the column `by`."""
    numeric, every = data.derived(columns.numeric_columns), list(data.content)
    countable, groupings = data.derived(countable_columns), data.derived(grouping_columns)
    if form == "side-by-side":
        return {"column_a": countable, "column_b": countable}
    if form == "count-columns":
        return {"column_a": numeric, "column_b": numeric, "column": every}
    if form == "count-rows":
        options = {"by": every}
    elif form == "count-list":
        options = {"count_column": numeric, "column": every, "by": groupings}
    else:
        options = {"column": countable, "by": groupings}
    if by in options["by"] or (form == "count-rows" and not by):
        groups = data.derived(labels_in, by, form != "grouped")[1][:_MOST_OFFERED]
        options |= {"group_a": groups, "group_b": groups}
    return options


def _table_pair(data: Dataset, form: Form, asked: Asked, n_bins: int) -> Pair:
    if form == "grouped":
        pair, account = from_groups(data, asked, n_bins)
    elif form == "side-by-side":
        pair, account = from_two_columns(data, asked, n_bins)
    elif form == "count-columns":
        pair, account = from_columns(data, asked)
    elif form == "count-rows":
        pair, account = from_rows(data, asked)
    else:
        pair, account = from_list(data, asked)
    pair = _with_few_bins(pair)
    if pair.counts.max() > MOST_COUNT:
        raise ValueError(f"A bin can hold at most {MOST_COUNT:,} counts, and one holds more.")
    notes = [f"Read as {FORMS[form].lower()}: {account}.", *pair.notes]
    if pair.names[0] == pair.names[1]:
        notes.append("A and B are the same data, so they are no independent samples.")
    return replace(
        pair,
        names=(f"A: {pair.names[0]}", f"B: {pair.names[1]}"),
        chosen={"form": form, **pair.chosen},
        notes=tuple(notes),
    )


def _with_few_bins(pair: Pair) -> Pair:
    """The emptiest bins are pooled if there are more than the lesson can show."""
    n_bins = pair.counts.shape[1]
    if n_bins < 2:
        raise ValueError(f"A histogram needs two or more bins, and this table gives {n_bins}.")
    if n_bins <= MOST_BINS:
        return pair
    fullest = np.argsort(-pair.counts.sum(axis=0), kind="stable")
    kept, pooled = np.sort(fullest[: MOST_BINS - 1]), fullest[MOST_BINS - 1 :]
    note = f"{MOST_BINS} bins fit, so the emptiest {len(pooled):,} of {n_bins:,} are one, 'other'."
    return replace(
        pair,
        counts=np.column_stack([pair.counts[:, kept], pair.counts[:, pooled].sum(axis=1)]),
        bin_names=(*(pair.bin_names[index] for index in kept), "other"),
        notes=(*pair.notes, note),
    )
