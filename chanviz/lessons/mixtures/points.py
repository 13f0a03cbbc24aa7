"""The points that the mixtures lesson fits, and what it works out once for each set of them."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from chanviz.cache import Cache, cached
from chanviz.engine.data import columns
from chanviz.engine.data.datasets import Dataset, resolved
from chanviz.engine.data.unusable_rows import not_measured, outlier_notes, too_large, usable_rows
from chanviz.figures.text import shortened
from chanviz.lessons.mixtures.params import (
    FAMILIES,
    GENERATED,
    MOST_COMPONENTS,
    MOST_POINTS,
    MOST_STEPS,
    USUAL_WIDTH,
    Params,
)
from chanviz.maths.arrays import Floats
from chanviz.maths.densities import Gaussian, Laplace
from chanviz.maths.mixture.em import Estimate, Family, Observations, em_steps, observations
from chanviz.maths.mixture.grid import as_intervals, grid_steps, piled_ends
from chanviz.maths.mixture.search import Search
from chanviz.maths.mixture.start import clustered_start

TOLERANCE = 1e-5  # nats a point
N_RANDOM_STARTS = 24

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


@dataclass(frozen=True, eq=False)
class Points(Cache):
    """`rows` [n, d] are shown from `low` [d] to `high` [d].

    EM works on a family's `data`, where rounded values are intervals. In `plain` they are points.
    """

    rows: Floats
    names: list[str]
    notes: list[str]
    data: dict[Family, Observations]
    plain: Observations
    steps: Floats
    low: Floats
    high: Floats
    n_distinct: int


def points_of(params: Params, data: Dataset | None) -> Points:
    n_features = 2 if params.view == "plane" else 1
    if data is None and params.data in GENERATED:
        return _generated(params.data, params.n_points, n_features, params.seed)
    table = resolved(params.data, data, "table")
    n_features = min(n_features, len(table.content.columns))  # such as an image's grey levels
    return table.derived(_from_table, (params.x, params.y)[:n_features], params.seed)


def _points(rows: Floats, names: list[str], notes: list[str]) -> Points:
    low, high = rows.min(axis=0), rows.max(axis=0)
    margin, counts = 0.1 * (high - low), np.ones(len(rows))
    steps = grid_steps(rows, counts)
    families: list[Family] = list(FAMILIES) if len(names) == 1 else ["gaussian"]
    return Points(
        rows=rows,
        names=names,
        notes=[*notes, *_grid_notes(rows, names, steps)],
        data={family: as_intervals(rows, counts, steps, family) for family in families},
        plain=observations(rows, counts),
        steps=steps,
        low=low - margin,
        high=high + margin,
        n_distinct=len(np.unique(rows, axis=0)),
    )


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
    return _points(np.vstack(clusters)[:, :n_features], names, [])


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
    return _points(rows, names, notes)


@dataclass(frozen=True, eq=False)
class Run:
    """EM's start and steps, with the log-likelihood of each in nats a point."""

    estimates: tuple[Estimate, ...]
    log_likelihoods: Floats

    @property
    def n_steps(self) -> int:
        return len(self.estimates) - 1

    @property
    def has_converged(self) -> bool:
        return bool(self.log_likelihoods[-1] - self.log_likelihoods[-2] < TOLERANCE)


def _run(
    points: Points,
    start: Estimate,
    family: Family,
    tolerance: float = TOLERANCE,
    most_steps: int = MOST_STEPS,
) -> Run:
    steps = em_steps(points.data[family], start, family, tolerance, most_steps)
    estimates, scores = zip(*steps, strict=True)
    return Run(estimates, np.array(scores))


def _start_at(points: Points, means: Floats, width: float) -> Estimate:
    """Equal weights, and standard deviations of `width` times the data's."""
    cov, size = np.diag(width**2 * points.rows.var(axis=0)), len(means)
    return Estimate(np.full(size, 1 / size), means, np.tile(cov, (size, 1, 1)))


def run_from(points: Points, means: tuple[float, ...], width: float, family: Family) -> Run:
    return _run(points, _start_at(points, np.reshape(means, (-1, len(points.low))), width), family)


def rough_means(points: Points, n_components: int) -> Floats:
    """Evenly from left to right, and in the plane alternately high and low."""
    index = np.arange(n_components)
    shares = np.column_stack([0.1 + 0.6 * (index + 0.5) / n_components, 0.8 - 0.6 * (index % 2)])
    return points.low + shares[:, : len(points.low)] * (points.high - points.low)


def unlucky_means(points: Points, n_components: int, family: Family) -> Floats:
    """Of several starts at random nodes of a grid over the data, the one that ends lowest.

    These runs go on for longer than usual, so that a plateau does not pass for an optimum.
    """
    rng, n_features = np.random.default_rng(0), len(points.low)
    shares = np.array(list(product(np.linspace(0.15, 0.85, 8 // n_features), repeat=n_features)))
    nodes = points.low + shares * (points.high - points.low)

    def end(means: Floats) -> float:
        start = _start_at(points, means, USUAL_WIDTH)
        return _run(points, start, family, TOLERANCE / 100, 2 * MOST_STEPS).log_likelihoods[-1]

    choices = (rng.choice(len(nodes), n_components, replace=False) for _ in range(N_RANDOM_STARTS))
    return min((nodes[np.sort(choice)] for choice in choices), key=end)


def best_heights(points: Points, family: Family) -> Floats:
    """For 1, 2, ... components, the log-likelihood a point of the best of several starts."""
    search = Search(points.data[family], points.plain, family, len(points.rows))
    fits = search.best_fits(min(MOST_COMPONENTS, points.n_distinct))
    return np.array([fit.log_likelihood for fit in fits])


def k_means_height(points: Points, n_components: int, family: Family) -> float:
    return float(
        _run(points, clustered_start(points.plain, n_components), family).log_likelihoods[-1]
    )
