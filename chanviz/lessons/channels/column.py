"""The sample that a table gives: its column, and whether that lies on a line or goes round."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

from chanviz.cache import Cache
from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Field
from chanviz.engine.data import columns
from chanviz.engine.data.choice import ColumnChoice
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.unusable_rows import not_measured, outlier_notes, too_large, usable_rows
from chanviz.engine.params import ParameterError
from chanviz.figures.text import shortened
from chanviz.lessons.channels.cells import READERS, cycles_in, places_in
from chanviz.lessons.channels.cycles import CYCLES, Cycle, other_cycle
from chanviz.lessons.channels.params import CYCLE_TITLES, Params
from chanviz.maths.arrays import Floats

OF_DOMAIN = {"interval": "none", "angle": "compass", "orientation": "orientation"}

_PREFERRED = ("flipper_length_mm", "petal_length_cm", "flavanoids")
_NAMED = {
    "radians": {"rad", "radians"},
    "compass": {"bearing", "bearings", "azimuth", "heading", "headings", "direction", "dir"},
    "hours": {"hour"},
    "weekdays": {"weekday"},
    "months": {"month"},
}


@dataclass(frozen=True, eq=False)
class Column(Cache):
    """`kind` is the `cycle` parameter's value in force, and `kinds` are those that it may have.

    `likely` is a cycle that would also fit values that are now read on a line.
    """

    name: str
    values: Floats
    kind: str
    cycle: Cycle | None
    notes: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    likely: str = ""

    def fields(self, params: Params) -> list[Field]:
        options = {kind: CYCLE_TITLES[kind] for kind in self.kinds}
        shown = replace(fields.menu(params, "cycle", options), value=self.kind)
        return [shown, fields.box(params, "period")] if self.kind == "other" else [shown]


def _text_cycles(table: Dataset) -> dict[str, list[str]]:
    numeric = table.derived(columns.numeric_columns)
    found = {name: cycles_in(table.content[name]) for name in table.content if name not in numeric}
    return {name: cycles for name, cycles in found.items() if cycles}


def column_choices(table: Dataset) -> list[ColumnChoice]:
    usable = {*table.derived(columns.numeric_columns), *table.derived(_text_cycles)}
    options = [name for name in table.content if name in usable]
    return [ColumnChoice(name="column", options=options, resets=["feature", "cycle"])]


def column_in(table: Dataset, params: Params) -> Column:
    kind = params.cycle
    if kind == "auto" and params.is_periodic:
        return table.derived(_column, params.column, OF_DOMAIN[params.domain], params.period)
    return table.derived(_column, params.column, kind, params.period)


def _column(table: Dataset, asked: str, kind: str, period: float) -> Column:
    texts = table.derived(_text_cycles)
    has_numbers = table.derived(columns.feature_columns)
    # Dates fit several cycles, and mostly just say when a row was written.
    asked = asked or next((n for n in texts if len(texts[n]) == 1 or not has_numbers), "")
    if asked in texts:
        return _of_text(table, asked, kind)
    bearings = [name for name in table.content if _words(name) & _NAMED["compass"]]
    (name,) = columns.chosen_features(table, {"column": asked}, [*_PREFERRED, *bearings])
    column = columns.values_of(table, [name])
    usable, notes = usable_rows(not_measured(column) | too_large(column))
    notes += outlier_notes(column, usable, [name])
    values, likely = column[usable, 0], ""
    if not len(values):
        raise ValueError(f"This needs values that vary, and '{shortened(name, 40)}' has none.")
    if kind == "auto":
        kind, likely = _guessed(name, values)
    cycle = other_cycle(period) if kind == "other" else CYCLES.get(kind)
    if cycle:
        notes.append(f"The column is read as {cycle.meaning}.")
    elif likely:
        notes.append(f"Read on a line, but the two ends would meet as {CYCLES[likely].meaning}.")
    return Column(name, values, kind, cycle, tuple(notes), tuple(CYCLE_TITLES), likely)


def _of_text(table: Dataset, name: str, kind: str) -> Column:
    kinds = table.derived(_text_cycles)[name]
    if kind not in ("auto", *kinds):
        legal = f"{' or '.join(kinds)} for the column '{shortened(name, 40)}'"
        raise ParameterError("cycle", f"cycle must be {legal}; got {kind}.")
    kind = kinds[0] if kind == "auto" else kind
    cells, cycle = table.content[name], CYCLES[kind]
    values = places_in(cells, kind)
    causes = {"a value is missing": cells.isna().to_numpy(), "it cannot be read": np.isnan(values)}
    usable, notes = usable_rows(causes)
    values = values[usable]
    if not math.isnan(first := READERS[kind](name)):  # pasted without a heading
        values = np.append(first, values)
        notes.append(f"The heading '{name}' is counted as a value too.")
    notes.append(f"The column is read as {cycle.meaning}.")
    return Column(name, values, kind, cycle, tuple(notes), tuple(kinds))


def _words(name: str) -> set[str]:
    return set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _guessed(name: str, values: Floats) -> tuple[str, str]:
    """The cycle that the name or the values speak for, and else one that is merely possible."""
    size = np.abs(values).max()
    for kind, words in _NAMED.items():
        is_small = kind == "compass" and size <= math.tau  # radians, or codes
        if _words(name) & words and size <= 1.001 * CYCLES[kind].period and not is_small:
            return kind, ""
    ordered = np.sort(values)
    if _closes(ordered, 360):
        return "compass", ""
    possible = ("hours", "orientation", "radians" if (values % 1).any() else "months")
    return "none", next((kind for kind in possible if _closes(ordered, CYCLES[kind].period)), "")


def _closes(ordered: Floats, period: float) -> bool:
    """Whether the values fill one turn, from 0 or from minus a half, and crowd across its seam."""
    low = 0 if ordered[0] >= 0 else -period / 2
    shares = (ordered - low) / period
    if len(shares) < 2 or shares[0] < 0 or shares[-1] > 1:
        return False
    at_ends = min(np.mean(shares < 1 / 8), np.mean(shares > 7 / 8))
    return bool(at_ends >= 0.025 and 1 - np.ptp(shares) <= np.diff(shares).max() + 1e-9)
