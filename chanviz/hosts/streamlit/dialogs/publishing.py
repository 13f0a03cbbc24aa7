"""The part of the Export dialog that makes a page with sliders, for students with no server."""

import streamlit as st

from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.params import P
from chanviz.engine.recording.tracks import movable
from chanviz.engine.scene import Scene
from chanviz.hosts.published.page import Page
from chanviz.hosts.streamlit.session import literal
from chanviz.hosts.streamlit.visit import Visit


def show_publishing(visit: Visit[P], scene: Scene) -> None:
    live = visit.live
    with st.expander("An interactive page that needs no server"):
        labels = {name: track.control.label for name, track in movable(live).items()}
        n_usual = len(mode.axes) if isinstance(mode := live.shown.mode, Sweep) else 1
        moves = st.multiselect(
            "What students can move", labels, [*labels][:n_usual], format_func=labels.__getitem__
        )
        if scene.references:
            st.warning("Whoever gets this page can see your own data, as far as it is drawn.")
        row = st.container(horizontal=True, vertical_alignment="center")
        if not row.button("Make the page"):
            return
        try:
            page = Page.of_screen(live, moves)
        except ValueError as error:
            st.error(literal(f"It was not made: {error}."))
            return
        bar = row.progress(0.0, "Working out the pictures…")
        for done, _ in enumerate(page.work, start=1):
            bar.progress(done / page.n_frames, "Working out the pictures…")
        bar.empty()
        content = page.html()
        row.download_button(
            f"The page, {len(content) / 1e6:.1f} MB",
            content,
            f"{visit.name}-interactive.html",
            type="primary",
            icon=":material/download:",
            on_click="ignore",
        )
