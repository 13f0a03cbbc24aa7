"""One rung of the ladder of methods, applied to the lesson's image."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from chanviz.cache import lazy
from chanviz.lessons.segmentation.params import METHODS, Settings
from chanviz.lessons.segmentation.subject import Subject, fitted_model
from chanviz.lessons.segmentation.tiles import Sites, Tiles, affordable_pixels
from chanviz.lessons.shared.grey_image import Frame
from chanviz.lessons.shared.strokes import painted
from chanviz.maths.arrays import OUTSIDE, Floats, Ints, RegionMap
from chanviz.maths.segmentation.methods import Segmentation, dice, threshold_model, with_strokes
from chanviz.maths.segmentation.model import Probe
from chanviz.maths.segmentation.statistics import (
    agreement,
    best_pairing,
    joint_counts,
    region_moments,
)
from chanviz.maths.segmentation.strokes import unpainted_regions

DRAFT_PIXELS = 48_000

_MOST_KEPT = 8
_MOST_KEPT_PIXELS = 50_000_000


def with_doubt(posterior: Floats) -> Floats:
    """Below 1 while another region has a chance, however small, that rounding has swallowed."""
    return np.minimum(posterior, 1 - 1e-12) if np.count_nonzero(posterior) > 1 else posterior


class Doubts(NamedTuple):
    """The posterior [h, w, regions] and its entropy [h, w] in nats, for pictures."""

    posterior: NDArray[np.float16]
    entropy: NDArray[np.float16]


class Rung:
    """A method's map of every pixel, with its numbers.

    With `sites`, which only a draft of a large image has, the numbers are estimated from them and
    the pictures are a preview.
    """

    def __init__(
        self, subject: Subject, settings: Settings, is_draft: bool, sites: Sites | None = None
    ) -> None:
        self.subject, self.settings, self.is_draft, self.sites = subject, settings, is_draft, sites
        self.model = subject.derived(fitted_model, settings.fitted)
        self.strokes: RegionMap | None = None
        self.unpainted = list(range(settings.n_regions))
        if settings.thresholds:
            self.model = threshold_model(subject.grey.histogram, settings.thresholds)
        if settings.strength is not None:
            self.model = self.model.with_strength(settings.strength)
        if settings.strokes:
            self.strokes = sites.strokes if sites else painted(settings.strokes, subject.shape)
            assert self.strokes is not None
            taught = subject.image.pixels, subject.grey.mask, self.strokes
            self.model = with_strokes(self.model, *taught)
            if settings.method == "strokes":
                self.unpainted = unpainted_regions(*taught, settings.n_regions)
        self._kept: tuple[Frame | None, dict[object, Any]] = None, {}
        self._probed: tuple[tuple[int, int], Probe | None] | None = None
        self._agreed: tuple[Settings, float] | None = None
        self._mean_entropy: float | None = None

    def _applied(self, frame: Frame) -> Segmentation:
        """With a step it is a preview, which takes the pixels that it keeps for neighbours."""
        return replace(self.model, smoothing=self.model.smoothing / frame.step).apply(
            self.subject.image.pixels,
            self.subject.grey.mask,
            strokes=self.strokes,
            window=frame.slices,
            draft=frame.step > 1,
        )

    @lazy
    def _in_box(self) -> Segmentation:
        return self._applied(self.subject.box)

    @lazy
    def _in_tiles(self) -> Segmentation:
        assert self.sites
        return self.sites.tiles.applied(self.model, self.strokes)

    @lazy
    def region_map(self) -> RegionMap:
        """Of the whole image. Only the box around the mask needs deciding."""
        if self.subject.box == self.subject.uncropped:
            return self._in_box.region_map
        region_map = np.full(self.subject.shape, OUTSIDE, dtype=np.uint8)
        region_map[self.subject.box.slices] = self._applied(self.subject.box).region_map
        return region_map

    def in_full(self) -> Segmentation:
        """Every pixel of the image, as `segment` would give it."""
        uncropped = self.subject.uncropped
        return self._in_box if self.subject.box == uncropped else self._applied(uncropped)

    def at(self, row: int, column: int) -> Segmentation:
        """One pixel at full resolution, even in a draft."""
        return self._applied(Frame(row, row + 1, column, column + 1))

    def probe(self, row: int, column: int) -> Probe | None:
        known = self._probed
        if known is None or known[0] != (row, column):
            if probe := self.at(row, column).probe(0, 0):
                probe = replace(probe, posterior=with_doubt(probe.posterior))
            known = self._probed = (row, column), probe
        return known[1]

    @property
    def title(self) -> str:
        if self.settings.method == "otsu":
            return "Your thresholds" if self.settings.thresholds else "Otsu’s thresholds"
        return METHODS[self.settings.method]

    def _regions(self, sites: Sites | None) -> RegionMap:
        """At `sites`, or else at every pixel."""
        if self.sites:
            return self.sites.regions(self._in_tiles)
        return _counted(self.region_map, sites)

    @lazy
    def moments(self) -> tuple[Floats, Floats, Floats]:
        """Each region's share, and the mean and variance of its grey levels as they were given."""
        histogram, n_regions = self.subject.grey.histogram, self.settings.n_regions
        has_every_level = np.array_equal(histogram.levels, histogram.tops)
        if (rule := self.model.rule) and (has_every_level or self.sites):
            return histogram.moments(rule.apply(histogram.tops), n_regions)
        sizes, means, variances = region_moments(
            _counted(self.subject.grey.grey, self.sites),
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
        maps = _counted(self.subject.truth, self.sites), self._regions(self.sites)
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

    def agreement_with(self, other: "Rung") -> float:
        """The share of the pixels on which the two maps agree, once their regions are paired."""
        if other.is_draft and not self.is_draft:  # so that a finished rung remembers no draft
            return other.agreement_with(self)
        known = self._agreed
        if known is None or known[0] != other.settings:
            sites, size = self.sites or other.sites, self.settings.n_regions
            maps = self._regions(sites), other._regions(sites)
            counts = joint_counts(maps, size, _weights(sites))[:size, :size]
            known = self._agreed = other.settings, agreement(counts)
        return known[1]

    def kept(self, frame: Frame) -> dict[object, Any]:
        """A place for what is drawn over `frame`, so that a drag of the probe draws none again."""
        known = self._kept
        if known[0] != frame:
            known = self._kept = frame, {}
        return known[1]

    def drawn(self, frame: Frame) -> Frame:
        """The pixels of `frame` that this rung's pictures show."""
        return frame.thinned(DRAFT_PIXELS) if self.is_draft else frame

    def map_over(self, frame: Frame) -> RegionMap:
        if self.sites:
            return self._preview(frame).region_map
        return self.region_map[self.drawn(frame).slices]

    def _preview(self, frame: Frame) -> Segmentation:
        if "preview" not in (kept := self.kept(frame)):
            kept["preview"] = self._applied(self.drawn(frame))
        return kept["preview"]

    def doubts_over(self, frame: Frame) -> Doubts:
        if self.sites:
            posterior = self._preview(frame).posterior
            return Doubts(posterior.astype(np.float16), entr(posterior).sum(2).astype(np.float16))
        if "doubts" not in (kept := self.kept(frame)):
            kept["doubts"] = self._doubts(self.drawn(frame))
        return kept["doubts"]

    def _doubts(self, frame: Frame) -> Doubts:
        """Block by block, as the posterior of a large image would fill the memory."""
        posteriors = np.empty((*frame.shape, self.settings.n_regions), dtype=np.float16)
        entropies, total = np.empty(frame.shape, dtype=np.float16), 0.0
        for block, place in frame.blocks():
            posterior = self._applied(block).posterior
            entropy = entr(posterior).sum(axis=2)
            posteriors[place] = posterior[:: frame.step, :: frame.step]
            entropies[place] = entropy[:: frame.step, :: frame.step]
            total += entropy.sum(dtype=float)
        if frame.holds(self.subject.box):
            self._mean_entropy = total / self.subject.grey.histogram.counts.sum()
        return Doubts(posteriors, entropies)

    def mean_uncertainty(self, shown: Frame) -> float:
        """The posterior's mean entropy inside the mask. `shown` may share the work."""
        if self.sites:
            return self.sites.mean_entropy(self._in_tiles)
        if self._mean_entropy is None:
            self.doubts_over(shown if shown.holds(self.subject.box) else self.subject.whole)
        assert self._mean_entropy is not None
        return float(self._mean_entropy)


def _counted(field: NDArray[Any], sites: Sites | None) -> NDArray[Any]:
    return field[sites.places] if sites else field


def _weights(sites: Sites | None) -> Floats | None:
    return sites.weights if sites else None


class Rungs:
    """An image's last few finished rungs. A drag reuses those that it does not change."""

    def __init__(self, _: object) -> None:
        self._kept: dict[tuple[Subject, Settings], Rung] = {}
        self._unpainted: tuple[object, Sites] | None = None
        self._lock = threading.Lock()

    def get(self, subject: Subject, wanted: Sequence[Settings], is_draft: bool) -> list[Rung]:
        rungs = {each: rung for each in wanted if (rung := self._kept.get((subject, each)))}
        changed = [each for each in wanted if each not in rungs]
        n_affordable = affordable_pixels(wanted[0].n_regions) + DRAFT_PIXELS
        if is_draft and subject.box.n_pixels <= n_affordable:
            rungs |= {each: Rung(subject, each, is_draft=True) for each in changed}
        elif is_draft and (sites := self._sites_for(subject, wanted, changed)):
            rungs |= {each: Rung(subject, each, is_draft=True, sites=sites) for each in changed}
        else:
            rungs = {each: self._finished(subject, each) for each in wanted}
        return [rungs[each] for each in wanted]

    def _finished(self, subject: Subject, settings: Settings) -> Rung:
        key = subject, settings
        rung = self._kept.get(key) or Rung(subject, settings, is_draft=False)
        n_kept = np.clip(_MOST_KEPT_PIXELS // subject.uncropped.n_pixels, 2, _MOST_KEPT)
        with self._lock:
            others = [item for item in self._kept.items() if item[0] != key]
            self._kept = dict([*others, (key, rung)][-n_kept:])
        return rung

    def _sites_for(
        self, subject: Subject, wanted: Sequence[Settings], changed: Sequence[Settings]
    ) -> Sites | None:
        """None unless the drafts have the same strokes, and each a finished rung of its fit."""
        kept = {key[1]: rung for key, rung in self._kept.items() if key[0] is subject}
        latest = {settings.fitted: rung for settings, rung in kept.items()}
        ordered = sorted(wanted, key=lambda each: each not in changed)
        finished = [rung for each in ordered if (rung := kept.get(each) or latest.get(each.fitted))]
        if len(finished) < len(wanted) or len({each.strokes for each in changed}) != 1:
            return None
        key = subject, [rung.settings for rung in finished], [each.fitted for each in changed]
        known = self._unpainted
        if known is None or known[0] != key:
            maps = [rung.region_map for rung in finished]
            if subject.truth is not None:
                maps.append(subject.truth)
            models = [latest[each.fitted].model for each in changed]
            known = self._unpainted = key, Sites(Tiles(subject.image, maps, models), None)
        strokes = changed[0].strokes
        return Sites(known[1].tiles, painted(strokes, subject.shape)) if strokes else known[1]
