"""Independent random fields: every site of a lattice draws its level from its own marginal.

One class holds all three kinds. A homogeneous field has one region, a piecewise-homogeneous field
a few, and an inhomogeneous field a region for every site. Logarithms are natural.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import entr, softmax

from chanviz.cache import lazy
from chanviz.maths.arrays import (
    Floats,
    Ints,
    Rng,
    as_finite,
    as_generator,
    blocks,
    read_only,
    require_unmasked,
    require_whole,
)
from chanviz.maths.bayes import bayes_rule, confusion_counts, most_probable
from chanviz.maths.constructors import on_class_only
from chanviz.maths.reprs import counted

_SUM_TOLERANCE = 1e-6
_MOST_LEVELS = 65_536
_MOST_BINS = 1 << 27
_PIXELS_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False, init=False)
class IndependentField:
    """Random images whose sites are independent: P(g | m) = prod_r marginals[m(r), g(r)].

    Regions and levels are numbered from 0.

    Parameters
    ----------
    marginals : array [n_regions, n_levels]
        Each row sums to 1.
    region_map : array of int
        m, of any shape. Images have the same.

    Examples
    --------
    >>> import chanviz as cv
    >>> cv.IndependentField([[0.9, 0.1], [0.2, 0.8]], [[0, 0, 1], [0, 1, 1]])
    <IndependentField of shape (2, 3): 2 regions, 2 levels>
    """

    marginals: Floats
    region_map: Ints

    def __init__(self, marginals: ArrayLike, region_map: ArrayLike) -> None:
        table = as_finite("marginals", marginals)
        if table.ndim != 2 or not table.size:
            raise ValueError(f"marginals must have shape [n_regions, n_levels]; got {table.shape}")
        totals = table.sum(axis=1, keepdims=True)
        if table.min() < 0 or np.abs(totals - 1).max() > _SUM_TOLERANCE:
            raise ValueError("marginals must be numbers from 0 to 1 that sum to 1 on the last axis")
        regions = _as_indices("region_map", region_map, len(table))
        object.__setattr__(self, "marginals", read_only(table / totals))
        object.__setattr__(self, "region_map", read_only(regions))

    def __repr__(self) -> str:
        sizes = f"{counted(len(self.marginals), 'region')}, {counted(self.n_levels, 'level')}"
        return f"<IndependentField of shape {self.region_map.shape}: {sizes}>"

    @on_class_only
    @classmethod
    def homogeneous(cls, marginal: ArrayLike, shape: tuple[int, ...]) -> IndependentField:
        """A field with one marginal for every site.

        Parameters
        ----------
        marginal : array [n_levels]
        shape : tuple of int

        Returns
        -------
        IndependentField

        Examples
        --------
        >>> cv.IndependentField.homogeneous([0.5, 0.5], (8, 8))
        <IndependentField of shape (8, 8): 1 region, 2 levels>
        """
        return cls(as_finite("marginal", marginal)[None], np.zeros(shape, dtype=np.uint8))

    @on_class_only
    @classmethod
    def inhomogeneous(cls, marginals: ArrayLike) -> IndependentField:
        """A field with a marginal of its own at each site.

        Parameters
        ----------
        marginals : array [..., n_levels]

        Returns
        -------
        IndependentField

        Examples
        --------
        >>> cv.IndependentField.inhomogeneous(np.full((8, 8, 4), 0.25))
        <IndependentField of shape (8, 8): 64 regions, 4 levels>
        """
        table = as_finite("marginals", marginals)
        if table.ndim < 2 or not table.size:
            raise ValueError(f"marginals must have shape [..., n_levels]; got {table.shape}")
        rows = table.reshape(-1, table.shape[-1])
        return cls(rows, np.arange(len(rows)).reshape(table.shape[:-1]))

    @on_class_only
    @classmethod
    def fit(
        cls, image: ArrayLike, region_map: ArrayLike, n_levels: int, alpha: float = 0
    ) -> IndependentField:
        """A new field, with marginals from an image's histograms. Call it on the class.

        Parameters
        ----------
        image, region_map : array of int
        n_levels : int
        alpha : float
            0 gives maximum likelihood, and more the mean of the Dirichlet posterior.

        Returns
        -------
        IndependentField

        Examples
        --------
        >>> cv.IndependentField.fit([0, 0, 0, 1], [0, 0, 1, 1], 2).marginals.tolist()
        [[1.0, 0.0], [0.5, 0.5]]
        """
        require_whole("n_levels", n_levels, 1, _MOST_LEVELS)
        n_levels = int(n_levels)  # a pixel's own type may overflow
        regions = _as_indices("region_map", region_map, _MOST_BINS // n_levels)
        histograms = _histograms(image, regions, int(regions.max()) + 1, n_levels)
        return cls(estimated_marginals(histograms, alpha), regions)

    @property
    def n_levels(self) -> int:
        return self.marginals.shape[1]

    @lazy
    def potentials(self) -> Floats:
        """V[region, level] = -ln P(level | region)."""
        return read_only(potentials_of(self.marginals))

    @lazy
    def region_sizes(self) -> Ints:
        sites = self.region_map.ravel().astype(np.intp, copy=False)
        return read_only(np.bincount(sites, minlength=len(self.marginals)))

    def histograms(self, image: ArrayLike) -> Ints:
        """The sites of each region with each level: the sufficient statistics.

        Parameters
        ----------
        image : array of int

        Returns
        -------
        array [n_regions, n_levels]

        Examples
        --------
        >>> field = cv.IndependentField([[0.9, 0.1], [0.2, 0.8]], [0, 0, 1, 1])
        >>> field.histograms([0, 0, 0, 1]).tolist()
        [[2, 0], [1, 1]]
        """
        return _histograms(image, self.region_map, *self.marginals.shape)

    def log_likelihood(self, image: ArrayLike) -> float:
        """ln P(image | map) = -sum of h V. It is -inf if one pixel has probability 0.

        Parameters
        ----------
        image : array of int

        Returns
        -------
        float

        Examples
        --------
        >>> field = cv.IndependentField([[0.9, 0.1], [0.2, 0.8]], [0, 0, 1, 1])
        >>> print(np.exp(field.log_likelihood([0, 0, 1, 1])).round(4))
        0.5184
        """
        return -float(energies(self.histograms(image), self.potentials).sum())

    def entropy(self) -> float:
        """Minus the mean log-likelihood of the field's own samples.

        Returns
        -------
        float

        Examples
        --------
        >>> round(cv.IndependentField.homogeneous([0.5, 0.5], (10,)).entropy(), 3)
        6.931
        """
        return float(self.region_sizes @ entr(self.marginals).sum(axis=1))

    def sample(self, rng: Rng = None) -> Ints:
        """A random image.

        Parameters
        ----------
        rng : int, Generator or RandomState, optional

        Returns
        -------
        array of int

        Examples
        --------
        >>> cv.IndependentField([[1, 0], [0, 1]], [0, 0, 1]).sample(rng=0).tolist()
        [0, 0, 1]
        """
        return self._inverse_cdf(as_generator(rng).random(self.region_map.shape))

    def quantile(self, uniforms: ArrayLike) -> Ints:
        """At each site, the first level whose cumulative probability exceeds the site's number.

        With the same numbers, a small change in the marginals changes few pixels.

        Parameters
        ----------
        uniforms : array
            In the map's shape, from 0 up to, but not including, 1.

        Returns
        -------
        array of int

        Examples
        --------
        >>> field = cv.IndependentField([[0.9, 0.1], [0.2, 0.8]], [0, 0, 1, 1])
        >>> field.quantile([0.5, 0.95, 0.1, 0.5]).tolist()
        [0, 1, 0, 1]
        """
        shares = as_finite("uniforms", uniforms)
        _require_shape("uniforms", shares, self.region_map)
        if shares.min() < 0 or shares.max() >= 1:
            raise ValueError("uniforms must be numbers from 0 up to, but not including, 1")
        return self._inverse_cdf(shares)

    def _inverse_cdf(self, uniforms: Floats) -> Ints:
        """A binary search at all sites at once, in rows padded to a power of two."""
        n_bits = (self.n_levels - 1).bit_length()
        cumulative = self.marginals.cumsum(axis=1)
        table = np.ones((len(cumulative), 1 << n_bits))
        table[:, : self.n_levels] = cumulative / cumulative[:, -1:]
        regions, shares, flat = self.region_map.ravel(), uniforms.ravel(), table.ravel()
        levels = np.empty(len(shares), dtype=np.min_scalar_type(self.n_levels - 1))
        for block in blocks(len(shares)):
            places = regions[block].astype(np.intp) << n_bits
            for bit in reversed(range(n_bits)):
                places += (flat[(1 << bit) - 1 :].take(places) <= shares[block]) * (1 << bit)
            levels[block] = places & ((1 << n_bits) - 1)
        return levels.reshape(uniforms.shape)

    def decisions(self) -> Ints:
        """The most probable region for each level, with the regions' sizes as priors.

        Returns
        -------
        array [n_levels]

        Examples
        --------
        >>> field = cv.IndependentField([[0.9, 0.1], [0.2, 0.8]], [0, 0, 1, 1])
        >>> field.decisions().tolist()
        [0, 1]
        """
        return most_probable_regions(self.marginals, self.region_sizes / self.region_map.size)

    def predicted_error(self) -> tuple[float, float]:
        """Mean and standard deviation of the share of a sample's pixels that `decisions` misses.

        Returns
        -------
        mean, sd : float

        Examples
        --------
        >>> field = cv.IndependentField([[0.9, 0.1], [0.2, 0.8]], [0, 0, 1, 1])
        >>> np.round(field.predicted_error(), 3)
        array([0.15 , 0.177])
        """
        is_wrong = self.decisions() != np.arange(len(self.marginals))[:, None]
        return error_moments((self.marginals * is_wrong).sum(axis=1), self.region_sizes)


def potentials_of(marginals: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return 0.0 - np.log(marginals)


def energies(histograms: Ints, potentials: Floats) -> Floats:
    """The terms h V. A level that never occurs costs nothing, even at an infinite potential."""
    return np.where(histograms > 0, potentials, 0) * histograms.astype(float)


def estimated_marginals(histograms: Ints, alpha: float = 0) -> Floats:
    """(h + alpha) / sum(h + alpha) for histograms [..., n_levels].

    Every marginal fits a region without pixels equally well; it gets the flat one.
    """
    if not isinstance(alpha, int | float | np.number) or not 0 <= alpha <= 1e300:
        raise ValueError(f"alpha must be a finite number, 0 or more; got {alpha!r}")
    weights = histograms + float(alpha)
    weights += ~weights.any(axis=-1, keepdims=True)
    return weights / weights.sum(axis=-1, keepdims=True)


def most_probable_regions(marginals: Floats, class_priors: Floats) -> Ints:
    """Bayes' decision [..., n_levels] for marginals [n_regions, ..., n_levels].

    A level that no region can produce is decided by the priors alone.
    """
    joint = np.moveaxis(marginals, 0, -1) * class_priors
    joint = np.where(joint.any(axis=-1, keepdims=True), joint, class_priors)
    return most_probable(bayes_rule(-potentials_of(joint))[0])


def error_moments(error_rates: Floats, n_sites: Ints) -> tuple[float, float]:
    """Mean and standard deviation of the share of errors, for groups of independent sites."""
    total, rates = n_sites.sum(), error_rates.clip(0, 1)
    variance = (n_sites * rates * (1 - rates)).sum()
    return float((n_sites * rates).sum() / total), float(np.sqrt(variance) / total)


def drifted_marginals(marginals: Floats, drifts: Floats) -> Floats:
    """[n_regions, n_drifts, n_levels]: each marginal tilted by exp(drift * level / variance).

    That adds a straight line to the potentials. A bell clear of the end levels moves by `drift`
    and keeps its width, and no level becomes possible or impossible. A variance counts as at
    least 1.
    """
    levels = np.arange(marginals.shape[1])
    variances = np.maximum(marginals @ levels**2 - (marginals @ levels) ** 2, 1)
    slopes = drifts / variances[:, None]
    return softmax(slopes[..., None] * levels - potentials_of(marginals)[:, None], axis=-1)


def shuffled(image: ArrayLike, region_map: ArrayLike, rng: Rng = None, share: float = 1) -> Ints:
    """An image with its pixels permuted, each within its own region.

    An `IndependentField` gives it the same likelihood as before.

    Parameters
    ----------
    image : array
    region_map : array of int
    rng : int, Generator or RandomState, optional
    share : float
        The share of the pixels that take part, chosen at random.

    Returns
    -------
    array

    Examples
    --------
    >>> import chanviz as cv
    >>> mixed = cv.shuffled([1, 2, 3, 7, 8, 9], [0, 0, 0, 1, 1, 1], rng=0)
    >>> sorted(mixed[:3].tolist())
    [1, 2, 3]
    """
    random = as_generator(rng)
    return _rearranged(image, region_map, random, share, random.random(np.shape(image)))


def sorted_within(
    image: ArrayLike, region_map: ArrayLike, rng: Rng = None, share: float = 1
) -> Ints:
    """The image with a random `share` of its pixels put in rising order within each region."""
    return _rearranged(image, region_map, as_generator(rng), share, np.asarray(image))


def _rearranged(
    image: ArrayLike,
    region_map: ArrayLike,
    rng: np.random.Generator,
    share: float,
    keys: NDArray[Any],
) -> Ints:
    regions, pixels = _as_indices("region_map", region_map, _MOST_BINS), np.array(image, order="C")
    _require_shape("image", pixels, regions)
    if not 0 <= share <= 1:
        raise ValueError(f"share must be a number from 0 to 1; got {share!r}")
    labels, flat = regions.ravel(), pixels.ravel()
    chosen = np.flatnonzero(rng.random(len(flat)) < share)
    by_key = chosen[np.argsort(keys.ravel()[chosen])]
    sources, places = (each[np.argsort(labels[each], kind="stable")] for each in (by_key, chosen))
    flat[places] = flat[sources]
    return pixels


def row_correlations(image: Ints, inside: NDArray[np.bool_], most_lag: int) -> Floats:
    """Pearson's correlation of the levels 0 to `most_lag` pixels apart in a row.

    Only pairs that are both `inside` count. It is NaN where too few pairs vary.
    """
    weights = inside.astype(float)
    values = (image - image[inside].mean()) * weights
    gap = ((0, 0), (0, most_lag))  # so that no pair reaches into the next row
    ones, x, squares = (np.pad(each, gap).ravel() for each in (weights, values, values**2))

    def paired(first: Floats, second: Floats) -> Floats:
        lags = range(most_lag + 1)
        return np.array([np.einsum("i,i", first[: len(x) - lag], second[lag:]) for lag in lags])

    n, left, right = paired(ones, ones), paired(x, ones), paired(ones, x)
    spreads = (n * paired(squares, ones) - left**2) * (n * paired(ones, squares) - right**2)
    scale = np.sqrt(np.where(spreads > 1e-9 * n**4, spreads, np.nan))
    return (n * paired(x, x) - left * right) / scale


def _histograms(image: ArrayLike, region_map: Ints, n_regions: int, n_levels: int) -> Ints:
    pixels = _as_indices("image", image, n_levels)
    _require_shape("image", pixels, region_map)
    regions, levels = region_map.ravel(), pixels.ravel()
    step = max(_PIXELS_AT_ONCE, n_regions * n_levels)
    counts = confusion_counts(regions[:step], levels[:step], n_regions, n_levels)
    for start in range(step, len(levels), step):
        part = slice(start, start + step)
        counts += confusion_counts(regions[part], levels[part], n_regions, n_levels)
    return counts


def _as_indices(name: str, value: ArrayLike, limit: int) -> Ints:
    require_unmasked(name, value)
    array = np.asarray(value)
    if array.dtype.kind not in "bui" or not array.size or not array.ndim:
        raise ValueError(
            f"{name} must be an array of whole numbers; got {array.dtype} of shape {array.shape}"
        )
    low, high = int(array.min()), int(array.max())
    if low < 0 or high >= limit:
        raise ValueError(f"{name} must hold numbers from 0 to {limit - 1}; got {low} to {high}")
    return array.astype(np.intp) if array.dtype in (np.bool_, np.uint64) else array


def _require_shape(name: str, array: NDArray[Any], region_map: Ints) -> None:
    if array.shape != region_map.shape:
        raise ValueError(
            f"{name} must have the region map's shape {region_map.shape}; got {array.shape}"
        )
