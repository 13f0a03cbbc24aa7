"""On a large image, the lesson's numbers and pictures are those of the saved map."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter
from scipy.stats import entropy
from sklearn.metrics import f1_score

import chanviz as cv
from chanviz.engine.params import updated
from chanviz.engine.scene import Scene
from tests.lessons.looking import picture

SHAPE = (901, 1003)


def file_of(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=0)
    return cv.File(file.getvalue())


@pytest.fixture(scope="module")
def blobs():
    """Small blobs under a gain, which a map of every second pixel would partly lose."""
    rng = np.random.default_rng(1)
    relief = gaussian_filter(rng.normal(size=SHAPE), 2.5)
    truth = (relief > np.quantile(relief, 0.92)).astype(np.uint8)
    pixels = rng.normal(100 + 60 * truth, 22) * np.linspace(0.8, 1.1, SHAPE[1])
    return pixels.clip(0, 255).astype(np.uint8), truth


@pytest.fixture(scope="module")
def saved(blobs):
    return cv.segment(blobs[0], 2, smoothing=0.6, gain=True)


@pytest.fixture(scope="module")
def scene(blobs):
    data, truth = map(file_of, blobs)
    settings = {"n_regions": 2, "smoothing": 0.6, "gain": "on"}
    return cv.open_scene("segmentation", data=data, true_map=truth, **settings)


@pytest.mark.parametrize("zoom", [(), (100, 300, 500, 700)])
@pytest.mark.parametrize("view", ["compare", "paint", "probe", "gain", "errors"])
def test_numbers_are_those_of_the_saved_map(view, zoom, scene, blobs, saved):
    (pixels, truth), decided = blobs, saved.region_map
    shown = scene.changed({"view": view, "zoom": zoom})
    numbers = shown.numbers()
    counts = np.bincount((2 * truth + decided).ravel()).reshape(2, 2)
    np.testing.assert_array_equal(numbers["confusion"], counts)
    np.testing.assert_allclose(numbers["region_shares"], counts.sum(axis=0) / truth.size)
    means = [pixels[decided == region].mean() for region in (0, 1)]
    np.testing.assert_allclose(numbers["region_means"], means)
    assert numbers["variance_explained"] == pytest.approx(
        np.take(means, decided).var() / pixels.var()
    )
    assert numbers["gain_range"] == pytest.approx((saved.gain.min(), saved.gain.max()))
    posterior = saved.posterior[shown.view.site]
    np.testing.assert_allclose(numbers["probe"]["posterior"], posterior, atol=1e-6)
    assert not any("≈" in headline.value for headline in shown.stage.headlines)
    if view == "compare":
        cut = cv.segment(pixels, 2, method="otsu").region_map
        assert numbers["agreement"] == pytest.approx(np.mean(cut == decided))
    if view == "probe":
        doubt = entropy(saved.posterior, axis=2).mean(dtype=float)
        assert numbers["mean_uncertainty"] == pytest.approx(doubt, rel=1e-4)


def test_pictures_are_reductions_of_the_saved_map(scene, blobs, saved):
    def indices(view, name):
        figure = scene.changed({"view": view}).figures()[name]
        return np.asarray(picture(figure["layout"]["images"][0]))

    np.testing.assert_array_equal(indices("errors", "map"), saved.region_map[::2, ::2])
    posterior = indices("probe", "posterior") / 254
    np.testing.assert_allclose(posterior, saved.posterior[::2, ::2, 1], atol=0.003)
    zoomed = scene.changed({"view": "probe", "zoom": (100, 599.5, 301, 800.5)}).figures()[
        "posterior"
    ]
    posterior = np.asarray(picture(zoomed["layout"]["images"][0])) / 254
    np.testing.assert_allclose(posterior, saved.posterior[100:601, 100:600, 1], atol=0.003)
    scores = f1_score(blobs[1].ravel(), saved.region_map.ravel(), average=None)
    assert scene.stage.headlines[0].value == f"{scores.mean():.3f}"


@pytest.mark.parametrize(
    ("view", "control", "values"),
    [
        ("compare", "strength", [0.1]),
        ("probe", "strength", [2.5]),
        ("compare", "threshold-1", [150, 0]),
        ("paint", "brush", [200, 300, 500, 320]),
    ],
)
def test_a_draft_is_within_a_hundredth(view, control, values, scene):
    start = scene.changed({"view": view, "region": 0})
    params = updated(start.params, start.stage.changes(control, values))
    draft = Scene(start.lesson, params, start.uploads, draft=True)
    assert any("≈" in headline.value for headline in draft.stage.headlines)
    estimated, exact = draft.measures(), Scene(start.lesson, params, start.uploads).measures()
    for name, value in exact.items():
        if any(word in name for word in ("dice", "shares", "agree", "explained", "uncertainty")):
            assert estimated[name] == pytest.approx(value, abs=0.01), name
