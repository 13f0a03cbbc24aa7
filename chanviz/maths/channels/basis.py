"""Channel representations: soft histograms from which the values can be read back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from chanviz.cache import lazy
from chanviz.maths.arrays import (
    Bools,
    Floats,
    Ints,
    as_finite,
    as_reals,
    blocks,
    read_only,
    require_last_axis,
    require_whole,
)
from chanviz.maths.channels.kernels import KERNELS, Kernel, Reals
from chanviz.maths.channels.max_entropy import fit_multipliers
from chanviz.maths.channels.posterior import ChannelPosterior
from chanviz.maths.plots import PlotlyFigure, plotted

_GAUSS_NODES, _GAUSS_WEIGHTS = np.polynomial.legendre.leggauss(12)
_FEWEST_PIECES = 32
_FINENESSES = (2, 4, 8, 16, 32, 64)


class Modes(NamedTuple):
    """The values that one channel vector holds, strongest first."""

    values: Floats
    evidence: Floats  # the sum of the three coefficients around each value
    peaks: Floats  # coefficients . k(value)


@dataclass(frozen=True)
class ChannelBasis:
    """N evenly spaced kernels k_n(x) that sum to 1 everywhere on the domain.

    Equal bases hash alike.

    Parameters
    ----------
    n_channels : int
    kernel : "rect", "linear", "cos2", "bspline" or "gauss"
        "rect" gives the bins of a histogram.
    domain : (low, high)
    periodic : bool
        The domain is then one turn of a circle, such as (0, 360) for angles or (0, 180) for
        orientations.

    Attributes
    ----------
    spacing : float
        The distance between the channels' centres.

    Examples
    --------
    >>> import chanviz as cv
    >>> angles = cv.ChannelBasis(8, domain=(0, 360), periodic=True)
    >>> print(angles.decode(angles.accumulate([355, 25])).round())
    10.0
    """

    n_channels: int
    kernel: str = "cos2"
    domain: tuple[float, float] = (0, 1)
    periodic: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.kernel, str) or self.kernel not in KERNELS:
            raise ValueError(f"kernel must be one of {', '.join(KERNELS)}; got {self.kernel!r}")
        fewest = 3 if self.periodic else max(self._kernel.width, 2)
        layout = f"the {self.kernel} kernel on {'a circle' if self.periodic else 'an interval'}"
        require_whole(f"n_channels for {layout}", self.n_channels, fewest)
        ends = as_finite("domain", self.domain)
        if ends.shape != (2,) or not 0 < float(ends[1]) - float(ends[0]) < np.inf:
            raise ValueError(f"domain must be (low, high) with low below high; got {self.domain}")
        object.__setattr__(self, "domain", (float(ends[0]), float(ends[1])))
        object.__setattr__(self, "n_channels", int(self.n_channels))

    @property
    def _kernel(self) -> Kernel:
        return KERNELS[self.kernel]

    @property
    def _n_cells(self) -> int:
        return self.n_channels if self.periodic else self.n_channels - self._kernel.width + 1

    @property
    def _overhang(self) -> float:
        """How many spacings the first centre lies below the domain."""
        return 0 if self.periodic else self._kernel.width / 2 - 1

    @property
    def n_active(self) -> int:
        """W, the number of channels that one value reaches."""
        return min(self._kernel.n_active, self.n_channels)

    @property
    def length(self) -> float:
        return self.domain[1] - self.domain[0]

    @property
    def spacing(self) -> float:
        return self.length / self._n_cells

    @lazy
    def centres(self) -> Floats:
        """[N]. On an interval, kernels of width 3 put one centre half a spacing past each end."""
        steps = np.arange(self.n_channels) - self._overhang
        return read_only(self.domain[0] + steps * self.spacing)

    @lazy
    def quadrature(self) -> tuple[Floats, Floats]:
        """Nodes and weights that integrate over the domain, split at every kink of a kernel."""
        nodes, weights = self._finer_quadrature(1)
        return read_only(nodes), read_only(weights)

    def _finer_quadrature(self, fineness: int) -> tuple[Floats, Floats]:
        n_halves = 2 * self._n_cells
        n_pieces = fineness * n_halves * -(-_FEWEST_PIECES // n_halves)
        steps = np.add.outer(np.arange(n_pieces), (_GAUSS_NODES + 1) / 2).ravel()
        piece = self.length / n_pieces
        nodes = np.minimum(self.domain[0] + steps * piece, self.domain[1])
        return nodes, np.tile(_GAUSS_WEIGHTS * piece / 2, n_pieces)

    @lazy
    def masses(self) -> Floats:
        """w_n, the integral of each kernel over the domain: the spacing, except near the ends."""
        return read_only(self.accumulate(*self.quadrature))

    @lazy
    def overlaps(self) -> Floats:
        """The integrals of k_m k_n over the domain, [N, N]."""
        return read_only(self.products(*self.quadrature))

    def encode(self, x: ArrayLike) -> Reals:
        """The channel vector k(x) of each value. It sums to 1.

        Parameters
        ----------
        x : array [...]
            In the domain. float32 stays float32.

        Returns
        -------
        array [..., N]

        Examples
        --------
        >>> basis = cv.ChannelBasis(3, "linear")
        >>> basis.encode([0.25, 1]).tolist()
        [[0.5, 0.5, 0.0], [0.0, 0.0, 1.0]]
        """
        values = self._as_values("x", x)
        flat = values.ravel()
        encoded = np.zeros((len(flat), self.n_channels), values.dtype)
        for block in blocks(len(flat)):
            channels, shares = self._active(flat[block])
            channels += np.arange(channels.shape[1]) * self.n_channels
            encoded[block].reshape(-1)[channels] = shares
        return encoded.reshape(*values.shape, self.n_channels)

    def encode_sparse(self, x: ArrayLike) -> tuple[Ints, Reals]:
        """The W distinct channels that each value reaches, and its share in each.

        Parameters
        ----------
        x : array [...]

        Returns
        -------
        channels, shares : array [..., W]

        Examples
        --------
        >>> basis = cv.ChannelBasis(3, "linear")
        >>> channels, shares = basis.encode_sparse(0.625)
        >>> channels.tolist(), shares.tolist()
        ([1, 2], [0.75, 0.25])
        """
        values = self._as_values("x", x)
        channels, shares = self._active(values.ravel())
        shape = (*values.shape, self.n_active)
        return channels.T.reshape(shape), shares.T.reshape(shape)

    def accumulate(self, samples: ArrayLike, weights: ArrayLike | None = None) -> Floats:
        """The channel vector c = sum_i weights_i k(x_i), without a samples-by-N array.

        Parameters
        ----------
        samples : array [...]
        weights : array [...], optional

        Returns
        -------
        array [N]

        Examples
        --------
        >>> basis = cv.ChannelBasis(3, "linear")
        >>> basis.accumulate([0.25, 1])
        array([0.5, 0.5, 1. ])
        """
        values, scale = self._as_sample(samples, weights)
        total = np.zeros(self.n_channels)
        for block in blocks(len(values)):
            channels, shares = self._active(values[block], np.float64)
            if scale is not None:
                shares *= scale[block]
            total += np.bincount(channels.ravel(), shares.ravel(), self.n_channels)
        return total

    def products(self, samples: ArrayLike, weights: ArrayLike | None = None) -> Floats:
        """sum_i weights_i k(x_i) k(x_i)^T, [N, N]. Its rows add up to the channel vector."""
        values, scale = self._as_sample(samples, weights)
        size = self.n_channels
        total = np.zeros(size * size)
        for block in blocks(len(values)):
            channels, shares = self._active(values[block], np.float64)
            scaled = shares if scale is None else shares * scale[block]
            for row, share in zip(channels, scaled, strict=True):
                np.add.at(total, (row * size + channels).ravel(), (share * shares).ravel())
        return total.reshape(size, size)

    def decode(self, coefficients: ArrayLike) -> Reals:
        """The strongest value in each channel vector; see `strongest`.

        Parameters
        ----------
        coefficients : array [..., N]

        Returns
        -------
        array [...]

        Examples
        --------
        >>> basis = cv.ChannelBasis(10)
        >>> basis.decode(basis.encode([0.3, 0.77])).round(6)
        array([0.3 , 0.77])
        """
        return self.strongest(coefficients)[0]

    def strongest(self, coefficients: ArrayLike) -> tuple[Reals, Reals]:
        """The value and the evidence of each channel vector's strongest mode.

        cos2 and rect rank modes by their peak, the other kernels by their evidence; a tie goes to
        the earlier channel. A vector of zeros holds no value and gives NaN.

        Parameters
        ----------
        coefficients : array [..., N]
            float32 stays float32.

        Returns
        -------
        values, evidence : array [...]

        Examples
        --------
        >>> basis = cv.ChannelBasis(10)
        >>> np.round(basis.strongest(basis.accumulate([0.2, 0.2, 0.8])), 6)
        array([0.2, 2. ])
        """
        array = self._as_coefficients(coefficients)
        rows = array.reshape(-1, self.n_channels)
        values, evidence = np.empty((2, len(rows)), array.dtype)
        for block in blocks(len(rows)):
            planes = self._padded(rows[block].T)
            n_windows, n_vectors = len(planes) - 2, planes.shape[1]
            strength = self._kernel.strength(planes[:-2], planes[1:-1], planes[2:])
            strength = strength * self._is_mode(planes)
            # An argmax along the first axis, in a tenth of the time of np.argmax.
            countdown = np.arange(n_windows, 0, -1, dtype=np.min_scalar_type(n_windows))
            best = n_windows - ((strength == strength.max(axis=0)) * countdown[:, None]).max(axis=0)
            places = best.astype(np.intp) * n_vectors + np.arange(n_vectors)
            left, middle, right = (planes[step:].take(places) for step in range(3))
            values[block] = self._value_in(best, left, middle, right)
            evidence[block] = left + middle + right
        values[evidence == 0] = np.nan
        return values.reshape(array.shape[:-1])[()], evidence.reshape(array.shape[:-1])[()]

    def modes(self, coefficients: ArrayLike) -> Modes:
        """Every local maximum of one channel vector. A flat vector on a circle has none.

        Parameters
        ----------
        coefficients : array [N]

        Returns
        -------
        values, evidence, peaks : array
            Strongest first. The evidence is the sum of the three coefficients around a value,
            and the peak is coefficients . k(value).

        Examples
        --------
        >>> basis = cv.ChannelBasis(10)
        >>> values, evidence, _ = basis.modes(basis.accumulate([0.2, 0.2, 0.8]))
        >>> values.round(6), evidence.round(6)
        (array([0.2, 0.8]), array([2., 1.]))
        """
        vector = self._as_coefficients(coefficients).astype(np.float64)
        if vector.ndim != 1:
            raise ValueError(f"coefficients must be one vector; got shape {vector.shape}")
        planes = self._padded(vector[:, None])
        found = np.flatnonzero(self._is_mode(planes) & (planes[1:-1] > 0))
        left, middle, right = (planes[found + step, 0] for step in range(3))
        order = np.argsort(-self._kernel.strength(left, middle, right), kind="stable")
        values = self._value_in(found, left, middle, right)[order]
        return Modes(values, (left + middle + right)[order], self.expand(vector, values))

    def expand(self, weights: Floats, x: ArrayLike) -> Floats:
        """sum_n weights_n k_n(x), [...]."""
        channels, shares = self.encode_sparse(x)
        return (weights[channels] * shares).sum(axis=-1)

    def density(self, coefficients: ArrayLike, x: ArrayLike) -> Floats:
        """The linear estimate sum_n c_n k_n(x) / (M w_n). For rect it is the histogram.

        Parameters
        ----------
        coefficients : array [N]
        x : array [...]

        Returns
        -------
        array [...]

        Examples
        --------
        >>> cv.ChannelBasis(2, "rect").density([3, 1], [0.2, 0.9]).round(6)
        array([1.5, 0.5])
        """
        return self.expand(self._as_probs(coefficients, 0) / self.masses, x)

    def max_entropy_density(
        self, coefficients: ArrayLike, x: ArrayLike, alpha: float = 0.5
    ) -> Floats:
        """The estimate that assumes nothing but the channel vector; see `max_entropy`.

        Parameters
        ----------
        coefficients : array [N]
        x : array [...]
        alpha : float
            The prior's weight for each channel, in samples.

        Returns
        -------
        array [...]

        Examples
        --------
        >>> cv.ChannelBasis(2, "rect").max_entropy_density([3, 1], [0.2, 0.9]).round(6)
        array([1.4, 0.6])
        """
        return np.exp(self.expand(self.max_entropy(coefficients, alpha), x))

    def max_entropy(self, coefficients: ArrayLike, alpha: float = 0.5) -> Floats:
        """lambda [N] of the density exp(lambda . k(x)) that encodes to the posterior mean.

        That mean is the coefficients plus N alpha samples spread evenly, over their sum.
        """
        probs, start = self._as_probs(coefficients, alpha), np.zeros(self.n_channels)
        finer = self.quadrature
        for fineness in _FINENESSES:  # a sharp density needs closer nodes
            (nodes, weights), finer = finer, self._finer_quadrature(fineness)
            multipliers = fit_multipliers(self.encode(nodes), weights, probs, start)
            if multipliers is None:
                continue
            (nodes, weights), start = finer, multipliers
            heights = np.exp(np.minimum(self.expand(multipliers, nodes), 600))
            if np.abs(self.accumulate(nodes, weights * heights) - probs).max() < 1e-8:
                return multipliers
        raise ValueError(
            "coefficients must be a channel vector that some density encodes to; these are "
            "sharper than any that can be found, and a larger alpha would soften them"
        )

    def moments(self, pdf: Callable[[Floats], ArrayLike] | None = None) -> tuple[Floats, Floats]:
        """The mean and covariance of k(x). M samples have M times each.

        Parameters
        ----------
        pdf : function, optional
            x has a smooth density in proportion to it on the domain. By default x is uniform.

        Returns
        -------
        mean : array [N]
        cov : array [N, N]

        Examples
        --------
        >>> cv.ChannelBasis(2, "rect").moments(lambda x: x)[0].round(6)
        array([0.25, 0.75])
        """
        nodes, weights = self.quadrature
        heights = np.ones_like(nodes) if pdf is None else as_finite("pdf", pdf(nodes))
        if heights.shape != nodes.shape or heights.min() < 0 or heights.max() == 0:
            raise ValueError("pdf must give one height of 0 or more for each x, and not only 0")
        products = self.products(nodes, weights * heights / (weights @ heights))
        probs = products.sum(axis=1)
        return probs, products - np.outer(probs, probs)

    def posterior(self, samples: ArrayLike, alpha: float = 0.5) -> ChannelPosterior:
        """A calibrated belief about P = E[k(x)]. For rect it is Dir(c + alpha).

        The prior is a Dirichlet process of mass N alpha that is uniform on the domain.

        Parameters
        ----------
        samples : array [...]
        alpha : float

        Returns
        -------
        ChannelPosterior
            It has `mean`, `cov`, `interval(mass, sums)` and `cdf(probs, sums)`. `sums` marks
            channels to add up.

        Examples
        --------
        >>> cv.ChannelBasis(2, "rect").posterior([0.1, 0.2, 0.3, 0.9])
        <ChannelPosterior on 2 channels, mean=[0.7, 0.3]>
        """
        return self.posterior_from(self.products(samples), alpha)

    def posterior_from(self, products: Floats, alpha: float = 0.5) -> ChannelPosterior:
        """`posterior`, from the `products` [..., N, N] of one sample or of several."""
        if np.ndim(alpha) or not as_finite("alpha", alpha) > 0:
            raise ValueError(f"alpha must be one number above 0; got {alpha!r}")
        return ChannelPosterior(products + self.n_channels * alpha / self.length * self.overlaps)

    def plot(self, values: ArrayLike = (), *, dark: bool = False) -> PlotlyFigure:
        """The kernels over the domain.

        Parameters
        ----------
        values : float or array, optional
            A few values to mark. Only the channels that they reach are then coloured.
        dark : bool
            Draw for a dark page.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> figure = cv.ChannelBasis(8).plot(0.3)
        """
        return plotted("channels", self, values=self._as_values("values", values), dark=dark)

    def _active(self, values: Reals, dtype: type | None = None) -> tuple[Ints, Reals]:
        """Channels and shares, [W, values]. One index per value keeps the sum 1 at cell borders."""
        n_active = self.n_active
        turns = np.subtract(values, self.domain[0], dtype=dtype) / self.length
        if self.periodic:
            turns -= np.floor(turns)
        else:
            np.clip(turns, 0, 1, out=turns)  # an end of the domain may round outward in float32
        cells = turns * self._n_cells
        lead = self._overhang + 1 - n_active / 2
        first = np.floor(cells + (lead + self._edge_slack(values) if n_active == 1 else lead))
        if not self.periodic:
            np.clip(first, 0, self.n_channels - n_active, out=first)
        shares = self._kernel.shares(cells - first + self._overhang, n_active)
        channels = first.astype(np.intp) + np.arange(n_active)[:, None]
        if self.periodic:
            channels = np.arange(self.n_channels).take(channels, mode="wrap")
        return channels, shares

    def _edge_slack(self, values: Reals) -> float:
        """In cells. A value on a bin's edge belongs above it, whichever way it was rounded."""
        rounding = float(np.finfo(values.dtype).eps) * max(map(abs, self.domain))
        return min(1e-9 + 2 * rounding * self._n_cells / self.length, 0.01)

    def _padded(self, planes: Reals) -> Reals:
        """Contiguous planes [N or N + 2, vectors]: every inner one is the middle of a window."""
        if self._overhang > 0:
            padded = np.ascontiguousarray(planes)
        else:
            padded = np.empty((len(planes) + 2, planes.shape[1]), planes.dtype)
            padded[1:-1] = planes
            padded[0], padded[-1] = (planes[-1], planes[0]) if self.periodic else (0, 0)
        if not np.isfinite(padded).all():
            raise ValueError("coefficients must hold finite numbers, with no NaN or infinity")
        return padded

    def _is_mode(self, planes: Reals) -> Bools:
        """Comparing coefficients, not offsets, finds a value on a cell border exactly once."""
        rises, falls = planes[1:-1] > planes[:-2], planes[1:-1] >= planes[2:]
        if not self.periodic:
            rises[0] = falls[-1] = True
        return rises & falls

    def _value_in(self, window: Ints, left: Reals, middle: Reals, right: Reals) -> Reals:
        offset = np.clip(self._kernel.offset(left, middle, right), -0.5, 0.5)
        cells = offset + window.astype(offset.dtype) + abs(self._overhang)
        if self.periodic:  # rounding must not send the start of the turn to its end
            cells[cells < -16 * np.finfo(cells.dtype).eps] += self.n_channels
        return np.clip(self.domain[0] + cells * self.spacing, *self.domain)

    def _as_values(self, name: str, x: ArrayLike) -> Reals:
        values = as_reals(name, x)
        if values.size:
            least, most = values.min(), values.max()
            as_finite(name, [least, most])
            low, high = self.domain
            first, last = np.array(self.domain, values.dtype)  # as float32 would round them
            if not self.periodic and (least < first or most > last):
                stray = least if least < first else most
                raise ValueError(f"{name} must lie in the domain, {low:g} to {high:g}; got {stray}")
        return values

    def _as_sample(
        self, samples: ArrayLike, weights: ArrayLike | None
    ) -> tuple[Reals, Floats | None]:
        values = self._as_values("samples", samples)
        scale = None if weights is None else as_finite("weights", weights)
        if scale is not None and scale.shape != values.shape:
            raise ValueError(f"weights must have the shape of samples, {values.shape}")
        return values.ravel(), None if scale is None else scale.ravel()

    def _as_coefficients(self, coefficients: ArrayLike) -> Reals:
        array = as_reals("coefficients", coefficients)
        require_last_axis("coefficients", array, self.n_channels, "channel")
        return array

    def _as_probs(self, coefficients: ArrayLike, alpha: float) -> Floats:
        vector = as_finite("coefficients", self._as_coefficients(coefficients))
        pooled = vector + self.n_channels * _as_alpha(alpha) / self.length * self.masses
        if vector.ndim != 1 or vector.min() < 0 or not pooled.any():
            raise ValueError("coefficients must be one vector of numbers of 0 or more, not all 0")
        return pooled / pooled.sum()


def _as_alpha(alpha: float) -> float:
    value = as_finite("alpha", alpha)
    if value.ndim or value < 0:
        raise ValueError(f"alpha must be one number that is not negative; got {alpha!r}")
    return float(value)
