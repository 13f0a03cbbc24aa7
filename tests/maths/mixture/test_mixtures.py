from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from chanviz import Gaussian, Laplace, Mixture, fit_mixture
from chanviz.maths.mixture.em import em_steps, observations
from chanviz.maths.mixture.model import bic, n_free_parameters
from chanviz.maths.mixture.start import clustered_start

PAIR = Mixture([0.3, 0.7], [Gaussian(-2, 0.25), Laplace(1, 2)])


def test_density_and_moments_match_scipy():
    x = np.linspace(-9, 9, 41)
    joint = np.column_stack([0.3 * stats.norm.pdf(x, -2, 0.5), 0.7 * stats.laplace.pdf(x, 1, 2)])
    np.testing.assert_allclose(PAIR.logpdf(x), np.log(joint.sum(axis=1)))
    np.testing.assert_array_equal(PAIR.logpdf(x[:, None]), PAIR.logpdf(x))
    np.testing.assert_allclose(PAIR.responsibilities(x), joint / joint.sum(axis=1, keepdims=True))
    assert PAIR.logpdf(0.0).shape == ()
    assert PAIR.mean == pytest.approx(0.1)
    assert PAIR.cov.item() == pytest.approx(0.3 * 4.25 + 0.7 * 9 - 0.01)


def test_samples_follow_the_density(rng):
    def cdf(x):
        return 0.3 * stats.norm.cdf(x, -2, 0.5) + 0.7 * stats.laplace.cdf(x, 1, 2)

    assert stats.kstest(PAIR.sample(20_000, rng)[:2000, 0], cdf).pvalue > 0.01


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("n_rows", "n_features"), [(400, 1), (400, 2), (400, 5), (20_000, 2)])
def test_matches_scikit_learn_from_the_same_start(n_rows, n_features):
    x, _ = make_blobs(n_rows, n_features, cluster_std=[1, 2, 3], random_state=1)
    start = Mixture([0.2, 0.3, 0.5], [Gaussian(mean, 9 * np.eye(n_features)) for mean in x[:3]])
    ours = fit_mixture(x, 3, start=start, tolerance=-np.inf, most_steps=15)
    precisions = [np.eye(n_features) / 9] * 3
    first = {"weights_init": start.weights, "means_init": x[:3], "precisions_init": precisions}
    peer = GaussianMixture(3, tol=0, reg_covar=0, max_iter=15, **first).fit(x)
    np.testing.assert_allclose(ours.weights, peer.weights_, rtol=1e-8)
    np.testing.assert_allclose([c.mean for c in ours.components], peer.means_, rtol=1e-8)
    np.testing.assert_allclose([c.cov for c in ours.components], peer.covariances_, rtol=1e-7)
    np.testing.assert_allclose(ours.responsibilities(x), peer.predict_proba(x), atol=1e-8)
    score = bic(ours.logpdf(x).sum(), n_free_parameters(3, n_features), n_rows)
    assert score == pytest.approx(peer.bic(x), rel=1e-10)


def test_the_default_start_is_as_good_as_ten_of_scikit_learns():
    x, species = load_iris(return_X_y=True)
    ours, peer = fit_mixture(x, 3), GaussianMixture(3, n_init=10, random_state=0).fit(x)
    assert ours.logpdf(x).mean() > peer.score(x) - 1e-3
    assert adjusted_rand_score(species, ours.responsibilities(x).argmax(axis=1)) > 0.9


def test_one_laplace_is_scipys_fit(rng):
    x = rng.laplace(3, 2, 501)
    (ours,) = fit_mixture(x, 1, "laplace").components
    assert (ours.loc, ours.scale) == pytest.approx(stats.laplace.fit(x))


def test_zero_centred_laplacians_reach_the_maximum_that_a_general_optimiser_finds(rng):
    x = rng.laplace(0, np.where(rng.random(3000) < 0.7, 1, 8))

    def cost(p):
        narrow, wide = (stats.laplace.pdf(x, 0, scale) for scale in p[1:])
        return -np.log(p[0] * narrow + (1 - p[0]) * wide).sum()

    best = optimize.minimize(cost, [0.5, 1, 5], bounds=[(0.1, 0.9), (0.5, 20), (0.5, 20)]).x
    ours = fit_mixture(x, 2, "laplace", fixed_locations=0, tolerance=1e-13)
    assert ours.means.tolist() == [0, 0]
    assert [ours.weights[0], *(c.scale for c in ours.components)] == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize(
    ("family", "n_features"), [("gaussian", 1), ("laplace", 1), ("gaussian", 2)]
)
def test_weights_count_as_repeats_and_units_do_not_matter(family, n_features, rng):
    x = make_blobs(90, n_features, centers=2, cluster_std=2, random_state=3)[0]
    counts, unit = rng.integers(0, 5, 90), np.array([1e-9, 1e7])[:n_features]
    expected = fit_mixture(x.repeat(counts, axis=0), 2, family)
    scaled = fit_mixture(x * unit, 2, family, sample_weight=counts)
    np.testing.assert_allclose(scaled.weights, expected.weights, rtol=1e-6)
    np.testing.assert_allclose(scaled.means / unit, expected.means, rtol=1e-6)
    np.testing.assert_allclose(scaled.variances / unit**2, expected.variances, rtol=1e-6)


@pytest.mark.parametrize("family", ["gaussian", "laplace"])
def test_repeated_values_do_not_collapse(family):
    levels, counts = [10, 11, 12, 200], [25, 50, 25, 100]
    mixture = fit_mixture(levels, 2, family, sample_weight=counts)
    np.testing.assert_allclose(mixture.means, [11, 200])
    np.testing.assert_allclose(mixture.variances, [0.5, (np.pi if family == "laplace" else 1) / 12])
    with pytest.raises(ValueError, match="n_components must be at most 4"):
        fit_mixture(np.repeat(levels, counts), 5, family)


def test_points_on_a_line_have_a_density(rng):
    x = rng.normal(size=(5000, 1)) * [1, -3]
    assert np.isfinite(fit_mixture(x, 2, most_steps=5, search=False).logpdf(x)).all()


@given(st.integers(0, 999), st.integers(1, 5), st.sampled_from([0, 1, 2, 3]), st.integers(0, 2))
def test_em_never_lowers_the_likelihood_even_on_the_floor(seed, n_components, kind, decimals):
    rng = np.random.default_rng(seed)
    x = (3 * rng.standard_t(3, (40, max(kind, 1)))).round(decimals)
    data, family = observations(x, rng.random(40) ** 8), "gaussian" if kind else "laplace"
    steps = em_steps(data, clustered_start(data, n_components), family, -np.inf, 20)
    assert all(after >= before - 1e-9 for (_, before), (_, after) in pairwise(steps))


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ({"x": []}, "x"),
        ({"x": [1, np.nan]}, "x"),
        ({"x": [4, 4, 4]}, "x"),
        ({"n_components": 0}, "n_components"),
        ({"family": "cauchy"}, "family"),
        ({"x": np.eye(3), "family": "laplace"}, "family"),
        ({"sample_weight": [1, -1, 1]}, "sample_weight"),
        ({"sample_weight": [1, 1]}, "sample_weight"),
        ({"start": PAIR, "n_components": 3}, "start"),
        ({"fixed_locations": [0, 1, 2]}, "fixed_locations"),
        ({"min_variance": 0}, "min_variance"),
        ({"tolerance": np.nan}, "tolerance"),
        ({"most_steps": -1}, "most_steps"),
        ({"search": "no"}, "search"),
    ],
)
def test_bad_input_is_named(arguments, name):
    with pytest.raises(ValueError, match=f"^{name} "):
        fit_mixture(**{"x": [1, 2, 4], "n_components": 2, **arguments})


def test_a_bad_mixture_is_named():
    with pytest.raises(ValueError, match=r"^weights"):
        Mixture([0.5, 0.6], PAIR.components)
    with pytest.raises(ValueError, match=r"^components"):
        Mixture([0.5, 0.5], [Gaussian(0, 1), Gaussian([0, 0], np.eye(2))])


def test_a_small_tight_cluster_keeps_its_own_variance(rng):
    tight, wide = rng.normal(0, 0.01, 20), rng.normal(500, 100, 180)
    start = Mixture([0.5, 0.5], [Gaussian(0, 1), Gaussian(500, 1e4)])
    fitted = fit_mixture(np.concatenate([tight, wide]), 2, start=start)
    np.testing.assert_allclose(fitted.variances, [tight.var(), wide.var()], rtol=1e-3)
