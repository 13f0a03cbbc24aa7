"""The three views of histograms of M trials: drawn, exact, and by their variance."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from chanviz.cache import lazy
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Grid, Headline, Stage
from chanviz.figures import triangle
from chanviz.figures.marks import (
    Figure,
    Trace,
    area,
    boxes,
    dots,
    in_layer,
    joined,
    line,
    points,
    segments,
)
from chanviz.figures.text import fixed, from_log, indexed, number, percent, short_names
from chanviz.figures.theme import Theme, translucent
from chanviz.lessons.shared.histograms import bin_names, place_text
from chanviz.lessons.simplex import charts, figures, formulas
from chanviz.lessons.simplex.figures import Overlay, discs, interval_figure
from chanviz.lessons.simplex.params import Params, most_trials
from chanviz.lessons.simplex.point import Point
from chanviz.lessons.simplex.toolbar import histograms_toolbar
from chanviz.maths import multinomial, simplex
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.densities import ellipse, radius_holding

_DRAFT_CLOUD = 600  # histograms drawn during a drag; all count in the numbers
_LEAST_SHARE_DRAWN = 0.004  # of the likeliest histogram's probability
_RADIUS = radius_holding(0.95)
_BY_BIN = (
    "probabilities",
    "mean",
    "covariance",
    "sample_mean",
    "sample_covariance",
    "likeliest_histogram",
)


class Histograms(ABC):
    """The experiment and its theory. A view adds what is drawn on the simplex."""

    def __init__(self, params: Params, draft: bool) -> None:
        self.names = bin_names(params.names, len(params.probs))
        self.params, self.point, self.n_trials = params, Point(params, self.names), params.n_trials
        self.probs, self.to_picture = self.point.probs, self.point.flat_corners / self.n_trials
        trials = multinomial.uniform_trials(params.seed, self.n_trials, params.n_histograms)
        self.histograms = drawn = multinomial.histograms_of(trials, self.probs)
        self.mean = self.n_trials * self.probs
        self.cov = multinomial.covariance(self.probs, self.n_trials)
        self.sample_mean, self.sample_cov = drawn.mean(axis=0), np.cov(drawn.T)
        self.wobble = float(np.sqrt(self.cov[0, 0])) / self.n_trials
        is_cut = draft and self.point.n_bins > 2
        self.distinct, self.shares = multinomial.tally(drawn[:_DRAFT_CLOUD] if is_cut else drawn)

    @lazy
    def exact(self) -> tuple[Ints, Floats]:
        """Every possible histogram, and its probability."""
        lattice = simplex.lattice(self.point.n_bins, self.n_trials)
        return lattice, np.exp(multinomial.logpmf(lattice, self.probs))

    def numbers(self) -> dict[str, Any]:
        return {**self._summary(), "probabilities": self.probs}

    def figures(self, theme: Theme) -> dict[str, Figure]:
        if self.point.n_bins == 2:
            main = self._on_interval(theme)
        else:
            theory = self._ellipse(self.mean, self.cov)
            main = figures.shape_figure(
                self.point, self._overlay(theme), ellipse=theory, theme=theme
            )
        moments = {
            "theory": (self.mean, np.sqrt(np.diag(self.cov))),
            "experiment": (self.sample_mean, np.sqrt(np.diag(self.sample_cov))),
        }
        return {
            "simplex": main,
            "moments": charts.moments_figure(self.n_trials, moments, self.names, theme),
            "covariance": charts.covariance_figure(self.cov, self.sample_cov, self.names, theme),
        }

    def stage(self) -> Stage:
        params, n_bins = self.params, self.point.n_bins
        most = most_trials(n_bins, params.show)
        sliders = [
            parameter_slider(
                params, "n_trials", label="Sample size: trials M", high=most, is_log=True
            ),
            parameter_slider(params, "n_histograms", is_log=True, panel="moments"),
        ]
        if n_bins == 5:
            sliders.insert(0, parameter_slider(params, "phase", step=0.1, speed=18))
        grid = Grid(["simplex moments", "simplex covariance"], [1.8, 1], [1, 1.15])
        stage = Stage(
            grid=grid,
            smaller_grids=[Grid([f"simplex {name}"], [1.2, 1], [1]) for name in grid.names[1:]],
            headlines=self._headlines(),
            sliders=sliders,
            entry_names={key: [self.names, self.names] for key in _BY_BIN},
        )
        named = [f"True share of {name}" for name in short_names(self.names, 20)]
        labels = named or [indexed("P", n) for n in range(n_bins)]
        return self.point.added_to(stage, labels, self._hover)

    def toolbar(self) -> Toolbar:
        return histograms_toolbar(self.params)

    def formulas(self) -> list[Formula]:
        mix = formulas.barycentric(self.probs, self.names)
        return [mix, *formulas.moments(self.probs, self.n_trials)]

    @abstractmethod
    def _on_interval(self, theme: Theme) -> Figure:
        """The main figure for two bins."""

    @abstractmethod
    def _overlay(self, theme: Theme) -> Overlay:
        """What is drawn on the triangle or a solid."""

    def _summary(self) -> dict[str, Any]:
        return {
            "total_variance": np.trace(self.cov),
            "sample_total_variance": np.trace(self.sample_cov),
            "first_share_sd": self.wobble,
            "mean": self.mean,
            "covariance": self.cov,
            "sample_mean": self.sample_mean,
            "sample_covariance": self.sample_cov,
        }

    def _likeliest(self) -> dict[str, Any]:
        lattice, chances = self.exact
        best = chances.argmax()
        return {"likeliest_probability": chances[best], "likeliest_histogram": lattice[best]}

    def _headlines(self) -> list[Headline]:
        return [
            Headline("Total variance, theory", number(np.trace(self.cov))),
            Headline("In the experiment", number(np.trace(self.sample_cov))),
        ]

    def _hover(self, probs: Floats) -> str:
        counts = simplex.nearest_counts(probs, self.n_trials)
        share = self.shares[(self.distinct == counts).all(axis=1)].sum()
        chance = from_log(float(multinomial.logpmf(counts, self.probs)))
        histogram = place_text(list(map(str, counts)), self.names, symbol="c")
        return f"{histogram}\nprobability {chance}\nshare drawn {number(share)}"

    def _ellipse(self, mean: Floats, cov: Floats, radius: float = _RADIUS, n: int = 97) -> Floats:
        projected = self.to_picture.T @ cov @ self.to_picture
        return ellipse(mean @ self.to_picture, projected, radius, n_points=n)

    def _pins(self, theme: Theme) -> tuple[Floats, Trace]:
        """The exact probabilities on the interval, as points and as their trace."""
        lattice, chances = self.exact
        visible = (chances > _LEAST_SHARE_DRAWN * chances.max()) | (self.n_trials <= 60)
        pins = points(lattice[visible, 0] / self.n_trials, chances[visible])
        (marks,) = in_layer("result", dots("exact", pins, theme.ink, 7 if len(pins) < 45 else 4))
        return pins, marks


class Cloud(Histograms):
    def _headlines(self) -> list[Headline]:
        name = (short_names(self.names, 16) or ["bin 1"])[0]
        return [
            *(replace(each, panel="covariance") for each in super()._headlines()),
            Headline(f"Typical wobble of the share of {name}", f"± {fixed(self.wobble, 3)}"),
        ]

    def formulas(self) -> list[Formula]:
        return [formulas.wobble(self.probs, self.n_trials), *super().formulas()]

    def _summary(self) -> dict[str, Any]:
        return super()._summary() | (self._likeliest() if self.point.n_bins == 2 else {})

    def _on_interval(self, theme: Theme) -> Figure:
        (pins, exact), x = self._pins(theme), self.distinct[:, 0] / self.n_trials
        reach = 0.4 * min(np.diff(pins[:, 0]).min(initial=1), 0.06)
        bars = boxes(x - reach, x + reach, 0, self.shares)
        traces = [area("cloud", bars, translucent(theme.accent, 0.55)), exact]
        return interval_figure(self.point, Overlay("Drawn (bars) and exact (dots)", traces), theme)

    def _overlay(self, theme: Theme) -> Overlay:
        colour, places = translucent(theme.accent, 0.5), self.distinct @ self.to_picture
        sizes = discs(self.point, self.shares, name="cloud", theme=theme)
        measured = self._ellipse(self.sample_mean, self.sample_cov)
        return Overlay(
            "Samples around the true shares P",
            [dots("cloud", places, colour, size=sizes)],
            key=[("╍  95%, from samples", theme.accent), ("●  larger: more often", theme.accent)],
            on_top=[line("experiment ellipse", measured, theme.accent, dash="dash")],
        )


class Lattice(Histograms):
    def _summary(self) -> dict[str, Any]:
        return self._likeliest() | super()._summary()

    def _headlines(self) -> list[Headline]:
        chance, histogram = self._likeliest().values()
        names = ", ".join(short_names(self.names, 10))
        return [
            Headline(f"Likeliest {names or 'histogram'}", ", ".join(map(str, histogram))),
            Headline("Its probability", percent(chance)),
        ]

    def _on_interval(self, theme: Theme) -> Figure:
        pins, exact = self._pins(theme)
        stems = line("stems", segments(points(pins[:, 0], 0), pins), theme.muted, width=1)
        return interval_figure(
            self.point, Overlay("Exact probabilities", [*in_layer("result", stems), exact]), theme
        )

    def _overlay(self, theme: Theme) -> Overlay:
        lattice, chances = self.exact
        visible = chances > _LEAST_SHARE_DRAWN * chances.max()
        colour, places = translucent(theme.accent, 0.75), lattice[visible] @ self.to_picture
        sizes = discs(self.point, chances[visible], name="exact", theme=theme)
        traces = in_layer("result", dots("exact", places, colour, size=sizes))
        if len(lattice) <= 900:
            traces.insert(0, dots("lattice", lattice @ self.to_picture, theme.muted, size=2))
        key = [("●  larger: more likely", theme.accent)]
        return Overlay("The chance of each histogram", traces, key=key)


class Variance(Histograms):
    def _hover(self, probs: Floats) -> str:
        total = np.trace(multinomial.covariance(probs, self.n_trials))
        place = place_text([fixed(share, 3) for share in probs], self.names)
        return f"{place}\ntotal variance {number(total)}"

    def _on_interval(self, theme: Theme) -> Figure:
        sites = simplex.lattice(2, 100) / 100
        curve = points(sites[:, 0], multinomial.covariance(sites, self.n_trials)[:, 0, 0])
        traces = in_layer("result", line("variance", curve, theme.accent, width=2.5))
        overlay = Overlay("The variance for every P", traces, quantity="variance of a count")
        return interval_figure(self.point, overlay, theme)

    def _overlay(self, theme: Theme) -> Overlay:
        n_steps, variances = {3: 8, 4: 4, 5: 3}[self.point.n_bins], None
        sites = simplex.lattice(self.point.n_bins, n_steps) / n_steps
        covs = multinomial.covariance(sites, self.n_trials)
        curves = joined(self._ellipse(sites * self.n_trials, covs, radius=0.5, n=33))
        if self.point.n_bins == 3:
            pixels = triangle.pixel_probs(triangle.painted_window(self.point.zoom), 96)
            variances = self.n_trials * (pixels * (1 - pixels)).sum(axis=-1)
        return Overlay(
            "The spread for every P",
            in_layer("result", line("ellipses", curves, translucent(theme.ink, 0.55), width=1)),
            key=[("○  ½ sd, elsewhere", theme.muted)],
            variances=variances,
        )
