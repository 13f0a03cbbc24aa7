"""A model of regions that looks at the texture around each pixel."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.maths.arrays import Bools, Floats
from chanviz.maths.image_sample import Box, luma_of
from chanviz.maths.segmentation.model import RegionModel
from chanviz.maths.segmentation.potts import Spacing
from chanviz.maths.segmentation.texture.densities import TextureDensities
from chanviz.maths.segmentation.texture.features import REACH


@dataclass(frozen=True, eq=False, repr=False)
class TextureModel(RegionModel):
    """What strokes taught about each region's level and texture.

    `fit_regions` gives one for the method "texture". It knows no places, so it can be applied to
    other images that were taken in the same way: with the same bands, levels and pixel size.

    Attributes
    ----------
    n_axes : int
        2 if it learned from a picture, and 3 from a volume.
    priors : ndarray, [regions]
        The regions' estimated shares of the image that it learned from.
    strength : float
        The nats for each neighbour that agrees.
    names : tuple of str
        The regions' names, if it was saved with any.

    Examples
    --------
    >>> import chanviz as cv
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> spread = np.repeat([1, 4], 40)  # a calm half and a rough half, of equal mean
    >>> strokes = np.full((80, 80), 255)
    >>> strokes[10:70, 15], strokes[10:70, 65] = 0, 1
    >>> model = cv.fit_regions(rng.normal(0, spread, (80, 80)), 2, strokes=strokes)
    >>> model
    TextureModel(n_regions=2, n_bands=1, n_axes=2, strength=1)
    >>> model.apply(rng.normal(0, spread[::-1], (80, 80))).region_map[40, [10, 70]].tolist()
    [1, 0]
    """

    densities: TextureDensities
    n_axes: int = 2
    names: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return (
            f"TextureModel(n_regions={self.n_regions}, n_bands={self.n_bands}, "
            f"n_axes={self.n_axes}, strength={self.strength:.2g})"
        )

    @property
    def reach(self) -> int:
        return REACH

    def seen(self, pixels: NDArray[Any], inside: Bools, box: Box, spacing: Spacing) -> Floats:
        if inside.ndim != self.n_axes:
            kind = "a picture" if self.n_axes == 2 else "a volume"
            raise ValueError(f"pixels must be {kind}, as the model learned from one")
        features = self.densities.features
        bands = luma_of(pixels)[..., None] if self.n_bands == 1 else pixels
        found = features.of(bands, inside, spacing)
        levels = features.levels(found[: features.n_colours])
        return np.concatenate([levels, found], dtype=np.float32)
