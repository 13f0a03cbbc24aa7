"""`fit_mixture` from several starts, and on rounded values."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn.mixture import GaussianMixture

from chanviz import fit_mixture
from chanviz.maths.mixture.em import em_steps, observations
from chanviz.maths.mixture.grid import as_intervals, grid_steps
from chanviz.maths.mixture.model import bic, n_free_parameters
from chanviz.maths.mixture.search import climbed
from chanviz.maths.mixture.start import clustered_start


def parallel(rng, sizes, n_features=2):
    """Long clusters 7.5 sd apart, turned at random, with a random unit for each feature."""
    groups = [rng.normal(size=(size, n_features)) for size in sizes]
    for index, group in enumerate(groups):
        group[:, 0] += 7.5 * index
        group[:, 1:] *= 15
    turn = stats.ortho_group.rvs(n_features, random_state=rng)
    units = 10 ** rng.uniform(-1, 1, n_features)
    return [group @ turn * units for group in groups]


def concentric(rng, sizes, n_features=2):
    return [rng.normal(3, 6**index, (size, n_features)) for index, size in enumerate(sizes)]


@pytest.mark.parametrize(
    ("layout", "sizes", "n_features"),
    [
        (parallel, [150, 150], 2),
        (parallel, [200, 40, 80], 2),
        (parallel, [200, 200], 4),
        (parallel, [3000, 1000, 2000], 2),
        (concentric, [60, 240], 1),
        (concentric, [150, 150, 150], 2),
    ],
)
def test_the_default_fit_is_as_good_as_scikit_learns_from_the_true_clusters(
    layout, sizes, n_features
):
    for seed in range(4):
        groups = layout(np.random.default_rng(seed), sizes, n_features)
        x = np.vstack(groups)
        truth = {
            "weights_init": np.divide(sizes, len(x)),
            "means_init": [group.mean(axis=0) for group in groups],
            "precisions_init": [np.linalg.inv(np.atleast_2d(np.cov(g.T))) for g in groups],
        }
        peer = GaussianMixture(len(sizes), tol=1e-6, init_params="random", **truth).fit(x)
        assert fit_mixture(x, len(sizes)).logpdf(x).mean() == pytest.approx(peer.score(x), abs=2e-3)


@pytest.mark.parametrize("most_steps", [100, 500])
def test_only_the_keyword_turns_the_search_off(most_steps, rng):
    x = np.r_[rng.normal(0, 1, 500), rng.normal(30, 0.3, 10), rng.normal(35, 0.3, 10)]
    searched = fit_mixture(x, 3, most_steps=most_steps)
    one_run = fit_mixture(x, 3, most_steps=most_steps, search=False)
    assert searched.logpdf(x).mean() > one_run.logpdf(x).mean() + 0.02


def test_a_far_outlier_gets_a_component_of_its_own(rng):
    x = np.r_[rng.normal(0, 1, 100), rng.normal(8, 1, 100), 1000]
    np.testing.assert_allclose(fit_mixture(x, 3).means, [0, 8, 1000], atol=0.3)


@pytest.mark.parametrize(
    ("make", "step"),
    [
        (lambda z: z, 0),
        (lambda z: np.maximum(z, 42), 0),
        (lambda z: z.repeat(2), 0),
        (lambda z: np.where(z > 41, 255, 0), 0),
        (lambda z: np.where(z > 41, 42, 41), 1),
        (lambda z: z.round() * 0.254, 0.254),
        (lambda z: np.r_[z.round(), [41.037] * 8, z[:10]], 1),
    ],
)
def test_the_step_of_the_grid(make, step, rng):
    x = make(rng.normal(41, 1.5, 300))
    assert grid_steps(x[:, None], np.ones(len(x))) == pytest.approx([step])


@pytest.mark.parametrize(("family", "law"), [("gaussian", stats.norm), ("laplace", stats.laplace)])
def test_em_maximises_scipys_likelihood_of_the_intervals(family, law, rng):
    x = law.rvs(41.4, 1.6, 500, random_state=rng).round()

    def cost(p):
        return -np.log(law.cdf(x + 0.5, *p) - law.cdf(x - 0.5, *p)).mean()

    best = optimize.minimize(cost, [41, 1], method="Nelder-Mead")
    rows, counts = x[:, None], np.ones(len(x))
    start = clustered_start(observations(rows, counts), 1)
    fit = climbed(as_intervals(rows, counts, np.ones(1), family), start, family, 1e-9, 200)
    assert fit.log_likelihood == pytest.approx(-best.fun, abs=2e-3)
    assert fit.estimate.covs.item() == pytest.approx(law.var(*best.x), rel=0.01)


@pytest.mark.parametrize(
    ("family", "n_features"), [("laplace", 1), ("gaussian", 1), ("gaussian", 2)]
)
def test_em_on_intervals_climbs_but_never_above_the_observed_shares(family, n_features, rng):
    rows, counts = rng.normal(3, 1, (400, n_features)).round().clip(1, 5), np.ones(400)
    data = as_intervals(rows, counts, grid_steps(rows, counts), family)
    start = clustered_start(observations(rows, counts), 5)
    scores = [score for _, score in em_steps(data, start, family, -np.inf, 60)]
    assert all(after >= before - 1e-12 for before, after in pairwise(scores))
    entropy = stats.entropy(np.unique(rows, axis=0, return_counts=True)[1])
    assert -entropy - 0.1 < scores[-1] < -entropy + 0.01


def test_spare_components_make_no_spikes_on_rounded_values(rng):
    x = rng.normal(41, 1.5, 200).round()
    bics = [
        bic(fit_mixture(x, size).logpdf(x).sum(), n_free_parameters(size, 1), len(x))
        for size in range(1, 7)
    ]
    assert np.argmin(bics) == 0


def test_as_many_components_as_levels_sit_on_the_levels():
    mixture = fit_mixture([0, 128, 256], 3, sample_weight=[500, 200, 300])
    np.testing.assert_allclose(mixture.means, [0, 128, 256], atol=1)
