"""How long, and within what memory, the sessions of absent viewers are kept."""

import asyncio
import gc
import tracemalloc
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from streamlit.runtime.session_manager import SessionInfo
from streamlit.runtime.state import SessionState

import chanviz as cv
from chanviz.hosts.streamlit.server import absent_viewers
from chanviz.hosts.streamlit.server.absent_viewers import AbsentViewers, Farewells

CLOSED, LOST = 1001, 1005
MEGABYTE = 2**20


@pytest.fixture
def clock(monkeypatch):
    time = SimpleNamespace(now=0, monotonic=lambda: time.now)
    monkeypatch.setattr(absent_viewers, "time", time)
    return time


@pytest.fixture
def store():
    return AbsentViewers(closed_seconds=120)


@pytest.fixture
def leave(store, clock):
    def disconnect(name, code, held=None):
        session = Mock(id=name, session_state=SessionState())
        session.session_state._old_state["held"] = held

        async def receive():
            return {"type": "websocket.disconnect", "code": code}

        async def endpoint(_, receive, __):
            await receive()
            store.save(SessionInfo(None, session))

        clock.now += 0.001
        asyncio.run(Farewells(endpoint)({"type": "websocket"}, receive, None))
        return session

    return disconnect


def kept(store):
    asyncio.run(store.tidy())
    return [info.session.id for info in store.list()]


def test_a_sleeper_outlasts_a_lecture_and_a_closed_tab_does_not(store, leave, clock):
    sessions = leave("closed", CLOSED), leave("asleep", LOST)
    for minutes, names in [
        (1, ["closed", "asleep"]),
        (3, ["asleep"]),
        (179, ["asleep"]),
        (181, []),
    ]:
        clock.now = 60 * minutes
        assert kept(store) == names
    for session in sessions:
        session.shutdown.assert_called_once()


def test_many_closed_tabs_push_no_sleeper_out(store, leave):
    leave("asleep", LOST)
    for tab in range(absent_viewers.MOST_SESSIONS + 10):
        leave(tab, CLOSED)
    assert kept(store) == ["asleep", *range(11, absent_viewers.MOST_SESSIONS + 10)]


def test_the_oldest_make_room_and_what_is_shared_counts_once(store, leave, monkeypatch):
    monkeypatch.setattr(absent_viewers, "MOST_BYTES", 4.5 * MEGABYTE)
    sample = np.zeros(MEGABYTE, np.uint8)
    leave("oldest", LOST, [sample, bytes(MEGABYTE)])
    leave("file", LOST, [sample, bytes(MEGABYTE)])
    leave("table", LOST, [sample, pd.DataFrame({"x": np.zeros(MEGABYTE // 8)})])
    assert kept(store) == ["oldest", "file", "table"]
    leave("view", LOST, [sample, np.zeros(MEGABYTE, np.uint8)[:1]])
    leave("too large alone", LOST, bytes(5 * MEGABYTE))
    assert kept(store) == ["file", "table", "view"]


def test_a_scenes_size_is_near_what_python_allocated(tmp_path, rng):
    def opened(side):
        np.save(tmp_path / "a.npy", rng.normal(size=(side, side)))
        return cv.open_scene("segmentation", data=cv.File(tmp_path / "a.npy"), method="otsu")

    opened(50)  # for the imports
    tracemalloc.start()
    scene = opened(700)
    gc.collect()
    allocated = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert absent_viewers._bytes_held(scene, set()) == pytest.approx(allocated, rel=0.2)
