import shutil
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
import pytest
import tifffile
from click.testing import CliRunner
from PIL import Image

from chanviz.cli import main
from tests.files.images.scans import (
    AFFINE,
    LABELS,
    NAME,
    OBLIQUE,
    VOXELS,
    dicom,
    series,
    values_at,
    world_points,
    zipped,
)

LEVELS = LABELS.astype(np.int16) * 100 + VOXELS.astype(np.int16) % 7
QUICK = "--regions 3 --method otsu --out maps"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    return CliRunner().invoke(main, ["segment", *line.split()], catch_exceptions=False)


def save(name, array, affine=OBLIQUE):
    nibabel.save(nibabel.Nifti1Image(array, affine), name)


def read(name):
    return np.asarray(nibabel.load(name).dataobj)


def test_a_scan_gets_one_model_a_nifti_map_and_volumes():
    labels = np.where(np.arange(5) == 0, 2, LABELS)  # One slice has only the brightest region.
    save("t1.nii.gz", (labels * 100 + VOXELS % 7).astype(np.int16))
    save("mask.nii", np.uint8(VOXELS % 4 > 0))
    assert run(f"t1.nii.gz {QUICK} --mask mask.nii --masks --statistics").exit_code == 0
    expected = np.where(VOXELS % 4 > 0, labels, 255)
    np.testing.assert_array_equal(read("maps/t1-regions.nii.gz"), expected)
    np.testing.assert_array_equal(read("maps/t1-region-1.nii.gz"), expected == 1)
    np.testing.assert_allclose(nibabel.load("maps/t1-regions.nii.gz").affine, OBLIQUE, atol=1e-5)
    sizes = np.bincount(expected.ravel())[:3] * 0.7 * 0.9 * 3
    np.testing.assert_allclose(pd.read_csv("maps/t1-statistics.csv")["volume_mm3"], sizes, 1e-6)
    assert "a PNG holds one slice" in run(f"t1.nii.gz {QUICK} --format png").stderr


@pytest.mark.parametrize(
    ("given", "stem"), [("ct", "ct"), ("ct.zip", "ct"), ("ct/3 ct/0 ct/4 ct/1 ct/2", "3")]
)
def test_a_series_as_a_folder_a_zip_or_files(given, stem):
    files = series(VOXELS[::-1], OBLIQUE, LEVELS)[:5]
    Path("ct").mkdir()
    for number, content in enumerate(files):
        Path(f"ct/{number}").write_bytes(content)
    Image.new("L", (4, 4)).save(f"ct/{NAME}.png")
    Path("ct.zip").write_bytes(zipped({f"{NAME}/{k}": each for k, each in enumerate(files)}))
    outcome = run(f"{given} {QUICK}")
    assert outcome.stdout.split() == [f"maps/{stem}-regions.nii.gz"]
    assert NAME not in outcome.output
    for values, points in map(world_points, files):
        np.testing.assert_array_equal(
            values_at(nibabel.load(outcome.stdout.strip()), points), values // 100
        )


def test_dicom_files_that_are_no_series_or_have_a_part_stay_apart():
    Path("films").mkdir()
    for name, frame in zip("ab", LEVELS.astype(np.uint16), strict=False):
        Path(f"films/{name}.dcm").write_bytes(dicom(frame))
    for name, content in zip("cd", series(values=LEVELS), strict=False):
        Path(f"{name}.dcm").write_bytes(content)
    written = run(f"films {QUICK}").stdout + run(f"c.dcm d.dcm {QUICK} --part 1").stdout
    assert written.split() == [f"maps/{name}-regions.png" for name in "abcd"]


def test_two_scans_as_bands_tell_apart_what_neither_does(rng):
    labels = np.kron(LABELS, np.ones((3, 3, 3), np.uint8))
    t1, t2 = (100 * each + rng.normal(50, 4, labels.shape) for each in (labels > 0, labels > 1))
    save("t1.nii", t1)
    turned = nibabel.Nifti1Image(t2, OBLIQUE).as_reoriented([[2, -1], [0, 1], [1, -1]])
    nibabel.save(turned, "t2.nii")
    outcome = run("t1.nii t2.nii --as-bands --regions 3 --out maps --statistics")
    assert outcome.exit_code == 0
    np.testing.assert_array_equal(read("maps/t1-regions.nii.gz"), labels)
    means = pd.read_csv("maps/t1-statistics.csv")["band2_mean"]
    np.testing.assert_allclose(means, [t2[labels == k].mean() for k in range(3)])
    save("moved.nii", t2, AFFINE)
    refusal = run(f"t1.nii moved.nii --as-bands {QUICK}").stderr
    assert "moved.nii cannot be one of its bands" in refusal


def test_a_picture_with_named_bands_gets_a_png_and_areas():
    bands = np.stack([LEVELS[0] + band for band in range(5)]).astype(np.uint16)
    names = {"Name": ["DAPI", "GFP", "=1+1", "Cy5", "Cy7"]}
    metadata = {"axes": "CYX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.25, "Channel": names}
    tifffile.imwrite("cells.tif", bands, ome=True, photometric="minisblack", metadata=metadata)
    run(f"cells.tif {QUICK} --statistics --bands 1,3")
    np.testing.assert_array_equal(Image.open("maps/cells-regions.png"), LABELS[0])
    table = pd.read_csv("maps/cells-statistics.csv")
    np.testing.assert_array_equal(table["area_um2"], np.bincount(LABELS[0].ravel()) / 8)
    assert [name for name in table if name.endswith("mean")] == ["DAPI_mean", "'=1+1_mean"]


def test_an_array_is_given_its_axes_and_spacing():
    np.save("a.npy", np.stack([LEVELS, LEVELS[::-1]]))
    run(f"a.npy {QUICK} --axes TXYZ --time 1 --spacing 2,0.5,0.25 --unit um --statistics")
    with tifffile.TiffFile("maps/a-time-1-regions.tif") as file:
        np.testing.assert_array_equal(file.asarray(), LABELS.T)
        assert (file.imagej_metadata["spacing"], file.pages[0].resolution) == (2, (4, 2))
    assert pd.read_csv("maps/a-time-1-statistics.csv")["volume_um3"].sum() == LABELS.size / 4
    for options, message in (
        ("--spacing 1,1", "between slices, rows and columns"),
        ("--spacing 1,0,nan", "numbers above 0"),
        ("--bands x", "numbers from 1"),
        ("--unit mm", "needs --spacing"),
        ("--part 1 --time 1", "does not go with"),
    ):
        assert message in run(f"a.npy {QUICK} {options}").stderr


def test_a_folder_stands_for_its_images_without_its_results():
    Path("in").mkdir()
    Image.fromarray(LEVELS[0].astype(np.uint8)).save("in/a.png")
    shutil.copy("in/a.png", "in/._a.png")
    Image.new("L", (5, 7), 255).save("in/mask.png")
    Path("in/readme.txt").write_text("words")
    for _ in range(2):
        outcome = run("in --regions 3 --method otsu --out in --mask in/mask.png")
        assert (outcome.exit_code, outcome.stdout.split()) == (0, ["in/a-regions.png"])


def test_a_new_volume_map_takes_the_old_ones_masks_with_it():
    save("t1.nii", LEVELS)
    run(f"t1.nii {QUICK} --masks --names a,b,c")
    run(f"t1.nii {QUICK} --regions 2")
    assert [path.name for path in Path("maps").iterdir()] == ["t1-regions.nii.gz"]
