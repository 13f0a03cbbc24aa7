"""Bells of both signs, fitted to the histogram."""

from dataclasses import replace
from typing import Any

import numpy as np

from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Grid, Stage
from chanviz.figures.marks import Figure
from chanviz.figures.theme import Theme
from chanviz.lessons.segmentation import formulas
from chanviz.lessons.segmentation.figures import Painter
from chanviz.lessons.segmentation.subject import combination, raw_bars
from chanviz.lessons.segmentation.views.base import ImageView, Measure, share_measure
from chanviz.maths.discrete_gaussians import DiscreteGaussians


class FitView(ImageView):
    method_menus = ()

    @property
    def fit(self) -> DiscreteGaussians:
        return self.subject.whole.derived(
            combination, self.params.n_regions, self.params.n_corrections
        )

    def measures(self) -> list[Measure]:
        """A misfit is the total variation from the histogram."""
        heights = self.subject.whole.derived(raw_bars, None).heights
        corrected, alone = (
            float(np.abs(heights / heights.sum() - probs).sum() / 2)
            for probs in (self.fit.probabilities, self.fit.dominant)
        )
        return [
            share_measure("misfit", "Misfit with corrections", corrected),
            share_measure("mixture_misfit", "Misfit of the mixture alone", alone),
        ]

    def numbers(self) -> dict[str, Any]:
        terms = {"weights": self.fit.weights, "means": self.fit.means, "sds": self.fit.sds}
        return {**super().numbers(), "combination": terms}

    def figures(self, theme: Theme) -> dict[str, Figure]:
        draw = Painter(self, theme)
        return {**draw.combination(self.fit), "image": draw.image()}

    def stage(self) -> Stage:
        stage = self._image_stage(Grid(["fit image", "corrections image"], [2, 1], [1.2, 1]))
        slider = parameter_slider(self.params, "n_corrections", name="corrections")
        return replace(stage, sliders=[slider, *stage.sliders])

    def formulas(self) -> list[Formula]:
        return [formulas.combination_formula(self.fit)]
