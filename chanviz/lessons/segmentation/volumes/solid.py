"""The whole volume, and the cut through it that is on show."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.cache import Cache, lazy
from chanviz.files import Image
from chanviz.files.images.volumes.planes import Plane
from chanviz.lessons.segmentation.subject import Subject
from chanviz.lessons.shared.grey_image import Frame
from chanviz.lessons.shared.pixels import Pixel
from chanviz.lessons.shared.strokes import by_page, painted
from chanviz.maths.arrays import UNPAINTED, Floats, Ints, RegionMap
from chanviz.maths.image_sample import Box, bounding_box
from chanviz.maths.segmentation.gain_field import GainField
from chanviz.maths.segmentation.model import RegionModel

_GRID_VOXELS = 60_000
_N_SAMPLED_CUTS = 9


@dataclass(frozen=True, eq=False)
class Solid(Subject):
    """Its arrays are [slices, height, width], and its pixels have the bands after those.

    Strokes name a cut by its page. The pages run on through the three planes.
    """

    @lazy
    def planes(self) -> tuple[Plane, ...]:
        assert self.volume
        return self.volume.planes

    @lazy
    def pages(self) -> list[tuple[Plane, int]]:
        return [(plane, index) for plane in self.planes for index in range(plane.shape[0])]

    @lazy
    def bounds(self) -> Box:
        """The smallest box that holds the mask."""
        return bounding_box(self.image.mask, self.image.mask.shape)

    @lazy
    def grid(self) -> tuple[Ints, ...]:
        """The places of some voxels inside the mask, at an even step."""
        inside = np.flatnonzero(self.image.mask)
        step = math.ceil(len(inside) / _GRID_VOXELS)
        while math.gcd(step, math.prod(self.image.mask.shape[1:])) > 1:  # or they would line up
            step += 1
        return np.unravel_index(inside[::step], self.image.mask.shape)

    @lazy
    def _cuts(self) -> Cache:
        """Apart from the fits, which a run through the slices would otherwise push out."""
        return Cache()

    def span(self, plane: Plane) -> tuple[Ints, Ints]:
        """The first and the last cut, row and column of this plane that the mask reaches."""
        ends = zip(*((side.start, side.stop - 1) for side in self.bounds), strict=True)
        first, last = np.sort([plane.pixel(*voxel) for voxel in ends], axis=0)
        return first, last

    def cut(self, plane_name: str, number: int) -> "Cut":
        """`number` counts from 1. By default the file's own plane, and the middle of the mask."""
        named = (each for each in self.planes if each.name.lower() == plane_name)
        plane = next(named, self.planes[0])
        first, last = self.span(plane)
        index = min(number, plane.shape[0]) - 1 if number else int(first[0] + last[0] + 1) // 2
        return self._cuts.derived(_cut, self, plane, index)

    def painted(self, strokes: str) -> RegionMap:
        """The strokes of every page, each one voxel deep."""
        regions = np.full(self.image.mask.shape, UNPAINTED, dtype=np.uint8)
        for page, own in by_page(strokes).items():
            if page < len(self.pages):
                plane, index = self.pages[page]
                marks = painted(own, (plane.shape[1], plane.shape[2]))
                np.copyto(plane.cut(regions, index), marks, where=marks != UNPAINTED)
        return regions

    def usual_levels(self, model: RegionModel) -> Floats:
        first, last = self.span(self.planes[0])
        shares = (np.arange(_N_SAMPLED_CUTS) + 0.5) / _N_SAMPLED_CUTS
        numbers = np.unique((first[0] + shares * (last[0] + 1 - first[0])).astype(int)) + 1
        cuts = [self.cut("", number) for number in numbers.tolist()]
        return np.array([cut.levels_over(model, cut.overview) for cut in cuts])


@dataclass(frozen=True, eq=False, kw_only=True)
class Cut(Subject):
    """One slice in one plane. Its histogram is that of the whole volume."""

    solid: Solid
    plane: Plane
    index: int

    @property
    def whole(self) -> Solid:
        return self.solid

    @lazy
    def page(self) -> int:
        earlier = self.solid.planes[: self.solid.planes.index(self.plane)]
        return self.index + sum(plane.shape[0] for plane in earlier)

    @lazy
    def box(self) -> Frame:
        """The same on every slice, so that the picture stands still."""
        first, last = (each.tolist() for each in self.solid.span(self.plane))
        return Frame(first[1], last[1] + 1, first[2], last[2] + 1)

    @lazy
    def slab(self) -> Box:
        """Where it lies in the volume."""
        return self._within(tuple(slice(0, size) for size in self.solid.image.mask.shape))

    @lazy
    def window(self) -> Box:
        """The part of `slab` that the mask reaches on any slice."""
        return self._within(self.solid.bounds)

    def _within(self, box: Box) -> Box:
        depth = self.plane.turn.axes[0]
        at = self.voxel((0, 0))[depth]
        return tuple(slice(at, at + 1) if axis == depth else side for axis, side in enumerate(box))

    def voxel(self, pixel: Pixel) -> tuple[int, ...]:
        return self.plane.voxel(self.index, *pixel)

    def of(self, array: NDArray[Any]) -> NDArray[Any]:
        """Its part of an array [slices, height, width, ...]."""
        return self.plane.cut(array, self.index)

    def spread(self, part: NDArray[Any], fill: float) -> NDArray[Any]:
        """An array over `window`, as one over the whole picture."""
        picture = np.full((*self.shape, *part.shape[3:]), fill, dtype=part.dtype)
        picture[self.box.slices] = self.plane.cut(part, 0)
        return picture

    def gain_over(self, gain: GainField, frame: Frame) -> Floats:
        places: Any = np.ogrid[frame.slices]
        gains = gain.at_places([np.asarray(each) for each in self.voxel(places)])
        return np.broadcast_to(gains, frame.shape)

    def levels_over(self, model: RegionModel, frame: Frame) -> Floats:
        image, model = self.solid.image, replace(model, strength=0)
        levels = model.apply(image.pixels, image.mask, window=self.window).levels
        return self.spread(levels, np.nan)[frame.slices]


def _cut(_: Cache, solid: Solid, plane: Plane, index: int) -> Cut:
    pixels, mask = (plane.cut(each, index) for each in (solid.image.pixels, solid.image.mask))
    aspect = plane.spacing[1] / plane.spacing[2]
    return Cut(
        Image(pixels if solid.n_bands > 1 else pixels[..., 0], mask, pixel_aspect=aspect),
        replace(solid.grey, grey=plane.cut(solid.grey.grey, index), mask=mask),
        None if solid.truth is None else plane.cut(solid.truth, index),
        n_true=solid.n_true,
        background_share=solid.background_share,
        n_masked=solid.n_masked,
        volume=solid.volume,
        solid=solid,
        plane=plane,
        index=index,
    )
