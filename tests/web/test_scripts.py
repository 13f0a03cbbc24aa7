"""The stage's scripts, without a browser."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from chanviz.paths import APP_ROOT
from tests.browser.harness import require

STAGE = APP_ROOT / "chanviz" / "web"
HOST_MATTERS = (
    r"(?i:streamlit)|--st-|\.st-|data-testid|:root|documentElement"
    r"|\b(window|globalThis|history|location)\.|\b(WebSocket|localStorage)\b"
    r"|document\.(?!createElement)|(?<!\.)addEventListener"
)


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).parent.glob("*.test.mjs")), ids=lambda p: p.name
)
def test_units(file):
    node = require(shutil.which("node"), "Node.js")
    done = subprocess.run([node, "--test", file], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_stage_knows_no_host():
    sources = {
        file.name: file.read_text("utf-8") for file in [*STAGE.glob("*.js"), *STAGE.glob("*.css")]
    }
    assert [name for name, text in sources.items() if re.search(HOST_MATTERS, text)] == []
    imported = set(re.findall(r'from "\./(.*)"', "".join(sources.values())))
    assert imported == set(sources) - {"stage.js", "stage.css"}
    selectors = re.findall(r"^\s*([^\s@/][^{;\n]*)\{", sources["stage.css"], re.MULTILINE)
    assert selectors
    assert [each for each in selectors if not each.startswith(".cv-")] == []
