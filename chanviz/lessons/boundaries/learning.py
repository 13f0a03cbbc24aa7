"""Learning a rule from points drawn from the true classes, and how it nears the Bayes rule."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from chanviz.lessons.boundaries.params import LEAST_TRAINING, MOST_TRAINING
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.classifier.fitting import Covariance, Estimator
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.maths.simplex import nearest_counts

SIZES = np.geomspace(LEAST_TRAINING, MOST_TRAINING, 7).round()

_LEAST_PER_CLASS = 3
_TEST_POINTS = 1800
_FULL_CURVES: dict[Hashable, Floats] = {}


class Learner(NamedTuple):
    """How a rule is fitted to rows."""

    covariance: Covariance
    estimator: Estimator
    n_components: int = 1

    def fit(self, rows: Floats, true: Ints, **costs: Any) -> BayesClassifier:
        return BayesClassifier.fit(rows, true, **self._asdict(), **costs)


@dataclass(frozen=True, eq=False)
class Training:
    rows: Floats
    true: Ints
    learned: BayesClassifier


def trained(truth: BayesClassifier, n: int, learner: Learner, seed: tuple[int, ...]) -> Training:
    """Classes get their share of the n points, and a larger n only adds to a Gaussian's."""
    sizes = _LEAST_PER_CLASS + nearest_counts(
        truth.class_priors, n - _LEAST_PER_CLASS * truth.n_classes
    )
    rows = np.vstack(
        [
            density.sample(size, np.random.default_rng([*seed, index]))
            for index, (density, size) in enumerate(
                zip(truth.class_conditionals, sizes, strict=True)
            )
        ]
    )
    true = np.arange(truth.n_classes).repeat(sizes)
    learned = learner.fit(rows, true, loss=truth.loss, reject_cost=truth.reject_cost)
    return Training(rows, true, learned)


def excess_risks(
    truth: BayesClassifier, learner: Learner, seed: int, key: Hashable, draft: bool
) -> Floats:
    """For each of SIZES, the quartiles and mean, over training sets, of the risk above Bayes'.

    `key` stands for the other arguments. A draft reuses the full curve if that is still known.
    """
    if (known := _FULL_CURVES.get(key)) is not None:
        return known
    rng, n_each = np.random.default_rng(seed), _TEST_POINTS // truth.n_classes
    test = np.vstack([density.sample(n_each, rng) for density in truth.class_conditionals])
    risks = truth.conditional_risk(test)
    regret = (
        (risks - risks.min(axis=1, keepdims=True))
        * truth.class_priors.repeat(n_each)[:, None]
        / n_each
    )

    def excess(n: int, repeat: int) -> float:
        decided = trained(truth, n, learner, (seed, repeat)).learned.decide(test)
        return regret[np.arange(len(test)), decided].sum()

    runs = np.array(
        [[excess(int(n), repeat) for repeat in range(1, 3 if draft else 25)] for n in SIZES]
    )
    low, high = np.quantile(runs, [0.25, 0.75], axis=1)
    curve = np.column_stack([low, runs.mean(axis=1), high])
    if not draft:
        if len(_FULL_CURVES) > 200:
            _FULL_CURVES.clear()
        _FULL_CURVES[key] = curve
    return curve
