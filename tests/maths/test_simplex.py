import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import minimize
from scipy.spatial.distance import pdist

from chanviz.maths import multinomial, simplex

angles = st.floats(-180, 180)


@given(angles, angles)
def test_the_tetrahedron_stays_regular(turn, tilt):
    np.testing.assert_allclose(pdist(simplex.turned_corners(4, turn, tilt, 0)), np.sqrt(8 / 3))


@given(angles, angles, angles)
def test_the_4_simplex_is_projected_without_distortion(turn, tilt, phase):
    corners = simplex.turned_corners(5, turn, tilt, phase)
    np.testing.assert_allclose(corners.T @ corners, 5 / 4 * np.eye(3), atol=1e-12)


def test_barycentric_coordinates_invert_the_picture(rng):
    probs = rng.dirichlet([1, 1, 1], 50)
    np.testing.assert_allclose(
        simplex.barycentric(*(probs @ simplex.TRIANGLE).T), probs, atol=1e-14
    )


@pytest.mark.parametrize("n_bins", [2, 3, 5])
def test_nearest_probs_matches_an_optimiser(n_bins, rng):
    for point in rng.normal(size=(5, n_bins)):
        best = minimize(
            lambda probs, point=point: np.sum((probs - point) ** 2),
            np.full(n_bins, 1 / n_bins),
            bounds=[(0, 1)] * n_bins,
            constraints={"type": "eq", "fun": lambda probs: probs.sum() - 1},
            tol=1e-12,
        )
        np.testing.assert_allclose(simplex.nearest_probs(point), best.x, atol=1e-5)


def test_a_dragged_point_follows_the_hand_in_a_solid():
    corners, probs = simplex.turned_corners(5, 20, 15, 40)[:, :2], np.full(5, 0.2)
    np.testing.assert_allclose(
        simplex.moved_to(probs, corners, np.array([0.1, -0.05])) @ corners, [0.1, -0.05]
    )


@given(st.lists(st.floats(0.001, 1), min_size=2, max_size=20), st.integers(0, 10**9))
def test_nearest_counts_keep_the_total(weights, n_trials):
    probs = np.divide(weights, sum(weights))
    counts = simplex.nearest_counts(probs, n_trials)
    assert counts.sum() == n_trials
    assert np.abs(counts - probs * n_trials).max() < 1


@pytest.mark.parametrize("probs", [[0.3, 0.7], [0.7, 0.2, 0.1], [0.5, 0, 0.25, 0.25]])
def test_lattice_probabilities_and_covariance_match_scipy(probs):
    law, lattice = stats.multinomial(9, probs), simplex.lattice(len(probs), 9)
    assert len(np.unique(lattice, axis=0)) == math.comb(9 + len(probs) - 1, 9)
    np.testing.assert_allclose(
        np.exp(multinomial.logpmf(lattice, np.array(probs))), law.pmf(lattice)
    )
    np.testing.assert_allclose(multinomial.covariance(np.array(probs), 9), law.cov())


def test_drawn_histograms_follow_the_multinomial_law():
    probs = np.array([0.5, 0.2, 0.3])
    histograms = multinomial.histograms_of(multinomial.uniform_trials(1, 4, 50_000), probs)
    distinct, shares = multinomial.tally(histograms)
    assert (
        stats.chisquare(shares * 50_000, stats.multinomial.pmf(distinct, 4, probs) * 50_000).pvalue
        > 0.001
    )


@pytest.mark.parametrize("n_trials", [255, 256, 1000])
def test_a_certain_bin_gets_every_trial(n_trials):
    trials = multinomial.uniform_trials(0, n_trials, 9)
    assert (multinomial.histograms_of(trials, np.array([0.0, 1, 0])) == [0, n_trials, 0]).all()
