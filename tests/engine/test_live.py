import json
from dataclasses import replace

import pytest

from chanviz.engine.data.datasets import MissingUploadError
from chanviz.engine.data.references import Reference
from chanviz.engine.data.uploads import Upload
from chanviz.engine.frames import Conversation, Request
from chanviz.engine.links import to_json
from chanviz.engine.live import LiveLesson
from chanviz.lessons import LESSONS


def opened(name, uploads=None, **settings):
    lesson = LiveLesson(LESSONS[name], uploads or {})
    return lesson, lesson.open_link(list(settings.items()))


def answer(conversation, lesson, **request):
    return json.loads(to_json(conversation.answer(lesson, Request(**request))))


def test_only_a_final_gesture_changes_the_state():
    lesson, _ = opened("dirichlet")
    assert lesson.gesture("total", [100], is_final=False).params.counts == (30, 10, 60)
    assert lesson.shown.params.counts == (3, 1, 6)
    lesson.gesture("total", [20], is_final=True)
    assert lesson.shown.params.counts == (6, 2, 12)


def test_a_slider_released_at_its_end_keeps_the_proportions():
    lesson, _ = opened("dirichlet")
    for total in (1, 1000):
        lesson.gesture("total", [total], is_final=True)
    assert lesson.shown.params.counts == (300, 100, 600)
    lesson.change({"counts": (1, 1, 0)})
    assert lesson.gesture("total", [10], is_final=True).params.counts == (5, 5, 0)


def test_a_refused_gesture_is_explained_and_loses_nothing():
    lesson, _ = opened("dirichlet", counts="4,4,1")
    frame = answer(Conversation(), lesson, control="alpha", values=[-1])
    assert frame["problem"] == "Prior strength α must be from 0.001 to 1,000; got -1."
    assert "posterior" in frame["figures"]
    assert lesson.shown.params.counts == (4, 4, 1)


def test_a_frame_leaves_out_what_has_not_changed():
    (lesson, _), conversation = opened("segmentation", outlines="true"), Conversation()
    first = answer(conversation, lesson)["figures"]
    second = answer(conversation, lesson, control="level-1", values=[1200])["figures"]
    assert None not in first["rival"]["images"]
    assert [image is None for image in second["rival"]["images"]] == [True, False]


def test_a_link_to_a_missing_column_keeps_the_rest():
    lesson, problems = opened("boundaries", data="iris", x="height", y="sepal_width_cm")
    assert problems[0].startswith("x must be a column of numbers (sepal_length_cm,")
    assert lesson.shown.stage.chosen["y"] == "sepal_width_cm"


def test_an_upload_is_not_reachable_by_another_viewer():
    table = Upload(b"a,b,c\n1,2,3\n4,5,6\n", "table", "private.csv")
    owner, _ = opened("simplex", {table.name: table}, data=table.name)
    stranger, _ = opened("simplex", data=table.name)
    assert len(owner.shown.scene.data.content) == 2
    assert isinstance(stranger.shown.error, MissingUploadError)
    assert answer(Conversation(), stranger)["figures"] == {}


def test_a_frame_leaves_out_a_toolbar_and_formulas_that_have_not_changed():
    (lesson, _), conversation = opened("dirichlet"), Conversation()
    first, second = answer(conversation, lesson), answer(conversation, lesson)
    assert all(first[part] and second[part] is None for part in ("toolbar", "formulas"))
    draft = answer(conversation, lesson, control="total", values=[70], final=False)
    assert "<mn>21</mn>" in draft["formulas"][0]["cells"][3]
    assert draft["toolbar"]["fields"][3]["value"] == "21, 7, 42"


@pytest.mark.parametrize("text", ["1,200, 3,400", "1,5 3", "1, 2,5"])
def test_commas_that_can_be_read_in_two_ways_are_refused(text):
    lesson, _ = opened("dirichlet")
    frame = answer(Conversation(), lesson, control="counts", text=text)
    assert ("two ways" in frame["problem"], frame["refused"]) == (True, "counts")
    assert lesson.shown.params.counts == (3, 1, 6)


@pytest.mark.parametrize("text", ["1200,3400", "1200, 3400", "1200 3400"])
def test_commas_or_spaces_alone_separate_numbers(text):
    assert opened("dirichlet")[0].enter("counts", text).params.counts == (1200, 3400)


def test_data_that_is_chosen_again_has_its_columns_again():
    lesson, _ = opened("copula", data="iris", x="petal_width_cm")
    assert lesson.enter("data", "wine").params.x == ""
    assert lesson.enter("data", "iris").params.x == "petal_width_cm"


def test_a_table_read_in_another_way_keeps_the_columns_that_it_still_has():
    table = Upload(b"a,b,c\n1,2,3\n4,5,7\n2,1,1\n", "table")
    lesson, _ = opened("copula", {table.name: table}, data=f"{table.name}.header-1", x="c")
    lesson.use_data(table.name)
    assert (lesson.shown.params.data, lesson.shown.params.x) == (f"{table.name}.header-1", "c")
    lesson.use_table(Reference(table.name, decimal="point"))
    assert lesson.shown.params.x == "c"
    lesson.use_table(Reference(table.name, header=2))
    assert (lesson.shown.params.x, len(lesson.shown.scene.data.content)) == ("", 2)


def test_another_lesson_reads_a_table_as_the_viewer_has_settled():
    plain = Upload(b"a;b\n1,234;2\n3,500;1\n2,125;4\n", "table")
    table = replace(plain, reading=Reference(plain.name, decimal="comma"))
    lesson, _ = opened("copula", {table.name: table})
    assert lesson.enter("data", table.name).scene.data.content["a"].max() == 3.5
