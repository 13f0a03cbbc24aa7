"""Masks as drawing programs save them."""

import io

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy.ndimage import gaussian_filter, shift

import chanviz as cv
from chanviz.engine.saving.bundle import bundle
from chanviz.engine.saving.scene_file import read_scene
from chanviz.engine.scene import Scene
from chanviz.files import map_notes, read_image, read_label_map, read_mask
from chanviz.lessons import LESSONS

ROWS, COLUMNS = np.indices((60, 80))
DISC = np.hypot(ROWS - 30, COLUMNS - 40) < 22
ALL = np.ones(DISC.shape, bool)


def saved(levels, palette=None, kind="PNG", **options):
    picture, file = Image.fromarray(np.uint8(levels)), io.BytesIO()
    if palette:
        picture.putpalette(palette)
    picture.save(file, kind, **options)
    return file.getvalue()


MASKS = {
    "white on black": (saved(255 * DISC), DISC),
    "white first in the palette": (saved(~DISC, [255] * 3 + [0] * 3), DISC),
    "a palette without black": (saved(DISC, [200, 0, 0, 0, 0, 90]), DISC),
    "1 and 255 inside": (saved(DISC * np.where(ROWS < 30, 1, 255)), DISC),
    "many labels": (saved(DISC * (1 + 4 * ROWS)), DISC),
    "light on dark grey": (saved(30 + 190 * DISC), DISC),
    "blue on black": (saved(DISC[..., None] * [0, 0, 1]), DISC),
    "black on transparency": (saved(DISC[..., None] * [0, 0, 0, 255]), DISC),
    "JPEG": (saved(255 * DISC, kind="JPEG"), DISC),
    "all white": (saved(255 * ALL), ALL),
    "all 1": (saved(ALL), ALL),
}


@pytest.mark.parametrize("name", MASKS)
def test_a_mask_keeps_what_it_shows_in_the_lesson_and_its_bundle(name):
    content, expected = MASKS[name]
    np.testing.assert_array_equal(read_mask(content), expected)
    image = cv.File(saved(3 * COLUMNS))
    scene = cv.open_scene("segmentation", data=image, mask=cv.File(content), method="otsu")
    reopened = read_scene(bundle(scene), LESSONS)
    for each in (scene, Scene(reopened.lesson, reopened.params, reopened.uploads)):
        np.testing.assert_array_equal(each.view.subject.image.mask, expected)


def test_soft_edges_are_cut_at_half():
    soft = np.rint(gaussian_filter(255.0 * DISC, 2))
    np.testing.assert_array_equal(read_mask(saved(soft)), soft >= 128)
    np.testing.assert_array_equal(read_mask(saved(soft, kind="JPEG", quality=100)), soft >= 128)


def test_a_few_high_labels_among_many_are_no_soft_edge():
    labels = DISC * (1 + ROWS)
    labels[28:32, 38:42] = 255  # FreeSurfer numbers the corpus callosum from 251 to 255.
    np.testing.assert_array_equal(read_mask(saved(labels)), DISC)


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def tiff(array, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, array, **options)
    return file.getvalue()


def blurred_disc(radius):
    return gaussian_filter(1.0 * (np.hypot(ROWS - 30, COLUMNS - 40) < radius), 3)


SOFT = {
    **{f"radius {radius}": (blurred_disc(radius), 1) for radius in range(5, 27, 3)},
    "never 0 or 1": (0.01 + 0.85 * blurred_disc(15), 1),
    "spline": (shift(1.0 * DISC, 0.3), 1),
    "spline to 255": (shift(255.0 * DISC, 0.3), 255),
    "16 bits": (np.uint16(65535 * blurred_disc(24)), 65535),
}


@pytest.mark.parametrize("name", SOFT)
def test_a_soft_mask_is_cut_at_half_of_white_on_every_slice(name):
    levels, white = SOFT[name]
    stack = npy(np.stack([levels, levels // 3 if white > 1 else levels / 3]))
    for content in (npy(levels), stack):
        np.testing.assert_array_equal(read_mask(content), levels > white / 2)
        assert "halfway" in map_notes(content)[-1]
    assert not read_mask(stack, 1).any()


@pytest.mark.parametrize("grey", [0, 255])
@pytest.mark.parametrize("save", [saved, npy, tiff])
def test_soft_transparency_is_cut_at_half(save, grey):
    alpha = np.uint8(255 * blurred_disc(20))
    content = save(np.dstack([np.full_like(alpha, grey)] * 3 + [alpha]))
    np.testing.assert_array_equal(read_mask(content), alpha >= 128)
    assert any("halfway" in note for note in map_notes(content))
    np.testing.assert_array_equal(read_image(content).mask, alpha > 0)


def test_labels_and_pictures_on_black_are_not_cut(rng):
    brain = np.where(blurred_disc(15) > 0.5, 110, 45) + rng.normal(0, 8, DISC.shape)
    cortex = np.where(COLUMNS < 40, 1000, 2000) + ROWS // 2
    organs = np.where(blurred_disc(12) > 0.5, 4 * COLUMNS, 1)
    for levels in (brain, brain / brain.max(), 30 * brain, np.uint8(brain), cortex, 1.0 * organs):
        content = npy(DISC * levels)
        np.testing.assert_array_equal(read_mask(content), DISC)
        assert map_notes(content) == ("It has many values, and only 0 is outside.",)
        assert map_notes(content, as_mask=False) == ()


@pytest.mark.parametrize("shape", [(3,), (4,), (2, 3)])
@pytest.mark.parametrize("save", [tiff, npy])
@pytest.mark.filterwarnings("ignore:.*separate component planes")
def test_the_planes_of_a_short_stack_s_map_are_its_slices(save, shape, rng):
    labels = rng.integers(3, size=(*shape, 9, 8), dtype=np.uint8)
    for page, expected in enumerate(labels.reshape(-1, 9, 8)):
        like = read_image(tiff(labels, photometric="minisblack"), page)
        np.testing.assert_array_equal(read_label_map(save(labels), like=like), expected)
        np.testing.assert_array_equal(read_mask(save(labels), like=like), expected > 0)
        assert "green" not in str(map_notes(save(labels), like=like))
    with pytest.raises(ValueError, match="same number of slices"):
        read_mask(save(labels), like=read_image(npy(np.zeros((5, 9, 8)))))


@pytest.mark.parametrize("n_planes", [3, 4])
@pytest.mark.filterwarnings("ignore:.*separate component planes")
def test_an_image_s_planes_are_slices_if_it_says_so_and_else_get_a_note(n_planes, rng):
    planes = rng.integers(1, 200, size=(n_planes, 9, 8), dtype=np.uint8)
    named = read_image(tiff(planes, metadata={"axes": "ZYX"}), 2)
    np.testing.assert_array_equal(named.pixels, planes[2])
    assert (named.geometry.n_slices, named.notes) == (n_planes, ())
    plain = read_image(tiff(planes))
    np.testing.assert_array_equal(plain.pixels, np.dstack(planes[:3]))
    for notes in (plain.notes, map_notes(tiff(planes), like=plain)):
        assert f"{n_planes} planes are read as red, green and blue" in notes[0]


LOSSY = [
    {"kind": "JPEG", "quality": 50},
    {"kind": "JPEG"},
    {"kind": "JPEG", "quality": 100},
    {"kind": "WEBP"},
    {"kind": "TIFF", "compression": "jpeg"},
]


@pytest.mark.parametrize("options", LOSSY, ids=str)
def test_a_lossy_black_and_white_map_has_two_regions(options, rng):
    blobs = gaussian_filter(rng.normal(size=DISC.shape), 2) > 0.05
    for shape in (DISC, ~DISC, blobs, ROWS == COLUMNS):
        for levels in (255 * shape, shape[..., None] * [255, 255, 255]):
            content = saved(levels, **options)
            np.testing.assert_array_equal(read_label_map(content), shape)
            np.testing.assert_array_equal(read_mask(content), shape)
    assert "halfway" in map_notes(content)[0]


def test_a_jpeg_saved_again_as_a_png_has_two_regions():
    rippled = Image.open(io.BytesIO(saved(255 * DISC, kind="JPEG")))
    np.testing.assert_array_equal(read_label_map(saved(rippled)), DISC)


@pytest.mark.parametrize("options", LOSSY, ids=str)
def test_other_lossy_maps_are_refused_by_name(options):
    labels = np.where(COLUMNS < 14, 1, 2 * DISC)
    colours = np.array([(0, 0, 0), (120, 0, 0), (255, 255, 255)])
    for levels in (labels, 127 * labels, np.array([0, 40, 255])[labels], colours[labels]):
        for read in (read_label_map, read_mask):
            with pytest.raises(ValueError, match="JPEG"):
                read(saved(levels, **options))
    with pytest.raises(ValueError, match="JPEG"):
        read_label_map(saved(np.where((ROWS < 4) & (COLUMNS < 4), 128, 255 * DISC), **options))


def test_a_gif_s_labels_go_by_colour():
    labels = np.where(ROWS < 5, 255, DISC * (1 + (COLUMNS > 40)))
    np.testing.assert_array_equal(read_label_map(saved(labels, kind="GIF")), labels)
