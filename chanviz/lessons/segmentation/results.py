"""A method's result on the lesson's image: its map, its numbers and its posterior."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from chanviz.cache import Cache, lazy
from chanviz.lessons.segmentation.params import METHODS, WITH_NEIGHBOURS, Settings
from chanviz.lessons.segmentation.subject import Subject, canvas_of, fitted_model
from chanviz.lessons.segmentation.tiles import Sites, TileSites
from chanviz.lessons.shared.grey_image import Frame
from chanviz.maths.arrays import OUTSIDE, Floats, Ints, RegionMap
from chanviz.maths.segmentation.methods import (
    RegionModel,
    Segmentation,
    dice,
    threshold_model,
    with_strokes,
)
from chanviz.maths.segmentation.model import Box, PosteriorReceiver, Probe
from chanviz.maths.segmentation.potts import Field
from chanviz.maths.segmentation.statistics import (
    agreement,
    best_pairing,
    joint_counts,
    region_moments,
)
from chanviz.maths.segmentation.strokes import unpainted_regions

DRAFT_PIXELS = 48_000

_LEAST_HALF = 2.0**-14  # smaller numbers are turned into half precision 20 times more slowly


def with_doubt(posterior: Floats) -> Floats:
    """Below 1 while another region has a chance, however small, that rounding has swallowed."""
    return np.minimum(posterior, 1 - 1e-12) if np.count_nonzero(posterior) > 1 else posterior


class Doubts:
    """The posterior [regions, h, w] and its entropy [h, w] in nats, at every `step`-th pixel.

    They are collected block by block, as the posterior of a large image would fill the memory.
    """

    def __init__(self, shape: tuple[int, ...], n_regions: int, step: int = 1) -> None:
        self.posterior = np.zeros((n_regions, *shape), dtype=np.float16)
        self.entropy = np.zeros(shape, dtype=np.float16)
        self.step, self.total_entropy = step, 0.0

    def add(self, block: Box, posterior: Field) -> None:
        step, entropy = self.step, entr(posterior).sum(axis=0)
        kept = [slice(-side.start % step, None, step) for side in block]
        place = [slice(-(-side.start // step), -(-side.stop // step)) for side in block]
        self.posterior[:, *place] = np.maximum(posterior[:, *kept], _LEAST_HALF)
        self.entropy[*place] = np.maximum(entropy[*kept], _LEAST_HALF)
        self.total_entropy += entropy.sum(dtype=float)


class Decided(NamedTuple):
    """One pass over some pixels. `doubts` are filled in only if they were asked for."""

    segmentation: Segmentation
    doubts: Doubts


@dataclass(frozen=True, eq=False)
class MethodResult(Cache):
    """A method's map of every pixel, with its numbers.

    With `sites`, which only a draft of a large image has, the numbers are estimated from them and
    the pictures are a preview. Only a draft that `shows_doubts` can give them.
    """

    subject: Subject
    settings: Settings
    is_draft: bool = False
    shows_doubts: bool = False
    sites: Sites | None = None
    # By the other result's settings, so that the result itself need not be kept.
    _agreements: dict[Settings, float] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.subject.whole.derived(fitted_model, self.settings.fitted)  # may refuse the settings

    @lazy
    def strokes(self) -> RegionMap | None:
        if not self.settings.strokes:
            return None
        if isinstance(self.sites, TileSites):
            return self.sites.strokes
        return self.subject.derived(canvas_of, self.subject.shape).painted(self.settings.strokes)

    @property
    def untaught(self) -> RegionModel:
        """The model before any stroke."""
        subject, settings = self.subject, self.settings
        model = subject.derived(fitted_model, settings.fitted)
        if settings.thresholds and model.rule:
            levels = _completed(settings.thresholds, model.rule.thresholds.tolist())
            model = threshold_model(subject.grey.histogram, levels)
            model = replace(model, band_axis=subject.band_axis, spacing=subject.spacing)
        return model if settings.strength is None else model.with_strength(settings.strength)

    @lazy
    def model(self) -> RegionModel:
        if self.strokes is None:
            return self.untaught
        pixels, mask = self.subject.image.pixels, self.subject.grey.mask
        return with_strokes(self.untaught, pixels, mask, self.strokes)

    @lazy
    def unpainted(self) -> list[int]:
        pixels, mask = self.subject.image.pixels, self.subject.grey.mask
        if self.strokes is None:
            return list(range(self.settings.n_regions))
        return unpainted_regions(pixels, mask, self.strokes, self.settings.n_regions)

    @property
    def _keeps_doubts(self) -> bool:
        """A finished map keeps them for a change of view, unless it is made without a posterior."""
        return self.shows_doubts if self.is_draft else not self.model.rule

    def _applied(self, frame: Frame, on_posterior: PosteriorReceiver | None = None) -> Segmentation:
        """With a step it is a preview, which takes the pixels that it keeps for neighbours."""
        return replace(self.model, smoothing=self.model.smoothing / frame.step).apply(
            self.subject.image.pixels,
            self.subject.grey.mask,
            strokes=self.strokes,
            window=frame.slices,
            draft=frame.step > 1,
            on_posterior=on_posterior,
        )

    def _decided(self, frame: Frame, with_doubts: bool) -> Decided:
        """The doubts are for a picture of `frame`. Only a preview skips the pixels in between."""
        drawn = self.drawn(frame)
        decided = drawn if self.sites else drawn._replace(step=1)
        doubts = Doubts(drawn.shape, self.settings.n_regions, drawn.step // decided.step)
        return Decided(self._applied(decided, doubts.add if with_doubts else None), doubts)

    @lazy
    def _in_box(self) -> Decided:
        return self._decided(self.subject.overview, self._keeps_doubts)

    @lazy
    def _in_tiles(self) -> Decided:
        assert isinstance(self.sites, TileSites)
        doubts = Doubts(self.sites.tiles.is_core.shape, self.settings.n_regions)
        on_posterior = doubts.add if self.shows_doubts else None
        return Decided(self.sites.tiles.applied(self.model, self.strokes, on_posterior), doubts)

    @lazy
    def region_map(self) -> RegionMap:
        """Of the whole image. Only the box around the mask needs deciding."""
        if self.subject.box == self.subject.uncropped:
            return self._in_box.segmentation.region_map
        region_map = np.full(self.subject.shape, OUTSIDE, dtype=np.uint8)
        region_map[self.subject.box.slices] = self._in_box.segmentation.region_map
        return region_map

    def in_full(self) -> Segmentation:
        """Every pixel of the image, as `segment` would give it."""
        if self.subject.box == self.subject.uncropped:
            return self._in_box.segmentation
        return self._applied(self.subject.uncropped)

    def at(self, row: int, column: int) -> Segmentation:
        """One pixel at full resolution, even in a draft."""
        return self._applied(Frame(row, row + 1, column, column + 1))

    def region_at(self, row: int, column: int) -> int:
        return int(self.at(row, column).region_map.item())

    def sample(self) -> tuple[tuple[Ints, ...], RegionMap]:
        """The places of some pixels inside the mask, and their regions."""
        if not self.sites:
            return self.subject.grid, self.region_map[self.subject.grid]
        frame, drawn = self.subject.overview, self.drawn(self.subject.overview)
        inside = self.subject.image.mask[drawn.slices]
        return tuple(np.mgrid[drawn.slices][:, inside]), self.map_over(frame)[inside]

    def probe(self, row: int, column: int) -> Probe | None:
        return self.derived(type(self)._probed, row, column)

    def _probed(self, row: int, column: int) -> Probe | None:
        probe = self.at(row, column).probe(0, 0)
        return replace(probe, posterior=with_doubt(probe.posterior)) if probe else None

    @property
    def title(self) -> str:
        if self.settings.method == "otsu":
            return "Your thresholds" if self.settings.thresholds else "Automatic thresholds"
        return METHODS[self.settings.method]

    def _regions(self, sites: Sites | None) -> RegionMap:
        """At `sites`, or else at every pixel."""
        if isinstance(self.sites, TileSites):
            return self.sites.regions(self._in_tiles.segmentation)
        return _at_sites(self.region_map, sites)

    @lazy
    def moments(self) -> tuple[Floats, Floats, Floats]:
        """Each region's share, and the mean and variance of its grey levels as they were given."""
        histogram, n_regions = self.subject.grey.histogram, self.settings.n_regions
        has_every_level = np.array_equal(histogram.levels, histogram.tops)
        if (rule := self.model.rule) and (has_every_level or self.sites):
            return histogram.moments(rule.apply(histogram.tops), n_regions)
        sizes, means, variances = region_moments(
            _at_sites(self.subject.grey.grey, self.sites),
            self._regions(self.sites),
            n_regions,
            weights=_weights(self.sites),
        )
        return sizes / sizes.sum(), means, variances

    @property
    def explained(self) -> float:
        """The share of the grey levels' variance that lies between regions."""
        shares, means, variances = self.moments
        between = np.nansum(shares * (means - np.nansum(shares * means)) ** 2)
        return float(between / ((between + np.nansum(shares * variances)) or 1))

    @lazy
    def _scored(self) -> tuple[tuple[int, ...], Ints]:
        assert self.subject.truth is not None
        size = max(self.subject.n_true, self.settings.n_regions)
        maps = _at_sites(self.subject.truth, self.sites), self._regions(self.sites)
        confusion = joint_counts(maps, size, _weights(self.sites))[:size, :size]
        pairing = best_pairing(confusion)
        return tuple(pairing.tolist()), confusion[pairing]

    @property
    def pairing(self) -> tuple[int, ...]:
        """The true region that goes with each decided one. The side with fewer gets empty ones."""
        return self._scored[0]

    @property
    def confusion(self) -> Ints:
        """counts[true, decided], with the rows in the order of `pairing`."""
        return self._scored[1]

    @property
    def mean_dice(self) -> float:
        """Over the true regions; one that has no partner scores 0."""
        return float(dice(self.confusion).sum() / self.subject.n_true)

    def numbers(self) -> dict[str, Any]:
        model, (shares, means, _) = self.model, self.moments
        found: dict[str, Any] = {"variance_explained": self.explained}
        found |= {"region_shares": shares, "region_means": means}
        if self.subject.truth is not None:
            found |= {"mean_dice": self.mean_dice, "dice": dice(self.confusion)}
            found["confusion"] = self.confusion
        if rule := model.rule:
            found |= {"thresholds": rule.thresholds, "region_between_thresholds": rule.regions}
        if (fit := model.mixture) and model.n_bands == 1:
            found["mixture"] = {
                "weights": fit.weights,
                "means": fit.means,
                "variances": fit.variances,
            }
        if model.method in WITH_NEIGHBOURS:
            found |= {"strength": model.strength, "smoothing": model.smoothing}
        return found

    def agreement_with(self, other: "MethodResult") -> float:
        """The share of the pixels on which the two maps agree, once their regions are paired."""
        if other.is_draft and not self.is_draft:  # so that a finished result remembers no draft
            return other.agreement_with(self)
        if other.settings not in self._agreements:
            # A draft that has tiles knows no other pixels.
            sites = other.sites if isinstance(other.sites, TileSites) else self.sites or other.sites
            size = self.settings.n_regions
            maps = self._regions(sites), other._regions(sites)
            counts = joint_counts(maps, size, _weights(sites))[:size, :size]
            self._agreements[other.settings] = agreement(counts)
        return self._agreements[other.settings]

    def drawn(self, frame: Frame) -> Frame:
        """The pixels of `frame` that this result's pictures show."""
        return frame.thinned(DRAFT_PIXELS) if self.is_draft else frame

    def map_over(self, frame: Frame) -> RegionMap:
        if self.sites:
            preview = self.derived(MethodResult._decided, frame, self.shows_doubts)
            return preview.segmentation.region_map
        return self.region_map[self.drawn(frame).slices]

    @lazy
    def _doubts(self) -> Doubts:
        """Over the subject's overview."""
        is_kept = self._keeps_doubts
        return (self._in_box if is_kept else self._decided(self.subject.overview, True)).doubts

    def doubts_over(self, frame: Frame) -> tuple[NDArray[np.float16], NDArray[np.float16]]:
        """The posterior and the entropy. Only a zoom that needs finer pixels computes them anew."""
        drawn, overview = self.drawn(frame), self.drawn(self.subject.overview)
        if self.sites or drawn.step < overview.step:
            doubts = self.derived(MethodResult._decided, frame, True).doubts
            return doubts.posterior, doubts.entropy
        posterior, entropy = self._doubts.posterior, self._doubts.entropy
        for axis in (-2, -1):  # beyond the overview all is masked, so any value will do
            places = (np.r_[drawn.slices[axis]] - overview.slices[axis].start) // overview.step
            posterior = posterior.take(places, axis, mode="clip")
            entropy = entropy.take(places, axis, mode="clip")
        return posterior, entropy

    @lazy
    def mean_uncertainty(self) -> float:
        """The posterior's mean entropy inside the mask."""
        if isinstance(self.sites, TileSites):
            return self.sites.mean_entropy(self._in_tiles.doubts.entropy)
        return float(self._doubts.total_entropy / self.subject.grey.histogram.counts.sum())


def _completed(own: Sequence[float], automatic: list[float]) -> list[float]:
    """Each of the viewer's thresholds takes the place of the nearest automatic one."""
    for level in own:
        automatic.pop(int(np.abs(np.subtract(automatic, level)).argmin()))
    return sorted([*own, *automatic])


def _at_sites(values: NDArray[Any], sites: Sites | None) -> NDArray[Any]:
    return values[sites.places] if sites else values


def _weights(sites: Sites | None) -> Floats | None:
    return sites.weights if sites else None
