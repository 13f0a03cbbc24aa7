"""Cross-validation, its curves and mixtures on whole tables, against scikit-learn."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from chanviz.engine.data.datasets import Dataset
from chanviz.lessons import LESSONS
from chanviz.maths.classifier.projections import fisher_directions, principal_components
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.maths.classifier.validation import CrossValidation

FOLDS = StratifiedKFold(10, shuffle=True, random_state=0)


def _table(n_rows, n_features):
    rng, true = np.random.default_rng(0), np.arange(n_rows) % 3
    return rng.normal(rng.normal(0, 2, (3, n_features))[true]), true


def _component_errors(rows, true):
    """As one would write it for speed: each fold is standardised and rotated only once."""
    n_wrong = np.zeros(rows.shape[1])
    for train, test in FOLDS.split(rows, true):
        rotation = make_pipeline(StandardScaler(), PCA())
        seen, unseen = rotation.fit_transform(rows[train]), rotation.transform(rows[test])
        for size in range(1, len(n_wrong) + 1):
            model = QuadraticDiscriminantAnalysis().fit(seen[:, :size], true[train])
            n_wrong[size - 1] += np.sum(model.predict(unseen[:, :size]) != true[test])
    return n_wrong / len(rows)


def _validation_jobs(n_rows, n_features):
    rows, true = _table(n_rows, n_features)
    size, rule = f"{n_rows:,} × {n_features}", BayesClassifier.fit(rows, true)
    quadratic = QuadraticDiscriminantAnalysis()
    on_plane = make_pipeline(LinearDiscriminantAnalysis(solver="eigen"), quadratic)
    yield (
        f"Cross-validated posteriors, {size}",
        "scikit-learn `cross_val_predict`, QDA",
        lambda: CrossValidation(rows, true).log_likelihoods(),
        lambda: cross_val_predict(quadratic, rows, true, cv=FOLDS, method="predict_proba"),
    )
    yield (
        f"The same on Fisher's plane, {size}",
        "scikit-learn pipeline, LDA and QDA",
        lambda: CrossValidation(rows, true).log_likelihoods(fisher_directions),
        lambda: cross_val_predict(on_plane, rows, true, cv=FOLDS, method="predict_proba"),
    )
    yield (
        f"Error by number of components, {size}",
        "scikit-learn PCA and QDA in each fold",
        lambda: CrossValidation(rows, true).errors(principal_components, rule),
        lambda: _component_errors(rows, true),
    )


def _mixture_job(n_rows, n_features):
    """The lesson also searches many starts, and its table is new each time, so nothing is kept."""
    rows, lesson = _table(n_rows, n_features)[0], LESSONS["mixtures"]
    table = pd.DataFrame(rows).add_prefix("m")
    params = lesson.params(view="features" if n_features > 2 else "plane")
    peers = [GaussianMixture(size, tol=1e-5, max_iter=150, random_state=0) for size in range(1, 7)]
    return (
        f"Mixtures lesson: a run and BIC for 1 to 6 groups, {n_rows:,} × {n_features}",
        "scikit-learn `GaussianMixture`, one start each, same tolerance",
        lambda: lesson.compute(params, Dataset("own", "own", "table", table), False),
        lambda: [peer.fit(rows).bic(rows) for peer in peers],
    )


def jobs():
    for size in ((180, 13), (100_000, 20)):
        yield from _validation_jobs(*size)
    for size in ((300, 2), (100_000, 2), (20_000, 10)):
        yield _mixture_job(*size)
