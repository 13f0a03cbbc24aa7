"""The mixtures lesson's own controls."""

import pytest
from playwright.sync_api import expect


def test_em_is_stepped_played_and_trapped(viewer):
    viewer.open("mixtures")
    with viewer.redrawn():
        viewer.control("forward").click()
    assert viewer.settings == {"step": "4"}
    viewer.page.get_by_role("button", name="Play").click()
    viewer.page.wait_for_function("document.querySelector('[data-handle=step]').ariaValueText > 5")
    with viewer.redrawn():
        viewer.page.get_by_role("button", name="Pause").click()
    assert int(viewer.settings["step"]) > 5
    viewer.enter("start", "Unlucky")
    assert "Stalls lower" in viewer.headlines
    viewer.drag("start-1", viewer.position("fit", -4, 0))
    expect(viewer.control("start").locator("option:checked")).to_have_text("By hand")


def test_a_table_on_the_line_and_the_wavelet_tail(viewer):
    viewer.open("mixtures?view=line&n_components=2&step=150").enter("family", "Laplacian")
    with viewer.redrawn():
        viewer.upload("sizes.csv", b"size,kind\n" + b"10,a\n11,a\n11,a\n12,a\n200,b\n" * 9)
    viewer.drag("start-2", viewer.position("fit", 150, 0))
    assert float(viewer.settings["means"].split(",")[1]) == pytest.approx(150, abs=1)
    viewer.enter("view", "Wavelets")
    before = viewer.headlines
    viewer.drag("cut", viewer.position("tails", 40, -3))
    assert float(viewer.settings["tail"]) < 5
    assert viewer.headlines[0] == before[0]
    assert viewer.headlines[1] != before[1]


def test_a_start_is_dragged_on_the_principal_plane(viewer):
    viewer.open("mixtures?data=wine&means=1,12,2,13,3,14").enter("view", "All features")
    assert "means" not in viewer.settings
    viewer.drag("start-1", viewer.position("fit", -2, 1))
    means = [float(each) for each in viewer.settings["means"].split(",")]
    assert means[:2] == pytest.approx([-2, 1], abs=0.05)
