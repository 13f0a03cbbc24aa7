"""The points that the mixtures lesson fits: generated, or rows of a table."""

import numpy as np

from chanviz.cache import Cache, cached
from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.unusable_rows import not_measured, outlier_notes, too_large, usable_rows
from chanviz.figures.text import shortened
from chanviz.lessons.mixtures.params import (
    FAMILIES,
    MOST_POINTS,
    Params,
)
from chanviz.lessons.shared.scales import decimals_for
from chanviz.maths.arrays import Floats
from chanviz.maths.densities import Gaussian, Laplace
from chanviz.maths.mixture.em import Family, observations
from chanviz.maths.mixture.grid import as_intervals, grid_steps, piled_ends

_PREFERRED = {
    "penguins": ("flipper_length_mm", "bill_length_mm"),
    "iris": ("petal_length_cm", "sepal_length_cm"),
    "wine": ("flavanoids", "alcohol"),
}
_SOURCE_WEIGHTS = (0.3, 0.25, 0.45)
_SOURCES = (
    Gaussian([-4.2, -0.9], [[0.45, -0.3], [-0.3, 0.9]]),
    Gaussian([-1.4, 1.9], [[0.4, 0.12], [0.12, 0.35]]),
    Gaussian([3.6, -0.3], [[1.5, 0.9], [0.9, 1.3]]),
)


class Points(Cache):
    """`rows` [n, d] are shown from `low` [d] to `high` [d].

    EM works on a family's `data`, where rounded values are intervals. In `plain` they are points.
    """

    def __init__(self, rows: Floats, names: list[str], notes: list[str]) -> None:
        super().__init__()
        low, high = rows.min(axis=0), rows.max(axis=0)
        margin, counts = 0.1 * (high - low), np.ones(len(rows))
        self.rows, self.names = rows, names
        self.low, self.high = low - margin, high + margin
        self.steps = grid_steps(rows, counts)
        self.notes, self.rounding = notes, _grid_notes(rows, names, self.steps)
        families: list[Family] = list(FAMILIES) if len(names) == 1 else ["gaussian"]
        self.data = {family: as_intervals(rows, counts, self.steps, family) for family in families}
        self.plain = observations(rows, counts)
        self.n_distinct = len(np.unique(rows, axis=0))

    @property
    def decimals(self) -> int:
        """As many as a dragged place needs."""
        return decimals_for((self.high - self.low).min())


def points_of(params: Params, table: Dataset | None, most_columns: int = 2) -> Points:
    if table is None:
        return _generated(params.data, params.n_points, most_columns, params.seed)
    n_features = min(most_columns, len(table.content.columns))  # such as an image's grey levels
    return table.derived(_from_table, (params.x, params.y)[:n_features], params.seed)


def _grid_notes(rows: Floats, names: list[str], steps: Floats) -> list[str]:
    widths, notes = [], []
    for name, values, step in zip(names, rows.T, steps, strict=True):
        quoted = f"'{shortened(name, 40)}'"
        if step:
            widths.append(f"{step:.3g} wide in {quoted}")
        if ends := piled_ends(values, np.ones(len(values)), step):
            at = " and ".join(f"{end:g}" for end in ends)
            notes.append(
                f"The scale of {quoted} ends at {at}, where intervals reach a step further."
            )
    if not widths:
        return []
    return [f"Rounded values count as intervals: {' and '.join(widths)}.", *notes]


@cached(16)
def _generated(name: str, n_points: int, n_features: int, seed: int) -> Points:
    """Three clusters. Bells and peaks have the same means and covariances."""
    rng, clusters = np.random.default_rng(seed), []
    noise = Gaussian(0, 1) if name == "bells" else Laplace(0, np.sqrt(0.5))
    for source, size in zip(_SOURCES, rng.multinomial(n_points, _SOURCE_WEIGHTS), strict=True):
        standard = noise.sample(2 * size, rng).reshape(size, 2)
        clusters.append(source.mean + standard @ np.linalg.cholesky(source.cov).T)
    names = ["feature x", "feature y"][:n_features]
    return Points(np.vstack(clusters)[:, :n_features], names, [])


def _from_table(table: Dataset, asked: tuple[str, ...], seed: int) -> Points:
    wanted = dict(zip("xy", asked, strict=False))
    names = columns.chosen_features(table, wanted, _PREFERRED.get(table.name, ()))
    values = columns.values_of(table, names)
    usable, notes = usable_rows(not_measured(values) | too_large(values))
    notes += outlier_notes(values, usable, names)
    used = np.flatnonzero(usable)
    if len(used) > MOST_POINTS:
        notes.append(
            f"A random {MOST_POINTS:,} of the {len(used):,} rows are fitted, and give every number "
            f"here; {len(used) - MOST_POINTS:,} left out."
        )
        used = used[np.random.default_rng(seed).choice(len(used), MOST_POINTS, replace=False)]
    rows = values[used]
    for name, column in zip(names, rows.T, strict=True):
        if not len(column) or np.ptp(column) <= max(1e-12 * np.abs(column).max(), 1e-30):
            raise ValueError(
                f"A mixture needs values that vary, and those of '{shortened(name, 40)}' do not."
            )
    return Points(rows, names, notes)
