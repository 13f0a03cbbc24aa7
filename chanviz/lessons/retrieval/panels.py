"""The figures of the retrieval lesson."""

import numpy as np

from chanviz.engine.params import window_of
from chanviz.figures.marks import Figure, Window
from chanviz.figures.text import number
from chanviz.figures.theme import LIGHT, Theme
from chanviz.lessons.retrieval import figures
from chanviz.lessons.retrieval.model import COMPARISONS, Result, centres_of, precision_marks
from chanviz.lessons.retrieval.tile_index import (
    WEIGHTS,
    tile_features,
)
from chanviz.lessons.retrieval.tiles import (
    PICTURE_SIDE,
    PICTURES,
    PICTURES_ACROSS,
    TILE_SIDE,
    collection,
)
from chanviz.maths.texture import (
    BandMixture,
)

_BAND_EDGES = np.linspace(-6, 6, 26)  # in units of the sub-band's root mean square
_BAND_GRID = np.linspace(-6, 6, 121)


def draw(result: Result, theme: Theme = LIGHT) -> dict[str, Figure]:
    params = result.params
    best_histogram = tile_features(params.family)[0][result.found[-1, 0]]
    return {
        "query": _query_figure(result, theme),
        "ranking": _ranking_figure(result, theme),
        "levels": figures.histogram_figure(result.histogram, best_histogram, theme),
        "band": _band_figure(result.mixtures[params.band - 1], theme),
        "precision": figures.precision_figure(
            WEIGHTS,
            result.mean_precision_curve,
            result.precision_curve,
            precision_marks(result),
            params.weight,
            theme,
        ),
    }


def _query_figure(result: Result, theme: Theme) -> Figure:
    height, width = result.sheet.pixels.shape
    extent, frames, found = Window(0, width, 0, height), [], np.empty((0, 2))
    if result.picture is not None:
        found = centres_of(result, collection().corners[result.found[-1, : result.params.k]])
        for index, name in enumerate(PICTURES):
            row, column = divmod(index, PICTURES_ACROSS)
            left, top = column * PICTURE_SIDE, height - row * PICTURE_SIDE
            frames.append((name, Window(left, left + PICTURE_SIDE, top - PICTURE_SIDE, top)))
    window, query = window_of(result.params.zoom) or extent, centres_of(result, result.corner)
    return figures.query_figure(
        result.title, result.sheet.source, extent, window, frames, query, found, TILE_SIDE, theme
    )


def _ranking_figure(result: Result, theme: Theme) -> Figure:
    tiles, k, weight = collection(), result.params.k, result.params.weight
    headings = ["By histogram", "By wavelet mixtures", f"By both, w = {number(weight)}"]
    if result.params.histograms != "roots":
        headings[0] += f": {COMPARISONS[result.params.histograms]}"
    is_miss, scores = np.zeros(result.found.shape, dtype=bool), ["no score"] * 3
    if result.precision is not None:
        is_miss = tiles.pictures[result.found] != result.picture
        scores = [f"{round(share * k)} of {k} right" for share in result.precision]
    query, rows = result.sheet.cut(result.corner), tiles.tiles[result.found]
    return figures.ranking_figure(query, rows, headings, scores, is_miss, k, theme)


def _band_figure(band: BandMixture, theme: Theme) -> Figure:
    """In units of the band's own spread, so that one pair of axes suits every query."""
    rms, coefficients = band.rms, band.coefficients
    counts = np.histogram(coefficients / rms, _BAND_EDGES)[0]
    density = counts / (coefficients.size * np.diff(_BAND_EDGES))
    components = rms * np.exp(band.mixture.log_joint(rms * _BAND_GRID))
    return figures.band_figure(
        _BAND_EDGES, density, _BAND_GRID, components, components.sum(axis=1), theme
    )
