"""Figures about a finished region map: its regions' levels, and its agreement with a true map."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy  # which loads its optimisers only when one is called
from numpy.typing import ArrayLike, NDArray

from chanviz.maths.arrays import OUTSIDE, Floats, Ints, RegionMap

_COLOURS = ("red_", "green_", "blue_")
_PIXELS_AT_ONCE = 1 << 16


def strips(shape: tuple[int, ...]) -> list[slice]:
    """Runs of rows, so that working arrays stay small however large the image is."""
    n_rows = max(1, _PIXELS_AT_ONCE // math.prod(shape[1:]))
    return [slice(top, top + n_rows) for top in range(0, shape[0], n_rows)]


def joint_counts(maps: Sequence[RegionMap], n_regions: int, weights: Floats | None = None) -> Ints:
    """counts[region in the first map, in the second, ...]; the last place on an axis is for 255.

    A pixel counts `weights` times, and the sums are rounded.
    """
    shape = (n_regions + 1,) * len(maps)
    counts = np.zeros(math.prod(shape))
    for rows in strips(maps[0].shape):
        cells = np.zeros(maps[0][rows].shape, dtype=np.min_scalar_type(len(counts)))
        for region_map in maps:
            cells *= n_regions + 1
            cells += np.minimum(region_map[rows], n_regions)
        own = None if weights is None else weights[rows].ravel()
        counts += np.bincount(cells.ravel(), own, len(counts))
    return counts.round().astype(np.intp).reshape(shape)


def region_moments(
    levels: NDArray[Any], region_map: RegionMap, n_regions: int, weights: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """Each region's size, and the mean and variance of its levels, which are NaN if it is empty."""
    parts = []
    for rows in strips(region_map.shape):
        regions = region_map[rows].astype(np.intp).ravel()
        values = levels[rows].astype(float).ravel()
        own = None if weights is None else weights[rows].ravel()
        sizes = np.bincount(regions, own, OUTSIDE + 1)
        with np.errstate(invalid="ignore", over="ignore"):  # levels outside may be anything
            sums = np.bincount(regions, values if own is None else own * values, OUTSIDE + 1)
            means = sums / np.where(sizes > 0, sizes, 1)
            squares = (values - means[regions]) ** 2
            spreads = np.bincount(regions, squares if own is None else own * squares, OUTSIDE + 1)
        parts.append(np.array([sizes, means, spreads])[:, :n_regions])
    counts, centres, spreads = np.stack(parts, axis=1)
    totals = counts.sum(axis=0)
    with np.errstate(invalid="ignore"):
        means = (counts * centres).sum(axis=0) / totals
        return totals, means, (spreads + counts * (centres - means) ** 2).sum(axis=0) / totals


def region_statistics(
    pixels: NDArray[Any], region_map: RegionMap, n_regions: int
) -> list[dict[str, float]]:
    """Per region: region, pixels, share, then mean, sd, min and max (red_mean, ... in colour).

    The sd divides by the number of pixels. An empty region has NaN for the last four.
    """
    bands = np.moveaxis(np.atleast_3d(pixels), 2, 0)
    sizes = joint_counts([region_map], n_regions)[:-1].tolist()
    rows = [
        {"region": region, "pixels": size, "share": size / max(1, sum(sizes))}
        for region, size in enumerate(sizes)
    ]
    for prefix, band in zip(_COLOURS if len(bands) == 3 else ("",), bands, strict=True):
        _, means, variances = region_moments(band, region_map, n_regions)
        for region, row in enumerate(rows):
            row[f"{prefix}mean"] = float(means[region])
            row[f"{prefix}sd"] = float(np.sqrt(variances[region]))
            row[f"{prefix}min"], row[f"{prefix}max"] = _extremes(band, region_map, region)
    return rows


def _extremes(band: NDArray[Any], region_map: RegionMap, region: int) -> tuple[float, float]:
    parts = (band[rows][region_map[rows] == region] for rows in strips(band.shape))
    ends = [end.item() for part in parts if len(part) for end in (part.min(), part.max())]
    return min(ends, default=math.nan), max(ends, default=math.nan)


def region_confusion(true_map: ArrayLike, region_map: RegionMap, n_regions: int) -> Ints:
    """counts[true, decided] over the pixels at which neither map is 255."""
    truth = np.asarray(true_map)
    if truth.shape != region_map.shape:
        raise ValueError(
            f"true_map must have the image's shape {region_map.shape}; got {truth.shape}"
        )
    scored = (truth != OUTSIDE) & (region_map != OUTSIDE)
    true = truth[scored]
    if truth.dtype.kind not in "bui" or ((true < 0) | (true >= n_regions)).any():
        raise ValueError(
            f"true_map must hold whole numbers from 0 to {n_regions - 1}, or {OUTSIDE} where it "
            "says nothing"
        )
    return joint_counts([true.astype(np.uint8), region_map[scored]], n_regions)[:-1, :-1]


def dice(confusion: Ints) -> Floats:
    """Per region, 2 |true and decided| / (|true| + |decided|), from counts[true, decided]."""
    return 2 * np.diag(confusion) / np.maximum(confusion.sum(axis=0) + confusion.sum(axis=1), 1)


def best_pairing(confusion: Ints) -> Ints:
    """For each decided region a true one, each used once, so that the total Dice is greatest.

    `confusion` is square. Among equal pairings, regions keep their order.
    """
    sizes = confusion.sum(axis=0) + confusion.sum(axis=1)[:, None]
    places = np.arange(len(confusion))
    costs = 1e-9 * (places - places[:, None]) ** 2 - 2 * confusion / np.maximum(sizes, 1)
    return scipy.optimize.linear_sum_assignment(costs.T)[1]


def agreement(counts: Ints) -> float:
    """The share of pixels on which two maps agree, with their regions paired to make it greatest.

    `counts` is [region in one map, region in the other].
    """
    pairs = scipy.optimize.linear_sum_assignment(counts, maximize=True)
    return float(counts[pairs].sum() / counts.sum())
