"""The orthonormal two-dimensional Haar wavelet transform."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from chanviz.maths.arrays import Floats, as_floats, require_whole

ORIENTATIONS = ("horizontal", "vertical", "diagonal")  # of the edges that a sub-band responds to


class Pyramid(NamedTuple):
    """`details[0]` is the finest level. Each is [..., 3, height, width], by ORIENTATIONS."""

    approximation: Floats
    details: list[Floats]


def haar_transform(pixels: ArrayLike, n_levels: int) -> Pyramid:
    """Of images [..., height, width]; each level halves both sides, dropping an odd last line.

    Where nothing is dropped, the sum of squares is kept. A NaN pixel makes NaN only of the
    coefficients whose square covers it, which is how to apply a mask.
    """
    smooth = as_floats("pixels", pixels)
    if smooth.ndim < 2 or min(smooth.shape[-2:]) < 2:
        raise ValueError(
            f"pixels must have shape [..., height, width], both at least 2; got {smooth.shape}"
        )
    require_whole("n_levels", n_levels, 1, min(smooth.shape[-2:]).bit_length() - 1)
    details = []
    for _ in range(n_levels):
        height, width = (side // 2 * 2 for side in smooth.shape[-2:])
        upper, lower = smooth[..., 0:height:2, :width], smooth[..., 1:height:2, :width]
        sums, steps = (upper + lower) / 2, (upper - lower) / 2
        bands = (
            steps[..., ::2] + steps[..., 1::2],
            sums[..., ::2] - sums[..., 1::2],
            steps[..., ::2] - steps[..., 1::2],
        )
        details.append(np.stack(bands, axis=-3))
        smooth = sums[..., ::2] + sums[..., 1::2]
    return Pyramid(smooth, details)
