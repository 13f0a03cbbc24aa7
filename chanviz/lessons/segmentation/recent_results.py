"""Which results of the segmentation lesson are kept, and which are drafts."""

import threading
from collections.abc import Sequence

import numpy as np

from chanviz.lessons.segmentation.params import Settings
from chanviz.lessons.segmentation.results import DRAFT_PIXELS, MethodResult
from chanviz.lessons.segmentation.subject import Subject, canvas_of
from chanviz.lessons.segmentation.texture_results import TextureDraft, TextureResult
from chanviz.lessons.segmentation.tiles import Tiles, TileSites, affordable_pixels
from chanviz.lessons.segmentation.volumes.results import (
    SolidResult,
    cut_result,
    cut_sites,
    grid_sites,
)
from chanviz.lessons.segmentation.volumes.solid import Cut, Solid

_MOST_KEPT = 8
_MOST_KEPT_PIXELS = 50_000_000


class RecentResults:
    """An image's last few finished results. A drag reuses those that it does not change."""

    def __init__(self, _: object) -> None:
        self._kept: dict[tuple[Subject, Settings], MethodResult] = {}
        self._unpainted: tuple[object, TileSites] | None = None
        self._lock = threading.Lock()

    def get(
        self, subject: Subject, wanted: Sequence[Settings], *, is_draft: bool, shows_doubts: bool
    ) -> list[MethodResult]:
        if isinstance(subject, Cut):
            return self._of_cut(subject, wanted, is_draft, shows_doubts)
        quick: dict[Settings, MethodResult] = {
            each: TextureDraft.of(subject, each)
            for each in wanted
            if is_draft and each.method == "texture" and (subject, each) not in self._kept
        }
        others = [each for each in wanted if each not in quick]
        found = iter(self._results(subject, others, is_draft, shows_doubts) if others else ())
        return [quick.get(each) or next(found) for each in wanted]

    def _of_cut(
        self, cut: Cut, wanted: Sequence[Settings], is_draft: bool, shows_doubts: bool
    ) -> list[MethodResult]:
        """Thresholds are counted all over the volume, and other drafts on the cut alone."""
        solid, found = cut.solid, list[MethodResult]()
        changed = [each for each in wanted if (solid, each) not in self._kept]
        is_by_level = all(each.method == "otsu" for each in changed)
        for each in wanted:
            if is_draft and each in changed and cut.image.mask.any():
                sites = solid.derived(grid_sites) if is_by_level else cut.derived(cut_sites)
                draft = SolidResult.draft(cut, each, sites=sites, doubts=shows_doubts)
                found.append(cut_result(draft, cut, is_draft))
            else:
                found.append(self._finished(solid, each).derived(cut_result, cut, is_draft))
        return found

    def _results(
        self, subject: Subject, wanted: Sequence[Settings], is_draft: bool, shows_doubts: bool
    ) -> list[MethodResult]:
        kept = {each: result for each in wanted if (result := self._kept.get((subject, each)))}
        changed = [each for each in wanted if each not in kept]
        has_potts = any(each.method == "potts" for each in changed)
        n_affordable = affordable_pixels(wanted[0].n_regions, has_potts) + DRAFT_PIXELS
        is_small = subject.box.n_pixels <= n_affordable
        sites = self._sites_for(subject, wanted, changed) if is_draft and not is_small else None
        if not (is_draft and (is_small or sites)):
            return [self._finished(subject, each) for each in wanted]
        return [
            kept.get(each)
            or MethodResult(subject, each, is_draft=True, shows_doubts=shows_doubts, sites=sites)
            for each in wanted
        ]

    def _finished(self, subject: Subject, settings: Settings) -> MethodResult:
        key = subject, settings
        kind: type[MethodResult] = TextureResult if settings.method == "texture" else MethodResult
        kind = SolidResult if isinstance(subject, Solid) else kind
        result = self._kept.get(key) or kind(subject, settings)
        n_kept = np.clip(_MOST_KEPT_PIXELS // subject.image.mask.size, 2, _MOST_KEPT)
        with self._lock:
            others = [item for item in self._kept.items() if item[0] != key]
            self._kept = dict([*others, (key, result)][-n_kept:])
        return result

    def _sites_for(
        self, subject: Subject, wanted: Sequence[Settings], changed: Sequence[Settings]
    ) -> TileSites | None:
        """None unless the drafts have the same strokes, and each a finished result of its fit."""
        kept = {key[1]: result for key, result in self._kept.items() if key[0] is subject}
        latest = {settings.fitted: result for settings, result in kept.items()}
        ordered = sorted(wanted, key=lambda each: each not in changed)
        finished = [
            result for each in ordered if (result := kept.get(each) or latest.get(each.fitted))
        ]
        if len(finished) < len(wanted) or len({each.strokes for each in changed}) != 1:
            return None
        key = subject, [result.settings for result in finished], [each.fitted for each in changed]
        known = self._unpainted
        if known is None or known[0] != key:
            maps = [result.region_map for result in finished]
            if subject.truth is not None:
                maps.append(subject.truth)
            models = [latest[each.fitted].model for each in changed]
            known = self._unpainted = key, TileSites(Tiles(subject.image, maps, models), None)
        strokes = changed[0].strokes
        canvas = subject.derived(canvas_of, subject.shape)
        return TileSites(known[1].tiles, canvas.painted(strokes)) if strokes else known[1]
