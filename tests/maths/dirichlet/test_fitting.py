import mpmath
import numpy as np
import pytest
from scipy import stats

from chanviz.maths.dirichlet.fitting import fitted_alpha


def exact_fit(probs, start):
    with mpmath.workdps(50):
        rows = [[mpmath.mpf(share) for share in row] for row in probs.tolist()]
        logs = [[mpmath.log(share / sum(row)) for share in row] for row in rows]
        means = [sum(column) / len(rows) for column in zip(*logs, strict=True)]

        def slopes(*alpha):
            total = mpmath.digamma(sum(alpha))
            return [mpmath.digamma(a) - total - s for a, s in zip(alpha, means, strict=True)]

        return np.array(mpmath.findroot(slopes, start.tolist()).tolist(), float).ravel()


@pytest.mark.parametrize(
    "alpha",
    [[0.05] * 3, [0.05, 1e5, 3], [0.05, 1e5], [2, 3, 4], [1e5, 1e5, 1e5], [0.3, 1, 40, 7, 900]],
)
@pytest.mark.parametrize("n_rows", [8, 200])
def test_the_fit_is_exact(alpha, n_rows, rng):
    amounts = rng.gamma(alpha, size=(n_rows, len(alpha)))
    probs = amounts / amounts.sum(axis=1, keepdims=True)
    fitted = fitted_alpha(probs)
    np.testing.assert_allclose(fitted, exact_fit(probs, fitted), rtol=1e-11 + 1e-14 * fitted.sum())


@pytest.mark.parametrize("total", [1e-200, 1, 100, 1e6, 1e200])
def test_the_unit_and_the_number_of_blocks_do_not_matter(total, rng):
    probs = rng.dirichlet([0.2, 3, 40], 101)
    many = np.asfortranarray(np.tile(total * probs, (701, 1)))
    np.testing.assert_allclose(fitted_alpha(many), fitted_alpha(probs), rtol=1e-10)


def test_shares_that_were_lost_in_rounding_do_not_bias_the_fit(rng):
    probs = rng.dirichlet([0.05, 0.05, 0.05], 100_000)
    probs[:, 2] = np.maximum(1 - probs[:, 0] - probs[:, 1], 0)
    assert (probs == 0).mean() > 0.02
    np.testing.assert_allclose(fitted_alpha(probs), 0.05, rtol=0.015)


def test_zeros_are_censored_as_in_scipy(rng):
    first = rng.beta(0.3, 2, 2000)
    first[first < 1e-4] = 0
    seen = first[first > 0]
    data = stats.CensoredData(seen, left=[seen.min()] * (len(first) - len(seen)))
    *expected, _, _ = stats.beta.fit(data, 1, 1, loc=0, scale=1, floc=0, fscale=1)
    fitted = fitted_alpha(np.column_stack([first, 1 - first]))
    np.testing.assert_allclose(fitted, expected, rtol=1e-3)


def test_a_bin_that_is_mostly_zero_has_a_small_alpha():
    assert 0 < fitted_alpha([[0.8, 0.2], [0, 1], [0, 1], [0, 1]])[0] < 0.5


@pytest.mark.parametrize(
    ("probs", "message"),
    [
        ([[0.2, 0.8]], "two or more rows"),
        ([0.2, 0.8], "two or more rows"),
        ([[0.1, 0.2, 0.7]] * 1000, "rows that differ"),
        ([[0.2, 0.8], [np.nan, 0.5]], "finite numbers from 0"),
        ([[0.2, 0.8], [np.inf, 0.5]], "finite numbers from 0"),
        ([[0.2, 0.8], [-0.1, 1.1]], "finite numbers from 0"),
        ([[0.2, 0.8], [30, 70]], "sums of 1 and 100"),
        ([[0, 0], [0, 0]], "same sum above 0"),
        ([[0.2, 0, 0.8], [0.5, 0, 0.5]], "above 0 in column 1"),
    ],
)
def test_rows_without_a_fit_are_explained(probs, message):
    with pytest.raises(ValueError, match=message):
        fitted_alpha(probs)
