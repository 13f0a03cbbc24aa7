"""The comparison lesson's second histogram, its sweeps and its tables."""

from playwright.sync_api import expect


def test_typing_a_keeps_b_until_the_bins_change(viewer):
    with viewer.open("compare?counts_a=6,0,3").redrawn():
        viewer.type("Counts A", "3, 3, 3")
    assert viewer.settings == {"counts_a": "3,3,3", "counts_b": "3,3,3"}
    assert viewer.headlines[1:] == ["0", "0"]
    with viewer.redrawn():
        viewer.type("Counts A", "1, 2, 3, 4")
    assert viewer.settings == {"counts_a": "1,2,3,4"}
    viewer.type("Counts B", "1, 2")
    expect(viewer.page.get_by_test_id("stAlert")).to_contain_text("each of the 4 bins")


def test_the_sweeps_follow_their_cursor_and_buttons(viewer):
    viewer.open("compare?view=size").drag("cursor", viewer.position("factor", 3.3, 0))
    assert abs(int(viewer.settings["size"]) - 2000) <= 100
    viewer.switch("Prior α")
    best = float(viewer.headlines[1])
    with viewer.redrawn():
        viewer.page.locator('[data-button="best"]').click()
    assert round(float(viewer.settings["alpha"]), 2) == best


def test_two_groups_of_an_upload_are_compared(viewer):
    with viewer.open("compare").redrawn():
        viewer.upload("pets.csv", b"town,pet\nx,cat\nx,dog\ny,cat\ny,cat\nz,cat\nz,dog\n")
    assert viewer.headlines[1] == "0.693"
    viewer.choose("Group B", "z")
    assert viewer.headlines[1] == "0"


def test_a_table_of_counts_is_named_and_can_be_overruled(viewer):
    with viewer.open("compare").redrawn():
        viewer.upload("counts.tsv", b"A\tB\n120\t20\n30\t110\n8\t40\n")
    assert viewer.headlines[0] == "1.78×10⁻³¹"
    expect(viewer.page.locator(".cv-notes")).to_contain_text("Read as counts in columns")
    viewer.choose("The table holds", "Observations side by side")
    expect(viewer.page.locator(".cv-notes")).to_contain_text("3 in 'A' and 3 in 'B'")
    assert viewer.settings["form"] == "side-by-side"
