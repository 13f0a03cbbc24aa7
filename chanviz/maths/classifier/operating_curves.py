"""What a whole family of rules on one feature achieves: the ROC and error-reject curves.

The line is cut into thin cells whose masses are exact. A curve takes the cells in some order.
"""

import numpy as np

from chanviz.cache import lazy
from chanviz.maths.arrays import Floats
from chanviz.maths.bayes import least_risky
from chanviz.maths.classifier.performance import masses_between
from chanviz.maths.classifier.rule import BayesClassifier


class OperatingCurves:
    def __init__(self, classifier: BayesClassifier, n_cells: int) -> None:
        self._classifier, classes = classifier, classifier.class_conditionals
        steps = np.sinh(np.linspace(-2.9, 2.9, n_cells))  # out to 9 standard deviations
        self._cuts = np.unique([each.mean[0] + np.sqrt(each.cov[0, 0]) * steps for each in classes])
        self._joint = classifier.class_priors * masses_between(self._cuts, classes).T

    @lazy
    def _posteriors(self) -> Floats:
        ends = np.concatenate([self._cuts[:1], self._cuts, self._cuts[-1:]])
        return self._classifier.predict_proba((ends[:-1, None] + ends[1:, None]) / 2)

    def roc(self, positive: int, direction: int = 0) -> Floats:
        """[n, 2] of (false, true) positive rates, for one class against the others together.

        The rules threshold the posterior, which is best. With `direction` 1 or -1 they threshold
        the feature itself, calling its high or its low values positive.
        """
        others = np.delete(self._posteriors, positive, axis=1).sum(axis=1)
        order = np.argsort(np.arctan2(others, self._posteriors[:, positive]), kind="stable")
        order = np.arange(len(order))[::-direction] if direction else order
        joint = self._joint[order]
        masses = np.column_stack(
            [np.delete(joint, positive, axis=1).sum(axis=1), joint[:, positive]]
        )
        return np.pad(masses.cumsum(axis=0), ((1, 0), (0, 0))) / np.maximum(
            masses.sum(axis=0), 1e-300
        )

    def error_reject(self) -> Floats:
        """[n, 2] of (reject rate, error rate) as Chow's rule rejects ever less risky cells."""
        loss, cells = self._classifier.loss, np.arange(len(self._joint))
        decided = least_risky(self._posteriors, loss)
        order = np.argsort(-(self._posteriors @ loss)[cells, decided], kind="stable")
        mass = self._joint.sum(axis=1)
        wrong = (mass - self._joint[cells, decided])[order]
        return np.column_stack(
            [np.append(0, mass[order].cumsum()), np.append(wrong[::-1].cumsum()[::-1], 0)]
        )


def area_under(curve: Floats) -> float:
    return float(np.diff(curve[:, 0]) @ (curve[1:, 1] + curve[:-1, 1]) / 2)
