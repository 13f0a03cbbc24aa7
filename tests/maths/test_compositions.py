import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import logsumexp, softmax

from chanviz.maths import compositions
from chanviz.maths.compositions import LogisticNormal, compare_models
from chanviz.maths.constant_sum import constant_sum
from chanviz.maths.dirichlet.distribution import Dirichlet
from chanviz.maths.dirichlet.fitting import fitted_alpha


def trending(rng, n_rows):
    return softmax(rng.normal(size=(n_rows, 1)) * [1, 0, -1] + rng.normal(0, 0.2, (n_rows, 3)), 1)


def share_inside(log_shares, outline):
    """In log ratios, where the regions are convex."""
    ring, points = (logs[:, :2] - logs[:, 2:] for logs in (np.log(outline), log_shares))
    turns = np.array(
        [
            side[0] * (points[:, 1] - start[1]) > side[1] * (points[:, 0] - start[0])
            for start, side in zip(ring, np.diff(ring, axis=0), strict=False)
        ]
    )
    return (turns.all(axis=0) | ~turns.any(axis=0)).mean()


def test_the_centre_is_the_closed_geometric_mean(rng):
    shares = trending(rng, 50)
    means = stats.gmean(shares)
    np.testing.assert_allclose(compositions.geometric_centre(shares), means / means.sum())


def test_replacing_zeros_keeps_the_sum_and_the_other_ratios():
    filled = compositions.without_zeros(np.array([[0, 0.25, 0.75]]), np.array([0.01, 0.1, 0.1]))
    np.testing.assert_allclose(filled, [[0.0065, 0.25 * 0.9935, 0.75 * 0.9935]])


def test_the_logistic_normal_is_a_density_on_the_triangle_as_the_dirichlet_is(rng):
    shares = rng.dirichlet([9, 6, 12], 200)
    model, ratios = LogisticNormal.fit(shares), np.log(shares[:, :2] / shares[:, 2:])
    gaussian = stats.multivariate_normal(*stats.multivariate_normal.fit(ratios))
    expected = gaussian.logpdf(ratios) - np.log(shares.prod(axis=1))
    np.testing.assert_allclose(model.logpdf(shares), expected)
    turned = shares[:, [2, 0, 1]]
    np.testing.assert_allclose(LogisticNormal.fit(turned).logpdf(turned), expected)
    u, v = np.meshgrid(*[nodes := np.linspace(1e-6, 1 - 1e-6, 201)] * 2, indexing="ij")
    grid = np.stack([u, (1 - u) * v, (1 - u) * (1 - v)], axis=-1).reshape(-1, 3)
    for each in (model, Dirichlet([9, 6, 12])):
        density = np.exp(each.logpdf(grid)).reshape(u.shape) * (1 - u)
        assert integrate.simpson(integrate.simpson(density, x=nodes), x=nodes) == pytest.approx(1)


@pytest.mark.parametrize("mass", [0.5, 0.95])
@pytest.mark.parametrize(
    "alpha", [[0.05] * 3, [0.4, 0.7, 2], [1, 1, 1], [0.05, 1e5, 3], [8, 3, 20], [1e5] * 3]
)
def test_a_dirichlets_region_holds_its_mass(alpha, mass, rng):
    logs = stats.loggamma.rvs(alpha, size=(60_000, 3), random_state=rng)
    outline = compositions.dirichlet_region(Dirichlet(alpha), mass)
    held = share_inside(logs - logsumexp(logs, axis=1, keepdims=True), outline)
    assert held == pytest.approx(mass, abs=4 * np.sqrt(mass * (1 - mass) / 60_000))


@pytest.mark.parametrize("mass", [0.5, 0.95])
def test_a_logistic_normals_region_holds_its_mass(mass, rng):
    shares = trending(rng, 60_000)
    held = share_inside(np.log(shares), LogisticNormal.fit(shares).region(mass))
    assert held == pytest.approx(mass, abs=0.006)


def test_the_held_out_scores_are_scipys(rng):
    shares, scores = trending(rng, 43), []
    for fold in np.array_split(np.random.default_rng(0).permutation(43), 5):
        others, logs = np.delete(shares, fold, axis=0), np.log(shares[fold])
        gaussian = stats.multivariate_normal.fit(np.log(others[:, :2] / others[:, 2:]))
        normal = stats.multivariate_normal.logpdf(logs[:, :2] - logs[:, 2:], *gaussian)
        dirichlet = stats.dirichlet.logpdf(shares[fold].T, fitted_alpha(others))
        scores.append([dirichlet, normal - logs.sum(axis=1)])
    (dirichlet, normal), found = np.hstack(scores), compare_models(shares)
    assert found.dirichlet == pytest.approx(dirichlet.mean())
    interval = stats.ttest_rel(normal, dirichlet).confidence_interval()
    assert (found.lead - found.margin, found.lead + found.margin) == pytest.approx(interval)


def test_the_true_model_wins_with_many_rows_and_the_other_seldom_with_few(rng):
    assert compare_models(rng.dirichlet([1, 2, 3], 2000)).better == "Dirichlet"
    assert compare_models(trending(rng, 200)).better == "logistic-normal"
    verdicts = [compare_models(rng.dirichlet([4, 6, 9], 20)).better for _ in range(100)]
    assert verdicts.count("logistic-normal") <= 3


def other_columns(rng, n_rows, n_columns):
    centres, spreads = rng.choice([[2018, 3], [80, 30], [6.5, 0.8], [12, 2]], n_columns).T
    return rng.normal(centres, spreads, (n_rows, n_columns))


@pytest.mark.parametrize("total", [1, 100, 24, 1e6])
@pytest.mark.parametrize(("n_rows", "n_others", "n_parts"), [(6, 4, 3), (60, 8, 5), (900, 150, 4)])
def test_a_constant_sum_is_found_among_other_columns(total, n_rows, n_others, n_parts, rng):
    parts = total * rng.dirichlet([4] * n_parts, n_rows)
    parts[1, 0] *= 10
    parts[6:7, 1] = np.nan
    order = rng.permutation(n_parts + n_others)
    table = np.hstack([parts, other_columns(rng, n_rows, n_others)])[:, order]
    assert constant_sum(table) == np.flatnonzero(order < n_parts).tolist()


def test_neighbours_are_found_with_fewer_rows_than_columns(rng):
    parts = 100 * rng.dirichlet([0.5] * 40, 15)
    table = np.hstack([other_columns(rng, 15, 20), parts.round(2), other_columns(rng, 15, 20)])
    assert constant_sum(table) == list(range(20, 60))


@pytest.mark.parametrize("shape", [(1, 5), (10, 2), (30, 6), (300, 40)])
def test_unrelated_columns_have_no_constant_sum(shape, rng):
    assert constant_sum(other_columns(rng, *shape)) == []
