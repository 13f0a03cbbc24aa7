"""Closer looks at one method: its posterior, its gain field and its errors."""

from dataclasses import replace

import numpy as np

from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.stage import Grid, Headline, Stage
from chanviz.figures.marks import Figure
from chanviz.figures.text import fixed, number, percent, short_names
from chanviz.figures.theme import CLASS_COLOURS, Theme
from chanviz.lessons.segmentation import controls, formulas
from chanviz.lessons.segmentation.figures import Painter
from chanviz.lessons.segmentation.params import (
    WITH_GAIN,
    Params,
)
from chanviz.lessons.segmentation.views.base import ImageView, Measure, marked, share_measure
from chanviz.maths.arrays import OUTSIDE
from chanviz.maths.image_sample import brightness
from chanviz.maths.segmentation.methods import Method


class ProbeView(ImageView):
    shows_doubts = True

    def measures(self) -> list[Measure]:
        region, chance, level, texts = self.region, None, None, ("–", "–")
        if probe := self.probe:
            chance, level = float(probe.posterior[region]), float(brightness(probe.level))
            texts = percent(chance), number(level, 4)
        name, doubt = (
            short_names(self.names_of(self.result), 24)[region],
            self.result.mean_uncertainty,
        )
        label = f"Chance of {name} at the probe (posterior)"
        mean = Headline("Mean uncertainty, nats", marked(fixed(doubt, 3), self.is_estimated))
        return [
            Measure("probe_posterior", chance, Headline(label, texts[0], CLASS_COLOURS[region])),
            Measure("probe_level", level, Headline("Its level, as the method sees it", texts[1])),
            Measure("mean_uncertainty", doubt, mean),
        ]

    def figures(self, theme: Theme) -> dict[str, Figure]:
        draw = Painter(self, theme)
        return {
            "posterior": draw.with_probe(draw.posterior()),
            "image": draw.image(),
            "probe": draw.probe(),
            **({"simplex": draw.simplex()} if self.params.n_regions == 3 else {}),
            "uncertainty": draw.with_probe(draw.uncertainty()),
            "histogram": draw.histogram(self.result),
        }

    def stage(self) -> Stage:
        last = "simplex" if self.params.n_regions == 3 else "probe"
        grid = Grid(["image posterior uncertainty", f"histogram probe {last}"], [1, 1, 1], [1.3, 1])
        buttons = controls.region_buttons(
            self, "Show the posterior of", self.given_names(self.result)
        )
        smaller = Grid(["image uncertainty", "probe probe"], [1, 1.15], [1.8, 1])
        return replace(self._method_stage(grid, buttons), smaller_grids=[smaller])


class GainView(ImageView):
    @staticmethod
    def method_after(params: Params) -> Method:
        return params.method if params.method in WITH_GAIN else "gain"

    def measures(self) -> list[Measure]:
        ratio = self.gain_range[1] / self.gain_range[0]
        headline = Headline("Brightest lighting ÷ dimmest (gain)", fixed(ratio))
        return [self._quality(), Measure("gain_ratio", ratio, headline)]

    def figures(self, theme: Theme) -> dict[str, Figure]:
        draw = Painter(self, theme)
        return {
            "gain": draw.with_probe(draw.gain()),
            "image": draw.image(),
            "corrected": draw.with_probe(draw.corrected()),
            "map": draw.with_probe(draw.map(self.result)),
            "levels": draw.histogram(None),
            "histogram": draw.histogram(self.result),
        }

    def stage(self) -> Stage:
        areas, notes = ["image gain corrected map", "levels levels histogram histogram"], []
        if self.params.method not in WITH_GAIN:
            notes.append("Only methods 4 and 5 have a gain field.")
        elif not self.result.model.gain and self.params.gain != "off":
            notes.append("These levels support no gain field.")
        grid = Grid(areas, [0.85, 1.2, 1.15, 1], [1.3, 1])
        stage = self._method_stage(grid, controls.gain_buttons(self), notes)
        return replace(stage, smaller_grids=[Grid(["image gain map"], [1, 1.25, 1], [1])])

    def formulas(self) -> list[Formula]:
        return [formulas.gain_formula(self)]


class ErrorsView(ImageView):
    def measures(self) -> list[Measure]:
        if not self.is_scored:
            return [self._quality()]
        counts = self.result.confusion
        rate = (counts.sum() - np.trace(counts)) / max(1, counts.sum())
        wrong = share_measure("error_rate", "Pixels wrong", rate, is_estimated=self.is_estimated)
        return [self._quality(), wrong]

    def figures(self, theme: Theme) -> dict[str, Figure]:
        draw = Painter(self, theme)
        figures = {"map": draw.with_probe(draw.map(self.result)), "image": draw.image()}
        if not self.is_scored:
            return figures
        return {
            "errors": draw.with_probe(draw.errors()),
            **figures,
            "truth": draw.with_probe(draw.truth()),
            "confusion": draw.confusion(),
            "dice": draw.dice(),
        }

    def stage(self) -> Stage:
        if self.subject.truth is None:
            advice = "To count errors, upload a true map under Maps, or choose a brain slice."
            return self._method_stage(Grid(["image map"], [1, 1], [1]), notes=[advice])
        true, decided = self.subject.truth[self.site], self.result.region_at(*self.site)
        verdict = "The probe is outside the mask."
        if OUTSIDE not in (true, decided):
            truly, found = self.true_names[self.result.pairing.index(true)], self.names[decided]
            verdict = f"At the probe: truly {truly}, decided {found}."
        grid = Grid(["image map errors", "truth confusion dice"], [0.8, 1.1, 1], [1.3, 1])
        return self._method_stage(grid, notes=[verdict])

    def formulas(self) -> list[Formula]:
        return formulas.dice_formulas(self)
