"""What is measured on an image before regions are fitted: a sample, its noise and its gain."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.cache import lazy
from chanviz.maths.arrays import Bools, Ints
from chanviz.maths.image_sample import Sample, brightness, sample_of
from chanviz.maths.segmentation.blended_regions import region_cores
from chanviz.maths.segmentation.description_length import Length, length_under_gain, with_neighbours
from chanviz.maths.segmentation.gain_field import (
    CLEAR_SAVING,
    GainField,
    levelling_gain,
    sharpening_gains,
)
from chanviz.maths.segmentation.plateau_gain import plateau_gain
from chanviz.maths.segmentation.presmoothing import smoothed, suitable_width

_LEAST_WIDTH = 0.6  # of the smoothing under which maps are made
_MOST_SITES = 8000


@dataclass(frozen=True, eq=False)
class Survey:
    """Each part is computed when it is first needed.

    `gain` is the option of `segment`. Under None a field must beat having none. `wanted` are
    the flat indices of unusual pixels, some of which the sample must hold.
    """

    image: NDArray[Any]
    mask: Bools | None
    n_regions: int
    gain: bool | None
    wanted: Ints | None = None
    _lengths: dict[GainField | None, Length] = field(default_factory=dict, init=False)

    @lazy
    def sample(self) -> Sample:
        return sample_of(self.image, self.mask, self.n_regions + 1, self.wanted)

    @lazy
    def width(self) -> float:
        """Of the smoothing that suits the noise."""
        noisy = self.sample.unclipped()
        return suitable_width(noisy.bands, noisy.inside)

    @lazy
    def independent_gain(self) -> GainField | None:
        """The gain, if pixels are independent given the map."""
        _, sharpest = self._sharpening
        return (
            self._best_of(self._plausible(sharpest)) if sharpest and self._sites.size else sharpest
        )

    @lazy
    def blended_gain(self) -> GainField | None:
        """The gain, if regions drift by nature or blend across their edges."""
        ramp, _ = self._sharpening
        levelling = self._levelling(ramp) if ramp else None
        return self._best_of([levelling]) if levelling and self._sites.size else levelling

    def _best_of(self, proposed: list[GainField]) -> GainField | None:
        fields = [*proposed, *self._plausible(self._plateaus)]
        if best := self._shortest([None, *fields]):
            return best
        # These fields cancel steps, and may hide a true gain. Start again from none.
        return self._shortest([self._fresh, *fields] if self.gain else [None, self._fresh])

    def _plausible(self, gain: GainField | None) -> list[GainField]:
        """A field found with no map may draw regions of its own. The levels then fit worse."""
        worst = self._length(None).of_levels + CLEAR_SAVING / 2
        return [gain] if gain and self._length(gain).of_levels < worst else []

    def _shortest(self, fields: list[GainField | None]) -> GainField | None:
        """The first, unless a later one is clearly better. None stands for no gain."""
        best = fields[0]
        for other in fields[1:]:
            if self._length(other).total < self._length(best).total - CLEAR_SAVING:
                best = other
        return best

    def _length(self, gain: GainField | None) -> Length:
        if gain not in self._lengths:
            sample, sites = self.sample, self._sites[0]
            factors = gain.at(sample.rows, sample.columns) if gain else np.ones(sample.inside.shape)
            self._lengths[gain] = length_under_gain(
                levels=brightness(sample.bands).take(sites),
                smooth=brightness(self._smooth.bands).take(self._sites),
                gain=factors.take(sites),
                n_regions=self.n_regions,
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
        return with_neighbours(self.sample.inside, _MOST_SITES)
