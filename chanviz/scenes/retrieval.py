"""Query by example: tiles ranked by two kinds of feature, and by their fusion."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from chanviz.figures import retrieval as figures
from chanviz.figures.marks import Figure, Window, points
from chanviz.figures.text import number, plain
from chanviz.figures.theme import LIGHT, Theme
from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.em import Family
from chanviz.maths.retrieval import fused, overlapping, precision_at_k, ranked
from chanviz.maths.texture import (
    BAND_NAMES,
    BandMixture,
    band_mixtures,
    mixture_parameters,
    root_histogram,
)
from chanviz.scenes.data import IMAGES, Dataset, Kind, names_data, resolved
from chanviz.scenes.params import CONFIG, Changes, Commas, Zoom, window_of
from chanviz.scenes.stage import Grid, Handle, Headline, Slider, Stage
from chanviz.scenes.tile_index import (
    N_RESULTS,
    WEIGHTS,
    Comparison,
    Distance,
    divergences_from,
    mean_precision,
    mean_precision_curve,
    metrics,
    tile_features,
)
from chanviz.scenes.tiles import (
    PICTURE_SIDE,
    PICTURES,
    PICTURES_ACROSS,
    SHEET_SIDE,
    TILE_SIDE,
    Sheet,
    collection,
    picture_at,
    sheet_of,
)

DATA_KIND: Kind = "image"
OUTSIDE_QUERIES = {"brain": IMAGES["brain"]}
RANKINGS = ("histogram", "wavelets", "fusion")
COMPARISONS = {
    "roots": "Square roots",
    "plug-in": "Plug-in KL",
    "kl": "Posterior KL",
    "symmetrised": "Symmetrised KL",
    "renyi": "Rényi ½",
    "bayes-factor": "Bayes factor",
}

_HALF = TILE_SIDE // 2
_BAND_EDGES = np.linspace(-6, 6, 26)  # in units of the sub-band's root mean square
_BAND_GRID = np.linspace(-6, 6, 121)


class Params(BaseModel):
    model_config = CONFIG

    data: Annotated[str, Field(max_length=40), names_data(OUTSIDE_QUERIES, optional=True)] = ""
    query: Annotated[
        tuple[Annotated[int, Field(ge=0, le=SHEET_SIDE)], ...],
        Field(min_length=2, max_length=2),
        Commas,
    ] = (224, 448)
    weight: float = Field(0.7, ge=0, le=1)
    k: int = Field(N_RESULTS, ge=1, le=N_RESULTS)
    family: Family = Field("laplace", title="Sub-band mixture")
    distance: Distance = Field("euclidean", title="Distance")
    histograms: Comparison = Field("roots", title="Compare histograms by")
    band: int = Field(1, ge=1, le=len(BAND_NAMES), title="Sub-band shown")
    zoom: Zoom = ()


@dataclass(frozen=True, eq=False)
class Result:
    """Where an axis has length 3, it runs over RANKINGS."""

    params: Params
    title: str
    sheet: Sheet
    corner: Ints  # the column and row of the query's top left pixel
    picture: int | None  # that the query is cut from; None for an image outside the collection
    histogram: Floats  # square roots of the shares
    mixtures: list[BandMixture]
    excluded: Bools  # per tile, whether it overlaps the query
    distances: Floats  # [3, tile]: squared distances, or divergences
    found: Ints  # [3, N_RESULTS]
    precision: Floats | None  # [3]
    precision_curve: Floats | None  # at WEIGHTS
    mean_precision: Floats  # [3]
    mean_precision_curve: Floats


def compute(params: Params, data: Dataset | None = None, draft: bool = False) -> Result:
    tiles, family, k = collection(), params.family, params.k
    centre, picture = np.array(params.query), None
    if params.data or data:
        source = resolved(params.data, data, DATA_KIND)
        sheet, title = source.derived(sheet_of), f"Query from {plain(source.title, 32)}"
        size = np.array(sheet.pixels.shape[::-1])
        centre = centre if (centre <= size).all() else size // 2  # corners are often empty
        corner = np.clip(centre - _HALF, 0, size - TILE_SIDE)
        excluded = np.zeros(len(tiles.corners), dtype=bool)
    else:
        sheet, title = tiles.sheet, f"{len(PICTURES)} pictures, cut into {len(tiles.tiles)} tiles"
        # The window stays inside one picture, or there would be no right answer.
        origin = np.minimum(centre, SHEET_SIDE - 1) // PICTURE_SIDE * PICTURE_SIDE
        corner = np.clip(centre - _HALF, origin, origin + PICTURE_SIDE - TILE_SIDE)
        picture, excluded = int(picture_at(corner)), overlapping(corner, tiles.corners, TILE_SIDE)

    query = sheet.cut(corner)
    histogram, mixtures = root_histogram(query), band_mixtures(query, family)
    histogram_metric, wavelet_metric = metrics(family, params.distance, picture)
    distances = fused(
        histogram_metric.squared_distances(histogram)
        if params.histograms == "roots"
        else divergences_from(query, params.histograms),
        wavelet_metric.squared_distances(mixture_parameters(mixtures)),
        [0, 1, params.weight, *WEIGHTS],
    )
    found = ranked(distances, excluded, N_RESULTS)
    precision = precision_at_k(tiles.pictures[found] == picture)[:, k - 1]
    mean_curve = mean_precision_curve(family, params.distance, params.histograms)[:, k - 1]
    mean_fused = mean_precision(family, params.distance, params.histograms, params.weight)[k - 1]
    return Result(
        params=params,
        title=title,
        sheet=sheet,
        corner=corner,
        picture=picture,
        histogram=histogram,
        mixtures=mixtures,
        excluded=excluded,
        distances=distances[:3],
        found=found[:3],
        precision=None if picture is None else precision[:3],
        precision_curve=None if picture is None else precision[3:],
        mean_precision=np.array([mean_curve[0], mean_curve[-1], mean_fused]),
        mean_precision_curve=mean_curve,
    )


def numbers(result: Result) -> dict[str, Any]:
    def by_ranking(rows: Any) -> dict[str, Any]:
        return dict(zip(RANKINGS, rows, strict=True))

    found, tiles = result.found[:, : result.params.k], collection()
    distances = np.take_along_axis(result.distances, found, axis=1)
    return {
        "precision": None if result.precision is None else by_ranking(result.precision),
        "mean_precision": by_ranking(result.mean_precision),
        "nearest_pictures": by_ranking(np.array(PICTURES)[tiles.pictures[found]]),
        "nearest_centres": by_ranking(tiles.corners[found] + _HALF),
        "squared_distances": by_ranking(
            [[each if each < np.inf else None for each in row] for row in distances.tolist()]
        ),
        "n_tiles_infinitely_far": _n_infinite(result),
        "histogram": result.histogram**2,
        "mixture_parameters": mixture_parameters(result.mixtures),
        "n_tiles_ranked": int(np.count_nonzero(~result.excluded)),
        "picture": None if result.picture is None else PICTURES[result.picture],
        "query": result.corner + _HALF,
    }


def _n_infinite(result: Result) -> int:
    return int(np.isinf(result.distances[0, ~result.excluded]).sum())


def _centres(result: Result, corners: Ints) -> Floats:
    """Of tiles, in the figure, where y runs up."""
    return points(corners[..., 0] + _HALF, len(result.sheet.pixels) - corners[..., 1] - _HALF)


def _precision_marks(result: Result) -> Floats:
    heights = result.mean_precision if result.precision is None else result.precision
    return points([0, 1, result.params.weight], heights)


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
            _precision_marks(result),
            params.weight,
            theme,
        ),
    }


def _query_figure(result: Result, theme: Theme) -> Figure:
    height, width = result.sheet.pixels.shape
    extent, frames, found = Window(0, width, 0, height), [], np.empty((0, 2))
    if result.picture is not None:
        found = _centres(result, collection().corners[result.found[-1, : result.params.k]])
        for index, name in enumerate(PICTURES):
            row, column = divmod(index, PICTURES_ACROSS)
            left, top = column * PICTURE_SIDE, height - row * PICTURE_SIDE
            frames.append((name, Window(left, left + PICTURE_SIDE, top - PICTURE_SIDE, top)))
    window, query = window_of(result.params.zoom) or extent, _centres(result, result.corner)
    return figures.query_figure(
        result.title, result.sheet.source, extent, window, frames, query, found, TILE_SIDE, theme
    )


def _ranking_figure(result: Result, theme: Theme) -> Figure:
    tiles, k, weight = collection(), result.params.k, result.params.weight
    headings = ["By histogram", "By wavelet mixtures", f"By both, w = {number(weight)}"]
    if result.params.histograms != "roots":
        headings[0] += f": {COMPARISONS[result.params.histograms]}"
    is_miss, scores = np.zeros(result.found.shape, dtype=bool), ["precision undefined"] * 3
    if result.precision is not None:
        is_miss = tiles.pictures[result.found] != result.picture
        scores = [
            f"{round(share * k)} of {k} from the query’s picture" for share in result.precision
        ]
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


def stage(result: Result) -> Stage:
    params, tiles, (height, width) = result.params, collection(), result.sheet.pixels.shape
    column, row = (result.corner + _HALF).tolist()

    def drag(x: float, y: float) -> Changes:
        return {"query": np.rint(np.clip([x, height - y], 0, [width, height])).astype(int).tolist()}

    def weigh(weight: float, _: float = 0) -> Changes:
        return {"weight": round(float(np.clip(weight, 0, 1)), 2)}

    fusion_colour, query_colour = figures.FUSION_COLOUR, figures.QUERY_COLOUR
    weight, precision = _precision_marks(result)[-1].tolist()
    handles = [
        Handle("query", "Query window", "query", column, height - row, drag, query_colour, step=1),
        Handle(
            "fusion", "Weight", "precision", weight, precision, weigh, fusion_colour, "across", 0.01
        ),
    ]
    sliders = [
        Slider(
            "weight", "Wavelets’ weight w", params.weight, 0, 1, weigh, 0.01, colour=fusion_colour
        ),
        Slider("k", "Results k", params.k, 1, N_RESULTS, lambda k: {"k": round(k)}, 1),
        Slider("column", "Query column", column, 0, width, lambda x: drag(x, height - row), 1),
        Slider("row", "Query row", row, 0, height, lambda y: drag(column, height - y), 1),
    ]
    if result.precision is None:
        headlines = [Headline(f"Precision at {params.k}", "undefined")]
        reason = "Precision is undefined: no tile comes from this image, so none is right or wrong."
        notes = [reason, " ".join(result.sheet.notes)][: 1 + bool(result.sheet.notes)]
    else:
        shown = zip(RANKINGS, result.precision, figures.RANKING_COLOURS, strict=True)
        headlines = [
            Headline(f"Precision at {params.k}, {name}", f"{share:.0%}", colour)
            for name, share, colour in shown
        ]
        notes = ["× marks a tile from another picture. Tiles that overlap the query are left out."]
    if params.histograms == "plug-in":
        notes.append(f"{_n_infinite(result)} tiles lack a level of the query and tie at ∞.")

    def hover(x: float, y: float) -> str:
        if not (0 <= x < width and 0 < y <= height):
            return ""
        tile = int(np.abs(_centres(result, tiles.corners) - [x, y]).max(axis=1).argmin())
        if result.excluded[tile]:
            return "overlaps the query: left out"
        ranks = 1 + (result.distances[:, ~result.excluded] < result.distances[:, [tile]]).sum(
            axis=1
        )
        return "\n".join(
            f"rank {rank} by {name}" for name, rank in zip(RANKINGS, ranks, strict=True)
        )

    grid = Grid(
        ["query ranking ranking ranking", "query levels band precision"],
        [2.5, 1, 1.05, 1.25],
        [1, 1.08],
    )
    hovers = {} if result.picture is None else {"query": hover}
    return Stage(grid, headlines, handles, sliders, [], notes, hovers, {"query": "zoom"})
