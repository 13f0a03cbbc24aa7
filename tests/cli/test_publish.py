"""`chanviz publish`, and what its files hold."""

import base64
import gzip
import json
import shutil
import subprocess

import numpy as np
import pytest
from bs4 import BeautifulSoup

from chanviz import open_scene
from chanviz.engine.exploring.sweep import Range, Sweep
from chanviz.engine.recording import recorder
from chanviz.hosts.published.page import Page
from tests.browser.harness import find_browser, require
from tests.lessons.looking import live, picture
from tests.own_tour import TOUR, publish, write_tour


def recordings_in(page):
    """Read as the page reads them: each with its tracks, and its frames with their parts."""
    parts, found = [], []

    def whole(part):
        if isinstance(part, list):
            return list(map(whole, part))
        if not isinstance(part, dict):
            return part
        return whole(parts[part["$"]]) if "$" in part else {k: whole(v) for k, v in part.items()}

    for script in BeautifulSoup(page, "html.parser").select("[id^=frames-]"):
        recording = json.loads(gzip.decompress(base64.b64decode(script.text)))
        parts += recording.pop("parts")
        found.append(whole(recording))
    return found


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    result = publish(write_tour(folder), "--out", folder / "week.html")
    assert result.exit_code == 0, result.output
    page = (folder / "week.html").read_text("utf-8")
    return result, page, recordings_in(page)


def test_each_frame_is_the_scene_at_the_value_that_it_shows(published):
    frames = published[2][0]["frames"]
    assert len(frames) > 20
    for frame in (each["dark"] for each in frames[::7]):
        (slider,) = frame["sliders"]
        assert slider["value"] in slider["stops"]
        link = "dirichlet?counts=12,30,8&names=bike,bus,car&panels=posterior"
        scene = open_scene(link, alpha=slider["value"])
        assert [each["value"] for each in frame["headlines"]] == [
            each.value for each in scene.stage.headlines
        ]


def test_pictures_keep_their_pixels_and_their_points(published):
    shown = published[2][0]["frames"][0]["light"]["figures"]["posterior"]
    link = "dirichlet?counts=12,30,8&alpha=1&names=bike,bus,car"
    drawn = open_scene(link).figures()["posterior"]
    for stored, own in zip(shown["images"], drawn["layout"]["images"], strict=True):
        np.testing.assert_array_equal(picture(stored).convert("RGBA"), picture(own).convert("RGBA"))
    a_pixel = np.ptp(drawn["layout"]["xaxis"]["range"]) / 4000
    for stored, own in zip(shown["data"], drawn["data"], strict=True):
        np.testing.assert_allclose(np.array(stored["x"], float), own["x"], rtol=0, atol=a_pixel)


def test_only_recorded_controls_are_shown(published):
    def controls(recording):
        frame = recording["frames"][0]["light"]
        kinds = [frame[kind] for kind in ("sliders", "handles", "buttons", "brushes")]
        return [each["name"] for kind in [*kinds, *frame["toolbar"].values()] for each in kind]

    expected = [["alpha"], [], [], ["counts"], ["counts"], ["covariance"]]
    assert list(map(controls, published[2])) == expected


def test_an_open_question_is_concealed_in_every_frame(published):
    asked, answered = published[2][3:5]
    for frame in (each[look] for each in asked["frames"] for look in ("light", "dark")):
        assert frame["headlines"] == frame["formulas"] == frame["notes"] == []
        assert "result" not in json.dumps(frame["figures"]["posterior"]["data"])
    assert "result" in json.dumps(answered["frames"][0]["light"]["figures"]["posterior"]["data"])


def test_it_names_the_own_data_and_holds_no_notes_or_unused_columns(published):
    result, page, recordings = published
    assert "can see your data in leaves.csv" in result.stderr
    everything = page + json.dumps(recordings)
    assert "oak" in everything
    assert "secret joke" not in everything and "private1" not in everything


def test_a_tour_past_a_limit_is_refused_before_the_work(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder.Recording, "record", lambda *_: pytest.fail("it was recorded"))
    many = TOUR.replace('["counts"]', '["counts", "alpha", "total", "bins"]')
    result = publish(write_tour(tmp_path, many), "--out", tmp_path / "a.html")
    assert "step 4 would need" in result.stderr and "fewer than 4 controls" in result.stderr
    monkeypatch.setattr(recorder, "MOST_MEGABYTES", 0.05)
    result = publish(write_tour(tmp_path), "--out", tmp_path / "a.html")
    assert result.exit_code == 1 and "The largest part is step" in result.stderr
    assert not (tmp_path / "a.html").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("x=width", "x=wdth", "week.toml: step 5 scene: x must be"),
        ('["covariance"]', '["colour"]', "step 5 scene: move must name some of"),
        ("leaves.csv", "../leaves.csv", "is not in the tour's folder"),
    ],
)
def test_a_mistake_is_named_with_its_step(tmp_path, old, new, message):
    result = publish(write_tour(tmp_path, TOUR.replace(old, new)), "--out", tmp_path / "a.html")
    assert result.exit_code == 1 and message in result.stderr


def test_other_sources_and_endings_are_refused(tmp_path):
    assert "a tour must be a file, or one of" in publish("nowhere", "--out", tmp_path).stderr
    assert "must end in .html or .pdf" in publish("simplex", "--out", tmp_path / "a.png").stderr


def test_a_site_has_an_index_whose_links_all_lead_somewhere(tmp_path):
    still = TOUR.replace('move = ["counts"]', "move = []").replace("notes =", "move = []\nnotes =")
    first = write_tour(tmp_path, still)
    second = shutil.copy(first, tmp_path / "week #2.toml")
    assert publish(first, second, "--out", tmp_path / "site").exit_code == 0
    index = BeautifulSoup((tmp_path / "site" / "index.html").read_bytes(), "html.parser")
    assert [each.text for each in index.select("h2")] == ["Week <3> </script>"] * 2
    assert index.select("li a")[-1]["href"] == "week%20%232.html#step-5"
    for name in ["week #2.html", "week.html", "plotly.js", index.img["src"]]:
        assert (tmp_path / "site" / name).is_file()
    assert (tmp_path / "site" / "week.html").stat().st_size < 1e6
    assert (
        "already has a page" in publish(first, f"{tmp_path}/./week.toml", "--out", tmp_path).stderr
    )


def test_a_sweep_is_recorded_at_each_of_its_steps():
    viewer = live("dirichlet", panels="counts")
    sweep = Sweep(viewer.shown.scene, [Range("total", 10, 70, 7)])
    list(sweep.work)
    viewer.set_mode(sweep)
    viewer.show(sweep.params[0,])
    (recording,) = recordings_in(Page.of_screen(viewer, ["sweep-1"]).html())
    totals = [each["light"]["headlines"][0]["value"] for each in recording["frames"]]
    assert totals == ["10", "20", "30", "40", "50", "60", "70"]


@pytest.mark.browser
def test_a_handout_has_its_answers_at_the_end(tmp_path):
    require(find_browser(), "Chromium")
    assert publish(write_tour(tmp_path), "--out", tmp_path / "notes.pdf").exit_code == 0
    reader = require(shutil.which("pdftotext"), "pdftotext")
    text = subprocess.check_output([reader, tmp_path / "notes.pdf", "-"], text=True)
    steps, answers = " ".join(text.split()).split("Answers")
    for words in ("Week <3>", "<b>not bold</b>", "What chance has bus?", "The third", "oak"):
        assert words in steps
    assert "9.09%" in answers and "One in eleven." in answers
    assert "9.09" not in steps and "eleven" not in steps and "secret" not in text
