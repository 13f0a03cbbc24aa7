import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import log_softmax

from chanviz import Dirichlet
from chanviz.maths.dirichlet.credible import LogitChart
from chanviz.maths.dirichlet.evidence import empirical_alpha
from chanviz.maths.simplex import lattice

mp.mp.dps = 60


def prior_of(case):
    return Dirichlet([case["alpha"]] * len(case["c"]))


def kl(a, b):
    return Dirichlet(a).kl_divergence(Dirichlet(b))


def log_bayes_factor(case):
    return prior_of(case).log_bayes_factor(case["c"], case["c2"])


def between(method, *arguments):
    return lambda case: method(Dirichlet(case["a"]), Dirichlet(case["b"]), *arguments)


REFERENCE_FORMULAS = {
    "logpdf": lambda case: Dirichlet(case["a"]).logpdf(case["P"]),
    "kl_ba": lambda case: kl(case["b"], case["a"]),
    "kl_symmetrised": between(Dirichlet.symmetrised_kl),
    "renyi_half": between(Dirichlet.renyi_divergence, 0.5),
    "renyi_1.5": between(Dirichlet.renyi_divergence, 1.5),
    "bhattacharyya_coefficient": between(Dirichlet.bhattacharyya_coefficient),
    "hellinger": between(Dirichlet.hellinger_distance),
    "empirical_bayes_alpha": lambda case: empirical_alpha(case["c"]).alpha,
    "log_predictive": lambda case: prior_of(case).update(case["c"]).log_evidence(case["c_new"]),
    **dict.fromkeys(
        ["entropy", "entropy_1e9", "entropy_sparse"], lambda case: Dirichlet(case["a"]).entropy()
    ),
    **dict.fromkeys(["kl_ab", "kl_1e9", "kl_1e9_one_count"], lambda case: kl(case["a"], case["b"])),
    **dict.fromkeys(
        ["log_evidence_alpha1", "log_evidence_alpha_half", "log_evidence_1e9"],
        lambda case: prior_of(case).log_evidence(case["c"]),
    ),
    **dict.fromkeys(["log_bf_same", "log_bf_same_1e9"], log_bayes_factor),
}


@pytest.mark.parametrize("name", REFERENCE_FORMULAS)
def test_reference_values(name, reference):
    case = reference[name]
    assert REFERENCE_FORMULAS[name](case["input"]) == pytest.approx(case["value"], 1e-10, 1e-12)


def exact(values):
    return [mp.mpf(float(value)) for value in values]


def log_beta(alpha):
    return sum(map(mp.loggamma, alpha)) - mp.loggamma(sum(alpha))


def mean_logs(alpha):
    return [mp.digamma(each) - mp.digamma(sum(alpha)) for each in alpha]


@pytest.mark.parametrize("seed", range(120))
def test_agrees_with_mpmath_from_a_thousandth_to_a_billion(seed):
    rng = np.random.default_rng(seed)
    n_bins = rng.choice([2, 3, 3, 7, 20])
    prior = Dirichlet(10 ** rng.uniform(-3, 3, n_bins))
    shares = rng.dirichlet(np.full(n_bins, rng.choice([0.1, 3])))
    counts = rng.multinomial(int(10 ** rng.uniform(0, 9)) if seed % 3 else 10**9, shares)
    posterior = prior.update(counts)
    neighbour = Dirichlet(posterior.alpha + rng.integers(0, 3, n_bins))
    a0, c, a = exact(prior.alpha), exact(counts), exact(posterior.alpha)

    def agrees(value, truth):
        return abs(value - truth) <= 1e-9 * max(1, abs(truth))

    for probs in (rng.dirichlet(posterior.alpha + 1), rng.dirichlet(np.ones(n_bins))):
        p = exact(probs)
        truth = mp.fdot([x - 1 for x in a], [mp.log(x / sum(p)) for x in p]) - log_beta(a)
        assert agrees(posterior.logpdf(probs), truth)
    assert agrees(posterior.entropy(), log_beta(a) - mp.fdot([x - 1 for x in a], mean_logs(a)))
    for one, other in ((posterior, prior), (prior, posterior), (posterior, neighbour)):
        x, y = exact(one.alpha), exact(other.alpha)
        truth = log_beta(y) - log_beta(x) + mp.fdot(np.subtract(x, y), mean_logs(x))
        assert agrees(one.kl_divergence(other), truth)
    orderings = mp.loggamma(sum(c) + 1) - sum(mp.loggamma(x + 1) for x in c)
    assert agrees(prior.log_evidence(counts), orderings + log_beta(np.add(a0, c)) - log_beta(a0))


def test_density_on_an_edge():
    assert np.exp(Dirichlet([1, 2, 2]).logpdf([0, 0.5, 0.5])) == pytest.approx(6)
    assert Dirichlet([2, 2, 2]).logpdf([0, 0.5, 0.5]) == -np.inf
    assert np.isnan(Dirichlet([0.5, 2, 2]).logpdf([0, 0, 1]))


def test_infinite_and_finite_density_in_one_call():
    densities = np.exp(Dirichlet([0.5] * 3).logpdf([[0, 0.3, 0.7], [1 / 3] * 3]))
    assert densities.tolist() == [np.inf, pytest.approx(0.8269933431)]


def test_sharp_posterior():
    sharp = Dirichlet([2000, 5000, 1500])
    assert np.exp(sharp.logpdf(sharp.mode())) == pytest.approx(8656.52298, abs=1e-5)
    assert sharp.logpdf([0.2, 0.6, 0.2]) == pytest.approx(-29.19654049, abs=1e-8)


@pytest.mark.parametrize("batch", [(), (1,), (0,), (4, 5), (40_000,)])
def test_batches_keep_their_shape_and_match_scipy(batch, rng):
    probs = rng.dirichlet([1, 1, 1], batch)
    values = Dirichlet([4, 0.5, 7]).logpdf(probs)
    assert values.shape == batch
    if values.size:
        expected = stats.dirichlet.logpdf(probs.reshape(-1, 3).T, [4, 0.5, 7])
        np.testing.assert_allclose(values.ravel(), expected, atol=1e-11)


def test_moments_intervals_and_predictions_match_scipy():
    alpha = np.array([4, 0.5, 7, 2])
    belief, others = Dirichlet(alpha), alpha.sum() - alpha
    np.testing.assert_allclose(belief.cov, stats.dirichlet.cov(alpha))
    np.testing.assert_allclose(belief.interval(0.8), stats.beta.interval(0.8, alpha, others))
    np.testing.assert_allclose(belief.mass_near_ends(0.2)[1], stats.beta.sf(0.8, alpha, others))
    expected = stats.betabinom.pmf(np.arange(13), 12, alpha[:, None], others[:, None])
    np.testing.assert_allclose(belief.predictive_pmf(12), expected)


def test_quantile_far_below_the_smallest_float():
    log_quantile = Dirichlet([0.001, 3]).log_quantile(0.02)[0]
    assert log_quantile < -3000
    assert float(mp.betainc(0.001, 3, 0, mp.exp(log_quantile), regularized=True)) == pytest.approx(
        0.02
    )


@given(st.lists(st.floats(0.001, 1e4), min_size=2, max_size=4), st.integers(0, 9))
def test_evidence_sums_to_one_over_all_histograms(alpha, n_trials):
    evidence = np.exp(Dirichlet(alpha).log_evidence(lattice(len(alpha), n_trials)))
    assert evidence.sum() == pytest.approx(1, abs=1e-10)


@pytest.mark.parametrize("alpha", [[4, 2, 7], [0.001] * 3, [0.001, 0.002, 0.2], [1e9, 1, 0.5]])
def test_samples_lie_on_the_simplex_with_the_right_mean(alpha, rng):
    belief = Dirichlet(alpha)
    draws = belief.sample(20_000, rng)
    np.testing.assert_allclose(draws.sum(axis=1), 1)
    assert (
        np.abs(draws.mean(axis=0) - belief.mean) < 5 * np.sqrt(np.diag(belief.cov) / 20_000)
    ).all()


def test_credible_levels_against_known_values(reference):
    def level(alpha):
        return np.exp(LogitChart(Dirichlet(alpha)).levels([0.95])[0])

    assert level([2, 2, 2]) == pytest.approx(reference["hpd95_level_222"]["value"], rel=1e-3)
    # Dir(2, 1, 1) has density 6 P_1 with P_1 ~ Beta(2, 2), whichever bin comes first.
    for alpha in ([2, 1, 1], [1, 2, 1], [1, 1, 2]):
        assert level(alpha) == pytest.approx(6 * stats.beta.ppf(0.05, 2, 2), rel=1e-3)


@pytest.mark.parametrize(
    "alpha", [[4, 2, 7], [0.001] * 3, [0.5] * 3, [5e8, 3e8, 2e8], [1e9, 0.001, 0.5], [1, 1, 0.2]]
)
def test_credible_regions_hold_their_mass(alpha, rng):
    belief, shape = Dirichlet(alpha), (100_000, 3)
    log_gammas = (
        np.log(rng.standard_gamma(belief.alpha + 1, shape)) - rng.exponential(size=shape) / alpha
    )
    log_density = belief.logpdf_from_logs(log_softmax(log_gammas, axis=1))
    inside = log_density[:, None] >= LogitChart(belief).levels([0.5, 0.8, 0.95])
    np.testing.assert_allclose(inside.mean(axis=0), [0.5, 0.8, 0.95], atol=0.006)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Dirichlet([1]), "alpha"),
        (lambda: Dirichlet([1, 0]), "alpha"),
        (lambda: Dirichlet([1, np.nan]), "alpha"),
        (lambda: Dirichlet("ab"), "alpha"),
        (lambda: Dirichlet([1, 1]).update([1, -1]), "counts must be 0 or more"),
        (lambda: Dirichlet([1, 1]).update([1, 1, 1]), "counts"),
        (lambda: Dirichlet([1, 1]).logpdf([0.5, 0.6]), "probs"),
        (lambda: Dirichlet([1, 1]).logpdf([-0.5, 1.5]), "probs"),
        (lambda: Dirichlet([1, 1]).logpdf([np.nan, 1]), "probs"),
        (lambda: Dirichlet([1, 1]).kl_divergence(Dirichlet([1, 1, 1])), "other"),
        (lambda: Dirichlet([1, 1]).sample(-1), "n must"),
        (lambda: Dirichlet([1, 1]).interval(95), "mass"),
        (lambda: Dirichlet([1, 1]).mode(), "flat"),
        (lambda: Dirichlet([0.5, 3]).mode(), "unbounded"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_alpha_is_a_private_copy():
    alpha = np.array([1.0, 2.0])
    belief = Dirichlet(alpha)
    alpha[0] = 9
    assert belief.alpha[0] == 1
    assert not belief.alpha.flags.writeable


@pytest.mark.parametrize("rare", [999, 1000, 1001])
def test_the_interval_of_a_rare_bin_is_that_of_its_gamma_limit(rare):
    low, high = Dirichlet([rare, 1e9]).interval(0.95)
    expected = stats.gamma(rare).ppf([0.025, 0.975]) / 1e9
    np.testing.assert_allclose([[low[0], high[0]], [1 - high[1], 1 - low[1]]], [expected] * 2, 1e-5)
