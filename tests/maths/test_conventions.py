"""What the library's objects have in common: shapes, randomness and reprs."""

import numpy as np
import pytest
from scipy import stats

import chanviz as cv

GAUSSIAN, LAPLACE = cv.Gaussian(1, 4), cv.Laplace(0, 2)
MIXTURE = cv.Mixture([0.3, 0.7], [GAUSSIAN, LAPLACE])
RULE = cv.BayesClassifier([GAUSSIAN, LAPLACE, MIXTURE], reject_cost=0.6)
WIDE = cv.BayesClassifier([cv.Gaussian(mean, np.eye(30)) for mean in np.eye(30)])
TIED = np.arange(40) // 10


@pytest.mark.parametrize(
    "method",
    [
        *(each.logpdf for each in (GAUSSIAN, LAPLACE, MIXTURE)),
        GAUSSIAN.mahalanobis,
        MIXTURE.log_joint,
        MIXTURE.responsibilities,
        RULE.log_joint,
        RULE.predict_proba,
        RULE.conditional_risk,
        RULE.decide,
        RULE.predict,
    ],
)
@pytest.mark.parametrize("shape", [(), (0,), (1,), (3,), (2, 3)])
def test_on_one_feature_plain_values_are_points(method, shape, rng):
    values = rng.normal(size=shape)
    columns = method(np.reshape(values, (-1, 1)))
    np.testing.assert_array_equal(
        method(np.asarray(values).tolist()), columns.reshape(shape + columns.shape[1:]), strict=True
    )


def test_cdf_takes_a_list_and_needs_one_feature():
    expected = 0.3 * stats.norm(1, 2).cdf([0, 3]) + 0.7 * stats.laplace(0, 2).cdf([0, 3])
    np.testing.assert_allclose(MIXTURE.cdf([0, 3]), expected)
    with pytest.raises(ValueError, match="one feature"):
        WIDE.class_conditionals[0].cdf([0, 3])


def test_a_classifier_is_fitted_to_plain_values():
    rule = cv.BayesClassifier.fit([1, 3, 10, 14], list("aabb"))
    assert [each.cov.item() for each in rule.class_conditionals] == [2, 8]


def test_a_class_named_reject_is_not_mistaken_for_a_rejection():
    with pytest.raises(ValueError, match='must not include "reject"'):
        RULE.replace(labels=["accept", "reject", "rework"]).predict(0)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: cv.Dirichlet([1, 2]).sample(5, rng),
        lambda rng: GAUSSIAN.sample(5, rng),
        lambda rng: MIXTURE.sample(5, rng),
        lambda rng: cv.Copula(TIED, TIED, rng).points,
        lambda rng: cv.IndependentField.homogeneous([0.5, 0.5], (40,)).sample(rng),
        lambda rng: cv.shuffled(np.arange(40), TIED, rng),
        lambda rng: WIDE.performance(n_draws=5, rng=rng).confusion,
    ],
)
def test_rng_is_a_seed_a_generator_or_a_random_state(draw):
    np.testing.assert_array_equal(draw(3), draw(np.random.default_rng(3)))
    state = np.random.RandomState(3)
    first = draw(state)
    np.testing.assert_array_equal(first, draw(np.random.RandomState(3)))
    assert not np.array_equal(first, draw(state))
    with pytest.raises(ValueError, match="rng must be"):
        draw("seed")


@pytest.mark.parametrize(
    ("subject", "most_lines"),
    [
        (cv.Dirichlet(np.arange(1, 5000) / 7), 1),
        (WIDE.class_conditionals[0], 1),
        (WIDE.performance(n_draws=5), 1),
        (cv.Copula(np.arange(9), np.zeros(9)), 1),
        (cv.Copula(TIED, TIED).channel_density(cv.ChannelBasis(9)), 1),
        (cv.ChannelBasis(50).posterior([0.3]), 1),
        (cv.IndependentField.inhomogeneous(np.full((30, 30, 4), 0.25)), 1),
        (cv.Mixture([0.5, 0.5], [MIXTURE, GAUSSIAN]), 4),
        (RULE, 5),
        (WIDE.replace(loss=np.ones((30, 30))), 11),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_repr_is_a_line_or_a_small_table(subject, most_lines):
    lines = repr(subject).splitlines()
    assert type(subject).__name__ in lines[0]
    assert len(lines) <= most_lines and max(map(len, lines)) <= 120
