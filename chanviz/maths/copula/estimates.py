"""The dependence of two variables, with their margins taken out by ranking."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from chanviz.cache import lazy
from chanviz.maths.arrays import (
    Floats,
    Ints,
    Rng,
    as_finite,
    as_generator,
    blocks,
    read_only,
    require_whole,
)
from chanviz.maths.channels.basis import ChannelBasis
from chanviz.maths.copula.dependence import log_dependence_factor
from chanviz.maths.plots import PlotlyFigure, plotted
from chanviz.maths.reprs import brief

_MOST_BINS = 1024
_POOLED_BINS = 512


@dataclass(frozen=True, eq=False)
class ChannelCopula:
    """The density sum_mn shares[m, n] k_m(u) k_n(v) / (w_m w_n) on the unit square."""

    basis: ChannelBasis
    shares: Floats

    def __repr__(self) -> str:
        return f"<ChannelCopula in {self.basis}>"

    def pdf(self, u: ArrayLike, v: ArrayLike) -> Floats:
        """`u` and `v` broadcast, so a row and a column give a grid."""
        across, up = (self.basis.encode(each) / self.basis.masses for each in (u, v))
        return np.einsum("...n,...n->...", across @ self.shares, up)


@dataclass(frozen=True, eq=False, init=False)
class Copula:
    """The dependence of two variables, with their margins taken out by ranking.

    Tied values share their mean rank in the Bayes factor and the rank correlations, which
    therefore depend on neither the rows' order nor `rng`. For the points and the densities they
    are put in a random order, separately on each axis, which keeps the margins uniform.

    Parameters
    ----------
    x, y : array [M]
    rng : int, Generator or RandomState
        For the order of tied values.

    Attributes
    ----------
    n_rows : int
    pearson, spearman, kendall : float
        The correlations. They are None if a variable is constant.

    Examples
    --------
    >>> import chanviz as cv
    >>> cv.Copula([1, 2, 3, 4], [1, 10, 1000, 100])
    <Copula of 4 pairs, spearman=0.8>
    """

    ranks: Ints  # [2, M], each row a permutation of 0 ... M - 1
    pearson: float | None
    _doubled_midranks: Ints  # 2 M u, which is a whole number

    def __init__(self, x: ArrayLike, y: ArrayLike, rng: Rng = 0) -> None:
        pair = as_finite("x", x), as_finite("y", y)
        if pair[0].ndim != 1 or pair[0].shape != pair[1].shape or len(pair[0]) < 2:
            raise ValueError(
                "x and y must be vectors of one length, at least 2; "
                f"got shapes {pair[0].shape} and {pair[1].shape}"
            )
        # Spawned streams, since the data may have been drawn from this very seed.
        ranks, doubled = zip(*map(_ranked, pair, as_generator(rng).spawn(2)), strict=True)
        object.__setattr__(self, "ranks", read_only(np.stack(ranks)))
        object.__setattr__(self, "_doubled_midranks", np.stack(doubled))
        object.__setattr__(self, "pearson", _correlation(*pair))

    def __repr__(self) -> str:
        spearman = "None" if self.spearman is None else brief(self.spearman)
        return f"<Copula of {self.n_rows:,} pairs, spearman={spearman}>"

    @property
    def n_rows(self) -> int:
        return self.ranks.shape[1]

    @property
    def points(self) -> Floats:
        """[M, 2] in the unit square: (rank - 1/2) / M, with ranks counted from 1."""
        return (self.ranks.T + 0.5) / self.n_rows

    @lazy
    def has_ties(self) -> bool:
        return bool((self._doubled_midranks != 2 * self.ranks + 1).any())

    @lazy
    def spearman(self) -> float | None:
        return _correlation(*self._doubled_midranks)

    @lazy
    def kendall(self) -> float | None:
        """Tau-b, which allows for ties."""
        from scipy.stats import kendalltau  # slow to import, and seldom needed

        if self.pearson is None:
            return None
        method = "asymptotic" if self.n_rows > 2 else "exact"  # of a p-value that is not used
        return float(kendalltau(*self._doubled_midranks, method=method).statistic)

    def table(self, n_bins: int) -> Ints:
        """Counts in equal bins of the mean ranks, so that tied values stay together.

        Parameters
        ----------
        n_bins : int

        Returns
        -------
        array [x bin, y bin]

        Examples
        --------
        >>> copula = cv.Copula(np.arange(20), np.arange(20) ** 2)
        >>> copula.table(2).tolist()
        [[10, 0], [0, 10]]
        """
        return _cell_counts(self._doubled_midranks, 2 * self.n_rows, n_bins)

    def log_bayes_factor(self, n_bins: int = 4) -> float:
        """For dependence against independence, from `table(n_bins)`.

        Parameters
        ----------
        n_bins : int

        Returns
        -------
        float
            In nats. Above 0 it favours dependence.

        Examples
        --------
        >>> copula = cv.Copula(np.arange(20), np.arange(20) ** 2)
        >>> copula.log_bayes_factor(2) > np.log(1000).item()
        True
        """
        return log_dependence_factor(self.table(n_bins))

    def histogram_density(self, n_bins: int) -> Floats:
        """The posterior mean density of `points` in equal cells, under a flat Dirichlet prior.

        Parameters
        ----------
        n_bins : int

        Returns
        -------
        array [x bin, y bin]

        Examples
        --------
        >>> copula = cv.Copula(np.arange(20), np.arange(20) ** 2)
        >>> copula.histogram_density(2).round(2).tolist()
        [[1.83, 0.17], [0.17, 1.83]]
        """
        return (self._point_counts(n_bins) + 1) / (self.n_rows / n_bins**2 + 1)

    def channel_density(self, basis: ChannelBasis, pooled: bool = False) -> ChannelCopula:
        """A smooth density on the unit square, from the mean of k(u) k(v)^T over `points`.

        Parameters
        ----------
        basis : ChannelBasis
            On the domain (0, 1).
        pooled : bool
            First count the points on a fine grid, once for all bases. Each moves by under 0.001,
            and the work no longer grows with the rows.

        Returns
        -------
        ChannelCopula
            Its `pdf(u, v)` is the density. `u` and `v` broadcast.

        Examples
        --------
        >>> copula = cv.Copula(np.arange(20), np.arange(20) ** 2)
        >>> density = copula.channel_density(cv.ChannelBasis(6))
        >>> (density.pdf(0.1, [0.1, 0.9]) > 1).tolist()
        [True, False]
        """
        if not isinstance(basis, ChannelBasis) or tuple(basis.domain) != (0, 1):
            raise ValueError("basis must be a ChannelBasis on the domain (0, 1)")
        if pooled:
            encoded = basis.encode((np.arange(_POOLED_BINS) + 0.5) / _POOLED_BINS)
            return ChannelCopula(basis, encoded.T @ self._pooled_shares @ encoded)
        coefficients = np.zeros((len(basis.centres),) * 2)
        for block in blocks(self.n_rows):
            across, up = basis.encode((self.ranks[:, block] + 0.5) / self.n_rows)
            coefficients += across.T @ up
        return ChannelCopula(basis, coefficients / self.n_rows)

    def plot(
        self,
        names: Sequence[str] = ("x", "y"),
        *,
        basis: ChannelBasis | None = None,
        dark: bool = False,
    ) -> PlotlyFigure:
        """The `channel_density` on the unit square. Without dependence it is 1 everywhere.

        Parameters
        ----------
        names : pair of str
            The two variables.
        basis : ChannelBasis, optional
            By default six cos2 channels. The kernel "rect" gives a histogram.
        dark : bool
            Draw for a dark page.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> copula = cv.Copula(np.arange(20), np.arange(20) ** 2)
        >>> figure = copula.plot(["height", "weight"])
        """
        return plotted("copula", self, names=names, basis=basis, dark=dark)

    @lazy
    def _pooled_shares(self) -> Floats:
        return self._point_counts(_POOLED_BINS) / self.n_rows

    def _point_counts(self, n_bins: int) -> Ints:
        return _cell_counts(2 * self.ranks + 1, 2 * self.n_rows, n_bins)


def _ranked(values: Floats, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Ranks from 0 with ties in a random order, and twice the mean of (rank + 1/2) over ties."""
    n_rows, order = len(values), np.argsort(values)
    ordered = values[order]
    borders = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    in_order = np.repeat(borders[:-1] + borders[1:], np.diff(borders))
    if len(borders) <= n_rows:
        order = order[np.argsort(in_order * n_rows + rng.permutation(n_rows)[order])]
    ranks, doubled = np.empty((2, n_rows), np.int32 if n_rows < 2**30 else np.int64)
    ranks[order], doubled[order] = np.arange(n_rows), in_order
    return ranks, doubled


def _cell_counts(places: Ints, length: int, n_bins: int) -> Ints:
    """Of whole numbers [2, M] below `length`. No rounding decides on which side of a border."""
    require_whole("n_bins", n_bins, 2, _MOST_BINS)
    cells = np.empty(places.shape[1], np.intp)
    for block in blocks(len(cells)):
        across, up = places[:, block].astype(np.int64) * n_bins // length
        cells[block] = across * n_bins + up
    return np.bincount(cells, minlength=n_bins**2).reshape(n_bins, n_bins)


def _correlation(x: Floats, y: Floats) -> float | None:
    centred = []
    for values in (x, y):
        low, high = float(values.min()), float(values.max())
        if low == high:
            return None
        scaled = np.ldexp(values, -np.frexp(max(-low, high))[1])  # exact, and safe to square
        centred.append(scaled - scaled.mean())
    x, y = centred
    return float(np.clip(x @ y / np.sqrt((x @ x) * (y @ y)), -1, 1))
