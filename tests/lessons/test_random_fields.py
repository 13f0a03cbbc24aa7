import io
import json

import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import stats

from chanviz.figures.theme import LIGHT
from tests.lessons.looking import after_gesture, computed, drawn, index_at, live, places, uploaded

NAME = "random-fields"
X, Y = np.meshgrid(np.arange(96) + 0.5, np.arange(96)[::-1] + 0.5)


def seen(figure):
    return index_at(figure["layout"]["images"][0], X, Y).astype(int)


def bars(figure, region):
    return places(figure, f"region {region}")[1:-1:2, 1]


def numbers(data=None, **settings):
    return computed(NAME, data, **settings).numbers()


def upload(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return uploaded(file.getvalue(), "own.png", "image")


@pytest.mark.parametrize("field", ["homogeneous", "piecewise"])
def test_the_likelihood_is_that_of_the_drawn_image_map_and_bars(field):
    figures = drawn(NAME, field=field)
    regions, image = seen(figures["map"]), seen(figures["image"])
    marginals = np.array([bars(figures["marginals"], k + 1) for k in range(regions.max() + 1)])
    bell = stats.norm(4, 1.5).pdf(range(16))
    np.testing.assert_allclose(marginals[0], bell / bell.sum())
    expected = np.log(marginals[regions, image]).sum()
    assert numbers(field=field)["log_likelihood"] == pytest.approx(expected)


def test_the_handle_follows_the_pointer_and_a_small_drag_changes_few_pixels():
    before = computed(NAME)
    after = computed(NAME, **dict(after_gesture(before, "marginal-1", 4.1, 0.266)))
    handle = after.stage().handles[0]
    assert (handle.x, handle.y) == pytest.approx((4.1, 0.266), abs=0.002)
    change = after.image.astype(int) - before.image
    assert not change[before.region_map != 0].any()
    assert 0.02 < change.mean() == np.abs(change).mean() < 0.1


def test_a_bar_can_be_emptied_and_a_bell_restores_it():
    params = after_gesture(computed(NAME, edit="bars"), "bar-8", 8, -0.1)
    result = computed(NAME, bars_b=params.bars_b)
    assert result.histograms(result.image)[1, 8] == 0
    assert after_gesture(result, "marginal-2", 8, 0.3).bars_b == ()


def test_a_stroke_changes_the_map_and_the_image_under_it():
    before = computed(NAME, map="blank", region=3)
    figures = computed(NAME, **dict(after_gesture(before, "brush", 10, 80, 60, 80))).figures(LIGHT)
    stroke = seen(figures["map"]) == 2
    assert stroke[16, 10:60].all()
    assert not stroke[30:].any()
    assert seen(figures["image"])[stroke].mean() == pytest.approx(11.5, abs=0.3)
    np.testing.assert_array_equal(seen(figures["image"])[~stroke], before.image[~stroke])


def test_drift_brightens_the_right_and_the_probe_shows_its_own_site():
    figures = drawn(NAME, field="inhomogeneous", map="blank", means=(7, 9), probe=(90, 5))
    image = seen(figures["image"])
    assert np.polyfit(np.linspace(-1, 1, 96), image.mean(axis=0), 1) == pytest.approx([3, 7], 0.03)
    (_, uniform), (level, _), _ = places(figures["site"], "path")
    low, high = np.unique(places(figures["site"], "hit")[:, 1])
    assert level == image[5, 90]
    assert low <= uniform < high


@pytest.mark.parametrize(
    ("field", "order", "is_same"),
    [
        ("homogeneous", "mixed", True),
        ("piecewise", "shuffled", True),
        ("piecewise", "sorted", True),
        ("piecewise", "mixed", False),
        ("inhomogeneous", "shuffled", False),
    ],
)
def test_only_the_sufficient_statistics_matter(field, order, is_same):
    found = numbers(view="likelihood", field=field, order=order)
    assert found["n_pixels_changed"] > 6000
    loss = found["log_likelihood"] - found["rearranged_log_likelihood"]
    assert loss == 0 if is_same else loss > 1000


def test_the_drawn_products_are_histograms_times_potentials():
    figures = drawn(NAME, view="likelihood")
    for region in (1, 2, 3):
        potentials = places(figures["potentials"], f"V {region}")[:, 1]
        np.testing.assert_allclose(potentials, -np.log(bars(figures["marginals"], region)))
        products = bars(figures["counts"], region) * potentials
        np.testing.assert_allclose(bars(figures["terms"], region), products)


@pytest.mark.parametrize("data", ["brick", "grass", "gravel", "brain"])
def test_a_shuffled_texture_is_as_likely_but_uncorrelated(data):
    found = computed(NAME, view="texture", data=data).numbers()
    counts = found["histograms"][0]
    assert found["log_likelihood"] == pytest.approx(-counts.sum() * stats.entropy(counts))
    assert found["rearranged_log_likelihood"] == found["log_likelihood"]
    assert found["correlation"] > 0.6
    assert abs(found["rearranged_correlation"]) < 0.03


def test_awkward_uploads():
    with pytest.raises(ValueError, match="constant"):
        computed(NAME, upload(np.full((9, 9), 7, np.uint8)), view="texture")
    with pytest.raises(ValueError, match="no pixel"):
        computed(NAME, upload(np.zeros((9, 9, 4), np.uint8)), view="texture")
    result = computed(NAME, upload(np.arange(5, dtype=np.uint16)[:, None]), view="texture")
    assert result.stage().headlines[2].value == "undefined, undefined"
    assert result.figures(LIGHT)


def test_learning_uses_the_marked_pixels_and_an_empty_bin_breaks_ml():
    figures, found = drawn(NAME, view="learn"), numbers(view="learn")
    regions = seen(drawn(NAME)["map"])
    is_seen, image = np.divmod(seen(figures["image"]), 16)
    is_impossible, fresh = np.divmod(seen(figures["fresh"]), 16)
    counts = np.array(
        [np.bincount(image[(regions == k) & (is_seen > 0)], None, 16) for k in range(3)]
    )
    assert counts.sum(axis=1).tolist() == [30] * 3
    np.testing.assert_array_equal(is_impossible, counts[regions, fresh] == 0)
    assert found["n_impossible_pixels"] == is_impossible.sum() > 0
    assert found["ml_log_likelihood_per_pixel"] == -np.inf
    expected = np.log((counts + 0.5) / 38)[regions, fresh].mean()
    assert found["dirichlet_log_likelihood_per_pixel"] == pytest.approx(expected)
    ends = stats.beta(counts + 0.5, 37.5 - counts).ppf([[[0.05]], [[0.95]]])
    whiskers = places(figures["estimates"], "intervals")[:, 1]
    np.testing.assert_allclose(whiskers, np.moveaxis(ends, 0, -1).ravel())


def test_a_lone_impossible_pixel_is_ringed():
    fresh = drawn(NAME, view="learn", n_train=9216)["fresh"]
    ((x, y),) = places(fresh, "rings")
    assert index_at(fresh["layout"]["images"][0], x, y) >= 16
    assert not len(places(drawn(NAME, view="learn", n_train=1)["fresh"], "rings"))


def test_with_no_rare_level_both_estimates_reach_the_truth():
    found = numbers(view="learn", sds=(6,), n_train=9216)
    for estimate in ("ml", "dirichlet"):
        score = found[f"{estimate}_log_likelihood_per_pixel"]
        assert score == pytest.approx(found["true_log_likelihood_per_pixel"], abs=0.008)


@pytest.mark.parametrize("rule", ["true", "ml"])
@pytest.mark.parametrize("field", ["piecewise", "inhomogeneous"])
def test_counted_errors_scatter_around_the_prediction_as_predicted(field, rule):
    runs = [numbers(view="decide", field=field, rule=rule, seed=seed) for seed in range(100)]
    scores = [(r["counted_error"] - r["predicted_error"]) / r["counted_error_sd"] for r in runs]
    assert abs(np.mean(scores)) < 0.35
    assert 0.8 < np.std(scores) < 1.2


def test_the_solid_bars_are_the_bayes_error_and_the_maps_differ_by_the_count():
    figures, found = drawn(NAME, view="decide"), numbers(view="decide")
    joint = np.array([bars(figures["joint"], region) for region in (1, 2, 3)])
    solid = [places(figures["joint"], f"errors {k}")[:, 1].reshape(-1, 5) for k in (1, 2, 3)]
    assert found["predicted_error"] == pytest.approx(1 - joint.max(axis=0).sum())
    assert found["predicted_error"] == pytest.approx(np.ptp(solid, axis=-1).sum())
    assert found["counted_error"] == np.mean(seen(figures["map"]) != seen(figures["truth"]))


@pytest.mark.parametrize("view", ["sample", "likelihood", "texture", "learn", "decide"])
def test_a_drag_keeps_every_layout_and_plotly_accepts_it(view):
    before, after = drawn(NAME, view=view), drawn(NAME, view=view, means=(6.3, 8, 11.5), lag=9)
    for name, figure in after.items():
        assert go.Figure(figure).layout.title.text
        still = [
            str({**each["layout"], "images": len(each["data"])}) for each in (figure, before[name])
        ]
        assert still[0] == still[1]


@given(
    st.lists(st.sampled_from([0, 0, 0, 1e-300, 1]), min_size=16, max_size=16),
    st.sampled_from(["sample", "likelihood", "learn", "decide"]),
    st.sampled_from(["homogeneous", "piecewise", "inhomogeneous"]),
    st.sampled_from(["blank", "rings"]),
)
def test_bars_with_gaps_give_finite_figures(weights, view, field, map_name):
    settings = {"bars_a": [*weights[:-1], 1], "order": "mixed", "rule": "ml", "n_train": 1}
    result = computed(NAME, view=view, field=field, map=map_name, **settings)
    for figure in result.figures(LIGHT).values():
        assert not any(np.isinf([each["x"], each["y"]]).any() for each in figure["data"])
    assert "nan" not in str(result.stage().headlines)
    assert "NaN" not in json.dumps(result.numbers(), default=lambda array: array.tolist())


def test_strokes_stay_on_another_map_until_they_are_cleared():
    lesson = live(NAME, region=3)
    lesson.gesture("brush", [10, 80, 60, 80], is_final=True)
    assert (seen(lesson.enter("map", "blank").scene.figures()["map"])[16, 10:60] == 2).all()
    assert not seen(lesson.gesture("clear", [], is_final=True).scene.figures()["map"]).any()


def test_regions_that_come_back_have_their_centres_widths_and_bars():
    lesson = live(NAME, means=(2, 5, 9, 12), sds=(1, 2, 3, 4), bars_c=range(16))
    before = lesson.shown.scene.numbers()["marginals"]
    two = lesson.enter("n_regions", "2").scene.numbers()["marginals"]
    np.testing.assert_array_equal(two, before[:2])
    lesson.gesture("marginal-1", [3, 0.2], is_final=True)
    lesson.enter("n_regions", "3")
    four = lesson.enter("n_regions", "4").scene.numbers()["marginals"]
    np.testing.assert_array_equal(four[1:], before[1:])


def test_the_toolbar_has_a_map_only_where_one_is_used():
    lesson = live(NAME)
    for name, text, has_map in [
        ("field", "homogeneous", False),
        ("view", "decide", True),
        ("view", "texture", False),
    ]:
        assert bool(lesson.toolbar(lesson.enter(name, text)).named("map")) == has_map


@pytest.mark.parametrize(("shape", "is_noted"), [((20, 20, 3), True), ((20, 20), False)])
def test_an_upload_opens_the_textures_and_a_colour_one_gets_a_note(shape, is_noted, rng):
    own, lesson = upload(rng.integers(256, size=shape, dtype=np.uint8)), live(NAME, view="learn")
    lesson.uploads[own.name] = own
    lesson.use_data(own.name)
    assert lesson.shown.params.view == "texture"
    assert ("Brightness only." in lesson.shown.scene.notes) == is_noted


@pytest.mark.parametrize("field", ["piecewise", "inhomogeneous"])
@pytest.mark.parametrize("view", ["sample", "likelihood", "texture", "decide"])
def test_the_formulas_end_in_the_main_number(view, field):
    result = computed(NAME, view=view, field=field)
    cells = "".join(cell for formula in result.formulas() for cell in formula.cells())
    assert result.stage().headlines[0].value in cells
