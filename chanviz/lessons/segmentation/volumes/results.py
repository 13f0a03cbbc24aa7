"""A method's result on a whole volume, and its cut for the pictures."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chanviz.cache import lazy
from chanviz.lessons.segmentation.params import Settings
from chanviz.lessons.segmentation.results import Doubts, MethodResult, with_doubt
from chanviz.lessons.segmentation.tiles import Sites
from chanviz.lessons.segmentation.volumes.solid import Cut, Solid
from chanviz.lessons.segmentation.volumes.textures import SolidPainted, SolidTextures
from chanviz.lessons.shared.grey_image import Frame
from chanviz.maths.arrays import OUTSIDE, UNPAINTED, Floats, Ints, RegionMap
from chanviz.maths.image_sample import Box
from chanviz.maths.segmentation.model import Probe, RegionModel, Segmentation
from chanviz.maths.segmentation.potts import DRAFT_SWEEPS, Field, mean_field
from chanviz.maths.segmentation.texture.fitting import learned_texture
from chanviz.maths.segmentation.texture.model import TextureModel


@dataclass(frozen=True, eq=False)
class SolidResult(MethodResult):
    """Only "texture" learns from strokes. A draft decides only the cut that it is `near`."""

    subject: Solid
    near: Cut | None = None

    @classmethod
    def draft(cls, cut: Cut, settings: Settings, *, sites: Sites, doubts: bool) -> "SolidResult":
        return cls(cut.solid, settings, is_draft=True, shows_doubts=doubts, sites=sites, near=cut)

    @lazy
    def painted(self) -> SolidPainted:
        textures, settings = self.subject.derived(SolidTextures), self.settings
        cut = self.near or self.subject.cut("", 0)
        return textures.painted_in(cut, settings.strokes, settings.n_regions, self.is_draft)

    @lazy
    def strokes(self) -> RegionMap | None:
        return self.painted.region_map if self.settings.method == "texture" else None

    @lazy
    def unpainted(self) -> list[int]:
        return np.setdiff1d(np.arange(self.settings.n_regions), self.painted.regions).tolist()

    @lazy
    def model(self) -> RegionModel:
        if self.settings.method != "texture":
            return self.untaught
        painted, strength = self.painted, self.settings.strength
        return learned_texture(painted.textures.survey, painted.features, painted.regions, strength)

    def applied(self, window: Box | None, **options: Any) -> Segmentation:
        pixels, mask = self.subject.image.pixels, self.subject.grey.mask
        return self.model.apply(pixels, mask, strokes=self.strokes, window=window, **options)

    def _pass(self, with_doubts: bool) -> tuple[RegionMap, Doubts]:
        """Both have the volume's shape. Doubts that are not filled in take no memory."""
        shape, cut = self.subject.image.mask.shape, self.near
        window = cut.window if cut else self.subject.bounds
        regions, doubts = np.full(shape, OUTSIDE, np.uint8), Doubts(shape, self.settings.n_regions)

        def keep(block: Box, posterior: Field) -> None:
            moved = zip(window, block, strict=True)
            doubts.add(
                tuple(slice(a.start + b.start, a.start + b.stop) for a, b in moved), posterior
            )

        if cut and self.settings.method == "texture":
            posterior = self._previewed(cut)
            regions[window] = np.where(posterior.any(axis=0), posterior.argmax(axis=0), OUTSIDE)
            doubts.add(window, posterior)
        else:
            on_posterior = keep if with_doubts else None
            found = self.applied(window, draft=self.is_draft, on_posterior=on_posterior)
            regions[window] = found.region_map
        return regions, doubts

    def _previewed(self, cut: Cut) -> Field:
        """The features see in depth, and the prior does not."""
        assert self.strokes is not None
        features = self.painted.textures.on(cut, is_needed_exactly=True)
        log_joint, strokes = self.model.log_joint(features), self.strokes[cut.window]  # type: ignore[arg-type]
        is_painted = strokes != UNPAINTED
        log_joint[:, is_painted] = -np.inf
        log_joint[strokes[is_painted], is_painted] = 0
        inside = self.subject.image.mask[cut.window]
        return mean_field(log_joint, inside, self.model.strength, DRAFT_SWEEPS)

    @property
    def _keeps_doubts(self) -> bool:
        return self.shows_doubts or self.settings.method == "texture"

    @lazy
    def _first_pass(self) -> tuple[RegionMap, Doubts]:
        return self._pass(self._keeps_doubts)

    @lazy
    def region_map(self) -> RegionMap:
        return self._first_pass[0]

    @lazy
    def doubts(self) -> Doubts:
        return (self._first_pass if self._keeps_doubts else self._pass(True))[1]

    def in_full(self) -> Segmentation:
        return self.derived(SolidResult.applied, None)

    def _regions(self, sites: Sites | None) -> RegionMap:
        if sites and self.near and (rule := self.model.rule):
            return rule.apply(self.subject.grey.grey[sites.places])
        return super()._regions(sites)

    def sample(self) -> tuple[tuple[Ints, ...], RegionMap]:
        sites = self.sites or self.subject.derived(grid_sites)
        return sites.places, self._regions(sites)

    @lazy
    def mean_uncertainty(self) -> float:
        inside = self.near.image.mask if self.near else self.subject.image.mask
        return float(self.doubts.total_entropy / np.count_nonzero(inside))


def grid_sites(solid: Solid) -> Sites:
    return _standing_for_all(solid, solid.grid)


def cut_sites(cut: Cut) -> Sites:
    places = np.nonzero(cut.solid.image.mask[cut.slab])
    moved = (each + side.start for each, side in zip(places, cut.slab, strict=True))
    return _standing_for_all(cut.solid, tuple(moved))


def _standing_for_all(solid: Solid, places: tuple[Ints, ...]) -> Sites:
    n_sites = len(places[0])
    return Sites(places, np.full(n_sites, solid.grey.histogram.counts.sum() / n_sites))


def cut_result(whole: MethodResult, cut: Cut, is_draft: bool) -> "CutResult":
    assert isinstance(whole, SolidResult)
    return CutResult(
        subject=cut, settings=whole.settings, is_draft=is_draft, sites=whole.sites, of=whole
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class CutResult(MethodResult):
    """Its pictures and its probe are the cut's, and its numbers are the whole volume's."""

    subject: Cut
    of: SolidResult

    @lazy
    def model(self) -> RegionModel:
        return self.of.model

    @lazy
    def strokes(self) -> RegionMap | None:
        return None if self.of.strokes is None else self.subject.of(self.of.strokes)

    @lazy
    def unpainted(self) -> list[int]:
        return self.of.unpainted

    @lazy
    def moments(self) -> tuple[Floats, Floats, Floats]:
        return self.of.moments

    @lazy
    def _scored(self) -> tuple[tuple[int, ...], Ints]:
        return self.of._scored

    @lazy
    def mean_uncertainty(self) -> float:
        return self.of.mean_uncertainty

    @lazy
    def region_map(self) -> RegionMap:
        return self.subject.of(self.of.region_map)

    def agreement_with(self, other: MethodResult) -> float:
        assert isinstance(other, CutResult)
        return self.of.agreement_with(other.of)

    def sample(self) -> tuple[tuple[Ints, ...], RegionMap]:
        return self.of.sample()

    def in_full(self) -> Segmentation:
        return self.of.in_full()

    def region_at(self, row: int, column: int) -> int:
        return int(self.region_map[row, column])

    def map_over(self, frame: Frame) -> RegionMap:
        return self.region_map[self.drawn(frame).slices]

    def doubts_over(self, frame: Frame) -> tuple[NDArray[np.float16], NDArray[np.float16]]:
        doubts, cut, drawn = self.of.doubts, self.subject, self.drawn(frame).slices
        posterior = cut.of(np.moveaxis(doubts.posterior, 0, -1))[drawn]
        return np.moveaxis(posterior, -1, 0), cut.of(doubts.entropy)[drawn]

    def _probed(self, row: int, column: int) -> Probe | None:
        cut, model = self.subject, self.model
        voxel = cut.voxel((row, column))
        if not cut.image.mask[row, column]:
            return None
        if self.is_draft and isinstance(model, TextureModel):  # its reach is too long for a drag
            place = [at - side.start for at, side in zip(voxel, cut.window, strict=True)]
            seen = self.of.painted.textures.on(cut, is_needed_exactly=False)[:, *place, None]
            features = model.densities.features
            posterior = np.moveaxis(self.of.doubts.posterior, 0, -1)[voxel].astype(float)
            return Probe(
                features.levels(seen[: features.n_colours])[:, 0],
                np.exp(model.densities.log_densities(seen))[:, 0],
                with_doubt(posterior / posterior.sum()),
            )
        window = tuple(slice(at, at + 1) for at in voxel)
        probe = self.of.applied(window, draft=self.of.is_draft).probe(0, 0, 0)
        return replace(probe, posterior=with_doubt(probe.posterior)) if probe else None
