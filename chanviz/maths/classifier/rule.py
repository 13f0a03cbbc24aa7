"""The Bayes classifier: class densities, priors and a loss, and the decisions that follow."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from chanviz.cache import lazy
from chanviz.maths.arrays import (
    Floats,
    Ints,
    Rng,
    as_finite,
    as_generator,
    at_points,
    read_only,
    require_whole,
)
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
from chanviz.maths.mixture.model import one_line
from chanviz.maths.plots import PlotlyFigure, plotted
from chanviz.maths.reprs import brief, counted, table


@dataclass(frozen=True, eq=False, init=False)
class BayesClassifier:
    """Takes the decision of least conditional risk.

    Parameters
    ----------
    class_conditionals : sequence of Gaussian, Laplace or Mixture
        The density of each of the K classes.
    class_priors : array [K], optional
        By default they are equal.
    loss : array [K, K], optional
        `loss[true, decided]`. By default any mistake costs 1, which minimises the error rate.
    reject_cost : float, optional
        Not deciding is then a further decision, at this price.
    labels : array [K], optional
        The classes' names. By default 0, 1, and so on.
    ridges : mapping, optional
        For each class that `fit` had to regularise, the variances [d] added to its diagonal.
    feature_names : sequence, optional
        The columns that a DataFrame must have. `fit` takes them from its own.

    Examples
    --------
    >>> import chanviz as cv
    >>> classes = [cv.Gaussian(40, 9), cv.Gaussian(50, 16)]
    >>> cv.BayesClassifier(classes, [0.7, 0.3], labels=["salmon", "bass"], reject_cost=0.2)
    BayesClassifier on 1 feature, reject_cost=0.2
      class   prior  density
      salmon  0.7    Gaussian(mean=40, cov=9)
      bass    0.3    Gaussian(mean=50, cov=16)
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

    def __repr__(self) -> str:
        title = f"BayesClassifier on {counted(self.n_features, 'feature')}"
        if not np.array_equal(self.loss, 1 - np.eye(self.n_classes)):
            title += f", loss={brief(self.loss) if self.n_classes < 4 else '...'}"
        if self.reject_cost is not None:
            title += f", reject_cost={brief(self.reject_cost)}"
        classes = zip(self.labels, self.class_priors, self.class_conditionals, strict=True)
        rows = [(f"{label!s:.24}", brief(prior), one_line(own)) for label, prior, own in classes]
        return table(title, ("class", "prior", "density"), rows)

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
    ) -> BayesClassifier:
        """A new classifier from labelled rows, with priors by frequency. Call it on the class.

        Classes come in the sorted order of their labels. A singular covariance gets a thousandth
        of each feature's within-class variance added to its diagonal; see `ridges`.

        Parameters
        ----------
        x : array [n, d] or [n], or DataFrame
        labels : array [n]
        covariance : "full", "shared", "diagonal", "standardised" or "identity"
            Each class's own, the pooled one, or each class's own variances (naive Bayes).
            "identity" gives the nearest Euclidean mean, and "standardised" the same with each
            feature in its within-class standard deviations; both have equal priors.
        estimator : "unbiased" or "ml"
            "unbiased" divides a class's sums of squares by n - 1, and pooled ones by n - K, as R
            does. "ml", maximum likelihood, divides both by n, as scikit-learn 1.9's QDA does.
        n_components : int
            Above 1 each class is a mixture, which is always fitted by maximum likelihood.
        loss, reject_cost : optional
            As for the class.

        Returns
        -------
        BayesClassifier

        Examples
        --------
        >>> rule = cv.BayesClassifier.fit([38, 40, 42, 47, 53], ["salmon"] * 3 + ["bass"] * 2)
        >>> rule.predict([41, 49]).tolist()
        ['salmon', 'bass']
        """
        require_whole("n_components", n_components, 1)
        rows = as_finite("x", x)
        names, groups = grouped(rows[:, None] if rows.ndim == 1 else rows, labels)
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

    def replace(self, **changes: Any) -> BayesClassifier:
        """A copy with other arguments.

        Parameters
        ----------
        **changes
            Any of the class's arguments, such as `class_priors`, `loss` or `reject_cost`.

        Returns
        -------
        BayesClassifier

        Examples
        --------
        >>> rule = cv.BayesClassifier([cv.Gaussian(0, 1), cv.Gaussian(2, 1)])
        >>> rule.replace(reject_cost=0.2).predict([-1, 1, 3]).tolist()
        [0, -1, 1]
        """
        current = {field.name: getattr(self, field.name) for field in fields(self)}
        return BayesClassifier(**current | changes)

    def assuming(self, covariance: Covariance) -> BayesClassifier:
        """The rule of someone who knows the classes' moments and makes this assumption.

        Parameters
        ----------
        covariance : str
            As in `fit`.

        Returns
        -------
        BayesClassifier

        Examples
        --------
        >>> rule = cv.BayesClassifier([cv.Gaussian(0, 1), cv.Gaussian(2, 3)])
        >>> rule.assuming("shared").class_conditionals
        (Gaussian(mean=0, cov=2), Gaussian(mean=2, cov=2))
        """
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
        """The discriminants ln p(x | class) + ln P(class).

        Parameters
        ----------
        x : array [..., d]

        Returns
        -------
        array [..., K]

        Examples
        --------
        >>> rule = cv.BayesClassifier([cv.Gaussian(0, 1), cv.Gaussian(2, 1)])
        >>> rule.log_joint(0).round(3)
        array([-1.612, -3.612])
        """
        return self._for_each(x, lambda log_joint: log_joint, (self.n_classes,))

    def predict_proba(self, x: ArrayLike) -> Floats:
        """The classes' posteriors, in the order of `labels`.

        Parameters
        ----------
        x : array [..., d]
            On one feature, also a number or plain values [n].

        Returns
        -------
        array [..., K]

        Examples
        --------
        >>> rule = cv.BayesClassifier([cv.Gaussian(0, 1), cv.Gaussian(2, 1)])
        >>> rule.predict_proba([1, 2]).round(3).tolist()
        [[0.5, 0.5], [0.119, 0.881]]
        """
        return self._for_each(x, lambda log_joint: bayes_rule(log_joint)[0], (self.n_classes,))

    def conditional_risk(self, x: ArrayLike) -> Floats:
        """The expected loss of each decision.

        Parameters
        ----------
        x : array [..., d]
            On one feature, also a number or plain values [n].

        Returns
        -------
        array [..., K]
            With a `reject_cost`, rejecting is a further, last column.

        Examples
        --------
        >>> rule = cv.BayesClassifier([cv.Gaussian(0, 1), cv.Gaussian(2, 1)])
        >>> rule.replace(loss=[[0, 1], [5, 0]]).conditional_risk(1).round(3)
        array([2.5, 0.5])
        """
        return self.predict_proba(x) @ self.decision_loss

    def decide(self, x: ArrayLike) -> Ints:
        """The index of the decided class at each point, or K for reject.

        Parameters
        ----------
        x : array [..., d]

        Returns
        -------
        array [...]

        Examples
        --------
        >>> rule = cv.BayesClassifier([cv.Gaussian(0, 1), cv.Gaussian(2, 1)])
        >>> rule.replace(reject_cost=0.2).decide([-1, 1, 3]).tolist()
        [0, 2, 1]
        """
        return self._for_each(x, self.decisions_from, shape=(), dtype=np.intp)

    def decisions_from(self, log_joint: Floats) -> Ints:
        if self._counts_mistakes:
            return most_probable(log_joint)
        return least_risky(bayes_rule(log_joint)[0], self.decision_loss)

    def predict(self, x: ArrayLike) -> NDArray[Any]:
        """The decided label at each point, or `reject_label`.

        Parameters
        ----------
        x : array [..., d]
            On one feature, also a number or plain values [n].

        Returns
        -------
        array [...]

        Examples
        --------
        >>> rule = cv.BayesClassifier([cv.Gaussian(0, 1), cv.Gaussian(2, 1)])
        >>> rule.predict([0.9, 1.1]).tolist()
        [0, 1]
        """
        choices = self._choices
        return self._for_each(
            x, lambda log_joint: choices.take(self.decisions_from(log_joint)), (), choices.dtype
        )[()]

    def thresholds(self) -> tuple[Floats, Ints]:
        """On one feature, where the decision changes.

        Returns
        -------
        levels : array [m]
        decisions : array [m + 1]
            The index of the class that is decided around them, or K for reject.

        Examples
        --------
        >>> rule = cv.BayesClassifier([cv.Gaussian(0, 1), cv.Gaussian(2, 1)])
        >>> levels, decisions = rule.thresholds()
        >>> levels.round(6).tolist(), decisions.tolist()
        ([1.0], [0, 1])
        """
        if self.n_features != 1:
            raise ValueError(
                f"thresholds need classes on one feature; these have {self.n_features}"
            )
        return thresholds_on_line(self._regrets_of, self.class_conditionals)

    def performance(
        self,
        truth: BayesClassifier | None = None,
        *,
        draft: bool = False,
        n_draws: int = 200_000,
        rng: Rng = 0,
    ) -> Performance:
        """The true error rate, risk and confusion of this rule.

        They are exact to 1e-6 on one or two features, and for the rule of two Gaussians on any
        number. Otherwise they are simulated.

        Parameters
        ----------
        truth : BayesClassifier, optional
            The rule is then judged on that classifier's classes and priors, not on its own.
        draft : bool
            Faster on two features, and exact to 1e-3.
        n_draws : int
            The points per class in a simulation.
        rng : int, Generator or RandomState

        Returns
        -------
        Performance
            It has `error_rate`, `risk`, `reject_rate` and `error_given_accepted`. A rejection is
            not an error. `confusion[true, decided]` has rows that sum to 1, and a last column for
            reject, if any. `standard_error` and `risk_standard_error` are 0 unless simulated.

        Examples
        --------
        >>> rule = cv.BayesClassifier([cv.Gaussian(0, 1), cv.Gaussian(2, 1)])
        >>> rule.performance()
        Performance(error_rate=0.1587, risk=0.1587, reject_rate=0)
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
            confusion = simulated_confusion(self._regrets_of, classes, n_draws, as_generator(rng))
            return performance_of(confusion, truth.class_priors, loss, n_draws)
        return performance_of(confusion, truth.class_priors, loss)

    def error_bounds(self) -> ErrorBounds:
        """The Bhattacharyya and Chernoff bounds on the Bayes error of two Gaussian classes.

        Returns
        -------
        ErrorBounds
            It has `bhattacharyya` and `chernoff`.

        Examples
        --------
        >>> rule = cv.BayesClassifier([cv.Gaussian(0, 1), cv.Gaussian(2, 1)])
        >>> round(float(rule.error_bounds().bhattacharyya), 4)
        0.3033
        """
        if not (pair := self._gaussian_pair()):
            raise ValueError("class_conditionals must be two Gaussians for these bounds")
        return error_bounds(*pair, self.class_priors)

    def plot(self, *, dark: bool = False) -> PlotlyFigure:
        """The classes and where each is decided, on one feature or two.

        Parameters
        ----------
        dark : bool
            Draw for a dark page.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> rule = cv.BayesClassifier([cv.Gaussian(0, 1), cv.Gaussian(2, 1)])
        >>> figure = rule.plot()
        """
        return plotted("classifier", self, dark=dark)

    @lazy
    def _choices(self) -> NDArray[Any]:
        """The label of each decision."""
        if self.reject_cost is None:
            return self.labels
        if self.reject_label in self.labels.tolist():
            raise ValueError('labels must not include "reject", which stands for a rejection')
        is_mixed = self.reject_label == "reject" and self.labels.dtype.kind != "U"
        return np.array([*self.labels.tolist(), self.reject_label], object if is_mixed else None)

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
        dtype: DTypeLike = float,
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
