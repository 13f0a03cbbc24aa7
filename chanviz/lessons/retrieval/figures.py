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
    dots,
    figure,
    in_layer,
    labels,
    line,
    points,
    segments,
    squares,
    steps,
)
from chanviz.figures.raster import CLEAR, Bytes, Raster, greys, masked_source, raster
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
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.texture import BandMixture

HISTOGRAM_COLOUR, WAVELET_COLOUR, FUSION_COLOUR = RANKING_COLOURS = CLASS_COLOURS[:3]
RANKING_TITLES = ("brightness", "texture", "both")

_MISS_COLOUR = CLASS_COLOURS[4]
QUERY_COLOUR = CLASS_COLOURS[6]
_GAP = 6  # pixels of a tile between two of them
_HEADING = 42  # and above a row of them
_CAPTION = 26
_N_OWN_RESULTS = 4  # of each ranking, for a patch from another image: they are larger, and named
_SMALL_MARGINS, _WIDER_MARGINS = (44, 12, 42, 38), (58, 10, 42, 38)
_OFF_STAGE = -1e4  # where a mark waits, since one that comes and goes forces a full redraw


def query_figure(search: Search, theme: Theme) -> Figure:
    tiles, side, (width, height) = collection(), TILE_SIDE, search.size.tolist()
    extent, caption = Window(0, width, 0, height), "square: the patch"
    names = () if search.data else PICTURES
    nearest = search.found[-1, : 0 if search.data else search.params.k]
    if search.data:
        title = f"From {plain(search.data.title, 32)}"
    else:
        title = f"{len(PICTURES)} pictures, cut into {len(tiles.tiles)} tiles"
        caption += "; dots: its matches"
    row, column = np.divmod(np.arange(len(names)), PICTURES_ACROSS)
    origins = points(column * PICTURE_SIDE, height - (row + 1) * PICTURE_SIDE)
    name_places = origins + PICTURE_SIDE * points(0.015, 0.01)
    found = search.centres_of(tiles.corners[nearest])
    outline = squares(search.centres_of(search.corner), side / 2)
    traces = [
        line("borders", squares(origins + PICTURE_SIDE / 2, PICTURE_SIDE / 2), theme.paper, 3),
        *in_layer(
            "result",
            dots("found", found, FUSION_COLOUR, 11, edge="white"),
            *_crosses(search, nearest, found),
        ),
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
    params, k, side = search.params, search.params.k, TILE_SIDE
    histogram = "histogram" if params.histograms == "roots" else COMPARISONS[params.histograms]
    methods = histogram, "wavelets", f"w = {number(params.weight)}"
    headings = [f"   By {name} ({how})" for name, how in zip(RANKING_TITLES, methods, strict=True)]
    found = search.found[:, : _N_OWN_RESULTS if search.data else None]
    (n_rows, n_results), foot = found.shape, _CAPTION // 2 if search.data else 0
    pitch, row_pitch, start = side + _GAP, side + _HEADING, side + 3 * _GAP
    window = Window(0, start + n_results * pitch, 0, n_rows * row_pitch + _GAP)
    bottoms = _GAP + foot + row_pitch * np.arange(n_rows)[::-1]
    corners = points(start + pitch * np.arange(n_results), bottoms[:, None])
    images, traces = _tiles(search, found, corners, points(2, bottoms[1]), window, theme)
    above = bottoms + side + (_HEADING - foot) * 0.42
    marks, ends = points(start + 8, above), points(window.right - _GAP, above)
    traces += [
        labels(
            "query name",
            [2 + side / 2, bottoms[1] - 9 if foot else above[2]],
            ["patch"],
            theme.ink,
            12,
        ),
        labels("headings", marks, headings, theme.ink, position="middle right", bold=True),
        *_ranking_marks("key", marks, 10, theme),
    ]
    if search.precision is None:
        below = corners + points(side / 2, -8)
        written = labels("sources", below, _sources(found, k), theme.ink, 12)
    else:
        scores = [f"{round(share * k)} of {k} right" for share in search.precision]
        written = labels("scores", ends, scores, theme.ink, 13, "middle left")
    traces += in_layer("result", written)
    return _tiles_figure(traces, window, images, theme)


def gallery_figure(search: Search, theme: Theme) -> Figure:
    """The query, then the fusion's nearest tiles, each with the name of its picture."""
    found, side, k = search.found[-1], TILE_SIDE, search.params.k
    # The query and an arrow take two places, so that the others fill their rows.
    n_columns = 4 if search.data else 3
    row, column = np.divmod(np.r_[0, 2 : len(found) + 2], n_columns)
    pitch = np.array([side + 4 * _GAP, side + _CAPTION])
    cells = points(2 * _GAP, _CAPTION - 2) + pitch * points(column, row[-1] - row)
    window = Window(0, n_columns * pitch[0], 0, (row[-1] + 1) * pitch[1])
    images, traces = _tiles(search, found, cells[1:], cells[0], window, theme)
    below, between = cells + points(side / 2, -12), cells[0] + side / 2 + [pitch[0], 0]
    traces += [
        labels("query name", below[0], ["the patch"], theme.ink, bold=True),
        labels("arrow", between, ["→"], theme.ink, 30),
        *in_layer("result", labels("sources", below[1:], _sources(found, k), theme.ink, 12)),
    ]
    return _tiles_figure(traces, window, images, theme)


def _tiles(
    search: Search, found: Ints, corners: Floats, query: Floats, window: Window, theme: Theme
) -> tuple[list[Raster], list[Trace]]:
    """The tiles `found` and the query, with their bottom left at `corners` and `query`."""
    tiles, side = collection(), TILE_SIDE
    beyond = squares(corners[..., search.params.k :, :] + side / 2, side / 2 + 1)
    outline = squares(query + side / 2, side / 2)
    results = _montage(tiles.tiles[found], corners, window)
    patch = _montage(search.query, points(0, 0), Window(0, side, 0, side))
    place = Window(query[0], query[0] + side, query[1], query[1] + side)
    return [*in_layer("result", raster(results, window)), raster(patch, place)], [
        line("query edge", outline, "black", 4),
        line("query", outline, QUERY_COLOUR, 2),
        *in_layer(
            "result",
            *_crosses(search, found, corners + np.array([0.8, 0.2]) * side),
            area("beyond k", beyond, translucent(theme.paper, 0.8)),
        ),
    ]


def _crosses(search: Search, found: Ints, places: Floats) -> list[Trace]:
    """At the places of those tiles that come from another picture than the query."""
    is_miss = (collection().pictures[found] != search.picture) & (search.picture is not None)
    crosses = np.where(is_miss[..., None], places, _OFF_STAGE)
    return [
        dots("miss discs", crosses, _MISS_COLOUR, 17, edge="white"),
        labels("misses", crosses, ["×"] * is_miss.size, "white", 14, bold=True),
    ]


def _montage(tiles: Bytes, corners: Floats, window: Window) -> str:
    side = TILE_SIDE
    sheet = np.full((int(window.height), int(window.width)), CLEAR, dtype=np.uint8)
    places = corners.reshape(-1, 2).astype(int)
    for (left, bottom), tile in zip(places, tiles.reshape(-1, side, side), strict=True):
        sheet[bottom : bottom + side, left : left + side] = np.minimum(tile[::-1], CLEAR - 1)
    return masked_source(sheet, greys())


def _sources(found: Ints, k: int) -> list[str]:
    """The rank and the picture of each ranking's first k tiles."""
    rankings = np.array(PICTURES)[collection().pictures[np.atleast_2d(found)]]
    return [
        f"{n}. {name}" if n <= k else "" for row in rankings for n, name in enumerate(row, start=1)
    ]


def _tiles_figure(
    traces: list[Trace], window: Window, images: list[Raster], theme: Theme
) -> Figure:
    title, margins = "The closest matches, best first", (8, 4, 0, 34)
    return figure(title, traces, window, theme, images=images, margins=margins, equal_scales=True)


def _ranking_marks(name: str, places: Floats, size: float, theme: Theme) -> list[Trace]:
    return [
        dots(f"{name} {n}", place, RANKING_COLOURS[n], size, CLASS_SYMBOLS[n], edge=theme.paper)
        for n, place in enumerate(places)
    ]


def _key(text: str, window: Window, theme: Theme) -> Trace:
    key = labels("key", window.at(0.03, 0.96), [text], theme.muted, 12, position="middle right")
    return in_layer("key", key)[0]


def histogram_figure(search: Search, theme: Theme) -> Figure:
    """The heights are square roots of the bins' shares; the axis names the shares themselves."""
    query, nearest = search.histogram, tile_features(search.params.family)[0][search.found[-1, 0]]
    edges, window = np.linspace(0, 256, len(query) + 1), Window(0, 256, 0, 1.12)
    fill, shares = translucent(HISTOGRAM_COLOUR, 0.45), np.array([0, 0.1, 0.5, 1])
    traces = [
        area("query", steps(edges, query), fill),
        *in_layer("result", line("nearest", steps(edges, nearest), theme.ink, 1.5)),
        _key("line: best match", window, theme),
    ]
    x_axis = axis("grey level", tickvals=[0, 128, 255])
    ticks = {"tickvals": np.sqrt(shares).tolist(), "ticktext": [f"{s:g}" for s in shares]}
    y_axis = axis("share of pixels", **ticks)
    return figure("Brightness", traces, window, theme, x_axis, y_axis, margins=_SMALL_MARGINS)


def band_figure(band: BandMixture, theme: Theme) -> Figure:
    """In units of the band's root mean square, so that one pair of axes suits every query."""
    edges, x = np.linspace(-6, 6, 26), np.linspace(-6, 6, 121)
    density, components = band_densities(band, edges, x)
    window = Window(edges[0], edges[-1], -3, 1)

    def height(values: Floats) -> Floats:
        return np.log10(np.maximum(values, 10 ** (window.bottom - 1)))

    traces = [
        area("coefficients", steps(edges, height(density), -4), translucent(WAVELET_COLOUR, 0.5)),
        *in_layer(
            "result",
            line("narrow", points(x, height(components[:, 0])), theme.muted, 1.2, "dot"),
            line("wide", points(x, height(components[:, 1])), theme.muted, 1.2, "dot"),
            line("mixture", points(x, height(components.sum(axis=1))), theme.ink, 1.8),
        ),
        _key("line: mixture", window, theme),
    ]
    powers = [-3, -2, -1, 0]
    y_axis = axis("density", tickvals=powers, ticktext=[*map(power_of_ten, powers[:3]), "1"])
    x_axis = axis("detail ÷ RMS", tickvals=[-4, 0, 4])
    return figure("Texture", traces, window, theme, x_axis, y_axis, margins=_WIDER_MARGINS)


def precision_figure(search: Search, theme: Theme) -> Figure:
    """Precision against the fusion's weight."""
    own, mean, weight = search.curve, search.mean_curve, search.params.weight
    window = Window(-0.04, 1.04, 0, 1.32)
    keys = ["mean of all tiles", "this patch" if own is not None else "this patch: none"]
    key_heights = np.array([1.17, 1.27])
    strokes = segments(points(0, key_heights), points(0.12, key_heights)).reshape(2, 3, 2)
    curve = np.empty((0, 2)) if own is None else points(WEIGHTS, own)
    upright = line("weight", [[weight, 0], [weight, 1]], translucent(theme.muted, 0.4), 1)
    traces = [
        *in_layer("guides", upright),
        *in_layer(
            "key",
            line("mean key", strokes[0], theme.muted, 2, "dot"),
            line("own key", strokes[1], theme.accent, 2.5),
            labels("key", points(0.14, key_heights), keys, theme.ink, 12, "middle right"),
        ),
        *in_layer(
            "result",
            line("mean", points(WEIGHTS, mean), theme.muted, 2, "dot"),
            line("own", curve, theme.accent, 2.5),
            *_ranking_marks("precision", search.precision_marks, 12, theme),
        ),
    ]
    x_axis = axis("weight of texture w", tickvals=[0, 0.5, 1])
    y_axis = axis("precision at k", tickvals=[0, 0.5, 1], tickformat=".0%", showgrid=True)
    return figure("Right matches", traces, window, theme, x_axis, y_axis, margins=_WIDER_MARGINS)
