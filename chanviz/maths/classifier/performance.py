"""How well a decision rule does on classes whose densities are known."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chanviz.maths.arrays import Floats, Ints, read_only
from chanviz.maths.bayes import most_probable
from chanviz.maths.classifier.crossings import find_crossings, spread_nodes
from chanviz.maths.classifier.plane_masses import RisksOfColumns
from chanviz.maths.densities import Density
from chanviz.maths.mixture.model import Mixture
from chanviz.maths.reprs import brief

_FARTHEST_THRESHOLD = 1e5  # standard deviations from every class


@dataclass(frozen=True, eq=False)
class Performance:
    """`confusion[true, decided]` has rows that sum to 1, and a last column for reject, if any.

    `error_rate` is the probability of a wrong class; a rejection is not an error. The standard
    errors are 0 unless the confusion was simulated.
    """

    confusion: Floats
    error_rate: float
    risk: float
    reject_rate: float
    standard_error: float
    risk_standard_error: float

    def __repr__(self) -> str:
        names = ["error_rate", "risk", "reject_rate"]
        if self.standard_error or self.risk_standard_error:
            names += ["standard_error", "risk_standard_error"]
        return f"Performance({', '.join(f'{n}={brief(getattr(self, n))}' for n in names)})"

    @property
    def error_given_accepted(self) -> float:
        return self.error_rate / (1 - self.reject_rate) if self.reject_rate < 1 else 0.0


def performance_of(
    confusion: Floats, priors: Floats, loss: Floats, n_draws: float = np.inf
) -> Performance:
    """`loss` has a column for each decision; `n_draws` is per class, for a simulation."""
    n_classes = len(priors)
    is_wrong = np.pad(1 - np.eye(n_classes), ((0, 0), (0, confusion.shape[1] - n_classes)))

    def mean_and_error(cost: Floats) -> tuple[float, float]:
        means = (confusion * cost).sum(axis=1)
        variances = (confusion * (cost - means[:, None]) ** 2).sum(axis=1)
        return float(priors @ means), float(np.sqrt(priors**2 @ variances / n_draws))

    (error_rate, error), (risk, risk_error) = mean_and_error(is_wrong), mean_and_error(loss)
    reject_rate = float(priors @ confusion[:, n_classes:].sum(axis=1))
    return Performance(read_only(confusion), error_rate, risk, reject_rate, error, risk_error)


def parts_of(densities: Sequence[Density]) -> tuple[list[Density], Floats]:
    """The densities with mixtures taken apart, and weights[density, part]."""
    parts: list[Density] = []
    shares = []
    for density in densities:
        own, weights = [density], np.ones(1)
        if isinstance(density, Mixture):
            own, inner = parts_of(density.components)
            weights = density.weights @ inner
        shares.append((len(parts), weights))
        parts += own
    return parts, np.array([np.pad(w, (start, len(parts) - start - len(w))) for start, w in shares])


def thresholds_on_line(
    risks_of: RisksOfColumns, densities: Sequence[Density]
) -> tuple[Floats, Ints]:
    """Every level of one feature at which the decision changes, and the decisions around them."""
    steps = spread_nodes(10, 0.05, _FARTHEST_THRESHOLD)
    nodes = np.unique(
        [part.mean[0] + np.sqrt(part.cov[0, 0]) * steps for part in parts_of(densities)[0]]
    )
    found = find_crossings(lambda _, t: risks_of(t[None]), nodes[None], n_rounds=10)
    return found.t, np.append(found.before, found.last).astype(np.intp)


def confusion_on_line(
    thresholds: Floats, decisions: Ints, densities: Sequence[Density], n_decisions: int
) -> Floats:
    """confusion[true, decided] if `decisions[i]` holds between thresholds i - 1 and i."""
    return masses_between(thresholds, densities) @ np.eye(n_decisions)[decisions]


def masses_between(levels: Floats, densities: Sequence[Density]) -> Floats:
    """[density, interval], for the intervals that rising `levels` cut the line into."""
    return np.diff([density.cdf(levels) for density in densities], prepend=0, append=1)


def simulated_confusion(
    risks_of: RisksOfColumns, densities: Sequence[Density], n_draws: int, rng: np.random.Generator
) -> Floats:
    def tally(density: Density, n: int) -> Ints:
        risks = risks_of(np.ascontiguousarray(density.sample(n, rng).T))
        return np.bincount(most_probable(-risks.T), minlength=len(risks))

    batches = np.diff([*range(0, n_draws, 20_000), n_draws]).tolist()
    return (
        np.array([np.sum([tally(each, n) for n in batches], axis=0) for each in densities])
        / n_draws
    )
