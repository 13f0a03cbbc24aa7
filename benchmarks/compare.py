"""Comparing histograms, against the same quantities put together from SciPy."""

import numpy as np
from scipy import stats
from scipy.optimize import minimize_scalar

from chanviz import Dirichlet
from chanviz.maths.dirichlet.divergences import plug_in_kl
from chanviz.maths.dirichlet.evidence import empirical_alpha


def pair_jobs(shape, n_trials):
    rng, alpha = np.random.default_rng(0), np.ones(16)
    a, b = (rng.multinomial(n_trials, rng.dirichlet(5 * alpha, shape)) for _ in range(2))
    prior, logpmf = Dirichlet(alpha), stats.dirichlet_multinomial.logpmf
    size = f"{shape[0]:,} pairs" if shape else "one pair"
    size += f" of {n_trials:,} counts"
    yield (
        f"`plug_in_kl`, {size}",
        "SciPy",
        lambda: plug_in_kl(a, b),
        lambda: stats.entropy(a, b, axis=-1),
    )
    yield (
        f"`Dirichlet.log_bayes_factor`, {size}",
        "SciPy",
        lambda: prior.log_bayes_factor(a, b),
        lambda: logpmf(b, alpha + a, n_trials) - logpmf(b, alpha, n_trials),
    )


def alpha_job(n_histograms):
    rng, ones = np.random.default_rng(0), np.ones(16)
    counts = rng.multinomial(500, rng.dirichlet(2 * ones, n_histograms))

    def surprise(log_alpha):
        return -stats.dirichlet_multinomial.logpmf(counts, np.exp(log_alpha) * ones, 500).sum()

    return (
        f"`empirical_alpha`, {n_histograms:,} x 16",
        "SciPy",
        lambda: empirical_alpha(counts),
        lambda: minimize_scalar(surprise, bounds=(-20, 20)),
    )


def jobs():
    yield from pair_jobs((), 500)
    yield from pair_jobs((20_000,), 500)
    yield from pair_jobs((20_000,), 10**9)
    yield alpha_job(1)
    yield alpha_job(2_000)
