import numpy as np
import pytest

from chanviz.maths.background import foreground

RADII = np.hypot(*np.ogrid[-40:41, -40:41])
RING = (RADII > 10) & (RADII < 30)


@pytest.mark.parametrize(("ground", "figure", "noise"), [(0, 200, 0), (30, 200, 3), (240, 90, 3)])
def test_the_surround_goes_and_an_enclosed_hole_stays(ground, figure, noise, rng):
    pixels = np.where(RING, figure, ground) + rng.uniform(-noise, noise, RING.shape)
    np.testing.assert_array_equal(foreground(pixels), RADII < 30)
    np.testing.assert_array_equal(foreground(np.dstack([pixels] * 3)), RADII < 30)


def test_a_dim_object_stays_although_otsu_groups_it_with_the_ground():
    pixels = np.where(RADII < 20, 250, np.where(RADII < 30, 20, 0))
    np.testing.assert_array_equal(foreground(pixels), RADII < 30)


def test_nothing_goes_if_the_mask_hides_the_edge_or_the_image_is_constant():
    np.testing.assert_array_equal(foreground(200 * RING, RADII < 35), RADII < 35)
    assert foreground(np.ones((5, 5))).all()
