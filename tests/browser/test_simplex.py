"""The simplex lesson's own controls."""

import io
from itertools import combinations

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from chanviz.maths.simplex import TRIANGLE

TEXT_BOXES = "all => all.map(each => [each.textContent, each.getBoundingClientRect().toJSON()])"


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
    expect(viewer.control("part1")).to_have_text("Sand (%)")
    viewer.tick("part3", "stone")
    figures = viewer.figures()
    viewer.enter("show", "Exact")
    assert viewer.settings["part3"] == "stone"
    expect(viewer.page.get_by_text("It can land only on a lattice")).to_be_visible()
    viewer.enter("show", "A table")
    expect(viewer.control("part3")).to_have_text("stone")
    expect(viewer.page.get_by_text("Divide three amounts")).to_be_visible()
    assert viewer.figures() == figures


def test_crowded_samples_are_named_without_overlap_and_saved(viewer):
    shares = np.random.default_rng(0).dirichlet([3, 2, 1], 36)
    table = pd.DataFrame(100 * shares, columns=["sand", "silt", "clay"])
    table.insert(0, "sample", [f"Well MW-{n}" for n in range(36)])
    with viewer.open("simplex").redrawn():
        viewer.upload("soil.csv", table.to_csv(index=False).encode())
    viewer.page.mouse.move(*viewer.position("simplex", *shares[6] @ TRIANGLE))
    expect(viewer.page.get_by_text("Well MW-6 · row 7")).to_be_visible()

    def require_no_overlap():
        texts = viewer.graph("simplex").locator(".textpoint text").evaluate_all(TEXT_BOXES)
        assert sum("Well" in text for text, _ in texts) >= 8
        for (first, a), (second, b) in combinations(texts, 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
            assert min(across, down) <= 0.5, (first, second)

    require_no_overlap()
    viewer.pull(viewer.position("simplex", 0.1, 0.05), viewer.position("simplex", 0.7, 0.5))
    assert "zoom" in viewer.settings
    require_no_overlap()
    viewer.page.get_by_role("button", name="Save").click()
    saved = pd.read_csv(io.BytesIO(viewer.download("Rows")))
    np.testing.assert_allclose(saved.iloc[:, 2:], shares)
