"""Choosing the columns and the two groups of a table that are compared."""

from collections.abc import Sequence
from typing import NamedTuple

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.lessons.compare.params import Params
from chanviz.lessons.shared.tallies import forms
from chanviz.lessons.shared.tallies.cells import labels_in
from chanviz.maths.arrays import Bools
from chanviz.maths.reprs import counted

# The parameters that choose among a table's columns and groups. Empty means a likely one.
CHOICES = ("column", "by", "group_a", "group_b", "count_column", "column_a", "column_b")


class Groups(NamedTuple):
    """A and B among the groups of a column. The arrays have an entry for each row."""

    chosen: dict[str, str]
    members: list[Bools]
    either: Bools
    has_none: Bools
    notes: list[str]


def grouping_columns(data: Dataset) -> list[str]:
    """The likeliest first; last, those that would give each row a group of its own."""
    n_values = data.derived(forms.few_valued_columns)
    names = dict.fromkeys([*data.derived(columns.class_columns), *n_values])
    return sorted(names, key=lambda name: n_values[name] == len(data.content))


def countable_columns(data: Dataset) -> list[str]:
    numeric = data.derived(columns.numeric_columns)
    return list(dict.fromkeys([*numeric, *data.derived(forms.few_valued_columns)]))


def two_groups(data: Dataset, asked: Params, by: str, *, keeps_order: bool) -> Groups:
    groups, known = data.derived(labels_in, by, keeps_order)
    wanted = {"group_a": asked.group_a, "group_b": asked.group_b}
    a, b = two_of(known, wanted, "one of the groups")
    members = [groups == known.index(name) for name in (a, b)]
    either = members[0] | members[1]
    n_others = int((~either & (groups >= 0)).sum())
    notes = [f"Other groups hold {counted(n_others, 'row')}."] if n_others else []
    chosen = {"by": by, "group_a": a, "group_b": b}
    return Groups(chosen, members, either=either, has_none=groups < 0, notes=notes)


def two_of(options: Sequence[str], wanted: dict[str, str], kind: str) -> tuple[str, str]:
    """The values of two parameters. An empty one gets the first option that the other is not."""
    if not options:
        raise ValueError(f"This needs {kind}, and the table has none.")
    for parameter, name in wanted.items():
        columns.require_column(parameter, name, options, kind)
    a, b = wanted.values()
    a = a or next((name for name in options if name != b), b)
    return a, b or next((name for name in options if name != a), a)
