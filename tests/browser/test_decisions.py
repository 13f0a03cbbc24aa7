"""Priors, losses and classes in bayes-rule and boundaries, as a viewer sets them."""

import pytest
from playwright.sync_api import expect


def type_beside(viewer, slider, text):
    box = viewer.page.locator(f'.cv-slider:has([data-handle="{slider}"]) input:not([type=range])')
    with viewer.redrawn():
        box.fill(text)
        box.press("Enter")


@pytest.mark.parametrize(
    ("lesson", "count"), [("bayes-rule", "classes"), ("boundaries", "n_classes")]
)
def test_typed_priors_hold_and_outlast_a_removed_class(viewer, lesson, count):
    viewer.open(lesson).enter(count, "4")
    for k, share in enumerate(("0.4", "0.3", "0.2", "0.1"), start=1):
        type_beside(viewer, f"class_priors-{k}", share)
    assert viewer.settings["class_priors"] == "0.4,0.3,0.2,0.1"

    names = viewer.control("remove").locator("option:not([hidden])").all_text_contents()
    viewer.enter("remove", names[1])
    assert viewer.settings["class_priors"] == "0.4,0.2,0.1"
    expect(viewer.control("remove")).to_have_value("\0")
    labels = viewer.reload().page.locator(".cv-slider").filter(has_text="Prior of")
    expect(labels).to_contain_text([f"Prior of {names[k]}" for k in (0, 2, 3)])


def test_the_slider_and_the_matrix_show_the_same_loss(viewer):
    type_beside(viewer.open("bayes-rule?step=loss"), "loss-1", "50")
    expect(viewer.control("loss-0")).to_have_value("0, 50")
    viewer.enter("loss-0", "0, 70")
    assert viewer.settings["loss"] == "0,70,5,0"


def test_the_opening_is_dragged_in_its_own_units_on_a_still_axis(viewer):
    ticks = viewer.arrive("bayes-rule").graph("densities").locator(".xtick").all_text_contents()
    viewer.drag("probe", viewer.position("densities", 120, 0.01))
    assert float(viewer.settings["probe"]) == pytest.approx(120, abs=0.3)
    assert float(viewer.headlines[1].rstrip("%")) == pytest.approx(20, abs=1)
    viewer.drag("mean-2", viewer.position("densities", 185, 0.01))
    assert float(viewer.settings["means"].split(",")[1]) == pytest.approx(185, abs=0.5)
    assert viewer.reload().graph("densities").locator(".xtick").all_text_contents() == ticks
    viewer.enter("names", "well, ill")
    expect(viewer.graph("posteriors")).to_contain_text("well")


def test_the_explanation_follows_the_step(viewer):
    viewer.open("bayes-rule").enter("step", "Reject")
    expect(viewer.page.get_by_text("A doubtful fish can go to a person")).to_be_visible()
