"""Experiments on channel vectors, with a truth that is known."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull
from scipy.special import i0e

from chanviz.cache import cached
from chanviz.maths.arrays import Bools, Floats
from chanviz.maths.channels.basis import ChannelBasis
from chanviz.maths.channels.posterior import ChannelPosterior
from chanviz.maths.simplex import TRIANGLE


@dataclass(frozen=True)
class Source:
    """A mixture of von Mises bumps from 0 to 1, which suits an interval and a circle alike."""

    weights: tuple[float, ...]
    locs: tuple[float, ...]
    concentrations: tuple[float, ...]

    def pdf(self, x: Floats) -> Floats:
        cosines = np.cos(2 * np.pi * (x[..., None] - self.locs))
        return np.exp((cosines - 1) * self.concentrations) / i0e(self.concentrations) @ self.weights

    def sample(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        bumps = rng.choice(len(self.weights), shape, p=self.weights)
        angles = rng.vonmises(0, np.take(self.concentrations, bumps))
        return (np.take(self.locs, bumps) + angles / (2 * np.pi)) % 1


def products_of_runs(basis: ChannelBasis, samples: Floats) -> Floats:
    """`basis.products` of each row of samples [runs, M], as [runs, N, N]."""
    parts = map(basis.encode, np.array_split(samples, min(len(samples), samples.size // 8192 + 1)))
    return np.concatenate([encoded.swapaxes(1, 2) @ encoded for encoded in parts])


def as_if_counted(coefficients: Floats, alpha: float) -> ChannelPosterior:
    """Dir(c + alpha), which takes soft coefficients [..., N] for the counts of a histogram."""
    return ChannelPosterior((coefficients + alpha)[..., None] * np.eye(coefficients.shape[-1]))


def adjacent_sums(basis: ChannelBasis, span: int) -> Bools:
    """[K, N]: every run of `span` adjacent channels."""
    size = basis.n_channels
    starts = np.arange(size if basis.periodic else size - span + 1)
    return (np.arange(size) - starts[:, None]) % size < span


def covers(posterior: ChannelPosterior, probs: Floats, sums: Bools, mass: float) -> Bools:
    """[..., K]: whether the central interval of each sum holds its value under the true `probs`."""
    return np.abs(posterior.cdf(sums @ probs, sums) - 0.5) <= mass / 2


@cached()
def reachable_region(kernel: str) -> tuple[Floats, float]:
    """Where mixtures lie in TRIANGLE, for three periodic channels: an outline, and its share."""
    path = ChannelBasis(3, kernel, periodic=True).encode(np.arange(1536) / 1536) @ TRIANGLE
    fine, coarse = ConvexHull(path), ConvexHull(path[::2])
    area = (4 * fine.volume - coarse.volume) / 3  # a polygon's shortfall goes with its side squared
    return path[fine.vertices], float(area / ConvexHull(TRIANGLE).volume)
