"""What the segmentation lesson has worked out for one set of parameters."""

import re

from chanviz.engine.data.datasets import IMAGES, Dataset
from chanviz.engine.params import Changes, window_of
from chanviz.figures.marks import Window
from chanviz.lessons.segmentation.params import Params, Settings, settings_of
from chanviz.lessons.segmentation.results import MethodResult, RecentResults, with_doubt
from chanviz.lessons.segmentation.subject import gain_range, level_bars, raw_bars, subject_of
from chanviz.lessons.shared.grey_image import Bars
from chanviz.lessons.shared.strokes import of_page, require_room, with_page
from chanviz.maths.arrays import UNPAINTED, Floats
from chanviz.maths.bayes import bayes_rule
from chanviz.maths.segmentation.methods import Method
from chanviz.maths.segmentation.model import Probe

TISSUES = ("fluid", "grey", "white")  # of the samples that have a true map
_LONGEST_NAME = 60


class Model:
    """`result` is that of the chosen method. `rival` is there only in a view that compares."""

    shows_doubts = False

    def __init__(self, params: Params, data: Dataset, draft: bool) -> None:
        self.params, self.title = params, data.title
        self.subject = subject = data.derived(subject_of, params.background == "ignore")
        # An uploaded mask is shown with all that it leaves out.
        shown = window_of(params.zoom) or (subject.canvas if params.mask else None)
        self.frame = subject.frame_of(shown)
        self.results = data.derived(RecentResults).get(
            subject, self.compared(), is_draft=draft, shows_doubts=self.shows_doubts
        )
        self.result, *rivals = self.results
        self.rival = rivals[0] if rivals else None

    def compared(self) -> list[Settings]:
        """The methods on show, the chosen one first."""
        return [self.settings_for(self.params.method)]

    def settings_for(self, method: Method) -> Settings:
        is_colour, page = self.subject.is_colour, self.subject.image.page
        return settings_of(self.params, method, is_colour=is_colour, page=page)

    @property
    def window(self) -> Window:
        return window_of(self.params.zoom) or self.subject.extent(self.frame)

    @property
    def is_estimated(self) -> bool:
        return any(result.sites for result in self.results)

    @property
    def step(self) -> int:
        """Above 1 only in a draft whose map is a preview, from every `step`-th row and column."""
        return max(result.drawn(self.frame).step if result.sites else 1 for result in self.results)

    @property
    def shows_mask(self) -> bool:
        """A sample's own mask needs no pointing out."""
        is_own = self.params.mask or self.params.true_map or self.params.data not in IMAGES
        return bool(is_own and self.subject.n_masked)

    @property
    def file_stem(self) -> str:
        """The image, its slice and the method, for the names of saved files."""
        image, name = self.subject.image, re.sub(r"\.\w+(\.gz)?$", "", self.title)
        words = [re.sub(r"[^\w.-]+", "-", name)[:_LONGEST_NAME].strip(".-") or "image"]
        if image.n_pages > 1:
            words.append(f"slice-{image.page + 1}")
        is_by_hand = self.result.settings.thresholds
        return "-".join([*words, "thresholds" if is_by_hand else self.params.method])

    @property
    def is_scored(self) -> bool:
        return self.subject.truth is not None

    @property
    def region(self) -> int:
        return min(self.params.region, self.params.n_regions - 1)

    @property
    def strokes(self) -> str:
        """Those on the slice that is shown."""
        return of_page(self.params.strokes, self.subject.image.page)

    def with_strokes(self, strokes: str) -> Changes:
        """Replaces the strokes on the slice that is shown."""
        image = self.subject.image
        if image.n_pages > 1:
            strokes = require_room(with_page(self.params.strokes, image.page, strokes))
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
            return self.subject.derived(raw_bars, zoom)
        return self.subject.derived(level_bars, result.settings.fitted, zoom)

    @property
    def names(self) -> list[str]:
        """The regions' numbers, with their tissues in a sample."""
        if not self.is_scored:
            return [str(region) for region in range(self.params.n_regions)]
        tissues = dict(enumerate(() if self.params.true_map else TISSUES))
        return [
            f"{k} {tissues.get(true, '')}".strip() for k, true in enumerate(self.result.pairing)
        ]

    @property
    def site(self) -> tuple[int, int]:
        """The probe's row and column."""
        (across, down), (height, width) = self.params.probe, self.subject.shape
        return min(int(down * height), height - 1), min(int(across * width), width - 1)

    @property
    def probe(self) -> Probe | None:
        return self.result.probe(*self.site)

    @property
    def is_probe_painted(self) -> bool:
        return self.result.strokes is not None and self.result.strokes[self.site] != UNPAINTED

    @property
    def posterior_alone(self) -> Floats | None:
        """The probe's posterior if neither neighbours nor a stroke on it had a say."""
        probe, model = self.probe, self.result.model
        if probe is None or model.method == "otsu":
            return probe.posterior if probe else None
        log_joint = model.log_joint(probe.level[:, None, None]).ravel().astype(float)
        return with_doubt(bayes_rule(log_joint)[0])

    @property
    def probe_place(self) -> tuple[float, float]:
        """x and y of the middle of the probe's pixel."""
        (row, column), (height, width) = self.site, self.subject.shape
        x, y = self.subject.canvas.at((column + 0.5) / width, 1 - (row + 0.5) / height)
        return x, y

    @property
    def gain_range(self) -> tuple[float, float]:
        return self.subject.derived(gain_range, self.result.settings.fitted)
