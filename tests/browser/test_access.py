"""Use without a mouse, without sight, and on a phone."""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from chanviz.lessons import LESSONS
from tests.browser.harness import require

OWN_MARKUP = ".cv-stage, .cv-printer, .st-key-tour, .st-key-tools, .st-key-heading"
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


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
