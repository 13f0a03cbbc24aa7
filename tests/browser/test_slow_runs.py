"""Gestures that overlap Streamlit's runs, as they do on a busy server or a slow network."""

import time
import tomllib
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.browser.harness import serving_chanviz

TABLE = b"height,weight\n160,52\n171,70\n180,74\n165,66\n"

# The next request can arrive before a callback, and while the thread of a finished run lives on.
LINGERING = """
import time
from streamlit.runtime.scriptrunner import ScriptRunner
from streamlit.runtime.state.session_state import WStates

call, finish = WStates.call_callback, ScriptRunner._on_script_finished
WStates.call_callback = lambda *parts: (time.sleep(1), call(*parts))
ScriptRunner._on_script_finished = lambda *parts: (finish(*parts), time.sleep(1))
"""


@pytest.fixture(scope="module")
def lingering(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lingering")
    (folder / "sitecustomize.py").write_text(LINGERING)
    with serving_chanviz(environment={"PYTHONPATH": str(folder)}) as served:
        yield served


def test_a_page_that_follows_a_dialogs_run_is_drawn_whole(lingering, visit):
    viewer = visit(lingering).open("dirichlet")
    viewer.press("Sweep")
    viewer.page.get_by_text("A second parameter").click()
    expect(viewer.page.get_by_role("spinbutton", name="Steps")).to_have_count(2)
    viewer.settled().page.get_by_role("dialog").get_by_role("button", name="Close").click()
    expect(viewer.go("copula").graph("scatter")).to_be_visible()


def running(viewer):
    viewer.page.wait_for_function("!!document.querySelector('[data-test-script-state=running]')")
    return viewer


def test_a_press_while_a_file_is_read_does_not_lose_the_file(lingering, visit):
    viewer = visit(lingering).open("copula")
    viewer.upload("class.csv", TABLE)
    running(viewer).press("Share")
    expect(viewer.graph("scatter")).to_contain_text("weight")


def test_closing_a_dialog_while_its_text_is_taken_does_not_lose_the_text(lingering, visit):
    viewer = visit(lingering).open("dirichlet")
    viewer.press("Build")
    viewer.textbox("Title of the tour").fill("Last words")
    viewer.settled().page.keyboard.press("Enter")
    running(viewer).page.keyboard.press("Escape")
    viewer.page.wait_for_function("sessionStorage['chanviz-draft']?.includes('Last words')")


@pytest.mark.parametrize("field", ["Title of step 1", "Text, in Markdown"])
@pytest.mark.parametrize("closing", ["tap", "Escape"])
def test_text_outlasts_the_closing_of_its_dialog_and_a_reload(closing, field, visit):
    viewer = visit(has_touch=True).open("dirichlet")
    page, box = viewer.page, viewer.page.get_by_role("textbox", name=field)
    viewer.press("Build")
    viewer.press("Add this view")
    page.wait_for_function("'chanviz-draft' in sessionStorage")
    box.fill("Last words")
    if closing == "tap":
        page.get_by_role("dialog").get_by_role("button", name="Close").tap()
    else:
        page.keyboard.press(closing)
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.wait_for_function("sessionStorage['chanviz-draft'].includes('Last words')")
    viewer.reload().press("Build")
    expect(box).to_have_value("Last words")


def test_export_keeps_a_title_that_comes_with_its_closing(visit):
    viewer = visit(has_touch=True).open("dirichlet")
    viewer.press("Export")
    viewer.textbox("Title").fill("Last words")
    viewer.settled().page.get_by_role("dialog").get_by_role("button", name="Close").tap()
    expect(viewer.page.get_by_role("dialog")).to_have_count(0)
    viewer.settled().press("Export")
    expect(viewer.textbox("Title")).to_have_value("Last words")


class Line:
    """Streamlit's socket, whose answers can be held back."""

    def __init__(self, page):
        self.page, self.held = page, None
        page.route_web_socket("**/_stcore/stream", self.connect)

    def connect(self, browser):
        self.browser = browser
        browser.connect_to_server().on_message(self.answer)

    def answer(self, message):
        # An upload cannot start without its address.
        if self.held is None or ForwardMsg.FromString(message).HasField("file_urls_response"):
            self.browser.send(message)
        else:
            self.held.append(message)

    @contextmanager
    def holding(self):
        """Meanwhile, the browser sends widgets that the server has taken away."""
        self.held = []
        yield
        held, self.held = self.held, None
        for message in held:
            self.browser.send(message)

    def wait_for_runs(self, count):
        deadline = time.monotonic() + 20
        while (
            sum(ForwardMsg.FromString(each).HasField("script_finished") for each in self.held)
            < count
        ):
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(50)


def test_the_fields_of_a_step_that_has_moved_do_not_overwrite_another(viewer):
    line, page = Line(viewer.page), viewer.page
    viewer.open("dirichlet").press("Build")
    for number, title in enumerate(["First", "Second"], start=1):
        viewer.press("Add text only")
        viewer.textbox(f"Title of step {number}").fill(title)
        page.keyboard.press("Enter")
        page.wait_for_function(f"sessionStorage['chanviz-draft']?.includes('{title}')")
    viewer.settled()
    with line.holding():
        viewer.press("Move up")
        line.wait_for_runs(1)
        viewer.press("Check and make the file")
        line.wait_for_runs(2)
    steps = tomllib.loads(viewer.download("Download").decode())["step"]
    assert [step["title"] for step in steps] == ["Second", "First"]
    expect(viewer.textbox("Title of step 1")).to_have_value("Second")


def test_a_pin_that_was_removed_stays_away(viewer):
    line = Line(viewer.page)
    with viewer.open("dirichlet").redrawn():
        viewer.press("Pin")
    with line.holding():
        viewer.press("Unpin")
        line.wait_for_runs(1)
        viewer.press("Share")
        line.wait_for_runs(2)
    expect(viewer.page.get_by_role("dialog")).to_be_visible()
    expect(viewer.settled().graph("pinned")).to_have_count(0)


def test_a_file_is_taken_once(viewer):
    line = Line(viewer.page)
    viewer.open("copula")
    with line.holding():
        viewer.upload("class.csv", TABLE)
        line.wait_for_runs(1)
        viewer.press("Share")
        line.wait_for_runs(2)
    expect(viewer.page.get_by_role("dialog")).to_be_visible()
    expect(viewer.settled().graph("scatter")).to_contain_text("weight")
