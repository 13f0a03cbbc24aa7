import numpy as np
import pytest
from pydantic import TypeAdapter, ValidationError

from chanviz.figures.marks import Window
from chanviz.lessons.shared.strokes import (
    StackStrokes,
    Strokes,
    brush,
    of_page,
    on_page,
    painted,
    stroke_buttons,
)
from chanviz.maths.arrays import UNPAINTED

IMAGE = Window(0, 200, 0, 100)


def stroke(path, region=0, radius=0.02, before=""):
    return brush("image", IMAGE, before, region, radius).move(np.ravel(path).tolist())["strokes"]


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
    assert [button.move()["strokes"] for button in stroke_buttons(both)] == [first, ""]


def test_a_full_link_refuses_another_stroke():
    with pytest.raises(ValueError, match="no room"):
        stroke([[1, 1]], before="_".join(["0.1.1.1"] * 750))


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


def test_a_full_link_can_still_be_tied_to_its_slice():
    TypeAdapter(StackStrokes).validate_python(on_page("_".join(["0.1.1.1"] * 750), 99_998))


@pytest.mark.parametrize(
    "text", ["3-", "0-0.1.2.3", "0.1.2.3~", "1-2-0.1.2.3", "0.1.2.3_2-0.1.2.3"]
)
def test_other_text_is_refused_for_a_stack(text):
    with pytest.raises(ValidationError):
        TypeAdapter(StackStrokes).validate_python(text)
