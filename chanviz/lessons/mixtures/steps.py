"""EM step by step, on a line or in the plane, from a start that can be dragged."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.stage import Grid, Headline, Stage
from chanviz.engine.data.choice import Chosen
from chanviz.engine.data.datasets import MEASUREMENTS, Dataset
from chanviz.engine.names import named
from chanviz.engine.params import Changes, rounded, window_of
from chanviz.figures import plane
from chanviz.figures.marks import Figure, Window, points
from chanviz.figures.moving_axes import held
from chanviz.figures.text import fixed, percent, short_names
from chanviz.figures.theme import CLASS_COLOURS, Theme, translucent
from chanviz.lessons.mixtures import controls, figures, runs
from chanviz.lessons.mixtures.formulas import EM_STEP, in_words, mixture_formula
from chanviz.lessons.mixtures.params import FAMILIES, MOST_FEATURES, MOST_POINTS, Params
from chanviz.lessons.mixtures.points import Points, histogram, points_of
from chanviz.lessons.shared.several_columns import (
    axis_formula,
    listed,
    principal_names,
    ticked_columns,
)
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.bayes import bayes_rule, most_probable
from chanviz.maths.densities import ellipse
from chanviz.maths.mixture.em import Family
from chanviz.maths.mixture.model import Mixture, mixture_of
from chanviz.maths.mixture.search import SAME_HEIGHT, needles


class Steps:
    """A run of EM, seen at one step. `mixture` is the estimate there."""

    most_columns = 2

    def __init__(self, params: Params, data: Dataset | None, is_draft: bool) -> None:
        self.params, self.is_draft, self.zoom = params, is_draft, window_of(params.zoom)
        self.points = shown = points_of(params, data, self.most_columns)
        self.is_line, self.data = len(shown.names) == 1, data
        self.is_sample = data is not None and data.name in MEASUREMENTS
        numbers = [str(k + 1) for k in range(params.n_components)]
        self.labels = named(params.names, numbers)  # in figures
        self.names = named(params.names, [f"component {number}" for number in numbers])
        self.features = shown.names if shown.plane else named(params.features, shown.names)
        self.family: Family = params.family if self.is_line else "gaussian"
        self.start = rounded(runs.starting_means(params, shown, self.family).flat, shown.decimals)
        self.run = runs.run_from(shown, self.start, params.width, self.family, is_draft)
        self.step = min(params.step, self.run.n_steps)
        self.mixture = mixture_of(self.run.estimates[self.step], self.family)
        self.seen = shown.seen(self.run.estimates[self.step])
        self.drawn = shown.derived(Points.some, MOST_POINTS, params.seed)
        heights = {family: shown.derived(runs.best_heights, family) for family in shown.data}
        self.reference = heights[self.family][params.n_components - 1]
        self.searched_bics = {family: runs.bics_of(shown, each) for family, each in heights.items()}
        with_this_run = heights[self.family].copy()
        self.is_on_sample = self.run.data is not shown.data[self.family]
        if not self.is_on_sample:
            with_this_run[params.n_components - 1] = max(self.reference, self.run.end)
        self.bics = {**self.searched_bics, self.family: runs.bics_of(shown, with_this_run)}
        self.best_size = int(self.bics[self.family].argmin()) + 1

    def numbers(self) -> dict[str, Any]:
        return {
            "log_likelihood_per_point": self.run.log_likelihoods[self.step],
            "final_log_likelihood_per_point": self.run.end,
            "n_components_by_bic": self.best_size,
            "weights": self.mixture.weights,
            "log_likelihood_from_k_means": self.points.derived(
                runs.k_means_height, self.params.n_components, self.family
            ),
            "log_likelihood_from_other_starts": self.reference,
            "n_steps": self.run.n_steps,
            "has_converged": self.run.has_converged,
            **self.run.estimates[self.step]._asdict(),
            "bic": self.bics,
            "log_likelihoods": self.run.log_likelihoods,
            "starting_means": self.run.estimates[0].means,
            "step": self.step,
            "family": self.family,
            "n_points": len(self.points.rows),
            "columns": self.points.names,
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        paths = np.stack([estimate.means for estimate in self.run.estimates], axis=1)
        paths = self.points.plane(paths) if self.points.plane else paths
        bics = {FAMILIES[family]: values for family, values in self.bics.items()}
        scores, searched = self.run.log_likelihoods, np.array(list(self.searched_bics.values()))
        return {
            **(self._line_figures if self.is_line else self._plane_figures)(paths, theme),
            "climb": figures.climb_figure(scores, self.step, self.reference, theme),
            "bic": figures.bic_figure(
                bics, searched, FAMILIES[self.family], self.params.n_components, theme
            ),
        }

    def _plane_figures(self, paths: Floats, theme: Theme) -> dict[str, Figure]:
        shown, size = self.points, self.params.n_components
        window = self.zoom or Window(*np.column_stack([shown.low, shown.high]).ravel().tolist())
        window = held(window, "plane", theme, is_rescaled=False)
        pixels = points(*window.pixel_centres(110 if self.is_draft else 480))
        largest, claims = plane.field_of(partial(_largest_claims, self._seen_mixture()), pixels)
        certainty = largest if size > 1 else None
        key, regions = plane.shading(claims, certainty, size, window, theme, opacity=0.15)
        key.append(plane.key_entry("○", "first guess", theme.ink))
        owners = most_probable(self.mixture.log_joint(shown.rows[self.drawn]))
        rings = ellipse(self.seen.means, self.seen.covs, 2, 61)
        layers = figures.plane_components(
            shown.places[self.drawn], owners, self.labels, rings, paths, self.step, theme
        )
        title, axes = "The data and their groups", self.features
        if shown.plane:
            title = f"{len(shown.names)} features on the principal plane"
            axes = principal_names(shown.plane.shares)
            key = [
                plane.key_entry("●", f"group by all {len(shown.names)}", theme.ink),
                key[-1],
                plane.key_entry("█", "shading by this plane alone", translucent(theme.muted, 0.3)),
            ]
        return {"fit": plane.plane_figure(title, layers, key, regions, window, axes, theme)}

    def _seen_mixture(self) -> Mixture:
        return mixture_of(self.seen, self.family) if self.points.plane else self.mixture

    def _line_figures(self, paths: Floats, theme: Theme) -> dict[str, Figure]:
        shown, now = self.points, self.run.estimates[self.step]
        left, right, *_ = self.zoom or (shown.low[0], shown.high[0])
        left, right = theme.key_span("line", left, right)
        evenly = np.linspace(left, right, 200 if self.is_draft else 700)
        # Extra points around each mean resolve a narrow peak and a Laplacian's corner.
        around = now.means + np.sqrt(now.covs[:, 0]) * np.linspace(-3, 3, 25)
        x = np.union1d(evenly, around.clip(evenly[0], evenly[-1]))
        log_joint, (name,) = self.mixture.log_joint(x), self.features
        fit = figures.line_figure(
            self.points.derived(histogram),
            x,
            np.exp(log_joint),
            paths,
            self.step,
            self.labels,
            name,
            self.zoom,
            theme,
        )
        shares = figures.responsibility_figure(
            x, bayes_rule(log_joint)[0], self.labels, name, theme
        )
        return {"fit": fit, "responsibilities": shares}

    def stage(self) -> Stage:
        params, run, notes = self.params, self.run, self.points.notes
        areas, rows, starts = (
            ["fit climb", "fit bic"],
            [1.0, 1.0],
            self.points.seen(run.estimates[0]).means,
        )
        if self.is_line:
            areas, rows = [*areas, "responsibilities bic"], [1, 0.36, 0.64]
            starts = points(starts[:, 0], figures.start_height(self.points.derived(histogram)[1]))
        if len(self.points.names) < self.most_columns:
            notes = ["These data have one feature, so they are shown on the line.", *notes]
        chosen: Chosen = dict(zip("xy", self.points.names, strict=False)) if self.data else {}
        if self.data and self.points.plane:
            ticked, unticked = self.data.derived(ticked_columns, params.columns, MOST_FEATURES)
            chosen, notes = {"columns": ticked}, [*self._crowding_notes(), *notes, *unticked]
        names, score = short_names(self.names, 20), fixed(run.log_likelihoods[self.step], 3)
        shares = zip(short_names(self.names, 14), self.mixture.weights, CLASS_COLOURS, strict=False)
        features = self.features
        entry_names = {
            "weights": [self.names],
            "means": [self.names, features],
            "starting_means": [self.names, features],
            "covs": [self.names, features, features],
        }
        return Stage(
            grid=Grid(areas, [1.75, 1], rows),
            headlines=[
                Headline("Fit (log-likelihood)", score, panel="climb"),
                replace(self._outcome(), panel="climb"),
                Headline("Groups that BIC picks", str(self.best_size), panel="bic"),
                *(Headline(f"Guess: {n}", f"{w:.0%}", colour, "fit") for n, w, colour in shares),
            ],
            entry_names=entry_names if params.names or params.features else {},
            handles=controls.start_handles(params, self.points, starts, names),
            sliders=controls.sliders(params, run, self.step),
            buttons=controls.buttons(run, self.step),
            notes=notes if self.is_sample else [*notes, *self.points.rounding],
            hovers={"fit": self._hover},
            zooms={"fit": "zoom"},
            chosen=chosen,
            in_use={"means": params.means or self.start, "n_placed": ()},
        )

    def _crowding_notes(self) -> list[str]:
        n_rows, n_features = self.points.rows.shape
        is_small = (n_rows * self.mixture.weights).round() <= n_features
        if not is_small.any():
            return []
        return [
            f"Too few rows in {listed([self.names[k] for k in np.flatnonzero(is_small)])} to learn "
            f"a shape in {n_features} features, so the fit looks better than it is. Try fewer "
            "components, or tick fewer columns."
        ]

    def toolbar(self) -> Toolbar:
        params = self.params

        def place(means: tuple[float, ...]) -> Changes:
            """Editing some of the numbers leaves them the starts of the same components."""
            is_edit = len(means) == len(params.means)
            n_placed = params.n_placed if is_edit and params.n_placed else params.n_components
            return {"means": means, "n_placed": n_placed if means else 0}

        axes = fields.box(params, "features", placeholder=", ".join(self.features))
        return Toolbar(
            fields=[fields.switch(params, "family", FAMILIES)] if self.is_line else [],
            settings=[
                fields.box(params, "means", move=place, placeholder=self.start),
                fields.box(params, "names", placeholder=", ".join(self.labels)),
                *([] if self.points.plane else [axes]),
            ],
        )

    def formulas(self) -> list[Formula]:
        symbols = "w is a group’s share, or weight, and p its density."
        axes = []
        if projection := self.points.plane:
            weights = projection.directions * np.sqrt(self.points.variances)[:, None]
            axes.append(axis_formula(weights, self.features, panel="fit"))
        return [
            in_words(self.mixture.weights, self.labels),
            *axes,
            mixture_formula("x", self.mixture, CLASS_COLOURS, symbols),
            Formula(
                EM_STEP, " ".join(["One step of EM; r is a responsibility.", *self.points.rounding])
            ),
        ]

    def _hover(self, x: float, y: float) -> str:
        shares = self._seen_mixture().responsibilities(x if self.is_line else [x, y])
        claims = zip(short_names(self.names, 30), shares, strict=True)
        lines = [f"{name}: {percent(share)}" for name, share in claims]
        return "\n".join(["On this plane alone", *lines] if self.points.plane else lines)

    def _outcome(self) -> Headline:
        end = self.run.end
        label = f"This start ends at {fixed(end, 3)}"
        if self.is_on_sample:
            return Headline(label, "On a sample")
        if abs(end - self.reference) < SAME_HEIGHT:
            return Headline(label, "Ends well")
        if end > self.reference:
            has_needle = needles(self.run.estimates[-1], len(self.points.rows)).any()
            return Headline(label, "Fits a few points" if has_needle else "Beats the others")
        return Headline(label, "Stalls lower" if self.run.has_converged else "Still climbing")


def _largest_claims(mixture: Mixture, places: Floats) -> tuple[Floats, Ints]:
    shares = mixture.responsibilities(places)
    return shares.max(axis=-1), most_probable(shares)


class StepsOnLine(Steps):
    most_columns = 1
