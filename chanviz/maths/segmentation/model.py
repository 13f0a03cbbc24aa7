"""A fitted model of an image's regions, and what applying it to pixels gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chanviz.cache import lazy
from chanviz.maths.arrays import (
    OUTSIDE,
    Bools,
    Floats,
    Ints,
    RegionMap,
    as_finite,
    read_only,
    require_number,
    require_whole,
)
from chanviz.maths.image_sample import (
    BandAxis,
    Box,
    bands_of,
    brightness,
    checked_image,
    luma_of,
    n_bands_of,
    shape_of,
)
from chanviz.maths.mixture.model import Mixture
from chanviz.maths.plots import PlotlyFigure, plotted
from chanviz.maths.segmentation.blocks import PosteriorReceiver, Progress, View, require_regions
from chanviz.maths.segmentation.gain_field import GainField
from chanviz.maths.segmentation.level_rules import LevelRule
from chanviz.maths.segmentation.marginals import Marginals
from chanviz.maths.segmentation.potts import (
    DRAFT_SWEEPS,
    MOST_STRENGTH,
    RULED_OUT,
    SWEEPS,
    Field,
    Spacing,
)
from chanviz.maths.segmentation.presmoothing import reach_of, smoothed
from chanviz.maths.segmentation.statistics import region_statistics
from chanviz.maths.segmentation.strays import Strays

__all__ = [
    "Box",
    "PosteriorReceiver",
    "Probe",
    "Progress",
    "RegionModel",
    "Segmentation",
    "checked_strokes",
    "require_regions",
]


@dataclass(frozen=True, eq=False, repr=False)
class RegionModel:
    """What `fit_regions` learned about an image's regions.

    posterior ~ priors x marginals(level) x exp(strength x neighbours that agree). The level is
    the pixel's, divided by `gain` and then smoothed. A stray first takes its neighbours' level.

    Attributes
    ----------
    priors, shares : ndarray, [regions]
        The priors in Bayes' rule, and the regions' expected shares of the image.
    gain : GainField or None
        The smooth field that multiplies the image.
    smoothing, strength : float
        The sd of the blur in pixels, and the nats for each neighbour that agrees.
    strays : Strays or None
        The hot and dead pixels, which were left out of the fit. They have a `count`.
    band_axis, spacing
        As given to `fit_regions`. `apply` takes pixels that are laid out in the same way.

    Examples
    --------
    >>> import chanviz as cv
    >>> model = cv.fit_regions([[10, 12, 90, 95]], 2, method="otsu")
    >>> model.apply([[99, 11]]).region_map.tolist()
    [[1, 0]]
    """

    method: str
    n_bands: int
    densities: Marginals
    priors: Floats
    shares: Floats
    level_range: tuple[float, float] = (0, 1)  # without strays
    gain: GainField | None = None
    smoothing: float = 0.0
    strength: float = 0.0
    aversions: Field | None = None  # the extra cost of borders between regions that seldom touch
    rule: LevelRule | None = None  # if the grey level alone decides
    mixture: Mixture | None = None
    strays: Strays | None = None
    band_axis: BandAxis = "auto"
    spacing: Spacing = None

    def __repr__(self) -> str:
        return (
            f"RegionModel(method={self.method!r}, n_regions={self.n_regions}, "
            f"n_bands={self.n_bands}, gain={bool(self.gain)}, smoothing={self.smoothing:.2g}, "
            f"strength={self.strength:.2g})"
        )

    @property
    def n_regions(self) -> int:
        return len(self.priors)

    @property
    def reach(self) -> int:
        """How many pixels away the level of a pixel looks."""
        return reach_of(self.smoothing) + (1 if self.strays else 0)

    def marginals(self, levels: ArrayLike) -> Floats:
        """Each region's density [..., regions] at grey `levels` [...]; in colour, that of luma."""
        at = as_finite("levels", levels)
        return self.densities.over_grey(at.ravel()).T.reshape(*at.shape, self.n_regions)

    def with_strength(self, strength: float) -> RegionModel:
        """The same model with another Potts strength, from 0 to 5."""
        require_number("strength", strength, MOST_STRENGTH)
        if self.method not in ("potts", "texture"):
            raise ValueError(f"strength needs the method 'potts' or 'texture'; got {self.method!r}")
        return replace(self, strength=float(strength))

    def renumbered(self, order: Ints) -> RegionModel:
        """The model whose region k is `order[k]` of this one."""
        return replace(
            self,
            densities=self.densities.taken(order),
            priors=self.priors[order],
            shares=self.shares[order],
            aversions=None if self.aversions is None else self.aversions[order][:, order],
        )

    def apply(
        self,
        pixels: ArrayLike,
        mask: ArrayLike | None = None,
        *,
        strokes: ArrayLike | None = None,
        window: Box | None = None,
        draft: bool = False,
        progress: Progress | None = None,
        on_posterior: PosteriorReceiver | None = None,
    ) -> Segmentation:
        """Find the regions of an image, or of a window of it.

        Parameters
        ----------
        pixels, mask, strokes, progress
            As for `segment`. They cover the whole image.
        window : tuple of slices, optional
            One for each axis. It gives that part of the whole map. With steps, as in
            ``np.s_[::8, ::8]``, it is a preview: the pixels it keeps are taken as neighbours.
        draft : bool
            Make fewer sweeps.
        on_posterior : callable, optional
            Is called with each block of the window and its posterior [regions, ...].

        Returns
        -------
        Segmentation
        """
        image, inside = checked_image(pixels, mask, self.band_axis)
        shape = shape_of(image)
        if self.n_bands not in (1, n_bands_of(image)):
            kind = "be in colour" if self.n_bands == 3 else f"have {self.n_bands} bands"
            raise ValueError(f"pixels must {kind}, as those had that the model was fitted to")
        for known in (self.spacing, self.gain and self.gain.box):
            if known and len(known) != len(shape):
                raise ValueError(f"pixels must have the model's {len(known)} axes; got {shape}")
        if self.rule and strokes is not None:
            raise ValueError(f"strokes do not go with the method {self.method!r}")
        painted, spans = checked_strokes(strokes, shape), _checked_window(window, shape)
        most = DRAFT_SWEEPS if draft else SWEEPS  # a weak prior settles sooner
        n_sweeps = min(most, DRAFT_SWEEPS + int(8 * self.strength)) if self.strength else 0
        view = View(self, image, inside, painted, spans, n_sweeps)
        return Segmentation(view.region_map(progress or (lambda _: None), on_posterior), self, view)

    def seen(self, pixels: NDArray[Any], inside: Bools, box: Box, spacing: Spacing) -> Floats:
        # What the densities describe, [n, *space], of the `pixels` [*space, bands] in `box`.
        # The first `n_bands` are levels. It may look `reach` pixels away.
        bands = bands_of(luma_of(pixels)[..., None] if self.n_bands == 1 else pixels, inside)
        if self.strays and not self.rule:
            bands = self.strays.repaired(bands, inside)
        if self.gain:
            bands /= self.gain.at(*(np.r_[side] for side in box))
        return smoothed(bands, inside, self.smoothing, spacing)

    def log_joint(self, bands: Floats) -> Field:
        """ln(prior x likelihood) [regions, *space] of `bands`, less each pixel's largest."""
        logs = self.densities.log_densities(bands.reshape(len(bands), -1))
        logs += np.log(np.maximum(self.priors, 1e-300))[:, None]
        logs -= logs.max(axis=0)
        return np.maximum(logs, RULED_OUT).astype(np.float32).reshape(-1, *bands.shape[1:])


@dataclass(frozen=True, eq=False)
class Probe:
    """One pixel: its `level` [bands] as the model sees it, and two arrays [regions].

    The posterior includes what its neighbours and any stroke say.
    """

    level: Floats
    likelihoods: Floats
    posterior: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """The regions of an image, as `segment` gives them.

    All but the map is computed on first use, from the arrays that were passed in: do not change
    them meanwhile.

    Attributes
    ----------
    region_map : ndarray of uint8
        In the image's shape without its bands. Regions are numbered from 0, the darkest first
        unless strokes gave the numbers. It is 255 outside the mask.
    model : RegionModel
        What was learned.

    Examples
    --------
    >>> import chanviz as cv
    >>> result = cv.segment([[10, 10, 10, 90]], 2, spacing=(2, 0.25))
    >>> result.shares.tolist()
    [0.75, 0.25]
    >>> [row["area"] for row in result.statistics()]
    [1.5, 0.5]
    """

    region_map: RegionMap
    model: RegionModel
    _view: View = field(repr=False)

    def __repr__(self) -> str:
        return (
            f"Segmentation(shape={self.region_map.shape}, method={self.model.method!r}, "
            f"shares={self.shares.round(3).tolist()})"
        )

    @property
    def thresholds(self) -> Floats | None:
        """The levels after which the region changes, if the grey level alone decides."""
        return read_only(self.model.rule.thresholds) if self.model.rule else None

    @property
    def mixture(self) -> Mixture | None:
        return self.model.mixture

    @property
    def strength(self) -> float:
        return self.model.strength

    @lazy
    def shares(self) -> Floats:
        """Each region's share of the map's pixels inside the mask."""
        sizes = [np.count_nonzero(self.region_map == k) for k in range(self.model.n_regions)]
        return np.array(sizes) / max(1, int(sum(sizes)))

    @lazy
    def posterior(self) -> Field:
        """The probabilities [*space, regions]; all 0 outside the mask."""
        return self._view.assembled(self._view.posterior, self.model.n_regions, np.float32)

    @lazy
    def gain(self) -> Floats | None:
        """The gain field [*space], about 1 on average, or None if the model has none."""
        gain = self.model.gain
        return gain.at(*(np.array(span) for span in self._view.spans)) if gain else None

    @lazy
    def levels(self) -> Floats:
        """The grey levels that `marginals` describe: gain removed, smoothed, NaN outside."""
        view, n_bands = self._view, self.model.n_bands
        return view.assembled(lambda box: brightness(view.levels(box)[:n_bands]), 1, float)[..., 0]

    def marginals(self, levels: ArrayLike) -> Floats:
        """Each region's density [..., regions] at grey `levels` [...]."""
        return self.model.marginals(levels)

    def probe(self, row: int, column: int, third: int | None = None) -> Probe | None:
        """The pixel at `region_map[row, column]`, or None outside. A volume takes three."""
        place = (row, column) if third is None else (row, column, third)
        if len(place) != self.region_map.ndim:
            raise ValueError(f"probe needs {self.region_map.ndim} indices; got {len(place)}")
        for name, index, size in zip(("row", "column", "third"), place, self._view.shape):  # noqa: B905
            require_whole(name, index, 0)
            if index >= size:
                raise ValueError(f"{name} must be below {size}; got {index}")
        if self.region_map[place] == OUTSIDE:
            return None
        block = tuple(slice(index, index + 1) for index in place)
        level = self._view.levels(block).reshape(-1, 1)
        likelihoods = np.exp(self.model.densities.log_densities(level))[:, 0]
        posterior = self._view.posterior(block).ravel().astype(float)
        return Probe(level[: self.model.n_bands, 0], likelihoods, posterior)

    def statistics(self, band_names: Sequence[str] | None = None) -> list[dict[str, float]]:
        """Describe each region's pixels, as they were given.

        Parameters
        ----------
        band_names : sequence of str, optional
            By default red, green and blue for a picture of three, or else band1, band2, ...

        Returns
        -------
        list of dict
            region, pixels, share; with a spacing, area or volume in its units; then mean, sd,
            min and max, which for several bands are red_mean and so on. The sd divides by the
            number of pixels. An empty region has NaN for these four.
        """
        model, spans = self.model, self._view.spans
        pixels = self._view.image[*(slice(span.start, span.stop, span.step) for span in spans)]
        spacing = model.spacing and np.multiply(model.spacing, [s.step for s in spans]).tolist()
        return region_statistics(pixels, self.region_map, model.n_regions, spacing, band_names)

    def plot(self, names: Sequence[str] = (), *, dark: bool = False) -> PlotlyFigure:
        """The region map as a Plotly figure, with a key; of a volume, its middle slice.

        Parameters
        ----------
        names : sequence of str, optional
            One for each region.
        dark : bool
            Draw for a dark page.
        """
        return plotted("segmentation", self, names=names, dark=dark)


def checked_strokes(strokes: ArrayLike | None, shape: tuple[int, ...]) -> NDArray[Any] | None:
    painted = None if strokes is None else np.asarray(strokes)
    if painted is not None and (painted.shape != shape or painted.dtype.kind not in "ui"):
        raise ValueError(
            f"strokes must be whole numbers in the image's shape {shape}; "
            f"got {painted.dtype} of shape {painted.shape}"
        )
    return painted


def _checked_window(window: Box | None, shape: tuple[int, ...]) -> tuple[range, ...]:
    window = (slice(None),) * len(shape) if window is None else window
    if isinstance(window, tuple) and [type(side) for side in window] == [slice] * len(shape):
        spans = tuple(range(size)[side] for size, side in zip(shape, window, strict=True))
        if all(span and span.step > 0 for span in spans):
            return spans
    raise ValueError(f"window must be {len(shape)} rising slices that hold a pixel; got {window!r}")
