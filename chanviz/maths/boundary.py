"""Where two Gaussian classes in the plane tie, and which parts of that curve are decisive."""

from dataclasses import dataclass

import numpy as np

from chanviz.maths.arrays import Floats
from chanviz.maths.bayes import BayesClassifier


@dataclass(frozen=True, eq=False)
class PairChart:
    """Coordinates (u, v) in which both classes' ellipses are upright.

    There the difference of the discriminants is a quadratic in u plus a quadratic in v. The
    nodes cover the view and crowd around each class, so that a class far thinner than a pixel
    still gets its curve.
    """

    origin: Floats
    to_plane: Floats
    u: Floats
    v: Floats
    difference: Floats  # [v, u]
    constant: float
    linear: Floats
    quadratic: Floats

    def exact_points(self, near: Floats) -> Floats:
        """Points [n, 2] of the plane on the curve, by Newton steps from (u, v) close to it."""
        for _ in range(2):
            value = self.constant + near @ self.linear + near**2 @ self.quadratic
            slope = self.linear + 2 * near * self.quadratic
            steepness = np.maximum((slope**2).sum(axis=1), 1e-12)
            near = near - slope * (value / steepness)[:, None]
        return self.origin + near @ self.to_plane


def pair_chart(
    classifier: BayesClassifier, first: int, second: int, view_corners: Floats, n_nodes: int
) -> PairChart:
    """The chart of two classes with priors above 0, over the view with these corners [4, 2]."""
    one, other = classifier.class_conditionals[first], classifier.class_conditionals[second]
    # In the chart `one` is the standard normal, and `other` has these variances and this mean.
    variances, directions = np.linalg.eigh(one.whitener @ other.cov @ one.whitener.T)
    variances = np.maximum(variances, variances[-1] * 1e-16)
    to_chart = one.whitener.T @ directions
    offset = (other.mean - one.mean) @ to_chart

    odds = classifier.class_priors[first] / classifier.class_priors[second]
    constant = np.log(odds) + (np.log(variances) + offset**2 / variances).sum() / 2
    linear, quadratic = -offset / variances, (1 / variances - 1) / 2

    view = (view_corners - one.mean) @ to_chart
    around = np.linspace(-6, 6, n_nodes // 2 | 1)
    nodes, terms = [], []
    for axis in (0, 1):
        low, high = view[:, axis].min(), view[:, axis].max()
        near_other = offset[axis] + np.sqrt(variances[axis]) * around
        candidates = np.concatenate([np.linspace(low, high, n_nodes), around, near_other])
        along = np.unique(np.clip(candidates, low, high))
        nodes.append(along)
        terms.append(along * (linear[axis] + quadratic[axis] * along))
    difference = constant + terms[0] + terms[1][:, None]
    to_plane = to_chart.T @ one.cov  # the inverse of to_chart
    return PairChart(
        one.mean, to_plane, nodes[0], nodes[1], difference, constant, linear, quadratic
    )


def decisive_parts(classifier: BayesClassifier, first: int, second: int, curve: Floats) -> Floats:
    """The tie `curve` [n, 2] with NaN rows wherever a third class beats the pair."""
    scores = classifier.log_joint(curve)
    rivals = np.delete(scores, [first, second], axis=1).max(axis=1, initial=-np.inf)
    lead = np.maximum(scores[:, first], scores[:, second]) - rivals
    winning = lead >= 0
    before = np.flatnonzero(winning[:-1] != winning[1:])
    share = lead[before] / (lead[before] - lead[before + 1])
    junctions = curve[before] + share[:, None] * (curve[before + 1] - curve[before])
    parts = np.insert(np.where(winning[:, None], curve, np.nan), before + 1, junctions, axis=0)
    gap = np.isnan(parts[:, 0])
    return parts[~(gap & np.roll(gap, 1))]
