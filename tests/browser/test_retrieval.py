"""The retrieval lesson's weight and uploads."""

import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from chanviz.lessons.retrieval.tiles import PICTURES


def test_the_fusion_follows_the_weight(viewer):
    histogram, wavelets, _ = viewer.open("retrieval").headlines
    viewer.drag("fusion", viewer.position("precision", -0.03, 0.5), release=False)
    expect(viewer.page.locator(".cv-headlines output")).to_have_text(
        [histogram, wavelets, histogram]
    )
    viewer.release()
    assert viewer.settings == {"weight": "0"}


def test_an_uploaded_query_is_ranked_but_not_scored(viewer, rng):
    file = io.BytesIO()
    Image.fromarray(rng.integers(0, 65536, (300, 400), dtype=np.uint16)).save(file, "PNG")
    with viewer.open("retrieval").redrawn():
        viewer.upload("noise.png", file.getvalue())
    assert viewer.headlines[0] in PICTURES
    viewer.drag("query", viewer.position("query", 100, 200))
    np.testing.assert_allclose(np.array(viewer.settings["query"].split(","), int), 100, atol=2)
    viewer.enter("data", "The collection")
    assert [text[-1] for text in viewer.headlines] == ["%"] * 3


def test_the_openings_matches_follow_the_patch(viewer):
    ranking = viewer.arrive("retrieval").page.get_by_text("1. coins", exact=True)
    expect(ranking).to_be_visible()
    viewer.drag("query", viewer.position("query", 96, 768 - 96), release=False)
    expect(viewer.page.get_by_text("1. brick", exact=True)).to_be_visible()
    viewer.release()
    assert viewer.headlines == ["100%"]
