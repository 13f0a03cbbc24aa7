"""The tours that one viewer can take: the lesson's, the course's and their own."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from chanviz.cache import cached
from chanviz.engine.data.uploads import Upload
from chanviz.engine.lesson import Lesson
from chanviz.engine.live import Conceal
from chanviz.engine.tours.course import Course
from chanviz.engine.tours.draft import Draft
from chanviz.engine.tours.questions import Verdict
from chanviz.engine.tours.tour import Stop, Tour, tour_of
from chanviz.figures.text import shortened
from chanviz.hosts.streamlit.options import PageOptions
from chanviz.lessons import LESSONS

COURSE_VARIABLE = "CHANVIZ_TOURS"


@cached()
def served_course() -> Course | None:
    folder = os.environ.get(COURSE_VARIABLE)
    return Course(Path(folder).resolve(), LESSONS) if folder else None


@dataclass(frozen=True)
class Place:
    """A stop of a tour, counted from 1, and the page's option that counts it."""

    tour: Tour
    option: str
    at: int

    @property
    def stop(self) -> Stop:
        return self.tour.stops[self.at - 1]


@dataclass
class Kept:
    """What the browser's tab keeps, so that a reload does not lose it."""

    draft: Draft = field(default_factory=Draft)
    is_known: bool = False  # whether the browser has been asked for it, or need not be
    revision: int = 0
    stored_revision: int = 0
    problem: str = ""

    def change(self, draft: Draft | None = None) -> None:
        self.draft, self.is_known, self.revision = draft or self.draft, True, self.revision + 1


@dataclass(eq=False)
class Shelf:
    """Lives as long as the viewer's session. An answer is known only until the next stop."""

    uploads: dict[str, Upload] = field(default_factory=dict)
    own: Tour | None = None
    kept_own: Kept = field(default_factory=Kept)
    kept_draft: Kept = field(default_factory=Kept)
    edited_step: int = 0
    n_rearrangements: int = 0  # of the draft
    refused_edit: str = ""
    answered: tuple[Place, str, Verdict] | None = None  # where it is shown, and what was typed
    not_a_number: tuple[Place, str] | None = None
    notes_at: Place | None = None

    def load(self, tour: Tour) -> None:
        self.own = tour
        self.kept_own.change(Draft.of(tour))

    def place(self, options: PageOptions, lesson: Lesson[Any]) -> Place | None:
        tour: Tour | str | None
        if options.own_tour:
            tour, option = self.own, "own_tour"
        elif options.course:
            tour, option = _of_course(options.course), "stop"
        else:
            tour, option = tour_of(lesson) if options.tour else None, "tour"
        if not isinstance(tour, Tour):
            return None
        return Place(tour, option, min(getattr(options, option) or 1, len(tour.stops)))

    def conceal(self, options: PageOptions, place: Place | None) -> Conceal:
        """Until the browser has handed a tour back, its stop may be a question."""
        if place:
            return place.stop.conceal if place.stop.scene else "all"
        return "all" if options.own_tour and not self.kept_own.is_known else "nothing"

    def problem(self, options: PageOptions) -> str:
        """Why the tour that a link names is not shown."""
        if options.own_tour and not self.own and self.kept_own.is_known:
            lost = "A tour of your own does not travel in a link."
            return f"{self.kept_own.problem or lost} Load it again with Open."
        if options.course and isinstance(mistake := _of_course(options.course), str):
            return f"The tour {shortened(options.course, 60)} was not opened: {mistake}"
        return ""


def _of_course(name: str) -> Tour | str:
    course = served_course()
    return course.tour(name) if course else "this server has no course"
