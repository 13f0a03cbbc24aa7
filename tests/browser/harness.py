"""Starts the real app and drives it in the machine's own Chromium or Chrome.

The browser tests, the benchmarks and docs/make_pictures.py share it.
"""

import math
import os
import re
import shutil
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from bisect import insort
from contextlib import contextmanager, suppress
from pathlib import Path
from select import select
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from chanviz.engine.scene import Scene
from chanviz.lessons import ENTRIES, LESSONS

BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
BROWSER_PATHS = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
PROJECTOR = {"width": 1366, "height": 768}
PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=20_000)


def opening_link(lesson):
    return Scene(LESSONS[lesson], LESSONS[lesson].opening_params, {}).link


def find_browser():
    candidates = [os.environ.get("BROWSER_PATH", ""), *BROWSER_NAMES, *BROWSER_PATHS]
    return next(filter(None, map(shutil.which, candidates)), None)


def require(found, what):
    """A test skips without a program that it needs, except in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} was not found")
    return found


@contextmanager
def launched_browser():
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=find_browser(), args=[offline])
        yield browser
        browser.close()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(command, port, folder=None, environment=None):
    """Runs a server until the block ends, and yields its address."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            command,
            cwd=folder or scratch,
            env={**os.environ, "STREAMLIT_LOGGER_ENABLE_RICH": "false", **(environment or {})},
            stdout=log,
            stderr=log,
        )
        try:
            deadline = time.monotonic() + 90
            while not is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"the server did not start:\n{log.read()}")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
            assert process.poll() is None, "the server has died"
        finally:
            process.kill()
            process.wait()
        log.seek(0)
        output = log.read()
    assert "Traceback" not in output, output


def serving_chanviz(port=None, environment=None, options=()):
    port = port or free_port()
    command = [sys.executable, "-m", "chanviz", "--port", str(port), "--no-browser", *options]
    return serving(command, port, environment=environment)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def network_to(address, round_trip=0, bits_a_second=math.inf):
    """A relay to our server, and an event that cuts every connection while it is set.

    All connections share the rate, in each direction.
    """
    is_down, lock, busy_until = threading.Event(), threading.Lock(), {"up": 0, "down": 0}

    def arrival(direction, data):
        with lock:
            start = max(busy_until[direction], time.monotonic())
            busy_until[direction] = start + 8 * len(data) / bits_a_second
            return busy_until[direction] + round_trip / 2

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            near = self.request
            far = socket.create_connection(("127.0.0.1", urlsplit(address).port))
            open_ends, on_the_way = [near, far], []
            for end in open_ends:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            with far, suppress(OSError):
                while not is_down.is_set():
                    wait = on_the_way[0][0] - time.monotonic() if on_the_way else 0.05
                    for end in select(open_ends, [], [], min(max(wait, 0), 0.05))[0]:
                        if not (data := end.recv(2**16)):
                            open_ends.remove(end)
                        direction, other = ("down", near) if end is far else ("up", far)
                        due = arrival(direction, data)
                        insort(on_the_way, (due, other, data), key=lambda each: each[0])
                    while on_the_way and on_the_way[0][0] <= time.monotonic():
                        _, end, data = on_the_way.pop(0)
                        if not data:
                            return
                        end.sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{relay.server_address[1]}", is_down
        finally:
            is_down.set()
            relay.shutdown()


class Viewer:
    """One person at the dashboard."""

    def __init__(self, page, address):
        self.page, self.address = page, address
        self._folder = tempfile.TemporaryDirectory()
        self.stage = page.locator("[data-frame]")

    def open(self, link):
        """As in `open_scene`, a lesson's name stands for its defaults."""
        return self.arrive(f"{link}?panels=all" if link in ENTRIES else link)

    def arrive(self, link):
        """The address as it is typed, so that a lesson's name leads to its opening."""
        self.page.goto(f"{self.address}/{link}")
        return self.settled()

    def click_in_menu(self, lesson):
        entry = ENTRIES[lesson]
        self.page.get_by_test_id("stHeader").get_by_role("button", name=entry.chapter).click()
        self.page.get_by_role("menuitem", name=entry.menu).click()

    def go(self, lesson):
        """By the menu, which keeps the session."""
        self.click_in_menu(lesson)
        expect(self.page.locator(f".st-key-stage-{lesson} [data-frame]")).to_be_visible()
        return self.settled()

    def reload(self):
        self.page.reload()
        return self.settled()

    def settled(self):
        """Waits until the last gesture is answered and the page has caught up with it."""
        expect(self.stage).to_have_attribute("data-settled", "true")
        app = self.page.get_by_test_id("stApp")
        expect(app).to_have_attribute("data-test-script-state", "notRunning")
        return self

    @contextmanager
    def redrawn(self):
        """For an action whose frame comes later."""
        before = self.stage.get_attribute("data-frame")
        yield
        expect(self.stage).not_to_have_attribute("data-frame", before)
        self.settled()

    @property
    def frame(self):
        return int(self.stage.get_attribute("data-frame"))

    @property
    def link(self):
        return self.page.evaluate("location.pathname.slice(1) + location.search")

    @property
    def history(self):
        """The links that Back and Forward lead through."""
        addresses = self.page.evaluate("navigation.entries().map(entry => entry.url)")
        return [each.removeprefix(f"{self.address}/") for each in addresses]

    @property
    def settings(self):
        """Those that differ from the defaults. A link with none says panels=all."""
        pairs = parse_qsl(urlsplit(self.page.evaluate("location.href")).query)
        return dict(pair for pair in pairs if pair != ("panels", "all"))

    @property
    def headlines(self):
        return self.page.locator(".cv-headlines output").all_text_contents()

    def handle(self, name=None):
        return self.page.locator(f'[data-handle="{name}"]' if name else "[data-handle]").first

    def control(self, name):
        """A button or a field of the stage. Panels or More settings is opened if it is there."""
        found = self.page.locator(f'[data-control="{name}"]').first
        closed = self.page.locator(f'.cv-toolbar details:not([open]):has([data-control="{name}"])')
        if closed.count():
            closed.locator("summary").click()
        return found

    def enter(self, name, text):
        with self.redrawn():
            self.set_field(name, text)

    def set_field(self, name, text):
        """Types in a field of the toolbar, or chooses its option with this text."""
        control = self.control(name)
        if control.get_attribute("role") == "radiogroup":
            control.get_by_role("radio", name=text, exact=True).click()
        elif control.evaluate("node => node.tagName") == "SELECT":
            control.select_option(label=text)
        else:
            control.fill(text)
            control.press("Enter")

    def tick(self, name, *options):
        """Leaves just these ticked in a list of tick boxes."""
        field = self.control(name).locator("..")
        self.control(name).click()
        field.get_by_role("button", name="None", exact=True).click()
        for option in options:
            with self.redrawn():
                field.get_by_label(option, exact=True).check()
        self.page.keyboard.press("Escape")

    def centre(self, name=None):
        box = self.handle(name).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def graph(self, figure):
        return self.page.locator(f'[data-figure="{figure}"] .cv-graph')

    def position(self, figure, x, y):
        """Where a point of a figure is in the window."""
        return self.graph(figure).evaluate(
            """(graph, [x, y]) => {
              const { xaxis, yaxis } = graph._fullLayout, box = graph.getBoundingClientRect();
              return [box.x + xaxis._offset + xaxis.l2p(x), box.y + yaxis._offset + yaxis.l2p(y)];
            }""",
            [x, y],
        )

    def pull(self, start, end, release=True):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=12)
        if release:
            self.release()

    def drag(self, name, end, release=True):
        self.pull(self.centre(name), end, release)

    def release(self):
        with self.redrawn():
            self.page.mouse.up()

    def figures(self):
        """Every figure's traces and images, as Plotly holds them."""
        return self.page.locator(".cv-graph").evaluate_all(
            "graphs => graphs.map(graph => JSON.stringify([graph.data, graph.layout.images]))"
        )

    def export(self, figure, choice):
        panel = self.page.locator(f'[data-figure="{figure}"]')
        panel.locator("summary").click()
        with self.page.expect_download() as download:
            panel.get_by_role("button", name=choice, exact=True).click()
        return Path(download.value.path()).read_bytes()

    def textbox(self, label):
        """Streamlit's. By role, since a field that is replaced stays, hidden, until a run ends."""
        text, number = (
            self.page.get_by_role(role, name=label, exact=True)
            for role in ("textbox", "spinbutton")
        )
        return text.or_(number)

    def choose(self, label, option):
        """In a Streamlit menu, as in a dialog."""
        with self.redrawn():
            self.page.get_by_role("combobox", name=label).click()
            self.page.get_by_role("option", name=option).click()

    def press(self, label):
        self.page.get_by_role("button", name=re.compile(rf"\b{label}$")).first.click()

    def download(self, label):
        with self.page.expect_download() as download:
            self.press(label)
        return Path(download.value.path()).read_bytes()

    def upload(self, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        if len(content) > 2**20:  # handing the browser a buffer is slow
            file = Path(self._folder.name) / name
            file.write_bytes(content)
        in_dialog = self.page.get_by_role("dialog").locator("input[type=file]")
        (
            in_dialog if in_dialog.count() else self.page.locator("input[type=file]")
        ).first.set_input_files(file)
