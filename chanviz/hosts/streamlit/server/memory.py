"""The server's budget for memory. Past it, new files are refused and nothing is dropped."""

import gc
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil
from loky import cpu_count

BUDGET_VARIABLE = "CHANVIZ_MEMORY_GB"

_GIGABYTE = 10**9
_opening = threading.BoundedSemaphore(cpu_count())


def budget_gigabytes() -> float:
    return float(os.environ.get(BUDGET_VARIABLE) or psutil.virtual_memory().total / 2 / _GIGABYTE)


def used_gigabytes() -> float:
    """By this process and its workers."""
    server, used = psutil.Process(), 0
    for process in (server, *server.children()):
        with suppress(psutil.NoSuchProcess):
            used += process.memory_info().rss
    return used / _GIGABYTE


@contextmanager
def room_for_a_file() -> Iterator[None]:
    """One file is opened at a time on each core, so the budget is passed by at most those."""
    with _opening:
        if used_gigabytes() > budget_gigabytes():
            gc.collect()  # what viewers have left behind
            if used_gigabytes() > budget_gigabytes():
                raise ValueError(
                    f"the server has used up its {budget_gigabytes():.3g} GB of memory. The "
                    "samples and your earlier files still work. Try again when others have left"
                )
        yield
