"""Two Gaussian classes in any dimension: their log-likelihood ratio, and error bounds."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from chanviz.maths.arrays import Floats
from chanviz.maths.bayes import least_risky
from chanviz.maths.densities import Gaussian

_LOG_STEP = 0.025
_RADII = np.exp(np.arange(-30, 66, _LOG_STEP))
_NEGLIGIBLE = np.log(1e-14)


@dataclass(frozen=True, eq=False)
class LogRatio:
    """ln p(x | one) - ln p(x | other) = constant + linear . z + quadratic . z^2.

    In z = (x - one.mean) @ to_chart, `one` is the standard normal, and `other` has the mean
    `offset` and the diagonal covariance `variances`.
    """

    to_chart: Floats
    offset: Floats
    variances: Floats

    @classmethod
    def between(cls, one: Gaussian, other: Gaussian) -> "LogRatio":
        root = one.whitener @ other.cov @ other.whitener.T
        directions, spreads, _ = np.linalg.svd(root)
        to_chart = one.whitener.T @ directions
        variances = np.where(np.abs(spreads - 1) < 1e-11, 1.0, spreads**2)
        return cls(to_chart, (other.mean - one.mean) @ to_chart, variances)

    @property
    def constant(self) -> float:
        return float((np.log(self.variances) + self.offset**2 / self.variances).sum() / 2)

    @property
    def linear(self) -> Floats:
        return -self.offset / self.variances

    @property
    def quadratic(self) -> Floats:
        return (1 / self.variances - 1) / 2

    def chance_above(self, level: float) -> float:
        """The probability under `one` that the log ratio exceeds `level`.

        The moment generating function M is inverted along a ray at the angle a from the real
        axis: P = (a + Im of the integral of M(s) / s) / pi. Imhof's formula is the upright ray,
        on which M can oscillate without end; on a leaning one it dies away.
        """
        spread = np.sqrt((self.linear**2 + 2 * self.quadratic**2).sum())
        if spread == 0 or not np.isfinite(level):
            return float(self.constant > level)
        constant, linear, quadratic = (
            (self.constant - level) / spread,
            self.linear / spread,
            self.quadratic / spread,
        )
        if abs(constant) > 1e3 + abs(quadratic.sum()):
            return float(constant > 0)

        def along(angle: float, radii: Floats) -> Floats:
            s = radii * np.exp(1j * angle)
            room = 1 - 2 * s[:, None] * quadratic
            log_m = constant * s + ((s[:, None] * linear) ** 2 / (2 * room) - np.log(room) / 2).sum(
                axis=1
            )
            faded = np.flatnonzero(log_m.real < _NEGLIGIBLE)
            return log_m[: faded[0] + 1] if len(faded) else log_m

        def roughness(angle: float) -> float:
            log_m = along(angle, _RADII[::20])
            return float(
                np.exp(np.minimum(log_m.real[:-1], 200)) @ np.abs(np.diff(log_m))
                + len(log_m) * 1e-3
            )

        angle = min((3 * np.pi / 8, 5 * np.pi / 8), key=roughness)
        log_m = along(angle, _RADII[: 20 * len(along(angle, _RADII[::20]))])
        return float(np.clip((angle + _LOG_STEP * np.exp(log_m).imag.sum()) / np.pi, 0, 1))


def confusion_of_two(one: Gaussian, other: Gaussian, priors: Floats, loss: Floats) -> Floats:
    """confusion[true, decided]. Any loss decides by thresholds on the log-likelihood ratio."""
    differences = [loss[:, a] - loss[:, b] for a, b in combinations(range(loss.shape[1]), 2)]
    log_odds = np.unique(
        [np.log(-second / first) for first, second in differences if first * second < 0]
    )
    probes = np.concatenate(
        [log_odds[:1] - 1, (log_odds[:-1] + log_odds[1:]) / 2, log_odds[-1:] + 1]
    )
    probes = probes if len(probes) else np.zeros(1)
    decisions = least_risky(expit(probes[:, None] * [1, -1]), loss)
    changes = np.flatnonzero(np.diff(decisions))
    with np.errstate(divide="ignore"):
        levels = log_odds[changes] - np.log(priors[0]) + np.log(priors[1])

    forward, backward = LogRatio.between(one, other), LogRatio.between(other, one)
    if not (forward.linear.any() or forward.quadratic.any()):
        return np.eye(loss.shape[1])[[least_risky(priors, loss)] * 2]
    below = [
        [1 - forward.chance_above(v) for v in levels],
        [backward.chance_above(-v) for v in levels],
    ]
    confusion = np.zeros(loss.shape)
    confusion[:, decisions[np.append(changes, -1)]] = np.diff(below, prepend=0, append=1)
    return np.maximum(confusion, 0)


class ErrorBounds(NamedTuple):
    """Upper bounds on the Bayes error. `chernoff_s` is the best exponent on the first class."""

    bhattacharyya_distance: float
    bhattacharyya: float
    chernoff_s: float
    chernoff: float


def error_bounds(one: Gaussian, other: Gaussian, priors: Floats) -> ErrorBounds:
    """P_1^s P_2^(1-s) times the integral of p_1^s p_2^(1-s), at s = 1/2 and at its least."""
    ratio = LogRatio.between(one, other)

    def distance(s: Floats) -> Floats:
        blend = 1 - s[:, None] + s[:, None] * ratio.variances
        apart = s * (1 - s) * (ratio.offset**2 / blend).sum(axis=1)
        return (apart + np.log(blend).sum(axis=1) - s * np.log(ratio.variances).sum()) / 2

    log_priors = np.log(np.maximum(priors, 1e-300))

    def log_bound(s: Floats) -> Floats:
        return s * log_priors[0] + (1 - s) * log_priors[1] - distance(s)

    s = np.linspace(0, 1, 65)
    for _ in range(5):  # the log bound is convex in s
        best = int(log_bound(s).argmin())
        s = np.linspace(s[max(best - 1, 0)], s[min(best + 1, 64)], 65)
    exponents = np.array([0.5, s[32]])
    at_half, least = np.exp(log_bound(exponents)).tolist()
    return ErrorBounds(float(distance(exponents)[0]), at_half, float(s[32]), least)
