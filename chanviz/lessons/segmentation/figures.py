"""The segmentation lesson's pictures, and the numbers for its charts."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.figures import regions
from chanviz.figures.marks import Figure, figure, in_layer, labels, points
from chanviz.figures.matrix import confusion_figure
from chanviz.figures.raster import Raster, colour_bar, raster, round_ticks, viridis
from chanviz.figures.text import plain_names
from chanviz.figures.theme import Theme
from chanviz.lessons.segmentation import charts
from chanviz.lessons.segmentation.model import Model
from chanviz.lessons.segmentation.params import METHODS
from chanviz.lessons.segmentation.results import MethodResult
from chanviz.lessons.segmentation.sizes import key_with_sizes
from chanviz.lessons.segmentation.subject import (
    corrected_picture,
    image_picture,
    mask_picture,
    paired_truth,
    raw_bars,
    stroke_picture,
    true_picture,
)
from chanviz.lessons.shared.grey_image import Bars, Frame
from chanviz.maths.arrays import OUTSIDE, Floats
from chanviz.maths.discrete_gaussians import DiscreteGaussians
from chanviz.maths.image_sample import brightness
from chanviz.maths.segmentation.methods import dice

_CURVE_POINTS = 300
_LEAST_GAIN_SHOWN = 1.05
_INITIALS = {"left": "L", "right": "R", "front": "A", "back": "P", "head": "S", "feet": "I"}


class Painter:
    """Draws each of the figures that the views choose from."""

    def __init__(self, model: Model, theme: Theme) -> None:
        self.model, self.theme = model, theme
        self.subject, self.result, self.frame = model.subject, model.result, model.frame
        self.extent = self.subject.extent(model.frame)

    def with_probe(self, picture: Figure) -> Figure:
        (x, y), window = self.model.probe_place, self.model.window
        is_shown = window.left <= x <= window.right and window.bottom <= y <= window.top
        places = points(x, y)[None] if is_shown else np.empty((0, 2))  # markers are not clipped
        return regions.with_probe(picture, places)

    def image(self, has_brush: bool = False) -> Figure:
        layers, taught = [self._photograph()], self.model.using(*self.model.learners)
        strokes = self.model.taught if taught else ""
        if strokes or has_brush:
            layers.append(
                raster(stroke_picture(self.subject, strokes), self.subject.lattice.canvas, 0.9)
            )
        if self.model.shows_mask:
            source = self.subject.derived(mask_picture, self.frame)
            # Plotly draws only one of two images in the same place.
            layers.append(raster(source, self.extent.part(0, 1, -1e-9, 1)))
        title = "Image, for painting" if has_brush else "Image"
        if self.model.band and self.subject.is_colour:
            title += f": {plain_names(self.subject.band_names, 20)[self.model.band - 1]}"
        picture = self._with_sides(self._picture(title, *layers))
        picture = picture if has_brush else self.with_probe(picture)
        if not (self.model.params.names and (strokes or has_brush)):
            return picture
        return self._with_key(
            picture, self.model.names_of(taught) if taught else self.model.brush_names
        )

    def _with_sides(self, picture: Figure) -> Figure:
        """The initials of a scan's sides, such as L for the subject's left."""
        cut, window = self.model.cut, self.model.window
        if not (cut and cut.plane.sides):
            return picture
        places = window.at(np.array([0.5, 0.5, 0.035, 0.965]), np.array([0.965, 0.035, 0.5, 0.5]))
        texts = [_INITIALS[side] for side in cut.plane.sides]
        on_paper = self.theme.ink, self.theme.paper
        ink, halo = on_paper if self.model.subject.n_masked else ("#ffffff", "#000000")
        marks = labels("sides", places, texts, ink, 12, bold=True, halo=halo)
        return {**picture, "data": [*picture["data"], marks]}

    def map(self, result: MethodResult) -> Figure:
        # A title is part of the layout, so it must not change when a drag takes over from Otsu.
        title = "Thresholds" if result is self.model.using("otsu") else self.model.title_of(result)
        if self.model.params.outlines:
            outlines = raster(result.derived(_outline_source, self.frame), self.extent, 0.99)
            layers = [self._photograph(), *in_layer("result", outlines)]
            picture = self._picture(f"Outlines: {title}", *layers)
        else:
            picture = self._picture(
                f"Map: {title}", self._found(result.derived(_map_source, self.frame))
            )
        if not self.model.is_own:
            return self._with_key(picture, self.model.names_of(result))
        entries = dict(enumerate(key_with_sizes(self.model, result)))
        keyed = regions.with_key(picture, entries, self.theme)
        return {**keyed, "data": [*picture["data"], *in_layer("result", keyed["data"][-1])]}

    def truth(self) -> Figure:
        pairing, names = self.result.pairing, self.model.true_names
        source = self.subject.derived(true_picture, self.frame, pairing)
        shown = [
            name if true < self.subject.n_true else ""
            for name, true in zip(names, pairing, strict=True)
        ]
        return self._with_key(self._picture("True map", self._layer(source)), shown)

    def errors(self) -> Figure:
        source = self.result.derived(_error_source, self.frame)
        picture = self._picture("Wrong pixels, coloured as decided", self._found(source))
        return self._with_key(picture, self.model.names_of(self.result))

    def _with_key(self, picture: Figure, names: list[str]) -> Figure:
        """Only names of the viewer's own need a key. It leaves out the empty ones."""
        shown = {k: name for k, name in enumerate(names) if name and self.model.params.names}
        return regions.with_key(picture, shown, self.theme)

    def posterior(self) -> Figure:
        source = self.result.derived(_posterior_source, self.frame, self.model.region)
        name = plain_names(self.model.names, 20)[self.model.region]
        if not self.model.given_names(self.result)[self.model.region]:
            name = f"region {name.replace(' ', ': ')}"
        return self._keyed(f"Posterior of {name}", source, unit="P", ticks=round_ticks(0, 1))

    def uncertainty(self) -> Figure:
        most = np.log(self.model.params.n_regions)
        source = self.result.derived(_entropy_source, self.frame, most)
        return self._keyed("Uncertainty (entropy)", source, unit="nats", ticks=round_ticks(0, most))

    def gain(self) -> Figure:
        gain = self.result.model.gain
        reach = max(*np.abs(gain.limits if gain else [0]), np.log(_LEAST_GAIN_SHOWN))
        source = self.result.derived(_gain_source, self.frame, reach)
        texts = round_ticks(np.exp(-reach), np.exp(reach)).values()
        ticks = {0.5 + np.log(float(text)) / (2 * reach): text for text in texts}
        return self._keyed(
            "Gain field" if gain else "No gain field", source, unit="gain", ticks=ticks
        )

    def corrected(self) -> Figure:
        source = self.subject.derived(corrected_picture, self.result.settings.fitted, self.frame)
        title = "Image ÷ gain, smoothed" if self.result.model.smoothing else "Image ÷ gain"
        return self._picture(title, self._found(source))

    def probe(self) -> Figure:
        probe, params = self.model.probe, self.model.params
        title = f"{METHODS[self.result.settings.method]}, at the probe"
        values = (probe.likelihoods, probe.posterior) if probe else np.zeros((2, params.n_regions))
        title = title if probe else "The probe is outside the mask"
        names = self.model.names_of(self.result, "{}")
        return charts.probe_figure(title, names, values[0], values[1], self.theme)

    def simplex(self) -> Figure:
        probe, alone = self.model.probe, self.model.posterior_alone
        path = np.array([alone, probe.posterior]) if probe else np.empty((0, 3))
        return charts.simplex_figure(plain_names(self.model.names[:3], 14), path, self.theme)

    def confusion(self) -> Figure:
        title = "Pixels: true region (row), decided"
        counts, pairing = self.result.confusion, self.result.pairing
        if self.model.names_truth:  # so that a row is the true region of the same name
            counts = counts[[pairing.index(true) for true in self.model.name_order(self.result)]]
        return confusion_figure(counts, self.model.names, self.theme, title)

    def dice(self) -> Figure:
        scores = dice(self.result.confusion)
        texts = [
            f"{score:.3f}" if true < self.subject.n_true else "no true region"
            for score, true in zip(scores, self.result.pairing, strict=True)
        ]
        column = "Dice", scores, texts
        return charts.rows_figure(
            "Overlap with the truth", self.model.true_names, [column], self.theme
        )

    def combination(self, fit: DiscreteGaussians) -> dict[str, Figure]:
        bars = self.subject.whole.derived(raw_bars, None)
        return charts.combination_figures(bars, fit, probed=self._probed(), theme=self.theme)

    def _probed(self) -> list[float]:
        """The probe's grey level, unless it is outside the mask."""
        site = self.model.site
        return [float(self.subject.grey.grey[site])] if self.subject.image.mask[site] else []

    def _layer(self, source: str) -> Raster:
        return raster(source, self.extent)

    def _found(self, source: str) -> Raster:
        return in_layer("result", self._layer(source))[0]

    def _photograph(self) -> Raster:
        return self._layer(self.subject.derived(image_picture, self.frame, self.model.band))

    def _picture(self, title: str, *layers: Raster) -> Figure:
        return regions.picture_figure(title, layers, self.model.window, self.theme)

    def _keyed(self, title: str, source: str, *, unit: str, ticks: Mapping[float, str]) -> Figure:
        """A field with a colour bar at its right."""
        theme, window = self.theme, self.model.window
        place = window.part(1.04, 1.09, 0.08, 0.8)
        bar, traces = colour_bar(viridis(), place, unit, ticks, theme=theme)
        layers, wider = [self._found(source), bar], window.part(0, 1.12, 0, 1)
        return figure(
            title, traces, wider, theme, images=layers, margins=(8, 32, 4, 32), equal_scales=True
        )

    def histogram(self, result: MethodResult | None) -> Figure:
        """Of the levels that a method sees, or else of the image's own."""
        bars, probed, grey = self.model.bars_of(result), self._probed(), self.subject.grey
        title, thresholds, steps = "Histogram of the image", np.empty(0), ""
        if result:
            model = result.model
            steps = (" ÷ gain" if model.gain else "") + (", smoothed" if model.smoothing else "")
            is_cut = model.method == "otsu"
            title = "Grey levels, cut by thresholds" if is_cut else "Grey levels, with marginals"
            if is_cut and result is not self.model.using("otsu"):
                title = "Grey levels, cut by Otsu"
            thresholds = model.rule.thresholds if model.rule else thresholds
            if steps and (probe := result.probe(*self.model.site)):
                probed = [float(brightness(probe.level))]
        return charts.histogram_figure(
            title,
            bars,
            level_name=self.subject.level_name + steps,
            curves=_curves(result, bars, grey.gap) if result else [],
            names=self.model.names_of(result, "{}") if result and self.model.params.names else [],
            layer="rule" if result and result.settings.method == "otsu" else "result",
            thresholds=thresholds,
            gap=grey.gap,
            probed=probed,
            theme=self.theme,
        )


def _map_source(result: MethodResult, frame: Frame) -> str:
    return regions.map_source(result.map_over(frame), result.is_draft)


def _outline_source(result: MethodResult, frame: Frame) -> str:
    return regions.outline_source(result.map_over(frame))


def _error_source(result: MethodResult, frame: Frame) -> str:
    truth = paired_truth(result.subject, result.drawn(frame), result.pairing)
    decided = np.where(truth == OUTSIDE, truth, result.map_over(frame))
    return regions.error_source(decided, (decided == truth) & (truth != OUTSIDE), result.is_draft)


def _posterior_source(result: MethodResult, frame: Frame, region: int) -> str:
    posterior, _ = result.doubts_over(frame)
    return _field_source(result, frame, posterior[region])


def _entropy_source(result: MethodResult, frame: Frame, most: float) -> str:
    _, entropy = result.doubts_over(frame)
    return _field_source(result, frame, entropy / most)


def _gain_source(result: MethodResult, frame: Frame, reach: float) -> str:
    gain, drawn = result.model.gain, result.drawn(frame)
    gains = result.subject.gain_over(gain, drawn) if gain else np.ones(drawn.shape)
    return _field_source(result, frame, 0.5 + np.log(gains) / (2 * reach))


def _field_source(result: MethodResult, frame: Frame, field: NDArray[Any]) -> str:
    inside = result.subject.image.mask[result.drawn(frame).slices]
    return regions.field_source(field.astype(float), inside, viridis(), is_draft=result.is_draft)


def _curves(result: MethodResult, bars: Bars, gap: float) -> list[Floats]:
    """Each region's marginal times its share, in pixels per bar."""
    model, edges = result.model, bars.edges
    if model.method == "otsu" and model.rule:
        cuts = np.r_[-np.inf, model.rule.thresholds + gap, np.inf]
        return [charts.bar_outline(edges, bars.heights, *ends) for ends in pairwise(cuts)]
    levels = np.linspace(edges[0], edges[-1], _CURVE_POINTS)
    if mixture := model.mixture:  # or a narrow component could fall between the points
        peaks = brightness(np.array([part.mean for part in mixture.components]).T)
        levels = np.sort(np.r_[levels, peaks.clip(edges[0], edges[-1])])
    shares = result.moments[0] if result.settings.strokes else model.shares
    heights = model.marginals(levels) * np.nan_to_num(shares) * bars.pixels_per_density
    heights = heights.round(3)  # shorter numbers make a lighter frame
    return [points(np.r_[edges[0], levels, edges[-1]], np.r_[0, each, 0]) for each in heights.T]
