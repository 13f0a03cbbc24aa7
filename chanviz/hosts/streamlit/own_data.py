"""Uploading a viewer's own table, image, mask or true map."""

import streamlit as st

from chanviz.engine.data.several_files import joined_upload
from chanviz.engine.data.uploads import MAP_TITLES, Upload, kind_of
from chanviz.engine.live import LiveLesson
from chanviz.engine.params import P, in_plain_words
from chanviz.engine.saving.scene_file import is_bundle, read_scene
from chanviz.figures.text import shortened
from chanviz.hosts.streamlit.dialogs import table
from chanviz.hosts.streamlit.server.memory import room_for_a_file
from chanviz.hosts.streamlit.session import keep_upload, taken, uploads
from chanviz.hosts.streamlit.visit import Visit
from chanviz.lessons import LESSONS


def show_own_data(visit: Visit[P]) -> None:
    lesson = visit.live.lesson
    if lesson.data is None:
        return
    _upload_button(visit, "data", f"Your own {lesson.data.kind}")
    if lesson.data.kind == "table":
        st.button(
            "Preview or paste",
            "preview",
            icon=":material/table_view:",
            on_click=visit.open_dialog,
            args=(table.TITLE,),
        )
    if maps := [name for name in MAP_TITLES if name in lesson.params.model_fields]:
        with st.popover("Maps" if len(maps) > 1 else MAP_TITLES[maps[0]].capitalize()):
            for name in maps:
                _upload_button(visit, name, f"Your own {MAP_TITLES[name]}")
            st.caption("Under **More settings** you can take it off, or change its use.")


def supplies_absent(visit: Visit[P], content: bytes, file_name: str) -> bool:
    """After a reload, a file that the scene names, or its bundle, just takes its place."""
    choice, held = visit.live.lesson.data, uploads()
    absent = {name: each for name, each in visit.references.items() if each.file not in held}
    if choice is None or not absent:
        return False
    if is_bundle(content):
        offered = list(read_scene(content, LESSONS, file_name).uploads.values())
    else:
        kinds = {kind_of(choice, name, each) for name, each in absent.items()}
        offered = [Upload(content, kind, file_name) for kind in kinds]
    wanted = [each for each in offered if each.name in {named.file for named in absent.values()}]
    for upload in wanted:
        keep_upload(upload)
        visit.live.change({})
    return bool(wanted)


def use_file(visit: Visit[P], parameter: str, upload: Upload) -> None:
    if not supplies_absent(visit, upload.content, upload.file_name):
        use_upload(visit, parameter, upload)
    elif upload.name in uploads():
        keep_upload(upload)  # it knows the files that it was made from
        visit.live.change({})


def use_upload(visit: Visit[P], parameter: str, upload: Upload) -> None:
    """A table that cannot be read waits in the preview, where other settings may read it."""
    live = visit.live
    if parameter != "data":  # a map is read with its image
        trial = LiveLesson(live.lesson, {**live.uploads, upload.name: upload})
        trial.shown = live.shown
        trial.change({parameter: upload.name})
        keep_upload(upload)
        live.change({parameter: upload.name})
        return
    try:
        upload.read(visit.reference_to(upload))
    except ValueError:
        if upload.kind == "table":
            visit.unread = upload, visit.reference_to(upload)
            visit.open_dialog(table.TITLE)
        raise
    keep_upload(upload)
    live.use_data(upload.name)


def refusal(visit: Visit[P], file_name: str, error: ValueError) -> str:
    cause = in_plain_words(error, visit.live.lesson.params).removesuffix(".")
    return f"{shortened(file_name, 60)} was not opened: {cause}."


def _upload_button(visit: Visit[P], parameter: str, label: str) -> None:
    """After each file it gets a new key, and is then empty again."""
    name = "upload" if parameter == "data" else f"upload-{parameter}"
    key, choice = f"{name}--{visit.name}-{visit.n_uploads}", visit.live.lesson.data

    assert choice is not None
    kind = kind_of(choice, parameter)

    def take() -> None:
        if not (files := taken(key)):
            return
        visit.n_uploads += 1
        file_name, content = files[0]
        try:
            with room_for_a_file():
                upload = Upload(content, kind, file_name)
                if len(files) > 1:
                    file_name = f"The set of {len(files):,} files"
                    upload = joined_upload(files)
                use_file(visit, parameter, upload)
        except ValueError as error:
            visit.upload_problem = visit.live.shown.revision, refusal(visit, file_name, error)

    st.file_uploader(
        label,
        key=key,
        on_change=take,
        accept_multiple_files=(parameter, kind) == ("data", "image"),
        width=200 if parameter == "data" else 260,
    )
