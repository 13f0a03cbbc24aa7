"""Covariances, posteriors and densities of channel vectors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.integrate import quad_vec

from chanviz import ChannelBasis
from chanviz.maths.channels.experiments import (
    Source,
    adjacent_sums,
    as_if_counted,
    covers,
    products_of_runs,
    reachable_region,
)
from chanviz.maths.simplex import TRIANGLE

EXACT = {"rtol": 1e-10, "atol": 1e-12}
every_kernel = pytest.mark.parametrize("kernel", ["rect", "linear", "cos2", "bspline", "gauss"])
every_layout = pytest.mark.parametrize("periodic", [False, True])


def integral(function, basis):
    kinks = np.linspace(*basis.domain, 2 * round(basis.length / basis.spacing) + 1)
    return quad_vec(function, *basis.domain, points=kinks[1:-1], epsrel=1e-9)[0]


@pytest.mark.parametrize(
    ("kernel", "overlaps", "variance_ratio", "correlation"),
    [
        ("rect", [1, 0, 0], 1, -1 / 9),
        ("linear", [2 / 3, 1 / 6, 0], 0.6296296296296297, 0.11764705882352941),
        ("cos2", [0.5, 0.23558277859439067, 0.014417221405609327], 4 / 9, 0.3389569464859767),
        ("bspline", [0.55, 0.21666666666666667, 0.008333333333333333], 0.5, 0.25925925925925924),
    ],
)
def test_reference_overlaps_and_covariances(kernel, overlaps, variance_ratio, correlation):
    basis = ChannelBasis(10, kernel, (0, 360), True)
    probs, cov = basis.moments()
    assert_allclose(basis.overlaps[0, :3] / basis.spacing, overlaps, **EXACT)
    assert_allclose(probs, 0.1, **EXACT)
    assert_allclose(
        [cov[0, 0] / 0.09, cov[0, 1] / cov[0, 0]], [variance_ratio, correlation], **EXACT
    )


@every_kernel
def test_moments_under_a_density_match_a_large_sample(kernel):
    basis, law = ChannelBasis(6, kernel), stats.beta(2, 4)
    encoded = basis.encode(law.rvs(200_000, random_state=0))
    probs, cov = basis.moments(lambda x: 7 * law.pdf(x))
    assert_allclose(probs, encoded.mean(axis=0), atol=3e-3)
    assert_allclose(cov, np.cov(encoded.T), atol=1.5e-3)


@every_layout
@pytest.mark.parametrize("alpha", [1e-3, 0.5, 20])
@pytest.mark.parametrize("samples", [[], [0.4] * 5000, np.linspace(0, 0.8, 37) ** 2])
def test_the_rect_posterior_is_the_dirichlet(periodic, alpha, samples):
    basis = ChannelBasis(5, "rect", periodic=periodic)
    posterior, updated = basis.posterior(samples, alpha), basis.accumulate(samples) + alpha
    assert_allclose(posterior.mean, stats.dirichlet.mean(updated), **EXACT)
    assert_allclose(posterior.cov, stats.dirichlet.cov(updated), **EXACT)
    others = (1 - np.eye(5)) @ updated
    assert_allclose(posterior.interval(0.9), stats.beta.interval(0.9, updated, others), **EXACT)
    expected = stats.beta.interval(0.95, updated[:2].sum(), updated[2:].sum())
    assert_allclose(posterior.interval(sums=np.arange(5) < 2), expected, **EXACT)


def test_the_posterior_matches_draws_of_the_dirichlet_process():
    basis, rng = ChannelBasis(6), np.random.default_rng(0)
    samples, grid = rng.beta(2, 2, 40), (np.arange(60) + 0.5) / 60
    weights = rng.dirichlet(np.append(np.ones(40), np.full(60, 6 * 2 / 60)), 40_000)
    draws, posterior = weights @ basis.encode(np.append(samples, grid)), basis.posterior(samples, 2)
    assert_allclose(posterior.mean, draws.mean(axis=0), atol=6e-4)
    assert_allclose(posterior.cov, np.cov(draws.T), atol=3e-5)
    assert_allclose(posterior.interval(), np.quantile(draws, [0.025, 0.975], axis=0), atol=4e-3)
    assert_allclose(posterior.interval(sums=[[1] * 6, [0] * 6]), [[1, 0], [1, 0]])


@every_kernel
@every_layout
@pytest.mark.parametrize(("concentration", "n_samples"), [(0, 200), (0.7, 800)])
def test_95_percent_intervals_cover_93_to_97_percent(kernel, periodic, concentration, n_samples):
    """The hill needs more samples: at 200 its end channels hold too few, and cover about 92.5%."""
    basis, source = (
        ChannelBasis(10, kernel, periodic=periodic),
        Source((1,), (0.5,), (concentration,)),
    )
    probs = integral(lambda x: basis.encode(x) * source.pdf(np.array(x)), basis)
    samples = source.sample((2000, n_samples), np.random.default_rng(3))
    posteriors = basis.posterior_from(products_of_runs(basis, samples))
    assert_allclose(posteriors.products[7], basis.posterior(samples[7]).products, atol=1e-11)
    for span in (1, 2, 5):
        sums = adjacent_sums(basis, span)
        coverage = covers(posteriors, probs, sums, 0.95).mean(axis=0)
        assert 0.93 < coverage.min() <= coverage.max() < 0.97
    low, high = posteriors.interval(0.95, sums[0])
    assert ((low < probs @ sums[0]) & (probs @ sums[0] < high)).mean() == coverage[0]


@pytest.mark.parametrize(("kernel", "expected"), [("linear", 0.986), ("cos2", 0.996)])
def test_counting_soft_coefficients_covers_too_often(kernel, expected):
    basis = ChannelBasis(10, kernel, periodic=True)
    coefficients = basis.encode(np.random.default_rng(0).random((2000, 200))).sum(axis=1)
    hits = covers(as_if_counted(coefficients, 0.5), np.full(10, 0.1), np.eye(10, dtype=bool), 0.95)
    assert hits.mean() == pytest.approx(expected, abs=0.002)


def test_reference_max_entropy_is_von_mises():
    basis, x = ChannelBasis(3, "cos2", (0, 2 * np.pi), True), np.linspace(0, 6, 13)
    multipliers = basis.max_entropy([0.5, 0.25, 0.25], alpha=0)
    assert_allclose(multipliers[0] - multipliers[1], 3.477959762250415, **EXACT)
    density = basis.max_entropy_density([2, 1, 1], x, alpha=0)
    assert_allclose(density, stats.vonmises.pdf(x, 1.1593199207501383), **EXACT)


@every_kernel
@every_layout
@pytest.mark.parametrize("samples", [[3], [2] * 99, np.random.default_rng(0).uniform(2, 4, 99)])
def test_densities_integrate_to_1_and_max_entropy_encodes_back(kernel, periodic, samples):
    basis = ChannelBasis(5, kernel, (2, 6), periodic)
    coefficients = basis.accumulate(samples)
    assert integral(lambda x: basis.density(coefficients, x), basis) == pytest.approx(1)
    multipliers = basis.max_entropy(coefficients, 0.2)
    encoded = integral(lambda x: (k := basis.encode(x)) * np.exp(k @ multipliers), basis)
    assert_allclose(encoded, basis.posterior(samples, 0.2).mean, atol=1e-7)


def test_max_entropy_undoes_the_blur_of_the_linear_density():
    source, basis = Source((0.6, 0.4), (0.3, 0.7), (5, 9)), ChannelBasis(12)
    coefficients = basis.accumulate(source.sample((5000,), np.random.default_rng(0)))
    x = np.linspace(0, 1, 500)
    linear, sharp = basis.density(coefficients, x), basis.max_entropy_density(coefficients, x)
    assert np.abs(sharp - source.pdf(x)).mean() < 0.1 < 0.3 < np.abs(linear - source.pdf(x)).mean()


@pytest.mark.parametrize(
    ("basis", "probs"), [(ChannelBasis(3, periodic=True), [8, 1, 1]), (ChannelBasis(5), [1] * 5)]
)
def test_an_unreachable_vector_has_no_max_entropy_density(basis, probs):
    with pytest.raises(ValueError, match="coefficients must be a channel vector"):
        basis.max_entropy(probs, alpha=0)


def test_single_values_trace_the_inscribed_circle():
    places = ChannelBasis(3, periodic=True).encode(np.linspace(0, 1, 50)) @ TRIANGLE
    assert_allclose(np.linalg.norm(places - TRIANGLE.mean(axis=0), axis=1), np.sqrt(3) / 6)
    shares = [reachable_region(kernel)[1] for kernel in ("cos2", "rect", "linear", "bspline")]
    assert_allclose(shares, [0.6045997880780726, 1, 1, 3 / 4], **EXACT)
