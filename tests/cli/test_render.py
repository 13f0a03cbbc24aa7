import io
import os
import re
import shlex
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
from pypdf import PdfReader

import chanviz as cv
from chanviz.cli import main
from chanviz.engine.saving.look import Look
from chanviz.engine.saving.scene_file import scene_json
from chanviz.files import renderer
from tests.browser.harness import find_browser, require


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def render(command):
    return CliRunner().invoke(main, ["render", *shlex.split(command)], catch_exceptions=False)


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
    assert PdfReader(io.BytesIO(pdfs[0])).pages[0].mediabox.width == pytest.approx(3.4 * 72)
    assert all(b"/FontDescriptor" in each and b"/Subtype /Image" not in each for each in pdfs)


def type_sizes(path):
    """Each text of a PDF, with its size in points."""
    sizes = {}

    def note(text, drawing, line, font, size):
        sizes[text.strip()] = size * np.hypot(*drawing[:2]) * np.hypot(*line[:2])

    PdfReader(path).pages[0].extract_text(visitor_text=note)
    return sizes


def test_a_figure_has_its_size_and_type_in_print(folder):
    require(find_browser(), "Chromium or Chrome")
    words = "--title '<b>A & B</b>' --x-label 'dose' --figure counts"
    command = f"dirichlet?panels=posterior {words} --size 12x7cm --font-size 9 --font Absent"
    result = render(f"{command} --out a.pdf --out a.png --out a.svg")
    assert "The font Absent was not found" in result.stderr
    assert [*PdfReader("a.pdf").pages[0].mediabox] == pytest.approx(
        [0, 0, 12 / 2.54 * 72, 7 / 2.54 * 72], abs=1e-3
    )
    sizes = type_sizes("a.pdf")
    assert sizes["dose"] == pytest.approx(9, abs=0.005)
    assert sizes["<b>A & B</b>"] == pytest.approx(9 * 14 / 13, abs=0.005)
    png = Image.open("a.png")
    png.load()
    assert png.info["dpi"] == pytest.approx((300, 300), abs=0.2)
    assert np.divide(png.size, 300) * 2.54 == pytest.approx([12, 7], abs=0.01)
    svg = ElementTree.parse("a.svg").getroot()
    assert (svg.get("width"), svg.get("height")) == ("12cm", "7cm")


def test_a_scene_files_choices_hold_unless_overridden(folder):
    require(find_browser(), "Chromium or Chrome")
    look = Look(size="1201x803px", font_size=11, grey=True, dark=True, title="Saved")
    (folder / "s.json").write_bytes(scene_json(cv.open_scene("boundaries"), look))
    assert render("s.json --out a.png --out a.svg").exit_code == 0
    assert render("s.json --no-dark --no-grey --title '' --out b.png --out b.svg").exit_code == 0
    saved, other = (np.asarray(Image.open(name).convert("RGB"), int) for name in ("a.png", "b.png"))
    assert saved.shape == other.shape == (803, 1201, 3)
    assert (np.ptp(saved, axis=2).max(), saved[0, 0, 0], other[0, 0, 0]) == (0, 21, 255)
    assert np.ptp(other, axis=2).max() > 100
    assert [b"Saved" in Path(name).read_bytes() for name in ("a.svg", "b.svg")] == [True, False]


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
        ("dirichlet --size 12x7 --out a.html", "such as 12x7cm"),
        ("dirichlet --font-size big --out a.html", "a number from 4 to 72"),
        ("dirichlet --without result --out a.html", "some of probe, guides, rule, key"),
        ("dirichlet --size 4x3cm --font-size 30 --out a.html", "no room"),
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
