"""Dragging in JupyterLab, beside the dashboard and beside an ipywidgets `interact`."""

import math
import tempfile
import time
from pathlib import Path

from benchmarks.report import heading, row, verdict
from chanviz.lessons import LESSONS
from tests.browser.harness import PROJECTOR, Viewer, launched_browser, serving_chanviz
from tests.browser.notebooks import Lab, Widget, serving_lab

SECONDS = 3
LEAST_SHARE = 2 / 3

# (link, handle or None for the main one)
DRAGS = [("dirichlet", "alpha"), *((name, None) for name in LESSONS)]

# The first drag's figures as one Plotly figure. It is not validated, which favours the peer.
INTERACT = """import chanviz as cv, ipywidgets, plotly.io
from chanviz.engine.saving.exports import picture
from chanviz.engine.saving.look import Look

@ipywidgets.interact(alpha=(0.5, 20, 0.01))
def draw(alpha=10.0):
    screen = cv.open_scene("dirichlet", alpha=alpha).screen()
    plotly.io.show(picture(screen, Look(figure="view", size="900x500px")), validate=False)
"""
# Counts the animation frames that show another finished plot than the one before.
COUNT_PLOTS = """() => {
  window.plots = 0;
  let last;
  const look = () => {
    const data = document.querySelector(".js-plotly-plot:has(.scatterlayer path)")?.data;
    if (data && data !== last) [last, window.plots] = [data, window.plots + 1];
    requestAnimationFrame(look);
  };
  look();
}"""


def run():
    with launched_browser() as browser, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with serving_chanviz() as dashboard, serving_lab(folder) as address:
            viewer = Viewer(browser.new_page(viewport=PROJECTOR), dashboard)
            page = browser.new_page(viewport=PROJECTOR)
            cells = [f"import chanviz as cv\ncv.live({link!r})" for link, _ in DRAGS]
            lab = Lab(page, address, folder / "drags.ipynb", [*cells, INTERACT])
            heading("Drag", "Dashboard, redraws a second", "JupyterLab", "Share", "Target")
            rates = []
            for index, (link, handle) in enumerate(DRAGS):
                lab.run(index)
                widget = Widget(page).settled()
                on_page, in_lab = (
                    _stage_rate(viewer.open(link), handle),
                    _stage_rate(widget, handle),
                )
                lab.command("notebook:clear-all-cell-outputs")
                title, share = f"{link}, {handle or 'main handle'}", in_lab / on_page
                row(title, on_page, in_lab, f"{share:.0%}", verdict(share >= LEAST_SHARE))
                rates.append(in_lab)
            lab.run(len(DRAGS))
            peer = _interact_rate(page)
            heading("Dirichlet's α slider", "interact, redraws a second", "chanviz.live", "Ratio")
            row("JupyterLab", peer, rates[0], rates[0] / peer)
            lab.shut_down()


def _stage_rate(viewer, handle):
    rate = _rate(viewer.page, viewer.handle(handle), lambda: viewer.frame)
    viewer.settled()
    return rate


def _interact_rate(page):
    page.locator(".js-plotly-plot .scatterlayer").first.wait_for(state="attached")
    page.evaluate(COUNT_PLOTS)
    return _rate(page, page.locator(".noUi-handle"), lambda: page.evaluate("plots"))


def _rate(page, handle, count):
    """Pictures a second, while the mouse circles as fast as it can."""
    handle.hover()
    box = handle.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.down()
    first, start = count(), time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS:
        page.mouse.move(x + 50 * math.sin(4 * elapsed), y - 30 + 30 * math.cos(4 * elapsed))
    rate = (count() - first) / (time.perf_counter() - start)
    page.mouse.up()
    return rate
