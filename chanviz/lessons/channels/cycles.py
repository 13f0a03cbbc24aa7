"""Quantities that go round: their periods, how they are written, and how a dial shows them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from chanviz.figures.marks import round_up
from chanviz.figures.text import fixed, number
from chanviz.maths.arrays import Floats

POINTS = (
    "N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE",
    "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW",
)  # fmt: skip
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Cycle:
    """`start` is at the top of the dial, or at its right if it runs anticlockwise.

    Values are given from `lead` before it, so that a Monday morning is 0.8 and not 7.8.
    """

    meaning: str
    period: float
    ticks: Mapping[float, str]
    written: Callable[[float], str]
    word_for: Callable[[float], str] | None = None
    start: float = 0
    lead: float = 0
    is_clockwise: bool = True

    def wrapped(self, values: ArrayLike) -> Floats:
        low = self.start - self.lead
        return low + np.round(np.subtract(values, low) / self.period, 12) % 1 * self.period

    def text(self, value: float) -> str:
        return self.written(float(self.wrapped(value)))

    def named(self, value: float) -> str:
        """With its word, such as 357.2° (N)."""
        return f"{self.text(value)} ({self.word_for(value)})" if self.word_for else self.text(value)


def _degrees(period: int, value: float) -> str:
    return f"{fixed(round(value, 1) % period, 1)}°"


def _clock(hours: float) -> str:
    return "{:02}:{:02}".format(*divmod(round(60 * hours) % 1440, 60))


def _calendar(meaning: str, names: tuple[str, ...]) -> Cycle:
    return Cycle(
        meaning=meaning,
        period=len(names),
        ticks={n: name[:3] for n, name in enumerate(names, start=1)},
        written=partial(fixed, decimals=1),
        word_for=lambda value: names[(round(value) - 1) % len(names)][:3],
        start=1,
        lead=0.5,
    )


CYCLES = {
    "compass": Cycle(
        meaning="compass bearings in degrees, modulo 360",
        period=360,
        ticks={45 * n: point for n, point in enumerate(POINTS[::2])},
        written=partial(_degrees, 360),
        word_for=lambda value: POINTS[round(value / 22.5) % 16],
    ),
    "orientation": Cycle(
        meaning="orientations in degrees, modulo 180",
        period=180,
        ticks={angle: f"{angle}°" for angle in range(0, 180, 30)},
        written=partial(_degrees, 180),
    ),
    "radians": Cycle(
        meaning="angles in radians, modulo 2π",
        period=math.tau,
        ticks={n * math.pi / 2: text for n, text in enumerate(("0", "π/2", "π", "3π/2"))},
        written=partial(fixed, decimals=3),
        is_clockwise=False,
    ),
    "hours": Cycle(
        meaning="hours of the day",
        period=24,
        ticks={hour: _clock(hour) for hour in range(0, 24, 3)},
        written=_clock,
    ),
    "weekdays": _calendar("days of the week, with Monday as 1", DAYS),
    "months": _calendar("months, with January as 1", MONTHS),
}


def other_cycle(period: float) -> Cycle:
    step = round_up(period / 8, (1, 2, 2.5, 5))
    ticks = np.arange(0, period - step / 2, step).tolist()
    return Cycle(
        meaning=f"values that repeat every {number(period, 6)}",
        period=period,
        ticks={tick: number(tick) for tick in ticks},
        written=partial(written_on, period),
    )


def written_on(length: float, value: float) -> str:
    """To about a thousandth of the range's `length`."""
    decimals = 2 - math.floor(math.log10(length))
    size = math.floor(math.log10(abs(value))) if value else 0
    if max(abs(value), length) >= 1e12 or decimals > 8:
        return number(value, max(size + decimals + 1, 1))
    return fixed(value, max(decimals, 0))
