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
        "Every survey is one point of a triangle. Watch hundreds scatter around the truth.",
    ),
    "dirichlet": Entry(
        "Dirichlet",
        "The Dirichlet posterior",
        "Counts and channels",
        "How sure can we be after ten answers? Add more, and see the belief sharpen.",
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
        "Students and staff answer differently. Is the difference real, or is it chance?",
    ),
    "copula": Entry(
        "Copulas",
        "Copulas",
        "Counts and channels",
        "Both cold and heat raise power use. Find a link that a correlation misses.",
    ),
    "bayes-rule": Entry(
        "Bayes’ rule",
        "Bayes’ rule",
        "Decisions",
        "Healthy or diabetic? See what one test tells you, and where to draw the line.",
    ),
    "boundaries": Entry(
        "Boundaries",
        "Decision boundaries",
        "Decisions",
        "Two lengths tell three penguins apart. Move the classes, and Bayes draws the borders.",
    ),
    "mixtures": Entry(
        "Mixtures",
        "Mixtures and EM",
        "Decisions",
        "Find groups that nobody labelled. Make a first guess, and watch it improve or stick.",
    ),
    "retrieval": Entry(
        "Retrieval",
        "Image retrieval",
        "Decisions",
        "Search by example. Drag a square over a picture, and see which patches look like it.",
    ),
    "random-fields": Entry(
        "Random fields",
        "Random fields",
        "Images",
        "Each pixel’s grey hints at water, soil or forest. How much of the map can we read?",
    ),
    "segmentation": Entry(
        "Segmentation",
        "Segmentation",
        "Images",
        "One decision at every pixel makes a map. Sort a brain scan into its three tissues.",
    ),
    "smoothing": Entry(
        "Smoothing",
        "Channel smoothing",
        "Images",
        "Let neighbouring pixels vote. Noise and specks go, and the edges stay.",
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
