"""The three ways to cut a volume, each turned as it is usually shown."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.files.images.turns import Turn
from chanviz.maths.arrays import Floats

_RIGHT, _FRONT, _HEAD = np.eye(3)
_SIDES = (("left", "right"), ("back", "front"), ("feet", "head"))
_AS_READ = Turn((0, 1, 2), (1, 1, 1))
_PLAIN = {"XY": _AS_READ, "XZ": Turn((1, 0, 2), (1, 1, 1)), "YZ": Turn((2, 0, 1), (1, 1, 1))}


@dataclass(frozen=True)
class Plane:
    """`shape` is its number of cuts, then their height and width, and `spacing` goes with that.

    `sides` names the subject's sides at the picture's top, bottom, left and right, for a scan.
    """

    name: str
    shape: tuple[int, ...]
    spacing: tuple[float, ...]
    sides: tuple[str, ...]
    turn: Turn

    def cut(self, array: NDArray[Any], index: int) -> NDArray[Any]:
        """A view [height, width, ...] of voxels or a map [slices, rows, columns, ...]."""
        return self.turn.of(array)[index]

    def voxel(self, index: int, row: int, column: int) -> tuple[int, ...]:
        """The slice, row and column of the volume at a pixel of a cut."""
        back = self.turn.inverse()
        moved = zip(back.axes, back.signs, strict=True)
        return tuple(self._along((index, row, column)[axis], axis, sign) for axis, sign in moved)

    def pixel(self, *voxel: int) -> tuple[int, ...]:
        """The cut, row and column that show a voxel."""
        moved = enumerate(zip(self.turn.axes, self.turn.signs, strict=True))
        return tuple(self._along(voxel[old], axis, sign) for axis, (old, sign) in moved)

    def _along(self, place: int, axis: int, sign: int) -> int:
        return place if sign > 0 else self.shape[axis] - 1 - place


def planes_of(
    shape: tuple[int, ...], spacing: tuple[float, ...], affine: Floats | None, is_mirrored: bool
) -> tuple[Plane, ...]:
    """The slices as they were read come first. Radiologists see the subject `is_mirrored`."""
    steps = None if affine is None else affine[:3, :3].T
    turns = _PLAIN if steps is None else _anatomical(steps, -1 if is_mirrored else 1)
    planes = [
        Plane(
            name,
            tuple(shape[axis] for axis in turn.axes),
            tuple(spacing[axis] for axis in turn.axes),
            () if steps is None else _sides(steps, turn),
            turn,
        )
        for name, turn in turns.items()
        if turn == _AS_READ or shape[0] > 1
    ]
    return tuple(sorted(planes, key=lambda plane: plane.turn != _AS_READ))


def _anatomical(steps: Floats, mirror: int) -> dict[str, Turn]:
    directions = {  # through the cuts, down, and across
        "axial": (_HEAD, -_FRONT, mirror * _RIGHT),
        "coronal": (_FRONT, -_HEAD, mirror * _RIGHT),
        "sagittal": (_RIGHT, -_HEAD, mirror * _FRONT),
    }
    turns = {name: Turn.towards(steps, np.array(each)) for name, each in directions.items()}
    return {name: turn if turn.axes[0] else _AS_READ for name, turn in turns.items()}


def _sides(steps: Floats, turn: Turn) -> tuple[str, ...]:
    to_world = Turn.towards(steps, np.eye(3)).inverse()
    sides: list[str] = []
    for axis, sign in zip(turn.axes[1:], turn.signs[1:], strict=True):
        sides += _SIDES[to_world.axes[axis]][:: sign * to_world.signs[axis]]
    return tuple(sides)
