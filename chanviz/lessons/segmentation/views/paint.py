"""Painting strokes, and what they teach."""

from dataclasses import replace
from typing import Any

import numpy as np

from chanviz.cache import lazy
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.stage import Grid, Handle, Headline, Stage
from chanviz.engine.params import Changes
from chanviz.figures.marks import Figure
from chanviz.figures.text import percent
from chanviz.figures.theme import Theme
from chanviz.lessons.segmentation import formulas, texture_figures
from chanviz.lessons.segmentation.figures import Painter
from chanviz.lessons.segmentation.params import (
    FEATURES,
    TAUGHT_BY_STROKES,
    Params,
)
from chanviz.lessons.segmentation.views.base import ImageView, Measure
from chanviz.maths.segmentation.methods import Method


class PaintView(ImageView):
    @staticmethod
    def method_after(params: Params) -> Method:
        is_taught = params.strokes and params.method in TAUGHT_BY_STROKES
        return params.method if is_taught else "texture"

    def figures(self, theme: Theme) -> dict[str, Figure]:
        draw = Painter(self, theme)
        return {
            "image": draw.image(has_brush=True),
            "map": draw.with_probe(draw.map(self.result)),
            "histogram": draw.histogram(self.result),
        }

    def stage(self) -> Stage:
        return self._brush_stage(Grid(["image map", "image histogram"], [1.15, 1], [1.5, 1]))


class TextureView(PaintView):
    """With the method "texture", it also shows which features tell the strokes apart."""

    @lazy
    def kind(self) -> int:
        """The place in FEATURES of the one on show."""
        if self.params.feature == "best":
            return int(self.painted.ranking[1].argmax())
        return [*FEATURES].index(self.params.feature)

    @property
    def name(self) -> str:
        return [*FEATURES.values()][self.kind]

    def measures(self) -> list[Measure]:
        shares, label = self.painted.ranking[1], f"{self.name}: variance between your regions"
        text = percent(shares[self.kind]) if shares.any() else "–"
        own = Measure("feature_separation", float(shares[self.kind]), Headline(label, text))
        return [self._quality(), own] if self.is_scored else [own]

    def numbers(self) -> dict[str, Any]:
        shares = dict(zip(FEATURES, self.painted.ranking[1].tolist(), strict=True))
        return {**super().numbers(), "separation": shares}

    def figures(self, theme: Theme) -> dict[str, Figure]:
        draw, painted, kind = Painter(self, theme), self.painted, self.kind
        return {
            "image": draw.image(has_brush=True),
            "map": draw.with_probe(draw.map(self.result)),
            "features": texture_figures.ranking_figure(painted.ranking[1], kind, theme),
            "feature": texture_figures.feature_picture(self, painted, kind, theme),
            "spread": texture_figures.spread_figure(painted, kind, theme),
        }

    def stage(self) -> Stage:
        def choose(_: float, y: float) -> Changes:
            return {"feature": [*FEATURES][int(np.clip(round(-y), 0, len(FEATURES) - 1))]}

        stage = self._brush_stage(
            Grid(["image map features", "image feature spread"], [1.5, 1, 1.25], [1.15, 1])
        )
        row = Handle(
            name="feature",
            label="The feature on show",
            figure="features",
            x=texture_figures.RING_X,
            y=-self.kind,
            move=choose,
            kind="upright",
            step=1,
        )
        return replace(
            stage,
            handles=[row, *stage.handles],
            smaller_grids=[Grid(["image map features"], [1, 1, 1], [1])],
        )

    def formulas(self) -> list[Formula]:
        share = self.painted.ranking[1][self.kind]
        return [
            *super().formulas(),
            formulas.separation_formula(self.name, share),
        ]
