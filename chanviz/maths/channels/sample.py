"""A sample encoded in cos² channels and decoded: its modes, their evidence, and intervals."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from chanviz.maths.arrays import Bools, Floats, Ints, Rng, as_finite, as_generator, require_whole
from chanviz.maths.channels.basis import ChannelBasis
from chanviz.maths.channels.peaks import basins, clear_peaks
from chanviz.maths.channels.posterior import ChannelPosterior

MOST_CHANNELS = 48

_N_CELLS = (8, 12, 16, 24, 36, 48)  # spacings in the domain; an interval has two more channels
_N_FINE = 4608  # bins that stand for the values while the channels are chosen
_N_DRAWS = 1000
_MASS = 0.95
_RIPPLE = 0.1  # in spacings: how far cos² can pull a broad, even peak toward a channel's centre


@dataclass(frozen=True, eq=False, repr=False)
class DecodedSample:
    """What `decode_sample` gives. Modes are in the sample's units, with the most evidence first.

    Attributes
    ----------
    basis : ChannelBasis
        The channels.
    coefficients : ndarray [N]
        The channel vector. It sums to the number of values.
    posterior : ChannelPosterior
        The calibrated belief about the channels' shares. Its prior weighs as one value.
    modes, evidence : ndarray [K]
        Where each clear peak is, and the sum of the three coefficients around it.
    windows : ndarray [K, N] of bool
        Those three channels.
    mode_intervals, share_intervals : ndarray [K, 2]
        95% intervals of each mode, and of its evidence as a share. On a circle the first runs up
        from its low end, and may pass the end of the turn.

    Examples
    --------
    >>> import chanviz as cv
    >>> found = cv.decode_sample([23.5, 0.5, 1.5] * 10, period=24, n_channels=8)
    >>> found.modes.round(1).tolist(), found.evidence.round().tolist()
    ([0.5], [30.0])
    """

    basis: ChannelBasis
    coefficients: Floats
    posterior: ChannelPosterior
    modes: Floats
    evidence: Floats
    windows: Bools
    mode_intervals: Floats
    share_intervals: Floats

    def __repr__(self) -> str:
        size, modes = self.coefficients.sum(), ", ".join(f"{each:.4g}" for each in self.modes)
        return f"<{size:,.0f} values in {self.basis.n_channels} channels; modes: {modes or 'none'}>"


def decode_sample(
    values: ArrayLike,
    period: float | None = None,
    n_channels: int | None = None,
    *,
    start: float = 0,
    rng: Rng = 0,
) -> DecodedSample:
    """Find the modes of a sample on a line or on a circle, by encoding it in channels.

    A peak of the channel vector is a mode only if the dips beside it are too deep to be chance.

    Parameters
    ----------
    values : array_like
        Finite numbers.
    period : float, optional
        One turn of the circle, such as 360 for bearings or 24 for hours.
    n_channels : int, optional
        From 3 to 48. By default, a number that parts the most modes and suits their width.
    start : float
        Where the turn begins, and its first channel lies.
    rng : int or numpy.random.Generator
        For the draws that give the modes' intervals.

    Returns
    -------
    DecodedSample

    Examples
    --------
    >>> import numpy as np
    >>> import chanviz as cv
    >>> cv.decode_sample(np.linspace(-8, 12, 40) % 360, period=360).modes.round().tolist()
    [2.0]
    """
    sample = as_finite("values", values)
    if sample.ndim != 1 or not len(sample):
        raise ValueError(f"values must be one row of numbers; got shape {sample.shape}")
    if period is None:
        domain = float(sample.min()), float(sample.max())
        if domain[0] == domain[1]:
            raise ValueError("values must vary, unless they have a period")
    elif np.ndim(period) or not as_finite("period", period) > 0:
        raise ValueError(f"period must be one number above 0; got {period!r}")
    else:
        domain = start, start + period
    if n_channels is None:
        n_channels = _suitable_channels(sample, domain, period is not None)
    require_whole("n_channels", n_channels, 3)
    if n_channels > MOST_CHANNELS:
        raise ValueError(f"n_channels must be at most {MOST_CHANNELS}; got {n_channels}")
    basis = ChannelBasis(n_channels, "cos2", domain, period is not None)
    return _decoded(basis, basis.products(sample), as_generator(rng))


def _decoded(basis: ChannelBasis, products: Floats, rng: np.random.Generator) -> DecodedSample:
    coefficients = products.sum(axis=1)
    posterior = basis.posterior_from(products, 1 / basis.n_channels)
    peaks = clear_peaks(coefficients, basis.periodic)
    windows = _windows(basis, peaks)
    variances, axes = np.linalg.eigh(posterior.cov)
    scatter = rng.standard_normal((_N_DRAWS, basis.n_channels)) * np.sqrt(variances.clip(0))
    draws = np.maximum(coefficients / coefficients.sum() + scatter @ axes.T, 1e-12)
    modes, intervals = basis.decode(coefficients * windows), np.empty((len(peaks), 2))
    for k, basin in enumerate(basins(coefficients, peaks, basis.periodic)):
        is_own = np.isin(np.arange(basis.n_channels), basin) | windows[k]
        moves = basis.decode(draws * is_own) - modes[k]
        if basis.periodic:
            moves -= basis.length * np.round(moves / basis.length)
        low, high = np.quantile(moves, [(1 - _MASS) / 2, (1 + _MASS) / 2])
        intervals[k] = modes[k] + np.hypot([low, high], _RIPPLE * basis.spacing) * [-1, 1]
    evidence = windows @ coefficients
    order = np.argsort(-evidence, kind="stable")
    return DecodedSample(
        basis=basis,
        coefficients=coefficients,
        posterior=posterior,
        modes=modes[order],
        evidence=evidence[order],
        windows=windows[order],
        mode_intervals=intervals[order],
        share_intervals=np.column_stack(posterior.interval(_MASS, windows))[order],
    )


def _windows(basis: ChannelBasis, peaks: Ints) -> Bools:
    """[K, N], and true for the three channels around each peak."""
    n_channels = basis.n_channels
    middles = peaks if basis.periodic else peaks.clip(1, n_channels - 2)
    apart = np.abs(middles[:, None] - np.arange(n_channels))
    return (np.minimum(apart, n_channels - apart) if basis.periodic else apart) <= 1


def _suitable_channels(sample: Floats, domain: tuple[float, float], periodic: bool) -> int:
    """Of the layouts with the most modes, the finest whose modes still hold enough of the sample.

    That share falls as the sample grows, at the rate n^(-1/7) that is best for finding a mode.
    """
    length = domain[1] - domain[0]
    bins = np.rint((sample - domain[0]) * (_N_FINE / length)).astype(np.intp)
    counts = np.bincount(bins % _N_FINE if periodic else bins)
    filled = np.flatnonzero(counts)
    # Channels that are closer than the steps of rounded values would make a mode of each step.
    finest = _N_FINE / np.diff(filled).min() if len(filled) > 4 else np.inf
    if len(filled) > 2 and not (sample[:1000] % 1).any():
        finest = min(finest, length)
    enough, layouts = min(0.9, 1.5 * len(sample) ** (-1 / 7)) * len(sample), []
    for n_cells in sorted({max(3, round(min(each, finest))) for each in _N_CELLS}):
        basis = ChannelBasis(
            min(n_cells + 2 * (not periodic), MOST_CHANNELS), "cos2", (0, _N_FINE), periodic
        )
        coefficients = basis.accumulate(filled, counts[filled])
        windows = _windows(basis, clear_peaks(coefficients, periodic))
        are_apart = windows.sum(axis=0).max() <= 1
        holds_enough = (windows @ coefficients).sum() >= enough
        rank = len(windows), are_apart, n_cells if holds_enough else -n_cells
        layouts.append((rank, basis.n_channels))
    return max(layouts)[1]
