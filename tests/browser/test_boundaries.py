"""Dragging classes that have their own units."""

import numpy as np


def test_the_axes_stay_while_a_class_is_dragged_in_its_own_units(viewer):
    before = viewer.arrive("boundaries").position("plane", 35, 225)
    viewer.drag("mean-a", before, release=False)
    np.testing.assert_allclose(viewer.position("plane", 35, 225), before, atol=0.5)
    viewer.release()
    np.testing.assert_allclose(viewer.position("plane", 35, 225), before, atol=0.5)
    mean = np.array(viewer.settings["mean_a"].split(","), float)
    np.testing.assert_allclose(mean, [35, 225], atol=0.3)
