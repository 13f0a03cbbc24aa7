"""The retrieval lesson: its numbers, what its figures show, and queries of any kind."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy import stats
from scipy.spatial.distance import cdist, pdist
from scipy.special import digamma, gammaln

from chanviz.engine.data.datasets import MissingUploadError
from chanviz.lessons import retrieval
from chanviz.lessons.retrieval.model import COMPARISONS
from chanviz.lessons.retrieval.tile_index import tile_features
from chanviz.lessons.retrieval.tiles import collection
from chanviz.maths.retrieval import within_class_cov
from tests.lessons.looking import after_gesture, computed, drawn, index_at, places, trace, uploaded


def upload(pixels, kind="PNG"):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind)
    return uploaded(file.getvalue(), "<b>mine</b>", "image")


@pytest.mark.parametrize("family", ["laplace", "gaussian"])
@pytest.mark.parametrize("distance", ["euclidean", "mahalanobis"])
def test_precision_matches_a_search_with_scipy(family, distance):
    pictures, distances = collection().pictures, np.zeros((144, 144))
    for features, share in zip(tile_features(family), (0.37, 0.63), strict=True):
        for picture in range(9):
            own, options = pictures == picture, {"metric": distance}
            if distance == "mahalanobis":
                options["VI"] = np.linalg.inv(within_class_cov(features[~own], pictures[~own]))
            typical = np.mean(pdist(features, **options) ** 2)
            distances[own] += share * cdist(features[own], features, **options) ** 2 / typical
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances)[:, :7]
    is_right = pictures[nearest] == pictures[:, None]

    settings = {"family": family, "distance": distance, "weight": 0.63, "k": 7}
    result = computed("retrieval", query=(3 * 64 + 32, 9 * 64 + 32), **settings)
    np.testing.assert_array_equal(result.found[2, :7], nearest[9 * 12 + 3])
    assert result.precision[2] == pytest.approx(is_right[9 * 12 + 3].mean())
    assert result.mean_precision[2] == pytest.approx(is_right.mean())


@pytest.mark.parametrize(
    ("query", "n_left_out"), [((96, 96), 1), ((97, 96), 2), ((400, 400), 4), ((768, 255), 1)]
)
def test_exactly_the_tiles_that_share_a_pixel_with_the_query_are_left_out(query, n_left_out):
    result, covered = computed("retrieval", query=query), np.zeros((768, 768), dtype=bool)
    column, row = result.corner
    covered[row : row + 64, column : column + 64] = True
    touched = covered.reshape(12, 64, 12, 64).any(axis=(1, 3)).ravel()
    np.testing.assert_array_equal(result.excluded, touched)
    assert touched.sum() == n_left_out
    assert not touched[result.found].any()
    assert set(collection().pictures[touched]) == {result.picture}


def textbook_divergences(kind, x, m):
    def log_beta(counts):
        return gammaln(counts + 1).sum(axis=-1) - gammaln((counts + 1).sum(axis=-1))

    def kl(a, b):
        mean_logs = digamma(a + 1) - digamma((a + 1).sum(axis=-1, keepdims=True))
        return log_beta(b) - log_beta(a) + ((a - b) * mean_logs).sum(axis=-1)

    return {
        "plug-in": lambda: stats.entropy(x, m, axis=-1),
        "kl": lambda: kl(x, m),
        "symmetrised": lambda: kl(x, m) + kl(m, x),
        "renyi": lambda: log_beta(x) + log_beta(m) - 2 * log_beta((x + m) / 2),
        "bayes-factor": lambda: log_beta(x) + log_beta(m) - log_beta(x + m) - log_beta(0 * m),
    }[kind]()


@pytest.mark.parametrize("kind", list(COMPARISONS)[1:])
def test_rankings_by_divergence_match_the_textbook_formulas(kind):
    tiles, others = collection(), ~np.eye(144, dtype=bool)
    counts = np.array([np.histogram(tile, 16, (0, 256))[0] for tile in tiles.tiles])
    nats = textbook_divergences(kind, counts[:, None], counts)
    nearest = np.lexsort([nats, ~others])[:, :10]
    result = computed("retrieval", query=(3 * 64 + 32, 9 * 64 + 32), histograms=kind)
    typical = nats[others & np.isfinite(nats)].mean()
    np.testing.assert_allclose(result.distances[0], nats[9 * 12 + 3] / typical, atol=1e-9)
    np.testing.assert_array_equal(result.found[0], nearest[9 * 12 + 3])
    is_right = tiles.pictures[nearest] == tiles.pictures[:, None]
    assert result.mean_precision[0] == pytest.approx(is_right.mean())
    assert result.mean_precision[1] == computed("retrieval").mean_precision[1]


def test_the_ends_of_the_weight_are_the_two_features():
    for weight in (0, 1):
        result = computed("retrieval", weight=weight)
        np.testing.assert_array_equal(result.found[2], result.found[weight])
        assert result.mean_precision[2] == result.mean_precision[weight]


def test_the_lesson_opens_where_fusion_beats_both_features():
    histogram, wavelets, fusion = computed("retrieval").precision
    assert fusion > max(histogram, wavelets)


def test_the_figures_show_the_ranking():
    result, tiles = computed("retrieval"), collection()
    figures = retrieval.draw(result)
    ranked_at = places(figures["query"], "ranks")
    assert np.abs(ranked_at * [1, -1] + [0, 768] - tiles.corners[result.found[2]] - 32).max() < 16

    crosses = places(figures["ranking"], "misses").reshape(3, 10, 2)
    is_miss = tiles.pictures[result.found] != result.picture
    np.testing.assert_array_equal(crosses[..., 0] > 0, is_miss)
    under_crosses = index_at(figures["ranking"]["layout"]["images"][0], *crosses[is_miss].T)
    np.testing.assert_allclose(under_crosses, tiles.tiles[result.found[is_miss], 51, 51], atol=1)
    assert places(figures["precision"], "precision 2").tolist() == [[0.7, result.precision[2]]]


def test_a_drag_moves_the_window_and_changes_no_layout():
    def skeleton(figure):
        images = [{**image, "source": None} for image in figure["layout"]["images"]]
        return {**figure["layout"], "images": images}, [each["name"] for each in figure["data"]]

    before = computed("retrieval")
    assert after_gesture("retrieval", before, "query", 100.2, 700).query == (100, 68)
    after = drawn("retrieval", query=(700, 700), weight=0.1, k=3)
    for name, figure in retrieval.draw(before).items():
        assert skeleton(figure) == skeleton(after[name])


@pytest.mark.parametrize(
    "converted",
    [
        lambda tile: tile,
        lambda tile: tile.astype(np.uint16) * 257,
        lambda tile: np.stack([tile, tile, tile ^ 1], axis=-1),
    ],
    ids=["8-bit", "16-bit", "colour"],
)
def test_an_uploaded_tile_finds_itself_and_has_no_precision(converted):
    result = computed("retrieval", upload(converted(collection().tiles[17])))
    assert result.found[:, 0].tolist() == [17] * 3
    np.testing.assert_allclose(result.distances[:, 17], 0, atol=1e-20)
    assert retrieval.numbers(result)["precision"] is None
    assert "undefined" in retrieval.stage(result).notes[0]
    figures = retrieval.draw(result)
    assert trace(figures["ranking"], "scores")["text"] == ["no score"] * 3
    assert "<b>" not in figures["query"]["layout"]["title"]["text"]


@pytest.mark.parametrize(
    ("shape", "dtype", "top", "expected", "note"),
    [
        ((1, 1), np.uint8, 255, (64, 64), "mirrored"),
        ((2, 5000), np.uint8, 255, (64, 768), "shrunk"),
        ((1000, 2000), np.uint16, 65535, (384, 768), "shrunk"),
        ((70, 90), np.uint16, 4095, (70, 90), "stretched"),
        ((70, 90), np.float32, 3e38, (70, 90), "stretched"),
        ((70, 90), np.float32, 0, (70, 90), "stretched"),
        ((70, 90, 4), np.uint8, 255, (70, 90), "Missing"),
    ],
)
def test_any_image_is_a_query(shape, dtype, top, expected, note, rng):
    result = computed("retrieval", upload((top * rng.random(shape)).astype(dtype), "TIFF"))
    assert result.sheet.pixels.shape == expected
    assert np.isfinite(result.distances).all()
    assert note in retrieval.stage(result).notes[1]
    assert retrieval.draw(result)


def test_an_absent_or_empty_upload_is_explained():
    with pytest.raises(MissingUploadError):
        retrieval.compute(retrieval.Params(data="upload-" + "0" * 16))
    with pytest.raises(ValueError, match="no pixel"):
        computed("retrieval", upload(np.zeros((8, 8, 4), np.uint8)))
