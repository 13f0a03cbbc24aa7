import math
import tracemalloc
from functools import cache
from itertools import product

import mpmath
import numpy as np
import pytest
from scipy import stats

from chanviz.maths.channels.basis import ChannelBasis
from chanviz.maths.copula.dependence import log_dependence_factor, margin_surplus
from chanviz.maths.copula.estimates import Copula
from chanviz.maths.copula.uniformization import Uniformization

REFERENCE_TABLE = np.array([[7, 2, 1], [2, 6, 2], [1, 2, 7]])


def closed_form(table):
    def e(counts, alpha):
        gained = sum(mpmath.loggamma(int(n) + alpha) - mpmath.loggamma(alpha) for n in counts)
        prior = alpha * len(counts)
        return gained - mpmath.loggamma(int(sum(counts)) + prior) + mpmath.loggamma(prior)

    n_rows, n_columns = table.shape
    with mpmath.workdps(40):
        return float(e(table.ravel(), 1) - e(table.sum(1), n_columns) - e(table.sum(0), n_rows))


@cache
def n_tables(rows, columns):
    """By enumeration, a row at a time."""
    if len(rows) == 1:
        return 1
    total = 0
    for start in product(*(range(min(rows[0], most) + 1) for most in columns[:-1])):
        if 0 <= (last := rows[0] - sum(start)) <= columns[-1]:
            left = (most - n for most, n in zip(columns, (*start, last), strict=True))
            total += n_tables(rows[1:], tuple(sorted(left)))
    return total


def fixed_margin_factor(table):
    """All tables with these margins equally likely, against the hypergeometric law."""
    rows, columns = (tuple(sorted(table.sum(axis).tolist())) for axis in (1, 0))
    null = stats.random_table(table.sum(1), table.sum(0)).logpmf(table)
    return -null - math.log(n_tables(rows, columns))


def test_the_reference_table_and_its_gap_to_the_exact_factor():
    assert log_dependence_factor(REFERENCE_TABLE) == pytest.approx(3.001354477537628, rel=1e-10)
    assert n_tables((10, 10, 10), (10, 10, 10)) == 2211
    assert fixed_margin_factor(REFERENCE_TABLE) == pytest.approx(2.732723385900337, rel=1e-10)
    assert 0.26 < log_dependence_factor(REFERENCE_TABLE) - 2.732723385900337 < 0.32


@pytest.mark.parametrize(("n_bins", "n_rows"), [(2, 30), (2, 300), (3, 90), (4, 40), (5, 30)])
def test_the_gap_for_even_margins(n_bins, n_rows, rng):
    table = Copula(*rng.normal(size=(2, n_rows))).table(n_bins)
    assert 0.255 < log_dependence_factor(table) - fixed_margin_factor(table) < 0.325


@pytest.mark.parametrize("scale", [1, 1e3, 1e9])
def test_the_factor_is_the_closed_form_to_many_digits(scale, rng):
    table = rng.multinomial(60 * scale, np.full(12, 1 / 12)).reshape(3, 4)
    assert log_dependence_factor(table) == pytest.approx(closed_form(table), rel=1e-9)
    padded = np.insert(np.insert(table, 1, 0, axis=0), 4, 0, axis=1)
    assert log_dependence_factor(padded.T) == pytest.approx(closed_form(table), rel=1e-9)


@pytest.mark.parametrize(
    "table",
    [
        [[998, 1], [1, 0]],
        [[999, 0], [0, 1]],
        [[9801, 99], [99, 1]],
        [[902, 48], [48, 2]],
        [[180, 4, 5], [6, 0, 0], [4, 0, 1]],
        [[470, 20], [490, 20]],
        [[1, 0], [1, 0], [0, 1]],
    ],
)
def test_lopsided_margins_stay_near_the_exact_factor(table):
    table = np.array(table)
    assert abs(log_dependence_factor(table) - fixed_margin_factor(table)) < 1
    assert log_dependence_factor(table) + margin_surplus(table) == pytest.approx(closed_form(table))


def test_one_odd_value_in_each_column_is_no_evidence():
    table = np.array([[99_998, 1], [1, 0]])
    assert math.exp(closed_form(table)) == pytest.approx(100_000 / 24, rel=1e-3)
    assert log_dependence_factor(table) == pytest.approx(0, abs=0.01)


TIED = {
    "bernoulli": lambda rng, n: rng.random(n) < 0.3,
    "rare": lambda rng, n: rng.random(n) < 0.005,
    "mostly zero": lambda rng, n: (rng.random(n) < 0.05) * rng.normal(size=n),
    "poisson": lambda rng, n: rng.poisson(1, n),
}


@pytest.mark.parametrize("column", TIED.values(), ids=TIED)
def test_ties_invent_no_dependence_in_the_factor(column, rng):
    factors = [Copula(column(rng, 400), column(rng, 400)).log_bayes_factor() for _ in range(150)]
    assert np.mean(np.array(factors) > math.log(3)) < 0.05


@pytest.mark.parametrize("column", [*TIED.values(), lambda _, n: np.ones(n)], ids=[*TIED, "flat"])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_ties_invent_no_dependence_in_the_picture(column, is_sorted):
    rng = np.random.default_rng(0)  # the seed that also breaks the ties
    x, y = column(rng, 8000), column(rng, 8000)
    order = np.lexsort([y, x]) if is_sorted else np.arange(8000)
    copula = Copula(x[order], y[order], 0)
    np.testing.assert_array_equal(np.sort(copula.ranks), [np.arange(8000)] * 2)
    assert (np.diff(1.0 * x[order][np.argsort(copula.ranks[0])]) >= 0).all()
    assert abs(np.corrcoef(copula.points.T)[0, 1]) < 0.04
    assert np.abs(copula.histogram_density(4) - 1).max() < 0.15
    assert copula.log_bayes_factor() == Copula(x, y, 5).log_bayes_factor() < math.log(3)


def test_ties_hide_no_dependence_and_a_constant_says_nothing(rng):
    x = rng.random(200) < 0.3
    assert Copula(x, x).log_bayes_factor() > 100
    flat = Copula(np.sort(rng.normal(size=200)), np.full(200, 0.1))
    assert (flat.log_bayes_factor(), flat.pearson, flat.spearman, flat.kendall) == (0, *[None] * 3)


@pytest.mark.parametrize("decimals", [0, 12])
def test_ranks_tables_and_correlations_match_scipy(decimals, rng):
    x, y = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 301).round(decimals).T
    copula, edges = Copula(x, y), np.linspace(0, 1, 6)
    mean_ranks = (stats.rankdata([x, y], axis=1) - 0.5) / 301
    np.testing.assert_array_equal(copula.table(5), np.histogram2d(*mean_ranks, edges)[0])
    assert copula.has_ties == (decimals == 0) != np.allclose(copula.points.T, mean_ranks)
    counts = np.histogram2d(*copula.points.T, edges)[0]
    np.testing.assert_allclose(copula.histogram_density(5), 25 * (counts + 1) / (301 + 25))
    expected = [test(x, y)[0] for test in (stats.pearsonr, stats.spearmanr, stats.kendalltau)]
    assert [copula.pearson, copula.spearman, copula.kendall] == pytest.approx(expected)
    assert Copula(x * 1e300, y * 1e-300).pearson == pytest.approx(expected[0])


@pytest.mark.parametrize("kernel", ["linear", "cos2", "bspline"])
def test_the_channel_copula_has_uniform_margins(kernel, rng):
    x = rng.normal(size=200)
    copula, basis = Copula(x, x + rng.normal(size=200)), ChannelBasis(6, kernel)
    grid = (np.arange(600) + 0.5) / 600
    density = copula.channel_density(basis).pdf(grid[:, None], grid)
    np.testing.assert_allclose([density.mean(0), density.mean(1)], 1, atol=2e-4)
    pooled = copula.channel_density(basis, pooled=True).pdf(grid[:, None], grid)
    np.testing.assert_allclose(pooled, density, rtol=0.005, atol=0.005)


def test_both_densities_approach_the_gaussian_copula(rng):
    law = stats.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]])
    copula, (u, v) = Copula(*law.rvs(200_000, rng).T), np.array([[0.25, 0.75], [0.25, 0.35]])
    scores = stats.norm.ppf([u, v]).T
    truth = law.pdf(scores) / stats.norm.pdf(scores).prod(axis=1)
    np.testing.assert_allclose(copula.channel_density(ChannelBasis(22)).pdf(u, v), truth, rtol=0.04)
    np.testing.assert_allclose(copula.histogram_density(10)[[2, 7], [2, 3]], truth, rtol=0.06)


def test_memory_does_not_grow_with_the_channels(rng):
    x, y = rng.normal(size=(2, 400_000))
    tracemalloc.start()
    Copula(x, y).channel_density(ChannelBasis(40))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * x.nbytes


@pytest.mark.parametrize("progress", [0, 0.4, 1])
def test_places_and_shares_are_inverse(progress, rng):
    x = rng.exponential(size=100)
    copula = Copula(x, x)
    axis, u = Uniformization.of(x, copula.ranks[0]), copula.points[:, 0]
    places = axis.place(x, u, progress)
    np.testing.assert_allclose(axis.place_of_share(u, progress), places)
    inner = (x > x.min()) & (x < x.max())  # the ends also stand for what lies beyond them
    np.testing.assert_allclose(axis.place_of_value(x, progress)[inner], places[inner])
    np.testing.assert_allclose(axis.share_at(places, progress)[inner], u[inner])
    assert axis.value_at(u[7]) == x[7]


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: Copula([1, np.nan], [1, 2]), "x"),
        (lambda: Copula([1, 2], [1, np.inf]), "y"),
        (lambda: Copula([1, 2], [1, 2, 3]), "x and y"),
        (lambda: Copula([1], [1]), "x and y"),
        (lambda: Copula([1, 2], [1, 2]).table(1), "n_bins"),
        (lambda: Copula([1, 2], [1, 2]).channel_density(ChannelBasis(5, domain=(0, 2))), "basis"),
        (lambda: log_dependence_factor([[1.5, 2], [1, 1]]), "table"),
        (lambda: log_dependence_factor([[-1, 2], [1, 1]]), "table"),
        (lambda: log_dependence_factor([1, 2]), "table"),
    ],
)
def test_bad_input_is_named(call, name):
    with pytest.raises(ValueError, match=f"^{name} must"):
        call()
