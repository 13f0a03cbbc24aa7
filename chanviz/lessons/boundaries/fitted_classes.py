"""Classes fitted to two columns of a table, with their training and cross-validated error."""

from typing import Any

import numpy as np

from chanviz.engine.controls.stage import Headline
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.names import named
from chanviz.engine.params import window_of
from chanviz.figures import plane
from chanviz.figures.marks import Trace, Window
from chanviz.figures.plane import KeyEntry
from chanviz.figures.text import number, percent, shortened
from chanviz.figures.theme import Theme
from chanviz.lessons.boundaries.borders import Regions, regions_of
from chanviz.lessons.boundaries.labelled_rows import Choice, LabelledRows, fair_share
from chanviz.lessons.boundaries.learning import Learner
from chanviz.lessons.boundaries.params import Params
from chanviz.maths.arrays import Floats, Ints, blocks
from chanviz.maths.bayes import confusion_counts
from chanviz.maths.classifier.fitting import Covariance, Estimator, stratified_folds
from chanviz.maths.classifier.rule import BayesClassifier

N_FOLDS = 10

_MOST_VALIDATED = {1: 100_000, 2: 4_000}  # rows, by the number of components
_MOST_MIXTURE_ROWS = 20_000
_MOST_DRAFT_ROWS = 100_000


class FittedClasses:
    probe_label, has_bounds = "Decision at the probe", False

    def __init__(self, params: Params, data: Dataset, draft: bool) -> None:
        self.params, self.draft, choice = params, draft, (params.x, params.y, params.label)
        # On a table, "identity" must not depend on the columns' units.
        covariance: Covariance = (
            "standardised" if params.covariance == "identity" else params.covariance
        )
        n_components = params.n_components if covariance == "full" else 1
        learner = Learner(covariance, params.estimator, n_components)
        self.has_mixtures, self.has_equal_priors = n_components > 1, covariance == "standardised"
        self.estimator: Estimator = "ml" if self.has_mixtures else params.estimator
        self.table = table = data.derived(LabelledRows, choice)
        self.names, self.covariance = named(params.names, table.names), covariance
        self.axis_names = named(params.features, table.features)
        self.window = window_of(params.zoom) or table.window
        self.probe = np.array(params.probe) if params.probe else table.window.at(0.62, 0.4)
        rule = params.costs.given_to(data.derived(_fitted, choice, learner))
        rule = rule.replace(class_priors=None) if self.has_equal_priors else rule
        self.truth = self.classifier = self.judged = rule

        stride = 1 + len(table.rows) // _MOST_DRAFT_ROWS if draft else 1
        used = data.derived(fair_share, choice, len(table.rows) // stride)
        decided, loss = rule.decide(table.rows[used]), rule.decision_loss
        self.confusion = counts = stride * confusion_counts(table.true[used], decided, *loss.shape)
        self.error_rate = _error_rate(counts)
        self.risk = float((counts * loss).sum() / counts.sum())
        self.reject_rate = float(counts[:, len(counts) :].sum() / counts.sum())
        self.notes = list(table.notes)
        self.validated_error = self._cross_validated(data.derived(_held_out, choice, learner))
        if self.has_equal_priors:
            self.notes.append(
                "Each column is measured in its own within-class standard deviations."
            )
        self.notes += [
            f"The rows of {shortened(self.names[index], 30)} lie on a line, so a ridge of "
            f"{number(ridge[0])} and {number(ridge[1])} was added to its two variances."
            for index, ridge in rule.ridges.items()
        ]

    def _cross_validated(self, held_out: tuple[Ints, Floats] | None) -> float | None:
        if held_out is None:
            self.notes.append("A class has too few rows to cross-validate.")
            return None
        (true, log_likelihoods), rule = held_out, self.classifier
        if len(true) < len(self.table.rows):
            self.notes.append(f"Cross-validation uses a random {len(true):,} rows.")
        with np.errstate(divide="ignore"):
            log_priors = np.log(rule.class_priors)
        decided = [rule.decisions_from(log_likelihoods[k] + log_priors) for k in blocks(len(true))]
        return _error_rate(confusion_counts(true, np.concatenate(decided), *self.confusion.shape))

    def regions(self, window: Window) -> Regions:
        """No cache may keep these, since they must not outlive an upload."""
        return regions_of(self.classifier, window, self.draft)

    def marks(self, window: Window, theme: Theme) -> tuple[list[Trace], list[KeyEntry]]:
        rows, true = self.table.rows[self.table.drawn], self.table.true[self.table.drawn]
        decided, size = self.classifier.decide(rows), len(self.names)
        mistakes = plane.mistakes(rows[(decided != true) & (decided < size)], theme)
        key = plane.key_entry("◯", "misclassified", theme.ink)
        return [*plane.rows_by_class(rows, true, size), mistakes], [key]

    def main_numbers(self) -> dict[str, Any]:
        main = {"training_error": self.error_rate, "cross_validated_error": self.validated_error}
        if self.params.has_costs:
            main["training_risk"] = self.risk
        if self.reject_rate:
            main["training_reject_rate"] = self.reject_rate
        return main

    def numbers(self) -> dict[str, Any]:
        table, ridges = self.table, self.classifier.ridges
        return {
            "n_misclassified": round(self.error_rate * len(table.rows)),
            "columns": [*table.features, table.label],
            "n_rows": len(table.rows),
            "n_rows_left_out": table.n_left_out,
            "ridges": {self.names[index]: ridge for index, ridge in ridges.items()},
            "notes": self.notes,
            "confusion": self.confusion,
            "training_risk": self.risk,
            "training_reject_rate": self.reject_rate,
        }

    def headlines(self) -> list[Headline]:
        n_rows, error, validated = len(self.table.rows), self.error_rate, self.validated_error
        headlines = [
            Headline(f"Training error: {round(error * n_rows):,} of {n_rows:,}", percent(error)),
            Headline("Cross-validated error", "–" if validated is None else percent(validated)),
        ]
        if self.params.has_costs:
            rejected = f", rejecting {percent(self.reject_rate)}" if self.reject_rate else ""
            headlines.append(Headline(f"Training risk{rejected}", number(self.risk)))
        return headlines


def _error_rate(counts: Ints) -> float:
    return float((counts[:, : len(counts)].sum() - np.trace(counts)) / counts.sum())


def _fitted(data: Dataset, choice: Choice, learner: Learner) -> BayesClassifier:
    table = data.derived(LabelledRows, choice)
    used = fair_share(data, choice, _MOST_MIXTURE_ROWS) if learner.n_components > 1 else slice(None)
    return learner.fit(table.rows[used], table.true[used])


def _held_out(data: Dataset, choice: Choice, learner: Learner) -> tuple[Ints, Floats] | None:
    """Rows' classes, and their log-likelihoods [n, K] under fits that did not see them."""
    table = data.derived(LabelledRows, choice)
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
