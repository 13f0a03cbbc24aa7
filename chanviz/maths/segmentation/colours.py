"""Regions in colour, or in any number of bands: clusters, and a Gaussian for each."""

import numpy as np

from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.histogram import histogram_of
from chanviz.maths.image_sample import brightness, evenly_spread, first_distinct
from chanviz.maths.mixture.model import Mixture, fit_mixture
from chanviz.maths.otsu import otsu_thresholds
from chanviz.maths.segmentation.marginals import Densities, learned_gaussians, least_sd_of

MOST_COLOURS = 6000

_HUE = 1.6  # the radius of the circle of hues, in units of the image's usual chroma
_NEUTRAL = 0.1  # in the same units: a colour this pale counts half its hue
_POOLED = 0.8  # of each covariance
_CLEARLY_BETTER = 0.5  # nats a pixel
_MOST_LLOYD_STEPS = 30


def some_of(values: Floats, n_regions: int) -> Floats:
    """A part of `values` [bands, n] that has enough different colours."""
    some = values[:, evenly_spread(values.shape[1], MOST_COLOURS)]
    is_varied = len(first_distinct(some, n_regions)) == n_regions
    return some if is_varied else np.hstack([some, first_distinct(values, n_regions).T])


def colour_mixture(values: Floats, n_regions: int, most_steps: int = 100) -> Mixture:
    """Gaussians with full covariances on `values` [bands, n], darkest first."""
    mixture = fit_mixture(
        some_of(values, n_regions).T,
        n_regions,
        min_variance=least_sd_of(values) ** 2,
        tolerance=1e-4,
        most_steps=most_steps,
        search=False,
    )
    order = np.argsort(brightness(mixture.means.T))
    return Mixture(mixture.weights[order], [mixture.components[index] for index in order])


def colour_regions(values: Floats, n_regions: int) -> tuple[Densities, Floats]:
    """The Gaussians about k-means clusters of `values` [bands, n], darkest first, and their shares.

    Three bands are clustered by lightness and hue, unless plain k-means fits clearly better.
    """
    values, least_sd = some_of(values, n_regions), least_sd_of(values)
    centres, scales = colour_mixture(values, n_regions, 0).means.T, values.std(axis=1)[:, None]
    scales[scales == 0] = 1
    starts = [(_nearest(values / scales, centres / scales), _CLEARLY_BETTER)]
    if len(values) == 3 and (by_hue := _by_lightness_and_hue(values, n_regions)) is not None:
        starts.append((by_hue, 0))
    fits = []
    for clusters, handicap in starts:
        members = (clusters == np.arange(n_regions)[:, None]).astype(np.float64)
        members = members[np.argsort(members @ brightness(values) / (members.sum(axis=1) + 1e-12))]
        marginals = learned_gaussians(values, members, least_sd, _POOLED)
        fit = marginals.log_densities(values).max(axis=0).mean() - handicap
        fits.append((fit, marginals, members.mean(axis=1)))
    return max(fits, key=lambda each: each[0])[1:]


def _by_lightness_and_hue(values: Floats, n_regions: int) -> Ints | None:
    """K-means from Otsu's split of the lightness. Each band's bright end counts as white.

    A stain keeps its hue however thin it is, so saturation is left out. Two regions can show only
    one contrast, which should be light against dark, so there the hue counts half.
    """
    lifted = values - min(0, values.min())
    whites = np.quantile(lifted, 0.99, axis=1, keepdims=True)
    roots = np.sqrt(lifted / np.where(whites, whites, lifted.max()))
    lightness, chroma = brightness(roots), roots - roots.mean(axis=0)
    sizes = np.linalg.norm(chroma, axis=0)
    usual, histogram = np.sqrt(np.mean(sizes**2)), histogram_of(lightness).coarsened(256)
    if len(histogram.levels) < n_regions or not usual:
        return None
    hues = _HUE * usual * chroma / (sizes + _NEUTRAL * usual)
    start = otsu_thresholds(histogram, n_regions).searchsorted(lightness)
    if n_regions == 2:
        return _lloyd(np.vstack([lightness, hues / 2]), start)[1]
    # A rare hue is found only from a start that exaggerates the hues.
    starts = start, _lloyd(np.vstack([lightness, 3 * hues]), start)[1]
    fits = (_lloyd(np.vstack([lightness, hues]), each) for each in starts)
    return min(fits, key=lambda fit: fit[0])[1]


def _lloyd(points: Floats, clusters: Ints) -> tuple[float, Ints]:
    """The sum of squares and the clusters, once steps change nothing or would empty a cluster."""
    for _ in range(_MOST_LLOYD_STEPS):
        centres = np.array([np.bincount(clusters, row) for row in points]) / np.bincount(clusters)
        moved = _nearest(points, centres)
        if (moved == clusters).all() or not np.bincount(moved, minlength=len(centres.T)).all():
            break
        clusters = moved
    return float(np.sum((points - centres[:, clusters]) ** 2)), clusters


def _nearest(points: Floats, centres: Floats) -> Ints:
    """For `points` [d, n], the index among `centres` [d, k]."""
    points, centres = points - centres[:, :1], centres - centres[:, :1]
    return (points.T @ centres - np.sum(centres**2, axis=0) / 2).argmax(axis=1)
