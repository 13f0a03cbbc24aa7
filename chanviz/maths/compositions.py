"""Rows of shares that sum to 1: their centre, and two models of how they scatter.

Only the ratios of a composition's parts carry information, so the work is done in logarithms.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_expit, softmax, stdtrit

from chanviz.maths.arrays import Floats, read_only
from chanviz.maths.densities import ellipse, radius_holding
from chanviz.maths.dirichlet.credible import LogitChart, log_probs_at
from chanviz.maths.dirichlet.distribution import Dirichlet
from chanviz.maths.dirichlet.fitting import fitted_alpha

ZERO_FRACTION = 0.65  # of its limit, is what a zero becomes
N_FOLDS = 5

_N_OUTLINE = 241


def without_zeros(shares: Floats, limits: Floats) -> Floats:
    """Multiplicative replacement: a zero in shares [n, N] becomes 0.65 of its part's limit.

    The other parts of its row shrink alike, so that they keep their ratios and the sum stays 1.
    """
    filled = (shares == 0) * (ZERO_FRACTION * limits)
    return shares * (1 - filled @ np.ones(len(limits)))[:, None] + filled


def geometric_centre(shares: Floats) -> Floats:
    """Each part's geometric mean over the rows [n, N], scaled to sum to 1."""
    with np.errstate(divide="ignore"):
        return softmax(np.log(shares.T, order="C").mean(axis=1))


@dataclass(frozen=True, eq=False)
class LogisticNormal:
    """Shares whose log ratios ln(P_n / P_N) to the last part are Gaussian, with `mean` and `cov`.

    Its density refers to dP_1 ... dP_(N-1), as the Dirichlet's does, so the two can be compared.
    """

    mean: Floats
    cov: Floats

    @classmethod
    def fit(cls, shares: Floats) -> "LogisticNormal":
        """Maximum likelihood, for rows [n, N] with no zeros."""
        logs = _logs_by_part(shares)
        ratios = logs[:-1] - logs[-1]
        cov = np.atleast_2d(np.cov(ratios, ddof=0))
        variances = np.linalg.eigvalsh(cov)
        if variances[0] <= 1e-12 * variances[-1] + 1e-24:
            raise ValueError("shares must have log ratios that vary in every direction")
        return cls(read_only(ratios.mean(axis=1)), read_only(cov))

    def logpdf(self, shares: Floats) -> Floats:
        """At rows [n, N]: the log ratios' density, times the Jacobian 1 / (P_1 ... P_N)."""
        logs, root = _logs_by_part(shares), np.linalg.cholesky(self.cov)
        whitened = np.linalg.inv(root) @ (logs[:-1] - logs[-1] - self.mean[:, None])
        log_scale = np.log(np.sqrt(2 * np.pi) * np.diag(root)).sum()
        return -(whitened**2).sum(axis=0) / 2 - log_scale - logs.sum(axis=0)

    def region(self, mass: float) -> Floats:
        """For three parts, the closed outline [n, 3] of the log ratios' ellipse with this mass."""
        ratios = ellipse(self.mean, self.cov, radius_holding(mass), _N_OUTLINE)
        return softmax(np.pad(ratios, ((0, 0), (0, 1))), axis=1)


def _logs_by_part(shares: Floats) -> Floats:
    if not (shares > 0).all():
        raise ValueError("shares must be above 0; replace zeros first")
    return np.log(shares.T, order="C")


def dirichlet_region(dirichlet: Dirichlet, mass: float) -> Floats:
    """For three parts, the closed outline [n, 3] of the smallest region in log ratios with `mass`.

    That is how the logistic-normal's ellipse is chosen too. In log ratios the density is
    prod P_n^alpha_n, which has one peak also where an alpha is below 1.
    """
    first, second, third = dirichlet.alpha
    chart = LogitChart(dirichlet)
    # With r rising along u and s along v, the log density is -(r² + s²) / 2: a level is a circle.
    r, s = _signed_root(chart.u, first, second + third), _signed_root(chart.v, second, third)
    chart.along_u, chart.along_v = -(r**2) / 2, -(s**2) / 2
    radius = np.sqrt(-2 * chart.levels([mass])[0])
    across, up = ellipse(np.zeros(2), np.eye(2), radius, _N_OUTLINE).T
    return np.exp(log_probs_at(np.interp(across, r, chart.u), np.interp(up, s, chart.v)))


def _signed_root(logits: Floats, a: float, b: float) -> Floats:
    """The root of twice the fall from the peak of a ln p + b ln(1 - p), negative to its left."""
    peak = np.log(a / b)
    fall = a * (log_expit(peak) - log_expit(logits)) + b * (log_expit(-peak) - log_expit(-logits))
    return np.sign(logits - peak) * np.sqrt(2 * np.maximum(fall, 0))


@dataclass(frozen=True)
class Comparison:
    """Each model's mean log density of held-out rows, and the 95% margin of their difference."""

    dirichlet: float
    logistic_normal: float
    margin: float

    @property
    def lead(self) -> float:
        """Of the logistic-normal over the Dirichlet, in nats a row."""
        return self.logistic_normal - self.dirichlet

    @property
    def better(self) -> str | None:
        """None if the lead lies within the margin."""
        if abs(self.lead) <= self.margin:
            return None
        return "logistic-normal" if self.lead > 0 else "Dirichlet"


def compare_models(shares: Floats, rng: np.random.Generator | int | None = 0) -> Comparison:
    """Five-fold cross-validation on rows [n, N] with no zeros.

    Both models are scored on the same rows, so the margin is that of a paired t interval.
    """
    shuffled = shares.take(np.random.default_rng(rng).permutation(len(shares)), axis=0)
    folds, scores = np.array_split(shuffled, N_FOLDS), []
    for index, held_out in enumerate(folds):
        others = np.concatenate(folds[:index] + folds[index + 1 :])
        models = Dirichlet(fitted_alpha(others)), LogisticNormal.fit(others)
        scores.append([model.logpdf(held_out) for model in models])
    dirichlet, normal = np.hstack(scores)
    error = np.std(normal - dirichlet, ddof=1) / np.sqrt(len(shares))
    margin = stdtrit(len(shares) - 1, 0.975) * error
    return Comparison(float(dirichlet.mean()), float(normal.mean()), float(margin))
