import numpy as np
import pytest

from chanviz.maths.quantiles import weighted_quantile


@pytest.mark.parametrize("share", [0.01, 0.1, 0.5, 0.77, 1])
def test_a_weight_counts_as_so_many_copies(share):
    rng = np.random.default_rng(0)
    values, weights = rng.normal(size=(4, 30)), rng.integers(0, 9, 30)
    copies = np.repeat(values, weights, axis=1)
    expected = np.quantile(copies, share, axis=1, method="inverted_cdf")
    np.testing.assert_array_equal(weighted_quantile(values, weights, share), expected)
    assert weighted_quantile(values[0], weights, share) == expected[0]
