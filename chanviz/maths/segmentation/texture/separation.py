"""How well each feature, taken alone, tells the painted regions apart."""

import numpy as np

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.segmentation.potts import Field


def separations(painted: Field, regions: Ints) -> Floats:
    """For each feature of `painted` [features, n], the share of its variance between `regions` [n].

    Every painted region has the same weight. With fewer than two, all shares are 0.
    """
    groups = [painted[:, regions == region].astype(float) for region in np.unique(regions)]
    if len(groups) < 2:
        return np.zeros(len(painted))
    between = np.var([group.mean(axis=1) for group in groups], axis=0)
    within = np.mean([group.var(axis=1) for group in groups], axis=0)
    return np.asarray(between / (between + within + 1e-10))  # rounding error separates nothing
