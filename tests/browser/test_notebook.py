"""The widget in real JupyterLab and marimo."""

import csv
import io
import json

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import chanviz as cv
from chanviz.engine.links import to_json
from chanviz.figures.sheet import cells, sheet
from chanviz.figures.svg.drawing import svg_sheet
from chanviz.figures.theme import LIGHT
from chanviz.files.figure_files import plotly_script
from tests.browser.notebooks import Lab, Widget, serving_lab, serving_marimo

pytestmark = pytest.mark.browser

TALL = {"width": 1366, "height": 1700}
CELLS = [
    """import chanviz as cv
heard = []
first = cv.live("dirichlet", counts=[30, 10, 60], panels="posterior")
first.on_change(lambda scene: heard.append(scene.link))
first""",
    'second = cv.live("bayes-rule")\nsecond',
    "first",
]
COUNT_BUSY = """() => {
  window.busy = 0;
  const { statusChanged } = jupyterapp.shell.currentWidget.sessionContext;
  statusChanged.connect((_, status) => { window.busy += status === "busy" });
}"""
MARIMO = """import marimo

app = marimo.App()


@app.cell
def _():
    import marimo as mo
    import chanviz as cv

    widget = cv.live("dirichlet", counts=[30, 10, 60], panels="posterior")
    first = mo.ui.anywidget(widget)
    first
    return cv, first, mo, widget


@app.cell
def _(first, mo, widget):
    def assign(_):
        widget.scene = "dirichlet?counts=2,2,0&panels=posterior"

    button = mo.ui.button(label="Assign", on_click=assign)
    mo.vstack([mo.plain_text(f"Now {first.scene.link}"), button])
    return


@app.cell
def _(cv):
    cv.live("bayes-rule")
    return
"""


def headlines_of(link):
    return [each.value for each in cv.open_scene(link).stage.headlines]


@pytest.fixture(scope="module")
def lab_server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with serving_lab(folder) as address:
        yield address, folder


@pytest.fixture
def window(browser):
    """It must stay free of requests to any other host."""
    page, requested = browser.new_page(viewport=TALL), []
    page.on("request", lambda each: requested.append(each.url))
    yield page
    page.close()
    own = ("http://127.0.0.1:", "data:", "blob:")
    assert [each for each in requested if not each.startswith(own)] == []


@pytest.fixture(scope="module")
def plotly_page(browser):
    page = browser.new_page(viewport={"width": 1040, "height": 600})
    page.set_content('<body style="margin: 0">')
    page.add_script_tag(content=plotly_script().decode())
    yield page
    page.close()


@pytest.fixture
def lab(window, lab_server, request):
    address, folder = lab_server
    lab = Lab(window, address, folder / f"{request.node.name}.ipynb", CELLS)
    yield lab
    lab.shut_down()


def test_jupyterlab_both_ways(lab):
    page, faults = lab.page, []
    page.on("pageerror", lambda error: faults.append(error.stack))
    lab.run(0, 1)
    first, second = Widget(page, 0).settled(), Widget(page, 1).settled()
    untouched = second.headlines
    expect(page.locator(".cv-still:visible")).to_have_count(0)
    assert page.evaluate("window.Plotly") is None

    page.evaluate(COUNT_BUSY)
    first.shift((40, 30), release=False)
    expect(first.stage).to_have_attribute("data-settled", "false")
    assert (page.evaluate("busy"), lab.value("heard")) == (0, [])
    first.release()
    page.wait_for_function("busy > 0")
    link = lab.value("first.scene.link")
    assert "30,10,60" not in link
    assert lab.value("heard") == [link]
    assert first.headlines == headlines_of(link)
    assert (second.headlines, lab.value("second.scene.link")) == (
        untouched,
        "bayes-rule?panels=all",
    )

    with first.redrawn():
        first.handle().press("ArrowDown")
    for key in "bdd":  # JupyterLab's keys for a new cell and for deleting one
        first.handle().press(key)
    expect(page.locator(".jp-Cell")).to_have_count(len(CELLS))
    assert len(lab.value("heard")) == 2

    lab.run(2)
    twin = Widget(page, 2).settled()
    with first.redrawn(), twin.redrawn():
        lab.value("setattr(first, 'scene', 'dirichlet?counts=2,2,0&panels=posterior')")
    assert first.headlines == twin.headlines == headlines_of(lab.value("first.scene.link"))
    lab.value("first.on_change(lambda scene: scene.params.counts == (1, 1, 1) and 1 / 0)")
    with twin.redrawn():
        first.enter("counts", "1, 1, 1")
    expect(first.node.get_by_role("alert").last).to_contain_text("ZeroDivisionError")
    first.enter("counts", "5, 1, 1")
    assert json.loads(first.save("The scene.*"))["parameters"]["counts"] == [5, 1, 1]

    with second.redrawn():
        lab.value("setattr(second, 'scene', 'segmentation')")
    assert second.headlines == headlines_of("segmentation")
    assert (
        second.export(
            second.node.locator("[data-figure]").first.get_attribute("data-figure"), "PNG"
        )[:4]
        == b"\x89PNG"
    )
    rows = dict(csv.reader(io.StringIO(first.save("The numbers.*").decode("utf-8-sig"))))
    assert rows.keys() - {"name"} == dict(cv.open_scene("dirichlet?counts=5,1,1").entries()).keys()

    lab.command("apputils:change-theme", theme="JupyterLab Dark")
    first.node.scroll_into_view_if_needed()
    expect(first.stage).to_have_attribute("data-dark", "true")
    lab.command("apputils:change-theme", theme="JupyterLab Light")
    expect(first.stage).to_have_attribute("data-dark", "false")
    assert faults == []


def test_jupyterlab_saved_reloaded_and_restarted(lab):
    page = lab.page
    lab.run(0)
    widget = Widget(page).settled()
    widget.shift((40, 30))
    link, shown = lab.value("first.scene.link"), widget.headlines
    still = lab.saved().cells[0].outputs[1].data
    assert cv.open_scene(link)._repr_html_() in still["text/html"]
    assert lab.file.stat().st_size < 300_000

    page.reload()
    lab.ready()
    assert widget.settled().headlines == shown
    widget.shift((-30, -30))
    assert lab.value("first.scene.link") != link

    lab.restart()
    expect(page.locator(".cv-lost")).to_be_visible()
    lab.saved()
    page.reload()
    lab.ready()
    expect(page.locator(".cv-still img")).to_be_visible()
    assert page.locator(".cv-still img").evaluate("image => image.naturalWidth") > 0
    expect(page.locator(".jp-OutputArea-output:visible")).to_have_count(1)

    lab.run(0)
    widget.settled().shift((40, 30))
    assert lab.value("heard") == [link]


def test_marimo(window, tmp_path):
    with serving_marimo(tmp_path, MARIMO) as address:
        window.goto(address)
        first, second = Widget(window, 0), Widget(window, 1)
        expect(first.stage).to_be_visible(timeout=90_000)
        untouched = second.settled().headlines
        first.settled().shift((40, 30))
        now = window.locator(".output").get_by_text("Now dirichlet")
        expect(now).not_to_contain_text("30,10,60")
        assert first.headlines == headlines_of(now.text_content().removeprefix("Now "))
        with first.redrawn():
            window.get_by_role("button", name="Assign").click()
        assert first.headlines == headlines_of("dirichlet?counts=2,2,0&panels=posterior")
        assert second.headlines == untouched

        window.get_by_test_id("notebook-menu-dropdown").click()
        window.get_by_role("menuitem", name="Restart kernel").click()
        with window.expect_navigation():
            window.get_by_role("button", name="Confirm Restart").click()
        expect(now).to_contain_text("30,10,60", timeout=90_000)
        first.settled().shift((40, 30))
        expect(now).not_to_contain_text("30,10,60")
        window.goto("about:blank")


@pytest.mark.parametrize("lesson", ["simplex", "dirichlet", "bayes-rule", "boundaries"])
def test_the_saved_picture_is_what_plotly_draws(plotly_page, lesson):
    """Between them, these lessons have every kind of mark."""
    scene, page = cv.open_scene(lesson), plotly_page
    grid = scene.stage.grid
    given = scene.figures(), cells(grid.areas, grid.columns, grid.rows), [], (1040, 600), LIGHT
    figure = json.loads(to_json(sheet(*given)))
    figure["layout"] |= {"width": 1040, "height": 600}
    for name in "xaxis", "yaxis":
        figure["layout"][name]["automargin"] = False

    def pixels():
        shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        return np.asarray(shot.reduce(4), dtype=int)

    page.evaluate("svg => { document.body.innerHTML = svg }", svg_sheet(*given))
    own = pixels()
    page.evaluate(
        """async text => {
          document.body.innerHTML = "<div></div>";
          await Plotly.newPlot(document.body.firstChild, JSON.parse(text));
        }""",
        json.dumps({**figure, "config": {"staticPlot": True}}),
    )
    assert (np.abs(own - pixels()).max(axis=2) > 48).mean() < 0.002
