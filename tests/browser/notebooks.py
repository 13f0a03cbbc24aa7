"""Starts JupyterLab and marimo, with their checks for news and updates off, and drives them."""

import ast
import json
import sys
from contextlib import contextmanager

import nbformat
from playwright.sync_api import expect

from tests.browser.harness import Viewer, free_port, serving

# Nothing is fetched from the network, and nothing is saved unasked.
LAB_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}
MARIMO_SETTINGS = """[runtime]
auto_instantiate = true
[completion]
copilot = false
[language_servers.pylsp]
enabled = false
"""


@contextmanager
def serving_lab(folder):
    port, home = free_port(), folder / ".home"
    for name, settings in LAB_SETTINGS.items():
        file = home / "config/lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(settings))
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        *("--IdentityProvider.token=chanviz-test", "--expose-app-in-browser"),
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    environment = {
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "IPYTHONDIR": str(home / "ipython"),
    }
    command = [sys.executable, "-m", "jupyterlab", *options]
    with serving(command, port, folder, environment) as address:
        yield address


@contextmanager
def serving_marimo(folder, source):
    port = free_port()
    (folder / "notebook.py").write_text(source, encoding="utf-8")
    (folder / ".marimo.toml").write_text(MARIMO_SETTINGS)
    options = ["--headless", "--no-token", "--skip-update-check", "--host=127.0.0.1"]
    command = [sys.executable, "-m", "marimo", "edit", "notebook.py", f"--port={port}", *options]
    environment = {f"XDG_{kind}_HOME": str(folder) for kind in ("CONFIG", "STATE", "CACHE")}
    with serving(command, port, folder, environment) as address:
        yield address


class Widget(Viewer):
    """One of the stages on a notebook's page."""

    def __init__(self, page, index=0):
        super().__init__(page, "")
        self.node = page.locator(".cv-notebook").nth(index)
        self.stage = self.node.locator("[data-frame]")

    def settled(self):
        expect(self.stage).to_have_attribute("data-settled", "true")
        return self

    @property
    def headlines(self):
        return self.node.locator(".cv-headlines output").all_text_contents()

    def handle(self, name=None):
        return self.node.locator(f'[data-handle="{name}"]' if name else "[data-handle]").first

    def control(self, name):
        return self.node.locator(f'[data-control="{name}"]').first

    def shift(self, by, name=None, release=True):
        self.handle(name).hover()
        x, y = self.centre(name)
        self.pull((x, y), (x + by[0], y + by[1]), release)

    def save(self, label):
        self.node.locator(".cv-save summary").click()
        return self.download(label)


class Lab:
    """One notebook in JupyterLab."""

    def __init__(self, page, address, file, cells):
        self.page, self.file = page, file
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        code = [nbformat.v4.new_code_cell(each) for each in cells]
        nbformat.write(nbformat.v4.new_notebook(cells=code, metadata=kernel), file)
        page.goto(f"{address}/lab/tree/{file.name}?reset&token=chanviz-test")
        self.ready()

    def ready(self):
        self.page.wait_for_function(
            """() => {
              const notebook = window.jupyterapp?.shell.currentWidget;
              const kernel = notebook?.sessionContext?.session?.kernel;
              return kernel?.connectionStatus === "connected" && kernel.status === "idle";
            }""",
            timeout=90_000,
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "async given => { await jupyterapp.commands.execute(...given) }", [name, arguments]
        )

    def on_notebook(self, script):
        return self.page.evaluate(
            f"async () => {{ await jupyterapp.shell.currentWidget.{script} }}"
        )

    def run(self, *cells):
        for index in cells:
            self.page.evaluate(
                "index => { jupyterapp.shell.currentWidget.content.activeCellIndex = index }", index
            )
            self.command("notebook:run-cell")

    def value(self, expression):
        """Its text, from the notebook's kernel."""
        answer = self.page.evaluate(
            """async value => {
              const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
              const request = { code: "", silent: true, user_expressions: { value } };
              return (await kernel.requestExecute(request).done).content.user_expressions.value;
            }""",
            f"__import__('json').dumps({expression})",
        )
        assert answer["status"] == "ok", answer
        return json.loads(ast.literal_eval(answer["data"]["text/plain"]))

    def restart(self):
        self.on_notebook("sessionContext.restartKernel()")
        self.ready()

    def saved(self):
        self.on_notebook("context.save()")
        return nbformat.read(self.file, 4)

    def shut_down(self):
        self.on_notebook("sessionContext.shutdown()")
