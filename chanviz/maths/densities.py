"""Class-conditional densities."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from chanviz.maths.arrays import (
    Floats,
    Rng,
    as_finite,
    as_floats,
    as_generator,
    as_points,
    at_points,
    read_only,
    require_whole,
)
from chanviz.maths.gaussian_kernel import log_density, log_peak
from chanviz.maths.reprs import brief

_SMALLEST_CORRELATION_EIGENVALUE = 1e-12


class Density(ABC):
    """A density on d features, with its `mean` [d] and `cov` [d, d]."""

    mean: Floats
    cov: Floats

    @property
    def n_features(self) -> int:
        return len(self.mean)

    def logpdf(self, x: ArrayLike) -> Floats:
        """The log density.

        Parameters
        ----------
        x : array [..., d]
            On one feature, also a number or plain values [n].

        Returns
        -------
        array [...]

        Examples
        --------
        >>> cv.Gaussian(0, 1).logpdf([0, 1, 2]).round(3)
        array([-0.919, -1.419, -2.919])
        """
        return at_points(x, self.n_features, self.logpdf_of_columns)[()]

    def sample(self, n: int, rng: Rng = None) -> Floats:
        """Random points.

        Parameters
        ----------
        n : int
        rng : int, Generator or RandomState, optional

        Returns
        -------
        array [n, d]

        Examples
        --------
        >>> cv.Laplace(0, 1).sample(5, rng=0).shape
        (5, 1)
        """
        require_whole("n", n, 0)
        return self._draws(n, as_generator(rng))

    def cdf(self, levels: ArrayLike) -> Floats:
        """The mass below each level, for a density on one feature.

        Parameters
        ----------
        levels : array [...]

        Returns
        -------
        array [...]

        Examples
        --------
        >>> cv.Gaussian(0, 1).cdf([0, 1.96]).round(3)
        array([0.5  , 0.975])
        """
        if self.n_features != 1:
            raise ValueError(f"cdf needs a density on one feature; this has {self.n_features}")
        return self._cdf(as_floats("levels", levels))[()]

    @abstractmethod
    def _cdf(self, levels: Floats) -> Floats: ...

    @abstractmethod
    def logpdf_of_columns(self, columns: Floats) -> Floats:
        """`logpdf` for checked points laid out as [d, n], the order in which NumPy is fastest."""

    @abstractmethod
    def _draws(self, n: int, rng: np.random.Generator) -> Floats: ...


@dataclass(frozen=True, eq=False, init=False)
class Gaussian(Density):
    """The normal density on d features.

    Parameters
    ----------
    mean : array [d]
        On one feature it may be a number.
    cov : array [d, d]
        Symmetric and positive definite. On one feature it may be a number: the variance.

    Examples
    --------
    >>> import chanviz as cv
    >>> cv.Gaussian([2, 1], [[2, 0.5], [0.5, 1]])
    Gaussian(mean=[2, 1], cov=[[2, 0.5], [0.5, 1]])
    """

    mean: Floats
    cov: Floats
    whitener: Floats  # whitener @ (x - mean) is standard normal
    _log_peak: float

    def __init__(self, mean: ArrayLike, cov: ArrayLike) -> None:
        centre = np.atleast_1d(as_finite("mean", mean))
        spread = np.atleast_2d(as_finite("cov", cov))
        size = len(centre)
        if centre.ndim != 1 or size == 0:
            raise ValueError(f"mean must be a vector; got shape {centre.shape}")
        if spread.shape != (size, size):
            raise ValueError(f"cov must be {size} x {size} to match mean; got {spread.shape}")
        if not is_positive_definite(spread):
            raise ValueError(
                "cov must be symmetric and positive definite, not singular: "
                "variances above 0 and no perfect correlation"
            )
        scale = np.sqrt(np.diag(spread))
        root = np.linalg.cholesky(spread / np.outer(scale, scale))
        object.__setattr__(self, "mean", read_only(centre))
        object.__setattr__(self, "cov", read_only(spread))
        object.__setattr__(self, "whitener", read_only(np.linalg.inv(root) / scale))
        object.__setattr__(self, "_log_peak", float(log_peak(np.diag(root) * scale)))

    def __repr__(self) -> str:
        mean, cov = (np.squeeze(each) for each in (self.mean, self.cov))
        return f"Gaussian(mean={brief(mean)}, cov={brief(cov) if self.n_features < 3 else '...'})"

    def logpdf_of_columns(self, columns: Floats) -> Floats:
        return log_density(self.whitener @ (columns - self.mean[:, None]), self._log_peak)

    def _cdf(self, levels: Floats) -> Floats:
        return ndtr((levels - self.mean.item()) * self.whitener.item())

    def mahalanobis(self, x: ArrayLike) -> Floats:
        """The distance from the mean, in standard deviations.

        Parameters
        ----------
        x : array [..., d]

        Returns
        -------
        array [...]

        Examples
        --------
        >>> cv.Gaussian(10, 4).mahalanobis([10, 16])
        array([0., 3.])
        """
        offsets = as_points(x, self.n_features) - self.mean
        return np.linalg.norm(offsets @ self.whitener.T, axis=-1)

    def _draws(self, n: int, rng: np.random.Generator) -> Floats:
        return self.mean + rng.standard_normal((n, self.n_features)) @ (self.whitener @ self.cov)


@dataclass(frozen=True, eq=False, init=False)
class Laplace(Density):
    """The density exp(-|x - loc| / scale) / (2 scale), on one feature.

    Parameters
    ----------
    loc : float
    scale : float
        Above 0. The variance is 2 scale^2.

    Attributes
    ----------
    mean : array [1]
    cov : array [1, 1]

    Examples
    --------
    >>> import chanviz as cv
    >>> cv.Laplace(0, 3).cov
    array([[18.]])
    """

    loc: float
    scale: float

    def __init__(self, loc: float, scale: float) -> None:
        centre, width = as_finite("loc", loc), as_finite("scale", scale)
        if centre.size != 1 or width.size != 1 or width.item() <= 0:
            raise ValueError("loc must be one number, and scale one number above 0")
        object.__setattr__(self, "loc", centre.item())
        object.__setattr__(self, "scale", width.item())
        object.__setattr__(self, "mean", read_only(centre.reshape(1)))
        object.__setattr__(self, "cov", read_only(2 * width.reshape(1, 1) ** 2))

    def __repr__(self) -> str:
        return f"Laplace(loc={brief(self.loc)}, scale={brief(self.scale)})"

    def logpdf_of_columns(self, columns: Floats) -> Floats:
        return -np.abs(columns[0] - self.loc) / self.scale - np.log(2 * self.scale)

    def _cdf(self, levels: Floats) -> Floats:
        tail = np.exp(-np.abs(levels - self.loc) / self.scale) / 2
        return np.where(levels < self.loc, tail, 1 - tail)

    def _draws(self, n: int, rng: np.random.Generator) -> Floats:
        return rng.laplace(self.loc, self.scale, (n, 1))


def is_positive_definite(cov: Floats) -> bool:
    """Judged on the correlations, so that the features' units do not matter."""
    if (np.diag(cov) <= 0).any():
        return False
    scale = np.sqrt(np.diag(cov))
    correlation = cov / np.outer(scale, scale)
    return bool(
        np.abs(correlation - correlation.T).max() < 1e-7
        and np.linalg.eigvalsh(correlation)[0] > _SMALLEST_CORRELATION_EIGENVALUE
    )


def principal_axes(cov: Floats) -> Floats:
    """Semi-axes [..., 2, 2] of the one-sigma ellipse of cov [..., 2, 2]: rows, the longer first."""
    xx, xy, yy = cov[..., 0, 0], cov[..., 0, 1], cov[..., 1, 1]
    middle, reach = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    # From the determinant: middle - reach cancels when the features' units differ widely.
    least = np.maximum(xx * yy - xy**2, 0) / np.maximum(middle + reach, np.finfo(float).tiny)
    angle = np.arctan2(2 * xy, xx - yy) / 2
    major = np.sqrt(middle + reach) * np.array([np.cos(angle), np.sin(angle)])
    minor = np.sqrt(least) * np.array([-np.sin(angle), np.cos(angle)])
    return np.moveaxis(np.array([major, minor]), (0, 1), (-2, -1))


def ellipse(mean: Floats, cov: Floats, radius: float, n_points: int = 97) -> Floats:
    """Closed curves [..., n_points, 2] at Mahalanobis distance `radius`; cov may be singular."""
    angles = np.linspace(0, 2 * np.pi, n_points)
    circle = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return mean[..., None, :] + circle @ principal_axes(cov)


def radius_holding(mass: float) -> float:
    """The Mahalanobis radius inside which a Gaussian in the plane has this probability."""
    return float(np.sqrt(-2 * np.log1p(-mass)))
