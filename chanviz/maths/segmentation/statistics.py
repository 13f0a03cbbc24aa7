"""Figures about a finished region map: its regions' levels, and its agreement with a true map."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy  # which loads its optimisers only when one is called
from numpy.typing import ArrayLike, NDArray

from chanviz.maths.arrays import OUTSIDE, Floats, Ints, RegionMap, as_finite

_COLOURS = ("red", "green", "blue")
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
    pixels: NDArray[Any],
    region_map: RegionMap,
    n_regions: int,
    spacing: Sequence[float] | None = None,
    band_names: Sequence[str] | None = None,
) -> list[dict[str, float]]:
    """The rows of `Segmentation.statistics`, from `pixels` [*space] or [*space, bands]."""
    bands = np.moveaxis(pixels.reshape(*region_map.shape, -1), -1, 0)
    if band_names is None:
        numbered = [f"band{band + 1}" for band in range(len(bands))]
        band_names = _COLOURS if pixels.shape[2:] == (3,) and len(bands) == 3 else numbered
    if len(band_names) != len(bands) or len(set(band_names)) != len(bands):
        raise ValueError(f"band_names must be {len(bands)} different names; got {band_names!r}")
    sizes = joint_counts([region_map], n_regions)[:-1].tolist()
    rows = [
        {"region": region, "pixels": size, "share": size / max(1, sum(sizes))}
        for region, size in enumerate(sizes)
    ]
    if spacing:
        for row in rows:
            row["area" if len(spacing) == 2 else "volume"] = row["pixels"] * math.prod(spacing)
    for name, band in zip(band_names, bands, strict=True):
        prefix = f"{name}_" if len(bands) > 1 else ""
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


def region_confusion(true_map: ArrayLike, region_map: ArrayLike, n_regions: int) -> Ints:
    """Count the pixels by their true and their decided region.

    Parameters
    ----------
    true_map, region_map : array_like of int
        Two maps of one shape. A pixel that is 255 in either is not counted.
    n_regions : int
        The regions are numbered from 0 to `n_regions` - 1.

    Returns
    -------
    ndarray of int, [n_regions, n_regions]
        ``counts[true, decided]``.

    Examples
    --------
    >>> import chanviz as cv
    >>> cv.region_confusion([[0, 0, 1, 255]], [[0, 1, 1, 1]], 2).tolist()
    [[1, 1], [0, 1]]
    """
    truth, region_map = np.asarray(true_map), np.asarray(region_map)
    if truth.shape != region_map.shape:
        raise ValueError(
            f"true_map must have the image's shape {region_map.shape}; got {truth.shape}"
        )
    scored = (truth != OUTSIDE) & (region_map != OUTSIDE)
    maps = {"true_map": truth[scored], "region_map": region_map[scored]}
    for name, regions in maps.items():
        if regions.dtype.kind not in "bui" or ((regions < 0) | (regions >= n_regions)).any():
            raise ValueError(
                f"{name} must hold whole numbers from 0 to {n_regions - 1}, or {OUTSIDE} where it "
                "says nothing"
            )
    return joint_counts([each.astype(np.uint8) for each in maps.values()], n_regions)[:-1, :-1]


def dice(confusion: ArrayLike) -> Floats:
    """Each region's overlap with the truth: 2 |true and decided| / (|true| + |decided|).

    Parameters
    ----------
    confusion : array_like, [regions, regions]
        ``counts[true, decided]``, as from `region_confusion`.

    Returns
    -------
    ndarray, [regions]
        From 0 to 1. A region that is in neither map gets 0.

    Examples
    --------
    >>> import chanviz as cv
    >>> cv.dice([[3, 1], [1, 9]]).tolist()
    [0.75, 0.9]
    """
    counts = as_finite("confusion", confusion)
    if counts.ndim != 2 or len(counts) != counts.shape[1]:
        raise ValueError(f"confusion must be a square table of counts; got shape {counts.shape}")
    sizes = counts.sum(axis=0) + counts.sum(axis=1)
    return 2 * np.diag(counts) / np.where(sizes, sizes, 1)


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
