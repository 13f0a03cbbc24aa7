"""The strokes in a volume, and its features at them and on a cut."""

from dataclasses import dataclass

import numpy as np

from chanviz.cache import lazy
from chanviz.lessons.segmentation.textures import Painted, Textures
from chanviz.lessons.segmentation.volumes.solid import Cut, Solid
from chanviz.lessons.shared.strokes import of_page, with_page
from chanviz.maths.arrays import Ints, RegionMap
from chanviz.maths.segmentation.potts import Field
from chanviz.maths.segmentation.strokes import painted_places
from chanviz.maths.segmentation.texture.fitting import MOST_PAINTED


class SolidTextures(Textures):
    """It keeps the features of the last cut, and the last finished strokes."""

    subject: Solid
    _exact: tuple[int, Field] | None = None
    _finished: "SolidPainted | None" = None

    def painted_in(self, cut: Cut, strokes: str, n_regions: int, is_draft: bool) -> "SolidPainted":
        """A draft differs from the last finished strokes on `cut` alone."""
        known, wanted = self._finished, SolidPainted(self, strokes, n_regions, False)
        if known is not None and known == wanted:
            return known
        if is_draft and known is not None and known.n_regions == n_regions:
            draft = CutPainted(self, strokes, n_regions, True, cut, known)
            self._painted = last = self._painted if self._painted == draft else draft
            assert isinstance(last, CutPainted)
            return last
        self._finished = wanted
        return wanted

    def on(self, cut: Cut, *, is_needed_exactly: bool) -> Field:
        """[features, *cut.window]. Unless they are known, a preview leaves out the other slices."""
        survey, known = self.survey, self._exact
        if known is not None and known[0] == cut.page:
            return known[1]
        if not is_needed_exactly:
            inside = self.subject.image.mask[cut.window]
            return survey.features.of(survey.image[cut.window], inside, survey.spacing)
        places = np.mgrid[cut.window]
        features = survey.at(places.reshape(3, -1)).reshape(-1, *places.shape[1:])
        self._exact = cut.page, features
        return features


@dataclass(frozen=True)
class SolidPainted(Painted):
    textures: SolidTextures

    @lazy
    def region_map(self) -> RegionMap:
        return self.textures.subject.painted(self.strokes)

    @lazy
    def features(self) -> Field:
        survey = self.textures.survey
        if not len(self.regions):
            return np.empty((len(survey.features.kinds), 0), dtype=np.float32)
        return survey.at(self._chosen[0])


@dataclass(frozen=True)
class CutPainted(SolidPainted):
    """While a stroke is painted on `cut`, the other slices keep what they held `before`."""

    cut: Cut
    before: SolidPainted

    @lazy
    def region_map(self) -> RegionMap:
        page = self.cut.page
        return self.cut.solid.painted(with_page("", page, of_page(self.strokes, page)))

    @lazy
    def _own(self) -> tuple[Ints, Ints]:
        """Their places count within the cut's window."""
        image, window = self.cut.solid.image, self.cut.window
        pixels, mask, marks = image.pixels[window], image.mask[window], self.region_map[window]
        return painted_places(pixels, mask, marks, self.n_regions, MOST_PAINTED)

    @lazy
    def _others(self) -> Ints:
        depth = self.cut.plane.turn.axes[0]
        return np.flatnonzero(self.before._chosen[0][depth] != self.cut.window[depth].start)

    @property
    def regions(self) -> Ints:
        return np.r_[self._own[1], self.before.regions[self._others]]

    @lazy
    def features(self) -> Field:
        own = self.textures.on(self.cut, is_needed_exactly=True)[:, *self._own[0]]
        return np.hstack([own, self.before.features[:, self._others]])
