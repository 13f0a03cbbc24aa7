"""Every button and dialog of every page: at its opening, on own data, and after a reload."""

from urllib.parse import parse_qsl

import pytest
from streamlit.testing.v1 import AppTest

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
