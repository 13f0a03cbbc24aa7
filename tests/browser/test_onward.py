"""The buttons that carry a lesson's state, and its upload, into another lesson."""

import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect


def follow(viewer, label, lesson, figure):
    viewer.page.get_by_role("button", name=label).click()
    viewer.page.wait_for_url(f"**/{lesson}?*")
    expect(viewer.graph(figure)).to_be_visible()
    viewer.settled()


def test_an_uploaded_image_leads_through_mixtures_to_bayes_rule(viewer):
    levels = np.random.default_rng(0).normal(np.repeat([80, 150], 40), 18, (60, 80))
    file = io.BytesIO()
    Image.fromarray(levels.clip(0, 255).astype(np.uint8)).save(file, "PNG")
    with viewer.open("segmentation?n_regions=2").redrawn():
        viewer.upload("halves.png", file.getvalue())
    upload = viewer.settings["data"]

    follow(viewer, "histogram step by step", "mixtures", "responsibilities")
    carried = {"view": "line", "data": f"{upload}.levels", "n_components": "2"}
    assert viewer.settings == {**carried, "step": "0", "panels": "fit,responsibilities"}
    expect(viewer.graph("fit").locator(".xtitle")).to_have_text("grey level")
    with viewer.redrawn():
        viewer.control("last").click()

    follow(viewer, "Decide between these components", "bayes-rule", "densities")
    expect(viewer.graph("densities").locator(".xtitle")).to_have_text("x = grey level")
    assert 2.2 < float(viewer.headlines[1].rstrip("%")) < 3  # Φ(−35 / 18) is 2.6%


def test_the_next_lesson_opens_at_its_top(viewer):
    main = viewer.open("dirichlet").page.get_by_test_id("stMain")
    main.evaluate("main => main.scrollTop = 300")
    viewer.page.locator(".st-key-onward button").first.click()
    expect(viewer.graph("posteriors")).to_be_visible()
    viewer.settled()
    assert main.evaluate("main => main.scrollTop") == 0


def test_a_tables_names_reach_bayes_rule_as_text(viewer):
    rows = [f'{k % 7 + 3 * (k % 2)},{k % 5},"{["<b>a, b</b>", "**c**"][k % 2]}"' for k in range(40)]
    with viewer.open("boundaries").redrawn():
        viewer.upload("own.csv", "\n".join(["<i>w</i>,h,kind", *rows]).encode())
    follow(viewer, "horizontal feature alone", "bayes-rule", "densities")
    viewer.reload().enter("step", "Priors")
    expect(viewer.graph("priors")).to_contain_text("<b>a, b</b>")
    explanation = viewer.page.locator(".st-key-explanation")
    expect(explanation).to_contain_text("A new case arrives")
    expect(viewer.page.get_by_text("ω₁ is **c**")).to_be_visible()
    expect(explanation).to_contain_text("<i>w</i>")
    assert "fish" not in viewer.page.get_by_test_id("stMain").inner_text()
