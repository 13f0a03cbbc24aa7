"""The measures of two histograms against the sample size, and against the prior's alpha."""

from typing import Any

import numpy as np

from chanviz.cache import Cache
from chanviz.engine.controls.stage import Button, Grid, Handle, Headline, Slider
from chanviz.engine.params import Changes
from chanviz.figures.marks import Figure
from chanviz.figures.text import from_log, number
from chanviz.figures.theme import Theme
from chanviz.lessons.compare import evidence_figures as figures
from chanviz.lessons.compare.belief_figures import PAIR_COLOURS
from chanviz.lessons.compare.evidence_figures import ONE_COLOUR, TWO_COLOUR, Series, Sweep
from chanviz.lessons.compare.measures import Comparison
from chanviz.lessons.compare.params import MOST_SIZE, Params
from chanviz.lessons.shared.histograms import LEAST_ALPHA, MOST_ALPHA
from chanviz.maths.arrays import Floats, defined
from chanviz.maths.dirichlet.comparison import measured, simulated_pairs, spread
from chanviz.maths.dirichlet.evidence import EmpiricalAlpha, empirical_alpha, log_evidence, verdict

Rows = tuple[tuple[float, ...], ...]

SIZES = np.rint(np.geomspace(1, MOST_SIZE, 16))
ALPHAS = np.geomspace(LEAST_ALPHA, MOST_ALPHA, 121)
MEASURES = {  # a button's label, and the full name
    "kl": ("KL", "Posteriors’ KL(B‖A)"),
    "symmetrised": ("Symmetrised", "Symmetrised KL"),
    "renyi": ("Rényi", "Rényi(B‖A)"),
    "hellinger": ("Hellinger", "Hellinger distance"),
    "predictive": ("Predictive", "Surprise −ln p(B | A)"),
}

_NO_OPTIMUM = {"even": "none: α → ∞", "one bin": "none: α → 0", "too few": "any α"}
_ALONE = {"even": "none, it is too even", "one bin": "none, it fills one bin", "too few": "any"}


def measure_buttons(params: Params) -> list[Button]:
    def button(name: str, label: str, full: str) -> Button:
        mark = "● " if name == params.measure else ""
        return Button(
            name=name,
            label=mark + label,
            description=f"Plot: {full}",
            move=lambda: {"measure": name},
        )

    return [button(name, *texts) for name, texts in MEASURES.items()]


def _measure_figure(params: Params, sweep: Sweep, series: list[Series], theme: Theme) -> Figure:
    kind = figures.distance_figure if params.measure == "hellinger" else figures.divergence_figure
    return kind(MEASURES[params.measure][1], sweep, series, theme)


def _rows(counts: Floats) -> Rows:
    return tuple(map(tuple, counts.tolist()))


def n_runs(n_bins: int) -> int:
    """Fewer for many bins, where the measures also vary less."""
    return int(np.clip(900 // n_bins, 60, 300))


def _pairs(_: Cache, rows: Rows, sizes: tuple[float, ...], seed: int) -> Floats:
    rng = np.random.default_rng(seed)
    return simulated_pairs(np.array(rows), np.array(sizes, dtype=int), n_runs(len(rows[0])), rng)


def _spreads(memory: Cache, name: str, alpha: float, order: float, *experiment: Any) -> Floats:
    """[world, size, 3]."""
    a, b = memory.derived(_pairs, *experiment)
    return spread(measured(name, b, a, np.full(a.shape[-1], alpha), order))


class AgainstSize:
    """Fresh pairs of every size, from one source and from two."""

    def __init__(self, comparison: Comparison, memory: Cache, draft: bool) -> None:
        self.comparison, self.params = comparison, comparison.params
        params, rows = self.params, _rows(comparison.pair.counts)

        def spreads(name: str, sizes: tuple[float, ...]) -> Floats:
            alpha = 1 if name == "plug-in" else params.alpha
            order = params.order if name == "renyi" else 1
            return memory.derived(_spreads, name, alpha, order, rows, sizes, params.seed)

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
            **self.comparison.numbers(),
        }

    def draw(self, theme: Theme) -> dict[str, Figure]:
        sweep = Sweep("observations M in each histogram", SIZES, self.params.size)

        def worlds(values: Floats) -> list[Series]:
            return [
                Series("one source", values[0], ONE_COLOUR),
                Series("two sources", values[1], TWO_COLOUR, "dash"),
            ]

        title = "Bayes factor of simulated pairs"
        return {
            "factor": figures.factor_figure(title, sweep, worlds(self.factors), theme),
            "measure": _measure_figure(self.params, sweep, worlds(self.measures), theme),
            "plugin": figures.divergence_figure(
                "Plug-in KL(B‖A)", sweep, worlds(self.plug_ins), theme
            ),
        }

    def grid(self) -> Grid:
        return Grid(["factor measure", "factor plugin"], [1.1, 1], [1, 1])

    def headlines(self) -> list[Headline]:
        label = MEASURES[self.params.measure][0].replace("Predictive", "Surprise")
        return [
            Headline("Bayes factor, if one source", from_log(self.factor[0]), ONE_COLOUR),
            Headline("Bayes factor, if two sources", from_log(self.factor[1]), TWO_COLOUR),
            Headline(f"{label}, if one source", number(self.measure[0]), ONE_COLOUR),
        ]

    def notes(self) -> list[str]:
        a, b = self.comparison.pair.counts
        notes = [
            f"Median and middle 80% of {n_runs(len(a))} pairs, drawn from A and B pooled (one "
            "source) or from each one’s shares (two)."
        ]
        if np.allclose(a * b.sum(), b * a.sum(), rtol=1e-12) and a.any() == b.any():
            notes.append("A and B have equal shares, so both worlds are the same.")
        return notes

    def sliders(self) -> list[Slider]:
        return [
            Slider(
                name="size",
                label="Sample size M",
                value=self.params.size,
                low=1,
                high=MOST_SIZE,
                move=_size,
                step=1,
                is_log=True,
            )
        ]

    def handles(self) -> list[Handle]:
        x, y = np.log10(self.params.size), float(figures.factor_height(self.factor[0]))

        def move(x: float, _: float) -> Changes:
            return _size(_two_digits(x, 1, MOST_SIZE))

        step = np.log10(1 + 1 / self.params.size)
        return [
            Handle(
                name="cursor",
                label="Sample size",
                figure="factor",
                x=x,
                y=y,
                move=move,
                colour=ONE_COLOUR,
                kind="across",
                step=step,
            )
        ]


def _size(size: float) -> Changes:
    return {"size": round(size)}


def _two_digits(exponent: float, low: float, high: float) -> float:
    return float(f"{10 ** np.clip(exponent, np.log10(low), np.log10(high)):.2g}")


def _optima(_: Cache, rows: Rows) -> list[EmpiricalAlpha]:
    """For A, for B and for both."""
    return [*map(empirical_alpha, rows), empirical_alpha(rows)]


class AgainstAlpha:
    """The pair itself under every prior, and the prior that the counts choose."""

    def __init__(self, comparison: Comparison, memory: Cache, draft: bool) -> None:
        self.comparison, self.params = comparison, comparison.params
        params, counts = self.params, comparison.pair.counts
        self.optima = memory.derived(_optima, _rows(counts))
        self.best = self.optima[-1]
        peaks = np.array([each.alpha or 0 for each in self.optima])
        self.peaks = peaks[(peaks >= LEAST_ALPHA) & (peaks <= MOST_ALPHA)]
        self.alphas = np.union1d(ALPHAS, self.peaks)
        priors = np.outer(self.alphas, np.ones(counts.shape[1]))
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
            **self.comparison.numbers(),
        }

    def draw(self, theme: Theme) -> dict[str, Figure]:
        sweep = Sweep("prior strength α", self.alphas, self.params.alpha)
        factors = [Series("A and B", self.factors, theme.accent)]
        measures = [Series("posteriors", self.measures, theme.accent)]
        if self.params.measure == "kl" and self.comparison.plug_in is not None:
            flat = np.full(len(self.alphas), self.comparison.plug_in[0])
            measures.append(Series("plug-in", flat, theme.muted, "dot"))
        looks = ("A", "B", "both"), self.evidence, (*PAIR_COLOURS, theme.accent)
        evidence = [Series(*look) for look in zip(*looks, ("dot", "dash", "solid"), strict=True)]
        return {
            "factor": figures.factor_figure("Bayes factor under each prior", sweep, factors, theme),
            "measure": _measure_figure(self.params, sweep, measures, theme),
            "evidence": figures.peaks_figure(sweep, evidence, self.peaks, theme),
        }

    def grid(self) -> Grid:
        return Grid(["factor measure", "factor evidence"], [1.1, 1], [1, 1])

    def headlines(self) -> list[Headline]:
        best = number(self.best.alpha) if self.best.alpha else _NO_OPTIMUM[self.best.case]
        return [self.comparison.factor_headline, Headline("Empirical-Bayes α, for both", best)]

    def notes(self) -> list[str]:
        notes = [f"{verdict(self.comparison.log_factor).capitalize()}."]
        if self.best.reason:
            return [*notes, f"No best α: {self.best.reason}."]
        alone = [
            f"{letter} alone: {number(each.alpha) if each.alpha else _ALONE[each.case]}"
            for letter, each in zip("AB", self.optima, strict=False)
        ]
        notes.append(f"Best α for {'; for '.join(alone)}.")
        if self.best.alpha not in self.peaks:
            notes.append("The best α for both lies beyond the plot.")
        return notes

    def sliders(self) -> list[Slider]:
        return []

    def buttons(self) -> list[Button]:
        if self.best.alpha not in self.peaks:
            return []
        changes = {"alpha": float(f"{self.best.alpha:.4g}")}
        return [
            Button(
                name="best",
                label="Use the best α",
                description="Set α by empirical Bayes",
                move=lambda: changes,
            )
        ]

    def handles(self) -> list[Handle]:
        x, y = np.log10(self.params.alpha), float(figures.factor_height(self.comparison.log_factor))

        def move(x: float, _: float) -> Changes:
            return {"alpha": _two_digits(x, LEAST_ALPHA, MOST_ALPHA)}

        return [
            Handle(
                name="cursor",
                label="Prior strength",
                figure="factor",
                x=x,
                y=y,
                move=move,
                colour=None,
                kind="across",
                step=0.05,
            )
        ]
