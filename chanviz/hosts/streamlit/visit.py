"""One viewer on one lesson's page: the live lesson, the link to it, and what is open."""

import secrets
import threading
from dataclasses import dataclass, field
from typing import Any, Generic
from urllib.parse import parse_qsl
from weakref import WeakValueDictionary

from chanviz.engine.data.references import Reference
from chanviz.engine.data.uploads import Upload, data_name, references_in
from chanviz.engine.exploring.pin import Pin
from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.links import PAGE_OPTIONS, from_settings, to_settings
from chanviz.engine.live import Conceal, LiveLesson, Shown
from chanviz.engine.params import P, Parameters, updated
from chanviz.engine.tours.tour import settings_in
from chanviz.hosts.streamlit.options import NO_TOUR, PageOptions, query_of
from chanviz.hosts.streamlit.polls.open_polls import OpenPoll
from chanviz.hosts.streamlit.shelf import Place, Shelf

Pairs = list[tuple[str, str]]

_BY_TOKEN: WeakValueDictionary[str, "Visit[Any]"] = WeakValueDictionary()


@dataclass(eq=False)
class Visit(Generic[P]):
    """Lives as long as the viewer's Streamlit session. Only its secret `token` leads to it.

    `shown` is fixed for one run of the page, so that its parts agree.
    """

    live: LiveLesson[P]
    shown: Shown[P]
    shelf: Shelf = field(default_factory=Shelf)
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    options: PageOptions = field(default_factory=PageOptions)
    address: Pairs | None = None  # the query that the browser is known to have
    usual_address: str = ""  # the same state, as a query is usually written
    destination: str = ""  # the link to another lesson that the browser is to open
    first_params: P | None = None  # of the link that first opened it
    link_problems: tuple[str, list[str]] = ("", [])  # with the query that they left
    upload_problem: tuple[int, str] = (0, "")  # with the revision that it left
    n_uploads: int = 0
    unread: tuple[Upload, Reference] | None = None  # a table that other settings may yet read
    dialog: str = ""  # the one that is open
    planned: tuple[object, float] = (None, 0)  # the sweep in the dialog, and its seconds
    running: Sweep | None = None
    swept_until: float = 0  # when its last slice ended
    set_aside: Pin | None = None  # while a sweep is shown
    poll: OpenPoll[P] | None = None
    _lock: threading.RLock = field(default_factory=threading.RLock)  # for options and concealing

    def __post_init__(self) -> None:
        _BY_TOKEN[self.token] = self

    @staticmethod
    def find(token: str) -> "Visit[Any] | None":
        return _BY_TOKEN.get(token)

    @property
    def name(self) -> str:
        return self.live.lesson.name

    @property
    def params(self) -> P:
        return self.shown.params

    @property
    def query(self) -> str:
        return query_of(self.live.shown.params, self.options)

    @property
    def references(self) -> dict[str, Reference]:
        """The uploads that the scene uses, present or not, by the parameter that names each."""
        return references_in(self.live.lesson.data, self.live.shown.params)

    @property
    def place(self) -> Place | None:
        return self.shelf.place(self.options, self.live.lesson)

    def _enter(self, options: PageOptions) -> Conceal:
        """Takes the options and their stop's files, and says what that stop conceals."""
        self.options = options
        if (place := self.place) and place.stop.scene:
            self.shelf.uploads.update(place.stop.scene.uploads)
        return self.shelf.conceal(options, place)

    def follow_tour(self) -> None:
        """For a tour that has come, gone or been edited since its stop was opened."""
        with self._lock:
            n_uploads, conceal = len(self.shelf.uploads), self._enter(self.options)
            if len(self.shelf.uploads) != n_uploads:
                self.live.show(self.live.shown.params, conceal)
            elif conceal != self.live.shown.conceal:
                self.live.set_conceal(conceal)

    def open_link(self, pairs: Pairs) -> None:
        """A bare address leads on to the lesson's opening, and a course's stop to its scene."""
        lesson, own = self.live.lesson, [pair for pair in pairs if pair[0] in PAGE_OPTIONS]
        options, problems = from_settings(PageOptions, own)
        opening = list(to_settings(lesson.opening_params).items())
        settings, destination = settings_in(lesson, pairs) if pairs else opening, ""
        with self._lock:
            conceal, place = self._enter(options), self.place
            if options.course and place and (scene := place.stop.scene):
                # A link from before an edit may name a file, or a lesson, that the stop has left.
                files = [each.file for _, text in settings if (each := Reference.parsed(text))]
                is_stale = scene.uploads and any(each not in self.live.uploads for each in files)
                if scene.lesson is not lesson:
                    destination = f"{scene.lesson.name}?{query_of(scene.params, options)}"
                elif is_stale or not settings:
                    settings = list(to_settings(scene.params).items())
            problems += self.live.open_link(settings, conceal)
        self.address, self.usual_address = pairs, self.query
        self.link_problems = self.usual_address, problems
        self.dialog, self.running, self.destination = "", None, destination
        self.first_params = self.first_params or self.live.shown.params

    def follow_address(self, query: str) -> None:
        """Opens what the browser has, unless that is already known."""
        pairs = parse_qsl(query, keep_blank_values=True)
        pairs = [pair for pair in pairs if pair[0] not in ("embed", "embed_options")]
        if self.destination or sorted(pairs) != sorted(self.address or []):
            self.open_link(pairs)

    def new_address(self) -> str:
        """The query that the browser is to show."""
        self.usual_address = self.query
        self.address = parse_qsl(self.usual_address, keep_blank_values=True)
        return self.usual_address

    def go_to(self, lesson: str, params: Parameters, options: PageOptions) -> None:
        if lesson != self.name:
            self.destination = f"{lesson}?{query_of(params, options)}"
            return
        self.close_sweep()
        with self._lock:
            self.live.show(params, self._enter(options))

    def go_to_stop(self, place: Place) -> None:
        """A stop with only text stays on this page."""
        course = self.options.course if place.option == "stop" else ""
        options = updated(self.options, NO_TOUR | {"course": course, place.option: place.at})
        self.shelf.answered = self.shelf.not_a_number = self.shelf.notes_at = None
        if scene := place.stop.scene:
            self.go_to(scene.lesson.name, scene.params, options)
        else:
            self.go_to(self.name, self.live.shown.params, options)

    def end_tour(self) -> None:
        self.set_options(**NO_TOUR)

    def close_sweep(self) -> None:
        if isinstance(self.live.shown.mode, Sweep):
            self.live.set_mode(None)

    def set_options(self, **changes: object) -> None:
        with self._lock:  # this makes a new revision, so that the link follows
            self.live.set_conceal(self._enter(updated(self.options, changes)))

    def reference_to(self, upload: Upload) -> Reference:
        """The file that the scene already names is read as the scene says, as after a reload."""
        params: Parameters = self.live.shown.params
        named = Reference.parsed(data_name(params))
        return named if named and named.file == upload.name else Reference(upload.name)

    def open_dialog(self, name: str = "") -> None:
        self.dialog = name
