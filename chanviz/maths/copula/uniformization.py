"""One variable's way from its values to its ranks, both laid out from 0 to 1."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from chanviz.maths.arrays import Floats, Ints

_MOST_KNOTS = 4000
_SPARE = 0.02  # of the axis, beyond the least and the greatest value


@dataclass(frozen=True, eq=False)
class Uniformization:
    """Rising `values` and their shares u = (rank - 1/2) / M: every row, or evenly spaced ones.

    `progress` runs from 0, where a row's place shows its value, to 1, where its place is u.
    """

    values: Floats
    shares: Floats

    @classmethod
    def of(cls, values: Floats, ranks: Ints) -> "Uniformization":
        ordered, n_rows = np.empty_like(values), len(values)
        ordered[ranks] = values
        kept = np.linspace(0, n_rows - 1, min(n_rows, _MOST_KNOTS)).round().astype(int)
        return cls(ordered[kept], (kept + 0.5) / n_rows)

    @property
    def is_constant(self) -> bool:
        return bool(self.values[0] == self.values[-1])

    def place(self, values: ArrayLike, shares: ArrayLike, progress: float) -> Floats:
        return (1 - progress) * self._scaled(values) + progress * np.asarray(shares)

    def place_of_share(self, shares: ArrayLike, progress: float) -> Floats:
        u = np.asarray(shares, dtype=float)
        return (1 - progress) * np.interp(u, self.shares, self._scaled(self.values)) + progress * u

    def share_at(self, places: ArrayLike, progress: float) -> Floats:
        """The inverse of `place_of_share`. Where tied rows have one place, it is their middle."""
        shares = np.concatenate([[0], self.shares, [1]])
        knots, at = self.place_of_share(shares, progress), np.asarray(places)
        return (np.interp(at, knots, shares) + np.interp(-at, -knots[::-1], shares[::-1])) / 2

    def place_of_value(self, values: ArrayLike, progress: float) -> Floats:
        return self.place(values, self.share_at(self._scaled(values), 0), progress)

    def value_at(self, share: float) -> float:
        """The quantile: the value of the row whose share is nearest."""
        return float(self.values[np.abs(self.shares - share).argmin()])

    def histogram(self, n_bins: int, progress: float) -> Floats:
        """The density of the rows' places, in equal bins from 0 to 1."""
        places = self.place(self.values, self.shares, progress)
        bins = (places * n_bins).astype(int).clip(0, n_bins - 1)
        return np.bincount(bins, minlength=n_bins) * n_bins / len(places)

    def _scaled(self, values: ArrayLike) -> Floats:
        if self.is_constant:
            return np.full(np.shape(values), 0.5)
        size = np.abs(self.values[[0, -1]]).max()  # divided first, or the range could overflow
        low, high = self.values[[0, -1]] / size
        return _SPARE + (1 - 2 * _SPARE) * (np.divide(values, size) - low) / (high - low)
