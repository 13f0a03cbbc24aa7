"""Tours, presenting and embedding."""

import html
import re

import pytest
from playwright.sync_api import expect

from chanviz.hosts.streamlit.options import PARTS

ODD_TEXT = "<img src=x onerror=alert(1)> **bold** $x$ :red[a] [link](http://127.0.0.1:1)"
OWN_TOUR = f"""format = "chanviz tour"
version = 1
title = "<b>Mine</b>"
[[step]]
scene = "dirichlet?counts=1,1,9"
text = "{ODD_TEXT}"
[[step]]
scene = "simplex"
text = "Another lesson."
"""


def tour_text(viewer):
    return viewer.page.locator(".st-key-tour-text")


def test_arrow_keys_move_through_a_tour_and_back_undoes_a_step(viewer, visit):
    with viewer.open("dirichlet").redrawn():
        viewer.press("Tour")
    with viewer.redrawn():
        viewer.page.keyboard.press("ArrowRight")
    expect(tour_text(viewer)).to_contain_text("The first answers")

    viewer.drag("count-2", viewer.position("counts", 2, 5))
    with viewer.redrawn():
        viewer.page.keyboard.press("ArrowRight")
    expect(tour_text(viewer)).to_contain_text("What is the estimated share of car?")
    expect(tour_text(viewer)).not_to_contain_text("posterior mean")
    assert (viewer.settings["counts"], viewer.settings["tour"]) == ("3,4,0", "3")
    assert visit().open("dirichlet?tour=3").figures() == viewer.figures()

    with viewer.redrawn():
        viewer.page.go_back()
    expect(tour_text(viewer)).to_contain_text("The first answers")
    assert viewer.settings["counts"] == "2,5,1"


def test_a_handle_reached_by_keyboard_keeps_the_arrow_keys(viewer):
    viewer.open("dirichlet?tour=2").handle("count-2").focus()
    with viewer.redrawn():
        viewer.page.keyboard.press("ArrowRight")
    assert viewer.settings["tour"] == "2"


def test_a_lecturers_own_tour_stays_text_and_crosses_lessons(viewer):
    viewer.open("simplex?n_trials=5").press("Open")
    expect(viewer.page.get_by_role("dialog").locator("input[type=file]")).to_be_attached()
    viewer.upload("week 1.toml", OWN_TOUR.encode())
    expect(tour_text(viewer)).to_contain_text("<b>Mine</b>")
    assert ODD_TEXT in tour_text(viewer).inner_text().replace("\u2060", "")
    assert tour_text(viewer).locator("img, a, .katex").count() == 0
    assert viewer.settled().settings == {"counts": "1,1,9", "own_tour": "1"}
    viewer.page.keyboard.press("PageDown")
    expect(tour_text(viewer)).to_contain_text("Another lesson.")
    assert viewer.settled().page.url.endswith("/simplex?panels=all&own_tour=2")


def test_presenting_fills_the_window_with_large_type(visit):
    viewer = visit(viewport={"width": 1920, "height": 1080}).open("boundaries")
    title = viewer.page.locator(".gtitle").first
    usual = title.bounding_box()["height"]
    with viewer.redrawn():
        viewer.press("Present")
    expect(viewer.page.get_by_test_id("stHeader")).to_be_hidden()
    assert title.bounding_box()["height"] > 1.5 * usual
    box = viewer.page.locator(".cv-body").bounding_box()
    assert box["height"] > 900
    assert box["y"] + box["height"] <= 1080
    viewer.drag(None, viewer.position("plane", -3, 2))
    assert [round(float(v), 1) for v in viewer.settings["mean_a"].split(",")] == [-3, 2]
    with viewer.redrawn():
        viewer.press("Leave")
    assert list(viewer.settings) == ["mean_a"]
    assert title.bounding_box()["height"] == usual


def test_the_embedding_code_hides_the_chosen_controls(viewer, visit):
    viewer.open("dirichlet?counts=2,2,5").press("Share")
    viewer.page.get_by_role("tab", name="Embed").click()
    viewer.page.get_by_role("combobox", name="Hide").click()
    for name in ("Slider: Prior strength", "Counts"):
        viewer.page.get_by_role("combobox", name="Hide").press_sequentially(name)
        viewer.page.get_by_role("listbox").get_by_role("option", name=name).first.click()
    code = viewer.page.locator("code", has_text="<iframe")
    expect(code).to_contain_text("alpha,counts")
    link = html.unescape(re.search(r'src=".*/(.*?)"', code.inner_text())[1])

    embedded = visit().open(link)
    for hidden in (
        embedded.handle("alpha"),
        embedded.control("counts"),
        embedded.page.get_by_test_id("stHeader"),
        embedded.page.locator(".st-key-tool-export"),
    ):
        expect(hidden).to_be_hidden()
    expect(embedded.handle("total")).to_be_visible()
    embedded.drag("count-2", embedded.position("counts", 2, 4))
    assert embedded.settings["counts"] == "2,4,5"
    assert {"hide", "embed"} <= set(embedded.settings)


def test_back_returns_from_another_lesson_in_one_step(viewer):
    before = viewer.open("boundaries?data=iris").figures()
    viewer.page.locator(".st-key-onward button").click()
    expect(viewer.graph("densities")).to_be_visible()
    viewer.settled().go("compare")
    viewer.page.go_back()
    expect(viewer.graph("densities")).to_be_visible()
    assert viewer.settled().settings["names"].startswith("setosa,")
    viewer.page.go_back()
    expect(viewer.graph("plane")).to_be_visible()
    assert (viewer.settled().settings, viewer.figures()) == ({"data": "iris"}, before)


def test_quick_presses_all_count_and_keep_a_pin(viewer):
    with viewer.open("dirichlet?tour=1").redrawn():
        viewer.press("Pin")
    for _ in range(5):
        viewer.page.keyboard.press("PageDown")
    expect(viewer.page).to_have_url(re.compile("tour=6"))
    expect(viewer.settled().graph("differences")).to_contain_text("pinned")


def test_reset_returns_to_the_embedded_scene_or_the_tours_stop(viewer):
    for link, counts in (("counts=9,1,6&hide=menu,tools", "9,1,6"), ("tour=2", "2,7,1")):
        with viewer.open(f"dirichlet?{link}").redrawn():
            viewer.control("add-1").click()
        with viewer.redrawn():
            viewer.press("Reset")
        assert viewer.settings["counts"] == counts


def test_quick_presses_all_count_while_a_tour_changes_lesson(distant_viewer):
    lessons = ["dirichlet", "simplex", "simplex", "dirichlet", "simplex", "dirichlet", "dirichlet"]
    steps = [f'[[step]]\nscene = "{name}"\ntext = "Text."\n' for name in [*lessons, "simplex"]]
    viewer = distant_viewer.open("dirichlet")
    viewer.press("Open")
    expect(viewer.page.get_by_role("dialog").locator("input[type=file]")).to_be_attached()
    viewer.upload("tour.toml", "".join([OWN_TOUR.partition("[[")[0], *steps]).encode())
    expect(viewer.page.get_by_role("dialog")).to_have_count(0)
    expect(tour_text(viewer)).to_contain_text("step 1 of 8")
    for _ in range(6):
        viewer.page.keyboard.press("PageDown")
        viewer.page.wait_for_timeout(120)
    expect(tour_text(viewer)).to_contain_text("step 7 of 8", timeout=60_000)
    viewer.settled().page.wait_for_timeout(1000)
    stops = [(link.partition("?")[0], link.rpartition("=")[2]) for link in viewer.history[1:]]
    assert stops == [(name, str(stop)) for stop, name in enumerate(lessons, start=1)]


def test_space_goes_on_with_a_tour_and_escape_leaves_presenting(viewer):
    with viewer.open("dirichlet?present=true").redrawn():
        viewer.press("Tour")
    for stop in ("2", "3", "4"):
        with viewer.redrawn():
            viewer.page.keyboard.press("Space")
        assert viewer.settings["tour"] == stop
    viewer.page.locator(".cv-download summary").first.click()
    viewer.page.keyboard.press("Escape")  # closes only that menu
    with viewer.redrawn():
        viewer.page.keyboard.press("PageDown")
    assert "present" in viewer.settings
    with viewer.redrawn():
        viewer.page.keyboard.press("Escape")
    assert (viewer.settings["tour"], "present" in viewer.settings) == ("5", False)
    expect(viewer.control("counts")).to_be_visible()


# The names of released links, and `settings`, each with something that it hides.
HIDDEN = {
    "menu": "[data-testid=stHeader]",
    "tools": ".st-key-tool-share button",
    "reset": ".st-key-reset button",
    "heading": "h1",
    "toolbar": "[data-control=bins]",
    "settings": ".cv-more summary",
    "panels": ".cv-panel-menu summary",
    "formula": ".cv-main-formula",
    "handles": "[data-handle=count-1]",
    "sliders": "[data-handle=total]",
    "buttons": "[data-control=clear]",
    "headlines": "output",
    "downloads": ".cv-download summary",
    "explanation": ".cv-formulas .cv-formula, .katex",
    "prior": "[data-control=prior]",
    "add-1": "[data-control=add-1]",
}


@pytest.mark.parametrize("names", [list(HIDDEN)[:9], list(HIDDEN)[9:], ["settings", "reset"]])
def test_a_link_hides_what_it_names_and_no_more(names, viewer):
    assert set(PARTS) <= set(HIDDEN)
    viewer.open(f"dirichlet?hide={','.join(names)}")
    for name, selector in HIDDEN.items():
        is_hidden = name in names or (name == "prior" and "toolbar" in names)
        expect(viewer.page.locator(selector).first).to_be_attached()
        expect(viewer.page.locator(selector).first, name).to_be_visible(visible=not is_hidden)
