"""The three filters by name, and the search for the setting at which one scores best."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from chanviz.maths.arrays import Bools
from chanviz.maths.channels.blur import radius_of
from chanviz.maths.channels.kernels import Reals
from chanviz.maths.channels.smoothing import channel_smooth, gaussian_smooth, median_smooth

Setting = tuple[Any, ...]  # channels: N and sigma; gaussian: sigma; median: the window's width
Score = Callable[[Setting], float]
Grids = Sequence[Sequence[float]]

# The settings that are tried, by the number of axes. Each list begins with no smoothing at all.
_COUNTS = (3, 4, 5, 6, 7, 8, 10, 12, 16, 20)
_SIGMAS = (0.1, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.85, 1, 1.2, 1.4, 1.7, 2, 2.4, 2.8, 3.4, 4)
_WIDER = (*_SIGMAS, 4.8, 5.6, 6.7, 8)
GRIDS: dict[str, dict[int, Grids]] = {
    "channels": {1: [_COUNTS, _WIDER], 2: [_COUNTS, _SIGMAS]},
    "gaussian": {1: [(*_WIDER, 10, 12, 15, 19, 24)], 2: [(*_WIDER, 10, 12)]},
    "median": {1: [range(1, 43, 2)], 2: [range(1, 17, 2)]},
}


def smoothed(
    levels: Reals, method: str, setting: Setting, mask: Bools | None = None
) -> tuple[Reals, Reals | None]:
    """Levels from 0 to 1 after a filter, and the confidence if it is the channel filter."""
    if method == "channels":
        return channel_smooth(levels, setting[0], setting[1], (0, 1), mask=mask)
    filter_ = gaussian_smooth if method == "gaussian" else median_smooth
    return filter_(levels, setting[0], mask), None


def reach_of(method: str, setting: Setting) -> int:
    """How many pixels to each side a filter reads. With 0 it changes nothing."""
    return setting[0] // 2 if method == "median" else radius_of(setting[-1])


def best_setting(method: str, score: Score, n_axes: int, noise: float, outliers: float) -> Setting:
    """The setting with the highest score, which should be cached.

    The noise's standard deviation and the share of outliers only say where to start.
    """
    grids = GRIDS[method][n_axes]
    width = 0.45 + 4.5 * noise + 3.2 * outliers if noise or outliers else 0
    if n_axes == 2:
        count = 2 + 1 / (0.05 + np.hypot(2.2 * noise, 0.35 * np.sqrt(outliers)))
        starts = {"channels": (count, width), "gaussian": (1.2 * width,), "median": (3 * width,)}
        found = _climb(score, grids, starts[method])
        if method == "channels" and outliers > 0.1:  # few channels and more blur: a second summit
            return max(found, _climb(score, grids, (4, 1.5 * found[1])), key=score)
        return found
    # A short signal's scores are bumpy, and cheap.
    if method == "channels":
        return max((_climb(score, grids, (n, 3 * width)) for n in (4, 7, 12)), key=score)
    return max(zip(*grids, strict=True), key=score)


def _climb(score: Score, grids: Grids, start: Setting) -> Setting:
    """From the grid point nearest to `start`, moves to a better neighbour until there is none.

    The score zigzags with the number of channels, as their centres pass the commonest levels.
    """
    here = tuple(
        min(grid, key=lambda value: abs(value - wanted))
        for grid, wanted in zip(grids, start, strict=True)
    )
    while True:
        neighbours = (
            (*here[:axis], grid[index], *here[axis + 1 :])
            for axis, grid in reversed([*enumerate(grids)])
            for step in ((-1, 1, -2, 2) if grid is _COUNTS else (-1, 1))
            if 0 <= (index := grid.index(here[axis]) + step) < len(grid)
        )
        better = next((each for each in neighbours if score(each) > score(here)), None)
        if better is None:
            return here
        here = better
