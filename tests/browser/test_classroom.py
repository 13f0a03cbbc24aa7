"""Serving a class: the proxy, names, frames, closed tabs and sleeping laptops."""

import json
import os
import re
import shutil
import socket
import sys
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Page, expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from chanviz.paths import APP_ROOT
from tests.browser.harness import (
    PROJECTOR,
    Viewer,
    find_browser,
    free_port,
    network_to,
    require,
    serving,
    serving_chanviz,
)

TABLE = "a,b,c\n" + "".join(f"{row},{row * row % 7},3\n" for row in range(1, 13))


@pytest.fixture
def proxy(tmp_path):
    """The manual's configuration, on free ports of the loopback."""
    nginx = require(shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin"), "nginx")
    front, ports = free_port(), [free_port(), free_port()]
    site = (APP_ROOT / "docs" / "nginx.conf").read_text()
    site = site.replace("listen 80;", f"listen 127.0.0.1:{front};")
    for given, port in zip((8501, 8502), ports, strict=True):
        site = site.replace(f"127.0.0.1:{given};", f"127.0.0.1:{port};")
    folders = "".join(
        f"{kind}_temp_path {tmp_path / kind};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    log = f"log_format seen $upstream_addr; access_log {tmp_path / 'seen'} seen;"
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path / 'pid'}; error_log stderr; events {{}}\n"
        f"http {{ {folders} {log}\n{site} }}"
    )
    options = re.search(r"chanviz --port 8501 (.*)", site)[1].split()
    with ExitStack() as stack:
        for port in ports:
            stack.enter_context(serving_chanviz(port, options=options))
        yield stack.enter_context(serving([nginx, "-c", tmp_path / "nginx.conf"], front))


def answers(address, name, root=""):
    """Whether a page and each socket answer, when our own server is asked under this name."""
    place = "127.0.0.1", urlsplit(address).port
    with closing(HTTPConnection(*place)) as connection:
        connection.request("GET", f"{root}/simplex", headers={"Host": name})
        found = [connection.getresponse().status == 200]
    for path in ("_stcore/stream", "_stage/socket", "_stage/export"):
        with socket.create_connection(place) as line:
            try:
                with connect(f"ws://{name}{root}/{path}", sock=line, origin=f"http://{name}"):
                    found.append(True)
            except InvalidStatus:
                found.append(False)
    return found


def test_another_name_for_the_loopback_is_refused(address):
    assert all(answers(address, "localhost:1234"))
    assert not any(answers(address, "other.test:1234"))


def test_two_processes_behind_nginx_under_a_path(proxy, visit, tmp_path):
    assert all(answers(proxy, "course.example.org", "/course"))
    assert not any(answers(proxy, "other.test", "/course"))
    for _ in range(16):
        viewer = visit(proxy).open("course/simplex?data=iris")
        with viewer.redrawn():
            viewer.upload("table.csv", TABLE.encode() + b"\n" * 1_100_000)
        assert viewer.headlines[0] == "12"
        viewer.drag(None, viewer.position("simplex", 0.5, 0.3))
        assert "probs" in viewer.settings
        viewer.page.close()
        time.sleep(0.1)
        if len(set((tmp_path / "seen").read_text().split())) > 1:
            return
    pytest.fail("every viewer went to one process")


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
step = [{scene = "simplex?data=iris", text = "First."}, {scene = "simplex", text = "Second."}]
"""


def test_upload_tour_and_pin_outlast_a_sleep(hasty_address, visit):
    with network_to(hasty_address) as (address, is_down):
        viewer = visit(address).open("simplex")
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
        viewer.drag(None, viewer.position("simplex", 0.5, 0.3), release=False)
        viewer.page.mouse.up()  # a gesture that has to wait for the connection
        viewer.page.wait_for_timeout(3000)  # a closed tab's session would be gone by now
        is_down.clear()
        expect(app).to_have_attribute("data-test-connection-state", "CONNECTED")
        expect(viewer.page.locator(".cv-offline")).to_have_count(0)

        assert {"probs", "data", "own_tour"} <= set(viewer.settled().settings)
        assert viewer.graph("pinned").text_content() == pinned
        with viewer.redrawn():
            viewer.press("Unpin")
        assert viewer.headlines[0] == "12"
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
