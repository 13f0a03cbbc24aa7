"""The library and the command line against SciPy, scikit-learn, scikit-image and pandas."""

import io
import warnings

import numpy as np
import pandas as pd
from PIL import Image
from scipy import stats
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

import chanviz as cv
from benchmarks import (
    channels,
    commands,
    compare,
    compositions,
    copula,
    estimators,
    features,
    random_fields,
    readers,
    segmenting,
    smoothing,
)
from benchmarks.inputs import image_file, labelled_rows, table_file
from benchmarks.report import heading, median_ms, row, verdict
from chanviz.files import read_image, read_table

GOAL = 2


def dirichlet_jobs(n_points):
    alpha, rng = np.array([4.0, 2, 7]), np.random.default_rng(0)
    ours, peer, probs = cv.Dirichlet(alpha), stats.dirichlet(alpha), rng.dirichlet(alpha, n_points)
    columns = np.ascontiguousarray(probs.T)
    yield (
        f"`Dirichlet.logpdf`, {n_points:,} points",
        "SciPy",
        lambda: ours.logpdf(probs),
        lambda: peer.logpdf(columns),
    )
    yield (
        f"`Dirichlet.sample`, {n_points:,} draws",
        "SciPy",
        lambda: ours.sample(n_points, rng),
        lambda: peer.rvs(n_points, rng),
    )


def classifier_jobs(n_rows, n_features):
    x, labels = labelled_rows(n_rows, n_features)
    ours, peer = cv.BayesClassifier.fit(x, labels), QuadraticDiscriminantAnalysis().fit(x, labels)
    size, qda = f"{n_rows:,} x {n_features}", "scikit-learn QDA"
    yield (
        f"`fit`, {size}",
        qda,
        lambda: cv.BayesClassifier.fit(x, labels),
        lambda: peer.fit(x, labels),
    )
    yield f"`predict`, {size}", qda, lambda: ours.predict(x), lambda: peer.predict(x)
    yield (
        f"`predict_proba`, {size}",
        qda,
        lambda: ours.predict_proba(x),
        lambda: peer.predict_proba(x),
    )
    gaussian = ours.class_conditionals[0]
    normal = stats.multivariate_normal(gaussian.mean, gaussian.cov)
    yield (
        f"`Gaussian.logpdf`, {size}",
        "SciPy",
        lambda: gaussian.logpdf(x),
        lambda: normal.logpdf(x),
    )


def mixture_jobs(n_rows, n_features):
    """Twenty steps each, from each library's own start."""
    x, _ = labelled_rows(n_rows, n_features)
    peer = GaussianMixture(3, tol=0, max_iter=20, random_state=0)

    def peer_fit():
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            peer.fit(x)

    yield (
        f"`fit_mixture`, 20 steps, {n_rows:,} x {n_features}",
        "scikit-learn",
        lambda: cv.fit_mixture(x, 3, tolerance=-np.inf, most_steps=20, search=False),
        peer_fit,
    )


def performance_jobs():
    """No peer computes the true confusion. The alternative is a simulation, good to 1e-3."""
    rng = np.random.default_rng(4)
    covs = [root @ root.T + 0.2 * np.eye(2) for root in rng.normal(0, 0.7, (4, 2, 2))]
    means, loss = rng.normal(0, 1.5, (4, 2)), rng.uniform(0.5, 3, (4, 4)) * (1 - np.eye(4))
    covs[0] /= 100**2
    ours = cv.BayesClassifier(list(map(cv.Gaussian, means, covs)), None, loss, 0.4)
    laws = list(map(stats.multivariate_normal, means, covs))

    def simulate():
        for law in laws:
            x = law.rvs(250_000, rng)
            joint = np.column_stack([each.pdf(x) for each in laws])
            np.bincount((joint @ ours.decision_loss).argmin(axis=1))

    title, peer = "4 classes, loss, reject", "SciPy, a million draws"
    yield f"`performance` to 1e-6, {title}", peer, ours.performance, simulate
    yield f"`performance` to 1e-3, {title}", peer, lambda: ours.performance(draft=True), simulate


def file_jobs(n_rows, side):
    table, image = table_file(n_rows), image_file(side, 16)
    yield (
        f"`read_table`, {n_rows:,} rows",
        "pandas",
        lambda: read_table(table),
        lambda: pd.read_csv(io.BytesIO(table)),
    )
    yield (
        f"`read_image`, {side} x {side}",
        "Pillow",
        lambda: read_image(image),
        lambda: np.asarray(Image.open(io.BytesIO(image))),
    )


def run():
    heading("Job", "chanviz, ms", "Peer", "Peer, ms", "Times as fast", f"Goal of {GOAL}")
    groups = [
        *(dirichlet_jobs(n) for n in (100, 10**6)),
        *(classifier_jobs(*size) for size in ((300, 2), (10**6, 2), (10**5, 12), (10**6, 12))),
        *(each.jobs() for each in (estimators, features, compositions)),
        *(mixture_jobs(*size) for size in ((300, 2), (10**5, 1), (10**5, 2), (10**4, 12))),
        performance_jobs(),
        segmenting.jobs(),
        *(file_jobs(*size) for size in ((300, 128), (10**6, 2048))),
        *(each.jobs() for each in (channels, compare, copula, random_fields, readers, smoothing)),
        commands.jobs(),
    ]
    for group in groups:
        for title, peer, ours, theirs in group:
            ours_ms, theirs_ms = median_ms(ours), median_ms(theirs)
            ratio = theirs_ms / ours_ms
            row(title, ours_ms, peer, theirs_ms, ratio, verdict(ratio >= GOAL))
