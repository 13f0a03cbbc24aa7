"""Distances, ranking and texture features, against SciPy, scikit-learn and closed forms."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.covariance import shrunk_covariance
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import NearestNeighbors

from chanviz.maths import retrieval, texture
from chanviz.maths.retrieval import Metric


@pytest.fixture
def items(rng):
    return rng.normal(size=(40, 4)) @ rng.normal(size=(4, 4))


@pytest.fixture
def tile(rng):
    return (100 + rng.laplace(0, 6, (64, 64))).round().astype(np.uint8)


def test_distances_match_scipy(items, rng):
    queries, cov = rng.normal(size=(3, 4)), np.cov(items[:9].T)
    for metric, options in (
        (Metric.of(items), {"metric": "euclidean"}),
        (Metric.of(items, cov), {"metric": "mahalanobis", "VI": np.linalg.inv(cov)}),
    ):
        expected = cdist(queries, items, **options) ** 2 / np.mean(pdist(items, **options) ** 2)
        np.testing.assert_allclose(metric.squared_distances(queries), expected, rtol=1e-9)


def test_the_covariance_matches_discriminant_analysis(items, rng):
    classes = rng.choice([2, 5, 7], len(items))
    pooled = LinearDiscriminantAnalysis(solver="lsqr").fit(items, classes).covariance_
    np.testing.assert_allclose(
        retrieval.within_class_cov(items, classes), shrunk_covariance(pooled, retrieval.SHRINKAGE)
    )


def test_fusion_is_a_nearest_neighbour_search_on_joined_features(items, rng):
    query, excluded = rng.normal(size=4), rng.random(len(items)) < 0.3
    first, second = Metric.of(items[:, :3]), Metric.of(items[:, 3:])
    distances = retrieval.fused(
        first.squared_distances(query[:3]), second.squared_distances(query[3:]), [0.3]
    )
    scales = np.sqrt([0.7 / first.typical] * 3 + [0.3 / second.typical])
    search = NearestNeighbors(n_neighbors=8).fit(scales * items[~excluded])
    expected = np.flatnonzero(~excluded)[search.kneighbors([scales * query])[1]]
    np.testing.assert_array_equal(retrieval.ranked(distances, excluded, 8), expected)


def test_precision_and_overlap_by_hand():
    precision = retrieval.precision_at_k(np.array([True, False, False, True]))
    np.testing.assert_allclose(precision, [1, 1 / 2, 1 / 3, 1 / 2])
    corners = np.array([[7, 7], [17, 17], [18, 10], [10, 2], [3, 3]])
    assert retrieval.overlapping([10, 10], corners, 8).tolist() == [True, True, False, False, True]


def test_the_histogram_matches_numpy(tile):
    counts = np.histogram(tile, texture.N_BINS, (0, 256))[0]
    np.testing.assert_allclose(texture.root_histogram(tile) ** 2, counts / tile.size)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_gaussian_parameters_match_scikit_learn(tile):
    """On values mirrored about 0, free means stay at 0."""
    band = texture.band_mixtures(tile, "gaussian")[0]
    values = np.concatenate([band.coefficients, -band.coefficients])[:, None]
    variances = np.array([0.1, 4]) * (np.mean(values**2) + texture.MIN_VARIANCE)
    peer = GaussianMixture(
        2,
        covariance_type="spherical",
        tol=0,
        reg_covar=0,
        max_iter=texture.N_EM_STEPS,
        weights_init=[0.5, 0.5],
        means_init=[[0], [0]],
        precisions_init=1 / variances,
        random_state=0,
    ).fit(values)
    expected = [peer.weights_[0], *np.log(peer.covariances_) / 2]
    np.testing.assert_allclose(texture.mixture_parameters([band]), expected, rtol=1e-7)


def test_laplacian_mixtures_keep_the_mean_size_of_the_coefficients(tile):
    for band in texture.band_mixtures(tile, "laplace"):
        scales = np.sqrt(band.mixture.variances / 2)
        assert band.mixture.weights @ scales == pytest.approx(np.abs(band.coefficients).mean())


@pytest.mark.parametrize("family", ["laplace", "gaussian"])
def test_each_feature_is_blind_to_what_the_other_sees(family, tile):
    def parameters(pixels):
        return texture.mixture_parameters(texture.band_mixtures(pixels, family))

    rearranged = np.sort(tile, axis=None).reshape(tile.shape)
    np.testing.assert_array_equal(texture.root_histogram(rearranged), texture.root_histogram(tile))
    assert np.abs(parameters(rearranged) - parameters(tile)).max() > 1
    np.testing.assert_allclose(parameters(tile + 60), parameters(tile))
    assert np.isfinite(parameters(np.zeros_like(tile))).all()


def test_an_infinite_distance_ranks_before_an_excluded_item_and_vanishes_at_full_weight():
    first, second = np.array([0, np.inf, 1, np.inf]), np.array([0.0, 2, 3, 1])
    distances = retrieval.fused(first, second, [0.5, 1])
    excluded = np.array([True, False, False, False])
    assert retrieval.ranked(distances, excluded, 3).tolist() == [[2, 1, 3], [3, 1, 2]]
