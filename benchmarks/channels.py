"""ChannelBasis against the nearest things in SciPy and NumPy, which have no channel decoder."""

import numpy as np
from scipy import stats
from scipy.interpolate import BSpline

import chanviz as cv

N_CHANNELS = 16


def sized_jobs(n_samples):
    x, size = np.random.default_rng(0).random(n_samples), f"{n_samples:,} values"
    splines, bins = cv.ChannelBasis(N_CHANNELS, "bspline"), cv.ChannelBasis(N_CHANNELS, "rect")
    knots = np.arange(-2, N_CHANNELS + 1) / (N_CHANNELS - 2)

    def design():
        return BSpline.design_matrix(x, knots, 2)

    def beta_intervals():
        updated = np.histogram(x, N_CHANNELS, (0, 1))[0] + 0.5
        return stats.beta.interval(0.95, updated, updated.sum() - updated)

    yield (
        f"`ChannelBasis.encode`, B-splines, {size}",
        "SciPy `design_matrix`",
        lambda: splines.encode(x),
        lambda: design().toarray(),
    )
    yield (
        f"`ChannelBasis.accumulate`, B-splines, {size}",
        "SciPy `design_matrix`",
        lambda: splines.accumulate(x),
        lambda: design().sum(axis=0),
    )
    yield (
        f"`ChannelBasis.accumulate`, rectangular, {size}",
        "NumPy `histogram`",
        lambda: bins.accumulate(x),
        lambda: np.histogram(x, N_CHANNELS, (0, 1)),
    )
    yield (
        f"`ChannelBasis.posterior` and its intervals, rectangular, {size}",
        "NumPy and SciPy",
        lambda: bins.posterior(x).interval(),
        beta_intervals,
    )


def jobs():
    for n_samples in (1000, 10**6):
        yield from sized_jobs(n_samples)
