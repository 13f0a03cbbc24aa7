"""The Gaussian bell and log-density, for densities, EM, channel kernels and blurs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.maths.arrays import Floats


def bell(x: NDArray[Any], sd: float = 1) -> NDArray[Any]:
    """exp(-x^2 / (2 sd^2)). Single precision stays single."""
    return np.exp(x**2 * (-0.5 / sd**2))


def bell_area(sd: Floats) -> Floats:
    """The area under a bell. Dividing by it gives the normal density."""
    return np.sqrt(2 * np.pi) * sd


def log_peak(root_diagonal: NDArray[Any]) -> Floats:
    """The log-density [...] at the mean, from the diagonal [..., d] of cov's Cholesky factor."""
    return -np.log(bell_area(root_diagonal)).sum(axis=-1)


def log_density(whitened: NDArray[Any], at_mean: Floats | float) -> Floats:
    """[..., n], at points [..., d, n] in standard deviations from the mean."""
    values = np.einsum("...dn,...dn->...n", whitened, whitened)
    values *= -0.5
    values += at_mean
    return values
