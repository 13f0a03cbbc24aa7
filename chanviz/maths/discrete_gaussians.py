"""A linear combination of discrete Gaussians (LCDG), fitted to a histogram.

It describes the histogram. It does not say which region owns which part of it.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from chanviz.maths.arrays import Floats, as_finite, read_only, require_whole
from chanviz.maths.mixture.model import Mixture, fit_mixture
from chanviz.maths.reprs import brief

MOST_CORRECTIONS = 12


@dataclass(frozen=True, eq=False)
class DiscreteGaussians:
    """Signed `weights` that sum to 1, `means` and `sds`; the first `n_dominant` are the modes.

    `terms` [terms, levels] are the weighted Gaussians. Each gives a level the mass that lies
    nearer to it than to any other, so the end levels take the tails.
    """

    weights: Floats
    means: Floats
    sds: Floats
    n_dominant: int
    terms: Floats

    def __repr__(self) -> str:
        return f"<DiscreteGaussians with weights={brief(self.weights)}, means={brief(self.means)}>"

    @property
    def probabilities(self) -> Floats:
        """The sum of the terms, with negative values raised to 0 and the rest rescaled."""
        total = np.maximum(self.terms.sum(axis=0), 0)
        return total / total.sum()

    @property
    def dominant(self) -> Floats:
        """The probabilities under the dominant mixture alone."""
        return self.terms[: self.n_dominant].sum(axis=0)


def fit_discrete_gaussians(
    levels: ArrayLike, counts: ArrayLike, n_dominant: int, n_corrections: int = 4
) -> DiscreteGaussians:
    """Fits a histogram with a mixture for its modes, and corrections of either sign.

    The two corrections are mixtures for what the first misses and for what it overstates. They
    carry equal mass.

    Parameters
    ----------
    levels : array [n]
        They rise, and include the empty ones.
    counts : array [n]
    n_dominant : int
        The Gaussians for the modes.
    n_corrections : int
        The most Gaussians in each correction.

    Returns
    -------
    DiscreteGaussians
        It has signed `weights`, `means` and `sds`, and the fitted `probabilities` of the levels.

    Examples
    --------
    >>> import chanviz as cv
    >>> fit = cv.fit_discrete_gaussians(range(7), [1, 9, 9, 9, 9, 9, 1], 1, n_corrections=1)
    >>> (fit.weights > 0).tolist()
    [True, True, False]
    """
    at, heights = as_finite("levels", levels), as_finite("counts", counts)
    if at.ndim != 1 or len(at) < 2 or np.diff(at).min() <= 0:
        raise ValueError("levels must be two or more rising numbers")
    if heights.shape != at.shape or heights.min() < 0 or heights.max() == 0:
        raise ValueError(f"counts must be {len(at)} numbers of at least 0, not all 0")
    require_whole("n_dominant", n_dominant, 1, int(np.count_nonzero(heights)))
    require_whole("n_corrections", n_corrections, 0, MOST_CORRECTIONS)
    edges = np.r_[-np.inf, (at[1:] + at[:-1]) / 2, np.inf]

    def fitted(masses: Floats, most: int) -> Mixture:
        n_terms, floor = min(most, int(np.count_nonzero(masses))), np.diff(at).min() ** 2 / 12
        return fit_mixture(
            at,
            n_terms,
            sample_weight=masses,
            min_variance=floor,
            tolerance=1e-5,
            most_steps=100,
            search=False,
        )

    def terms_of(mixture: Mixture) -> Floats:
        cdfs = ndtr((edges - mixture.means[:, None]) / np.sqrt(mixture.variances)[:, None])
        return mixture.weights[:, None] * np.diff(cdfs)

    shares = heights / heights.sum()
    parts = [(1.0, fitted(shares, n_dominant))]
    misfit = shares - terms_of(parts[0][1]).sum(axis=0)
    if n_corrections and (mass := np.abs(misfit).sum() / 2) > 1e-9:
        parts += [(s * mass, fitted(np.maximum(s * misfit, 0), n_corrections)) for s in (1, -1)]
    return DiscreteGaussians(
        weights=read_only(np.concatenate([scale * part.weights for scale, part in parts])),
        means=read_only(np.concatenate([part.means for _, part in parts])),
        sds=read_only(np.sqrt(np.concatenate([part.variances for _, part in parts]))),
        n_dominant=n_dominant,
        terms=read_only(np.vstack([scale * terms_of(part) for scale, part in parts])),
    )
