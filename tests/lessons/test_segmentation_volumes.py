"""The segmentation lesson on volumes and on images of several bands."""

import gzip
import io
import json
import zipfile

import nibabel
import numpy as np
import pandas as pd
import pytest
import tifffile
from scipy.stats import multivariate_normal

import chanviz as cv
from chanviz.engine.data import volumes
from chanviz.engine.data.several_files import joined_upload
from chanviz.engine.live import LiveLesson
from chanviz.engine.saving.bundle import bundle
from chanviz.engine.saving.scene_file import read_scene, scene_json
from chanviz.engine.saving.script import python_script
from chanviz.figures.theme import LIGHT
from chanviz.lessons import LESSONS
from chanviz.lessons.segmentation.views import VIEWS
from chanviz.maths.segmentation.methods import Method
from tests.files.images.scans import AFFINE, VOXELS, series

SHAPE, STEPS = (30, 26, 14), (1.0, 1.5, 3.0)
RADII = np.linalg.norm((np.indices(SHAPE).T - (13, 14, 6)) * STEPS, axis=-1).T
TRUTH = np.digitize(-RADII, [-14, -8]).astype(np.uint8)
PLACE = np.diag([-1.0, 1.5, 3, 1])
METHODS = Method.__args__


def nifti(values):
    image = nibabel.Nifti1Image(values, PLACE)
    image.header["descrip"] = b"Jane Roe"
    image.header.set_xyzt_units("mm")
    return image.to_bytes()


def noisy(means, seed=0):
    return np.random.default_rng(seed).normal(np.array(means)[TRUTH], 14).astype(np.float32)


HEAD = nifti(noisy([60, 110, 160]))
FILES = {"data": HEAD, "true_map": nifti(TRUTH), "mask": nifti((RADII < 17).astype(np.uint8))}


def ome(n_slices):
    means = np.array([[60, 200, 90, 50], [160, 60, 90, 80], [170, 190, 90, 150]])
    levels = np.random.default_rng(0).normal(means[TRUTH.T[6 : 6 + n_slices]], 12)
    sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 2}
    metadata = {"axes": "ZCYX", "Channel": {"Name": ["Roe <b>", "GFP", "RFP", "Cy5"]}, **sizes}
    file = io.BytesIO()
    tifffile.imwrite(file, np.moveaxis(levels, 3, 1).astype("u2"), ome=True, metadata=metadata)
    return file.getvalue()


def viewer_of(scene):
    live = LiveLesson(scene.lesson, scene.uploads)
    live.show(scene.params)
    return live


def saved(scene, label):
    return next(each for each in scene.downloads().files if each.label == label).content()


def saved_nifti(scene):
    return nibabel.Nifti1Image.from_bytes(gzip.decompress(saved(scene, "Map as NIfTI")))


def test_the_saved_map_lies_over_the_scan_and_has_the_pages_numbers():
    scene = cv.open_scene("segmentation", **FILES)
    image, numbers = saved_nifti(scene), scene.numbers()
    regions = np.asarray(image.dataobj)
    np.testing.assert_array_equal(image.affine, PLACE)
    np.testing.assert_array_equal(regions != 255, RADII < 17)
    assert (regions == TRUTH)[RADII < 17].mean() > 0.97
    expected = np.bincount(regions.ravel())[:3] * 4.5
    np.testing.assert_allclose(numbers["region_volumes"], expected)
    table = pd.read_csv(io.BytesIO(saved(scene, "Statistics")))
    np.testing.assert_allclose(table["volume_mm3"], expected)
    assert numbers["volume_unit"] == "mm³"
    assert f"{expected[1]:,.0f} mm³" in str(scene.figures()["map"]["data"])


@pytest.mark.parametrize(
    ("plane", "cut", "aspect"),
    [
        ("axial", lambda a, k: a[::-1, ::-1, k].T, 1.5),
        ("coronal", lambda a, k: a[::-1, k, ::-1].T, 3),
        ("sagittal", lambda a, k: a[-1 - k, :, ::-1].T, 2),
    ],
)
def test_each_plane_shows_the_saved_map_in_true_proportions(plane, cut, aspect):
    scene = cv.open_scene("segmentation", **FILES, plane=plane, slice=9)
    view = scene.view
    np.testing.assert_array_equal(view.result.region_map, cut(saved_nifti(scene).get_fdata(), 8))
    assert view.subject.lattice.aspect == aspect


def test_the_slider_fits_nothing_and_another_plane_keeps_the_probes_voxel():
    live = viewer_of(cv.open_scene("segmentation", data=HEAD, view="probe"))
    before = live.shown.scene
    moved = live.gesture("slice", [3], is_final=False).scene
    assert moved.view.result.of is before.view.result.of
    for plane in ("coronal", "sagittal", "axial"):
        probe = live.enter("plane", plane).scene.view.probe
        np.testing.assert_array_equal(probe.level, before.view.probe.level)


@pytest.mark.parametrize("content", [HEAD, ome(3), ome(1)], ids=["scan", "bands", "picture"])
def test_every_view_and_method_draws_and_follows_a_drag(content):
    live = viewer_of(cv.open_scene("segmentation", data=content, names=["a", "b", "c"]))
    for view, method in [*zip(VIEWS, METHODS * 2, strict=False), ("bands", "potts")]:
        shown = live.change({"view": view, "method": method, "gain": "on"})
        assert any(note.startswith(("Volumes in", "Areas in")) for note in shown.scene.notes)
        for slider in shown.stage.sliders:
            draft = live.gesture(slider.name, [slider.low], is_final=False)
            assert draft.screen(LIGHT).figures and draft.formulas()


def test_a_slice_outside_the_mask_is_shown_empty():
    for view in VIEWS:
        scene = cv.open_scene("segmentation", **FILES, plane="sagittal", slice=1, view=view)
        scene = scene.changed({"plane": "axial", "slice": 14})
        assert (scene.view.result.region_map == 255).all()
        assert scene.figures() and scene.formulas()


def test_strokes_on_several_slices_and_planes_teach_one_model():
    live = viewer_of(cv.open_scene("segmentation", data=HEAD, view="paint", brush=4))
    for plane, number, region in ("axial", 1, 2), ("axial", 7, 0), ("coronal", 8, 1):
        view = live.change({"plane": plane, "slice": number, "region": region}).scene.view
        true = view.cut.of(cv.read_label_map(nifti(TRUTH), like=view.cut.volume))
        pixel = np.median(np.argwhere(true == 2 - region), axis=0).astype(int)
        pixel = pixel if true[*pixel] == 2 - region else (1, 1)
        dab = view.subject.lattice.centre_of(pixel).tolist()
        assert live.gesture("brush", dab, is_final=False).screen(LIGHT).figures
        scene = live.gesture("brush", dab, is_final=True).scene
    volume, strokes = cv.read_volume(HEAD), scene.view.result.of.strokes
    assert [len(np.unique(np.nonzero(strokes == k)[0])) for k in (0, 2)] == [1, 1]
    expected = cv.segment(volume.pixels, 3, band_axis=None, spacing=volume.spacing, strokes=strokes)
    assert expected.model.method == "texture"
    np.testing.assert_array_equal(scene.view.result.of.region_map, expected.region_map)
    assert ((2 - saved_nifti(scene).get_fdata()) == TRUTH).mean() > 0.8
    moved = live.gesture("slice", [12], is_final=False)
    assert moved.scene.view.probe.posterior.sum() == pytest.approx(1)


def test_links_and_files_that_named_one_slice_keep_it():
    assert cv.open_scene("segmentation", data=cv.File(HEAD, part=3)).numbers()["shape"] == (26, 30)
    contents = json.loads(scene_json(cv.open_scene("segmentation", data=HEAD)))
    del contents["parameters"]["stack"]
    old = read_scene(json.dumps(contents | {"version": 1}).encode(), LESSONS)
    assert not old.params.takes_whole


def test_the_menu_leads_to_single_pages_and_back():
    live = viewer_of(cv.open_scene("segmentation", data=HEAD))
    live.enter("stack", "page")
    assert live.enter("slice", "5").scene.numbers()["area_unit"] == "mm²"
    assert live.enter("stack", "whole").scene.numbers()["shape"] == (14, 26, 30)


def test_past_the_limit_one_slice_is_taken_without_reading_the_others(monkeypatch):
    monkeypatch.setattr(volumes, "MOST_VOXELS", 10_000)
    monkeypatch.setattr(volumes.files, "read_volume", pytest.fail)
    scene = cv.open_scene("segmentation", data=HEAD)
    assert scene.numbers()["shape"] == (26, 30)
    assert "it has 10,920 voxels" in " ".join(scene.notes)


@pytest.mark.parametrize("files", [FILES, {"data": ome(3)}, {"data": ome(1)}], ids=range(3))
def test_a_bundle_has_the_voxels_and_their_places_but_no_text(files, tmp_path):
    scene = cv.open_scene("segmentation", **files, plane="coronal", slice=8)
    (tmp_path / "b.zip").write_bytes(content := bundle(scene))
    outer = cv.unpack_zip(content)
    members = [*outer.values(), *cv.unpack_zip(outer["data"]).values()]
    assert not any(text in each for each in members for text in (b"Roe", b"Roe".hex().encode()))
    again = cv.open_scene(tmp_path / "b.zip")
    assert again.measures() == scene.measures()
    assert again.downloads().files[0].content() == scene.downloads().files[0].content()
    assert cv.open_scene("random-fields?view=learn", data=cv.File(tmp_path / "b.zip")).numbers()


def test_a_damaged_volume_is_refused_in_plain_words():
    members = cv.unpack_zip(cv.unpack_zip(bundle(cv.open_scene("segmentation", data=HEAD)))["data"])
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in (members | {"mask.npy": members["voxels.npy"]}).items():
            archive.writestr(name, content)
    with pytest.raises(ValueError, match="damaged"):
        cv.open_scene("segmentation", data=file.getvalue())


@pytest.mark.parametrize("kind", ["series", "bands"])
def test_several_files_are_one_upload_that_a_script_finds_again(kind, tmp_path, monkeypatch):
    contents = series() if kind == "series" else [HEAD, nifti(noisy([150, 60, 100], 1))]
    named = [(f"Roe-{number}", content) for number, content in enumerate(contents)]
    upload = joined_upload(named)
    assert joined_upload(named[::-1]).name == upload.name
    live = LiveLesson(LESSONS["segmentation"], {upload.name: upload})
    live.use_data(upload.name)
    volume = live.shown.scene.data.volume
    if kind == "series":
        assert volume.mask.size == VOXELS.size
        assert np.prod(volume.spacing) == pytest.approx(abs(np.linalg.det(AFFINE)), rel=1e-2)
    else:
        assert volume.voxels.shape == (14, 26, 30, 2)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cv, "save_picture", lambda *_, **__: None)
    for name, content in named:
        (tmp_path / name).write_bytes(content)
    for _ in range(2):
        exec(script := python_script(live.shown.scene), found := {})
        assert "Roe" not in script
        assert found["scene"].measures() == pytest.approx(live.shown.scene.measures(), nan_ok=True)
        live.enter("stack", "page")
        live.enter("slice", "2")


def test_an_array_of_slices_is_one_volume():
    numbers = cv.open_scene("segmentation", data=TRUTH * 50).numbers()
    assert numbers["region_volumes"].tolist() == np.bincount(TRUTH.ravel()).tolist()
    assert numbers["volume_unit"] == "voxels"


def test_the_plane_has_the_joint_histogram_and_the_cut_of_bayes_rule():
    content, settings = ome(1), {"method": "mixture", "band_x": 4, "band_y": 2}
    scene = cv.open_scene("segmentation?view=bands", data=content, **settings)
    plane, pixels = scene.view.plane, tifffile.imread(io.BytesIO(content)).reshape(4, 26, 30)
    counts = np.histogram2d(pixels[1].ravel(), pixels[3].ravel(), plane.edges[::-1])[0]
    np.testing.assert_array_equal(plane.counts.sum(axis=0), counts)
    assert counts.sum() >= 0.99 * 26 * 30

    mixture, side = scene.view.result.model.mixture, len(plane.decided)
    levels = np.tile(pixels[:, *scene.view.site].astype(float), (side, side, 1))
    across, up = (np.linspace(each[0], each[-1], 2 * side + 1)[1::2] for each in plane.edges)
    levels[..., 3], levels[..., 1] = across, up[:, None]
    scores = [
        np.log(weight) + multivariate_normal(part.mean, part.cov).logpdf(levels)
        for weight, part in zip(mixture.weights, mixture.components, strict=True)
    ]
    assert (plane.decided == np.argmax(scores, axis=0)).mean() > 0.999
    assert "4 bands, with the others at the probe’s levels" in " ".join(scene.notes)
    assert scene.numbers()["region_areas"].sum() == pytest.approx(26 * 30 * 0.25)


def test_a_bands_name_stays_text():
    figures = cv.open_scene("segmentation?view=bands&band=1", data=ome(2)).figures()
    assert "Roe" in str(figures) and "Roe <b>" not in str(figures)
