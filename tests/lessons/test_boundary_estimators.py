"""Covariances divided by n - 1 and by n, against NumPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB

import chanviz as cv
from chanviz.maths.classifier.fitting import stratified_folds
from chanviz.paths import ASSETS
from tests.peer_qda import QDA_ESTIMATOR

WINE = pd.read_csv(ASSETS / "tables" / "wine.csv")
LINK = "boundaries?data=wine&x=alcohol&y=malic_acid"


def test_the_page_names_its_estimator_and_offers_the_other():
    scene = cv.open_scene(LINK)
    assert scene.numbers()["n_misclassified"] == 33
    assert "divide by n − 1" in scene.stage.notes[-1]
    other = scene.changed(scene.stage.changes("estimator", []))
    assert other.numbers()["n_misclassified"] == 34
    assert "divide by n (maximum likelihood" in other.stage.notes[-1]


@pytest.mark.parametrize(
    ("covariance", "model"),
    [
        ("full", QuadraticDiscriminantAnalysis()),
        ("shared", LinearDiscriminantAnalysis(solver="lsqr")),
        ("diagonal", GaussianNB(var_smoothing=0)),
    ],
)
def test_maximum_likelihood_matches_scikit_learn_also_when_cross_validated(covariance, model):
    estimator = QDA_ESTIMATOR if covariance == "full" else "ml"
    scene = cv.open_scene(LINK, covariance=covariance, estimator=estimator)
    x, y = scene.view.source.table.rows, scene.view.source.table.true
    expected = model.fit(x, y).predict_proba(x)
    np.testing.assert_allclose(scene.view.classifier.predict_proba(x), expected, atol=1e-9)
    model.set_params(priors=np.bincount(y) / len(y) if covariance != "shared" else None)
    held_out = cross_val_predict(model, x, y, cv=PredefinedSplit(stratified_folds(y, 10)))
    assert scene.numbers()["cross_validated_error"] == pytest.approx((held_out != y).mean())


@pytest.mark.parametrize(("estimator", "ddof"), [("unbiased", 1), ("ml", 0)])
def test_the_learner_uses_the_estimator(estimator, ddof):
    training = cv.open_scene("boundaries?view=learning", estimator=estimator).view.source.training
    for index, fitted in enumerate(training.learned.class_conditionals):
        own = training.rows[training.true == index]
        np.testing.assert_allclose(fitted.cov, np.cov(own.T, ddof=ddof))


def test_each_estimator_has_its_own_learning_curve():
    one, other = (
        cv.open_scene("boundaries?view=learning", estimator=name).numbers()["learning_curve"][:, 1]
        for name in ("unbiased", "ml")
    )
    assert abs(one[0] - other[0]) > 1e-4 > abs(one[-1] - other[-1])


def test_an_unknown_estimator_is_refused():
    with pytest.raises(ValueError, match="estimator must be one of"):
        cv.BayesClassifier.fit(WINE[["alcohol"]], np.arange(len(WINE)) % 2, estimator="n")
