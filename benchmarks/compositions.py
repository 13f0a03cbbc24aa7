"""`Dirichlet.fit` against SciPy's optimisers, and the package `dirichlet` if it is installed."""

from importlib.util import find_spec

import numpy as np
from scipy import optimize
from scipy.special import digamma, gammaln

import chanviz as cv


def _start(probs):
    """The logarithm of the moments' estimate, from the first rows."""
    mean, variance = probs[:1000].mean(axis=0), probs[:1000, 0].var()
    return np.log(mean * (mean[0] * (1 - mean[0]) / variance - 1))


def _by_minimize(probs):
    mean_logs = np.log(probs).mean(axis=0)

    def loss(log_alpha):
        alpha = np.exp(log_alpha)
        value = gammaln(alpha).sum() - gammaln(alpha.sum()) - alpha @ mean_logs
        return value, alpha * (digamma(alpha) - digamma(alpha.sum()) - mean_logs)

    return np.exp(optimize.minimize(loss, _start(probs), jac=True, method="L-BFGS-B").x)


def _by_root(probs):
    """As quick as SciPy gets: a matrix product for the mean, and no check of the rows."""
    mean_logs = np.ones(len(probs)) @ np.log(probs) / len(probs)

    def slope(log_alpha):
        return digamma(np.exp(log_alpha)) - digamma(np.exp(log_alpha).sum()) - mean_logs

    return np.exp(optimize.root(slope, _start(probs)).x)


def _jobs_for(n_rows, alpha):
    probs = np.random.default_rng(0).dirichlet(alpha, n_rows)
    peers = {"SciPy `minimize`": _by_minimize, "SciPy `root`, tuned": _by_root}
    if find_spec("dirichlet"):
        import dirichlet

        peers["`dirichlet.mle`"] = dirichlet.mle
    for name, peer in peers.items():
        yield (
            f"`Dirichlet.fit`, {n_rows:,} rows of {len(alpha)} parts",
            name,
            lambda: cv.Dirichlet.fit(probs),
            lambda peer=peer: peer(probs),
        )


def jobs():
    for n_rows, alpha in ((100, [2, 3, 4]), (10**6, [2, 3, 4]), (10**6, np.arange(1, 11))):
        yield from _jobs_for(n_rows, alpha)
