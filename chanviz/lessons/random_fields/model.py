"""The field that the random-fields lesson's views share: its map, marginals and sampled images."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter

from chanviz.cache import cached, lazy
from chanviz.engine.names import named
from chanviz.figures.marks import Figure
from chanviz.figures.regions import with_key, with_probe
from chanviz.figures.text import number, short_names
from chanviz.figures.theme import Theme
from chanviz.lessons.random_fields import figures
from chanviz.lessons.random_fields.params import N_LEVELS, SIDE, MapName, Params
from chanviz.lessons.shared.pixels import Lattice
from chanviz.lessons.shared.strokes import Canvas
from chanviz.maths.arrays import Floats, Ints, read_only
from chanviz.maths.bayes import confusion_counts
from chanviz.maths.random_field import IndependentField, drifted_marginals

LEVELS = np.arange(N_LEVELS)
LATTICE = Lattice(SIDE, SIDE)

_CANVAS = Canvas((SIDE, SIDE))
_USUAL_TOP = 0.5  # above every bell, so the axis stays still while one is dragged
_BY_REGION = (
    "marginals", "region_sizes", "histograms", "rearranged_histograms", "potentials",
    "energy_by_region", "ml_marginals", "dirichlet_marginals", "predicted_error_by_region",
    "class_priors",
)  # fmt: skip


def bell(mean: ArrayLike, sd: ArrayLike) -> Floats:
    """A Gaussian at the levels [..., level], which is 1 at its centre."""
    return np.exp(-0.5 * ((LEVELS - np.expand_dims(mean, -1)) / np.expand_dims(sd, -1)) ** 2)


@cached(32)
def region_map_of(name: MapName, n_regions: int, strokes: str) -> Ints:
    """Strokes of a region that is no longer there are left out."""
    centres = (np.arange(SIDE) + 0.5) / SIDE
    x, y = np.meshgrid(centres, centres)
    regions = np.zeros((SIDE, SIDE), dtype=np.uint8)
    if name == "shapes":
        disc = np.hypot(x - 0.33, y - 0.34) < 0.25
        square = np.maximum(abs(x - 0.69), abs(y - 0.67)) < 0.22
        triangle = (y < 0.93) & (y - 0.66 > 1.6 * abs(x - 0.23))
        for index, shape in enumerate((disc, square, triangle)):
            regions[shape] = 1 + index % (n_regions - 1)
    elif name == "rings":
        regions[:] = np.hypot(x - 0.5, y - 0.5) // 0.11 % n_regions
    elif name == "stripes":
        regions[:] = np.log2(1 + 15 * y) * n_regions % n_regions
    elif name == "blobs":
        relief = gaussian_filter(np.random.default_rng(3).normal(size=x.shape), 7, mode="wrap")
        regions[:] = np.digitize(relief, np.quantile(relief, np.arange(1, n_regions) / n_regions))
    paint = _CANVAS.painted(strokes)
    return read_only(np.where(paint < n_regions, paint, regions))


@cached(12)
def uniforms(seed: int, stream: int) -> Floats:
    """A number for every site, fixed while the marginals move."""
    return read_only(np.random.default_rng([seed, stream]).random((SIDE, SIDE)))


def shuffle_rng(seed: int, n_shuffles: int) -> np.random.Generator:
    return np.random.default_rng([seed, 3, n_shuffles])


class Model:
    """A field whose sites share a marginal by region and, if it is inhomogeneous, by column too.

    `by_column` is [region, column, level], with a single column unless the field drifts.
    A homogeneous field has one region, unless it `keeps_map` for a decision to be made about.
    """

    keeps_map = False

    def __init__(self, params: Params, is_draft: bool) -> None:
        self.params, self.is_draft = params, is_draft
        self.is_uniform = params.field == "homogeneous"
        self.drifts = params.field == "inhomogeneous"
        self.sds = np.resize(params.sds, len(params.means))
        bells = bell(params.means, self.sds)
        for row, bars in zip(bells, params.bars, strict=False):
            if bars:
                row[:] = bars
        bells /= bells.sum(axis=1, keepdims=True)
        self.shapes = bells[:1] if self.is_uniform else bells  # those that can be dragged
        self.selected = min(params.region, len(self.shapes)) - 1
        self.top = _USUAL_TOP if self.shapes.max() < 0.9 * _USUAL_TOP else 1.15

        self.n_regions = len(bells) if self.keeps_map else len(self.shapes)
        self.region_map = region_map_of("blank", 1, "")
        if self.n_regions > 1:
            self.region_map = region_map_of(params.map, self.n_regions, params.strokes)
        self.sizes = np.bincount(self.region_map.ravel(), minlength=self.n_regions)
        self.marginals = np.broadcast_to(self.shapes, (self.n_regions, N_LEVELS))
        drifts = np.linspace(-params.drift, params.drift, SIDE) if self.drifts else np.zeros(1)
        self.by_column = drifted_marginals(self.marginals, drifts)
        self.columns = np.arange(SIDE) if self.drifts else np.zeros(SIDE, dtype=int)
        groups = self.region_map.astype(np.intp) * len(drifts) + self.columns
        self.field = IndependentField(self.by_column.reshape(-1, N_LEVELS), groups)
        self.site = params.probe[::-1]
        self.at_probe = self.by_column[:, self.columns[self.site[1]]]  # each region's marginal
        self.probe_place = f" in column {self.site[1]}" if self.drifts else ""

    def names(self, usual: str = "region {}") -> list[str]:
        """A region without a name is called `usual`, with its number."""
        return named(self.params.names, [usual.format(k + 1) for k in range(self.n_regions)])

    @property
    def labels(self) -> list[str]:
        """The names for a chart or a formula."""
        return short_names(self.names("ℓ = {}"), 14)

    @property
    def entry_names(self) -> dict[str, list[list[str]]]:
        if not self.params.names:
            return {}
        names, levels = self.names(), [f"level {level}" for level in LEVELS]
        return {key: [names, levels] for key in _BY_REGION} | {"confusion": [names, names]}

    @lazy
    def image(self) -> Ints:
        return self.field.quantile(uniforms(self.params.seed, 0))

    @lazy
    def new_image(self) -> Ints:
        """A second sample, for testing what was learnt from the first."""
        return self.field.quantile(uniforms(self.params.seed, 1))

    def histograms(self, image: Ints) -> Ints:
        return confusion_counts(self.region_map, image, self.n_regions, N_LEVELS)

    def numbers(self) -> dict[str, Any]:
        return {"marginals": self.marginals, "region_sizes": self.sizes}

    def picture(
        self, title: str, image: Ints, theme: Theme, marked: figures.Marked | None = None
    ) -> Figure:
        return figures.levels_picture(title, image, theme, self.is_draft, marked)

    def image_picture(self, title: str, image: Ints, theme: Theme) -> Figure:
        """For views in which the probe only chooses a column, and so shows only with drift."""
        picture = self.picture(title, image, theme)
        return with_probe(picture, LATTICE.centre_of(self.site)) if self.drifts else picture

    def map_picture(self, title: str, region_map: Ints, theme: Theme) -> Figure:
        picture = figures.map_picture(title, region_map, theme, self.is_draft)
        return with_key(picture, dict(enumerate(self.names() if self.params.names else [])), theme)

    def marginals_figure(self, theme: Theme) -> Figure:
        title = "Each level’s chance" + (", at the centre" if self.drifts else " (marginal)")
        names = self.labels[: len(self.shapes)]
        return figures.level_bars(
            title, "probability", self.shapes, self.top, theme, names=names, lift=0.075
        )

    def notes(self) -> list[str]:
        empty = [self.names()[index] for index in np.flatnonzero(self.sizes == 0)]
        return [f"The map has no pixel of {' or '.join(empty)}."] if empty else []

    def hover(self, image: Ints) -> Callable[[float, float], str]:
        def text(x: float, y: float) -> str:
            if not (0 <= x < SIDE and 0 < y <= SIDE):
                return ""
            site = LATTICE.nearest_pixel(x, y)
            level, group = image[site], self.field.region_map[site]
            return (
                f"{self.names()[self.region_map[site]]}, level {level}\n"
                f"probability {number(self.field.marginals[group, level])}"
            )

        return text
