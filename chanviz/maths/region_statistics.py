"""Figures about a finished region map: its regions' levels, and its agreement with a true map."""

from typing import Any

import numpy as np
import scipy  # which loads its optimisers only when one is called
from numpy.typing import ArrayLike, NDArray

from chanviz.maths.arrays import OUTSIDE, Floats, Ints, RegionMap
from chanviz.maths.bayes import confusion_counts

_COLOURS = ("red_", "green_", "blue_")


def region_statistics(
    pixels: NDArray[Any], region_map: RegionMap, n_regions: int
) -> list[dict[str, float]]:
    """Per region: region, pixels, share, then mean, sd, min and max (red_mean, ... in colour).

    The sd divides by the number of pixels. An empty region has NaN for the last four.
    """
    bands = np.moveaxis(np.atleast_3d(pixels), 2, 0)
    n_inside, rows = max(1, int(np.count_nonzero(region_map != OUTSIDE))), []
    for region in range(n_regions):
        members = region_map == region
        size = int(np.count_nonzero(members))
        row = {"region": region, "pixels": size, "share": size / n_inside}
        for prefix, band in zip(_COLOURS if len(bands) == 3 else ("",), bands, strict=True):
            values = band[members] if size else np.array([np.nan])
            row[f"{prefix}mean"] = float(values.mean(dtype=np.float64))
            row[f"{prefix}sd"] = float(values.std(dtype=np.float64))
            row[f"{prefix}min"], row[f"{prefix}max"] = values.min().item(), values.max().item()
        rows.append(row)
    return rows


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
    return confusion_counts(true, region_map[scored], n_regions)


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
