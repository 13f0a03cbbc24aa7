"""Putting off Ctrl-C while something is under way that must be finished or cleared away."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def interrupts_deferred() -> Iterator[Callable[[], None]]:
    """Ctrl-C takes effect when the block ends. The function yielded ends it early if one waits."""
    heard: list[int] = []

    def stop_if_interrupted() -> None:
        if heard:
            raise KeyboardInterrupt

    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or usual in (None, signal.SIG_IGN):
        yield stop_if_interrupted  # nothing can interrupt this code
        return
    signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
    try:
        yield stop_if_interrupted
    finally:
        signal.signal(signal.SIGINT, usual)
        if heard:
            signal.raise_signal(signal.SIGINT)
