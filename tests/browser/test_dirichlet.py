"""The Dirichlet lesson's names and main formula."""

from playwright.sync_api import expect


def test_a_drag_and_new_names_reach_the_main_formula(viewer):
    formula = viewer.arrive("dirichlet").page.locator(".cv-main-formula")
    expect(formula).to_contain_text("7+1=8")
    viewer.drag("count-2", viewer.position("counts", 2, 4))
    expect(formula).to_contain_text("4+1=5")
    viewer.enter("names", "tea, <i>milk, juice")
    expect(formula).to_contain_text("<i>milk:")
    expect(viewer.graph("posterior")).to_contain_text("all <i>milk")
    expect(viewer.control("add-2")).to_have_text("<i>milk + 1")


def test_twenty_bins_of_a_billion_fit_the_side_column(viewer):
    viewer.open(f"dirichlet?alpha=0.00123&counts={','.join(['1000000000'] * 20)}")
    lines = viewer.page.locator(".cv-main-formula .cv-formula > div")
    expect(lines.locator("mn")).to_have_count(20)
    assert lines.evaluate("node => node.scrollWidth - node.clientWidth") <= 1
    expect(lines).to_be_in_viewport(ratio=1)
