"""Fewer features from many: principal components, Fisher's directions and forward selection.

Each needs only the classes' moments, and gives its features in order, the most useful first.
None depends on the units of the columns.
"""

from typing import NamedTuple

import numpy as np

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.classifier.fitting import regularised_covs
from chanviz.maths.classifier.moments import ClassMoments

_NOTHING = 1e-10  # a share of a variance that is only rounding error


class Projection(NamedTuple):
    """The features (x - centre) @ directions, for `centre` [d] and `directions` [d, m].

    `shares` [m] are the parts of the variance, or of the classes' separation, that each shows.
    """

    centre: Floats
    directions: Floats
    shares: Floats

    def __call__(self, x: Floats) -> Floats:
        return (x - self.centre) @ self.directions

    def first(self, n_features: int) -> "Projection":
        return Projection(self.centre, self.directions[:, :n_features], self.shares[:n_features])

    def of_moments(self, moments: ClassMoments) -> ClassMoments:
        scatters = self.directions.T @ moments.scatters @ self.directions
        return ClassMoments(moments.sizes, self(moments.means), scatters)


def principal_components(moments: ClassMoments) -> Projection:
    """The directions of most variance, after each column is standardised. Classes play no part.

    Directions without any variance are left out, but for the first two.
    """
    cov = moments.total / moments.sizes.sum()
    scales = _scales(cov)
    variances, vectors = _largest_first(cov / np.outer(scales, scales))
    shares = _shares(variances)
    every = Projection(moments.mean, _upright(vectors) / scales[:, None], shares)
    return every.first(max(2, int((shares > _NOTHING).sum())))


def fisher_directions(moments: ClassMoments) -> Projection:
    """The directions in which the class means lie furthest apart, in within-class deviations.

    They solve B w = λ W w for the scatters B between and W within the classes (Fisher, 1936).
    K classes have K - 1 of them. So that two classes give a plane too, they get a second one
    with a share of 0: that of the most variance which the first does not explain.
    """
    within = regularised_covs(moments, "shared", "unbiased")[0][0]
    scales = _scales(within)
    units = np.outer(scales, scales)
    within = within / units
    whitener = np.linalg.inv(np.linalg.cholesky(within))
    separations, vectors = _largest_first(whitener @ (moments.between / units) @ whitener.T)
    n_directions = len(moments.sizes) - 1
    directions, shares = whitener.T @ vectors[:, :n_directions], _shares(separations[:n_directions])
    if n_directions == 1 and len(within) > 1:
        first = directions[:, 0]
        explained = within @ first
        second = _largest_first(within - np.outer(explained, explained))[1][:, 0]
        second = second - first * (explained @ second)
        directions = np.column_stack([first, second / np.sqrt(second @ within @ second)])
        shares = np.append(shares, 0)
    return Projection(moments.mean, _upright(directions) / scales[:, None], shares)


def forward_order(moments: ClassMoments) -> Ints:
    """The columns, each the one that adds most to the separation by those before it.

    The measure is Wilks' lambda, det W / det T, of stepwise discriminant analysis. A column
    multiplies it by its variance within classes over its total one, both given the earlier ones.
    """
    scales = _scales(moments.total)
    within, total = np.array([moments.within, moments.total]) / np.outer(scales, scales)
    order, waiting = [], list(range(len(scales)))
    while waiting:
        rest, whole = np.diag(within)[waiting], np.diag(total)[waiting]
        factors = np.where(whole > _NOTHING, rest.clip(_NOTHING) / whole.clip(_NOTHING), np.inf)
        order.append(waiting.pop(int(factors.argmin())))
        within, total = _given(within, order[-1]), _given(total, order[-1])
    return np.array(order)


def forward_selection(moments: ClassMoments) -> Projection:
    """The columns themselves, in `forward_order`. They have no shares."""
    size = moments.means.shape[1]
    return Projection(np.zeros(size), np.eye(size)[:, forward_order(moments)], np.zeros(size))


def redundant_columns(rows: Floats) -> Ints:
    """The columns of rows [n, d] that are constant, or a linear function of earlier ones.

    With no more rows than columns some always are such a function, so then only constants count.
    """
    scatter = ClassMoments.of([rows.T]).within
    scales = _scales(scatter)
    rest, found = scatter / np.outer(scales, scales), []
    for index in range(len(rest)):
        if rest[index, index] <= _NOTHING:
            found.append(index)
        elif len(rows) > len(rest):
            rest = _given(rest, index)
    return np.array(found, dtype=np.intp)


def _given(scatter: Floats, index: int) -> Floats:
    """What remains of a standardised scatter after regression on one column."""
    own = scatter[index]
    return scatter - np.outer(own, own) / own[index] if own[index] > _NOTHING else scatter


def _scales(cov: Floats) -> Floats:
    return np.sqrt(np.where(np.diag(cov) > 0, np.diag(cov), 1))


def _shares(values: Floats) -> Floats:
    return values / max(values.sum(), np.finfo(float).tiny)


def _largest_first(matrix: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1].clip(0), vectors[:, ::-1]


def _upright(vectors: Floats) -> Floats:
    """Each column with its largest entry positive, so that no machine mirrors the picture."""
    largest = np.abs(vectors).round(9).argmax(axis=0)
    return vectors * np.sign(vectors[largest, np.arange(vectors.shape[1])])
