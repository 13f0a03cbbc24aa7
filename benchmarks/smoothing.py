"""Channel smoothing against the same method in plain SciPy, and against a median filter.

`denoise` is set against scikit-image's choice by held-out pixels. Run this module for their errors.
"""

from itertools import product

import numpy as np
from scipy import ndimage
from skimage import data, filters
from skimage.feature import structure_tensor, structure_tensor_eigenvalues
from skimage.metrics import peak_signal_noise_ratio
from skimage.restoration import calibrate_denoiser

from benchmarks.inputs import noisy_regions
from chanviz.maths.channels.intrinsic_dimension import intrinsic_dimension
from chanviz.maths.channels.smoothing import channel_smooth
from chanviz.maths.denoising.images import NoisyImage, denoise
from chanviz.maths.denoising.tuning import GRIDS


def with_whole_planes(values, n_channels=6):
    distances = values * (n_channels - 2) + 0.5 - np.indices((n_channels, 1, 1), np.float32)[0]
    planes = np.cos(np.float32(np.pi / 3) * distances.clip(-1.5, 1.5)) ** 2
    planes = ndimage.gaussian_filter(planes, 1, truncate=3, axes=(1, 2))
    left, middle, right = planes[:-2], planes[1:-1], planes[2:]
    sine, cosine = 3**0.5 * (right - left), 2 * middle - left - right
    peaks = (left + middle + right + np.hypot(sine, cosine) / 2) * (
        middle >= np.maximum(left, right)
    )
    best = peaks.argmax(axis=0)[None]
    angle = np.arctan2(*(np.take_along_axis(part, best, 0) for part in (sine, cosine)))
    return (best + 0.5 + 3 / (2 * np.pi) * angle)[0] / (n_channels - 2)


def calibrated(image):
    """Only a Gaussian filter is tuned, over eight widths."""
    widths = {"sigma": [0.3, 0.5, 0.7, 1, 1.4, 2, 2.8, 4]}
    return calibrate_denoiser(image, filters.gaussian, widths)(image)


def errors():
    """The PSNR of the noisy image, of `denoise`, of the peer, and at the best of all settings."""
    rng = np.random.default_rng(0)
    for name, (grain, specks) in product(
        ("camera", "coins"), [(0, 0), (0.05, 0), (0, 0.1), (0.05, 0.1)]
    ):
        clean = getattr(data, name)()[:256, 100:356] / 255
        noisy = np.clip(clean + grain * rng.standard_normal(clean.shape), 0, 1)
        noisy = np.where(rng.random(clean.shape) < specks, rng.integers(0, 2, clean.shape), noisy)

        def score(image, clean=clean):
            with np.errstate(divide="ignore"):
                return peak_signal_noise_ratio(clean, image, data_range=1)

        image = NoisyImage(noisy)
        every = ((method, each) for method in GRIDS for each in product(*GRIDS[method][2]))
        best = max(score(image.in_full(*each)) for each in every)
        yield (
            name,
            grain,
            specks,
            score(noisy),
            score(denoise(noisy).image),
            score(calibrated(noisy)),
            best,
        )


def jobs():
    for side in (256, 1024):
        image, size = noisy_regions(side).astype(np.float32) / 255, f"{side} x {side}"

        def ours(image=image):
            return channel_smooth(image, domain=(0, 1))

        title = f"`channel_smooth`, {size}"
        yield title, "NumPy and SciPy by hand", ours, lambda image=image: with_whole_planes(image)
        yield title, "SciPy 3 x 3 median", ours, lambda image=image: ndimage.median_filter(image, 3)
        yield (
            f"`denoise`, {size}",
            "scikit-image `calibrate_denoiser`, Gaussian",
            lambda image=image: denoise(image),
            lambda image=image: calibrated(image),
        )
        yield (
            f"`intrinsic_dimension`, {size}",
            "scikit-image structure tensor",
            lambda image=image: intrinsic_dimension(image),
            lambda image=image: structure_tensor_eigenvalues(structure_tensor(image, 3)),
        )


if __name__ == "__main__":
    print("image, grain, specks, then dB: noisy, denoise, calibrate_denoiser, best possible")
    for name, grain, specks, *scores in errors():
        print(name, grain, specks, *(f"{each:.1f}" for each in scores))
