"""Channel smoothing against the same method in plain SciPy, and against a median filter."""

import numpy as np
from scipy import ndimage
from skimage.feature import structure_tensor, structure_tensor_eigenvalues

from benchmarks.inputs import noisy_regions
from chanviz.maths.channels.intrinsic_dimension import intrinsic_dimension
from chanviz.maths.channels.smoothing import channel_smooth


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


def jobs():
    for side in (256, 1024):
        image, size = noisy_regions(side).astype(np.float32) / 255, f"{side} x {side}"

        def ours(image=image):
            return channel_smooth(image, domain=(0, 1))

        title = f"`channel_smooth`, {size}"
        yield title, "NumPy and SciPy by hand", ours, lambda image=image: with_whole_planes(image)
        yield title, "SciPy 3 x 3 median", ours, lambda image=image: ndimage.median_filter(image, 3)
        yield (
            f"`intrinsic_dimension`, {size}",
            "scikit-image structure tensor",
            lambda image=image: intrinsic_dimension(image),
            lambda image=image: structure_tensor_eigenvalues(structure_tensor(image, 3)),
        )
