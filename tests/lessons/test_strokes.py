import numpy as np
import pytest
from pydantic import TypeAdapter, ValidationError

import chanviz as cv
from chanviz.engine.links import within_address
from chanviz.engine.saving.scene_file import read_scene, scene_json
from chanviz.figures.marks import Window
from chanviz.lessons import LESSONS
from chanviz.lessons.shared.strokes import (
    Canvas,
    Painting,
    StackStrokes,
    Strokes,
    of_page,
    on_page,
    painted,
    up_to,
)
from chanviz.maths.arrays import UNPAINTED
from tests.lessons.looking import live

IMAGE = Window(0, 200, 0, 100)


def tools(strokes, region=0, radius=0.02, erases=False):
    place = {"figure": "image", "image": IMAGE, "name": ""}
    return Painting(strokes=strokes, region=region, radius=radius, erases=erases, **place)


def stroke(path, before="", **options):
    return tools(before, **options).brush.move(np.ravel(path).tolist())["strokes"]


def test_a_stroke_covers_the_pixels_within_its_radius_of_the_path():
    angles = np.linspace(0, 5, 300)
    path = np.column_stack([130 + 30 * np.cos(angles), 60 + 30 * np.sin(angles)])
    text = stroke(path, region=2)
    rows, columns = np.indices((100, 200)) + 0.5
    distance = np.hypot(columns[..., None] - path[:, 0], 100 - rows[..., None] - path[:, 1]).min(-1)
    found = painted(text, (100, 200))
    assert (found[distance < 2.5] == 2).all()
    assert (found[distance > 6] == UNPAINTED).all()
    assert len(text) < 300


def test_a_tap_with_the_finest_brush_paints_one_pixel():
    found = painted(stroke([[10.5, 99.5]], radius=0), (100, 200))
    assert np.argwhere(found != UNPAINTED).tolist() == [[0, 10]]


def test_a_stroke_that_turns_back_keeps_its_far_end():
    assert painted(stroke([[10, 50], [190, 50], [20, 50]]), (100, 200))[50, 188] == 0


def test_the_last_stroke_wins_and_can_be_undone():
    first = stroke([[50, 50]])
    both = stroke([[50, 50]], region=1, before=first)
    assert painted(both, (100, 200))[50, 50] == 1
    moves = {button.name: button.move() for button in tools(both).buttons([])}
    assert (moves["undo"], moves["clear"]) == ({"strokes": first}, {"strokes": ""})


def test_the_eraser_rubs_out_what_it_crosses_and_later_strokes_cover_it():
    line = stroke([[10, 50], [190, 50]])
    rubbed = stroke([[100, 0], [100, 99]], before=line, erases=True)
    assert painted(rubbed, (100, 200))[50, [90, 100, 110]].tolist() == [0, UNPAINTED, 0]
    assert painted(stroke([[100, 50]], before=rubbed, region=1), (100, 200))[50, 100] == 1
    assert up_to("2.1.1.1_e.1.1.1_0.1.1.1_e.2.2.2_3.1.1.1", 2) == "0.1.1.1_e.2.2.2"


def test_a_canvas_that_has_drawn_other_strokes_draws_the_same():
    canvas, first = Canvas((100, 200)), "0.100.500.500.9000.500_1.100.900.100.900.9000"
    for text in (first, f"{first}_e.300.900.500", f"{first}5", "2.1.1.1", "", first):
        np.testing.assert_array_equal(canvas.painted(text), painted(text, (100, 200)))


@pytest.mark.parametrize("name", ["segmentation", "random-fields"])
def test_undo_and_redo_walk_through_every_change_and_then_through_the_links_strokes(name):
    given = "0.100.500.500_1.100.900.900"
    view = {"view": "paint", "method": "strokes"} if name == "segmentation" else {}
    viewer = live(name, strokes=given, **view)

    def after(control, *values):
        return viewer.gesture(control, values, is_final=True).params.strokes

    viewer.gesture("brush", [10, 10], is_final=False)
    states = ["", "0.100.500.500", given, after("brush", 50, 50), after("clear")]
    if name == "segmentation":
        states.append(after("example"))
    assert [after("undo") for _ in states] == [*states[-2::-1], ""]
    assert [after("redo") for _ in states] == [*states[1:], states[-1]]
    after("undo")
    assert after("brush", 20, 20) == after("redo")
    after("eraser")
    assert after("brush", 20, 20).rpartition("_")[2].startswith("e.")
    after("region-1")
    assert not viewer.shown.params.eraser


@pytest.mark.parametrize("name", ["segmentation", "random-fields"])
def test_a_thousand_strokes_go_in_the_scene_file_and_their_link_says_so(name, rng):
    paths = rng.integers(1000, 9999, (1000, 2)).repeat(20, axis=0).reshape(1000, 40)
    strokes = "_".join(".".join(map(str, [k % 3, 50, *path])) for k, path in enumerate(paths))
    view = {"view": "paint", "method": "texture"} if name == "segmentation" else {}
    scene = cv.open_scene(name, strokes=strokes, **view)
    assert any("save the scene file" in note for note in scene.stage.notes)
    assert read_scene(scene_json(scene), LESSONS).params == scene.params
    query = within_address(scene.link.partition("?")[2])
    assert len(query) < 100
    with pytest.raises(ValueError, match="no room for the strokes: open the scene file"):
        cv.open_scene(f"{name}?{query}")


def test_a_full_scene_refuses_another_stroke():
    with pytest.raises(ValueError, match="no room"):
        stroke([[1, 1]], before="_".join(["0.1.1.1"] * 62_500))


@pytest.mark.parametrize("text", ["0.1", "0.1.2", "8.1.2.3", "0.1.2.3_", "0.1.2.33333", "0.1.2.٣"])
def test_other_text_is_refused(text):
    with pytest.raises(ValidationError):
        TypeAdapter(Strokes).validate_python(text)


def test_strokes_that_name_no_slice_apply_to_all_until_they_are_tied():
    own, other = "0.1.2.3_1.1.2.3", "2.5.6.7"
    assert of_page(own, 0) == of_page(own, 7) == own
    tied = on_page(own, 7)
    assert [of_page(tied, page) for page in (0, 7, 77)] == ["", own, ""]
    assert on_page(tied, 2) == tied
    mixed = on_page(f"{other}~{tied}", 2)
    assert [of_page(mixed, page) for page in (0, 2, 7)] == ["", other, own]
    assert on_page("", 3) == ""


def test_a_full_scene_can_still_be_tied_to_its_slice():
    TypeAdapter(StackStrokes).validate_python(on_page("_".join(["0.1.1.1"] * 62_500), 99_998))


@pytest.mark.parametrize(
    "text", ["3-", "0-0.1.2.3", "0.1.2.3~", "1-2-0.1.2.3", "0.1.2.3_2-0.1.2.3"]
)
def test_other_text_is_refused_for_a_stack(text):
    with pytest.raises(ValidationError):
        TypeAdapter(StackStrokes).validate_python(text)
