import numpy as np
import pytest

from chanviz.maths.wavelets import haar_transform


def test_coefficients_are_products_with_the_haar_basis(rng):
    pixels = rng.normal(size=(4, 4))
    flat, step = np.full(4, 0.5), np.array([0.5, 0.5, -0.5, -0.5])
    approximation, (_, coarse) = haar_transform(pixels, 2)
    expected = [step @ pixels @ flat, flat @ pixels @ step, step @ pixels @ step]
    np.testing.assert_allclose(coarse.ravel(), expected)
    assert approximation.item() == pytest.approx(flat @ pixels @ flat)


def test_the_transform_of_a_batch_is_orthonormal():
    approximation, details = haar_transform(np.eye(128).reshape(128, 8, 16), 3)
    matrix = np.hstack([part.reshape(128, -1) for part in (approximation, *details)])
    np.testing.assert_allclose(matrix @ matrix.T, np.eye(128), atol=1e-15)


def test_odd_sides_masks_and_too_many_levels():
    pixels = np.ones((5, 7), dtype=float)
    pixels[0, 0] = np.nan
    (details,) = haar_transform(pixels, 1).details
    assert (details.shape, np.isnan(details).sum()) == ((3, 2, 3), 3)
    with pytest.raises(ValueError, match="n_levels must be a whole number from 1 to 2"):
        haar_transform(pixels, 3)
