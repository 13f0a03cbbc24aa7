"""Ask the class, on the loopback under a name, as behind a proxy."""

import io
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.browser.harness import PHONE, PROJECTOR, Viewer, serving_chanviz
from tests.browser.polls import NAME, Voter, ask, by_name, class_browser

START = "dirichlet?counts=12,30,8&names=bike,bus,car&alpha=1"


@pytest.fixture(scope="module")
def served(browser):
    hasty = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "10"}
    with serving_chanviz(environment=hasty, options=["--allow-host", NAME]) as address:
        yield address


@pytest.fixture
def new_page(browser):
    faults = []
    with class_browser(browser) as own:

        def opened(**options):
            page = own.new_page(**{"viewport": PROJECTOR, **options})
            page.on("pageerror", lambda error: faults.append(error.stack or error))
            return page

        yield opened
    assert faults == []


@pytest.fixture
def presenter(new_page, served):
    return Viewer(new_page(), by_name(served))


def cast(address, *choices):
    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(lambda choice: Voter(address).vote(choice), choices))


def shows(viewer, counts, name="counts"):
    viewer.page.wait_for_url(lambda url: f"{name}={counts}&" in f"{url}&", wait_until="commit")
    return viewer.settled()


def test_a_loopback_server_explains_and_opens_nothing(new_page, served):
    viewer = Viewer(new_page(), served).open(START)
    viewer.press("Ask the class")
    expect(viewer.page.get_by_role("dialog")).to_contain_text("chanviz --host 0.0.0.0")
    expect(viewer.page.get_by_role("button", name="Open the poll")).to_have_count(0)


def test_a_phone_scans_votes_changes_its_mind_and_finds_the_poll_closed(presenter, new_page):
    question, odd = "Is <b>1 & 2</b> *fine*?", '<i>"no", $x$</i>'
    address = ask(presenter.open(f"{START}&present=true"), question, ["yes", odd])
    expect(presenter.page.locator(".cv-poll h2")).to_have_text(question)
    projected = Image.open(io.BytesIO(presenter.page.screenshot()))
    assert [each.text for each in zxingcpp.read_barcodes(projected)] == [address]
    picture = presenter.graph("posterior").bounding_box()
    assert min(picture["width"], picture["height"]) > 500
    assert picture["y"] + picture["height"] <= PROJECTOR["height"]

    phone = new_page(**PHONE, java_script_enabled=False)
    assert len(phone.goto(address[:-5] + address[-5:].upper()).body()) < 4000
    expect(phone.get_by_role("heading")).to_have_text(question)
    phone.get_by_role("button", name="yes").tap()
    shows(presenter, "1,0")
    phone.reload()
    expect(phone.get_by_role("button", pressed=True)).to_have_text("yes")
    phone.get_by_role("button", name=odd).tap()
    expect(phone.get_by_role("status")).to_contain_text(odd)
    shows(presenter, "0,1")

    with presenter.redrawn():
        presenter.control("poll-close").click()
    expect(presenter.page.locator(".cv-poll")).to_have_count(0)
    phone.get_by_role("button", name="yes").tap()
    expect(phone.get_by_role("heading")).to_have_text("No poll is open here")
    assert presenter.reload().settings["counts"] == "0,1"


def test_votes_need_no_rerun_and_no_history_and_back_has_the_earlier_counts(presenter):
    sent = []
    presenter.page.on(
        "websocket", lambda each: "_stcore" in each.url and each.on("framesent", sent.append)
    )
    address = ask(presenter.open(START), "How?")
    before = len(sent), presenter.page.evaluate("history.length")
    cast(address, 0)
    shows(presenter, "1,0,0")
    cast(address, *[0, 1, 1, 2] * 25)
    shows(presenter, "26,50,25")
    expect(presenter.page.locator(".cv-poll output")).to_have_text("101 votes")
    assert (len(sent), presenter.page.evaluate("history.length")) == before

    presenter.page.go_back()
    expect(presenter.control("poll-show")).to_be_visible()
    cast(address, 2)
    expect(presenter.page.locator(".cv-poll output")).to_have_text("102 votes")
    assert presenter.settled().settings["counts"] == "12,30,8"
    presenter.control("poll-show").click()
    shows(presenter, "26,50,26").control("poll-clear").click()
    shows(presenter, "0,0,0")
    cast(address, 1)
    shows(presenter, "0,1,0").page.go_back()
    shows(presenter, "26,50,26")


def test_votes_arrive_during_a_drag_of_alpha(presenter):
    address = ask(presenter.open(START), "How?")
    x, y = presenter.centre("alpha")
    presenter.drag("alpha", (x + 60, y), release=False)
    alpha = presenter.handle("alpha").get_attribute("aria-valuetext")
    cast(address, 0, 1, 1)
    expect(presenter.control("counts")).to_have_value("1, 2, 0")
    assert float(presenter.page.locator('[data-control="alpha"]').input_value()) == float(alpha) > 1
    with ThreadPoolExecutor(1) as pool:
        racing = pool.submit(cast, address, *[2] * 40)
        presenter.release()
        racing.result()
    assert shows(presenter, "1,2,40").settings["alpha"] == alpha


def test_a_reload_keeps_the_poll_and_a_closed_tab_ends_it(presenter):
    address = ask(presenter.open(START), "How?")
    voter = Voter(address)
    assert voter.vote(0)
    shows(presenter, "1,0,0").reload()
    assert voter.vote(2)
    shows(presenter, "0,0,1").page.close()
    deadline = time.monotonic() + 60
    while voter.request() != 404:
        assert time.monotonic() < deadline
        time.sleep(0.5)


def test_the_code_allows_only_voting(presenter, new_page, served):
    address = ask(presenter.open(START), "How?")
    voter, code = Voter(address), address.rpartition("/")[2]
    assert voter.request("POST", "bin=0") == 400  # without its cookie
    assert voter.vote(1)
    for body in ["bin=3", "bin=-1", "bin=", "poll=close", "bin=" + "0" * 500]:
        assert voter.request("POST", body) == 400
    assert voter.request("DELETE") >= 400
    with (
        connect(served.replace("http", "ws") + "/_stage/socket", proxy=None) as line,
        pytest.raises(ConnectionClosed),
    ):
        line.send(code)
        line.send(json.dumps({"poll": "close"}))
        line.recv()
    follower = Viewer(new_page(), presenter.address).open(shows(presenter, "0,1,0").link)
    expect(follower.page.locator(".cv-poll")).to_have_count(0)
    cast(address, 0)
    shows(presenter, "1,1,0")


def test_two_groups_are_compared(presenter):
    presenter.open("compare?counts_a=1,1,1&counts_b=2,2,2")
    cast(ask(presenter, "Front rows?", ["tea", "coffee"], title="Front"), 0, 0, 1)
    with shows(presenter, "2,1", "counts_a").redrawn():
        presenter.control("poll-close").click()
    cast(ask(presenter, "Back rows?", fills="B", title="Back"), 1, 1)
    settings = shows(presenter, "0,2", "counts_b").settings
    assert [settings[name] for name in ("counts_a", "names", "groups")] == [
        "2,1",
        "tea,coffee",
        "Front,Back",
    ]
