import numpy as np
import pytest
from numpy.polynomial.polynomial import polyval
from scipy import stats
from scipy.spatial import KDTree
from sklearn.metrics import confusion_matrix

from chanviz.figures.theme import CLASS_COLOURS, LIGHT
from chanviz.files import read_table
from chanviz.paths import ASSETS
from tests.lessons.looking import after_gesture, computed, drawn, picture, places, trace, uploaded

IRIS = read_table(ASSETS / "tables" / "iris.csv")


def upload(table):
    return uploaded(table.to_csv(index=False).encode(), "table.csv", "table")


def test_the_textbook_parabola(reference):
    settings = {"mean_a": (3, 6), "cov_a": (0.5, 0, 2), "mean_b": (3, -2), "cov_b": (2, 0, 2)}
    x, y = places(drawn("boundaries", n_classes=2, **settings)["plane"], "boundaries").T
    parabola = reference["dhs_ex1_boundary"]["expected"]["boundary_x2_poly_in_x1_ascending"]
    assert np.ptp(x) > 8
    np.testing.assert_allclose(y, polyval(x, parabola), atol=1e-8)


@pytest.mark.parametrize("seed", range(8))
def test_the_curves_are_the_borders_of_the_shaded_regions(seed):
    rng, settings = np.random.default_rng(seed), {}
    for letter in "abcdef":
        root = rng.normal(size=(2, 2)) * 10 ** rng.uniform(-1, 0.3)
        settings[f"mean_{letter}"] = rng.uniform(-4, 4, 2)
        settings[f"cov_{letter}"] = (root @ root.T + 0.01 * np.eye(2)).flat[[0, 1, 3]]
    result = computed("boundaries", n_classes=6, class_priors=rng.uniform(0.1, 1, 6), **settings)
    curves = np.vstack(
        [np.vstack([curve, [np.nan] * 2]) for curve in result.regions(result.window).borders]
    )

    on_curves = curves[np.isfinite(curves[:, 0]) & (np.abs(curves) < [6, 5]).all(axis=1)]
    classes = result.classifier.class_conditionals
    scores = np.array([stats.multivariate_normal(c.mean, c.cov).logpdf(on_curves) for c in classes])
    second, best = np.sort(scores.T + np.log(result.classifier.class_priors))[:, -2:].T
    assert np.quantile(best - second, 0.95) < 1e-6  # the rest are where three regions meet

    x, y = result.window.pixel_centres(len(result.regions(result.window).decided))
    rows, columns = np.nonzero(np.diff(result.regions(result.window).decided, axis=1))
    dense = np.linspace(curves[:-1], curves[1:], 60).reshape(-1, 2)
    distances, _ = KDTree(dense[np.isfinite(dense[:, 0])]).query(
        np.column_stack([x[columns], y[rows, 0]])
    )
    assert distances.max() < 0.05


def test_a_class_thinner_than_a_pixel_keeps_its_boundary():
    settings = {"mean_a": (0, 0), "cov_a": (1, 0, 1), "mean_b": (0, 0), "cov_b": (1e-6, 0, 1e-6)}
    ring = places(drawn("boundaries", n_classes=2, **settings)["plane"], "boundaries")
    assert len(ring) > 50
    np.testing.assert_allclose(np.hypot(*ring.T), np.sqrt(2 * np.log(1e6) / (1e6 - 1)), rtol=1e-6)


def test_the_probe_shows_bayes_rule():
    result = computed("boundaries", n_classes=2, class_priors=(1, 3), probe=(0.1, -1))
    likelihoods = [
        stats.multivariate_normal([-2.4, -1], [[1.2, 0.6], [0.6, 1.5]]).pdf([0.1, -1]),
        stats.multivariate_normal([2.2, -1.4], [[1.6, -0.4], [-0.4, 0.7]]).pdf([0.1, -1]),
    ]
    joint, figure = np.multiply(likelihoods, [1, 3]), result.figures(LIGHT)["probe"]
    assert trace(figure, "likelihood")["text"] == [f"{value:.2g}" for value in likelihoods]
    assert trace(figure, "posterior")["text"] == [f"{value:.1%}" for value in joint / joint.sum()]


def test_dragging_an_axis_stretches_and_turns_the_ellipse():
    result = computed("boundaries", mean_a=(1, 1), cov_a=(4, 0, 1))
    assert after_gesture(result, "long-a", 1, 7).cov_a == (1, 0, 9)
    assert after_gesture(result, "short-a", 1, 2).cov_a == (4, 0, 0.25)
    assert after_gesture(result, "long-a", 1, 1).cov_a == (0.01, 0, 1)
    assert after_gesture(result, "class_priors-1", 0.5).class_priors == (
        0.5,
        0.25,
        0.25,
    )


def test_iris_gives_the_reference_confusion(reference):
    result = computed("boundaries", upload(IRIS), x="sepal_length_cm", y="sepal_width_cm")
    expected = reference["iris_qda_sepal"]["expected"]
    figures = result.figures(LIGHT)
    assert trace(figures["confusion"], "counts")["text"] == list(
        map(str, np.ravel(expected["confusion_counts"]))
    )
    assert len(places(figures["plane"], "mistakes")) == expected["errors"]


def test_the_confusion_follows_the_priors():
    result = computed("boundaries", upload(IRIS), class_priors=(1, 1, 20))
    decided = result.classifier.predict(IRIS.iloc[:, :2])
    np.testing.assert_array_equal(
        result.source.confusion, confusion_matrix(np.arange(150) // 50, decided)
    )
    assert result.source.confusion[1, 2] > 40


@pytest.mark.parametrize(
    "table",
    [
        IRIS.assign(**{name: IRIS[name] / 100 for name in IRIS.columns[:4]}),
        IRIS.assign(species=np.repeat([10, 20, 99], 50)),
        IRIS.reset_index(),
    ],
    ids=["metres", "numbered", "with a row counter"],
)
def test_units_and_labels_do_not_change_the_picture(table):
    expected, figure = (drawn("boundaries", upload(each))["plane"] for each in (IRIS, table))
    shading, expected_shading = (
        np.asarray(picture(each["layout"]["images"][0])) for each in (figure, expected)
    )
    assert (shading != expected_shading).mean() < 1e-4
    assert [trace(figure, f"rows {k}")["marker"]["color"] for k in range(3)] == [*CLASS_COLOURS[:3]]


def test_no_strip_of_a_third_class_lies_between_two_others():
    figure = drawn(
        "boundaries", mean_b=(0, -900), mean_a=(-2, 0), mean_c=(2, 0), zoom=(-3, 3, -2, 2)
    )["plane"]
    colours = np.asarray(picture(figure["layout"]["images"][0]).convert("RGBA"))[..., :3]
    assert {"#" + bytes(colour).hex() for colour in np.unique(colours.reshape(-1, 3), axis=0)} == {
        CLASS_COLOURS[0],
        CLASS_COLOURS[2],
    }


def test_a_collinear_class_is_named_with_its_ridge():
    content = b"u,v,kind\n0,0,A\n1,2,A\n2,4,A\n3,6,A\n4,0,B\n5,2,B\n6,0,B\n5,-2,B\n"
    result = computed("boundaries", uploaded(content, "line.csv", "table"))
    assert np.trace(result.source.confusion) == 8
    assert result.stage().notes[1:] == [
        "The rows of A lie on a line, so a ridge of 0.00117 and 0.00467 "
        "was added to its two variances.",
        "Covariances divide by n − 1 (unbiased, as in R).",
    ]


def test_penguins_without_measurements_are_counted():
    numbers = computed("boundaries", "penguins").numbers()
    assert (numbers["n_rows"], numbers["n_rows_left_out"]) == (342, 2)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (IRIS.iloc[:, :4], "to name the classes"),
        (IRIS.iloc[:51], "needs two classes with enough rows.* 2 complete rows: 'versicolor'"),
        (IRIS.iloc[:, 3:], "needs 2 columns of numbers"),
    ],
)
def test_an_unsuitable_table_is_explained(table, message):
    with pytest.raises(ValueError, match=message):
        computed("boundaries", upload(table))
