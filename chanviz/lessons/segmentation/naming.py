"""Which of the viewer's names goes with each region of a method's map."""

from collections.abc import Sequence

import numpy as np

from chanviz.lessons.segmentation.params import Settings
from chanviz.lessons.segmentation.results import DRAFT_PIXELS, MethodResult
from chanviz.lessons.segmentation.subject import Subject, decided_by_level, evened, fitted_model
from chanviz.lessons.segmentation.volumes.solid import Solid
from chanviz.lessons.shared.grey_image import Frame
from chanviz.lessons.shared.strokes import painted
from chanviz.maths.arrays import UNPAINTED, RegionMap
from chanviz.maths.segmentation.statistics import best_pairing, joint_counts


def name_order(result: MethodResult, strokes: str, *, names_truth: bool) -> Sequence[int]:
    """For each region, the place of its name in the viewer's list.

    The names are those of the true regions from the darkest, if `names_truth`. Otherwise they are
    those of the `strokes`, or without any, of the regions from the darkest. A method numbers its
    regions from the darkest unless it learns from the strokes, so the two may need pairing.
    """
    subject, settings = result.subject.whole, result.settings
    if names_truth and (settings.strokes or settings.n_regions != subject.n_true):
        return result.pairing
    order = list(range(max(settings.n_regions, subject.n_true)))
    if strokes and not (names_truth or settings.strokes):
        order[: settings.n_regions] = subject.derived(_painted_on, settings.fitted, strokes)
    return order


def _painted_on(subject: Subject, settings: Settings, strokes: str) -> list[int]:
    """For each region of a fit that saw no stroke, the region that was painted on it."""
    frame, size = subject.uncropped.thinned(DRAFT_PIXELS), settings.n_regions
    if isinstance(subject, Solid):
        model, marks = subject.derived(fitted_model, settings), subject.painted(strokes)
        places = np.nonzero((marks != UNPAINTED) & subject.image.mask)
        if not len(places[0]):
            return list(range(size))
        maps = marks[places], decided_by_level(model, evened(subject, model, places))
    else:
        maps = painted(strokes, frame.shape), subject.derived(_coarse_map, settings, frame)
    return best_pairing(joint_counts(maps, size)[:size, :size]).tolist()


def _coarse_map(subject: Subject, settings: Settings, frame: Frame) -> RegionMap:
    model, pixels = subject.derived(fitted_model, settings), subject.image.pixels
    return model.apply(pixels, subject.grey.mask, window=frame.slices, draft=True).region_map
