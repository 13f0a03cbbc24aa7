"""Features of a tile of 8-bit pixels: its histogram, and mixtures of its wavelet sub-bands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chanviz.maths.arrays import Floats
from chanviz.maths.mixture.em import Estimate, Family, em_steps, observations
from chanviz.maths.mixture.model import Mixture, in_rising_order, mixture_of
from chanviz.maths.mixture.start import nested_start
from chanviz.maths.wavelets import ORIENTATIONS, haar_transform

N_BINS = 16
BAND_NAMES = tuple(f"{size} {edges}" for size in ("Fine", "Coarse") for edges in ORIENTATIONS)

# Every fit takes the same few steps from the same kind of start. The likelihood is nearly flat
# along a ridge, where more steps would make the parameters of like tiles drift apart.
N_EM_STEPS = 10
MIN_VARIANCE = 1 / 12  # of rounding to whole levels, which an orthonormal transform keeps


@dataclass(frozen=True, eq=False)
class BandMixture:
    """A sub-band, and a narrow and a wide component at 0 that are fitted to it."""

    coefficients: Floats
    estimate: Estimate
    family: Family

    @property
    def mixture(self) -> Mixture:
        return mixture_of(self.estimate, self.family)

    @property
    def rms(self) -> float:
        """No less than the rounding noise, even on a flat tile."""
        return max(float(np.mean(self.coefficients**2)), MIN_VARIANCE) ** 0.5


def level_counts(tile: NDArray[np.uint8]) -> Floats:
    """The number of pixels in each of N_BINS equal bins."""
    return np.bincount(tile.ravel() // (256 // N_BINS), minlength=N_BINS).astype(float)


def root_histogram(tile: NDArray[np.uint8]) -> Floats:
    """The square root of the share of the pixels in each of those bins.

    Roots give full and empty bins about the same noise, and Euclidean distance between them is
    Hellinger's, up to a factor.
    """
    return np.sqrt(level_counts(tile) / tile.size)


def band_mixtures(tile: NDArray[np.uint8], family: Family) -> list[BandMixture]:
    """One for each of BAND_NAMES."""
    levels = haar_transform(tile, len(BAND_NAMES) // len(ORIENTATIONS)).details
    return [_fitted(band.ravel(), family) for level in levels for band in level]


def _fitted(coefficients: Floats, family: Family) -> BandMixture:
    """`fit_mixture` without its checks and densities, which cost as much as these few steps."""
    sizes, counts = np.unique(np.abs(coefficients), return_counts=True)  # at 0, signs do not count
    data = observations(sizes[:, None], counts.astype(float), np.array([MIN_VARIANCE]))
    start = nested_start(data, np.zeros((2, 1)))
    *_, (last, _) = em_steps(data, start, family, -np.inf, N_EM_STEPS, moves_means=False)
    return BandMixture(coefficients, in_rising_order(last), family)


def mixture_parameters(bands: Sequence[BandMixture]) -> Floats:
    """Per band, the narrow component's weight and the logs of both standard deviations."""
    estimates = [band.estimate for band in bands]
    return np.ravel([[each.weights[0], *np.log(each.covs.ravel()) / 2] for each in estimates])
