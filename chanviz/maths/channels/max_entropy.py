"""The density of greatest entropy among those with given channel means."""

import numpy as np

from chanviz.maths.arrays import Floats

_MOST_STEPS = 100


def fit_multipliers(
    features: Floats, weights: Floats, probs: Floats, start: Floats
) -> Floats | None:
    """lambda [N] for which exp(lambda . k) integrates to 1 and has E[k] = probs, or None.

    `features` [nodes, N] and `weights` [nodes] are k and the weights of a quadrature. This is
    Newton's method with step halving on the convex ln Z - lambda . probs, whose minimum is the
    density's entropy. If it sinks below that of all mass on one node, there is no such density.
    """
    log_weights = np.log(weights)

    def evaluated(multipliers: Floats) -> tuple[float, Floats]:
        """ln Z, and the share of the mass at each node."""
        exponents = features @ multipliers + log_weights
        highest = exponents.max()
        masses = np.exp(np.maximum(exponents - highest, -200))  # subnormal numbers are slow
        return highest + np.log(masses.sum()), masses / masses.sum()

    multipliers, (log_total, masses) = start, evaluated(start)
    for _ in range(_MOST_STEPS):
        means, rounding = masses @ features, 1e-14 * (1 + np.abs(multipliers).max())
        if np.abs(means - probs).max() < rounding:
            return multipliers - log_total
        if log_total - multipliers @ probs < log_weights.min():
            break
        # The features sum to 1, so their covariance is singular along (1, ..., 1).
        cov = (features.T * masses) @ features - np.outer(means, means)
        ridge = np.diag(1e-12 * (probs + means) + 1e-18)
        step = np.linalg.solve(cov + np.outer(probs, probs) + ridge, means - probs)
        while (trial := evaluated(multipliers - step))[0] + step @ probs > log_total + rounding:
            step /= 2
        multipliers, (log_total, masses) = multipliers - step, trial
    return None
