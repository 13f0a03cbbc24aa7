"""The boundaries lesson beyond its first picture: examples, losses, the ladder and learning."""

import numpy as np
import pytest
from scipy import stats
from skimage.measure import points_in_poly
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from chanviz import BayesClassifier
from chanviz.engine.data.datasets import sample
from chanviz.figures.theme import CLASS_COLOURS, LIGHT
from chanviz.lessons.boundaries import relief, textbook
from chanviz.lessons.boundaries.toolbar import EXAMPLES
from chanviz.maths.classifier.fitting import stratified_folds
from chanviz.maths.simplex import TRIANGLE
from tests.lessons.looking import after_gesture, computed, drawn, index_at, places, trace, uploaded

IRIS = sample("iris").content


def numbers(**settings):
    return computed("boundaries", **settings).numbers()


@pytest.mark.parametrize(
    "kind", ["line", "parallel lines", "circle", "ellipse", "hyperbola", "parabola"]
)
def test_each_kind_has_an_example_whose_curve_obeys_its_equation(kind):
    (settings,) = (each for title, each in EXAMPLES.items() if title.lower().endswith(kind))
    result = computed("boundaries", **settings)
    equation = result.numbers()["boundary"]
    x, y = places(result.figures(LIGHT)["plane"], "boundaries").T
    assert (equation["kind"], len(x) > 100) == (kind, True)
    np.testing.assert_allclose(
        equation["xx_xy_yy_x_y_1"] @ [x * x, x * y, y * y, x, y, x**0], 0, atol=1e-6
    )


@pytest.mark.parametrize(
    ("example", "case"),
    [
        ("Duda, Hart and Stork’s parabola", "dhs_ex2_bounds"),
        ("Nearest mean", "2d_nearest_mean_3class"),
        ("Iris sepals, quadratic", "iris_qda_sepal"),
        ("Iris sepals, linear", "iris_lda_sepal"),
    ],
)
def test_the_examples_are_the_textbook_cases(example, case, reference):
    expected = reference[case]["expected"]
    confusion = expected.get("confusion") or expected["confusion_counts"]
    np.testing.assert_allclose(numbers(**EXAMPLES[example])["confusion"], confusion, atol=1e-9)


def test_the_cases_with_more_features():
    rows = textbook.many_feature_cases()
    assert [row[1] for row in rows[:3]] == ["10%, exact", "9%, exact", "1.8%, exact"]
    assert all(row[1].endswith("3 of the 150 flowers") for row in rows[3:])


def test_the_identity_is_the_nearest_mean_whatever_the_priors():
    result = computed("boundaries", covariance="identity", class_priors=(8, 1, 1))
    means = [each.mean for each in result.source.truth.class_conditionals]
    x, y = result.window.pixel_centres(len(result.regions(result.window).decided))
    distances = np.array([np.hypot(x - a, y - b) for a, b in means])
    np.testing.assert_allclose(
        np.choose(result.regions(result.window).decided, distances), distances.min(axis=0), 1e-12
    )
    np.testing.assert_allclose(result.distances, np.linalg.norm(result.probe - means, axis=1))
    assert result.source.achieved.error_rate > result.source.best.error_rate


def test_reject_borders_lie_where_the_best_posterior_is_one_less_the_cost():
    result = computed("boundaries", reject=True, reject_cost=0.2, n_components=2)
    curves = places(result.figures(LIGHT)["plane"], "boundaries")
    assert len(curves) > 500
    np.testing.assert_allclose(result.classifier.predict_proba(curves).max(axis=1), 0.8, atol=0.003)


def test_the_triangle_is_cut_as_the_loss_decides(rng):
    loss = np.array([[0, 1, 2], [1, 0, 1], [4, 3, 0]])
    result = computed("boundaries", view="loss", loss=loss.ravel(), reject=True, reject_cost=0.6)
    figure, posteriors = result.figures(LIGHT)["triangle"], rng.dirichlet([1, 1, 1], 3000)
    expected = np.column_stack([posteriors @ loss, np.full(3000, 0.6)]).argmin(axis=1)
    for decision in range(4):
        inside = points_in_poly(posteriors @ TRIANGLE, places(figure, f"region {decision}"))
        np.testing.assert_array_equal(inside, expected == decision)
    np.testing.assert_allclose(places(figure, "probe")[0], result.posteriors @ TRIANGLE)


def test_a_relief_hides_what_is_behind_it():
    fractions = relief.floor_fractions(0, 400)
    is_ridge = np.abs(fractions[..., 1] - 0.5) < 0.05
    ridge = relief.Samples(fractions, is_ridge.astype(float), is_ridge)
    style = {"names": "AB", "colours": CLASS_COLOURS[:2], "axis_names": "xy"}
    figure = relief.relief_figure("", ridge, LIGHT, top=1, angles=(0, 30), **style)
    summit = 0.05 * np.sin(np.pi / 6) + 0.5 * np.cos(np.pi / 6)
    heights = np.array([-0.27, -0.1, 0.1, summit - 0.02, summit + 0.02])
    assert (index_at(figure["layout"]["images"][0], 0 * heights, heights) // 36).tolist() == [
        2,
        0,
        1,
        1,
        2,
    ]


def test_the_learning_curve_falls_toward_the_bayes_error():
    found = numbers(view="learning", n_train=2000)
    risks = found["learning_curve"][:, 1] - found["bayes_risk"]
    assert (np.diff(risks) < 0).all()
    assert 0 < risks[-1] < 0.002 < 0.01 < risks[0]
    assert 0 < found["risk"] - found["bayes_risk"] < 0.003


def test_the_learned_rules_true_error_matches_a_test_set(rng):
    result = computed("boundaries", view="learning", n_train=20)
    learned, classes = result.source.training.learned, result.source.truth.class_conditionals
    tests = [stats.multivariate_normal(c.mean, c.cov).rvs(50_000, rng) for c in classes]
    counted = np.mean([learned.predict(x) != index for index, x in enumerate(tests)])
    assert result.source.achieved.error_rate == pytest.approx(counted, abs=0.003)


def test_cross_validation_matches_scikit_learn_on_the_same_folds():
    true = np.arange(150) // 50
    folds = PredefinedSplit(stratified_folds(true, 10))
    decided = cross_val_predict(LinearDiscriminantAnalysis(), IRIS.iloc[:, :2], true, cv=folds)
    assert numbers(**EXAMPLES["Iris sepals, linear"])["cross_validated_error"] == pytest.approx(
        np.mean(decided != true)
    )


@pytest.mark.parametrize("covariance", ["full", "shared", "diagonal", "identity"])
def test_a_columns_units_change_no_decision_and_no_ellipse(covariance):
    rescaled = IRIS.assign(
        sepal_length_cm=IRIS["sepal_length_cm"] * 1e6, sepal_width_cm=IRIS["sepal_width_cm"] / 1e5
    )
    one, other = (
        computed(
            "boundaries",
            uploaded(table.to_csv(index=False).encode(), "", "table"),
            covariance=covariance,
        )
        for table in (IRIS, rescaled)
    )
    np.testing.assert_array_equal(one.source.confusion, other.source.confusion)
    ring = places(other.figures(LIGHT)["plane"], "ellipse 0")
    np.testing.assert_allclose(
        other.classifier.class_conditionals[0].mahalanobis(ring), 2, rtol=1e-6
    )


def test_a_table_reports_rejections_and_risk():
    found = numbers(data="iris", reject=True, reject_cost=0.01)
    rejected = found["confusion"][:, 3].sum() / 150
    assert found["training_reject_rate"] == rejected > 0.2
    assert found["training_risk"] == pytest.approx(found["training_error"] + 0.01 * rejected)


def test_a_drag_does_not_rescale_the_plane():
    result = computed("boundaries", **EXAMPLES["Duda, Hart and Stork’s parabola"])
    moved = after_gesture(result, "mean-a", 3, 3)
    assert computed("boundaries", **dict(moved)).window == result.window


def test_long_names_with_a_common_start_stay_distinct():
    table = IRIS.assign(species=np.repeat([f"Treatment group {c}" for c in "ABC"], 50))
    figure = drawn("boundaries", uploaded(table.to_csv(index=False).encode(), "", "table"))[
        "confusion"
    ]
    assert [trace(figure, f"column {k}")["text"][0][-1] for k in range(3)] == list("ABC")


def test_swapped_columns_are_refused():
    fitted = BayesClassifier.fit(IRIS.iloc[:, [0, 1]], IRIS["species"])
    with pytest.raises(ValueError, match="x must have the columns"):
        fitted.predict(IRIS.iloc[:, [1, 0]])


def test_the_slice_of_a_table_is_named_after_its_column():
    figures = drawn("boundaries", view="slice")
    assert figures["slice"]["layout"]["xaxis"]["title"]["text"] == "feature x"
    result = computed("boundaries", "penguins", view="slice")
    assert result.figures(LIGHT)["slice"]["layout"]["xaxis"]["title"]["text"] == "bill_length_mm"


@pytest.mark.parametrize("table", ["penguins", "iris", "wine"])
def test_a_fitted_class_is_named_near_its_rim(table):
    result = computed("boundaries", table)
    figure = result.figures(LIGHT)["plane"]
    for index, gaussian in enumerate(result.classifier.class_conditionals):
        (spot,) = places(figure, f"name {index}")
        assert 1 < gaussian.mahalanobis(spot) < 3.5
