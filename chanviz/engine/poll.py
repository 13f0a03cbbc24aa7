"""A question to a class, whose votes are the counts of a lesson's histogram."""

import threading
from collections.abc import Sequence
from typing import Generic

from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.lesson import Polling
from chanviz.engine.live import LiveLesson
from chanviz.engine.names import LONGEST_NAME, MOST_NAMES
from chanviz.engine.params import Changes, P, updated

LONGEST_QUESTION = 120
MOST_BALLOTS = 2000


class Poll:
    """The question and its bins never change. A ballot is a random text that one browser holds."""

    def __init__(self, question: str, bins: Sequence[str]) -> None:
        self.question = " ".join(question.split())
        self.bins = tuple(" ".join(name.split()) for name in bins if name.strip())
        if not 0 < len(self.question) <= LONGEST_QUESTION:
            raise ValueError(f"Type a question of at most {LONGEST_QUESTION} characters.")
        if not 2 <= len(set(self.bins)) == len(self.bins) <= MOST_NAMES:
            raise ValueError(f"Give 2 to {MOST_NAMES} answers that all differ, one on each line.")
        if max(map(len, self.bins)) > LONGEST_NAME:
            raise ValueError(f"An answer may have at most {LONGEST_NAME} characters.")
        self.is_open = True
        self._choices: dict[str, int] = {}  # by ballot
        self._counts = [0] * len(self.bins)
        self._lock = threading.Lock()

    @property
    def counts(self) -> tuple[int, ...]:
        with self._lock:
            return tuple(self._counts)

    def choice_of(self, ballot: str) -> int | None:
        return self._choices.get(ballot)

    def vote(self, ballot: str, choice: int) -> None:
        """A ballot's new vote replaces its old one. The ValueError is meant for the voter."""
        with self._lock:
            if not self.is_open:
                raise ValueError("This poll is closed.")
            if choice not in range(len(self.bins)):
                raise ValueError("That is not one of the answers.")
            if ballot in self._choices:
                self._counts[self._choices[ballot]] -= 1
            elif len(self._choices) >= MOST_BALLOTS:
                raise ValueError(f"This poll is full. It takes {MOST_BALLOTS:,} votes.")
            self._choices[ballot] = choice
            self._counts[choice] += 1

    def clear(self) -> None:
        with self._lock:
            self._choices, self._counts = {}, [0] * len(self.bins)

    def close(self) -> None:
        """Only the counts are kept."""
        with self._lock:
            self.is_open, self._choices = False, {}


class LivePoll(Generic[P]):
    """Keeps one histogram of a live lesson equal to a poll's counts.

    It does so only while that histogram is as it left it. Once the presenter has changed the bins
    or the counts, the picture is theirs, and the votes wait in the poll until `show`.
    """

    def __init__(self, poll: Poll, polling: Polling[P], histogram: int) -> None:
        self.poll, self._polling, self._histogram = poll, polling, histogram
        self.counted = self._drawn = poll.counts  # at the last look, and in the picture
        self._votes_only = range(0)  # the latest revisions that differ in nothing but votes

    @property
    def has_news(self) -> bool:
        return self.poll.counts != self.counted

    def is_shown(self, live: LiveLesson[P]) -> bool:
        shown = live.shown
        as_left = updated(shown.params, self._changes(shown.params, self._drawn))
        return as_left == shown.params and not isinstance(shown.mode, Sweep)

    def show(self, live: LiveLesson[P], also: Changes | None = None) -> None:
        """Puts the poll's bins and counts in the picture, whatever it holds."""
        self.counted = self._drawn = self.poll.counts
        live.change({**self._changes(live.shown.params, self._drawn), **(also or {})})

    def catch_up(self, live: LiveLesson[P]) -> None:
        self.counted = self.poll.counts
        if self.counted != self._drawn and self.is_shown(live):
            before = live.shown.revision
            self.show(live)
            if live.shown.revision == before + 1:  # or the page has made a change meanwhile
                self._votes_only = range(self.since(before), before + 2)

    def since(self, revision: int) -> int:
        """The revision of the last change before this one that was not a vote."""
        return self._votes_only.start if revision in self._votes_only else revision

    def _changes(self, params: P, counts: tuple[int, ...]) -> Changes:
        return self._polling.fill(params, self._histogram, self.poll.bins, counts)
