"""The comparison lesson's second histogram, its sweeps and its tables."""

from playwright.sync_api import expect


def test_typing_a_keeps_b(viewer):
    viewer.open("compare?counts_a=6,0,3").enter("counts_a", "3, 3, 3")
    assert viewer.settings == {"counts_a": "3,3,3", "counts_b": "3,3,3"}
    assert viewer.headlines[2:] == ["0", "0"]
    viewer.enter("counts_a", "1, 2, 3, 4")
    assert viewer.settings == {"counts_a": "1,2,3,4", "counts_b": "3,3,3,0"}
    viewer.enter("counts_b", "1, 2")
    expect(viewer.page.locator(".cv-problem")).to_contain_text("each of the 4 bins")


def test_the_sweeps_follow_their_cursor_and_buttons(viewer):
    viewer.open("compare?view=size").drag("cursor", viewer.position("factor", 3.3, 0))
    assert abs(int(viewer.settings["size"]) - 2000) <= 100
    viewer.enter("view", "Prior α")
    best = float(viewer.headlines[2])
    with viewer.redrawn():
        viewer.control("best").click()
    assert round(float(viewer.settings["alpha"]), 2) == best


def test_two_groups_of_an_upload_are_compared(viewer):
    with viewer.open("compare").redrawn():
        viewer.upload("pets.csv", b"town,pet\nx,cat\nx,dog\ny,cat\ny,cat\nz,cat\nz,dog\n")
    assert viewer.headlines[2] == "0.693"
    viewer.enter("group_b", "z")
    assert viewer.headlines[2] == "0"


def test_a_table_of_counts_is_named_and_can_be_overruled(viewer):
    with viewer.open("compare").redrawn():
        viewer.upload("counts.tsv", b"A\tB\n120\t20\n30\t110\n8\t40\n")
    assert viewer.headlines[1] == "5.6×10³⁰ to 1"
    expect(viewer.page.locator(".cv-notes")).to_contain_text("Read as counts in columns")
    viewer.enter("form", "Observations side by side")
    expect(viewer.page.locator(".cv-notes")).to_contain_text("3 in 'A' and 3 in 'B'")
    assert viewer.settings["form"] == "side-by-side"


def test_the_longest_toolbar_fits_one_row(viewer):
    viewer.page.set_viewport_size({"width": 1280, "height": 720})
    header = "place,size of the bird in plain words,count of the birds that were seen"
    rows = "".join(
        f"{g},{b},{n}\n" for g in ("town", "farm") for n, b in enumerate(("low", "high"))
    )
    with viewer.open("compare?view=size").redrawn():
        viewer.upload("a survey of garden birds.csv", f"{header}\n{rows}".encode())
    expect(viewer.control("count_column")).to_be_visible()
    cut = viewer.page.locator(".cv-fields, .cv-fields .cv-field > span").evaluate_all(
        "nodes => nodes.filter(n => n.scrollWidth > n.clientWidth).map(n => n.textContent)"
    )
    assert cut == []


def test_a_drag_turns_the_openings_verdict(viewer):
    viewer.arrive("compare")
    assert viewer.headlines[0] == "Strong"
    viewer.drag("counts_a", viewer.centre("counts_b"))
    assert viewer.settings["counts_a"] == viewer.settings["counts_b"]
    assert float(viewer.headlines[1].removesuffix(" to 1")) > 3
    assert "Odds for no difference" in viewer.page.locator(".cv-rail").inner_text()
    assert viewer.settings["names"] == "bike,bus,car"
