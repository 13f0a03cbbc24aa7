from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp
from skimage import color, data, filters
from sklearn.metrics import f1_score
from sklearn.mixture import GaussianMixture

from chanviz import Gaussian, Mixture, fit_mixture, segment
from chanviz.maths.bayes import confusion_counts
from chanviz.maths.histogram import histogram_of
from chanviz.maths.segmentation import dice

CAMERA = data.camera()


@pytest.mark.parametrize("expected", [[87, 176], [69, 134, 180], [46, 100, 145, 182]])
def test_known_thresholds_of_the_photographer(expected):
    assert segment(CAMERA, len(expected) + 1, method="otsu").thresholds.tolist() == expected


@pytest.mark.parametrize("n_regions", [2, 3, 4])
def test_otsu_matches_scikit_image(n_regions):
    pixels = data.coins()
    expected = filters.threshold_multiotsu(pixels, n_regions)
    region_map = segment(pixels, n_regions, method="otsu").region_map
    np.testing.assert_array_equal(region_map, np.digitize(pixels, expected, right=True))


def within_regions(values, regions):
    return sum(
        np.sum((values[regions == k] - values[regions == k].mean()) ** 2) for k in set(regions)
    )


@given(
    st.lists(st.integers(0, 65535), min_size=6, max_size=11, unique=True),
    st.integers(2, 6),
    st.integers(0, 99),
)
def test_otsu_is_the_best_of_all_thresholds(levels, n_regions, seed):
    values = np.repeat(levels, np.random.default_rng(seed).integers(1, 9, len(levels))).astype(
        np.uint16
    )
    every = combinations(sorted(levels)[:-1], n_regions - 1)
    best = min(within_regions(values, np.digitize(values, cuts, right=True)) for cuts in every)
    found = segment(values[None], n_regions, method="otsu").region_map[0]
    assert within_regions(values, found) == pytest.approx(best, rel=1e-9, abs=1e-6)


@pytest.mark.parametrize("n_regions", [3, 5, 8])
def test_otsu_on_many_levels_matches_the_plain_recurrence(n_regions, rng):
    values = np.sort(rng.gamma(2, size=700))
    sums, squares = (np.concatenate([[0], np.cumsum(values**power)]) for power in (1, 2))
    sizes = np.arange(701) - np.arange(701)[:, None]
    spread = squares - squares[:, None] - (sums - sums[:, None]) ** 2 / np.maximum(sizes, 1)
    cost = np.where(sizes > 0, spread, np.inf)
    best = cost[0]
    for _ in range(n_regions - 1):
        best = (best[:, None] + cost).min(axis=0)
    found = segment(values[None], n_regions, method="otsu").region_map[0]
    assert within_regions(values, found) == pytest.approx(best[-1])


START = Mixture([0.3, 0.3, 0.4], [Gaussian(mean, 400) for mean in (40, 110, 190)])


def fit_levels(histogram, start, tolerance, most_steps):
    options = {"start": start, "tolerance": tolerance, "most_steps": most_steps}
    return fit_mixture(histogram.levels, 3, sample_weight=histogram.counts, **options)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_em_on_the_histogram_equals_em_on_the_pixels():
    pixels = CAMERA[::4, ::4].ravel()
    ours = fit_levels(histogram_of(pixels), START, tolerance=-np.inf, most_steps=20)
    peer = GaussianMixture(
        3,
        tol=0,
        reg_covar=0,
        max_iter=20,
        weights_init=START.weights,
        means_init=START.means[:, None],
        precisions_init=1 / START.variances[:, None, None],
    ).fit(pixels[:, None].astype(float))
    np.testing.assert_allclose(ours.weights, peer.weights_, rtol=1e-8)
    np.testing.assert_allclose(ours.means, peer.means_.ravel(), rtol=1e-8)
    np.testing.assert_allclose(ours.variances, peer.covariances_.ravel(), rtol=1e-8)


def test_em_never_lowers_the_likelihood():
    histogram = histogram_of(CAMERA.ravel())
    fits = [fit_levels(histogram, START, -np.inf, n_steps) for n_steps in range(25)]
    scores = [histogram.counts @ logsumexp(fit.log_joint(histogram.levels), axis=1) for fit in fits]
    assert all(later >= earlier for earlier, later in pairwise(scores))


def test_segment_fits_the_same_mixture_as_fit_mixture():
    ours, expected = (
        segment(CAMERA, 3, method="mixture").mixture,
        fit_mixture(CAMERA.ravel(), 3, tolerance=1e-5),
    )
    np.testing.assert_allclose(ours.means, expected.means)
    np.testing.assert_allclose(ours.variances, expected.variances)


def test_the_mixture_map_is_the_bayes_rule_also_where_a_wide_class_wins_twice(rng):
    pixels = np.concatenate([rng.normal(100, 4, 6000), rng.normal(130, 40, 6000)]).reshape(100, 120)
    result = segment(pixels, 2, method="mixture")
    mixture = result.mixture
    joint = mixture.weights * stats.norm.pdf(
        pixels[..., None], mixture.means, np.sqrt(mixture.variances)
    )
    assert len(result.thresholds) == 2
    np.testing.assert_array_equal(result.region_map, joint.argmax(axis=-1))


def test_a_mixture_does_not_collapse_on_quantised_values():
    pixels = np.repeat([10, 11, 12, 200], [25, 50, 25, 100]).reshape(10, 20)
    mixture = segment(pixels, 2, method="mixture").mixture
    np.testing.assert_allclose(mixture.means, [11, 200])
    np.testing.assert_allclose(mixture.variances, [0.5, 1 / 12])
    with pytest.raises(ValueError, match="n_regions must be at most 4"):
        segment(pixels, 5)


@pytest.mark.parametrize("method", ["otsu", "mixture"])
def test_sixteen_bit_levels_stay_apart(method):
    result = segment(np.array([[0, 300], [20000, 65535]], np.uint16), 4, method=method)
    assert result.region_map.tolist() == [[0, 1], [2, 3]]
    assert result.thresholds.tolist() == [0, 300, 20000]


@pytest.mark.parametrize("method", ["otsu", "mixture"])
@pytest.mark.parametrize(
    "convert",
    [
        lambda p: p.astype(np.uint16) * 257,
        lambda p: p.astype(np.int16) - 1000,
        lambda p: (p / 255).astype(np.float32),
        lambda p: p * 1e-12,
        lambda p: p + 1e9,
        np.asfortranarray,
    ],
)
def test_units_do_not_change_the_map(method, convert):
    expected = segment(CAMERA, 3, method=method).region_map
    np.testing.assert_array_equal(segment(convert(CAMERA), 3, method=method).region_map, expected)


def test_more_levels_than_are_kept_give_nearly_the_exact_threshold(rng):
    pixels = rng.normal(size=(600, 600)) + 3 * (rng.random((600, 600)) < 0.4)
    expected = filters.threshold_otsu(pixels, nbins=20_000)
    assert segment(pixels, 2, method="otsu").thresholds[0] == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("method", ["mixture", "potts"])
def test_hot_pixels_do_not_spoil_the_map(method, rng):
    truth = np.arange(200)[:, None].repeat(200, axis=1) // 100
    pixels = rng.normal(1000 + 2000 * truth, 200).astype(np.uint16)
    pixels[-1, :5] = 65535
    np.testing.assert_array_equal(segment(pixels, 2, method=method).region_map, truth)


@pytest.mark.parametrize("method", ["mixture", "gain", "potts"])
def test_masked_and_missing_pixels_enter_no_statistic(method):
    mask = np.zeros(CAMERA.shape, bool)
    mask[101:300, 50:401] = True
    expected = segment(CAMERA[101:300, 50:401], 3, method=method).region_map
    for pixels, inside in ((CAMERA, mask), (np.where(mask, CAMERA, np.nan), None)):
        result = segment(pixels, 3, inside, method=method)
        np.testing.assert_array_equal(result.region_map[101:300, 50:401], expected)
        assert (result.region_map[~mask] == 255).all()


def test_histogram_of_an_odd_number_of_pixels():
    values = CAMERA.ravel()[1:]
    np.testing.assert_array_equal(
        histogram_of(values).counts, np.unique(values, return_counts=True)[1]
    )


def test_colour_is_split_by_luma():
    photo = data.astronaut()
    luma = np.rint(color.rgb2yiq(photo)[..., 0] * 255)
    assert (
        segment(photo, 3, method="otsu").region_map == segment(luma, 3, method="otsu").region_map
    ).mean() > 0.999


def test_dice_is_the_f1_score(rng):
    true, decided = rng.integers(0, 4, (2, 500))
    np.testing.assert_allclose(
        dice(confusion_counts(true, decided, 4)), f1_score(true, decided, average=None)
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.zeros((4, 4)), 2), "constant"),
        ((CAMERA, 1), "n_regions"),
        ((CAMERA, 2.5), "n_regions"),
        ((CAMERA[0], 2), "pixels"),
        ((CAMERA, 2, np.ones((3, 3))), "mask must have the image's shape"),
        ((CAMERA, 2, np.zeros(CAMERA.shape)), "mask must keep"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        segment(*arguments)
