"""Masks as drawing programs save them."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

import chanviz as cv
from chanviz.engine.saving.bundle import bundle
from chanviz.engine.saving.scene_file import read_scene
from chanviz.engine.scene import Scene
from chanviz.files import map_notes, read_label_map, read_mask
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
