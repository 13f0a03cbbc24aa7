"""The shipped tours as published pages: their size, first picture and replay."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.report import heading, row, verdict
from chanviz.lessons import LESSONS
from tests.browser.harness import PROJECTOR, Viewer, launched_browser

MOST_MEGABYTES, MOST_FIRST_MS, LEAST_RATE = 8, 1000, 50

# The time of the animation frame after the first picture.
FIRST_PICTURE = """window.first = new Promise(done => new MutationObserver(() => {
  if (document.querySelector(".cv-graph svg")) requestAnimationFrame(() => done(performance.now()));
}).observe(document, { subtree: true, attributeFilter: ["data-frame"] }));"""

# Frames drawn a second. Moves come every 8 ms, as a mouse's do, and do not wait for a frame.
DRAG = """async (control, [x, y]) => {
  const drawn = () => Number(document.querySelector("[data-frame]").dataset.frame);
  const [first, start] = [drawn(), performance.now()];
  const moving = setInterval(() => {
    const turn = (2 * Math.PI * (performance.now() - start)) / 1000;
    const place = { clientX: x + 150 * Math.sin(turn), clientY: y + 40 * Math.sin(2 * turn) };
    const isSlider = control.type === "range";
    if (isSlider) control.value = (control.max * (1 + Math.sin(turn))) / 2;
    control.dispatchEvent(isSlider ? new Event("input") : new PointerEvent("pointermove", place));
  }, 8);
  await new Promise(done => setTimeout(done, 2000));
  clearInterval(moving);
  return (1000 * (drawn() - first)) / (performance.now() - start);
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
    viewer.page.mouse.move(*viewer.centre())
    viewer.page.mouse.down()
    rate = viewer.handle().evaluate(DRAG, viewer.centre())
    viewer.page.mouse.up()
    return rate
