"""What viewers share, what they never share, and the server's budget for memory."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

import psutil
import pytest

import chanviz as cv
from chanviz.engine.data.uploads import Upload
from chanviz.engine.exploring.sweep import Range, Sweep
from chanviz.engine.frames import Conversation, Request
from chanviz.engine.live import LiveLesson
from chanviz.hosts.streamlit.server import crowd, memory
from chanviz.lessons import LESSONS

TABLE = Upload(b"Q\nred\nred\nblue\n", "table", "my secret.csv")


def opened(lesson, uploads=()):
    live = LiveLesson(lesson, {each.name: each for each in uploads})
    live.show(lesson.opening_params)
    return live


def shared(live, request):
    return json.loads(Conversation().message(crowd.shared_answer(live, request)))


def counting(name):
    """The lesson, and the parameters that it has computed."""
    calls = []

    def compute(params, data, draft):
        calls.append(params)
        return LESSONS[name].compute(params, data, draft)

    return replace(LESSONS[name], compute=compute), calls


@pytest.mark.parametrize("name", LESSONS)
def test_a_shared_frame_is_the_viewers_own(name):
    one, other = opened(LESSONS[name]), opened(LESSONS[name])
    stage = one.shown.stage
    moves = [(each.name, [each.x * 0.9, each.y * 0.9]) for each in stage.handles[:1]]
    moves += [(each.name, [value]) for each in stage.sliders[:1] for value in (each.low, -1e20)]
    for control, values in moves:
        for final in (False, True):
            request = Request(control=control, values=values, final=final, dark=True)
            assert shared(one, request) == Conversation().answer(other, request)


def test_a_concealed_frame_is_not_taken_from_an_open_one():
    live = opened(LESSONS["dirichlet"])
    assert shared(live, Request())["headlines"]
    live.set_conceal("all")
    assert not shared(live, Request())["headlines"]


def test_no_frame_tells_of_another_viewers_file():
    owner, other = opened(LESSONS["dirichlet"], [TABLE]), opened(LESSONS["dirichlet"])
    for request in (Request(), Request(control="alpha", values=[3], final=False)):
        assert "secret" in str(shared(owner, request))
        assert "secret" not in str(shared(other, request))
    assert owner.shown.scene.uploads == {}
    owner.use_data(TABLE.name)
    other.show(owner.shown.params)
    assert shared(owner, Request())["figures"]
    assert not shared(other, Request())["figures"]


def test_a_link_that_many_open_is_computed_once():
    lesson, calls = counting("dirichlet")
    with ThreadPoolExecutor(8) as pool:
        assert all(live.shown.scene for live in pool.map(opened, [lesson] * 30))
    assert len(calls) == 1


def test_a_sweep_that_many_run_is_computed_once_and_each_can_stop():
    lesson, calls = counting("dirichlet")
    base = opened(lesson).shown.scene
    stopped, *others = (Sweep(base, [Range("alpha", 1, 20, 20)]) for _ in range(9))
    list(islice(stopped.work, 5))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda sweep: list(sweep.work), others))
    assert len(calls) <= 22
    assert (len(stopped.params), stopped.expected_seconds()) == (5, 0)
    for sweep in others:
        means = [(2 + alpha) / (10 + 3 * alpha) for alpha in range(1, 21)]
        assert sweep.measured["mean [bike]"] == pytest.approx(means)


def test_sweeps_of_an_upload_are_never_shared():
    scene = cv.open_scene("dirichlet", data=cv.File(TABLE.content))
    first, second = (Sweep(scene, [Range("alpha", 1, 5, 5)]) for _ in range(2))
    list(first.work)
    assert second.expected_seconds() > 0


def test_workers_give_the_same_frames_and_their_death_costs_none(monkeypatch):
    monkeypatch.setattr(crowd, "cpu_count", lambda: 2)
    workers, lesson, look = crowd._Workers(), LESSONS["dirichlet"], Request(final=False)
    job = lesson.name, lesson.opening_params, "nothing", look
    expected = workers.frame(*job)
    workers.start()
    try:
        worker = psutil.Process(workers._ready.result(timeout=120))
        workers._n_drags = 1  # another viewer's is under way
        assert workers.frame(*job) == expected
        worker.kill()
        assert [workers.frame(*job) for _ in range(3)] == [expected] * 3
    finally:
        workers.stop()


def test_past_the_budget_a_file_is_refused_until_there_is_room(monkeypatch):
    monkeypatch.setenv(memory.BUDGET_VARIABLE, "0.01")
    for _ in range(20):  # more often than there are places
        with pytest.raises(ValueError, match=r"used up its 0\.01 GB"), memory.room_for_a_file():
            pass
    monkeypatch.setenv(memory.BUDGET_VARIABLE, "1000")
    with memory.room_for_a_file():
        assert 0.01 < memory.used_gigabytes() < 1000
