"""Segmentation against scikit-learn and scikit-image."""

import numpy as np
from skimage.filters import threshold_multiotsu
from sklearn.mixture import GaussianMixture

import chanviz as cv
from benchmarks.inputs import noisy_regions


def noisy_colours(side):
    grey = noisy_regions(side)
    return np.dstack([grey, 255 - np.roll(grey, 1, axis=0), np.roll(grey, 1, axis=1) // 2])


def jobs():
    small, large = noisy_regions(128), noisy_regions(1024)
    for name, pixels, methods in (
        ("128 x 128", small, ("mixture", "potts")),
        ("1024 x 1024", large, ("mixture", "potts")),
        ("1024 x 1024 in colour", noisy_colours(1024), ("potts",)),
    ):
        rows = pixels.reshape(len(pixels) ** 2, -1).astype(float)
        for method in methods:
            yield (
                f"`segment`, {method}, 3 regions, {name}",
                "scikit-learn mixture",
                lambda pixels=pixels, method=method: cv.segment(pixels, 3, method=method),
                lambda rows=rows: GaussianMixture(3, random_state=0).fit_predict(rows),
            )
    for n in (3, 5):
        yield (
            f"`segment`, otsu, {n} regions, 1024 x 1024",
            "scikit-image",
            lambda n=n: cv.segment(large, n, method="otsu"),
            lambda n=n: np.digitize(large, threshold_multiotsu(large, n), right=True),
        )
