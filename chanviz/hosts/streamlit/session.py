"""What one viewer's Streamlit session holds: lessons, uploads, and where they are going."""

import re
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.references import Reference, file_of
from chanviz.engine.data.uploads import Upload, chosen_data
from chanviz.engine.exploring.pin import Pin
from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.live import LiveLesson, Shown
from chanviz.engine.params import Changes
from chanviz.hosts.streamlit.options import PageOptions

OWN_TOUR = "own tour"  # its key in the session

_MOST_UPLOADS = 4  # of each kind


@dataclass
class Lesson:
    """What a page works with. `shown` is fixed for one run of the page, so that its parts agree."""

    live: LiveLesson
    shown: Shown
    options: PageOptions = field(default_factory=PageOptions)
    linked: Any = None  # the parameters and options that the address bar stands for
    link_problems: list[str] = field(default_factory=list)
    refusals: dict[str, tuple[int, str]] = field(default_factory=dict)  # widget: revision, message
    widgets: dict[str, tuple[int, Any]] = field(default_factory=dict)  # widget: generation, value
    dialog: str = ""  # the one that is open
    first_params: Any = None  # of the link that first opened it
    running: Sweep | None = None
    set_aside: Pin | None = None  # while a sweep is shown
    forgotten: Changes = field(default_factory=dict)  # what other data resets
    unread: tuple[Upload, Reference] | None = None  # a table that other settings may yet read

    @property
    def params(self) -> Any:
        return self.shown.params

    @property
    def result(self) -> Any:
        """None while the parameters give no picture."""
        return self.shown.result

    @property
    def data(self) -> Dataset | None:
        """The sample or upload in use, unless it is absent."""
        try:
            return chosen_data(self.live.module, self.params, uploads())
        except ValueError:
            return None

    def with_data(self, name: str) -> Changes:
        """The file that the scene already names keeps its settings, as after a reload."""
        is_same = name == file_of(self.live.shown.params.data)
        return {} if is_same else {"data": name, **self.forgotten}

    def reference_to(self, upload: Upload) -> Reference:
        named = Reference.parsed(self.live.shown.params.data)
        return named if named and named.file == upload.name else Reference(upload.name)

    def set_options(self, **changes: Any) -> None:
        self.options = PageOptions(**{**dict(self.options), **changes})

    def open_dialog(self, name: str = "") -> None:
        self.dialog = name


def uploads() -> dict[str, Upload]:
    return st.session_state.setdefault("uploads", {})


def taken(file: UploadedFile) -> bytes:
    """The content of an upload, which Streamlit would otherwise hold until the session ends."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    return file.getvalue()


def keep_upload(upload: Upload) -> None:
    """The oldest of its kind makes room."""
    held = uploads()
    held.pop(upload.name, None)
    held[upload.name] = upload
    alike = [name for name, each in held.items() if each.kind == upload.kind]
    for oldest in alike[:-_MOST_UPLOADS]:
        del held[oldest]


def go_to(lesson: str, params: Any, options: PageOptions) -> None:
    """Takes effect at the start of the next run, in this lesson or another."""
    st.session_state["destination"] = lesson, params, options


def literal(text: str) -> str:
    """Text that Streamlit's Markdown shows as it is.

    Escapes alone leave addresses and :shortcodes: active; a word joiner breaks those up.
    """
    return re.sub(
        r"([!-/:-@\[-`{-~])",
        r"\\\1",
        re.sub(r"(?<=[:@])|(?<=www)", "\u2060", " ".join(text.split())),
    )
