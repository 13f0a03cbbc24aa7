"""Undo and Redo for one value of a stage, such as its strokes."""

from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from chanviz.engine.params import Changes

_MOST_STEPS = 100


@dataclass(frozen=True, kw_only=True)
class Undoable:
    """The buttons "undo" and "redo" walk through the `value`s that were shown under this `key`.

    `move` sets a value. Undo goes on to `earlier` where no history is known, as after a reload.
    """

    value: str
    earlier: str
    move: Callable[[str], Changes]
    key: Hashable = None


class History:
    def __init__(self, value: str) -> None:
        self._past: deque[str] = deque(maxlen=_MOST_STEPS)
        self._future: deque[str] = deque(maxlen=_MOST_STEPS)
        self._present = value

    def record(self, value: str) -> None:
        if value != self._present:
            self._past.append(self._present)
            self._future.clear()
            self._present = value

    def undo(self, earlier: str) -> str:
        value = self._past.pop() if self._past else earlier
        if value != self._present:
            self._future.append(self._present)
            self._present = value
        return value

    def redo(self) -> str:
        if self._future:
            self._past.append(self._present)
            self._present = self._future.pop()
        return self._present
