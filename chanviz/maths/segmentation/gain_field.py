"""A smooth gain that multiplies an image, found from pairs of pixels that look alike.

Two pixels of one region differ only by noise and by the gain. So ln(gain), a quadratic in the
position, is fitted to the pairs' log ratios by robust regression, which drops the pairs that lie
in different regions. Near pairs come first, since the gain hardly hides their likeness.

Where regions blend, far pairs from two of them can look alike too. So the field can be fitted again
within the cores of the regions that it reveals.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.image_sample import Box, Sample, brightness, evenly_spread
from chanviz.maths.quantiles import weighted_quantile
from chanviz.maths.segmentation.presmoothing import flatness

DARKEST = 0.04  # of the bright end; below it the logarithm is all noise
FEWEST_POINTS = 200

_N_POINTS = 6000
_N_CELLS = (256, 16, 1)  # pairs are drawn within the cells of ever coarser grids
_ROUNDS, _LEVELLINGS = 8, 4
_UNLIKE = 6.0  # lower quartiles of the near pairs' misfit, beyond which a pair is dropped
_BENDING = 0.1  # the ridge on quadratic terms, against 1 for the data


@dataclass(frozen=True, eq=False)
class GainField:
    """ln(gain) = coefficients . (1, y, x, y^2, xy, x^2), with y and x from -1 to 1 over `box`.

    A volume has z as well. It averages 0 over the mask, and is held within `limits`.
    """

    coefficients: Floats
    box: Box
    limits: tuple[float, float]

    @property
    def span(self) -> float:
        return self.limits[1] - self.limits[0]

    def at(self, *axes: Ints) -> Floats:
        """The gain on the grid of these rows and columns, or of a volume's three axes."""
        return self.at_places(list(np.ix_(*axes)))

    def at_places(self, places: list[Ints]) -> Floats:
        """`places` holds an array for each axis, and they broadcast together."""
        terms = _terms(places, self.box)
        logs = sum(factor * term for factor, term in zip(self.coefficients, terms, strict=True))
        return np.exp(np.clip(logs, *self.limits))


def corrected(sample: Sample, gain: GainField | None) -> Sample:
    return sample.with_bands(sample.bands / gain.at_places(sample.places)) if gain else sample


def estimated_gain(smooth: Sample, box: Box) -> GainField | None:
    """From a smoothed sample. None if its levels cannot be products, or if too few are lit."""
    sites, levels, terms = _lit_points(smooth, box)
    if len(sites) < FEWEST_POINTS:
        return None
    weights = flatness(brightness(smooth.bands), sites)
    found, near = np.zeros(len(terms)), None
    for n_cells in _N_CELLS:
        one, other = _pairs(terms[: len(box)], n_cells)
        # Ratios are weighted by the level, since noise is no smaller in the dark.
        level = (levels[one] + levels[other]) / 2
        ratios = level * np.log(levels[one] / levels[other])
        design = level * (terms.take(one, axis=1) - terms.take(other, axis=1))
        trust = level * weights[one] * weights[other]
        near = near or (ratios, design, trust)
        misfits = np.abs(near[0] - found @ near[1])
        limit = _UNLIKE * weighted_quantile(misfits, near[2], 0.25) + 1e-9
        for _ in range(_ROUNDS):  # Tukey's biweight
            likeness = np.maximum(1 - ((ratios - found @ design) / limit) ** 2, 0) ** 2
            found = _regression(design, ratios, trust * likeness, box)
    # A gain cannot vary much more than the levels do. Such a slope is a flight of small steps.
    if np.std(found @ terms) > 2 * np.log(levels).std():
        found = np.zeros(len(terms))
    return _field(found, terms, box)


def levelled_gain(smooth: Sample, gain: GainField, cores_of: Callable[[Sample], Ints]) -> GainField:
    """The field under which each region's core is most even, found in turns with those cores.

    `cores_of` gives a corrected sample's regions [h, w], with -1 next to their borders.
    """
    sites, levels, terms = _lit_points(smooth, gain.box)
    for _ in range(_LEVELLINGS):
        cores = cores_of(corrected(smooth, gain)).take(sites)
        members = cores == np.unique(cores[cores >= 0])[:, None]
        if members.sum() < FEWEST_POINTS:
            break
        averaging = members.T / members.sum(axis=1)
        design, weights = terms - terms @ averaging @ members, levels @ averaging @ members
        gain = _field(_regression(design, np.log(levels), weights, gain.box), terms, gain.box)
    return gain


def _lit_points(smooth: Sample, box: Box) -> tuple[Ints, Floats, Floats]:
    """Flat indices, levels as shares of the bright end, and terms [n_terms, points] but the 1."""
    grey = brightness(smooth.bands)
    dark, bright = np.quantile(grey[smooth.inside], [0.05, 0.99])
    is_product = bright > 0 and dark >= -DARKEST * bright
    sites = np.flatnonzero(is_product & smooth.interior() & (grey > DARKEST * bright))
    sites = sites[evenly_spread(len(sites), _N_POINTS)]
    places = [np.broadcast_to(at, grey.shape).flat[sites] for at in smooth.places]
    return sites, grey.take(sites) / bright, np.array(_terms(places, box)[1:])


def _regression(design: Floats, targets: Floats, weights: Floats, box: Box) -> Floats:
    ridge = np.diag(1e-9 + _BENDING * (np.arange(len(design)) >= len(box)))
    weighted = design * weights
    return np.linalg.lstsq(weighted @ design.T * (1 + ridge), weighted @ targets, None)[0]


def _field(found: Floats, terms: Floats, box: Box) -> GainField:
    logs = found @ terms
    mean, spare = logs.mean(), np.ptp(logs) / 20
    return GainField(
        np.r_[-mean, found], box, (logs.min() - mean - spare, logs.max() - mean + spare)
    )


def _terms(places: list[Ints], box: Box) -> list[Floats]:
    scaled = [
        (2 * (at - side.start) + 1) / (side.stop - side.start) - 1
        for at, side in zip(places, box, strict=True)
    ]
    return [one * other for one, other in combinations_with_replacement([np.ones(1), *scaled], 2)]


def _pairs(positions: Floats, n_cells: int) -> Ints:
    """Indices [2, pairs] of points in the same cell of a grid, or of that grid moved by half."""
    side, rng, found = round(n_cells ** (1 / len(positions))), np.random.default_rng(0), []
    for shift in (0, 0.5 if side > 1 else 0):
        cells = (side + 1) ** np.arange(len(positions)) @ np.floor(
            (positions + 1) / 2 * side + shift
        )
        order = np.argsort(cells + rng.random(len(cells)))
        found.append(np.array([order[1:], order[:-1]])[:, np.diff(cells[order]) == 0])
    return np.hstack(found)
