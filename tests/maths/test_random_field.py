import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.naive_bayes import CategoricalNB

from chanviz.maths.dirichlet.distribution import Dirichlet
from chanviz.maths.random_field import (
    IndependentField,
    drifted_marginals,
    most_probable_regions,
    row_correlations,
    shuffled,
    sorted_within,
)

MARGINALS = np.array([[0.6, 0.3, 0.1], [0.1, 0.4, 0.5]])
SMALL = IndependentField(MARGINALS, [[0, 0, 1], [1, 0, 0]])


def any_field(rng, n_regions=3, n_levels=11, shape=(40, 50)):
    marginals = rng.dirichlet(np.ones(n_levels), n_regions)
    return IndependentField(marginals, rng.integers(0, n_regions, shape))


def test_sums_over_every_image_of_a_small_lattice():
    images = np.reshape(list(itertools.product(range(3), repeat=6)), (-1, 2, 3))
    probs = MARGINALS[SMALL.region_map, images].prod(axis=(1, 2))
    np.testing.assert_allclose([SMALL.log_likelihood(g) for g in images], np.log(probs))
    assert SMALL.entropy() == pytest.approx(stats.entropy(probs))

    def errors(rule):
        return (np.array(rule)[images] != SMALL.region_map).mean(axis=(1, 2))

    least = min(probs @ errors(rule) for rule in itertools.product(range(2), repeat=3))
    sd = np.sqrt(probs @ (errors(SMALL.decisions()) - least) ** 2)
    assert SMALL.predicted_error() == pytest.approx((least, sd))


@pytest.mark.parametrize("n_levels", [1, 2, 11, 16, 256, 300])
def test_quantiles_and_likelihood_match_scipy(rng, n_levels):
    field, uniforms = any_field(rng, n_levels=n_levels), rng.random((40, 50))
    image, expected = field.quantile(uniforms), 0
    for region, marginal in enumerate(field.marginals):
        law, own = stats.rv_discrete(values=(range(n_levels), marginal)), field.region_map == region
        np.testing.assert_array_equal(image[own], law.ppf(uniforms[own]))
        expected += law.logpmf(image[own]).sum()
    assert field.log_likelihood(image) == pytest.approx(expected)


def test_a_large_sample_follows_its_marginals(rng):
    field = any_field(rng, shape=(300, 400))
    image = field.sample(rng)
    counts = field.histograms(image)
    by_numpy = np.histogram2d(field.region_map.ravel(), image.ravel(), [range(4), range(12)])[0]
    np.testing.assert_array_equal(counts, by_numpy)
    expected = field.marginals * field.region_sizes[:, None]
    assert stats.chisquare(counts, expected, axis=1).pvalue.min() > 0.001


def test_a_level_of_probability_zero_is_never_drawn_and_cannot_be_seen():
    field = IndependentField.homogeneous([0, 0.1, 0, 0.2, 0.7, 0], (4,))
    assert field.quantile([0, 0.1000001, 0.5, np.nextafter(1, 0)]).tolist() == [1, 3, 4, 4]
    assert field.log_likelihood([1, 1, 3, 4]) == pytest.approx(np.log(0.1 * 0.1 * 0.2 * 0.7))
    assert field.log_likelihood([1, 1, 2, 4]) == -np.inf


def test_an_inhomogeneous_field_has_a_marginal_at_every_site(rng):
    chances = rng.random((20, 30))
    field = IndependentField.inhomogeneous(np.stack([1 - chances, chances], axis=-1))
    image = field.sample(rng)
    assert field.log_likelihood(image) == pytest.approx(
        stats.bernoulli(chances).logpmf(image).sum()
    )
    assert field.log_likelihood(shuffled(image, 0 * image, rng)) < field.log_likelihood(image) - 50


def test_learning_and_deciding_match_categorical_naive_bayes(rng):
    field = any_field(rng, shape=(9, 9))
    image = field.sample(rng)
    peer = CategoricalNB(alpha=0.5, min_categories=11)
    peer.fit(image.reshape(-1, 1), field.region_map.ravel())
    learnt = IndependentField.fit(image, field.region_map, 11, alpha=0.5)
    np.testing.assert_allclose(learnt.potentials, -peer.feature_log_prob_[0])
    np.testing.assert_array_equal(learnt.decisions(), peer.predict(np.c_[:11]))
    posterior = Dirichlet([0.5] * 11).update(field.histograms(image)[1])
    np.testing.assert_allclose(learnt.marginals[1], posterior.mean)


def test_maximum_likelihood_is_the_histogram_and_flat_for_an_empty_region():
    learnt = IndependentField.fit([0, 0, 1, 2], [0, 0, 0, 2], 3)
    np.testing.assert_allclose(learnt.marginals, [[2 / 3, 1 / 3, 0], [1 / 3] * 3, [0, 0, 1]])


def test_a_level_that_no_region_gives_goes_by_the_priors():
    marginals = np.array([[1.0, 0, 0], [0, 1, 0]])
    assert most_probable_regions(marginals, np.array([0.3, 0.7])).tolist() == [0, 1, 1]


@given(st.integers(0, 999), st.floats(0, 1), st.sampled_from([shuffled, sorted_within]))
def test_rearranging_within_regions_keeps_the_likelihood(seed, share, rearranged):
    field = any_field(np.random.default_rng(seed))
    image = np.asfortranarray(field.sample(seed))
    other = rearranged(image, field.region_map, seed + 1, share)
    assert field.log_likelihood(other) == field.log_likelihood(image)
    assert 0.4 * share - 0.05 < np.mean(other != image) < share + 0.05


def test_every_order_of_a_region_is_equally_likely(rng):
    orders = [shuffled([0, 1, 9, 2], [0, 0, 1, 0], rng) for _ in range(600)]
    found, counts = np.unique(orders, axis=0, return_counts=True)
    assert found[:, 2].tolist() == [9] * 6
    assert stats.chisquare(counts).pvalue > 0.001
    assert sorted_within([5, 1, 9, 2, 0], [0, 0, 1, 0, 1]).tolist() == [1, 2, 0, 5, 9]


def test_drift_moves_a_bell_and_keeps_empty_levels_empty():
    levels = np.arange(60)
    drifted = drifted_marginals(stats.norm(30, 2.5).pdf(levels)[None], np.array([-3, 0, 1.5]))
    np.testing.assert_allclose(drifted[0], stats.norm([[27], [30], [31.5]], 2.5).pdf(levels))
    assert drifted_marginals(np.array([[0, 1.0, 0]]), np.array([6])).tolist() == [[[0, 1, 0]]]


def test_row_correlations_are_pearsons_over_the_pairs_inside(rng):
    image, inside = rng.integers(0, 4, (30, 8)).cumsum(axis=1), rng.random((30, 8)) < 0.8
    found = row_correlations(image, inside, 9)
    for lag in range(1, 8):
        both = inside[:, :-lag] & inside[:, lag:]
        expected = stats.pearsonr(image[:, :-lag][both], image[:, lag:][both]).statistic
        assert found[lag] == pytest.approx(expected)
    assert np.isnan(found[8:]).all()


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("marginals", lambda: IndependentField([[0.5, 0.6]], [0])),
        ("marginals", lambda: IndependentField([[1.5, -0.5]], [0])),
        ("marginals", lambda: IndependentField([0.5, 0.5], [0])),
        ("marginals", lambda: IndependentField.inhomogeneous([0.5, 0.5])),
        ("region_map", lambda: IndependentField(MARGINALS, [0, 2])),
        ("region_map", lambda: IndependentField(MARGINALS, [0.0, 1.0])),
        ("image", lambda: SMALL.log_likelihood([[0, 1, 3], [0, 0, 0]])),
        ("image", lambda: SMALL.histograms([0, 1])),
        ("uniforms", lambda: SMALL.quantile(np.ones((2, 3)))),
        ("alpha", lambda: IndependentField.fit([0], [0], 2, alpha=-1)),
        ("n_levels", lambda: IndependentField.fit([0], [0], 0)),
        ("share", lambda: shuffled([0, 1], [0, 0], share=2)),
    ],
)
def test_bad_input_is_named(name, call):
    with pytest.raises(ValueError, match=f"^{name} must"):
        call()
