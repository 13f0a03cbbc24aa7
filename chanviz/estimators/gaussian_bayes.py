"""`BayesClassifier` as a scikit-learn classifier."""

from __future__ import annotations

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from chanviz.maths.arrays import Floats, Rng
from chanviz.maths.classifier.fitting import Covariance
from chanviz.maths.classifier.performance import Performance
from chanviz.maths.classifier.rule import BayesClassifier


class GaussianBayes(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The Bayes classifier for Gaussian classes. With its defaults it is scikit-learn's QDA.

    Where QDA refuses a singular covariance, this warns and adds a thousandth of each feature's
    within-class variance to its diagonal.

    Parameters
    ----------
    covariance : "full", "shared", "diagonal", "standardised" or "identity"
        "shared" is LDA, "diagonal" naive Bayes, and "identity" the nearest mean. See
        `BayesClassifier.fit`.
    priors : array [K], optional
        In the order of `classes_`. By default the classes' shares of the rows; for
        "standardised" and "identity" they are equal.
    loss : array [K, K], optional
        `loss[true, decided]`, in the order of `classes_`. By default any mistake costs 1.
    reject_cost : float, optional
        `predict` may then give `reject_label_`, at this price.
    reject_label : optional
        By default "reject" among text and -1 among numbers; if -1 is a class, one less than the
        least class.
    n_components : int
        Above 1 each class is a mixture of so many Gaussians.
    unbiased : bool
        Divide sums of squares by n - 1, not by n. So do R, the lessons, and QDA before
        scikit-learn 1.9.

    Attributes
    ----------
    classifier_ : BayesClassifier
        The fitted rule, with its densities and its `plot`.
    classes_, priors_ : array [K]
    means_ : array [K, d]
    covariances_ : array [K, d, d]
    reject_label_ : label or None

    Examples
    --------
    >>> from chanviz.estimators import GaussianBayes
    >>> lengths, kinds = [[38], [42], [48], [52]], ["salmon", "salmon", "bass", "bass"]
    >>> GaussianBayes(reject_cost=0.1).fit(lengths, kinds).predict([[39], [45], [51]]).tolist()
    ['salmon', 'reject', 'bass']
    """

    def __init__(
        self,
        covariance: Covariance = "full",
        priors: ArrayLike | None = None,
        loss: ArrayLike | None = None,
        reject_cost: float | None = None,
        *,
        reject_label: Any = None,
        n_components: int = 1,
        unbiased: bool = False,
    ) -> None:
        self.covariance = covariance
        self.priors = priors
        self.loss = loss
        self.reject_cost = reject_cost
        self.reject_label = reject_label
        self.n_components = n_components
        self.unbiased = unbiased

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fits a density to each class, from rows `X` [n, d] and their labels `y` [n]."""
        rows, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(labels)
        if not isinstance(self.unbiased, bool | np.bool_):
            raise ValueError(f"unbiased must be True or False; got {self.unbiased!r}")
        rule = BayesClassifier.fit(
            rows,
            labels,
            self.covariance,
            estimator="unbiased" if self.unbiased else "ml",
            n_components=self.n_components,
            loss=self.loss,
            reject_cost=self.reject_cost,
        )
        rule = rule.replace(
            class_priors=rule.class_priors if self.priors is None else self.priors,
            feature_names=getattr(self, "feature_names_in_", ()),
        )
        if rule.ridges:
            warnings.warn(
                f"The covariance is singular in the classes {list(rule.ridges)}, so a little was "
                "added to its diagonal; see classifier_.ridges.",
                stacklevel=2,
            )
        is_rejecting = self.reject_cost is not None
        self.reject_label_ = _reject_label(rule.labels, self.reject_label) if is_rejecting else None
        self.classifier_, self.classes_, self.priors_ = rule, rule.labels, rule.class_priors
        self.means_ = np.array([each.mean for each in rule.class_conditionals])
        self.covariances_ = np.array([each.cov for each in rule.class_conditionals])
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The label [n] of least conditional risk for each row, or `reject_label_`."""
        rows, choices = self._checked(X), self.classes_
        if self.reject_label_ is not None:
            kind = object if choices.dtype == object else None
            choices = np.array([*choices.tolist(), self.reject_label_], kind)
        return choices.take(self.classifier_.decide(rows))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The posteriors [n, K]. The loss and the reject cost do not change them."""
        rows = self._checked(X)
        return self.classifier_.predict_proba(rows)

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Their logarithms, also where a posterior is too small for a float."""
        rows = self._checked(X)
        return log_softmax(self.classifier_.log_joint(rows), axis=1)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Scores [n, K]; the highest is that of the class decided, unless the row is rejected.

        They are QDA's discriminants or, with a `loss`, minus the conditional risks. For two classes
        the result [n] is the second score less the first.
        """
        rows, rule = self._checked(X), self.classifier_
        if self.loss is None:
            scores = rule.log_joint(rows) + rule.n_features / 2 * np.log(2 * np.pi)
        else:
            scores = -rule.predict_proba(rows) @ rule.loss
        return scores[:, 1] - scores[:, 0] if rule.n_classes == 2 else scores

    def conditional_risk(self, X: ArrayLike) -> Floats:
        """The expected loss [n, K] of each decision. Rejecting is a further, last column."""
        rows = self._checked(X)
        return self.classifier_.conditional_risk(rows)

    def mean_loss(self, X: ArrayLike, y: ArrayLike) -> float:
        """What the decisions on labelled rows cost on average, rejections included.

        Parameters
        ----------
        X : array [n, d] or DataFrame
        y : array [n]

        Returns
        -------
        float

        Examples
        --------
        >>> from chanviz.estimators import GaussianBayes
        >>> model = GaussianBayes(loss=[[0, 1], [5, 0]]).fit([[0], [2], [8], [10]], [0, 0, 1, 1])
        >>> model.mean_loss([[1], [9]], [1, 1])
        2.5
        """
        rows, labels = self._checked(X), column_or_1d(y)
        is_class = labels[:, None].astype(object) == self.classes_
        if len(labels) != len(rows) or not is_class.any(axis=1).all():
            raise ValueError(f"y must hold one of {self.classes_.tolist()} for each row of X")
        rule = self.classifier_
        return float(rule.decision_loss[is_class.argmax(axis=1), rule.decide(rows)].mean())

    def performance(self, *, n_draws: int = 200_000, rng: Rng = 0) -> Performance:
        """The error rate, risk and confusion that the rule has if its fitted densities are true.

        They are exact to 1e-6 on one or two features, and for two Gaussian classes on any number.
        Otherwise they are simulated, and `standard_error` says how well.

        Parameters
        ----------
        n_draws : int
            The points per class in a simulation.
        rng : int, Generator or RandomState

        Returns
        -------
        Performance
            See `BayesClassifier.performance`.

        Examples
        --------
        >>> from chanviz.estimators import GaussianBayes
        >>> GaussianBayes().fit([[-1], [1], [1], [3]], [0, 0, 1, 1]).performance()
        Performance(error_rate=0.1587, risk=0.1587, reject_rate=0)
        """
        check_is_fitted(self, "classifier_")
        return self.classifier_.performance(n_draws=n_draws, rng=rng)

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "classifier_")
        return validate_data(self, X, dtype=np.float64, reset=False)


def _reject_label(classes: NDArray[Any], given: Any) -> Any:
    """It is of the classes' own kind, since scikit-learn's metrics refuse text among numbers."""
    names = classes.tolist()
    is_text = isinstance(names[0], str)
    usual = "reject" if is_text else min(names) - 1 if -1 in names else -1
    label = usual if given is None else given
    if not isinstance(label, str if is_text else int | np.integer) and given is not None:
        kind = "text" if is_text else "a whole number"
        raise ValueError(f"reject_label must be {kind}, as the classes are; got {given!r}")
    if label in names:
        raise ValueError(f"reject_label must differ from every class; {label!r} is one of them")
    return label
