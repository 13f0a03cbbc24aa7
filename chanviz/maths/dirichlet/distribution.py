"""The Dirichlet distribution: a belief about the bin probabilities of a histogram."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincc, betaln, gammaln, softmax

from chanviz.cache import lazy
from chanviz.maths import multinomial
from chanviz.maths.arrays import (
    Floats,
    Rng,
    as_finite,
    as_floats,
    as_generator,
    blocks,
    read_only,
    require_last_axis,
    require_number,
    require_whole,
)
from chanviz.maths.constructors import on_class_only
from chanviz.maths.dirichlet import divergences, evidence
from chanviz.maths.dirichlet.beta import beta_tails
from chanviz.maths.dirichlet.fitting import fitted_alpha
from chanviz.maths.plots import PlotlyFigure, plotted
from chanviz.maths.reprs import brief
from chanviz.maths.stirling import log_beta_rest, mean_log_ratio

_SUM_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False, init=False)
class Dirichlet:
    """A belief about the probabilities of N bins: the density prod P_n^(alpha_n - 1) / B(alpha).

    Densities refer to dP_1 ... dP_(N-1), so Dir(1, 1, 1) has density 2. Logarithms are natural.

    Parameters
    ----------
    alpha : array [N]
        Two or more numbers above 0. They act like counts seen before.

    Attributes
    ----------
    n_bins : int
    total_concentration : float
        The sum of `alpha`.
    mean : array [N]
    cov : array [N, N]

    Examples
    --------
    >>> import chanviz as cv
    >>> cv.Dirichlet([2, 3, 5]).mean
    array([0.2, 0.3, 0.5])
    """

    alpha: Floats

    def __init__(self, alpha: ArrayLike) -> None:
        vector = as_finite("alpha", alpha)
        if vector.ndim != 1 or len(vector) < 2 or (vector <= 0).any():
            raise ValueError(f"alpha must be a vector of two or more numbers above 0; got {vector}")
        object.__setattr__(self, "alpha", read_only(vector))

    def __repr__(self) -> str:
        return f"Dirichlet({brief(self.alpha)})"

    @on_class_only
    @classmethod
    def fit(cls, probs: ArrayLike) -> Dirichlet:
        """The likeliest Dirichlet for rows of proportions. Call it on the class.

        Parameters
        ----------
        probs : array [n, N] or DataFrame
            Each row is divided by its sum, so percentages work too. A zero counts as some share
            below the smallest positive one in its column.

        Returns
        -------
        Dirichlet

        Examples
        --------
        >>> rows = cv.Dirichlet([2, 3, 5]).sample(20_000, rng=0)
        >>> cv.Dirichlet.fit(rows).alpha.round()
        array([2., 3., 5.])
        """
        return cls(fitted_alpha(probs))

    @property
    def n_bins(self) -> int:
        return len(self.alpha)

    @lazy
    def total_concentration(self) -> float:
        return float(self.alpha.sum())

    @lazy
    def mean(self) -> Floats:
        return read_only(self.alpha / self.total_concentration)

    @property
    def cov(self) -> Floats:
        return multinomial.covariance(self.mean, 1) / (self.total_concentration + 1)

    @property
    def is_flat(self) -> bool:
        return bool((self.alpha == 1).all())

    @property
    def is_bounded(self) -> bool:
        """False if some alpha_n < 1, which makes the density infinite where P_n = 0."""
        return bool((self.alpha >= 1).all())

    def mode(self) -> Floats:
        """The densest point, (alpha - 1) / sum(alpha - 1); a ValueError says why there is none.

        Returns
        -------
        array [N]

        Examples
        --------
        >>> cv.Dirichlet([4, 2, 7]).mode()
        array([0.3, 0.1, 0.6])
        """
        if self.is_flat:
            raise ValueError("there is no mode: every alpha is 1, so the density is flat")
        if not self.is_bounded:
            raise ValueError("there is no mode: an alpha is below 1, so the density is unbounded")
        return (self.alpha - 1) / (self.alpha - 1).sum()

    def update(self, counts: ArrayLike) -> Dirichlet:
        """The posterior Dir(alpha + counts).

        Parameters
        ----------
        counts : array [N]
            They may be fractional.

        Returns
        -------
        Dirichlet

        Examples
        --------
        >>> cv.Dirichlet([1, 1, 1]).update([3, 1, 6])
        Dirichlet([4, 2, 7])
        """
        vector = self._as_counts(counts)
        if vector.ndim != 1:
            raise ValueError(f"counts must be one vector of {self.n_bins}; got {vector.shape}")
        return Dirichlet(self.alpha + vector)

    def logpdf(self, probs: ArrayLike) -> Floats:
        """The log density.

        Where P_n = 0 it is -inf, finite or +inf for alpha_n >, = or < 1. At a corner where
        both infinities meet the density has no limit, and the value is NaN.

        Parameters
        ----------
        probs : array [..., N]
            Each point sums to 1.

        Returns
        -------
        array [...]

        Examples
        --------
        >>> np.exp(cv.Dirichlet([2, 1]).logpdf([[0.25, 0.75], [0.5, 0.5]])).round(6)
        array([0.5, 1. ])
        """
        points = as_floats("probs", probs)
        require_last_axis("probs", points, self.n_bins, "bin")
        rows = points.reshape(-1, self.n_bins)
        values = np.empty(len(rows))
        for block in blocks(len(rows)):
            ratio = np.divide(rows[block].T, self.mean[:, None], order="C")
            excess = (
                self.alpha @ (ratio - 1) if 0 <= ratio.min() <= ratio.max() < np.inf else np.inf
            )
            if np.abs(excess).max() > _SUM_TOLERANCE * self.total_concentration:
                raise ValueError("probs must be numbers from 0 to 1 that sum to 1 on the last axis")
            with np.errstate(divide="ignore", invalid="ignore"):
                values[block] = self._log_density(np.log(ratio, out=ratio), excess)
        return values.reshape(points.shape[:-1])[()]

    def logpdf_from_logs(self, log_probs: Floats) -> Floats:
        """`logpdf(exp(log_probs))`, also where a probability is too small for a float."""
        log_ratio = (log_probs - np.log(self.mean)).reshape(-1, self.n_bins).T
        values = self._log_density(log_ratio, self.alpha @ np.expm1(log_ratio))
        return values.reshape(log_probs.shape[:-1])

    def _log_density(self, log_ratio: Floats, excess: Floats | float) -> Floats:
        """The density from ln(P / mean), [N, points].

        `excess` is sum alpha_n (P_n / mean_n - 1). Its exact value is 0. In floats it cancels the
        rounding of P, which large alphas would magnify.
        """
        varies = self.alpha != 1
        return self._log_density_at_mean + ((self.alpha[varies] - 1) @ log_ratio[varies] - excess)

    @lazy
    def _log_density_at_mean(self) -> float:
        return float(-log_beta_rest(self.alpha) - np.log(self.mean).sum())

    def entropy(self) -> float:
        """Differential entropy in nats.

        Returns
        -------
        float

        Examples
        --------
        >>> round(cv.Dirichlet([1, 1, 1]).entropy(), 4)
        -0.6931
        """
        return float(-self._log_density_at_mean - (self.alpha - 1) @ mean_log_ratio(self.alpha))

    def kl_divergence(self, other: Dirichlet) -> float:
        """KL(self || other) = E_self[ln self - ln other], in nats.

        Parameters
        ----------
        other : Dirichlet

        Returns
        -------
        float

        Examples
        --------
        >>> flat, sloping = cv.Dirichlet([1, 1]), cv.Dirichlet([2, 1])
        >>> round(flat.kl_divergence(sloping), 4)
        0.3069
        """
        return float(divergences.kl(self.alpha, self._alpha_of(other)))

    def symmetrised_kl(self, other: Dirichlet) -> float:
        """KL(self || other) + KL(other || self).

        Parameters
        ----------
        other : Dirichlet

        Returns
        -------
        float

        Examples
        --------
        >>> flat, sloping = cv.Dirichlet([1, 1]), cv.Dirichlet([2, 1])
        >>> round(flat.symmetrised_kl(sloping), 4)
        0.5
        """
        return float(divergences.symmetrised_kl(self.alpha, self._alpha_of(other)))

    def renyi_divergence(self, other: Dirichlet, order: float) -> float:
        """ln of the integral of self^q other^(1 - q), over q - 1; it can be infinite for q > 1.

        Parameters
        ----------
        other : Dirichlet
        order : float
            q, above 0.

        Returns
        -------
        float

        Examples
        --------
        >>> flat, sloping = cv.Dirichlet([1, 1]), cv.Dirichlet([2, 1])
        >>> round(flat.renyi_divergence(sloping, 0.5), 4)
        0.1178
        """
        if not isinstance(order, Real) or not 0 < order < np.inf:
            raise ValueError(f"order must be a finite number above 0; got {order!r}")
        return float(divergences.renyi(self.alpha, self._alpha_of(other), order))

    def bhattacharyya_coefficient(self, other: Dirichlet) -> float:
        """The integral of sqrt(self other): 1 for equal beliefs, 0 for ones that do not overlap.

        Parameters
        ----------
        other : Dirichlet

        Returns
        -------
        float

        Examples
        --------
        >>> flat, sloping = cv.Dirichlet([1, 1]), cv.Dirichlet([2, 1])
        >>> round(flat.bhattacharyya_coefficient(sloping), 4)
        0.9428
        """
        return float(np.exp(-self.renyi_divergence(other, 0.5) / 2))

    def hellinger_distance(self, other: Dirichlet) -> float:
        """sqrt(1 - Bhattacharyya coefficient).

        Parameters
        ----------
        other : Dirichlet

        Returns
        -------
        float

        Examples
        --------
        >>> flat, sloping = cv.Dirichlet([1, 1]), cv.Dirichlet([2, 1])
        >>> round(flat.hellinger_distance(sloping), 4)
        0.2391
        """
        return float(divergences.hellinger(self.alpha, self._alpha_of(other)))

    def _alpha_of(self, other: Dirichlet) -> Floats:
        if not isinstance(other, Dirichlet) or other.n_bins != self.n_bins:
            raise ValueError(f"other must be a Dirichlet on {self.n_bins} bins")
        return other.alpha

    def log_evidence(self, counts: ArrayLike) -> Floats:
        """ln p(counts) = ln[M! / prod c_n!] + ln B(counts + alpha) - ln B(alpha), for M in all.

        Called on a posterior, this is the log posterior predictive probability of new counts.

        Parameters
        ----------
        counts : array [..., N]

        Returns
        -------
        array [...]

        Examples
        --------
        >>> log_evidence = cv.Dirichlet([1, 1, 1]).log_evidence([3, 1, 6])
        >>> print(f"1 in {np.exp(-log_evidence):.0f}")
        1 in 66
        """
        return evidence.log_evidence(self._as_counts(counts), self.alpha)

    def log_bayes_factor(self, counts_a: ArrayLike, counts_b: ArrayLike) -> Floats:
        """ln p(b | a) / p(b): above 0 it favours one source for two histograms, below 0 two.

        Every source is drawn from this prior.

        Parameters
        ----------
        counts_a, counts_b : array [..., N]
            Hard counts, not channel coefficients.

        Returns
        -------
        array [...]

        Examples
        --------
        >>> print(cv.Dirichlet([1, 1, 1]).log_bayes_factor([10, 0, 5], [5, 5, 5]).round(2))
        -1.7
        """
        first, second = divergences.as_pair(counts_a, counts_b)
        require_last_axis("counts_a", first, self.n_bins, "bin")
        return evidence.log_bayes_factor(first, second, self.alpha)

    def sample(self, n: int, rng: Rng = None) -> Floats:
        """Random points of the simplex. Under a tiny alpha most coordinates underflow to 0.

        Parameters
        ----------
        n : int
        rng : int, Generator or RandomState, optional

        Returns
        -------
        array [n, N]

        Examples
        --------
        >>> cv.Dirichlet([2, 3, 4]).sample(2, rng=0).sum(axis=1).round(6)
        array([1., 1.])
        """
        require_whole("n", n, 0)
        return as_generator(rng).dirichlet(self.alpha, n)

    @lazy
    def _others(self) -> Floats:
        """The b of each marginal Beta(alpha_n, b). Summed, since total - alpha_n can cancel."""
        before = np.concatenate([[0], np.cumsum(self.alpha)[:-1]])
        after = np.concatenate([np.cumsum(self.alpha[::-1])[-2::-1], [0]])
        return before + after

    def marginal(self, index: int) -> Dirichlet:
        """The Beta distribution of one bin's probability against all the others'.

        Parameters
        ----------
        index : int
            The bin, counted from 0.

        Returns
        -------
        Dirichlet

        Examples
        --------
        >>> cv.Dirichlet([2, 3, 4]).marginal(0)
        Dirichlet([2, 7])
        """
        return Dirichlet([self.alpha[index], self._others[index]])

    def interval(self, mass: float = 0.95) -> tuple[Floats, Floats]:
        """Each bin's equal-tailed credible interval.

        Parameters
        ----------
        mass : float

        Returns
        -------
        low, high : array [N]

        Examples
        --------
        >>> low, high = cv.Dirichlet([1, 1]).interval(0.9)
        >>> low.round(3), high.round(3)
        (array([0.05, 0.05]), array([0.95, 0.95]))
        """
        require_number("mass", mass, 1, is_open=True)
        return beta_tails(self.alpha, self._others, (1 - mass) / 2)

    def log_quantile(self, share: float) -> Floats:
        """ln of each marginal's quantile, also where the quantile is too small for a float."""
        near_zero = (np.log(share * self.alpha) + betaln(self.alpha, self._others)) / self.alpha
        quantile, _ = beta_tails(self.alpha, self._others, share)
        return np.where(quantile > 1e-100, np.log(np.maximum(quantile, 1e-100)), near_zero)

    def mass_near_ends(self, margin: float) -> tuple[Floats, Floats]:
        """Per bin, the probabilities that P_n < margin and that P_n > 1 - margin."""
        return betainc(self.alpha, self._others, margin), betaincc(
            self.alpha, self._others, 1 - margin
        )

    def predictive_pmf(self, n_trials: int) -> Floats:
        """The beta-binomial chance that bin n gets k of the next trials.

        Parameters
        ----------
        n_trials : int

        Returns
        -------
        array [N, n_trials + 1]

        Examples
        --------
        >>> cv.Dirichlet([1, 1]).predictive_pmf(3)[0].round(3)
        array([0.25, 0.25, 0.25, 0.25])
        """
        require_whole("n_trials", n_trials, 1)
        steps = np.arange(n_trials)

        def log_rising(start: Floats) -> Floats:
            return np.pad(np.cumsum(np.log(start[:, None] + steps), axis=1), ((0, 0), (1, 0)))

        log_factorials = gammaln(np.arange(n_trials + 1) + 1)
        inside = log_rising(self.alpha) - log_factorials
        outside = log_rising(self._others) - log_factorials
        return softmax(inside + outside[:, ::-1], axis=1)

    def plot(self, names: Sequence[str] = (), *, dark: bool = False) -> PlotlyFigure:
        """The density on two or three bins, or each bin's intervals on more.

        Parameters
        ----------
        names : sequence of str, optional
            One for each bin.
        dark : bool
            Draw for a dark page.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> figure = cv.Dirichlet([4, 2, 7]).plot(["bike", "bus", "car"])
        """
        return plotted("dirichlet", self, names=names, dark=dark)

    def _as_counts(self, counts: ArrayLike) -> Floats:
        array = as_floats("counts", counts)
        require_last_axis("counts", array, self.n_bins, "bin")
        return divergences.as_counts("counts", array)
