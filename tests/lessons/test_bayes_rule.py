import numpy as np
import pytest
from scipy import stats
from scipy.integrate import trapezoid
from sklearn.metrics import roc_auc_score

from chanviz.figures.restyling import without_layers
from chanviz.figures.text import short_names
from chanviz.figures.theme import LIGHT
from chanviz.lessons.bayes_rule import LESSON
from chanviz.lessons.bayes_rule.toolbar import EXAMPLES
from chanviz.lessons.bayes_rule.views import STEPS
from tests.lessons.looking import after_gesture, computed, drawn, live, opened, places, trace

UNIT_PAIR = {"means": (0, 2), "sds": (1, 1), "class_priors": (1, 1)}


def numbers(**settings):
    return computed("bayes-rule", **settings).numbers()


def area_of(figure, name):
    return abs(trapezoid(*places(figure, name).T[::-1]))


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
    assert note == "The best decision changes at 1.02. Beyond the axis it changes at −10.13."


@pytest.mark.parametrize("step", [*STEPS][1:])
def test_no_name_is_printed_in_the_region_of_another(step, rng):
    names, n_checked = ["Stage I cancer", "Stage II cancer", "well", "flu"], 0
    for size in [2, 2, 3, 4] * 5:
        scene = opened(
            "bayes-rule",
            step=step,
            names=(own := rng.permutation(names)[:size].tolist()),
            means=rng.uniform(60, 200, size),
            sds=rng.uniform(5, 40, size),
            class_priors=rng.dirichlet(np.ones(size)),
            thresholds=np.sort(rng.uniform(60, 200, size - 1)),
        )
        figures, rules, width = scene.figures(), scene.view.rules, scene.view.axis.width

        def decided_under(text, x, rule, width=width):
            reach = len(text) * 7 / 250 * width / 2  # letters of 7 pixels, on a phone
            return set(rule.decide(x + reach * np.linspace(-1, 1, 50)).tolist())

        for name, rule in rules.items():
            strip = trace(figures["densities"], f"{name} names")
            for text, x in zip(strip["text"], strip["x"], strict=True):
                (k,) = decided_under(text, x, rule)
                assert text in [short_names([*own, "reject"], most)[k] for most in range(8, 19)]
        for name in {"densities", "posteriors", "risks"} & set(figures):
            for k in range(size):
                label = trace(figures[name], f"name {k}")
                (text,), (x,), (y,) = label["text"], label["x"], label["y"]
                if text.startswith("━"):  # a key, above the plot
                    assert y == figures[name]["layout"]["yaxis"]["range"][1]
                    continue
                for rule in rules.values() if name == "densities" else [scene.view.rule]:
                    assert decided_under(text, x, rule) == {k}
                    n_checked += 1
    assert n_checked > 10


@pytest.mark.parametrize("step", STEPS)
def test_figures_stand_alone_and_can_hide_what_bayes_decides(step):
    scene = opened("bayes-rule", step=step)
    for figure in scene.figures().values():
        texts = [figure["layout"]["title"], *(each.get("text") for each in figure["data"])]
        assert "your" not in str(texts).lower()
    if step != "priors":
        given = without_layers(scene.figures()["densities"], ["result", "rule", "probe", "key"])
        assert {each["name"] for each in given["data"]} == {
            "curve 0",
            "curve 1",
            "name 0",
            "name 1",
        }


def test_the_opening_stays_calm_from_topic_to_topic():
    lesson = live("bayes-rule", **LESSON.opening.settings)
    joint = np.array([0.8, 0.2]) * stats.norm.pdf(125, [100, 140], 15)
    shown = [each.value for each in lesson.shown.stage.headlines]
    assert shown == [f"{share:.1%}" for share in joint / joint.sum()]
    assert lesson.toolbar(lesson.shown).named("example").value == "Blood glucose"
    for step in STEPS:
        assert len(lesson.enter("step", step).stage.grid.names) <= 2
    assert live("bayes-rule").enter("step", "loss").params.panels == ("all",)
