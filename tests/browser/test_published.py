"""A published tour, opened from the disk with no network."""

import pytest
from playwright.sync_api import expect

from chanviz import open_scene
from tests.browser.firefox import find_firefox, launched_firefox
from tests.browser.harness import PHONE, PROJECTOR, Viewer, require
from tests.own_tour import publish, write_tour

FIRST = "dirichlet?counts=12,30,8&names=bike,bus,car&panels=posterior"
TEXTS = "[...document.querySelectorAll('{}')].map(node => node.value ?? node.textContent)"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    assert publish(write_tour(folder), "--out", folder / "week.html").exit_code == 0
    return folder / "week.html"


class Student(Viewer):
    def settled(self):
        expect(self.stage).to_have_attribute("data-settled", "true")
        return self


@pytest.fixture
def student(browser, file):
    contexts, faults = [], []

    def opened(ending="", **options):
        contexts.append(browser.new_context(**{"viewport": PROJECTOR, "offline": True, **options}))
        page, own = contexts[-1].new_page(), (file.parent.as_uri(), "data:", "blob:")
        page.on("pageerror", lambda error: faults.append(error.stack or error))
        page.on("request", lambda each: each.url.startswith(own) or faults.append(each.url))
        return Student(page, file.parent.as_uri()).arrive(file.name + ending)

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


def headlines_at(alpha):
    return [each.value for each in open_scene(FIRST, alpha=alpha).stage.headlines]


def test_the_slider_shows_only_values_that_were_computed(student):
    viewer = student()
    expect(viewer.page.locator("h1")).to_have_text("Week <3> </script>")
    expect(viewer.page.locator("#text")).to_contain_text("<b>not bold</b>")
    expect(viewer.page.locator("#text math")).to_be_visible()
    box = viewer.page.locator(".cv-slider [type=number]")
    x, y = viewer.centre("alpha")
    viewer.pull((x, y), (x + 101, y), release=False)
    viewer.page.evaluate("new Promise(requestAnimationFrame)")
    assert viewer.headlines == headlines_at(box.input_value())
    viewer.release()
    released = float(box.input_value())
    with viewer.redrawn():
        viewer.handle("alpha").press("ArrowLeft")
    assert 1 < float(box.input_value()) < released
    box.fill("3.21")
    with viewer.redrawn():
        box.press("Enter")
    assert 0 < abs(float(box.input_value()) - 3.21) < 1
    assert viewer.headlines == headlines_at(box.input_value())


def test_questions_take_answers_and_steps_have_addresses(student):
    viewer = student("#step-3")
    page = viewer.page
    assert viewer.headlines == []
    page.get_by_label("Your answer").fill("9")
    page.get_by_label("Your answer").press("Enter")
    expect(page.locator("#verdict")).to_have_text("Right. It is 9.09%.")
    assert viewer.settled().headlines
    page.keyboard.press("PageDown")
    viewer.settled().press("The first")
    expect(page.locator("#verdict")).to_contain_text("Not quite. Count again.")
    assert page.url.endswith("#step-4")
    assert viewer.reload().headlines == []
    page.get_by_label("Step", exact=True).select_option("2")
    expect(page.locator("#text")).to_have_text("No picture here.")
    expect(viewer.stage).to_have_count(0)
    page.go_back()
    expect(page.locator("#question")).to_contain_text("Which is likeliest?")


def test_a_handle_on_a_grid_and_a_choice_move_the_picture(student):
    viewer = student("#4")
    viewer.press("Reveal")
    before = viewer.settled().figures()
    target = viewer.position("posterior", 0.25, 0.15)
    viewer.drag("counts", target)
    assert viewer.figures() != before
    assert viewer.centre("counts") == pytest.approx(target, abs=30)
    viewer.press("Next")
    before = viewer.settled().figures()
    viewer.enter("covariance", "Identity")
    assert viewer.figures() != before


def test_plotly_loads_only_the_traces_that_are_drawn(student):
    assert student().page.evaluate("Object.keys(Plotly.PlotSchema.get().traces)") == ["scatter"]


def test_on_a_dark_phone(student):
    viewer = student(**PHONE, color_scheme="dark")
    paper = "graph => graph.layout.paper_bgcolor"
    assert viewer.graph("posterior").evaluate(paper) == "#12151c"
    assert viewer.page.evaluate("document.documentElement.scrollWidth") <= 390
    with viewer.redrawn():
        viewer.page.get_by_label("Light or dark").tap()
    assert viewer.graph("posterior").evaluate(paper) == "#ffffff"


def test_in_a_sandboxed_frame(student, file):
    page, course = student().page, file.with_name("course.html")
    course.write_text('<iframe src="week.html#3" sandbox="allow-scripts" width=900 height=700>')
    page.goto(course.as_uri())
    frame = page.frame_locator("iframe")
    frame.get_by_label("Your answer").fill("50")
    frame.get_by_role("button", name="Check").click()
    expect(frame.locator("#verdict")).to_contain_text("Not quite")
    expect(frame.locator(".cv-headlines output").first).to_be_visible()


def test_in_firefox(file):
    require(find_firefox(), "Firefox")
    with launched_firefox() as firefox:
        firefox.open(file.as_uri())
        firefox.settled()
        firefox.pull("[data-handle=alpha]", 0.5, 0.7, 0.85)
        firefox.settled()
        (alpha,) = firefox.evaluate(TEXTS.format(".cv-slider [type=number]"))
        assert float(alpha) > 20
        assert firefox.evaluate(TEXTS.format(".cv-headlines output")) == headlines_at(alpha)
        firefox.open("about:blank")
        firefox.open(f"{file.as_uri()}#step-4")
        firefox.settled()
        firefox.pull("#question button:last-child", 0.5)
        firefox.settled()
        assert firefox.evaluate(TEXTS.format("#verdict"))[0].startswith("Right.")
        assert firefox.faults == []


def test_the_export_dialog_makes_a_page_of_the_present_scene(viewer, student, file):
    viewer.open(f"{FIRST}&alpha=3").press("Export")
    viewer.page.get_by_text("An interactive page").click()
    viewer.press("Make the page")
    file.with_name("scene.html").write_bytes(viewer.download("MB"))
    own = student().arrive("scene.html")
    assert own.headlines == viewer.headlines == headlines_at(3)
    expect(own.handle("alpha")).to_be_visible()
    expect(own.page.locator("#next")).to_be_hidden()
