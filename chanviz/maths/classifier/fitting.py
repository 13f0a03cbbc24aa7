"""Class densities from labelled rows, under each assumption about their covariances."""

from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.classifier.moments import ClassMoments
from chanviz.maths.densities import is_positive_definite
from chanviz.maths.mixture.em import rounding_variances
from chanviz.maths.mixture.model import Mixture, fit_mixture

Covariance = Literal["full", "shared", "diagonal", "identity", "standardised"]
EQUAL_PRIORS = ("identity", "standardised")  # these make the rule that of the nearest mean
Estimator = Literal["unbiased", "ml"]

RIDGE = 1e-3


def assumed_covs(
    covs: Sequence[Floats], weights: Floats | Ints, covariance: Covariance
) -> list[Floats]:
    """What an assumption makes of the classes' covariances; `weights` are for pooling them."""
    if covariance not in get_args(Covariance):
        raise ValueError(f"covariance must be one of {get_args(Covariance)}; got {covariance!r}")
    if covariance == "full":
        return list(covs)
    if covariance == "diagonal":
        return [np.diag(np.diag(cov)) for cov in covs]
    pooled = np.average(covs, axis=0, weights=weights)
    common = {
        "shared": pooled,
        "identity": np.eye(len(pooled)),
        "standardised": np.diag(np.diag(pooled)),
    }
    return [common[covariance]] * len(covs)


def fitted_covs(
    groups: Sequence[Floats], covariance: Covariance, estimator: Estimator
) -> tuple[list[Floats], dict[int, Floats]]:
    """The covariances of groups [d, n], and the ridge that each singular one was given."""
    return regularised_covs(ClassMoments.of(groups), covariance, estimator)


def regularised_covs(
    moments: ClassMoments, covariance: Covariance, estimator: Estimator
) -> tuple[list[Floats], dict[int, Floats]]:
    """As `fitted_covs`, from the groups' moments."""
    covs, ridge = covs_and_ridge(moments, covariance, estimator)
    singular = [index for index, cov in enumerate(covs) if not is_positive_definite(cov)]
    for index in singular:
        covs[index] = covs[index] + np.diag(ridge)
    return covs, dict.fromkeys(singular, ridge)


def covs_and_ridge(
    moments: ClassMoments, covariance: Covariance, estimator: Estimator
) -> tuple[list[Floats], Floats]:
    """The classes' covariances as estimated, and the variances [d] to add to a singular one."""
    if estimator not in get_args(Estimator):
        raise ValueError(f"estimator must be one of {get_args(Estimator)}; got {estimator!r}")
    ddof = 1 if estimator == "unbiased" else 0
    divisors = moments.sizes - ddof
    covs = assumed_covs(list(moments.scatters / divisors[:, None, None]), divisors, covariance)
    # The scale of a feature: its variance within classes; if 0, over all rows; failing that, 1.
    within = np.diag(moments.within) / divisors.sum()
    overall = np.diag(moments.total) / (moments.sizes.sum() - ddof)
    return covs, RIDGE * np.where(within > 0, within, np.where(overall > 0, overall, 1.0))


def class_mixture(columns: Floats, n_components: int) -> Mixture:
    """Variances stay above the class's own divided by n, or a needle could fit just two rows."""
    floor = np.maximum(rounding_variances(columns), columns.var(axis=1) / columns.shape[1])
    return fit_mixture(columns.T, n_components, min_variance=floor)


def as_labels(labels: ArrayLike) -> NDArray[Any]:
    array = np.asarray(labels)
    if array.dtype.kind == "U" and isinstance(labels, list | tuple):
        kept = np.asarray(labels, dtype=object)
        if set(map(type, kept.flat)) - {str, np.str_}:  # NumPy has turned numbers or NaN into text
            return kept
    return array


def grouped(points: Floats, labels: ArrayLike) -> tuple[NDArray[Any], list[Floats]]:
    """The sorted distinct labels, and each one's rows as columns [d, n]."""
    given = as_labels(labels)
    if points.ndim != 2 or points.shape[1] == 0:
        raise ValueError(f"x must have shape [n_rows, n_features]; got {points.shape}")
    if given.shape != (len(points),):
        raise ValueError(f"labels must hold one label for each of the {len(points)} rows of x")
    names = _distinct(given)
    if len(names) < 2:
        raise ValueError(f"labels must name two or more classes; got {len(names)}")
    groups = [points.T.compress(given == name, axis=1) for name in names]
    for name, group in zip(names.tolist(), groups, strict=True):
        if group.shape[1] < 2:
            raise ValueError(f"labels must give each class two or more rows; {name!r} has one")
    return names, groups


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


def stratified_folds(true: Ints, n_folds: int) -> Ints:
    """A fold for each row, dealt out class by class after a fixed shuffle."""
    shuffled = np.random.default_rng(0).permutation(len(true))
    folds = np.empty(len(true), dtype=np.intp)
    folds[shuffled[np.argsort(true[shuffled], kind="stable")]] = np.arange(len(true)) % n_folds
    return folds
