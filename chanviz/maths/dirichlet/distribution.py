"""The Dirichlet distribution: a belief about the bin probabilities of a histogram."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincc, betaln, gammaln, softmax

from chanviz.cache import lazy
from chanviz.maths import multinomial
from chanviz.maths.arrays import (
    Floats,
    as_finite,
    as_floats,
    blocks,
    read_only,
    require_last_axis,
    require_number,
    require_whole,
)
from chanviz.maths.dirichlet import divergences, evidence
from chanviz.maths.dirichlet.beta import beta_tails
from chanviz.maths.stirling import log_beta_rest, mean_log_ratio

_SUM_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False, init=False)
class Dirichlet:
    """Dir(alpha) on N >= 2 bins, with density prod P_n^(alpha_n - 1) / B(alpha).

    Densities refer to dP_1 ... dP_(N-1), so Dir(1, 1, 1) has density 2. Logarithms are natural.
    """

    alpha: Floats

    def __init__(self, alpha: ArrayLike) -> None:
        vector = as_finite("alpha", alpha)
        if vector.ndim != 1 or len(vector) < 2 or (vector <= 0).any():
            raise ValueError(f"alpha must be a vector of two or more numbers above 0; got {vector}")
        object.__setattr__(self, "alpha", read_only(vector))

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
        """The densest point, (alpha - 1) / sum(alpha - 1); a ValueError says why there is none."""
        if self.is_flat:
            raise ValueError("there is no mode: every alpha is 1, so the density is flat")
        if not self.is_bounded:
            raise ValueError("there is no mode: an alpha is below 1, so the density is unbounded")
        return (self.alpha - 1) / (self.alpha - 1).sum()

    def update(self, counts: ArrayLike) -> "Dirichlet":
        """The posterior Dir(alpha + counts). Counts may be fractional."""
        vector = self._as_counts(counts)
        if vector.ndim != 1:
            raise ValueError(f"counts must be one vector of {self.n_bins}; got {vector.shape}")
        return Dirichlet(self.alpha + vector)

    def logpdf(self, probs: ArrayLike) -> Floats:
        """Log density at probs [..., N].

        Where P_n = 0 it is -inf, finite or +inf for alpha_n >, = or < 1. At a corner where
        both infinities meet the density has no limit, and the value is NaN.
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
        """Differential entropy in nats."""
        return float(-self._log_density_at_mean - (self.alpha - 1) @ mean_log_ratio(self.alpha))

    def kl_divergence(self, other: "Dirichlet") -> float:
        """KL(self || other) = E_self[ln self - ln other], in nats."""
        return float(divergences.kl(self.alpha, self._alpha_of(other)))

    def symmetrised_kl(self, other: "Dirichlet") -> float:
        """KL(self || other) + KL(other || self)."""
        return float(divergences.symmetrised_kl(self.alpha, self._alpha_of(other)))

    def renyi_divergence(self, other: "Dirichlet", order: float) -> float:
        """ln of the integral of self^q other^(1 - q), over q - 1; it can be infinite for q > 1."""
        if not isinstance(order, Real) or not 0 < order < np.inf:
            raise ValueError(f"order must be a finite number above 0; got {order!r}")
        return float(divergences.renyi(self.alpha, self._alpha_of(other), order))

    def bhattacharyya_coefficient(self, other: "Dirichlet") -> float:
        """The integral of sqrt(self other): 1 for equal beliefs, 0 for ones that do not overlap."""
        return float(np.exp(-self.renyi_divergence(other, 0.5) / 2))

    def hellinger_distance(self, other: "Dirichlet") -> float:
        """sqrt(1 - Bhattacharyya coefficient)."""
        return float(divergences.hellinger(self.alpha, self._alpha_of(other)))

    def _alpha_of(self, other: "Dirichlet") -> Floats:
        if not isinstance(other, Dirichlet) or other.n_bins != self.n_bins:
            raise ValueError(f"other must be a Dirichlet on {self.n_bins} bins")
        return other.alpha

    def log_evidence(self, counts: ArrayLike) -> Floats:
        """ln p(counts) = ln[M! / prod c_n!] + ln B(counts + alpha) - ln B(alpha), counts [..., N].

        Called on a posterior, this is the log posterior predictive probability of new counts.
        """
        return evidence.log_evidence(self._as_counts(counts), self.alpha)

    def log_bayes_factor(self, counts_a: ArrayLike, counts_b: ArrayLike) -> Floats:
        """ln p(b | a) / p(b) for counts [..., N]: above 0 it favours one source, below 0 two.

        Every source is drawn from this prior. Use hard counts, not channel coefficients.
        """
        first, second = divergences.as_pair(counts_a, counts_b)
        require_last_axis("counts_a", first, self.n_bins, "bin")
        return evidence.log_bayes_factor(first, second, self.alpha)

    def sample(self, n: int, rng: np.random.Generator | int | None = None) -> Floats:
        """Draws [n, N]. Under a tiny alpha most coordinates underflow to 0."""
        require_whole("n", n, 0)
        return np.random.default_rng(rng).dirichlet(self.alpha, n)

    @lazy
    def _others(self) -> Floats:
        """The b of each marginal Beta(alpha_n, b). Summed, since total - alpha_n can cancel."""
        before = np.concatenate([[0], np.cumsum(self.alpha)[:-1]])
        after = np.concatenate([np.cumsum(self.alpha[::-1])[-2::-1], [0]])
        return before + after

    def marginal(self, index: int) -> "Dirichlet":
        """The Beta distribution of one bin's probability against all the others'."""
        return Dirichlet([self.alpha[index], self._others[index]])

    def interval(self, mass: float = 0.95) -> tuple[Floats, Floats]:
        """Equal-tailed credible intervals (low[N], high[N]) of the marginals."""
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
        """[N, n_trials + 1]: the beta-binomial chance that bin n gets k of the next trials."""
        require_whole("n_trials", n_trials, 1)
        steps = np.arange(n_trials)

        def log_rising(start: Floats) -> Floats:
            return np.pad(np.cumsum(np.log(start[:, None] + steps), axis=1), ((0, 0), (1, 0)))

        log_factorials = gammaln(np.arange(n_trials + 1) + 1)
        inside = log_rising(self.alpha) - log_factorials
        outside = log_rising(self._others) - log_factorials
        return softmax(inside + outside[:, ::-1], axis=1)

    def _as_counts(self, counts: ArrayLike) -> Floats:
        array = as_floats("counts", counts)
        require_last_axis("counts", array, self.n_bins, "bin")
        return divergences.as_counts("counts", array)
