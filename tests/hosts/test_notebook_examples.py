"""The lab notebooks, run in a real kernel with no browser."""

import json
import os
from itertools import pairwise

import nbformat
import pytest
from nbclient import NotebookClient

from chanviz.paths import APP_ROOT

WIDGET = "application/vnd.jupyter.widget-view+json"


@pytest.mark.parametrize("name", ["1-counts-and-channels", "2-decisions", "3-images"])
def test_a_lab_runs_and_keeps_a_picture_of_each_widget(name, tmp_path):
    notebook = nbformat.read(APP_ROOT / "examples" / f"{name}.ipynb", 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    client = NotebookClient(notebook, resources={"metadata": {"path": tmp_path}})
    client.execute(env={**os.environ, "IPYTHONDIR": str(tmp_path)})
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", [])]
    assert [each.text for each in outputs if each.get("name") == "stderr"] == []
    after_widgets = [b for a, b in pairwise(outputs) if WIDGET in a.get("data", {})]
    assert len(after_widgets) == sum(cell.source.count("cv.live(") for cell in notebook.cells)
    assert all('<img src="data:image/svg+xml' in each.data["text/html"] for each in after_widgets)
    assert len(json.dumps(notebook.metadata)) < 10_000 * len(after_widgets)
