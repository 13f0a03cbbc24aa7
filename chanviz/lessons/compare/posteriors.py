"""Two histograms as two posteriors, beside a table of their measures."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chanviz.cache import Cache, lazy
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Grid, Handle, Headline, Slider, Stage
from chanviz.engine.params import Changes
from chanviz.figures.bars import counts_top
from chanviz.figures.estimates import MASSES
from chanviz.figures.marks import Figure
from chanviz.figures.raster import contours
from chanviz.figures.text import from_log, number
from chanviz.figures.theme import Theme
from chanviz.lessons.compare import figures
from chanviz.lessons.compare.evidence_figures import gauge_figure
from chanviz.lessons.compare.figures import LETTERS, PAIR_COLOURS, SHIFTS
from chanviz.lessons.compare.model import Comparison
from chanviz.lessons.shared.belief import Update
from chanviz.lessons.shared.belief_marginals import Curves
from chanviz.lessons.shared.histograms import MOST_COUNT
from chanviz.maths import simplex
from chanviz.maths.arrays import Floats
from chanviz.maths.dirichlet.credible import LogitChart, log_probs_at
from chanviz.maths.dirichlet.distribution import Dirichlet

_SHARP_CONCENTRATION = 2000


def _in_words(value: float) -> str:
    """The sign for infinity is too small to notice in a table."""
    return "infinite" if np.isinf(value) else number(value)


def _regions(_: Cache, alpha: tuple[float, ...], n_nodes: int) -> list[list[Floats]]:
    """For each of MASSES, the closed curves of probs around its highest-density region."""
    belief = Dirichlet(alpha)
    if belief.is_flat:
        return [[] for _ in MASSES]
    levels, chart = LogitChart(belief, 4 * n_nodes).levels(MASSES), LogitChart(belief, n_nodes)
    # A rim of no width below every level closes the curves that run into an edge.
    field = np.pad(chart.along_u + chart.along_v[:, None], 1, constant_values=levels.min() - 1)
    u, v = (np.pad(nodes, 1, mode="edge") for nodes in (chart.u, chart.v))
    traced = contours(u, v, field, levels.tolist())
    return [[np.exp(log_probs_at(*curve.T)) for curve in curves] for curves in traced]


class Posteriors:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.params, self.pair = comparison, comparison.params, comparison.pair
        beliefs, counts = comparison.posteriors, self.pair.counts
        self.n_bins, self.means = counts.shape[1], np.array([each.mean for each in beliefs])
        totals = counts.sum(axis=1, keepdims=True)
        self.shares = np.where(totals > 0, counts / np.maximum(totals, 1), self.means)
        self.is_sharp = bool(totals.min() >= _SHARP_CONCENTRATION)

    @lazy
    def bands(self) -> Floats:
        return np.array([[each.interval(m) for m in MASSES] for each in self.comparison.posteriors])

    def numbers(self) -> dict[str, Any]:
        shown = "log_bayes_factor", "plug_in_kl_b_against_a", "kl_b_against_a"
        return dict.fromkeys(shown) | self.comparison.numbers()

    def _rows(self) -> list[tuple[str, list[str]]]:
        it = self.comparison
        plug_in = ["undefined"] * 2 if it.plug_in is None else [*map(_in_words, it.plug_in)]
        return [
            ("Plug-in KL of the shares", plug_in),
            ("KL of the posteriors", [*map(number, it.kl)]),
            ("Symmetrised KL", [number(it.kl.sum())]),
            (f"Rényi, order {self.params.order:g}", [*map(_in_words, it.renyi)]),
            ("Hellinger, 0 to 1", [number(it.hellinger)]),
            ("Predictive probability", [*map(from_log, it.log_predictive)]),
            ("… from the prior alone", [*map(from_log, it.log_evidence)]),
        ]

    def figures(self, theme: Theme) -> dict[str, Figure]:
        drawn = {
            "posteriors": self._main_figure(theme),
            "verdict": gauge_figure(self.comparison.log_factor, theme),
            "measures": figures.measures_figure(self._rows(), theme),
            "counts": figures.counts_figure(self.pair, theme),
        }
        if self.is_sharp:
            drawn["gap"] = figures.gap_figure(self.bands, self.means, theme)
        return drawn

    def _main_figure(self, theme: Theme) -> Figure:
        pair, it = self.pair, self.comparison
        if self.n_bins > 3:
            return figures.intervals_figure(pair, self.bands, self.means, theme=theme)
        if self.n_bins == 2:
            both = [Curves(Update(it.prior, row), None).curves["posterior"] for row in pair.counts]
            top = 1.08 * max(curve.window.top for curve in both)
            return figures.curves_figure(pair, [own.density for own in both], top=top, theme=theme)
        n_nodes = 120 if it.draft else 400
        regions = [it.cache.derived(_regions, tuple(own.alpha), n_nodes) for own in it.posteriors]
        return figures.triangle_figure(
            pair, regions, self.means, shares=self.shares, is_small=self.is_sharp, theme=theme
        )

    def stage(self) -> Stage:
        it, indices = self.comparison, range(2)
        rings = [self._ring(index) for index in indices] if self.n_bins <= 3 else []
        bars = [self._bar(index, at) for index in indices for at in range(self.n_bins)]
        plug_in = "undefined" if it.plug_in is None else number(it.plug_in[0])
        stage = Stage(
            grid=self._grid(),
            headlines=[
                it.factor_headline,
                Headline("Plug-in KL(B‖A)", plug_in),
                Headline("Posteriors’ KL(B‖A)", number(it.kl[0])),
            ],
            handles=rings + bars,
            sliders=[
                *self._count_sliders(),
                parameter_slider(self.params, "alpha", is_log=True),
                parameter_slider(self.params, "order", step=0.05),
            ],
            notes=self._notes(),
        )
        return it.with_pair(stage)

    def toolbar(self) -> Toolbar:
        return Toolbar()

    def formulas(self) -> list[Formula]:
        return self.comparison.formulas()

    def _grid(self) -> Grid:
        if self.n_bins > 3:
            last = "gap" if self.is_sharp else "measures"
            areas = ["posteriors verdict", "posteriors measures", f"counts {last}"]
            return Grid(areas, [1.45, 1], [0.72, 1.1, 1.1])
        areas = ["posteriors verdict", "posteriors measures", "posteriors counts"]
        if self.is_sharp:
            areas[-1] = "gap counts"
        return Grid(areas, [1.3, 1], [0.72, 1.1, 1.05])

    def _notes(self) -> list[str]:
        it, notes = self.comparison, []
        if it.plug_in is None:
            notes.append("An empty histogram has no shares to plug in; its posterior is the prior.")
        elif np.isinf(it.plug_in).any():
            notes.append("One histogram fills a bin that is empty in the other: plug-in KL is ∞.")
        if np.isinf(it.renyi).any():
            notes.append("Above order 1, Rényi is ∞ when one posterior’s tail is too thin.")
        if self.n_bins == 3 and any(each.is_flat for each in it.posteriors):
            notes.append("A flat posterior has no densest region to draw.")
        if self.pair.chosen:
            notes.append("A drag leaves the table and keeps its counts.")
        return notes

    def _with(self, index: int, row: ArrayLike) -> Changes:
        """Both histograms are written out, so that the other stays as it is shown."""
        rows = self.pair.counts.astype(int)
        rows[index] = row
        return {"counts_a": rows[0].tolist(), "counts_b": rows[1].tolist(), "data": ""}

    def _scaled(self, index: int, total: float) -> Changes:
        return self._with(index, simplex.nearest_counts(self.shares[index], round(total)))

    def _count_sliders(self) -> list[Slider]:
        if self.pair.chosen:
            bins = replace(parameter_slider(self.params, "n_bins"), name="bins")
            return [bins] if self.pair.is_numeric else []
        return [
            Slider(
                name=f"total-{letter.lower()}",
                label=f"Observations in {letter}",
                value=int(self.pair.counts[index].sum()),
                low=1,
                high=MOST_COUNT,
                move=partial(self._scaled, index),
                step=1,
                is_log=True,
                colour=PAIR_COLOURS[index],
            )
            for index, letter in enumerate(LETTERS)
        ]

    def _ring(self, index: int) -> Handle:
        total = min(int(self.pair.counts[index].sum()), MOST_COUNT) or 10
        corners = simplex.TRIANGLE if self.n_bins == 3 else simplex.INTERVAL

        def move(x: float, y: float) -> Changes:
            shares = simplex.moved_to(self.shares[index], corners, np.array([x, y]))
            return self._with(index, simplex.nearest_counts(shares, total))

        (x, y), letter = self.shares[index] @ corners, LETTERS[index]
        return Handle(
            name=f"counts_{letter.lower()}",
            label=f"The shares in {letter}",
            figure="posteriors",
            x=x,
            y=y,
            move=move,
            colour=PAIR_COLOURS[index],
            kind="point" if self.n_bins == 3 else "across",
            step=1 / total,
        )

    def _bar(self, index: int, at: int) -> Handle:
        row, letter = self.pair.counts[index], LETTERS[index]

        def move(_: float, height: float) -> Changes:
            count = np.clip(height, 0, min(counts_top(self.pair.counts), MOST_COUNT))
            return self._with(index, [*row[:at], round(count), *row[at + 1 :]])

        return Handle(
            name=f"{letter.lower()}-{at + 1}",
            label=f"{letter}’s count in bin {at + 1}",
            figure="counts",
            x=at + 1 + SHIFTS[index],
            y=row[at],
            move=move,
            colour=PAIR_COLOURS[index],
            kind="upright",
            step=1,
        )
