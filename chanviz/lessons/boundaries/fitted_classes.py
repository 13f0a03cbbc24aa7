"""Classes fitted to two columns of a table, with their training and cross-validated error."""

from contextlib import suppress
from typing import Any

import numpy as np

from chanviz.cache import lazy
from chanviz.engine.controls.stage import Button, Headline
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.names import named
from chanviz.engine.params import window_of
from chanviz.figures import plane
from chanviz.figures.marks import Trace, Window
from chanviz.figures.plane import KeyEntry
from chanviz.figures.text import number, percent, shortened
from chanviz.figures.theme import Theme
from chanviz.lessons.boundaries.borders import Regions, regions_of
from chanviz.lessons.boundaries.labelled_rows import (
    LabelledRows,
    many_columns,
    passed_over,
    two_columns,
    window_around,
)
from chanviz.lessons.boundaries.learning import Learner
from chanviz.lessons.boundaries.params import Params
from chanviz.lessons.boundaries.table_rules import (
    fair_share,
    held_out,
    learner_for,
    rates,
    rule_for,
)
from chanviz.lessons.shared.costs import Costs
from chanviz.maths.bayes import confusion_counts
from chanviz.maths.classifier.fitting import EQUAL_PRIORS, Estimator
from chanviz.maths.classifier.validation import LEAST_ROWS

_MOST_VALIDATED = {1: 100_000, 2: 4_000}  # rows, by the number of components
_MOST_DRAFT_ROWS = 100_000


class FittedClasses:
    probe_label, has_bounds = "Decision at the probe", False

    def __init__(self, params: Params, data: Dataset, draft: bool) -> None:
        self.params, self.data, self.draft = params, data, draft
        self.table = table = two_columns(params, data)
        self.learner = learner = learner_for(params, params.n_components)
        self.has_mixtures, self.covariance = learner.n_components > 1, learner.covariance
        self.has_equal_priors = learner.covariance in EQUAL_PRIORS
        self.estimator: Estimator = "ml" if self.has_mixtures else params.estimator
        self.names, around = table.names_given(params.names), table.derived(_window)
        self.axis_names = named(params.features, table.features)
        self.window = window_of(params.zoom) or around
        self.probe = np.array(params.probe) if params.probe else around.at(0.62, 0.4)
        rule = rule_for(table, learner, params.costs)
        self.truth = self.classifier = self.judged = rule

        stride = 1 + len(table.rows) // _MOST_DRAFT_ROWS if draft else 1
        used = table.derived(fair_share, len(table.rows) // stride)
        decided, loss = rule.decide(table.rows[used]), rule.decision_loss
        self.confusion = counts = stride * confusion_counts(table.true[used], decided, *loss.shape)
        self.error_rate, self.risk, self.reject_rate = rates(counts, loss)
        self.notes = list(table.notes)
        self.held_out = table.derived(held_out, learner, _MOST_VALIDATED[learner.n_components])
        self.validated_error = self._cross_validated()
        if self.has_equal_priors:
            self.notes.append(
                "Each column is measured in its own within-class standard deviations."
            )
        if flat := [shortened(self.names[index], 30) for index in rule.ridges]:
            across, up = next(iter(rule.ridges.values()))  # it is the same for every class
            self.notes.append(
                f"The rows of {', '.join(flat)} lie on a line, so a ridge of {number(across)} and "
                f"{number(up)} was added to {'their' if flat[1:] else 'its'} two variances."
            )

    def _cross_validated(self) -> float | None:
        if self.held_out is None:
            rarest = shortened(self.names[self.table.sizes.argmin()], 30)
            self.notes.append(f"The class '{rarest}' has too few rows to cross-validate.")
            return None
        if (n_used := len(self.held_out.true)) < len(self.table.rows):
            self.notes.append(f"Cross-validation uses a random {n_used:,} rows.")
        return self.held_out.judged(self.classifier).error

    @lazy
    def _wider(self) -> tuple[int, float] | None:
        """The number of all the features and their error, if there are more than two."""
        with suppress(ValueError):  # that view says why, if it is chosen
            table, learner = many_columns(self.params, self.data), learner_for(self.params)
            size = len(table.features)
            if size > 2 and (found := table.derived(held_out, learner, _MOST_VALIDATED[1])):
                return size, found.judged(rule_for(table, learner, self.params.costs)).error
        return None

    def hints(self) -> list[str]:
        """About the rest of the table. They are no part of `numbers`, as a bundle leaves it out."""
        hints = [] if self.params.label else list(self.data.derived(passed_over))
        if self._wider:
            size, error = self._wider
            about = "about " if len(self.data.content) > _MOST_VALIDATED[1] else ""
            hint = f"With {size} features, the cross-validated error is {about}{percent(error)}."
            hints.insert(0, hint)
        return hints

    def buttons(self) -> list[Button]:
        buttons = []
        if self._wider:
            wider = Button(
                name="all-features",
                label=f"Use {self._wider[0]} features, not 2",
                description="Fit the rule to all the measurements of the table",
                move=lambda: {"view": "features"},
            )
            buttons.append(wider)
        if self.held_out is None and (self.table.sizes >= LEAST_ROWS).sum() > 1:
            kept = np.flatnonzero(self.table.sizes >= LEAST_ROWS).tolist()
            fewer = Button(
                name="leave-out",
                label="Leave out the smallest classes",
                description=f"Cross-validation needs {LEAST_ROWS} rows in each class",
                move=lambda: {"least_rows": LEAST_ROWS, **self.params.costs.for_classes(kept)},
            )
            buttons.append(fewer)
        return buttons

    def regions(self, window: Window) -> Regions:
        """A draft's are small, and are kept with the table, since the probe does not move them."""
        if self.draft:
            return self.table.derived(_draft_regions, self.learner, self.params.costs, window)
        return regions_of(self.classifier, window, draft=False)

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
        label = "Cross-validated error"
        if self._wider and validated and self._wider[1] < validated:
            label += " (lower with all the features)"  # the note may be below many sliders
        headlines = [
            Headline(f"Training error: {round(error * n_rows):,} of {n_rows:,}", percent(error)),
            Headline(label, "–" if validated is None else percent(validated)),
        ]
        if self.params.has_costs:
            rejected = f", rejecting {percent(self.reject_rate)}" if self.reject_rate else ""
            headlines.append(Headline(f"Training risk{rejected}", number(self.risk)))
        return headlines


def _draft_regions(table: LabelledRows, learner: Learner, costs: Costs, window: Window) -> Regions:
    return regions_of(rule_for(table, learner, costs), window, draft=True)


def _window(table: LabelledRows) -> Window:
    return window_around(table.rows)
