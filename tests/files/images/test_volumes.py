import gzip
import io
import itertools

import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image

from chanviz.files import (
    image_file,
    join_bands,
    read_image,
    read_label_map,
    read_mask,
    read_volume,
    region_map_nifti,
    region_map_tiff,
)
from tests.files.images.scans import AFFINE, LABELS, NAME, OBLIQUE, VOXELS, dicom, series, values_at

ORIENTATIONS = [
    np.c_[axes, signs]
    for axes in itertools.permutations(range(3))
    for signs in itertools.product((1, -1), repeat=3)
]
STACK = np.arange(2 * 5 * 3 * 7 * 6, dtype=np.uint16).reshape(2, 5, 3, 7, 6)  # TZCYX


def nifti(array, affine=AFFINE, orientation=ORIENTATIONS[0], kind=nibabel.Nifti1Image):
    stored = nibabel.Nifti1Image(array, affine).as_reoriented(orientation)
    return kind(stored.dataobj, stored.affine)


def loaded(content, kind=nibabel.Nifti1Image):
    return kind.from_bytes(gzip.decompress(content))


def tiff(array, photometric="minisblack", **options):
    file = io.BytesIO()
    tifffile.imwrite(file, array, photometric=photometric, **options)
    return file.getvalue()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize("affine", [AFFINE, OBLIQUE], ids=["straight", "oblique"])
def test_a_map_is_stored_as_its_volume_is_and_finds_it_again(affine):
    for number, orientation in enumerate(ORIENTATIONS):
        kind = (nibabel.Nifti1Image, nibabel.Nifti2Image, nibabel.MGHImage)[number % 3]
        scan = nifti(VOXELS.astype(np.int16), affine, orientation, kind)
        volume = read_volume(gzip.compress(scan.to_bytes()))
        np.testing.assert_array_equal(volume.pixels[1], read_image(scan.to_bytes(), 1).pixels)
        points = nibabel.affines.apply_affine(volume.affine, np.argwhere(volume.mask))
        np.testing.assert_array_equal(values_at(scan, points), volume.pixels.ravel())

        labels = LABELS.flat[volume.pixels]
        saved = loaded(
            region_map_nifti(labels, volume), kind if number % 3 == 1 else nibabel.Nifti1Image
        )
        np.testing.assert_array_equal(saved.dataobj, LABELS.flat[scan.dataobj])
        np.testing.assert_allclose(saved.affine, scan.affine, atol=1e-5)
        truth = nifti(LABELS, affine, ORIENTATIONS[number * 7 % 48]).to_bytes()
        np.testing.assert_array_equal(read_label_map(truth, like=volume), labels)
        np.testing.assert_array_equal(read_mask(truth, like=volume), labels > 0)


def test_the_header_keeps_both_positions_and_no_text():
    scan = nifti(VOXELS)
    scan.set_qform(OBLIQUE, "scanner")
    scan.set_sform(AFFINE, "mni")
    scan.header.set_xyzt_units("micron")
    scan.header.set_slope_inter(0.5, 3)
    for name in ("descrip", "aux_file", "db_name", "intent_name"):
        scan.header[name] = NAME
    scan.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", NAME.encode()))
    volume = read_volume(scan.to_bytes())
    assert (volume.unit, volume.notes) == ("µm", ())
    np.testing.assert_array_equal(volume.pixels, VOXELS.T[:, ::-1] / 2 + 3)
    content = region_map_nifti(LABELS.T[:, ::-1], volume)
    assert NAME.encode() not in gzip.decompress(content)
    saved = loaded(content)
    np.testing.assert_array_equal(saved.get_fdata(), LABELS)
    np.testing.assert_array_equal(saved.get_qform(), scan.get_qform())
    assert (saved.header["sform_code"], saved.header.get_xyzt_units()[0]) == (4, "micron")


def test_the_volumes_of_a_nifti_series_are_bands():
    content = nifti(np.stack([VOXELS, VOXELS + 500, VOXELS + 900], axis=3)).to_bytes()
    volume, shown = read_volume(content), VOXELS.T[:, ::-1]
    assert (volume.bands, volume.is_colour) == (("band1", "band2", "band3"), False)
    np.testing.assert_array_equal(volume.voxels, shown[..., None] + [0, 500, 900])
    some = read_volume(content, bands=[2, 0])
    assert some.bands == ("band3", "band1")
    np.testing.assert_array_equal(some.voxels, shown[..., None] + [900, 0])
    np.testing.assert_array_equal(read_volume(content, time=1).pixels, shown + 500)
    assert loaded(region_map_nifti(volume.mask, volume)).shape == VOXELS.shape
    with pytest.raises(ValueError, match="300 bands, and the limit is 256"):
        read_volume(nifti(np.zeros((2, 2, 2, 300), np.uint8)).to_bytes())


@pytest.mark.parametrize("order", ["".join(each) for each in itertools.permutations("TZC")])
def test_ome_axes_in_any_order(order):
    array = STACK.transpose(*map("TZC".index, order), 3, 4)
    sizes = {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 2000}
    names = {"PhysicalSizeZUnit": "nm", "Channel": {"Name": ["DAPI", "GFP", "RFP"]}}
    content = tiff(array, ome=True, metadata={"axes": f"{order}YX", **sizes, **names})
    volume = read_volume(content, time=1)
    np.testing.assert_array_equal(volume.voxels, np.moveaxis(STACK[1], 1, 3), strict=True)
    assert (volume.bands, volume.unit, volume.n_times) == (("DAPI", "GFP", "RFP"), "µm", 2)
    assert volume.spacing == pytest.approx((2, 0.5, 0.25))


def test_each_image_of_an_ome_file_is_a_series():
    file = io.BytesIO()
    with tifffile.TiffWriter(file, ome=True) as writer:
        for each in STACK[:, :, 0]:
            writer.write(each, photometric="minisblack", metadata={"axes": "ZYX"})
    assert read_volume(file.getvalue()).notes == ("The file holds 2 series. Series 1 is read.",)
    np.testing.assert_array_equal(read_volume(file.getvalue(), series=1).pixels, STACK[1, :, 0])


@pytest.mark.parametrize("unit", ["um", "micron", "\\u00B5m"])
def test_an_imagej_hyperstack_and_its_map(unit):
    metadata = {"axes": "TZCYX", "spacing": 1.5, "unit": unit}
    volume = read_volume(tiff(STACK, imagej=True, resolution=(4, 2), metadata=metadata))
    np.testing.assert_array_equal(volume.voxels, np.moveaxis(STACK[0], 1, 3))
    assert (volume.spacing, volume.unit) == ((1.5, 0.5, 0.25), "µm")

    labels = LABELS.T
    content = region_map_tiff(labels, volume, ["red", "blue", "green"])
    with tifffile.TiffFile(io.BytesIO(content)) as file:
        np.testing.assert_array_equal(file.asarray(), labels)
        assert (file.series[0].axes, file.pages[0].resolution) == ("ZYX", (4, 2))
        assert (file.imagej_metadata["spacing"], file.imagej_metadata["unit"]) == (1.5, "um")
    np.testing.assert_array_equal(read_label_map(content, like=volume), labels)
    again = read_volume(region_map_nifti(labels, volume))
    np.testing.assert_array_equal(again.pixels, labels)
    assert (again.spacing, again.unit) == (volume.spacing, "µm")


def test_time_is_not_depth():
    gif, (first, *others) = io.BytesIO(), map(Image.fromarray, LABELS.T * 100)
    first.save(gif, "GIF", save_all=True, append_images=others)
    for content in (gif.getvalue(), tiff(LABELS.T * 100, imagej=True, metadata={"axes": "TYX"})):
        volume = read_volume(content, time=3)
        assert (volume.n_slices, volume.n_times) == (1, 5)
        np.testing.assert_array_equal(volume.pixels, LABELS.T[3] * 100)
        np.testing.assert_array_equal(read_label_map(tiff(LABELS.T), like=volume)[0], LABELS.T[3])
        with pytest.raises(ValueError, match="no such time"):
            read_volume(content, time=5)


@pytest.mark.parametrize("write", [npy, tiff])
def test_the_user_may_name_an_arrays_axes(write):
    picture = read_volume(write(VOXELS), axes="YXC")
    np.testing.assert_array_equal(picture.pixels, VOXELS)
    assert (picture.n_slices, picture.band_axis, picture.inside.shape) == (1, -1, (6, 7))
    np.testing.assert_array_equal(read_volume(write(VOXELS), axes="xyz").pixels, VOXELS.T)
    np.testing.assert_array_equal(read_volume(write(VOXELS)).pixels, VOXELS)
    for axes in ("YX", "YYX", "ZCX", "QYX"):
        with pytest.raises(ValueError, match="each axis of the 6 × 7 × 5 array"):
            read_volume(write(VOXELS), axes=axes)


def test_a_colour_stack_may_have_grey_slices():
    colours = np.moveaxis(STACK[0], 1, 3).copy()
    colours[0] = 7
    volume = read_volume(tiff(colours, "rgb"))
    assert volume.is_colour
    np.testing.assert_array_equal(volume.pixels, colours)
    np.testing.assert_array_equal(
        read_volume(tiff(colours, "rgb"), bands=[1]).pixels, colours[..., 1]
    )


@pytest.mark.parametrize(
    ("options", "size", "unit"),
    [
        ({"resolution": (20_000, 40_000), "resolutionunit": "centimeter"}, (0.25, 0.5), "µm"),
        ({"resolution": (300, 300), "resolutionunit": "inch"}, None, ""),
        ({"resolution": (2, 4), "imagej": True, "metadata": {"unit": "pixel"}}, None, ""),
        ({"resolution": (2, 4), "imagej": True, "metadata": {"unit": "nm"}}, (0.25, 0.5), "nm"),
    ],
)
def test_a_pictures_pixel_size_is_read_and_kept(options, size, unit):
    image = read_image(tiff(VOXELS[0], **options))
    for each in (image, read_image(image_file(image))):
        assert (each.pixel_size, each.unit) == (pytest.approx(size), unit)


def test_a_stack_without_a_depth_has_no_unit():
    metadata = {"axes": "ZYX", "PhysicalSizeX": 2, "PhysicalSizeY": 2}
    for content in (tiff(VOXELS, ome=True, metadata=metadata), dicom(VOXELS, PixelSpacing=[2, 2])):
        volume = read_volume(content)
        assert volume.unit == ""
        assert "no distance between slices" in volume.notes[0]


def test_scans_are_joined_as_bands_by_position():
    second = nifti(VOXELS + 500, OBLIQUE, ORIENTATIONS[29]).to_bytes()
    both = join_bands([read_volume(series(affine=OBLIQUE)), read_volume(second)])
    np.testing.assert_array_equal(both.voxels, VOXELS.T[..., None] + [0, 500])
    assert both.bands == ("band1", "band2")


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (nifti(LABELS, AFFINE + np.outer([0, 0, 1.5, 0], [0, 0, 0, 1])), "up to 1.5 mm apart"),
        (nifti(LABELS, OBLIQUE), "different places"),
        (nifti(LABELS[..., :4]), "6 × 7 × 5 voxels; got 6 × 7 × 4"),
    ],
)
def test_what_does_not_coincide_is_refused(other, message):
    volume = read_volume(nifti(VOXELS).to_bytes())
    with pytest.raises(ValueError, match=message):
        join_bands([volume, read_volume(other.to_bytes())])
    with pytest.raises(ValueError, match=message):
        read_mask(other.to_bytes(), like=volume)


def test_one_page_masks_every_slice_but_is_no_true_map():
    volume, page = read_volume(tiff(VOXELS)), tiff(LABELS[0])
    np.testing.assert_array_equal(read_mask(page, like=volume), [LABELS[0] > 0] * 6)
    with pytest.raises(ValueError, match="true map has 1 slice and the image has 6"):
        read_label_map(page, like=volume)


SIDES = {
    "left": (0, -1),
    "right": (0, 1),
    "back": (1, -1),
    "front": (1, 1),
    "feet": (2, -1),
    "head": (2, 1),
}


@pytest.mark.parametrize(
    ("content", "first", "right_hand"),
    [
        (nifti(VOXELS, AFFINE, ORIENTATIONS[21]).to_bytes(), "axial", "right"),
        (series(VOXELS.T[:, ::-1, ::-1]), "axial", "left"),
        (series(VOXELS.transpose(0, 2, 1)[:, ::-1, ::-1]), "sagittal", "left"),
    ],
    ids=["nifti", "axial dicom", "sagittal dicom"],
)
def test_planes_are_shown_the_usual_way(content, first, right_hand):
    """A voxel's value tells its place, since VOXELS runs to the right, the front and the head."""
    volume = read_volume(content)
    planes = {plane.name: plane for plane in volume.planes}
    assert next(iter(planes)) == first
    assert [planes[name].sides[0] for name in sorted(planes)] == ["front", "head", "head"]
    assert planes["axial"].sides[3] == planes["coronal"].sides[3] == right_hand
    for plane in planes.values():
        cut = plane.cut(volume.pixels, 3)
        assert cut.shape == plane.shape[1:]
        places = np.stack(np.unravel_index(cut, VOXELS.shape), axis=-1) * (0.7, 0.9, 3)
        moves = places[1, 0] - places[0, 0], places[0, 1] - places[0, 0]
        for move, side, size in zip(moves, plane.sides[1::2], plane.spacing[1:], strict=True):
            axis, sign = SIDES[side]
            np.testing.assert_allclose(move, np.eye(3)[axis] * sign * size, atol=1e-6)
        assert volume.pixels[plane.voxel(3, 1, 2)] == cut[1, 2]
        assert plane.pixel(*plane.voxel(3, 1, 2)) == (3, 1, 2)


def test_a_map_must_fit_its_volume():
    volume = read_volume(npy(VOXELS))
    for write in (region_map_nifti, region_map_tiff):
        with pytest.raises(ValueError, match=r"shape \(6, 7, 5\)"):
            write(LABELS.T, volume)
        with pytest.raises(ValueError, match="from 0 to 255"):
            write(VOXELS + 100, volume)
