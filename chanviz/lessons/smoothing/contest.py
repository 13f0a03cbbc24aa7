"""Three filters on one noisy signal or image, each at the setting that suits it best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from chanviz.cache import Cache, cached
from chanviz.lessons.smoothing.params import Params
from chanviz.maths.arrays import Bools
from chanviz.maths.channels.kernels import Reals
from chanviz.maths.channels.smoothing import channel_smooth, gaussian_smooth, median_smooth, psnr

Setting = tuple[Any, ...]
Hints = Callable[[str], Sequence[Setting]]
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


@dataclass(frozen=True, eq=False)
class Filtered(Cache):
    """`confidence` is the channel filter's alone."""

    setting: Setting
    values: Reals
    mask: Bools | None
    psnr: float
    confidence: Reals | None = None


@dataclass(frozen=True, eq=False)
class Contest(Cache):
    """Levels run from 0 to 1."""

    clean: Reals
    values: Reals  # with the noise
    mask: Bools | None
    noise: float
    outliers: float
    tuned: dict[str, Filtered] = field(default_factory=dict)

    def entries(self, params: Params, hints: Hints | None = None) -> dict[str, Filtered]:
        """With `hints`, a filter that is not yet tuned tries only the settings that they give."""
        asked = {
            "channels": (params.n_channels, params.sigma),
            "gaussian": (params.gaussian_sigma,),
            "median": (params.median_size,),
        }
        return {name: self.entry(name, setting, hints) for name, setting in asked.items()}

    def entry(self, name: str, asked: Setting, hints: Hints | None = None) -> Filtered:
        """The zeros in `asked` are filled in from the best setting."""
        if not all(asked):
            best = self.best(name, hints)
            if not any(asked):
                return best
            asked = tuple(own or other for own, other in zip(asked, best.setting, strict=True))
        return self.derived(filtered, name, asked)

    def best(self, name: str, hints: Hints | None = None) -> Filtered:
        settings = hints(name) if hints and name not in self.tuned else []
        if settings:
            return max(
                (self.derived(filtered, name, each) for each in settings), key=lambda f: f.psnr
            )
        if name not in self.tuned:
            tried = cached()(partial(filtered, self, name))
            self.tuned[name] = tried(_search(self, name, lambda setting: tried(setting).psnr))
        return self.tuned[name]


def filtered(contest: Contest, name: str, setting: Setting) -> Filtered:
    noisy, mask, confidence = contest.values, contest.mask, None
    if name == "channels":
        values, confidence = channel_smooth(noisy, setting[0], setting[1], (0, 1), mask=mask)
    else:
        values = (gaussian_smooth if name == "gaussian" else median_smooth)(noisy, setting[0], mask)
    return Filtered(setting, values, mask, psnr(values, contest.clean, mask), confidence)


def _search(contest: Contest, name: str, score: Callable[[Setting], float]) -> Setting:
    """The setting with the highest score. The starts are rules of thumb, and only save time."""
    noise, outliers = contest.noise, contest.outliers
    grids = GRIDS[name][contest.values.ndim]
    width = 0.45 + 4.5 * noise + 3.2 * outliers if noise or outliers else 0
    if contest.values.ndim == 2:
        count = 2 + 1 / (0.05 + np.hypot(2.2 * noise, 0.35 * np.sqrt(outliers)))
        starts = {"channels": (count, width), "gaussian": (1.2 * width,), "median": (3 * width,)}
        found = _climb(score, grids, starts[name])
        if name == "channels" and outliers > 0.1:  # few channels and more blur make a second summit
            return max(found, _climb(score, grids, (4, 1.5 * found[1])), key=score)
        return found
    # A short signal's scores are bumpy, and cheap.
    if name == "channels":
        return max((_climb(score, grids, (n, 3 * width)) for n in (4, 7, 12)), key=score)
    return max(zip(*grids, strict=True), key=score)


def _climb(score: Callable[[Setting], float], grids: Grids, start: Setting) -> Setting:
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
