"""Two bands' joint histogram, over the decision regions in their plane."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageColor

from chanviz.cache import lazy
from chanviz.figures import regions
from chanviz.figures.marks import Figure, Window, axis, figure, in_layer, labels, points
from chanviz.figures.raster import image_source, raster, shades
from chanviz.figures.text import plain_names
from chanviz.figures.theme import CLASS_COLOURS, Theme
from chanviz.lessons.segmentation.model import Model
from chanviz.lessons.segmentation.results import MethodResult
from chanviz.lessons.segmentation.subject import band_ranges, decided_by_level, evened
from chanviz.maths.arrays import Floats, Ints, RegionMap

_MOST_CELLS = 96  # along an axis
_REGION_SIDE = 192
_MARGIN = 0.06  # of a band's range
_COLOURS = np.array([ImageColor.getrgb(colour) for colour in CLASS_COLOURS], dtype=np.uint8)


def _sample(result: MethodResult) -> tuple[Floats, RegionMap]:
    """Some pixels' bands [bands, n] with the gain removed, and their regions in the map."""
    places, decided = result.sample()
    return evened(result.subject.whole, result.model, places), decided


@dataclass(frozen=True, eq=False)
class BandPlane:
    model: Model

    @lazy
    def pair(self) -> list[int]:
        """The bands across and up, counted from 0. They always differ."""
        params, n_bands = self.model.params, self.model.subject.n_bands
        across, up = (min(band, n_bands) - 1 for band in (params.band_x, params.band_y))
        return [across, up if up != across else (across + 1) % n_bands]

    @lazy
    def edges(self) -> list[Floats]:
        """A cell spans a whole number of levels, or the histogram would look like a comb."""
        subject, found = self.model.subject.whole, []
        for low, high in subject.derived(band_ranges)[self.pair]:
            start, span = low - _MARGIN * (high - low), (1 + 2 * _MARGIN) * (high - low)
            width = span / _MOST_CELLS
            if subject.grey.gap:
                start, width = np.floor(start) - 0.5, np.ceil(width)
            found.append(start + width * np.arange(np.ceil(span / width) + 2))
        return found

    @property
    def window(self) -> Window:
        across, up = self.edges
        return Window(across[0], across[-1], up[0], up[-1])

    @lazy
    def counts(self) -> Ints:
        """[regions, up, across], of a sample of the pixels."""
        values, decided = self.model.result.derived(_sample)
        bins = [np.arange(self.model.params.n_regions + 1) - 0.5, *self.edges[::-1]]
        return np.histogramdd([decided, *values[self.pair[::-1]]], bins)[0].astype(np.intp)

    @lazy
    def probed(self) -> Floats | None:
        model = self.model
        if not model.subject.image.mask[model.site]:
            return None
        place = model.cut.voxel(model.site) if model.cut else model.site
        places = tuple(np.array(place)[:, None])
        return evened(model.subject.whole, model.result.model, places)[:, 0]

    @lazy
    def decided(self) -> RegionMap | None:
        """[up, across]. Further bands are held at the probe's levels, or else at their means."""
        result, window = self.model.result, self.window
        if result.model.method == "texture":
            return None
        held = result.derived(_sample)[0].mean(axis=1) if self.probed is None else self.probed
        shares = (np.arange(_REGION_SIDE) + 0.5) / _REGION_SIDE
        levels = np.repeat(held[:, None], _REGION_SIDE**2, axis=1)
        grid = np.meshgrid(
            window.left + shares * window.width, window.bottom + shares * window.height
        )
        levels[self.pair] = np.reshape(grid, (2, -1))
        return decided_by_level(result.model, levels).reshape(_REGION_SIDE, _REGION_SIDE)

    def notes(self) -> list[str]:
        model, method = self.model, self.model.result.model.method
        cells = "A cell has the map’s colour for most of its pixels."
        if method == "texture":
            return [f"{cells} Texture decides by many features, so no borders are drawn here."]
        if model.subject.n_bands == 2:
            pale = "The pale areas are the decision regions."
        else:
            at = "their means" if self.probed is None else "the probe’s levels"
            pale = (
                f"The pale areas cut through the decision regions of {model.subject.n_bands} "
                f"bands, with the others at {at}. The cells lie at any level of those, so they "
                "can cross a border."
            )
        if method == "potts":
            pale += " Neighbours can overrule a pixel’s own levels."
        return [f"{cells} {pale}"]

    def figure(self, theme: Theme) -> Figure:
        model, window, totals = self.model, self.window, self.counts.sum(axis=0)
        depth = np.log(np.maximum(totals, 1)) / np.log(max(2, totals.max()))
        cells = _source(self.counts.argmax(axis=0), (totals > 0) * (0.35 + 0.65 * depth), 4)
        layers = [raster(cells, window, 0.99)]
        if (decided := self.decided) is not None:
            is_border = np.zeros(decided.shape, dtype=bool)
            is_border[1:] |= decided[1:] != decided[:-1]
            is_border[:, 1:] |= decided[:, 1:] != decided[:, :-1]
            layers.insert(0, raster(_source(decided, np.where(is_border, 0.8, 0.14), 2), window))
        names = labels(
            "names",
            self._centres(),
            self._names(),
            theme.ink,
            bold=True,
            halo=theme.paper,
        )
        ending = " ÷ gain" if model.result.model.gain else ""
        bands = plain_names(model.subject.band_names, 30)
        across, up = (axis(bands[band] + ending, nticks=6) for band in self.pair)
        drawn = figure(
            "Joint histogram" if decided is None else "Joint histogram and decision regions",
            in_layer("result", names),
            window,
            theme,
            x_axis=across,
            y_axis=up,
            images=in_layer("result", *layers),
            margins=(62, 12, 44, 36),
        )
        places = np.empty((0, 2)) if self.probed is None else self.probed[self.pair][None]
        ends = np.reshape(window, (2, 2)).T
        return regions.with_probe(drawn, places[((places >= ends[0]) & (places <= ends[1])).all(1)])

    def _centres(self) -> Floats:
        across, up = ((edges[1:] + edges[:-1]) / 2 for edges in self.edges)
        sizes = np.maximum(self.counts.sum(axis=(1, 2)), 1)
        return points(
            self.counts.sum(axis=1) @ across / sizes, self.counts.sum(axis=2) @ up / sizes
        )

    def _names(self) -> list[str]:
        names = plain_names(self.model.names_of(self.model.result, "{}"), 16)
        return [name if own.any() else "" for name, own in zip(names, self.counts, strict=True)]


def _source(region_map: Ints | RegionMap, opacity: Floats, factor: int) -> str:
    """The bottom row comes first. Pixels are repeated, as viewers blur a small image."""
    pixels = np.dstack([_COLOURS[region_map], shades(opacity)])[::-1]
    return image_source(Image.fromarray(pixels.repeat(factor, axis=0).repeat(factor, axis=1)))
