"""Array types, and the checks that turn a caller's argument into one."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
RegionMap = NDArray[np.uint8]
Rng = int | np.random.Generator | np.random.RandomState | None

OUTSIDE = 255  # in a region map, a pixel outside the mask
UNPAINTED = 255  # in a map of strokes

_ROWS_IN_CACHE = 16_384


def as_floats(name: str, value: ArrayLike) -> Floats:
    """`value` as a float array, or a ValueError that names the argument."""
    require_unmasked(name, value)
    try:
        return np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a rectangular array of numbers") from None


def as_reals(name: str, value: ArrayLike) -> NDArray[np.floating[Any]]:
    """As `as_floats`, but float32 stays float32."""
    if isinstance(value, np.ndarray) and value.dtype == np.float32:
        require_unmasked(name, value)
        return np.asarray(value)
    return as_floats(name, value)


def as_finite(name: str, value: ArrayLike) -> Floats:
    array = as_floats(name, value)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must hold finite numbers, with no NaN or infinity")
    return array


def as_points(x: ArrayLike, n_features: int) -> Floats:
    """Points [..., d]. On one feature, a number or plain values stand for points too."""
    points = as_finite("x", x)
    if n_features == 1 and (points.ndim < 2 or points.shape[-1] != 1):
        return points[..., None]
    require_last_axis("x", points, n_features, "feature")
    return points


def as_generator(rng: Rng) -> np.random.Generator:
    """A RandomState gives a seed, and so moves on as if it had made the draws."""
    if isinstance(rng, np.random.RandomState):
        return np.random.default_rng(rng.randint(2**32, size=4, dtype=np.uint32))
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ValueError(
            f"rng must be a whole number from 0, a Generator, a RandomState or None; got {rng!r}"
        ) from None


def require_unmasked(name: str, value: ArrayLike) -> None:
    """`np.asarray` would drop the mask, and count what it hides."""
    if _hides_values(value):
        raise ValueError(f"{name} must have no masked values; leave them out first")


def unmasked(values: ArrayLike, mask: ArrayLike | None) -> tuple[ArrayLike, ArrayLike | None]:
    """A masked array's own mask joins `mask`, which is true for the pixels that count."""
    if not _hides_values(values):
        return values, mask
    hidden = np.ma.getmaskarray(np.ma.asarray(values))
    shown = ~hidden.any(axis=tuple(range(2, hidden.ndim)))
    if mask is not None and np.shape(mask) != shown.shape:
        return np.ma.getdata(values), mask  # which the caller refuses
    return np.ma.getdata(values), shown if mask is None else np.logical_and(shown, mask)


def _hides_values(value: ArrayLike) -> bool:
    return hasattr(value, "filled") and bool(np.ma.is_masked(value))


def require_number(name: str, value: float, most: float, is_open: bool = False) -> None:
    """One number from 0 to `most`, or if `is_open` strictly between them."""
    is_number = isinstance(value, int | float | np.integer | np.floating)
    if not is_number or not 0 <= value <= most or (is_open and value in (0, most)):
        limits = f"above 0 and below {most:g}" if is_open else f"from 0 to {most:g}"
        raise ValueError(f"{name} must be a number {limits}; got {value!r}")


def require_last_axis(name: str, array: NDArray[Any], size: int, meaning: str) -> None:
    if array.shape[-1:] != (size,):
        raise ValueError(
            f"{name} must have shape [..., {size}], one value per {meaning}; got {array.shape}"
        )


def require_whole(name: str, value: int, low: int, high: int | None = None) -> None:
    if not isinstance(value, int | np.integer) or value < low or (high and value > high):
        limits = f"from {low} to {high}" if high else f"of at least {low}"
        raise ValueError(f"{name} must be a whole number {limits}; got {value!r}")


def defined(value: float | None) -> float | None:
    """None for NaN. An infinite number stays infinite."""
    return None if value is None or np.isnan(value) else float(value)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A copy that cannot be written, for frozen objects to hold."""
    copy = np.array(array)
    copy.flags.writeable = False
    return copy


def blocks(n_rows: int) -> Iterator[slice]:
    """Slices of rows few enough that a calculation's temporaries stay in the processor's cache."""
    return (slice(start, start + _ROWS_IN_CACHE) for start in range(0, n_rows, _ROWS_IN_CACHE))


def at_points(
    x: ArrayLike,
    n_features: int,
    of_columns: Callable[[Floats], NDArray[Any]],
    *,
    shape: tuple[int, ...] = (),
    dtype: DTypeLike = float,
) -> NDArray[Any]:
    """Values [..., *shape] at x [..., d], in blocks. `of_columns` maps [d, n] to [n, *shape]."""
    points = as_points(x, n_features)
    rows = points.reshape(-1, n_features)
    values: NDArray[Any] = np.empty((len(rows), *shape), dtype, order="F")
    for block in blocks(len(rows)):
        values[block] = of_columns(np.ascontiguousarray(rows[block].T))
    return values.reshape(points.shape[:-1] + shape)
