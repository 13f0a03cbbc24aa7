import pickle

import numpy as np
import pytest
import sklearn
from matplotlib.figure import Figure
from scipy import stats
from sklearn.datasets import load_iris, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from chanviz.estimators import GaussianBayes

IRIS = load_iris(as_frame=True)
SEPALS, SPECIES = IRIS.data.iloc[:, :2], IRIS.target_names[IRIS.target]
WINES, GROWERS = load_wine(return_X_y=True)
LOSS = np.array([[0, 1, 1], [1, 0, 1], [6, 6, 0]])
# Before version 1.9, QDA divided by n - 1.
AS_QDA = {"unbiased": True} if tuple(map(int, sklearn.__version__.split(".")[:2])) < (1, 9) else {}


@pytest.mark.filterwarnings("ignore:The covariance is singular", "ignore:Skipping check")
@pytest.mark.parametrize("model", [GaussianBayes(), GaussianBayes("shared", reject_cost=1)])
def test_it_passes_scikit_learns_checks(model):
    check_estimator(model)
    check_dataframe_column_names_consistency("GaussianBayes", model)


@pytest.mark.parametrize(("n_rows", "priors"), [(178, None), (178, [0.1, 0.2, 0.7]), (130, None)])
def test_the_defaults_are_qda(n_rows, priors):
    x, y = WINES[:n_rows], GROWERS[:n_rows]
    ours = GaussianBayes(priors=priors, **AS_QDA).fit(x, y)
    qda = QuadraticDiscriminantAnalysis(priors=priors, store_covariance=True).fit(x, y)
    np.testing.assert_array_equal(ours.predict(WINES), qda.predict(WINES))
    for method in ("predict_proba", "predict_log_proba", "decision_function"):
        found, expected = (getattr(each, method)(x) for each in (ours, qda))
        np.testing.assert_allclose(found, expected, rtol=1e-8, atol=1e-10)
    np.testing.assert_allclose(ours.means_, qda.means_)
    np.testing.assert_allclose(ours.priors_, qda.priors_)
    np.testing.assert_allclose(ours.covariances_, qda.covariance_, atol=1e-10)


@pytest.mark.parametrize(
    ("covariance", "peer"),
    [("shared", LinearDiscriminantAnalysis("lsqr")), ("diagonal", GaussianNB(var_smoothing=0))],
)
def test_other_covariances_are_lda_and_naive_bayes(covariance, peer):
    found = GaussianBayes(covariance).fit(WINES, GROWERS).predict_proba(WINES)
    np.testing.assert_allclose(found, peer.fit(WINES, GROWERS).predict_proba(WINES), atol=1e-8)


def test_unbiased_divides_by_one_less():
    model = GaussianBayes(unbiased=True).fit(SEPALS, SPECIES)
    np.testing.assert_allclose(model.covariances_[0], np.cov(SEPALS[:50].T))


def test_a_singular_covariance_is_mended_with_a_warning():
    doubled = SEPALS.assign(twice=2 * SEPALS.iloc[:, 0])
    with pytest.warns(UserWarning, match="singular.*setosa"):
        assert GaussianBayes().fit(doubled, SPECIES).score(doubled, SPECIES) > 0.75


def test_loss_and_reject_give_the_decision_of_least_risk():
    model = GaussianBayes(loss=LOSS, reject_cost=0.6, **AS_QDA).fit(SEPALS, SPECIES)
    costs = np.c_[LOSS, [0.6] * 3]
    risks = QuadraticDiscriminantAnalysis().fit(SEPALS, SPECIES).predict_proba(SEPALS) @ costs
    decided = risks.argmin(axis=1)
    assert set(decided) == {0, 1, 2, 3}
    np.testing.assert_allclose(model.conditional_risk(SEPALS), risks, atol=1e-10)
    np.testing.assert_allclose(model.decision_function(SEPALS), -risks[:, :3], atol=1e-10)
    assert model.predict(SEPALS).tolist() == [[*model.classes_, "reject"][k] for k in decided]
    assert model.mean_loss(SEPALS, SPECIES) == pytest.approx(costs[IRIS.target, decided].mean())
    with pytest.raises(ValueError, match="y must hold one of"):
        model.mean_loss(SEPALS, IRIS.target)


@pytest.mark.parametrize(
    ("classes", "given", "expected"),
    [
        (np.array(["a", "b"]), None, "reject"),
        (np.array(["a", "reject"], object), "unsure", "unsure"),
        (np.array([0, 1], np.uint8), None, -1),
        (np.array([-1.0, 1.0]), None, -2),
        (np.array([False, True]), None, -1),
        (np.array([0, 1]), 9, 9),
    ],
)
def test_a_rejection_is_a_label_that_metrics_accept(classes, given, expected):
    model = GaussianBayes(reject_cost=0.1, reject_label=given)
    model.fit([[0], [2], [6], [8]], classes.repeat(2))
    assert model.predict([[1], [4], [7]]).tolist() == [classes[0], expected, classes[1]]
    assert model.score([[1], [4]], classes[[0, 0]]) == 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariance": "round"}, "covariance must"),
        ({"priors": [0.5, 0.5]}, "priors must be 3"),
        ({"loss": [[0, 1], [1, 0]]}, "loss must be 3 x 3"),
        ({"reject_cost": -1}, "reject_cost must"),
        ({"reject_cost": 1, "reject_label": "setosa"}, "reject_label must differ"),
        ({"reject_cost": 1, "reject_label": 0}, "reject_label must be text"),
        ({"n_components": 0}, "n_components must"),
        ({"unbiased": "no"}, "unbiased must"),
    ],
)
def test_a_bad_parameter_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        GaussianBayes(**options).fit(SEPALS, SPECIES)


def test_the_models_error_is_exact_where_it_says_so():
    two = GaussianBayes("shared").fit(IRIS.data[50:], SPECIES[50:])
    gap = two.means_[1] - two.means_[0]
    distance = np.sqrt(gap @ np.linalg.solve(two.covariances_[0], gap))
    assert two.performance().error_rate == pytest.approx(stats.norm.sf(distance / 2), abs=1e-6)
    assert two.performance().standard_error == 0
    assert GaussianBayes().fit(IRIS.data, SPECIES).performance(n_draws=2000).standard_error > 0


def test_a_search_finds_that_these_classes_need_mixtures(rng):
    stripes = rng.integers(0, 4, 180)
    x, y = rng.normal(np.c_[8 * stripes, 0 * stripes]), stripes % 2
    pipeline = make_pipeline(StandardScaler(), GaussianBayes())
    search = GridSearchCV(pipeline, {"gaussianbayes__n_components": [1, 2]}, cv=3).fit(x, y)
    assert search.best_params_ == {"gaussianbayes__n_components": 2}
    assert search.best_score_ > 0.99


def test_cross_validation_scores_it_as_qda():
    ours, qda = GaussianBayes(**AS_QDA), QuadraticDiscriminantAnalysis()
    np.testing.assert_array_equal(*(cross_val_score(m, SEPALS, SPECIES) for m in (ours, qda)))


def test_it_pickles_with_all_its_options():
    model = GaussianBayes(loss=LOSS, reject_cost=0.6, n_components=2).fit(SEPALS, SPECIES)
    expected = model.predict(SEPALS)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(SEPALS), expected)
    assert model.classifier_.feature_names == tuple(SEPALS.columns)


@pytest.mark.parametrize("method", ["auto", "predict"])
def test_scikit_learns_display_shows_the_regions_that_the_loss_gives(method):
    model = GaussianBayes(loss=LOSS).fit(SEPALS.to_numpy(), SPECIES)
    shown = DecisionBoundaryDisplay.from_estimator(
        model, SEPALS.to_numpy(), response_method=method, grid_resolution=30, ax=Figure().subplots()
    )
    regions = shown.response.argmax(axis=-1) if shown.response.ndim == 3 else shown.response
    expected = model.classifier_.decide(np.stack([shown.xx0, shown.xx1], axis=-1))
    np.testing.assert_array_equal(regions, expected)
