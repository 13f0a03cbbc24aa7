"""A sweep's row, and a number typed beside a slider, is the scene at exactly that value."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import chanviz as cv
from chanviz.engine.exploring.pin import Pin
from chanviz.engine.exploring.steps import StepMaker
from chanviz.engine.exploring.variables import variables_of
from chanviz.engine.live import LiveLesson
from chanviz.figures.theme import LIGHT
from tests.engine.test_exploring import swept
from tests.lessons.every_lesson.test_headline_numbers import every_view
from tests.lessons.looking import trace

OTHER_STATES = [
    "simplex?probs=1,2,3,4,5",
    "dirichlet?alpha=1,2,4",
    "channels?domain=angle",
    "bayes-rule?step=loss&means=0,2,4&loss=0,3,7,1,0,1,2,9,0",
    "bayes-rule?means=-2,0,2,4",
    "boundaries?view=risk&reject=true",
    "boundaries?data=iris",
]


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def awkward_value(variable):
    """Near the present value, and on no slider's grid."""
    low, high = variable.usual_range()
    if variable.is_whole:
        return round(variable.value) + (-1 if variable.value - 1 >= low else 1)
    away = high if high - variable.value > variable.value - low else low
    return float(f"{variable.value + (away - variable.value) * np.pi / 2000:.12g}")


@pytest.mark.parametrize("link", [*every_view(), *OTHER_STATES])
def test_every_slider_takes_a_typed_value_as_it_is(link):
    scene = cv.open_scene(link)
    live = LiveLesson(scene.lesson, {})
    for name, variable in variables_of(scene).items():
        if name not in [slider.name for slider in scene.stage.sliders]:
            continue
        live.show(scene.params)
        shown = live.gesture(name, [value := awkward_value(variable)], is_final=True)
        assert variables_of(shown.scene)[name].value == pytest.approx(value, rel=1e-10), name
        if isinstance(given := getattr(shown.params, name, None), float):
            assert given == value, name


@pytest.mark.parametrize(
    "link",
    [*dict.fromkeys(link.partition("?")[0] for link in every_view()), "boundaries?data=iris"],
)
def test_every_parameter_and_entry_can_be_swept(link):
    scene = cv.open_scene(link)
    maker = StepMaker(scene)
    for name, variable in variables_of(scene).items():
        if not variable.is_slider and name != "n_regions":  # it would fit the image again
            params = maker.scene_at({name: (value := awkward_value(variable))}).params
            parameter, position = variable.share[::2] if variable.share else (name, 0)
            assert np.ravel(getattr(params, parameter))[position] == value


@pytest.mark.parametrize(
    ("link", "turned"),
    [
        ("mixtures?view=wavelets", "tail=0:8.8:30"),
        ("channels?view=density", "origin=0:1:8"),
        ("retrieval", "weight=0:1:8"),
        ("dirichlet", "alpha=0.001:1000:8:log"),
    ],
)
def test_a_row_equals_the_scene_at_the_value_that_it_names(link, turned):
    rows, name = rows_of(swept(link, turned).csv()), turned.partition("=")[0]
    assert len(rows) == int(turned.split(":")[2])
    for row in rows:
        scene = cv.open_scene(link, **{name: row.pop(name)})
        assert {key: float(cell) for key, cell in row.items()} == pytest.approx(scene.measures())


def test_the_histograms_moved_mass_grows_with_any_small_shift():
    moved = swept("channels?view=density", "origin=0:0.009:4").measured
    moved = moved["histogram mass moved since origin 0"]
    assert moved[0] == 0
    assert (moved[1:] > 0).all()


@pytest.mark.parametrize("probs", ["0.5,0.2,0.3", "1,0,0", "1,2,3,4"])
def test_two_shares_hold_and_the_others_give_way(probs):
    sweep = swept(f"simplex?probs={probs}", "probs-1=0:1:6", "probs-2=0:1:7")
    first, second = np.meshgrid(np.linspace(0, 1, 6), np.linspace(0, 1, 7), indexing="ij")
    rest, spread = 1 - first - second, (3**2 + 4**2) / 7**2 if probs == "1,2,3,4" else 1
    variances = 20 * (1 - first**2 - second**2 - spread * rest**2)
    expected = np.where(rest > -1e-12, variances, np.nan)
    np.testing.assert_allclose(sweep.measured["total variance"], expected, atol=1e-5)
    assert len(sweep.faults) == np.isnan(expected).sum()


@pytest.mark.parametrize("link", ["bayes-rule?step=priors&means=0,2,4", "boundaries"])
def test_two_priors_hold(link):
    sweep = swept(link, "class_priors-3=0.2:0.7:2", "class_priors-1=0.2:0.4:2")
    priors = [params.class_priors for params in sweep.params.values()]
    assert priors == [(0.2, 0.6, 0.2), (0.4, 0.4, 0.2), (0.2, 0.1, 0.7)]
    assert sweep.faults == ["The entries must sum to 1; these sum to 1.1."]


def test_the_priors_of_two_classes_exist_only_where_they_sum_to_1():
    sweep = swept("bayes-rule", "class_priors-1=0:1:4", "class_priors-2=0:1:4")
    assert list(sweep.params) == [(0, 3), (1, 2), (2, 1), (3, 0)]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("link", "total", "counts"),
    [("dirichlet", "total", "counts"), ("compare?counts_a=3,1,6", "total-a", "counts_a")],
)
def test_a_total_and_one_of_its_counts_both_hold(link, total, counts, order):
    sweep = swept(link, *[f"{total}=10:37:2", f"{counts}-2=1:19:2"][::order])
    found = {getattr(params, counts) for params in sweep.params.values()}
    assert found == {(3, 1, 6), (12, 1, 24), (6, 19, 12)}
    assert len(sweep.faults) == 1


def test_the_only_count_above_0_is_not_taken_for_the_total():
    assert swept("dirichlet?counts=3,0", "counts-1=1:2:2", "n_new=1:2:2").faults == []


def test_a_mean_and_one_of_its_entries_both_hold():
    sweep = swept("dirichlet?alpha=1,2,3", "alpha=2:4:2", "alpha-2=4:8:2")
    alphas = [(0.5, 4, 1.5), (2, 4, 6), (1, 8, 3)]
    assert [params.alpha for params in sweep.params.values()] == alphas
    expected = [stats.dirichlet_multinomial.logpmf([3, 1, 6], alpha, 10) for alpha in alphas]
    np.testing.assert_allclose(sweep.measured["log evidence"].flat[[0, 2, 3]], expected)


def test_two_thresholds_hold_and_push_the_third():
    link = "bayes-rule?means=-2,0,2,4&thresholds=-1,1,3"
    sweep = swept(link, "thresholds-1=0:4:2", "thresholds-2=2:5:2")
    found = [params.thresholds for params in sweep.params.values()]
    assert found == [(0, 2, 3), (0, 5, 5), (4, 5, 5)]
    assert sweep.faults == ["No scene has Chosen threshold 1 = 4 and Chosen threshold 2 = 2."]


def test_a_cell_does_not_need_a_scene_halfway_to_it():
    sweep = swept("boundaries?cov_a=1,0,1", "cov_a-2=2:3:2", "cov_a-1=5:10:2")
    assert [params.cov_a for params in sweep.params.values()] == [(5, 2, 1), (10, 2, 1), (10, 3, 1)]
    sweep = swept("boundaries", "class_priors-3=0.1:0.2:2", "n_classes=2:4:3")
    assert list(sweep.params) == [(0, 1), (0, 2), (1, 1), (1, 2)]


@pytest.mark.parametrize("variable", ["column", "query-1"])
@pytest.mark.parametrize("link", ["retrieval", "retrieval?data=brain"])
def test_where_only_some_values_exist_a_row_names_the_one_computed(link, variable):
    sweep = swept(link, f"{variable}=0:512:9" if link == "retrieval" else f"{variable}=0:64:3")
    rows = rows_of(sweep.csv())
    assert [row[variable] for row in rows] == [row["query [1]"] for row in rows]
    assert (rows[0][variable], sweep.faults) == ("32.0", [])


def test_a_value_that_the_scene_does_not_take_is_a_gap():
    (fault,) = swept("dirichlet?counts=2,5&alpha=1,3", "alpha=500:1000:2").faults
    assert fault == "No scene has Prior strength, mean α = 1,000; it becomes 750."


def test_a_slider_that_rounds_cannot_mislabel_a_row(monkeypatch):
    kind = type(cv.open_scene("simplex").view)
    stage = kind.stage

    def rounding(view):
        made = stage(view)
        sliders = [replace(s, move=lambda v, s=s: s.move(round(v, 1))) for s in made.sliders]
        return replace(made, sliders=sliders)

    monkeypatch.setattr(kind, "stage", rounding)
    assert list(swept("simplex", "probs-1=0:1:5").params) == [(0,), (2,), (4,)]


@pytest.mark.parametrize(
    ("link", "control", "values"),
    [
        ("simplex?probs=1,2,4,7", "probs-2", [0.123]),
        ("bayes-rule?step=loss&means=0,2,4&loss=0,3,7,1,0,1,2,9,0", "loss-1", [2.3]),
        ("dirichlet?alpha=1,2,4", "alpha", [1.3]),
        ("channels?view=density", "edge", [np.pi / 6, 0]),
        ("channels", "value-1", [np.pi / 6, 0]),
        ("mixtures?view=wavelets", "cut", [np.pi * 7, 0]),
        ("retrieval", "fusion", [np.pi / 6, 0]),
    ],
)
def test_a_drag_keeps_the_link_short(link, control, values):
    scene = cv.open_scene(link)
    (changed,) = scene.stage.changes(control, values).values()
    assert max(len(repr(float(each))) for each in np.ravel(changed)) <= 9


def test_the_csv_has_every_number_however_many():
    sweep = swept("channels?view=uncertainty&n_samples=20", "n_channels=10:12:2")
    (row, _), scene = rows_of(sweep.csv()), sweep.base
    assert {name: float(cell) for name, cell in row.items() if cell} == {
        "n_channels": 10,
        **scene.measures(),
    }
    assert len(row) == 1 + len(scene.changed({"n_channels": 12}).measures()) > 400


def test_a_pin_keeps_the_numbers_that_only_one_scene_has():
    two, three = (cv.open_scene("dirichlet", counts=c, alpha=1) for c in [(3, 1), (3, 1, 5)])
    for before, now, column, empty in [
        (two, three, "now", "pinned"),
        (three, two, "pinned", "now"),
    ]:
        row = next(row for row in rows_of(Pin(before).csv(now)) if row["name"] == "mean [3]")
        assert (float(row[column]), row[empty], row["difference"]) == (0.5, "", "")
    assert trace(Pin(two).screen(three, LIGHT).figures["differences"], "names")["text"][
        0
    ].startswith("The first 5 of ")
