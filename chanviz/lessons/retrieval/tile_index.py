"""The collection's features and metrics, computed on first use, and how well they retrieve."""

from typing import Literal

import numpy as np

from chanviz.cache import cached
from chanviz.figures.raster import Bytes
from chanviz.lessons.retrieval.tiles import collection
from chanviz.maths.arrays import Floats, read_only
from chanviz.maths.mixture.em import Family
from chanviz.maths.retrieval import (
    Divergence,
    Metric,
    fused,
    histogram_divergences,
    precision_at_k,
    ranked,
    within_class_cov,
)
from chanviz.maths.texture import band_mixtures, level_counts, mixture_parameters, root_histogram

Distance = Literal["euclidean", "mahalanobis"]
Comparison = Literal["roots", Divergence]  # of histograms; roots are compared by the Distance

N_RESULTS = 10  # a query overlaps at most 4 of its picture's 16 tiles, so all 10 can be right
WEIGHTS = read_only(np.arange(51) / 50)


@cached()
def tile_features(family: Family) -> tuple[Floats, Floats]:
    """Histograms and mixture parameters, a row for each tile."""
    tiles = collection().tiles
    histograms = [root_histogram(tile) for tile in tiles]
    parameters = [mixture_parameters(band_mixtures(tile, family)) for tile in tiles]
    return read_only(np.array(histograms)), read_only(np.array(parameters))


@cached()
def metrics(family: Family, distance: Distance, picture: int | None) -> tuple[Metric, ...]:
    """One for each feature, for a query from `picture`.

    The covariance is learnt from labelled tiles, so it leaves out that picture's: they are the
    answers that the query is scored on.
    """
    pictures = collection().pictures
    others = pictures != picture
    if distance == "euclidean":
        return tuple(Metric.of(features) for features in tile_features(family))
    return tuple(
        Metric.of(features, within_class_cov(features[others], pictures[others]))
        for features in tile_features(family)
    )


@cached()
def _tile_counts() -> Floats:
    return read_only(np.array([level_counts(tile) for tile in collection().tiles]))


@cached()
def _divergences_between_tiles(kind: Divergence) -> tuple[Floats, float]:
    """[query, tile] in units of their mean, and that mean, over finite pairs of different tiles."""
    nats = histogram_divergences(kind, _tile_counts(), _tile_counts())
    typical = float(nats[np.isfinite(nats) & ~np.eye(len(nats), dtype=bool)].mean())
    return read_only(nats / typical), typical


def divergences_from(query: Bytes, kind: Divergence) -> Floats:
    """To every tile, in units of the mean between tiles, so that they can be fused."""
    nats = histogram_divergences(kind, level_counts(query), _tile_counts())
    return nats / _divergences_between_tiles(kind)[1]


@cached()
def _between_tiles(family: Family, distance: Distance) -> Floats:
    """Squared distances [feature, query, tile], with every tile as a query."""
    by_query = [
        [
            metric.squared_distances(features[tile])
            for metric, features in zip(
                metrics(family, distance, picture), tile_features(family), strict=True
            )
        ]
        for tile, picture in enumerate(collection().pictures.tolist())
    ]
    return np.swapaxes(by_query, 0, 1)


@cached(64)
def mean_precision(
    family: Family, distance: Distance, histograms: Comparison, weight: float
) -> Floats:
    """Precision at 1 to N_RESULTS, averaged over every tile as a query against all the others."""
    pictures = collection().pictures
    by_histogram, by_wavelets = _between_tiles(family, distance)
    if histograms != "roots":
        by_histogram = _divergences_between_tiles(histograms)[0]
    itself = np.eye(len(pictures), dtype=bool)
    found = ranked(fused(by_histogram, by_wavelets, [weight])[:, 0], itself, N_RESULTS)
    return read_only(precision_at_k(pictures[found] == pictures[:, None]).mean(axis=0))


@cached()
def mean_precision_curve(family: Family, distance: Distance, histograms: Comparison) -> Floats:
    """[weight, k - 1] at WEIGHTS."""
    rows = [mean_precision(family, distance, histograms, weight) for weight in WEIGHTS]
    return read_only(np.array(rows))
