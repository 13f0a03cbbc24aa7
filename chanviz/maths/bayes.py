"""Bayes' rule on arrays of logs, and the classifier that applies it to Gaussian classes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chanviz.maths.arrays import Floats, Ints, as_finite, blocks, read_only, require_last_axis
from chanviz.maths.densities import Gaussian, is_positive_definite

RIDGE = 1e-3


def bayes_rule(log_joint: Floats) -> tuple[Floats, Floats]:
    """Posteriors [..., K] and log evidence [...] from ln(prior x likelihood) [..., K].

    Any memory layout works; it is fastest when each class's values are contiguous.
    """
    largest = log_joint.max(axis=-1, keepdims=True)
    posteriors = np.exp(log_joint - largest)
    evidence = posteriors.sum(axis=-1, keepdims=True)
    posteriors /= evidence
    return posteriors, (largest + np.log(evidence))[..., 0]


def most_probable(scores: Floats) -> Ints:
    """`argmax` over the last axis, the first on a tie; several times faster for few classes."""
    best = scores.max(axis=-1)
    decided = np.zeros(best.shape, dtype=np.min_scalar_type(scores.shape[-1]))
    undecided = np.ones(best.shape, dtype=bool)
    for index in range(scores.shape[-1] - 1):
        undecided &= scores[..., index] < best
        decided += undecided
    return decided


def confusion_counts(true: Ints, decided: Ints, n_classes: int) -> Ints:
    """counts[true, decided] of two equally shaped arrays of class indices."""
    pairs = true.ravel().astype(np.intp) * n_classes + decided.ravel()
    return np.bincount(pairs, minlength=n_classes**2).reshape(n_classes, n_classes)


@dataclass(frozen=True, eq=False, init=False)
class BayesClassifier:
    """Decides for the class with the largest posterior, which minimises the error rate.

    `class_priors` default to equal, and `labels` to 0, 1, ... `ridges` maps the label of each
    class that `fit` had to regularise to the variances [d] added to its diagonal.
    """

    class_conditionals: tuple[Gaussian, ...]
    class_priors: Floats
    labels: NDArray[Any]
    ridges: Mapping[Any, Floats]

    def __init__(
        self,
        class_conditionals: Sequence[Gaussian],
        class_priors: ArrayLike | None = None,
        *,
        labels: ArrayLike | None = None,
        ridges: Mapping[Any, Floats] | None = None,
    ) -> None:
        densities = tuple(class_conditionals)
        size = len(densities)
        if size < 2 or not all(isinstance(density, Gaussian) for density in densities):
            raise ValueError("class_conditionals must be two or more Gaussians")
        if len({density.n_features for density in densities}) > 1:
            raise ValueError("class_conditionals must all have the same number of features")
        priors = as_finite(
            "class_priors", [1 / size] * size if class_priors is None else class_priors
        )
        if priors.shape != (size,) or (priors < 0).any() or abs(priors.sum() - 1) > 1e-6:
            raise ValueError(f"class_priors must be {size} numbers from 0 to 1 that sum to 1")
        names = np.arange(size) if labels is None else _as_labels(labels)
        if names.shape != (size,):
            raise ValueError(f"labels must name the {size} classes; got shape {names.shape}")
        object.__setattr__(self, "class_conditionals", densities)
        object.__setattr__(self, "class_priors", read_only(priors / priors.sum()))
        object.__setattr__(self, "labels", read_only(names))
        object.__setattr__(self, "ridges", dict(ridges or {}))

    @classmethod
    def fit(cls, x: ArrayLike, labels: ArrayLike) -> "BayesClassifier":
        """One Gaussian per class from x [n, d], with unbiased covariances and priors by frequency.

        Classes come in the sorted order of their labels. A class whose rows are collinear or
        constant gets RIDGE times each feature's within-class variance added to its diagonal.
        """
        points, given = as_finite("x", x), _as_labels(labels)
        if points.ndim != 2 or points.shape[1] == 0:
            raise ValueError(f"x must have shape [n_rows, n_features]; got {points.shape}")
        if given.shape != (len(points),):
            raise ValueError(f"labels must hold one label for each of the {len(points)} rows of x")
        names = _distinct(given)
        groups = [points.T.compress(given == name, axis=1) for name in names]
        sizes = np.array([group.shape[1] for group in groups])
        if len(names) < 2:
            raise ValueError(f"labels must name two or more classes; got {len(names)}")
        if sizes.min() < 2:
            lonely = names.tolist()[sizes.argmin()]
            raise ValueError(f"labels must give each class two or more rows; {lonely!r} has one")

        covs = [_covariance(group) for group in groups]
        singular = [index for index, cov in enumerate(covs) if not is_positive_definite(cov)]
        ridge = RIDGE * _feature_variances(points, covs, sizes) if singular else np.zeros(0)
        for index in singular:
            covs[index] = covs[index] + np.diag(ridge)
        return cls(
            [Gaussian(group.mean(axis=1), cov) for group, cov in zip(groups, covs, strict=True)],
            sizes / sizes.sum(),
            labels=names,
            ridges=dict.fromkeys(names[singular].tolist(), ridge),
        )

    @property
    def n_classes(self) -> int:
        return len(self.class_conditionals)

    def with_priors(self, class_priors: ArrayLike) -> "BayesClassifier":
        return BayesClassifier(
            self.class_conditionals, class_priors, labels=self.labels, ridges=self.ridges
        )

    def log_joint(self, x: ArrayLike) -> Floats:
        """The discriminants ln p(x | class) + ln P(class), [..., K] for x [..., d]."""
        rows, batch = self._as_rows(x)
        values = np.empty((self.n_classes, len(rows))).T
        for block, log_joint in self._log_joint_blocks(rows):
            values[block] = log_joint
        return values.reshape(*batch, self.n_classes)

    def predict_proba(self, x: ArrayLike) -> Floats:
        """Posteriors [..., K] for x [..., d], in the order of `labels`."""
        rows, batch = self._as_rows(x)
        posteriors = np.empty((self.n_classes, len(rows))).T
        for block, log_joint in self._log_joint_blocks(rows):
            posteriors[block] = bayes_rule(log_joint)[0]
        return posteriors.reshape(*batch, self.n_classes)

    def predict(self, x: ArrayLike) -> NDArray[Any]:
        """The label [...] of the most probable class at x [..., d]."""
        rows, batch = self._as_rows(x)
        decided = np.empty(len(rows), dtype=np.intp)
        for block, log_joint in self._log_joint_blocks(rows):
            decided[block] = most_probable(log_joint)
        return self.labels[decided.reshape(batch)]

    def _as_rows(self, x: ArrayLike) -> tuple[Floats, tuple[int, ...]]:
        points, n_features = as_finite("x", x), self.class_conditionals[0].n_features
        require_last_axis("x", points, n_features, "feature")
        return points.reshape(-1, n_features), points.shape[:-1]

    def _log_joint_blocks(self, rows: Floats) -> Iterator[tuple[slice, Floats]]:
        with np.errstate(divide="ignore"):
            log_priors = np.log(self.class_priors)
        for block in blocks(len(rows)):
            columns = np.ascontiguousarray(rows[block].T)
            values = np.array([each.logpdf_of_columns(columns) for each in self.class_conditionals])
            values += log_priors[:, None]
            yield block, values.T


def _as_labels(labels: ArrayLike) -> NDArray[Any]:
    array = np.asarray(labels)
    if array.dtype.kind == "U" and isinstance(labels, list | tuple):
        kept = np.asarray(labels, dtype=object)
        if set(map(type, kept.flat)) - {str, np.str_}:  # NumPy has turned numbers or NaN into text
            return kept
    return array


def _distinct(labels: NDArray[Any]) -> NDArray[Any]:
    problem = ValueError("labels must be all numbers or all text, with none missing")
    try:
        names = (
            np.array(sorted(set(labels)), object) if labels.dtype == object else np.unique(labels)
        )
        if any(name is None or name != name for name in names):
            raise problem
    except TypeError:
        raise problem from None
    return names


def _covariance(columns: Floats) -> Floats:
    # Measured from the first row, a constant feature has a variance of exactly 0.
    return np.atleast_2d(np.cov(columns - columns[:, :1]))


def _feature_variances(points: Floats, covs: list[Floats], sizes: Ints) -> Floats:
    """Each feature's variance within classes; where that is 0, over all rows; failing that, 1."""
    within = np.average([np.diag(cov) for cov in covs], axis=0, weights=sizes - 1)
    overall = np.diag(_covariance(points.T))
    return np.where(within > 0, within, np.where(overall > 0, overall, 1.0))
