"""Dragging, changing a control and opening a lesson, against a stock Streamlit page."""

import math
import statistics
import sys
import time
from pathlib import Path

from benchmarks.inputs import image_file, table_file
from benchmarks.report import heading, row, verdict
from tests.browser.harness import (
    PROJECTOR,
    Viewer,
    free_port,
    launched_browser,
    serving,
    serving_chanviz,
)

SECONDS = 4
LEAST_RATE, LEAST_RATIO = 20, 5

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
    ("segmentation", "segmentation", None, None),
    ("segmentation, 12 megapixels, 16-bit", "segmentation", None, lambda: image_file(3464, 16)),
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


def run():
    with launched_browser() as browser:
        stock_ms, stock_opening_ms = _stock_page(browser)
        heading("Stock page", "Redraw, ms", "Redraws a second", "Opening, ms")
        row("slider and contour chart", stock_ms, 1000 / stock_ms, stock_opening_ms)
        with serving_chanviz() as address:
            viewer = Viewer(browser.new_page(viewport=PROJECTOR), address)
            _report_drags(viewer, 1000 / stock_ms)
            _report_delays(viewer)


def _report_drags(viewer, stock_rate):
    heading("Drag", "Redraws a second", "Times the stock page", "Target")
    for title, link, handle, upload in DRAGS:
        viewer.open(link)
        if upload:
            with viewer.redrawn():
                viewer.upload("file", upload())
        rate = _drag_rate(viewer, handle)
        row(
            title,
            rate,
            rate / stock_rate,
            verdict(rate >= max(LEAST_RATE, LEAST_RATIO * stock_rate)),
        )


def _report_delays(viewer):
    heading("Lesson", "Opening, ms", "A toolbar change, ms", "PNG 2× export, ms")
    for lesson, options in SWITCHES.items():
        address = f"{viewer.address}/{lesson}"
        openings = [_opening_ms(viewer.page, address, "[data-settled=true]") for _ in range(3)]
        changes = [_change_ms(viewer, option) for option in options * 4]
        figure = viewer.page.locator("[data-figure]").first.get_attribute("data-figure")
        start = time.perf_counter()
        viewer.export(figure, "PNG 2×")
        export_ms = 1000 * (time.perf_counter() - start)
        row(lesson, statistics.median(openings), statistics.median(changes), export_ms)


# Two choices of a toolbar switch to go back and forth between, or of counts to type.
SWITCHES = {
    "simplex": ("Exact", "Experiment"),
    "dirichlet": ("8, 2, 5", "3, 1, 6"),
    "bayes-rule": ("Loss", "Decision"),
    "boundaries": ("4", "3"),
    "mixtures": ("4", "3"),
    "retrieval": ("Mahalanobis", "Euclidean"),
    "segmentation": ("Otsu", "Gaussian mixture"),
}
NEXT_FRAME = """event => {
  window.redraw = new Promise(done => addEventListener(event, () => {
    const start = performance.now();
    new MutationObserver(() => requestAnimationFrame(() => done(performance.now() - start)))
      .observe(document.querySelector("[data-frame]"), { attributeFilter: ["data-frame"] });
  }, { once: true, capture: true }));
}"""


def _change_ms(viewer, option):
    is_typed = "," in option
    viewer.page.evaluate(NEXT_FRAME, "keydown" if is_typed else "pointerup")
    viewer.type("Counts", option) if is_typed else viewer.switch(option)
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


def _drag_rate(viewer, handle):
    """Answers drawn per second while the mouse circles, moving as often as the browser allows."""
    mouse, (x, y) = viewer.page.mouse, viewer.centre(handle)
    mouse.move(x, y)
    mouse.down()
    first, start = viewer.frame, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS:
        mouse.move(x + 50 * math.sin(4 * elapsed), y - 30 + 30 * math.cos(4 * elapsed))
    drawn, elapsed = viewer.frame - first, time.perf_counter() - start
    viewer.release()
    return drawn / elapsed
