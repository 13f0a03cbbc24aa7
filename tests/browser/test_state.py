"""Link, picture and controls end up agreeing, whatever is done and however slow the network."""

import json
import random
import re
import time
from contextlib import suppress
from itertools import pairwise

import pytest
from playwright.sync_api import TimeoutError as NotThereError
from playwright.sync_api import expect

import chanviz as cv
from chanviz.engine.frames import Conversation, Request
from chanviz.engine.links import split_link, to_json
from chanviz.engine.live import LiveLesson
from chanviz.engine.tours.tour import tour_of
from chanviz.lessons import LESSONS
from tests.browser.harness import opening_link

ON_THE_PAGE = """() => {
  const all = selector => [...document.querySelectorAll(selector)];
  const valueOf = node => {
    if (node.role === "radiogroup") return node.querySelector(":checked")?.value ?? null;
    const ticks = node.popoverTargetElement?.querySelectorAll("input");
    if (ticks) return [...ticks].map(each => each.checked);
    if (node.type === "checkbox") return String(node.checked);
    return node.selectedIndex === 0 ? null : node.value;
  };
  const fields = all(".cv-toolbar [data-control]");
  return {
    link: location.pathname.slice(1) + location.search,
    settled: all("[data-settled=true], [data-test-script-state=notRunning]").length === 2,
    touring: all(".st-key-tour").length > 0,
    refused: fields.filter(each => each.ariaInvalid === "true").map(each => each.dataset.control),
    fields: Object.fromEntries(fields.map(each => [each.dataset.control, valueOf(each)])),
    headlines: all(".cv-headlines output").map(each => each.textContent),
    sliders: all(".cv-slider [type=number]").map(each => each.valueAsNumber),
    traces: all(".cv-graph").map(graph => graph.data?.map(({ x, y }) => [x, y])),
  };
}"""


def check_agreement(page):
    """Compares the page with the scene that Python makes of its address."""
    shown = page.evaluate(ON_THE_PAGE)
    assert shown["settled"], shown["link"]
    assert shown["touring"] == ("tour=" in shown["link"])
    try:
        scene = cv.open_scene(shown["link"])
    except ValueError:
        assert page.locator(".cv-empty").count(), shown["link"]
        return
    live = LiveLesson(scene.lesson, {})
    stop = int(dict(split_link(shown["link"])[1]).get("tour", 0))
    live.show(scene.params, tour_of(scene.lesson).stops[:stop][-1].conceal if stop else None)
    frame = json.loads(to_json(Conversation().answer(live, Request())))
    fields = {each["name"]: each["value"] for part in frame["toolbar"].values() for each in part}
    being_corrected = {name: shown["fields"][name] for name in shown["refused"]}
    assert shown["fields"] == fields | being_corrected
    assert shown["headlines"] == [each.value for each in live.shown.stage.headlines]
    assert shown["sliders"] == pytest.approx([each.value for each in scene.stage.sliders], rel=0.01)
    figures = frame["figures"].values()
    assert shown["traces"] == [[[t["x"], t["y"]] for t in each["data"]] for each in figures]


def agreed(viewer):
    """Waits until the page agrees with its link and stays so, and returns the link."""
    deadline, earlier = time.monotonic() + 40, None
    while True:
        viewer.page.wait_for_timeout(400)
        try:
            check_agreement(viewer.page)
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            earlier = None
            continue
        if (now := (viewer.link, viewer.frame)) == earlier:
            return viewer.link
        assert time.monotonic() < deadline + 10, "the page does not come to rest"
        earlier = now


def travel(viewer, steps):
    """Back or Forward, without waiting, and never out of the app."""
    viewer.page.evaluate(
        """steps => {
          const entry = navigation.entries()[navigation.currentEntry.index + steps];
          if (!entry) return;
          // A later step may overtake this one.
          const { committed, finished } = navigation.traverseTo(entry.key);
          for (const promise of [committed, finished]) promise.catch(() => {});
        }""",
        steps,
    )


class Fidget:
    """Makes gestures without waiting for their answers."""

    def __init__(self, viewer, rng, lessons):
        self.viewer, self.page, self.rng, self.lessons = viewer, viewer.page, rng, lessons

    def any_of(self, selector):
        found = self.page.locator(selector).filter(visible=True)
        return found.nth(self.rng.randrange(found.count() or 1))

    def button(self):
        self.any_of(".cv-buttons button:not([aria-pressed]), .cv-switch input").click()

    def menu(self):
        menu = self.any_of(".cv-fields select")
        n_options = menu.evaluate("menu => menu.length")
        menu.select_option(index=self.rng.randrange(1, min(n_options, 6)))

    def typing(self):
        box = self.any_of(".cv-stage :is([type=text], [type=number])")
        box.fill(re.sub(r"\d(?=\D*$)", str(self.rng.randrange(10)), box.input_value()))
        self.page.keyboard.press("Enter")

    def drag(self, meanwhile=None):
        if box := self.any_of("[data-handle]").bounding_box():
            x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
            self.page.mouse.move(x, y)
            self.page.mouse.down()
            self.page.mouse.move(
                x + self.rng.uniform(-40, 40), y + self.rng.uniform(-40, 40), steps=3
            )
            if meanwhile:
                meanwhile()
                self.page.mouse.move(x + 10, y - 10, steps=3)
            self.page.mouse.up()

    def back_during_a_drag(self):
        self.drag(self.back)

    def back_during_play(self):
        self.any_of(".cv-rail [aria-pressed=false]").click()
        self.page.wait_for_timeout(self.rng.uniform(0, 500))
        if self.page.evaluate("navigation.canGoBack"):
            self.back()
        else:
            self.reset()

    def reset(self):
        self.any_of(".st-key-reset button").click()

    def tour(self):
        self.any_of(".st-key-tool-tour button").click()

    def next_stop(self):
        self.page.keyboard.press("PageDown")

    def other_lesson(self):
        self.viewer.click_in_menu(self.rng.choice(self.lessons))

    def back(self):
        travel(self.viewer, -1)

    def forward(self):
        travel(self.viewer, 1)

    def reload(self):
        # An entry added during a reload makes Back load a whole page. That has its own test below.
        agreed(self.viewer)
        self.page.reload(timeout=30_000)
        self.page.locator(".cv-toolbar").wait_for(timeout=30_000)


# How often each gesture is made.
GESTURES = {
    Fidget.button: 4,
    Fidget.menu: 3,
    Fidget.typing: 3,
    Fidget.drag: 3,
    Fidget.back_during_a_drag: 2,
    Fidget.back_during_play: 1,
    Fidget.reset: 1,
    Fidget.tour: 1,
    Fidget.next_stop: 1,
    Fidget.other_lesson: 2,
    Fidget.back: 4,
    Fidget.forward: 3,
    Fidget.reload: 0.5,
}


@pytest.mark.parametrize("seed", range(6))
def test_random_gestures_end_in_agreement(seed, distant_viewer):
    rng, lessons = random.Random(seed), ["dirichlet", *list(LESSONS)[seed::6]]
    viewer = distant_viewer.open(lessons[-1])
    fidget, n_made = Fidget(viewer, random.Random(seed), lessons), 0
    for _ in range(6):
        viewer.page.set_default_timeout(1500)
        for gesture in rng.choices(list(GESTURES), list(GESTURES.values()), k=5):
            print(gesture.__name__, "at", viewer.link)
            with suppress(NotThereError):  # the view has no such control, or it has just gone
                gesture(fidget)
                n_made += 1
            viewer.page.wait_for_timeout(rng.choice([0, 0, 40, 120, 300]))
        viewer.page.set_default_timeout(30_000)
        agreed(viewer)
        assert all(one != other for one, other in pairwise(viewer.history)), viewer.history
    assert n_made >= 15
    assert viewer.page.evaluate("Object.keys(history)") == []


@pytest.fixture
def one_step_on(distant_viewer):
    with distant_viewer.open("dirichlet?counts=7,3").redrawn():
        distant_viewer.control("add-2").click()
    return distant_viewer


@pytest.mark.parametrize("gesture", ["add-1", "play", "drag"])
def test_back_overtakes_a_gesture_and_forward_still_works(gesture, one_step_on):
    viewer = one_step_on
    if gesture == "drag":
        viewer.drag("count-1", viewer.position("counts", 1, 2), release=False)
    else:
        viewer.page.locator(f"[data-control={gesture}]").evaluate(
            "button => { button.click(); history.back(); }"
            if gesture == "add-1"
            else "b => b.click()"
        )
    if gesture != "add-1":
        expect(viewer.control("counts")).not_to_have_value("7, 4")
        travel(viewer, -1)
    assert agreed(viewer) == "dirichlet?counts=7,3"
    viewer.page.mouse.up()
    expect(viewer.control("play")).to_have_attribute("aria-pressed", "false")
    travel(viewer, 1)
    assert agreed(viewer) == "dirichlet?counts=7,4"
    assert viewer.history == ["dirichlet?counts=7,3", "dirichlet?counts=7,4"]


@pytest.mark.parametrize("pause", [0, 80, 140])
def test_back_works_after_a_reload_that_races_with_an_answer(pause, one_step_on):
    viewer, links = one_step_on, [f"dirichlet?counts={each}" for each in ("7,3", "7,4", "8,4")]
    viewer.control("add-1").click()
    viewer.page.wait_for_timeout(pause)
    viewer.reload()
    reloaded = links.index(agreed(viewer), 1)
    viewer.page.go_back()
    assert agreed(viewer) == links[reloaded - 1]
    viewer.page.go_forward()
    assert agreed(viewer) == links[reloaded]


@pytest.mark.parametrize("pause", [20, 120, 250])
def test_travelling_between_lessons_leaves_the_history_as_it_was(pause, one_step_on):
    viewer = one_step_on.go("simplex")
    history = viewer.history
    assert history == ["dirichlet?counts=7,3", "dirichlet?counts=7,4", opening_link("simplex")]
    for steps, end in [([-1, 1], 2), ([-1, -1, 1, 1, -1], 1), ([1, -1, -1], 0)]:
        for step in steps:
            viewer.page.go_back() if step < 0 else viewer.page.go_forward()
            viewer.page.wait_for_timeout(pause)
        assert (agreed(viewer), viewer.history) == (history[end], history)
