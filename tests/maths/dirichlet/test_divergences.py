"""Divergences, the Bayes factor and empirical Bayes, against mpmath, SciPy and quadrature."""

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from chanviz import Dirichlet
from chanviz.maths.dirichlet import divergences
from chanviz.maths.dirichlet.divergences import plug_in_kl
from chanviz.maths.dirichlet.evidence import empirical_alpha, verdict
from chanviz.maths.simplex import lattice
from tests.maths.dirichlet.test_dirichlet import exact, log_beta, mean_logs

alphas = st.lists(st.floats(0.001, 1e9), min_size=3, max_size=3).map(Dirichlet)


def true_renyi(a, b, order):
    q = mp.mpf(order)
    blend = [q * x + (1 - q) * y for x, y in zip(a, b, strict=True)]
    if min(blend) <= 0:
        return mp.inf
    return (log_beta(blend) - q * log_beta(a) - (1 - q) * log_beta(b)) / (q - 1)


@pytest.mark.parametrize(
    ("size", "tolerance"), [(3, 1e-11), (1e3, 1e-11), (1e9, 1e-9), (1e12, 1e-8), (1e15, 1e-6)]
)
@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_mpmath(size, tolerance, seed):
    rng = np.random.default_rng(seed)
    n_bins, alpha = rng.choice([2, 3, 7, 20]), 10 ** rng.uniform(-3, 3)
    sources = rng.dirichlet(np.full(n_bins, rng.choice([0.2, 3])), 2)
    counts_a = rng.multinomial(int(size), sources[0])
    counts_b = rng.multinomial(int(size * rng.choice([0.4, 1])), sources[int(seed % 3 == 0)])
    prior = Dirichlet([alpha] * n_bins)
    first, second = prior.update(counts_a), prior.update(counts_b)
    a, b, a0 = exact(first.alpha), exact(second.alpha), exact(prior.alpha)

    def near(truth):
        return pytest.approx(float(truth), tolerance, tolerance)

    gaps = np.subtract(a, b), np.subtract(mean_logs(a), mean_logs(b))
    assert first.symmetrised_kl(second) == near(mp.fdot(*gaps))
    for order in (0.05, 0.5, 0.9, 1.5, 4):
        assert first.renyi_divergence(second, order) == near(true_renyi(a, b, order))
    overlap = mp.exp(-true_renyi(a, b, 0.5) / 2)
    assert first.bhattacharyya_coefficient(second) == near(overlap)
    assert first.hellinger_distance(second) ** 2 == near(1 - overlap)
    a, b = np.add(a0, exact(counts_a)), np.add(a0, exact(counts_b))
    factor = log_beta(a + b - a0) + log_beta(a0) - log_beta(a) - log_beta(b)
    assert prior.log_bayes_factor(counts_a, counts_b) == near(factor)


@pytest.mark.parametrize("step", [1e-15, 1e-12, 1e-9, 9e-6, 2e-5, 1e-3])
@pytest.mark.parametrize(("a", "b"), [([4, 2, 7], [3, 5, 2]), ([5e8, 3e8], [5.0002e8, 3e8])])
def test_renyi_passes_smoothly_through_kl(a, b, step):
    first, second = Dirichlet(a), Dirichlet(b)
    assert first.renyi_divergence(second, 1) == first.kl_divergence(second)
    for order in (1 - step, 1 + step):
        truth = float(true_renyi(exact(a), exact(b), order))
        assert first.renyi_divergence(second, order) == pytest.approx(truth, 1e-6)


def test_the_closed_forms_are_the_integrals():
    p, q = stats.beta(4, 2.5).pdf, stats.beta(3, 5).pdf
    first, second = Dirichlet([4, 2.5]), Dirichlet([3, 5])
    squared = integrate.quad(lambda x: (p(x) ** 0.5 - q(x) ** 0.5) ** 2 / 2, 0, 1)[0]
    assert first.hellinger_distance(second) == pytest.approx(squared**0.5)
    power = integrate.quad(lambda x: p(x) ** 1.3 * q(x) ** -0.3, 0, 1)[0]
    assert first.renyi_divergence(second, 1.3) == pytest.approx(np.log(power) / 0.3)
    assert first.renyi_divergence(second, 2) == np.inf


@given(alphas, alphas)
def test_divergences_are_ordered_and_vanish_between_equals(first, second):
    values = [first.renyi_divergence(second, order) for order in (0.1, 0.5, 1, 2)]
    assert (np.multiply(values[:-1], 1 - 1e-9) <= np.add(values[1:], 1e-9)).all()
    assert first.hellinger_distance(second) == second.hellinger_distance(first) <= 1
    assert first.renyi_divergence(first, 0.3) == first.symmetrised_kl(first) == 0


def test_batches_broadcast(rng):
    a, b = rng.uniform(0.1, 9, (4, 1, 3)), rng.uniform(0.1, 9, (5, 3))
    singly = [[Dirichlet(x).renyi_divergence(Dirichlet(y), 1.4) for y in b] for x in a[:, 0]]
    assert np.isinf(singly).any()
    np.testing.assert_allclose(divergences.renyi(a, b, 1.4), singly)
    np.testing.assert_allclose(plug_in_kl(a, b), stats.entropy(a, b, axis=-1))


def test_plug_in_kl_is_infinite_one_way_at_an_empty_bin():
    assert plug_in_kl([1, 1], [4, 0]) == np.inf
    assert plug_in_kl([4, 0], [1, 1]) == pytest.approx(np.log(2))


def test_the_bayes_factor_is_a_ratio_of_scipys_probabilities():
    alpha, a, b = np.array([0.5, 2, 1]), np.array([3, 0, 6]), lattice(3, 7)
    law = stats.dirichlet_multinomial
    expected = law.logpmf(b, alpha + a, 7) - law.logpmf(b, alpha, 7)
    np.testing.assert_allclose(Dirichlet(alpha).log_bayes_factor(a, b), expected, atol=1e-12)
    assert Dirichlet(alpha).log_bayes_factor(a, [0, 0, 0]) == 0


@pytest.mark.parametrize(
    ("factor", "words"),
    [
        (2.9, "too little evidence to tell"),
        (1 / 2.9, "too little evidence to tell"),
        (3.1, "moderate evidence for one source"),
        (1 / 21, "strong evidence for two sources"),
        (151, "very strong evidence for one source"),
    ],
)
def test_verdicts(factor, words):
    assert verdict(np.log(factor)) == words


@pytest.mark.parametrize(
    "counts",
    [
        [[10**9, 1, 0]],
        [[5e8, 3e8, 2e8]],
        [[500_020_000, 499_980_000]],
        [[10**15, 3 * 10**14, 7]],
        [[12, 1, 0, 5], [3, 3, 9, 0]],
        [[10**4] * 3, [100, 0, 0]],  # the evidence also rises toward infinity, to a lower limit
    ],
)
def test_empirical_alpha_is_mpmaths_peak(counts):
    def evidence(log_alpha):
        prior = [mp.exp(log_alpha)] * len(counts[0])
        return sum(log_beta(np.add(prior, exact(row))) - log_beta(prior) for row in counts)

    found = mp.log(empirical_alpha(counts).alpha)
    assert evidence(found) > max(evidence(found - 1e-7), evidence(found + 1e-7))
    assert evidence(found) >= max(evidence(other) for other in range(-20, 60, 2))


@pytest.mark.parametrize(("n_bins", "n_trials"), [(2, 16), (2, 2), (3, 12), (4, 6)])
def test_an_optimum_exists_exactly_when_chi_squared_exceeds_its_mean(n_bins, n_trials):
    for counts in lattice(n_bins, n_trials):
        is_uneven = n_bins * (counts @ counts) - n_trials**2 > (n_bins - 1) * n_trials
        expected = "one bin" if counts.max() == n_trials else "finite" if is_uneven else "even"
        best = empirical_alpha(counts)
        assert best.case == expected
        assert (best.alpha is None) == bool(best.reason) == (expected != "finite")


def test_no_optimum_at_the_extremes():
    assert empirical_alpha([0, 0]).case == empirical_alpha([[0, 1], [1, 0]]).case == "too few"
    assert empirical_alpha([[9, 0], [0, 4]]).case == "one bin"
    assert empirical_alpha([10**9] * 20).case == "even"
    assert empirical_alpha([500_015_000, 499_985_000]).case == "even"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plug_in_kl([0, 0], [1, 2]), "counts_a must hold an observation"),
        (lambda: plug_in_kl([1, 2], [1, -2]), "counts_b must be 0 or more"),
        (lambda: plug_in_kl([1, 2], [1, 2, 3]), "same bins"),
        (lambda: plug_in_kl(3, [1, 2]), "counts_a must have two or more bins"),
        (lambda: Dirichlet([1, 1]).log_bayes_factor([1, 2, 3], [1, 2, 3]), "counts_a"),
        (lambda: Dirichlet([1, 1]).log_bayes_factor([1, 2], [1, np.nan]), "counts_b"),
        (lambda: Dirichlet([1, 1]).renyi_divergence(Dirichlet([1, 2]), 0), "order"),
        (lambda: Dirichlet([1, 1]).renyi_divergence(Dirichlet([1, 2]), "2"), "order"),
        (lambda: Dirichlet([1, 1]).hellinger_distance([1, 2]), "other"),
        (lambda: empirical_alpha([1.5, 2]), "whole numbers"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
