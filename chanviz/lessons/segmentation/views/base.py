"""What the segmentation lesson's views have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Button, Grid, Headline, Stage
from chanviz.engine.lesson import View
from chanviz.figures.marks import Figure
from chanviz.figures.text import percent, short_names
from chanviz.figures.theme import Theme
from chanviz.lessons.segmentation import controls, formulas
from chanviz.lessons.segmentation.model import Model
from chanviz.lessons.segmentation.notes import image_notes, method_notes
from chanviz.lessons.segmentation.params import (
    MOST_REGIONS,
    Params,
)
from chanviz.lessons.segmentation.results import MethodResult
from chanviz.lessons.segmentation.sizes import size_note, size_numbers
from chanviz.lessons.segmentation.volumes.controls import plane_menu, slice_slider
from chanviz.lessons.shared.strokes import link_notes
from chanviz.maths.segmentation.methods import Method

_HISTOGRAMS = ("histogram", "levels")
_CHARTS = (
    *_HISTOGRAMS,
    *("probe", "simplex", "confusion", "dice", "fit", "corrections", "features", "spread", "bands"),
)

_BY_REGION = ("region_shares", "region_means", "likelihoods", "posterior")
_SIZES = ("region_pixels", "region_areas", "region_volumes")


class Measure(NamedTuple):
    """A headline, and its key and value among the numbers."""

    key: str
    value: float | None
    headline: Headline


def share_measure(key: str, label: str, value: float, *, is_estimated: bool = False) -> Measure:
    return Measure(key, value, Headline(label, marked(percent(value), is_estimated)))


def marked(text: str, is_estimated: bool) -> str:
    return f"≈ {text}" if is_estimated else text


class ImageView(Model, View):
    """What the views have in common."""

    method_menus: Sequence[str] = ("method",)

    @staticmethod
    def method_after(params: Params) -> Method:
        """For a viewer who comes to this view: one of which it has something to show."""
        return params.method

    def measures(self) -> list[Measure]:
        return [self._quality()]

    def numbers(self) -> dict[str, Any]:
        found: dict[str, Any] = {each.key: each.value for each in self.measures()}
        found |= self.result.numbers()
        found |= size_numbers(self) if self.is_own else {}
        found |= {"shape": self.subject.whole.image.mask.shape, "preview_step": self.step}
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

    @property
    def band_options(self) -> dict[int, str]:
        return dict(enumerate(short_names(self.subject.band_names, 24), start=1))

    def toolbar(self) -> Toolbar:
        planes = [plane_menu(self.params, self.cut, self.site)] if self.cut else []
        if not self.subject.is_colour:
            return Toolbar(fields=planes)
        menu = fields.menu(self.params, "band", {0: "All bands", **self.band_options})
        return Toolbar(fields=planes, settings=[replace(menu, value=self.band)])

    def formulas(self) -> list[Formula]:
        return formulas.method_formulas(self)

    def _quality(self) -> Measure:
        return self._score(self.result) if self.is_scored else self._explained(self.result)

    def _score(self, result: MethodResult, key: str = "mean_dice") -> Measure:
        text = marked(f"{result.mean_dice:.3f}", bool(result.sites))
        label = f"{self.title_of(result)}: match with the true map"
        return Measure(key, result.mean_dice, Headline(label, text))

    def _explained(self, result: MethodResult) -> Measure:
        key = "variance_explained"
        label = {1: "Variance explained", 3: "Luma variance explained"}.get(
            self.subject.n_bands, "Variance of the bands’ mean explained"
        )
        if result is self.rival:
            key, label = f"rival_{key}", "Variance that thresholds explain"
        is_estimated = bool(result.sites) and not result.model.rule
        return share_measure(key, label, result.explained, is_estimated=is_estimated)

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
            sliders=[slice_slider(self.cut)] if self.cut else [],
            notes=[*self._size_notes, *image_notes(self)],
            panel_notes={
                "map": ["A match of 1 would be perfect."] if self.is_scored else [],
                "image": ["The ring on the image picks out one pixel."],
            },
            entry_names=self._entry_names(),
            hovers=hovers,
            zooms=dict.fromkeys(pictures, "zoom") | dict.fromkeys(histograms, "level_zoom"),
        )

    @property
    def _size_notes(self) -> list[str]:
        return [size_note(self)] if self.is_own else []

    def _entry_names(self) -> dict[str, list[list[str]]]:
        """The rival's numbers have the same keys, so names serve only if they suit both maps."""
        decided = true = [f"region {k}" for k in range(MOST_REGIONS)]
        orders = {tuple(self.name_order(each)) for each in self.results}
        if self.params.names and len(orders) == 1:
            decided = self.names
            if not self.names_truth or len({each.pairing for each in self.results}) == 1:
                true = self.true_names
        return {key: [decided] for key in (*_BY_REGION, *_SIZES)} | {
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
            sliders=[
                *stage.sliders,
                *(slider for _, slider in thresholds),
                *controls.strength_sliders(self),
            ],
            buttons=[
                *stage.buttons,
                *buttons,
                *controls.method_buttons(self, shows_map="map" in grid.names),
            ],
            notes=[*self._size_notes, *method_notes(self, notes), *image_notes(self)],
        )

    def _brush_stage(self, grid: Grid) -> Stage:
        """The probe is on the map, so that a stroke can start anywhere on the image."""
        painting = controls.painting(self)
        buttons = controls.brush_buttons(self, painting)
        stage = self._method_stage(grid, buttons, link_notes(self.params.strokes))
        *thresholds, probe = stage.handles
        size = parameter_slider(self.params, "brush", name="brush-size", step=0.1)
        return replace(
            stage,
            handles=[*thresholds, replace(probe, figure="map")],
            sliders=[*stage.sliders, size],
            brushes=[painting.brush],
            undoable=painting.undoable,
            panel_notes={"map": stage.panel_notes["map"]},
        )
