"""Choosing panels, and the lessons' openings."""

from itertools import combinations

import numpy as np
import pytest

from chanviz import open_scene
from chanviz.engine.controls.stage import Grid
from chanviz.engine.exploring.variables import variables_of
from chanviz.engine.frames import Conversation, Request
from chanviz.engine.panels import closed_up
from chanviz.engine.params import limits_of
from chanviz.engine.scene import Scene
from chanviz.figures.sheet import cells
from chanviz.lessons import LESSONS
from tests.lessons.looking import live


def places(grid):
    return cells(grid.areas, grid.columns, grid.rows)


def every_view(name):
    model = LESSONS[name].params
    choices = [each for each in ("view", "step") if each in model.model_fields]
    links = [f"{key}={value}" for key in choices for value in limits_of(model, key).get("enum", [])]
    return [f"{name}?{link}" for link in links or [""]]


def test_a_figure_that_goes_leaves_its_room_to_its_neighbours():
    grid = Grid(["a b", "a c", "a d"], [3, 1], [1, 1, 2])
    found = places(closed_up(grid, ["a", "b", "d"]))
    np.testing.assert_allclose(found["a"], [0, 0.75, 0, 1])
    np.testing.assert_allclose(found["b"], [0.75, 1, 2 / 3, 1], atol=1e-6)
    np.testing.assert_allclose(found["d"], [0.75, 1, 0, 2 / 3], atol=1e-6)
    assert closed_up(grid, ["c", "d"]).areas == ["c", "d"]
    assert closed_up(grid, ["c"]) == Grid(["c"], [1], [1])


@pytest.mark.parametrize("link", [link for name in LESSONS for link in every_view(name)])
def test_any_panels_fill_the_stage_without_overlap(link):
    scene = open_scene(link)
    assert set(scene.in_view) <= set(scene.lesson.panels)
    for size in range(1, len(scene.in_view) + 1):
        for chosen in combinations(scene.in_view, size):
            found = places(scene.with_panels(chosen).stage.grid)
            assert set(found) == set(chosen)
            # Each name's bounding box: they sum to 1 only if none overlaps or leaves a gap.
            assert sum(each.width * each.height for each in found.values()) == pytest.approx(1)


def test_the_first_panel_is_the_main_figure_and_the_numbers_stay():
    whole, some = open_scene("dirichlet"), open_scene("dirichlet?panels=counts,prior")
    assert list(some.figures()) == ["counts", "prior"]
    assert some.measures() == pytest.approx(whole.measures(), nan_ok=True)


def test_a_panel_that_the_view_lacks_is_skipped_and_a_misspelt_one_is_named():
    assert list(open_scene("dirichlet?panels=posterior,close-up").figures()) == ["posterior"]
    assert open_scene("dirichlet?panels=close-up").stage.grid == open_scene("dirichlet").stage.grid
    with pytest.raises(ValueError, match=r"panels must be all, or some of .*; got postrior"):
        open_scene("dirichlet?panels=counts,postrior")
    viewer = live("dirichlet")
    problems = viewer.open_link([("panels", "postrior"), ("counts", "1,2")])
    assert len(problems) == 1 and viewer.shown.params.counts == (1, 2)


def test_ticks_add_and_remove_panels_without_computing_again():
    viewer = live("dirichlet", panels="posterior,close-up")
    view = viewer.shown.scene.view
    assert viewer.enter("panel-counts", "true").params.panels == ("posterior", "close-up", "counts")
    assert list(viewer.enter("panel-posterior", "false").scene.figures()) == ["counts"]
    with pytest.raises(ValueError, match="One panel must stay"):
        viewer.enter("panel-counts", "false")
    assert viewer.enter("panels", "all").params == LESSONS["dirichlet"].params()
    assert viewer.enter("panels", "prior").params.panels == ("prior",)
    assert viewer.shown.scene.view is view


def test_each_view_keeps_its_own_panels():
    viewer = live("channels", panels="kernels")
    assert viewer.enter("view", "triangle").params.panels == ("all",)
    assert viewer.enter("view", "encode").params.panels == ("kernels",)


def test_a_frame_holds_only_the_panels_that_are_shown():
    frame = Conversation().answer(live("dirichlet", panels="counts"), Request())
    names = Grid(**frame["grid"]).names
    assert list(frame["figures"]) == list(frame["descriptions"]) == names == ["counts"]


@pytest.mark.parametrize("name", LESSONS)
def test_hiding_a_panel_takes_nothing_from_a_sweep(name):
    whole = open_scene(name)
    for panel in whole.in_view:
        assert set(variables_of(whole.with_panels([panel]))) == set(variables_of(whole))


@pytest.mark.parametrize("name", LESSONS)
def test_an_opening_is_calm(name):
    lesson = LESSONS[name]
    scene = Scene(lesson, lesson.opening_params, {})
    assert lesson.opening.question.endswith("?") and lesson.example_in(scene.params)
    assert len(scene.stage.grid.names) <= 3
    assert len(scene.stage.headlines) <= 3
    assert not {*"∞×"} & {*"".join(each.value for each in scene.stage.headlines)}
    assert any(handle.figure in scene.stage.grid.names for handle in scene.stage.handles)
    assert scene.formulas()


def test_the_example_stays_through_a_drag_and_goes_with_its_names():
    lesson = LESSONS["dirichlet"]
    opening = Scene(lesson, lesson.opening_params, {})
    assert lesson.example_in(opening.changed({"counts": (1, 2, 3), "panels": "all"}).params)
    assert not lesson.example_in(opening.changed({"names": "red,green,blue"}).params)
    assert not lesson.example_in(lesson.params())
