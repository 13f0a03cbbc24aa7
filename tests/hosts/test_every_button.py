"""Every button and dialog of every page: at its opening, on own data, and after a reload."""

import io
from urllib.parse import parse_qsl

import numpy as np
import pytest
from PIL import Image
from streamlit.testing.v1 import AppTest

from chanviz.engine.saving.bundle import bundle
from chanviz.engine.saving.scene_file import read_scene
from chanviz.hosts.streamlit import components
from chanviz.lessons import LESSONS
from chanviz.paths import APP_ROOT
from tests.lessons.every_lesson.test_controls import own_file

# These lead to another lesson or step, and the browser's tests follow them.
LEAVING = {"Back", "Next", "Reveal"}


@pytest.fixture(autouse=True)
def _without_a_browser(monkeypatch):
    monkeypatch.setattr(components, "_component", lambda: lambda **_: None)


def opened(name, query=""):
    page = AppTest.from_file(APP_ROOT / "pages" / f"{name}.py", default_timeout=60)
    page.query_params.update(parse_qsl(query))
    return ran(page)


def ran(page):
    page.run()
    assert not page.exception
    return page


def visit_of(page, name):
    return page.session_state[f"lesson {name}"]


def upload(page, name):
    content = own_file(LESSONS[name].data.kind)
    page.file_uploader[-1 if visit_of(page, name).dialog else 0].set_value(
        ("mine", content, "application/octet-stream")
    )
    return ran(page)


def press(page, label):
    button = next(each for each in page.button if each.label == label)
    if not button.disabled:
        button.click()
        ran(page)


def labels_of(page):
    return [each.label for each in page.button if each.label not in LEAVING]


def press_everything(page, name):
    """Each button, and then each button that it brings up, from the same state."""
    visit, pressed = visit_of(page, name), set()
    shown, options, usual = visit.live.shown, visit.options, labels_of(page)

    def start_again():
        visit.live.shown, visit.options = shown, options
        visit.dialog, visit.destination, visit.unread, visit.running = "", "", None, None
        ran(page)

    for label in usual:
        press(page, label)
        for inner in [each for each in labels_of(page) if each not in usual]:
            if inner == "Run":
                next(each for each in page.number_input if each.label == "Steps").set_value(2)
            if inner in labels_of(page):
                press(page, inner)
                pressed.add(inner)
            assert labels_of(page), "a dead end"
        start_again()
    return pressed


@pytest.mark.parametrize("name", LESSONS)
def test_from_the_opening(name):
    assert press_everything(opened(name), name) >= {"Run", "Unpin", "End", "Controls"}


@pytest.mark.parametrize("name", [name for name in LESSONS if LESSONS[name].data])
def test_on_own_data_and_after_a_reload(name):
    page = upload(opened(name), name)
    visit = visit_of(page, name)
    assert visit.shown.scene.references
    assert "Make a bundle with the data" in press_everything(page, name)

    reloaded = opened(name, visit.query)
    assert visit_of(reloaded, name).shown.scene is None
    press_everything(reloaded, name)
    press(reloaded, "Open")
    assert visit_of(upload(reloaded, name), name).shown.scene.link == visit.shown.scene.link


def paste(page, cells):
    page.text_area[0].set_value(cells)
    press(page, "Use the pasted cells")


def test_an_ambiguous_table_waits_for_its_decimal_mark_and_loses_nothing():
    page = opened("copula", "data=iris&x=petal_width_cm")
    press(page, "Preview or paste")
    paste(page, "a\tb\n1.234\t5\n987\t7\n12.500\t2")
    assert "1.234" in page.error[0].value.replace("\\", "")
    assert visit_of(page, "copula").params.x == "petal_width_cm"
    next(each for each in page.selectbox if each.label == "Decimal mark").select("comma")
    scene = visit_of(ran(page), "copula").shown.scene
    assert scene.data.content["a"].tolist() == [1234, 987, 12500]
    assert scene.params.data.endswith(".decimal-comma")


def give(page, label, content, file_name="file"):
    uploader = next(each for each in page.file_uploader if each.label == label)
    uploader.set_value((file_name, content, "application/octet-stream"))
    return ran(page)


def png(height):
    file = io.BytesIO()
    Image.fromarray(np.uint8(255 * (np.indices((height, 72))[0] > 9))).save(file, "PNG")
    return file.getvalue()


def test_refused_maps_push_out_no_file_and_a_reload_takes_each_file_at_any_button():
    page = give(upload(opened("segmentation"), "segmentation"), "Your own mask", png(70))
    visit = visit_of(page, "segmentation")
    link = visit.shown.scene.link
    for height in range(20, 26):
        assert "was not opened" in give(page, "Your own true map", png(height)).error[0].value
    assert (visit.shown.scene.link, len(visit.live.uploads)) == (link, 2)

    reloaded = give(opened("segmentation", visit.query), "Your own image", png(70))
    assert visit_of(upload(reloaded, "segmentation"), "segmentation").shown.scene.link == link


def test_after_a_reload_a_bundle_brings_back_its_data_and_keeps_the_work():
    content = bundle(visit_of(upload(opened("copula"), "copula"), "copula").shown.scene)
    saved = read_scene(content, LESSONS)
    page = opened("copula", f"data={saved.params.data}&n_bins=3")
    scene = visit_of(give(page, "Your own table", content, "week.zip"), "copula").shown.scene
    assert (scene.params.n_bins, len(scene.data.content)) == (3, 45)
