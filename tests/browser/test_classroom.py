"""Serving a class: the proxy, names, frames, closed tabs and sleeping laptops."""

import gzip
import json
import socket
import sys
import time
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Page, expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.browser.harness import (
    PROJECTOR,
    Viewer,
    find_browser,
    free_port,
    network_to,
    serving,
    serving_chanviz,
)
from tests.browser.polls import NAME, Voter, ask, by_name, class_browser, connection_to
from tests.browser.proxy import serving_proxy

TABLE = "a,b,c\n" + "".join(f"{row * row},{200 - row**2 * 1.25},3\n" for row in range(1, 13))


@pytest.fixture(scope="module")
def proxy_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("proxy")


@pytest.fixture(scope="module")
def proxy(proxy_folder):
    with serving_proxy(proxy_folder) as addresses:
        yield addresses


def shows_the_table(viewer):
    """One column falls as the other rises, so the copula lesson's rank correlation is −1."""
    return any(each.startswith("−1") for each in viewer.headlines)


def drag_probe(viewer):
    x, y = viewer.centre("probe")
    viewer.drag("probe", (x + 40, y + 30), release=False)


def fetched(address, path, headers):
    with connection_to(address) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response, response.read()


def answers(address, name, root=""):
    """Whether a page and each socket answer, when our own server is asked under this name."""
    found = [fetched(address, f"{root}/simplex", {"Host": name})[0].status == 200]
    scheme, port = urlsplit(address).scheme, urlsplit(address).port
    sockets = f"{scheme.replace('http', 'ws')}://{name}{root}"
    options = {"server_hostname": NAME} if scheme == "https" else {}
    for path in ("_stcore/stream", "_stage/socket", "_stage/export"):
        with socket.create_connection(("127.0.0.1", port)) as line:
            try:
                with connect(
                    f"{sockets}/{path}", sock=line, origin=f"{scheme}://{name}", **options
                ):
                    found.append(True)
            except InvalidStatus:
                found.append(False)
    return found


def test_another_name_for_the_loopback_is_refused(address):
    assert all(answers(address, "localhost:1234"))
    assert not any(answers(address, "other.test:1234"))


def test_two_processes_behind_nginx_under_a_path(proxy, proxy_folder, visit):
    address, _ = proxy
    assert all(answers(address, NAME, "/course"))
    assert not any(answers(address, "other.test", "/course"))
    earlier = len((proxy_folder / "seen").read_text())
    for _ in range(16):
        viewer = visit(address, ignore_https_errors=True).open("course/copula?data=iris")
        with viewer.redrawn():
            viewer.upload("table.csv", TABLE.encode() + b"\n" * 1_100_000)
        assert shows_the_table(viewer)
        drag_probe(viewer)
        viewer.release()
        assert "probe" in viewer.settings
        viewer.page.close()
        time.sleep(0.1)
        if len(set((proxy_folder / "seen").read_text()[earlier:].split())) > 1:
            return
    pytest.fail("every viewer went to one process")


def test_nginx_compresses_and_leads_from_http_to_https(proxy):
    address, plain = proxy
    _, page = fetched(address, "/course/simplex", {"Host": NAME})
    response, packed = fetched(
        address, "/course/simplex", {"Host": NAME, "Accept-Encoding": "gzip"}
    )
    assert response.getheader("Content-Encoding") == "gzip"
    assert gzip.decompress(packed) == page
    response, _ = fetched(plain, "/course/v/code", {"Host": NAME})
    assert response.getheader("Location") == f"https://{NAME}/course/v/code"


def test_behind_nginx_every_voter_reaches_the_presenters_process(proxy, proxy_folder, browser):
    with class_browser(browser) as own:
        page = own.new_page(viewport=PROJECTOR, ignore_https_errors=True)
        presenter = Viewer(page, f"{by_name(proxy[0])}/course").open("dirichlet?counts=12,30,8")
        address = ask(presenter, "How?")
        assert address.startswith(f"{presenter.address}/v/")
        logged = (proxy_folder / "seen").read_text()
        for seat in range(24):  # as students who have a lesson open, on either process
            voter = Voter(address)
            assert voter.request() == 200
            voter.cookie += f"; chanviz_seat={seat}"
            assert voter.vote(seat % 3)
        assert Voter(f"{presenter.address}/v/none").request() == 404
        assert (proxy_folder / "seen").read_text() == logged
        page.wait_for_url(lambda url: "counts=8,8,8&" in f"{url}&", wait_until="commit")


@pytest.fixture(scope="module")
def hasty_address(browser):
    """A server that keeps a closed tab's session for one second."""
    with serving_chanviz(environment={"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}) as address:
        yield address


@pytest.mark.parametrize("leave", [Page.close, lambda page: page.goto("about:blank")])
def test_a_closed_tab_is_released_though_no_other_follows(leave, hasty_address, visit):
    viewer, sent = visit(hasty_address), []
    viewer.page.on(
        "websocket", lambda each: "_stage" in each.url and each.on("framesent", sent.append)
    )
    with viewer.open("simplex?data=iris").redrawn():
        viewer.upload("table.csv", TABLE.encode())

    def is_held():
        with connect(hasty_address.replace("http", "ws") + "/_stage/socket", proxy=None) as line:
            try:
                line.send(sent[0])
                line.send("{}")
                return json.loads(line.recv())["headlines"][0]["value"] == "12"
            except ConnectionClosed:
                return False

    assert is_held()
    leave(viewer.page)
    deadline = time.monotonic() + 20
    while is_held():
        assert time.monotonic() < deadline
        time.sleep(0.5)


TOUR = """format = "chanviz tour"
version = 1
title = "Week 1"
step = [{scene = "copula?data=iris", text = "First."}, {scene = "copula", text = "Second."}]
"""


def test_upload_tour_and_pin_outlast_a_sleep(hasty_address, visit):
    with network_to(hasty_address) as (address, is_down):
        viewer = visit(address).open("copula")
        viewer.press("Open")
        expect(viewer.page.get_by_role("dialog").locator("input[type=file]")).to_be_attached()
        with viewer.redrawn():
            viewer.upload("tour.toml", TOUR.encode())
        expect(viewer.page.get_by_role("dialog")).to_have_count(0)
        viewer.settled().press("Open")
        expect(viewer.page.get_by_role("dialog").locator("input[type=file]")).to_be_attached()
        with viewer.redrawn():
            viewer.upload("table.csv", TABLE.encode())
        with viewer.redrawn():
            viewer.press("Pin")
        pinned = viewer.graph("pinned").text_content()

        is_down.set()
        app = viewer.page.get_by_test_id("stApp")
        expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED")
        drag_probe(viewer)
        viewer.page.mouse.up()  # a gesture that has to wait for the connection
        viewer.page.wait_for_timeout(3000)  # a closed tab's session would be gone by now
        is_down.clear()
        expect(app).to_have_attribute("data-test-connection-state", "CONNECTED")
        expect(viewer.page.locator(".cv-offline")).to_have_count(0)

        assert {"probe", "data", "own_tour"} <= set(viewer.settled().settings)
        assert viewer.graph("pinned").text_content() == pinned
        with viewer.redrawn():
            viewer.press("Unpin")
        assert shows_the_table(viewer)
        viewer.press("Next")
        expect(viewer.page.locator(".st-key-tour-text")).to_contain_text("Second.")


def test_an_upload_in_a_frame_on_another_site(browser, address, tmp_path):
    frame = f'<iframe src="{address}/simplex?data=iris&embed=true" width="1300" height="740">'
    (tmp_path / "index.html").write_text(frame)
    port = free_port()
    loopback = "--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with (
        serving(
            [sys.executable, "-m", "http.server", "-b", "127.0.0.1", str(port)], port, tmp_path
        ),
        closing(
            browser.browser_type.launch(executable_path=find_browser(), args=[loopback])
        ) as own,
    ):
        page = own.new_page(viewport=PROJECTOR)
        page.goto(f"http://localhost:{port}")  # to a browser, another site than 127.0.0.1
        viewer = Viewer(page.frames[1], address).settled()
        with viewer.redrawn():
            viewer.upload("table.csv", TABLE.encode())
        assert viewer.headlines[0] == "12"


def test_a_dropped_connection_comes_back_to_the_same_picture(viewer):
    viewer.page.add_init_script(
        """window.sockets = [];
        window.WebSocket = class extends WebSocket {
          constructor(...given) { super(...given); sockets.push(this); }
        };"""
    )
    with viewer.open("dirichlet?alpha=1").redrawn():
        viewer.control("add-1").click()
    before = viewer.figures()
    viewer.page.evaluate("sockets.splice(0).forEach(each => each.close())")
    viewer.page.wait_for_function("sockets.filter(each => each.readyState === 1).length === 2")
    expect(viewer.page.locator(".cv-offline")).to_have_count(0)
    assert viewer.settled().figures() == before
    with viewer.redrawn():
        viewer.control("add-1").click()
    assert viewer.settings == {"counts": "5,1,6", "alpha": "1"}
