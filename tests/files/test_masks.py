"""Masks as drawing programs save them."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

import chanviz as cv
from chanviz.files import read_mask
from chanviz.scenes.data import uploaded
from chanviz.scenes.scene import Scene
from chanviz.scenes.scene_file import bundle, read_scene

ROWS, COLUMNS = np.indices((60, 80))
DISC = np.hypot(ROWS - 30, COLUMNS - 40) < 22
ALL = np.ones(DISC.shape, bool)


def saved(levels, palette=None, kind="PNG"):
    picture, file = Image.fromarray(np.uint8(levels)), io.BytesIO()
    if palette:
        picture.putpalette(palette)
    picture.save(file, kind)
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
    image, mask = uploaded(saved(3 * COLUMNS), "a.png", "image"), uploaded(content, "m.png", "map")
    params = cv.open_scene("segmentation").module.Params(
        data=image.name, mask=mask.name, method="otsu"
    )
    scene = Scene("segmentation", params, {each.name: each for each in (image, mask)})
    reopened = read_scene(bundle(scene))
    for each in (scene, Scene(reopened.lesson, reopened.params, reopened.uploads)):
        np.testing.assert_array_equal(each.result.subject.image.mask, expected)


def test_soft_edges_are_cut_at_half():
    soft = np.rint(gaussian_filter(255.0 * DISC, 2))
    np.testing.assert_array_equal(read_mask(saved(soft)), soft >= 128)
