"""Sweeps and pins, against closed forms."""

import csv
import io
from itertools import islice

import numpy as np
import pytest
from scipy import special, stats

import chanviz as cv
from chanviz.engine.exploring.pin import Pin
from chanviz.engine.exploring.sweep import Range, Sweep
from chanviz.engine.exploring.variables import variables_of
from chanviz.engine.links import to_json
from chanviz.figures.theme import LIGHT
from chanviz.lessons import LESSONS
from chanviz.maths.simplex import TRIANGLE
from tests.lessons.looking import index_at, places, trace


def swept(link, *ranges):
    sweep = Sweep(cv.open_scene(link), [Range.parsed(text) for text in ranges])
    list(sweep.work)
    return sweep


def test_a_logarithmic_sweep_gives_the_evidence_in_its_curve_and_its_csv():
    sweep, alphas = swept("dirichlet?alpha=1", "alpha=0.01:100:5:log"), np.geomspace(0.01, 100, 5)
    expected = [stats.dirichlet_multinomial.logpmf([3, 1, 6], [a] * 3, 10) for a in alphas]
    sweep.show_measure("log_evidence")
    figure = sweep.screen(sweep.base, LIGHT).figures["sweep"]
    np.testing.assert_allclose(places(figure, "curve").T, [np.log10(alphas), expected], atol=1e-9)
    np.testing.assert_allclose(places(figure, "shown"), [[0, -np.log(66)]], atol=1e-9)
    rows = list(csv.DictReader(io.StringIO(sweep.csv().decode("utf-8-sig"))))
    np.testing.assert_allclose([float(row["log evidence"]) for row in rows], expected)
    assert [float(row["alpha"]) for row in rows] == [0.01, 0.1, 1, 10, 100]


def test_two_entries_of_one_vector_give_a_heat_map_the_right_way_round():
    sweep = swept("bayes-rule?sds=1,1&class_priors=1,1", "means-1=-3:0:4", "means-2=1:2:3")
    gaps = np.linspace(1, 2, 3) - np.linspace(-3, 0, 4)[:, None]
    errors = special.ndtr(-gaps / 2)
    np.testing.assert_allclose(sweep.measured["error rate"], errors, atol=1e-9)
    sweep.show_measure("error rate")
    image = sweep.screen(sweep.base, LIGHT).figures["sweep"]["layout"]["images"][0]
    shares = (errors - errors.min()) / np.ptp(errors)
    np.testing.assert_allclose(index_at(image, *np.indices((4, 3))), 254 * shares, atol=0.51)


def test_whole_numbers_are_taken_once_each():
    assert swept("simplex", "n_trials=1:4:30").axes[0].values.tolist() == [1, 2, 3, 4]


def test_a_step_without_a_result_leaves_a_gap_and_is_named():
    sweep = swept("boundaries?cov_a=1,0,1", "cov_a-2=0:2:3")
    assert np.isnan(sweep.measured["error rate"]).tolist() == [False, True, True]
    assert "Steps without a result: 2. cov_a must be" in sweep.stage(sweep.base).notes[0]


def test_a_stopped_sweep_keeps_what_it_has():
    sweep = Sweep(cv.open_scene("dirichlet"), [Range("alpha", 1, 10, 10)])
    list(islice(sweep.work, 3))
    stage = sweep.stage(sweep.base)
    assert stage.notes == ["Stopped after 30% of the steps."]
    assert stage.changes("sweep-1", [10])["alpha"] == (3,)


@pytest.mark.parametrize(
    ("ranges", "message"),
    [
        (["alpha=1:2"], "NAME=START:STOP:STEPS"),
        (["colour=1:2:3"], "a sweep can turn alpha, total"),
        (["alpha=1:nan:3"], "must stay from"),
        (["seed=0:2:3:log"], "above 0"),
        (["alpha=1:2:201"], "200"),
        (["alpha=1:1:3"], "two different values"),
        (["alpha=1:2:3", "alpha=1:2:3"], "two different ones"),
    ],
)
def test_a_bad_sweep_is_explained(ranges, message):
    with pytest.raises(ValueError, match=message):
        swept("dirichlet", *ranges)


def test_an_animation_keeps_its_axes_and_colours():
    sweep = swept("dirichlet?alpha=1", "total=10:40:3")
    frames = [sweep.figures(scene, LIGHT) for scene in sweep.scenes()]
    assert len({tuple(each["counts"]["layout"]["yaxis"]["range"]) for each in frames}) == 1
    assert len({tuple(trace(each["posterior"], "key")["text"]) for each in frames}) == 1
    first_peak, last_peak = (
        stats.dirichlet.pdf([0.3, 0.1, 0.6], np.array([3, 1, 6]) * k + 1) for k in (1, 4)
    )
    place = np.array([0.3, 0.1, 0.6]) @ TRIANGLE
    shade = index_at(frames[0]["posterior"]["layout"]["images"][0], *place)
    assert shade == pytest.approx(255 * first_peak / last_peak, abs=1.5)


@pytest.mark.parametrize("name", LESSONS)
def test_each_lessons_first_slider_sweeps_as_it_is_offered(name):
    scene = cv.open_scene(name)
    variable = next(iter(variables_of(scene).values()))
    sweep = Sweep(scene, [Range(variable.name, *variable.usual_range(), 3, variable.is_log)])
    list(sweep.work)
    assert sweep.faults == []
    for step in sweep.scenes():
        view = sweep.screen(step, LIGHT)
        assert set(view.figures) == set(view.stage.grid.names)


def test_a_pin_shares_axes_and_lists_the_differences():
    before, now = (cv.open_scene("dirichlet", counts=c, alpha=1) for c in [(3, 1, 6), (30, 1, 6)])
    figures = Pin(before, "counts").screen(now, LIGHT).figures
    assert figures["pinned"]["layout"]["yaxis"] == figures["counts"]["layout"]["yaxis"]
    table = {name: trace(figures["differences"], name)["text"] for name in ("names", "differences")}
    difference = table["differences"][table["names"].index("log evidence")]
    assert float(difference.replace("−", "-")) == pytest.approx(np.log(66 / 741), abs=0.005)
    assert Pin(before).settings_that_differ(now) == [("Counts", "3, 1, 6", "30, 1, 6")]


def test_a_pin_shares_its_colour_scale_and_lets_it_shrink_again():
    def top_of_bar(figure):
        bar, ticks = figure["layout"]["images"][-1], trace(figure, "key")
        return float(ticks["text"][-1]) / (1 - (bar["y"] - ticks["y"][-1]) / bar["sizey"])

    def keys(now):
        figures = pin.screen(cv.open_scene("dirichlet", counts=now, alpha=1), LIGHT).figures
        return [top_of_bar(figures[name]) for name in ("pinned", "posterior")]

    def peak(counts):
        return stats.dirichlet(np.add(counts, 1)).pdf(np.divide(counts, sum(counts)))

    pin = Pin(cv.open_scene("dirichlet", counts=(3, 1, 6), alpha=1))
    assert keys((6, 2, 12)) == pytest.approx([peak((6, 2, 12))] * 2, rel=0.01)
    assert keys((1, 1, 2)) == pytest.approx([peak((3, 1, 6))] * 2, rel=0.01)


def test_a_pin_keeps_what_is_drawn_under_its_handle():
    before, now = (cv.open_scene("dirichlet", counts=c) for c in [(7e4, 3e4), (2e4, 8e4)])
    alone, beside = now.figures()["posterior"], Pin(before).screen(now, LIGHT).figures["posterior"]
    for own, shown in zip(alone["data"], beside["data"], strict=True):
        np.testing.assert_array_equal([own["x"], own["y"]], [shown["x"], shown["y"]])


def test_a_sweep_says_when_no_number_changes():
    for sweep, is_said in [
        (swept("boundaries", "turn=0:40:3"), True),
        (swept("dirichlet", "alpha=1:2:3"), False),
    ]:
        assert any("No number" in note for note in sweep.stage(sweep.base).notes) == is_said


@pytest.mark.parametrize(
    ("link", "variable", "absent"),
    [
        ("bayes-rule", "sds-2", "zoom"),
        ("compare", "counts_b-3", "counts_b-4"),
        ("boundaries", "probe-1", "mean_d-1"),
        ("boundaries?data=iris", "loss-2", "mean_a-1"),
        ("mixtures", "means-6", "means-7"),
    ],
)
def test_a_vector_that_is_left_empty_sweeps_from_the_values_in_use(link, variable, absent):
    scene = cv.open_scene(link)
    variables = variables_of(scene)
    assert absent not in variables
    same = scene.changed(variables[variable].move(variables[variable].value))
    assert same.measures() == pytest.approx(scene.measures(), nan_ok=True)


def test_an_infinite_number_is_pinned_and_swept_as_infinite():
    before, now = (cv.open_scene("compare", counts_a=a) for a in [(10, 0, 5), (7, 1, 7)])
    table = Pin(before).screen(now, LIGHT).figures["differences"]
    row = trace(table, "names")["text"].index("plug-in KL B against A")
    assert [trace(table, name)["text"][row] for name in ("pinned", "differences")] == ["∞", "−∞"]
    sweep = swept("compare", "alpha=1:2:3")
    sweep.show_measure("plug_in_kl_b_against_a")
    stage = sweep.stage(sweep.base)
    assert stage.headlines[-1].value == "∞"
    assert "Steps where this number is infinite, and not drawn: 3." in stage.notes


def test_a_pin_lays_out_both_figures_on_the_window_that_they_share():
    wide, tall = (cv.open_scene("bayes-rule", sds=sds) for sds in [(1, 1.3), (0.25, 1.3)])
    figures, alone = Pin(wide).screen(tall, LIGHT).figures, tall.figures()["densities"]
    for name in ("pinned", "densities"):
        assert figures[name]["layout"]["yaxis"] == alone["layout"]["yaxis"]


def test_very_different_peaks_share_a_logarithmic_scale():
    before, now = (cv.open_scene("dirichlet", counts=c) for c in [(3, 1, 6), (300, 100, 600)])
    figures = Pin(before).screen(now, LIGHT).figures
    assert trace(figures["pinned"], "key title")["text"] == ["density (log scale)"]
    assert trace(figures["pinned"], "key")["text"] == trace(figures["posterior"], "key")["text"]


@pytest.mark.parametrize("name", LESSONS)
def test_the_first_variable_changes_the_first_figure(name):
    scene = cv.open_scene(name)
    variable = next(iter(variables_of(scene).values()))
    ends = [scene.changed(variable.move(end)) for end in variable.usual_range()]
    assert len({to_json(next(iter(each.figures().values()))) for each in ends}) == 2
