"""A fitted model of an image's regions, and what applying it to pixels gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chanviz.cache import lazy
from chanviz.maths.arrays import (
    OUTSIDE,
    UNPAINTED,
    Bools,
    Floats,
    Ints,
    RegionMap,
    as_finite,
    read_only,
    require_number,
    require_whole,
)
from chanviz.maths.bayes import most_probable
from chanviz.maths.image_sample import bands_of, brightness, checked_image, finite_inside, luma_of
from chanviz.maths.mixture.model import Mixture
from chanviz.maths.segmentation.gain_field import GainField
from chanviz.maths.segmentation.level_rules import LevelRule
from chanviz.maths.segmentation.marginals import Marginals
from chanviz.maths.segmentation.potts import (
    DRAFT_SWEEPS,
    MOST_STRENGTH,
    RULED_OUT,
    SWEEPS,
    Field,
    mean_field,
)
from chanviz.maths.segmentation.presmoothing import reach_of, smoothed
from chanviz.maths.segmentation.statistics import region_statistics
from chanviz.maths.segmentation.strays import Strays

Box = tuple[slice, slice]
Progress = Callable[[float], object]
PosteriorReceiver = Callable[[Box, Field], object]

WHOLE: Box = (slice(None), slice(None))

_BLOCK = 352  # pixels a side: a block's fields stay in the processor's cache


@dataclass(frozen=True, eq=False)
class RegionModel:
    """posterior ~ priors x marginals(level) x exp(strength x neighbours that agree).

    The level is the pixel's, divided by `gain` and then smoothed by a Gaussian of sd `smoothing`
    pixels. A stray first takes its neighbours' level, unless a `rule` decides.
    `shares` are the regions' expected shares of the image, before any strokes.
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
    strays: Strays | None = None  # hot and dead pixels, which were left out of the fit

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

    def with_strength(self, strength: float) -> "RegionModel":
        require_number("strength", strength, MOST_STRENGTH)
        if self.method != "potts":
            raise ValueError(f"strength needs the method 'potts'; got {self.method!r}")
        return replace(self, strength=float(strength))

    def renumbered(self, order: Ints) -> "RegionModel":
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
        window: Box = WHOLE,
        draft: bool = False,
        progress: Progress | None = None,
        on_posterior: PosteriorReceiver | None = None,
    ) -> "Segmentation":
        """The regions of `pixels[window]`. Pixels, mask and strokes cover the whole image.

        A window gives that part of the whole map. A window with steps, as in `np.s_[::8, ::8]`,
        is a preview: the pixels it keeps are taken as neighbours. `draft` makes fewer sweeps.
        `on_posterior` is called with each block of the window and its posterior [regions, h, w],
        which saves computing that again.
        """
        image, inside = checked_image(pixels, mask)
        if self.n_bands == 3 and image.ndim == 2:
            raise ValueError("pixels must be in colour, as the model was fitted in colour")
        if self.rule and strokes is not None:
            raise ValueError(f"strokes do not go with the method {self.method!r}")
        painted = checked_strokes(strokes, image.shape[:2])
        spans = _checked_window(window, image.shape)
        n_sweeps = (DRAFT_SWEEPS if draft else SWEEPS) if self.strength else 0
        view = _View(self, image, inside, painted, spans, n_sweeps)
        return Segmentation(view.region_map(progress or (lambda _: None), on_posterior), self, view)

    def log_joint(self, bands: Floats) -> Field:
        """ln(prior x likelihood) [regions, h, w] of `bands`, less each pixel's largest."""
        logs = self.densities.log_densities(bands.reshape(len(bands), -1))
        logs += np.log(np.maximum(self.priors, 1e-300))[:, None]
        logs -= logs.max(axis=0)
        return np.maximum(logs, RULED_OUT).astype(np.float32).reshape(-1, *bands.shape[1:])


@dataclass(frozen=True, eq=False)
class _View:
    """A model on a window of an image, worked out in overlapping blocks."""

    model: RegionModel
    image: NDArray[Any]
    mask: Bools | None
    strokes: NDArray[Any] | None
    spans: tuple[range, range]
    n_sweeps: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.spans[0]), len(self.spans[1])

    def region_map(self, progress: Progress, on_posterior: PosteriorReceiver | None) -> RegionMap:
        progress(0.0)
        rule, region_map = self.model.rule, np.empty(self.shape, dtype=np.uint8)
        blocks = list(self._blocks(in_strips=bool(rule) and not on_posterior))
        for n_done, block in enumerate(blocks, 1):
            if on_posterior or not rule:
                posterior = self.posterior(block)
            if on_posterior:
                on_posterior(block, posterior)
            region_map[block] = self._by_rule(rule, block) if rule else _likeliest(posterior)
            progress(n_done / len(blocks))
        return region_map

    def assembled(
        self, part: Callable[[Box], NDArray[Any]], depth: int, kind: type
    ) -> NDArray[Any]:
        """[h, w, depth] from a function that gives each block's [depth, h, w]."""
        whole: NDArray[Any] = np.empty((depth, *self.shape), dtype=kind)
        for block in self._blocks():
            whole[:, *block] = part(block)
        return np.moveaxis(whole, 0, -1)

    def posterior(self, block: Box) -> Field:
        if self.model.method == "otsu" and self.model.rule:
            regions = np.arange(self.model.n_regions)[:, None, None]
            return (self._by_rule(self.model.rule, block) == regions).astype(np.float32)
        source, core = self._source(block, self.n_sweeps + self.model.reach)
        levels, inside = self._levels(source)
        log_joint = self.model.log_joint(levels)
        if self.strokes is not None:
            strokes = self.strokes[source]
            rows, columns = np.nonzero(strokes != UNPAINTED)
            require_regions(strokes[rows, columns], self.model.n_regions)
            log_joint[:, rows, columns] = -np.inf
            log_joint[strokes[rows, columns], rows, columns] = 0
        model = self.model
        return mean_field(log_joint, inside, model.strength, self.n_sweeps, model.aversions)[
            :, *core
        ]

    def levels(self, block: Box) -> Floats:
        source, core = self._source(block, self.model.reach)
        levels, inside = self._levels(source)
        return np.where(inside, levels, np.nan)[:, *core]

    def _by_rule(self, rule: LevelRule, block: Box) -> RegionMap:
        source, _ = self._source(block, 0)
        pixels, mask = self.image[source], None if self.mask is None else self.mask[source]
        return rule.apply(luma_of(pixels), finite_inside(pixels, mask))

    def _levels(self, source: Box) -> tuple[Floats, Bools]:
        model, pixels = self.model, self.image[source]
        inside = finite_inside(pixels, None if self.mask is None else self.mask[source])
        inside = np.ones(pixels.shape[:2], dtype=bool) if inside is None else inside
        bands = bands_of(luma_of(pixels) if model.n_bands == 1 else pixels, inside)
        if model.strays and not model.rule:
            bands = model.strays.repaired(bands, inside)
        if model.gain:
            bands /= model.gain.at(*(np.r_[side] for side in source))
        return smoothed(bands, inside, model.smoothing), inside

    def _blocks(self, in_strips: bool = False) -> Iterator[Box]:
        """Near-equal blocks. Long strips suit a rule, which needs no neighbours."""
        height, width = self.shape
        tall = max(1, 2**20 // width) if in_strips else max(_BLOCK, _BLOCK**2 // width)
        wide = width if in_strips else max(_BLOCK, _BLOCK**2 // height)
        rows, columns = _cuts(height, tall), _cuts(width, wide)
        return product(rows, columns)

    def _source(self, block: Box, margin: int) -> tuple[Box, Box]:
        """The part of the image that holds `block` with a margin, and the block within that."""
        source, core = [], []
        for span, side, size in zip(self.spans, block, self.image.shape, strict=False):
            part, step = span[side], span.step
            before = min(margin, part.start // step)
            stop = min(size, part[-1] + margin * step + 1)
            source.append(slice(part.start - before * step, stop, step))
            core.append(slice(before, before + len(part)))
        return (source[0], source[1]), (core[0], core[1])


def _likeliest(posterior: Field) -> RegionMap:
    regions = most_probable(posterior.transpose(1, 2, 0))  # type: ignore[arg-type]
    return np.where(posterior.any(axis=0), regions, OUTSIDE).astype(np.uint8)


def _cuts(size: int, most: int) -> list[slice]:
    n_parts = -(-size // most)
    return [slice(size * part // n_parts, size * (part + 1) // n_parts) for part in range(n_parts)]


@dataclass(frozen=True, eq=False)
class Probe:
    """One pixel: its `level` [bands] as the model sees it, and two arrays [regions].

    The posterior includes what its neighbours and any stroke say.
    """

    level: Floats
    likelihoods: Floats
    posterior: Floats


@dataclass(frozen=True, eq=False)
class Segmentation:
    """`region_map` numbers the regions from 0 and is 255 outside the mask.

    The darkest region comes first, unless strokes gave the numbers. Everything else is computed
    on first use, from the arrays that were passed in: do not change them meanwhile.
    """

    region_map: RegionMap
    model: RegionModel
    _view: _View = field(repr=False)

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
        """[h, w, regions]; all 0 outside the mask."""
        return self._view.assembled(self._view.posterior, self.model.n_regions, np.float32)

    @lazy
    def gain(self) -> Floats | None:
        """The gain field [h, w], about 1 on average, or None if the model has none."""
        gain = self.model.gain
        return gain.at(*(np.array(span) for span in self._view.spans)) if gain else None

    @lazy
    def levels(self) -> Floats:
        """The grey levels [h, w] that `marginals` describe: gain removed, smoothed, NaN outside."""
        view = self._view
        return view.assembled(lambda block: brightness(view.levels(block)), 1, float)[..., 0]

    def marginals(self, levels: ArrayLike) -> Floats:
        return self.model.marginals(levels)

    def probe(self, row: int, column: int) -> Probe | None:
        """The pixel at `region_map[row, column]`, or None outside the mask."""
        height, width = self.region_map.shape
        for name, index, size in (("row", row, height), ("column", column, width)):
            require_whole(name, index, 0)
            if index >= size:
                raise ValueError(f"{name} must be below {size}; got {index}")
        if self.region_map[row, column] == OUTSIDE:
            return None
        block = slice(row, row + 1), slice(column, column + 1)
        level = self._view.levels(block)[:, 0]
        likelihoods = np.exp(self.model.densities.log_densities(level))[:, 0]
        return Probe(level[:, 0], likelihoods, self._view.posterior(block).ravel().astype(float))

    def statistics(self) -> list[dict[str, float]]:
        """A row for each region, of the pixels as they were given."""
        window = tuple(slice(span.start, span.stop, span.step) for span in self._view.spans)
        return region_statistics(self._view.image[window], self.region_map, self.model.n_regions)


def checked_strokes(strokes: ArrayLike | None, shape: tuple[int, ...]) -> NDArray[Any] | None:
    painted = None if strokes is None else np.asarray(strokes)
    if painted is not None and (painted.shape != shape or painted.dtype.kind not in "ui"):
        raise ValueError(
            f"strokes must be whole numbers in the image's shape {shape}; "
            f"got {painted.dtype} of shape {painted.shape}"
        )
    return painted


def require_regions(painted: NDArray[Any], n_regions: int) -> None:
    if len(wrong := painted[(painted < 0) | (painted >= n_regions)]):
        raise ValueError(
            f"strokes must hold regions from 0 to {n_regions - 1}, or {UNPAINTED} where nothing "
            f"is painted; got {wrong[0]}"
        )


def _checked_window(window: Box, shape: tuple[int, ...]) -> tuple[range, range]:
    if isinstance(window, tuple) and [type(side) for side in window] == [slice, slice]:
        rows, columns = range(shape[0])[window[0]], range(shape[1])[window[1]]
        if rows and columns and rows.step > 0 and columns.step > 0:
            return rows, columns
    raise ValueError(f"window must be two rising slices that hold a pixel; got {window!r}")
