"""The points that the mixtures lesson fits: generated, or rows of a table."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from chanviz.cache import Cache, cached
from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.unusable_rows import (
    Causes,
    not_measured,
    outlier_notes,
    too_large,
    usable_rows,
)
from chanviz.engine.params import ParameterError
from chanviz.figures.text import shortened
from chanviz.lessons.mixtures.params import (
    FAMILIES,
    MOST_COMPONENTS,
    MOST_FEATURES,
    MOST_POINTS,
    Params,
)
from chanviz.lessons.shared.scales import decimals_for
from chanviz.lessons.shared.several_columns import (
    constant_columns,
    listed,
    ticked_columns,
    without_redundant,
)
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.classifier.moments import ClassMoments
from chanviz.maths.classifier.projections import principal_components
from chanviz.maths.densities import Gaussian, Laplace
from chanviz.maths.mixture.em import Estimate, Family, Observations, observations
from chanviz.maths.mixture.grid import as_intervals, grid_steps, piled_ends

if TYPE_CHECKING:
    from chanviz.lessons.mixtures.runs import Run

_PREFERRED = {
    "penguins": ("flipper_length_mm", "bill_length_mm"),
    "iris": ("petal_length_cm", "sepal_length_cm"),
    "wine": ("flavanoids", "alcohol"),
}
_MOST_BARS = 60
_SOURCE_WEIGHTS = (0.3, 0.25, 0.45)
_SOURCES = (
    Gaussian([-4.2, -0.9], [[0.45, -0.3], [-0.3, 0.9]]),
    Gaussian([-1.4, 1.9], [[0.4, 0.12], [0.12, 0.35]]),
    Gaussian([3.6, -0.3], [[1.5, 0.9], [0.9, 1.3]]),
)


class Points(Cache):
    """`rows` [n, d] are shown at their `places`, from `low` to `high`.

    The places are the rows themselves, or [n, 2] on the principal `plane` if they are projected.
    EM works on a family's `data`, where rounded values are intervals. In `plain` they are points.
    """

    def __init__(
        self, rows: Floats, names: list[str], notes: list[str], is_projected: bool = False
    ) -> None:
        super().__init__()
        self.rows, self.names, self.variances = rows, names, rows.var(axis=0)
        self.plane = (
            principal_components(ClassMoments.of([rows.T])).first(2) if is_projected else None
        )
        self.places = self.plane(rows) if self.plane else rows
        low, high = self.places.min(axis=0), self.places.max(axis=0)
        margin, counts = 0.1 * (high - low), np.ones(len(rows))
        self.low, self.high = low - margin, high + margin
        self.steps = grid_steps(rows, counts)
        self.notes, self.rounding = notes, _grid_notes(rows, names, self.steps)
        families: list[Family] = list(FAMILIES) if len(names) == 1 else ["gaussian"]
        self.data = {family: as_intervals(rows, counts, self.steps, family) for family in families}
        self.plain = observations(rows, counts)
        self.n_distinct = _n_distinct(rows, MOST_COMPONENTS)
        self.last_run: dict[Hashable, Run] = {}

    def some(self, most: int, seed: int) -> Ints | slice:
        """All rows, or a random choice of them."""
        if len(self.rows) <= most:
            return slice(None)
        return np.random.default_rng(seed).choice(len(self.rows), most, replace=False)

    def thinned(self, family: Family, most: int) -> Observations:
        """A family's data, or if that has more than `most` points, a sample that stands for it."""
        data = self.data[family]
        if len(data.shares) <= most or len(self.rows) <= most:
            return data
        rows = self.rows[self.some(most, 0)]
        if _n_distinct(rows, MOST_COMPONENTS) < self.n_distinct or not np.ptp(rows, axis=0).all():
            return data
        return as_intervals(rows, np.ones(most), self.steps, family)

    def lifted(self, places: Floats) -> Floats:
        """The points [K, d] that lie on the plane at these places."""
        if not self.plane:
            return places
        return self.plane.centre + places @ self.plane.directions.T * self.variances

    def seen(self, estimate: Estimate) -> Estimate:
        """The mixture of the places alone: its marginal on the plane."""
        if not self.plane:
            return estimate
        weights, means, covs = estimate
        directions = self.plane.directions
        return Estimate(weights, self.plane(means), directions.T @ covs @ directions)

    @property
    def decimals(self) -> int:
        """As many as a dragged place needs."""
        return decimals_for((self.high - self.low).min())


def histogram(points: Points) -> tuple[Floats, Floats]:
    """Edges and densities. A bar spans whole steps of rounded data, or bars form a comb."""
    values = points.rows[:, 0]
    step = points.steps[0] or np.sqrt(12 * points.plain.floor[0])
    n_bars = min(_MOST_BARS, 2.5 * np.sqrt(len(values)))
    width = step * np.ceil(np.ptp(values) / n_bars / step)
    edges = values.min() - step / 2 + width * np.arange((np.ptp(values) + step) // width + 2)
    return edges, np.histogram(values, edges, density=True)[0]


def points_of(params: Params, table: Dataset | None, most_columns: int = 2) -> Points:
    if table is None:
        return _generated(params.data, params.n_points, most_columns, params.seed)
    if params.view == "features" and n_axes(params, table) > 1:
        ticked, _ = table.derived(ticked_columns, params.columns, MOST_FEATURES)
        return table.derived(_from_table, ticked, True)
    asked = dict(
        zip("xy"[: min(most_columns, n_axes(params, table))], (params.x, params.y), strict=False)
    )
    names = columns.chosen_features(
        table, asked, _PREFERRED.get(table.name, ()), *table.derived(constant_columns)
    )
    if not params.x and names[0] in table.derived(columns.id_columns):
        legal = f"a column of measurements, and {listed(names[:1])} only numbers the rows"
        raise ParameterError("x", f"x must be {legal}.")
    return table.derived(_from_table, tuple(names), False)


def n_axes(params: Params, table: Dataset) -> int:
    """1 if there is only one measurement, such as an image's grey levels, or else 2."""
    asked = {params.x, params.y, *params.columns} & {*table.derived(columns.numeric_columns)}
    return 2 if len({*table.derived(columns.feature_columns), *asked}) > 1 else 1


def _n_distinct(rows: Floats, most: int) -> int:
    """The number of different rows, counted as far as `most`."""
    if len(np.unique(rows[: 100 * most], axis=0)) >= most:
        return most
    return min(len(np.unique(rows, axis=0)), most)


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
    if len(names) > 2:  # where `as_intervals` takes only their centres
        rounded = listed([name for name, step in zip(names, steps, strict=True) if step])
        return [f"No group is narrower than the steps of the rounded values in {rounded}."]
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


def unusable(values: Floats) -> Causes:
    return not_measured(values) | too_large(values)


def _from_table(table: Dataset, chosen: tuple[str, ...], is_projected: bool) -> Points:
    names, values = list(chosen), columns.values_of(table, chosen)
    usable, notes = usable_rows(unusable(values))
    notes += outlier_notes(values, usable, names)
    rows = values[usable]
    if len(rows) > MOST_POINTS:
        notes.append(
            f"All {len(rows):,} rows are fitted; the plane draws {MOST_POINTS:,} at random."
            if len(names) > 1
            else f"All {len(rows):,} rows are fitted."
        )
    if is_projected:
        if len(rows) <= len(names):
            needs = f"A group in {len(names)} features needs more than {len(names)} complete rows"
            raise ValueError(
                " ".join([f"{needs}; there are {len(rows)}.", *notes, "Tick fewer columns."])
            )
        rows, names, redundant = without_redundant(rows, names)
        notes += redundant
    for name, column in zip(names, rows.T, strict=True):
        if not len(column) or np.ptp(column) <= max(1e-12 * np.abs(column).max(), 1e-30):
            raise ValueError(
                f"A mixture needs values that vary, and those of '{shortened(name, 40)}' do not."
            )
    return Points(rows, names, notes, is_projected)
