"""An upload that the smoothing lesson takes as it is."""

import imagecodecs
import numpy as np
import pytest
from plotly import graph_objects as go
from skimage.metrics import peak_signal_noise_ratio

from chanviz.engine.params import updated
from chanviz.engine.scene import Scene
from chanviz.files.picture_files import picture_file
from chanviz.lessons.smoothing import LESSON, saving
from tests.lessons.looking import after_gesture, opened, picture, uploaded
from tests.maths.test_denoising import scene as clean_scene
from tests.maths.test_denoising import spoiled


def upload(pixels, alpha=None):
    return uploaded(picture_file(pixels, alpha), "my photo.png", "image")


def saved(scene):
    """By the filter's name."""
    files = LESSON.downloads(scene.view).files
    return {
        each.name.split("-")[-1][:-4]: (
            imagecodecs.png_decode if each.name.endswith("png") else imagecodecs.tiff_decode
        )(each.content())
        for each in files
    }


def shown(scene, name):
    return np.asarray(picture(scene.figures()[name]["layout"]["images"][0]))


def with_original(scene, pixels):
    original = upload(pixels)
    uploads = {**scene.uploads, original.name: original}
    return Scene(LESSON, updated(scene.params, {"original": original.name}), uploads)


def test_no_noise_is_added_and_nothing_is_scored(rng):
    noisy = spoiled(clean_scene(), rng, 0.05, 0.05)
    scene = opened("smoothing", upload(noisy))
    np.testing.assert_array_equal(shown(scene, "noisy"), noisy)
    assert not any("psnr" in key for key in scene.numbers())
    assert "error" not in str(scene.figures()).lower()
    assert scene.stage.headlines[0].value == "Voting"
    assert "channels_psnr" in scene.changed({"add_noise": True}).numbers()
    assert LESSON.downloads(opened("smoothing", view="signal").view) is None


@pytest.mark.parametrize("scale", [np.uint8(255), np.uint16(65535), np.float32(1)])
def test_an_original_of_any_depth_scores_the_saved_files_and_changes_no_setting(scale, rng):
    clean = np.tile(spoiled(clean_scene(), rng), (1, 5))
    blind = opened("smoothing", upload(spoiled(clean / 255, rng, 0.1)))
    scene = with_original(blind, (clean / 255 * scale + 1e-6).astype(scale.dtype))
    assert scene.view.settings == blind.view.settings
    for name, result in saved(scene).items():
        score = peak_signal_noise_ratio(clean, result)
        assert scene.numbers()[f"{name}_psnr"] == pytest.approx(score, abs=0.05)


def test_a_large_colour_image_is_saved_as_its_part_is_shown(rng):
    clean = np.dstack([clean_scene(600)[:300], clean_scene(600)[300:], 1 - clean_scene(600)[:300]])
    data = upload(spoiled(clean, rng, 0.05, 0.02))
    start = opened("smoothing", data, median_size=5)
    scene = Scene(LESSON, after_gesture(start.view, "part", 450, 160), start.uploads)
    (top, bottom), (left, right) = scene.numbers()["rows_and_columns_shown"]
    assert (top, bottom, left, right) == (12, 268, 322, 578)
    for name, result in saved(scene).items():
        assert result.shape == clean.shape
        np.testing.assert_allclose(result[top:bottom, left:right], 1.0 * shown(scene, name), atol=1)
    for figure in scene.figures().values():
        go.Figure(figure)


@pytest.mark.parametrize("scale", [np.uint8(255), np.uint16(4000), np.float32(0.01)])
@pytest.mark.parametrize("n_bands", [1, 3])
def test_depth_colour_and_alpha_are_kept(scale, n_bands, rng):
    clean = np.dstack([clean_scene(64) * (1 - 0.2 * band) for band in range(n_bands)])
    pixels = (spoiled(clean, rng, 0.05) / 255 * scale).astype(scale.dtype)
    alpha = (np.tile(np.linspace(0, 1, 64), (64, 1)) * scale).astype(scale.dtype)
    result = saved(opened("smoothing", upload(pixels.squeeze(), alpha)))["channels"]
    assert (result.dtype, result.shape) == (scale.dtype, (64, 64, n_bands + 1))
    np.testing.assert_array_equal(result[..., -1], alpha)
    np.testing.assert_array_equal(result[:, 0, :-1], pixels[:, 0])  # transparent
    assert np.std(result[..., :-1] / scale - clean) < 0.025


def test_past_the_limit_no_file_is_offered(monkeypatch, rng):
    monkeypatch.setattr(saving, "MOST_MEGAPIXELS", 0.001)
    offered = LESSON.downloads(opened("smoothing", upload(spoiled(clean_scene(64), rng))).view)
    assert not offered.files
    assert "up to 0.001 megapixels" in offered.heading


def test_a_picture_of_printed_dots_gets_a_warning(rng):
    dots = np.uint8(255) * (rng.random((128, 128)) < clean_scene())
    for pixels, is_warned in ((dots, True), (spoiled(clean_scene(), rng, 0.05), False)):
        notes = opened("smoothing", upload(pixels)).stage.notes
        assert any("only two levels" in note for note in notes) == is_warned
