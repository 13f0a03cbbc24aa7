"""The dialog that opens a scene, a bundle, a tour, or the data that a scene asks for."""

from pathlib import PurePath

import streamlit as st

from chanviz.engine.data.uploads import Upload, kind_of, references_in, uses_data
from chanviz.engine.saving.scene_file import is_bundle, read_scene
from chanviz.engine.saving.tour import read_tour, tour_file
from chanviz.figures.text import shortened
from chanviz.hosts.streamlit.options import PageOptions
from chanviz.hosts.streamlit.own_data import accept
from chanviz.hosts.streamlit.session import Lesson, go_to, keep_upload, literal, uploads
from chanviz.hosts.streamlit.tour_bar import start_tour


def open_dialog(lesson: Lesson) -> None:
    takes_data = uses_data(lesson.live.module, lesson.params)
    kinds = "A scene (.json), a bundle (.zip) or a tour (.toml)"
    if takes_data:
        kinds += f", or your own {lesson.live.module.DATA_KIND}"
    if file := st.file_uploader(kinds):
        try:
            _open(lesson, file.getvalue(), file.name, takes_data)
        except ValueError as error:
            if lesson.unread:  # the table's preview takes over
                st.rerun()
            named, cause = f"{shortened(file.name, 60)} was not opened: ", str(error)
            st.error(literal(named + cause.removeprefix(named).removesuffix(".") + "."))
        else:
            lesson.open_dialog()
            st.rerun()
    name = lesson.live.name
    st.caption("A tour is a text file of links and sentences. To write your own, start from this:")
    st.download_button("This lesson’s tour", tour_file(name), f"{name}.toml", on_click="ignore")


def _open(lesson: Lesson, content: bytes, file_name: str, takes_data: bool) -> None:
    live, suffix = lesson.live, PurePath(file_name).suffix.lower()
    for parameter, reference in references_in(live.module, live.shown.params).items():
        upload = Upload(content, kind_of(live.module, parameter), file_name)
        if upload.name == reference.file:
            keep_upload(upload)
            live.change({})
            return
    if suffix == ".toml" or (suffix == ".txt" and b"chanviz tour" in content.replace(b"\0", b"")):
        start_tour(lesson, read_tour(content, uploads()))
    elif suffix in (".json", ".zip") or is_bundle(content) or not takes_data:
        saved = read_scene(content, file_name)
        for upload in saved.uploads.values():
            keep_upload(upload)
        go_to(saved.lesson, saved.params, PageOptions())
    else:
        upload = Upload(content, live.module.DATA_KIND, file_name)
        accept(lesson, upload)
        live.change(lesson.with_data(upload.name))
