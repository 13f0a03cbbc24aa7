"""The dialog that opens a scene, a bundle, a tour, or the data that a scene asks for."""

from pathlib import PurePath

import streamlit as st

from chanviz.engine.data.uploads import Upload
from chanviz.engine.params import P
from chanviz.engine.saving.scene_file import is_bundle, read_scene
from chanviz.engine.tours.tour import read_tour, tour_file
from chanviz.hosts.streamlit.dialogs.export import keep_look
from chanviz.hosts.streamlit.options import PageOptions
from chanviz.hosts.streamlit.own_data import refusal, supplies_absent, use_upload
from chanviz.hosts.streamlit.session import keep_upload, literal, uploads
from chanviz.hosts.streamlit.tour_bar import start_tour
from chanviz.hosts.streamlit.visit import Visit
from chanviz.lessons import LESSONS


def open_dialog(visit: Visit[P]) -> None:
    choice, kinds = visit.live.lesson.data, "A scene (.json), a bundle (.zip) or a tour (.toml)"
    if file := st.file_uploader(f"{kinds}, or your own {choice.kind}" if choice else kinds):
        try:
            _open(visit, file.getvalue(), file.name)
        except ValueError as error:
            if visit.unread:  # the table's preview takes over
                st.rerun()
            st.error(literal(refusal(visit, file.name, error)))
        else:
            visit.open_dialog()
            st.rerun()
    name = visit.name
    st.caption("A tour is a text file of links and sentences. To write your own, start from this:")
    st.download_button("This lesson’s tour", tour_file(name), f"{name}.toml", on_click="ignore")


def _open(visit: Visit[P], content: bytes, file_name: str) -> None:
    choice, suffix = visit.live.lesson.data, PurePath(file_name).suffix.lower()
    if supplies_absent(visit, content, file_name):
        if is_bundle(content):
            keep_look(visit.name, read_scene(content, LESSONS).look)
        return
    if suffix == ".toml" or (suffix == ".txt" and b"chanviz tour" in content.replace(b"\0", b"")):
        start_tour(visit, read_tour(content, LESSONS, uploads()))
    elif suffix in (".json", ".zip") or is_bundle(content) or not choice:
        saved = read_scene(content, LESSONS, file_name)
        for upload in saved.uploads.values():
            keep_upload(upload)
        keep_look(saved.lesson.name, saved.look)
        visit.go_to(saved.lesson.name, saved.params, PageOptions())
    else:
        use_upload(visit, "data", Upload(content, choice.kind, file_name))
