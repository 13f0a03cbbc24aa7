"""The sizes, means and sums of squares of classes: all that a Gaussian rule needs of its rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chanviz.maths.arrays import Floats, Ints


class ClassMoments(NamedTuple):
    """`sizes` [K], `means` [K, d], and `scatters` [K, d, d]: sums of squares about the means.

    Everything is measured from a first row or mean, so that a constant feature scatters by
    exactly 0.
    """

    sizes: Ints
    means: Floats
    scatters: Floats

    @staticmethod
    def of(groups: Sequence[Floats]) -> "ClassMoments":
        """From each class's rows as columns [d, n]. No class may be empty."""
        means, scatters = [], []
        for columns in groups:
            offsets = columns - columns[:, :1]
            shift = offsets.mean(axis=1)
            offsets -= shift[:, None]
            means.append(columns[:, 0] + shift)
            scatters.append(offsets @ offsets.T)
        sizes = np.array([columns.shape[1] for columns in groups])
        return ClassMoments(sizes, np.array(means), np.array(scatters))

    @property
    def mean(self) -> Floats:
        """That of all rows."""
        return self.means[0] + self.sizes @ (self.means - self.means[0]) / self.sizes.sum()

    @property
    def within(self) -> Floats:
        return self.scatters.sum(axis=0)

    @property
    def between(self) -> Floats:
        offsets = self.means - self.mean
        return (offsets.T * self.sizes) @ offsets

    @property
    def total(self) -> Floats:
        return self.within + self.between

    def merged(self, members: Sequence[Ints]) -> "ClassMoments":
        """Larger classes, each made of the present ones with these indices."""
        parts = [ClassMoments(self.sizes[k], self.means[k], self.scatters[k]) for k in members]
        return ClassMoments(
            np.array([part.sizes.sum() for part in parts]),
            np.array([part.mean for part in parts]),
            np.array([part.total for part in parts]),
        )
