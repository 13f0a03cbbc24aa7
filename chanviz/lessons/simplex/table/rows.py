"""A table's rows as shares of three corners, and what the viewer should know about them."""

import numpy as np

from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.unusable_rows import not_finite, outlier_notes, rows_named, usable_rows
from chanviz.figures.text import number, percent, shortened
from chanviz.lessons.simplex.table.choosing import ROUNDING, Corners, are_many, whole_columns
from chanviz.maths.arrays import Bools, Floats
from chanviz.maths.compositions import ZERO_FRACTION
from chanviz.maths.constant_sum import spread
from chanviz.maths.dirichlet.fitting import zero_limits
from chanviz.maths.reprs import counted

_FAR = 5  # times as far from the median sum as three quarters of the rows are
_NEAR = 0.025  # of the median sum; three shares in whole percent come to 99, 100 or 101


class Rows:
    """`shares` [n, 3] are those of the `usable` rows, whose places in the table are `indices`.

    `limits` has, for each corner, the share that a zero is taken to be below.
    """

    def __init__(self, data: Dataset, corners: Corners) -> None:
        self.parts = [" + ".join(corner) for corner in corners]
        used = [name for corner in corners for name in corner]
        amounts = columns.values_of(data, used)
        relative, self.usable, self.notes = _relative_amounts(amounts, used)
        summed = relative @ np.eye(3).repeat([len(corner) for corner in corners], axis=0)
        self.shares = summed / (summed @ np.ones(3))[:, None]
        self.mean, self.indices = self.shares.mean(axis=0), np.flatnonzero(self.usable)
        self.limits, self.n_zeros = zero_limits(self.shares), int((self.shares == 0).sum())

        whole = data.derived(whole_columns)
        if set(used) < set(whole):
            self.notes += _notes_on_whole(data, whole, amounts, self.usable)
        else:
            self.notes += _far_sums(_sums(amounts), self.usable, "The parts")
        if self.n_zeros:
            self.notes.append(self._note_on_zeros())

    def _note_on_zeros(self) -> str:
        rows = np.zeros_like(self.usable)
        rows[self.indices] = (self.shares == 0).any(axis=1)
        return (
            f"{counted(self.n_zeros, 'zero')} ({rows_named(rows)}). The fits take a zero as below "
            f"its part’s smallest share, and log ratios use {ZERO_FRACTION} of that."
        )


def _relative_amounts(amounts: Floats, names: list[str]) -> tuple[Floats, Bools, list[str]]:
    """The usable rows, which rows those are, and notes for the viewer.

    Each row is scaled to below 1, or its sum could overflow. A power of two does so exactly.
    """
    largest = np.abs(amounts.T, order="C").max(axis=0)
    relative = np.ldexp(amounts, -np.frexp(largest)[1][:, None])
    is_negative = amounts < -ROUNDING * largest[:, None]
    for name, column, below in zip(names, amounts.T, is_negative.T, strict=True):
        if are_many(below, column):
            raise ValueError(
                f"Parts of a whole cannot be negative, and column '{shortened(name, 40)}' holds "
                f"{number(column[below].min())} ({rows_named(below)}). Choose another column."
            )
    causes = {"a part is negative": is_negative.any(axis=1), "all parts are 0": largest == 0}
    usable, notes = usable_rows(not_finite(amounts) | causes)
    if not usable.any():
        raise ValueError("No row has three numbers from 0 with a sum above 0.")
    if (is_rounded := usable & (amounts < 0).any(axis=1)).any():
        notes.append(f"A part below 0 by a rounding error counts as 0 ({rows_named(is_rounded)}).")
    return np.maximum(relative[usable], 0), usable, notes + outlier_notes(amounts, usable, names)


def _sums(amounts: Floats) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        return amounts @ np.ones(amounts.shape[1])


def _notes_on_whole(data: Dataset, whole: list[str], amounts: Floats, usable: Bools) -> list[str]:
    """For corners that are only some of the columns with a constant sum."""
    sums = _sums(np.nan_to_num(columns.values_of(data, whole)))
    total = np.median(sums[usable])
    held = percent(np.median(_sums(amounts)[usable]) / total)
    note = (
        f"{len(whole)} columns sum to about {number(total)}, and the corners hold {held} of it. "
        "Tick more columns to add them to a corner."
    )
    return [*_far_sums(sums, usable, f"The {len(whole)} parts"), note]


def _far_sums(sums: Floats, usable: Bools, subject: str) -> list[str]:
    """Sums are compared by their ratio, so that samples of many sizes are not named."""
    known = usable & (sums > 0) & (sums < np.inf)
    if known.sum() < 3:
        return []
    logs, is_far = np.log(sums[known]), np.zeros_like(usable)
    centre = np.median(logs)
    is_far[known] = np.abs(logs - centre) > max(_FAR * float(spread(logs, centre)), _NEAR)
    if not is_far.any():
        return []
    odd = ", ".join(number(each) for each in sums[is_far][:3])
    return [
        f"{subject} mostly sum to about {number(np.exp(centre))}, but to {odd} in "
        f"{rows_named(is_far)}. Check for a typing error; such a row is used as it is."
    ]
