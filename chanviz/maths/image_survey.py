"""What is measured on an image before regions are fitted: a sample, its noise and its gain."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.maths.arrays import Bools, Ints
from chanviz.maths.blended_regions import region_cores
from chanviz.maths.description_length import description_length
from chanviz.maths.gain_field import CLEAR_SAVING, GainField, levelling_gain, sharpening_gains
from chanviz.maths.image_sample import Sample, brightness, evenly_spread, sample_of
from chanviz.maths.lazy import lazy
from chanviz.maths.plateau_gain import plateau_gain
from chanviz.maths.presmoothing import smoothed, suitable_width

_LEAST_WIDTH = 0.6  # of the smoothing under which maps are made
_MOST_SITES = 8000


@dataclass(frozen=True, eq=False)
class Survey:
    """Each part is computed when it is first needed.

    `gain` is the option of `segment`. Under None a field must beat having none.
    """

    image: NDArray[Any]
    mask: Bools | None
    n_regions: int
    gain: bool | None
    _lengths: dict[GainField | None, float] = field(default_factory=dict, init=False)

    @lazy
    def sample(self) -> Sample:
        return sample_of(self.image, self.mask, self.n_regions + 1)

    @lazy
    def width(self) -> float:
        """Of the smoothing that suits the noise."""
        noisy = self.sample.unclipped()
        return suitable_width(noisy.bands, noisy.inside)

    @lazy
    def independent_gain(self) -> GainField | None:
        """The gain, if pixels are independent given the map."""
        _, sharpest = self._sharpening
        return self._checked(sharpest)

    @lazy
    def blended_gain(self) -> GainField | None:
        """The gain, if regions drift by nature or blend across their edges."""
        ramp, _ = self._sharpening
        return self._checked(self._levelling(ramp)) if ramp else None

    def _checked(self, proposed: GainField | None) -> GainField | None:
        if proposed is None or not len(self._sites):
            return proposed
        fields = [proposed, self._plateaus] if self._plateaus else [proposed]
        if best := self._shortest([None, *fields]):
            return best
        # These fields cancel steps, and may hide a true gain. Start again from none.
        return self._shortest([self._fresh, *fields] if self.gain else [None, self._fresh])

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

    def _levelling(self, start: GainField) -> GainField | None:
        cores_of = partial(region_cores, n_regions=self.n_regions)
        return levelling_gain(self._smooth, start, cores_of, bool(self.gain))

    @lazy
    def _sharpening(self) -> tuple[GainField | None, GainField | None]:
        if self.gain is not None and not self.gain:
            return None, None
        return sharpening_gains(self.image, self.mask, self.width, bool(self.gain))

    @lazy
    def _plateaus(self) -> GainField | None:
        return plateau_gain(self.image, self.mask)

    @lazy
    def _fresh(self) -> GainField | None:
        ramp, _ = self._sharpening
        assert ramp is not None
        flat = replace(ramp, coefficients=np.zeros_like(ramp.coefficients))
        return self._levelling(flat)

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
