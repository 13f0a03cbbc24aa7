"""A mask or a true map belongs to the picture that it is read for.

The picture's values name its voxels, so the map's label for each pixel is known without geometry.
"""

import gzip
import io
import itertools

import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image
from pydicom import Dataset, uid
from scipy.spatial.transform import Rotation

from chanviz.files import map_notes, read_image, read_label_map, read_mask

VOXELS = np.arange(6 * 7 * 5, dtype=np.uint16).reshape(6, 7, 5)
LABELS = np.random.default_rng(0).integers(0, 3, VOXELS.shape, np.uint8)
AFFINE = nibabel.affines.from_matvec(np.diag([0.7, 0.9, 3]), [-20.5, 31, 8])
TILT = nibabel.affines.from_matvec(Rotation.from_rotvec([0.7, 0.2, -0.3]).as_matrix())
ORIENTATIONS = [
    np.c_[axes, signs]
    for axes in itertools.permutations(range(3))
    for signs in itertools.product((1, -1), repeat=3)
]


def nifti(array, affine=AFFINE, orientation=ORIENTATIONS[0], kind=nibabel.Nifti1Image):
    stored = nibabel.Nifti1Image(array, affine).as_reoriented(orientation)
    return gzip.compress(kind(stored.dataobj, stored.affine).to_bytes())


def tiff(array, axes="ZYX", **options):
    file = io.BytesIO()
    tifffile.imwrite(file, array, metadata={"axes": axes}, photometric="minisblack", **options)
    return file.getvalue()


def item(**elements):
    made = Dataset()
    made.update(elements)
    return made


def dicom(array, **elements):
    scan, file = item(SOPClassUID=uid.CTImageStorage, **elements), io.BytesIO()
    scan.set_pixel_data(np.ascontiguousarray(array), "MONOCHROME2", 16)
    scan.save_as(file, enforce_file_format=True)
    return file.getvalue()


def placed(frames, affine=AFFINE):
    """The DICOM elements of each frame of voxels: PS3.3, C.7.6.2.1.1."""
    indices = np.stack(np.unravel_index(frames, VOXELS.shape), axis=-1)
    for points in nibabel.affines.apply_affine(affine, indices) * [-1, -1, 1]:
        down, across = points[1, 0] - points[0, 0], points[0, 1] - points[0, 0]
        height, width = np.linalg.norm([down, across], axis=1)
        yield {
            "ImagePositionPatient": points[0, 0].round(3).tolist(),
            "ImageOrientationPatient": np.r_[across / width, down / height].round(6).tolist(),
            "PixelSpacing": [round(height, 6), round(width, 6)],
        }


def assert_belongs(content, image):
    expected = LABELS.flat[image.pixels % VOXELS.size]
    np.testing.assert_array_equal(read_label_map(content, like=image), expected)
    np.testing.assert_array_equal(read_mask(content, like=image), expected > 0)


@pytest.mark.parametrize("affine", [AFFINE, TILT @ AFFINE], ids=["straight", "oblique"])
def test_a_dicom_slice_of_any_plane_finds_itself_in_a_volume(affine):
    for number, orientation in enumerate(ORIENTATIONS):
        frame = nibabel.apply_orientation(VOXELS, orientation)[number % 5]
        image = read_image(dicom(frame, **next(placed(frame[None], affine))))
        kind = nibabel.MGHImage if number % 2 else nibabel.Nifti1Image
        assert_belongs(nifti(LABELS, affine, ORIENTATIONS[number * 7 % 48], kind), image)


def test_a_volume_s_map_may_be_stored_in_another_orientation():
    for number, orientation in enumerate(ORIENTATIONS):
        image = read_image(nifti(VOXELS, TILT @ AFFINE, ORIENTATIONS[-number]), number % 5)
        assert_belongs(nifti(LABELS, TILT @ AFFINE, orientation), image)


@pytest.mark.parametrize("form", ["enhanced", "dose", "spacing"])
def test_dicom_frames_find_their_slices(form):
    frames = VOXELS.T[::-1, ::-1]  # from the head down
    places = list(placed(frames))
    groups = [
        item(
            PlanePositionSequence=[item(**place)],
            PlaneOrientationSequence=[item(**place)],
            PixelMeasuresSequence=[item(**place)],
        )
        for place in places
    ]
    elements = {
        "enhanced": {"PerFrameFunctionalGroupsSequence": groups},
        "dose": places[0] | {"GridFrameOffsetVector": [0, 3, 6, 9, 12]},
        "spacing": places[0] | {"SpacingBetweenSlices": 3},
    }[form]
    for page in range(5):
        assert_belongs(nifti(LABELS), read_image(dicom(frames, **elements), page))
        as_dicom = dicom(LABELS.flat[frames].astype(np.uint16), **elements)
        assert_belongs(as_dicom, read_image(nifti(VOXELS), page))


def test_a_series_takes_one_volume_or_as_many_as_it_has():
    series = nifti(np.stack([VOXELS, VOXELS + VOXELS.size], axis=3))
    both = nifti(np.stack([0 * LABELS, LABELS], axis=3))
    assert_belongs(nifti(LABELS), read_image(series, 8))
    assert_belongs(both, read_image(series, 8))
    assert not read_mask(both, like=read_image(series, 3)).any()
    with pytest.raises(ValueError, match="has 2 volumes and the image has 1"):
        read_mask(both, like=read_image(nifti(VOXELS)))


def test_a_dicom_file_without_a_position_takes_the_map_that_itk_writes_for_it():
    image = read_image(dicom(VOXELS[..., 0].T, PixelSpacing=[0.5, 0.4]))
    assert_belongs(nifti(LABELS[..., :1], np.diag([-0.4, -0.5, 1, 1])), image)


def moved(*millimetres):
    return nibabel.affines.from_matvec(np.eye(3), millimetres) @ AFFINE


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (nifti(LABELS, moved(0.7, 0, 0)), "different places.* 0.7 mm away"),
        (nifti(LABELS, moved(0, 0, 1.5)), "different places.* 1.5 mm away"),
        (nifti(LABELS, np.eye(4)), "different places"),
        (nifti(LABELS, None), "different places"),
        (nifti(LABELS, moved(-1.75, 0, 0) * [2, 1, 1, 1]), "pixels differ in size or direction"),
        (nifti(LABELS[..., :4]), "has 4 slices and the image has 5"),
        (nifti(LABELS[..., :1]), "different places.* 3 mm away"),
        (nifti(LABELS[:5]), "size, 6 × 7 pixels; got 5 × 7"),
        (tiff(LABELS.T[:2]), "has 2 slices and the image has 5"),
        (tiff(LABELS.T[:, :3]), "size, 6 × 7 pixels; got 6 × 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_map_that_does_not_belong_is_refused(content, message):
    for read in (read_mask, read_label_map):
        with pytest.raises(ValueError, match=message):
            read(content, like=read_image(nifti(VOXELS), 1))


def test_a_chosen_page_is_still_turned_to_match():
    frame = VOXELS.T[1, ::-1, ::-1]
    image = read_image(dicom(frame, **next(placed(frame[None]))))
    chosen = read_label_map(nifti(LABELS), 4, like=image)
    np.testing.assert_array_equal(chosen, LABELS.T[4, ::-1, ::-1])


@pytest.mark.parametrize("axes", ["ZCYX", "CZYX", "TZYX", "TCYX"])
def test_a_tiff_map_follows_the_slice_through_bands_and_times(axes):
    pair = np.stack([VOXELS.T, VOXELS.T + VOXELS.size], axis=int("C" in axes[1:]))
    for page in range(10):
        image = read_image(tiff(pair, axes, ome=True), page)
        assert_belongs(tiff(LABELS.T), image)
        assert_belongs(tiff(LABELS.flat[pair % VOXELS.size], axes), image)


def test_one_page_is_a_mask_for_all_slices_but_a_true_map_only_for_bands():
    page = tiff(LABELS.T[0], "YX")
    image = read_image(tiff(VOXELS.T), 3)
    np.testing.assert_array_equal(read_mask(page, like=image), LABELS.T[0] > 0)
    assert map_notes(page, like=image) == ("Its one page is used for all 5 pages of the image.",)
    with pytest.raises(ValueError, match="true map has 1 slice and the image has 5"):
        read_label_map(page, like=image)
    np.testing.assert_array_equal(read_label_map(page, 0, like=image), LABELS.T[0])
    band = read_image(tiff(VOXELS.transpose(1, 0, 2), "YXS", planarconfig="contig"), 3)
    np.testing.assert_array_equal(read_label_map(page, like=band), LABELS.T[0])


def pillow_stack(array):
    (first, *others), file = map(Image.fromarray, array), io.BytesIO()
    first.save(file, "TIFF", save_all=True, append_images=others)
    return file.getvalue()


@pytest.mark.parametrize("write", [pillow_stack, lambda array: nifti(array.T[:, ::-1])])
@pytest.mark.parametrize("values", [(0, 1, 2), (0, 128, 255), (1, 2, 3), (30, 90, 200)])
def test_a_label_means_the_same_on_every_slice(write, values):
    rows = np.array([[0, 0, 0], [2, 2, 2], [0, 2, 2], [1, 2, 1], [0, 1, 2]])
    labels = np.repeat(rows[:, None], 2, axis=1)
    content = write(np.array(values, np.uint8)[labels])
    for page, expected in enumerate(labels):
        np.testing.assert_array_equal(read_label_map(content, page), expected)
        np.testing.assert_array_equal(read_mask(content, page), expected > 0)


def test_outside_and_colours_mean_the_same_on_every_slice():
    labels = np.array([[[255, 255]], [[0, 255]], [[1, 2]], [[0, 0]]], np.uint8)
    colours = np.array([(0, 0, 0), (200, 0, 0), (255, 255, 255)], np.uint8)
    for page, expected in enumerate(labels):
        np.testing.assert_array_equal(read_label_map(pillow_stack(labels), page), expected)
        coloured = pillow_stack(colours[labels.clip(0, 2)])
        np.testing.assert_array_equal(read_label_map(coloured, page), expected.clip(0, 2))
