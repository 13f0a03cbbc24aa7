"""The shipped tours as published pages: their size, first picture and replay."""

import math
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.report import heading, row, verdict
from chanviz.lessons import LESSONS
from tests.browser.harness import PROJECTOR, Viewer, launched_browser

SECONDS = 2
MOST_MEGABYTES, MOST_FIRST_MS, LEAST_RATE = 8, 1000, 50

# The time of the animation frame after the first picture.
FIRST_PICTURE = """window.first = new Promise(done => new MutationObserver(() => {
  if (document.querySelector(".cv-graph svg")) requestAnimationFrame(() => done(performance.now()));
}).observe(document, { subtree: true, attributeFilter: ["data-frame"] }));"""


def run():
    titles = "Publishing, s", "MB", "First picture, ms", "Frames a second", "In the slowest step"
    heading("Tour", *titles, "Targets")
    with tempfile.TemporaryDirectory() as folder, launched_browser() as browser:
        for lesson in LESSONS:
            file, start = Path(folder, f"{lesson}.html"), time.perf_counter()
            command = [sys.executable, "-m", "chanviz", "publish", lesson, "--out", file]
            subprocess.run(command, check=True, capture_output=True)
            seconds, megabytes = time.perf_counter() - start, file.stat().st_size / 1e6
            first = statistics.median(_first_picture_ms(browser, file) for _ in range(3))
            rates = _replay_rates(browser, file)
            is_met = megabytes < MOST_MEGABYTES and first < MOST_FIRST_MS
            figures = seconds, megabytes, first, statistics.median(rates), min(rates)
            row(lesson, *figures, verdict(is_met and min(rates) >= LEAST_RATE))


def _first_picture_ms(browser, file):
    with browser.new_page(viewport=PROJECTOR, offline=True) as page:
        page.add_init_script(FIRST_PICTURE)
        page.goto(file.as_uri())
        return page.evaluate("window.first")


def _replay_rates(browser, file):
    """For each stop that has a slider or a handle."""
    rates = []
    with browser.new_page(viewport=PROJECTOR, offline=True) as page:
        page.goto(file.as_uri())
        while True:
            page.wait_for_selector("[data-settled=true], .text-only")
            if page.locator("[data-handle]:visible").count():
                rates.append(_drag(Viewer(page, "")))
            if page.locator("#next").is_disabled():
                return rates
            page.locator("#next").click()


def _drag(viewer):
    """Frames drawn a second, while the mouse goes 150 pixels to each side and back in a second."""
    mouse, (x, y) = viewer.page.mouse, viewer.centre()
    mouse.move(x, y)
    mouse.down()
    first, start = viewer.frame, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS:
        turn = 2 * math.pi * elapsed
        mouse.move(x + 150 * math.sin(turn), y + 40 * math.sin(2 * turn))
    rate = (viewer.frame - first) / (time.perf_counter() - start)
    mouse.up()
    return rate
