"""The copula lesson's own controls."""

import pytest
from playwright.sync_api import expect


def test_playing_moves_the_rows_and_leaves_the_numbers(viewer):
    viewer.open("copula")
    headlines, start = viewer.headlines, viewer.centre("probe")
    viewer.page.get_by_role("button", name="Play").click()
    viewer.page.wait_for_function(
        "document.querySelector('[data-handle=uniformize]').ariaValueText > 0.2"
    )
    with viewer.redrawn():
        viewer.page.get_by_role("button", name="Pause").click()
    assert float(viewer.settings["uniformize"]) > 0.2
    assert viewer.centre("probe")[1] < start[1]
    assert viewer.headlines == headlines


def test_the_probe_is_linked_between_scatter_and_square(viewer):
    viewer.open("copula?uniformize=1")
    viewer.drag("probe", viewer.position("scatter", 0.3, 0.6))
    assert viewer.centre("probe-channels") == pytest.approx(
        viewer.position("channels", 0.3, 0.6), abs=2
    )
    viewer.drag("probe-histogram", viewer.position("histogram", 0.5, 0.2))
    assert viewer.centre("probe") == pytest.approx(viewer.position("scatter", 0.5, 0.2), abs=4)


def test_an_uploaded_table_of_sorted_ties_is_independent(viewer):
    rows = b"0,0,5\n" * 196 + b"0,1,5\n" * 84 + b"1,0,5\n" * 84 + b"1,1,5\n" * 36 + b"1,,5\n"
    with viewer.open("copula").redrawn():
        viewer.upload("ties.csv", b"smokes,cycles,year\n" + rows)
    assert float(viewer.headlines[1]) < 1 / 3
    expect(viewer.page.locator(".cv-notes")).to_contain_text("1 row left out")
    viewer.enter("y", "year")
    assert viewer.headlines[1:3] == ["1", "undefined"]
