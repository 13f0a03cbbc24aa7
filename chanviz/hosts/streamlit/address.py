"""Keeping a lesson and the browser's address in step."""

from typing import Any
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.links import PAGE_OPTIONS, from_settings, to_settings
from chanviz.engine.params import as_text
from chanviz.engine.saving.tour import scene_in
from chanviz.hosts.streamlit.options import PageOptions
from chanviz.hosts.streamlit.session import OWN_TOUR, Lesson


def query_of(params: Any, options: PageOptions) -> dict[str, str]:
    settings = to_settings(params)
    if options.tour and not settings:  # or the link would stand for the tour's own scene
        settings = {name: as_text(value) for name, value in list(params)[:1]}
    return settings | to_settings(options)


def follow_address(lesson: Lesson) -> None:
    """Reads the address if the viewer has changed it, and writes it if the lesson has changed."""
    live, name = lesson.live, lesson.live.name
    pairs = [(each, value) for each in st.query_params for value in st.query_params.get_all(each)]
    has_arrived = st.session_state.get("previous page") != name
    context = get_script_run_ctx()
    went_back = context is not None and context.is_history_navigation
    if has_arrived or went_back:
        lesson.dialog, lesson.running = "", None

    if destination := st.session_state.get("destination"):
        if destination[0] != name:
            st.switch_page(f"pages/{destination[0]}.py", query_params=query_of(*destination[1:]))
        _, params, lesson.options = st.session_state.pop("destination")
        if isinstance(live.shown.mode, Sweep):
            live.set_mode(None)
        live.show(params)
        if has_arrived:
            lesson.linked, lesson.link_problems = (params, lesson.options), []
    elif lesson.linked is None or went_back or (has_arrived and pairs):
        _open(lesson, pairs)
    elif has_arrived:
        lesson.options, lesson.linked = PageOptions(), ()

    lesson.shown = live.shown
    if lesson.linked != (lesson.params, lesson.options):
        st.query_params.from_dict(query_of(lesson.params, lesson.options))
        lesson.linked, lesson.link_problems = (lesson.params, lesson.options), []
    st.session_state["previous page"] = name


def _open(lesson: Lesson, pairs: list[tuple[str, str]]) -> None:
    others = [pair for pair in pairs if pair[0] in PAGE_OPTIONS]
    lesson.options, problems = from_settings(PageOptions, others)
    if lesson.options.own_tour and OWN_TOUR not in st.session_state:
        problems.append("A tour of your own does not travel in a link. Load it again with Open.")
    _, settings = scene_in(f"{lesson.live.name}?{urlencode(pairs)}")
    lesson.link_problems = problems + lesson.live.open_link(settings)
    lesson.first_params = lesson.first_params or lesson.live.shown.params
    lesson.linked = lesson.live.shown.params, lesson.options
