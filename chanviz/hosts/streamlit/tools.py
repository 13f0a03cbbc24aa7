"""The row of tools that every lesson has, and their dialogs."""

from collections.abc import Callable
from typing import Any, Literal

import streamlit as st

from chanviz.engine.exploring.pin import Pin
from chanviz.engine.exploring.sweep import Sweep
from chanviz.hosts.streamlit.dialogs.export import export_dialog
from chanviz.hosts.streamlit.dialogs.opening import open_dialog
from chanviz.hosts.streamlit.dialogs.sharing import share_dialog
from chanviz.hosts.streamlit.exploring import stop_sweep, sweep_dialog
from chanviz.hosts.streamlit.session import Lesson
from chanviz.hosts.streamlit.tour_bar import reset, start_tour

_DIALOGS: dict[str, tuple[Callable[[Lesson], None], Literal["small", "medium", "large"]]] = {
    "Sweep": (sweep_dialog, "medium"),
    "Export": (export_dialog, "large"),
    "Share": (share_dialog, "medium"),
    "Open": (open_dialog, "medium"),
}


def show_tools(lesson: Lesson) -> None:
    options, live, has_picture = lesson.options, lesson.live, lesson.shown.scene is not None

    def tool(label: str, icon: str, action: Callable[[], Any], is_usable: bool = True) -> None:
        st.button(
            label,
            f"tool-{label.lower()}",
            on_click=action,
            type="tertiary",
            icon=f":material/{icon}:",
            disabled=not is_usable,
        )

    def pin() -> None:
        live.set_mode(Pin(scene) if (scene := live.shown.scene) else None)

    with st.container(horizontal=True, key="tools"):
        icon = ":material/restart_alt:"
        st.button("Reset", "reset", on_click=reset, args=(lesson,), type="tertiary", icon=icon)
        tool("Tour", "school", lambda: start_tour(lesson))
        tool("Pin", "keep", pin, has_picture)
        if options.present:
            is_sweep = isinstance(lesson.shown.mode, Sweep)
            shown = not options.controls
            tool("Controls", "tune", lambda: lesson.set_options(controls=shown), not is_sweep)
            tool("Leave", "close", lambda: lesson.set_options(present=False, controls=False))
            return
        tool("Sweep", "timeline", lambda: lesson.open_dialog("Sweep"), has_picture)
        tool("Export", "download", lambda: lesson.open_dialog("Export"), has_picture)
        tool("Share", "share", lambda: lesson.open_dialog("Share"), has_picture)
        tool("Open", "folder_open", lambda: lesson.open_dialog("Open"))
        tool("Present", "co_present", lambda: lesson.set_options(present=True))


def show_dialog(lesson: Lesson) -> None:
    def close() -> None:
        stop_sweep(lesson)
        lesson.open_dialog()

    if lesson.dialog in _DIALOGS:
        content, width = _DIALOGS[lesson.dialog]
        st.dialog(lesson.dialog, width=width, on_dismiss=close)(content)(lesson)
