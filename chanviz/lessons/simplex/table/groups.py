"""A table's groups of rows, each with its centre and its two fitted models."""

from contextlib import suppress

import numpy as np

from chanviz.cache import lazy
from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.figures.marks import Window
from chanviz.lessons.simplex.params import NO_COLUMN
from chanviz.lessons.simplex.table.choosing import Corners
from chanviz.lessons.simplex.table.rows import Rows
from chanviz.maths import compositions
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.compositions import Comparison, LogisticNormal
from chanviz.maths.dirichlet.distribution import Dirichlet
from chanviz.maths.dirichlet.fitting import fitted_alpha
from chanviz.maths.simplex import TRIANGLE

MASSES = (0.5, 0.95)

_LEAST_TO_FIT = 5
_LEAST_TO_COMPARE = 10
# With more, the replaced values decide: Dirichlet rows, rounded, then favour the logistic-normal.
_MOST_ROWS_WITH_ZEROS = 0.05
_LEAST_DRAWN = 50  # of a group's rows, however small its share of the table


class Group:
    """`members` are places in `Rows.shares`. A model or `comparison` may be None.

    `verdict` names the better model, or says why there is none.
    """

    def __init__(self, name: str, members: Ints, rows: Rows) -> None:
        self.name, self.members = name, members
        shares = rows.shares.take(members, axis=0)
        is_zero = np.equal(shares.T, 0, order="C")
        is_absent, self.n_zeros = is_zero.all(axis=1), int(is_zero.sum())
        filled = compositions.without_zeros(shares, np.where(is_absent, 0, rows.limits))
        self.centre = compositions.geometric_centre(filled)
        self.dirichlet: Dirichlet | None = None
        self.logistic_normal: LogisticNormal | None = None
        self.comparison: Comparison | None = None

        if len(members) < _LEAST_TO_FIT:
            self.verdict = "too few rows to fit"
        elif is_absent.any():
            self.verdict = "a part is always 0"
        else:
            self.verdict = "the rows are too alike"
            with suppress(ValueError):  # the rows, or those of a fold, lie on one point or line
                self.dirichlet = Dirichlet(fitted_alpha(shares, rows.limits))
                self.logistic_normal = LogisticNormal.fit(filled)
                self.verdict = self._compared(filled, is_zero.any(axis=0).mean())

    def _compared(self, filled: Floats, with_zeros: float) -> str:
        if len(filled) < _LEAST_TO_COMPARE:
            return "too few rows to compare"
        if with_zeros > _MOST_ROWS_WITH_ZEROS:
            return "too many zeros to compare"
        self.comparison = compositions.compare_models(filled)
        return self.comparison.better or "too close to call"

    @lazy
    def regions(self) -> dict[str, list[Floats]]:
        """By model, an outline of shares for each of MASSES."""
        regions = {}
        if self.dirichlet:
            regions["dirichlet"] = [
                compositions.dirichlet_region(self.dirichlet, m) for m in MASSES
            ]
        if self.logistic_normal:
            regions["logistic-normal"] = [self.logistic_normal.region(mass) for mass in MASSES]
        return regions


def groups_of(data: Dataset, corners: Corners, column: str) -> list[Group]:
    """Rows with an empty cell in `column` are a group too, the last."""
    rows = data.derived(Rows, corners)
    if column == NO_COLUMN:
        return [Group("all rows", np.arange(len(rows.shares)), rows)]
    indices, names = columns.classes_of(data.content[column][rows.usable])
    found = [
        (name, np.flatnonzero(indices == k)) for k, name in [*enumerate(names), (-1, "(empty)")]
    ]
    return [Group(name, members, rows) for name, members in found if len(members)]


def rows_in_view(
    data: Dataset, corners: Corners, column: str, window: Window | None
) -> tuple[list[Ints], int]:
    """Each group's members that are drawn, and how many rows lie in the window."""
    members = [group.members for group in data.derived(groups_of, corners, column)]
    if window:
        x, y = TRIANGLE.T @ data.derived(Rows, corners).shares.T
        inside = (window.left <= x) & (x <= window.right) & (window.bottom <= y) & (y <= window.top)
        members = [each[inside[each]] for each in members]
    n_rows, rng = sum(map(len, members)), np.random.default_rng(0)
    share = columns.MOST_ROWS_DRAWN / max(n_rows, 1)
    sizes = [min(len(each), max(round(share * len(each)), _LEAST_DRAWN)) for each in members]
    drawn = [rng.choice(each, n, replace=False) for each, n in zip(members, sizes, strict=True)]
    return list(map(np.sort, drawn)), n_rows
