"""A smooth gain that multiplies an image, found as the one whose removal sharpens the histogram.

The logarithm of the gain is a polynomial. It minimises the entropy of the corrected log levels
(Likar, Viergever and Pernuš, 2001), so it needs neither the regions nor their number.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.gaussian_kernel import bell
from chanviz.maths.image_sample import (
    Sample,
    bounding_box,
    brightness,
    evenly_spread,
    grid_places,
    tiles_at,
)
from chanviz.maths.segmentation.presmoothing import flatness

_N_POINTS = 4000
FEWEST_POINTS = 200
_PATCH = 5
_N_BINS = 512
_MOST_DEGREE = 4
_ORDERS = np.array([(i, n - i) for n in range(1, _MOST_DEGREE + 1) for i in range(n + 1)]).T
_MOST_STEPS = 25
DARKEST = 0.04  # of the bright end; below it the logarithm is all noise
_PRICE_OF_A_TERM = 0.001  # nats a point
CLEAR_SAVING = 0.02  # nats a point, which a field must save to be kept
_LEAST_SPAN = 0.05  # of ln(gain), between its 2nd and 98th percentiles
_RIDGE = 1.0  # nats a point for each unit of mean squared ln(gain)
_LEVELLINGS = 10
_SETTLED = 0.006  # the change in a coefficient at which levelling ends
_BENDING = 0.02  # the ridge on quadratic terms, against 1 for the data
_OUTLYING = 4.0  # median residuals, at which a pixel's weight is halved
_LEAST_DRIFT = 0.14  # a span that regions may have by nature


@dataclass(frozen=True, eq=False)
class GainField:
    """ln(gain) = sum_ij coefficients[i, j] P_i(y) P_j(x), with Legendre polynomials over `box`.

    It averages 0 over the mask, and is held within `limits`, the range it takes there.
    """

    coefficients: Floats
    box: tuple[slice, slice]
    limits: tuple[float, float]

    def at(self, rows: Ints, columns: Ints) -> Floats:
        """The gain [..., h, w] on the grid of `rows` [..., h] and `columns` [..., w]."""
        down, across = _polynomials(rows, columns, self.box, len(self.coefficients) - 1)
        return np.exp((down @ self.coefficients @ across.swapaxes(-1, -2)).clip(*self.limits))


def corrected(sample: Sample, gain: GainField | None) -> Sample:
    if gain is None:
        return sample
    field = gain.at(sample.rows, sample.columns)
    return sample.with_bands(sample.bands / field.reshape(sample.inside.shape))


def sharpening_gains(
    image: NDArray[Any], mask: Bools | None, width: float, is_forced: bool
) -> tuple[GainField | None, GainField | None]:
    """The best ramp, and the best field of any degree if the data support it or `is_forced`.

    Both are None if the levels cannot be products. Levels are smoothed by `width`.
    """
    box = bounding_box(mask, image.shape)
    rows, columns, levels, weights = grid_points(image, mask, width)
    dark, bright = np.quantile(levels, [0.05, 0.99]) if len(levels) else (0, 0)
    is_lit = levels > DARKEST * max(bright, 0)
    if dark < -DARKEST * bright or is_lit.sum() < FEWEST_POINTS:
        if is_forced:
            raise ValueError(
                f"gain needs levels measured from 0, with at least {FEWEST_POINTS} pixels above "
                "it; leave it automatic, or switch it off"
            )
        return None, None
    logs, weights = np.log(levels[is_lit] / bright), weights[is_lit] / weights[is_lit].sum()
    if logs.std() < 1e-6:
        return None, None

    terms = terms_at(rows[is_lit], columns[is_lit], box, _MOST_DEGREE)
    centred = terms - terms.mean(axis=1, keepdims=True)
    bandwidth, price = 0.05 * logs.std(), _PRICE_OF_A_TERM + 4 / len(logs)
    found, fits = np.zeros(0), []
    for degree in range(1, _MOST_DEGREE + 1):
        n_terms = _n_terms(degree)
        start = np.pad(found, (0, n_terms - len(found)))
        found, entropy = _sharpest(logs, weights, centred[:n_terms], start, bandwidth)
        fits.append((entropy + price * n_terms, found))
    cost, found = min(fits, key=lambda fit: fit[0])
    is_supported = (
        _entropy(logs, weights, bandwidth)[0] - cost > CLEAR_SAVING
        and _span(found @ terms[: len(found)]) > _LEAST_SPAN
    )
    best = field_of(found, terms, box) if is_supported or is_forced else None
    return field_of(fits[0][1], terms, box), best


def levelling_gain(
    sample: Sample, ramp: GainField, cores_of: Callable[[Sample], Ints], is_forced: bool
) -> GainField | None:
    """The quadratic field that best levels the cores of the regions, starting from `ramp`.

    Where regions drift in level by nature, sharpening would iron out the regions themselves.
    `cores_of` gives a corrected sample's regions [h, w], with -1 next to their borders.
    """
    grey = brightness(sample.bands)
    sites = np.flatnonzero(
        sample.inside & (grey > DARKEST * np.quantile(grey[sample.inside], 0.99))
    )
    if len(sites) < FEWEST_POINTS:
        return ramp if is_forced else None
    sites = sites[evenly_spread(len(sites), 2 * _N_POINTS)]
    down, across = np.divmod(sites, grey.shape[1])
    tiles = down // sample.rows.shape[1]
    terms = terms_at(sample.rows.ravel()[down], sample.columns[tiles, across], ramp.box, 2)
    logs = np.log(grey.ravel()[sites])
    ridge = _BENDING * np.cov(terms) * (np.arange(len(terms)) >= _n_terms(1)) * np.eye(len(terms))
    gain, found = ramp, ramp.coefficients[*_ORDERS[:, : len(terms)]]
    for _ in range(_LEVELLINGS):
        regions = cores_of(corrected(sample, gain)).ravel()[sites]
        members = regions == np.unique(regions[regions >= 0])[:, None]
        if members.sum() < FEWEST_POINTS / 2:
            return ramp if is_forced else None
        residuals = logs - found @ terms
        residuals -= np.array([np.median(residuals[member]) for member in members]) @ members
        scale = _OUTLYING * np.median(np.abs(residuals[regions >= 0])) + 1e-6
        weights = members / (1 + (residuals / scale) ** 2)
        # A dark region's level owes the most to stray light, which no gain explains.
        weights *= np.exp(members @ (logs - logs.max()) / members.sum(axis=1))[:, None]
        centred = terms - (terms @ weights.T / weights.sum(axis=1)) @ members
        weighted = centred * weights.sum(axis=0) / weights.sum()
        found = np.linalg.lstsq(weighted @ centred.T + ridge, weighted @ logs)[0]
        gain, before = field_of(found, terms, ramp.box), gain
        if np.abs(gain.coefficients - before.coefficients).max() < _SETTLED:
            break

    # A true gain shows in every region alike. Keep as much of the field as they show on average.
    field = found @ centred
    slopes = weights @ (field * logs) / (weights @ field**2 + 1e-300)
    found = found * np.average(slopes.clip(0, 1), weights=np.sqrt(weights.sum(axis=1)))
    gain = field_of(found, terms, ramp.box)
    span = _span(found @ terms)
    if span < _LEAST_DRIFT and not is_forced:
        return None
    return gain


def _n_terms(degree: int) -> int:
    return degree * (degree + 3) // 2


def terms_at(rows: Ints, columns: Ints, box: tuple[slice, slice], degree: int) -> Floats:
    """[terms, points], lowest degree first, without the constant."""
    down, across = _polynomials(rows, columns, box, degree)
    i, j = _ORDERS[:, : _n_terms(degree)]
    return down.T[i] * across.T[j]


def field_of(found: Floats, terms: Floats, box: tuple[slice, slice]) -> GainField:
    logs = found @ terms[: len(found)]
    coefficients = np.zeros((_MOST_DEGREE + 1,) * 2)
    coefficients[*_ORDERS[:, : len(found)]] = found
    coefficients[0, 0] = -logs.mean()
    spare = 0.05 * np.ptp(logs)
    return GainField(
        coefficients, box, (logs.min() - logs.mean() - spare, logs.max() - logs.mean() + spare)
    )


def _span(logs: Floats) -> float:
    return float(np.ptp(np.quantile(logs, [0.02, 0.98])))


def _polynomials(rows: Ints, columns: Ints, box: tuple[slice, slice], degree: int) -> list[Floats]:
    return [
        legvander((2 * (at - side.start) + 1) / (side.stop - side.start) - 1, degree)
        for at, side in zip((rows, columns), box, strict=True)
    ]


def grid_points(
    image: NDArray[Any], mask: Bools | None, width: float
) -> tuple[Ints, Ints, Floats, Floats]:
    """Rows, columns, smoothed levels and weights on a grid. Edges count for little."""
    rows, columns = grid_places(image.shape, mask, _N_POINTS)
    patches = tiles_at(image, mask, rows - _PATCH // 2, columns - _PATCH // 2, _PATCH)
    grey = brightness(patches.bands)
    filled = np.where(patches.inside, grey, patches.centres(grey).repeat(_PATCH)[:, None])
    offsets = np.arange(_PATCH) - _PATCH // 2
    narrow, wide = (bell(offsets / sd) for sd in (max(width, 0.1), max(width, 1)))
    filters = [np.outer(narrow, narrow) / narrow.sum() ** 2, np.outer(wide * offsets, wide)]
    levels, *slopes = (
        np.reshape([*filters, filters[1].T], (3, -1)) @ filled.reshape(len(rows), _PATCH**2).T
    )
    weights = flatness(np.sum(np.square(slopes), axis=0)) if len(rows) else levels
    return rows, columns, levels, weights


def _sharpest(
    logs: Floats, weights: Floats, terms: Floats, start: Floats, bandwidth: float
) -> tuple[Floats, float]:
    """Scoring steps (Berndt, Hall, Hall and Hausman), with a stride that grows while it pays."""
    spread = _RIDGE * terms @ terms.T / len(logs)

    def judged(coefficients: Floats) -> tuple[float, Floats]:
        entropy, scores = _entropy(logs - coefficients @ terms, weights, bandwidth)
        return entropy + float(coefficients @ spread @ coefficients), scores

    best, stride = start, 1.5
    least, scores = judged(best)
    for _ in range(_MOST_STEPS):
        pulls = terms * (weights * scores)
        curvature = pulls @ (terms * scores).T + 2 * spread
        step = np.linalg.lstsq(curvature, pulls.sum(axis=1) - 2 * spread @ best)[0]
        cost, new_scores = judged(best + stride * step)
        if cost < least:
            gained = least - cost
            best, least, scores, stride = best + stride * step, cost, new_scores, stride * 1.6
            if gained < 1e-4:
                break
        elif (stride := stride / 3) < 0.3:
            break
    return best, least


def _entropy(values: Floats, weights: Floats, bandwidth: float) -> tuple[float, Floats]:
    """The entropy of a kernel estimate p of the density, and -p'/p at each value."""
    step = max(bandwidth / 3, np.ptp(values) / _N_BINS)
    places = (values - values.min()) / step + 12
    bins = places.astype(np.intp)
    above, size = weights * (places - bins), bins.max() + 14
    masses = np.bincount(bins, weights - above, size) + np.bincount(bins + 1, above, size)
    masses = gaussian_filter1d(masses, bandwidth / step, mode="constant")
    log_density = np.log(masses / step + 1e-12)
    slopes = np.diff(gaussian_filter1d(log_density, bandwidth / step, mode="nearest")) / step
    return float(-masses @ log_density), -slopes[bins]
