"""Small tiles at full resolution that stand for a large image during a drag.

Finished maps of the image divide its pixels into strata: all pixels of a stratum have the same
region in each map. The strata's sizes are known exactly, so the tiles need only show how a draft
divides each of them. This is post-stratification, as in survey sampling.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.files import Image
from chanviz.lessons.segmentation.params import MOST_REGIONS
from chanviz.maths.arrays import UNPAINTED, Floats, Ints, RegionMap
from chanviz.maths.image_sample import tiles_at
from chanviz.maths.segmentation.gain_field import GainField, corrected
from chanviz.maths.segmentation.methods import RegionModel, Segmentation
from chanviz.maths.segmentation.model import PosteriorReceiver
from chanviz.maths.segmentation.statistics import joint_counts

_WORK = 650_000  # pixels times regions that a draft decides, which sets the time that it takes
_POTTS_WORK = 375_000
_SIDE = 10
_POTTS_MARGIN = 3  # pixels around a tile that are not counted, but give its rim neighbours
_REACH = 2  # pixels
_MOST_PAINTED = 20_000


def affordable_pixels(n_regions: int, has_potts: bool) -> int:
    return (_POTTS_WORK if has_potts else _WORK) // n_regions


class Tiles:
    """Chosen once for a drag that changes `models`, the first of which made the first of `maps`.

    `is_core` is false in the tiles' margins.
    """

    def __init__(
        self, image: Image, maps: Sequence[RegionMap], models: Sequence[RegionModel]
    ) -> None:
        has_potts = any(model.method == "potts" for model in models)
        margin = _POTTS_MARGIN if has_potts else 0
        n_tiles = affordable_pixels(models[0].n_regions, has_potts) // (_SIDE + 2 * margin) ** 2
        margin += math.ceil(max(model.smoothing for model in models))
        tops, lefts, chances = _chosen_tiles(image, maps, n_tiles)
        self._sample = sample = tiles_at(
            image.pixels, image.mask, tops - margin, lefts - margin, _SIDE + 2 * margin, gutter=1
        )
        rows, columns = np.broadcast_arrays(sample.rows[:, :, None], sample.columns[:, None])
        is_core = np.zeros(rows.shape, dtype=bool)
        is_core[:, margin : margin + _SIDE, margin : margin + _SIDE] = True
        # Transposed, which changes no decision: long rows are swept much faster than short ones.
        rows, columns, is_core, self._inside = (
            np.ascontiguousarray(each.reshape(sample.inside.shape).T)
            for each in (rows, columns, is_core, sample.inside)
        )
        self._places, self.is_core = (rows, columns), is_core & self._inside
        self.places = rows[self.is_core], columns[self.is_core]
        self.chances = chances[np.nonzero(self.is_core)[1] // sample.rows.shape[1]]

        if margin:
            maps = [*maps, _depths(maps[0])]
        self.mask, self.maps, self.sizes = image.mask, maps, joint_counts(maps, MOST_REGIONS)
        regions = [each[self.places] for each in maps]
        self.strata = np.ravel_multi_index(regions, self.sizes.shape, mode="clip")
        self._pixels: dict[GainField | None, NDArray[Any]] = {None: image.pixels[self._places]}

    def applied(
        self, model: RegionModel, strokes: RegionMap | None, on_posterior: PosteriorReceiver | None
    ) -> Segmentation:
        """The tiles, side by side."""
        if (gain := model.gain) not in self._pixels:
            sample, strays = self._sample, model.strays
            if strays:
                sample = sample.with_bands(strays.repaired(sample.bands, sample.inside))
            bands = corrected(sample, gain).bands.T
            self._pixels[gain] = bands[..., 0] if bands.shape[2] == 1 else bands
        if gain:  # a tile does not know its place, so its pixels come corrected
            model = replace(model, gain=None, strays=None)
        model = replace(model, spacing=model.spacing and model.spacing[::-1])  # it is transposed
        return model.apply(
            self._pixels[gain],
            self._inside,
            strokes=None if strokes is None else strokes[self._places],
            on_posterior=on_posterior,
        )


class Sites:
    """The pixels that a draft counts. The one at each of `places` stands for `weights` pixels."""

    def __init__(self, places: tuple[Ints, ...], weights: Floats) -> None:
        self.places, self.weights = places, weights


class TileSites(Sites):
    """The tiles' unpainted pixels, and then painted ones.

    A stroke decides its own pixels, and could lie between the tiles.
    """

    def __init__(self, tiles: Tiles, strokes: RegionMap | None) -> None:
        self.tiles, self.strokes = tiles, strokes
        sizes, is_free = tiles.sizes, np.ones(len(tiles.strata), dtype=bool)
        painted, n_painted = np.empty((2, 0), dtype=np.intp), 0
        if strokes is not None:
            is_painted = strokes != UNPAINTED
            is_painted &= tiles.mask
            flat = np.flatnonzero(is_painted)
            sizes = sizes - joint_counts([each.take(flat) for each in tiles.maps], MOST_REGIONS)
            is_free, n_painted = ~is_painted[tiles.places], len(flat)
            kept = flat[:: math.ceil(n_painted / _MOST_PAINTED) or 1]
            painted = np.array(np.unravel_index(kept, strokes.shape))
        strata, weights = tiles.strata[is_free], 1 / tiles.chances[is_free]
        weights *= sizes.ravel()[strata] / np.bincount(strata, weights)[strata]
        weights *= sizes.sum() / max(weights.sum(), 1)  # for the tiny strata that no tile met
        n_kept = painted.shape[1]
        super().__init__(
            tuple(np.hstack([np.array(tiles.places)[:, is_free], painted])),
            np.r_[weights, np.full(n_kept, n_painted / max(1, n_kept))],
        )
        self._is_free, self._painted = is_free, tuple(painted)

    def regions(self, in_tiles: Segmentation) -> RegionMap:
        """At each of `places`."""
        decided = in_tiles.region_map[self.tiles.is_core][self._is_free]
        return decided if self.strokes is None else np.r_[decided, self.strokes[self._painted]]

    def mean_entropy(self, in_tiles: NDArray[Any]) -> float:
        """From the entropy of each of the tiles' pixels. A painted pixel has none."""
        entropy = in_tiles[self.tiles.is_core][self._is_free]
        return float(entropy @ self.weights[: len(entropy)] / self.weights.sum())


def _depths(region_map: RegionMap) -> RegionMap:
    """In how many of 8 directions a pixel's region goes on, as a prior erases thin parts first."""
    depths = np.zeros_like(region_map)
    ahead, behind, level = np.s_[_REACH:], np.s_[:-_REACH], np.s_[:]
    for first, second in (
        ((ahead, level), (behind, level)),
        ((level, ahead), (level, behind)),
        ((ahead, ahead), (behind, behind)),
        ((ahead, behind), (behind, ahead)),
    ):
        is_same = region_map[first] == region_map[second]
        depths[first] += is_same
        depths[second] += is_same
    return depths


def _chosen_tiles(
    image: Image, maps: Sequence[RegionMap], n_tiles: int
) -> tuple[Ints, Ints, Floats]:
    """Top rows, left columns, and numbers in proportion to each tile's chance of being chosen.

    Every region of every map gets an equal part of the tiles, so a small one is not missed.
    """
    shape = [math.ceil(size / _SIDE) for size in image.mask.shape]
    interest = np.zeros(shape)
    for region_map in maps:
        for region in range(MOST_REGIONS):
            if (is_in := region_map == region).any():
                counts = _per_tile(is_in)
                interest += counts / counts.sum()
    # Systematic sampling: one tile from each of the equal parts of the cumulated interest.
    ends = interest.cumsum() * (n_tiles / interest.sum())
    picks = ends.searchsorted(np.arange(n_tiles) + np.random.default_rng(0).random(n_tiles))
    tiles, repeats = np.unique(picks, return_counts=True)
    rows, columns = np.unravel_index(tiles, shape)
    return rows * _SIDE, columns * _SIDE, interest.ravel()[tiles] / repeats


def _per_tile(is_in: NDArray[np.bool_]) -> NDArray[np.uint8]:
    counts = is_in.view(np.uint8)
    for _ in range(2):
        sums = counts[::_SIDE].copy()
        for offset in range(1, _SIDE):
            rows = counts[offset::_SIDE]
            sums[: len(rows)] += rows
        counts = sums.T
    return counts
