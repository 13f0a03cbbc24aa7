"""Two histograms as two posteriors, beside a table of their measures."""

from functools import partial
from typing import Any

import numpy as np

from chanviz.cache import Cache, lazy
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Grid, Handle, Headline, Slider, Stage
from chanviz.engine.controls.vectors import with_entry
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.names import LONGEST_NAME
from chanviz.engine.params import Changes
from chanviz.figures.bars import counts_top
from chanviz.figures.estimates import MASSES
from chanviz.figures.marks import Figure
from chanviz.figures.raster import contours
from chanviz.figures.text import from_log, number, short_names
from chanviz.figures.theme import Theme
from chanviz.lessons.compare import figures
from chanviz.lessons.compare.evidence_figures import gauge_figure
from chanviz.lessons.compare.figures import LETTERS, PAIR_COLOURS, SHIFTS
from chanviz.lessons.compare.model import Comparison
from chanviz.lessons.compare.params import Pair, Params
from chanviz.lessons.shared.belief_marginals import density_curve
from chanviz.lessons.shared.histograms import CountControls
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


def _with_row(pair: Pair, index: int, row: list[int]) -> Changes:
    """Both histograms are written out, so that the other stays as it is shown.

    Counts that leave a table take its names along.
    """
    a, b = with_entry(pair.counts.astype(int).tolist(), index, row)
    names = {"names": pair.bin_names, "groups": pair.names} if pair.chosen else {}
    kept = {key: short_names(own, LONGEST_NAME) for key, own in names.items()}
    return {"counts_a": a, "counts_b": b, "data": "", **kept}


class Posteriors(Comparison):
    def __init__(self, params: Params, data: Dataset | None, draft: bool) -> None:
        super().__init__(params, data, draft)
        self.means = np.array([each.mean for each in self.posteriors])
        move = partial(_with_row, self.pair)
        self.controls = [
            CountControls(
                self.counts[index],
                self.means[index],
                partial(move, index),
                colour,
                self.pair.bin_names,
            )
            for index, colour in enumerate(PAIR_COLOURS)
        ]
        self.is_sharp = bool(self.counts.sum(axis=1).min() >= _SHARP_CONCENTRATION)

    @lazy
    def bands(self) -> Floats:
        return np.array([[each.interval(m) for m in MASSES] for each in self.posteriors])

    def numbers(self) -> dict[str, Any]:
        shown = "log_bayes_factor", "plug_in_kl_b_against_a", "kl_b_against_a"
        return dict.fromkeys(shown) | super().numbers()

    def _rows(self) -> list[tuple[str, list[str]]]:
        plug_in = ["undefined"] * 2 if self.plug_in is None else [*map(_in_words, self.plug_in)]
        return [
            ("Plug-in KL of the shares", plug_in),
            ("KL of the posteriors", [*map(number, self.kl)]),
            ("Symmetrised KL", [number(self.kl.sum())]),
            (f"Rényi, order {self.params.order:g}", [*map(_in_words, self.renyi)]),
            ("Hellinger, 0 to 1", [number(self.hellinger)]),
            ("Predictive probability", [*map(from_log, self.log_predictive)]),
            ("… from the prior alone", [*map(from_log, self.log_evidence)]),
        ]

    def figures(self, theme: Theme) -> dict[str, Figure]:
        drawn = {
            "posteriors": self._main_figure(theme),
            "verdict": gauge_figure(self.log_factor, theme),
            "measures": figures.measures_figure(self.pair, self._rows(), theme),
            "counts": figures.counts_figure(self.pair, theme),
        }
        if self.is_sharp:
            drawn["gap"] = figures.gap_figure(self.pair, self.bands, self.means, theme)
        return drawn

    def _main_figure(self, theme: Theme) -> Figure:
        pair = self.pair
        if self.n_bins > 3:
            return figures.intervals_figure(pair, self.bands, self.means, theme=theme)
        if self.n_bins == 2:
            both = [density_curve(each) for each in self.posteriors]
            top = 1.08 * max(curve.window.top for curve in both)
            return figures.curves_figure(pair, [own.density for own in both], top=top, theme=theme)
        n_nodes = 120 if self.draft else 400
        regions = [
            self.cache.derived(_regions, tuple(own.alpha), n_nodes) for own in self.posteriors
        ]
        shares = np.array([each.shares for each in self.controls])
        return figures.triangle_figure(
            pair, regions, shares=shares, is_small=self.is_sharp, theme=theme
        )

    def _own_stage(self) -> Stage:
        plug_in = "undefined" if self.plug_in is None else number(self.plug_in[0])
        return Stage(
            grid=self._grid(),
            headlines=[
                *self.factor_headlines,
                Headline("Plug-in KL(B‖A)", plug_in, panel="measures"),
                Headline("Posteriors’ KL(B‖A)", number(self.kl[0]), panel="measures"),
            ],
            handles=self._handles(),
            sliders=[
                *self._count_sliders(),
                parameter_slider(self.params, "alpha", is_log=True),
                parameter_slider(self.params, "order", step=0.05, panel="measures"),
            ],
            notes=self._notes(),
        )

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
        notes = []
        if self.n_bins == 3 and any(each.is_flat for each in self.posteriors):
            notes.append("A flat posterior has no densest region to draw.")
        if self.pair.chosen:
            notes.append("A drag leaves the table and keeps its counts.")
        return notes

    def _count_sliders(self) -> list[Slider]:
        if self.pair.chosen:
            bins = parameter_slider(self.params, "n_bins", name="bins")
            return [bins] if self.pair.is_numeric else []
        return [
            controls.total_slider(f"total-{letter.lower()}", f"Observations: {name}")
            for controls, letter, name in zip(self.controls, LETTERS, self.groups, strict=True)
        ]

    def _handles(self) -> list[Handle]:
        rings, bars, top = [], [], counts_top(self.counts)
        for own, letter, group, shift in zip(
            self.controls, LETTERS, self.groups, SHIFTS, strict=True
        ):
            key = letter.lower()
            if self.n_bins <= 3:
                rings.append(own.ring(f"counts_{key}", f"The shares in {group}", "posteriors"))
            for n in range(1, self.n_bins + 1):
                name, label = f"{key}-{n}", f"{group}: the count in {own.names[n - 1]}"
                bars.append(own.bar(n - 1, name=name, label=label, x=n + shift, top=top))
        return rings + bars
