"""The toolbars and formulas of bayes-rule and boundaries: a change keeps what else was set."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import chanviz as cv
from chanviz.engine.frames import Conversation, Request
from chanviz.figures.theme import LIGHT
from chanviz.lessons import LESSONS
from chanviz.maths.classifier.rule import BayesClassifier
from tests.lessons.looking import live, opened, places, uploaded

THREE_LOSSES = (0, 1, 2, 3, 0, 4, 5, 6, 0)
COSTS = {"class_priors": (1, 2, 6), "loss": THREE_LOSSES}
THREE_FISH = {"means": (-1, 2, 4), "sds": (0.5, 0.6, 0.9), "thresholds": (0.25, 3.25), **COSTS}
THREE_CLASSES = [("bayes-rule", "classes", THREE_FISH), ("boundaries", "n_classes", COSTS)]


@pytest.mark.parametrize(("name", "control", "settings"), THREE_CLASSES)
def test_priors_and_losses_are_extended_and_cut(name, control, settings):
    lesson = live(name, **settings)
    before, more = lesson.shown.params, lesson.enter(control, "4").params
    assert more.class_priors == (1, 2, 6, 3)
    assert more.loss == (0, 1, 2, 1, 3, 0, 4, 1, 5, 6, 0, 1, 1, 1, 1, 0)
    assert lesson.enter(control, "3").params == before
    fewer = lesson.enter(control, "2").params
    assert (fewer.class_priors, fewer.loss) == ((1, 2), (0, 1, 3, 0))


@pytest.mark.parametrize(("name", "control", "_"), THREE_CLASSES)
def test_what_was_not_set_stays_out_of_the_link(name, control, _):
    lesson = live(name)
    assert lesson.enter(control, "4").scene.link.count("=") == 1
    assert lesson.enter("remove", "3").scene.link.count("=") <= 1


def test_spreads_and_thresholds_are_extended_and_cut():
    lesson = live("bayes-rule", **THREE_FISH)
    more = lesson.enter("means", "-1, 2, 4, 7").params
    assert (more.sds, more.thresholds) == ((0.5, 0.6, 0.9, 0.8), (0.25, 3.25, 6.4))
    fewer = lesson.enter("means", "0, 1").params
    assert (fewer.sds, fewer.thresholds) == ((0.5, 0.6), (0.25,))
    assert live("bayes-rule", thresholds=(-1, 1)).enter("classes", "3").params.thresholds == (-1, 1)


@pytest.mark.parametrize("settings", [THREE_FISH, {"means": (4, -1, 2)}])
@pytest.mark.parametrize("removed", range(3))
def test_any_fish_can_be_removed(settings, removed):
    lesson, kept = live("bayes-rule", step="reject", **settings), np.arange(3) != removed
    before, after = lesson.shown.scene.view, lesson.enter("remove", str(removed)).scene.view
    assert_keeps(before, after, kept)
    assert after.params.is_about_fish
    assert set(after.params.thresholds) <= set(before.params.thresholds)
    assert len(after.params.thresholds) == len(before.params.thresholds) // 2
    assert lesson.toolbar(lesson.shown).named("remove") is None
    assert lesson.enter("classes", "3").params.names_in_use[2] == before.names[removed]


@pytest.mark.parametrize("removed", range(3))
def test_any_class_in_the_plane_can_be_removed(removed):
    lesson = live("boundaries", n_components=2, mean_c=(1, 3), cov_b=(2, 1, 2), **COSTS)
    before, after = lesson.shown.scene.view, lesson.enter("remove", str(removed)).scene.view
    assert_keeps(before, after, np.arange(3) != removed)
    assert cv.open_scene(lesson.shown.scene.link).view.names == after.names
    last = after.names[1].lower()
    moved = lesson.gesture(f"mean-{last}", [0, 0], is_final=True).params
    assert getattr(moved, f"mean_{last}") == (0, 0)
    assert sorted(lesson.enter("n_classes", "3").scene.view.names) == ["A", "B", "C"]


def assert_keeps(before, after, kept):
    old, new = before.classifier, after.classifier
    assert list(after.names) == np.array(before.names)[kept].tolist()
    for moment in ("mean", "cov"):
        values = [[getattr(each, moment) for each in c.class_conditionals] for c in (old, new)]
        np.testing.assert_array_equal(np.array(values[0])[kept], values[1])
    priors = old.class_priors[kept]
    np.testing.assert_allclose(new.class_priors, priors / priors.sum())
    np.testing.assert_array_equal(new.loss, old.loss[kept][:, kept])


def test_removing_the_only_possible_class_leaves_a_picture():
    assert live("boundaries", class_priors=(0, 1, 0)).enter("remove", "1").scene


@pytest.mark.parametrize(("name", "control", "_"), THREE_CLASSES)
def test_priors_that_are_typed_in_turn_all_hold(name, control, _):
    lesson = live(name)
    lesson.enter(control, "4")
    for k, share in enumerate((0.4, 0.3, 0.2, 0.1), start=1):
        lesson.gesture(f"class_priors-{k}", [share], is_final=True, is_typed=True)
    assert lesson.shown.params.class_priors == (0.4, 0.3, 0.2, 0.1)


@pytest.mark.parametrize(
    ("name", "settings"),
    [("bayes-rule", {"step": "loss"}), ("boundaries", {"view": "loss", "n_classes": 2})],
)
def test_a_loss_has_one_limit_in_its_slider_and_in_the_matrix(name, settings):
    lesson = live(name, **settings)
    assert lesson.gesture("loss-1", [50], is_final=True, is_typed=True).params.loss[1] == 50
    assert lesson.enter("loss-1", "1000, 0").params.loss == (0, 50, 1000, 0)
    with pytest.raises(ValueError, match="from 0 to 1,000"):
        lesson.gesture("loss-1", [1001], is_final=True, is_typed=True)
    with pytest.raises(ValueError, match="from 0 to 1,000"):
        lesson.enter("loss-1", "1001, 0")


def test_the_cost_of_rejecting_may_be_typed_beyond_its_slider():
    shown = live("bayes-rule", step="reject").gesture("reject_cost", [50], is_final=True)
    assert shown.params.reject_cost == 50


@pytest.mark.parametrize(
    ("name", "control", "text", "start"),
    [
        ("boundaries", "cov_a", "1, 2, 4", "“Covariance of A"),
        ("boundaries", "class_priors", "1, 2", "“Class priors” must be 3"),
        ("boundaries", "loss-0", "0, 1", "A row needs 3 losses"),
        ("boundaries", "probe", "1", "“Probe"),
        ("bayes-rule", "sds", "1", "“Standard deviations” must be"),
        ("bayes-rule", "thresholds", "2, 1", "“Your thresholds” must be"),
        ("bayes-rule", "means", "1", "“Means” must be"),
    ],
)
def test_a_refusal_is_in_plain_words(name, control, text, start):
    frame = Conversation().answer(live(name), Request(control=control, text=text))
    assert (frame["problem"][: len(start)], frame["refused"]) == (start, control)
    assert "_" not in frame["problem"]


@pytest.mark.parametrize("name", ["bayes-rule", "boundaries"])
def test_every_option_of_the_toolbar_is_shown_once_it_is_chosen(name):
    for field in LESSONS[name].toolbar(LESSONS[name].params()).fields:
        for option in getattr(field, "options", ()):
            lesson = live(name)
            shown = lesson.enter(field.name, str(option))
            if not shown.scene.data:  # a table has no menu of examples
                assert lesson.toolbar(shown).named(field.name).value == option
            assert set(shown.scene.figures()) == set(shown.stage.grid.names)
            cells = [cell for each in shown.scene.view.formulas() for cell in each.cells()]
            for cell in filter(None, cells):
                assert "\\" not in "".join(ElementTree.fromstring(cell).itertext())


def test_a_table_and_the_classes_by_hand_each_keep_their_settings():
    lesson = live("boundaries", view="learning", **COSTS)
    by_hand, on_table = lesson.shown.params, lesson.enter("data", "penguins")
    assert lesson.toolbar(on_table).named("view").value == "probe"
    lesson.enter("class_priors", "3, 2, 1")
    fitted = lesson.enter("x", "body_mass_g").params
    assert (fitted.y, fitted.class_priors) == ("flipper_length_mm", (3, 2, 1))
    assert lesson.enter("estimator", "ml").scene.notes[-1].endswith("(maximum likelihood).")
    lesson.enter("estimator", "unbiased")
    assert lesson.enter("data", "").params == by_hand
    assert lesson.enter("data", "penguins").params == fitted


def test_the_same_rule_is_integrated_only_once(monkeypatch):
    calls, performance = [], BayesClassifier.performance

    def counting(rule, *args, **options):
        calls.append(rule)
        return performance(rule, *args, **options)

    monkeypatch.setattr(BayesClassifier, "performance", counting)
    lesson = live("boundaries", mean_a=(-2.4321, -1))
    for changes in ({"view": "loss"}, {"reject_cost": 0.3}, {"twin_a": (0, 0)}, {"mean_f": (0, 0)}):
        lesson.change(changes)
    assert len(calls) == 1
    for covariance in ("shared", "full", "shared"):
        lesson.enter("covariance", covariance)
    assert len(calls) == 2


def numbers_in(line):
    return [float(each.rstrip("%")) for each in re.findall(r"\\text\{([\d.%]+)\}", line)]


def test_the_formulas_hold_the_numbers_at_the_probe():
    joint = np.array([0.6, 0.4]) * stats.norm.pdf(2, [-0.5, 2.3], [1, 1.3])
    posteriors = joint / joint.sum()
    (rule,) = opened("bayes-rule", step="posteriors", probe=2).view.formulas()
    assert numbers_in(rule.lines[-1]) == pytest.approx([100 * posteriors[1]], abs=0.05)
    assert rule.caption.startswith("At the probe, x = 2: ")
    (risks,) = opened("bayes-rule", step="reject", probe=2, loss=(0, 2, 3, 0)).view.formulas()
    expected = [3 * posteriors[1], 2 * posteriors[0], 0.2]
    assert [numbers_in(line)[-1] for line in risks.lines[1:]] == pytest.approx(expected, rel=0.005)
    assert risks.caption == "ω₁ is salmon; ω₂ is sea bass"


def worked_out(tex):
    """The value of a sum of products, or of a fraction of two such sums."""
    bare = re.sub(r"\\textcolor\{#\w+\}|\\text|[&=,]", "", tex)
    parts = bare.split("}{") if "frac" in bare else [bare]
    terms = [[re.findall(r"[\d.]+", term) for term in part.split("+")] for part in parts]
    sums = [sum(np.prod([*map(float, term)]) for term in part if term) for part in terms]
    return sums[0] / sums[1] if len(sums) == 2 else sums[0]


@pytest.mark.parametrize("size", [2, 3, 4])
def test_the_rounded_numbers_of_a_formula_give_its_result(size, rng):
    for _ in range(10):
        classes = {"means": rng.uniform(-1, 2, size), "class_priors": rng.uniform(1, 9, size)}
        lines = opened("bayes-rule", step="posteriors", **classes).formulas()[0].lines
        assert round(100 * worked_out(lines[2]), 1) == numbers_in(lines[3])[0]
        lines = opened("bayes-rule", step="decision", **classes).formulas()[0].lines
        assert float(f"{worked_out(''.join(lines[2:-1])):.3g}") == numbers_in(lines[-1])[0]
        lines = opened("bayes-rule", step="loss", **classes).formulas()[0].lines
        sums = [risk for risk in "".join(lines[1:]).split("R(") if "cdot" in risk]
        assert len(sums) == (2 if size == 2 else 1)
        for risk in sums:
            _, worked, result = risk.split("=")
            either = [float(f"{worked_out(worked) + tie:.3g}") for tie in (-1e-12, 1e-12)]
            assert numbers_in(result)[0] in either


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scales", [(1e17, 1), (1, 1e-20), (1e14, 1e-14)])
def test_classes_of_vastly_different_variances_have_a_border(scales, rng):
    rows = np.vstack([rng.normal(size=(30, 2)) * scales, rng.normal(size=(30, 2))])
    table = pd.DataFrame(rows, columns=["u", "v"]).assign(kind=np.repeat(["A", "B"], 30))
    scene = opened("boundaries", uploaded(table.to_csv(index=False).encode(), "t.csv", "table"))
    assert scene.numbers()["training_error"] == 0
    assert len(places(scene.view.figures(LIGHT)["plane"], "boundaries")) > 10
    assert scene.view.formulas()
