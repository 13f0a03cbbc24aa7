"""The polls that are open. A short code leads to the voting, and only the visit to the rest."""

import secrets
import threading
from typing import Any
from weakref import WeakValueDictionary

from chanviz.engine.lesson import Polling
from chanviz.engine.live import LiveLesson
from chanviz.engine.params import P
from chanviz.engine.poll import LivePoll, Poll
from chanviz.files.qr import qr_svg

FOLDER = "v"  # of the voters' pages
MOST_POLLS = 100

_LETTERS = "bcdfghjkmnpqrstvwxz"  # they spell no words, and none looks like a digit
_CODE_LENGTH = 5

_BY_CODE: WeakValueDictionary[str, Poll] = WeakValueDictionary()
_lock = threading.Lock()


def find_poll(code: str) -> Poll | None:
    return poll if (poll := _BY_CODE.get(code)) and poll.is_open else None


def _registered(poll: Poll) -> str:
    with _lock:
        if len(_BY_CODE) >= MOST_POLLS:
            raise ValueError(f"This server already has {MOST_POLLS} open polls. Try again later.")
        while True:
            code = "".join(secrets.choice(_LETTERS) for _ in range(_CODE_LENGTH))
            if _BY_CODE.setdefault(code, poll) is poll:
                return code


class OpenPoll(LivePoll[P]):
    """Its visit alone holds it, so it ends with the session. `server` is where students go."""

    def __init__(
        self, poll: Poll, polling: Polling[P], histogram: int, *, params: P, server: str
    ) -> None:
        super().__init__(poll, polling, histogram, params)
        self.address = f"{server}/{FOLDER}/{_registered(poll)}"
        self._qr = qr_svg(self.address)

    def panel(self, live: LiveLesson[P], revision: int) -> dict[str, Any]:
        """What a frame says about the poll."""
        return {
            "question": self.poll.question,
            "address": self.address,
            "qr": self._qr,
            "n_votes": sum(self.counted),
            "is_shown": self.is_shown(live),
            "since": self.since(revision),
        }
