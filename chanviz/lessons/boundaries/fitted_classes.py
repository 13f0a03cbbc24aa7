"""Classes fitted to two columns of a table, with their training and cross-validated error."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from chanviz.engine.controls.stage import Headline
from chanviz.engine.data.datasets import Dataset
from chanviz.figures.text import number, percent, shortened
from chanviz.lessons.boundaries.labelled_rows import Choice, LabelledRows, fair_share, labelled_rows
from chanviz.lessons.boundaries.learning import Learner
from chanviz.lessons.boundaries.params import Params
from chanviz.lessons.shared.costs import with_costs
from chanviz.maths.arrays import Floats, Ints, blocks
from chanviz.maths.bayes import confusion_counts
from chanviz.maths.classifier.fitting import Covariance, stratified_folds
from chanviz.maths.classifier.rule import BayesClassifier

N_FOLDS = 10

_MOST_VALIDATED = {1: 100_000, 2: 4_000}  # rows, by the number of components
_MOST_MIXTURE_ROWS = 20_000
_MOST_DRAFT_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class TableFit:
    table: LabelledRows
    classifier: BayesClassifier
    confusion: Ints
    validated: Ints | None  # the confusion of held-out rows
    mistakes: Floats  # among the rows that are drawn
    notes: list[str]

    def numbers(self) -> dict[str, Any]:
        table, ridges = self.table, self.classifier.ridges
        return {
            "n_misclassified": round(_error_rate(self.confusion) * len(table.rows)),
            "columns": [*table.features, table.label],
            "n_rows": len(table.rows),
            "n_rows_left_out": table.n_left_out,
            "ridges": {table.names[index]: ridge for index, ridge in ridges.items()},
            "notes": self.notes,
            "confusion": self.confusion,
            "training_error": _error_rate(self.confusion),
            "training_risk": self.risk,
            "training_reject_rate": self.reject_rate,
            "cross_validated_error": None
            if self.validated is None
            else _error_rate(self.validated),
        }

    def headlines(self, has_costs: bool) -> list[Headline]:
        n_rows, error = len(self.table.rows), _error_rate(self.confusion)
        validated = "–" if self.validated is None else percent(_error_rate(self.validated))
        headlines = [
            Headline(f"Training error: {round(error * n_rows):,} of {n_rows:,}", percent(error)),
            Headline("Cross-validated error", validated),
        ]
        if has_costs:
            rejected = self.reject_rate and f", rejecting {percent(self.reject_rate)}"
            headlines.append(Headline(f"Training risk{rejected or ''}", number(self.risk)))
        return headlines

    @property
    def reject_rate(self) -> float:
        return float(self.confusion[:, len(self.confusion) :].sum() / self.confusion.sum())

    @property
    def risk(self) -> float:
        return float((self.confusion * self.classifier.decision_loss).sum() / self.confusion.sum())


def _error_rate(counts: Ints) -> float:
    return float((counts[:, : len(counts)].sum() - np.trace(counts)) / counts.sum())


def fit_table(data: Dataset, params: Params, draft: bool) -> TableFit:
    choice = params.x, params.y, params.label
    # On a table, "identity" must not depend on the columns' units.
    covariance: Covariance = (
        "standardised" if params.covariance == "identity" else params.covariance
    )
    learner = Learner(
        covariance, params.estimator, params.n_components if covariance == "full" else 1
    )
    table = data.derived(labelled_rows, choice)
    fitted = data.derived(_fitted, choice, learner)
    classifier = with_costs(fitted, params, params.reject)
    if covariance == "standardised":
        classifier = classifier.replace(class_priors=None)
    shape = classifier.decision_loss.shape

    stride = 1 + len(table.rows) // _MOST_DRAFT_ROWS if draft else 1
    counted = data.derived(fair_share, choice, len(table.rows) // stride)
    confusion = stride * confusion_counts(
        table.true[counted], classifier.decide(table.rows[counted]), *shape
    )
    rows, true = table.rows[table.drawn], table.true[table.drawn]
    decided = classifier.decide(rows)

    notes, validated = list(table.notes), None
    if held_out := data.derived(_held_out, choice, learner):
        with np.errstate(divide="ignore"):
            log_priors = np.log(classifier.class_priors)
        classes, log_likelihoods = held_out
        decisions = [
            classifier.decisions_from(log_likelihoods[block] + log_priors)
            for block in blocks(len(classes))
        ]
        validated = confusion_counts(classes, np.concatenate(decisions), *shape)
        if validated.sum() < len(table.rows):
            notes.append(f"Cross-validation uses a random {validated.sum():,} rows.")
    else:
        notes.append("A class has too few rows to cross-validate.")
    if covariance == "standardised":
        notes.append("Each column is measured in its own within-class standard deviations.")
    notes += [
        f"The rows of {shortened(table.names[index], 30)} lie on a line, so a ridge of "
        f"{number(ridge[0])} and {number(ridge[1])} was added to its two variances."
        for index, ridge in classifier.ridges.items()
    ]
    mistakes = rows[(decided != true) & (decided < len(table.names))]
    return TableFit(table, classifier, confusion, validated, mistakes, notes)


def _fitted(data: Dataset, choice: Choice, learner: Learner) -> BayesClassifier:
    table = data.derived(labelled_rows, choice)
    used = fair_share(data, choice, _MOST_MIXTURE_ROWS) if learner.n_components > 1 else slice(None)
    return learner.fit(table.rows[used], table.true[used])


def _held_out(data: Dataset, choice: Choice, learner: Learner) -> tuple[Ints, Floats] | None:
    """Rows' classes, and their log-likelihoods [n, K] under fits that did not see them."""
    table = data.derived(labelled_rows, choice)
    used = fair_share(data, choice, _MOST_VALIDATED[learner.n_components])
    rows, true = table.rows[used], table.true[used]
    if np.bincount(true).min() < 3:
        return None
    folds = stratified_folds(true, N_FOLDS)
    log_likelihoods = np.empty((len(table.names), len(rows)))
    for fold in np.unique(folds):
        out = folds == fold
        fitted = learner.fit(rows[~out], true[~out])
        log_likelihoods[:, out] = [each.logpdf(rows[out]) for each in fitted.class_conditionals]
    return true, log_likelihoods.T
