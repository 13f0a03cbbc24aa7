"""Serving a class: the proxy, and closed tabs."""

import json
import os
import shutil
import time
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from chanviz.paths import APP_ROOT
from tests.browser.harness import free_port, require, serving, serving_chanviz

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
    with ExitStack() as stack:
        for port in ports:
            stack.enter_context(serving_chanviz(port, options=["--path", "course"]))
        yield stack.enter_context(serving([nginx, "-c", tmp_path / "nginx.conf"], front))


def test_two_processes_behind_nginx_under_a_path(proxy, visit, tmp_path):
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


def test_a_closed_tab_is_released_though_no_other_follows(visit):
    with serving_chanviz(environment={"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}) as address:
        viewer, sent = visit(address), []
        viewer.page.on(
            "websocket", lambda each: "_stage" in each.url and each.on("framesent", sent.append)
        )
        with viewer.open("simplex?data=iris").redrawn():
            viewer.upload("table.csv", TABLE.encode())

        def is_held():
            with connect(address.replace("http", "ws") + "/_stage/socket", proxy=None) as socket:
                try:
                    socket.send(sent[0])
                    socket.send("{}")
                    return json.loads(socket.recv())["headlines"][0]["value"] == "12"
                except ConnectionClosed:
                    return False

        assert is_held()
        viewer.page.close()
        deadline = time.monotonic() + 20
        while is_held():
            assert time.monotonic() < deadline
            time.sleep(0.5)


def test_a_dropped_connection_comes_back_to_the_same_picture(viewer):
    viewer.page.add_init_script(
        """window.sockets = [];
        window.WebSocket = class extends WebSocket {
          constructor(...given) { super(...given); sockets.push(this); }
        };"""
    )
    with viewer.open("dirichlet?alpha=1").redrawn():
        viewer.page.locator("[data-button=add-1]").click()
    before = viewer.figures()
    viewer.page.evaluate("sockets.splice(0).forEach(each => each.close())")
    viewer.page.wait_for_function("sockets.filter(each => each.readyState === 1).length === 2")
    expect(viewer.page.locator(".cv-offline")).to_have_count(0)
    assert viewer.settled().figures() == before
    with viewer.redrawn():
        viewer.page.locator("[data-button=add-1]").click()
    assert viewer.settings == {"counts": "5,1,6", "alpha": "1"}
