"""bayes-rule in the feature's own units, and the links that were saved in other ones."""

import json

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.integrate import trapezoid

import chanviz as cv
from chanviz.engine.exploring.variables import variables_of
from chanviz.engine.links import from_settings, split_link, to_settings
from chanviz.engine.saving.scene_file import read_scene
from chanviz.figures.theme import LIGHT
from chanviz.lessons import LESSONS
from chanviz.lessons.bayes_rule.params import Params
from chanviz.lessons.bayes_rule.views import STEPS
from tests.engine.test_exploring import swept
from tests.lessons.looking import live, opened, places

GLUCOSE = "bayes-rule?means=90,140&sds=10,25&names=healthy,diabetic&feature=glucose (mg/dL)"
SCALES = [(0, 1), (0, 2e-5), (5e6, 100), (-300, 0.01), (0, 1e20), (0, 1e-20)]  # shift and scale


def scaled(shift, scale):
    return {"means": shift + scale * np.array([90, 140]), "sds": scale * np.array([10, 25])}


def x_range(scene):
    return scene.figures()["densities"]["layout"]["xaxis"]["range"]


@pytest.mark.parametrize(("shift", "scale"), SCALES)
@pytest.mark.parametrize("family", ["gaussian", "laplace"])
def test_thresholds_and_errors_match_scipy_in_any_unit(shift, scale, family):
    kind, per_sd = (stats.norm, 1) if family == "gaussian" else (stats.laplace, 0.5**0.5)
    low, high = kind(90, 10 * per_sd), kind(140, 25 * per_sd)

    def lead(x):
        return np.log(0.6 / 0.4) + low.logpdf(x) - high.logpdf(x)

    crossings = [optimize.brentq(lead, *ends) for ends in [(-200, 90), (90, 140)]]
    error = 0.6 * (1 - np.diff(low.cdf(crossings))) + 0.4 * np.diff(high.cdf(crossings))
    found = opened("bayes-rule", family=family, **scaled(shift, scale)).numbers()
    np.testing.assert_allclose((found["thresholds"] - shift) / scale, crossings, rtol=1e-8)
    assert found["error_of_bayes"] == pytest.approx(error[0], rel=1e-8)
    assert found["error_of_your_rule"] == pytest.approx(0.6 * low.sf(130) + 0.4 * high.cdf(130))
    assert (found["probe_x"] - shift) / scale == pytest.approx(115)


@pytest.mark.parametrize(("shift", "scale"), SCALES[1:])
@pytest.mark.parametrize("step", STEPS)
def test_no_rate_depends_on_the_unit(shift, scale, step):
    scenes = [opened("bayes-rule", step=step, **scaled(*each)) for each in [(0, 1), (shift, scale)]]
    plain, other = (
        {
            name: x
            for name, x in each.measures().items()
            if not any(w in name for w in ("thresh", "probe x"))
        }
        for each in scenes
    )
    assert other == pytest.approx(plain, abs=1e-7)
    assert scenes[1].figures()


@pytest.mark.parametrize(("shift", "scale"), SCALES)
def test_the_axis_shows_the_classes_and_no_drag_moves_it(shift, scale):
    lesson = live("bayes-rule", step="posteriors", **scaled(shift, scale))
    left, right = x_range(first := lesson.shown.scene)
    for k, prior in enumerate([0.6, 0.4]):
        x, y = places(first.figures()["densities"], f"curve {k}").T
        assert trapezoid(y, x) == pytest.approx(prior, abs=1e-3)
    assert right - left < 300 * scale
    for handle, share in [("mean-2", 0.9876), ("sd-1", 0.0123), ("mean-1", 0.6543), ("sd-2", 0.9)]:
        for is_final in (False, True):
            shown = lesson.gesture(handle, [left + share * (right - left), 0], is_final=is_final)
            assert x_range(shown.scene) == [left, right]
            assert shown.scene.view.probe == first.view.probe
    mean = lesson.shown.params.means[0]
    assert (mean - left) / (right - left) == pytest.approx(0.6543, abs=1e-3)
    assert len(to_settings(lesson.shown.params)["means"]) <= 19
    assert cv.open_scene(lesson.shown.scene.link).params == lesson.shown.params


def test_typed_classes_take_the_axis_along():
    lesson = live("bayes-rule", names="short,tall", probe=2, thresholds=(1,), axis=(-2, 4))
    lesson.enter("means", "162, 176")
    scene = lesson.enter("variances", "49, 64").scene
    assert (x_range(scene), scene.view.probe) == ([130, 210], 169)
    assert scene.view.own.thresholds.tolist() == [173.2]
    more = lesson.enter("classes", "3").params
    assert 176 < more.means[2] < 210
    assert more.sds_in_use == (7, 8, 4)


def test_a_probe_that_is_put_at_its_default_stays_there():
    scene = live("bayes-rule", means=(50, 90), sds=(20, 20)).enter("probe", "0.5").scene
    assert cv.open_scene(scene.link).numbers()["probe_x"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    "printed",
    [
        "sds=2,3&class_priors=2/3,1/3&loss=0,1/2,2,0",
        "variances=4,9&class_priors=2/3&loss=[0 0.5; 2 0]",
        "variances=4,9&class_priors=2 : 1&loss=[[0, 0.5], [2, 0]]",
    ],
)
def test_an_exercise_can_be_typed_as_it_is_printed(printed):
    plain = cv.open_scene("bayes-rule?step=loss&means=4,10&sds=2,3&class_priors=2,1&loss=0,.5,2,0")
    found = cv.open_scene(f"bayes-rule?step=loss&means=4,10&{printed}")
    assert found.measures() == pytest.approx(plain.measures())


@pytest.mark.parametrize(
    "bad", ["class_priors=1/0,1", "means=1,,2", "sds=1,2&variances=1,4", "axis=3,1", "means=0,1e20"]
)
def test_what_cannot_be_meant_is_refused(bad):
    with pytest.raises(ValueError, match=f"^{bad.split('&')[-1].split('=')[0]} must be"):
        cv.open_scene(f"bayes-rule?{bad}")


def test_names_and_units_reach_notes_sweeps_and_csv():
    scene = cv.open_scene(GLUCOSE)
    assert scene.notes == ["The best decision changes at 50.8, 110.2."]
    assert scene.measures()["confusion [diabetic, healthy]"] > 0.1
    variables = variables_of(scene)
    for name in ("means-1", "thresholds", "probe"):
        assert variables[name].usual_range() == (40, 240)
    assert variables["sds-2"].usual_range() == (0.7, 70)
    sweep = swept(GLUCOSE, "means-2=60:240:2")
    for each in sweep.scenes():
        figure = sweep.figures(each, LIGHT)["densities"]
        assert places(figure, "curve 0")[[0, -1], 0].tolist() == figure["layout"]["xaxis"]["range"]


@pytest.mark.parametrize(
    "link", ["", "means=0.2,0.3&sds=0.05,0.05&feature=f", "means=-6,8&sds=5,5"]
)
def test_links_that_fit_the_usual_axis_keep_it(link):
    assert x_range(cv.open_scene(f"bayes-rule?{link}")) == [-6, 8]


@pytest.mark.parametrize(
    "rest", ["", "&means=-1,0.5,3&sds=1,0.5,2&thresholds=0,2&probe=1.5&zoom=-2,4,0,0.5"]
)
def test_a_link_with_an_origin_and_a_unit_keeps_its_picture(rest):
    in_x = cv.open_scene(f"bayes-rule?name1=Adelie&name2=a, b&feature=mass{rest}")
    real = cv.open_scene(
        f"bayes-rule?name1=Adelie&name2=a, b&feature=mass&origin=4000&unit=400{rest}"
    )
    assert real.view.names == ("Adelie", "a, b", "class 3")[: len(real.params.means)]
    assert real.stage.headlines == in_x.stage.headlines
    assert real.view.probe == 4000 + 400 * in_x.view.probe
    assert x_range(real) == [4000 + 400 * end for end in x_range(in_x)]
    x, y = places(in_x.figures()["densities"], "curve 1").T
    found = np.interp(4000 + 400 * x, *places(real.figures()["densities"], "curve 1").T)
    np.testing.assert_allclose(400 * found, y, atol=1e-9)
    assert not any(word in real.link for word in ("name1", "origin", "unit"))


def test_a_scene_file_with_numbered_names_keeps_them_and_its_axis():
    names = {"name1": "x", "name2": "x", "name3": "", "name4": "", "origin": 0.0, "unit": 1.0}
    parameters = {"means": [0.2, 0.3], "sds": [0.05, 0.05], **names}
    file = {"format": "chanviz scene", "version": 1, "lesson": "bayes-rule"}
    params = read_scene(json.dumps(file | {"parameters": parameters}).encode(), LESSONS).params
    assert (params.names, params.axis_in_use) == (("x", "x′"), (-6, 8))


@pytest.mark.parametrize("bad", ["unit=0", "origin=x", "origin=1e29", "means=0,99", "sds=1", "a=1"])
def test_a_bad_value_in_such_a_link_is_dropped_alone(bad):
    pairs = split_link(f"bayes-rule?name2=b&step=roc&{bad}")[1]
    params, (problem,) = from_settings(Params, pairs)
    assert problem.startswith(bad.partition("=")[0])
    assert (params.names, params.step) == (("", "b"), "roc")
