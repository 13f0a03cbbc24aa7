"""The results of the method "texture". A draft reuses the image's features, and so is quick."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chanviz.cache import lazy
from chanviz.lessons.segmentation.params import Settings
from chanviz.lessons.segmentation.results import DRAFT_PIXELS, Doubts, MethodResult
from chanviz.lessons.segmentation.subject import Subject
from chanviz.lessons.segmentation.textures import Painted, Textures, within
from chanviz.lessons.segmentation.tiles import Sites
from chanviz.lessons.shared.grey_image import Frame
from chanviz.maths.arrays import OUTSIDE, UNPAINTED, RegionMap
from chanviz.maths.bayes import most_probable
from chanviz.maths.segmentation.model import RegionModel
from chanviz.maths.segmentation.potts import DRAFT_SWEEPS, Field, mean_field
from chanviz.maths.segmentation.texture.fitting import learned_texture


@dataclass(frozen=True, eq=False)
class TextureResult(MethodResult):
    """Its strokes paint every region."""

    @lazy
    def painted(self) -> Painted:
        textures, settings = self.subject.derived(Textures), self.settings
        return textures.painted(settings.strokes, settings.n_regions, self.is_draft)

    @lazy
    def strokes(self) -> RegionMap:
        return self.painted.region_map

    @lazy
    def model(self) -> RegionModel:
        painted, strength = self.painted, self.settings.strength
        return learned_texture(painted.textures.survey, painted.features, painted.regions, strength)


@dataclass(frozen=True, eq=False)
class TextureDraft(TextureResult):
    """It decides every n-th row and column, each pixel by its features at full resolution."""

    @classmethod
    def of(cls, subject: Subject, settings: Settings) -> "TextureDraft":
        return cls(subject, settings, is_draft=True, sites=subject.derived(_grid_sites))

    def _posterior(self, frame: Frame) -> Field:
        drawn, model = self.drawn(frame), self.model
        log_joint = model.log_joint(self.painted.textures.over(frame, drawn))  # type: ignore[arg-type]
        strokes = self.strokes[drawn.slices]
        is_painted = strokes != UNPAINTED
        log_joint[:, is_painted] = -np.inf
        log_joint[strokes[is_painted], is_painted] = 0
        inside = self.subject.image.mask[drawn.slices]
        return mean_field(log_joint, inside, model.strength, DRAFT_SWEEPS)

    def _map(self, frame: Frame) -> RegionMap:
        posterior = self.derived(TextureDraft._posterior, frame)
        regions = most_probable(posterior.transpose(1, 2, 0))  # type: ignore[arg-type]
        return np.where(posterior.any(axis=0), regions, OUTSIDE).astype(np.uint8)

    def map_over(self, frame: Frame) -> RegionMap:
        return self.derived(TextureDraft._map, frame)

    def _regions(self, sites: Sites | None) -> RegionMap:
        assert sites
        overview = self.subject.overview
        return self.map_over(overview)[within(self.drawn(overview), *sites.places)]

    def _doubts_in(self, frame: Frame) -> Doubts:
        posterior = self.derived(TextureDraft._posterior, frame)
        doubts = Doubts(posterior.shape[1:], len(posterior))
        doubts.add(tuple(slice(0, size) for size in posterior.shape[1:]), posterior)
        return doubts

    def doubts_over(self, frame: Frame) -> tuple[NDArray[np.float16], NDArray[np.float16]]:
        doubts = self.derived(TextureDraft._doubts_in, frame)
        return doubts.posterior, doubts.entropy

    @lazy
    def mean_uncertainty(self) -> float:
        assert self.sites
        doubts = self.derived(TextureDraft._doubts_in, self.subject.overview)
        return float(doubts.total_entropy / len(self.sites.weights))


def _grid_sites(subject: Subject) -> Sites:
    frame = subject.overview.thinned(DRAFT_PIXELS)
    rows, columns = np.mgrid[frame.slices][:, subject.image.mask[frame.slices]]
    return Sites((rows, columns), np.full(len(rows), float(frame.step**2)))
