"""Dragging, changing a control and opening a lesson, against a stock Streamlit page."""

import math
import statistics
import sys
import time
from pathlib import Path

from benchmarks.inputs import image_file, table_file
from benchmarks.report import heading, row, verdict
from chanviz.engine.controls.fields import Choice
from chanviz.lessons import LESSONS
from tests.browser.harness import (
    PROJECTOR,
    Viewer,
    free_port,
    launched_browser,
    network_to,
    serving,
    serving_chanviz,
)

SECONDS = 3
LEAST_MAIN_RATIO, LEAST_RATIO, MOST_OPENING_REDRAWS, MOST_CHANGE_REDRAWS = 9, 6, 4, 0.4
DISTANT = {"round_trip": 0.04, "bits_a_second": 10e6}
LEAST_DISTANT_RATE, MOST_FIRST_MB, MOST_FIRST_SECONDS = 20, 2.8, 2.85

# (title, link, handle or None for the main one, upload)
DRAGS = [
    ("simplex", "simplex", None, None),
    (
        "simplex, 5 bins, 2,000 x 1,000 trials",
        "simplex?probs=3,2,1,2,2&n_trials=1000&n_histograms=2000",
        None,
        None,
    ),
    ("simplex, turning the tetrahedron", "simplex?probs=3,2,1,2", "view", None),
    ("dirichlet", "dirichlet", None, None),
    ("dirichlet, α slider", "dirichlet", "alpha", None),
    ("dirichlet, a billion counts", "dirichlet?counts=5e8,3e8,2e8", None, None),
    ("dirichlet, 2 bins", "dirichlet?counts=70,30", None, None),
    ("dirichlet, 2 bins, a billion counts", "dirichlet?counts=7e8,3e8", None, None),
    ("dirichlet, 20 bins", "dirichlet?counts=" + ",".join(["9", "4", "1", "6"] * 5), None, None),
    ("channels", "channels", None, None),
    ("channels, bin origin", "channels?view=density", None, None),
    ("channels, runs slider", "channels?view=uncertainty", "n_runs", None),
    ("channels, uncertainty, 24 channels", "channels?view=uncertainty&n_channels=24", None, None),
    ("compare", "compare", None, None),
    ("compare, a billion counts", "compare?counts_a=5e8,3e8,2e8", None, None),
    ("compare, sample size, α slider", "compare?view=size", "alpha", None),
    ("copula", "copula", None, None),
    ("copula, dependence slider", "copula", "dependence", None),
    ("copula, uniformizing a million rows", "copula", "uniformize", lambda: table_file(10**6)),
    ("bayes-rule", "bayes-rule", None, None),
    ("bayes-rule, 4 classes, reject", "bayes-rule?step=reject&means=-0.5,2.3,5,-3.2", None, None),
    ("boundaries", "boundaries", None, None),
    ("boundaries, 4 classes, reject", "boundaries?n_classes=4&view=loss&reject=true", None, None),
    ("boundaries, 3-D posterior", "boundaries?view=posterior", None, None),
    ("boundaries, mixtures", "boundaries?n_components=2", None, None),
    ("boundaries, learning", "boundaries?view=learning", None, None),
    ("boundaries, training size slider", "boundaries?view=learning", "n_train", None),
    ("boundaries, 6 classes", "boundaries?n_classes=6", None, None),
    (
        "boundaries, prior slider, a million rows",
        "boundaries",
        "class_priors-1",
        lambda: table_file(10**6),
    ),
    ("mixtures", "mixtures", None, None),
    ("mixtures, scrubbing the steps", "mixtures", "step", None),
    ("mixtures, 6 components, 1,000 points", "mixtures?n_components=6&n_points=1000", None, None),
    ("mixtures, Laplacians on a line", "mixtures?view=line&family=laplace", None, None),
    ("mixtures, wavelet tails", "mixtures?view=wavelets", None, None),
    ("retrieval", "retrieval", None, None),
    ("retrieval, weight slider", "retrieval", "weight", None),
    ("retrieval, 12 megapixels, 16-bit", "retrieval", None, lambda: image_file(3464, 16)),
    ("retrieval, by Bayes factor", "retrieval?histograms=bayes-factor", None, None),
    ("random-fields", "random-fields", None, None),
    ("random-fields, learning", "random-fields?view=learn", None, None),
    ("random-fields, shuffling a texture", "random-fields?view=texture", "share", None),
    ("segmentation", "segmentation", None, None),
    ("segmentation, Potts strength", "segmentation", "strength", None),
    ("segmentation, painting", "segmentation?view=paint", "brush", None),
    ("segmentation, 24 megapixels", "segmentation", None, lambda: image_file(4900, 8)),
    ("smoothing", "smoothing", None, None),
    ("smoothing, outlier slider", "smoothing", "outliers", None),
    ("smoothing, signal", "smoothing?view=signal", None, None),
    ("smoothing, 12 megapixels, 16-bit", "smoothing", None, lambda: image_file(3464, 16)),
]

# From the release of the stock slider to the frame after its new chart is drawn.
STOCK_REDRAW = """() => {
  const title = () => document.querySelector(".gtitle")?.textContent, before = title();
  window.redraw = new Promise(done => addEventListener("pointerup", () => {
    const start = performance.now();
    const check = () => title() && title() !== before && document.querySelector(".contour path")
      ? requestAnimationFrame(() => done(performance.now() - start)) : requestAnimationFrame(check);
    check();
  }, { once: true, capture: true }));
}"""


# For each drawn answer, the time since the newest mouse move that its request could have carried.
INPUT_DELAYS = """
let moved, answered, asked = [];
window.delays = [];
addEventListener("pointermove", event => { moved = event.timeStamp; }, true);
window.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given);
    if (!this.url.endsWith("/socket")) return;
    this.addEventListener("message", () => { answered = asked.shift(); });
  }
  send(data) {
    if (this.url.endsWith("/socket") && data.startsWith("{")) asked.push(moved);
    super.send(data);
  }
};
new MutationObserver(() => {
  const input = answered;
  requestAnimationFrame(() => delays.push(performance.now() - input));
}).observe(document, { subtree: true, attributeFilter: ["data-frame"] });
"""

# The page and every file that it fetched, as they crossed the network. Sockets are not counted.
FILE_BYTES = "performance.getEntries().reduce((sum, each) => sum + (each.transferSize ?? 0), 0)"


def run():
    with launched_browser() as browser:
        stock_ms, stock_opening_ms = _stock_page(browser)
        heading("Stock page", "Redraw, ms", "Redraws a second", "Opening, ms")
        row("slider and contour chart", stock_ms, 1000 / stock_ms, stock_opening_ms)
        with serving_chanviz() as address:
            viewer = Viewer(browser.new_page(viewport=PROJECTOR), address)
            viewer.page.add_init_script(INPUT_DELAYS)
            _report_drags(viewer, stock_ms)
            _report_delays(viewer, stock_ms)
            viewer.page.close()
            with network_to(address, **DISTANT) as (distant, _):
                _report_distant(browser, distant)


def _report_drags(viewer, stock_ms):
    heading("Drag", "Redraws a second", "Times the stock page", "Input to picture, ms", "Targets")
    others = [
        (name, name, None, None) for name in LESSONS if name not in {each[0] for each in DRAGS}
    ]
    for title, link, handle, upload in [*DRAGS, *others]:
        viewer.open(link)
        if upload:
            with viewer.redrawn():
                viewer.upload("file", upload())
        rate, delay = _drag(viewer, handle)
        ratio = rate * stock_ms / 1000
        least = LEAST_MAIN_RATIO if title in LESSONS else LEAST_RATIO
        row(title, rate, ratio, delay, verdict(ratio >= least and delay < stock_ms / 2))


def _report_distant(browser, address, lessons=LESSONS):
    """Each lesson's opening in a browser with an empty cache, then a drag among all its panels."""
    first = "First visit, MB", "To the settled stage, s", "Targets"
    heading("At 10 Mbit/s and 40 ms", *first, "Redraws a second", "Input to picture, ms", "Target")
    for lesson in lessons:
        viewer = Viewer(browser.new_page(viewport=PROJECTOR), address)
        viewer.page.add_init_script(INPUT_DELAYS)
        seconds = _opening_ms(viewer.page, f"{address}/{lesson}", "[data-settled=true]") / 1000
        viewer.page.wait_for_load_state("networkidle")
        megabytes = viewer.page.evaluate(FILE_BYTES) / 1e6
        is_quick = megabytes <= MOST_FIRST_MB and seconds <= MOST_FIRST_SECONDS
        rate, delay = _drag(viewer.open(lesson), None)
        dragging = rate, delay, verdict(rate >= LEAST_DISTANT_RATE)
        row(lesson, megabytes, seconds, verdict(is_quick), *dragging)
        viewer.page.close()


def _report_delays(viewer, stock_ms):
    heading(
        "Lesson",
        "Opening, ms",
        "Target",
        "A toolbar change, ms",
        "Of the stock page",
        "Target",
        "The first change, ms",
        "PNG 2×, ms",
    )
    for lesson in LESSONS:
        address = f"{viewer.address}/{lesson}?panels=all"
        openings = [_opening_ms(viewer.page, address, "[data-settled=true]") for _ in range(3)]
        opening = statistics.median(openings)
        name, *options = SWITCHES.get(lesson) or _first_choice(lesson)
        changes = [_change_ms(viewer, name, option) for option in options * 4]
        change = statistics.median(changes)
        figure = viewer.page.locator("[data-figure]").first.get_attribute("data-figure")
        start = time.perf_counter()
        viewer.export(figure, "PNG 2×")
        export_ms = 1000 * (time.perf_counter() - start)
        is_prompt = opening < MOST_OPENING_REDRAWS * stock_ms
        share = change / stock_ms
        changed = change, f"{share:.0%}", verdict(share <= MOST_CHANGE_REDRAWS), changes[0]
        row(lesson, opening, verdict(is_prompt), *changed, export_ms)


# A field of the toolbar, and two of its choices to go back and forth between.
SWITCHES = {
    "simplex": ("show", "Exact", "Experiment"),
    "dirichlet": ("counts", "8, 2, 5", "3, 1, 6"),
    "channels": ("count", "3", "2"),
    "compare": ("view", "Sample size", "Posteriors"),
    "copula": ("shape", "Wave", "Valley"),
    "bayes-rule": ("step", "Loss", "Decision"),
    "boundaries": ("n_classes", "4", "3"),
    "mixtures": ("n_components", "4", "3"),
    "retrieval": ("distance", "Mahalanobis", "Euclidean"),
    "random-fields": ("field", "Inhomogeneous", "Piecewise"),
    "segmentation": ("view", "Errors", "Overview"),
    "smoothing": ("outlier_kind", "Any level", "0 or 1"),
}
# From the key or the release that makes a change, to the animation frame after its picture.
NEXT_FRAME = """event => {
  window.redraw = new Promise(done => addEventListener(event, () => {
    const start = performance.now();
    new MutationObserver(() => requestAnimationFrame(() => done(performance.now() - start)))
      .observe(document.querySelector("[data-frame]"), { attributeFilter: ["data-frame"] });
  }, { once: true, capture: true }));
}"""


def _first_choice(lesson):
    model = LESSONS[lesson]
    field = next(each for each in model.toolbar(model.params()).fields if isinstance(each, Choice))
    return field.name, *list(field.options.values())[1::-1]


def _change_ms(viewer, name, option):
    tag = viewer.control(name).evaluate("node => node.tagName")
    viewer.page.evaluate(NEXT_FRAME, {"INPUT": "keydown", "SELECT": "input"}.get(tag, "pointerup"))
    viewer.set_field(name, option)  # polling for the frame would work on the page's own thread
    elapsed = viewer.page.evaluate("window.redraw")
    viewer.settled().page.wait_for_timeout(200)
    return elapsed


def _opening_ms(page, address, selector):
    page.goto(address, wait_until="commit")
    return page.wait_for_function(
        f"document.querySelector('{selector}') && performance.now()"
    ).json_value()


def serving_stock():
    """Default settings, but for those that keep it on loopback and off the network."""
    port = free_port()
    quiet = [
        "--server.address=127.0.0.1",
        "--server.headless=true",
        "--browser.gatherUsageStats=false",
    ]
    command = [sys.executable, "-m", "streamlit", "run", "page.py", f"--server.port={port}", *quiet]
    return serving(command, port, Path(__file__).parent / "stock")


def _stock_page(browser):
    with serving_stock() as address:
        page = browser.new_page(viewport=PROJECTOR)
        openings = [_opening_ms(page, address, ".contour path") for _ in range(4)][1:]
        box, times = page.get_by_test_id("stSlider").bounding_box(), []
        thumb = [box["x"] + box["width"] / 2, box["y"] + box["height"] * 0.7]
        for _ in range(16):
            page.wait_for_timeout(400)
            page.evaluate(STOCK_REDRAW)
            page.mouse.move(*thumb)
            page.mouse.down()
            thumb[0] += 20
            page.mouse.move(*thumb, steps=3)
            page.mouse.up()
            times.append(page.evaluate("window.redraw"))
        page.close()
    return statistics.median(times[1:]), statistics.median(openings)


def _drag(viewer, handle):
    """Answers drawn a second, and their median delay, while the mouse circles as fast as it can."""
    mouse, (x, y) = viewer.page.mouse, viewer.centre(handle)
    mouse.move(x, y)
    mouse.down()
    viewer.page.evaluate("delays.length = 0")
    first, start = viewer.frame, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS:
        mouse.move(x + 50 * math.sin(4 * elapsed), y - 30 + 30 * math.cos(4 * elapsed))
    drawn, elapsed = viewer.frame - first, time.perf_counter() - start
    delay = statistics.median(viewer.page.evaluate("delays"))
    viewer.release()
    return drawn / elapsed, delay
