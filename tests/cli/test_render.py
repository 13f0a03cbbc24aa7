import io
import os
import re
import signal
import subprocess
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import chanviz as cv
from chanviz.cli import main
from chanviz.engine.saving.scene_file import scene_json
from chanviz.files import renderer
from tests.browser.harness import find_browser, require


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def render(command):
    return CliRunner().invoke(main, ["render", *command.split()], catch_exceptions=False)


def test_many_files_from_one_browser(folder, monkeypatch):
    require(find_browser(), "Chromium or Chrome")
    starts, opened = [], renderer._opened
    monkeypatch.setattr(renderer, "_opened", lambda: starts.append(1) or opened())
    (folder / "saved.json").write_bytes(scene_json(cv.open_scene("bayes-rule")))
    outs = " ".join(f"--out {{lesson}}/{{figure}}.{kind}" for kind in ("pdf", "png", "svg"))
    assert render(f"saved.json simplex?n_trials=5 --size column {outs}").exit_code == 0
    assert (len(starts), len(list(folder.glob("*/*")))) == (1, 3 * (4 + 3))

    png = Image.open("simplex/simplex.png").convert("RGB")
    assert png.size == (1530, 1275)
    assert (np.asarray(png) == (0xE6, 0x9F, 0x00)).all(axis=2).any()
    svg = ElementTree.parse("bayes-rule/densities.svg").getroot()
    assert "salmon" in "".join(svg.itertext())
    assert not svg.findall(".//{*}image")
    pdfs = [(folder / "bayes-rule" / f"{name}.pdf").read_bytes() for name in ("priors", "error")]
    drawings = [zlib.decompress(re.search(rb"stream\r?\n(x.*)", each, re.S)[1]) for each in pdfs]
    assert drawings[0] != drawings[1]
    assert float(re.search(rb"/MediaBox \[0 0 (\S+)", pdfs[0])[1]) == pytest.approx(3.4 * 72, abs=2)
    assert all(b"/FontDescriptor" in each and b"/Subtype /Image" not in each for each in pdfs)


def test_a_film_has_a_frame_for_each_step(folder):
    require(find_browser(), "Chromium or Chrome")
    assert render("dirichlet --sweep alpha=0.5:8:5:log --dark --out a.gif").exit_code == 0
    film = Image.open(io.BytesIO((folder / "a.gif").read_bytes()))
    assert (film.n_frames, film.size) == (5, (960, 540))
    assert film.convert("RGB").getpixel((0, 0)) == (0x12, 0x15, 0x1C)


def test_without_chrome_html_works_and_the_rest_says_what_to_install(folder, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(folder / "absent"))
    assert render("dirichlet --out a.html").exit_code == 0
    assert not re.search("<script[^>]* src=", (folder / "a.html").read_text("utf-8")[:2000])
    refused = render("dirichlet --out a.png")
    assert refused.exit_code == 1
    assert "need Chrome or Chromium" in refused.stderr


def test_users_text_stays_text_in_html(folder):
    name = "</script><b>x"
    (folder / "t.csv").write_text(f"{name},b,c\n1,2,3\n4,5,7\n")
    assert render("simplex --data t.csv --figure view --out a.html").exit_code == 0
    page = (folder / "a.html").read_text("utf-8")
    assert name not in page
    assert r"&lt;\u002fscript&gt;" in page or "&lt;/script&gt;" in page


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("dirichlet --out a.jpg", "must end in"),
        ("dirichlet --out a.gif", "needs --sweep"),
        ("dirichlet --figure nothing --out a.html", "figure must be one of posterior"),
        ("dirichlet simplex --out a.html", "written twice"),
        ("dirichlet --sweep alpha=1:2:3 --number x --out a.html", "log evidence"),
    ],
)
def test_bad_input_is_explained_and_nothing_is_written(command, message, folder):
    result = render(command)
    assert result.exit_code != 0
    assert message in result.stderr
    assert list(folder.iterdir()) == []


def test_a_browser_that_fails_is_explained(folder, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", sys.executable)  # a program, but no browser
    refused = render("dirichlet --out new/a.png")
    assert refused.exit_code == 1
    assert re.search("a.png: cannot be written: .* did not start", refused.stderr)
    assert list(folder.iterdir()) == []


def processes_with(text):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [path] if text.encode() in path.read_bytes() else []
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("moment", ["importing", "starting the browser", "drawing"])
def test_ctrl_c_leaves_nothing_behind(moment, folder, tmp_path_factory):
    require(find_browser(), "Chromium or Chrome")
    scratch = tmp_path_factory.mktemp("t")
    command = "-m chanviz render" + " dirichlet" * 40 + " --out new/{n}.png"
    process = subprocess.Popen(
        [sys.executable, *command.split()],
        env={**os.environ, "TMPDIR": str(scratch)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    has_come = {
        "importing": lambda: b"numpy" in Path(f"/proc/{process.pid}/maps").read_bytes(),
        "starting the browser": lambda: any(scratch.iterdir()),
        "drawing": (folder / "new" / "1.png").exists,
    }[moment]
    while not has_come() and process.poll() is None:
        time.sleep(0.005)
    os.killpg(process.pid, signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"Aborted!\n", 130)
    assert list(scratch.iterdir()) == []
    assert (folder / "new").exists() == (moment == "drawing")
    assert not (folder / "new" / "40.png").exists()
    for picture in folder.glob("new/*"):
        Image.open(picture).verify()
    deadline = time.monotonic() + 5
    while processes_with(f"{scratch}/"):
        assert time.monotonic() < deadline
        time.sleep(0.1)
