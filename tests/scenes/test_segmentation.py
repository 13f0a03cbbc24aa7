import io

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import f1_score

from chanviz import segment
from chanviz.files import read_image
from chanviz.paths import ASSETS
from chanviz.scenes import segmentation
from chanviz.scenes.data import uploaded
from tests.scenes.looking import after_gesture, computed, index_at, picture, places, trace

BRAIN, TRUTH = (
    read_image(ASSETS / "images" / name).pixels for name in ("brain.png", "brain.truth.png")
)
INSIDE = TRUTH != 255


def upload(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return uploaded(file.getvalue(), "image.png", "image")


def downloaded(result):
    return np.asarray(Image.open(io.BytesIO(segmentation.map_png(result))))


@pytest.mark.parametrize("method", ["otsu", "mixture"])
def test_picture_download_and_score_all_show_the_librarys_map(method):
    result = computed("segmentation", method=method)
    expected = segment(BRAIN, 3, INSIDE, method=method).region_map
    np.testing.assert_array_equal(downloaded(result), expected)
    rows, columns = np.nonzero(INSIDE)
    image = segmentation.draw(result)["map"]["layout"]["images"][0]
    np.testing.assert_array_equal(
        index_at(image, columns + 0.5, len(BRAIN) - rows - 0.5), expected[INSIDE]
    )
    scores = f1_score(TRUTH[INSIDE], expected[INSIDE], average=None)
    np.testing.assert_allclose(segmentation.numbers(result)["dice"], scores)


def test_bars_and_curves_share_one_scale():
    result = computed("segmentation")
    figure, width = segmentation.draw(result)["histogram"], np.diff(result.bars.edges)[0]
    for kind in ("region", "curve"):
        areas = [np.trapezoid(*places(figure, f"{kind} {k}").T[::-1]) for k in range(3)]
        assert sum(areas) / width == pytest.approx(INSIDE.sum(), rel=1e-3)


def test_a_dragged_threshold_sets_the_map_and_pushes_its_neighbour():
    result = computed("segmentation", method="otsu")
    params = after_gesture("segmentation", result, "threshold-1", 80.6, 0)
    assert params.thresholds == (80, result.rule.thresholds[1])
    region_map = downloaded(segmentation.compute(params))
    np.testing.assert_array_equal(region_map[INSIDE] == 0, BRAIN[INSIDE] <= 80)
    pushed = after_gesture("segmentation", result, "threshold-1", 170.5, 0)
    assert pushed.thresholds == (170, 170)
    assert segmentation.stage(segmentation.compute(pushed)).notes == ["No pixel falls in region 1."]


def test_no_hand_beats_otsu_at_explaining_variance(rng):
    best = computed("segmentation", method="otsu")
    for shifts in rng.integers(-6, 7, (20, 2)):
        assert (
            computed("segmentation", thresholds=best.rule.thresholds + shifts).explained
            <= best.explained
        )


def test_a_16_bit_image_is_shown_in_its_own_units():
    image = upload(np.array([[0, 300], [20000, 65535]], np.uint16))
    result = computed("segmentation", image, n_regions=4, method="otsu")
    figures = segmentation.draw(result)
    assert downloaded(result).tolist() == [[0, 1], [2, 3]]
    assert "20,000" in trace(figures["histogram"], "levels")["text"]
    assert len(np.unique(picture(figures["image"]["layout"]["images"][0]))) == 4
    assert (
        segmentation.stage(result).hovers["image"](0.5, 0.5)
        == "row 1, column 0\nlevel 20000\nregion 2"
    )


def test_two_levels_give_two_thin_bars():
    bars = computed("segmentation", upload(255 * np.eye(4, dtype=np.uint8)), n_regions=2).bars
    assert (bars.heights[[0, -1]].tolist(), bars.edges[[0, 1, -1]].tolist()) == (
        [12, 4],
        [-0.5, 0.5, 255.5],
    )


def test_a_hot_pixel_does_not_squeeze_the_histogram(rng):
    pixels = rng.integers(1000, 3000, (99, 99), np.uint16)
    pixels[0, 0] = 65535
    assert computed("segmentation", upload(pixels)).bars.window.right < 4100


def test_a_large_image_is_previewed_but_downloads_whole(rng):
    pixels = rng.integers(0, 256, (1900, 2100), np.uint8)
    result = computed("segmentation", upload(pixels), method="otsu")
    assert max(result.preview_map.shape) <= 900
    np.testing.assert_array_equal(
        downloaded(result), np.digitize(pixels, result.rule.thresholds, right=True)
    )


@pytest.mark.parametrize(
    ("pixels", "message"),
    [
        (np.full((4, 4), 7, np.uint8), "constant"),
        (np.eye(4, dtype=np.uint8), "n_regions must be at most 2"),
        (np.zeros((4, 4, 4), np.uint8), "transparent"),
    ],
)
def test_an_unsuitable_image_is_explained(pixels, message):
    with pytest.raises(ValueError, match=message):
        computed("segmentation", upload(pixels))
