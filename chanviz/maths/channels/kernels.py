"""The channel kernels: how one value is shared among neighbouring channels, and read back.

Distances are in channel spacings. A window is three adjacent coefficients (left, middle, right).
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import pi, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.maths.gaussian_kernel import bell

Reals = NDArray[Any]  # float64, or float32 where the caller gave float32
OfWindow = Callable[[Reals, Reals, Reals], Reals]

GAUSS_SCALE = 0.6


@dataclass(frozen=True)
class Kernel:
    width: int  # in spacings, for the layout
    n_active: int  # the channels that one value reaches
    shares: Callable[[Reals, int], Reals]  # (distance past the first of n channels, n) -> [n, ...]
    offset: OfWindow  # of the value from the middle channel; exact for one value, but for rect
    strength: OfWindow  # ranks the modes


def _rect(distance: Reals, _: int) -> Reals:
    return np.ones_like(distance)[None]


def _linear(distance: Reals, _: int) -> Reals:
    return np.stack([1 - distance, distance])


def _cos2(distance: Reals, _: int) -> Reals:
    """(2/3) cos^2(pi u / 3). The outer two are written as sines, to reach exactly 0."""
    left = np.sin(pi / 3 * (1.5 - distance)) ** 2 * (2 / 3)
    right = np.sin(pi / 3 * (distance - 0.5)) ** 2 * (2 / 3)
    return np.stack([left, 1 - left - right, right])


def _bspline(distance: Reals, _: int) -> Reals:
    return np.stack(
        [(1.5 - distance) ** 2 / 2, 0.75 - (distance - 1) ** 2, (distance - 0.5) ** 2 / 2]
    )


def _gauss(distance: Reals, n_active: int) -> Reals:
    """Divided by their sum, which would otherwise ripple by 0.16%."""
    apart = np.subtract.outer(np.arange(n_active, dtype=distance.dtype), distance)
    heights = bell(apart, GAUSS_SCALE)
    return heights / heights.sum(axis=0)


def _evidence(left: Reals, middle: Reals, right: Reals) -> Reals:
    return left + middle + right


def _centroid(left: Reals, middle: Reals, right: Reals) -> Reals:
    total = left + middle + right
    return np.divide(right - left, total, out=np.zeros_like(total), where=total > 0)


def _cos2_offset(left: Reals, middle: Reals, right: Reals) -> Reals:
    return np.arctan2(sqrt(3) * (right - left), 2 * middle - left - right) * (1.5 / pi)


def _cos2_peak(left: Reals, middle: Reals, right: Reals) -> Reals:
    """The height of the sinusoid that the window spans: the best peak is the least-squares fit."""
    outer = left + right
    swing = np.sqrt(3 * (right - left) ** 2 + (2 * middle - outer) ** 2)
    return (outer + middle + swing / 2) / 3


def _gauss_offset(left: Reals, middle: Reals, right: Reals) -> Reals:
    tiny = np.finfo(middle.dtype).tiny
    log_ratio = np.log(np.maximum(right, tiny)) - np.log(np.maximum(left, tiny))
    return log_ratio * (GAUSS_SCALE**2 / 2)


KERNELS = {
    "rect": Kernel(1, 1, _rect, lambda _, m, __: np.zeros_like(m), lambda _, m, __: m),
    "linear": Kernel(2, 2, _linear, _centroid, _evidence),
    "cos2": Kernel(3, 3, _cos2, _cos2_offset, _cos2_peak),
    "bspline": Kernel(3, 3, _bspline, _centroid, _evidence),
    "gauss": Kernel(3, 11, _gauss, _gauss_offset, _evidence),  # a twelfth share is below 1e-18
}
