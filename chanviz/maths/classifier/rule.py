"""The Bayes classifier: class densities, priors and a loss, and the decisions that follow."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chanviz.cache import lazy
from chanviz.maths.arrays import Floats, Ints, as_finite, at_points, read_only, require_whole
from chanviz.maths.bayes import bayes_rule, least_risky, most_probable, regrets
from chanviz.maths.classifier.fitting import (
    EQUAL_PRIORS,
    Covariance,
    Estimator,
    as_labels,
    assumed_covs,
    class_mixture,
    fitted_covs,
    grouped,
)
from chanviz.maths.classifier.performance import (
    Performance,
    confusion_on_line,
    parts_of,
    performance_of,
    simulated_confusion,
    thresholds_on_line,
)
from chanviz.maths.classifier.plane_masses import masses_in_plane
from chanviz.maths.classifier.two_gaussians import ErrorBounds, confusion_of_two, error_bounds
from chanviz.maths.constructors import on_class_only
from chanviz.maths.densities import Density, Gaussian


@dataclass(frozen=True, eq=False, init=False)
class BayesClassifier:
    """Takes the decision of least conditional risk.

    `class_priors` default to equal and `labels` to 0, 1, ... `loss[true, decided]` defaults to 1
    for any mistake, which minimises the error rate. With `reject_cost`, not deciding is a further
    decision at that price. `ridges` maps the label of each class that `fit` had to regularise to
    the variances [d] added to its diagonal. `feature_names` are the columns of the DataFrame
    that it was fitted to, if any; other DataFrames must have the same.
    """

    class_conditionals: tuple[Density, ...]
    class_priors: Floats
    loss: Floats
    reject_cost: float | None
    labels: NDArray[Any]
    ridges: Mapping[Any, Floats]
    feature_names: tuple[Any, ...]

    def __init__(
        self,
        class_conditionals: Sequence[Density],
        class_priors: ArrayLike | None = None,
        loss: ArrayLike | None = None,
        reject_cost: float | None = None,
        *,
        labels: ArrayLike | None = None,
        ridges: Mapping[Any, Floats] | None = None,
        feature_names: Sequence[Any] = (),
    ) -> None:
        densities = tuple(class_conditionals)
        size = len(densities)
        if size < 2 or not all(isinstance(density, Density) for density in densities):
            raise ValueError("class_conditionals must be two or more Gaussian, Laplace or Mixture")
        if len({density.n_features for density in densities}) > 1:
            raise ValueError("class_conditionals must all have the same number of features")
        priors = (
            np.full(size, 1 / size)
            if class_priors is None
            else as_finite("class_priors", class_priors)
        )
        if priors.shape != (size,) or (priors < 0).any() or abs(priors.sum() - 1) > 1e-6:
            raise ValueError(f"class_priors must be {size} numbers from 0 to 1 that sum to 1")
        costs = 1 - np.eye(size) if loss is None else as_finite("loss", loss)
        if costs.shape != (size, size):
            raise ValueError(f"loss must be {size} x {size}, [true, decided]; got {costs.shape}")
        if reject_cost is not None:
            price = as_finite("reject_cost", reject_cost)
            if price.ndim or price < 0:
                raise ValueError(f"reject_cost must be None or a number from 0; got {reject_cost}")
        names = np.arange(size) if labels is None else as_labels(labels)
        if names.shape != (size,):
            raise ValueError(f"labels must name the {size} classes; got shape {names.shape}")
        object.__setattr__(self, "class_conditionals", densities)
        object.__setattr__(self, "class_priors", read_only(priors / priors.sum()))
        object.__setattr__(self, "loss", read_only(costs))
        object.__setattr__(self, "reject_cost", None if reject_cost is None else float(reject_cost))
        object.__setattr__(self, "labels", read_only(names))
        object.__setattr__(self, "ridges", dict(ridges or {}))
        object.__setattr__(self, "feature_names", tuple(feature_names))

    @on_class_only
    @classmethod
    def fit(
        cls,
        x: ArrayLike,
        labels: ArrayLike,
        covariance: Covariance = "full",
        *,
        estimator: Estimator = "unbiased",
        n_components: int = 1,
        loss: ArrayLike | None = None,
        reject_cost: float | None = None,
    ) -> "BayesClassifier":
        """One Gaussian per class from x [n, d], with priors by frequency. Call it on the class.

        `covariance` is "full", "shared" or "diagonal" (naive Bayes). "identity" gives the nearest
        Euclidean mean, and "standardised" the same with each feature in its within-class standard
        deviations; both have equal priors. With more `n_components` each class is a mixture.

        The "unbiased" `estimator` divides a class's sums of squares by n - 1, and pooled ones by
        n - K, as R does. "ml", maximum likelihood, divides both by n, as scikit-learn's QDA does.
        A mixture is always fitted by maximum likelihood.

        Classes come in the sorted order of their labels. A singular covariance gets a thousandth
        of each feature's within-class variance added to its diagonal.
        """
        require_whole("n_components", n_components, 1)
        names, groups = grouped(as_finite("x", x), labels)
        sizes = np.array([group.shape[1] for group in groups])
        covs, ridges = fitted_covs(groups, covariance, estimator)
        densities: list[Density] = [
            Gaussian(group.mean(axis=1), cov) for group, cov in zip(groups, covs, strict=True)
        ]
        if n_components > 1:
            if covariance != "full":
                raise ValueError('covariance must be "full" when n_components is above 1')
            # A class that lies on a line keeps its one regularised Gaussian.
            for index in set(range(len(groups))) - set(ridges):
                densities[index] = class_mixture(groups[index], n_components)
        priors = None if covariance in EQUAL_PRIORS else sizes / sizes.sum()
        by_label = {names.tolist()[index]: ridge for index, ridge in ridges.items()}
        return cls(
            densities,
            priors,
            loss,
            reject_cost,
            labels=names,
            ridges=by_label,
            feature_names=list(getattr(x, "columns", ())),
        )

    def replace(self, **changes: Any) -> "BayesClassifier":
        """A copy with other arguments, such as `class_priors`, `loss` or `reject_cost`."""
        current = {field.name: getattr(self, field.name) for field in fields(self)}
        return BayesClassifier(**current | changes)

    def assuming(self, covariance: Covariance) -> "BayesClassifier":
        """The rule of someone who knows the classes' moments and makes this assumption."""
        classes = self.class_conditionals
        covs = assumed_covs([each.cov for each in classes], self.class_priors, covariance)
        return self.replace(
            class_conditionals=[
                Gaussian(each.mean, cov) for each, cov in zip(classes, covs, strict=True)
            ],
            class_priors=None if covariance in EQUAL_PRIORS else self.class_priors,
        )

    @property
    def n_classes(self) -> int:
        return len(self.class_conditionals)

    @property
    def n_features(self) -> int:
        return self.class_conditionals[0].n_features

    @lazy
    def decision_loss(self) -> Floats:
        """`loss` with a last column for reject, if that is an option."""
        extra = [] if self.reject_cost is None else [np.full(self.n_classes, self.reject_cost)]
        return read_only(np.column_stack([self.loss, *extra]))

    @lazy
    def reject_label(self) -> Any:
        """What `predict` gives for a rejection: -1 among numbers that lack it, else "reject"."""
        is_free = self.labels.dtype.kind in "iuf" and -1 not in self.labels.tolist()
        return -1 if is_free else "reject"

    def log_joint(self, x: ArrayLike) -> Floats:
        """The discriminants ln p(x | class) + ln P(class), [..., K] for x [..., d]."""
        return self._for_each(x, lambda log_joint: log_joint, (self.n_classes,))

    def predict_proba(self, x: ArrayLike) -> Floats:
        """Posteriors [..., K] for x [..., d], in the order of `labels`."""
        return self._for_each(x, lambda log_joint: bayes_rule(log_joint)[0], (self.n_classes,))

    def conditional_risk(self, x: ArrayLike) -> Floats:
        """The expected loss of each decision at x [..., d]; reject comes last."""
        return self.predict_proba(x) @ self.decision_loss

    def decide(self, x: ArrayLike) -> Ints:
        """The index [...] of the decided class at x [..., d], or K for reject."""
        return self._for_each(x, self.decisions_from, shape=(), dtype=np.intp)

    def decisions_from(self, log_joint: Floats) -> Ints:
        if self._counts_mistakes:
            return most_probable(log_joint)
        return least_risky(bayes_rule(log_joint)[0], self.decision_loss)

    def predict(self, x: ArrayLike) -> NDArray[Any]:
        """The decided label [...] at x [..., d], or `reject_label`."""
        if self.reject_cost is None:
            return self.labels[self.decide(x)]
        is_mixed = self.reject_label == "reject" and self.labels.dtype.kind != "U"
        choices = np.array([*self.labels.tolist(), self.reject_label], object if is_mixed else None)
        return choices[self.decide(x)]

    def thresholds(self) -> tuple[Floats, Ints]:
        """On one feature: every level at which the decision changes, and the decisions in order."""
        if self.n_features != 1:
            raise ValueError(
                f"thresholds need classes on one feature; these have {self.n_features}"
            )
        return thresholds_on_line(self._regrets_of, self.class_conditionals)

    def performance(
        self,
        truth: "BayesClassifier | None" = None,
        *,
        draft: bool = False,
        n_draws: int = 200_000,
        rng: np.random.Generator | int | None = 0,
    ) -> Performance:
        """Error rate, risk and confusion of this rule, on its own classes or on those of `truth`.

        They are exact to 1e-6 (1e-3 in a `draft`) on one or two features, and for the rule of two
        Gaussians on any number. Otherwise `n_draws` points per class are simulated.
        """
        truth = truth or self
        if (truth.n_classes, truth.n_features) != (self.n_classes, self.n_features):
            raise ValueError("truth must have as many classes and features as this classifier")
        classes, loss = truth.class_conditionals, self.decision_loss
        measured, weights = parts_of(classes)
        shaping = parts_of(self.class_conditionals)[0]
        if self.n_features == 1:
            confusion = confusion_on_line(*self.thresholds(), classes, loss.shape[1])
        elif classes == self.class_conditionals and (pair := self._gaussian_pair()):
            confusion = confusion_of_two(*pair, self.class_priors, loss)
        elif self.n_features == 2:
            confusion = weights @ masses_in_plane(
                self._regrets_of, _gaussians(measured), _gaussians(shaping), draft
            )
        else:
            require_whole("n_draws", n_draws, 1)
            confusion = simulated_confusion(
                self._regrets_of, classes, n_draws, np.random.default_rng(rng)
            )
            return performance_of(confusion, truth.class_priors, loss, n_draws)
        return performance_of(confusion, truth.class_priors, loss)

    def error_bounds(self) -> ErrorBounds:
        """The Bhattacharyya and Chernoff bounds on the Bayes error of two Gaussian classes."""
        if not (pair := self._gaussian_pair()):
            raise ValueError("class_conditionals must be two Gaussians for these bounds")
        return error_bounds(*pair, self.class_priors)

    def _gaussian_pair(self) -> tuple[Gaussian, Gaussian] | None:
        gaussians = _gaussians(self.class_conditionals)
        return (gaussians[0], gaussians[1]) if len(gaussians) == self.n_classes == 2 else None

    @lazy
    def _counts_mistakes(self) -> bool:
        return np.array_equal(self.decision_loss, 1 - np.eye(self.n_classes))

    @lazy
    def _log_priors(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.class_priors)[:, None]

    def _log_likelihoods_of(self, columns: Floats) -> Floats:
        return np.array([each.logpdf_of_columns(columns) for each in self.class_conditionals])

    def _regrets_of(self, columns: Floats) -> Floats:
        values = self._log_likelihoods_of(columns)
        values -= values.max(axis=0)  # or far out, the priors would be lost in rounding
        values += self._log_priors
        return regrets(bayes_rule(values.T)[0], self.decision_loss)

    def _for_each(
        self,
        x: ArrayLike,
        from_log_joint: Callable[[Floats], Any],
        shape: tuple[int, ...],
        dtype: type = float,
    ) -> NDArray[Any]:
        given = tuple(getattr(x, "columns", ()))
        if self.feature_names and given and given != self.feature_names:
            raise ValueError(f"x must have the columns {self.feature_names} in order; got {given}")

        def of_columns(columns: Floats) -> NDArray[Any]:
            log_joint = self._log_likelihoods_of(columns)
            log_joint += self._log_priors
            return from_log_joint(log_joint.T)

        return at_points(x, self.n_features, of_columns, shape=shape, dtype=dtype)


def _gaussians(densities: Sequence[Density]) -> list[Gaussian]:
    return [density for density in densities if isinstance(density, Gaussian)]
