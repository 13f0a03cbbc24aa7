"""One rung of the ladder of methods, applied to the lesson's image."""

import threading
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import entr

from chanviz.figures.regions import map_source, outline_source
from chanviz.maths.arrays import OUTSIDE, Floats, Ints, RegionMap
from chanviz.maths.histogram import Histogram
from chanviz.maths.region_model import Probe, Progress
from chanviz.maths.region_statistics import best_pairing
from chanviz.maths.region_strokes import unpainted_regions
from chanviz.maths.segmentation import (
    Segmentation,
    dice,
    region_confusion,
    threshold_model,
    with_strokes,
)
from chanviz.scenes.grey_image import Frame
from chanviz.scenes.segmentation_params import METHODS, Settings
from chanviz.scenes.segmentation_subject import DRAFT_PIXELS, Subject, fitted_model
from chanviz.scenes.strokes import painted

_MOST_KEPT = 8


def with_doubt(posterior: Floats) -> Floats:
    """Below 1 while another region has a chance, however small, that rounding has swallowed."""
    return np.minimum(posterior, 1 - 1e-12) if np.count_nonzero(posterior) > 1 else posterior


class Rung:
    """Numbers come from `whole`, over the frame `counted`; pictures from `seen`, over `frame`."""

    def __init__(self, subject: Subject, settings: Settings, frame: Frame, is_draft: bool) -> None:
        self.subject, self.settings, self.is_draft = subject, settings, is_draft
        self.counted, self.frame = (
            each.thinned(DRAFT_PIXELS) if is_draft else each for each in (subject.whole, frame)
        )
        self.model = subject.derived(fitted_model, settings.fitted)
        self.strokes: RegionMap | None = None
        self.unpainted = list(range(settings.n_regions))
        if settings.thresholds:
            self.model = threshold_model(subject.grey.histogram, settings.thresholds)
        if settings.strength is not None:
            self.model = self.model.with_strength(settings.strength)
        if settings.strokes:
            self._learn(self.counted.step if is_draft else 1)
        self.whole = self._applied(self.counted)
        self.seen = self.whole if self.frame == self.counted else self._applied(self.frame)
        # Other pictures of this rung, so that a drag of the probe draws none again.
        self.pictures: dict[object, str] = {}
        self._probed: tuple[tuple[int, int], Probe | None] | None = None

    def _learn(self, step: int) -> None:
        """From every `step`-th row and column, as a large canvas is too slow for a drag."""
        image, gain = self.subject.image, self.model.gain
        pixels, mask = image.pixels[::step, ::step], image.mask[::step, ::step]
        strokes = painted(self.settings.strokes, mask.shape)
        shrunk = replace(self.model, gain=gain.thinned(step)) if gain else self.model
        self.model = replace(with_strokes(shrunk, pixels, mask, strokes), gain=gain)
        self.strokes = strokes if step == 1 else None
        if self.settings.method == "strokes":
            self.unpainted = unpainted_regions(pixels, mask, strokes, self.settings.n_regions)

    def _applied(self, frame: Frame, progress: Progress | None = None) -> Segmentation:
        return self.model.apply(
            self.subject.image.pixels,
            self.subject.grey.mask,
            strokes=self.strokes,
            window=frame.slices,
            draft=self.is_draft and frame.step > 1,
            progress=progress,
        )

    def in_full(self, progress: Progress | None = None) -> Segmentation:
        """Every pixel of the image, as `segment` would give it."""
        height, width = self.subject.shape
        return self._applied(Frame(0, height, 0, width), progress)

    def at(self, row: int, column: int) -> Segmentation:
        """One pixel at full resolution, even where the pictures are a preview."""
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

    @cached_property
    def moments(self) -> tuple[Floats, Floats, Floats]:
        """Each region's share, and the mean and variance of its grey levels as they were given."""
        histogram = self.subject.grey.histogram
        if rule := self.model.rule:
            return histogram.moments(rule.apply(histogram.tops), self.settings.n_regions)
        inside = self.whole.region_map != OUTSIDE
        levels = self.subject.grey.grey[self.counted.slices][inside].astype(float)
        pixels = Histogram(levels, np.ones(len(levels)), levels, histogram.step)
        return pixels.moments(self.whole.region_map[inside], self.settings.n_regions)

    @property
    def explained(self) -> float:
        """The share of the grey levels' variance that lies between regions."""
        shares, means, variances = self.moments
        between = np.nansum(shares * (means - np.nansum(shares * means)) ** 2)
        return float(between / ((between + np.nansum(shares * variances)) or 1))

    @cached_property
    def _scored(self) -> tuple[tuple[int, ...], Ints]:
        assert self.subject.truth is not None
        size = max(self.subject.n_true, self.settings.n_regions)
        truth = self.subject.truth[self.counted.slices]
        confusion = region_confusion(truth, self.whole.region_map, size)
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

    @cached_property
    def uncertainty(self) -> Floats:
        """The posterior's entropy in nats, over `frame`."""
        return entr(self.seen.posterior).sum(axis=2)

    @cached_property
    def mean_uncertainty(self) -> float:
        whole = self.whole
        total = (self.uncertainty if whole is self.seen else entr(whole.posterior)).sum(dtype=float)
        return float(total / max(1, np.count_nonzero(whole.region_map != OUTSIDE)))

    @cached_property
    def map_picture(self) -> str:
        return map_source(self.seen.region_map, self.is_draft)

    @cached_property
    def outline_picture(self) -> str:
        return outline_source(self.seen.region_map)


class Rungs:
    """An image's last few finished rungs. A drag reuses those that it does not change."""

    def __init__(self, _: object) -> None:
        self._kept: dict[tuple[Subject, Settings, Frame], Rung] = {}
        self._lock = threading.Lock()

    def get(self, subject: Subject, settings: Settings, frame: Frame, is_draft: bool) -> Rung:
        key = subject, settings, frame
        rung = self._kept.get(key) or Rung(*key, is_draft)
        if not rung.is_draft:
            with self._lock:
                others = [item for item in self._kept.items() if item[0] != key]
                self._kept = dict([*others, (key, rung)][-_MOST_KEPT:])
        return rung
