"""The measures of two histograms against the sample size, and against the prior's alpha."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from chanviz.cache import Cache
from chanviz.engine.controls.fields import Toolbar, box
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Button, Grid, Handle, Headline, Slider, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes
from chanviz.figures.marks import Figure
from chanviz.figures.text import from_log, number, plain, plain_names
from chanviz.figures.theme import Theme
from chanviz.lessons.compare.evidence_figures import (
    ONE_COLOUR,
    TWO_COLOUR,
    LogAxis,
    Series,
    distance_figure,
    divergence_figure,
    factor_figure,
    factor_height,
    peaks_figure,
)
from chanviz.lessons.compare.figures import PAIR_COLOURS
from chanviz.lessons.compare.model import Comparison
from chanviz.lessons.compare.params import MOST_SIZE, Params
from chanviz.lessons.shared.histograms import LEAST_ALPHA, MOST_ALPHA
from chanviz.maths.arrays import Floats, defined
from chanviz.maths.dirichlet.comparison import measured, simulated_pairs, spread
from chanviz.maths.dirichlet.evidence import EmpiricalAlpha, empirical_alpha, log_evidence

Rows = tuple[tuple[float, ...], ...]
Experiment = tuple[Rows, tuple[float, ...], int]  # the counts, the sample sizes and the seed

SIZES = np.rint(np.geomspace(1, MOST_SIZE, 16))
ALPHAS = np.geomspace(LEAST_ALPHA, MOST_ALPHA, 121)
MEASURES = {  # a button's label, and the full name
    "kl": ("KL", "Posteriors’ KL({b}‖{a})"),
    "symmetrised": ("Symmetrised", "Symmetrised KL"),
    "renyi": ("Rényi", "Rényi({b}‖{a})"),
    "hellinger": ("Hellinger", "Hellinger distance"),
    "predictive": ("Predictive", "Surprise −ln p({b} | {a})"),
}

_NO_OPTIMUM = {"even": "none: α → ∞", "one bin": "none: α → 0", "too few": "any α"}
_ALONE = {"even": "none, it is too even", "one bin": "none, it fills one bin", "too few": "any"}


def _measure_buttons(view: Comparison) -> list[Button]:
    return [
        Button(
            name=name,
            label=f"● {label}" if name == view.params.measure else label,
            description=f"Plot: {view.with_groups(full_name)}",
            move=partial(dict, measure=name),
            panel="measure",
        )
        for name, (label, full_name) in MEASURES.items()
    ]


def _prior_sliders(params: Params) -> list[Slider]:
    alpha = parameter_slider(params, "alpha", is_log=True)
    order = parameter_slider(params, "order", step=0.05)
    return [alpha, order] if params.measure == "renyi" else [alpha]


def _cursor(slider: Slider, log_factor: float, *, step: float, colour: str | None = None) -> Handle:
    """A ring on the Bayes factor's curve, which moves the slider to values of two digits."""

    def move(x: float, _: float) -> Changes:
        return slider.move(float(f"{10 ** np.clip(x, *np.log10([slider.low, slider.high])):.2g}"))

    return Handle(
        name="cursor",
        label=slider.label,
        figure="factor",
        x=np.log10(slider.value),
        y=float(factor_height(log_factor)),
        move=move,
        colour=colour,
        kind="across",
        step=step,
    )


def _measure_figure(
    view: Comparison, across: LogAxis, series: list[Series], theme: Theme
) -> Figure:
    measure = view.params.measure
    draw = distance_figure if measure == "hellinger" else divergence_figure
    return draw(plain(view.with_groups(MEASURES[measure][1]), 60), across, series, theme)


def _rows(counts: Floats) -> Rows:
    return tuple(map(tuple, counts.tolist()))


def _n_runs(n_bins: int) -> int:
    """Fewer for many bins, where the measures also vary less."""
    return int(np.clip(900 // n_bins, 60, 300))


def _pairs(_: Cache, rows: Rows, sizes: tuple[float, ...], seed: int) -> Floats:
    rng = np.random.default_rng(seed)
    return simulated_pairs(np.array(rows), np.array(sizes, dtype=int), _n_runs(len(rows[0])), rng)


def _spreads(cache: Cache, name: str, alpha: float, order: float, experiment: Experiment) -> Floats:
    """[world, size, 3]."""
    a, b = cache.derived(_pairs, *experiment)
    return spread(measured(name, b, a, np.full(a.shape[-1], alpha), order))


class AgainstSize(Comparison):
    """Fresh pairs of every size, from one source and from two."""

    def __init__(self, params: Params, data: Dataset | None, draft: bool) -> None:
        super().__init__(params, data, draft)
        rows = _rows(self.counts)

        def spreads(name: str, sizes: tuple[float, ...]) -> Floats:
            alpha = 1 if name == "plug-in" else params.alpha
            order = params.order if name == "renyi" else 1
            return self.cache.derived(_spreads, name, alpha, order, (rows, sizes, params.seed))

        names = "bayes-factor", params.measure, "plug-in"
        self.factors, self.measures, self.plug_ins = (spreads(n, tuple(SIZES)) for n in names)
        self.factor, self.measure = (spreads(n, (params.size,))[:, 0, 1] for n in names[:2])

    def numbers(self) -> dict[str, Any]:
        measure = self.params.measure.replace("predictive", "surprise")
        return {
            "median_log_bayes_factor_if_one_source": float(self.factor[0]),
            "median_log_bayes_factor_if_two_sources": float(self.factor[1]),
            f"median_{measure}_if_one_source": defined(self.measure[0]),
            f"median_{measure}_if_two_sources": defined(self.measure[1]),
            **super().numbers(),
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        across = LogAxis("observations M in each histogram", SIZES, self.params.size)

        def worlds(values: Floats) -> list[Series]:
            return [
                Series("one source", values[0], ONE_COLOUR),
                Series("two sources", values[1], TWO_COLOUR, "dash"),
            ]

        title = "Bayes factor of simulated pairs"
        plug_in = plain(self.with_groups("Plug-in KL({b}‖{a})"), 60)
        return {
            "factor": factor_figure(title, across, worlds(self.factors), theme),
            "measure": _measure_figure(self, across, worlds(self.measures), theme),
            "plugin": divergence_figure(plug_in, across, worlds(self.plug_ins), theme),
        }

    def _own_stage(self) -> Stage:
        params, (a, b) = self.params, self.counts
        size = parameter_slider(params, "size", is_log=True)
        step = np.log10(1 + 1 / params.size)
        label = MEASURES[params.measure][0].replace("Predictive", "Surprise")
        notes = [
            f"Median and middle 80% of {_n_runs(len(a))} pairs, drawn from both pooled (one "
            "source) or from each one’s shares (two)."
        ]
        if np.allclose(a * b.sum(), b * a.sum(), rtol=1e-12) and a.any() == b.any():
            notes.append(
                self.with_groups("{a} and {b} have equal shares, so both worlds are the same.")
            )
        return Stage(
            grid=Grid(["factor measure", "factor plugin"], [1.1, 1], [1, 1]),
            headlines=[
                Headline("Bayes factor, if one source", from_log(self.factor[0]), ONE_COLOUR),
                Headline("Bayes factor, if two sources", from_log(self.factor[1]), TWO_COLOUR),
                Headline(f"{label}, if one source", number(self.measure[0]), ONE_COLOUR, "measure"),
            ],
            handles=[_cursor(size, self.factor[0], step=step, colour=ONE_COLOUR)],
            sliders=[size, *_prior_sliders(params)],
            buttons=_measure_buttons(self),
            notes=notes,
        )

    def toolbar(self) -> Toolbar:
        return Toolbar(settings=[box(self.params, "seed")])


def _optima(_: Cache, rows: Rows) -> list[EmpiricalAlpha]:
    """For A, for B and for both."""
    return [*map(empirical_alpha, rows), empirical_alpha(rows)]


class AgainstAlpha(Comparison):
    """The pair itself under every prior, and the prior that the counts choose."""

    def __init__(self, params: Params, data: Dataset | None, draft: bool) -> None:
        super().__init__(params, data, draft)
        counts = self.counts
        self.optima = self.cache.derived(_optima, _rows(counts))
        self.best = self.optima[-1]
        peaks = np.array([each.alpha or 0 for each in self.optima])
        self.peaks = peaks[(peaks >= LEAST_ALPHA) & (peaks <= MOST_ALPHA)]
        self.alphas = np.union1d(ALPHAS, self.peaks)
        priors = np.outer(self.alphas, np.ones(self.n_bins))
        self.factors, self.measures = (
            measured(name, counts[1], counts[0], priors, params.order)
            for name in ("bayes-factor", params.measure)
        )
        logs = log_evidence(counts[:, None], priors)
        logs = np.vstack([logs, logs.sum(axis=0)])
        self.evidence = np.exp(logs - logs.max(axis=1, keepdims=True))

    def numbers(self) -> dict[str, Any]:
        found = dict(zip(("_for_a", "_for_b", ""), self.optima, strict=True))
        return {
            **dict.fromkeys(["log_bayes_factor", "empirical_alpha"]),
            **{f"empirical_alpha{which}": best.alpha for which, best in found.items()},
            **{f"empirical_case{which}": best.case for which, best in found.items()},
            **super().numbers(),
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        across = LogAxis("prior strength α", self.alphas, self.params.alpha)
        factors = [Series("factor", self.factors, theme.accent)]
        measures = [Series("posteriors", self.measures, theme.accent)]
        if self.params.measure == "kl" and self.plug_in is not None:
            flat = np.full(len(self.alphas), self.plug_in[0])
            measures.append(Series("plug-in", flat, theme.muted, "dot"))
        looks = (
            (*plain_names(self.pair.names, 10), "both"),
            self.evidence,
            (*PAIR_COLOURS, theme.accent),
        )
        evidence = [Series(*look) for look in zip(*looks, ("dot", "dash", "solid"), strict=True)]
        return {
            "factor": factor_figure("Bayes factor under each prior", across, factors, theme),
            "measure": _measure_figure(self, across, measures, theme),
            "evidence": peaks_figure(across, evidence, self.peaks, theme),
        }

    def _own_stage(self) -> Stage:
        best = self.best
        sliders, buttons = _prior_sliders(self.params), _measure_buttons(self)
        if best.alpha in self.peaks:
            label, description = "Use the best α", "Set α by empirical Bayes"
            move: Callable[[], Changes] = partial(dict, alpha=float(f"{best.alpha:.4g}"))
            buttons.append(
                Button(
                    name="best", label=label, description=description, move=move, panel="evidence"
                )
            )
        text = number(best.alpha) if best.alpha else _NO_OPTIMUM[best.case]
        return Stage(
            grid=Grid(["factor measure", "factor evidence"], [1.1, 1], [1, 1]),
            headlines=[
                *self.factor_headlines,
                Headline("Best α for both (empirical Bayes)", text, panel="evidence"),
            ],
            handles=[_cursor(sliders[0], self.log_factor, step=0.05)],
            sliders=sliders,
            buttons=buttons,
            notes=self._notes(),
        )

    def _notes(self) -> list[str]:
        if self.best.reason:
            return [f"No best α: {self.best.reason}."]
        alone = [
            f"{name} alone: {number(each.alpha) if each.alpha else _ALONE[each.case]}"
            for name, each in zip(self.groups, self.optima, strict=False)
        ]
        notes = [f"Best α for {'; for '.join(alone)}."]
        if self.best.alpha not in self.peaks:
            notes.append("The best α for both lies beyond the plot.")
        return notes
