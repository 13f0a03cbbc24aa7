"""A model applied to a window of an image, in overlapping blocks that leave no seams."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from chanviz.maths.arrays import OUTSIDE, UNPAINTED, Bools, Floats, RegionMap
from chanviz.maths.bayes import most_probable
from chanviz.maths.image_sample import Box, bounding_box, finite_inside, luma_of, shape_of
from chanviz.maths.segmentation.level_rules import LevelRule
from chanviz.maths.segmentation.potts import Field, Spacing, mean_field

if TYPE_CHECKING:
    from chanviz.maths.segmentation.model import RegionModel

Progress = Callable[[float], object]
PosteriorReceiver = Callable[[Box, Field], object]

_PICTURE_BLOCK = 80_000  # pixels: a block's fields stay in the processor's cache
_VOLUME_BLOCK = 16_000_000  # pixels x fields: margins would outweigh small blocks


@dataclass(frozen=True, eq=False)
class View:
    """`spans` are the pixels of the window along each axis. A block counts within the window."""

    model: RegionModel
    image: NDArray[Any]
    mask: Bools | None
    strokes: NDArray[Any] | None
    spans: tuple[range, ...]
    n_sweeps: int

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.spans))

    def region_map(self, progress: Progress, on_posterior: PosteriorReceiver | None) -> RegionMap:
        progress(0.0)
        rule, region_map = self.model.rule, np.full(self.shape, OUTSIDE, dtype=np.uint8)
        blocks = self._blocks(is_needed_outside=bool(on_posterior))
        for n_done, block in enumerate(blocks, 1):
            if on_posterior or not rule:
                posterior = self.posterior(block)
            if on_posterior:
                on_posterior(block, posterior)
            region_map[block] = self._by_rule(rule, block) if rule else _likeliest(posterior)
            progress(n_done / len(blocks))
        return region_map

    def assembled(self, part: Callable[[Box], NDArray[Any]], size: int, kind: type) -> NDArray[Any]:
        """[*space, size] from a function that gives each block's [size, *space]."""
        whole: NDArray[Any] = np.empty((size, *self.shape), dtype=kind)
        for block in self._blocks(is_needed_outside=True):
            whole[:, *block] = part(block)
        return np.moveaxis(whole, 0, -1)

    def posterior(self, block: Box) -> Field:
        model = self.model
        if model.method == "otsu" and model.rule:
            regions = self._by_rule(model.rule, block)
            return np.array([regions == k for k in range(model.n_regions)], dtype=np.float32)
        source, core = self._source(block, self.n_sweeps + model.reach)
        levels, inside = self._levels(source)
        log_joint = model.log_joint(levels)
        if self.strokes is not None:
            is_painted = self.strokes[source] != UNPAINTED
            painted = self.strokes[source][is_painted]
            require_regions(painted, model.n_regions)
            is_own = painted == np.arange(model.n_regions)[:, None]
            log_joint[:, is_painted] = np.where(is_own, 0, -np.inf)
        return mean_field(
            log_joint, inside, model.strength, self.n_sweeps, model.aversions, self._spacing
        )[:, *core]

    def levels(self, block: Box) -> Floats:
        source, core = self._source(block, self.model.reach)
        levels, inside = self._levels(source)
        return np.where(inside, levels, np.nan)[:, *core]

    @property
    def _spacing(self) -> Spacing:
        """A volume of one slice has no neighbours in depth."""
        shape, spacing = shape_of(self.image), self.model.spacing
        if len(shape) == 2 or 1 not in shape:
            return spacing
        depth = shape.index(1)
        return tuple(math.inf if a == depth else s for a, s in enumerate(spacing or (1, 1, 1)))

    def _by_rule(self, rule: LevelRule, block: Box) -> RegionMap:
        source, _ = self._source(block, 0)
        pixels, mask = self.image[source], None if self.mask is None else self.mask[source]
        return rule.apply(luma_of(pixels), finite_inside(pixels, mask))

    def _levels(self, source: Box) -> tuple[Floats, Bools]:
        pixels = np.atleast_3d(self.image[source])
        inside = finite_inside(pixels, None if self.mask is None else self.mask[source])
        inside = np.ones(shape_of(pixels), bool) if inside is None else np.ascontiguousarray(inside)
        return self.model.seen(pixels, inside, source, self._spacing), inside

    def _blocks(self, is_needed_outside: bool) -> list[Box]:
        """Near-equal blocks: the longest side is cut until they are small enough."""
        box, model = tuple(slice(0, size) for size in self.shape), self.model
        if self.mask is not None and not is_needed_outside:
            kept = self.mask[self._source(box, 0)[0]]
            box = bounding_box(kept, self.shape) if kept.any() else box
        sizes, counts = np.array([side.stop - side.start for side in box]), np.ones(len(box), int)
        most = _VOLUME_BLOCK // (model.n_regions + model.n_bands + model.reach // 4)
        while np.prod(sizes / counts) > (most if len(box) == 3 else min(most, _PICTURE_BLOCK)):
            # Whole rows suit a rule, which needs no neighbours.
            counts[0 if model.rule and counts[0] < sizes[0] else np.argmax(sizes / counts)] += 1
        cuts = [
            (side.start + size * np.arange(count + 1) // count).tolist()
            for side, size, count in zip(box, sizes, counts, strict=True)
        ]
        return list(product(*(map(slice, ends, ends[1:]) for ends in cuts)))

    def _source(self, block: Box, margin: int) -> tuple[Box, Box]:
        """The part of the image that holds `block` with a margin, and the block within that."""
        source, core = [], []
        for span, side, size in zip(self.spans, block, self.image.shape, strict=False):
            part, step = span[side], span.step
            before = min(margin, part.start // step)
            stop = min(size, part[-1] + margin * step + 1)
            source.append(slice(part.start - before * step, stop, step))
            core.append(slice(before, before + len(part)))
        return tuple(source), tuple(core)


def _likeliest(posterior: Field) -> RegionMap:
    regions = most_probable(np.moveaxis(posterior, 0, -1))  # type: ignore[arg-type]
    return np.where(posterior.any(axis=0), regions, OUTSIDE).astype(np.uint8)


def require_regions(painted: NDArray[Any], n_regions: int) -> None:
    if len(wrong := painted[(painted < 0) | (painted >= n_regions)]):
        raise ValueError(
            f"strokes must hold regions from 0 to {n_regions - 1}, or {UNPAINTED} where nothing "
            f"is painted; got {wrong[0]}"
        )
