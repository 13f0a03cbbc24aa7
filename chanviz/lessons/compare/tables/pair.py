"""Two histograms from a table in any of its forms."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from chanviz.engine.data import columns
from chanviz.engine.data.choice import ColumnChoice
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes, validated
from chanviz.lessons.compare.params import Pair, Params
from chanviz.lessons.compare.tables import choices, counts, observations
from chanviz.lessons.compare.tables.choices import CHOICES
from chanviz.lessons.shared.tallies import forms
from chanviz.lessons.shared.tallies.cells import labels_in, with_few_bins
from chanviz.lessons.shared.tallies.forms import FORMS, Form
from chanviz.lessons.shared.tallies.totals import Inner, without_totals

_READERS = {
    "grouped": observations.from_groups,
    "side-by-side": observations.from_two_columns,
    "answers": observations.from_answers,
    "count-columns": counts.from_columns,
    "count-rows": counts.from_rows,
    "count-list": counts.from_list,
}
_GROUPS = ("group_a", "group_b")
_MOST_OFFERED = 1000  # groups in a menu
_RESETS = {  # a name that was typed for one column or group does not pass to another
    "form": (*CHOICES, "names", "groups"),
    "column": ("names",),
    "by": (*_GROUPS, "groups"),
    **dict.fromkeys((*_GROUPS, "column_a", "column_b"), ("groups",)),
}


def pair_from(data: Dataset, params: Params) -> Pair:
    # Without the other parameters, so that no change of those reads the table again.
    asked = validated(Params, params.model_dump(include={*CHOICES, "n_bins"}))
    return data.derived(_table_pair, _form_of(data, params), asked)


def _form_of(data: Dataset, params: Params) -> Form:
    """The form that is asked for, or that the chosen columns imply, or else the likely one."""
    if params.form != "auto":
        return params.form
    if params.count_column:
        return "count-list"
    if params.column_a or params.column_b:
        holds_counts = _likely_form(data) in ("count-columns", "count-rows")
        return "count-columns" if holds_counts else "side-by-side"
    if params.by or params.group_a or params.group_b:
        return "grouped"
    if params.column:
        return "answers" if _likely_form(data) == "answers" else "grouped"
    return _likely_form(data)


def _likely_form(data: Dataset) -> Form:
    return data.derived(_inner, "count-columns").data.derived(forms.likely_form)


def _inner(data: Dataset, form: Form) -> Inner:
    """Observations have no totals, and a column of sums can be a list's counts."""
    if form in ("grouped", "side-by-side", "answers"):
        return Inner(data)
    return without_totals(data, rows_only=form == "count-list")


def from_selection(data: Dataset, selected: Sequence[str]) -> Changes:
    """The parameters that compare these columns, in the form that they are likely in."""
    if len(selected) == 1:
        return {"column": selected[0]}
    part = replace(data, content=data.content[list(selected)])
    pair = pair_from(part, validated(Params, {}))
    if pair.chosen["form"] != "count-rows":
        return pair.chosen
    by = pair.chosen.get("by", "")
    whole = pair_from(data, validated(Params, {"form": "count-rows", "by": by}))
    if set(whole.bin_names) != set(pair.bin_names):
        raise ValueError(
            "With counts in rows, every column of counts is a bin. To compare fewer bins, paste "
            "only their columns, or delete the others from the file."
        )
    return whole.chosen


def column_menus(params: Params, data: Dataset, in_use: Mapping[str, str]) -> list[ColumnChoice]:
    """The table's form, then the columns and groups that this form uses."""
    form, by = _form_of(data, params), in_use.get("by", params.by)
    data = data.derived(_inner, form).data
    numeric, every = data.derived(columns.numeric_columns), list(data.content)
    countable = data.derived(choices.countable_columns)
    groupings = data.derived(choices.grouping_columns)
    options = {
        "grouped": {"column": countable, "by": groupings},
        "side-by-side": {"column_a": countable, "column_b": countable},
        "answers": {"column": every},
        "count-columns": {"column_a": numeric, "column_b": numeric, "column": every},
        "count-rows": {"by": every},
        "count-list": {"count_column": numeric, "column": every, "by": groupings},
    }[form]
    if form == "count-rows" and len(data.content) == 1:
        options = {}
    elif by in options.get("by", ()) or (form == "count-rows" and not by):
        groups = data.derived(labels_in, by, form != "grouped")[1]
        options |= dict.fromkeys(_GROUPS, groups[:_MOST_OFFERED])
    return [
        ColumnChoice(
            name="form", options=list(FORMS), titles=FORMS, resets=_RESETS["form"], current=form
        ),
        *(
            ColumnChoice(name=name, options=own, resets=_RESETS.get(name, ()))
            for name, own in options.items()
        ),
    ]


def _table_pair(data: Dataset, form: Form, asked: Params) -> Pair:
    inner = data.derived(_inner, form)
    pair = _READERS[form](inner.data, asked)
    few, bin_names, pooled = with_few_bins(pair.counts, pair.bin_names)
    chosen, (account, *notes) = pair.chosen, (*pair.notes, *pooled)
    if "by" in chosen:
        a, b = chosen["group_a"], chosen["group_b"]
    else:
        a, b = chosen.get("column_a", "observed"), chosen.get("column_b") or "even"
    if a == b:
        notes.append("A and B are the same data, so they are no independent samples.")
    named = [column for name, column in chosen.items() if column and name not in _GROUPS]
    return replace(
        pair,
        counts=few,
        bin_names=bin_names,
        names=(a, b),
        chosen={"form": form, **chosen},
        columns=tuple(dict.fromkeys([*named, *pair.columns, *inner.columns])),
        notes=(f"Read as {FORMS[form].lower()}: {account}.", *inner.notes, *notes),
    )
