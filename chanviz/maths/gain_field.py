"""A smooth gain that multiplies an image, found as the one whose removal sharpens the histogram.

The logarithm of the gain is a polynomial. It minimises the entropy of the corrected log levels
(Likar, Viergever and Pernuš, 2001), so it needs neither the regions nor their number.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.image_sample import Sample, bounding_box, brightness, tiles_at
from chanviz.maths.smoothing import flatness

_N_POINTS = 4000
_FEWEST_POINTS = 200
_PATCH = 5
_N_BINS = 512
_DEGREES = (1, 2, 3, 4)
_MOST_STEPS = 25
_DARKEST = 0.04  # of the bright end; below it the logarithm is all noise
_PRICE_OF_A_TERM = 0.008  # nats a point
_LEAST_SHARPENING = 0.05  # nats a point
_LEAST_SPAN = 0.1  # of ln(gain), between its 2nd and 98th percentiles
_RIDGE = 1.0  # nats a point for each unit of mean squared ln(gain)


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


def fit_gain(
    image: NDArray[Any], mask: Bools | None, width: float, is_forced: bool
) -> GainField | None:
    """None unless the data support a field, or `is_forced`. Levels are smoothed by `width`."""
    box = bounding_box(mask, image.shape)
    rows, columns, levels, weights = _points(image, mask, box, width)
    dark, bright = np.quantile(levels, [0.05, 0.99]) if len(levels) else (0, 0)
    is_lit = levels > _DARKEST * max(bright, 0)
    if dark < -_DARKEST * bright or is_lit.sum() < _FEWEST_POINTS:
        if is_forced:
            raise ValueError(
                f"gain needs levels measured from 0, with at least {_FEWEST_POINTS} pixels above "
                "it; use gain=None or False"
            )
        return None
    logs, weights = np.log(levels[is_lit] / bright), weights[is_lit] / weights[is_lit].sum()
    if logs.std() < 1e-6:
        return None

    down, across = _polynomials(rows[is_lit], columns[is_lit], box, _DEGREES[-1])
    i, j = np.array([(i, n - i) for n in _DEGREES for i in range(n + 1)]).T
    terms = (down[:, i] * across[:, j]).T
    centres = terms.mean(axis=1)
    terms = terms - centres[:, None]
    bandwidth = 0.05 * logs.std()
    plain, _ = _entropy(logs, weights, bandwidth)

    found, fits = np.zeros(0), []
    for degree in _DEGREES:
        n_terms = np.count_nonzero(i + j <= degree)
        start = np.pad(found, (0, n_terms - len(found)))
        found, entropy = _sharpest(logs, weights, terms[:n_terms], start, bandwidth)
        price = _PRICE_OF_A_TERM + 4 / len(logs)
        fits.append((entropy + price * n_terms, entropy, found))
    _, entropy, found = min(fits, key=lambda fit: fit[0])

    n_terms = len(found)
    field = found @ terms[:n_terms]
    span = np.ptp(np.quantile(field, [0.02, 0.98]))
    DEBUG.update(drop=plain - entropy, span=span, n=n_terms)
    if not is_forced and (plain - entropy < _LEAST_SHARPENING or span < _LEAST_SPAN):
        return None
    coefficients = np.zeros((_DEGREES[-1] + 1,) * 2)
    coefficients[i[:n_terms], j[:n_terms]] = found
    coefficients[0, 0] = -found @ centres[:n_terms]
    return GainField(coefficients, box, (field.min(), field.max()))


DEBUG = {}


def _polynomials(rows: Ints, columns: Ints, box: tuple[slice, slice], degree: int) -> list[Floats]:
    return [
        legvander((2 * (at - side.start) + 1) / (side.stop - side.start) - 1, degree)
        for at, side in zip((rows, columns), box, strict=True)
    ]


def _points(
    image: NDArray[Any], mask: Bools | None, box: tuple[slice, slice], width: float
) -> tuple[Ints, Ints, Floats, Floats]:
    """Rows, columns, smoothed levels and weights on a grid. Edges count for little."""
    inside = np.broadcast_to(True, image.shape[:2])[box] if mask is None else mask[box]
    n_inside = inside.size if mask is None else np.count_nonzero(inside)
    stride = max(1, round(np.sqrt(n_inside / _N_POINTS)))
    places = stride * np.argwhere(inside[::stride, ::stride]) + [side.start for side in box]
    rows, columns = places[:: 1 + len(places) // (3 * _N_POINTS)].T
    patches = tiles_at(image, mask, rows - _PATCH // 2, columns - _PATCH // 2, _PATCH)
    grey = brightness(patches.bands)
    filled = np.where(patches.inside, grey, patches.centres(grey).repeat(_PATCH)[:, None])
    offsets = np.arange(_PATCH) - _PATCH // 2
    bell, wide = (np.exp(-0.5 * (offsets / sd) ** 2) for sd in (max(width, 0.1), max(width, 1)))
    filters = [np.outer(bell, bell) / bell.sum() ** 2, np.outer(wide * offsets, wide)]
    levels, *slopes = np.reshape([*filters, filters[1].T], (3, -1)) @ filled.reshape(len(rows), _PATCH**2).T
    return rows, columns, levels, flatness(np.sum(np.square(slopes), axis=0)) if len(rows) else levels


def _sharpest(
    logs: Floats, weights: Floats, terms: Floats, start: Floats, bandwidth: float
) -> tuple[Floats, float]:
    """Scoring steps (Berndt, Hall, Hall and Hausman), with a stride that grows while it pays."""
    spread = _RIDGE * terms @ terms.T / len(logs)

    def judged(coefficients: Floats) -> tuple[float, Floats]:
        entropy, scores = _entropy(logs - coefficients @ terms, weights, bandwidth)
        return entropy + coefficients @ spread @ coefficients, scores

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
