"""A lesson that is added as docs/architecture.md says gets everything that the others have."""

import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from streamlit.testing.v1 import AppTest

import chanviz as cv
from chanviz import lessons
from chanviz.cli import main
from chanviz.engine.exploring.pin import Pin
from chanviz.engine.frames import Conversation, Request
from chanviz.engine.saving.scene_file import scene_json
from chanviz.engine.saving.script import python_script
from chanviz.engine.tours import tour
from chanviz.hosts.streamlit import components
from docs.make_tables import table_of
from tests.hosts.test_every_button import press, press_everything, ran, visit_of

PAGE = """
from chanviz.hosts.streamlit.page import explain, show_lesson
from chanviz.lessons.coin import LESSON

show_lesson(LESSON, "Slide the **chance**.")
explain("Each bar counts games out of a hundred.")
"""
TOUR = """
format = "chanviz tour"
version = 1
title = "A coin"

[[step]]
scene = "coin?chance=0.9"
text = "A bent coin."
"""


@pytest.fixture(autouse=True)
def _registered(monkeypatch, tmp_path):
    """The package and the tour stand elsewhere, so that the project's folders stay as they are."""
    monkeypatch.setattr(lessons, "__path__", [*lessons.__path__, str(Path(__file__).parent)])
    (tmp_path / "tours").mkdir()
    (tmp_path / "tours" / "coin.toml").write_text(TOUR)
    monkeypatch.setattr(tour, "ASSETS", tmp_path)
    monkeypatch.setitem(lessons.ENTRIES, "coin", lessons.Entry("Coin", "A coin", "Counts", "Toss."))
    monkeypatch.chdir(tmp_path)
    yield
    sys.modules.pop("chanviz.lessons.coin", None)


def test_it_has_links_files_scripts_pins_sweeps_and_a_table():
    scene = cv.open_scene("coin?chance=0.25", n_tosses=8)
    Path("coin.json").write_bytes(scene_json(scene))
    assert json.loads(CliRunner().invoke(main, ["compute", "coin.json"]).stdout) == {"mean": 2}
    swept = CliRunner().invoke(main, ["compute", scene.link, "--sweep", "chance=0:1:3"]).stdout
    assert swept.split()[1:] == ["0.0,0.0", "0.5,4.0", "1.0,8.0"]
    assert Pin(scene).rows(cv.open_scene("coin?tour=1")) == [("mean", 2, 3.6)]
    exec(python_script(scene), {})
    assert "Plotly.newPlot" in Path("coin.html").read_text("utf-8")
    assert "| `n_tosses` | `4` | a whole number from 1 to 9 | In one game. |" in table_of("coin")


def test_its_page_has_the_stage_and_every_tool(monkeypatch):
    monkeypatch.setattr(components, "_component", lambda: lambda **_: None)
    page = ran(AppTest.from_string(PAGE, default_timeout=60))
    assert press_everything(page, "coin") >= {"Run", "Unpin", "End"}
    press(page, "Tour")
    live = visit_of(page, "coin").live
    frame = Conversation().answer(live, Request(control="n_tosses", text="5"))
    assert frame["headlines"][0]["value"] == "4.5"
    assert "<mn>4.5</mn>" in frame["formulas"][0]["cells"][1]
