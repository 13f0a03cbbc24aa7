"""What the segmentation lesson has worked out for one set of parameters."""

from collections.abc import Sequence

import numpy as np

from chanviz.engine.data.datasets import IMAGES, Dataset
from chanviz.engine.names import named
from chanviz.engine.params import Changes, window_of
from chanviz.lessons.segmentation.naming import name_order
from chanviz.lessons.segmentation.params import (
    NEED_STROKES,
    TAUGHT_BY_STROKES,
    WITH_GAIN,
    WITH_NEIGHBOURS,
    Params,
    Settings,
)
from chanviz.lessons.segmentation.recent_results import RecentResults
from chanviz.lessons.segmentation.results import MethodResult, with_doubt
from chanviz.lessons.segmentation.subject import (
    Subject,
    gain_range,
    level_bars,
    raw_bars,
    subject_of,
)
from chanviz.lessons.segmentation.textures import Painted, Textures
from chanviz.lessons.segmentation.volumes.solid import Cut, Solid
from chanviz.lessons.segmentation.volumes.textures import SolidTextures
from chanviz.lessons.shared.grey_image import Bars, Frame
from chanviz.lessons.shared.pixels import pixel_of
from chanviz.lessons.shared.strokes import of_page, on_page, require_room, up_to, with_page
from chanviz.maths.arrays import Floats
from chanviz.maths.bayes import bayes_rule
from chanviz.maths.segmentation.methods import Method
from chanviz.maths.segmentation.model import Probe
from chanviz.maths.segmentation.potts import Field

_TISSUES = ("fluid", "grey", "white")
TRUE_NAMES = {
    "brain": _TISSUES,
    "brain-uneven": _TISSUES,
    "patchwork": ("brick", "grass", "gravel"),
}


class Model:
    """`result` is that of the chosen method. `rival` is there only in a view that compares.

    Of a volume, `subject` is the `cut` on show. `taught` are the strokes there, and `teaching`
    those that the model learns from.
    """

    shows_doubts = False

    def __init__(self, params: Params, data: Dataset, draft: bool) -> None:
        self.params, self.title, self.is_draft = params, data.title, draft
        kind = Solid if data.volume and data.volume.n_slices > 1 else Subject
        subject = data.derived(subject_of, params.background == "ignore", kind)
        self.cut: Cut | None = None
        self.every_stroke = params.strokes
        if isinstance(subject, Solid):
            # Strokes that name no slice must not move with the slider.
            self.every_stroke = on_page(params.strokes, subject.cut("", 0).page)
            subject = self.cut = subject.cut(params.plane, params.slice)
        self.subject = subject
        self.is_own = params.data not in IMAGES
        self.learners = NEED_STROKES if self.cut else TAUGHT_BY_STROKES
        self.band = min(params.band, subject.n_bands)
        self.is_scored = subject.truth is not None
        self.region = min(params.region, params.n_regions - 1)
        self.strokes = of_page(self.every_stroke, subject.page)  # on the slice that is shown
        self.taught = up_to(self.strokes, params.n_regions)
        self.teaching = up_to(self.every_stroke, params.n_regions) if self.cut else self.taught
        self.site = pixel_of(params.probe, subject.shape)
        self.probe_place = subject.lattice.centre_of(self.site)
        # An uploaded mask is shown with all that it leaves out.
        shown = window_of(params.zoom) or (subject.lattice.canvas if params.mask else None)
        self.frame = subject.frame_of(shown)
        self.window = window_of(params.zoom) or subject.extent(self.frame)
        self.results = data.derived(RecentResults).get(
            subject, self.compared(), is_draft=draft, shows_doubts=self.shows_doubts
        )
        self.result, *rivals = self.results
        self.rival = rivals[0] if rivals else None
        self.names_truth = self.is_scored and len(params.names) == subject.n_true
        self.is_estimated = any(result.sites for result in self.results)

    def compared(self) -> list[Settings]:
        """The methods on show, the chosen one first."""
        return [self.settings_for(self.params.method)]

    @property
    def painted(self) -> Painted:
        n_regions = self.params.n_regions
        if cut := self.cut:
            in_depth = cut.solid.derived(SolidTextures)
            return in_depth.painted_in(cut, self.teaching, n_regions, self.is_draft)
        return self.subject.derived(Textures).painted(self.taught, n_regions, self.is_draft)

    def feature_over(self, index: int, drawn: Frame) -> Field:
        """One of the features, at the pixels `drawn` of the frame."""
        if cut := self.cut:
            features = cut.solid.derived(SolidTextures).on(cut, is_needed_exactly=not self.is_draft)
            return cut.spread(features[index], 0)[drawn.slices]
        return self.subject.derived(Textures).over(self.frame, drawn)[index]

    def settings_for(self, method: Method) -> Settings:
        """Until every region is painted, "strokes" stands in for "texture"."""
        if self.cut and method == "strokes":
            method = "texture"
        if method == "texture" and not self.painted.has_every_region:
            method = "strokes"
        params, is_potts = self.params, method == "potts"
        has_bells = method in ("mixture", "gain") and not self.subject.is_colour
        has_gain = method in WITH_GAIN and params.gain != "auto"
        return Settings(
            method,
            params.n_regions,
            family=params.family if has_bells else "gaussian",
            gain=params.gain == "on" if has_gain else None,
            smoothing=params.smoothing[0] if is_potts and params.smoothing else None,
            strength=params.strength[0] if method in WITH_NEIGHBOURS and params.strength else None,
            thresholds=params.thresholds[: params.n_regions - 1] if method == "otsu" else (),
            strokes=self.teaching if method in self.learners else "",
        )

    @property
    def step(self) -> int:
        """Above 1 only in a draft whose map is a preview, from every `step`-th row and column."""
        if self.cut:
            return 1
        return max(result.drawn(self.frame).step if result.sites else 1 for result in self.results)

    @property
    def shows_mask(self) -> bool:
        """A sample's own mask needs no pointing out."""
        is_own = self.params.mask or self.params.true_map or self.is_own
        return bool(is_own and self.subject.n_masked)

    def with_strokes(self, strokes: str) -> Changes:
        """Replaces the strokes on the slice that is shown."""
        if self.cut or self.subject.image.n_pages > 1:
            strokes = require_room(with_page(self.every_stroke, self.subject.page, strokes))
        return {"strokes": strokes}

    def using(self, *methods: Method) -> MethodResult | None:
        """The first result on show that has one of these methods."""
        return next((result for result in self.results if result.settings.method in methods), None)

    def title_of(self, result: MethodResult) -> str:
        is_twin = result is not self.result and result.title == self.result.title
        return f"{result.title}, untouched" if is_twin else result.title

    def bars_of(self, result: MethodResult | None) -> Bars:
        """The histogram that a result sees, or else the image's own."""
        zoom = window_of(self.params.level_zoom)
        if result is None:
            return self.subject.whole.derived(raw_bars, zoom)
        return self.subject.whole.derived(level_bars, result.settings.fitted, zoom)

    def name_order(self, result: MethodResult) -> Sequence[int]:
        strokes = self.teaching if self.params.names else ""
        return name_order(result, strokes, names_truth=self.names_truth)

    def given_names(self, result: MethodResult) -> list[str]:
        """The viewer's name for each region, or an empty text."""
        return self._given(self.name_order(result))[: self.params.n_regions]

    def _given(self, order: Sequence[int]) -> list[str]:
        given = dict(enumerate(self.params.names))
        return [given.get(place, "") for place in order]

    def names_of(self, result: MethodResult, usual: str = "region {}") -> list[str]:
        """A region without a name is called `usual`, with its number."""
        return _filled(self.given_names(result), usual)

    @property
    def brush_names(self) -> list[str]:
        """Given names, or empty texts, for the regions as strokes number them."""
        taught = self.using(*self.learners)
        return self.given_names(taught) if taught else self._given(range(self.params.n_regions))

    @property
    def names(self) -> list[str]:
        """For a chart: the viewer's names, or else numbers, with their true names in a sample.

        They go on to any true regions that have no partner.
        """
        if self.params.names or not self.is_scored:
            return _filled(self._given(self.name_order(self.result)), "{}")
        tissues = dict(
            enumerate(() if self.params.true_map else TRUE_NAMES.get(self.params.data, ()))
        )
        return [
            f"{k} {tissues.get(true, '')}".strip() for k, true in enumerate(self.result.pairing)
        ]

    @property
    def true_names(self) -> list[str]:
        """Of the true region that is paired with each of the result's."""
        return _filled(self._given(self.result.pairing), "{}") if self.names_truth else self.names

    @property
    def probe(self) -> Probe | None:
        return self.result.probe(*self.site)

    @property
    def posterior_alone(self) -> Floats | None:
        """The probe's posterior if neither neighbours nor a stroke on it had a say."""
        probe, model = self.probe, self.result.model
        if probe is None or model.method == "otsu":
            return probe.posterior if probe else None
        if model.method == "texture":  # the probe's level is not all that it saw
            return bayes_rule(np.log(model.priors * probe.likelihoods + 1e-300))[0]
        log_joint = model.log_joint(probe.level[:, None, None]).ravel().astype(float)
        return with_doubt(bayes_rule(log_joint)[0])

    @property
    def gain_range(self) -> tuple[float, float]:
        return self.subject.whole.derived(gain_range, self.result.settings.fitted)


def _filled(given: Sequence[str], usual: str) -> list[str]:
    return named(given, [usual.format(region) for region in range(len(given))])
