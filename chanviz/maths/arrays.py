"""Array types, and the checks that turn a caller's argument into one."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
RegionMap = NDArray[np.uint8]

OUTSIDE = 255  # in a region map, a pixel outside the mask
UNPAINTED = 255  # in a map of strokes

_ROWS_IN_CACHE = 16_384


def as_floats(name: str, value: ArrayLike) -> Floats:
    """`value` as a float array, or a ValueError that names the argument."""
    try:
        return np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a rectangular array of numbers") from None


def as_finite(name: str, value: ArrayLike) -> Floats:
    array = as_floats(name, value)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must hold finite numbers, with no NaN or infinity")
    return array


def require_last_axis(name: str, array: Floats, size: int, meaning: str) -> None:
    if array.shape[-1:] != (size,):
        raise ValueError(
            f"{name} must have shape [..., {size}], one value per {meaning}; got {array.shape}"
        )


def require_whole(name: str, value: int, low: int, high: int | None = None) -> None:
    if not isinstance(value, int | np.integer) or value < low or (high and value > high):
        limits = f"from {low} to {high}" if high else f"of at least {low}"
        raise ValueError(f"{name} must be a whole number {limits}; got {value!r}")


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A copy that cannot be written, for frozen objects to hold."""
    copy = np.array(array)
    copy.flags.writeable = False
    return copy


def blocks(n_rows: int) -> Iterator[slice]:
    """Slices of rows few enough that a calculation's temporaries stay in the processor's cache."""
    return (slice(start, start + _ROWS_IN_CACHE) for start in range(0, n_rows, _ROWS_IN_CACHE))
