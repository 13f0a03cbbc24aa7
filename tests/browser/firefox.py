"""Drives the machine's own Firefox by WebDriver BiDi. Playwright needs a build of its own."""

import base64
import json
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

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


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


@contextmanager
def launched_firefox():
    port = free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        Path(profile, "user.js").write_text(OFFLINE.format(closed=free_port()))
        options = ["--headless", "--profile", profile, f"--remote-debugging-port={port}"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([find_firefox(), *options], **quiet)
        try:
            wait_until(lambda: is_listening(port), seconds=90)
            with connect(f"ws://127.0.0.1:{port}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
            process.wait()


def wait_until(is_done, seconds=30):
    deadline = time.monotonic() + seconds
    while not is_done():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)


class Firefox:
    """One tab. `faults` has its script errors."""

    def __init__(self, socket):
        self.socket, self.faults = socket, []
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

    def evaluate(self, expression):
        options = {"target": {"context": self.tab}, "awaitPromise": False}
        done = self.call("script.evaluate", expression=f"JSON.stringify({expression})", **options)
        assert done["type"] == "success", done
        return json.loads(done["result"].get("value", "null"))

    def settled(self):
        wait_until(lambda: self.evaluate("!!document.querySelector('[data-settled=true]')"))

    def pull(self, selector, *shares):
        """Presses the mouse at the first share of an element's width, and lets go at the last."""
        box = self.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect()")
        y = round(box["y"] + box["height"] / 2)
        first, *others = (
            {"type": "pointerMove", "x": round(box["x"] + share * box["width"]), "y": y}
            for share in shares
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        mouse = {"type": "pointer", "id": "mouse", "actions": [first, down, *others, up]}
        self.call("input.performActions", context=self.tab, actions=[mouse])

    def screenshot(self):
        shot = self.call("browsingContext.captureScreenshot", context=self.tab)
        return base64.b64decode(shot["data"])
