"""What is measured around each pixel. No feature changes when the image is turned."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from chanviz.cache import lazy
from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.segmentation.potts import Field, Spacing, nearness
from chanviz.maths.segmentation.presmoothing import reach_of
from chanviz.maths.segmentation.texture.blur import blurred

BLURS = (0.5, 1.5, 3.0, 8.0)  # sds, in pixels along the finest axis
REACH = reach_of(BLURS[0]) + reach_of(BLURS[-1])
MOST_COLOURS = 8

# Each blur has a feature for every colour. The other kinds have one, of the grey level.
Kind = Literal[
    "level", "blur-fine", "blur-medium", "blur-coarse",
    "edges-fine", "spots-fine", "lines-fine", "edges-coarse", "spots-coarse", "lines-coarse",
    "roughness-fine", "roughness-coarse",
]  # fmt: skip
KINDS: tuple[Kind, ...] = get_args(Kind)

_LEAST_ROUGHNESS = 1e-4  # of the grey level's variance
_FARTHEST = 100  # sds from the mean: a hot pixel must not light up the widest blur


def without_extremes(values: NDArray[Any]) -> Floats:
    """Each row of [rows, n] without its outer half percents, where hot pixels would lie."""
    low, high = np.quantile(values, [0.005, 0.995], axis=1, keepdims=True)
    return np.where(high > low, values.clip(low, high), values).astype(float)


@dataclass(frozen=True, eq=False)
class Features:
    """A pixel's colours are `projection` @ (bands - `centre`), and its grey is `mix` @ colours.

    Colours are the bands in units of their sds, or the principal components of many bands.
    """

    centre: Floats
    projection: Floats
    mix: Floats

    @classmethod
    def suited_to(cls, pixels: NDArray[Any]) -> "Features":
        """From a sample [bands, n] of an image."""
        bands = without_extremes(pixels.astype(float))
        centre, spans = bands.mean(axis=1), np.ptp(bands, axis=1)
        spans[spans == 0] = 1
        sds = spans * ((bands - centre[:, None]) / spans[:, None]).std(axis=1)
        projection = np.diag(1 / np.where(sds > 0, sds, 1))
        colours = projection @ (bands - centre[:, None])
        variances, axes = np.linalg.eigh(colours @ colours.T / colours.shape[1])
        # The first principal component, as bands that oppose each other would cancel in a mean.
        axes = axes[:, ::-1].T / math.sqrt(variances[-1] or 1)
        axes[0] *= np.sign(axes[0].sum()) or 1
        if len(bands) <= MOST_COLOURS:
            return cls(centre, projection, axes[0])
        return cls(centre, axes[:MOST_COLOURS] @ projection, np.eye(MOST_COLOURS)[0])

    @property
    def n_colours(self) -> int:
        return len(self.mix)

    @property
    def kinds(self) -> Ints:
        """Each feature's place in KINDS."""
        places = np.arange(len(KINDS))
        return places.repeat(np.where(places < len(BLURS), self.n_colours, 1))

    @lazy
    def restoring(self) -> Floats:
        """[bands, colours]: the inverse of `projection`, as far as it has one."""
        return np.asarray(np.linalg.pinv(self.projection, 0))

    def levels(self, colours: NDArray[Any]) -> Floats:
        """The bands [bands, ...] that `colours` [colours, ...] stand for."""
        bands = np.tensordot(self.restoring, colours, 1)
        return np.asarray((bands.T + self.centre).T)

    def of(self, pixels: NDArray[Any], inside: Bools, spacing: Spacing) -> Field:
        """[features, *space] of `pixels` [*space, bands]. Pixels outside have no say."""
        shares = nearness(spacing, inside.ndim)
        planes = self._colours(pixels, inside)
        weights = None if inside.all() else inside.astype(np.float32)
        totals = [_total_weight(weights, sd, shares) for sd in BLURS]
        blurs = [
            _blurred(planes, sd, shares) / total for sd, total in zip(BLURS, totals, strict=True)
        ]
        mix = self.mix.astype(np.float32)
        sharp, finest, fine, medium = (np.tensordot(mix, each, 1) for each in (planes, *blurs[:3]))
        detail = np.square(sharp - finest) * inside
        energies = (_blurred(detail, BLURS[at], shares) / totals[at] for at in (1, -1))
        roughness = [np.log(energy + _LEAST_ROUGHNESS) for energy in energies]
        shapes = [*_shapes(fine, BLURS[1], shares), *_shapes(medium, BLURS[2], shares)]
        return np.concatenate([*blurs, *(each[None] for each in (*shapes, *roughness))])

    def _colours(self, pixels: NDArray[Any], inside: Bools) -> Field:
        """[colours, *space], with 0 outside."""
        centred = np.subtract(np.moveaxis(pixels, -1, 0).T, self.centre, order="F").T
        if not inside.all():
            np.copyto(centred, 0, where=~inside)
        colours = np.tensordot(self.projection, centred, 1)
        return colours.clip(-_FARTHEST, _FARTHEST, out=colours).astype(np.float32)


def _blurred(field: Field, sd: float, shares: list[float]) -> Field:
    return blurred(field, [sd * share for share in shares])


def _total_weight(inside: Field | None, sd: float, shares: list[float]) -> Field | np.float32:
    """Dividing a blur by this makes it a mean of the pixels inside."""
    return np.float32(1) if inside is None else np.maximum(_blurred(inside, sd, shares), 1e-20)


def _shapes(grey: Field, sd: float, shares: list[float]) -> tuple[Field, Field, Field]:
    """The gradient's length, and the mean and the sd of the Hessian's eigenvalues.

    They respond to edges, to spots and to lines. Lengths are counted in units of `sd`.
    """

    def slope(field: Field, axis: int) -> Field:
        if field.shape[axis] == 1 or not shares[axis]:
            return np.zeros_like(field)
        return np.asarray(np.gradient(field, 1 / (sd * shares[axis]), axis=axis))

    axes = range(grey.ndim)
    n_axes = np.count_nonzero(shares)
    slopes = [slope(grey, axis) for axis in axes]
    bends = np.array([slope(slopes[axis], axis) for axis in axes if shares[axis]])
    spots = bends.mean(axis=0)
    spread = np.square(bends - spots).sum(axis=0)
    for first, second in combinations(axes, 2):
        spread += 2 * np.square(slope(slopes[first], second))
    return np.sqrt(np.square(slopes).sum(axis=0)), spots, np.sqrt(spread / int(n_axes))
