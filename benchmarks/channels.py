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


def sample_jobs(n_samples):
    bearings = np.random.default_rng(0).normal(0, 8, n_samples) % 360
    grid, title = np.arange(-180, 180), f"`decode_sample`, {n_samples:,} bearings"

    def ours():
        return cv.decode_sample(bearings, 360)

    def mean_with_interval():
        return stats.bootstrap(
            (np.radians(bearings),), stats.circmean, n_resamples=1000, method="basic"
        )

    def peak_of_kde():
        return grid[stats.gaussian_kde((bearings + 180) % 360 - 180)(grid).argmax()]

    yield (
        title,
        "SciPy `circmean`: one mean, no interval",
        ours,
        lambda: stats.circmean(bearings, 360),
    )
    yield title, "SciPy `gaussian_kde`: its peak, no interval", ours, peak_of_kde
    if n_samples <= 1000:
        yield title, "SciPy `circmean` and `bootstrap`", ours, mean_with_interval


def jobs():
    for n_samples in (40, 10**5):
        yield from sample_jobs(n_samples)
    for n_samples in (1000, 10**6):
        yield from sized_jobs(n_samples)
