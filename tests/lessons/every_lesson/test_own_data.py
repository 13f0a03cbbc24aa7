"""Own data through the engine: its settings, slices, notes, bundles and scripts."""

import io
import zipfile
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image

import chanviz as cv
from chanviz.engine.data.datasets import MissingUploadError
from chanviz.engine.data.references import Reference
from chanviz.engine.links import to_json
from chanviz.engine.live import LiveLesson
from chanviz.engine.saving.bundle import bundle, members_of
from chanviz.engine.saving.script import python_script
from chanviz.files import read_image
from chanviz.lessons.onward import onward_from

TABLE_LINKS = [
    "simplex",
    "channels?view=density",
    "compare",
    "copula",
    "boundaries",
    "mixtures",
    "mixtures?view=line",
]
IMAGE_LINKS = [
    "retrieval",
    "random-fields?view=texture",
    "segmentation?n_regions=2",
    "smoothing",
    "mixtures?view=line",
]


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(n_rows=60):
    rng, kinds = np.random.default_rng(1), np.arange(n_rows) % 2
    columns = {name: rng.gamma(5 + 4 * kinds).round(3) for name in ("sand", "silt", "clay")}
    private = [f"private {row}" for row in range(n_rows)]
    return pd.DataFrame({**columns, "site": np.array(["NA", "EU"])[kinds]}).assign(
        private_income=rng.normal(size=n_rows), private_name=private
    )


def volume():
    """A bright square that moves from slice to slice, and where it is."""
    truth = np.zeros((7, 140, 150), np.uint8)
    for index, each in enumerate(truth):
        each[20:70, 12 * index : 12 * index + 50] = 1
    noise = np.random.default_rng(2).normal(0, 5, truth.shape)
    return (100 + 200.0 * truth + noise).astype(np.uint16), truth


def save(name, array):
    if name.endswith(".tif"):
        tifffile.imwrite(name, array, photometric="minisblack")
    else:
        nibabel.save(nibabel.Nifti1Image(array.T, np.eye(4)), name)
    return cv.File(name)


def run(script):
    variables = {}
    exec(script, variables)
    return variables["scene"]


def assert_same(scene, other):
    assert to_json(scene.numbers()) == to_json(other.numbers())


def bundled(scene, name="week 3.zip"):
    Path(name).write_bytes(bundle(scene))
    return cv.open_scene(name)


def contents(name):
    with zipfile.ZipFile(name) as archive:
        return {member: archive.read(member) for member in archive.namelist()}


@pytest.mark.parametrize(
    "reference",
    [
        Reference("upload-0123456789abcdef"),
        Reference("upload-0123456789abcdef", 12, header=0),
        Reference("upload-0123456789abcdef", separator="semicolon", header=3, decimal="comma"),
    ],
)
def test_a_reference_survives_its_text(reference):
    assert Reference.parsed(str(reference)) == reference


def test_the_way_a_table_is_read_travels_in_the_link_the_bundle_and_the_script():
    Path("t.csv").write_text("a;b\n1,234;2,000\n3,500;1,250\n2,125;4,750\n")
    with pytest.raises(ValueError, match="decimal"):
        cv.open_scene("copula", data=cv.File("t.csv"))
    scene = cv.open_scene("copula", data=cv.File("t.csv", decimal=","))
    assert scene.data.content["a"].tolist() == [1.234, 3.5, 2.125]
    assert cv.open_scene(scene.link, data=cv.File("t.csv")).data.content["b"].max() == 4.75
    assert run(python_script(scene)).data.content["b"].max() == 4.75
    assert bundled(scene).data.content["b"].max() == 4.75


@pytest.mark.parametrize("link", TABLE_LINKS)
def test_a_bundle_has_only_the_columns_in_use_and_its_script_runs(link):
    with pd.ExcelWriter("Jane private.xlsx") as book:
        table(9).to_excel(book, sheet_name="private", index=False)
        table().to_excel(book, sheet_name="soil", index=False, startrow=2)
    scene = cv.open_scene(link, data=cv.File("Jane private.xlsx", part=2))
    reopened = bundled(scene)
    assert_same(reopened, scene)
    assert not any(b"private" in each for each in contents("week 3.zip").values())
    assert "private" not in str(reopened.data.content.to_dict())
    assert all(
        f"'{name}'" in members_of(scene)["data"].description for name in reopened.data.content
    )
    Path("Jane private.xlsx").unlink()
    assert_same(run(python_script(reopened)), scene)


@pytest.mark.parametrize("link", IMAGE_LINKS[:-1])
def test_a_bundle_has_only_the_page_in_use_and_its_script_runs(link):
    save("Jane private.tif", volume()[0])
    scene = cv.open_scene(link, data=cv.File("Jane private.tif", part=5))
    assert "Page 5 of 7 is used." in scene.notes
    assert_same(run(python_script(scene)), scene)
    reopened = bundled(scene)
    assert not any(b"private" in each for each in contents("week 3.zip").values())
    np.testing.assert_array_equal(reopened.data.content.pixels, volume()[0][4])
    assert_same(run(python_script(reopened)), scene)


def test_a_bundle_has_nothing_from_under_transparency():
    pixels = np.random.default_rng(0).integers(1, 255, (40, 50, 4), np.uint8)
    pixels[..., 3] = np.where(np.arange(50) < 20, 0, 255)
    Image.fromarray(pixels).save("a.png")
    bundled(cv.open_scene("segmentation", data=cv.File("a.png"), method="otsu"))
    stored = tifffile.imread(io.BytesIO(contents("week 3.zip")["data"]))
    assert not stored[:, :20].any()
    np.testing.assert_array_equal(stored[:, 20:, :3], pixels[:, 20:, :3])


@pytest.mark.parametrize("ending", [".tif", ".nii.gz"])
@pytest.mark.parametrize("part", [None, 2, 7])
def test_maps_follow_the_slice_into_numbers_bundles_and_scripts(ending, part):
    levels, truth = volume()
    inside = np.roll(truth, 30, axis=2) | truth
    save(f"Jane{ending}", levels)
    scene = cv.open_scene(
        "segmentation",
        data=cv.File(f"Jane{ending}", part=part),
        true_map=save(f"Jane-truth{ending}", truth),
        mask=save(f"Jane-mask{ending}", inside),
        n_regions=2,
        method="otsu",
    )
    shown = scene.view.subject.image.mask
    index = part - 1 if part else scene.view.cut.index
    np.testing.assert_array_equal(shown, read_image(f"Jane-mask{ending}", index).pixels > 0)
    assert scene.numbers()["mean_dice"] == 1
    script = python_script(scene)
    assert ("Jane" in script) == (ending == ".tif")
    assert_same(run(script), scene)
    assert_same(run(python_script(bundled(scene))), scene)


def test_a_mask_can_be_inverted():
    levels, truth = volume()
    files = {"data": save("a.tif", levels[0]), "mask": save("m.tif", truth[0].astype(bool))}
    scene = cv.open_scene("segmentation", **files, method="otsu", invert_mask=True)
    np.testing.assert_array_equal(scene.data.content.mask, truth[0] == 0)
    assert_same(bundled(scene), scene)


def test_unequal_numbers_of_slices_are_refused():
    levels, truth = volume()
    with pytest.raises(ValueError, match=r"slices|pages"):
        cv.open_scene("segmentation", data=save("a.tif", levels), mask=save("m.tif", truth[:5]))


@pytest.mark.parametrize("link", TABLE_LINKS)
def test_the_pasted_cells_in_use_are_in_their_script(link):
    cells = table().to_csv(sep="\t", index=False).encode()
    scene = cv.open_scene(link, data=cv.File(cells))
    assert "private" not in python_script(scene)
    assert_same(run(python_script(scene)), scene)
    with pytest.raises(MissingUploadError, match="paste the same cells"):
        cv.open_scene(scene.link)


@pytest.mark.parametrize("link", TABLE_LINKS)
def test_every_lesson_counts_what_the_reader_and_it_leave_out(link):
    rows = table().iloc[:, :4].astype(str)
    rows.loc[[3, 8, 9], ["sand", "silt", "clay"]] = ""
    text = "Soil survey\n" + rows.to_csv(index=False) + "Total,1,2,3\n"
    scene = cv.open_scene(link, data=cv.File(text.encode()))
    assert scene.data.notes
    assert set(scene.data.notes) <= set(scene.notes)
    assert any(note.startswith("3 rows") for note in scene.notes)


@pytest.mark.parametrize(
    "link",
    ["smoothing?view=signal", "random-fields", "channels", "mixtures?view=wavelets"],
)
def test_a_view_without_data_asks_for_no_file_and_hands_none_on(link):
    scene = cv.open_scene(link, data="upload-0123456789abcdef")
    assert_same(scene, cv.open_scene(link))
    assert members_of(scene) == {}
    assert "upload" not in python_script(scene)


@pytest.mark.parametrize(
    "cells",
    [
        "A\tB\n120\t20\n30\t110\n8\t40",
        "group,red,green,blue,private\nA,12,3,40,x\nB,5,22,9,y",
        "group,answer,count\nA,yes,12\nA,no,30\nB,yes,25\nB,no,4",
        "before,after\n" + "\n".join(f"{n % 7 + 0.5},{n % 5 + 2.5}" for n in range(30)),
    ],
)
def test_a_bundle_keeps_the_form_of_a_compared_table(cells):
    scene = cv.open_scene("compare", data=cv.File(cells.encode()))
    reopened = bundled(scene)
    assert_same(reopened, scene)
    assert "private" not in reopened.data.content


def test_an_images_levels_come_back_from_their_link_script_and_bundle():
    save("a.nii.gz", volume()[0])
    start = cv.open_scene("segmentation", data=cv.File("a.nii.gz", part=6), method="otsu")
    (step,) = onward_from(start)
    scene = cv.open_scene(
        step.lesson, **{**step.settings, "data": cv.File("a.nii.gz", 6, levels=True)}
    )
    assert scene.params.data == step.settings["data"]
    assert_same(cv.open_scene(scene.link, data=cv.File("a.nii.gz")), scene)
    assert_same(run(python_script(scene)), scene)
    assert_same(run(python_script(bundled(scene))), scene)


def test_a_map_that_names_its_images_slice_follows_it_too():
    levels, truth = volume()
    save("a.tif", levels), save("t.tif", truth)
    files = {"data": cv.File("a.tif", 2), "true_map": cv.File("t.tif", 2)}
    scene = cv.open_scene("segmentation", **files, n_regions=2, method="otsu")
    live = LiveLesson(scene.lesson, scene.uploads)
    live.show(scene.params)
    assert live.enter("slice", "7").scene.numbers()["mean_dice"] == 1
    elsewhere = scene.changed({"data": scene.params.data[:-1] + "7"})
    assert "True map: Its part 2 is used, as the link says." in elsewhere.notes
