"""Any number of a table's columns as features, for the lessons that fit Gaussians to them."""

import re
from collections.abc import Sequence

import numpy as np

from chanviz.engine.controls.formulas import Formula, tex, word
from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import ParameterError
from chanviz.figures.text import short_names, shortened
from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.projections import redundant_columns
from chanviz.maths.reprs import counted

_MOST_LISTED = 4
_LABEL_WORDS = re.compile("class|label|target|categor|group|type|species|cluster", re.IGNORECASE)


def listed(names: Sequence[str]) -> str:
    """Such as 'a', 'b' and 3 more."""
    quoted = [f"'{shortened(name, 30)}'" for name in names[:_MOST_LISTED]]
    if len(names) > _MOST_LISTED:
        quoted.append(f"{len(names) - _MOST_LISTED:,} more")
    return " and ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))


def constant_columns(data: Dataset) -> list[str]:
    table = data.content
    return [n for n in data.derived(columns.numeric_columns) if table[n].min() == table[n].max()]


def class_codes(data: Dataset) -> list[str]:
    """Columns of repeated whole numbers whose names call them classes."""
    table = data.content
    return [
        name
        for name in data.derived(columns.numeric_columns)
        if _LABEL_WORDS.search(name)
        and not (table[name] % 1).any()
        and 2 * table[name].nunique() <= len(table)
    ]


def ticked_columns(
    data: Dataset, asked: tuple[str, ...], most: int, label: str = ""
) -> tuple[tuple[str, ...], list[str]]:
    """Those `asked`, or else the measurements, with notes on any that were passed over.

    The `label` is never one of them.
    """
    for name in asked:
        columns.require_column("columns", name, data.derived(columns.numeric_columns), "numbers")
    measurements = data.derived(columns.feature_columns)
    names = [name for name in asked or measurements if name != label]
    notes = []
    if not asked:
        table = data.content
        causes = {
            "most cells are empty": [
                name for name in names if 2 * table[name].count() < len(table)
            ],
            "the numbers seem to name classes": data.derived(class_codes),
        }
        for cause, unlikely in causes.items():
            if found := [name for name in names if name in unlikely]:
                notes.append(f"Not ticked, since {cause}: {listed(found)}.")
                names = [name for name in names if name not in found]
        if len(names) > most:
            notes.append(
                f"The first {most} of {len(names):,} columns are ticked, the most allowed."
            )
            names = names[:most]
    if not 2 <= len(names) <= most:
        legal = f"2 to {most} columns of measurements; got {len(names)}"
        raise ParameterError("columns", f"columns must be {legal}.")
    return tuple(names), notes


def without_redundant(rows: Floats, names: Sequence[str]) -> tuple[Floats, list[str], list[str]]:
    """The rows and names of the columns that add something, and notes that name the others."""
    redundant = redundant_columns(rows).tolist()
    constant = [index for index in redundant if not np.ptp(rows[:, index])]
    causes = {
        "constant": constant,
        "a sum or multiple of earlier ones": [k for k in redundant if k not in constant],
    }
    notes = [
        f"{counted(len(own), 'column')} left out as {cause}: {listed([names[k] for k in own])}."
        for cause, own in causes.items()
        if own
    ]
    kept = [index for index in range(len(names)) if index not in redundant]
    if len(kept) < 2:
        raise ValueError(" ".join([*notes, "Tick two or more columns that differ."]))
    return rows[:, kept] if redundant else rows, [names[k] for k in kept], notes


def principal_names(shares: Floats) -> list[str]:
    return [f"principal component {k + 1} ({s:.0%} of variance)" for k, s in enumerate(shares)]


def axis_formula(weights: Floats, names: Sequence[str], panel: str) -> Formula:
    """A plane's two axes, from the `weights` [d, 2] of the standardised columns."""
    lines, short = [], short_names(names, 20)
    for axis, own in zip(("across", "up"), weights.T, strict=True):
        largest = np.argsort(-np.abs(own), kind="stable")[:_MOST_LISTED]
        first, *others = (
            rf"{'-' if own[k] < 0 else '+'} {tex(abs(own[k]), 2)} \times {word(short[k])}"
            for k in largest
        )
        lines += [rf"\text{{{axis}}} &= {first.removeprefix('+')}", *(f"&{{}} {t}" for t in others)]
        if len(own) > _MOST_LISTED:
            lines[-1] += r" + \cdots"
    caption = "The plane’s axes. Each column is measured in standard deviations from its mean."
    return Formula(lines, caption, panel)
