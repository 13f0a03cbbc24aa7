"""The retrieval lesson: its numbers, what its figures show, and queries of any kind."""

import io
import re
import tracemalloc

import numpy as np
import pytest
from PIL import Image
from scipy import stats
from scipy.spatial.distance import cdist, pdist
from scipy.special import digamma, gammaln

from chanviz.engine.data.datasets import MissingUploadError
from chanviz.figures.restyling import without_layers
from chanviz.figures.theme import LIGHT
from chanviz.lessons import LESSONS
from chanviz.lessons.retrieval.params import COMPARISONS
from chanviz.lessons.retrieval.tile_index import tile_features
from chanviz.lessons.retrieval.tiles import collection, sheet_of
from chanviz.maths.retrieval import within_class_cov
from tests.lessons.looking import (
    after_gesture,
    computed,
    drawn,
    index_at,
    live,
    opened,
    picture,
    places,
    trace,
    uploaded,
)


def searched(data=None, **settings):
    return computed("retrieval", data, **settings).search


def upload(pixels, kind="PNG"):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind)
    return uploaded(file.getvalue(), "<b>mine</b>", "image")


@pytest.mark.parametrize("family", ["laplace", "gaussian"])
@pytest.mark.parametrize("distance", ["euclidean", "mahalanobis"])
def test_precision_matches_a_search_with_scipy(family, distance):
    pictures, distances = collection().pictures, np.zeros((144, 144))
    for features, share in zip(tile_features(family), (0.37, 0.63), strict=True):
        for index in range(9):
            own, options = pictures == index, {"metric": distance}
            if distance == "mahalanobis":
                options["VI"] = np.linalg.inv(within_class_cov(features[~own], pictures[~own]))
            typical = np.mean(pdist(features, **options) ** 2)
            distances[own] += share * cdist(features[own], features, **options) ** 2 / typical
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances)[:, :7]
    is_right = pictures[nearest] == pictures[:, None]

    settings = {"family": family, "distance": distance, "weight": 0.63, "k": 7}
    result = searched(query=(3 * 64 + 32, 9 * 64 + 32), **settings)
    np.testing.assert_array_equal(result.found[2, :7], nearest[9 * 12 + 3])
    assert result.precision[2] == pytest.approx(is_right[9 * 12 + 3].mean())
    assert result.mean_precision[2] == pytest.approx(is_right.mean())


@pytest.mark.parametrize(
    ("query", "n_left_out"), [((96, 96), 1), ((97, 96), 2), ((400, 400), 4), ((768, 255), 1)]
)
def test_exactly_the_tiles_that_share_a_pixel_with_the_query_are_left_out(query, n_left_out):
    result, covered = searched(query=query), np.zeros((768, 768), dtype=bool)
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
    result = searched(query=(3 * 64 + 32, 9 * 64 + 32), histograms=kind)
    typical = nats[others & np.isfinite(nats)].mean()
    np.testing.assert_allclose(result.distances[0], nats[9 * 12 + 3] / typical, atol=1e-9)
    np.testing.assert_array_equal(result.found[0], nearest[9 * 12 + 3])
    is_right = tiles.pictures[nearest] == tiles.pictures[:, None]
    assert result.mean_precision[0] == pytest.approx(is_right.mean())
    assert result.mean_precision[1] == searched().mean_precision[1]


def test_the_ends_of_the_weight_are_the_two_features():
    for weight in (0, 1):
        result = searched(weight=weight)
        np.testing.assert_array_equal(result.found[2], result.found[weight])
        assert result.mean_precision[2] == result.mean_precision[weight]


def test_the_lesson_opens_where_fusion_beats_both_features():
    histogram, wavelets, fusion = searched().precision
    assert fusion > max(histogram, wavelets)


def test_the_figures_show_the_ranking():
    result, tiles = searched(), collection()
    figures = drawn("retrieval")
    ranked_at = places(figures["query"], "found")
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
    assert after_gesture(before, "query", 100.2, 700).query == (100, 68)
    after = drawn("retrieval", query=(700, 700), weight=0.1, k=3)
    for name, figure in before.figures(LIGHT).items():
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
    view = computed("retrieval", upload(converted(collection().tiles[17])))
    result = view.search
    assert result.found[:, 0].tolist() == [17] * 3
    np.testing.assert_allclose(result.distances[:, 17], 0, atol=1e-20)
    assert view.numbers()["precision"] is None
    assert "undefined" in view.stage().notes[0]
    figures = view.figures(LIGHT)
    assert "scores" not in [each["name"] for each in figures["ranking"]["data"]]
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
    view = computed("retrieval", upload((top * rng.random(shape)).astype(dtype), "TIFF"))
    result = view.search
    assert result.sheet.pixels.shape == expected
    assert np.isfinite(result.distances).all()
    assert note in view.stage().notes[1]
    assert view.figures(LIGHT)


def test_an_absent_or_empty_upload_is_explained():
    with pytest.raises(MissingUploadError):
        opened("retrieval", "upload-" + "0" * 16)
    with pytest.raises(ValueError, match="no pixel"):
        searched(upload(np.zeros((8, 8, 4), np.uint8)))


@pytest.mark.parametrize(
    ("dtype", "n_bands", "white"),
    [(np.uint8, 3, 255), (np.uint8, 4, 255), (np.uint16, 1, 65535), (np.float32, 1, 1)],
)
def test_a_large_image_is_shrunk_in_little_memory(dtype, n_bands, white):
    wave = 0.5 + 0.5 * np.sin(np.arange(4096, dtype=np.float32) / 37)
    shares = np.outer(wave, wave[::-1])
    pixels = np.dstack([(white * shares).astype(dtype)] * n_bands).squeeze()
    if n_bands == 4:
        pixels[..., 3] = 255
        pixels[1000:1500, :, 3] = 0
        shares[1000:1500] = np.median(shares[pixels[..., 3] > 0])
    if n_bands > 1:
        pixels[0, 0, 0] ^= 1  # or it would be read as a grey image
    data = upload(pixels, "TIFF").read()
    tracemalloc.start()
    try:
        sheet, peak = sheet_of(data), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 30e6
    at_once = Image.fromarray(255 * shares).resize((768, 768), Image.Resampling.LANCZOS)
    np.testing.assert_allclose(sheet.pixels, np.clip(at_once, 0, 255), atol=2)


def test_pixels_that_are_not_finite_take_the_median_level():
    pixels = np.tile(np.float32([0, 1, 1, 5]), (64, 16))
    pixels[0, :2] = np.nan, np.inf
    assert searched(upload(pixels, "TIFF")).sheet.pixels[0, :5].tolist() == [51, 51, 51, 255, 0]


@pytest.mark.parametrize(
    ("name", "value"),
    [("histograms", "kl"), ("family", "gaussian"), ("distance", "mahalanobis"), ("band", 4)],
)
def test_a_field_changes_its_parameter_alone(name, value):
    lesson = live("retrieval", query=(96, 96), weight=0.2)
    before = dict(lesson.shown.params)
    assert dict(lesson.enter(name, str(value)).params) == {**before, name: value}


def test_each_image_keeps_its_own_window_and_zoom():
    lesson = live("retrieval", query=(96, 96), zoom=(0, 300, 400, 700))
    before = lesson.shown.params
    assert lesson.enter("data", "brain").params.zoom == ()
    assert lesson.gesture("column", [50], is_final=True).params.query[0] == 50
    assert lesson.enter("data", "").params == before


@pytest.mark.parametrize("histograms", COMPARISONS)
def test_the_formula_ends_in_the_best_tiles_distance(histograms):
    view = computed("retrieval", histograms=histograms, distance="mahalanobis")
    fusion, features = view.formulas()
    assert not any("\\" in cell for cell in features.cells() + fusion.cells())
    best = view.numbers()["squared_distances"]["fusion"][0]
    assert f"{best:.3g}<" in fusion.cells()[-1].replace("−", "-")
    a, b, c, d, total = map(float, re.findall(r"text\{([\d.]+)\}", "".join(fusion.lines)))
    assert float(f"{a * b + c * d:.3g}") == total


def test_the_opening_shows_the_patch_and_its_named_matches():
    scene = opened("retrieval", **LESSONS["retrieval"].opening.settings)
    search, tiles, figure = scene.view.search, collection(), scene.figures()["ranking"]
    assert [each.value for each in scene.stage.headlines] == [f"{search.precision[2]:.0%}"]
    assert [each.name for each in scene.stage.sliders] == ["weight"]
    sources = scene.numbers()["nearest_pictures"]["fusion"]
    captions = [f"{rank}. {name}" for rank, name in enumerate(sources, start=1)]
    assert trace(figure, "sources")["text"] == captions
    matches, patch = figure["layout"]["images"]
    middles = places(figure, "sources") + np.array([0.5, 12 + 31.5])
    np.testing.assert_allclose(
        index_at(matches, *middles.T), tiles.tiles[search.found[2], 32, 32], atol=1
    )
    np.testing.assert_allclose(picture(patch), search.query, atol=1)
    for each in (figure, scene.figures()["query"]):
        assert (places(each, "misses")[:, 0] > 0).tolist() == (sources != "coins").tolist()


@pytest.mark.parametrize("rankings", ["all", "fusion"])
def test_without_results_the_figures_do_not_depend_on_the_ranking(rankings):
    one, other = (
        drawn("retrieval", rankings=rankings, family=family, distance=distance)
        for family, distance in (("laplace", "euclidean"), ("gaussian", "mahalanobis"))
    )
    for name in one:
        np.testing.assert_equal(*(without_layers(f[name], ["result"]) for f in (one, other)))
    assert len(without_layers(one["ranking"], ["result"])["layout"]["images"]) == 1


@pytest.mark.parametrize(("rankings", "n_named"), [("all", 12), ("fusion", 10)])
def test_an_uploads_matches_are_named(rankings, n_named):
    scene = opened("retrieval", upload(collection().tiles[0]), rankings=rankings)
    names = trace(scene.figures()["ranking"], "sources")["text"]
    nearest = scene.numbers()["nearest_pictures"]["fusion"]
    share = nearest.tolist().count("brick") / 10
    assert [each.value for each in scene.stage.headlines] == ["brick", f"{share:.0%}"]
    assert len(names) == n_named
    last = names[-4:] if rankings == "all" else names[:4]
    assert last == [f"{n}. {name}" for n, name in enumerate(nearest[:4], start=1)]
