"""What a newcomer sees first, and choosing panels on the page."""

import pytest
from playwright.sync_api import expect

from chanviz.engine.links import to_settings
from chanviz.lessons import LESSONS
from tests.browser.harness import PROJECTOR

FITS = (
    "node => node.scrollWidth <= node.clientWidth + 1 && node.scrollHeight <= node.clientHeight + 1"
)


def shown(viewer):
    return viewer.page.locator("[data-figure]").evaluate_all(
        "all => all.map(n => n.dataset.figure)"
    )


@pytest.mark.parametrize("name", LESSONS)
def test_a_bare_address_leads_to_an_opening_that_fits_the_screen(name, viewer):
    page, lesson = viewer.arrive(name).page, LESSONS[name]
    assert viewer.settings == to_settings(lesson.opening_params)
    expect(page.get_by_role("heading", name=lesson.opening.question)).to_be_in_viewport()
    expect(page.locator(".cv-below")).to_be_in_viewport(ratio=1)
    for is_presented in (False, True):
        if is_presented:
            viewer.press("Present")
            expect(page.locator(".cv-toolbar")).to_be_hidden()
        for part in viewer.settled().page.locator(".cv-figure, .cv-main-formula").all():
            expect(part).to_be_in_viewport(ratio=0.99)
        for part in (".cv-rail", ".cv-main-formula .cv-formula > div"):
            assert page.locator(part).evaluate(FITS), part


def test_the_defaults_have_a_link_that_survives_a_reload(viewer):
    assert len(shown(viewer.arrive("dirichlet?panels=all").reload())) > 3
    assert viewer.link == "dirichlet?panels=all"
    with viewer.redrawn():
        viewer.press("Reset")
    assert viewer.settings == to_settings(LESSONS["dirichlet"].opening_params)


def test_panels_are_ticked_and_one_can_fill_the_stage(viewer):
    viewer.arrive("dirichlet?panels=posterior")
    with viewer.redrawn():
        viewer.control("panel-counts").check()
    assert shown(viewer) == ["posterior", "counts"]
    assert viewer.reload().settings == {"panels": "posterior,counts"}
    with viewer.redrawn():
        viewer.press("Show only the counts figure")
    assert shown(viewer) == ["counts"]
    assert viewer.graph("counts").bounding_box()["width"] > 0.65 * PROJECTOR["width"]
    with viewer.redrawn():
        viewer.control("panel-counts").click()
    expect(viewer.page.locator(".cv-problem")).to_contain_text("One panel must stay")
    expect(viewer.control("panel-counts")).to_be_checked()


def test_the_link_below_leads_to_the_explanation(viewer):
    viewer.arrive("dirichlet").page.locator(".cv-below").click()
    expect(viewer.page.locator(".st-key-explanation")).to_be_in_viewport()
