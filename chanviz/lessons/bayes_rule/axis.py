"""The feature's axis, and the scale that it gives to drags, texts and new classes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chanviz.engine.controls.vectors import significant
from chanviz.figures.text import number
from chanviz.lessons.shared.scales import decimals_for, round_ends

FARTHEST = 1e30
MEANS, SDS, PROBE = (-0.5, 2.3, 5.0, -3.2), (1.0, 1.3, 0.7, 0.8), 0.5  # on the usual axis


class Axis(NamedTuple):
    left: float
    right: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def decimals(self) -> int:
        """Enough for a pixel."""
        return decimals_for(self.width, 500)

    @property
    def sd_range(self) -> tuple[float, float]:
        """The standard deviations that can be seen on it."""
        return significant(self.width / 280, 1), significant(self.width / 2.8, 1)

    def level(self, x: float) -> float:
        """The nearest round value on the axis."""
        return min(max(round(float(x), self.decimals), self.left), self.right) + 0.0

    def text(self, x: float) -> str:
        digits = self.decimals + math.floor(math.log10(abs(x) or 1)) + 1
        return number(x, min(max(digits, 2), 12))

    def usual_thresholds(self, means: Sequence[float]) -> tuple[float, ...]:
        rising = np.sort(means)
        return tuple((rising[:-1] + 0.8 * np.diff(rising)).round(self.decimals).tolist())

    def usual_class(self, index: int) -> tuple[float, float]:
        """The mean and standard deviation with which a fish would look the same on this axis."""
        scale = self.width / USUAL.width
        mean = self.level(self.left + scale * (MEANS[index] - USUAL.left))
        return mean, significant(scale * SDS[index], 2)


USUAL = Axis(-6.0, 8.0)


def axis_around(means: Sequence[float], sds: Sequence[float], has_names: bool) -> Axis:
    """Round ends beyond all classes, or the usual axis if they can be seen on that.

    Classes with names must also fill a third of it. Links without names are as old as that axis.
    """
    reach = 3.5 * np.array(sds)
    low, high = float((means - reach).min()), float((means + reach).max())
    least, most = USUAL.sd_range
    is_on_usual = USUAL.left <= min(means) and max(means) <= USUAL.right
    is_seen = least <= min(sds) and max(sds) <= most
    if is_on_usual and is_seen and (not has_names or high - low > USUAL.width / 3):
        return USUAL
    return Axis(*np.clip(round_ends(low, high, 10)[:2], -FARTHEST, FARTHEST).tolist())
