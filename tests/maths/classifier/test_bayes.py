import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_iris, load_wine
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from chanviz import BayesClassifier, Gaussian
from chanviz.maths.bayes import confusion_counts, most_probable
from chanviz.maths.densities import ellipse

IRIS, SPECIES = load_iris(return_X_y=True)


def classifier_of(case):
    return BayesClassifier(list(map(Gaussian, case["means"], case["covariances"])), case["priors"])


def random_gaussian(rng, size):
    root = rng.normal(size=(size, size))
    return Gaussian(rng.normal(size=size), root @ root.T + 0.1 * np.eye(size))


@pytest.mark.parametrize("size", [1, 2, 9])
def test_densities_and_posteriors_match_scipy(size, rng):
    classes, x = [random_gaussian(rng, size) for _ in range(4)], rng.normal(size=(3, 7000, size))
    priors = [0.1, 0.2, 0.3, 0.4]
    expected = np.stack(
        [stats.multivariate_normal(c.mean, c.cov).logpdf(x) for c in classes], axis=-1
    )
    np.testing.assert_allclose(classes[0].logpdf(x), expected[..., 0])
    joint = np.exp(expected) * priors
    classifier = BayesClassifier(classes, priors)
    np.testing.assert_allclose(
        classifier.predict_proba(x), joint / joint.sum(-1, keepdims=True), atol=1e-12
    )
    np.testing.assert_array_equal(classifier.predict(x), joint.argmax(axis=-1))


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_fit_matches_numpy_and_scikit_learn(load):
    x, labels = load(return_X_y=True)
    ours = BayesClassifier.fit(x, labels)
    np.testing.assert_allclose(ours.class_conditionals[1].cov, np.cov(x[labels == 1].T))
    peer = QuadraticDiscriminantAnalysis().fit(x, labels)
    np.testing.assert_allclose(ours.class_priors, peer.priors_)
    np.testing.assert_array_equal(ours.predict(x), peer.predict(x))


@pytest.mark.parametrize("name", ["iris_lda_4d", "iris_lda_sepal", "iris_qda_4d", "iris_qda_sepal"])
def test_iris_reference_mistakes(name, reference):
    case = reference[name]
    x = IRIS[:, case["columns"]]
    decided = (BayesClassifier.fit(x, SPECIES) if "qda" in name else classifier_of(case)).predict(x)
    assert (np.flatnonzero(decided != SPECIES) + 1).tolist() == case["expected"][
        "misclassified_rows_1based"
    ]
    assert confusion_counts(SPECIES, decided, 3).tolist() == case["expected"]["confusion_counts"]


@pytest.mark.parametrize("name", ["1d_two_thresholds", "1d_unequal_priors"])
def test_reference_thresholds(name, reference):
    expected = reference[name]["expected"]
    around = np.add.outer(expected["thresholds"], [-1e-9, 1e-9])
    decided = classifier_of(reference[name]).predict(around[..., None])
    assert [*decided[:, 0], decided[-1, 1]] == expected["decisions_left_to_right"]


def test_equal_round_classes_give_the_nearest_mean(reference, rng):
    case, x = reference["2d_nearest_mean_3class"], rng.normal(1, 3, (2000, 2))
    nearest = np.linalg.norm(x[:, None] - case["means"], axis=-1).argmin(axis=1)
    np.testing.assert_array_equal(classifier_of(case).predict(x), nearest)


COLLINEAR = np.array([[0, 0], [1, 2], [2, 4], [3, 6], [4, 0], [5, 2], [6, 0], [5, -2]], float)


def test_a_collinear_class_is_regularised_and_named():
    classifier = BayesClassifier.fit(COLLINEAR, list("AAAABBBB"))
    assert "".join(classifier.predict(COLLINEAR)) == "AAAABBBB"
    assert list(classifier.ridges) == ["A"]


@pytest.mark.parametrize(
    ("x", "labels"),
    [(IRIS[:, :2], SPECIES), (COLLINEAR, [0] * 4 + [1] * 4), (IRIS[:, :2] * [1, 0] + 0.1, SPECIES)],
    ids=["iris", "collinear", "constant column"],
)
@pytest.mark.parametrize(("scale", "offset"), [(0.01, 0), ([1e-9, 1e9], 0), (1, [1e6, -273.15])])
def test_units_and_offsets_change_nothing(x, labels, scale, offset):
    other = x * scale + offset
    expected = BayesClassifier.fit(x, labels).predict_proba(x)
    np.testing.assert_allclose(
        BayesClassifier.fit(other, labels).predict_proba(other), expected, atol=1e-6
    )


@pytest.mark.parametrize(
    "names", [[10, 20, 99], ["setosa", "versicolor", "virginica"], [2.5, -1.0, 0.0]]
)
@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical])
def test_labels_come_back_as_given(names, container):
    expected = BayesClassifier.fit(IRIS, SPECIES).predict(IRIS)
    decided = BayesClassifier.fit(
        pd.DataFrame(IRIS), container([names[k] for k in SPECIES])
    ).predict(IRIS)
    assert decided.tolist() == [names[k] for k in expected]


def test_far_points_and_impossible_classes():
    classes = [Gaussian(0, 1), Gaussian(2, 1), Gaussian(50, 1)]
    posteriors = BayesClassifier(classes, [0.5, 0.5, 0]).predict_proba([[1e6], [-1e6], [1]])
    np.testing.assert_array_equal(posteriors, [[0, 1, 0], [1, 0, 0], [0.5, 0.5, 0]])


def test_most_probable_is_argmax_also_on_ties(rng):
    scores = rng.integers(0, 3, (500, 5)).astype(float)
    np.testing.assert_array_equal(most_probable(scores), scores.argmax(axis=1))


def test_ellipses_lie_at_their_mahalanobis_distance(rng):
    gaussian = random_gaussian(rng, 2)
    offsets = ellipse(gaussian.mean, gaussian.cov, 2) - gaussian.mean
    np.testing.assert_allclose(
        np.einsum("ni,ij,nj->n", offsets, np.linalg.inv(gaussian.cov), offsets), 4
    )


PAIR = [Gaussian(0, 1), Gaussian(1, 1)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Gaussian([0, 0], [[1, 1], [1, 1]]), "cov .* singular"),
        (lambda: Gaussian([0, 0], [[1, 0.5], [0, 1]]), "cov must be symmetric"),
        (lambda: Gaussian([0, 0], 1), "cov must be 2 x 2"),
        (lambda: Gaussian(np.inf, 1), "mean"),
        (lambda: BayesClassifier(PAIR[:1]), "class_conditionals"),
        (
            lambda: BayesClassifier([PAIR[0], Gaussian([0, 0], np.eye(2))]),
            "same number of features",
        ),
        (lambda: BayesClassifier(PAIR, [0.5, 0.6]), "class_priors"),
        (lambda: BayesClassifier(PAIR, [1.5, -0.5]), "class_priors"),
        (lambda: BayesClassifier.fit(IRIS, SPECIES).predict([1, 2]), r"shape \[..., 4\]"),
        (lambda: BayesClassifier(PAIR).predict([np.nan]), "x must hold finite"),
        (lambda: BayesClassifier.fit(IRIS, SPECIES[1:]), "labels"),
        (lambda: BayesClassifier.fit(IRIS[:51], SPECIES[:51]), "two or more rows; 1 has one"),
        (lambda: BayesClassifier.fit(IRIS[:50], SPECIES[:50]), "two or more classes"),
        (lambda: BayesClassifier.fit(IRIS[:5], ["a", "a", "b", "b", np.nan]), "missing"),
        (lambda: BayesClassifier.fit(IRIS[:5], [1, 1, 2, 2, np.nan]), "missing"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
