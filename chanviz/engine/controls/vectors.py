"""Setting some entries of a vector while the others give way."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from chanviz.engine.params import T
from chanviz.maths.arrays import Floats
from chanviz.maths.simplex import nearest_counts


class Entry(NamedTuple):
    """Number `position` of `values`, which are those in use for the vector `parameter`."""

    parameter: str
    values: tuple[float, ...]
    position: int


def significant(value: float, digits: int = 12) -> float:
    """Twelve digits drop the noise of arithmetic, and keep a short number short in a link."""
    return float(f"{value:.{digits}g}")


def with_entry(values: Sequence[T], index: int, value: T) -> list[T]:
    return [*values[:index], value, *values[index + 1 :]]


def shared_out(
    values: Sequence[float], total: float, held: Mapping[int, float], is_whole: bool = False
) -> tuple[float, ...]:
    """A vector with the entries `held` and the sum `total`. The others keep their ratios.

    They get six digits, and the largest takes what remains, so that the sum is still right.
    """
    free = [index for index in range(len(values)) if index not in held]
    taken = sum(held.values())
    rest = 0 if math.isclose(taken, total, rel_tol=1e-11) else total - taken
    if rest < 0 or (rest and not free):
        raise ValueError(f"The entries must sum to {total:,.12g}; these sum to {taken:,.12g}.")
    weights = np.array([values[index] for index in free], dtype=float)
    weights = weights if weights.any() else np.ones(len(free))
    if not rest:
        parts = [0.0] * len(free)
    elif is_whole:
        parts = nearest_counts(weights, round(rest)).tolist()
    else:
        parts = [significant(part, 6) for part in rest * weights / weights.sum()]
        largest = int(weights.argmax())
        parts[largest] = significant(rest - (sum(parts) - parts[largest]))
    entries = {**dict(zip(free, parts, strict=True)), **held}
    return tuple(entries[index] for index in range(len(values)))


def pushed(thresholds: Floats, index: int, level: float) -> list[float]:
    """Rising thresholds with one moved; it pushes along those that it meets."""
    before, after = thresholds[:index].clip(max=level), thresholds[index + 1 :].clip(min=level)
    return [*before.tolist(), level, *after.tolist()]
