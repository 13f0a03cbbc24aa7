"""The parameters and numbers of the retrieval lesson."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from chanviz.engine.data.datasets import IMAGES, DataName, Dataset, Kind, names_data, resolved
from chanviz.engine.params import Commas, Parameters, Zoom
from chanviz.figures.marks import points
from chanviz.figures.text import plain
from chanviz.lessons.retrieval.tile_index import (
    N_RESULTS,
    WEIGHTS,
    Comparison,
    Distance,
    divergences_from,
    mean_precision,
    mean_precision_curve,
    metrics,
)
from chanviz.lessons.retrieval.tiles import (
    PICTURE_SIDE,
    PICTURES,
    SHEET_SIDE,
    TILE_SIDE,
    Sheet,
    collection,
    picture_at,
    sheet_of,
)
from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.mixture.em import Family
from chanviz.maths.retrieval import fused, overlapping, precision_at_k, ranked
from chanviz.maths.texture import (
    BAND_NAMES,
    BandMixture,
    band_mixtures,
    mixture_parameters,
    root_histogram,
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

HALF_TILE = TILE_SIDE // 2


class Params(Parameters):
    data: Annotated[DataName, names_data(OUTSIDE_QUERIES, optional=True)] = ""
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


def corner_near(centre: Ints, sheet: Sheet) -> Ints:
    """The window stays inside one picture, or there would be no right answer."""
    if sheet is not collection().sheet:
        return np.clip(centre - HALF_TILE, 0, np.array(sheet.pixels.shape[::-1]) - TILE_SIDE)
    origin = np.minimum(centre, SHEET_SIDE - 1) // PICTURE_SIDE * PICTURE_SIDE
    return np.clip(centre - HALF_TILE, origin, origin + PICTURE_SIDE - TILE_SIDE)


def compute(params: Params, data: Dataset | None = None, draft: bool = False) -> Result:
    tiles, family, k = collection(), params.family, params.k
    centre, picture = np.array(params.query), None
    if params.data or data:
        source = resolved(params.data, data, DATA_KIND)
        sheet, title = source.derived(sheet_of), f"Query from {plain(source.title, 32)}"
        size = np.array(sheet.pixels.shape[::-1])
        centre = centre if (centre <= size).all() else size // 2  # corners are often empty
        corner = corner_near(centre, sheet)
        excluded = np.zeros(len(tiles.corners), dtype=bool)
    else:
        sheet, title = tiles.sheet, f"{len(PICTURES)} pictures, cut into {len(tiles.tiles)} tiles"
        corner = corner_near(centre, sheet)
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
        "nearest_centres": by_ranking(tiles.corners[found] + HALF_TILE),
        "squared_distances": by_ranking(
            [[each if each < np.inf else None for each in row] for row in distances.tolist()]
        ),
        "n_tiles_infinitely_far": n_infinite(result),
        "histogram": result.histogram**2,
        "mixture_parameters": mixture_parameters(result.mixtures),
        "n_tiles_ranked": int(np.count_nonzero(~result.excluded)),
        "picture": None if result.picture is None else PICTURES[result.picture],
        "query": result.corner + HALF_TILE,
    }


def n_infinite(result: Result) -> int:
    return int(np.isinf(result.distances[0, ~result.excluded]).sum())


def centres_of(result: Result, corners: Ints) -> Floats:
    """Of tiles, in the figure, where y runs up."""
    return points(
        corners[..., 0] + HALF_TILE, len(result.sheet.pixels) - corners[..., 1] - HALF_TILE
    )


def precision_marks(result: Result) -> Floats:
    heights = result.mean_precision if result.precision is None else result.precision
    return points([0, 1, result.params.weight], heights)
