"""The upper rungs of the ladder: strokes, the gain field and the Potts prior."""

import io
from itertools import product

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage, stats
from scipy.special import softmax
from skimage import data

from chanviz import fit_regions, segment
from chanviz.maths.discrete_gaussians import fit_discrete_gaussians
from chanviz.maths.histogram import histogram_of
from chanviz.maths.segmentation import dice, region_confusion, threshold_model, with_strokes
from chanviz.maths.segmentation.potts import estimated_strength, mean_field, votes_of
from chanviz.maths.segmentation.presmoothing import noise_sd
from chanviz.paths import ASSETS

METHODS = ["otsu", "mixture", "gain", "potts"]
RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])


def true_map(shape=(96, 120), seed=0):
    fields = np.random.default_rng(seed).normal(size=(3, *shape))
    return ndimage.gaussian_filter(fields, 5, axes=(1, 2)).argmax(axis=0).astype(np.uint8)


def noisy(truth, sd=20, means=(70, 120, 170)):
    clean = np.array(means, dtype=float)[truth]
    return clean + np.random.default_rng(1).normal(0, sd, clean.shape)


def score(truth, result):
    return dice(region_confusion(truth, result.region_map, result.model.n_regions)).mean()


def painted(truth, rows=np.s_[8::16]):
    strokes = np.full(truth.shape, 255, dtype=np.uint8)
    strokes[rows] = truth[rows]
    return strokes


TRUTH = true_map()
NOISY = noisy(TRUTH)
RAMP = np.linspace(0.75, 1.25, 120) * np.linspace(1.1, 0.9, 96)[:, None]
# Three colours of one luma
COLOURS = noisy(TRUTH, 12, [(160, 100, 100), (100, 130, 103), (110, 110, 180)])


@pytest.mark.parametrize("name", ["brain", "brain-uneven"])
def test_the_default_is_accurate_on_brain_slices(name):
    pixels, truth = (
        np.asarray(Image.open(ASSETS / "images" / f"{name}{end}")) for end in (".png", ".truth.png")
    )
    assert score(truth, segment(pixels, 3, truth != 255)) > 0.9


def test_each_rung_gains_on_an_unevenly_lit_image():
    pixels = noisy(TRUTH, 15) * RAMP
    mixture, gain, potts = (score(TRUTH, segment(pixels, 3, method=m)) for m in METHODS[1:])
    assert mixture + 0.05 < gain < potts - 0.03
    assert potts > 0.985


def test_the_gain_field_is_recovered_and_not_invented():
    found = segment(NOISY * RAMP, 3).gain
    assert np.std(np.log(found / RAMP)) < 0.015
    assert segment(NOISY, 3).gain is None
    assert segment(NOISY * RAMP, 3, gain=False).gain is None
    assert np.abs(segment(NOISY, 3, gain=True).gain - 1).max() < 0.04


def test_a_step_is_not_taken_for_a_ramp():
    halves = (np.indices((80, 80))[1] >= 40).astype(np.uint8)
    result = segment(noisy(halves, 20, (100, 130)), 2)
    assert result.gain is None
    assert score(halves, result) > 0.98


@pytest.mark.parametrize("layout", ["halves", "bands", "quadrants"])
@pytest.mark.parametrize("span", [0, 0.3])
def test_a_field_does_not_cancel_the_steps_between_large_regions(layout, span, rng):
    y, x = np.indices((180, 220))
    truth = {"halves": x // 110, "bands": y // 45, "quadrants": x // 110 + 2 * (y // 90)}[layout]
    gain = np.exp(span * (x / 440 - y / 360))
    file = io.BytesIO()
    Image.fromarray(np.uint8(rng.normal((80 + 20 * truth) * gain, 8))).save(file, "JPEG")
    result = segment(np.asarray(Image.open(file)), truth.max() + 1)
    assert np.mean(result.region_map == truth) > 0.98
    assert np.log(gain / (1 if result.gain is None else result.gain)).std() < 0.02


@pytest.mark.parametrize("radius", [5, 12])
def test_one_small_object_in_heavy_noise_is_found(radius, rng):
    truth = np.hypot(*np.indices((200, 200)) - 70) < radius
    found = segment(rng.normal(80 + 40 * truth, 20), 2).region_map == 1
    assert 2 * np.sum(found & truth) / (found.sum() + truth.sum()) > 0.8


def test_scattered_hot_pixels_are_no_shapes(rng):
    is_hot = rng.random((200, 200)) < 0.004
    result = segment(is_hot * rng.normal(9, 1, is_hot.shape), 2)
    assert result.strength == 0
    np.testing.assert_array_equal(result.region_map, is_hot)


def test_skewed_marginals_are_learned(rng):
    densities = [stats.gamma(2, loc, 14) for loc in (20, 80, 140)]
    truth = true_map((160, 160))
    pixels = np.choose(truth, [law.rvs(truth.shape, rng) for law in densities])
    levels = np.arange(0, 300, 0.5)
    found = segment(pixels, 3).marginals(levels)
    expected = np.column_stack([law.pdf(levels) for law in densities])
    assert (np.abs(found - expected).sum(axis=0) * 0.5 / 2).max() < 0.06


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("values", [(0, 1, 65535), [(0, 0, 0), (90, 0, 0), (0, 250, 0)]])
def test_clean_images_are_exact_down_to_single_pixels(method, values):
    truth = np.zeros((500, 600), dtype=np.uint8)
    truth[100:300:2, ::3] = 1
    truth[417, 333] = 2
    pixels = np.array(values, dtype=np.uint16)[truth]
    np.testing.assert_array_equal(segment(pixels, 3, method=method).region_map, truth)


def test_clean_levels_are_not_split_when_they_outnumber_the_regions():
    result = segment(np.array([10, 30, 200])[TRUTH], 2)
    np.testing.assert_array_equal(result.region_map, TRUTH == 2)


def test_a_few_small_objects_in_a_large_image_are_found(rng):
    truth = np.zeros((1200, 1200), dtype=np.uint8)
    for row, column in rng.integers(0, 1188, (4, 2)):
        truth[row : row + 12, column : column + 12] = 1
    assert score(truth, segment(noisy(truth, 10, (50, 150)), 2)) > 0.99


def test_a_map_with_no_shapes_gets_no_prior(rng):
    truth = rng.integers(0, 3, (80, 80))
    result = segment(noisy(truth, 8), 3)
    assert result.strength == 0
    assert score(truth, result) > 0.99


@pytest.mark.parametrize("pixels", [NOISY * RAMP, data.coins()[:150, :200], COLOURS])
@pytest.mark.parametrize("factor", [1e-12, 257.0])
def test_the_unit_does_not_change_the_default(pixels, factor):
    same = segment(pixels * factor, 3).region_map == segment(pixels, 3).region_map
    assert same.mean() > 0.9995


@pytest.mark.parametrize("offset", [-1000, 1e9])
def test_nor_does_an_offset_where_there_is_no_gain(offset):
    np.testing.assert_array_equal(
        segment(NOISY + offset, 3).region_map, segment(NOISY, 3).region_map
    )


@pytest.mark.parametrize("method", ["mixture", "strokes", "potts"])
def test_colours_of_equal_luma_are_told_apart(method):
    strokes = painted(TRUTH) if method == "strokes" else None
    result = segment(COLOURS, 3, method=method, strokes=strokes)
    assert region_confusion(TRUTH, result.region_map, 3).max(axis=1).sum() > 0.98 * TRUTH.size


def test_three_equal_bands_are_grey():
    np.testing.assert_array_equal(
        segment(np.dstack([NOISY] * 3), 3).region_map, segment(NOISY, 3).region_map
    )


def test_the_laplace_mixture_finds_its_parameters(rng):
    pixels = rng.laplace(np.array([60, 120, 190])[TRUTH], np.array([4, 9, 6])[TRUTH])
    parts = segment(pixels, 3, method="mixture", family="laplace").mixture.components
    np.testing.assert_allclose([part.scale for part in parts], [4, 9, 6], rtol=0.08)


@pytest.mark.parametrize("method", ["strokes", "gain", "potts"])
def test_regions_keep_the_numbers_of_their_strokes(method):
    truth = np.array([2, 0, 1], dtype=np.uint8)[TRUTH]
    strokes = painted(truth)
    strokes[0, 0] = (truth[0, 0] + 1) % 3
    result = segment(noisy(TRUTH, 10), 3, method=method, strokes=strokes)
    assert score(truth, result) > 0.97
    np.testing.assert_array_equal(result.region_map[strokes != 255], strokes[strokes != 255])


@pytest.mark.parametrize("method", ["gain", "potts"])
def test_one_painted_region_is_enough(method):
    strokes = np.where(painted(TRUTH) == 2, 0, 255)
    result = segment(noisy(TRUTH, 10), 3, method=method, strokes=strokes)
    assert score(np.array([1, 2, 0])[TRUTH], result) > 0.96


@pytest.mark.parametrize("method", ["strokes", "potts"])
def test_strokes_can_join_the_darkest_and_the_brightest(method):
    truth = (TRUTH == 1).astype(np.uint8)
    assert score(truth, segment(noisy(TRUTH, 8), 2, method=method, strokes=painted(truth))) > 0.97


def test_strokes_on_a_fitted_model_equal_strokes_from_the_start():
    strokes = painted((TRUTH == 1).astype(np.uint8))
    model = with_strokes(fit_regions(NOISY, 2), NOISY, None, strokes)
    np.testing.assert_array_equal(
        model.apply(NOISY, strokes=strokes).region_map,
        segment(NOISY, 2, method="potts", strokes=strokes).region_map,
    )


@pytest.mark.parametrize("shape", [(7, 9), (1, 5), (5, 1), (4, 2)])
def test_votes_count_the_eight_neighbours(shape, rng):
    field = rng.random((3, *shape), dtype=np.float32)
    expected = ndimage.convolve(field, RING[None], mode="constant")
    np.testing.assert_allclose(votes_of(field), expected, atol=1e-5)


def test_mean_field_is_near_the_exact_posterior_when_coupling_is_weak(rng):
    log_joint, strength = rng.normal(size=(2, 3, 3)).astype(np.float32), 0.15
    maps = np.array(list(product((0, 1), repeat=9))).reshape(-1, 3, 3)
    members = np.stack([maps == 0, maps == 1], axis=1).astype(float)
    agreeing = ndimage.convolve(members, RING[None, None], mode="constant") / 2
    chances = softmax(np.sum(members * (log_joint + strength * agreeing), axis=(1, 2, 3)))
    exact = np.tensordot(chances, members, axes=1)
    assert np.abs(softmax(log_joint, axis=0) - exact).max() > 0.04
    np.testing.assert_allclose(
        mean_field(log_joint, np.ones((3, 3), bool), strength, 10), exact, atol=0.01
    )


@pytest.mark.parametrize("strength", [0.2, 0.4])
def test_the_strength_of_a_gibbs_sample_is_recovered(strength, rng):
    regions, places = rng.integers(0, 3, (76, 76)), np.arange(3)[:, None, None]
    for _, row, column in product(range(40), (0, 1), (0, 1)):
        votes = ndimage.convolve((regions == places) * 1.0, RING[None], mode="constant")
        drawn = (strength * votes + rng.gumbel(size=votes.shape)).argmax(axis=0)
        regions[row::2, column::2] = drawn[row::2, column::2]
    found = estimated_strength((regions == places).astype(np.float32), np.ones((76, 76), bool))
    assert found == pytest.approx(strength, abs=0.03)


def test_noise_is_measured_despite_edges():
    assert noise_sd(NOISY[None], np.ones(TRUTH.shape, bool)) == pytest.approx(20, rel=0.08)


@pytest.mark.parametrize("smoothing", [0, 1.5])
def test_blocks_and_windows_leave_no_seams(smoothing):
    pixels = noisy(true_map((420, 400)), 40) * np.linspace(0.8, 1.2, 400)
    shares = []
    whole = segment(pixels, 3, smoothing=smoothing, progress=shares.append)
    assert shares == [0, 0.25, 0.5, 0.75, 1]
    window = np.s_[190:230, 170:260]
    part = whole.model.apply(pixels, window=window)
    np.testing.assert_allclose(part.posterior, whole.posterior[window], atol=1e-5)
    np.testing.assert_allclose(part.gain, whole.gain[window])
    preview = whole.model.apply(pixels, window=np.s_[1::3, ::3], draft=True)
    np.testing.assert_allclose(preview.gain, whole.gain[1::3, ::3])
    assert (preview.region_map == whole.region_map[1::3, ::3]).mean() > 0.6


@pytest.mark.parametrize("method", METHODS)
def test_map_posterior_marginals_and_probe_agree(method):
    mask = np.indices(TRUTH.shape)[0] > 4
    options = {"strength": 0} if method == "potts" else {}
    result = segment(np.rint(NOISY * RAMP), 3, mask, method=method, **options)
    np.testing.assert_array_equal(result.posterior.argmax(axis=2)[mask], result.region_map[mask])
    np.testing.assert_allclose(result.posterior.sum(axis=2), mask, atol=1e-5)
    probe = result.probe(50, 60)
    joint = probe.likelihoods * result.model.priors
    np.testing.assert_allclose(probe.posterior, joint / joint.sum(), atol=1e-5)
    np.testing.assert_allclose(probe.posterior, result.posterior[50, 60], atol=1e-6)
    np.testing.assert_allclose(probe.likelihoods, result.marginals(result.levels[50, 60]))
    np.testing.assert_allclose(
        result.marginals(np.arange(-50, 400, 0.1)).sum(axis=0), 10, rtol=0.02
    )
    assert result.probe(0, 0) is None


def test_thresholds_by_hand():
    model = threshold_model(histogram_of(NOISY.ravel()), [90, 140])
    np.testing.assert_array_equal(model.apply(NOISY).region_map, np.digitize(NOISY, [90, 140]))


def test_statistics_match_scipy():
    result = segment(COLOURS, 3)
    rows, labelled = result.statistics(), (COLOURS[..., 1], result.region_map, range(3))
    peers = {
        "mean": ndimage.mean,
        "sd": ndimage.standard_deviation,
        "min": ndimage.minimum,
        "max": ndimage.maximum,
    }
    for name, peer in peers.items():
        np.testing.assert_allclose([row[f"green_{name}"] for row in rows], peer(*labelled))
    assert [row["pixels"] for row in rows] == np.bincount(result.region_map.ravel()).tolist()


@pytest.mark.parametrize("seed", range(40))
def test_any_small_image_gives_a_map_or_says_why(seed):
    rng = np.random.default_rng(seed)
    shape = (*rng.choice([1, 2, 3, 9, 40], 2), *[3] * (seed % 2))
    pixels = rng.integers(0, rng.choice([2, 5, 256]), shape).cumsum(axis=0) // rng.choice([1, 9])
    mask, n_regions = rng.random(shape[:2]) < rng.choice([0.3, 1]), int(rng.choice([2, 3, 8]))
    try:
        result = segment(pixels, n_regions, mask)
    except ValueError as error:
        assert str(error).startswith(("pixels must vary", "n_regions must be at most", "mask must"))
    else:
        np.testing.assert_array_equal(result.region_map < n_regions, mask)
        assert np.isfinite(result.posterior).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "kmeans"}, "method must be one of"),
        ({"method": "strokes"}, "none for region 0, 1, 2"),
        ({"method": "strokes", "strokes": np.where(TRUTH == 1, 255, TRUTH)}, "none for region 1$"),
        ({"strokes": TRUTH[1:]}, "strokes must be whole numbers in the image's shape"),
        ({"strokes": TRUTH + 1}, "strokes must hold regions from 0 to 2"),
        ({"strength": -1}, "strength must be a number from 0 to 5"),
        ({"strength": np.nan}, "strength must be"),
        ({"gain": "yes"}, "gain must be"),
        ({"method": "otsu", "strength": 1}, "strength goes with the method 'potts'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        segment(NOISY, 3, **options)


def test_other_refusals_are_clear():
    with pytest.raises(ValueError, match="true_map must have the image's shape"):
        region_confusion(TRUTH[1:], TRUTH, 3)
    with pytest.raises(ValueError, match="gain needs levels measured from 0"):
        segment(NOISY - 150, 3, gain=True)
    with pytest.raises(ValueError, match="only 3 colours"):
        segment(np.eye(3)[TRUTH], 4)


def test_discrete_gaussians_correct_a_skewed_histogram():
    levels = np.arange(256)
    shares = stats.gamma.pdf(levels, 2, 10, 12) + stats.gamma.pdf(250 - levels, 2, 0, 15)
    shares /= shares.sum()
    fit = fit_discrete_gaussians(levels, shares, 2)
    assert np.abs(fit.probabilities - shares).sum() < np.abs(fit.dominant - shares).sum() / 3
    assert fit.weights.min() < 0
    assert fit.weights.sum() == pytest.approx(1)
    law = stats.norm(fit.means[-1], fit.sds[-1])
    expected = fit.weights[-1] * (law.cdf(levels + 0.5) - law.cdf(levels - 0.5))
    np.testing.assert_allclose(fit.terms[-1, 1:-1], expected[1:-1], atol=1e-12)
