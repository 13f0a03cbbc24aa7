"""Every control of every lesson, from its opening, on own data, and after a reload."""

import io
import re

import numpy as np
import pandas as pd
import pytest
import tifffile

from chanviz.engine.controls.fields import Choice
from chanviz.engine.data.uploads import Upload
from chanviz.engine.frames import Conversation, Request
from chanviz.engine.links import split_link, to_json, to_settings
from chanviz.engine.live import LiveLesson
from chanviz.engine.params import as_text
from chanviz.lessons import LESSONS
from tests.lessons.every_lesson.test_headline_numbers import every_view

BAD_TEXTS = ["", "-1e40", "x", "9, -9", "7, 5, 3, 2, 1, 8, 9"]
CODE_NAME = re.compile(r"\b[a-z]+_[a-z0-9_]+\b|\bsds\b|=(None|True|False)|\b1 [a-z]+[^su]s\b")


def own_file(kind):
    rng = np.random.default_rng(4)
    if kind == "table":
        kinds = np.arange(45) % 3
        table = pd.DataFrame(rng.gamma(9, 1 + kinds[:, None] * [0.6, 0.2, 1]), columns=[*"pqr"])
        return (
            table.round(2)
            .assign(tree=np.array(["oak", "elm", "ash"])[kinds])
            .to_csv(index=False)
            .encode()
        )
    file, stripes = io.BytesIO(), 60 + 60 * (np.arange(72) // 24)
    pages = rng.normal(stripes, 9, (2, 70, 72)).astype(np.uint8)
    tifffile.imwrite(file, pages, photometric="minisblack")
    return file.getvalue()


def viewer(link, state):
    name, pairs = split_link(link)
    live = LiveLesson(LESSONS[name], {})
    if state != "opening":
        upload = Upload(own_file(live.lesson.data.kind), live.lesson.data.kind, "mine")
        live.uploads[upload.name] = upload
        pairs = [*pairs, ("data", upload.name)]
    assert live.open_link(pairs) == []
    if state == "reloaded":
        pairs, live = list(to_settings(live.shown.params).items()), LiveLesson(live.lesson, {})
        assert live.open_link(pairs) == []
    return live


def states():
    for link in every_view():
        yield link, "opening"
        if LESSONS[split_link(link)[0]].data:
            yield from [(link, "uploaded"), (link, "reloaded")]


def requests_of(live, seen):
    """Each option of a choice, bad texts for a box, and each button. Those `seen` are left out."""
    toolbar, stage = live.toolbar(live.shown), live.shown.stage
    for field in (*toolbar.fields, *toolbar.settings):
        texts = list(map(as_text, field.options)) if isinstance(field, Choice) else BAD_TEXTS
        is_switch = field.name in ("view", "step", "show")
        for text in texts if is_switch or field.name not in seen else texts[-1:]:
            yield Request(control=field.name, text=text)
        seen.add(field.name)
    for button in stage.buttons if stage else []:
        yield Request(control=button.name)


@pytest.fixture(scope="module")
def seen():
    return {}


@pytest.mark.parametrize(("link", "state"), list(states()))
def test_every_control_gives_a_picture_or_a_plain_message_and_a_way_back(link, state, seen):
    live = viewer(link, state)
    start = live.shown
    requests = list(requests_of(live, seen.setdefault((live.lesson.name, state), set())))
    assert requests
    for request in requests:
        live.shown = start
        frame = Conversation().answer(live, request)
        assert to_json(frame)
        assert frame["grid"] or frame["problem"], request
        message = frame["problem"].partition("; got")[0]
        assert not CODE_NAME.search(re.sub(r"\(.*?\)|'.*?'", "", message)), (request, message)
        if frame["refused"]:
            assert live.shown is start, request
        elif not frame["grid"] and start.scene:
            assert live.toolbar(live.shown).named(request.control), f"a dead end: {request}"


@pytest.mark.parametrize("link", [link for link, state in states() if state == "reloaded"])
def test_after_a_reload_the_same_file_gives_the_same_scene(link):
    before, after = viewer(link, "uploaded"), viewer(link, "reloaded")
    if after.shown.scene is None:
        assert "the same file" in str(after.shown.error)
        after.uploads.update(before.uploads)
        after.use_data(next(iter(after.uploads)))
    assert to_json(after.shown.scene.numbers()) == to_json(before.shown.scene.numbers())


@pytest.mark.parametrize("link", [link for link, state in states() if state == "uploaded"])
def test_an_upload_is_shown_whatever_the_view(link):
    live = viewer(link, "opening")
    live.uploads.update(viewer(link, "uploaded").uploads)
    live.use_data(name := next(iter(live.uploads)))
    assert live.shown.scene.data.name == name
    assert live.toolbar(live.shown).fields[0].value == name


@pytest.mark.parametrize("link", list(every_view()))
def test_a_box_beside_a_slider_takes_what_its_parameter_takes(link):
    live = viewer(link, "opening")
    start = live.shown
    for slider in start.stage.sliders:
        field = live.lesson.params.model_json_schema()["properties"].get(slider.name, {})
        if "maximum" in field:
            assert (slider.limits or (slider.low, slider.high)) == (
                field["minimum"],
                field["maximum"],
            ), slider.name
