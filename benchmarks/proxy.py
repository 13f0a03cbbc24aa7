"""The manual's nginx recipe, with HTTPS: a large class uses the lessons and answers a poll."""

import asyncio
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from benchmarks.classroom import lecture
from benchmarks.poll import polled
from benchmarks.report import heading, row
from tests.browser.harness import PROJECTOR, Viewer, launched_browser
from tests.browser.polls import by_name, class_browser
from tests.browser.proxy import serving_proxy

N_VIEWERS, SECONDS = 100, 40
PAUSES = (10, 2)  # seconds between one viewer's changes: a class that listens, and one that works


def _lecture_with_poll(address, presenter, n_viewers, pause):
    """The delays of the viewers' changes, the lost votes, and the delays of the votes."""
    has_begun = Event()
    with ThreadPoolExecutor(1) as pool:
        changes = pool.submit(asyncio.run, lecture(address, SECONDS, n_viewers, pause, has_begun))
        changes.add_done_callback(lambda _: has_begun.set())  # a failure must not leave us waiting
        has_begun.wait()
        n_lost, votes = polled(presenter, "counts", n_viewers)
        return [ms for _, ms in changes.result()], n_lost, votes


def _median_and_slow(delays):
    return statistics.median(delays), sorted(delays)[round(0.95 * len(delays)) - 1]


def _measure(browser, address, n_viewers, pause):
    with browser.new_page(viewport=PROJECTOR, ignore_https_errors=True) as page:
        presenter = Viewer(page, by_name(address)).arrive("dirichlet")
        changes, n_lost, votes = _lecture_with_poll(address, presenter, n_viewers, pause)
    row(
        f"a change every {pause} s each",
        *_median_and_slow(changes),
        n_lost,
        *_median_and_slow(votes),
    )


def run(n_viewers=N_VIEWERS):
    heading(
        f"{n_viewers} viewers and a poll, behind nginx",
        *("Change to picture, median ms", "95% within, ms"),
        *("Lost votes", "Vote to picture, median ms", "95% within, ms"),
    )
    with tempfile.TemporaryDirectory() as folder, serving_proxy(Path(folder)) as (origin, _):
        address = f"{origin}/course"
        asyncio.run(lecture(address, 20, n_viewers, max(PAUSES)))  # warm servers
        with launched_browser() as usual, class_browser(usual) as browser:
            for pause in PAUSES:
                _measure(browser, address, n_viewers, pause)
