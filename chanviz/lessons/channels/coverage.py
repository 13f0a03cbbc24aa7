"""Soft coefficients against the multinomial model: their covariance, and intervals' coverage."""

from typing import Any

import numpy as np

from chanviz.cache import Cache, cached
from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula, tex
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Grid, Handle, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.figures.marks import Figure
from chanviz.figures.text import fixed
from chanviz.figures.theme import Theme
from chanviz.lessons.channels import coverage_figures as figures
from chanviz.lessons.channels.coverage_figures import MASS, RUNS_DRAWN
from chanviz.lessons.channels.params import (
    MOST_RUNS,
    MOST_SAMPLES,
    SAMPLE_IDLE,
    Params,
    shared_basis,
)
from chanviz.maths import multinomial
from chanviz.maths.arrays import Bools, Floats, read_only
from chanviz.maths.channels.basis import ChannelBasis
from chanviz.maths.channels.experiments import (
    Source,
    adjacent_sums,
    as_if_counted,
    covers,
    products_of_runs,
)
from chanviz.maths.channels.posterior import ChannelPosterior

SOURCES = {"flat": Source((1,), (0.5,), (0,)), "hill": Source((1,), (0.5,), (0.7,))}

_CALIBRATED = [
    r"\mathrm{cov}[P] &= \frac{S - \bar{P} \bar{P}^\top}{M + A + 1}",
    r"\bar{P} &= \frac{c + A\, \mathrm{E}_{\text{flat}}[k]}{M + A}",
    r"S &= \frac{\sum_i k(x_i) k(x_i)^\top + A\, \mathrm{E}_{\text{flat}}[k k^\top]}{M + A}",
]


@cached(2)
def _samples(truth: str, seed: int) -> Floats:
    """[runs, samples]. Fewer samples are the first of these, so that a slider acts smoothly."""
    return read_only(SOURCES[truth].sample((MOST_RUNS, MOST_SAMPLES), np.random.default_rng(seed)))


class Experiment(Cache):
    """MOST_RUNS samples from a known density, each encoded."""

    def __init__(self, basis: ChannelBasis, truth: str, n_samples: int, seed: int) -> None:
        super().__init__()
        self.basis = basis
        self.probs, self.unit_cov = basis.moments(SOURCES[truth].pdf)
        self.products = products_of_runs(basis, _samples(truth, seed)[:, :n_samples])
        self.coefficients = self.products.sum(axis=-1)

    def posteriors(self, alpha: float, runs: slice) -> dict[str, ChannelPosterior]:
        return {
            "dirichlet": as_if_counted(self.coefficients[runs], alpha),
            "calibrated": self.basis.posterior_from(self.products[runs], alpha),
        }

    def hits(self, alpha: float, span: int) -> dict[str, Bools]:
        """[runs, sums]: whether each interval holds the truth."""
        sums, posteriors = adjacent_sums(self.basis, span), self.posteriors(alpha, slice(None))
        return {name: covers(each, self.probs, sums, MASS) for name, each in posteriors.items()}


_experiment = cached(4)(Experiment)


class Coverage:
    def __init__(self, params: Params, _: Dataset | None, draft: bool) -> None:
        self.params, n_runs = params, params.n_runs
        basis = shared_basis(params.n_channels, params.kernel, (0, 1), params.is_periodic)
        self.experiment = runs = _experiment(basis, params.truth, params.n_samples, params.seed)
        self.most_span = max(params.n_channels // 2, 2)
        self.span = min(params.span, self.most_span)
        self.sums = adjacent_sums(basis, self.span)
        self.chosen = min(params.channel, len(self.sums)) - 1
        hits = runs.derived(Experiment.hits, params.alpha, self.span)
        self.coverages = {name: each[:n_runs].mean(axis=0) for name, each in hits.items()}
        self.covariances = {
            "multinomial": multinomial.covariance(runs.probs, params.n_samples),
            "exact": params.n_samples * runs.unit_cov,
            "simulated": np.cov(runs.coefficients[:n_runs].T),
        }
        neighbour = self.chosen + (1 if self.chosen + 1 < params.n_channels else -1)
        self.pair = self.chosen, neighbour

    def correlation(self, name: str) -> float:
        """Between the chosen channel and its neighbour."""
        cov, (first, second) = self.covariances[name], self.pair
        return float(cov[first, second] / np.sqrt(cov[first, first] * cov[second, second]))

    def numbers(self) -> dict[str, Any]:
        return {
            **{f"{name}_coverage": float(each.mean()) for name, each in self.coverages.items()},
            "neighbour_correlation": self.correlation("exact"),
            "multinomial_neighbour_correlation": self.correlation("multinomial"),
            "coverage_by_channel": self.coverages,
            "covariance": self.covariances,
            "true_probabilities": self.experiment.probs,
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        params, runs, chosen = self.params, self.experiment, self.sums[self.chosen]
        largest = theme.key_span("covariance", 0, self.covariances["multinomial"].max())[1]
        drawn = {
            name: figures.matrix_figure(name, cov, largest, self.pair, theme)
            for name, cov in self.covariances.items()
        }
        latest = slice(max(params.n_runs - RUNS_DRAWN, 0), params.n_runs)
        truth = float(runs.probs @ chosen)
        # One scale for every channel, so that a drag moves no axis.
        truths = self.sums @ runs.probs
        reach = 4.2 * np.sqrt((truths * (1 - truths)).max() / params.n_samples)
        limits = theme.span("intervals", max(truths.min() - reach, 0), min(truths.max() + reach, 1))
        first, last = self.chosen + 1, (self.chosen + self.span - 1) % params.n_channels + 1
        subject = f"channel {first}" if self.span == 1 else f"channels {first} to {last}"
        for name, posterior in runs.posteriors(params.alpha, latest).items():
            ends = posterior.interval(MASS, chosen)
            drawn[name] = figures.intervals_figure(name, ends, truth, subject, limits, theme)
        summary = figures.coverage_figure(self.coverages, self.span, self.chosen, theme)
        return {"coverage": summary, **drawn}

    def toolbar(self) -> Toolbar:
        params, truths = self.params, {"flat": "Flat", "hill": "One hill"}
        return Toolbar(
            fields=[fields.menu(params, "domain"), fields.switch(params, "truth", truths)],
            settings=[fields.box(params, "alpha"), fields.box(params, "seed")],
        )

    def formulas(self) -> list[Formula]:
        matrices, pair, n_samples = self.covariances, self.pair, self.params.n_samples
        m, n = (f"{{{index + 1}}}" for index in pair)
        rules = {
            "exact": rf"M (\mathrm{{E}}[k_{m} k_{n}] - P_{m} P_{n})",
            "multinomial": rf"-M P_{m} P_{n}",
        }
        compared = [
            Formula(
                [rf"&\mathrm{{cov}}[c_{m}, c_{n}]", f"&= {rule} = {tex(matrices[name][pair])}"],
                f"{name.capitalize()} covariance, for M = {n_samples:,}",
                panel=name,
            )
            for name, rule in rules.items()
        ]
        return [*compared, Formula(_CALIBRATED, "The calibrated posterior")]

    def stage(self) -> Stage:
        params, n_sums = self.params, len(self.sums)
        headlines = [
            Headline(f"{title} covers", f"{self.coverages[name].mean():.1%}", colour)
            for name, (title, colour, _) in figures.METHODS.items()
        ]
        pair = f"Correlation of {self.chosen + 1} and {self.pair[1] + 1}"
        for name, label in (("exact", pair), ("multinomial", "Multinomial correlation")):
            correlation = self.correlation(name)
            sign = "+" if correlation >= 0.005 else ""
            headlines.append(Headline(label, sign + fixed(correlation), panel=name))
        handle = Handle(
            name="probe",
            label="Channel",
            figure="coverage",
            x=self.chosen + 1,
            y=figures.coverage_floor(self.coverages),
            move=lambda x, _: {"channel": min(max(round(x), 1), n_sums)},
            kind="across",
            step=1,
        )
        sliders = [
            parameter_slider(params, "n_runs", speed=40),
            parameter_slider(params, "n_channels"),
            parameter_slider(params, "n_samples"),
            parameter_slider(
                params, "span", value=self.span, high=self.most_span, panel="calibrated"
            ),
            parameter_slider(
                params, "channel", value=self.chosen + 1, high=n_sums, panel="calibrated"
            ),
        ]
        grid = Grid(
            ["multinomial exact simulated", "dirichlet calibrated coverage"], [1, 1, 1], [1.1, 1]
        )
        return Stage(
            in_use=SAMPLE_IDLE, grid=grid, headlines=headlines, handles=[handle], sliders=sliders
        )
