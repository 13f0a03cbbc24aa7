"""Which gain field, if any, an image gets: the one that describes it most briefly.

A field can sharpen the histogram by cancelling the steps between regions. The map that is left
then follows the noise, and has long, ragged borders. So a field is judged by the cost of the map
and of the levels together (minimum description length), and not by the levels alone.
"""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.blended_regions import region_cores
from chanviz.maths.gain_field import CLEAR_SAVING, GainField, levelling_gain, sharpening_gains
from chanviz.maths.image_sample import Sample, brightness, evenly_spread
from chanviz.maths.lazy import lazy
from chanviz.maths.plateau_gain import plateau_gain
from chanviz.maths.presmoothing import smoothed
from chanviz.maths.region_marginals import N_BINS, Bins
from chanviz.maths.region_starts import otsu_split

_LEAST_WIDTH = 0.6  # of the smoothing under which maps are made
_MOST_SITES = 16_000


@dataclass(frozen=True, eq=False)
class GainChoice:
    """The gain of an image for each kind of region. `width` is the smoothing that suits its noise.

    If `is_forced`, only fields are compared; otherwise they must also beat having none.
    """

    image: NDArray[Any]
    mask: Bools | None
    sample: Sample
    n_regions: int
    width: float
    is_forced: bool
    _lengths: dict[GainField | None, float] = field(default_factory=dict, init=False)

    def for_independent_pixels(self) -> GainField | None:
        _, sharpest = self._sharpening
        return self._checked(sharpest)

    def for_blended_regions(self) -> GainField | None:
        ramp, _ = self._sharpening
        return self._checked(self._levelling(ramp, self.is_forced)) if ramp else None

    def _checked(self, proposed: GainField | None) -> GainField | None:
        if proposed is None or not len(self._sites):
            return proposed
        fields = [proposed, self._plateaus] if self._plateaus else [proposed]
        if best := self._shortest([None, *fields]):
            return best
        # These fields cancel steps, and may hide a true gain. Start again from none.
        return self._shortest([self._fresh, *fields] if self.is_forced else [None, self._fresh])

    def _shortest(self, fields: list[GainField | None]) -> GainField | None:
        """The first, unless a later one is clearly better. None stands for no gain."""
        best = fields[0]
        for other in fields[1:]:
            if self._length(other) < self._length(best) - CLEAR_SAVING:
                best = other
        return best

    def _length(self, gain: GainField | None) -> float:
        if gain not in self._lengths:
            sample, sites = self.sample, self._sites
            self._lengths[gain] = description_length(
                brightness(sample.bands).take(sites),
                brightness(self._smooth.bands).take(
                    [sites, sites - 1, sites - sample.inside.shape[1]]
                ),
                gain.at(sample.rows, sample.columns).take(sites) if gain else np.ones(len(sites)),
                self.n_regions,
            )
        return self._lengths[gain]

    def _levelling(self, start: GainField, is_forced: bool) -> GainField | None:
        cores_of = partial(region_cores, n_regions=self.n_regions)
        return levelling_gain(self._smooth, start, cores_of, is_forced)

    @lazy
    def _sharpening(self) -> tuple[GainField | None, GainField | None]:
        return sharpening_gains(self.image, self.mask, self.width, self.is_forced)

    @lazy
    def _plateaus(self) -> GainField | None:
        return plateau_gain(self.image, self.mask)

    @lazy
    def _fresh(self) -> GainField | None:
        ramp, _ = self._sharpening
        assert ramp is not None
        flat = replace(ramp, coefficients=np.zeros_like(ramp.coefficients))
        return self._levelling(flat, self.is_forced)

    @lazy
    def _smooth(self) -> Sample:
        sample = self.sample
        return sample.with_bands(
            smoothed(sample.bands, sample.inside, max(self.width, _LEAST_WIDTH))
        )

    @lazy
    def _sites(self) -> Ints:
        """Flat indices of pixels that have a neighbour to the left and one above."""
        inside = self.sample.inside
        has_both = inside[1:, 1:] & inside[:-1, 1:] & inside[1:, :-1]
        sites = np.flatnonzero(np.pad(has_both, ((1, 0), (1, 0))))
        return sites[evenly_spread(len(sites), _MOST_SITES)]


def description_length(levels: Floats, nearby: Floats, gain: Floats, n_regions: int) -> float:
    """H(region | regions to the left and above) + H(level | region), in nats, less a constant.

    The map is Otsu's split of `nearby` [3, n]: the smoothed levels at each of n pixels and at those
    two neighbours. A level is Laplacian about gain x its region's mean.
    """
    bins = Bins.around(nearby[0] / gain)
    binned = bins.of(nearby / gain)
    cuts, _ = otsu_split(np.bincount(binned[0], minlength=N_BINS), n_regions)
    regions, left, above = np.searchsorted(cuts, np.arange(N_BINS))[binned]
    counts = np.bincount((above * n_regions + left) * n_regions + regions, minlength=n_regions**3)
    of_map = entr(counts).sum() - entr(counts.reshape(-1, n_regions).sum(axis=1)).sum()

    sizes = np.bincount(regions)

    def means_of(values: Floats) -> Floats:
        return np.bincount(regions, values) / np.maximum(sizes, 1)

    def of_levels(misfits: Floats) -> float:
        return float(sizes @ np.log(np.maximum(means_of(misfits), bins.step / 4)))

    misfits = np.abs(levels / gain - means_of(levels / gain)[regions])
    # The noise may have come before the gain or after it.
    before, after = of_levels(misfits) + np.log(gain).sum(), of_levels(misfits * gain)
    return float(of_map + min(before, after)) / len(levels)
