"""Use without a mouse, without sight, and on a phone."""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from chanviz.lessons import LESSONS
from tests.browser.harness import PHONE, require

OWN_MARKUP = ".cv-stage, .cv-printer, .st-key-tour, .st-key-tools, .st-key-heading"


@pytest.fixture(scope="module")
def axe():
    script = Path(sys.prefix) / "node_modules" / "axe-core" / "axe.min.js"
    return require(script.exists() and script.read_text("utf-8"), "axe-core")


def serious_violations(viewer, axe):
    viewer.page.evaluate(axe)
    found = viewer.page.evaluate("own => axe.run(own)", OWN_MARKUP)
    assert found["passes"]
    return [
        (each["id"], node["html"][:120], node["failureSummary"][:200])
        for each in found["violations"]
        if each["impact"] in ("serious", "critical")
        for node in each["nodes"]
    ]


@pytest.mark.parametrize("lesson", LESSONS)
def test_axe_finds_nothing_serious_in_light_or_on_a_dark_phone(lesson, viewer, visit, axe):
    assert serious_violations(viewer.open(lesson), axe) == []
    for figure in viewer.page.locator(".cv-graph").all():
        assert figure.locator(".gtitle").text_content() in figure.get_attribute("aria-label")

    phone = visit(**PHONE, color_scheme="dark").open(f"{lesson}?tour=1")
    assert serious_violations(phone, axe) == []
    main = phone.page.get_by_test_id("stMain")
    assert main.evaluate("main => main.scrollWidth <= main.clientWidth")


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_phone_shows_the_picture_and_a_finger_reaches_every_field(lesson, visit):
    phone = visit(**PHONE).open(lesson)
    picture = phone.page.locator(".cv-figure").first.bounding_box()
    assert picture["y"] + 0.8 * picture["height"] <= PHONE["viewport"]["height"]
    for more in phone.page.locator(".cv-more:visible summary").all():
        more.tap()
        expect(phone.page.locator(".cv-settings")).to_be_in_viewport(ratio=0.5)
        more.tap()

    touch, row = phone.page.context.new_cdp_session(phone.page), phone.page.locator(".cv-fields")
    box = row.bounding_box()
    x, y = box["x"] + 0.8 * box["width"], box["y"] + box["height"] - 20  # on a control
    for _ in range(row.evaluate("row => Math.ceil((row.scrollWidth - row.clientWidth) / 120)")):
        for step in range(9):
            kind, points = "touchMove" if step else "touchStart", [{"x": x - 22 * step, "y": y}]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(row.locator(".cv-field").last).to_be_in_viewport(ratio=0.95)
    assert phone.settled().settings == {}


def test_the_toolbar_by_keyboard_alone(viewer, axe):
    keyboard = viewer.open("dirichlet").page.keyboard
    viewer.control("bins").focus()
    with viewer.redrawn():
        keyboard.press("ArrowDown")
    assert viewer.settings == {"counts": "3,1,6,0"}
    keyboard.press("Tab")
    keyboard.type("2, 5")
    with viewer.redrawn():
        keyboard.press("Tab")
    for key in ("Tab", "Tab", "Tab", "Enter", "Tab", "Tab", "7"):
        keyboard.press(key)
    with viewer.redrawn():
        keyboard.press("Enter")
    assert viewer.settings == {"counts": "2,5", "n_new": "7"}
    assert serious_violations(viewer, axe) == []


def test_a_description_follows_the_picture(viewer):
    viewer.open("dirichlet?counts=13,17,19")
    described = viewer.graph("counts").get_attribute("aria-label")
    assert all(part in described for part in ("Counts c", "Up: count from 0", "13; 17; 19"))


def test_exporting_by_keyboard_alone(viewer, axe):
    keyboard = viewer.open("dirichlet").page.keyboard

    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(40):
            if target.evaluate("node => node === document.activeElement"):
                return keyboard.press("Enter")
            keyboard.press("Tab")
        return pytest.fail("the Tab key does not reach it")

    tab_to(viewer.page.locator(".st-key-tool-export button"))
    with viewer.page.expect_download() as download:
        tab_to(viewer.page.locator(".cv-printer button").first)
    assert download.value.suggested_filename == "dirichlet-posterior.png"
    assert serious_violations(viewer, axe) == []
