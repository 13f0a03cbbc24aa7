"""Dice, averaged over regions, by case and method.

The cases are a folder of NAME.png images with NAME.truth.png maps (255 outside the mask), and
generated ones.
"""

import numpy as np
from skimage.filters import threshold_multiotsu
from sklearn.mixture import GaussianMixture

import chanviz as cv
from benchmarks.cases import (
    KINDS,
    generated_case,
    hot_pixels,
    large_regions,
    narrow_bands,
    small_object,
)
from benchmarks.report import heading, row
from chanviz.files import read_image
from chanviz.maths.arrays import OUTSIDE
from chanviz.maths.bayes import confusion_counts
from chanviz.maths.segmentation.methods import dice

SEEDS = range(100, 108)


def _sklearn_mixture(pixels, n_regions, mask):
    column = pixels[mask].reshape(-1, 1).astype(float)
    mixture = GaussianMixture(n_regions, random_state=0).fit(column)
    return mixture.means_.ravel().argsort().argsort()[mixture.predict(column)]


def _skimage_otsu(pixels, n_regions, mask):
    """Its search is exhaustive, so five regions get a coarser histogram."""
    values = pixels[mask] if n_regions < 5 else pixels[mask].astype(float)
    return np.digitize(values, threshold_multiotsu(values, n_regions, nbins=64), right=True)


def _ours(**options):
    return lambda pixels, n, mask: cv.segment(pixels, n, mask, **options).region_map[mask]


METHODS = {
    "scikit-image Otsu": _skimage_otsu,
    "scikit-learn mixture": _sklearn_mixture,
    "otsu": _ours(method="otsu"),
    "mixture": _ours(method="mixture"),
    "mixture, Laplace": _ours(method="mixture", family="laplace"),
    "gain": _ours(method="gain"),
    "potts (default)": _ours(),
}


def _scores(pixels, truth, methods=None):
    mask = truth != OUTSIDE
    n_regions = int(truth[mask].max()) + 1
    return [
        dice(confusion_counts(truth[mask], method(pixels, n_regions, mask), n_regions)).mean()
        for method in methods or METHODS.values()
    ]


def _table(title, scores):
    heading(title, *METHODS)
    for name, values in {**scores, "**Mean**": np.mean(list(scores.values()), axis=0)}.items():
        row(name, *(f"{value:.3f}" for value in values))


def run(folder):
    scores = {}
    for case in sorted(folder.glob("*.truth.png")):
        name = case.name.removesuffix(".truth.png")
        if name == "patchwork":  # its textures have one level, so it is a case for strokes
            continue
        pixels = read_image(case.with_name(f"{name}.png")).pixels
        scores[name] = _scores(pixels, read_image(case).pixels)
    _table("Dice", scores)
    _table(
        f"Dice, {len(SEEDS)} generated images each",
        {
            kind: np.mean([_scores(*generated_case(kind, seed)) for seed in SEEDS], axis=0)
            for kind in KINDS
        },
    )
    for title, case in (
        ("large regions", large_regions),
        ("a small object", small_object),
        ("narrow bands", narrow_bands),
    ):
        mean = np.mean([_scores(*case(seed)) for seed in range(100, 140)], axis=0)
        row(f"40 with {title}", *(f"{value:.3f}" for value in mean))
    # scikit-image refuses these, as nearly all their levels fall into one of its bins.
    others = list(METHODS.values())[1:]
    mean = np.mean([_scores(*hot_pixels(seed), others) for seed in range(100, 140)], axis=0)
    row("40 with hot and dead pixels", "refused", *(f"{value:.3f}" for value in mean))
