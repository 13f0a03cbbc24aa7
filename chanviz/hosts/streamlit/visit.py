"""One viewer on one lesson's page: the live lesson, the link to it, and what is open."""

import secrets
from dataclasses import dataclass, field
from typing import Any, Generic
from urllib.parse import parse_qsl
from weakref import WeakValueDictionary

from chanviz.engine.data.references import Reference
from chanviz.engine.data.uploads import Upload, data_name, references_in
from chanviz.engine.exploring.pin import Pin
from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.links import PAGE_OPTIONS, from_settings, to_settings
from chanviz.engine.live import LiveLesson, Shown
from chanviz.engine.params import P, Parameters, updated
from chanviz.engine.tours.tour import settings_in
from chanviz.hosts.streamlit.options import PageOptions, query_of
from chanviz.hosts.streamlit.polls.open_polls import OpenPoll

Pairs = list[tuple[str, str]]

_BY_TOKEN: WeakValueDictionary[str, "Visit[Any]"] = WeakValueDictionary()


@dataclass(eq=False)
class Visit(Generic[P]):
    """Lives as long as the viewer's Streamlit session. Only its secret `token` leads to it.

    `shown` is fixed for one run of the page, so that its parts agree.
    """

    live: LiveLesson[P]
    shown: Shown[P]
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
    running: Sweep | None = None
    set_aside: Pin | None = None  # while a sweep is shown
    poll: OpenPoll[P] | None = None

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

    def open_link(self, pairs: Pairs) -> None:
        """A bare address leads on to the lesson's opening."""
        lesson, own = self.live.lesson, [pair for pair in pairs if pair[0] in PAGE_OPTIONS]
        self.options, problems = from_settings(PageOptions, own)
        opening = list(to_settings(lesson.opening_params).items())
        problems += self.live.open_link(settings_in(lesson, pairs) if pairs else opening)
        self.address, self.usual_address = pairs, self.query
        self.link_problems = self.usual_address, problems
        self.dialog, self.running, self.destination = "", None, ""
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
        self.options = options
        self.live.show(params)

    def close_sweep(self) -> None:
        if isinstance(self.live.shown.mode, Sweep):
            self.live.set_mode(None)

    def set_options(self, **changes: object) -> None:
        self.options = updated(self.options, changes)
        self.live.set_mode(self.live.shown.mode)  # a new revision, so that the link follows

    def reference_to(self, upload: Upload) -> Reference:
        """The file that the scene already names is read as the scene says, as after a reload."""
        params: Parameters = self.live.shown.params
        named = Reference.parsed(data_name(params))
        return named if named and named.file == upload.name else Reference(upload.name)

    def open_dialog(self, name: str = "") -> None:
        self.dialog = name
