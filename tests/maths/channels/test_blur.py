"""The band-matrix filters against SciPy's."""

import numpy as np
import pytest
from scipy import ndimage

from chanviz.maths.channels.blur import blurred, filtered, radius_of


@pytest.mark.parametrize("shape", [(1, 1), (5, 7), (32, 64), (33, 131), (3, 70, 2)])
@pytest.mark.parametrize("sigma", [0, 0.1, 0.6, 3, 40])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-6), (np.float64, 1e-14)])
def test_a_blur_is_scipys(shape, sigma, dtype, tolerance):
    images = np.asfortranarray(np.random.default_rng(0).random(shape, dtype))
    expected = ndimage.gaussian_filter(images, sigma, radius=radius_of(sigma), axes=(-2, -1))
    result = blurred(images, sigma, 2)
    assert result.dtype == dtype
    np.testing.assert_allclose(result, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("axis", [-1, -2])
def test_a_slope_is_scipys(axis):
    image = np.random.default_rng(1).random((75, 40))
    expected = ndimage.gaussian_filter1d(image, 1.5, axis, order=1, radius=6)
    np.testing.assert_allclose(filtered(image, 1.5, 6, axis, True), expected, rtol=0, atol=1e-14)
