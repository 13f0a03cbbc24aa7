"""Clock times, dates, weekdays, months and compass points, as places on their cycles."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np

from chanviz.lessons.channels.cycles import DAYS, MONTHS, POINTS
from chanviz.maths.arrays import Floats

_CLOCK = re.compile(
    r"(?i)(?:[\d./-]{6,10},?[ T])?(\d\d?)(?:[:h](\d\d)(?::(\d\d(?:\.\d+)?))?|(?= ?[ap]))"
    r"\s?(?:([ap])\.?m\.?|h|Z|[+-]\d\d:?\d\d)?"
)
_N_EXAMINED = 200


def _hours(cell: str) -> float:
    if not (found := _CLOCK.fullmatch(cell)):
        return math.nan
    hours, minutes, seconds = (float(part or 0) for part in found.groups()[:3])
    if hours > (12 if found[4] else 24) or minutes >= 60 or seconds > 60:
        return math.nan
    if found[4]:
        hours = hours % 12 + 12 * (found[4].lower() == "p")
    return hours + minutes / 60 + seconds / 3600


def _in_calendar(names: tuple[str, ...], of_date: Callable[[date], int]) -> Callable[[str], float]:
    """A name, three or more of its first letters, or a date such as 2025-12-31."""
    places = {
        name[:n_letters].lower(): place
        for place, name in enumerate(names, start=1)
        for n_letters in range(3, len(name) + 1)
    }

    def place_of(cell: str) -> float:
        with suppress(ValueError):
            return of_date(date.fromisoformat(cell[:10])) if "-" in cell else math.nan
        return math.nan

    return lambda cell: places.get(cell.lower().rstrip(".")) or place_of(cell)


def _bearing(cell: str) -> float:
    point = re.sub("north|east|south|west|[ -]", lambda word: word[0].strip(" -")[:1], cell.lower())
    return 22.5 * POINTS.index(point.upper()) if point.upper() in POINTS else math.nan


READERS: dict[str, Callable[[str], float]] = {
    "hours": _hours,
    "months": _in_calendar(MONTHS, lambda day: day.month),
    "weekdays": _in_calendar(DAYS, date.isoweekday),
    "compass": _bearing,
}


def cycles_in(column: Any) -> list[str]:
    """Those on which most of a text column's cells have a place."""
    cells = column.dropna().head(_N_EXAMINED)
    return [name for name in READERS if 2 * np.isfinite(places_in(cells, name)).sum() > len(cells)]


def places_in(column: Any, cycle: str) -> Floats:
    """NaN for a cell that is empty or says something else."""
    codes, cells = column.factorize()
    return np.array([*(READERS[cycle](str(cell).strip()) for cell in cells), np.nan])[codes]
