"""The dashboard in Firefox: what it shows and saves is what `open_scene` gives for its link."""

import io
import json
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from chanviz import open_scene
from chanviz.engine.links import to_json
from chanviz.engine.saving.exports import numbers_csv
from chanviz.lessons import LESSONS
from tests.browser.firefox import find_firefox, first, launched_firefox, wait_until
from tests.browser.harness import require, serving_chanviz
from tests.browser.test_lessons import DRAGS, vector


@pytest.fixture(scope="module")
def launched():
    require(find_firefox(), "Firefox")
    with serving_chanviz() as address, launched_firefox() as firefox:
        yield firefox, address


@pytest.fixture
def arrive(launched):
    firefox, address = launched

    def opened(link):
        firefox.open(f"{address}/{link}")
        firefox.settled()
        return firefox

    yield opened
    firefox.call("input.releaseActions", context=firefox.tab)
    faults, firefox.faults = firefox.faults, []
    assert faults == []


@pytest.fixture(scope="module")
def own_files(tmp_path_factory):
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("own")
    kinds = np.arange(60) % 3
    sizes = rng.normal(10 + 3 * np.eye(3)[kinds]).round(2)
    table = pd.DataFrame(sizes, columns=["length", "width", "depth"])
    table.assign(tree=np.array(["ash", "elm", "oak"])[kinds]).to_csv(
        folder / "leaves.csv", index=False
    )
    bands = np.indices((144, 192))[1] // 64
    Image.fromarray(rng.normal(60 + 60 * bands, 10).astype(np.uint8)).save(folder / "bands.png")
    return {"table": folder / "leaves.csv", "image": folder / "bands.png"}


def settings(firefox):
    return dict(parse_qsl(urlsplit(firefox.link).query))


def drawing(firefox, figure):
    return firefox.each(f'[data-figure="{figure}"] .cv-graph', "node.innerHTML")


def assert_shows_its_link(firefox, **data):
    scene = open_scene(firefox.link, **data)
    assert firefox.each(".cv-headlines output") == [each.value for each in scene.stage.headlines]
    plotted = "[node.data.map(({ x, y }) => [x, y]), node.layout.images?.map(each => each.source)]"
    figures = json.loads(to_json(scene.figures()))
    assert firefox.each("[data-figure]", "node.dataset.figure") == list(figures)
    for (points, images), figure in zip(
        firefox.each(".cv-graph", plotted), figures.values(), strict=True
    ):
        assert points == [[trace["x"], trace["y"]] for trace in figure["data"]]
        assert (images or []) == [image["source"] for image in figure["layout"]["images"]]
    return scene


def check_drag(firefox, lesson):
    """To the place that Chromium's test drags to, or else a little way."""
    start = firefox.centre("[data-handle]")
    figure = firefox.each("[data-handle]", "node.closest('[data-figure]')?.dataset.figure")[0]
    end = firefox.position(figure, *DRAGS[lesson][1]) if lesson in DRAGS else np.add(start, 40)
    link, before = firefox.link, drawing(firefox, figure)
    firefox.hold(start, end)
    wait_until(lambda: drawing(firefox, figure) != before)
    assert firefox.link == link
    firefox.release()
    assert firefox.link != link
    if lesson in DRAGS:
        *_, parameter, expected, tolerance = DRAGS[lesson]
        np.testing.assert_allclose(vector(settings(firefox)[parameter]), expected, atol=tolerance)
    assert_shows_its_link(firefox)


def check_pictures(firefox, lesson):
    figure = firefox.each("[data-figure]", "node.dataset.figure")[0]
    panel = f'[data-figure="{figure}"]'

    def export(kind):
        firefox.click(f"{panel} summary")
        firefox.click(f"{panel} button", kind)
        return firefox.downloaded(f"{lesson}-{figure}.{kind.lower()}")

    svg = ElementTree.fromstring(export("SVG"))
    texts = ["".join(text.itertext()) for text in svg.findall(".//{*}text")]
    assert set(firefox.each(f"{panel} svg text")) - {""} == set(texts) - {""}
    assert len(svg.findall(".//{*}image")) == len(firefox.each(f"{panel} svg image"))

    png = Image.open(io.BytesIO(export("PNG"))).convert("L")
    (box,) = firefox.each(panel, "node.getBoundingClientRect()")
    assert png.size == pytest.approx((box["width"], box["height"]), abs=1)
    left, top = round(box["x"]), round(box["y"])
    screen = Image.open(io.BytesIO(firefox.screenshot())).convert("L")
    shown = screen.crop((left, top, left + png.width, top + png.height))
    # Blocks of pixels, since the screen also has handles and may place a line half a pixel away.
    saved, seen = (np.ravel(each.reduce(8)) for each in (png, shown))
    assert np.corrcoef(saved, seen)[0, 1] > 0.9


def check_upload(firefox, file):
    before = firefox.each(".cv-graph", "node.data")
    firefox.upload(file)
    wait_until(lambda: settings(firefox).get("data", "").startswith("upload"))
    firefox.settled()
    assert firefox.each(".cv-graph", "node.data") != before
    scene = assert_shows_its_link(firefox, data=file)
    assert scene.params.data == settings(firefox)["data"]
    return scene


def check_numbers(firefox, scene):
    firefox.click("button", "Export")
    wait_until(lambda: any(firefox.each(".cv-printer img", "node.naturalWidth")))
    firefox.settled()
    # By the keyboard, as the button moves while the dialog fills.
    button = first("[role=dialog] button", "The numbers as CSV")
    wait_until(lambda: firefox.evaluate(f"{button}?.disabled === false"))
    firefox.evaluate(f"{button}.focus()")
    firefox.press("Enter")
    assert firefox.downloaded(f"{scene.lesson.name}.csv") == numbers_csv(scene)


@pytest.mark.parametrize("lesson", LESSONS)
def test_drag_export_and_upload(lesson, arrive, own_files):
    """One visit serves all three, as loading the page takes longest."""
    firefox, data = arrive(f"{lesson}?panels=all"), LESSONS[lesson].data
    check_drag(firefox, lesson)
    check_pictures(firefox, lesson)
    scene = check_upload(firefox, own_files[data.kind]) if data else open_scene(firefox.link)
    check_numbers(firefox, scene)


def test_a_tick_list_chooses_columns(arrive):
    firefox = arrive("boundaries?data=wine&view=features")
    firefox.click("[data-control=columns]")
    firefox.click(".cv-ticks button", "None")
    with firefox.redrawn():
        for column in ("alcohol", "flavanoids", "proline"):
            firefox.click(".cv-ticks label", column)
    firefox.press("Escape")
    assert firefox.each(":popover-open") == []
    assert firefox.each("[data-control=columns]") == ["3 of 13"]
    assert settings(firefox)["columns"] == "alcohol,flavanoids,proline"
    assert_shows_its_link(firefox)


def test_a_stroke_is_painted(arrive):
    firefox = arrive("segmentation?view=paint&method=texture&strokes=0.200.1000.1000")
    before = drawing(firefox, "image")
    firefox.hold(firefox.position("image", 60, 80), firefox.position("image", 130, 70))
    wait_until(lambda: drawing(firefox, "image") != before)
    firefox.release()
    height, width = assert_shows_its_link(firefox).data.content.pixels.shape
    _, stroke = settings(firefox)["strokes"].split("_")
    points = np.array(stroke.split(".")[2:], float).reshape(-1, 2) / 10_000 * [width, height]
    np.testing.assert_allclose(points[[0, -1]], [[60, height - 80], [130, height - 70]], atol=1)
