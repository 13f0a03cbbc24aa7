"""A classifier's decision regions in the plane, and the curves between them."""

from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from chanviz.cache import cached
from chanviz.figures.marks import Window, points
from chanviz.figures.plane import field_of
from chanviz.figures.raster import contours
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.bayes import least_risky, regrets
from chanviz.maths.classifier.boundary import Conic, decisive_parts
from chanviz.maths.classifier.performance import parts_of
from chanviz.maths.classifier.rule import BayesClassifier
from chanviz.maths.densities import Gaussian
from chanviz.maths.mixture.model import Mixture

_NODES_AT_ONCE = 120_000
_MOST_VARIANCE_RATIO = 1e31  # beyond it, rounding loses the smaller variance


class Regions(NamedTuple):
    """The largest posterior and the decision at each pixel, and the borders."""

    certainty: Floats
    decided: Ints
    borders: list[Floats]


def regions_of(classifier: BayesClassifier, window: Window, draft: bool) -> Regions:
    def shade(places: Floats) -> tuple[Floats, Ints]:
        posteriors = classifier.predict_proba(places)
        return posteriors.max(axis=-1), least_risky(posteriors, classifier.decision_loss)

    pixels = points(*window.pixel_centres(130 if draft else 560))
    return Regions(*field_of(shade, pixels), border_curves(classifier, window, draft))


def gaussians_of(classifier: BayesClassifier) -> list[list[Gaussian]]:
    """Each class's components."""
    classes = classifier.class_conditionals
    parts = [each.components if isinstance(each, Mixture) else [each] for each in classes]
    return [[part for part in own if isinstance(part, Gaussian)] for own in parts]


def as_priors_alone(classifier: BayesClassifier) -> BayesClassifier | None:
    """The same rule with its loss folded into the priors, if it can be.

    It can when there is no reject and all mistakes on one class cost the same.
    """
    extra = classifier.loss - np.diag(classifier.loss)[:, None]
    costs = extra.max(axis=1)
    weights = classifier.class_priors * costs
    is_plain = np.array_equal(extra, costs[:, None] * (1 - np.eye(len(costs))))
    if classifier.reject_cost is not None or not is_plain or not weights.any():
        return None
    return classifier.replace(class_priors=weights / weights.sum(), loss=None)


def conic_between(classifier: BayesClassifier, first: int, second: int) -> Conic | None:
    """Where two classes' posteriors tie, if both are possible, Gaussian and not too unlike."""
    one, other = classifier.class_conditionals[first], classifier.class_conditionals[second]
    priors = classifier.class_priors[[first, second]]
    if not (isinstance(one, Gaussian) and isinstance(other, Gaussian) and priors.all()):
        return None
    conic = Conic.between(one, other, float(np.log(priors[0]) - np.log(priors[1])))
    variances = conic.ratio.variances
    return conic if variances.max() < _MOST_VARIANCE_RATIO * variances.min() else None


def border_curves(classifier: BayesClassifier, window: Window, draft: bool) -> list[Floats]:
    plain, curves = as_priors_alone(classifier), []
    possible = np.flatnonzero(plain.class_priors).tolist() if plain else range(classifier.n_classes)
    for first, second in combinations(possible, 2):
        if not (plain and (conic := conic_between(plain, first, second))):
            return _traced_curves(classifier, window, 56 if draft else 260)
        for tie in contours(*conic.grid(window.corners, 48 if draft else 160), [0])[0]:
            exact = conic.exact_points(tie)
            curves.append(decisive_parts(plain.log_joint, first, second, curve=exact))
    return curves


def _traced_curves(classifier: BayesClassifier, window: Window, n_nodes: int) -> list[Floats]:
    """For any loss and density: contours of the log ratio of two decisions' opposing risks."""
    parts = parts_of(classifier.class_conditionals)[0]
    nodes = []
    for axis, (low, high) in enumerate((window[:2], window[2:])):
        spreads = [(part.mean[axis], np.sqrt(part.cov[axis, axis])) for part in parts]
        narrow = [
            mean + sd * np.linspace(-6, 6, n_nodes // 4)
            for mean, sd in spreads
            if sd < (high - low) / 50
        ]
        candidates = np.concatenate([np.linspace(low, high, n_nodes), *narrow])
        nodes.append(np.unique(candidates.clip(low, high)))
    x, y = nodes
    # Strips of the grid bound the memory. Each shares its last row with the next.
    n_rows = _NODES_AT_ONCE // len(x)
    strips = [(start, start + n_rows + 1) for start in range(0, len(y) - 1, n_rows)]

    @cached(1)
    def posteriors_on(start: int, stop: int) -> Floats:
        return classifier.predict_proba(points(x, y[start:stop, None]))

    def scores_at(curve: Floats) -> Floats:
        return -np.log(regrets(classifier.predict_proba(curve), loss).T + 1e-300)

    loss = classifier.decision_loss
    is_present = np.zeros(loss.shape[1], dtype=bool)
    for strip in strips:
        is_present[least_risky(posteriors_on(*strip), loss)] = True

    curves: list[Floats] = []
    for strip in strips:
        for first, second in combinations(np.flatnonzero(is_present).tolist(), 2):
            extra = loss[:, first] - loss[:, second]
            against, favouring = (
                np.log(posteriors_on(*strip) @ np.maximum(side, 0) + 1e-300)
                for side in (extra, -extra)
            )
            ties = contours(x, y[slice(*strip)], against - favouring, [0])[0]
            curves += map(partial(decisive_parts, scores_at, first, second), ties)
    return curves
