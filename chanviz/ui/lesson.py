"""A lesson on its page: opening it from the link, mounting its stage, and keeping the link true."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from chanviz.scenes.codec import to_settings
from chanviz.scenes.data import Dataset, MissingUploadError, resolved
from chanviz.ui.catalogue import ENTRIES
from chanviz.ui.live import LiveLesson, Shown
from chanviz.ui.server import files_version

_MOST_LINK_PROBLEMS = 6
_LOADER = """
export default async function (component) {
  const folder = new URL(`_stage/${component.data.version}/`, location.href);
  return (await import(new URL("stage.js", folder))).mount(component, folder);
}
"""


@dataclass
class Lesson:
    """What a page works with. `shown` is fixed for one run of the page, so that its parts agree."""

    live: LiveLesson
    shown: Shown
    linked: Any = None  # the parameters that the address bar stands for
    link_problems: list[str] = field(default_factory=list)
    refusals: dict[str, tuple[int, str]] = field(default_factory=dict)  # widget: revision, message
    widgets: dict[str, tuple[int, Any]] = field(default_factory=dict)  # widget: generation, value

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
        name = self.params.data
        try:
            return resolved(name, uploads().get(name), self.live.scene.DATA_KIND)
        except MissingUploadError:
            return None


def uploads() -> dict[str, Dataset]:
    return st.session_state.setdefault("uploads", {})


def literal(text: str) -> str:
    """Text that Streamlit's Markdown shows as it is.

    Escapes alone leave addresses and :shortcodes: active; a word joiner breaks those up.
    """
    return re.sub(
        r"([!-/:-@\[-`{-~])",
        r"\\\1",
        re.sub(r"(?<=[:@])|(?<=www)", "\u2060", " ".join(text.split())),
    )


def open_lesson(name: str, instruction: str) -> Lesson:
    """Reads or writes the link, and shows the heading with one sentence on what to drag."""
    key = f"lesson {name}"
    if key not in st.session_state:
        live = LiveLesson(name, uploads())
        st.session_state[key] = Lesson(live, live.shown)
    lesson: Lesson = st.session_state[key]

    pairs = [(each, value) for each in st.query_params for value in st.query_params.get_all(each)]
    has_arrived = st.session_state.get("previous page") != name
    context = get_script_run_ctx()
    went_back = context is not None and context.is_history_navigation
    if lesson.linked is None or went_back or (has_arrived and pairs):
        lesson.link_problems = lesson.live.open_link(pairs)
        lesson.shown = lesson.live.shown
        lesson.linked = lesson.params
    else:
        lesson.shown = lesson.live.shown
        if has_arrived or lesson.params != lesson.linked:
            st.query_params.from_dict(to_settings(lesson.params))
            lesson.linked, lesson.link_problems = lesson.params, []
    st.session_state["previous page"] = name

    with st.container(horizontal=True, vertical_alignment="bottom", key="heading"):
        st.title(ENTRIES[name].title, anchor=False, width="content")
        st.markdown(instruction)
    # The container is always there, since the stage would be mounted anew if its place changed.
    with st.container(key="link-problems"):
        if problems := lesson.link_problems[:_MOST_LINK_PROBLEMS]:
            lines = [
                "**Part of this link was left out. The rest applies.**",
                *map(literal, problems),
            ]
            st.warning("  \n".join(lines))
    return lesson


@st.cache_resource(show_spinner=False)
def _stage_component() -> Any:
    return st.components.v2.component("chanviz_stage", js=_LOADER, isolate_styles=False)


def show_stage(lesson: Lesson) -> None:
    """The stage fetches its frames over its own socket, and asks for a rerun after a gesture."""
    data = {
        "lesson": lesson.live.name,
        "token": lesson.live.token,
        "revision": lesson.shown.revision,
        "version": files_version(),
    }
    _stage_component()(key=f"stage-{lesson.live.name}", data=data, on_rerun_change=lambda: None)


def show_class_symbols(names: Sequence[str]) -> None:
    """Says which class each symbol of the formulas stands for."""
    st.caption("; ".join(rf"$\omega_{k + 1}$ is {literal(name)}" for k, name in enumerate(names)))
