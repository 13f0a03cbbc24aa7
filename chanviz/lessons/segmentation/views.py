"""The segmentation lesson's six views."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Button, Grid, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import View
from chanviz.figures.marks import Figure
from chanviz.figures.text import fixed, number, percent, short_names
from chanviz.figures.theme import CLASS_COLOURS, Theme
from chanviz.lessons.segmentation import controls, formulas
from chanviz.lessons.segmentation.figures import Painter
from chanviz.lessons.segmentation.model import Model
from chanviz.lessons.segmentation.notes import image_notes, method_notes
from chanviz.lessons.segmentation.params import (
    METHODS,
    MOST_REGIONS,
    TAUGHT_BY_STROKES,
    WITH_GAIN,
    Params,
    Settings,
    ViewName,
)
from chanviz.lessons.segmentation.results import MethodResult
from chanviz.lessons.segmentation.subject import combination, raw_bars
from chanviz.maths.arrays import OUTSIDE
from chanviz.maths.discrete_gaussians import DiscreteGaussians
from chanviz.maths.image_sample import brightness
from chanviz.maths.segmentation.methods import Method

_HISTOGRAMS = ("histogram", "levels")
_CHARTS = (*_HISTOGRAMS, "probe", "simplex", "confusion", "dice", "fit", "corrections")

_BY_REGION = ("region_shares", "region_means", "likelihoods", "posterior")
_MAP_LARGEST = Grid(["image map", "histogram map"], [1, 1.05], [1, 1.05])


class Measure(NamedTuple):
    """A headline, and its key and value among the numbers."""

    key: str
    value: float | None
    headline: Headline


def _share(key: str, label: str, value: float, *, is_estimated: bool = False) -> Measure:
    return Measure(key, value, Headline(label, _marked(percent(value), is_estimated)))


def _with_rival(measure: Measure) -> Measure:
    return measure._replace(headline=replace(measure.headline, panel="rival"))


def _marked(text: str, is_estimated: bool) -> str:
    return f"≈ {text}" if is_estimated else text


class ImageView(Model, View):
    """What the views have in common."""

    method_menus: Sequence[str] = ("method",)
    suited_methods: Sequence[Method] = tuple(METHODS)

    def measures(self) -> list[Measure]:
        return [self._quality()]

    def numbers(self) -> dict[str, Any]:
        found: dict[str, Any] = {each.key: each.value for each in self.measures()}
        found |= self.result.numbers()
        found |= {"shape": self.subject.shape, "preview_step": self.step}
        found["gain_range"] = self.gain_range
        if self.rival:
            found["agreement"] = self.result.agreement_with(self.rival)
            found["rival"] = self.rival.numbers()
        if self.probe:
            found["probe"] = vars(self.probe)
        return found

    @abstractmethod
    def figures(self, theme: Theme) -> dict[str, Figure]:
        """A phone shows them one below another, in this order."""

    @abstractmethod
    def stage(self) -> Stage: ...

    def formulas(self) -> list[Formula]:
        return formulas.method_formulas(self)

    def _quality(self) -> Measure:
        return self._score(self.result) if self.is_scored else self._explained(self.result)

    def _score(self, result: MethodResult, key: str = "mean_dice") -> Measure:
        text = _marked(f"{result.mean_dice:.3f}", bool(result.sites))
        label = f"{self.title_of(result)}: match with the true map"
        return Measure(key, result.mean_dice, Headline(label, text))

    def _explained(self, result: MethodResult) -> Measure:
        key = "variance_explained"
        label = "Luma variance explained" if self.subject.is_colour else "Variance explained"
        if result is self.rival:
            key, label = f"rival_{key}", "Variance that thresholds explain"
        is_estimated = bool(result.sites) and not result.model.rule
        return _share(key, label, result.explained, is_estimated=is_estimated)

    def _image_stage(self, grid: Grid) -> Stage:
        """Without the controls and notes of a method."""
        pictures = [name for name in grid.names if name not in _CHARTS]
        hovers = dict.fromkeys(pictures, controls.hover(self, self.result))
        if self.rival:
            hovers["rival"] = controls.hover(self, self.rival)
        histograms = [name for name in _HISTOGRAMS if name in grid.names]
        return Stage(
            grid=grid,
            headlines=[each.headline for each in self.measures()],
            handles=[controls.probe_handle(self)],
            notes=image_notes(self),
            panel_notes={
                "map": ["A match of 1 would be perfect."] if self.is_scored else [],
                "image": ["The ring on the image picks out one pixel."],
            },
            entry_names=self._entry_names(),
            hovers=hovers,
            zooms=dict.fromkeys(pictures, "zoom") | dict.fromkeys(histograms, "level_zoom"),
        )

    def _entry_names(self) -> dict[str, list[list[str]]]:
        """The rival's numbers have the same keys, so names serve only if they suit both maps."""
        decided = true = [f"region {k}" for k in range(MOST_REGIONS)]
        orders = {tuple(self.name_order(each)) for each in self.results}
        if self.params.names and len(orders) == 1:
            decided = self.names
            if not self.names_truth or len({each.pairing for each in self.results}) == 1:
                true = self.true_names
        return {key: [decided] for key in _BY_REGION} | {
            "dice": [true],
            "confusion": [true, decided],
        }

    def _method_stage(
        self, grid: Grid, buttons: Sequence[Button] = (), notes: Sequence[str] = ()
    ) -> Stage:
        """`buttons` and `notes` are the view's own."""
        stage, thresholds = self._image_stage(grid), controls.thresholds(self)
        shown = [handle for handle, _ in thresholds if handle.figure in grid.names]
        return replace(
            stage,
            handles=[*shown, *stage.handles],
            sliders=[*(slider for _, slider in thresholds), *controls.strength_sliders(self)],
            buttons=[*buttons, *controls.method_buttons(self, shows_map="map" in grid.names)],
            notes=[*method_notes(self, notes), *stage.notes],
        )

    def _brush_stage(self, grid: Grid) -> Stage:
        stage = self._method_stage(grid, controls.brush_buttons(self))
        size = parameter_slider(self.params, "brush", name="brush-size", step=0.1)
        return replace(stage, sliders=[*stage.sliders, size], brushes=[controls.region_brush(self)])


class CompareView(ImageView):
    method_menus = ("rival", "method")

    def compared(self) -> list[Settings]:
        method, rival = self.params.method, self.settings_for(self.params.rival)
        if rival.method == method:  # it then shows what the controls have changed
            strokes = rival.strokes if method == "strokes" else ""
            rival = Settings(method, rival.n_regions, strokes=strokes)
        return [self.settings_for(method), rival]

    def measures(self) -> list[Measure]:
        result, rival = self.results
        if self.is_scored:
            return [self._score(result), _with_rival(self._score(rival, "rival_mean_dice"))]
        label, value = "Pixels on which the two agree", result.agreement_with(rival)
        agreement = _with_rival(_share("agreement", label, value, is_estimated=self.is_estimated))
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
        figures["image"] = draw.image(has_brush=bool(self.using("strokes")))
        return figures | ({"truth": draw.truth()} if self.is_scored else {"probe": draw.probe()})

    def stage(self) -> Stage:
        below = "truth" if self.is_scored else "probe"
        grid = Grid(["image rival map", f"{below} levels histogram"], [0.9, 1, 1], [1.3, 1])
        stage = self._brush_stage(grid) if self.using("strokes") else self._method_stage(grid)
        return replace(stage, smaller_grids=[_MAP_LARGEST])


class PaintView(ImageView):
    suited_methods = TAUGHT_BY_STROKES

    def figures(self, theme: Theme) -> dict[str, Figure]:
        draw = Painter(self, theme)
        return {
            "image": draw.image(has_brush=True),
            "map": draw.map(self.result),
            "histogram": draw.histogram(self.result),
        }

    def stage(self) -> Stage:
        return self._brush_stage(Grid(["image map", "image histogram"], [1.15, 1], [1.5, 1]))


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
        mean = Headline("Mean uncertainty, nats", _marked(fixed(doubt, 3), self.is_estimated))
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
    suited_methods = WITH_GAIN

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
            notes.append("Only the last two methods have a gain field.")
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
        wrong = _share("error_rate", "Pixels wrong", rate, is_estimated=self.is_estimated)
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
        true, decided = self.subject.truth[self.site], self.result.at(*self.site).region_map.item()
        verdict = "The probe is outside the mask."
        if OUTSIDE not in (true, decided):
            truly, found = self.true_names[self.result.pairing.index(true)], self.names[decided]
            verdict = f"At the probe: truly {truly}, decided {found}."
        grid = Grid(["image map errors", "truth confusion dice"], [0.8, 1.1, 1], [1.3, 1])
        return self._method_stage(grid, notes=[verdict])

    def formulas(self) -> list[Formula]:
        return formulas.dice_formulas(self)


class FitView(ImageView):
    method_menus = ()

    @property
    def fit(self) -> DiscreteGaussians:
        return self.subject.derived(combination, self.params.n_regions, self.params.n_corrections)

    def measures(self) -> list[Measure]:
        """A misfit is the total variation from the histogram."""
        heights = self.subject.derived(raw_bars, None).heights
        corrected, alone = (
            float(np.abs(heights / heights.sum() - probs).sum() / 2)
            for probs in (self.fit.probabilities, self.fit.dominant)
        )
        return [
            _share("misfit", "Misfit with corrections", corrected),
            _share("mixture_misfit", "Misfit of the mixture alone", alone),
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
        return replace(stage, sliders=[slider])

    def formulas(self) -> list[Formula]:
        return [formulas.combination_formula(self.fit)]


VIEWS: Mapping[ViewName, type[ImageView]] = {
    "compare": CompareView,
    "paint": PaintView,
    "probe": ProbeView,
    "gain": GainView,
    "errors": ErrorsView,
    "fit": FitView,
}


def compute(params: Params, data: Dataset | None, draft: bool) -> ImageView:
    assert data is not None
    return VIEWS[params.view](params, data, draft)
