"""Learning a rule from points drawn from the true classes, and how it nears the Bayes rule."""

from typing import Any, NamedTuple

import numpy as np

from chanviz.cache import cached
from chanviz.lessons.boundaries.params import LEAST_TRAINING, MOST_TRAINING
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.classifier.fitting import Covariance, Estimator
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.maths.simplex import nearest_counts

SIZES = np.geomspace(LEAST_TRAINING, MOST_TRAINING, 7).round()

_LEAST_PER_CLASS = 3
_TEST_POINTS = 1800


class Learner(NamedTuple):
    """How a rule is fitted to rows."""

    covariance: Covariance
    estimator: Estimator
    n_components: int = 1

    def fit(self, rows: Floats, true: Ints, **costs: Any) -> BayesClassifier:
        return BayesClassifier.fit(rows, true, **self._asdict(), **costs)


class Training(NamedTuple):
    rows: Floats
    true: Ints
    learned: BayesClassifier


def trained(truth: BayesClassifier, n: int, learner: Learner, seed: tuple[int, ...]) -> Training:
    """Classes get their share of the n points, and a larger n only adds to a Gaussian's."""
    n_shared = n - _LEAST_PER_CLASS * truth.n_classes
    sizes = _LEAST_PER_CLASS + nearest_counts(truth.class_priors, n_shared)
    samples = [
        density.sample(sizes[index], np.random.default_rng([*seed, index]))
        for index, density in enumerate(truth.class_conditionals)
    ]
    rows, true = np.vstack(samples), np.arange(truth.n_classes).repeat(sizes)
    learned = learner.fit(rows, true, loss=truth.loss, reject_cost=truth.reject_cost)
    return Training(rows, true, learned)


@cached(32)
def _finished_runs(truth: BayesClassifier, learner: Learner, seed: int) -> dict[int, list[float]]:
    """By training set, the excess risks at all SIZES that have been computed so far."""
    return {}


def excess_risks(truth: BayesClassifier, learner: Learner, seed: int, draft: bool) -> Floats:
    """For each of SIZES, the quartiles and mean, over training sets, of the risk above Bayes'.

    A draft needs only two training sets, but uses all that are known.
    """
    runs = _finished_runs(truth, learner, seed)
    if missing := [repeat for repeat in range(1, 3 if draft else 25) if repeat not in runs]:
        rng, n_each = np.random.default_rng(seed), _TEST_POINTS // truth.n_classes
        test = np.vstack([density.sample(n_each, rng) for density in truth.class_conditionals])
        risks, priors = truth.conditional_risk(test), truth.class_priors.repeat(n_each)
        regret = (risks - risks.min(axis=1, keepdims=True)) * priors[:, None] / n_each
        for repeat in missing:
            rules = [trained(truth, int(n), learner, seed=(seed, repeat)).learned for n in SIZES]
            runs[repeat] = [regret[np.arange(len(test)), each.decide(test)].sum() for each in rules]
    excess = np.column_stack(list(runs.values()))
    low, high = np.quantile(excess, [0.25, 0.75], axis=1)
    return np.column_stack([low, excess.mean(axis=1), high])
