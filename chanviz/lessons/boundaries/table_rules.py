"""Rules that are fitted to a table's rows, and their decisions on rows that they did not see."""

from typing import NamedTuple

import numpy as np

from chanviz.lessons.boundaries.labelled_rows import LabelledRows
from chanviz.lessons.boundaries.learning import Learner
from chanviz.lessons.boundaries.params import Params
from chanviz.lessons.shared.costs import Costs
from chanviz.maths.arrays import Floats, Ints, blocks
from chanviz.maths.bayes import confusion_counts
from chanviz.maths.classifier.fitting import EQUAL_PRIORS, Covariance, stratified_folds
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.maths.classifier.validation import LEAST_ROWS, N_FOLDS, CrossValidation

_MOST_MIXTURE_ROWS = 20_000


class Rates(NamedTuple):
    error: float
    risk: float
    rejected: float


def rates(confusion: Ints, loss: Floats) -> Rates:
    """Of counts [true, decided]. A rejection is not an error."""
    n_decided, n_rows = confusion[:, : len(confusion)].sum(), confusion.sum()
    totals = n_decided - np.trace(confusion), (confusion * loss).sum(), n_rows - n_decided
    return Rates(*(float(total / n_rows) for total in totals))


class HeldOut(NamedTuple):
    """The rows `used`, with their log-likelihoods [n, K] under fits that did not see them."""

    used: Ints | slice
    true: Ints
    log_likelihoods: Floats

    def log_joint(self, rule: BayesClassifier, rows: Ints | slice = slice(None)) -> Floats:
        """With the priors of `rule`."""
        with np.errstate(divide="ignore"):
            return self.log_likelihoods[rows] + np.log(rule.class_priors)

    def confusion(self, rule: BayesClassifier) -> Ints:
        decided = [rule.decisions_from(self.log_joint(rule, k)) for k in blocks(len(self.true))]
        return confusion_counts(self.true, np.concatenate(decided), *rule.decision_loss.shape)

    def judged(self, rule: BayesClassifier) -> Rates:
        return rates(self.confusion(rule), rule.decision_loss)


def learner_for(params: Params, n_components: int = 1) -> Learner:
    """On a table, "identity" must not depend on the columns' units."""
    given = params.covariance
    covariance: Covariance = "standardised" if given == "identity" else given
    return Learner(covariance, params.estimator, n_components if covariance == "full" else 1)


def rule_for(table: LabelledRows, learner: Learner, costs: Costs) -> BayesClassifier:
    rule = costs.given_to(table.derived(_fitted, learner))
    return rule.replace(class_priors=None) if learner.covariance in EQUAL_PRIORS else rule


def _fitted(table: LabelledRows, learner: Learner) -> BayesClassifier:
    used = fair_share(table, _MOST_MIXTURE_ROWS) if learner.n_components > 1 else slice(None)
    return learner.fit(table.rows[used], table.true[used])


def held_out(table: LabelledRows, learner: Learner, most: int) -> HeldOut | None:
    """Of about `most` rows. None if a class has too few."""
    if table.sizes.min() < LEAST_ROWS:
        return None
    used = fair_share(table, most)
    rows, true = table.rows[used], table.true[used]
    if learner.n_components == 1:
        validation = CrossValidation(rows, true, learner.covariance, learner.estimator)
        return HeldOut(used, true, validation.log_likelihoods())
    folds, log_likelihoods = stratified_folds(true, N_FOLDS), np.empty((len(table.kept), len(rows)))
    for fold in np.unique(folds):
        out = folds == fold
        fitted = learner.fit(rows[~out], true[~out])
        log_likelihoods[:, out] = [each.logpdf(rows[out]) for each in fitted.class_conditionals]
    return HeldOut(used, true, log_likelihoods.T)


def fair_share(table: LabelledRows, most: int) -> Ints | slice:
    """About `most` rows at random, with each class's share; a rare class keeps 20."""
    true = table.true
    if len(true) <= most:
        return slice(None)
    rng = np.random.default_rng(0)
    groups = [np.flatnonzero(true == k) for k in range(len(table.kept))]
    return np.concatenate(
        [rng.permutation(own)[: max(20, len(own) * most // len(true))] for own in groups]
    )
