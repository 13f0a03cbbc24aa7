"""Figures of a search by example: the query, its features, the ranking and its precision."""

from collections.abc import Sequence

import numpy as np

from chanviz.cache import cached
from chanviz.figures.marks import (
    Figure,
    Trace,
    Window,
    area,
    axis,
    boxes,
    dots,
    figure,
    labels,
    line,
    points,
    segments,
)
from chanviz.figures.raster import Bytes, png_source, ramp, raster
from chanviz.figures.text import power_of_ten
from chanviz.figures.theme import CLASS_COLOURS, CLASS_SYMBOLS, Theme, translucent
from chanviz.maths.arrays import Bools, Floats

HISTOGRAM_COLOUR, WAVELET_COLOUR, FUSION_COLOUR = RANKING_COLOURS = CLASS_COLOURS[:3]

_MISS_COLOUR = CLASS_COLOURS[4]
QUERY_COLOUR = CLASS_COLOURS[6]
_CLEAR = 255  # the palette index between tiles
_GAP = 6  # pixels of a tile between two of them
_HEADING = 42  # and above a row of them
_SMALL_MARGINS, _WIDER_MARGINS = (44, 12, 42, 38), (58, 10, 42, 38)
_OFF_STAGE = -1e4  # where a mark waits, since one that comes and goes forces a full redraw


@cached()
def _palette() -> Bytes:
    return np.vstack([ramp(["black", "white"], 255), np.zeros(4, dtype=np.uint8)])


def picture_source(pixels: Bytes) -> str:
    return png_source(pixels[::-1], ramp(["black", "white"]))


def _squares(centres: Floats, side: float) -> Floats:
    (left, bottom), (right, top) = (centres - side / 2).T, (centres + side / 2).T
    return boxes(left, right, bottom, top)


def query_figure(
    title: str,
    source: str,
    extent: Window,
    window: Window,
    pictures: Sequence[tuple[str, Window]],
    query: Floats,
    found: Floats,
    side: int,
    theme: Theme,
) -> Figure:
    """`query` is the centre of the query's square, and `found` [k, 2] those of the results."""
    frames = np.array([frame for _, frame in pictures]).reshape(-1, 4)
    name_places = [frame.at(0.015, 0.01) for _, frame in pictures]
    names = [name for name, _ in pictures]
    ranks = [str(rank + 1) for rank in range(len(found))]
    outline = _squares(query[None], side)
    traces = [
        line("borders", boxes(*frames.T), theme.paper, 3),
        line("found edge", _squares(found, side - 6), "white", 4),
        line("found", _squares(found, side - 6), FUSION_COLOUR, 2.5),
        labels("ranks", found + points(0, side / 6), ranks, "white", 14, bold=True, halo="black"),
        labels("names", name_places, names, "white", 13, "top right", True, "black"),
        line("query edge", outline, "black", 6),
        line("query", outline, QUERY_COLOUR, 3),
    ]
    caption = "thick square: the query" + ("; numbers: the results by fusion" if pictures else "")
    x_axis = axis(theme, caption, showline=False, showticklabels=False, ticks="")
    images = [raster(source, extent)]
    return figure(title, traces, window, theme, x_axis, None, images, (8, 4, 30, 34), True)


def ranking_figure(
    query: Bytes,
    rows: Bytes,
    headings: Sequence[str],
    scores: Sequence[str],
    is_miss: Bools,
    k: int,
    theme: Theme,
) -> Figure:
    """`rows` is [3, n, side, side]: the nearest tiles by histogram, by wavelets and by fusion."""
    n_rows, n_results, side, _ = rows.shape
    pitch, row_pitch, start = side + _GAP, side + _HEADING, side + 3 * _GAP
    width, height = start + n_results * pitch, n_rows * row_pitch + _GAP
    lefts, tops = start + pitch * np.arange(n_results), _HEADING + row_pitch * np.arange(n_rows)
    montage = np.full((height, width), _CLEAR, dtype=np.uint8)
    for top, tiles in zip(tops, np.minimum(rows, _CLEAR - 1), strict=True):
        for left, tile in zip(lefts, tiles, strict=True):
            montage[top : top + side, left : left + side] = tile
    montage[tops[1] : tops[1] + side, 2 : 2 + side] = np.minimum(query, _CLEAR - 1)

    above = height - tops + _HEADING * 0.42
    centres = points(lefts + side / 2, height - tops[:, None] - side / 2)
    crosses = np.where(is_miss[..., None], centres + np.array([0.3, -0.3]) * side, _OFF_STAGE)
    beyond = boxes(start + k * pitch - _GAP / 2, width, height - tops - side - 1, height - tops + 1)
    query_outline = _squares(points(2 + side / 2, centres[1, :1, 1]), side)
    marks, indented = points(start + 8, above), ["   " + heading for heading in headings]
    traces = [
        line("query edge", query_outline, "black", 4),
        line("query", query_outline, QUERY_COLOUR, 2),
        labels("query name", [2 + side / 2, above[2]], ["query"], theme.ink, 12),
        dots("miss discs", crosses, _MISS_COLOUR, 15, edge="white"),
        labels("misses", crosses, ["×"] * is_miss.size, "white", 14, bold=True),
        area("beyond k", beyond, translucent(theme.paper, 0.8)),
        labels("headings", marks, indented, theme.ink, 13, "middle right", True),
        labels("scores", points(width - _GAP, above), scores, theme.ink, 13, "middle left"),
        *_ranking_marks("key", marks, 10, theme),
    ]
    window = Window(0, width, 0, height)
    images = [raster(png_source(montage[::-1], _palette()), window)]
    title = "Nearest tiles, best first"
    return figure(
        title, traces, window, theme, images=images, margins=(8, 4, 0, 28), equal_scales=True
    )


def _ranking_marks(name: str, places: Floats, size: float, theme: Theme) -> list[Trace]:
    return [
        dots(
            f"{name} {index}",
            place,
            RANKING_COLOURS[index],
            size,
            CLASS_SYMBOLS[index],
            theme.paper,
        )
        for index, place in enumerate(places)
    ]


def _steps(edges: Floats, heights: Floats, floor: float) -> Floats:
    return points(edges.repeat(2), np.concatenate([[floor], heights.repeat(2), [floor]]))


def histogram_figure(query: Floats, nearest: Floats, theme: Theme) -> Figure:
    """Both hold the square roots of the bins' shares; the axis names the shares themselves."""
    edges, window = np.linspace(0, 256, len(query) + 1), Window(0, 256, 0, 1.12)
    fill, shares = translucent(HISTOGRAM_COLOUR, 0.45), np.array([0, 0.1, 0.5, 1])
    traces = [
        area("query", _steps(edges, query, 0), fill),
        line("nearest", _steps(edges, nearest, 0), theme.ink, 1.5),
        labels(
            "key", window.at(0.03, 0.96), ["outline: best tile"], theme.muted, 12, "middle right"
        ),
    ]
    x_axis = axis(theme, "grey level", tickvals=[0, 128, 255])
    ticks = {"tickvals": np.sqrt(shares).tolist(), "ticktext": [f"{s:g}" for s in shares]}
    y_axis = axis(theme, "share of pixels", **ticks)
    return figure("Query’s levels", traces, window, theme, x_axis, y_axis, (), _SMALL_MARGINS)


def band_figure(
    edges: Floats, density: Floats, x: Floats, components: Floats, mixture: Floats, theme: Theme
) -> Figure:
    """A sub-band's histogram, with weighted `components` [n, 2] and their sum at `x`."""
    window = Window(edges[0], edges[-1], -3, 1)

    def height(values: Floats) -> Floats:
        return np.log10(np.maximum(values, 10 ** (window.bottom - 1)))

    traces = [
        area("coefficients", _steps(edges, height(density), -4), translucent(WAVELET_COLOUR, 0.5)),
        line("narrow", points(x, height(components[:, 0])), theme.muted, 1.2, "dot"),
        line("wide", points(x, height(components[:, 1])), theme.muted, 1.2, "dot"),
        line("mixture", points(x, height(mixture)), theme.ink, 1.8),
        labels(
            "key", window.at(0.03, 0.96), ["line: the mixture"], theme.muted, 12, "middle right"
        ),
    ]
    powers = [-3, -2, -1, 0]
    y_axis = axis(theme, "density", tickvals=powers, ticktext=[*map(power_of_ten, powers[:3]), "1"])
    x_axis = axis(theme, "coefficient ÷ RMS", tickvals=[-4, 0, 4])
    return figure("Query’s band", traces, window, theme, x_axis, y_axis, (), _WIDER_MARGINS)


def precision_figure(
    weights: Floats, mean: Floats, own: Floats | None, marks: Floats, weight: float, theme: Theme
) -> Figure:
    """Precision against the fusion's weight. `marks` [3, 2] lie on `own`, or else on `mean`."""
    window = Window(-0.04, 1.04, 0, 1.32)
    keys = ["mean over all tiles", "this query" if own is not None else "this query: undefined"]
    key_heights = np.array([1.17, 1.27])
    strokes = segments(points(0, key_heights), points(0.12, key_heights)).reshape(2, 3, 2)
    curve = (
        np.empty((0, 2)) if own is None else np.vstack([points(weights, own), *strokes[1, ::-1]])
    )
    traces = [
        line("weight", [[weight, 0], [weight, 1]], translucent(theme.muted, 0.4), 1),
        line("mean", np.vstack([points(weights, mean), *strokes[0, ::-1]]), theme.muted, 2, "dot"),
        line("own", curve, theme.accent, 2.5),
        labels("key", points(0.14, key_heights), keys, theme.ink, 12, "middle right"),
        *_ranking_marks("precision", marks, 12, theme),
    ]
    x_axis = axis(theme, "wavelets’ weight w", tickvals=[0, 0.5, 1])
    y_axis = axis(theme, "precision", tickvals=[0, 0.5, 1], tickformat=".0%", showgrid=True)
    return figure("Precision at k", traces, window, theme, x_axis, y_axis, (), _WIDER_MARGINS)
