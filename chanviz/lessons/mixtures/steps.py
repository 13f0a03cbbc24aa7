"""EM step by step, on a line or in the plane, from a start that can be dragged."""

from functools import partial
from typing import Any

import numpy as np

from chanviz.engine.controls.stage import Button, Grid, Handle, Headline, Slider, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes, ParameterError, rounded, window_of
from chanviz.figures import plane
from chanviz.figures.marks import Figure, Window, points
from chanviz.figures.moving_axes import held
from chanviz.figures.text import fixed, percent
from chanviz.figures.theme import CLASS_COLOURS, Theme
from chanviz.lessons.mixtures import figures as mixtures
from chanviz.lessons.mixtures import params as limits
from chanviz.lessons.mixtures import progress_figures as em_progress
from chanviz.lessons.mixtures.params import FAMILIES, Params
from chanviz.lessons.mixtures.points import (
    best_heights,
    k_means_height,
    points_of,
    rough_means,
    run_from,
    unlucky_means,
)
from chanviz.maths.arrays import Floats
from chanviz.maths.bayes import bayes_rule, most_probable
from chanviz.maths.densities import ellipse
from chanviz.maths.mixture.em import Family
from chanviz.maths.mixture.model import bic, mixture_of, n_free_parameters
from chanviz.maths.mixture.search import SAME_HEIGHT, needles

_MOST_BARS = 60


class Steps:
    """A run of EM, seen at one step. `mixture` is the estimate there."""

    def __init__(self, params: Params, data: Dataset | None, is_draft: bool) -> None:
        self.params, self.is_draft, self.points = params, is_draft, points_of(params, data)
        self.is_line, self.zoom = len(self.points.names) == 1, window_of(params.zoom)
        self.family: Family = params.family if self.is_line else "gaussian"
        spans = self.points.high - self.points.low
        self.decimals = 3 - int(np.floor(np.log10(spans.min())))
        self.start = rounded(self._starting_means().ravel(), self.decimals)
        self.run = self.points.derived(run_from, self.start, params.width, self.family)
        self.step = min(params.step, self.run.n_steps)
        self.mixture = mixture_of(self.run.estimates[self.step], self.family)
        heights = {family: self.points.derived(best_heights, family) for family in self.points.data}
        self.reference = heights[self.family][params.n_components - 1]
        self.searched_bics = {family: self._bics(each) for family, each in heights.items()}
        with_this_run = heights[self.family].copy()
        with_this_run[params.n_components - 1] = max(self.reference, self.run.log_likelihoods[-1])
        self.bics = {**self.searched_bics, self.family: self._bics(with_this_run)}
        self.best_size = int(self.bics[self.family].argmin()) + 1

    def _bics(self, heights: Floats) -> Floats:
        n_rows, n_features = self.points.rows.shape
        return np.array(
            [
                bic(n_rows * height, n_free_parameters(size, n_features), n_rows)
                for size, height in enumerate(heights, start=1)
            ]
        )

    def _starting_means(self) -> Floats:
        params, shown, size = self.params, self.points, self.params.n_components
        if size > shown.n_distinct:
            message = f"at most {shown.n_distinct}, the number of distinct points; got {size}"
            raise ParameterError("n_components", f"n_components must be {message}.")
        if not params.means:
            if params.start == "rough":
                return rough_means(shown, size)
            return shown.derived(unlucky_means, size, self.family)
        n_needed = size * len(shown.low)
        if len(params.means) != n_needed:
            message = f"{n_needed} numbers for {size} components; got {len(params.means)}"
            raise ParameterError("means", f"means must be {message}.")
        means = np.reshape(params.means, (size, -1))
        if (np.abs(means - (shown.low + shown.high) / 2) > shown.high - shown.low).any():
            raise ParameterError("means", "means must lie in or near the range of the data.")
        return means

    def numbers(self) -> dict[str, Any]:
        return {
            "log_likelihood_per_point": self.run.log_likelihoods[self.step],
            "final_log_likelihood_per_point": self.run.log_likelihoods[-1],
            "n_components_by_bic": self.best_size,
            "log_likelihood_from_k_means": self.points.derived(
                k_means_height, self.params.n_components, self.family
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

    def draw(self, theme: Theme) -> dict[str, Figure]:
        paths = np.stack([estimate.means for estimate in self.run.estimates], axis=1)
        bics = {FAMILIES[family]: values for family, values in self.bics.items()}
        searched = np.array(list(self.searched_bics.values()))
        return {
            **(self._line_figures if self.is_line else self._plane_figures)(paths, theme),
            "climb": em_progress.climb_figure(
                self.run.log_likelihoods, self.step, self.reference, theme
            ),
            "bic": em_progress.bic_figure(
                bics, searched, FAMILIES[self.family], self.params.n_components, theme
            ),
        }

    def _plane_figures(self, paths: Floats, theme: Theme) -> dict[str, Figure]:
        shown, size = self.points, self.params.n_components
        window = self.zoom or Window(*np.column_stack([shown.low, shown.high]).ravel().tolist())
        window = held(window, "plane", theme, is_rescaled=False)
        pixels = self.mixture.responsibilities(
            points(*window.pixel_centres(110 if self.is_draft else 480))
        )
        certainty = pixels.max(axis=-1) if size > 1 else None
        key, regions = plane.shading(most_probable(pixels), certainty, size, window, theme)
        key.append(plane.key_entry("– –", "at the start", theme.ink))
        owners = most_probable(self.mixture.log_joint(shown.rows))
        first, now = self.run.estimates[0], self.run.estimates[self.step]
        rings = np.stack([ellipse(each.means, each.covs, 2, 61) for each in (first, now)], axis=1)
        groups = [shown.rows[owners == index] for index in range(size)]
        layers = mixtures.plane_components(groups, rings, paths, self.step, theme)
        title = "Components and their responsibilities"
        return {"fit": plane.plane_figure(title, layers, key, regions, window, shown.names, theme)}

    def _line_figures(self, paths: Floats, theme: Theme) -> dict[str, Figure]:
        shown, now = self.points, self.run.estimates[self.step]
        left, right, *_ = self.zoom or (shown.low[0], shown.high[0])
        left, right = theme.key_span("line", left, right)
        evenly = np.linspace(left, right, 200 if self.is_draft else 700)
        # Extra points around each mean resolve a narrow peak and a Laplacian's corner.
        around = now.means + np.sqrt(now.covs[:, 0]) * np.linspace(-3, 3, 25)
        x = np.union1d(evenly, around.clip(evenly[0], evenly[-1]))
        log_joint = self.mixture.log_joint(x)
        (edges, heights), (name,) = self._bars(), shown.names
        return {
            "fit": mixtures.line_figure(
                edges,
                heights,
                x,
                np.exp(log_joint),
                paths[..., 0],
                self.step,
                name,
                self.zoom,
                theme,
            ),
            "responsibilities": mixtures.responsibility_figure(
                x, bayes_rule(log_joint)[0], name, theme
            ),
        }

    def _bars(self) -> tuple[Floats, Floats]:
        """Edges and densities. A bar spans whole steps of rounded data, or bars form a comb."""
        values = self.points.rows[:, 0]
        step = self.points.steps[0] or np.sqrt(12 * self.points.plain.floor[0])
        n_bars = min(_MOST_BARS, 2.5 * np.sqrt(len(values)))
        width = step * np.ceil(np.ptp(values) / n_bars / step)
        edges = values.min() - step / 2 + width * np.arange((np.ptp(values) + step) // width + 2)
        return edges, np.histogram(values, edges, density=True)[0]

    def stage(self) -> Stage:
        params, run, step = self.params, self.run, self.step

        def go_to(target: float) -> Changes:
            """The last step stands for the end, wherever another start may put it."""
            return {"step": limits.MOST_STEPS if target >= run.n_steps else max(round(target), 0)}

        def widen(width: float) -> Changes:
            return {"width": width}

        def hover(x: float, y: float) -> str:
            shares = self.mixture.responsibilities(x if self.is_line else [x, y])
            return "\n".join(f"component {k + 1}: {percent(p)}" for k, p in enumerate(shares))

        speed, widths = max(3, run.n_steps / 10), (limits.LEAST_WIDTH, limits.MOST_WIDTH)
        sliders = [
            Slider(
                name="step",
                label=f"EM step, of {run.n_steps}",
                value=step,
                low=0,
                high=run.n_steps,
                move=go_to,
                step=1,
                speed=speed,
            ),
            Slider(
                name="width",
                label="Starting width",
                value=params.width,
                low=widths[0],
                high=widths[1],
                move=widen,
                is_log=True,
            ),
        ]
        buttons = [
            Button(
                name="first", label="Start", description="Go to the start", move=partial(go_to, 0)
            ),
            Button(
                name="back",
                label="− 1",
                description="Go one step back",
                move=partial(go_to, step - 1),
            ),
            Button(
                name="forward",
                label="+ 1",
                description="Take one E-step and one M-step",
                move=partial(go_to, step + 1),
            ),
            Button(
                name="last",
                label="End",
                description="Go to the last step",
                move=partial(go_to, run.n_steps),
            ),
        ]
        headlines = [
            Headline("Log-likelihood a point", fixed(run.log_likelihoods[step], 3)),
            self._outcome(),
            Headline("Components that BIC picks", str(self.best_size)),
        ]
        areas = ["fit climb", "fit bic"]
        grid = Grid(areas, [1.75, 1], [1, 1])
        if self.is_line:
            grid = Grid([*areas, "responsibilities bic"], [1.75, 1], [1, 0.36, 0.64])
        handles = [self._handle(index) for index in range(params.n_components)]
        notes, hovers, zooms = self.points.notes, {"fit": hover}, {"fit": "zoom"}
        if self.is_line and params.view == "plane":
            notes = ["These data have one feature, so they are shown on the line.", *notes]
        in_use = {"means": tuple(self.run.estimates[0].means.ravel().tolist())}
        return Stage(
            grid=grid,
            headlines=headlines,
            handles=handles,
            sliders=sliders,
            buttons=buttons,
            notes=notes,
            hovers=hovers,
            zooms=zooms,
            brushes=(),
            in_use=in_use,
        )

    def _outcome(self) -> Headline:
        end = self.run.log_likelihoods[-1]
        label = f"This start ends at {fixed(end, 3)}"
        if abs(end - self.reference) < SAME_HEIGHT:
            return Headline(label, "Ends well")
        if end > self.reference:
            has_needle = needles(self.run.estimates[-1], len(self.points.rows)).any()
            return Headline(label, "Fits a few points" if has_needle else "Beats the others")
        return Headline(label, "Stalls lower" if self.run.has_converged else "Still climbing")

    def _handle(self, index: int) -> Handle:
        means, shown = self.run.estimates[0].means, self.points

        def move(x: float, y: float) -> Changes:
            moved = means.copy()
            moved[index] = np.clip([x, y][: len(shown.low)], shown.low, shown.high)
            return {"means": rounded(moved.ravel(), self.decimals)}

        name, label = f"start-{index + 1}", f"The start of component {index + 1}"
        x, colour = means[index, 0], CLASS_COLOURS[index]
        if self.is_line:
            y = mixtures.start_height(self._bars()[1])
            return Handle(
                name=name,
                label=label,
                figure="fit",
                x=x,
                y=y,
                move=move,
                colour=colour,
                kind="across",
            )
        return Handle(
            name=name, label=label, figure="fit", x=x, y=means[index, 1], move=move, colour=colour
        )
