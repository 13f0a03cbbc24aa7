"""Every measure of two histograms by name, and how it behaves over simulated pairs."""

import numpy as np

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.dirichlet import divergences, evidence

SPREAD = (0.1, 0.5, 0.9)


def measured(name: str, first: Floats, second: Floats, alpha: Floats, order: float) -> Floats:
    """A measure of counts [..., N] under the prior alpha [..., N], of `first` against `second`.

    "predictive" is -ln p(first | second), and "bayes-factor" is the factor's logarithm.
    """
    if name == "plug-in":
        return divergences.plug_in_kl(first, second)
    if name == "bayes-factor":
        return evidence.log_bayes_factor(first, second, alpha)
    if name == "predictive":
        return -evidence.log_evidence(first, second + alpha)
    if name == "renyi":
        return divergences.renyi(first + alpha, second + alpha, order)
    between = {
        "kl": divergences.kl,
        "symmetrised": divergences.symmetrised_kl,
        "hellinger": divergences.hellinger,
    }
    return between[name](first + alpha, second + alpha)


def simulated_pairs(counts: Floats, sizes: Ints, n_runs: int, rng: np.random.Generator) -> Floats:
    """Pairs like `counts` [2, N], as [histogram, world, size, run, N].

    In world 0 both come from the pooled shares, and in world 1 each from its own. An empty
    histogram has no shares, and stands for equal ones.
    """
    weights = np.array([[counts.sum(axis=0), own] for own in counts])
    weights += ~weights.any(axis=-1, keepdims=True)
    sources = (weights / weights.sum(axis=-1, keepdims=True))[:, :, None, None]
    return rng.multinomial(sizes[:, None], sources, (2, 2, len(sizes), n_runs)).astype(float)


def spread(values: Floats) -> Floats:
    """The SPREAD quantiles of the last axis, [..., 3]. Not interpolated: runs can be infinite."""
    ranks = (np.array(SPREAD) * values.shape[-1]).astype(int)
    return np.sort(values, axis=-1)[..., ranks]
