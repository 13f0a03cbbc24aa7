"""Dragging classes that have their own units."""

import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect


def test_the_axes_stay_while_a_class_is_dragged_in_its_own_units(viewer):
    before = viewer.arrive("boundaries").position("plane", 35, 225)
    viewer.drag("mean-a", before, release=False)
    np.testing.assert_allclose(viewer.position("plane", 35, 225), before, atol=0.5)
    viewer.release()
    np.testing.assert_allclose(viewer.position("plane", 35, 225), before, atol=0.5)
    mean = np.array(viewer.settings["mean_a"].split(","), float)
    np.testing.assert_allclose(mean, [35, 225], atol=0.3)
    expect(viewer.page.get_by_role("button", name="Reset zoom")).to_be_hidden()


def test_all_the_features_are_ticked_reloaded_and_saved(viewer):
    viewer.open("boundaries?data=wine&panels=plane")
    with viewer.redrawn():
        viewer.control("all-features").click()
    assert viewer.headlines == ["0.6%", "1.1%", "7.3%"]
    viewer.drag("best", viewer.position("curve", 4, 0.1))
    assert viewer.settings["n_best"] == "4"
    viewer.control("columns").click()
    with viewer.redrawn():
        viewer.page.get_by_role("checkbox", name="proline").click()
    assert len(viewer.settings["columns"].split(",")) == 12
    error = viewer.headlines[0]
    assert viewer.reload().headlines[0] == error
    viewer.press("Save.*")
    file = pd.read_csv(io.BytesIO(viewer.download("Predictions")))
    assert (len(file), f"{(file.label != file.decision).mean():.1%}") == (178, error)
