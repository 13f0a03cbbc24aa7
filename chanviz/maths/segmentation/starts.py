"""First guesses at regions, from levels or colours alone."""

import numpy as np
from scipy.ndimage import convolve

from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.histogram import Histogram
from chanviz.maths.image_sample import Sample, brightness, evenly_spread
from chanviz.maths.mixture.model import Mixture, fit_mixture
from chanviz.maths.otsu import otsu_thresholds
from chanviz.maths.segmentation.marginals import (
    N_BINS,
    Bins,
    least_sd_of,
)

MOST_COLOURS = 12_000
CLEAR_GAP = 5.5  # in sds; regions so far apart need no smoothing to be found


def colour_mixture(values: Floats, n_regions: int, most_steps: int = 100) -> Mixture:
    """Gaussians with full covariances on `values` [3, n], darkest first."""
    some = values[:, evenly_spread(values.shape[1], MOST_COLOURS)]
    is_varied = len(np.unique(some[:, :2000], axis=1).T) >= n_regions
    mixture = fit_mixture(
        (some if is_varied else values).T,
        n_regions,
        min_variance=least_sd_of(values) ** 2,
        tolerance=1e-4,
        most_steps=most_steps,
        search=False,
    )
    order = np.argsort(brightness(mixture.means.T))
    return Mixture(mixture.weights[order], [mixture.components[index] for index in order])


def bin_histogram(counts: Floats | Ints) -> Histogram:
    """Over the bins' numbers. No bin is quite empty, so that any number of regions fits."""
    places = np.arange(N_BINS, dtype=np.float64)
    return Histogram(places, counts + 1e-9 * counts.sum() / N_BINS, places, 1)


def otsu_split(counts: Floats | Ints, n_regions: int) -> tuple[Floats, Floats]:
    """The last bin of each region but the brightest, and the gaps between them in sds."""
    histogram = bin_histogram(counts)
    cuts = otsu_thresholds(histogram, n_regions)
    _, means, variances = histogram.moments(np.searchsorted(cuts, histogram.levels), n_regions)
    sds = np.sqrt(variances + 1 / 12)
    return (means[1:] + means[:-1]) / 2, np.diff(means) / np.maximum(sds[1:], sds[:-1])


def tiny_object(sample: Sample, n_regions: int) -> Bools | None:
    """The pixels clearly above all of Otsu's regions, or below, if they mostly lie in clumps."""
    grey, bins = brightness(sample.bands), Bins.around(brightness(sample.values))
    binned = bins.of(grey)
    histogram = bin_histogram(np.bincount(binned[sample.inside], minlength=N_BINS))
    cuts = otsu_thresholds(histogram, n_regions) if n_regions > 1 else np.empty(0)
    _, means, variances = histogram.moments(np.searchsorted(cuts, histogram.levels), n_regions)
    reach = CLEAR_GAP * np.sqrt(variances + 1 / 12)
    for is_far in (binned > means[-1] + reach[-1], binned < means[0] - reach[0]):
        if (is_far := is_far & sample.inside).any():
            n_near = convolve(is_far.view(np.uint8), np.ones((3, 3)), mode="constant")[is_far] - 1
            if np.median(n_near) >= 1 and n_near.max() >= 2:
                return is_far
    return None
