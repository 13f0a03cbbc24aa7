"""Each region's density of features: a mixture of Student t distributions."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, poch

from chanviz.cache import lazy
from chanviz.maths.arrays import Floats, Ints
from chanviz.maths.image_sample import brightness
from chanviz.maths.segmentation.potts import Field
from chanviz.maths.segmentation.texture.features import Features

FREEDOM = 3  # degrees; such heavy tails forgive a pixel that no stroke resembles
UNSEEN = 0.003  # of each region: the share that looks like the image at large, not like its strokes

_AT_ONCE = 2048  # pixels, so that their distances stay in the processor's cache


@dataclass(frozen=True, eq=False)
class TextureDensities:
    """`weights` [regions, parts], with `centres` [n, d] and `scatters` [n, d, d] of as many parts.

    One more part, the last, describes the whole image. Every region has the share UNSEEN of it,
    so a pixel unlike all strokes is left to the priors and to its neighbours.
    """

    features: Features
    weights: Floats
    centres: Floats
    scatters: Floats

    def log_densities(self, values: NDArray[Any]) -> Floats:
        """ln(p(level | region) p(all features | region)) [regions, n].

        The features are the last rows of `values` [rows, n]. The level so counts twice, as it
        alone is sharp at a border.
        """
        found = np.empty((len(self.weights), values.shape[1]))
        for start in range(0, values.shape[1], _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            logs = self.of_parts(values[-self.centres.shape[1] :, part])
            largest = logs.max(axis=1, keepdims=True)
            mixed = self._mixing @ np.exp(np.maximum(logs - largest, -80))
            found[:, part] = (np.log(mixed) + largest).sum(axis=0)
        return found

    def of_parts(self, values: Field) -> Field:
        """[2, parts, n]: each part's log density of the level, and of all features [d, n]."""
        whiteners, shifts, sizes, peaks = self._whitening
        distances = whiteners @ values
        distances -= shifts
        distances *= distances
        distances = distances.reshape(len(self.centres), -1, values.shape[1])
        sums = np.array([distances[:, :size].sum(axis=1) for size in sizes.ravel().astype(int)])
        return np.asarray(peaks - (FREEDOM + sizes) / 2 * np.log(1 + sums / FREEDOM))

    @lazy
    def _whitening(self) -> tuple[Field, Field, Field, Field]:
        """A Cholesky factor's first rows are those of the first features' own marginal."""
        roots, d = np.linalg.cholesky(self.scatters), self.centres.shape[1]
        whiteners, sizes = np.linalg.inv(roots), np.array([[self.features.n_colours], [d]])
        volumes = np.log(np.diagonal(roots, axis1=1, axis2=2)).cumsum(axis=1).T[sizes[:, 0] - 1]
        peaks = gammaln((FREEDOM + sizes) / 2) - gammaln(FREEDOM / 2)
        peaks = peaks - sizes / 2 * np.log(FREEDOM * np.pi) - volumes
        return (
            whiteners.reshape(-1, d).astype(np.float32),
            (whiteners @ self.centres[..., None]).reshape(-1, 1).astype(np.float32),
            sizes[..., None].astype(np.float32),
            peaks[..., None].astype(np.float32),
        )

    @lazy
    def _mixing(self) -> Field:
        """[regions, all parts]."""
        n_regions = len(self.weights)
        own = (np.eye(n_regions)[..., None] * self.weights).reshape(n_regions, -1)
        return np.column_stack([(1 - UNSEEN) * own, np.full(n_regions, UNSEEN)]).astype(np.float32)

    def over_grey(self, levels: Floats) -> Floats:
        """A weighted sum of a Student t's entries is a Student t."""
        n_colours = self.features.n_colours
        to_grey = brightness(self.features.restoring)
        means = brightness(self.features.levels(self.centres[:, :n_colours].T))[:, None]
        scales = np.sqrt(self.scatters[:, :n_colours, :n_colours] @ to_grey @ to_grey)[:, None]
        bells = (1 + ((levels - means) / scales) ** 2 / FREEDOM) ** (-(FREEDOM + 1) / 2) / scales
        return np.asarray(self._mixing @ bells * poch(FREEDOM / 2, 0.5) / np.sqrt(FREEDOM * np.pi))

    def taken(self, order: Ints) -> "TextureDensities":
        parts = np.r_[np.arange(self.weights.size).reshape(self.weights.shape)[order].ravel(), -1]
        return replace(
            self,
            weights=self.weights[order],
            centres=self.centres[parts],
            scatters=self.scatters[parts],
        )
