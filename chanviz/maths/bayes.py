"""Bayes' rule and the decision of least risk, on arrays."""

import numpy as np

from chanviz.maths.arrays import Floats, Ints

_LEAST_POSTERIOR = 1e-280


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


def regrets(posteriors: Floats, loss: Floats) -> Floats:
    """Conditional risks [n_decisions, ...] for posteriors [..., K], fit for comparing.

    Each row of `loss[true, decided]` loses its minimum, which changes no decision. Later
    decisions are dearer by a hair, so that rounding cannot break a tie at random, and no
    posterior is quite 0, so that underflow cannot make one.
    """
    extra = (loss - loss.min(axis=1, keepdims=True)) * (1 + 1e-13 * np.arange(loss.shape[1]))
    by_class = np.moveaxis(posteriors, -1, 0)
    risks = extra.T @ by_class.reshape(len(loss), -1)
    risks += _LEAST_POSTERIOR * extra.sum(axis=0)[:, None]
    return risks.reshape(len(risks), *by_class.shape[1:])


def least_risky(posteriors: Floats, loss: Floats) -> Ints:
    """The decision [...] of least conditional risk for posteriors [..., K]; the first on a tie."""
    return most_probable(-np.moveaxis(regrets(posteriors, loss), 0, -1))


def confusion_counts(true: Ints, decided: Ints, n_classes: int, n_decisions: int = 0) -> Ints:
    """counts[true, decided] of two equally shaped arrays of indices; square unless told."""
    width = n_decisions or n_classes
    pairs = true.ravel().astype(np.intp) * width + decided.ravel()
    return np.bincount(pairs, minlength=n_classes * width).reshape(n_classes, width)
