"""Borders between decisions in the plane: the conic on which two Gaussians tie, and its kind."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from chanviz.maths.arrays import Floats
from chanviz.maths.classifier.two_gaussians import LogRatio
from chanviz.maths.densities import Gaussian

_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Conic:
    """The curve on which ln p(x | one) - ln p(x | other) + log_odds is 0.

    It is handled in the chart of `ratio`, where that sum is a quadratic in u plus one in v.
    """

    one: Gaussian
    other: Gaussian
    log_odds: float
    ratio: LogRatio

    @classmethod
    def between(cls, one: Gaussian, other: Gaussian, log_odds: float) -> "Conic":
        return cls(one, other, log_odds, LogRatio.between(one, other))

    def grid(self, view_corners: Floats, n_nodes: int) -> tuple[Floats, Floats, Floats]:
        """Nodes u and v, and the sum [v, u], over the view with these corners [4, 2].

        The nodes crowd around each class, so that one far thinner than a pixel gets its curve.
        """
        ratio = self.ratio
        view = (view_corners - self.one.mean) @ ratio.to_chart
        around = np.linspace(-6, 6, n_nodes // 2 | 1)
        nodes, terms = [], []
        for axis in (0, 1):
            low, high = view[:, axis].min(), view[:, axis].max()
            near_other = ratio.offset[axis] + np.sqrt(ratio.variances[axis]) * around
            candidates = np.concatenate([np.linspace(low, high, n_nodes), around, near_other])
            along = np.unique(np.clip(candidates, low, high))
            nodes.append(along)
            terms.append(along * (ratio.linear[axis] + ratio.quadratic[axis] * along))
        return nodes[0], nodes[1], ratio.constant + self.log_odds + terms[0] + terms[1][:, None]

    def exact_points(self, near: Floats) -> Floats:
        """Points [n, 2] of the plane on the curve, by Newton steps from (u, v) close to it."""
        constant, linear, quadratic = (
            self.ratio.constant + self.log_odds,
            self.ratio.linear,
            self.ratio.quadratic,
        )
        for _ in range(2):
            value = constant + near @ linear + near**2 @ quadratic
            slope = linear + 2 * near * quadratic
            near = near - slope * (value / np.maximum((slope**2).sum(axis=1), 1e-12))[:, None]
        return self.one.mean + near @ self.ratio.to_chart.T @ self.one.cov

    def coefficients(self) -> Floats:
        """Of x^2, xy, y^2, x, y and 1."""
        own, others = (
            discriminant_coefficients(self.one, self.log_odds),
            discriminant_coefficients(self.other, 0),
        )
        return np.where(np.abs(own - others) > _ROUNDING * np.abs(own), own - others, 0)

    def kind(self) -> str:
        """line, parallel lines, crossing lines, circle, ellipse, parabola, hyperbola or none."""
        linear, quadratic = self.ratio.linear, self.ratio.quadratic
        is_curved = np.abs(quadratic) > _ROUNDING
        if (np.abs(linear[~is_curved]) > _ROUNDING).any():
            return "parabola" if is_curved.any() else "line"
        curved = quadratic[is_curved]
        at_centre = (
            self.ratio.constant + self.log_odds - (linear[is_curved] ** 2 / (4 * curved)).sum()
        )
        if len(curved) == 2 and curved.prod() < 0:
            return "hyperbola" if abs(at_centre) > _ROUNDING else "crossing lines"
        if not len(curved) or at_centre * np.sign(curved[0]) > -_ROUNDING:
            return "none"
        if len(curved) == 1:
            return "parallel lines"
        xx, xy, yy = self.coefficients()[:3]
        return "circle" if np.hypot(xx - yy, xy) < _ROUNDING * abs(xx) else "ellipse"


def discriminant_coefficients(gaussian: Gaussian, log_prior: float) -> Floats:
    """ln p(x | class) + log_prior, as the coefficients of x^2, xy, y^2, x, y and 1."""
    precision = gaussian.whitener.T @ gaussian.whitener
    squares = -precision[0, 0] / 2, -precision[0, 1], -precision[1, 1] / 2
    linear = precision @ gaussian.mean
    linear[np.abs(linear) < 1e-12 * np.abs(precision) @ np.abs(gaussian.mean)] = 0
    return np.array([*squares, *linear, gaussian.logpdf([0, 0]) + log_prior])


def decisive_parts(
    scores_at: Callable[[Floats], Floats], first: int, second: int, curve: Floats
) -> Floats:
    """The tie `curve` [n, 2] with NaN rows wherever a third decision scores above the pair."""
    scores = scores_at(curve)
    rivals = np.delete(scores, [first, second], axis=1).max(axis=1, initial=-np.inf)
    lead = np.maximum(scores[:, first], scores[:, second]) - rivals
    winning = lead >= 0
    before = np.flatnonzero(winning[:-1] != winning[1:])
    share = lead[before] / (lead[before] - lead[before + 1])
    junctions = curve[before] + share[:, None] * (curve[before + 1] - curve[before])
    parts = np.insert(np.where(winning[:, None], curve, np.nan), before + 1, junctions, axis=0)
    gap = np.isnan(parts[:, 0])
    return parts[~(gap & np.roll(gap, 1))]
