import shutil

import nibabel
import numpy as np
import pandas as pd
import pytest
import tifffile
from click.testing import CliRunner
from PIL import Image

import chanviz as cv
from chanviz.cli import main
from chanviz.cli.segment import segment
from chanviz.files import read_image
from chanviz.maths.segmentation.methods import MOST_REGIONS
from chanviz.paths import ASSETS


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ASSETS / "images" / "brain.png", "brain.png")


def run(line):
    return CliRunner().invoke(main, ["segment", *line.split()])


def read(path):
    return np.asarray(Image.open(path))


def test_the_files_hold_the_librarys_map():
    pixels = read("brain.png")
    inside = read(ASSETS / "images" / "brain.truth.png") != 255
    Image.fromarray(inside).save("mask.png")
    outcome = run("brain.png --regions 3 --out a/b --mask mask.png --masks --statistics")
    assert (outcome.exit_code, len(outcome.stdout.split())) == (0, 5)
    expected = cv.segment(pixels, 3, inside).region_map
    assert Image.open("a/b/brain-regions.png").mode == "P"
    np.testing.assert_array_equal(read("a/b/brain-regions.png"), expected)
    table = pd.read_csv("a/b/brain-statistics.csv")
    for k in range(3):
        np.testing.assert_array_equal(read(f"a/b/brain-region-{k}.png"), 255 * (expected == k))
        assert table["mean"][k] == pytest.approx(pixels[expected == k].mean())


def test_bad_files_are_named_and_the_rest_are_done(tmp_path):
    (tmp_path / "words.png").write_text("words")
    Image.new("L", (9, 9)).save("flat.png")
    (tmp_path / "void").mkdir()
    outcome = run(
        "words.png absent.png flat.png void brain.png --regions 2 --out maps --method otsu"
    )
    assert outcome.exit_code == 1
    for part in (
        "words.png: the file is not",
        "absent.png: No such",
        "constant",
        "found no DICOM file",
        "4 of 5 images failed",
    ):
        assert part in outcome.stderr
    assert [path.name for path in (tmp_path / "maps").iterdir()] == ["brain-regions.png"]


def test_no_input_and_no_other_result_is_overwritten(tmp_path):
    (tmp_path / "other").mkdir()
    Image.fromarray(read("brain.png")[:150]).save("other/brain.tif")
    shutil.copy("brain.png", "brain-regions.png")
    (tmp_path / "brain-2-regions.png").hardlink_to("brain.png")
    outcome = run("brain.png other/brain.tif brain-regions.png --regions 2 --out . --method otsu")
    written = outcome.stdout.split()
    assert written == ["brain-3-regions.png", "brain-4-regions.png", "brain-regions-regions.png"]
    assert [len(read(path)) for path in written] == [233, 150, 233]
    for path in ("brain.png", "brain-regions.png"):
        assert (tmp_path / path).read_bytes() == (ASSETS / "images" / "brain.png").read_bytes()


@pytest.mark.parametrize(
    ("mask", "message"),
    [(np.ones((5, 7), bool), "197 × 233 pixels; got 7 × 5"), (np.zeros((233, 197), bool), "none")],
)
def test_an_unsuitable_mask_is_explained(mask, message):
    Image.fromarray(mask).save("mask.png")
    outcome = run("brain.png --regions 2 --out maps --mask mask.png")
    assert outcome.exit_code == 1
    assert message in outcome.stderr


def test_the_most_regions_have_distinct_colours_and_the_background_can_go():
    assert next(p for p in segment.params if p.name == "regions").type.max == MOST_REGIONS
    run(f"brain.png --regions {MOST_REGIONS} --out . --method otsu --ignore-background")
    picture = Image.open("brain-regions.png")
    assert picture.getpixel((0, 0)) == 255
    assert len(picture.convert("RGBA").getcolors()) == MOST_REGIONS + 1


def test_a_stack_is_taken_whole_unless_a_part_is_asked_for():
    page = Image.open("brain.png")
    page.save("stack.tif", save_all=True, append_images=[page, page])
    line = "stack.tif --regions 2 --out maps --method otsu"
    assert run(line).stderr == "stack.tif: 3 slices of 197 × 233, 1 band\n"
    assert run(f"{line} --part 2").stderr == ""
    whole = tifffile.imread("maps/stack-regions.tif")
    np.testing.assert_array_equal(whole, [read("maps/stack-slice-2-regions.png")] * 3)


def test_a_new_map_takes_the_old_maps_other_files_with_it(tmp_path):
    def written():
        return {path.name.removeprefix("brain-") for path in (tmp_path / "out").iterdir()}

    run("brain.png --out out --method otsu --regions 4 --masks")
    run("brain.png --out out --method otsu --regions 4 --statistics")
    assert len(written()) == 6
    outcome = run(
        "brain.png --out out --method otsu --regions 2 --masks --mask out/brain-region-3.png"
    )
    assert written() == {"regions.png", "region-0.png", "region-1.png", "region-3.png"}
    assert "brain-statistics.csv: removed" in outcome.stderr


def save_volume(name, array):
    if name.endswith(".tif"):
        tifffile.imwrite(name, array, photometric="minisblack")
    else:
        nibabel.save(nibabel.Nifti1Image(array.T, np.eye(4)), name)


@pytest.mark.parametrize("ending", ["tif", "nii.gz"])
def test_each_slice_has_its_own_files_and_its_own_mask(ending, rng):
    inside = np.zeros((7, 30, 40), np.uint8)
    for index, each in enumerate(inside):
        each[:10, : 5 + 4 * index] = 1
    save_volume(f"vol.{ending}", rng.integers(0, 100, inside.shape, np.uint8) + 100 * inside)
    save_volume(f"mask.{ending}", inside)
    line = f"vol.{ending} --regions 2 --out maps --method otsu --mask mask.{ending}"
    assert "the mask leaves out 1,110 of 1,200 pixels" in run(f"{line} --part 2").stderr
    assert "the mask leaves out 250 of" in run(f"{line} --part 6 --invert-mask").stderr
    for part, is_bright in ((2, True), (6, False)):
        pixels = read_image(f"vol.{ending}", part - 1).pixels
        is_labelled = read(f"maps/vol-slice-{part}-regions.png") != 255
        np.testing.assert_array_equal(is_labelled, (pixels >= 100) == is_bright)


def test_a_slices_name_is_not_taken_from_another_image(rng):
    save_volume("a.tif", rng.integers(0, 255, (3, 9, 9), np.uint8))
    shutil.copy("brain.png", "a-slice-1.png")
    written = run("a.tif a-slice-1.png --regions 2 --out . --method otsu --part 1").stdout.split()
    assert [len(read(path)) for path in written] == [9, 233]


def test_the_gain_can_be_switched(rng):
    stripes = np.indices((64, 96))[0] // 8 % 2
    lit = (100 + 50 * stripes) * np.linspace(0.6, 1.4, 96) + rng.normal(0, 3, stripes.shape)
    Image.fromarray(lit.astype(np.uint8)).save("lit.png")
    for gain in ("auto", "on", "off"):
        run(f"lit.png --regions 2 --out {gain} --method gain --gain {gain}")
        assert ((read(f"{gain}/lit-regions.png") == stripes).mean() > 0.98) == (gain != "off")
    assert "needs --method" in run("lit.png --regions 2 --out a --method otsu --gain on").stderr


def test_the_readers_notes_are_printed():
    np.save("holed.npy", [[0, 1, np.nan], [0, 1, 1]])
    outcome = run("holed.npy --regions 2 --out maps --method otsu")
    assert outcome.stderr == "holed.npy: 1 NaN or infinite pixel is left out.\n"
