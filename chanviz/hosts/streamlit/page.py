"""What every lesson's page has around its own controls and text."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from chanviz.engine.exploring.pin import Pin
from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.live import LiveLesson
from chanviz.engine.params import validated
from chanviz.hosts.streamlit.address import follow_address
from chanviz.hosts.streamlit.components import mount
from chanviz.hosts.streamlit.exploring import show_pin_bar, show_sweep_bar
from chanviz.hosts.streamlit.options import PageOptions, style_sheet
from chanviz.hosts.streamlit.session import Lesson, go_to, literal, uploads
from chanviz.hosts.streamlit.tools import show_dialog, show_tools
from chanviz.hosts.streamlit.tour_bar import show_tour_bar
from chanviz.lessons import load_scene
from chanviz.lessons.catalogue import ENTRIES
from chanviz.lessons.onward import onward_from

_MOST_LINK_PROBLEMS = 6
_SWEEP_INSTRUCTION = "Drag the **ring** in the sweep, or slide the **step**."


def open_lesson(name: str, instruction: str | Callable[[Any], str]) -> Lesson:
    """Reads or writes the link, and shows the heading with one sentence on what to drag."""
    key = f"lesson {name}"
    if key not in st.session_state:
        live = LiveLesson(name, uploads())
        st.session_state[key] = Lesson(live, live.shown)
    lesson: Lesson = st.session_state[key]
    follow_address(lesson)

    mode = lesson.shown.mode
    # One container holds all that comes and goes, since a stage that changed its place on the
    # page would be mounted anew.
    with st.container(key="presented" if lesson.options.present else "top"):
        st.html(style_sheet(name, lesson.options, hides_toolbar=isinstance(mode, Sweep)))
        show_tools(lesson)
        if not show_tour_bar(lesson) and not isinstance(mode, Pin):
            with st.container(horizontal=True, vertical_alignment="bottom", key="heading"):
                st.title(ENTRIES[name].title, anchor=False, width="content")
                own = instruction(lesson.params) if callable(instruction) else instruction
                st.markdown(_SWEEP_INSTRUCTION if isinstance(mode, Sweep) else own)
        if problems := lesson.link_problems[:_MOST_LINK_PROBLEMS]:
            heading = "**Part of this link was left out. The rest applies.**"
            st.warning("  \n".join([heading, *map(literal, problems)]))
        if isinstance(mode, Pin):
            show_pin_bar(lesson, mode)
        elif isinstance(mode, Sweep):
            show_sweep_bar(lesson, mode)
    return lesson


def show_stage(lesson: Lesson) -> None:
    """The stage fetches its frames over its own socket, and asks for a rerun after a gesture."""
    live = lesson.live
    mount(
        "stage.js",
        f"stage-{live.name}",
        lesson=live.name,
        token=live.token,
        revision=lesson.shown.revision,
        present=lesson.options.present,
    )
    with st.container(horizontal=True, horizontal_alignment="center", key="onward"):
        for step in onward_from(lesson.shown.scene) if lesson.shown.scene else []:
            params = validated(load_scene(step.lesson).Params, step.settings)
            st.button(
                step.label,
                icon=":material/arrow_forward:",
                icon_position="right",
                on_click=go_to,
                args=(step.lesson, params, PageOptions(hide=lesson.options.hide)),
            )
    show_dialog(lesson)


def show_class_symbols(names: Sequence[str]) -> None:
    """Says which class each symbol of the formulas stands for."""
    st.caption("; ".join(rf"$\omega_{k + 1}$ is {literal(name)}" for k, name in enumerate(names)))
