"""Two methods side by side."""

from dataclasses import replace

from chanviz.engine.controls.stage import Grid, Stage
from chanviz.figures.marks import Figure
from chanviz.figures.theme import Theme
from chanviz.lessons.segmentation.figures import Painter
from chanviz.lessons.segmentation.params import (
    NEED_STROKES,
    Settings,
)
from chanviz.lessons.segmentation.views.base import ImageView, Measure, share_measure

_MAP_LARGEST = Grid(["image map", "histogram map"], [1, 1.05], [1, 1.05])


def _with_rival(measure: Measure) -> Measure:
    return measure._replace(headline=replace(measure.headline, panel="rival"))


class CompareView(ImageView):
    method_menus = ("rival", "method")

    def compared(self) -> list[Settings]:
        chosen, rival = map(self.settings_for, (self.params.method, self.params.rival))
        if rival.method == chosen.method:  # it then shows what the controls have changed
            strokes = rival.strokes if rival.method in NEED_STROKES else ""
            rival = Settings(rival.method, rival.n_regions, strokes=strokes)
        return [chosen, rival]

    def measures(self) -> list[Measure]:
        result, rival = self.results
        if self.is_scored:
            return [self._score(result), _with_rival(self._score(rival, "rival_mean_dice"))]
        label, value = "Pixels on which the two agree", result.agreement_with(rival)
        agreement = _with_rival(
            share_measure("agreement", label, value, is_estimated=self.is_estimated)
        )
        if (cut := self.using("otsu")) is None:
            return [agreement]
        explained = self._explained(cut)
        return [agreement, explained if cut is result else _with_rival(explained)]

    def figures(self, theme: Theme) -> dict[str, Figure]:
        draw, (result, rival) = Painter(self, theme), self.results
        of_rival = {"rival": draw.map(rival), "levels": draw.histogram(rival)}
        figures = {"map": draw.map(result), **of_rival, "histogram": draw.histogram(result)}
        if self.params.rival == "otsu" != self.params.method:  # the main handle is the rival's
            figures = of_rival | figures
        image = draw.image(has_brush := bool(self.using(*NEED_STROKES)))
        if has_brush:  # the main handle is the brush
            figures = {"image": image, **figures, "map": draw.with_probe(figures["map"])}
        figures["image"] = image
        return figures | ({"truth": draw.truth()} if self.is_scored else {"probe": draw.probe()})

    def stage(self) -> Stage:
        below = "truth" if self.is_scored else "probe"
        grid = Grid(["image rival map", f"{below} levels histogram"], [0.9, 1, 1], [1.3, 1])
        stage = self._brush_stage(grid) if self.using(*NEED_STROKES) else self._method_stage(grid)
        return replace(stage, smaller_grids=[_MAP_LARGEST])
