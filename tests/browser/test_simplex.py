"""The simplex lesson's own controls."""

from playwright.sync_api import expect


def test_shares_typed_in_turn_all_hold(viewer):
    viewer.open("simplex").enter("shape", "Tetrahedron")
    for name, share in zip(("P₁", "P₂", "P₃", "P₄"), ("0.4", "0.3", "0.2", "0.1"), strict=True):
        box = viewer.page.locator(f'.cv-slider input:not([type=range])[aria-label="{name}"]')
        box.fill(share)
        box.press("Enter")
    viewer.settled()
    expect(viewer.control("probs")).to_have_value("0.4, 0.3, 0.2, 0.1")
    assert viewer.settings == {"probs": "0.4,0.3,0.2,0.1"}


def test_an_upload_and_its_columns_outlast_another_view(viewer):
    with viewer.open("simplex?probs=4,3,2,1").redrawn():
        viewer.upload("soil.csv", b"Sand (%),silt,clay,stone\n70,20,10,3\n15,25,60,9\n33,37,30,1\n")
    expect(viewer.page.get_by_role("slider", name="Share 0–1: Sand (%)")).to_be_visible()
    viewer.enter("part3", "stone")
    figures = viewer.figures()
    viewer.enter("show", "Exact")
    assert viewer.settings["part3"] == "stone"
    expect(viewer.page.get_by_text("It can land only on a lattice")).to_be_visible()
    viewer.enter("show", "A table")
    expect(viewer.control("part3")).to_have_value("stone")
    expect(viewer.page.get_by_text("Divide three amounts")).to_be_visible()
    assert viewer.figures() == figures
