"""One number, one value: every way to a scene's numbers gives the same ones."""

import io
import json
import math

import numpy as np
import pandas as pd
import pytest
import tifffile
from click.testing import CliRunner
from PIL import Image
from scipy import ndimage
from sklearn.metrics import f1_score

import chanviz as cv
from chanviz.cli import main
from chanviz.engine.exploring.pin import Pin
from chanviz.engine.exploring.sweep import Range, Sweep
from chanviz.engine.exploring.variables import variables_of
from chanviz.engine.frames import Conversation, Request
from chanviz.engine.links import split_link, to_json
from chanviz.engine.live import LiveLesson
from chanviz.engine.saving.exports import numbers_csv
from chanviz.engine.saving.script import python_script
from chanviz.engine.scene import flattened
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.files.region_files import map_file, statistics_file
from chanviz.lessons import LESSONS
from tests.lessons.every_lesson.test_headline_numbers import every_view, readings, shows
from tests.lessons.every_lesson.test_swept_values import awkward_value, rows_of

SIDE, N_SLICES, PART = 1100, 3, 3  # the default slice is the first or the middle one


def views_of(kind):
    """The links to the views of every lesson that takes this kind of file."""
    for link in every_view():
        if (choice := LESSONS[split_link(link)[0]].data) and choice.kind == kind:
            yield link


def true_map(part):
    """Small discs, which a coarse preview would lose, at other places on each slice."""
    rows, columns = (np.indices((SIDE, SIDE)) + 9 * part) % 31 - 15
    return (np.hypot(rows, columns) < 2.5 + part).astype(np.uint8)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("own"), np.random.default_rng(5)
    kinds = np.arange(150) % 3
    table = pd.DataFrame(rng.gamma(9, 1 + kinds[:, None] * [0.6, 0.2, 1]), columns=[*"xyz"])
    table = table.round(3).assign(kind=np.array(["oak", "elm", "ash"])[kinds])
    table.loc[7, "x"] = np.nan
    table.to_csv(folder / "trees.csv", index=False)

    maps = np.array([true_map(part) for part in range(1, N_SLICES + 1)])
    levels = ndimage.gaussian_filter(70.0 + 90 * maps, (0, 0.7, 0.7))
    volume = rng.normal(levels, 22).clip(0, 255).astype(np.uint8)
    for name, stack in (("volume.tif", volume), ("truth.tif", maps)):
        tifffile.imwrite(folder / name, stack, photometric="minisblack")
    return folder


@pytest.fixture(autouse=True)
def beside_the_data(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(cv, "save_picture", lambda *_, **__: None)  # the script's last line


def numbers_in(pairs):
    """The finite numbers among named cells. JSON has none that is infinite."""
    found = {}
    for name, cell in pairs:
        try:
            value = float(cell)
        except (TypeError, ValueError):
            continue
        if math.isfinite(value) and not isinstance(cell, bool):
            found[name] = value
    return found


def command(*arguments):
    outcome = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    return outcome.stdout


def moved_on_the_page(start, variable, value):
    """The last frame and its scene, after a drag to `value` or an entry in the toolbar."""
    live, socket = LiveLesson(start.lesson, dict(start.uploads)), Conversation()
    assert live.open_link(split_link(start.link)[1]) == []
    requests = [Request()]
    if variable.is_slider:
        requests = [Request(control=variable.name, values=[value], final=f) for f in (False, True)]
    else:
        live.change(variable.move(value))
    frame = [json.loads(to_json(socket.answer(live, request))) for request in requests][-1]
    assert not frame["problem"]
    return frame, live.shown.scene


def check_agreement(link, **files):
    """Moves the first variable on the page, and then reaches that scene in every other way."""
    start = cv.open_scene(link, **files)
    variable = next(iter(variables_of(start).values()))
    value = awkward_value(variable)
    frame, scene = moved_on_the_page(start, variable, value)
    texts = {name for name, item in scene.entries() if isinstance(item, str)}
    cells = [(row["name"], row["value"]) for row in rows_of(numbers_csv(scene))]
    saved = numbers_in(cell for cell in cells if cell[0] not in texts)

    shown = [each for headline in frame["headlines"] for each in readings(headline["value"])]
    assert shown or frame["headlines"][0]["value"] == "undefined"
    leading = list(scene.measures().items())[: len(shown) + len(frame["headlines"])]
    for reading in shown:
        assert any(shows(reading, name, saved.get(name, own)) for name, own in leading), reading

    sweep = Sweep(start, [Range(variable.name, value, variable.value, 2)])
    next(sweep.work)
    assert sweep.faults == []
    (row,) = rows_of(sweep.csv())
    assert float(row[variable.name] if variable.name in saved else row.pop(variable.name)) == value

    options = [f"--{name.replace('_', '-')}={file.path}" for name, file in files.items()]
    printed = json.loads(command("compute", scene.link, *options))
    script = {}
    exec(python_script(scene), script)
    ways = {
        "sweep": row.items(),
        "pinned": [(row["name"], row["pinned"]) for row in rows_of(Pin(scene).csv(start))],
        "beside a pin": [(row["name"], row["now"]) for row in rows_of(Pin(start).csv(scene))],
        "compute": [
            cell for cell in flattened(printed, scene.stage.entry_names) if cell[0] not in texts
        ],
        "script": script["scene"].measures().items(),
    }
    for way, pairs in ways.items():
        assert numbers_in(pairs) == pytest.approx(saved, rel=1e-9, abs=1e-12), way
    return scene, saved


def check_saved_map(scene, numbers, truth):
    """The numbers are counted again from the files under Save."""
    result = scene.view.result.in_full()
    regions = np.asarray(Image.open(io.BytesIO(map_file(result, CLASS_COLOURS))))
    inside = regions != 255
    shares = np.bincount(regions[inside]) / inside.sum()
    scores = f1_score(truth[inside], regions[inside], average=None)
    rows = rows_of(statistics_file(result))
    for k, (share, score, row) in enumerate(zip(shares, scores, rows, strict=True)):
        assert numbers[f"region shares [region {k}]"] == pytest.approx(share) == float(row["share"])
        assert numbers[f"dice [region {k}]"] == pytest.approx(score)
    assert numbers["mean dice"] == pytest.approx(scores.mean())
    return regions


@pytest.mark.parametrize("link", list(every_view()))
def test_on_the_samples(link):
    scene, numbers = check_agreement(link)
    if scene.lesson.name == "segmentation":
        check_saved_map(scene, numbers, scene.view.subject.truth)


@pytest.mark.parametrize("link", list(views_of("table")))
def test_on_an_own_table(link):
    check_agreement(link, data=cv.File("trees.csv"))


@pytest.mark.parametrize("link", [v for v in views_of("image") if "segmentation" not in v])
def test_on_a_slice_of_a_large_volume(link):
    check_agreement(link, data=cv.File("volume.tif", part=PART))


@pytest.mark.parametrize("link", [v for v in views_of("image") if "segmentation" in v])
def test_segmenting_a_slice_of_a_large_volume(link):
    files = {"data": cv.File("volume.tif", part=PART), "true_map": cv.File("truth.tif")}
    scene, numbers = check_agreement(f"{link}&n_regions=2", **files)
    check_saved_map(scene, numbers, true_map(PART))
    assert numbers["mean dice"] > 0.9


@pytest.mark.parametrize("view", ["errors", "bands"])
def test_segmenting_a_whole_volume(view, tmp_path):
    truth = np.array([true_map(part)[:60, :70] for part in (1, 1, 2, 2, 3)])
    levels = np.random.default_rng(0).normal(70 + 90.0 * truth[:, None], 25, (5, 2, 60, 70))
    tifffile.imwrite("small.tif", levels.astype("f4"), imagej=True, metadata={"axes": "ZCYX"})
    tifffile.imwrite("small-truth.tif", truth, photometric="minisblack")
    files = {"data": cv.File("small.tif"), "true_map": cv.File("small-truth.tif")}
    scene, numbers = check_agreement(f"segmentation?view={view}&n_regions=2", **files)
    regions = tifffile.imread(io.BytesIO(scene.downloads().files[0].content()))
    assert numbers["mean dice"] == pytest.approx(
        f1_score(truth.flat, regions.flat, average="macro")
    )
    assert numbers["region volumes [region 1]"] == regions.sum()
    command("segment", "small.tif", "--regions=2", f"--out={tmp_path}")
    np.testing.assert_array_equal(tifffile.imread(*tmp_path.glob("*.tif")), regions)


def test_the_command_saves_the_pages_map(tmp_path):
    files = {"data": cv.File("volume.tif", part=PART), "true_map": cv.File("truth.tif")}
    scene = cv.open_scene("segmentation?view=errors&n_regions=2", **files)
    regions = check_saved_map(scene, scene.measures(), true_map(PART))
    command("segment", "volume.tif", f"--part={PART}", "--regions=2", f"--out={tmp_path}")
    (path,) = tmp_path.glob("*.png")
    np.testing.assert_array_equal(Image.open(path), regions)
