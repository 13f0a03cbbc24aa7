"""The registry of lessons. Each is a package here, and its `LESSON` is a `Lesson`."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from chanviz.engine.lesson import Lesson


class Entry(NamedTuple):
    """How a lesson is announced in the menu, on its page and on its card."""

    menu: str
    title: str
    chapter: str
    blurb: str


ENTRIES = {
    "simplex": Entry(
        "Simplex",
        "The simplex",
        "Counts and channels",
        "Every histogram is one point of a triangle. Watch hundreds scatter around the truth.",
    ),
    "dirichlet": Entry(
        "Dirichlet",
        "The Dirichlet posterior",
        "Counts and channels",
        "Prior times likelihood. Add observations and see a belief sharpen, up to a billion.",
    ),
    "channels": Entry(
        "Channels",
        "Channel representations",
        "Counts and channels",
        "Soft bins remember where a value was. Drag one and watch its channels light up.",
    ),
    "compare": Entry(
        "Compare",
        "Comparing histograms",
        "Counts and channels",
        "Two histograms differ. Do their sources? Only the Bayes factor can say yes or no.",
    ),
    "copula": Entry(
        "Copulas",
        "Copulas",
        "Counts and channels",
        "Ranks strip away the margins. Find dependence that a correlation misses.",
    ),
    "bayes-rule": Entry(
        "Bayes’ rule",
        "Bayes’ rule",
        "Decisions",
        "Salmon or sea bass? Set your own threshold, and see the error that Bayes would remove.",
    ),
    "boundaries": Entry(
        "Boundaries",
        "Decision boundaries",
        "Decisions",
        "Move and stretch Gaussian classes, or fit them to penguins. Bayes draws the borders.",
    ),
    "mixtures": Entry(
        "Mixtures",
        "Mixtures and EM",
        "Decisions",
        "Find classes that nobody labelled. Choose where EM starts, and watch it climb or stick.",
    ),
    "retrieval": Entry(
        "Retrieval",
        "Image retrieval",
        "Decisions",
        "Search by example. Drag a window over a texture and fuse two features to find its like.",
    ),
    "random-fields": Entry(
        "Random fields",
        "Random fields",
        "Images",
        "Every pixel is drawn by itself. Drag a region’s marginal and watch its image.",
    ),
    "segmentation": Entry(
        "Segmentation",
        "Segmentation",
        "Images",
        "One decision at every pixel makes a map. Can your thresholds match a Potts prior?",
    ),
    "smoothing": Entry(
        "Smoothing",
        "Channel smoothing",
        "Images",
        "Blur the channels, not the pixels. Noise and outliers go, and the edges stay.",
    ),
}


class _Registry(Mapping[str, "Lesson[Any]"]):
    """Only the lesson that is asked for is imported, which keeps the command line quick."""

    def __getitem__(self, name: str) -> "Lesson[Any]":
        if name not in ENTRIES:
            raise KeyError(name)
        return import_module(f"{__name__}.{name.replace('-', '_')}").LESSON

    def __iter__(self) -> Iterator[str]:
        return iter(ENTRIES)

    def __len__(self) -> int:
        return len(ENTRIES)


LESSONS = _Registry()
