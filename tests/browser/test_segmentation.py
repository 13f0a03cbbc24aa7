"""Painting, a true map of one's own, and saving a large map in the segmentation lesson."""

import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import chanviz as cv


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels.astype(np.uint8)).save(file, "PNG", compress_level=0)
    return file.getvalue()


def test_strokes_open_with_an_example_and_the_map_follows_the_brush(viewer):
    viewer.open("segmentation?view=paint").enter("method", "3 Strokes")
    before, example = viewer.headlines, viewer.settings["strokes"]
    viewer.pull(viewer.position("image", 60, 80), viewer.position("image", 130, 70), release=False)
    expect(viewer.page.locator(".cv-headlines output")).not_to_have_text(before)
    viewer.release()
    assert viewer.settings["strokes"].startswith(f"{example}_1.")
    with viewer.redrawn():
        viewer.page.locator(".cv-buttons button", has_text="Undo").click()
    assert viewer.headlines == before


def test_a_large_upload_is_scored_and_saved_in_full(viewer):
    truth = np.indices((1400, 1500))[1] // 500
    pixels = np.random.default_rng(0).normal(70 + 50 * truth, 15).clip(0, 255).astype(np.uint8)
    with viewer.open("segmentation").redrawn():
        viewer.upload("large.png", png(pixels))
    viewer.press("Maps")
    with viewer.redrawn():
        file = {"name": "truth.png", "mimeType": "image/png", "buffer": png(2 - truth)}
        viewer.page.locator("[class*=upload-true_map] input").set_input_files(file)
    assert viewer.headlines[0] in ("0.999", "1.000")
    viewer.page.keyboard.press("Escape")
    viewer.press("Save")
    saved = Image.open(io.BytesIO(viewer.download("Region map")))
    np.testing.assert_array_equal(saved, cv.segment(pixels, 3).region_map)


def test_a_link_says_which_of_its_maps_is_absent(viewer):
    viewer.page.goto(f"{viewer.address}/segmentation?true_map=upload-{'0' * 16}")
    expect(viewer.page.get_by_text("its maker’s own true map")).to_be_visible()
    viewer.settled().enter("true_map", "None")
    assert viewer.headlines


def test_the_opening_is_dragged_and_renamed(viewer):
    before = viewer.arrive("segmentation").headlines
    viewer.drag("threshold-2", viewer.position("histogram", 160, 300))
    assert float(viewer.headlines[0]) < float(before[0]) - 0.05
    viewer.enter("names", "liquor, cortex, tracts")
    for figure in ("map", "histogram"):
        expect(viewer.graph(figure)).to_contain_text("cortex")
