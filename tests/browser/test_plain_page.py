"""Two stages in a page without Streamlit, over a transport of the test's own."""

import mimetypes
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from chanviz.engine.frames import Conversation, Request
from chanviz.engine.links import to_json
from chanviz.engine.live import LiveLesson
from chanviz.lessons import LESSONS
from tests.browser.harness import free_port

PAGE = """<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="stage.css">
<body style="display: grid; grid-template-columns: 1fr 1fr"><div id="a"></div><div id="b"></div>
<script src="plotly.min.js"></script>
<script type="module">
  import { Stage } from "./stage.js";

  const surroundings = () => JSON.stringify([
    Object.keys(window), location.href, document.documentElement.cloneNode().outerHTML,
  ]);
  window.isUntouched = () => before === surroundings();
  window.stages = {};
  const before = surroundings();
  for (const [name, look] of [["a", { height: 500 }], ["b", { height: 620, dark: true }]]) {
    const transport = {
      connect(listener) { this.listener = listener; listener.onOpen(); },
      async send(request) {
        const reply = await fetch(name, { method: "POST", body: JSON.stringify(request) });
        this.listener.onAnswer(await reply.json());
      },
      close() {},
    };
    const library = Promise.resolve(Plotly);
    stages[name] = new Stage(document.getElementById(name), { name, transport, library });
    stages[name].setLook(look);
    stages[name].refresh();
  }
</script>"""


@pytest.fixture
def two_stages(visit):
    """Opens a lesson twice, and gives the page and the two states."""

    def opened(lesson):
        lives = {name: LiveLesson(LESSONS[lesson], {}) for name in "ab"}
        for live in lives.values():
            live.open_link([])
        conversations = {name: Conversation() for name in lives}

        def answer(route):
            name = route.request.url.rpartition("/")[2]
            if name in lives:
                request = Request.model_validate_json(route.request.post_data)
                route.fulfill(body=to_json(conversations[name].answer(lives[name], request)))
            elif name:
                folder = (
                    files("plotly") / "package_data"
                    if "plotly" in name
                    else files("chanviz") / "web"
                )
                route.fulfill(path=folder / name, content_type=mimetypes.guess_type(name)[0])
            else:
                route.fulfill(body=PAGE, content_type="text/html")

        viewer = visit(f"http://127.0.0.1:{free_port()}", viewport={"width": 2000, "height": 800})
        viewer.page.route("**/*", answer)
        viewer.page.goto(viewer.address)
        expect(viewer.page.locator("[data-settled=true]")).to_have_count(2)
        return viewer, lives

    return opened


def test_two_stages_do_not_disturb_each_other(two_stages):
    viewer, lives = two_stages("dirichlet")
    one, other = (viewer.page.locator(f"#{name} .cv-stage") for name in "ab")
    assert one.evaluate("() => isUntouched()")
    sizes = [each.locator(".cv-figures").bounding_box()["height"] for each in (one, other)]
    assert sizes[1] - sizes[0] == 120
    expect(one).to_have_css("color", "rgb(29, 36, 51)")
    expect(other).to_have_css("color", "rgb(233, 236, 242)")

    untouched, (x, y) = other.inner_html(), viewer.centre("count-2")
    viewer.pull((x, y), (x, y - 500), release=False)
    viewer.page.mouse.up()
    one.locator("[data-control=bins]").select_option("4")
    expect(one.locator("[data-control=counts]")).to_have_value("3, 10, 6, 0")
    assert other.inner_html() == untouched

    other.locator("[data-control=play]").click()
    one.locator("[data-control=add-4]").click()
    expect(one.locator("[data-control=counts]")).to_have_value("3, 10, 6, 1")
    viewer.page.evaluate("stages.a.dispose()")
    expect(other.locator("[data-control=play]")).to_have_attribute("aria-pressed", "true")
    counts = other.locator("[data-control=counts]")
    expect(counts).not_to_have_value(counts.input_value())
    other.locator("[data-control=play]").click()
    expect(other).to_have_attribute("data-settled", "true")
    assert [len(live.shown.params.counts) for live in lives.values()] == [4, 3]


def test_each_stage_has_its_own_row_of_buttons(two_stages):
    page = two_stages("bayes-rule")[0].page
    one, other = (page.locator(f"#{name} .cv-fields .cv-switch").first for name in "ab")
    chosen = other.locator(":checked").input_value()
    one.locator("input:not(:checked)").first.click()
    expect(page.locator("[data-settled=true]")).to_have_count(2)
    assert one.locator(":checked").input_value() != chosen
    expect(other.locator(":checked")).to_have_value(chosen)
