import gc
import json
import weakref

from chanviz.engine.data.datasets import MissingUploadError
from chanviz.engine.data.uploads import Upload
from chanviz.engine.frames import Conversation, Request
from chanviz.engine.live import LiveLesson
from chanviz.lessons.mixtures.points import points_of


def opened(name, uploads=None, **settings):
    lesson = LiveLesson(name, uploads or {})
    return lesson, lesson.open_link(list(settings.items()))


def answer(conversation, lesson, **request):
    return json.loads(conversation.answer(lesson, Request(**request)))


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
    assert lesson.shown.view.source.table.features[1] == "sepal_width_cm"


def test_an_upload_is_not_reachable_by_another_viewer():
    table = Upload(b"a,b,c\n1,2,3\n4,5,6\n", "table", "private.csv")
    owner, _ = opened("simplex", {table.name: table}, data=table.name)
    stranger, _ = opened("simplex", data=table.name)
    assert owner.shown.view.table.n_rows == 2
    assert isinstance(stranger.shown.error, MissingUploadError)
    assert answer(Conversation(), stranger)["figures"] == {}


def test_a_token_ends_with_its_lesson():
    lesson, _ = opened("simplex")
    token = lesson.token
    assert LiveLesson.find(token) is lesson
    del lesson
    gc.collect()
    assert LiveLesson.find(token) is None


def test_rows_fitted_by_em_end_with_their_upload():
    table = Upload(b"a,b\n1,2\n4,9\n2,7\n8,1\n5,5\n", "table", "private.csv")
    lesson, _ = opened("mixtures", {table.name: table}, data=table.name)
    rows = weakref.ref(points_of(lesson.shown.params, table.read()))
    del lesson, table
    gc.collect()
    assert rows() is None
