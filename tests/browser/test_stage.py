"""The live stage, including each private interface of Plotly and Streamlit that it uses."""

import io
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from chanviz.figures.theme import DARK
from chanviz.lessons import LESSONS
from tests.browser.harness import PHONE

# Records every call that redraws a whole figure.
COUNT_REDRAWS = """() => {
  const react = Plotly.react;
  window.redraws = 0;
  Plotly.react = (...parts) => (window.redraws++, react(...parts));
}"""


def pixels(viewer):
    shot = viewer.page.locator(".cv-figures").screenshot(
        style=".cv-handle, .cv-tip, .cv-tools { opacity: 0 }"
    )
    return np.asarray(Image.open(io.BytesIO(shot)).convert("L"), dtype=int)


@pytest.mark.parametrize(
    "link", [*LESSONS, "dirichlet?counts=5e8,3e8,2e8", "simplex?probs=1,2,3,4"]
)
def test_a_moved_picture_looks_like_a_redrawn_one(link, viewer):
    viewer.open(link)
    before, (x, y) = pixels(viewer), viewer.centre()
    viewer.drag(None, (x + 20, y + 25), release=False)
    viewer.page.wait_for_timeout(300)
    viewer.page.evaluate(COUNT_REDRAWS)
    frame = viewer.frame
    viewer.page.mouse.move(x + 22, y + 28)
    expect(viewer.stage).not_to_have_attribute("data-frame", str(frame))
    moved = pixels(viewer)
    assert viewer.page.evaluate("window.redraws") == 0
    for width in (1300, 1366):  # a change of size makes Plotly redraw the same frame
        viewer.page.set_viewport_size({"width": width, "height": 768})
        viewer.page.wait_for_timeout(300)
    redrawn = pixels(viewer)
    assert viewer.page.evaluate("window.redraws") > 0
    assert (np.abs(moved - redrawn) > 60).sum() < 0.03 * (np.abs(before - redrawn) > 60).sum()


def test_formulas_out_of_view_catch_up_when_seen_and_at_the_end_of_a_drag(viewer):
    page = viewer.open("boundaries").page
    formulas, (x, y) = page.locator(".cv-formulas"), viewer.centre()
    expect(formulas).not_to_be_in_viewport()
    before, headlines = formulas.text_content(), page.locator(".cv-headlines").text_content()
    viewer.drag(None, (x + 30, y + 25), release=False)
    expect(page.locator(".cv-headlines")).not_to_have_text(headlines)
    assert formulas.text_content() == before
    formulas.evaluate("node => node.scrollIntoView()")
    expect(formulas).not_to_have_text(before)

    page.locator(".st-key-heading").evaluate("node => node.scrollIntoView({ block: 'end' })")
    expect(formulas).not_to_be_in_viewport()
    page.mouse.move(x - 30, y - 20)
    viewer.release()
    after = formulas.text_content()
    assert viewer.reload().page.locator(".cv-formulas").text_content() == after != before


def test_zoom_survives_a_drag_and_a_reload(viewer):
    def view():
        return viewer.graph("plane").evaluate(
            "g => [...g.layout.xaxis.range, ...g.layout.yaxis.range]"
        )

    viewer.open("boundaries")
    viewer.pull(viewer.position("plane", -5, 2.5), viewer.position("plane", 1, -2.5))
    zoomed = view()
    np.testing.assert_allclose(zoomed, [-5, 1, -2.5, 2.5], atol=0.1)
    viewer.drag("mean-a", viewer.position("plane", -4, 1))
    assert view() == zoomed
    viewer.reload()
    assert view() == zoomed
    with viewer.redrawn():
        viewer.page.get_by_role("button", name="Reset zoom").click()
    assert view() == [-6, 6, -5, 5]


def test_the_last_gesture_wins_however_slow_the_answers(distant_viewer):
    viewer = distant_viewer.open("dirichlet")
    for name, (bin_number, count) in {
        "count-1": (1, 7),
        "count-2": (2, 5),
        "count-3": (3, 2),
    }.items():
        viewer.drag(name, viewer.position("counts", bin_number, count), release=False)
        viewer.page.mouse.up()
    for _ in range(5):
        viewer.control("add-3").click()
    assert viewer.settled().settings == {"counts": "7,5,7"}
    expect(viewer.control("counts")).to_have_value("7, 5, 7")


def test_a_slider_is_live_and_has_a_numeric_twin(viewer):
    headlines = viewer.open("simplex").headlines
    x, y = viewer.centre("n_trials")
    viewer.pull((x, y), (x + 400, y), release=False)
    expect(viewer.page.locator(".cv-headlines output")).not_to_have_text(headlines)
    viewer.release()
    assert viewer.settings == {"n_trials": "1000"}
    twin = viewer.page.get_by_role("spinbutton", name="Trials M")
    with viewer.redrawn():
        twin.fill("100")
        twin.press("Enter")
    assert viewer.headlines[0] == "62"
    twin.fill("-5")
    twin.press("Enter")
    expect(viewer.page.locator(".cv-problem")).to_contain_text("trials M must be from 1 to 1,000")
    expect(twin).to_have_value("100")


def test_handles_and_sliders_follow_the_keyboard(viewer):
    viewer.open("dirichlet")
    for name, key, counts in [
        ("count-1", "ArrowUp", "4,1,6"),
        ("count-3", "ArrowDown", "4,1,5"),
        ("counts", "ArrowRight", "3,2,5"),
        ("total", "ArrowRight", "4,2,6"),
    ]:
        with viewer.redrawn():
            viewer.handle(name).press(key)
        assert viewer.settings["counts"] == counts


def test_a_finger_drags_a_handle_on_a_phone(visit):
    viewer = visit(**PHONE)
    viewer.open("boundaries").handle().scroll_into_view_if_needed()
    touch = viewer.page.context.new_cdp_session(viewer.page)
    with viewer.redrawn():
        for kind, (x, y) in [
            ("touchStart", viewer.centre()),
            ("touchMove", viewer.position("plane", 0, -4)),
        ]:
            touch.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    np.testing.assert_allclose(
        np.array(viewer.settings["mean_a"].split(","), float), [0, -4], atol=0.1
    )


def test_figures_follow_the_dark_theme(visit):
    viewer = visit(color_scheme="dark").open("simplex")
    corner = Image.open(io.BytesIO(viewer.export("simplex", "PNG"))).convert("RGB").getpixel((1, 1))
    assert "#" + bytes(corner).hex() == DARK.paper
    expect(viewer.page.get_by_test_id("stApp")).to_have_css("background-color", f"rgb{corner}")


def test_the_stage_loads_before_streamlit_has_connected(viewer):
    viewer.page.route_web_socket("**/_stcore/stream", lambda _: None)
    viewer.page.goto(f"{viewer.address}/dirichlet")
    viewer.page.wait_for_function("window.Plotly")
    expect(viewer.stage).to_have_count(0)


def test_plotly_lists_no_attributes_for_hovering(viewer):
    graph = viewer.open("dirichlet").page.locator(".cv-graph").first
    assert graph.evaluate("graph => graph._fullData.flatMap(trace => trace._arrayAttrs)") == []


@contextmanager
def page_held_back(viewer, link):
    """Opens the link. Within the block Streamlit's answers wait, and the stage's do not."""
    is_held, held = False, []

    def hold_answers(socket):
        socket.connect_to_server().on_message(
            lambda answer: held.append((socket, answer)) if is_held else socket.send(answer)
        )

    viewer.page.route_web_socket("**/_stcore/stream", hold_answers)
    viewer.open(link)
    is_held = True
    yield
    is_held = False
    for socket, answer in held:
        socket.send(answer)


def test_a_fields_picture_does_not_wait_for_the_page(visit):
    viewer = visit(color_scheme="dark")
    expected = visit(color_scheme="dark").open("dirichlet?counts=8,2,5")
    with page_held_back(viewer, "dirichlet"):
        frame = viewer.frame
        viewer.control("counts").fill("8, 2, 5")
        viewer.page.keyboard.press("Enter")
        expect(viewer.stage).not_to_have_attribute("data-frame", str(frame))
        assert viewer.headlines == expected.headlines
        # The picture is moved at once, and Plotly's own data follow a moment later.
        viewer.page.wait_for_function(
            """wanted => [...document.querySelectorAll(".cv-graph")].every(
              (graph, i) => JSON.stringify([graph.data, graph.layout.images]) === wanted[i])""",
            arg=expected.figures(),
        )
    assert viewer.settled().settings == {"counts": "8,2,5"}


def test_formulas_and_fields_follow_a_drag(viewer):
    formulas = viewer.open("dirichlet?alpha=1").page.locator(".cv-formulas")
    main = viewer.page.locator(".cv-main-formula")
    expect(formulas).to_contain_text("Γ(4)Γ(2)Γ(7)")
    formulas.evaluate("node => node.firstChild.scrollIntoView({ block: 'end' })")
    expect(main).to_contain_text("1+1=2")
    viewer.drag("count-2", viewer.position("counts", 2, 8), release=False)
    expect(formulas).to_contain_text("Γ(4)Γ(9)Γ(7)")
    expect(main).to_contain_text("8+1=9")
    expect(viewer.control("counts")).to_have_value("3, 8, 6")
    assert viewer.settings == {"alpha": "1"}


def test_a_change_draws_only_the_figures_that_it_changes_and_each_once(viewer):
    viewer.open("dirichlet").page.evaluate(COUNT_REDRAWS)
    for name, text in [("bins", "5"), ("alpha", "2"), ("seed", "3")]:
        figures, frame = viewer.figures(), viewer.frame
        viewer.page.evaluate("window.redraws = 0")
        viewer.enter(name, text)
        viewer.page.wait_for_timeout(300)
        assert viewer.frame == frame + 1
        assert viewer.page.evaluate("window.redraws") == len(set(viewer.figures()) - set(figures))


def test_more_settings_stays_open_after_a_change(viewer):
    viewer.open("dirichlet").enter("seed", "7")
    expect(viewer.page.locator("[data-control=seed]")).to_be_focused()
    viewer.enter("bins", "4")
    expect(viewer.page.locator("[data-control=seed]")).to_be_visible()
    viewer.control("seed").press("Escape")
    expect(viewer.page.locator("[data-control=seed]")).to_be_hidden()


@pytest.mark.parametrize("start", ["", "simplex"])
def test_dark_survives_another_lesson_and_a_reload(start, viewer):
    def choose(theme):
        viewer.page.get_by_test_id("stMainMenu").click()
        viewer.page.get_by_role("menuitemradio", name=theme).click()
        viewer.page.keyboard.press("Escape")

    viewer.page.goto(f"{viewer.address}/{start}")
    choose("Dark")
    expect(viewer.go("dirichlet").reload().stage).to_have_attribute("data-dark", "true")
    choose("Light")
    expect(viewer.stage).to_have_attribute("data-dark", "false")
    expect(viewer.open("simplex").stage).to_have_attribute("data-dark", "false")


def test_points_that_a_drag_adds_have_the_data_that_plotly_reads(viewer):
    viewer.open("simplex?n_histograms=2&n_trials=200")
    points = viewer.graph("simplex").locator(".point")
    before, (x, y) = points.count(), viewer.centre("n_histograms")
    viewer.drag("n_histograms", (x + 40, y), release=False)
    expect(points.nth(before + 10)).to_be_attached()
    assert points.evaluate_all("nodes => nodes.every(node => node.__data__)")
    viewer.release()


WINES = "boundaries?data=wine&view=features&columns=alcohol,ash"


def tick_list(viewer):
    return viewer.page.locator(".cv-ticks")


def test_a_tick_list_follows_the_keyboard(viewer):
    button, keyboard = viewer.open(WINES).control("columns"), viewer.page.keyboard
    expect(button).to_have_accessible_name("Columns: alcohol, ash")
    button.press("Enter")
    for _ in ("All", "None", "alcohol", "malic_acid"):
        keyboard.press("Tab")
    with viewer.redrawn():
        keyboard.press("Space")
    assert viewer.settings["columns"] == "alcohol,malic_acid,ash"
    expect(tick_list(viewer).get_by_label("malic_acid")).to_be_focused()
    keyboard.press("Escape")
    expect(tick_list(viewer)).to_be_hidden()
    expect(button).to_be_focused()
    expect(button).to_have_text("3 of 13")


def test_none_waits_for_a_tick_and_all_ticks_everything(viewer):
    button, ticks = viewer.open(WINES).control("columns"), tick_list(viewer)
    button.click()
    ticks.get_by_role("button", name="None").click()
    expect(ticks.locator(":checked")).to_have_count(0)
    viewer.page.keyboard.press("Escape")
    button.click()
    expect(ticks.locator(":checked")).to_have_count(2)
    assert viewer.settled().settings["columns"] == "alcohol,ash"
    with viewer.redrawn():
        ticks.get_by_role("button", name="All").click()
    expect(ticks.locator(":checked")).to_have_count(13)
    expect(button).to_have_text("13 of 13")


def test_ticks_hold_while_answers_are_on_the_way(viewer):
    """Each script ends before any answer can be drawn."""
    button, ticks = viewer.open(WINES).control("columns"), tick_list(viewer)
    button.click()
    with viewer.redrawn():
        ticks.evaluate("""list => {
          const boxes = list.querySelectorAll("input");
          for (const place of [1, 4, 0]) boxes[place].click();
          list.hidePopover();
          list.showPopover();
          boxes[10].click();
        }""")
    assert viewer.settings["columns"] == "malic_acid,ash,magnesium,hue"
    expect(ticks.locator(":checked")).to_have_count(4)
    with viewer.redrawn():
        ticks.evaluate("list => list.querySelectorAll('button').forEach(each => each.click())")
    expect(button).to_have_text("13 of 13")
    expect(ticks.locator(":checked")).to_have_count(0)


def test_escape_closes_a_tick_list_and_the_presentation_goes_on(viewer):
    viewer.open(f"{WINES}&present=true&controls=true").control("columns").click()
    leave = viewer.page.locator(".st-key-tool-leave")
    expect(tick_list(viewer)).to_be_visible()
    viewer.page.keyboard.press("Escape")
    expect(tick_list(viewer)).to_be_hidden()
    assert "present" in viewer.settled().settings
    viewer.page.keyboard.press("Escape")
    expect(leave).to_have_count(0)


def test_a_tick_list_fits_a_phone(visit):
    viewer = visit(**PHONE).open(WINES)
    viewer.control("columns").tap()
    ticks = tick_list(viewer)
    expect(ticks).to_be_in_viewport(ratio=1)
    with viewer.redrawn():
        ticks.get_by_text("proline").tap()
    assert viewer.settings["columns"] == "alcohol,ash,proline"


def test_a_narrow_panels_buttons_leave_its_title_free_until_they_are_wanted(visit):
    viewer = visit(viewport={"width": 1024, "height": 768}).open("simplex")
    panel = viewer.page.locator('[data-figure="moments"]')
    tools = panel.locator(".cv-tools")
    expect(tools).to_have_css("opacity", "0")
    expect(viewer.page.locator(".cv-tools").first).to_have_css("opacity", "1")
    panel.hover()
    expect(tools).to_have_css("opacity", "1")
    viewer.page.mouse.move(0, 0)
    tools.locator("summary").focus()
    expect(tools).to_have_css("opacity", "1")
