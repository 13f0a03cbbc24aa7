"""A Gaussian blur as products with a banded matrix, which takes a third of SciPy's time."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from chanviz.cache import cached
from chanviz.maths.segmentation.potts import Field
from chanviz.maths.segmentation.presmoothing import reach_of

_RUN = 32  # pixels that one product gives along the axis


def blurred(field: Field, sds: Sequence[float]) -> Field:
    """Over the last axes, with an sd for each. The field is mirrored at its edges."""
    for axis, sd in enumerate(sds, field.ndim - len(sds)):
        if sd and field.shape[axis] > 1:
            field = _along(field, axis, sd)
    return field


def _along(field: Field, axis: int, sd: float) -> Field:
    size, reach = field.shape[axis], reach_of(sd)
    lines = field.reshape(math.prod(field.shape[:axis]), size, -1)
    padded = np.pad(lines, ((0, 0), (reach, reach), (0, 0)), "symmetric")
    found = np.empty(lines.shape, np.float32)
    for start in range(0, size, _RUN):
        n = min(_RUN, size - start)
        band, source = _band(sd)[:n, : n + 2 * reach], padded[:, start : start + n + 2 * reach]
        if lines.shape[2] == 1:
            np.matmul(source[..., 0], band.T, out=found[:, start : start + n, 0])
        else:
            np.matmul(band, source, out=found[:, start : start + n])
    return found.reshape(field.shape)


@cached(32)
def _band(sd: float) -> Field:
    """[_RUN, _RUN + 2 reach]: each row is the kernel, one place on from the row before."""
    reach = reach_of(sd)
    impulses = np.eye(_RUN + 2 * reach, dtype=np.float32)[reach:-reach]
    return gaussian_filter1d(impulses, sd, radius=reach, mode="constant")
