"""The segmentation lesson's figures, and where each view puts them."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.engine.controls.stage import Grid
from chanviz.figures import regions as pictures
from chanviz.figures.marks import Figure, points
from chanviz.figures.matrix import confusion_figure
from chanviz.figures.raster import Raster, raster, viridis
from chanviz.figures.text import fixed
from chanviz.figures.theme import Theme
from chanviz.lessons.segmentation import charts
from chanviz.lessons.segmentation.method import Rung
from chanviz.lessons.segmentation.params import METHODS, TAUGHT_BY_STROKES
from chanviz.lessons.segmentation.result import Result
from chanviz.lessons.segmentation.subject import (
    corrected_picture,
    image_picture,
    mask_picture,
    paired_truth,
    raw_bars,
    stroke_picture,
    true_picture,
)
from chanviz.lessons.shared.grey_image import Bars
from chanviz.maths.arrays import OUTSIDE, Floats
from chanviz.maths.image_sample import brightness
from chanviz.maths.segmentation.methods import dice

CHARTS = ("histogram", "levels", "probe", "simplex", "confusion", "dice", "fit", "corrections")

# A phone shows the figures one below another, in this order.
_FIRST = {
    "compare": ("map", "rival", "levels", "histogram"),
    "paint": ("image", "map"),
    "probe": ("posterior", "image", "probe", "simplex"),
    "gain": ("gain",),
    "errors": ("errors", "map"),
}
_CURVE_POINTS = 300
_LEAST_GAIN_SHOWN = 1.05


def grid_of(result: Result) -> Grid:
    view, is_scored = result.params.view, result.is_scored
    if view == "compare":
        below = "truth" if is_scored else "probe"
        return Grid(["image rival map", f"{below} levels histogram"], [0.9, 1, 1], [1.3, 1])
    if view == "paint":
        return Grid(["image map", "image histogram"], [1.15, 1], [1.5, 1])
    if view == "probe":
        last = "simplex" if result.params.n_regions == 3 else "probe"
        return Grid(["image posterior uncertainty", f"histogram probe {last}"], [1] * 3, [1.3, 1])
    if view == "gain":
        areas = ["image gain corrected map", "levels levels histogram histogram"]
        return Grid(areas, [1, 1.25, 1, 1], [1.3, 1])
    if view == "fit":
        return Grid(["fit image", "corrections image"], [2, 1], [1.2, 1])
    if is_scored:
        return Grid(["image map errors", "truth confusion dice"], [0.8, 1.1, 1], [1.3, 1])
    return Grid(["image map"], [1, 1], [1])


def figures_of(result: Result, theme: Theme) -> dict[str, Figure]:
    """The main one first."""
    figures = _figures_of(result, theme)
    (x, y), window = result.probe_place, result.window
    is_shown = window.left <= x <= window.right and window.bottom <= y <= window.top
    places = points(x, y)[None] if is_shown else np.empty((0, 2))  # markers are not clipped
    is_probing = result.params.view in ("probe", "gain", "errors")
    for name, figure in figures.items():
        if name == "image" or (is_probing and name not in CHARTS):
            figures[name] = pictures.with_probe(figure, places)
    return figures


def _figures_of(result: Result, theme: Theme) -> dict[str, Figure]:
    names, painter = grid_of(result).names, _Painter(result, theme)
    if result.params.view == "fit":
        return {**painter.combination(), "image": painter.image()}
    first = [name for name in _FIRST[result.params.view] if name in names]
    if result.rival and result.params.rival == "otsu" != result.params.method:
        first = ["rival", "levels", *first]  # the main handle is then the rival's
    return {name: getattr(painter, name)() for name in dict.fromkeys([*first, *names])}


class _Painter:
    """Has a method for each figure, under the figure's name."""

    def __init__(self, result: Result, theme: Theme) -> None:
        self.result, self.theme = result, theme
        self.subject, self.rung = result.subject, result.rung
        self.frame, self.drawn = result.frame, result.rung.drawn(result.frame)
        self.extent = self.subject.extent(result.frame)

    def image(self) -> Figure:
        result, layers = self.result, [self._photograph()]
        taught = result.using(*TAUGHT_BY_STROKES)
        strokes = taught.settings.strokes if taught else ""
        if strokes or is_brushed(result):
            layers.append(raster(stroke_picture(self.subject, strokes), self.subject.canvas, 0.9))
        if result.shows_mask:
            source = self.subject.derived(mask_picture, result.frame)
            # Plotly draws only one of two images in the same place.
            layers.append(raster(source, self.extent.part(0, 1, -1e-9, 1)))
        return self._picture("Image, for painting" if is_brushed(result) else "Image", *layers)

    def map(self) -> Figure:
        return self._map_of(self.rung)

    def rival(self) -> Figure:
        assert self.result.rival
        return self._map_of(self.result.rival)

    def truth(self) -> Figure:
        source = self.subject.derived(true_picture, self.result.frame, self.rung.pairing)
        return self._picture("True map", raster(source, self.extent))

    def errors(self) -> Figure:
        def source() -> str:
            truth = paired_truth(self.subject, self.drawn, self.rung.pairing)
            decided = np.where(truth == OUTSIDE, truth, self.rung.map_over(self.frame))
            is_right = (decided == truth) & (truth != OUTSIDE)
            return pictures.error_source(decided, is_right, self.rung.is_draft)

        return self._picture("Errors, coloured as decided", self._kept(self.rung, "errors", source))

    def posterior(self) -> Figure:
        region = self.result.region
        layer = self._field(
            region, lambda: self.rung.doubts_over(self.frame).posterior[..., region]
        )
        title = f"Posterior of region {self.result.names[region].replace(' ', ': ')}"
        return self._keyed(title, layer, "P", ["0", "0.5", "1"])

    def uncertainty(self) -> Figure:
        most = np.log(self.result.params.n_regions)
        layer = self._field("uncertainty", lambda: self.rung.doubts_over(self.frame).entropy / most)
        ticks = ["0", fixed(most / 2), fixed(most)]
        return self._keyed("Uncertainty: its entropy", layer, "nats", ticks)

    def gain(self) -> Figure:
        gain = self.rung.model.gain
        reach = max(*np.abs(gain.limits if gain else [0]), np.log(_LEAST_GAIN_SHOWN))

        def field() -> Floats:
            gains = (
                gain.at(*(np.r_[side] for side in self.drawn.slices))
                if gain
                else np.ones(self.drawn.shape)
            )
            return 0.5 + np.log(gains) / (2 * reach)

        ticks = [fixed(np.exp(-reach)), "1", fixed(np.exp(reach))]
        title = "Gain field" if gain else "No gain field"
        return self._keyed(title, self._field("gain", field), "gain", ticks)

    def corrected(self) -> Figure:
        source = self.subject.derived(corrected_picture, self.rung.settings.fitted, self.frame)
        title = "Image ÷ gain, smoothed" if self.rung.model.smoothing else "Image ÷ gain"
        return self._picture(title, raster(source, self.extent))

    def histogram(self) -> Figure:
        return self._histogram_of(self.rung)

    def levels(self) -> Figure:
        return self._histogram_of(self.result.rival)

    def probe(self) -> Figure:
        probe, nothing = self.result.probe, np.zeros(self.result.params.n_regions)
        if probe is None:
            return charts.probe_figure(
                "The probe is outside the mask", nothing, nothing, self.theme
            )
        title = f"{METHODS[self.result.params.method]}, at the probe"
        return charts.probe_figure(title, probe.likelihoods, probe.posterior, self.theme)

    def simplex(self) -> Figure:
        probe, alone = self.result.probe, self.result.posterior_alone
        path = np.array([alone, probe.posterior]) if probe else np.empty((0, 3))
        return charts.simplex_figure(self.result.names[:3], path, self.theme)

    def confusion(self) -> Figure:
        title = "Pixels: true region (row), decided"
        return confusion_figure(self.rung.confusion, self.result.names, self.theme, title)

    def dice(self) -> Figure:
        scores = dice(self.rung.confusion)
        texts = [
            f"{score:.3f}" if true < self.subject.n_true else "no true region"
            for score, true in zip(scores, self.rung.pairing, strict=True)
        ]
        column = "Dice", scores, texts
        return charts.rows_figure("Overlap with the truth", self.result.names, [column], self.theme)

    def combination(self) -> dict[str, Figure]:
        bars, fit = self.subject.derived(raw_bars, None), self.result.combination
        terms = fit.terms * bars.heights.sum()
        return charts.combination_figures(
            bars.edges, bars.heights, terms, fit.n_dominant, self._probed(), bars.window, self.theme
        )

    def _probed(self) -> list[float]:
        """The probe's grey level, unless it is outside the mask."""
        site = self.result.site
        return [float(self.subject.grey.grey[site])] if self.subject.image.mask[site] else []

    def _photograph(self) -> Raster:
        return raster(self.subject.derived(image_picture, self.result.frame), self.extent)

    def _picture(self, title: str, *layers: Raster) -> Figure:
        return pictures.picture_figure(title, layers, self.result.window, self.theme)

    def _map_of(self, rung: Rung) -> Figure:
        # A title is part of the layout, so it must not change when a drag takes over from Otsu.
        title = "Thresholds" if rung is self.result.using("otsu") else self.result.title_of(rung)
        if self.result.params.outlines:
            outlines = self._kept(
                rung, "outlines", lambda: pictures.outline_source(rung.map_over(self.frame)), 0.99
            )
            return self._picture(f"{title}: outlines", self._photograph(), outlines)
        layer = self._kept(
            rung, "map", lambda: pictures.map_source(rung.map_over(self.frame), rung.is_draft)
        )
        return self._picture(f"{title}: map", layer)

    def _kept(
        self, rung: Rung, key: object, source: Callable[[], str], opacity: float = 1
    ) -> Raster:
        if key not in (kept := rung.kept(self.frame)):
            kept[key] = source()
        return raster(kept[key], self.extent, opacity)

    def _field(self, key: object, field: Callable[[], NDArray[Any]]) -> Raster:
        def source() -> str:
            values, inside = field().astype(float), self.subject.image.mask[self.drawn.slices]
            return pictures.field_source(values, inside, viridis(), self.rung.is_draft)

        return self._kept(self.rung, key, source)

    def _keyed(self, title: str, layer: Raster, unit: str, texts: list[str]) -> Figure:
        ticks, window = list(zip((0, 0.5, 1), texts, strict=True)), self.result.window
        return pictures.keyed_figure(title, layer, window, viridis(), unit, ticks, self.theme)

    def _histogram_of(self, rung: Rung | None) -> Figure:
        bars, probed, grey = self.result.bars_of(rung), self._probed(), self.subject.grey
        title, thresholds, steps = "Histogram of the image", np.empty(0), ""
        if rung:
            model = rung.model
            steps = (" ÷ gain" if model.gain else "") + (", smoothed" if model.smoothing else "")
            is_cut = model.method == "otsu"
            title = "Histogram, with thresholds" if is_cut else "Histogram, with marginals"
            if is_cut and rung is not self.result.using("otsu"):
                title = "Histogram, cut by Otsu"
            thresholds = model.rule.thresholds if model.rule else thresholds
            if steps and (probe := rung.probe(*self.result.site)):
                probed = [float(brightness(probe.level))]
        return charts.histogram_figure(
            title,
            ("luma" if self.subject.is_colour else "grey level") + steps,
            charts.bar_outline(bars.edges, bars.heights),
            _curves(rung, bars, grey.gap) if rung else [],
            thresholds,
            grey.gap,
            probed,
            bars.window,
            self.theme,
        )


def is_brushed(result: Result) -> bool:
    view = result.params.view
    return view == "paint" or (view == "compare" and bool(result.using("strokes")))


def _curves(rung: Rung, bars: Bars, gap: float) -> list[Floats]:
    """Each region's marginal times its share, in pixels per bar."""
    model, edges = rung.model, bars.edges
    if model.method == "otsu" and model.rule:
        cuts = np.r_[-np.inf, model.rule.thresholds + gap, np.inf]
        return [charts.bar_outline(edges, bars.heights, *ends) for ends in pairwise(cuts)]
    levels = np.linspace(edges[0], edges[-1], _CURVE_POINTS)
    if mixture := model.mixture:  # or a narrow component could fall between the points
        peaks = brightness(np.array([part.mean for part in mixture.components]).T)
        levels = np.sort(np.r_[levels, peaks.clip(edges[0], edges[-1])])
    shares = rung.moments[0] if rung.settings.strokes else model.shares
    heights = model.marginals(levels) * np.nan_to_num(shares) * bars.pixels_per_density
    heights = heights.round(3)  # shorter numbers make a lighter frame
    return [points(np.r_[edges[0], levels, edges[-1]], np.r_[0, each, 0]) for each in heights.T]
