"""Arguments that NumPy would quietly turn into something else."""

from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

import chanviz as cv

LEVELS = np.random.default_rng(0).normal(np.indices((40, 60))[1] // 20, 0.1)
HIDDEN = np.random.default_rng(1).random(LEVELS.shape) < 0.1


def masked(dtype=float):
    return np.ma.array(np.where(HIDDEN, -9999, LEVELS), dtype, mask=HIDDEN)


@pytest.mark.parametrize("dtype", [np.float32, float])
@pytest.mark.parametrize(
    "call",
    [
        lambda pixels, mask: cv.segment(pixels, 3, mask).region_map,
        lambda pixels, mask: cv.channel_smooth(pixels, mask=mask).values,
        lambda pixels, mask: cv.intrinsic_dimension(pixels, mask=mask),
    ],
)
def test_a_masked_arrays_mask_joins_the_given_one(call, dtype):
    for mask in (None, np.indices(LEVELS.shape)[0] > 4):
        both = ~HIDDEN if mask is None else ~HIDDEN & mask
        np.testing.assert_array_equal(call(masked(dtype), mask), call(LEVELS.astype(dtype), both))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cv.Copula(masked().ravel(), LEVELS.ravel()), "x must have no masked"),
        (lambda: cv.ChannelBasis(9, domain=(-1, 3)).accumulate(masked(np.float32)), "no masked"),
        (lambda: cv.fit_mixture(masked().ravel(), 2), "no masked"),
        (lambda: cv.IndependentField.fit(masked(int), HIDDEN, 4), "image must have no masked"),
        (lambda: cv.segment(Image.new("P", (9, 9)), 2), "palette"),
        (lambda: cv.channel_smooth(LEVELS, sigma=(1, 2)), "sigma must be a number"),
        (lambda: cv.intrinsic_dimension(LEVELS, contrast=None), "contrast must"),
        (lambda: cv.Dirichlet([1, 2]).interval([0.5, 0.9]), "mass must"),
        (lambda: cv.ChannelBasis(9).posterior([0.3]).interval([0.5, 0.9]), "mass must"),
    ],
)
def test_what_cannot_be_honoured_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_sizes_may_have_a_pixels_type():
    image = np.uint8(np.indices((20, 30))[1] * 7)
    fitted = cv.IndependentField.fit(image, image > 99, image.max() + 1)
    assert fitted.marginals.shape == (2, 204)
    expected = cv.segment(LEVELS, 3).region_map
    np.testing.assert_array_equal(cv.segment(LEVELS, np.uint8(3)).region_map, expected)
    np.testing.assert_array_equal(
        cv.channel_smooth(LEVELS, np.uint8(9)), cv.channel_smooth(LEVELS, 9)
    )


@pytest.mark.parametrize("dtype", [np.float32, float])
@pytest.mark.parametrize("first", [0, 20, -37, 1234])
@pytest.mark.parametrize("n_bins", [3, 8, 10, 24])
def test_a_decimal_on_an_edge_goes_up_as_in_exact_arithmetic(first, n_bins, dtype):
    tenths = np.arange(121)
    bins = [min(int(Fraction(int(each), 120) * n_bins), n_bins - 1) for each in tenths]
    values = ((first + tenths) / 10).astype(dtype)
    basis = cv.ChannelBasis(n_bins, "rect", (float(values[0]), float(values[-1])))
    np.testing.assert_array_equal(basis.encode(values).argmax(axis=1), bins)
    np.testing.assert_array_equal(basis.accumulate(values), np.bincount(bins))


def test_float32_stays_float32_in_any_kind_of_array():
    values = np.ma.array([0.2, 0.7], np.float32)
    assert cv.ChannelBasis(5).encode(values).dtype == np.float32
    assert cv.channel_smooth(values).values.dtype == np.float32
