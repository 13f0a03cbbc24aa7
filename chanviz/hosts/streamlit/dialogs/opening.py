"""The dialog that opens a scene, a bundle, a tour, or the data that a scene asks for."""

from pathlib import PurePath

import streamlit as st

from chanviz.engine.data.several_files import is_series, is_zipped_series, joined_upload
from chanviz.engine.data.uploads import Upload
from chanviz.engine.params import P
from chanviz.engine.saving.scene_file import is_bundle, read_scene
from chanviz.engine.tours.folder import tour_among
from chanviz.engine.tours.tour import read_tour, tour_file
from chanviz.hosts.streamlit.dialogs.export import keep_look
from chanviz.hosts.streamlit.options import PageOptions
from chanviz.hosts.streamlit.own_data import refusal, supplies_absent, use_file, use_upload
from chanviz.hosts.streamlit.server.memory import room_for_a_file
from chanviz.hosts.streamlit.session import keep_upload, literal, uploads
from chanviz.hosts.streamlit.tour_bar import start_tour
from chanviz.hosts.streamlit.visit import Visit
from chanviz.lessons import LESSONS


def open_dialog(visit: Visit[P]) -> None:
    choice, kinds = visit.live.lesson.data, "A scene (.json), a bundle (.zip) or a tour (.toml)"
    label = f"{kinds}, or your own {choice.kind}" if choice else kinds
    if files := st.file_uploader(label, accept_multiple_files=True):
        try:
            with room_for_a_file():
                _open_all(visit, {file.name: file.getvalue() for file in files})
        except ValueError as error:
            if visit.unread:  # the table's preview takes over
                st.rerun()
            message = refusal(visit, ", ".join(file.name for file in files), error)
            st.error("  \n".join(map(literal, message.splitlines())))
        else:
            visit.open_dialog()
            st.rerun()
    name = visit.name
    st.caption(
        "Choose a tour together with its tables and images, or as one zip. To make your own, "
        "press **Build**, or edit this text file:"
    )
    st.download_button("This lesson’s tour", tour_file(name), f"{name}.toml", on_click="ignore")


def _open_all(visit: Visit[P], files: dict[str, bytes]) -> None:
    """Files that are not with a tour come one at a time: the newest, after one that was refused."""
    choice = visit.live.lesson.data
    if choice and choice.kind == "image" and is_series(files.values()):
        use_file(visit, "data", joined_upload(list(files.items())))
    elif found := tour_among(files):
        start_tour(visit, read_tour(found[0], LESSONS, uploads(), found[1]))
    else:
        name, content = files.popitem()
        _open(visit, content, name)


def _open(visit: Visit[P], content: bytes, file_name: str) -> None:
    choice, suffix = visit.live.lesson.data, PurePath(file_name).suffix.lower()
    if supplies_absent(visit, content, file_name):
        if is_bundle(content):
            keep_look(visit.name, read_scene(content, LESSONS).look)
        return
    is_scan = choice is not None and choice.kind == "image" and is_zipped_series(content)
    if (suffix in (".json", ".zip") and not is_scan) or is_bundle(content) or not choice:
        saved = read_scene(content, LESSONS, file_name)
        for upload in saved.uploads.values():
            keep_upload(upload)
        keep_look(saved.lesson.name, saved.look)
        visit.go_to(saved.lesson.name, saved.params, PageOptions())
    else:
        use_upload(visit, "data", Upload(content, choice.kind, file_name))
