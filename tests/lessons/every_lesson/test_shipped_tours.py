"""Each lesson's own tour."""

import json
import re
from itertools import pairwise

import pytest

from chanviz.engine.frames import Conversation, Request
from chanviz.engine.links import to_json
from chanviz.engine.tours.tour import read_tour, tour_file, tour_of
from chanviz.figures.marks import layers_of
from chanviz.figures.text import number, percent
from chanviz.lessons import LESSONS

pytestmark = pytest.mark.parametrize("name", LESSONS)


def test_every_step_computes_and_has_a_short_text(name):
    tour = read_tour(tour_file(name), LESSONS)
    assert 4 <= len(tour.steps) <= 8
    assert all(stop.title for stop in tour.stops)
    for stop in tour.stops:
        assert len(re.sub("<[^>]*>", "", stop.html)) < 300
        assert not stop.scene or stop.live().shown.scene.stage.grid.names


def test_it_begins_with_one_panel(name):
    first = next(stop for stop in tour_of(LESSONS[name]).stops if stop.scene)
    assert len(first.live().shown.stage.grid.names) == 1


def test_two_questions_take_an_answer(name):
    questions = [stop.question for stop in tour_of(LESSONS[name]).stops if stop.question]
    assert any(each.choices for each in questions)
    assert any(each.number for each in questions)
    for asked in (each.number for each in questions if each.number):
        assert asked.check(asked.text).is_right


def texts_in(frame):
    """All that can be read, but for the axes' ticks, which show a scale."""
    traces = [trace for figure in frame["figures"].values() for trace in figure["data"]]
    texts = [
        text for each in traces if "scale" not in each["name"] for text in each.get("text", [])
    ]
    layouts = [figure["layout"][0] for figure in frame["figures"].values()]
    texts += [each["title"]["text"] for each in layouts]
    texts += [*frame["notes"], *(each["value"] for each in frame["headlines"])]
    texts += [re.sub("<[^>]*>", " ", cell) for each in frame["formulas"] for cell in each["cells"]]
    controls = [*frame["handles"], *frame["sliders"], *frame["buttons"]]
    return [*texts, *(each["label"] for each in controls)]


def test_a_question_does_not_show_its_answer(name):
    for stop, answer in pairwise(tour_of(LESSONS[name]).stops):
        if not (stop.question and stop.scene and (stop.question.number or stop.question.choices)):
            continue
        frame = json.loads(to_json(Conversation().answer(stop.live(), Request())))
        if stop.conceal == "nothing":  # it must then ask about another scene
            assert answer.scene.params != stop.scene.params, stop.step
        else:
            assert not any(frame[key] for key in ("headlines", "notes", "formulas", "hovers"))
        if stop.conceal == "all":
            for figure in frame["figures"].values():
                assert not any("result" in layers_of(each) for each in figure["data"])
        if asked := stop.question.number:
            share = asked.value / 100 if asked.unit else asked.value
            for text in {asked.text, number(share), percent(share)}:
                if text.isdecimal() and len(text) < 3:
                    continue  # a small whole number also counts bins, and the like
                found = re.compile(rf"(?<![\d.,]){re.escape(text)}(?![.,]?\d)").search
                assert not list(filter(found, texts_in(frame))), (stop.step, text)
