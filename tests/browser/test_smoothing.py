"""The smoothing lesson's noise sliders, linked probe and uploads."""

import pytest
from playwright.sync_api import expect

from benchmarks.inputs import image_file
from chanviz.files import read_image
from chanviz.maths.simplex import TRIANGLE


def test_the_scores_follow_the_outliers_during_a_drag(viewer):
    before = viewer.open("smoothing").headlines
    x, y = viewer.centre("outliers")
    viewer.pull((x - 40, y), (x + 30, y), release=False)
    expect(viewer.page.locator(".cv-headlines output").first).not_to_have_text(before[0])
    assert viewer.settings == {}
    viewer.release()
    assert float(viewer.settings["outliers"]) > 0.3
    assert float(viewer.headlines[0].rstrip("%")) > 2**0.5 * float(before[0].rstrip("%"))  # 3 dB
    expect(viewer.page.locator(".cv-notes")).to_contain_text("at its best")


def test_the_probe_on_the_triangle_moves_the_one_in_the_image(viewer):
    before = viewer.open("smoothing?view=dimension").centre("probe")
    viewer.drag("patch", viewer.position("triangle", *TRIANGLE[2]))
    assert float(viewer.headlines[2].rstrip("%")) > 80
    assert viewer.centre("probe") != before


def test_a_large_upload_is_shown_in_parts_and_saved_whole(viewer):
    with viewer.open("smoothing").redrawn():
        viewer.upload("large.png", image_file(1000, 16))
    expect(viewer.page.locator(".cv-notes")).to_contain_text("256 × 256 of 1,000 × 1,000")
    viewer.drag("part", viewer.position("whole", 200, 700))
    part = [float(each) for each in viewer.settings["part"].split(",")]
    assert part == pytest.approx([0.2, 0.3], abs=0.02)
    viewer.press("Save")
    saved = read_image(viewer.download("Median")).pixels
    assert (saved.shape, saved.dtype.name) == ((1000, 1000), "uint16")
    viewer.page.keyboard.press("Escape")
    with viewer.redrawn():
        viewer.control("add_noise").click()
    expect(viewer.page.locator(".cv-notes")).to_contain_text("from 1,000 × 1,000 to 250 × 250")
    box = viewer.stage.locator(".cv-body").bounding_box()  # the pictures and the notes
    assert box["y"] + box["height"] <= 768
