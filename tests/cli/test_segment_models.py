from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

from chanviz.cli import main
from chanviz.files import read_model

HALVES = np.repeat([[0, 1]], 40, axis=1).repeat(60, axis=0)


@pytest.fixture(autouse=True)
def _textures_of_one_mean(tmp_path, monkeypatch, rng):
    monkeypatch.chdir(tmp_path)
    Path("more").mkdir()
    for name, regions in (("first", HALVES), ("more/a", 1 - HALVES), ("more/b", HALVES.T)):
        Image.fromarray(rng.normal(120, 3 + 20 * regions).astype(np.uint8)).save(f"{name}.png")
    strokes = np.full(HALVES.shape, 255, np.uint8)
    strokes[5:55, 14:17], strokes[5:55, 64:67] = 0, 1
    Image.fromarray(strokes).save("strokes.png")
    Image.fromarray(strokes + np.uint8(1)).save("napari.png")  # 0 is unpainted


def run(line):
    return CliRunner().invoke(main, ["segment", *line.split()], catch_exceptions=False)


def read(path):
    return np.asarray(Image.open(path))


@pytest.mark.parametrize("strokes", ["strokes.png", "napari.png"])
def test_what_strokes_teach_is_saved_and_applied_to_a_folder(strokes):
    taught = run(
        f"first.png more --strokes {strokes} --save-model m.json --names calm,rough --out a"
    )
    assert (taught.exit_code, taught.stderr) == (0, "")
    assert run("more --model m.json --out b --statistics").exit_code == 0
    assert pd.read_csv("b/a-statistics.csv")["name"].tolist() == ["calm", "rough"]
    for name, truth in (("a", 1 - HALVES), ("b", HALVES.T)):
        found = read(f"b/{name}-regions.png")
        assert (found == truth).mean() > 0.9
        np.testing.assert_array_equal(found, read(f"a/{name}-regions.png"))
        expected = read_model("m.json").apply(read(f"more/{name}.png"))
        np.testing.assert_array_equal(found, expected.region_map)


def test_strokes_on_one_slice_teach_a_volume(rng):
    truth = np.dstack([HALVES] * 6)
    strokes = np.zeros(truth.shape, np.uint8)
    strokes[..., 3] = read("napari.png")
    for name, array in (("v.nii", rng.normal(50 * truth, 10)), ("s.nii", strokes)):
        nibabel.save(nibabel.Nifti1Image(array, np.diag([-1, 1, 2, 1])), name)
    assert run("v.nii --strokes s.nii --out .").exit_code == 0
    assert (nibabel.load("v-regions.nii.gz").get_fdata() == truth).mean() > 0.95


def test_images_that_the_model_does_not_suit_are_named():
    run("first.png --strokes strokes.png --save-model m.json --out a")
    Image.fromarray(read("first.png").astype(np.uint16) * 200).save("deep.png")
    np.save("stack.npy", [read("first.png")] * 2)
    outcome = run("deep.png stack.npy --model m.json --out a")
    assert "deep.png: its median level" in outcome.stderr
    assert "stack.npy: pixels must be a picture" in outcome.stderr
    assert "the model has 2 regions" in run("first.png --model m.json --regions 3 --out a").stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "give --regions, --strokes or --model"),
        ("--regions 2 --save-model m.json", "needs --strokes"),
        ("--strokes strokes.png --save-model first.png", "would replace an input"),
        ("--strokes strokes.png --method otsu", "do not go with"),
        ("--strokes strokes.png --regions 4", "must paint 4 regions; it has 2"),
        ("--strokes more/b.png", "more/b.png cannot be its strokes"),
        ("--model strokes.png", "strokes.png: "),
    ],
)
def test_mistakes_are_explained_and_write_nothing(options, message):
    outcome = run(f"first.png --out a {options}")
    assert outcome.exit_code
    assert message in outcome.stderr
    assert not Path("a").exists()
