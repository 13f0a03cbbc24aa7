import io
import re
from itertools import product

import numpy as np
import pytest
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio

from chanviz.engine.panels import with_panels
from chanviz.engine.params import ParameterError, validated
from chanviz.figures.theme import LIGHT
from chanviz.lessons.smoothing import contest
from chanviz.lessons.smoothing.contest import filtered
from chanviz.lessons.smoothing.params import Params
from chanviz.maths.denoising.tuning import GRIDS
from chanviz.maths.simplex import TRIANGLE
from tests.lessons.looking import (
    after_gesture,
    computed,
    drawn,
    index_at,
    live,
    picture,
    places,
    trace,
    uploaded,
)


def upload(pixels, kind="PNG"):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind)
    return uploaded(file.getvalue(), "picture", "image")


def view_of(params, data=None, draft=False):
    settings = params.model_dump(exclude={"data"})
    return computed("smoothing", data or params.data, draft=draft, **settings)


def notes(result):
    return " ".join(with_panels(result.stage(), []).notes).replace("\u00a0", " ")


@pytest.mark.parametrize("view", ["image", "signal"])
def test_the_default_probe_has_two_modes_and_only_the_gaussian_falls_between(view):
    figure = drawn("smoothing", view=view)["vector"]
    winner, loser = places(figure, "modes")[:2, 0]
    level = {name: trace(figure, name)["x"][0] for name in ("truth", "channels", "gaussian")}
    assert abs(winner - loser) > 0.5
    assert level["channels"] == pytest.approx(winner, abs=1e-5)
    assert abs(level["channels"] - level["truth"]) < 0.08
    assert abs(level["gaussian"] - level["truth"]) > 0.15


@pytest.mark.parametrize("data", ["camera", "brain"])
def test_the_probe_agrees_with_the_pictures(data, rng):
    for probe in [(0, 0), (1, 1), *rng.random((6, 2)).tolist()]:
        settings = Params(data=data, probe=probe)
        result = view_of(settings)
        figures, summary = result.figures(LIGHT), result.numbers()
        x, y = places(figures["channels"], "probe")[0]
        for name, key in (("channels", "probe_level"), ("confidence", "probe_confidence")):
            shown = index_at(figures[name]["layout"]["images"][0], x, y) / 254
            assert shown == pytest.approx(summary[key], abs=0.003)


def test_the_headlines_score_the_pictures_that_are_shown():
    result = computed("smoothing")
    figures, summary = result.figures(LIGHT), result.numbers()
    for name in ("noisy", "channels", "gaussian", "median"):
        shown = np.asarray(picture(figures[name]["layout"]["images"][0])) / 254
        score = peak_signal_noise_ratio(result.contest.clean.astype(float), shown, data_range=1)
        assert summary[f"{name}_psnr"] == pytest.approx(score, abs=0.02)
    assert summary["channels_psnr"] > summary["median_psnr"] > summary["gaussian_psnr"]


@pytest.mark.parametrize("settings", [{"view": "signal"}, {"data": "text"}, {"data": "brain"}])
@pytest.mark.parametrize(("noise", "outliers"), [(0.01, 0), (0, 0.02), (0.05, 0.1), (0.15, 0.5)])
def test_no_setting_would_serve_a_rival_better(settings, noise, outliers):
    params = Params(noise=noise, outliers=outliers, **settings)
    result = view_of(params)
    for name in ("gaussian", "median"):
        every = product(*GRIDS[name][result.contest.values.ndim])
        best = max(filtered(result.contest, name, setting).psnr for setting in every)
        assert result.entries[name].psnr == best


@pytest.mark.parametrize(("noise", "outliers"), [(0.015, 0), (0.05, 0.13), (0.085, 0.44)])
def test_a_draft_scores_nearly_as_the_release_and_says_that_it_is_near(noise, outliers):
    params = Params(data="text", noise=noise, outliers=outliers)
    draft = view_of(params, draft=True)
    assert "near its best" in notes(draft)
    final = view_of(params)
    for name, entry in final.entries.items():
        assert draft.entries[name].psnr == pytest.approx(entry.psnr, abs=0.35)
    assert view_of(params, draft=True).entries == final.entries  # as the probe moves


def test_the_headlines_are_root_mean_square_errors():
    view = view_of(Params())
    errors = [np.sqrt(np.mean((e.values - view.contest.clean) ** 2)) for e in view.entries.values()]
    assert [each.value for each in view.stage().headlines] == [f"{e:.1%}" for e in errors]


def test_the_page_says_who_wins():
    def verdict(**settings):
        return notes(view_of(Params(**settings)))

    assert verdict(data="cell", outliers=0.4).startswith("The median beats")
    assert verdict(data="cell", outliers=0.4, outlier_kind="uniform").startswith("Voting beats")
    assert "as set by hand" in verdict(median_size=15)
    assert verdict(noise=0, outliers=0).startswith("With nothing added")


def test_a_slider_of_the_channel_filter_leaves_the_rest_alone():
    before = computed("smoothing")
    after = view_of(after_gesture(before, "n_channels", 20))
    assert (after.n_channels, after.sigma) == (20, before.sigma)
    assert after.entries["channels"].psnr < before.entries["channels"].psnr
    assert after.entries["median"].psnr == before.entries["median"].psnr
    with pytest.raises(ParameterError, match=r"n_channels must be .* at least 3"):
        validated(Params, {"n_channels": 2})


def test_a_large_deep_upload_is_reduced_and_says_so():
    pixels = np.tile(np.repeat(np.uint16([1000, 41000]), 600), (700, 1))
    result = computed("smoothing", upload(pixels), add_noise=True)
    assert "reduced from 1,200 × 700 to 240 × 140. Levels 1000 to 41000" in notes(result)
    np.testing.assert_array_equal(result.contest.clean[0], np.repeat([0, 1], 120))


def test_pixels_outside_the_mask_are_cropped_and_never_averaged_in():
    pixels = np.full((600, 600), np.nan, np.float32)
    pixels[100:400, 100:301], pixels[100:400, 303:400] = 5, 7
    pixels[200:251, 151:200] = np.inf
    result = computed("smoothing", upload(pixels, "TIFF"), probe=(0.25, 0.4), add_noise=True)
    assert "cropped to its mask and reduced from 600 × 600 to 150 × 150" in notes(result)
    assert set(result.contest.clean[result.contest.mask]) == {0, 1}
    assert result.contest.mask[result.index]
    image = result.figures(LIGHT)["median"]["layout"]["images"][0]
    assert np.asarray(picture(image).convert("RGBA"))[120, 75, 3] == 0
    with pytest.raises(ValueError, match="no pixel to smooth"):
        computed("smoothing", upload(np.zeros((3, 3, 4), np.uint8)))


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (700, 2), (5, 5, 3)])
@pytest.mark.parametrize("view", ["image", "dimension"])
@pytest.mark.parametrize("add_noise", [False, True])
def test_odd_uploads_give_a_picture(shape, view, add_noise, rng):
    for pixels in (rng.integers(0, 256, shape, dtype=np.uint8), np.zeros(shape, np.uint8)):
        result = computed(
            "smoothing", upload(pixels), view=view, patches="smoothed", add_noise=add_noise
        )
        assert result.figures(LIGHT)
        assert "nan" not in str(result.stage().headlines)


def test_the_triangle_and_the_image_share_one_probe():
    pixels = np.zeros((60, 80), np.uint8)
    pixels[20:, 30:] = 200
    data = upload(pixels)
    start = computed("smoothing", data, view="dimension")
    for kind, place in enumerate([(5.5, 55.5), (60.5, 39.5), (31.5, 38.5)]):
        result = view_of(after_gesture(start, "probe", *place), data)
        assert result.shares[kind] > 0.7
        shown = places(result.figures(LIGHT)["triangle"], "probe")[0]
        np.testing.assert_allclose(shown, TRIANGLE[kind], atol=0.2)
    corner = view_of(after_gesture(start, "patch", *TRIANGLE[2]), data)
    np.testing.assert_allclose(corner.probe.index, (20, 30), atol=2 * start.params.patch_sigma)


@pytest.mark.parametrize("view", ["image", "dimension"])
def test_a_colour_upload_says_that_only_its_brightness_is_used(view, rng):
    pixels = rng.integers(0, 256, (20, 30, 3), dtype=np.uint8)
    colour, grey = (
        computed("smoothing", upload(each), view=view, add_noise=True)
        for each in (pixels, pixels[..., 0])
    )
    assert "Only the brightness is used" in notes(colour)
    assert "brightness" not in notes(grey)


def test_each_view_has_its_own_fields():
    lesson, own = (
        live("smoothing", "text"),
        ["outlier_kind", "tuning", "gaussian_sigma", "median_size"],
    )
    for view, fields, settings in [
        ("signal", ["data", "view"], own),
        ("dimension", ["data", "view", "patches"], []),
        ("image", ["data", "view"], own),
    ]:
        toolbar = lesson.toolbar(lesson.enter("view", view))
        assert [each.name for each in toolbar.fields] == fields
        assert [each.name for each in toolbar.settings] == ["original", "probe", "seed", *settings]
        assert lesson.shown.params.data == "text"


def test_settings_by_hand_begin_at_the_best_and_stay_until_best_is_chosen():
    lesson = live("smoothing", view="signal")
    start, best = lesson.shown.params, lesson.shown.scene.numbers()
    fixed = lesson.enter("tuning", "hand").params
    assert (fixed.n_channels, fixed.sigma) == (best["n_channels"], best["sigma"])
    lesson.enter("median_size", "9")
    lesson.enter("gaussian_sigma", "2.5")
    found = lesson.enter("outlier_kind", "uniform").scene.numbers()
    assert (found["sigma"], found["median_size"], found["gaussian_sigma"]) == (fixed.sigma, 9, 2.5)
    lesson.enter("outlier_kind", "extreme")
    assert lesson.toolbar(lesson.shown).named("tuning").value == "hand"
    assert lesson.enter("tuning", "best").params == start


def test_a_typed_zero_frees_one_setting_of_the_channel_filter():
    lesson = live("smoothing", view="signal", n_channels=20, sigma=2)
    params = lesson.gesture("n_channels", [0], is_final=True, is_typed=True).params
    assert (params.n_channels, params.sigma) == (0, 2)


def test_an_image_gets_its_zoom_back_and_the_probe_stays():
    lesson = live("smoothing", "text", view="dimension", zoom=(5, 50, 5, 50))
    lesson.enter("probe", "0.5, 0.25")
    assert lesson.enter("patches", "noisy").scene.view.picture.noise == 0.05
    assert lesson.enter("data", "cell").params.zoom == ()
    params = lesson.enter("data", "text").params
    assert (params.zoom, params.probe, params.patches) == ((5, 50, 5, 50), (0.5, 0.25), "noisy")


@pytest.mark.parametrize(("view", "shown"), [("signal", "image"), ("dimension", "dimension")])
def test_an_upload_is_shown_from_every_view_and_an_empty_one_is_no_dead_end(view, shown):
    lesson, empty = live("smoothing", view=view), upload(np.zeros((3, 3, 4), np.uint8))
    lesson.uploads[empty.name] = empty
    lesson.use_data(empty.name)
    assert "no pixel to smooth" in str(lesson.shown.error)
    assert lesson.enter("data", "text").scene.params.view == shown


def test_a_drag_does_not_tune_again_where_the_scene_is_already_tuned(monkeypatch, rng):
    lesson = live(
        "smoothing", upload(rng.integers(0, 256, (20, 30), dtype=np.uint8)), add_noise=True
    )
    searched, search = [], contest._search
    monkeypatch.setattr(
        contest, "_search", lambda own, *rest: searched.append(own.outliers) or search(own, *rest)
    )
    for share in (0.11, 0.13, 0.15):
        lesson.gesture("outliers", [share], is_final=False)
    lesson.gesture("outliers", [0.15], is_final=True)
    assert searched == [0.15, 0.15, 0.15]  # once for each filter


def test_formulas_have_the_probes_numbers():
    result = computed("smoothing", view="signal")
    assert f"{result.numbers()['probe_level']:.2f}" in result.formulas()[0].lines[1]
    result = computed("smoothing", view="dimension")
    assert re.search(r"Eq = .*\{0\.92\}", result.formulas()[0].lines[1])
