"""Channel smoothing of signals and images, and the two filters that it is compared with."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from scipy import ndimage

from chanviz.maths.arrays import Bools, Floats, Ints, as_finite, as_reals, require_number, unmasked
from chanviz.maths.channels.basis import ChannelBasis
from chanviz.maths.channels.blur import blurred, radius_of
from chanviz.maths.channels.kernels import Reals

MOST_PSNR = 100.0  # dB; smaller errors than this are rounding

_COEFFICIENTS_AT_ONCE = 1 << 21


class Smoothed(NamedTuple):
    values: Reals
    confidence: Reals  # the share of the neighbours' weight in the winning mode's three channels


def channel_smooth(
    values: ArrayLike,
    n_channels: int = 6,
    sigma: float = 1,
    domain: tuple[float, float] | None = None,
    periodic: bool = False,
    mask: ArrayLike | None = None,
) -> Smoothed:
    """Smooths a signal or an image, but keeps its edges and ignores its outliers.

    It encodes the values in cos² channels, blurs each channel, and decodes the strongest mode at
    every sample. Borders are mirrored.

    Parameters
    ----------
    values : array [n] or [height, width]
        float32 stays float32.
    n_channels : int
    sigma : float
        Of the Gaussian blur, in samples.
    domain : (low, high), optional
        By default the range of the values.
    periodic : bool
        For angles. It needs `domain`.
    mask : array of bool, optional
        A sample where it is false has no vote and may be NaN. It is filled from its neighbours,
        or is NaN if none is within three sigmas.

    Returns
    -------
    values : array
    confidence : array
        The share of the neighbours' weight in the winning mode's three channels.

    Examples
    --------
    >>> import chanviz as cv
    >>> signal = [2, 2, 9, 2, 2, 2, 8, 8, 8, 8]
    >>> cv.channel_smooth(signal, 12, sigma=1.5, domain=(0, 10)).values.round(1)
    array([2., 2., 2., 2., 2., 2., 8., 8., 8., 8.])
    """
    samples, inside = _checked(values, mask)
    require_number("sigma", sigma, 1000)
    voting = samples if inside is None else samples[inside]
    least, most = voting.min(), voting.max()
    low, high = as_finite("values", [least, most]).tolist()
    if domain is None:
        if periodic:
            raise ValueError("domain must be given for periodic values, such as (0, 360)")
        domain = (low, high) if low < high else (low, low + max(abs(low), 1))
    basis = ChannelBasis(n_channels, "cos2", domain, periodic)
    if not periodic and (least < basis.domain[0] or most > basis.domain[1]):
        limits = f"{domain[0]:g} to {domain[1]:g}; they run from {low:g} to {high:g}"
        raise ValueError(f"values must lie in the domain, {limits}")
    if inside is not None:
        samples = np.where(inside, samples, least)

    # Strips of rows, each with the margin that its blur needs, so that memory is not samples x N.
    smoothed, confidence = np.empty((2, *samples.shape), samples.dtype)
    margin = radius_of(sigma)
    n_rows = max(_COEFFICIENTS_AT_ONCE // (basis.n_channels * samples[0].size), 4 * margin, 1)
    for start in range(0, len(samples), n_rows):
        first = max(start - margin, 0)
        read = np.s_[first : start + n_rows + margin]
        vectors = channel_field(
            samples[read], basis, sigma, None if inside is None else inside[read]
        )
        vectors = vectors[start - first :][:n_rows]
        strip = np.s_[start : start + n_rows]
        smoothed[strip], evidence = basis.strongest(vectors)
        confidence[strip] = evidence if inside is None else _ratio(evidence, vectors.sum(axis=-1))
    return Smoothed(smoothed, np.minimum(confidence, 1, out=confidence))


def _checked(values: ArrayLike, mask: ArrayLike | None) -> tuple[Reals, Bools | None]:
    values, mask = unmasked(values, mask)
    samples = as_reals("values", values)
    if samples.ndim not in (1, 2) or not samples.size:
        raise ValueError(f"values must have shape [n] or [height, width]; got {samples.shape}")
    inside = None if mask is None else np.asarray(mask, dtype=bool)
    if inside is not None and (inside.shape != samples.shape or not inside.any()):
        raise ValueError(f"mask must have the shape {samples.shape} and keep at least one value")
    return samples, inside


def _ratio(part: Reals, total: Reals) -> Reals:
    return part / np.where(total > 0, total, np.nan)


def channel_field(
    values: Reals, basis: ChannelBasis, sigma: float, mask: Bools | None = None
) -> Reals:
    """The blurred channel vector [..., N] of every sample."""
    vectors = basis.encode(values)
    if mask is not None:
        vectors *= mask[..., None]
    planes = np.ascontiguousarray(np.moveaxis(vectors, -1, 0))
    return np.moveaxis(blurred(planes, sigma, values.ndim), 0, -1)


def votes_at(
    shape: tuple[int, ...], index: tuple[int, ...], sigma: float, mask: Bools | None = None
) -> tuple[tuple[Ints, ...], Floats]:
    """The samples that vote at `index`, as an index of one block, and their shares of the vote."""
    reached, weights = [], np.ones(())
    for size, place in zip(shape, index, strict=True):
        near = np.arange(max(place - radius_of(sigma), 0), min(place + radius_of(sigma) + 1, size))
        # With mirrored borders a blur is symmetric, so what a sample gives is what it receives.
        spread = blurred(1.0 * (near == place), sigma, 1)
        reached.append(near)
        weights = np.multiply.outer(weights, spread)
    block = np.ix_(*reached)
    if mask is not None:
        weights = weights * mask[block]
    return block, weights / (weights.sum() or 1)


def gaussian_smooth(values: Reals, sigma: float, mask: Bools | None = None) -> Reals:
    """The Gaussian-weighted mean of the neighbours inside the mask."""
    if mask is None:
        return blurred(values, sigma, values.ndim)
    inside = np.where(mask, values, 0)
    return _ratio(gaussian_smooth(inside, sigma), gaussian_smooth(mask.astype(values.dtype), sigma))


def median_smooth(values: Reals, size: int, mask: Bools | None = None) -> Reals:
    """The median of the neighbours inside the mask, in a window of odd `size`.

    SciPy's filter takes no mask, and is slower.
    """
    marked = values if mask is None else np.where(mask, values, np.inf)
    windows = sliding_window_view(np.pad(marked, size // 2, "symmetric"), (size,) * values.ndim)
    n_neighbours = size**values.ndim
    shares = np.ones(values.shape)
    if mask is not None:
        shares = ndimage.uniform_filter(mask.astype(float), size)
    n_inside, medians = np.rint(shares * n_neighbours).astype(int), np.empty_like(marked)
    n_rows = max(1, _COEFFICIENTS_AT_ONCE // windows[0].size)
    for top in range(0, len(values), n_rows):
        rows = slice(top, top + n_rows)
        ordered = windows[rows].copy().reshape(-1, n_neighbours)
        ordered.sort()
        counts, each = n_inside[rows].ravel(), np.arange(len(ordered))
        middle = (ordered[each, (counts - 1) // 2] + ordered[each, counts // 2]) / 2
        medians[rows] = middle.reshape(medians[rows].shape)
    return np.where(n_inside > 0, medians, np.nan)


def psnr(estimate: Reals, truth: Reals, mask: Bools | None = None) -> float:
    """-10 log10 of the mean squared error, in dB, for levels from 0 to 1; at most MOST_PSNR."""
    errors = estimate - truth if mask is None else estimate[mask] - truth[mask]
    mean_square = np.square(errors).mean(dtype=np.float64)
    return float(-10 * np.log10(max(mean_square, 10 ** (-MOST_PSNR / 10))))
