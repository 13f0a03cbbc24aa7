"""Counting votes, and keeping a lesson's histogram equal to them."""

import random
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl

import pytest
from scipy import stats

from chanviz.engine.live import LiveLesson
from chanviz.engine.poll import MOST_BALLOTS, LivePoll, Poll
from chanviz.lessons import LESSONS

BINS = ("tea", "coffee", "water")


def opened(lesson="dirichlet", query="alpha=1", bins=BINS, histogram=0):
    live = LiveLesson(LESSONS[lesson], {})
    assert live.open_link(parse_qsl(query)) == []
    votes = LivePoll(Poll("Which?", bins), live.lesson.polling, histogram, live.shown.params)
    votes.show(live)
    return live, votes


def cast(votes, live, *choices):
    for choice in choices:
        votes.poll.vote(str(sum(votes.poll.counts)), choice)
    votes.catch_up(live)


def test_concurrent_and_changed_votes_count_once_each():
    poll, rng = Poll("Which?", BINS), random.Random(0)
    minds = {str(ballot): rng.choices(range(3), k=30) for ballot in range(400)}
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda each: [poll.vote(each, bin) for bin in minds[each]], minds))
    finally:
        sys.setswitchinterval(usual)
    assert dict(enumerate(poll.counts)) == Counter(each[-1] for each in minds.values())
    assert all(poll.choice_of(ballot) == each[-1] for ballot, each in minds.items())


def test_a_full_poll_still_takes_changes_and_a_closed_one_keeps_only_counts():
    poll = Poll("Which?", BINS)
    for ballot in range(MOST_BALLOTS):
        poll.vote(str(ballot), 0)
    with pytest.raises(ValueError, match="full"):
        poll.vote("late", 1)
    poll.vote("0", 2)
    for choice in (-1, 3):
        with pytest.raises(ValueError, match="not one of"):
            poll.vote("0", choice)
    poll.close()
    with pytest.raises(ValueError, match="closed"):
        poll.vote("0", 1)
    assert (poll.counts, poll.choice_of("0")) == ((MOST_BALLOTS - 1, 0, 1), None)


@pytest.mark.parametrize(
    ("question", "bins"),
    [
        (" ", "ab"),
        ("?" * 121, "ab"),
        ("?", ["a", " "]),
        ("?", ["a b", "a  b"]),
        ("?", ["a", "b" * 61]),
        ("?", list(map(str, range(21)))),
    ],
)
def test_a_question_that_cannot_be_asked(question, bins):
    with pytest.raises(ValueError, match=r"at most|all differ"):
        Poll(question, bins)


def test_the_posterior_is_that_of_the_votes_alone():
    live, votes = opened(query="counts=30,10,60&alpha=2")
    cast(votes, live, 0, 1, 1, 1)
    assert (live.shown.params.counts, live.shown.params.names) == ((1, 3, 0), BINS)
    assert live.shown.scene.numbers()["mean"] == pytest.approx(stats.dirichlet.mean([3, 5, 2]))


def test_other_bins_fit_the_prior_and_a_name_may_hold_a_comma():
    live, votes = opened(query="alpha=1,2,3&source=1,1,2", bins=["yes, gladly", "no"])
    cast(votes, live, 1)
    assert (live.shown.params.counts, live.shown.params.names) == ((0, 1), ("yes, gladly", "no"))
    assert live.shown.scene and votes.is_shown(live)


def test_votes_and_a_drag_of_alpha_keep_each_other():
    live, votes = opened()
    start = live.shown.revision
    cast(votes, live, 0)
    live.gesture("alpha", [3], is_final=False)
    cast(votes, live, 1)
    assert votes.since(live.shown.revision) == start < live.shown.revision
    released = live.gesture("alpha", [5], is_final=True).revision
    cast(votes, live, 1)
    assert (live.shown.params.counts, live.shown.params.alpha) == ((1, 2, 0), (5,))
    assert votes.since(live.shown.revision) == released


@pytest.mark.parametrize(
    ("field", "text"),
    [("names", "coffee, tea, water"), ("counts", "7,7,7"), ("counts", "1,0"), ("bins", "4")],
)
def test_votes_wait_while_the_presenter_shows_other_bins_or_counts(field, text):
    live, votes = opened()
    cast(votes, live, 0)
    own = live.enter(field, text).params
    cast(votes, live, 1, 1)
    assert live.shown.params == own
    assert (votes.is_shown(live), votes.has_news, sum(votes.counted)) == (False, False, 3)
    votes.show(live)
    assert (live.shown.params.counts, live.shown.params.names) == ((1, 2, 0), BINS)


@pytest.mark.parametrize(
    ("query", "other"),
    [
        ("counts_a=4,5,6&names=tea,coffee,water", (4, 5, 6)),
        ("counts_a=4,5,6&names=coffee,tea,water", (0, 0, 0)),
        ("counts_a=4,5", (0, 0, 0)),
        ("data=iris&counts_a=4,5,6&names=tea,coffee,water", (0, 0, 0)),
    ],
)
def test_the_other_histogram_stays_only_under_its_own_names(query, other):
    live, votes = opened("compare", query, histogram=1)
    cast(votes, live, 2, 2)
    params = live.shown.params
    assert (params.counts_a, params.counts_b, params.data) == (other, (0, 0, 2), "")


def test_after_a_reset_both_groups_come_back():
    live, votes = opened("compare", "counts_a=4,5,6&names=tea,coffee,water&groups=x,y", histogram=1)
    live.enter("counts_a", "1,2,3")
    cast(votes, live, 0)
    live.show(live.lesson.opening_params)
    cast(votes, live, 0)
    votes.show(live)
    params = live.shown.params
    assert (params.counts_a, params.counts_b, params.groups) == ((1, 2, 3), (2, 0, 0), ("x", "y"))
