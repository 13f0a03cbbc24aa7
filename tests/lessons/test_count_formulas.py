"""The formulas of the dirichlet and simplex lessons are true as they are printed."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from chanviz.maths.simplex import TRIANGLE
from tests.engine.test_formulas import printed
from tests.lessons.looking import computed, drawn, places

BINS = st.tuples(st.integers(0, 30) | st.integers(0, 10**9), st.floats(0.001, 1000))


def captioned(view, start):
    (found,) = (each for each in view.formulas() if each.caption.startswith(start))
    return found


@given(st.lists(BINS, min_size=2, max_size=3) | st.lists(BINS, min_size=4, max_size=20))
def test_every_count_plus_its_alpha_is_the_printed_posterior(bins):
    counts, alpha = zip(*bins, strict=True)
    view = computed("dirichlet", counts=counts, alpha=alpha, draft=True)
    main, terms = view.formulas()[:2]
    if len(bins) <= 3:
        rows = [printed(main, n + 1) for n in range(len(bins))]
    else:
        rows = list(zip(printed(terms, 0), printed(terms, 1), printed(main, 1), strict=True))
    assert tuple(row[0] for row in rows) == counts
    assert [float(row[1]) for row in rows] == pytest.approx(alpha, rel=0.0051)
    assert all(count + prior == total for count, prior, total in rows)
    mean = printed(captioned(view, "The posterior mean"), 1)
    assert sum(mean) == 1
    np.testing.assert_allclose(np.array(mean, float), view.numbers()["mean"], atol=0.001)


@pytest.mark.parametrize(("counts", "alpha"), [((12, 30, 8), 1), ((3, 1, 6), 2), ((5, 1, 3), 0.5)])
def test_equation_6_10_integrates_to_1_only_with_alpha_summed_over_the_bins(counts, alpha):
    formula = captioned(computed("dirichlet", counts=counts, alpha=(alpha,)), "Equation 6.10")
    numbers = np.array(printed(formula, 1), float)
    above, below, powers = numbers[0], numbers[1:4], numbers[5::2]  # each P has its index first
    assert above == sum(counts) + 3 * alpha
    factor = special.gamma(above) / special.gamma(below).prod()
    assert float(printed(formula, 2)[0]) == pytest.approx(factor, rel=0.005)

    def density(second, first):
        return factor * (np.array([first, second, max(1 - first - second, 0)]) ** powers).prod()

    mass = integrate.dblquad(density, 0, 1, 0, lambda first: 1 - first, epsabs=1e-6)[0]
    assert mass == pytest.approx(1, abs=1e-5)
    assert mass * special.gamma(sum(counts) + alpha) / special.gamma(above) < 0.2
    # Bayes' rule gives the same density.
    probs = [0.3, 0.5, 0.2]
    joint = stats.multinomial.pmf(counts, sum(counts), probs)
    joint *= stats.dirichlet.pdf(probs, [alpha] * 3)
    evidence = stats.dirichlet_multinomial.pmf(counts, [alpha] * 3, sum(counts))
    assert density(0.5, 0.3) == pytest.approx(joint / evidence)


def test_equation_6_10_has_its_factor_for_many_bins():
    counts = np.arange(20)
    formula = captioned(computed("dirichlet", counts=counts.tolist(), alpha=(0.5,)), "Equation")
    probs = np.full(20, 0.05)
    log_factor = stats.dirichlet.logpdf(probs, counts + 0.5) - (counts - 0.5) @ np.log(probs)
    assert float(printed(formula, 2)[0].ln()) == pytest.approx(log_factor, abs=0.005)


@given(st.lists(st.floats(1e-6, 100), min_size=2, max_size=5), st.integers(1, 1000))
def test_the_simplexs_weights_and_products_agree(probs, n_trials):
    view = computed("simplex", probs=probs, n_trials=n_trials, n_histograms=2, names="a,b,c,d,e")
    wobble, mix, mean, variance, covariance = view.formulas()
    share, rest, size = map(float, printed(wobble, 1))
    assert float(printed(wobble, 2)[0]) == pytest.approx((share * rest / size) ** 0.5, abs=0.00051)
    weights = [each for line in range(1, len(mix.lines)) for each in printed(mix, line)]
    assert sum(weights) == 1
    np.testing.assert_allclose(np.array(weights, float), view.probs, atol=0.001)
    (size, *shares), counts = printed(mean, 1), printed(mean, 2)
    assert sum(shares) == 1 and sum(counts) == size == n_trials
    assert all(abs(size * p - count) < 0.01 for p, count in zip(shares, counts, strict=True))
    for formula in (variance, covariance):
        (result,) = printed(formula, 2)
        assert abs(float(result)) == pytest.approx(float(np.prod(printed(formula, 1))), rel=0.0051)


def test_the_printed_mix_of_the_corners_is_where_p_is_drawn():
    settings = {"probs": (5, 12, 3), "names": "bike,bus,car"}
    weights = np.array(printed(computed("simplex", **settings).formulas()[1], 1), float)
    (place,) = places(drawn("simplex", **settings)["simplex"], "P")
    np.testing.assert_allclose(weights @ TRIANGLE, place)
