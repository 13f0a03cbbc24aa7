"""What the segmentation lesson has worked out for one set of parameters."""

import re
from dataclasses import dataclass

import numpy as np

from chanviz.engine.data.datasets import IMAGES
from chanviz.engine.params import Changes, window_of
from chanviz.figures.marks import Window
from chanviz.lessons.segmentation.method import Rung, with_doubt
from chanviz.lessons.segmentation.params import Params
from chanviz.lessons.segmentation.subject import (
    Subject,
    combination,
    gain_range,
    level_bars,
    raw_bars,
)
from chanviz.lessons.shared.grey_image import Bars, Frame
from chanviz.lessons.shared.strokes import of_page, require_room, with_page
from chanviz.maths.arrays import UNPAINTED, Floats
from chanviz.maths.bayes import bayes_rule
from chanviz.maths.discrete_gaussians import DiscreteGaussians
from chanviz.maths.segmentation.model import Probe

TISSUES = ("fluid", "grey", "white")  # of the samples that have a true map
_LONGEST_NAME = 60


@dataclass(frozen=True, eq=False)
class Result:
    """`rival` is there only in the view that compares. `title` is the image's."""

    params: Params
    subject: Subject
    frame: Frame
    rung: Rung
    rival: Rung | None
    title: str

    @property
    def window(self) -> Window:
        return window_of(self.params.zoom) or self.subject.extent(self.frame)

    @property
    def rungs(self) -> list[Rung]:
        return [self.rung, self.rival] if self.rival else [self.rung]

    @property
    def is_estimated(self) -> bool:
        return any(rung.sites for rung in self.rungs)

    @property
    def step(self) -> int:
        """Above 1 only in a draft whose map is a preview, from every `step`-th row and column."""
        return max(rung.drawn(self.frame).step if rung.sites else 1 for rung in self.rungs)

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
        is_by_hand = self.rung.settings.thresholds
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

    def using(self, *methods: str) -> Rung | None:
        """The first rung on show that has one of these methods."""
        return next((rung for rung in self.rungs if rung.settings.method in methods), None)

    def title_of(self, rung: Rung) -> str:
        is_twin = rung is not self.rung and rung.title == self.rung.title
        return f"{rung.title}, untouched" if is_twin else rung.title

    def bars_of(self, rung: Rung | None) -> Bars:
        """The histogram that a rung sees, or else the image's own."""
        zoom = window_of(self.params.level_zoom)
        if rung is None:
            return self.subject.derived(raw_bars, zoom)
        return self.subject.derived(level_bars, rung.settings.fitted, zoom)

    @property
    def names(self) -> list[str]:
        """The regions' numbers, with their tissues in a sample."""
        if not self.is_scored:
            return [str(region) for region in range(self.params.n_regions)]
        tissues = dict(enumerate(() if self.params.true_map else TISSUES))
        return [f"{k} {tissues.get(true, '')}".strip() for k, true in enumerate(self.rung.pairing)]

    @property
    def site(self) -> tuple[int, int]:
        """The probe's row and column."""
        (across, down), (height, width) = self.params.probe, self.subject.shape
        return min(int(down * height), height - 1), min(int(across * width), width - 1)

    @property
    def probe(self) -> Probe | None:
        return self.rung.probe(*self.site)

    @property
    def is_probe_painted(self) -> bool:
        return self.rung.strokes is not None and self.rung.strokes[self.site] != UNPAINTED

    @property
    def posterior_alone(self) -> Floats | None:
        """The probe's posterior if neither neighbours nor a stroke on it had a say."""
        probe, model = self.probe, self.rung.model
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
    def agreement(self) -> float:
        assert self.rival
        return self.rung.agreement_with(self.rival)

    @property
    def gain_range(self) -> tuple[float, float]:
        return self.subject.derived(gain_range, self.rung.settings.fitted)

    @property
    def combination(self) -> DiscreteGaussians:
        return self.subject.derived(combination, self.params.n_regions, self.params.n_corrections)

    @property
    def misfits(self) -> list[float]:
        """The total variation from the histogram: of the combination, then of its mixture alone."""
        heights, fit = self.subject.derived(raw_bars, None).heights, self.combination
        shares = heights / heights.sum()
        return [float(np.abs(shares - p).sum() / 2) for p in (fit.probabilities, fit.dominant)]
