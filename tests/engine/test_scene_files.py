"""Scene files, bundles, tours and scripts."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

import chanviz as cv
from chanviz.engine.data.datasets import MissingUploadError
from chanviz.engine.data.uploads import Upload
from chanviz.engine.links import to_json
from chanviz.engine.saving.bundle import bundle
from chanviz.engine.saving.scene_file import read_scene, scene_json
from chanviz.engine.saving.script import python_script
from chanviz.engine.scene import Scene
from chanviz.engine.tours.tour import read_tour, tour_of
from chanviz.lessons import LESSONS

SAVED = Path(__file__).parent.parent / "saved"
ODD_NAME = 'a"""\'; import os #\\'
TOUR = 'format = "chanviz tour"\nversion = 1\ntitle = "T"\n[[step]]\n'


def reopened(content):
    saved = read_scene(content, LESSONS)
    return Scene(saved.lesson, saved.params, saved.uploads)


def edited(**changes):
    return json.dumps(json.loads(scene_json(cv.open_scene("dirichlet"))) | changes).encode()


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = np.random.default_rng(0).normal(size=(40, 2)) + np.repeat([[0], [3]], 20, axis=0)
    lines = [f"{x};{y};{'AB'[i // 20]}" for i, (x, y) in enumerate(rows)]
    path = tmp_path / "it's.csv"
    path.write_text(
        "\n".join(['"{}";Länge;Art'.format(ODD_NAME.replace('"', '""')), *lines]), "cp1252"
    )
    return cv.open_scene("boundaries", data=cv.File(path), x="Länge", y=ODD_NAME)


def test_a_scene_file_names_every_parameter():
    written = json.loads(scene_json(cv.open_scene("dirichlet", alpha=0.5)))
    assert set(written["parameters"]) == set(LESSONS["dirichlet"].params.model_fields)


def test_a_bundle_carries_its_table_and_a_scene_file_asks_for_it(table):
    assert to_json(reopened(bundle(table)).numbers()) == to_json(table.numbers())
    with pytest.raises(MissingUploadError):
        reopened(scene_json(table))


def test_a_bundle_has_an_images_pixels_and_nothing_else_of_its_file(tmp_path):
    details = PngImagePlugin.PngInfo()
    details.add_text("Patient", "private words")
    pixels = np.random.default_rng(0).integers(0, 60000, (20, 30)).astype(np.uint16)
    Image.fromarray(pixels).save(tmp_path / "image.png", pnginfo=details)
    scene = cv.open_scene("segmentation", data=cv.File(tmp_path / "image.png"), method="otsu")
    archive = zipfile.ZipFile(io.BytesIO(bundle(scene)))
    assert not any(b"private" in archive.read(name) for name in archive.namelist())
    assert to_json(reopened(bundle(scene)).numbers()) == to_json(scene.numbers())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: edited(version=3, parameters=None), "newer chanviz, in version 3"),
        (lambda: edited(version="1"), "whole number"),
        (lambda: edited(format="other"), "not a chanviz scene"),
        (lambda: edited(lesson="os"), "lesson must be one of"),
        (lambda: edited(parameters={"alpha": [-1]}), "alpha must be"),
        (lambda: edited(parameters={"colour": 1}), "colour is not a parameter"),
        (lambda: edited(lesson="simplex", parameters={"data": "../x.csv"}), "data must be one of"),
        (lambda: b"[" * 100_000, "not JSON"),
        (lambda: b" " * 2**21, "larger than 1 MB"),
    ],
)
def test_a_bad_scene_file_is_refused_with_its_cause(content, message):
    with pytest.raises(ValueError, match=message):
        read_scene(content(), LESSONS)


def test_a_bundle_that_unpacks_to_too_much_is_refused():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("data", bytes(101 * 2**20))
    with pytest.raises(ValueError, match="100 MB"):
        read_scene(file.getvalue(), LESSONS)


@given(st.data())
def test_any_value_in_a_scene_file_is_accepted_or_named(data):
    lesson = data.draw(st.sampled_from(list(LESSONS)))
    name = data.draw(st.sampled_from(list(LESSONS[lesson].params.model_fields)))
    values = st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6),
        lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner),
        max_leaves=5,
    )
    try:
        assert read_scene(
            edited(lesson=lesson, parameters={name: data.draw(values)}), LESSONS
        ).params
    except ValueError as error:
        assert " must be " in str(error)


@pytest.mark.parametrize("path", sorted(SAVED.glob("*")), ids=lambda path: path.name)
def test_files_of_every_format_version_open_whole(path):
    if path.suffix == ".toml":
        assert len(read_tour(path.read_bytes(), LESSONS).stops) == 3
        return
    params = cv.open_scene(path).params
    text = zipfile.ZipFile(path).read("scene.json") if path.suffix == ".zip" else path.read_bytes()
    migrated = {**{f"name{k}": "" for k in range(1, 5)}, "origin": 0, "unit": 1}  # of bayes-rule
    saved = json.loads(text)
    for name, value in saved["parameters"].items():
        if saved.get("files", {}).get(name, {}).get("kind") == "image":  # named by its new bytes
            value = Upload(zipfile.ZipFile(path).read(name), "image").name
        assert json.loads(to_json((migrated | dict(params))[name])) == value


@pytest.mark.parametrize(
    ("lesson", "number", "as_saved"),
    [
        ("smoothing", "channels_psnr", 32.18174),  # noise was added to an upload
        ("channels", "polygon_mass_moved_since_origin_0", 0.39312),  # bearings lay on a line
    ],
)
def test_a_bundle_of_version_1_keeps_its_numbers(lesson, number, as_saved):
    numbers = cv.open_scene(SAVED / f"v1-{lesson}-bundle.zip").numbers()
    assert numbers[number] == pytest.approx(as_saved, rel=1e-6)


def test_a_tour_as_a_windows_editor_saves_it():
    text = TOUR + 'scene = "http://127.0.0.1:1/a/dirichlet?alpha=3&present=true"\ntext = "Größe"'
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        (stop,) = read_tour(text.replace("\n", "\r\n").encode(encoding), LESSONS).stops
        assert (stop.html, stop.scene.params.alpha) == ("<p>Größe</p>", (3,))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TOUR.replace("= 1", "= 7"), "newer chanviz"),
        (TOUR + 'scene = "dirichlet?alpha=-1"\ntext = ""', "step 1 scene: alpha must be"),
        (TOUR + 'scene = "notes.json"\ntext = ""', "lesson must be one of"),
        (TOUR + 'scene = "simplex"', "step 1 text: Field required"),
        (TOUR + 'scene = "simplex"\ntext = ""\nquestion = "?"', "a question and an answer"),
        ("title = ", "not TOML"),
    ],
)
def test_a_bad_tour_is_refused_with_its_cause(text, message):
    with pytest.raises(ValueError, match=message):
        read_tour(text.encode(), LESSONS)


def reproduces(scene):
    variables = {}
    exec(python_script(scene), variables)
    assert "Plotly.newPlot" in Path(f"{scene.lesson.name}.html").read_text("utf-8")
    made = variables["scene"]
    return to_json([made.numbers(), made.figures()]) == to_json([scene.numbers(), scene.figures()])


@pytest.mark.parametrize("name", LESSONS)
def test_the_python_reproduces_the_view(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    *_, last = (stop.scene for stop in tour_of(LESSONS[name]).stops if stop.scene)
    assert reproduces(Scene(LESSONS[name], last.params, {}))


def test_users_text_stays_text_in_the_python(table):
    assert reproduces(table)
