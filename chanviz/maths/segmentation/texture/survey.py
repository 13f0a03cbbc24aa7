"""An image's features at chosen pixels, in memory that does not grow with the image."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.cache import lazy
from chanviz.maths.arrays import Bools, Ints
from chanviz.maths.image_sample import Box
from chanviz.maths.segmentation.potts import Field, Spacing, nearness
from chanviz.maths.segmentation.statistics import strips
from chanviz.maths.segmentation.texture.features import REACH, Features

_SAMPLE = 2000  # pixels that stand for the whole image
_MOST_AT_ONCE = 10_000_000  # pixels x (features + bands)
_SETTING_UP = 5000  # pixels whose features take as long as starting on another box


@dataclass(frozen=True, eq=False)
class TextureSurvey:
    """All that needs no strokes. `image` is [*space, bands], and finite where `inside` is true."""

    image: NDArray[Any]
    inside: Bools | None
    spacing: Spacing = None

    @lazy
    def places(self) -> Ints:
        """[axes, n]: the sample, drawn evenly from the pixels inside."""
        shape, rng = self.image.shape[:-1], np.random.default_rng(0)
        size = math.prod(shape) if self.inside is None else np.count_nonzero(self.inside)
        n_drawn = min(size, _SAMPLE)
        ranks = ((np.arange(n_drawn) + rng.random(n_drawn)) * (size / n_drawn)).astype(np.intp)
        if self.inside is None:
            return np.array(np.unravel_index(ranks, shape))
        found = []
        for rows in strips(shape):
            kept = np.flatnonzero(self.inside[rows]) + rows.start * math.prod(shape[1:])
            found.append(kept[ranks[(ranks >= 0) & (ranks < len(kept))]])
            ranks = ranks - len(kept)
        return np.array(np.unravel_index(np.concatenate(found), shape))

    @lazy
    def features(self) -> Features:
        return Features.suited_to(self.image[*self.places].T)

    @lazy
    def sample(self) -> Field:
        return self.at(self.places)

    def at(self, places: Ints) -> Field:
        """[features, n] at `places` [axes, n]. Places that lie far apart get boxes of their own."""
        if self._whole is not None:
            return self._whole[:, *places]
        box, spans = self._around(places), np.ptp(places, axis=1)
        if spans.max() > REACH:
            along = places[spans.argmax()]
            is_first = along <= along.min() + spans.max() // 2
            parts = places[:, is_first], places[:, ~is_first]
            apart = sum(_size(self._around(part)) for part in parts) + _SETTING_UP
            if apart < _size(box) or not self._fits(box):
                found = np.hstack([self.at(part) for part in parts])
                return found[:, np.argsort(np.argsort(~is_first, kind="stable"))]
        return self._within(box)[:, *(places.T - [side.start for side in box]).T]

    @lazy
    def _whole(self) -> Field | None:
        """A small image keeps all its features."""
        box = tuple(slice(0, size) for size in self.image.shape[:-1])
        return self._within(box) if self._fits(box) else None

    def _fits(self, box: Box) -> bool:
        return _size(box) * (len(self.features.kinds) + self.image.shape[-1]) <= _MOST_AT_ONCE

    def _around(self, places: Ints) -> Box:
        shares = np.array(nearness(self.spacing, len(places)))
        margins = np.minimum(np.ceil(REACH * shares).astype(int) + 2, REACH)
        starts = np.maximum(places.min(axis=1) - margins, 0)
        stops = np.minimum(places.max(axis=1) + margins + 1, self.image.shape[:-1])
        return tuple(map(slice, starts.tolist(), stops.tolist()))

    def _within(self, box: Box) -> Field:
        pixels = self.image[box]
        inside = np.ones(pixels.shape[:-1], bool) if self.inside is None else self.inside[box]
        return self.features.of(pixels, inside, self.spacing)


def _size(box: Box) -> int:
    return math.prod(side.stop - side.start for side in box)
