"""Drives the machine's own Firefox by WebDriver BiDi. Playwright needs a build of its own."""

import base64
import json
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from websockets.sync.client import connect

from tests.browser.harness import PROJECTOR, free_port, is_listening

# Whatever is not on this machine goes to a proxy that is not there.
OFFLINE = """
user_pref("network.proxy.type", 1);
user_pref("network.proxy.socks", "127.0.0.1");
user_pref("network.proxy.socks_port", {closed});
user_pref("network.proxy.failover_direct", false);
user_pref("network.dns.disabled", true);
"""
SAVE_WITHOUT_ASKING = """
user_pref("browser.download.folderList", 2);
user_pref("browser.download.dir", {folder});
user_pref("browser.download.alwaysOpenPanel", false);
"""
POSITION = """(graph, [x, y]) => {
  const { xaxis, yaxis } = graph._fullLayout, box = graph.getBoundingClientRect();
  return [box.x + xaxis._offset + xaxis.l2p(x), box.y + yaxis._offset + yaxis.l2p(y)];
}"""
KEYS = {"Enter": "\ue007", "Escape": "\ue00c"}
PRESS, RELEASE = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


@contextmanager
def launched_firefox():
    port = free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        downloads = Path(profile, "downloads")
        downloads.mkdir()
        Path(profile, "user.js").write_text(
            OFFLINE.format(closed=free_port())
            + SAVE_WITHOUT_ASKING.format(folder=json.dumps(str(downloads)))
        )
        options = ["--headless", "--profile", profile, f"--remote-debugging-port={port}"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([find_firefox(), *options], **quiet)
        try:
            wait_until(lambda: is_listening(port), seconds=90)
            with connect(f"ws://127.0.0.1:{port}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket, downloads)
        finally:
            process.terminate()
            process.wait()


def wait_until(find, seconds=60):
    """The first result of `find` that is true."""
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return found


def move_to(x, y):
    return {"type": "pointerMove", "x": round(x), "y": round(y)}


def first(selector, text=""):
    """JavaScript for the first such element whose text ends with `text`."""
    nodes = f"[...document.querySelectorAll({selector!r})]"
    return f"{nodes}.find(node => node.textContent.endsWith({text!r}))"


class Firefox:
    """One tab. `faults` has its script errors."""

    def __init__(self, socket, downloads):
        self.socket, self.downloads, self.faults = socket, downloads, []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        self.call("browsingContext.setViewport", context=self.tab, viewport=PROJECTOR)

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(timeout=60)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, address):
        self.call("browsingContext.navigate", context=self.tab, url=address, wait="complete")

    def _result(self, expression):
        options = {"target": {"context": self.tab}, "awaitPromise": False}
        done = self.call("script.evaluate", expression=expression, **options)
        assert done["type"] == "success", done
        return done["result"]

    def evaluate(self, expression):
        return json.loads(self._result(f"JSON.stringify({expression})").get("value", "null"))

    def each(self, selector, expression="node.textContent"):
        nodes = f"[...document.querySelectorAll({selector!r})]"
        return self.evaluate(f"{nodes}.map(node => {expression})")

    @property
    def frame(self):
        return self.each("[data-frame]", "node.dataset.frame")

    @property
    def link(self):
        return self.evaluate("location.pathname.slice(1) + location.search")

    def settled(self):
        """Waits until the last gesture is answered, and the dashboard has caught up with it."""
        running = "[data-test-script-state]:not([data-test-script-state=notRunning])"
        wait_until(lambda: self.evaluate(f"{first('[data-settled=true]')} && !{first(running)}"))

    @contextmanager
    def redrawn(self):
        """For an action whose frame comes later."""
        before = self.frame
        yield
        wait_until(lambda: self.frame != before)
        self.settled()

    def centre(self, selector, text=""):
        """Waits until a click there would reach the element."""
        reachable = """(node => {
          if (!node || node.disabled) return null;
          node.scrollIntoView({ block: "nearest", inline: "nearest" });
          const { x, y, width, height } = node.getBoundingClientRect();
          const centre = [x + width / 2, y + height / 2];
          return node.contains(document.elementFromPoint(...centre)) && centre;
        })"""
        return wait_until(lambda: self.evaluate(f"{reachable}({first(selector, text)})"))

    def position(self, figure, x, y):
        """Where a point of a figure is in the window."""
        graph = first(f'[data-figure="{figure}"] .cv-graph')
        return self.evaluate(f"({POSITION})({graph}, [{x}, {y}])")

    def mouse(self, *actions):
        mouse = {"type": "pointer", "id": "mouse", "actions": actions}
        self.call("input.performActions", context=self.tab, actions=[mouse])

    def click(self, selector, text=""):
        self.mouse(move_to(*self.centre(selector, text)), PRESS, RELEASE)

    def hold(self, start, end):
        """Presses the mouse, and moves it in a few steps without letting go."""
        path = [move_to(*point) for point in np.linspace(start, end, 5)]
        self.mouse(path[0], PRESS, *path[1:])

    def release(self):
        with self.redrawn():
            self.mouse(RELEASE)

    def pull(self, selector, *shares):
        """Presses the mouse at the first share of an element's width, and lets go at the last."""
        box = self.evaluate(f"{first(selector)}.getBoundingClientRect()")
        y = box["y"] + box["height"] / 2
        start, *others = (move_to(box["x"] + share * box["width"], y) for share in shares)
        self.mouse(start, PRESS, *others, RELEASE)

    def press(self, key):
        presses = [{"type": kind, "value": KEYS[key]} for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": presses}
        self.call("input.performActions", context=self.tab, actions=[keyboard])

    def upload(self, path):
        chooser = self._result(first("input[type=file]"))
        self.call("input.setFiles", context=self.tab, element=chooser, files=[str(path)])

    def downloaded(self, name):
        """Waits until Firefox has saved a file, and gives its content."""
        file = self.downloads / name
        # An empty file holds the name until the whole one replaces it.
        content = wait_until(
            lambda: file.exists() and not any(self.downloads.glob("*.part")) and file.read_bytes()
        )
        file.unlink()
        return content

    def screenshot(self):
        shot = self.call("browsingContext.captureScreenshot", context=self.tab)
        return base64.b64decode(shot["data"])
