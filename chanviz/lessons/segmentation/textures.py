"""The strokes on the lesson's image, and its features at them and in its pictures."""

from dataclasses import dataclass

import numpy as np

from chanviz.cache import lazy
from chanviz.lessons.segmentation.subject import Subject, canvas_of
from chanviz.lessons.shared.grey_image import Frame
from chanviz.maths.arrays import Floats, Ints, RegionMap
from chanviz.maths.segmentation.potts import Field
from chanviz.maths.segmentation.strokes import painted_places
from chanviz.maths.segmentation.texture.features import KINDS
from chanviz.maths.segmentation.texture.fitting import MOST_PAINTED
from chanviz.maths.segmentation.texture.separation import separations
from chanviz.maths.segmentation.texture.survey import TextureSurvey


class Textures:
    """One image's features. It keeps those of its overview, its last zoom and its last strokes."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.survey = TextureSurvey(
            np.atleast_3d(subject.image.pixels), subject.grey.mask, subject.spacing
        )
        self._zoomed: tuple[Frame, Field] | None = None
        self._painted: Painted | None = None

    def painted(self, strokes: str, n_regions: int, is_draft: bool) -> "Painted":
        wanted, known = Painted(self, strokes, n_regions, is_draft), self._painted
        self._painted = known = known if known is not None and known == wanted else wanted
        return known

    def over(self, frame: Frame, drawn: Frame) -> Field:
        """[features, h, w] at the pixels `drawn`, which are `frame` or fewer of them."""
        step = drawn.step // frame.step
        if frame == self.subject.overview:
            return self.overview[:, ::step, ::step]
        if (zoomed := self._zoomed) is None or zoomed[0] != frame:
            zoomed = self._zoomed = frame, self._computed(frame)
        return zoomed[1][:, ::step, ::step]

    @lazy
    def overview(self) -> Field:
        return self._computed(self.subject.overview)

    def _computed(self, frame: Frame) -> Field:
        return self.survey.at(np.mgrid[frame.slices].reshape(2, -1)).reshape(-1, *frame.shape)

    @lazy
    def limits(self) -> Floats:
        """[features, 2]: the values that a picture shows as its lowest and its highest."""
        low, high = np.quantile(self.survey.sample, [0.005, 0.995], axis=1)
        return np.column_stack([low, np.maximum(high, low + 1e-3)])


@dataclass(frozen=True)
class Painted:
    """What some strokes hold. A draft takes each pixel's features from the overview, near it."""

    textures: Textures
    strokes: str
    n_regions: int
    is_draft: bool

    @lazy
    def region_map(self) -> RegionMap:
        subject = self.textures.subject
        return subject.derived(canvas_of, subject.shape).painted(self.strokes)

    @lazy
    def _chosen(self) -> tuple[Ints, Ints]:
        image, inside = self.textures.survey.image, self.textures.survey.inside
        return painted_places(image, inside, self.region_map, self.n_regions, MOST_PAINTED)

    @property
    def regions(self) -> Ints:
        return self._chosen[1]

    @property
    def has_every_region(self) -> bool:
        return len(np.unique(self.regions)) == self.n_regions

    @lazy
    def features(self) -> Field:
        """[features, n], for the pixels of `regions`."""
        places, textures = self._chosen[0], self.textures
        if self.is_draft or not len(self.regions):
            return textures.overview[:, *within(textures.subject.overview, *places)]
        return textures.survey.at(places)

    @lazy
    def ranking(self) -> tuple[Ints, Floats]:
        """For each of KINDS, the feature that separates the regions best, and how well."""
        shares, kinds = (
            separations(self.features, self.regions),
            self.textures.survey.features.kinds,
        )
        best = np.array(
            [np.where(kinds == kind, shares, -1).argmax() for kind in range(len(KINDS))]
        )
        return best, shares[best]


def within(frame: Frame, rows: Ints, columns: Ints) -> tuple[Ints, Ints]:
    """For pixels of the image, the row and column of `frame` at them or just before."""
    return (rows - frame.top) // frame.step, (columns - frame.left) // frame.step
