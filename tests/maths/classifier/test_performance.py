import json
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, optimize, stats
from sklearn.datasets import load_iris, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestCentroid

from chanviz import BayesClassifier, Gaussian, Laplace, Mixture
from chanviz.maths.classifier.boundary import Conic

CASES = json.loads((Path(__file__).parents[2] / "reference" / "bayes.json").read_text())


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name]["kind"] == "gaussian"])
def test_textbook_cases(name):
    case, expected = CASES[name], CASES[name]["expected"]
    classes = list(map(Gaussian, case["means"], case["covariances"]))
    classifier = BayesClassifier(classes, case["priors"], case["loss"], case["reject_cost"])
    found = classifier.performance()
    np.testing.assert_allclose(found.confusion, expected["confusion"], atol=1e-9, rtol=0)
    assert (found.error_rate, found.risk) == pytest.approx(
        (expected["error"], expected["risk"]), abs=1e-9
    )
    for key in {"reject_rate", "error_given_accepted"} & set(expected):
        assert getattr(found, key) == pytest.approx(expected[key], abs=1e-9)
    if "thresholds" in expected:
        thresholds, decisions = classifier.thresholds()
        np.testing.assert_allclose(thresholds, expected["thresholds"], atol=1e-9, rtol=0)
        assert [[0, 1, "reject"][d] for d in decisions] == expected["decisions_left_to_right"]
    if "chernoff_s" in expected:
        bounds = classifier.error_bounds()
        assert bounds.chernoff_s == pytest.approx(expected["chernoff_s"], abs=1e-6)
        assert (
            bounds.bhattacharyya_distance,
            bounds.bhattacharyya,
            bounds.chernoff,
        ) == pytest.approx(
            [
                expected[key]
                for key in ("bhattacharyya_distance", "bhattacharyya_bound", "chernoff_bound")
            ],
            abs=1e-9,
        )


def random_costs(rng, size):
    loss = rng.uniform(0.2, 3, (size, size)) * (1 - np.eye(size)) if rng.random() < 0.7 else None
    return (
        rng.dirichlet(np.full(size, 3)),
        loss,
        rng.uniform(0.05, 0.5) if rng.random() < 0.6 else None,
    )


def random_problem(seed, size=4, n_features=2):
    """Every third has a class a hundred times narrower, and every fifth a needle."""
    rng, classes = np.random.default_rng(seed), []
    for index in range(size):
        spreads = rng.uniform(0.5, 1.6, n_features)
        spreads[:] /= 100 if index == 0 and seed % 3 == 0 else 1
        spreads[0] /= 100 if index == 1 and seed % 5 == 0 else 1
        root = stats.ortho_group.rvs(n_features, random_state=rng) * spreads
        classes.append(Gaussian(rng.normal(0, 1.3, n_features), root @ root.T))
    return BayesClassifier(classes, *random_costs(rng, size))


def transformed(classifier, matrix, shift):
    classes = [
        Gaussian(matrix @ c.mean + shift, matrix @ c.cov @ matrix.T)
        for c in classifier.class_conditionals
    ]
    return classifier.replace(class_conditionals=classes)


def confusion_along(scan, laws, log_densities, classifier):
    """An oracle for rules that depend on one variable: a dense scan, then bisection."""

    def decided(at):
        log_joint = log_densities(np.atleast_1d(at)[:, None]) + np.log(classifier.class_priors)
        return (
            np.exp(log_joint - log_joint.max(axis=1, keepdims=True)) @ classifier.decision_loss
        ).argmin(axis=1)

    decisions = decided(scan)
    changes = np.flatnonzero(np.diff(decisions))
    cuts = [
        optimize.bisect(
            lambda at, n=n: (decided(at)[0] == decisions[n]) - 0.5, scan[n], scan[n + 1], xtol=1e-14
        )
        for n in changes
    ]
    masses = np.array([np.diff(law.cdf([-np.inf, *cuts, np.inf])) for law in laws])
    return masses @ np.eye(classifier.decision_loss.shape[1])[decisions[np.append(changes, -1)]]


@pytest.mark.parametrize("seed", range(12))
def test_concentric_classes_against_their_radial_law(seed):
    rng = np.random.default_rng(seed)
    sds = np.array([0.01 if seed % 2 else 0.4, 1, 1.7, 3]) * rng.uniform(0.8, 1.2, 4)
    classifier = BayesClassifier(
        [Gaussian([0, 0], sd**2 * np.eye(2)) for sd in sds], *random_costs(rng, 4)
    )
    laws = [stats.rayleigh(scale=sd) for sd in sds]
    expected = confusion_along(
        np.geomspace(1e-6, 40, 200_000),
        laws,
        lambda r: -((r / sds) ** 2) / 2 - 2 * np.log(sds),
        classifier,
    )
    sheared = transformed(classifier, rng.normal(size=(2, 2)) * [[1e-3], [1e4]], [5, -1e5])
    np.testing.assert_allclose(sheared.performance().confusion, expected, atol=1e-7, rtol=0)


@pytest.mark.parametrize("seed", range(12))
def test_classes_that_differ_in_one_feature_against_a_scan(seed):
    rng = np.random.default_rng(seed)
    means, sds = rng.normal(0, 1.5, 4), rng.uniform(0.5, 2, 4) * [0.01 if seed % 2 else 1, 1, 1, 1]
    on_line = BayesClassifier(list(map(Gaussian, means, sds**2)), *random_costs(rng, 4))
    laws = list(map(stats.norm, means, sds))
    expected = confusion_along(
        np.linspace(-20, 20, 400_001), laws, stats.norm(means, sds).logpdf, on_line
    )
    np.testing.assert_allclose(on_line.performance().confusion, expected, atol=1e-10, rtol=0)
    classes = [
        Gaussian([mean, 0], np.diag([sd**2, 1])) for mean, sd in zip(means, sds, strict=True)
    ]
    in_plane = transformed(on_line.replace(class_conditionals=classes), rng.normal(size=(2, 2)), 0)
    np.testing.assert_allclose(in_plane.performance().confusion, expected, atol=1e-7, rtol=0)


@pytest.mark.parametrize("seed", range(15))
def test_any_problem_is_independent_of_the_slicing_and_agrees_with_simulation(seed):
    classifier, rng = random_problem(seed), np.random.default_rng(seed)
    confusion = classifier.performance().confusion
    other_way = transformed(classifier, rng.normal(size=(2, 2)), rng.normal(size=2)).performance()
    np.testing.assert_allclose(other_way.confusion, confusion, atol=2e-7, rtol=0)
    np.testing.assert_allclose(
        classifier.performance(draft=True).confusion, confusion, atol=1e-3, rtol=0
    )
    for row, density in zip(confusion, classifier.class_conditionals, strict=True):
        decided = classifier.decide(rng.multivariate_normal(density.mean, density.cov, 40_000))
        np.testing.assert_allclose(
            np.bincount(decided, minlength=len(row)) / 40_000, row, atol=0.0125
        )


@pytest.mark.parametrize("seed", range(15))
def test_two_classes_by_inversion_equal_two_classes_by_slices(seed):
    classifier = random_problem(seed, size=2)
    sliced = classifier.performance(transformed(classifier, np.eye(2), 0))
    np.testing.assert_allclose(
        classifier.performance().confusion, sliced.confusion, atol=1e-7, rtol=0
    )


@pytest.mark.parametrize("n_features", [3, 40])
@pytest.mark.parametrize("variance", [1e-4, 1.01, 4])
def test_two_classes_in_many_dimensions_against_the_noncentral_chi_square(n_features, variance):
    shift = np.full(n_features, 1.5 / np.sqrt(n_features))
    classes = [
        Gaussian(0 * shift, np.eye(n_features)),
        Gaussian(shift, variance * np.eye(n_features)),
    ]
    # The first class wins inside a sphere if it is the narrower, and outside it otherwise.
    centre = shift / (1 - variance)
    squared_radius = centre @ centre + (
        shift @ shift + variance * n_features * np.log(variance)
    ) / (variance - 1)
    inside = [
        stats.ncx2.cdf(squared_radius / spread, n_features, np.sum((mean - centre) ** 2) / spread)
        for mean, spread in ((0 * shift, 1), (shift, variance))
    ]
    confusion = BayesClassifier(classes).performance().confusion
    np.testing.assert_allclose(confusion[:, int(variance < 1)], inside, atol=1e-9, rtol=0)


@pytest.mark.parametrize("radius", [0, 0.004, 0.05])
def test_a_class_that_is_never_or_barely_chosen(radius):
    """At the centre the narrow class's density is four times the wide one's."""
    odds = np.exp(1.5 * radius**2) / 4 if radius else 0.2
    classes = [
        Gaussian([0, 0], np.eye(2) / 4),
        Gaussian([0, 0], np.eye(2)),
        Gaussian([60, 9], np.eye(2)),
    ]
    confusion = (
        BayesClassifier(classes, np.array([odds, 1, 1]) / (2 + odds)).performance().confusion
    )
    np.testing.assert_allclose(
        confusion[:2, 0], -np.expm1(-(radius**2) * np.array([2, 0.5])), atol=1e-8
    )


def test_a_tiny_region_away_from_every_mean_is_found():
    narrow, wide = Gaussian([0.83, 0.31], np.eye(2) / 2), Gaussian([0, 0], np.eye(2))
    summit = 2 * narrow.mean
    odds = np.exp(wide.logpdf(summit) - narrow.logpdf(summit) + 0.01**2 / 2)
    classifier = BayesClassifier(
        [narrow, wide, Gaussian([60, 9], np.eye(2))], np.array([odds, 1, 1]) / (2 + odds)
    )
    assert classifier.performance().confusion[1, 0] == pytest.approx(
        stats.ncx2.cdf(1e-4, 2, summit @ summit), abs=1e-8
    )


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("n_features", [1, 2])
def test_identical_and_impossible_classes(size, n_features):
    classes = [Gaussian(np.zeros(n_features), np.eye(n_features)) for _ in range(size)]
    assert BayesClassifier(classes).performance().error_rate == pytest.approx(1 - 1 / size)
    classes[0] = Gaussian(np.ones(n_features), np.eye(n_features))
    assert BayesClassifier(classes, np.eye(size)[1]).performance().error_rate == pytest.approx(
        0, abs=1e-12
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("covariance", ["shared", "diagonal", "identity"])
def test_no_other_rule_has_less_risk(seed, covariance):
    best = random_problem(seed)
    assert best.assuming(covariance).performance(best).risk > best.performance().risk


def test_laplacian_and_mixture_classes_against_quadrature():
    two_humps = Mixture([0.3, 0.7], [Gaussian(-2, 0.5), Gaussian(2.5, 1)])
    classifier = BayesClassifier([Laplace(0, 0.8), two_humps], [0.4, 0.6])

    def lesser(x):
        humps = 0.3 * stats.norm.pdf(x, -2, np.sqrt(0.5)) + 0.7 * stats.norm.pdf(x, 2.5)
        return np.minimum(0.4 * stats.laplace.pdf(x, 0, 0.8), 0.6 * humps)

    x = np.linspace(-15, 15, 600_001)
    assert classifier.performance().error_rate == pytest.approx(
        integrate.trapezoid(lesser(x), x), abs=1e-8
    )


def test_mixture_classes_in_the_plane_the_exclusive_or():
    corner = lambda x, y: Gaussian([x, y], np.eye(2))  # noqa: E731
    classes = [Mixture([0.5, 0.5], [corner(1, side), corner(-1, -side)]) for side in (1, -1)]
    slip = stats.norm.sf(1)
    assert BayesClassifier(classes).performance().error_rate == pytest.approx(
        2 * slip * (1 - slip), abs=1e-7
    )


def test_elsewhere_a_simulation_states_its_standard_error():
    classifier = BayesClassifier([Gaussian([2 * k, 0, 0], np.eye(3)) for k in range(3)])
    runs = [classifier.performance(n_draws=2000, rng=seed) for seed in range(150)]
    errors = [run.error_rate for run in runs]
    assert np.mean(errors) == pytest.approx(4 / 3 * stats.norm.sf(1), abs=0.002)
    assert np.std(errors) == pytest.approx(runs[0].standard_error, rel=0.2)


@pytest.mark.parametrize(
    ("means", "options", "decision"),
    [
        ((0, 60), {"reject_cost": 0}, 2),
        ((0, 2), {"loss": [[0, 0], [1, 0]]}, 1),
    ],
)
def test_underflow_invents_no_threshold(means, options, decision):
    classifier = BayesClassifier([Gaussian(mean, 1) for mean in means], **options)
    thresholds, decisions = classifier.thresholds()
    assert (len(thresholds), decisions.tolist()) == (0, [decision])
    assert (classifier.decide([[-900], [0], [60]]) == decision).all()


def test_an_exact_tie_invents_no_threshold():
    twins = BayesClassifier([Gaussian(0, 1), Gaussian(0, 1)], [0.8, 0.2], reject_cost=0.2)
    assert len(twins.thresholds()[0]) == 0


def test_a_far_second_threshold_is_reported():
    thresholds, decisions = BayesClassifier([Gaussian(0, 1), Gaussian(2, 1.02)]).thresholds()
    expected = np.roots([1 - 1 / 1.02, 4 / 1.02, -4 / 1.02 - np.log(1.02)])
    np.testing.assert_allclose(thresholds, np.sort(expected))
    assert decisions.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("labels", "rejected"), [(None, -1), (["a", "b"], "reject"), ([-1, 1], "reject")]
)
def test_predict_with_loss_and_reject(labels, rejected):
    classes = [Gaussian(0, 1), Gaussian(2, 1)]
    first, second = labels or [0, 1]
    hesitant = BayesClassifier(classes, reject_cost=0.2, labels=labels)
    assert hesitant.predict([[0.3], [0.31], [1.7]]).tolist() == [first, rejected, second]
    wary = BayesClassifier(classes, loss=[[0, 1], [5, 0]], labels=labels)
    assert wary.predict([[0.19], [0.2]]).tolist() == [first, second]
    np.testing.assert_allclose(wary.conditional_risk(1), [2.5, 0.5])


@pytest.mark.parametrize("load", [load_iris, load_wine])
@pytest.mark.parametrize(
    ("covariance", "peer"),
    [
        ("shared", LinearDiscriminantAnalysis),
        ("diagonal", GaussianNB),
        ("identity", NearestCentroid),
    ],
)
def test_the_ladder_matches_scikit_learn(load, covariance, peer):
    x, labels = load(return_X_y=True)
    np.testing.assert_array_equal(
        BayesClassifier.fit(x, labels, covariance).predict(x), peer().fit(x, labels).predict(x)
    )


@pytest.mark.parametrize(
    "options",
    [
        {"covariance": "shared"},
        {"covariance": "diagonal"},
        {"covariance": "standardised"},
        {"n_components": 2},
    ],
)
def test_units_change_no_decision(options):
    x, labels = load_wine(return_X_y=True)
    x, other = x[:, :2], x[:, :2] * [1e-4, 1e3] + [7, -1e4]
    expected = BayesClassifier.fit(x, labels, **options).predict(x)
    np.testing.assert_array_equal(
        BayesClassifier.fit(other, labels, **options).predict(other), expected
    )


@pytest.mark.parametrize(
    ("mean", "variances", "log_odds", "kind"),
    [
        ([2, 1], [1, 1], 0, "line"),
        ([1, 0], [4, 1], 0, "parallel lines"),
        ([1, 1], [4, 4], 0, "circle"),
        ([1, 1], [4, 2], 0, "ellipse"),
        ([0, 3], [4, 1], 0, "parabola"),
        ([1, 0], [4, 0.5], 0, "hyperbola"),
        ([0, 0], [4, 0.25], 0, "crossing lines"),
        ([0, 0], [4, 4], -9, "none"),
        ([0, 0], [1, 1], 1, "none"),
    ],
)
def test_the_kind_and_equation_of_a_boundary(mean, variances, log_odds, kind, rng):
    turn = 3 * stats.ortho_group.rvs(2, random_state=rng)
    one, other = (
        Gaussian(turn @ m + 5, (turn * v) @ turn.T)
        for m, v in (([0, 0], [1, 1]), (mean, variances))
    )
    conic, (x, y) = Conic.between(one, other, log_odds), rng.normal(size=2)
    assert conic.kind() == kind
    one_law, other_law = (stats.multivariate_normal(c.mean, c.cov) for c in (one, other))
    expected = one_law.logpdf([x, y]) - other_law.logpdf([x, y]) + log_odds
    assert conic.coefficients() @ [x * x, x * y, y * y, x, y, 1] == pytest.approx(expected)


@pytest.mark.parametrize(
    "options", [{"loss": [[0, 1]]}, {"loss": [[0, np.nan], [1, 0]]}, {"reject_cost": -1}]
)
def test_bad_costs_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        BayesClassifier([Gaussian(0, 1), Gaussian(1, 1)], **options)
