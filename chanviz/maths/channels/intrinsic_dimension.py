"""How far each patch of an image is flat, an edge or a junction."""

from __future__ import annotations

from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from chanviz.maths.arrays import Bools, require_number
from chanviz.maths.channels.blur import filtered
from chanviz.maths.channels.kernels import Reals
from chanviz.maths.channels.smoothing import gaussian_smooth
from chanviz.maths.image_sample import grey_levels

_GRADIENT_SIGMA = 1.0  # smaller ones see the staircase of a slanted edge as corners
_GRADIENT_RADIUS = 4


def intrinsic_dimension(
    pixels: ArrayLike, sigma: float = 3, contrast: float = 0.1, mask: ArrayLike | None = None
) -> Reals:
    """How far the patch around each pixel is flat, an edge or a junction.

    The structure tensor is the gradient's outer product, averaged over the patch. With its
    eigenvalues e1 >= e2, the shares are (1 - E, E q, E (1 - q)), where q = (e1 - e2) / (e1 + e2)
    and E = (e1 + e2) / (e1 + e2 + e0). e0 is the value of e1 on a straight step of height
    `contrast`.

    The triangle is that of Felsberg, Kalkan and Krueger (2009); these coordinates are not theirs.

    Parameters
    ----------
    pixels : array [height, width] or [height, width, 3]
    sigma : float
        Of the Gaussian patch, in pixels.
    contrast : float
        The height of a step that is half flat and half edge.
    mask : array of bool, optional

    Returns
    -------
    array [height, width, 3]
        The shares of flat, edge and junction, which sum to 1. They are NaN outside `mask`.

    Examples
    --------
    >>> import chanviz as cv
    >>> import numpy as np
    >>> step = np.tile(np.repeat([0, 0.1], 20), (40, 1))
    >>> cv.intrinsic_dimension(step, contrast=0.1)[20, 20].round(1)
    array([0.5, 0.5, 0. ])
    """
    for name, value in (("sigma", sigma), ("contrast", contrast)):
        require_number(name, value, np.inf, is_open=True)
    grey, inside = grey_levels(pixels, mask)
    levels = grey if grey.dtype == np.float32 else grey.astype(float)
    dx, dy = _gradient(levels / float(contrast), inside)
    energy, along, across = (
        gaussian_smooth(product, sigma, inside)
        for product in (dx * dx + dy * dy, dx * dx - dy * dy, 2 * dx * dy)
    )
    if inside is not None:
        energy[~inside] = np.nan
    oriented = np.minimum(np.hypot(along, across), energy)
    unit_step = 1 / (2 * np.pi * _GRADIENT_SIGMA * (_GRADIENT_SIGMA**2 + 2 * sigma**2) ** 0.5)
    total = unit_step + energy
    return np.stack([part / total for part in (unit_step, oriented, energy - oriented)], axis=-1)


def _gradient(grey: Reals, inside: Bools | None) -> list[Reals]:
    """The nearest local mean stands in for a pixel outside, so the mask's rim is not an edge.

    The nearest pixel itself would draw noise out into streaks, which are edges.
    """
    if inside is not None:
        nearest = ndimage.distance_transform_edt(
            ~inside, return_distances=False, return_indices=True
        )
        grey = np.where(inside, grey, gaussian_smooth(grey, 2, inside)[tuple(nearest)])
    along = partial(filtered, sigma=_GRADIENT_SIGMA, radius=_GRADIENT_RADIUS)
    centred = grey - np.median(grey[::16, ::16])  # or a large offset would round into a slope
    return [along(along(centred, axis=a, is_slope=True), axis=b) for a, b in ((-1, -2), (-2, -1))]
