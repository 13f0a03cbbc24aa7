"""A gain field from the slopes of the image's plateaus.

Where regions are large, a field can sharpen the histogram by cancelling the steps between them.
A true gain also tilts each region, which the ratios of nearby levels show with no map.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.image_sample import bounding_box
from chanviz.maths.segmentation.gain_field import (
    DARKEST,
    FEWEST_POINTS,
    GainField,
    field_of,
    grid_points,
    terms_at,
)

_WIDTH = 9.0  # so wide that a point's level is the mean of its patch
_LEAST_LAG, _LEAST_LAG_PIXELS = 4, 6
_DEGREE = 3
_ROUNDS = 8
_CROSSING = 4.0  # median misfits, beyond which a pair lies across an edge


def plateau_gain(image: NDArray[Any], mask: Bools | None) -> GainField | None:
    """The cubic field that the plateaus show; None if the image has too few points to tell."""
    box = bounding_box(mask, image.shape)
    rows, columns, levels, _ = grid_points(image, mask, _WIDTH)
    is_lit = levels > DARKEST * max(np.quantile(levels, 0.99), 0)
    rows, columns, levels = rows[is_lit], columns[is_lit], levels[is_lit] / levels.max()
    first, second = _pairs(rows, columns)
    if len(first) < FEWEST_POINTS or not levels.std():
        return None
    darker = np.minimum(levels[first], levels[second])

    def steps(logs: Floats) -> Floats:
        """In units of level, since noise is no smaller in the dark."""
        return darker * (logs[..., first] - logs[..., second])

    terms = terms_at(rows, columns, box, _DEGREE)
    observed, design = steps(np.log(levels)), steps(terms)
    found = np.zeros(len(terms))
    for _ in range(_ROUNDS):  # Tukey's biweight
        misfits = observed - found @ design
        usual = np.median(np.abs(misfits)) + 1e-9
        weighted = design * _nearness(misfits / usual) ** 2
        found[:] = np.linalg.lstsq(weighted @ design.T, weighted @ observed)[0]
    return field_of(found, terms, box)


def _nearness(misfits: Floats) -> Floats:
    return np.maximum(1 - (misfits / _CROSSING) ** 2, 0)


def _pairs(rows: Ints, columns: Ints) -> Ints:
    """Indices [2, pairs] of the points that lie a few steps of their grid apart, down or across."""
    found = [np.empty((2, 0), np.intp)]
    for along, beside in ((rows, columns), (columns, rows)):
        if len(gaps := np.diff(np.unique(along))):
            lag = gaps.min() * max(_LEAST_LAG, -(-_LEAST_LAG_PIXELS // gaps.min()))
            places = along * (beside.max() + 1) + beside
            moved = places + lag * (beside.max() + 1)
            found.append(np.array(np.intersect1d(places, moved, True, return_indices=True)[1:]))
    return np.hstack(found)
