"""Generated pairs: a shape of dependence on the unit square, then a margin for each axis."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri

from chanviz.maths.arrays import Floats

Shape = Literal["line", "tail", "valley", "wave", "cross"]
Margin = Literal["normal", "uniform", "skewed", "heavy", "bimodal", "tied"]

_BIMODAL_VALUES = np.linspace(-7, 7, 561)
_BIMODAL_SHARES = (ndtr(_BIMODAL_VALUES - 2.5) + ndtr(_BIMODAL_VALUES + 2.5)) / 2

QUANTILES: dict[Margin, Callable[[Floats], Floats]] = {
    "normal": ndtri,
    "uniform": lambda u: u,
    "skewed": lambda u: -np.log1p(-u),  # exponential
    "heavy": lambda u: (2 * u - 1) / np.sqrt(2 * u * (1 - u)),  # Student's t with 2 degrees
    "bimodal": lambda u: np.interp(u, _BIMODAL_SHARES, _BIMODAL_VALUES),
    "tied": lambda u: np.digitize(u, np.array([1, 5, 11, 15]) / 16).astype(float),  # heads in 4
}


def uniform_pairs(shape: Shape, dependence: float, n_rows: int, seed: int) -> Floats:
    """[2, n_rows], uniform on each axis, independent at `dependence` 0 and noiseless at 1 or -1.

    A seed fixes the random numbers, so points glide as `dependence` changes and stay as rows
    are added.
    """
    u, noise, coin = _inside(np.random.default_rng(seed).random((n_rows, 3))).T

    def following(leader: Floats) -> Floats:
        """The Gaussian copula: a uniform variable that follows another."""
        blend = dependence * ndtri(_inside(leader)) + np.sqrt(1 - dependence**2) * ndtri(noise)
        return ndtr(blend)

    match shape:
        case "line":
            v = following(u)
        case "tail":
            v = _clayton(u, noise, dependence)
        case "valley":
            v = following(_folded(u))
        case "wave":
            v = following(_folded(_folded(u)))
        case "cross":
            v = 0.5 + np.copysign(following(_folded(u)), coin - 0.5) / 2
    return np.stack([u, _inside(v)])


def _inside(u: Floats) -> Floats:
    return u.clip(1e-12, 1 - 1e-12)


def _folded(u: Floats) -> Floats:
    """Uniform again, and uncorrelated with `u`."""
    return np.abs(2 * u - 1)


def _clayton(u: Floats, noise: Floats, dependence: float) -> Floats:
    """Clayton's copula with the Kendall's tau of the Gaussian one, mirrored if that is negative."""
    tau = np.clip(np.arcsin(abs(dependence)) * 2 / np.pi, 1e-7, 1 - 1e-7)
    theta, leader = 2 * tau / (1 - tau), u if dependence >= 0 else 1 - u
    log_term = np.log(np.expm1(-theta / (1 + theta) * np.log(noise))) - theta * np.log(leader)
    return np.exp(-np.logaddexp(0, log_term) / theta)
