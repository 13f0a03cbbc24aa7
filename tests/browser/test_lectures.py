"""Giving a lecture: a course, questions, and building a tour."""

import io
import json
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from chanviz.engine.tours.folder import tour_among
from chanviz.engine.tours.tour import read_tour
from chanviz.lessons import LESSONS
from tests.browser.harness import PHONE, serving_chanviz

TABLE = b"height,weight\n160,52\n171,70\n180,74\n165,66\n190,88\n175,61\n"
TOUR = r"""format = "chanviz tour"
version = 2
title = "Week 3"
[[step]]
title = "A slide"
text = 'It costs $5 and $6, or $\frac{1}{2}$. ![red](red.png)'
notes = "Speak slowly."
[[step]]
title = "A choice"
scene = "dirichlet?counts=3,1,6&alpha=1"
question = "Narrower?"
choices = ["Ten times", "A hundred times"]
correct = 1
feedback = ["", "Take the root."]
reveal = "dirichlet?counts=300,100,600&alpha=1"
[[step]]
title = "A number"
scene = "dirichlet?counts=3,1,6&alpha=1"
question = "The second bin?"
number = "mean [2]"
tolerance = 0.01
[[step]]
title = "Own data"
scene = "copula?x=weight&y=height"
data = "class.csv"
"""
Image.new("RGB", (40, 30), "red").save(_image := io.BytesIO(), "PNG")
FILES = {"week3.toml": TOUR.encode(), "class.csv": TABLE, "red.png": _image.getvalue()}


@pytest.fixture(scope="module")
def course(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    for name, content in (FILES | {"bad.toml": TOUR.replace("3,1,6", "x").encode()}).items():
        (folder / name).write_bytes(content)
    with serving_chanviz(options=["--tours", str(folder)]) as served:
        yield served, folder


def text_of(viewer):
    return viewer.page.locator(".st-key-tour-text")


def frames_to(viewer):
    frames = []

    def listen(socket):
        if socket.url.endswith("_stage/socket"):
            socket.on("framereceived", lambda payload: frames.append(json.loads(payload)))

    viewer.page.on("websocket", listen)
    return frames


def are_concealed(frames):
    shown = [each[key] for each in frames for key in ("headlines", "formulas") if each.get(key)]
    return (
        bool(frames)
        and not shown
        and not re.search('"legendgroup": "[^"]*result', json.dumps(frames))
    )


def test_a_course_is_given_from_the_home_page(course, visit):
    viewer = visit(course[0])
    page = viewer.page
    page.goto(course[0])
    expect(page.get_by_role("alert")).to_contain_text("step 2 scene")
    page.get_by_text("4 steps").click()
    page.get_by_role("link", name="A slide").click()
    expect(text_of(viewer)).to_contain_text("It costs $5 and $6")
    expect(text_of(viewer).locator("mfrac")).to_be_visible()
    assert text_of(viewer).locator("img").evaluate("image => image.naturalWidth") == 40
    expect(viewer.settled().graph("posterior")).to_be_hidden()
    assert "Speak slowly" not in page.content()
    viewer.press("Notes")
    expect(text_of(viewer)).to_contain_text("Speak slowly")

    with viewer.redrawn():
        page.keyboard.press("Space")
    with viewer.redrawn():
        viewer.press("A hundred times")
    expect(text_of(viewer)).to_contain_text("Not quite. Take the root. The answer is: Ten times")
    assert viewer.settings["counts"] == "300,100,600" and viewer.headlines

    with viewer.redrawn():
        page.keyboard.press("PageDown")
    for typed, said in (("many", "Type a number"), ("0,15", "Right. It is 0.154.")):
        viewer.textbox("Your answer").fill(typed)
        page.keyboard.press("Enter")
        expect(text_of(viewer)).to_contain_text(said)

    page.locator(".st-key-tour-steps button").first.click()
    page.get_by_role("menuitem", name="Own data").click()
    expect(viewer.graph("scatter")).to_contain_text("weight")
    link, headlines = viewer.settled().link, viewer.headlines
    assert visit(course[0]).open(link).headlines == viewer.reload().headlines == headlines

    (course[1] / "class.csv").write_bytes(TABLE + b"150,90\n")
    edited = visit(course[0]).open(link).headlines
    assert edited and edited != headlines
    moved = visit(course[0])
    moved.page.goto(f"{course[0]}/simplex?course=week3&stop=6")
    expect(moved.graph("scatter")).to_contain_text("weight")


def test_an_open_question_sends_no_result(course, visit):
    viewer = visit(course[0])
    frames, page = frames_to(viewer), viewer.page
    viewer.open("dirichlet?course=week3&stop=4")
    viewer.textbox("Your answer").fill("0.5")
    viewer.drag("count-2", viewer.position("counts", 2, 5))
    expect(viewer.textbox("Your answer")).to_have_value("0.5")
    viewer.reload()
    for tool in ("pin", "sweep", "export"):
        expect(page.locator(f".st-key-tool-{tool} button")).to_be_disabled()
    expect(page.locator(".st-key-explanation")).to_have_count(0)
    assert are_concealed(frames)

    with viewer.redrawn():
        viewer.press("Reveal")
    expect(text_of(viewer)).to_contain_text("The answer: 0.154")
    assert not are_concealed(frames)
    with viewer.redrawn():
        page.go_back()
    assert viewer.headlines == []
    with viewer.redrawn():
        viewer.press("End")
    assert viewer.headlines and "course" not in viewer.settings


def test_question_and_picture_share_a_phones_screen(course, visit):
    phone = visit(course[0], **PHONE).open("dirichlet?course=week3&stop=2")
    expect(phone.page.get_by_role("button", name="Ten times")).to_be_in_viewport()
    expect(phone.graph("posterior")).to_be_in_viewport(ratio=0.9)


def test_an_own_tour_with_files_outlasts_a_reload_for_its_viewer_alone(viewer, visit):
    frames, page = frames_to(viewer), viewer.page
    viewer.open("dirichlet").press("Open")
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": each} for name, each in FILES.items()]
    )
    expect(text_of(viewer)).to_contain_text("A slide")
    expect(page.get_by_role("dialog")).to_have_count(0)
    with viewer.settled().redrawn():
        page.keyboard.press("PageDown")
    frames.clear()
    expect(text_of(viewer.reload())).to_contain_text("Narrower?")
    assert are_concealed(frames)

    for _ in range(4):
        page.keyboard.press("PageDown")
    expect(viewer.graph("scatter")).to_contain_text("weight")
    expect(viewer.settled().reload().graph("scatter")).to_contain_text("weight")
    other = visit().open(viewer.link)
    expect(other.page.get_by_text("does not travel in a link")).to_be_visible()
    expect(other.graph("scatter")).to_be_hidden()


def test_a_tour_is_built_across_lessons_and_a_reload(viewer):
    page, dialog = viewer.page, viewer.page.get_by_role("dialog")
    viewer.open("dirichlet?counts=3,1,6&alpha=1").press("Build")
    viewer.press("Add this view")
    viewer.textbox("Title of step 1").fill("Counts")
    dialog.get_by_role("tab", name="Question").click()
    dialog.get_by_role("textbox", name="Question").fill("The second bin?")
    dialog.get_by_role("combobox", name="Or a number").click()
    page.get_by_role("option", name="mean [2]", exact=True).click()
    viewer.textbox("Tolerance around 0.1538").fill("0.01")
    dialog.get_by_role("button", name="Close").click()
    expect(dialog).to_have_count(0)

    with viewer.settled().go("copula").redrawn():
        viewer.upload("class.csv", TABLE)
    viewer.press("Build")
    viewer.press("Add this view")
    expect(viewer.textbox("Title of step 2")).to_be_visible()
    dialog.get_by_role("tab", name="Text").click()
    dialog.get_by_role("textbox", name="Text, in Markdown").fill(r"Ranks $\rho$")
    viewer.press("Move up")
    expect(dialog.locator(".cv-prose math")).to_have_text("ρ")
    expect(dialog.get_by_role("button", name="2. Counts")).to_be_visible()
    dialog.get_by_role("tab", name="Image").click()
    viewer.upload("red.png", FILES["red.png"])
    page.wait_for_function("sessionStorage['chanviz-draft'].includes('red.png')")

    viewer.reload().press("Build")
    viewer.press("Check and make the file")
    toml, files = tour_among({"tour.zip": viewer.download("Download")})
    tour = read_tour(toml, LESSONS, folder=files)
    assert tour.files == {"class.csv": TABLE, "red.png": FILES["red.png"]}
    assert [stop.scene.lesson.name for stop in tour.steps.values()] == ["copula", "dirichlet"]
    assert tour.stops[1].question.number.high == pytest.approx(2 / 13 + 0.01)
    viewer.press("Try it from this step")
    expect(text_of(viewer).locator("img")).to_be_visible()
    expect(viewer.graph("scatter")).to_contain_text("weight")
