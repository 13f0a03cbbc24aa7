"""The address that a class is given, and how long a poll lasts."""

import gc

import ifaddr
import pytest

from chanviz.engine.live import LiveLesson
from chanviz.engine.poll import Poll
from chanviz.hosts.streamlit.polls import open_polls
from chanviz.hosts.streamlit.polls.open_polls import OpenPoll, find_poll
from chanviz.hosts.streamlit.polls.presenter import carry_out, take_over
from chanviz.hosts.streamlit.server.addresses import class_addresses
from chanviz.hosts.streamlit.visit import Visit
from chanviz.lessons import LESSONS

BOTH = ["http://192.0.2.7:8501/a", "http://198.51.100.2:8501/a"]


@pytest.mark.parametrize(
    ("host", "page", "expected"),
    [
        ("127.0.0.1", "http://127.0.0.1:8501/a/dirichlet", []),
        ("localhost", "http://app.localhost:8501/a/dirichlet", []),
        ("::1", "http://[::1]:8501/a/dirichlet", []),
        ("127.0.0.1", "https://me:word@course.test/a/dirichlet", ["https://course.test/a"]),
        ("0.0.0.0", "http://localhost:8501/a/dirichlet", BOTH),
        ("0.0.0.0", "http://0.0.0.0:8501/a/dirichlet", BOTH),
        ("0.0.0.0", "http://198.51.100.2:8501/a/dirichlet", BOTH[1:]),
        ("192.0.2.7", "http://localhost:9000/a/dirichlet", BOTH[:1]),
    ],
)
def test_the_address_for_students(host, page, expected, monkeypatch):
    options = {"server.address": host, "server.port": 8501, "server.baseUrlPath": "a"}
    own = ["127.0.0.1", "169.254.3.4", "192.0.2.7", "198.51.100.2"]
    adapter = ifaddr.Adapter("net", "net", [ifaddr.IP(each, 24, "net") for each in own])
    monkeypatch.setattr("streamlit.get_option", options.get)
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: [adapter])
    assert class_addresses(page) == expected


def new_visit(lesson="dirichlet"):
    live = LiveLesson(LESSONS[lesson], {})
    return Visit(live, live.shown)


def asking():
    visit = new_visit()
    polling, params = visit.live.lesson.polling, visit.params
    visit.poll = OpenPoll(Poll("Which?", "ab"), polling, 0, params=params, server="http://x.test")
    carry_out(visit, "show")
    return visit, visit.poll.address.rpartition("/")[2]


def test_a_poll_ends_with_its_visit_and_makes_room_for_another(monkeypatch):
    gc.collect()
    monkeypatch.setattr(open_polls, "MOST_POLLS", 1)
    visit, code = asking()
    assert find_poll(code) is visit.poll.poll
    with pytest.raises(ValueError, match="open polls"):
        asking()
    del visit
    gc.collect()
    assert find_poll(code) is None
    assert asking()[0].poll.poll.is_open


def test_closing_takes_in_the_votes_that_no_frame_has_shown():
    visit, code = asking()
    find_poll(code).vote("late", 1)
    carry_out(new_visit(), "close")
    assert find_poll(code)
    carry_out(visit, "close")
    assert (find_poll(code), visit.poll, visit.live.shown.params.counts) == (None, None, (0, 1))


def test_a_poll_moves_only_to_a_visit_of_its_own_lesson():
    (visit, code), other, reloaded = asking(), new_visit("compare"), new_visit()
    find_poll(code).vote("one", 0)
    take_over(other, visit)
    take_over(reloaded, visit)
    assert (other.poll, visit.poll, reloaded.live.shown.params.counts) == (None, None, (1, 0))
