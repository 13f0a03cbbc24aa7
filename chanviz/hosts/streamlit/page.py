"""What every lesson's page has: its tools, its heading, the stage and the ways onward."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from chanviz.engine.exploring.pin import Pin
from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.lesson import Lesson
from chanviz.engine.live import LiveLesson
from chanviz.engine.params import P, validated
from chanviz.hosts.streamlit.components import mount
from chanviz.hosts.streamlit.downloads import show_downloads
from chanviz.hosts.streamlit.exploring import show_pin_bar, show_sweep_bar
from chanviz.hosts.streamlit.keeping import keep_draft, keep_own_tour
from chanviz.hosts.streamlit.options import PageOptions, hidden_parts, style_sheet
from chanviz.hosts.streamlit.own_data import show_own_data
from chanviz.hosts.streamlit.session import PREVIOUS_PAGE, literal, shelf, uploads
from chanviz.hosts.streamlit.tools import show_dialog, show_tools
from chanviz.hosts.streamlit.tour_bar import show_tour_bar
from chanviz.hosts.streamlit.visit import Visit
from chanviz.lessons import ENTRIES, LESSONS
from chanviz.lessons.onward import onward_from

_MOST_LINK_PROBLEMS = 6
_SWEEP_INSTRUCTION = "Drag the **ring** in the sweep, or slide the **step**."


def show_lesson(lesson: Lesson[P], instruction: str | Callable[[P], str]) -> Visit[P]:
    """`instruction` is one sentence on what to drag."""
    visit = _visit(lesson)
    mode, place = visit.shown.mode, visit.place
    # One container holds all that comes and goes, since a stage that changed its place on the
    # page would be mounted anew.
    with st.container(key="presented" if visit.options.present else "top"):
        is_slide = bool(place and not place.stop.scene)
        st.html(
            style_sheet(visit.options, is_concealed=visit.shown.is_concealed, is_slide=is_slide)
        )
        show_tools(visit)
        with st.container(horizontal=True, vertical_alignment="center", key="head"):
            if place:
                show_tour_bar(visit, place)
            elif not isinstance(mode, Pin):
                own = instruction(visit.params) if callable(instruction) else instruction
                _show_heading(visit, _SWEEP_INSTRUCTION if isinstance(mode, Sweep) else own)
            if isinstance(mode, Pin):
                show_pin_bar(visit, mode)
            # A tour needs the room, unless its scene asks for a file.
            is_taken = isinstance(mode, Sweep) or is_slide or (place and visit.shown.scene)
            if not is_taken and lesson.data:
                with st.container(horizontal=True, width="content", key="files"):
                    show_own_data(visit)
                    scene = None if visit.shown.is_concealed else visit.shown.scene
                    if downloads := scene and scene.downloads():
                        show_downloads(downloads)
        _show_problems(visit)
        if isinstance(mode, Sweep):
            show_sweep_bar(visit, mode)
        keep_own_tour(visit.shelf, is_wanted=bool(visit.options.own_tour))
        if not visit.dialog:
            keep_draft(visit.shelf, "keep-draft", is_wanted=False)
    _show_stage(visit)
    show_dialog(visit)
    if visit.shown.is_concealed:
        st.stop()  # the explanation below may hold the answer
    return visit


def explain(text: str, caption: str = "") -> DeltaGenerator:
    explanation = st.container(key="explanation")
    explanation.markdown(text)
    if caption:
        explanation.caption(caption)
    return explanation


def _visit(lesson: Lesson[P]) -> Visit[P]:
    """The page reads the address only when the viewer arrives. After that the stage follows it."""
    key = f"lesson {lesson.name}"
    if key not in st.session_state:
        live = LiveLesson(lesson, uploads())
        st.session_state[key] = Visit(live, live.shown, shelf())
    visit: Visit[P] = st.session_state[key]
    if st.session_state.get(PREVIOUS_PAGE) != lesson.name:
        pairs = [(name, each) for name in st.query_params for each in st.query_params.get_all(name)]
        context = get_script_run_ctx()
        if visit.address is None or pairs or (context and context.is_history_navigation):
            visit.close_sweep()
            visit.open_link(pairs)
        else:  # by the menu, to the lesson as it was left
            visit.options, visit.address, visit.destination = PageOptions(), [], ""
            visit.usual_address, visit.dialog, visit.running = visit.query, "", None
        st.session_state[PREVIOUS_PAGE] = lesson.name
    visit.follow_tour()
    visit.shown = visit.live.shown
    return visit


def _show_heading(visit: Visit[P], instruction: str) -> None:
    lesson = visit.live.lesson
    with st.container(gap=None, key="heading"):
        with st.container(horizontal=True, key="question"):
            st.title(lesson.opening.question, anchor=False, width="content")
            st.caption(ENTRIES[lesson.name].title, width="content")
        usual = f"{lesson.example_in(visit.params)} {instruction}"
        st.markdown("Scan the code and tap one answer." if visit.poll else usual)


def _show_problems(visit: Visit[P]) -> None:
    query, problems = visit.link_problems
    problems = problems[:_MOST_LINK_PROBLEMS] if query == visit.query else []
    problems += visit.shelf.problem(visit.options).splitlines()
    if visit.options.own_tour == 1 and visit.shelf.own and visit.shelf.kept_own.problem:
        st.info(literal(visit.shelf.kept_own.problem))
    if problems:
        heading = "**Part of this link was left out. The rest applies.**"
        st.warning("  \n".join([heading, *map(literal, problems)]))
    revision, problem = visit.upload_problem
    if problem and revision == visit.shown.revision:
        st.error(literal(problem))


def _show_stage(visit: Visit[P]) -> None:
    """The stage fetches its frames over its own socket, and asks for a rerun after a gesture."""
    mount(
        "page.js",
        f"stage-{visit.name}",
        lesson=visit.name,
        token=visit.token,
        revision=visit.shown.revision,
        destination=visit.destination,
        options=visit.options.model_dump_json(),
        present=visit.options.present,
        fills_window="menu" in hidden_parts(visit.options),
    )
    with st.container(horizontal=True, horizontal_alignment="center", key="onward"):
        scene = None if visit.shown.is_concealed else visit.shown.scene
        for step in onward_from(scene) if scene else []:
            params = validated(LESSONS[step.lesson].params, step.settings)
            st.button(
                step.label,
                icon=":material/arrow_forward:",
                icon_position="right",
                on_click=visit.go_to,
                args=(step.lesson, params, PageOptions(hide=visit.options.hide)),
            )
