"""What the lessons on images have in common: their probes, their notes and their memory."""

import io
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import chanviz as cv
from tests.lessons.looking import opened, places

STROKES = "_".join(f"{k}.800.{1200 * k + 500}.100.{1200 * k + 500}.9900" for k in range(8))


@pytest.mark.parametrize(
    "link",
    [
        "random-fields?probe=7,80",
        "random-fields?view=likelihood&field=inhomogeneous",
        "random-fields?view=decide&field=inhomogeneous",
        "smoothing?view=dimension",
    ],
)
def test_the_figure_draws_the_probe_where_its_handle_is(link):
    scene = cv.open_scene(link)
    (handle,) = (each for each in scene.stage.handles if each.name == "probe")
    assert places(scene.figures()[handle.figure], "probe").tolist() == [[handle.x, handle.y]]


@pytest.mark.parametrize(
    ("lesson", "view"),
    [
        *(("random-fields", view) for view in ("sample", "likelihood", "learn", "decide")),
        ("smoothing", "signal"),
    ],
)
def test_a_view_without_an_image_needs_no_upload(lesson, view):
    scene = opened(lesson, f"upload-{'0' * 16}", view=view)
    assert not scene.references
    assert scene.figures()


@pytest.mark.parametrize(
    ("link", "text"),
    [
        ("random-fields?view=texture", "the other 34,400 are left out"),
        ("smoothing?view=dimension", "without a value: 2,000"),
    ],
)
def test_pixels_that_are_left_out_are_counted(link, text, rng):
    pixels, file = rng.integers(1, 255, (200, 300, 2), dtype=np.uint8), io.BytesIO()
    pixels[:, :10, 1] = 0
    Image.fromarray(pixels).save(file, "PNG")
    assert text in " ".join(cv.open_scene(link, data=cv.File(file.getvalue())).stage.notes)


@pytest.mark.parametrize(
    "link",
    [
        "smoothing?n_channels=24&sigma=8&median_size=15&gaussian_sigma=24",
        f"segmentation?data=cell&n_regions=8&view=probe&smoothing=3&strokes={STROKES}",
    ],
    ids=["smoothing", "segmentation"],
)
def test_extreme_settings_need_under_50_megabytes(link):
    for sample in ("cell", "camera"):  # the data do not count
        cv.open_scene("smoothing", view="dimension", data=sample)
    tracemalloc.start()
    try:
        cv.open_scene(link).figures()
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()
