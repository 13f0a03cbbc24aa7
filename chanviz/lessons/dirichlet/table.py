"""The counts of a viewer's table: a column of answers, or names with their counts."""

from collections.abc import Sequence
from dataclasses import replace

from chanviz.engine.data import columns
from chanviz.engine.data.choice import Chosen, ColumnChoice, DataChoice
from chanviz.engine.data.datasets import MEASUREMENTS, Dataset
from chanviz.engine.params import Changes
from chanviz.lessons.dirichlet.params import Form, Params
from chanviz.lessons.shared.histograms import MOST_BINS
from chanviz.lessons.shared.tallies import forms, tally
from chanviz.lessons.shared.tallies.cells import quoted, with_few_bins
from chanviz.lessons.shared.tallies.tally import Tally
from chanviz.lessons.shared.tallies.totals import Inner, without_totals

_FORMS = {name: forms.FORMS[name] for name in ("answers", "count-columns", "count-rows")}
_OF_BINS = ("names", "source", "zoom")


def tally_from(data: Dataset, params: Params) -> Tally:
    return data.derived(_tally, _form_of(data, params), params.column, params.count_column)


def _form_of(data: Dataset, params: Params) -> Form:
    if params.form != "auto":
        return params.form
    return "count-columns" if params.count_column else data.derived(_likely_form)


def _likely_form(whole: Dataset) -> Form:
    data = whole.derived(without_totals).data
    form, table = data.derived(forms.likely_form), data.content
    if form == "count-rows" and len(table) == 1:
        return "count-rows"
    # A few whole numbers that all differ are hardly answers.
    is_bare = len(table) <= MOST_BINS and data.derived(forms.whole_columns) == list(table)
    are_counts = form.startswith("count") or (is_bare and not data.derived(forms.answer_columns))
    return "count-columns" if are_counts else "answers"


def _tally(data: Dataset, form: Form, column: str, count_column: str) -> Tally:
    inner = Inner(data) if form == "answers" else data.derived(without_totals)
    if form == "answers":
        found = tally.of_answers(data, column)
    elif form == "count-columns":
        found = tally.of_count_column(inner.data, column, count_column)
    else:
        found = tally.of_count_rows(inner.data)
    counts, names, pooled = with_few_bins(found.counts[None], found.names)
    account, *notes = found.notes
    return replace(
        found,
        counts=counts[0],
        names=names,
        chosen={"form": form, **found.chosen},
        columns=list(dict.fromkeys([*found.columns, *inner.columns])),
        notes=[f"Read as {_FORMS[form].lower()}: {account}.", *inner.notes, *notes, *pooled],
    )


def _menus(params: Params, data: Dataset, _: Chosen) -> list[ColumnChoice]:
    form, resets = _form_of(data, params), ("column", "count_column", *_OF_BINS)
    menus = [
        ColumnChoice(name="form", options=[*_FORMS], titles=_FORMS, resets=resets, current=form)
    ]
    if form != "count-rows":
        menus.append(ColumnChoice(name="column", options=list(data.content), resets=_OF_BINS))
    if form == "count-columns":
        menus.append(
            ColumnChoice(name="count_column", options=data.derived(columns.numeric_columns))
        )
    return menus


def _from_selection(data: Dataset, selected: Sequence[str]) -> Changes:
    """The parameters that count these columns, in the form that they are likely in."""
    part = replace(data, content=data.content[list(selected)])
    found = _tally(part, _likely_form(part), "", "")
    if unused := [name for name in selected if name not in found.columns]:
        raise ValueError(f"This lesson has no use for the column {quoted(unused[0])} too.")
    return found.chosen


DATA = DataChoice[Params](
    kind="table",
    samples={"": "Typed counts", "penguins": MEASUREMENTS["penguins"]},
    own_parameters=("form", "column", "count_column", *_OF_BINS),
    columns=_menus,
    from_selection=_from_selection,
)
