"""Classes in the plane with their own units and names, and the formulas that decide for them."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image
from scipy import stats

import chanviz as cv
from chanviz.figures.restyling import without_layers
from chanviz.figures.theme import LIGHT
from chanviz.lessons.boundaries import relief
from chanviz.lessons.boundaries.toolbar import PENGUINS
from tests.lessons.looking import after_gesture, computed, live, opened, places, trace

MEANS = np.array([[170, 65], [182, 84]])
COVS = np.array([[[60, 25], [25, 80]], [[50, 20], [20, 120]]])
UNITS = [(1, 1), (0.01, 1000), (1e-7, 1e-5), (1e6, 1e-3), (1e5, 1e6)]
LONG_NAMES = [f"Stage {stage} cancer, early" for stage in ("I", "II", "III", "IV", "V", "VI")]


def people(units, covs=COVS):
    means, covs = MEANS * units, covs * np.outer(units, units)
    settings = {"mean_a": means[0], "mean_b": means[1], "cov_a": covs[0], "cov_b": covs[1]}
    oracles = [stats.multivariate_normal(*each) for each in zip(MEANS, COVS, strict=True)]
    return {"n_classes": 2, **settings}, oracles


def is_inside(at, window):
    return (np.abs(at - window.at(0.5, 0.5)) < [window.width / 2, window.height / 2]).all()


@pytest.mark.parametrize("units", UNITS)
def test_any_units_give_scipys_numbers_and_a_full_picture(units):
    settings, oracles = people(units)
    view = computed("boundaries", class_priors="2/3, 1/3", **settings)
    found, figure = view.numbers(), view.figures(LIGHT)["plane"]

    def joint(at):
        return np.array([2 * oracles[0].pdf(at), oracles[1].pdf(at)]) / 3

    at_probe = joint(found["probe"] / units)
    np.testing.assert_allclose(found["posteriors"], at_probe / at_probe.sum(), rtol=1e-8)
    grid = np.dstack(np.meshgrid(np.arange(110, 240, 0.2), np.arange(0, 160, 0.2)))
    assert found["error_rate"] == pytest.approx(joint(grid).min(axis=0).sum() * 0.04, abs=1e-5)
    np.testing.assert_allclose(*joint(places(figure, "boundaries") / units), rtol=1e-5)
    rings = np.vstack([places(figure, f"ellipse {k}") for k in (0, 1)])
    assert is_inside(np.vstack([rings, found["probe"]]), view.window)
    assert (np.ptp(rings, axis=0) > [0.3 * view.window.width, 0.5 * view.window.height]).all()


@pytest.mark.parametrize("units", UNITS)
@pytest.mark.parametrize("handle", ["mean-a", "long-a", "short-b", "probe"])
def test_a_drag_lands_under_the_pointer_and_holds_the_axes(units, handle, rng):
    view = computed("boundaries", **people(units)[0])
    first, size = view.axes, np.array([view.window.width, view.window.height])
    for _ in range(3):
        target = view.window.at(*rng.uniform(0.1, 0.9, 2))
        params = after_gesture(view, handle, *target)
        view = computed("boundaries", **dict(params))
        assert (view.axes.zoom, view.axes.scales) == (first.zoom, first.scales)
        assert handle == "probe" or view.axes.probe == first.probe
        ends = np.array([(each.x, each.y) for each in view.stage().handles])
        centre = view.classifier.class_conditionals[handle.endswith("b")].mean
        assert (np.abs(np.vstack([ends, 2 * centre - ends]) - target) / size).max(1).min() < 0.01
        for value in (*params.mean_a, *params.probe):
            assert float(f"{value:.5g}") == pytest.approx(value, rel=1e-12)


@pytest.mark.parametrize(
    ("link", "scale"),
    [
        ("", 1),
        ("names=a,b,c", 1),
        ("n_classes=2&mean_a=3,6&cov_a=0.5,0,2&mean_b=3,-2&cov_b=2,0,2", 2),
        ("n_classes=2&mean_a=-1,0&cov_a=0.01,0,0.01&mean_b=1,0&cov_b=0.01,0,0.01", 1),
        ("cov_b=400,0,400", 1),
        ("mean_a=20,-1", 5),
    ],
)
def test_classes_near_the_origin_keep_the_window_around_it(link, scale):
    axes = cv.open_scene(f"boundaries?{link}").view.axes
    assert axes == (tuple(scale * np.array([-6, 6, -5, 5])), (1.7, 0.5), "equal")


def test_a_drag_in_the_usual_window_sets_nothing_else():
    assert live("boundaries").gesture("mean-a", [1, 2], is_final=True).scene.link.count("=") == 1


def test_two_described_classes_need_no_count_and_a_third_lands_in_view():
    settings = {"names": "women,men", "features": "height (cm),weight (kg)", **people((1, 1))[0]}
    del settings["n_classes"]
    lesson = live("boundaries", **settings)
    before = lesson.shown.scene.view
    assert before.names == ["women", "men"]
    assert lesson.toolbar(lesson.shown).named("n_classes").value == 2
    assert lesson.enter("n_classes", "3").scene.view.names == ["women", "men", "C"]
    after = cv.open_scene(lesson.enter("n_components", "2").scene.link).view
    centres = [(h.x, h.y) for h in after.stage().handles if h.name.startswith(("mean", "twin"))]
    assert len(centres) == 6
    assert is_inside(np.array(centres), before.window)


@pytest.mark.parametrize(
    "text", ["1/2, -1, 4", "0.5 −1 −1 4", "[[1/2, -1], [-1, 4]]", ".5 -1; -1 4"]
)
def test_a_covariance_can_be_typed_as_it_is_printed(text):
    assert live("boundaries").enter("cov_a", text).params.cov_a == (0.5, -1, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1, 2, 3, 9", "symmetric"),
        ("1, 2, 2, 4", "not singular"),
        ("1, 3, 3, 4", "not singular"),
        ("-1, 0, 0, -1", "not singular"),
        ("1/0, 0, 1", "3 to 4 numbers"),
        ("1, 0", "3 to 4 numbers"),
    ],
)
def test_a_matrix_that_is_no_covariance_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        live("boundaries").enter("cov_a", text)


@pytest.mark.parametrize(
    ("one", "other"), [((1e18, 0, 1), (1e-18, 0, 1)), ((1e-18, 0, 1e18), (1, 0, 1))]
)
def test_classes_in_vastly_different_units_are_refused(one, other):
    with pytest.raises(ValueError, match="in the same units"):
        opened("boundaries", n_classes=2, cov_a=one, cov_b=other)


@pytest.mark.parametrize("lesson", ["boundaries?n_classes=2", "bayes-rule"])
@pytest.mark.parametrize("priors", ["2/3", "2:1", "[2/3 1/3]"])
def test_both_lessons_on_decisions_read_the_same_typing(lesson, priors):
    scene = cv.open_scene(lesson, class_priors=priors, loss=[[0, 1], [5, 0]], reject_cost="1/4")
    assert scene.numbers()["class_priors"] == pytest.approx([2 / 3, 1 / 3])
    assert (scene.params.loss, scene.params.reject_cost) == ((0, 1, 5, 0), 0.25)


@pytest.mark.parametrize("view", ["posterior", "densities", "risk"])
@pytest.mark.parametrize("turn", [25, -110])
def test_a_name_on_a_surface_lies_wholly_on_its_own_colour_or_in_the_key(view, turn):
    scene = opened("boundaries", "iris", view=view, turn=turn, reject=True)
    figure = scene.figures()["surface"]
    (image,) = figure["layout"]["images"]
    picture = Image.open(io.BytesIO(base64.b64decode(image["source"].split(",")[1])))
    owners = np.asarray(picture) // relief._MOST_SHADES
    box, key = np.mgrid[-0.5:0.5:15j, -0.5:0.5:5j].reshape(2, -1).T, trace(figure, "key")["text"][0]
    for index, name in enumerate(scene.view.options):
        texts = trace(figure, f"name {index}")["text"]
        assert bool(texts) != (name in key)
        for (x, y), text in zip(places(figure, f"name {index}"), texts, strict=True):
            spot = (x - image["x"]) / image["sizex"], (image["y"] - y) / image["sizey"]
            columns, rows = ((spot + box * [8.5 * len(text), 15] / 290) * len(owners)).T.astype(int)
            assert (owners[rows, columns] == index).all()


def test_names_follow_their_classes():
    lesson = live("boundaries", names="ant,bee,cow")
    assert lesson.enter("remove", "1").scene.view.names == ["ant", "cow"]
    assert lesson.toolbar(lesson.shown).named("names").value == "ant, cow"
    assert lesson.enter("names", "ape, cat").scene.view.names == ["ape", "cat"]
    assert lesson.enter("n_classes", "3").scene.view.names == ["ape", "cat", "bee"]
    view = computed("boundaries", names="ant,bee,cow", class_order="ca")
    assert view.names == ["cow", "ant", "bee"]
    assert tuple(view.numbers()["means"][0]) == view.params.mean_c


def test_names_override_a_tables_and_reach_the_numbers():
    scene = opened("boundaries", "iris", names=",,wild", features="length")
    plain = opened("boundaries", "iris").measures()
    assert scene.measures()["means [wild, length]"] == plain["means [3, 1]"]
    assert scene.measures()["confusion [versicolor, wild]"] == plain["confusion [2, 3]"]
    assert scene.figures()["plane"]["layout"]["xaxis"]["title"]["text"] == "length"
    assert "petal_length_cm" in scene.table_in_use()


def random_scene(rng, **settings):
    for letter in "abcdef":
        root = rng.normal(size=(2, 2)) * 10 ** rng.uniform(-0.7, 0.3)
        settings[f"mean_{letter}"] = rng.uniform(-4, 4, 2)
        settings[f"cov_{letter}"] = (root @ root.T + 0.01 * np.eye(2)).flat[[0, 1, 3]]
    size = int(rng.integers(2, 7))
    priors = 10 ** rng.uniform(-2, 0, size)
    return opened("boundaries", n_classes=size, class_priors=priors, draft=True, **settings)


@pytest.mark.parametrize("seed", range(24))
def test_a_name_lies_wholly_in_its_own_region_or_in_the_key(seed):
    covariance = ("full", "shared", "diagonal", "identity")[seed % 4]
    names = LONG_NAMES if seed % 3 else ()
    scene = random_scene(np.random.default_rng(seed), names=names, covariance=covariance)
    view, figure = scene.view, scene.figures()["plane"]
    box, n_in_key = np.mgrid[-0.5:0.5:15j, -0.5:0.5:5j].reshape(2, -1).T, 0
    for index in range(len(view.names)):
        label = trace(figure, f"name {index}")
        n_in_key += not label["text"]
        for spot, text in zip(places(figure, f"name {index}"), label["text"], strict=True):
            # 15 px type on a phone's plot of 290 px
            size = np.array([8.5 * len(text) * view.window.width, 15 * view.window.height]) / 290
            assert (view.classifier.decide(spot + box * size) == index).all()
    assert trace(figure, "key")["text"][0].count("●") == n_in_key


def test_a_class_whose_centre_is_lost_is_named_in_what_it_keeps():
    view = computed("boundaries", n_classes=2, mean_a=(0, 0), mean_b=(1, 0), class_priors=(20, 1))
    assert view.classifier.decide([1, 0]) == 0
    assert view.classifier.decide(places(view.figures(LIGHT)["plane"], "name 1")).tolist() == [1]


# How a reader takes the ladder's TeX; d is x less the class's centre.
_READING = [
    (r"\tfrac{1}{2}", "0.5 *"),
    (r"(x - \mu_k)^\top \Sigma_k^{-1} (x - \mu_k)", "d @ inv(own) @ d"),
    (r"(x - \mu_k)^\top \Sigma^{-1} (x - \mu_k)", "d @ inv(pooled) @ d"),
    (r"\ln {\lvert \Sigma_k \rvert}", "log(det(own))"),
    (r"{\textstyle\sum_i} (x_i - \mu_{ki})^2 / \sigma_{ki}^2", "sum(d**2 / diag(own))"),
    (r"{\textstyle\sum_i} (x_i - \mu_{ki})^2 / \sigma_i^2", "sum(d**2 / diag(pooled))"),
    (r"{\textstyle\sum_i} \ln \sigma_{ki}", "sum(log(diag(own) ** 0.5))"),
    (r"{\lVert x - \mu_k \rVert}^2", "d @ d"),
    (r"\ln P_k", "log(prior)"),
    (r"&\quad", ""),
]


def as_python(line):
    line = re.sub(r"\\textcolor\{#\w+\}\{(.*)\}$", r"\1", line.split("&=")[-1].strip())
    line = re.sub(r"\\text\{([^}]*)\}", r"\1", line).replace(r"&\quad", "").replace("−", "-")
    digits = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789", ",")
    return re.sub("(?<![×\\d])10(?=[⁻⁰¹²³⁴-⁹])", "1e", line).replace("×10", "e").translate(digits)


@pytest.mark.parametrize("covariance", ["full", "shared", "diagonal", "identity"])
@pytest.mark.parametrize("data", [None, "penguins"])
def test_each_printed_form_gives_the_rules_decision(covariance, data, rng):
    settings = {} if data else {**PENGUINS, "class_priors": (5, 1, 2)}
    view = computed("boundaries", data, covariance=covariance, **settings)
    main, ladder = view.formulas()[:2]
    n_scores = 2 if data else 3
    symbols, printed = main.lines[:-n_scores], main.lines[-n_scores:]
    (marked,) = (k for k, line in enumerate(ladder.lines) if "blacktriangleright" in line)
    assert covariance in ladder.lines[marked].lower()
    for shown, rung in zip(symbols, ladder.lines[marked:], strict=False):
        assert shown.endswith(rung.split(r"\quad ")[1].strip())

    form = " ".join(symbols).removeprefix("g_k &= ")
    for tex, code in _READING:
        form = form.replace(tex, code)
    full = computed("boundaries", data, **settings).numbers()
    weights = np.array([151, 68, 123]) - 1 if data else full["class_priors"]
    known = {**vars(np), **vars(np.linalg), "pooled": np.average(full["covs"], 0, weights)}
    classes = list(zip(full["means"], full["covs"], full["class_priors"], strict=True))

    def scores(x):
        return [eval(form, {**known, "d": x - m, "own": c, "prior": p}) for m, c, p in classes]

    points = view.window.at(*rng.random((2, 200)))
    assert [np.argmax(scores(x)) for x in points] == view.classifier.decide(points).tolist()
    for line, expected in zip(printed, np.sort(scores(view.probe))[::-1], strict=False):
        values = [eval(side) for side in as_python(line).split("=")]
        assert values[0] == pytest.approx(values[-1], abs=1e-9)
        assert values[-1] == pytest.approx(expected, rel=0.005, abs=0.005)


@pytest.mark.parametrize("units", UNITS)
@pytest.mark.parametrize("origin", [0, 800])
def test_the_printed_equation_gives_the_odds_in_the_features_units(units, origin, rng):
    settings, oracles = people(units)
    for name in ("mean_a", "mean_b"):
        settings[name] = settings[name] + origin * np.array(units)
    lines = computed("boundaries", **settings).formulas()[2].lines
    start = next(k for k, line in enumerate(lines) if line.startswith("0 &="))
    code = re.sub(r"(?<=[\dx])(?=[xy])", "*", "".join(map(as_python, lines[start + 1 :])))
    at = oracles[0].rvs(50, rng)
    x, y = ((at + origin) * units).T
    printed = eval(code.strip().replace("^", "**"), {"x": x, "y": y})
    np.testing.assert_allclose(printed, oracles[0].logpdf(at) - oracles[1].logpdf(at), atol=0.1)


def test_without_results_the_plane_keeps_what_is_given():
    figure = without_layers(opened("boundaries").figures()["plane"], ["result", "guides", "key"])
    kinds = {re.sub(r" \d", "", each["name"]) for each in figure["data"]}
    assert kinds == {"inner ellipse", "ellipse", "mean", "name", "probe", "probe name"}
    assert not figure["layout"]["images"]
