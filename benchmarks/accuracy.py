"""Mean Dice on a folder of NAME.png images with NAME.truth.png maps (255 outside the mask)."""

import numpy as np
from skimage.filters import threshold_multiotsu
from sklearn.mixture import GaussianMixture

import chanviz as cv
from benchmarks.report import heading, row
from chanviz.files import read_image
from chanviz.maths.bayes import confusion_counts
from chanviz.maths.segmentation import OUTSIDE, dice


def _sklearn_mixture(pixels, n_regions, mask):
    column = pixels[mask].reshape(-1, 1).astype(float)
    mixture = GaussianMixture(n_regions, random_state=0).fit(column)
    return mixture.means_.ravel().argsort().argsort()[mixture.predict(column)]


def _skimage_otsu(pixels, n_regions, mask):
    return np.digitize(pixels[mask], threshold_multiotsu(pixels[mask], n_regions), right=True)


METHODS = {
    "chanviz, mixture": lambda pixels, n, mask: cv.segment(pixels, n, mask).region_map[mask],
    "scikit-learn, mixture": _sklearn_mixture,
    "chanviz, Otsu": lambda pixels, n, mask: cv.segment(pixels, n, mask, method="otsu").region_map[
        mask
    ],
    "scikit-image, Otsu": _skimage_otsu,
}


def run(folder):
    scores = {name: [] for name in METHODS}
    cases = sorted(folder.glob("*.truth.png"))
    for case in cases:
        truth = read_image(case).pixels
        pixels, mask = (
            read_image(case.with_name(case.name.replace(".truth", ""))).pixels,
            truth != OUTSIDE,
        )
        n_regions = int(truth[mask].max()) + 1
        for name, method in METHODS.items():
            confusion = confusion_counts(truth[mask], method(pixels, n_regions, mask), n_regions)
            scores[name].append(dice(confusion).mean())
    heading("Method", f"Mean Dice over {len(cases)} images")
    for name, values in scores.items():
        row(name, f"{np.mean(values):.3f}")
