"""The views of the boundaries lesson: the plane, and what each shows beside it."""

from dataclasses import replace

import numpy as np

from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.sliders import parameter_slider, view_handle
from chanviz.engine.controls.stage import Button, Grid, Handle, Slider
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import View
from chanviz.engine.params import next_seed
from chanviz.figures import decisions, plane
from chanviz.figures.marks import Figure, Trace, Window, points, round_up
from chanviz.figures.plane import KeyEntry
from chanviz.figures.theme import Theme, decision_colours
from chanviz.lessons.boundaries import relief
from chanviz.lessons.boundaries.all_features import AllFeatures
from chanviz.lessons.boundaries.known_classes import LearnedClasses
from chanviz.lessons.boundaries.learning import SIZES
from chanviz.lessons.boundaries.params import Params
from chanviz.lessons.boundaries.probe import Probe
from chanviz.lessons.shared import costs
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.bayes import least_risky, most_probable
from chanviz.maths.densities import ellipse
from chanviz.maths.simplex import decision_region


class Slice(Probe):
    title, lower = "Slice", "slice"

    def _marks(self, window: Window, theme: Theme) -> tuple[list[Trace], list[KeyEntry]]:
        marks, key = super()._marks(window, theme)
        radii = zip(self.nearest, self.distances, strict=True)
        contours = [ellipse(part.mean, part.cov, radius, 145) for part, radius in radii]
        marks.append(plane.slice_line(self.probe, window, theme))
        marks += plane.dashed_ellipses("through the probe", contours, "dot")
        return marks, [*key, plane.key_entry("····", "contours through the probe", theme.ink)]

    def _lower(self, window: Window, theme: Theme) -> Figure:
        x, name = np.linspace(*window[:2], 160 if self.draft else 640), self.source.axis_names[0]
        posteriors = self.classifier.predict_proba(points(x, self.probe[1]))
        return plane.slice_figure(self.names, x, posteriors, self.probe[0], name, theme)


class Loss(Probe):
    title, is_about_losses = "Loss and reject", True

    def __init__(self, params: Params, data: Dataset | None, draft: bool) -> None:
        super().__init__(params, data, draft)
        self.upper = "triangle" if len(self.names) == 3 else "risks"

    def _upper(self, theme: Theme) -> Figure:
        options, loss, posteriors = self.options, self.classifier.decision_loss, self.posteriors
        if len(self.names) != 3:
            return decisions.risks_figure(options, len(self.names), posteriors @ loss, theme)
        regions = [decision_region(loss, decision) for decision in range(len(options))]
        return decisions.loss_triangle_figure(options, regions, posteriors, theme)

    def _sliders(self) -> list[Slider]:
        sliders = costs.loss_sliders(self.classifier.loss, self.names)
        if self.params.reject:
            sliders.append(costs.reject_slider(self.params, self.classifier.loss))
        return sliders

    def _buttons(self) -> list[Button]:
        reject = Button(
            name="reject",
            label="Always decide" if self.params.reject else "Allow rejecting",
            description="Whether the rule may refuse to decide",
            move=lambda: {"reject": not self.params.reject},
        )
        return [reject, *super()._buttons()]


class Posterior(Probe):
    """A surface in 3-D."""

    title, heading, own_settings = "3-D posterior", "The largest posterior", ("turn", "tilt")

    def _height(self, places: Floats) -> tuple[Floats, Ints]:
        """The surface's height at each place, and the decision that colours it."""
        posteriors = self.classifier.predict_proba(places)
        return posteriors.max(axis=-1), most_probable(posteriors)

    def _top(self, heights: Floats) -> float:
        return 1

    def _samples(self, window: Window) -> relief.Samples:
        floor = relief.floor_fractions(self.params.turn, 150 if self.draft else 600)
        found = plane.field_of(lambda at: self._height(window.at(*at.clip(0, 1).T)), floor)
        return relief.Samples(floor, *found)

    def _beside(self, window: Window, theme: Theme) -> dict[str, Figure]:
        samples = self.derived(Posterior._samples, window)
        surface = relief.relief_figure(
            self.heading,
            samples,
            theme,
            names=self.options,
            colours=decision_colours(len(self.names)),
            top=theme.span("surface", 0, self._top(samples.heights))[1],
            angles=(self.params.turn, self.params.tilt),
            axis_names=self.source.axis_names,
        )
        return {"surface": surface}

    def _grid(self) -> Grid:
        return Grid(["plane surface"], [1.1, 1], [1])

    def _handles(self) -> list[Handle]:
        turning = view_handle("surface", self.params.turn, self.params.tilt, tilts=(10, 70))
        return [*super()._handles(), turning]


class Densities(Posterior):
    title, heading = "3-D densities", "Densities times priors"

    def _height(self, places: Floats) -> tuple[Floats, Ints]:
        joint = np.exp(self.classifier.log_joint(places))
        return joint.max(axis=-1), most_probable(joint)

    def _top(self, heights: Floats) -> float:
        return round_up(max(heights.max(), 1e-30))


class Risk(Densities, Loss):
    """A surface with its own scale, and the controls of the losses."""

    title, heading = "3-D risk", "The least conditional risk"

    def _height(self, places: Floats) -> tuple[Floats, Ints]:
        posteriors, loss = self.classifier.predict_proba(places), self.classifier.decision_loss
        return (loss.T @ posteriors.T).min(axis=0), least_risky(posteriors, loss)


class Learning(Probe):
    title, upper, by_hand, own_settings = "Learning", "learning", LearnedClasses, ("seed",)
    suits_tables = False  # it draws its points from known classes
    source: LearnedClasses

    def _upper(self, theme: Theme) -> Figure:
        source, y_title = self.source, "true risk" if self.params.has_costs else "true error"
        here = np.array([self.params.n_train, source.achieved.risk])
        return decisions.learning_figure(
            SIZES, source.curve, source.best.risk, here, y_title, theme
        )

    def formulas(self) -> list[Formula]:
        main, *others = super().formulas()
        rule = "Bayes’ rule" if self.params.has_costs else "The learned rule"
        return [replace(main, caption=f"{rule}. {main.caption}"), *others]

    def _sliders(self) -> list[Slider]:
        size = parameter_slider(self.params, "n_train", is_log=True)
        priors = [replace(each, panel=self.lower) for each in super()._sliders()]
        return [size, *priors] if len(self.names) < 5 else [size]  # more would not fit

    def _buttons(self) -> list[Button]:
        redraw = Button(
            name="redraw",
            label="Draw another set",
            description="New training points",
            move=lambda: next_seed(self.params.seed),
        )
        return [redraw]


_VIEWS: dict[str, type[Probe]] = {
    view.__name__.lower(): view
    for view in (Probe, Slice, Loss, Posterior, Risk, Densities, Learning)
}


def views_for(params: Params) -> dict[str, str]:
    """The titles of those that suit the data."""
    titles = {name: v.title for name, v in _VIEWS.items() if v.suits_tables or not params.data}
    return {**titles, "features": "All the features"} if params.data else titles


def view_name(params: Params) -> str:
    """That of the first view, if the chosen one does not suit."""
    views = views_for(params)
    return params.view if params.view in views else next(iter(views))


def compute(params: Params, data: Dataset | None, draft: bool) -> View:
    if data and params.uses_all_features:
        return AllFeatures(params, data)
    return _VIEWS[view_name(params)](params, data, draft)
