"""The copula lesson's one view: the pairs on their way to ranks, and how they depend."""

import math
from functools import partial
from typing import Any

import numpy as np

from chanviz.engine.controls.formulas import Formula, coloured, tex, word
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Grid, Handle, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import View
from chanviz.engine.names import named
from chanviz.engine.params import Changes, rounded
from chanviz.figures.marks import Figure
from chanviz.figures.text import fixed, from_log, number, plain_names, short_names
from chanviz.figures.theme import Theme
from chanviz.lessons.copula import figures
from chanviz.lessons.copula.figures import PROBE_COLOUR, Side
from chanviz.lessons.copula.pairs import Estimates, from_table, generated
from chanviz.lessons.copula.params import Params
from chanviz.maths.dirichlet.evidence import strength_of

_N_MARGIN_BINS = 20
_GRID = Grid(
    ["scatter histogram correlation", "scatter channels evidence"], [2.1, 1.4, 1.1], [1, 1]
)
_BESIDE = [Grid([f"scatter {name}"], [1.4, 1], [1]) for name in ("histogram", "channels")]
_STACKED = Grid(["scatter histogram", "scatter evidence"], [1.3, 1], [1.3, 1])


class Dependence(View):
    def __init__(self, params: Params, data: Dataset | None, _: bool) -> None:
        self.params, self.is_generated = params, data is None
        if data:
            self.pairs = data.derived(from_table, params.x, params.y, params.seed)
        else:
            self.pairs = generated(
                params.shape,
                params.dependence,
                margins=(params.margin_x, params.margin_y),
                n_rows=params.n_points,
                seed=params.seed,
            )
        self.names = named(params.features, self.pairs.names)
        self.estimates = self.pairs.derived(Estimates, params.n_bins, params.kernel)
        self.probe_density = float(self.estimates.channels.pdf(*params.probe))
        # The slider is eased, so that its animation lingers at both ends.
        self.progress = params.uniformize**2 * (3 - 2 * params.uniformize)

    def numbers(self) -> dict[str, Any]:
        pairs, estimates, probe = self.pairs, self.estimates, self.params.probe
        return {
            "log10_bayes_factor": estimates.log_bayes_factor / math.log(10),
            "spearman": pairs.copula.spearman,
            "channel_density_at_probe": self.probe_density,
            "pearson": pairs.copula.pearson,
            "kendall": pairs.copula.kendall,
            "histogram_density_at_probe": estimates.histogram_at(*probe),
            "log_bayes_factor": estimates.log_bayes_factor,
            "discount_for_ties": estimates.surplus,
            "verdict": " ".join(_verdict(estimates.log_bayes_factor)),
            "probe_values": [axis.value_at(u) for axis, u in zip(pairs.axes, probe, strict=True)],
            "cell_counts": estimates.table,
            "histogram_density": estimates.histogram,
            "channel_shares": estimates.channels.shares,
            "n_rows": pairs.copula.n_rows,
            "columns": pairs.names,
            "notes": pairs.notes,
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        copula, log_factor = self.pairs.copula, self.estimates.log_bayes_factor
        names, probe = plain_names(self.names), self.params.probe
        density = partial(figures.density_figure, names=names, probe=probe, theme=theme)
        kinds = {"Spearman": copula.spearman, "Kendall": copula.kendall, "Pearson": copula.pearson}
        return {
            "scatter": figures.scatter_figure((self._side(0), self._side(1)), self.progress, theme),
            "histogram": density("Where points crowd, in cells", self.estimates.histogram),
            "channels": density("Where points crowd (the copula)", self.estimates.channel_pixels),
            "correlation": figures.correlation_figure(kinds, theme),
            "evidence": figures.evidence_figure(log_factor, _verdict(log_factor), theme),
        }

    def stage(self) -> Stage:
        params, spearman = self.params, self.pairs.copula.spearman
        sliders = [parameter_slider(params, "uniformize", step=0.005, speed=0.25, panel="scatter")]
        if self.is_generated:
            sliders.append(parameter_slider(params, "dependence", step=0.01))
            sliders.append(parameter_slider(params, "n_points", is_log=True, panel="evidence"))
        on_squares = dict.fromkeys(("histogram", "channels"), self._over_square)
        log_factor, density = self.estimates.log_bayes_factor, fixed(self.probe_density)
        strength = strength_of(log_factor)
        claim = "either way" if not strength else "for a link" if log_factor > 0 else "for no link"
        return Stage(
            grid=_GRID,
            smaller_grids=[*_BESIDE, _STACKED],
            headlines=[
                Headline(f"Evidence {claim}", (strength or "too little").capitalize()),
                Headline("Bayes factor for a link", from_log(log_factor, 2), panel="evidence"),
                Headline(
                    "Rank correlation (Spearman)",
                    "undefined" if spearman is None else fixed(spearman),
                ),
                Headline(
                    "Points near the ring, compared with no link",
                    f"{density} times as many",
                    PROBE_COLOUR,
                    "channels",
                ),
            ],
            handles=self._handles(),
            sliders=[*sliders, parameter_slider(params, "n_bins", panel="histogram")],
            notes=self.pairs.notes,
            hovers={"scatter": self._over_scatter, **on_squares},
            chosen={} if self.is_generated else dict(zip("xy", self.pairs.names, strict=True)),
            entry_names={"probe_values": [self.names]} if params.features else {},
        )

    def formulas(self) -> list[Formula]:
        table, surplus = self.estimates.table, self.estimates.surplus
        u, v = map(fixed, self.params.probe)
        reading = coloured(PROBE_COLOUR, tex(fixed(self.probe_density)))
        meaning = [
            r"c(u, v) &= \frac{p(x, y)}{p(x)\, p(y)}",
            rf"c({tex(u)}, {tex(v)}) &\approx {reading}",
        ]
        ranks = [
            rf"{letter} &= P({word(name, 20)} \le {tex(axis.value_at(share))})"
            for letter, name, axis, share in zip(
                "uv", short_names(self.names, 20), self.pairs.axes, self.params.probe, strict=True
            )
        ]
        ranks.append(f"(u, v) &= {coloured(PROBE_COLOUR, f'({tex(u)}, {tex(v)})')}")
        density = [
            r"c(u, v) &= \sum_{m,n} \frac{C_{mn}}{M}\, \frac{k_m(u)}{w_m}\, \frac{k_n(v)}{w_n}",
            r"C_{mn} &= \textstyle\sum_i k_m(u_i)\, k_n(v_i)",
            f"M &= {tex(f'{table.sum():,}')}",
        ]
        factor = [
            r"\ln \text{BF} &= e(\text{cells}, 1)",
            rf"&\quad - e(\text{{sums by }} u, {table.any(axis=0).sum()})",
            rf"&\quad - e(\text{{sums by }} v, {table.any(axis=1).sum()})",
            *([rf"&\quad - {fixed(surplus)} \text{{ for ties}}"] if surplus else []),
            f"&= {tex(fixed(self.estimates.log_bayes_factor))}",
            r"e(n, \alpha) &= \ln \frac{B(n + \alpha)}{B(\alpha, \dots, \alpha)}",
        ]
        return [
            Formula(
                meaning,
                "The copula’s density at the ranks u, v. With no link it is 1 everywhere.",
                "channels",
            ),
            Formula(ranks, "Ranks: the shares of points left of the ring, and below it", "scatter"),
            Formula(density, "The channel estimate of the copula", "channels"),
            Formula(factor, "The Bayes factor, from the cells’ counts"),
        ]

    def _side(self, index: int) -> Side:
        pairs, n_bins, progress = self.pairs, self.params.n_bins, self.progress
        axis, share = pairs.axes[index], self.params.probe[index]
        values, texts = figures.round_values(*axis.values[[0, -1]].tolist())
        is_ranked = progress > 0.99
        return Side(
            name=plain_names(self.names, 32)[index],
            rows=axis.place(pairs.values[index], pairs.uniform[index], progress),
            borders=axis.place_of_share(np.arange(1, n_bins) / n_bins, progress),
            histogram=axis.histogram(_N_MARGIN_BINS, progress),
            ticks=np.array([0, 0.5, 1]) if is_ranked else axis.place_of_value(values, progress),
            tick_texts=["0", "0.5", "1"] if is_ranked else texts,
            longest_text=max(map(len, texts)),
            probe=self._probe_place(index),
            probe_words=(f"{share:.0%}", ("to the left", "below")[index]),
        )

    def _probe_place(self, index: int) -> float:
        return float(self.pairs.axes[index].place_of_share(self.params.probe[index], self.progress))

    def _shares_at(self, x: float, y: float) -> list[float]:
        """The (u, v) of a place in the scatter."""
        both = zip(self.pairs.axes, (x, y), strict=True)
        return [float(axis.share_at(place, self.progress)) for axis, place in both]

    def _handles(self) -> list[Handle]:
        def move(u: float, v: float) -> Changes:
            return {"probe": rounded(np.clip([u, v], 0, 1), 4)}

        in_scatter = Handle(
            name="probe",
            label="Probe in the scatter",
            figure="scatter",
            x=self._probe_place(0),
            y=self._probe_place(1),
            move=lambda x, y: move(*self._shares_at(x, y)),
            colour=PROBE_COLOUR,
        )
        u, v = self.params.probe
        on_square = partial(Handle, x=u, y=v, move=move, colour=PROBE_COLOUR)
        return [in_scatter] + [
            on_square(name=f"probe-{name}", label=f"Probe on the {name}", figure=name)
            for name in ("histogram", "channels")
        ]

    def _over_scatter(self, x: float, y: float) -> str:
        rows = zip(
            short_names(self.names, 24), self.pairs.axes, "uv", self._shares_at(x, y), strict=True
        )
        return "\n".join(
            f"{name} = {number(axis.value_at(share))}, {letter} = {share:.2f}"
            for name, axis, letter, share in rows
            if 0 <= min(x, y) <= max(x, y) <= 1
        )

    def _over_square(self, u: float, v: float) -> str:
        if not 0 <= min(u, v) <= max(u, v) <= 1:
            return ""
        smooth = float(self.estimates.channels.pdf(u, v))
        return f"histogram {self.estimates.histogram_at(u, v):.2f}\nchannels {smooth:.2f}"


def _verdict(log_factor: float) -> tuple[str, str]:
    """A Bayes factor in words, on two lines."""
    if strength := strength_of(log_factor):
        return f"{strength} for", "dependence" if log_factor > 0 else "independence"
    return "too little", "to tell"
