"""Painting a map, shuffling, and emptying a bar in the random-fields lesson."""

import pytest
from playwright.sync_api import expect


def press(viewer, label):
    with viewer.redrawn():
        viewer.page.locator(".cv-buttons button", has_text=label).click()


def test_a_stroke_changes_the_image_and_can_be_undone(viewer):
    before = viewer.open("random-fields").headlines
    viewer.pull(viewer.position("map", 60, 90), viewer.position("map", 90, 60), release=False)
    expect(viewer.page.locator(".cv-headlines output")).not_to_have_text(before)
    viewer.release()
    assert viewer.settings["strokes"].startswith("1.")
    press(viewer, "Undo")
    assert (viewer.headlines, viewer.settings) == (before, {})


def test_sorting_keeps_the_likelihood_and_mixing_regions_does_not(viewer):
    likelihood = viewer.open("random-fields?view=likelihood").headlines[0]
    press(viewer, "Sort")
    assert viewer.headlines[:2] == [likelihood, likelihood]
    press(viewer, "Mix regions")
    assert viewer.headlines[0] == likelihood != viewer.headlines[1]


def test_one_bar_is_dragged_and_the_others_give_way(viewer):
    press(viewer.open("random-fields"), "Free shape")
    viewer.drag("bar-14", viewer.position("marginals", 14, 0.3))
    bars = [float(bar) for bar in viewer.settings["bars_b"].split(",")]
    assert (bars[14], sum(bars)) == pytest.approx((0.3, 1), abs=0.005)
