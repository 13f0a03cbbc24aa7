"""The shipped tours as published pages: their size, first picture and replay."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.report import heading, row, verdict
from chanviz.lessons import LESSONS
from tests.browser.harness import PROJECTOR, launched_browser

MOST_MEGABYTES, MOST_FIRST_MS, LEAST_RATE = 8, 1000, 50

# The time of the animation frame after the first picture.
FIRST_PICTURE = """window.first = new Promise(done => new MutationObserver(() => {
  if (document.querySelector(".cv-graph svg")) requestAnimationFrame(() => done(performance.now()));
}).observe(document, { subtree: true, attributeFilter: ["data-frame"] }));"""

# Sweeps the slider to and fro, once a second each way, and counts the frames that are drawn.
REPLAY = """async range => {
  const drawn = () => Number(document.querySelector("[data-frame]").dataset.frame);
  const [first, start] = [drawn(), performance.now()];
  while (performance.now() - start < 2000) {
    range.value = range.max * Math.abs(1 - (performance.now() - start) / 1000);
    range.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
  }
  const rate = (1000 * (drawn() - first)) / (performance.now() - start);
  range.dispatchEvent(new Event("change"));
  return rate;
}"""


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
    """For each stop that has a slider."""
    rates = []
    with browser.new_page(viewport=PROJECTOR, offline=True) as page:
        page.goto(file.as_uri())
        while True:
            page.wait_for_selector("[data-settled=true], .text-only")
            if (slider := page.locator("[type=range]")).count():
                rates.append(slider.first.evaluate(REPLAY))
            if page.locator("#next").is_disabled():
                return rates
            page.locator("#next").click()
