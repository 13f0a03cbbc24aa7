"""Quantiles of weighted values, which NumPy has only from version 2."""

import numpy as np
from numpy.typing import ArrayLike

from chanviz.maths.arrays import Floats


def weighted_quantile(values: ArrayLike, weights: ArrayLike, share: float) -> Floats:
    """Along the last axis, the least value that has `share` of the weight at or below it."""
    order = np.argsort(values, axis=-1)
    below = np.cumsum(np.asarray(weights, dtype=float)[order], axis=-1)
    place = (below / below[..., -1:] < share).sum(axis=-1, keepdims=True)
    return np.take_along_axis(np.asarray(values), np.take_along_axis(order, place, -1), -1)[..., 0]
