"""Four density estimates from one sample, and how each depends on where the bins begin."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from chanviz.cache import Cache, cached
from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula, tex
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Grid, Handle, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes
from chanviz.figures.marks import Figure, Window, points
from chanviz.figures.moving_axes import held
from chanviz.figures.text import plain, shortened
from chanviz.figures.theme import Theme
from chanviz.lessons.channels import density_figures as figures
from chanviz.lessons.channels.column import Column, column_in
from chanviz.lessons.channels.params import LENGTHS, MOST_SAMPLES, SAMPLE_IDLE, Params, axis_name
from chanviz.maths.arrays import Floats
from chanviz.maths.channels.basis import ChannelBasis
from chanviz.maths.channels.experiments import Source
from chanviz.maths.channels.kernels import KERNELS

SOURCES = {
    "bumps": Source((0.6, 0.4), (0.32, 0.7), (5, 9)),
    "skewed": Source((0.5, 0.33, 0.17), (0.24, 0.4, 0.62), (12, 5, 3)),
}

_NUMBER_NAMES = ("histogram", "polygon", "linear_density", "maximum_entropy")
_MOST_ROWS = 20_000
_N_ORIGINS = 8
_POINTS_PER_BIN = 100


@dataclass(frozen=True, eq=False)
class Sample(Cache):
    """Values as shares of the range that runs from `low` over `length`."""

    shares: Floats
    name: str
    length: float
    periodic: bool = False
    low: float = 0
    source: Source | None = None
    notes: Sequence[str] = ()


@cached(8)
def generated(name: str, n_samples: int, domain: str, seed: int) -> Sample:
    shares = SOURCES[name].sample((MOST_SAMPLES,), np.random.default_rng(seed))[:n_samples]
    length, is_periodic = LENGTHS[domain], domain != "interval"
    return Sample(shares, axis_name(domain, ""), length, periodic=is_periodic, source=SOURCES[name])


def _from_column(column: Column, seed: int) -> Sample:
    name, values, cycle, notes = column.name, column.values, column.cycle, list(column.notes)
    if len(values) > _MOST_ROWS:
        notes.append(f"A random {_MOST_ROWS:,} of the {len(values):,} rows are encoded.")
        values = np.random.default_rng(seed).choice(values, _MOST_ROWS, replace=False)
    if np.ptp(values) <= max(1e-12 * np.abs(values).max(), 1e-30):
        raise ValueError(
            f"A density needs values that vary, and those of '{shortened(name, 40)}' do not."
        )
    if cycle is None:
        low, length = float(values.min()), float(np.ptp(values))
        return Sample((values - low) / length, name, length, low=low, notes=notes)
    low, period = cycle.start - cycle.lead, cycle.period
    return Sample((values - low) / period % 1, name, period, periodic=True, low=low, notes=notes)


def _grid(sample: Sample, n_bins: int) -> Floats:
    """Midpoints of equal steps. On an interval they reach two bins past the sample."""
    beyond = 0 if sample.periodic else 2 * _POINTS_PER_BIN
    n_points = n_bins * _POINTS_PER_BIN
    return (np.arange(-beyond, n_points + beyond) + 0.5) / n_points


class Estimates(NamedTuple):
    """Bin edges, the histogram's heights, and all four estimates [4, points] on the grid."""

    edges: Floats
    heights: Floats
    curves: Floats


def estimates_at(sample: Sample, kernel: str, n_bins: int, origin: float) -> Estimates:
    """The bins and the channels have one spacing, and move together.

    On an interval both continue past the sample, so that no origin cuts an estimate short.
    """
    x, width = _grid(sample, n_bins), 1 / n_bins
    if sample.periodic:
        edges = (np.arange(-1, n_bins + 1) + origin) * width
        domain = (edges[1] + width / 2, edges[1] + width / 2 + 1)
        bins, basis = (ChannelBasis(n_bins, each, domain, True) for each in ("rect", kernel))
    else:
        edges = (np.arange(-3, n_bins + 3) + origin) * width
        domain, n_cells = (edges[0], edges[-1]), len(edges) - 1
        bins, basis = (
            ChannelBasis(n_cells + KERNELS[each].width - 1, each, domain)
            for each in ("rect", kernel)
        )
    counts, coefficients = bins.accumulate(sample.shares), basis.accumulate(sample.shares)
    middles = edges[:-1] + width / 2
    heights = bins.density(counts, middles)
    period = 1 if sample.periodic else None
    alpha = max(1, len(sample.shares) / 100) / basis.n_channels
    # The histogram's mean over each step of the grid, which an edge may cut anywhere.
    step, below = width / _POINTS_PER_BIN, np.append(0, heights.cumsum() * width)
    curves = [
        (np.interp(x + step / 2, edges, below) - np.interp(x - step / 2, edges, below)) / step,
        np.interp(x, bins.centres, counts / counts.sum() / width, period=period),
        basis.density(coefficients, x),
        basis.max_entropy_density(coefficients, x, alpha),
    ]
    return Estimates(edges, heights, np.array(curves))


def _over_origins(sample: Sample, kernel: str, n_bins: int) -> Floats:
    """The estimates [origins, 4, points], from origin 0 on."""
    origins = np.arange(_N_ORIGINS) / _N_ORIGINS
    return np.array([estimates_at(sample, kernel, n_bins, each).curves for each in origins])


class Densities:
    def __init__(self, params: Params, data: Dataset | None, draft: bool) -> None:
        self.params, self.n_bins = params, params.n_channels
        self.column = column_in(data, params) if data else None
        if self.column is None:
            sample = generated(params.data, params.n_samples, params.domain, params.seed)
        else:
            sample = self.column.derived(_from_column, params.seed)
        self.sample, self.x = sample, _grid(sample, self.n_bins)
        self.estimates = estimates_at(sample, params.kernel, self.n_bins, params.origin)
        self.others = sample.derived(_over_origins, params.kernel, self.n_bins)
        self.moved = self._misplaced(self.others[0])
        self.truth = self.errors = None
        if sample.source:
            self.truth = sample.source.pdf(self.x) * (np.abs(self.x - 0.5) < 0.5)
            self.errors = self._misplaced(self.truth)

    def _misplaced(self, reference: Floats) -> Floats:
        """Total variation, half the L1 distance: the share of the mass that lies elsewhere."""
        return np.abs(self.estimates.curves - reference).sum(axis=1) * (self.x[1] - self.x[0]) / 2

    def numbers(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for meaning, shares in (("moved_since_origin_0", self.moved), ("misplaced", self.errors)):
            if shares is not None:
                keys = (f"{name}_mass_{meaning}" for name in _NUMBER_NAMES)
                found |= zip(keys, shares.tolist(), strict=True)
        first = int(self.sample.periodic)  # on a circle the last bin is drawn at both ends
        return {
            **found,
            "bin_edges": self._in_units(self.estimates.edges[first:]),
            "histogram": self.estimates.heights[first:] / self.sample.length,
            "n_samples": len(self.sample.shares),
        }

    def _in_units(self, shares: Floats) -> Floats:
        return self.sample.low + shares * self.sample.length

    def figures(self, theme: Theme) -> dict[str, Figure]:
        sample, estimates = self.sample, self.estimates
        domain, feature = "interval" if self.column else self.params.domain, self.params.feature

        def curve(x: Floats, heights: Floats) -> Floats:
            return points(self._in_units(x), heights / sample.length)

        margin = 0 if sample.periodic else 1 / self.n_bins
        left, right = self._in_units(np.array([-margin, 1 + margin]))
        stride = slice(None, None, max(self.n_bins // 2, 2))
        x, lowest, highest = self.x[stride], self.others.min(axis=0), self.others.max(axis=0)
        tallest = max(highest[:3].max(), 0 if self.truth is None else self.truth.max())
        tallest = np.clip(highest[3].max(), tallest, 1.5 * tallest)
        window = Window(left, right, 0, 1.22 * tallest / sample.length)
        shared = figures.Backdrop(
            window=held(window, "estimates", theme, is_rescaled=False),
            x_title=plain(axis_name(domain, feature) if feature else sample.name, 40),
            rug=self._in_units(sample.shares[:: -(-len(sample.shares) // 200)]),
            truth=None if self.truth is None else curve(x, self.truth[stride]),
        )
        outlines = [curve(x, each[stride]) for each in estimates.curves]
        edges = estimates.edges.clip(-margin, 1 + margin)
        outlines[0] = curve(np.repeat(edges, 2)[1:-1], np.repeat(estimates.heights, 2))
        drawn = {}
        for index, name in enumerate(figures.NAMES):
            below, above = curve(x, lowest[index, stride]), curve(x, highest[index, stride])
            band = np.vstack([below, above[::-1]])
            error = None if self.errors is None else self.errors[index]
            drawn[name] = figures.estimate_figure(name, outlines[index], band, error, shared, theme)
        return drawn

    def stage(self) -> Stage:
        params, sample, anchor = self.params, self.sample, self.n_bins // 2

        def move(x: float, _: float) -> Changes:
            return {"origin": round((x - sample.low) / sample.length * self.n_bins % 1, 2)}

        edge = sample.low + sample.length * (anchor + params.origin) / self.n_bins
        handle = Handle(
            name="edge",
            label="A bin edge",
            figure="histogram",
            x=edge,
            y=0,
            move=move,
            kind="across",
        )
        headlines = [
            Headline(f"{title} moved", f"{share:.1%}", colour, panel=name)
            for (name, (title, colour)), share in zip(
                figures.NAMES.items(), self.moved, strict=True
            )
        ]
        sliders = [
            parameter_slider(params, "origin", step=0.01, speed=0.3),
            parameter_slider(params, "n_channels", label="Bins in the range"),
        ]
        if sample.source:
            sliders.append(parameter_slider(params, "n_samples"))
        return Stage(
            grid=Grid(["histogram polygon", "linear maxent"], [1, 1], [1, 1]),
            headlines=headlines,
            handles=[handle],
            in_use=SAMPLE_IDLE,
            sliders=sliders,
            notes=["Moved: the share of the mass, since origin 0.", *sample.notes],
            chosen={} if sample.source else {"column": sample.name},
        )

    def toolbar(self) -> Toolbar:
        params, seed = self.params, fields.box(self.params, "seed")
        domain = self.column.fields(params) if self.column else [fields.menu(params, "domain")]
        feature = fields.box(self.params, "feature", placeholder=shortened(self.sample.name, 40))
        return Toolbar(fields=[*domain, feature], settings=[seed])

    def formulas(self) -> list[Formula]:
        size, width = tex(len(self.sample.shares)), tex(self.sample.length / self.n_bins)
        linear = [
            r"f(x) &= \textstyle\sum_n c_n\, k_n(x) / (M w)",
            rf"&= \textstyle\sum_n c_n\, k_n(x) / ({size} \cdot {width})",
        ]
        maxent = [
            r"f(x) &= \exp \textstyle\sum_n \lambda_n k_n(x)",
            rf"\textstyle\int f\, k_n &\approx c_n / {size}",
        ]
        hard = [r"f(x) &= c_n / (M w)", rf"&= c_n / ({size} \cdot {width})"]
        return [
            Formula(linear, "Linear channel density, with spacing w", "linear"),
            Formula(maxent, "Maximum entropy", "maxent"),
            Formula(hard, "Histogram, in bin n of width w"),
        ]
