"""What a lesson and its views give the engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol

from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.stage import Stage
from chanviz.engine.data.choice import DataChoice
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes, P, validated
from chanviz.figures.marks import Figure
from chanviz.figures.theme import Theme


class View(Protocol):
    """One way to look at a lesson, computed for given parameters.

    A view with no fields of its own inherits from this class, and leaves out `toolbar`.
    """

    def numbers(self) -> dict[str, Any]:
        """What `chanviz compute` prints, the headline numbers first."""

    def figures(self, theme: Theme) -> dict[str, Figure]:
        """The main figure first."""

    def stage(self) -> Stage:
        """The layout, the headlines and notes, and the handles, sliders and buttons."""

    def toolbar(self) -> Toolbar:
        """The fields that only this view has, or that show something computed."""
        return Toolbar()

    def formulas(self) -> Sequence[Formula]:
        """The main formula first. It stands beside the figures, and the others below them."""


Views = Mapping[str, Callable[[P, Dataset | None, bool], View]]  # a lesson's classes, by name


@dataclass(frozen=True)
class Download:
    """A file, whose `content` is made only when it is asked for."""

    label: str
    name: str
    content: Callable[[], bytes]


@dataclass(frozen=True, kw_only=True)
class Downloads:
    heading: str
    files: Sequence[Download]
    footnote: str


@dataclass(frozen=True, kw_only=True)
class Opening:
    """What a bare address leads to.

    The `question` suits every view and any data. The `example` is one sentence on what `settings`
    show. It stays while numbers are changed, so it quotes none, and goes when any text is changed.
    """

    question: str
    example: str
    settings: Changes


@dataclass(frozen=True, kw_only=True)
class Polling(Generic[P]):
    """How a class's votes become one of the lesson's histograms. `bins` gives the bins' names.

    `fill` gets the parameters, which histogram, the bins' names and the counts. Applied twice, its
    changes must do nothing more. With several histograms, the parameter `titles` names them.
    """

    bins: Callable[[P], Sequence[str]]
    fill: Callable[[P, int, tuple[str, ...], tuple[int, ...]], Changes]
    histograms: Callable[[P], Sequence[str]] = lambda _: ()
    titles: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Lesson(Generic[P]):
    """`compute` gets the parameters, the data, and whether a coarser draft will do.

    `toolbar` has the fields that are shown in every view, and also when there is no picture.
    `panels` has a plain title for each figure of any view, by the figure's name.
    `downloads` gives a view's own files, such as a result for each row.
    `version_1` gives what a scene file of version 1 meant by the parameters that it lacks.
    """

    name: str
    params: type[P]
    compute: Callable[[P, Dataset | None, bool], View]
    toolbar: Callable[[P], Toolbar]
    panels: Mapping[str, str]
    opening: Opening
    data: DataChoice[P] | None = None
    downloads: Callable[[View], Downloads | None] = lambda _: None
    polling: Polling[P] | None = None
    version_1: Callable[[P], Changes] = lambda _: {}

    @property
    def opening_params(self) -> P:
        return validated(self.params, self.opening.settings)

    def example_in(self, params: P) -> str:
        """The opening's example, if the view, the data and the names are still its own."""
        for (name, opened), (_, now) in zip(self.opening_params, params, strict=True):
            if name != "panels" and opened != now and (_is_text(opened) or _is_text(now)):
                return ""
        return self.opening.example


def _is_text(value: Any) -> bool:
    return any(map(_is_text, value)) if isinstance(value, tuple) else isinstance(value, str)


Lessons = Mapping[str, Lesson[Any]]
