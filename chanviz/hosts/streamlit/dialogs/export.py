"""The dialog that makes pictures of a chosen size and look."""

from dataclasses import asdict

import streamlit as st

from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.links import to_json
from chanviz.engine.params import P
from chanviz.engine.saving.exports import SIZES, WHOLE_VIEW, Look, numbers_csv
from chanviz.figures.description import description
from chanviz.figures.theme import LIGHT
from chanviz.hosts.streamlit.components import mount
from chanviz.hosts.streamlit.server.export_socket import exported
from chanviz.hosts.streamlit.session import literal
from chanviz.hosts.streamlit.visit import Visit

_SIZE_NAMES = {"slide": "Slide", "column": "Paper column", "square": "Square"}


def export_dialog(visit: Visit[P]) -> None:
    shown = visit.live.shown
    if not (scene := shown.scene) or not (view := shown.screen(LIGHT)):
        return
    names = {**{name: name.capitalize() for name in view.figures}, WHOLE_VIEW: "The whole view"}
    settings, preview = st.columns([1, 2.6], gap="medium")
    with settings:
        figure = st.selectbox("Picture", names, format_func=names.__getitem__)
        size = st.radio(
            "Size",
            SIZES,
            format_func=_SIZE_NAMES.__getitem__,
            captions=["{} × {} pixels".format(*pixels) for _, pixels in SIZES.values()],
        )
        is_dark = st.toggle("Dark", st.context.theme.type == "dark")
        look = Look(figure, size, is_dark, st.toggle("Transparent background"))
        st.download_button(
            "The numbers as CSV",
            lambda: numbers_csv(scene),
            f"{scene.lesson.name}.csv",
            "text/csv",
            icon=":material/table:",
            on_click="ignore",
        )
    with preview:
        try:
            picture = exported(shown, look)
        except ValueError as error:
            st.error(literal(str(error)))
            return
        is_film = isinstance(shown.mode, Sweep) and len(shown.mode.axes) == 1
        mount(
            "printer.js",
            "printer",
            token=visit.token,
            look=asdict(look),
            figure=to_json(picture).decode(),
            description=description(view.figures[figure])
            if figure in view.figures
            else names[figure],
            file_name=f"{scene.lesson.name}-{figure}",
            png_scale=look.png_scale,
            vector_scale=look.vector_scale,
            film_scale=look.film_scale,
            n_frames=len(shown.mode.params) if isinstance(shown.mode, Sweep) and is_film else 0,
        )
        if not is_film:
            st.caption("For a GIF, run a sweep of one parameter first.")
