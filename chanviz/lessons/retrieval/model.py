"""One search: the query's features, its distance to every tile, and the rankings' precision."""

import numpy as np

from chanviz.engine.data.datasets import Dataset
from chanviz.figures.marks import points
from chanviz.lessons.retrieval import tile_index
from chanviz.lessons.retrieval.params import Params
from chanviz.lessons.retrieval.tile_index import N_RESULTS, WEIGHTS
from chanviz.lessons.retrieval.tiles import (
    PICTURE_SIDE,
    SHEET_SIDE,
    TILE_SIDE,
    collection,
    picture_at,
    sheet_of,
)
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.retrieval import fused, overlapping, precision_at_k, ranked
from chanviz.maths.texture import BandMixture, band_mixtures, mixture_parameters, root_histogram

RANKINGS = ("histogram", "wavelets", "fusion")
HALF_TILE = TILE_SIDE // 2


class Search:
    """Where an axis has length 3, it runs over RANKINGS.

    A query from `data` has no `picture` in the collection, and so no precision of its own.
    """

    def __init__(self, params: Params, data: Dataset | None) -> None:
        tiles, last = collection(), params.k - 1
        self.params, self.data = params, data
        self.sheet = data.derived(sheet_of) if data else tiles.sheet
        self.size = np.array(self.sheet.pixels.shape[::-1])
        centre = np.array(params.query)
        # A window that misses the image goes to its middle, since corners are often empty.
        self.corner = self.corner_near(centre if (centre <= self.size).all() else self.size // 2)
        self.picture = None if data else int(picture_at(self.corner))
        self.excluded = overlapping(self.corner, tiles.corners, TILE_SIDE) & (data is None)

        self.query = self.sheet.cut(self.corner)
        self.histogram = root_histogram(self.query)  # square roots of the shares
        self.mixtures = band_mixtures(self.query, params.family)
        by_roots, by_wavelets = tile_index.metrics(params.family, params.distance, self.picture)
        distances = fused(
            by_roots.squared_distances(self.histogram)
            if params.histograms == "roots"
            else tile_index.divergences_from(self.query, params.histograms),
            by_wavelets.squared_distances(mixture_parameters(self.mixtures)),
            [0, 1, params.weight, *WEIGHTS],
        )
        found = ranked(distances, self.excluded, N_RESULTS)
        self.distances, self.found = distances[:3], found[:3]  # [3, tile] and [3, N_RESULTS]
        self.n_infinite = int(np.isinf(distances[0, ~self.excluded]).sum())

        precision = precision_at_k(tiles.pictures[found] == self.picture)[:, last]
        self.precision = None if data else precision[:3]
        self.curve = None if data else precision[3:]  # at WEIGHTS
        method = params.family, params.distance, params.histograms
        self.mean_curve = tile_index.mean_precision_curve(*method)[:, last]
        mean_fused = tile_index.mean_precision(*method, params.weight)[last]
        self.mean_precision = np.array([self.mean_curve[0], self.mean_curve[-1], mean_fused])
        heights = self.mean_precision if self.precision is None else self.precision
        self.precision_marks = points([0, 1, params.weight], heights)

    def corner_near(self, centre: Ints) -> Ints:
        """The window stays inside one picture, or there would be no right answer."""
        if self.data:
            return np.clip(centre - HALF_TILE, 0, self.size - TILE_SIDE)
        origin = np.minimum(centre, SHEET_SIDE - 1) // PICTURE_SIDE * PICTURE_SIDE
        return np.clip(centre - HALF_TILE, origin, origin + PICTURE_SIDE - TILE_SIDE)

    def centres_of(self, corners: Ints) -> Floats:
        """Of tiles, in the figure, where y runs up."""
        return points(corners[..., 0] + HALF_TILE, self.size[1] - corners[..., 1] - HALF_TILE)


def band_densities(band: BandMixture, edges: Floats, x: Floats) -> tuple[Floats, Floats]:
    """The histogram between `edges`, and the weighted components [n, 2] at `x`, both in RMS."""
    counts = np.histogram(band.coefficients / band.rms, edges)[0]
    components = band.rms * np.exp(band.mixture.log_joint(band.rms * x))
    return counts / (band.coefficients.size * np.diff(edges)), components
