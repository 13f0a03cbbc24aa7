"""The estimators against scikit-learn's own, with the checks of their input that both make."""

from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import SplineTransformer

from benchmarks.inputs import labelled_rows
from chanviz.estimators import ChannelEncoder, GaussianBayes


def jobs():
    for size in ((300, 2), (10**6, 2), (10**5, 12)):
        yield from _jobs_on(*size)


def _jobs_on(n_rows, n_features):
    x, y = labelled_rows(n_rows, n_features)
    ours, qda = GaussianBayes().fit(x, y), QuadraticDiscriminantAnalysis().fit(x, y)
    size, peer = f"{n_rows:,} x {n_features}", "scikit-learn QDA"
    yield f"`GaussianBayes.fit`, {size}", peer, lambda: ours.fit(x, y), lambda: qda.fit(x, y)
    yield f"`GaussianBayes.predict`, {size}", peer, lambda: ours.predict(x), lambda: qda.predict(x)
    yield (
        f"`cross_val_score` of `GaussianBayes`, {size}",
        peer,
        lambda: cross_val_score(ours, x, y),
        lambda: cross_val_score(qda, x, y),
    )
    encoder, splines = ChannelEncoder(8, "bspline"), SplineTransformer(7, 2)  # the same numbers
    yield (
        f"`ChannelEncoder.fit_transform`, {size}",
        "scikit-learn `SplineTransformer`",
        lambda: encoder.fit_transform(x),
        lambda: splines.fit_transform(x),
    )
