import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from chanviz.figures.theme import LIGHT
from chanviz.lessons.bayes_rule.toolbar import EXAMPLES
from tests.lessons.looking import after_gesture, computed, drawn, opened, places

UNIT_PAIR = {"means": (0, 2), "sds": (1, 1), "class_priors": (1, 1)}


def numbers(**settings):
    return computed("bayes-rule", **settings).numbers()


def area_of(figure, name):
    return abs(np.trapezoid(*places(figure, name).T[::-1]))


@pytest.mark.parametrize(
    ("example", "case"),
    [
        ("Unequal priors", "1d_unequal_priors"),
        ("Two thresholds", "1d_two_thresholds"),
        ("Asymmetric loss", "1d_asymmetric_loss"),
        ("Chow’s rule", "1d_chow_reject"),
        ("Rejecting is too dear", "1d_chow_never_rejects"),
    ],
)
def test_the_examples_are_the_textbook_cases(example, case, reference):
    found, expected = numbers(**EXAMPLES[example]), reference[case]["expected"]
    np.testing.assert_allclose(found["thresholds"], expected["thresholds"], atol=1e-9)
    np.testing.assert_allclose(found["confusion"], expected["confusion"], atol=1e-9)
    assert found["risk"] == pytest.approx(expected["risk"], abs=1e-9)


def test_the_shaded_areas_are_the_errors():
    figure = drawn("bayes-rule", **UNIT_PAIR, thresholds=(1.6,))["densities"]
    missed = stats.norm.sf(1.6) / 2, stats.norm.cdf(-0.4) / 2
    assert [area_of(figure, f"missed {k}") for k in (0, 1)] == pytest.approx(missed, abs=1e-4)
    assert area_of(figure, "avoidable") == pytest.approx(sum(missed) - stats.norm.sf(1), abs=1e-4)


@pytest.mark.parametrize("family", ["gaussian", "laplace"])
@pytest.mark.parametrize("size", [2, 3, 4])
def test_no_threshold_beats_bayes(family, size, rng):
    for _ in range(10):
        found = numbers(
            family=family,
            means=rng.uniform(-4, 6, size),
            sds=rng.uniform(0.1, 3, size),
            thresholds=np.sort(rng.uniform(-4, 6, size - 1)),
        )
        assert found["error_rate"] <= found["compared_with"]["your rule"]["error_rate"] + 1e-12


def test_a_second_threshold_can_reach_the_bayes_error(reference):
    result = computed("bayes-rule", **EXAMPLES["Two thresholds"])
    assert after_gesture(result, "second").thresholds == (-0.8, 0.8)
    expected = reference["1d_two_thresholds"]["expected"]
    found = numbers(**EXAMPLES["Two thresholds"], thresholds=expected["thresholds"])
    assert found["compared_with"]["your rule"]["error_rate"] == pytest.approx(expected["error"])


def test_with_losses_the_roc_step_compares_risks():
    _, yours, bayes = opened("bayes-rule", step="roc", loss=(0, 1, 10, 0)).stage.headlines
    assert float(bayes.value) < float(yours.value)


def test_each_step_lowers_the_error():
    errors = [numbers(step=step)["error_rate"] for step in ("priors", "likelihoods", "posteriors")]
    assert errors[0] == pytest.approx(0.4)
    assert errors[0] > errors[1] > errors[2]


def test_laplacian_error_in_closed_form():
    assert numbers(**UNIT_PAIR, family="laplace")["error_rate"] == pytest.approx(
        np.exp(-np.sqrt(2)) / 2
    )


def test_the_roc_curve_and_its_points():
    result = computed("bayes-rule", **UNIT_PAIR, step="roc", thresholds=(1.5,), loss=(0, 1, 5, 0))
    figure = result.figures(LIGHT)["roc"]
    assert result.numbers()["auc"] == pytest.approx(stats.norm.cdf(np.sqrt(2)), abs=1e-5)
    false, true = places(figure, "best")[5:-5].T
    np.testing.assert_allclose(true, stats.norm.sf(stats.norm.isf(false.clip(0, 1)) - 2), atol=1e-6)
    np.testing.assert_allclose(places(figure, "your rule")[0], stats.norm.sf([1.5, -0.5]))
    np.testing.assert_allclose(places(figure, "Bayes")[0], [0.422586468129, 0.964440664029])


def test_the_area_with_unequal_spreads_matches_scikit_learn(rng):
    x = np.concatenate([rng.normal(0, 1, 50_000), rng.normal(1, 3, 50_000)])
    expected = roc_auc_score(
        np.arange(len(x)) // 50_000, stats.norm.logpdf(x, 1, 3) - stats.norm.logpdf(x)
    )
    assert numbers(step="roc", means=(0, 1), sds=(1, 3))["auc"] == pytest.approx(
        expected, abs=0.005
    )


@pytest.mark.parametrize("cost", [0.02, 0.2, 0.45, 0.9])
def test_chows_rule_lies_on_the_error_reject_curve(cost):
    figure = drawn("bayes-rule", step="reject", means=(0, 2, 3), reject_cost=cost)["error-reject"]
    rejected, error = places(figure, "at this cost")[0]
    assert np.interp(rejected, *places(figure, "best").T) == pytest.approx(error, abs=1e-4)


def test_gestures():
    result = computed("bayes-rule", **UNIT_PAIR, step="roc")

    def after(control, *values):
        return after_gesture(result, control, *values)

    assert after("threshold-1", 0.504, 0).thresholds == (0.5,)
    assert after("mean-2", 3.5, 0).means == (0, 3.5)
    assert after("sd-1", -1.75, 0).sds == (1.75, 1)
    assert after("prior-1", 0, 0.8).class_priors == (0.8, 0.2)
    assert after("loss-2", 5).loss == (0, 1, 5, 0)


def test_the_note_tells_which_threshold_is_out_of_view():
    (note,) = opened("bayes-rule").notes
    assert note == "Thresholds, Bayes: 1.02. Out of view: −10.1."
