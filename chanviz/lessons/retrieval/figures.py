"""Figures of a search by example: the query, its features, the ranking and its precision."""

import numpy as np

from chanviz.engine.params import window_of
from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    area,
    axis,
    bare_axis,
    boxes,
    dots,
    figure,
    labels,
    line,
    points,
    segments,
    squares,
    steps,
)
from chanviz.figures.raster import CLEAR, greys, masked_source, raster
from chanviz.figures.text import number, plain, power_of_ten
from chanviz.figures.theme import CLASS_COLOURS, CLASS_SYMBOLS, Theme, translucent
from chanviz.lessons.retrieval.model import Search, band_densities
from chanviz.lessons.retrieval.params import COMPARISONS
from chanviz.lessons.retrieval.tile_index import WEIGHTS, tile_features
from chanviz.lessons.retrieval.tiles import (
    PICTURE_SIDE,
    PICTURES,
    PICTURES_ACROSS,
    TILE_SIDE,
    collection,
)
from chanviz.maths.arrays import Floats
from chanviz.maths.texture import BandMixture

HISTOGRAM_COLOUR, WAVELET_COLOUR, FUSION_COLOUR = RANKING_COLOURS = CLASS_COLOURS[:3]

_MISS_COLOUR = CLASS_COLOURS[4]
QUERY_COLOUR = CLASS_COLOURS[6]
_GAP = 6  # pixels of a tile between two of them
_HEADING = 42  # and above a row of them
_SMALL_MARGINS, _WIDER_MARGINS = (44, 12, 42, 38), (58, 10, 42, 38)
_OFF_STAGE = -1e4  # where a mark waits, since one that comes and goes forces a full redraw


def query_figure(search: Search, theme: Theme) -> Figure:
    tiles, side, (width, height) = collection(), TILE_SIDE, search.size.tolist()
    extent, caption = Window(0, width, 0, height), "thick square: the query"
    names = () if search.data else PICTURES
    nearest = search.found[-1, : 0 if search.data else search.params.k]
    if search.data:
        title = f"Query from {plain(search.data.title, 32)}"
    else:
        title = f"{len(PICTURES)} pictures, cut into {len(tiles.tiles)} tiles"
        caption += "; numbers: the results by fusion"
    row, column = np.divmod(np.arange(len(names)), PICTURES_ACROSS)
    origins = points(column * PICTURE_SIDE, height - (row + 1) * PICTURE_SIDE)
    name_places = origins + PICTURE_SIDE * points(0.015, 0.01)
    found = search.centres_of(tiles.corners[nearest])
    ranks = [str(rank + 1) for rank in range(len(found))]
    rims = squares(found, side / 2 - 3)
    outline = squares(search.centres_of(search.corner), side / 2)
    traces = [
        line("borders", squares(origins + PICTURE_SIDE / 2, PICTURE_SIDE / 2), theme.paper, 3),
        line("found edge", rims, "white", 4),
        line("found", rims, FUSION_COLOUR, 2.5),
        labels("ranks", found + points(0, side / 6), ranks, "white", 14, bold=True, halo="black"),
        labels("names", name_places, names, "white", position="top right", bold=True, halo="black"),
        line("query edge", outline, "black", 6),
        line("query", outline, QUERY_COLOUR, 3),
    ]
    x_axis = bare_axis(caption)
    window, images = window_of(search.params.zoom) or extent, [raster(search.sheet.source, extent)]
    margins = 8, 4, 30, 34
    return figure(
        title, traces, window, theme, x_axis, images=images, margins=margins, equal_scales=True
    )


def ranking_figure(search: Search, theme: Theme) -> Figure:
    """A row of the nearest tiles for each ranking, beside the query."""
    params, k, rows = search.params, search.params.k, collection().tiles[search.found]
    headings = ["By histogram", "By wavelet mixtures", f"By both, w = {number(params.weight)}"]
    if params.histograms != "roots":
        headings[0] += f": {COMPARISONS[params.histograms]}"
    is_miss, scores = np.zeros(search.found.shape, dtype=bool), ["no score"] * 3
    if search.precision is not None:
        is_miss = collection().pictures[search.found] != search.picture
        scores = [f"{round(share * k)} of {k} right" for share in search.precision]

    n_rows, n_results, side, _ = rows.shape
    pitch, row_pitch, start = side + _GAP, side + _HEADING, side + 3 * _GAP
    width, height = start + n_results * pitch, n_rows * row_pitch + _GAP
    lefts, tops = start + pitch * np.arange(n_results), _HEADING + row_pitch * np.arange(n_rows)
    montage = np.full((height, width), CLEAR, dtype=np.uint8)
    for top, tiles in zip(tops, np.minimum(rows, CLEAR - 1), strict=True):
        for left, tile in zip(lefts, tiles, strict=True):
            montage[top : top + side, left : left + side] = tile
    montage[tops[1] : tops[1] + side, 2 : 2 + side] = np.minimum(search.query, CLEAR - 1)

    above = height - tops + _HEADING * 0.42
    centres = points(lefts + side / 2, height - tops[:, None] - side / 2)
    crosses = np.where(is_miss[..., None], centres + np.array([0.3, -0.3]) * side, _OFF_STAGE)
    beyond = boxes(start + k * pitch - _GAP / 2, width, height - tops - side - 1, height - tops + 1)
    query_outline = squares(points(2 + side / 2, centres[1, :1, 1]), side / 2)
    marks, indented = points(start + 8, above), ["   " + heading for heading in headings]
    traces = [
        line("query edge", query_outline, "black", 4),
        line("query", query_outline, QUERY_COLOUR, 2),
        labels("query name", [2 + side / 2, above[2]], ["query"], theme.ink, 12),
        dots("miss discs", crosses, _MISS_COLOUR, 15, edge="white"),
        labels("misses", crosses, ["×"] * is_miss.size, "white", 14, bold=True),
        area("beyond k", beyond, translucent(theme.paper, 0.8)),
        labels("headings", marks, indented, theme.ink, position="middle right", bold=True),
        labels("scores", points(width - _GAP, above), scores, theme.ink, 13, "middle left"),
        *_ranking_marks("key", marks, 10, theme),
    ]
    window = Window(0, width, 0, height)
    images = [raster(masked_source(montage[::-1], greys()), window)]
    title = "Nearest tiles, best first"
    return figure(
        title, traces, window, theme, images=images, margins=(8, 4, 0, 28), equal_scales=True
    )


def _ranking_marks(name: str, places: Floats, size: float, theme: Theme) -> list[Trace]:
    return [
        dots(f"{name} {n}", place, RANKING_COLOURS[n], size, CLASS_SYMBOLS[n], edge=theme.paper)
        for n, place in enumerate(places)
    ]


def _key(text: str, window: Window, theme: Theme) -> Trace:
    return labels("key", window.at(0.03, 0.96), [text], theme.muted, 12, position="middle right")


def histogram_figure(search: Search, theme: Theme) -> Figure:
    """The heights are square roots of the bins' shares; the axis names the shares themselves."""
    query, nearest = search.histogram, tile_features(search.params.family)[0][search.found[-1, 0]]
    edges, window = np.linspace(0, 256, len(query) + 1), Window(0, 256, 0, 1.12)
    fill, shares = translucent(HISTOGRAM_COLOUR, 0.45), np.array([0, 0.1, 0.5, 1])
    traces = [
        area("query", steps(edges, query), fill),
        line("nearest", steps(edges, nearest), theme.ink, 1.5),
        _key("outline: best tile", window, theme),
    ]
    x_axis = axis("grey level", tickvals=[0, 128, 255])
    ticks = {"tickvals": np.sqrt(shares).tolist(), "ticktext": [f"{s:g}" for s in shares]}
    y_axis = axis("share of pixels", **ticks)
    return figure("Query’s levels", traces, window, theme, x_axis, y_axis, margins=_SMALL_MARGINS)


def band_figure(band: BandMixture, theme: Theme) -> Figure:
    """In units of the band's root mean square, so that one pair of axes suits every query."""
    edges, x = np.linspace(-6, 6, 26), np.linspace(-6, 6, 121)
    density, components = band_densities(band, edges, x)
    window = Window(edges[0], edges[-1], -3, 1)

    def height(values: Floats) -> Floats:
        return np.log10(np.maximum(values, 10 ** (window.bottom - 1)))

    traces = [
        area("coefficients", steps(edges, height(density), -4), translucent(WAVELET_COLOUR, 0.5)),
        line("narrow", points(x, height(components[:, 0])), theme.muted, 1.2, "dot"),
        line("wide", points(x, height(components[:, 1])), theme.muted, 1.2, "dot"),
        line("mixture", points(x, height(components.sum(axis=1))), theme.ink, 1.8),
        _key("line: the mixture", window, theme),
    ]
    powers = [-3, -2, -1, 0]
    y_axis = axis("density", tickvals=powers, ticktext=[*map(power_of_ten, powers[:3]), "1"])
    x_axis = axis("coefficient ÷ RMS", tickvals=[-4, 0, 4])
    return figure("Query’s band", traces, window, theme, x_axis, y_axis, margins=_WIDER_MARGINS)


def precision_figure(search: Search, theme: Theme) -> Figure:
    """Precision against the fusion's weight."""
    own, mean, weight = search.curve, search.mean_curve, search.params.weight
    window = Window(-0.04, 1.04, 0, 1.32)
    keys = ["mean over all tiles", "this query" if own is not None else "this query: undefined"]
    key_heights = np.array([1.17, 1.27])
    strokes = segments(points(0, key_heights), points(0.12, key_heights)).reshape(2, 3, 2)
    curve = (
        np.empty((0, 2)) if own is None else np.vstack([points(WEIGHTS, own), *strokes[1, ::-1]])
    )
    traces = [
        line("weight", [[weight, 0], [weight, 1]], translucent(theme.muted, 0.4), 1),
        line("mean", np.vstack([points(WEIGHTS, mean), *strokes[0, ::-1]]), theme.muted, 2, "dot"),
        line("own", curve, theme.accent, 2.5),
        labels("key", points(0.14, key_heights), keys, theme.ink, 12, "middle right"),
        *_ranking_marks("precision", search.precision_marks, 12, theme),
    ]
    x_axis = axis("wavelets’ weight w", tickvals=[0, 0.5, 1])
    y_axis = axis("precision", tickvals=[0, 0.5, 1], tickformat=".0%", showgrid=True)
    return figure("Precision at k", traces, window, theme, x_axis, y_axis, margins=_WIDER_MARGINS)
