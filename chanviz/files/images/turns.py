"""Flips and transposes of a volume, which move its voxels and never resample them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.maths.arrays import Floats


@dataclass(frozen=True)
class Turn:
    """Axis k of the result is the array's axis `axes[k]`, backwards if `signs[k]` is -1."""

    axes: tuple[int, ...]
    signs: tuple[int, ...]

    @classmethod
    def towards(cls, steps: Floats, directions: Floats) -> "Turn":
        """The turn after which the axes, whose `steps` are given, best follow the `directions`."""
        from scipy.optimize import linear_sum_assignment

        cosines = unit_vectors(directions) @ unit_vectors(steps).T
        rows, axes = linear_sum_assignment(np.abs(cosines), maximize=True)
        return cls(tuple(axes.tolist()), tuple(np.where(cosines[rows, axes] < 0, -1, 1).tolist()))

    def of(self, array: NDArray[Any]) -> NDArray[Any]:
        """A view. Further axes, such as bands, stay last."""
        turned = array.transpose(*self.axes, *range(3, array.ndim))
        return turned[tuple(slice(None, None, sign) for sign in self.signs)]

    def inverse(self) -> "Turn":
        axes = np.argsort(self.axes).tolist()
        return Turn(tuple(axes), tuple(self.signs[axis] for axis in axes))

    def matrix(self, shape: tuple[int, ...]) -> Floats:
        """[4, 4], from an index of the result to that of the array, whose shape is given."""
        matrix = np.diag([0.0, 0, 0, 1])
        for new, (old, sign) in enumerate(zip(self.axes, self.signs, strict=True)):
            matrix[old, [new, 3]] = sign, shape[old] - 1 if sign < 0 else 0
        return matrix


def unit_vectors(vectors: Floats) -> Floats:
    """A vector of length 0 stays as it is."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
