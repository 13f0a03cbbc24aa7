"""A question to a class, whose votes are the counts of a lesson's histogram."""

import threading
from collections.abc import Sequence
from typing import Generic

from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.lesson import Polling
from chanviz.engine.live import LiveLesson
from chanviz.engine.names import LONGEST_NAME, MOST_NAMES
from chanviz.engine.params import P, updated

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
    """Keeps one histogram of a live lesson equal to a poll's counts, beginning from `params`.

    It does so only while that histogram is as it left it. Once the presenter has changed the bins
    or the counts, the picture is theirs, and the votes wait in the poll until `show`.
    """

    def __init__(self, poll: Poll, polling: Polling[P], histogram: int, params: P) -> None:
        self.poll, self._polling, self._histogram = poll, polling, histogram
        self.counted = self._drawn = poll.counts  # at the last look, and in the picture
        self._picture = self._filled(params, self._drawn)  # the last one that showed the votes
        self._votes_only = range(0)  # the latest revisions that differ in nothing but votes

    @property
    def has_news(self) -> bool:
        return self.poll.counts != self.counted

    def is_shown(self, live: LiveLesson[P]) -> bool:
        """If so, it also notes the picture, as the one to come back to."""
        shown = live.shown
        if isinstance(shown.mode, Sweep) or self._filled(shown.params, self._drawn) != shown.params:
            return False
        self._picture = shown.params
        return True

    def show(self, live: LiveLesson[P]) -> None:
        """Goes to the poll's own picture, with the present counts."""
        self.counted = self._drawn = self.poll.counts
        live.show(self._filled(self._picture, self._drawn))

    def catch_up(self, live: LiveLesson[P]) -> None:
        with live.lock:  # or a change that the page is making would be overwritten
            self.counted = self.poll.counts
            if self.is_shown(live) and self.counted != self._drawn:
                first = self.since(live.shown.revision)
                self.show(live)
                self._votes_only = range(first, live.shown.revision + 1)

    def since(self, revision: int) -> int:
        """The revision of the last change up to this one that was not a vote."""
        return self._votes_only.start if revision in self._votes_only else revision

    def _filled(self, params: P, counts: tuple[int, ...]) -> P:
        return updated(params, self._polling.fill(params, self._histogram, self.poll.bins, counts))
