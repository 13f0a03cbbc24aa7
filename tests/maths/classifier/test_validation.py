"""Cross-validation, selection and projections against scikit-learn's pipelines."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from chanviz.maths.bayes import bayes_rule
from chanviz.maths.classifier.moments import ClassMoments
from chanviz.maths.classifier.projections import (
    fisher_directions,
    forward_order,
    forward_selection,
    principal_components,
    redundant_columns,
)
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.maths.classifier.validation import CrossValidation
from tests.peer_qda import QDA_ESTIMATOR

X, Y = load_wine(return_X_y=True)
PRIORS = np.bincount(Y) / len(Y)
RULE = BayesClassifier.fit(X, Y)
WINE = CrossValidation(X, Y, "full", QDA_ESTIMATOR)
QDA = QuadraticDiscriminantAnalysis(priors=PRIORS, tol=1e-12)


class ByWilks(TransformerMixin, BaseEstimator):
    """Forward selection by the determinants themselves."""

    def __init__(self, size):
        self.size = size

    def fit(self, x, y):
        within = np.vstack([x[y == k] - x[y == k].mean(axis=0) for k in np.unique(y)])

        def wilks(own):
            w, t = within[:, own], (x - x.mean(axis=0))[:, own]
            return np.linalg.det(w.T @ w) / np.linalg.det(t.T @ t)

        self.order_ = []
        for _ in range(self.size):
            others = set(range(x.shape[1])) - set(self.order_)
            self.order_.append(min(others, key=lambda j: wilks([*self.order_, j])))
        return self

    def transform(self, x):
        return x[:, self.order_]


def peer(*steps, method="predict"):
    folds = PredefinedSplit(WINE.folds)
    return cross_val_predict(make_pipeline(*steps), X, Y, cv=folds, method=method)


def posteriors(validation, reduction=None):
    return bayes_rule(validation.log_likelihoods(reduction) + np.log(PRIORS))[0]


@pytest.mark.parametrize(
    ("covariance", "model"),
    [("full", QDA), ("diagonal", GaussianNB(priors=PRIORS, var_smoothing=0))],
)
def test_held_out_posteriors_are_scikit_learns(covariance, model):
    estimator = QDA_ESTIMATOR if covariance == "full" else "ml"
    found = posteriors(CrossValidation(X, Y, covariance, estimator))
    np.testing.assert_allclose(found, peer(model, method="predict_proba"), rtol=1e-7)


@pytest.mark.parametrize(
    ("reduction", "steps"),
    [
        (fisher_directions, [LinearDiscriminantAnalysis(n_components=2)]),
        (principal_components, [StandardScaler(), PCA(2)]),
    ],
)
def test_a_plane_is_fitted_inside_each_fold(reduction, steps):
    found = posteriors(WINE, lambda moments: reduction(moments).first(2))
    np.testing.assert_allclose(found, peer(*steps, QDA, method="predict_proba"), rtol=1e-7)


def test_both_curves_are_those_of_pipelines():
    columns, components = (WINE.errors(r, RULE) for r in (forward_selection, principal_components))
    for size in (1, 2, 3, 7, 13):
        assert columns[size - 1] == np.mean(peer(ByWilks(size), QDA) != Y)
        assert components[size - 1] == np.mean(peer(StandardScaler(), PCA(size), QDA) != Y)


def test_noise_stays_at_chance_although_selecting_on_all_rows_would_not(rng):
    honest, leaky, true = [], [], np.arange(60) % 2
    for _ in range(8):
        noise = rng.normal(size=(60, 100))
        validation, rule = CrossValidation(noise, true, "shared"), BayesClassifier.fit(noise, true)
        plane = validation.log_likelihoods(fisher_directions).argmax(axis=1)
        curves = [validation.errors(r, rule)[9] for r in (forward_selection, principal_components)]
        honest.append([*curves, np.mean(plane != true)])
        chosen = noise[:, forward_order(validation.moments)[:10]]
        leaky.append(CrossValidation(chosen, true, "shared").errors(forward_selection, rule)[9])
    np.testing.assert_allclose(np.mean(honest, axis=0), 0.5, atol=0.08)
    assert np.mean(leaky) < 0.2


@pytest.mark.parametrize("covariance", ["full", "shared", "diagonal", "standardised"])
def test_singular_classes_get_the_ridge_that_fit_gives_them(covariance, rng):
    true = np.repeat([0, 1, 2], [3, 7, 30])
    rows = rng.normal(true[:, None], size=(40, 6)) * [1e-6, 1, 1e6, 1, 1, 1]
    rows[true == 2, 3], rows[:, 5], rows[10, 3] = 0.1, 0.3, 2
    validation = CrossValidation(rows, true, covariance)
    rule = BayesClassifier.fit(rows, true, covariance, reject_cost=0.3)
    found, n_wrong = validation.log_likelihoods(), np.zeros(6)
    for fold in range(10):
        out = validation.folds == fold
        classes = BayesClassifier.fit(rows[~out], true[~out], covariance).class_conditionals
        np.testing.assert_allclose(found[out].T, [c.logpdf(rows[out]) for c in classes], rtol=1e-6)
        order = forward_order(ClassMoments.of([rows[~out & (true == k)].T for k in range(3)]))
        for size in range(1, 7):
            some = rows[:, order[:size]]
            fitted = BayesClassifier.fit(some[~out], true[~out], covariance, reject_cost=0.3)
            decided = fitted.replace(class_priors=rule.class_priors).decide(some[out])
            n_wrong[size - 1] += np.sum((decided != true[out]) & (decided < 3))
    np.testing.assert_array_equal(validation.errors(forward_selection, rule), n_wrong / 40)


def test_the_projections_and_their_shares_are_scikit_learns():
    fisher, lda = fisher_directions(WINE.moments), LinearDiscriminantAnalysis().fit(X, Y)
    np.testing.assert_allclose(fisher.shares, lda.explained_variance_ratio_)
    scores = [fisher(X), lda.transform(X)]
    np.testing.assert_allclose(*(np.abs(each / each.std(axis=0)) for each in scores), atol=1e-9)
    principal, standard = principal_components(WINE.moments), StandardScaler().fit_transform(X)
    pca = PCA().fit(standard)
    np.testing.assert_allclose(principal.shares, pca.explained_variance_ratio_)
    np.testing.assert_allclose(np.abs(principal(X)), np.abs(pca.transform(standard)), atol=1e-9)


def test_the_second_direction_of_two_classes_does_not_part_them():
    rows, true = X[Y < 2], Y[Y < 2]
    moments = CrossValidation(rows, true).moments
    plane = fisher_directions(moments)
    seen = plane.of_moments(moments)
    assert plane.shares.tolist() == [1, 0]
    np.testing.assert_allclose(seen.means[:, 1], 0, atol=1e-10)
    np.testing.assert_allclose(seen.within / (len(rows) - 2), np.eye(2), atol=1e-10)


def test_redundant_columns(rng):
    a, b, c = rng.normal(size=(3, 20))
    rows = np.column_stack([a, np.full(20, 0.1), b, 1e6 * (a - b) + 5, c, c + 1e-3 * a * b])
    assert redundant_columns(rows).tolist() == [1, 3]
    assert redundant_columns(rows[:4]).tolist() == [1]
