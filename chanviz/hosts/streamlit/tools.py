"""The row of tools that every lesson has, and their dialogs."""

from collections.abc import Callable
from typing import Any, Literal

import streamlit as st

from chanviz.engine.exploring.pin import Pin
from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.params import P
from chanviz.hosts.streamlit.dialogs import builder, table
from chanviz.hosts.streamlit.dialogs.export import export_dialog
from chanviz.hosts.streamlit.dialogs.opening import open_dialog
from chanviz.hosts.streamlit.dialogs.sharing import share_dialog
from chanviz.hosts.streamlit.exploring import stop_sweep, sweep_dialog
from chanviz.hosts.streamlit.polls import dialog as ask
from chanviz.hosts.streamlit.tour_bar import reset, start_tour
from chanviz.hosts.streamlit.visit import Visit

_DIALOGS: dict[str, tuple[Callable[[Visit[Any]], None], Literal["small", "medium", "large"]]] = {
    "Sweep": (sweep_dialog, "medium"),
    "Export": (export_dialog, "large"),
    "Share": (share_dialog, "medium"),
    "Open": (open_dialog, "medium"),
    ask.TITLE: (ask.ask_dialog, "medium"),
    builder.TITLE: (builder.builder_dialog, "large"),
    table.TITLE: (table.table_dialog, "large"),
}


def show_tools(visit: Visit[P]) -> None:
    options, live, has_picture = visit.options, visit.live, visit.shown.scene is not None
    has_results = has_picture and not visit.shown.is_concealed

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
        st.button("Reset", "reset", on_click=reset, args=(visit,), type="tertiary", icon=icon)
        tool("Tour", "school", lambda: start_tour(visit))
        tool("Pin", "keep", pin, has_results)
        if live.lesson.polling:
            tool(ask.TITLE, "how_to_vote", lambda: visit.open_dialog(ask.TITLE))
        if options.present:
            is_sweep = isinstance(visit.shown.mode, Sweep)
            shown = not options.controls
            tool("Controls", "tune", lambda: visit.set_options(controls=shown), not is_sweep)
            tool("Leave", "close", lambda: visit.set_options(present=False, controls=False))
            return
        tool("Sweep", "timeline", lambda: visit.open_dialog("Sweep"), has_results)
        tool("Export", "download", lambda: visit.open_dialog("Export"), has_results)
        tool("Share", "share", lambda: visit.open_dialog("Share"), has_picture)
        tool("Open", "folder_open", lambda: visit.open_dialog("Open"))
        tool("Build", "edit_note", lambda: visit.open_dialog(builder.TITLE))
        tool("Present", "co_present", lambda: visit.set_options(present=True))


def show_dialog(visit: Visit[P]) -> None:
    def close() -> None:
        stop_sweep(visit)
        visit.unread = None
        visit.open_dialog()

    def show(content: Callable[[Visit[P]], None]) -> None:
        content(visit)
        if not visit.dialog:  # it was closed together with an edit, and so has run alone
            st.rerun()

    if visit.dialog in _DIALOGS:
        content, width = _DIALOGS[visit.dialog]
        st.dialog(visit.dialog, width=width, on_dismiss=close)(show)(content)
