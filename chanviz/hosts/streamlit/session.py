"""What one viewer's Streamlit session holds across lessons."""

import re

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from chanviz.engine.data.uploads import Upload
from chanviz.hosts.streamlit.shelf import Shelf
from chanviz.hosts.streamlit.visit import Visit

# Keys in the session
PREVIOUS_PAGE = "previous page"

_MOST_UPLOADS = 4  # of each kind


def uploads() -> dict[str, Upload]:
    return st.session_state.setdefault("uploads", {})


def shelf() -> Shelf:
    return st.session_state.setdefault("shelf", Shelf(uploads()))


def taken(file: UploadedFile) -> bytes:
    """The content of an upload, which Streamlit would otherwise hold until the session ends."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    return file.getvalue()


def keep_upload(upload: Upload) -> None:
    """The oldest of its kind makes room, unless a lesson's page is using it."""
    held = uploads()
    held.pop(upload.name, None)
    held[upload.name] = upload
    visits = [each for each in st.session_state.to_dict().values() if isinstance(each, Visit)]
    in_use = {each.file for visit in visits for each in visit.references.values()}
    alike = [name for name, each in held.items() if each.kind == upload.kind]
    spare = [name for name in alike[:-1] if name not in in_use]
    for oldest in spare[: max(0, len(alike) - _MOST_UPLOADS)]:
        del held[oldest]


def literal(text: str) -> str:
    """Text that Streamlit's Markdown shows as it is.

    Escapes alone leave addresses and :shortcodes: active; a word joiner breaks those up.
    """
    return re.sub(
        r"([!-/:-@\[-`{-~])",
        r"\\\1",
        re.sub(r"(?<=[:@])|(?<=www)", "\u2060", " ".join(text.split())),
    )
