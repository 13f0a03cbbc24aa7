"""Painting, a true map of one's own, and saving a large map in the segmentation lesson."""

import io
import json

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import chanviz as cv
from chanviz.engine.links import LEFT_OUT, MOST_IN_ADDRESS
from chanviz.files.texture_models import read_model
from chanviz.lessons.shared.strokes import painted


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


def press(viewer, control):
    with viewer.redrawn():
        viewer.control(control).click()
    return viewer.settings.get("strokes", "")


def test_painting_an_upload_teaches_a_texture_that_is_kept_and_saved(viewer):
    truth = np.indices((120, 160))[1] // 80
    pixels = np.random.default_rng(0).normal(128, 8 + 20 * truth).clip(0, 255).astype(np.uint8)
    with viewer.arrive("segmentation").redrawn():
        viewer.upload("grain.png", png(pixels))
    viewer.enter("n_regions", "2")
    viewer.enter("view", "Paint")
    assert viewer.handle().get_attribute("data-handle") == "brush"
    viewer.pull(viewer.position("image", 120, 100), viewer.position("image", 130, 20))
    press(viewer, "region-0")
    viewer.pull(viewer.position("image", 56.5, 77.5), viewer.position("image", 20, 20))  # the probe
    expect(viewer.graph("feature")).to_contain_text("roughness")
    strokes = viewer.settings["strokes"]

    press(viewer, "eraser")
    viewer.pull(viewer.position("image", 10, 50), viewer.position("image", 150, 50))
    rubbed = viewer.settings["strokes"]
    assert rubbed.startswith(f"{strokes}_e.")
    with viewer.redrawn():
        viewer.page.keyboard.press("Control+z")
    assert viewer.settings["strokes"] == strokes
    assert [press(viewer, each) for each in ("redo", "clear", "undo")] == [rubbed, "", rubbed]

    viewer.enter("data", "Coins")
    viewer.enter("data", "grain.png")
    assert viewer.settings["strokes"] == rubbed
    viewer.press("Save")
    saved = read_model(viewer.download("Learned model")).apply(pixels)
    fitted = cv.fit_regions(pixels, 2, strokes=painted(rubbed, pixels.shape))
    np.testing.assert_array_equal(saved.region_map, fitted.apply(pixels).region_map)
    assert np.mean(saved.region_map == truth) > 0.93


def test_strokes_past_a_full_link_outlast_back_and_a_reload_and_reach_the_scene_file(viewer):
    def saved():
        viewer.press("Share")
        expect(viewer.page.get_by_text("more here than a link can hold")).to_be_visible()
        viewer.page.get_by_role("tab", name="Save").click()
        return json.loads(viewer.download("Scene file"))["parameters"]["strokes"].split("_")

    full = [f"{k % 3}.1.{3000 + 11 * k}.5000" for k in range(MOST_IN_ADDRESS // 14)]
    viewer.open(f"segmentation?view=paint&method=texture&strokes={'_'.join(full)}")
    assert viewer.settings["strokes"] == "_".join(full)
    for row in (60, 80, 100):
        viewer.pull(viewer.position("image", 60, row), viewer.position("image", 130, row))
    assert viewer.settings["strokes"] == LEFT_OUT
    expect(viewer.page.get_by_text("Too many strokes for a link")).to_be_visible()
    with viewer.redrawn():
        viewer.page.go_back()
    viewer.reload()
    expect(viewer.page.get_by_text("Part of this link was left out")).to_have_count(0)
    assert saved()[:-2] == full

    viewer.arrive(f"{viewer.link}&brush=2")  # as for someone who is sent the address
    expect(viewer.page.get_by_text("no room for the strokes")).to_be_visible()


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
    assert viewer.handle().get_attribute("data-handle") == "threshold-1"
    viewer.drag("threshold-2", viewer.position("histogram", 160, 300))
    assert float(viewer.headlines[0]) < float(before[0]) - 0.05
    viewer.enter("names", "liquor, cortex, tracts")
    for figure in ("map", "histogram"):
        expect(viewer.graph(figure)).to_contain_text("cortex")
