"""Gaussian filters of finite values, with mirrored borders.

On images, products with a band matrix give SciPy's results several times as fast.
"""

from typing import Any

import numpy as np
from scipy import ndimage

from chanviz.cache import cached
from chanviz.maths.arrays import Ints
from chanviz.maths.channels.kernels import Reals
from chanviz.maths.gaussian_kernel import bell

_REACH = 3  # in standard deviations
_BLOCK = 32  # lines that one product gives


def radius_of(sigma: float) -> int:
    return int(_REACH * sigma + 0.5)


def blurred(values: Reals, sigma: float, n_axes: int) -> Reals:
    """Along the last axis of signals, or the last two of images."""
    radius = radius_of(sigma)
    if n_axes == 1:
        return ndimage.gaussian_filter(values, sigma, radius=radius, axes=-1)
    return filtered(filtered(values, sigma, radius, -2), sigma, radius, -1)


def filtered(images: Reals, sigma: float, radius: int, axis: int, is_slope: bool = False) -> Reals:
    """Convolves `axis`, -1 or -2, with a Gaussian or with its derivative."""
    band, result = _band(sigma, radius, is_slope, images.dtype), np.empty_like(images, order="C")
    lines, outputs = images.swapaxes(axis, -1), result.swapaxes(axis, -1)
    size = lines.shape[-1]
    for start in range(0, size, _BLOCK):
        stop = min(start + _BLOCK, size)
        first, last = start - radius, stop + radius
        read = np.s_[first:last] if first >= 0 and last <= size else _mirrored(first, last, size)
        weights = band[: last - first, : stop - start]
        np.matmul(lines[..., read], weights, out=outputs[..., start:stop])
    return result


def _mirrored(first: int, last: int, size: int) -> Ints:
    places = np.arange(first, last) % (2 * size)
    return np.minimum(places, 2 * size - 1 - places)


@cached(64)
def _band(sigma: float, radius: int, is_slope: bool, dtype: np.dtype[Any]) -> Reals:
    """Column j holds the weights from row j on."""
    offsets = np.arange(-radius, radius + 1) / (sigma if radius else 1)
    weights = bell(offsets)
    weights *= (offsets / sigma if is_slope else 1) / weights.sum()
    band = np.zeros((_BLOCK + 2 * radius, _BLOCK), dtype)
    columns = np.arange(_BLOCK)
    band[columns + np.arange(len(weights))[:, None], columns] = weights[:, None]
    return band
