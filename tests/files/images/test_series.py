"""DICOM series: pydicom says where each pixel lies, and nibabel what the map holds there."""

import gzip
import pickle
import traceback
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import pytest
from pydicom import Dataset

from chanviz.files import (
    read_image,
    read_label_map,
    read_mask,
    read_volume,
    region_map_nifti,
    region_map_tiff,
    source,
)
from chanviz.files.images import pixels
from chanviz.files.images.dicom import frames as dicom_frames
from tests.files.images.scans import (
    AFFINE,
    LABELS,
    NAME,
    OBLIQUE,
    TILTED,
    VOXELS,
    dicom,
    placed,
    series,
    values_at,
    world_points,
    zipped,
)

EXAMPLES = Path(pydicom.__file__).parent / "data" / "test_files" / "dicomdirtests"


def written(volume):
    content = region_map_nifti(LABELS.flat[volume.pixels], volume)
    return nibabel.Nifti1Image.from_bytes(gzip.decompress(content))


def assert_overlays(files, volume):
    for values, points in map(world_points, files):
        np.testing.assert_array_equal(values_at(written(volume), points), LABELS.flat[values])


@pytest.mark.parametrize("affine", [AFFINE, OBLIQUE], ids=["straight", "oblique"])
@pytest.mark.parametrize(
    "frames", [VOXELS.T, VOXELS.T[:, ::-1], VOXELS[::-1, :, ::-1], VOXELS.swapaxes(0, 1)]
)
def test_the_map_overlays_a_series_given_in_any_order(frames, affine, rng):
    files = series(frames, affine)
    volume = read_volume([files[k] for k in rng.permutation(len(files))])
    assert (volume.unit, volume.notes) == ("mm", ())
    assert np.prod(volume.spacing) == pytest.approx(0.7 * 0.9 * 3, rel=1e-3)
    assert_overlays(files, volume)
    np.testing.assert_allclose(
        written(volume).get_qform(coded=True)[0], written(volume).affine, atol=1e-3
    )
    for truth in (nibabel.Nifti1Image(LABELS, affine).to_bytes(), series(VOXELS.T, affine, LABELS)):
        np.testing.assert_array_equal(
            read_label_map(truth, like=volume), LABELS.flat[volume.pixels]
        )


def test_a_tilted_gantry_is_named_and_allowed_for():
    files = series(affine=TILTED)
    volume = read_volume(files)
    assert "tilted by 15°" in volume.notes[0]
    assert volume.spacing == pytest.approx((3, 0.9, 0.7))
    assert_overlays(files, volume)
    assert written(volume).header["qform_code"] == 0


def test_a_missing_slice_keeps_its_place():
    files = series()
    del files[1]
    volume = read_volume(files)
    assert volume.notes == ("1 missing slice is left out.",)
    assert volume.mask.all(axis=(1, 2)).tolist() == [True, False, True, True, True]
    assert_overlays(files, volume)
    labels = LABELS.flat[volume.pixels]
    for content in (region_map_nifti(labels, volume), region_map_tiff(labels, volume)):
        np.testing.assert_array_equal(read_label_map(content, like=volume), labels)
        np.testing.assert_array_equal(read_label_map(content, like=read_image(files, 1)), labels[2])


def test_uneven_slices_get_no_size_and_no_nifti_map():
    files = [
        dicom(frame, ImagePositionPatient=[0, 0, z], PixelSpacing=[1, 1])
        for frame, z in zip(VOXELS.T, (0, 2, 4, 9, 14), strict=True)
    ]
    volume = read_volume(files)
    np.testing.assert_array_equal(volume.pixels, VOXELS.T)
    assert (volume.unit, volume.is_even) == ("", False)
    assert "2 to 5 mm apart" in volume.notes[0]
    with pytest.raises(ValueError, match="save the map as TIFF"):
        region_map_nifti(volume.mask, volume)


@pytest.mark.parametrize("form", ["zip", "folder"])
def test_a_series_as_people_hand_it_over(form, tmp_path):
    slices = series(SeriesNumber=4)
    files = {
        f"{NAME}/IM{number}": each for number, each in zip((10, 2, 33, 1, 4), slices, strict=True)
    }
    files |= {
        f"{NAME}/IM2 copy": slices[1],
        f"{NAME}/scout": series(VOXELS[:1], SeriesNumber=1, SeriesInstanceUID="1.2.4")[0],
        f"{NAME}/broken": slices[0][:140],
        "DICOMDIR": (EXAMPLES / "DICOMDIR").read_bytes(),
        "readme.txt": NAME.encode(),
        "empty": b"",
        ".DS_Store": b"\0\0\0\1",
        f"__MACOSX/{NAME}/._IM1": b"\0\5\x16\7",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    given = zipped(files) if form == "zip" else tmp_path
    volume = read_volume(given)
    np.testing.assert_array_equal(volume.pixels, VOXELS.T)
    assert volume.notes == (
        "5 stray, damaged or repeated files are left out.",
        "The files hold 2 series (1: 1 CT image of 5 × 7; 2: 5 CT images of 6 × 7). "
        "Series 2 is read.",
    )
    np.testing.assert_array_equal(read_volume(given, series=0).pixels, VOXELS[0])
    middle = read_image(given)
    assert (middle.page, middle.n_pages, middle.pixel_size) == (2, 5, (0.9, 0.7))
    np.testing.assert_array_equal(middle.pixels, VOXELS.T[2])

    with pytest.raises(ValueError, match="no such series") as caught:
        read_volume(given, series=2)
    kept = pickle.dumps(volume) + gzip.decompress(region_map_nifti(volume.mask, volume))
    assert NAME.encode() not in kept + region_map_tiff(volume.mask, volume)
    assert NAME not in "".join(traceback.format_exception(caught.value))


def test_pydicoms_own_series():
    paths = sorted((EXAMPLES / "98892001" / "CT5N").iterdir())
    scans = sorted(map(pydicom.dcmread, paths), key=lambda scan: scan.ImagePositionPatient[2])
    expected = [pydicom.pixels.apply_modality_lut(scan.pixel_array, scan) for scan in scans]
    volume = read_volume(EXAMPLES / "98892001")
    np.testing.assert_array_equal(volume.pixels, expected)
    assert volume.spacing == pytest.approx((2.5, *scans[0].PixelSpacing))


def test_echoes_are_bands_and_other_repeats_are_times():
    def twice(name):
        return [*series(values=VOXELS + 500, **{name: 90}), *series(**{name: 20})]

    echoes = read_volume(twice("EchoTime"))
    np.testing.assert_array_equal(echoes.voxels, np.stack([VOXELS.T, VOXELS.T + 500], axis=3))
    first = read_volume(twice("InstanceNumber"))
    np.testing.assert_array_equal(first.pixels, VOXELS.T)
    assert first.notes == ("The file holds 2 times. The first is read.",)
    np.testing.assert_array_equal(
        read_volume(twice("InstanceNumber"), time=1).pixels, VOXELS.T + 500
    )
    assert "from 1 to 2 images each" in read_volume(twice("InstanceNumber")[1:]).notes[0]


def test_the_frames_of_one_file_are_sorted_too_and_a_film_is_no_volume():
    def group(frame):
        place, groups = Dataset(), Dataset()
        place.update(placed(frame, OBLIQUE))
        for name in ("PlanePosition", "PlaneOrientation", "PixelMeasures"):
            setattr(groups, f"{name}Sequence", [place])
        return groups

    frames = VOXELS.T[[3, 0, 4, 1, 2]]
    volume = read_volume(dicom(frames, PerFrameFunctionalGroupsSequence=list(map(group, frames))))
    assert_overlays(series(affine=OBLIQUE), volume)
    film = read_volume(dicom(frames, FrameTime=40), time=2)
    assert (film.n_slices, film.n_times, film.unit) == (1, 5, "")
    np.testing.assert_array_equal(film.pixels, frames[2])


def test_each_slice_has_its_own_scaling_and_padding_is_added_up():
    files = series(VOXELS.T[:1], RescaleSlope=0.5) + series(VOXELS.T[1:], RescaleIntercept=-9)
    np.testing.assert_array_equal(
        read_volume(files).pixels, [VOXELS.T[0] / 2, *(VOXELS.T[1:] - 9.0)]
    )
    volume = read_volume(nibabel.Nifti1Image(np.where(LABELS, 1, np.nan), AFFINE).to_bytes())
    assert volume.notes[0] == f"{np.sum(LABELS == 0)} NaN or infinite pixels are left out."


def test_one_slice_finds_its_mask_in_a_volume():
    volume = read_volume(series(VOXELS[2:3]))
    mask = read_mask(nibabel.Nifti1Image(LABELS, AFFINE).to_bytes(), like=volume)
    np.testing.assert_array_equal(mask, LABELS[2:3] > 0)


def test_limits_are_met_before_the_slices_are_decoded(monkeypatch, tmp_path):
    decoded, decode = [], dicom_frames._frame
    monkeypatch.setattr(dicom_frames, "_frame", lambda *at: decoded.append(at) or decode(*at))
    monkeypatch.setattr(pixels, "MOST_MEGAPIXELS", 2e-4)
    with pytest.raises(ValueError, match="210 voxels in all its bands"):
        read_volume(series())
    assert len(decoded) == 1
    for number, content in enumerate(series()):
        (tmp_path / str(number)).write_bytes(content)
    monkeypatch.setattr(source, "MOST_UNPACKED_MEGABYTES", 0.001)
    for given in (tmp_path, series(), zipped(dict(zip("abcde", series(), strict=True)))):
        with pytest.raises(ValueError, match=r"limit of 0\.001 MB"):
            read_volume(given)
    monkeypatch.setattr(source, "MOST_FILES", 4)
    with pytest.raises(ValueError, match="limit of 4 files"):
        read_volume(tmp_path)
    assert len(decoded) == 1


def test_an_archive_without_dicom_says_so():
    with pytest.raises(ValueError, match="found no DICOM file"):
        read_volume(zipped({"a.txt": b"a", "b.txt": b"b"}))
