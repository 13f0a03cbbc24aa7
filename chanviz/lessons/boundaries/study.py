"""What many features give: the full rule, the rule on a plane, and the rules on fewer features."""

import numpy as np

from chanviz.cache import Cache, lazy
from chanviz.figures.marks import Window
from chanviz.lessons.boundaries.borders import Regions, regions_of
from chanviz.lessons.boundaries.labelled_rows import LabelledRows, window_around
from chanviz.lessons.boundaries.learning import Learner
from chanviz.lessons.boundaries.table_rules import HeldOut, rates, rule_for
from chanviz.lessons.shared.costs import Costs
from chanviz.maths.arrays import Bools, Ints
from chanviz.maths.classifier.moments import ClassMoments
from chanviz.maths.classifier.projections import (
    Projection,
    fisher_directions,
    forward_order,
    forward_selection,
    principal_components,
)
from chanviz.maths.classifier.validation import CrossValidation

_PROJECTIONS = {"fisher": fisher_directions, "principal": principal_components}


class Study(Cache):
    """`rule` is fitted to all rows. Every error, and the `confusion`, is cross-validated.

    `order` has the columns as forward selection takes them from all rows.
    """

    def __init__(self, table: LabelledRows, learner: Learner, costs: Costs) -> None:
        super().__init__()
        self.rows, self.true, self.drawn, self.learner = (
            table.rows,
            table.true,
            table.drawn,
            learner,
        )
        self.rule = rule = rule_for(table, learner, costs)
        folds, self.held_out = table.derived(_validated, learner)
        self.validation = folds
        self.confusion = self.held_out.confusion(rule)
        self.rates = rates(self.confusion, rule.decision_loss)
        self.training_error = float(self._is_wrong(rule.decide(table.rows), table.true).mean())
        self.by_columns = folds.errors(forward_selection, rule)
        self.by_components = folds.errors(principal_components, rule)
        self.order = forward_order(folds.moments)

    @lazy
    def drawn_mistakes(self) -> Bools:
        decided = self.rule.decisions_from(self.held_out.log_joint(self.rule, self.drawn))
        return self._is_wrong(decided, self.true[self.drawn])

    def _is_wrong(self, decided: Ints, true: Ints) -> Bools:
        return (decided != true) & (decided < self.rule.n_classes)


def _validated(table: LabelledRows, learner: Learner) -> tuple[CrossValidation, HeldOut]:
    folds = CrossValidation(table.rows, table.true, learner.covariance, learner.estimator)
    return folds, HeldOut(slice(None), table.true, folds.log_likelihoods())


class Plane(Cache):
    """A projection of all rows, with the `rule` that sees only it. `places` are the drawn rows'.

    For its `error`, the projection too is fitted without the rows that are judged.
    """

    def __init__(self, study: Study, kind: str) -> None:
        super().__init__()

        def plane_of(moments: ClassMoments) -> Projection:
            return _PROJECTIONS[kind](moments).first(2)

        full, validation = study.rule, study.validation
        self.projection = plane_of(validation.moments)
        places = self.projection(study.rows)
        fitted = study.learner.fit(places, study.true, loss=full.loss, reject_cost=full.reject_cost)
        self.rule = fitted.replace(class_priors=full.class_priors)
        self.places, self.window = places[study.drawn], window_around(places)
        held_out = HeldOut(slice(None), study.true, validation.log_likelihoods(plane_of))
        self.error = held_out.judged(full).error
        sds = np.sqrt(np.diag(validation.moments.total) / len(places))
        self.weights = self.projection.directions * sds[:, None]  # of standardised columns

    def regions(self, window: Window) -> Regions:
        return regions_of(self.rule, window, draft=False)
