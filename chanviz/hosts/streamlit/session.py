"""What one viewer's Streamlit session holds across lessons."""

import re
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from chanviz.engine.data.uploads import Upload
from chanviz.hosts.streamlit.shelf import Shelf
from chanviz.hosts.streamlit.visit import Visit

# Keys in the session
PREVIOUS_PAGE = "previous page"

_MOST_UPLOADS = 4  # of each kind


def peek(key: str) -> Any:
    """For callbacks. Indexing the state would let a waiting rerun abandon them halfway."""
    return st.session_state.to_dict().get(key)


def uploads() -> dict[str, Upload]:
    held: dict[str, Upload] | None = peek("uploads")
    return st.session_state.setdefault("uploads", {}) if held is None else held


def shelf() -> Shelf:
    return st.session_state.setdefault("shelf", Shelf(uploads()))


def taken(key: str) -> list[tuple[str, bytes]]:
    """Names and contents of an uploader's files, each given once and then dropped by Streamlit."""
    given = peek(key)
    listed = given if isinstance(given, list) else [given]
    files = [file for file in listed if isinstance(file, UploadedFile)]
    if context := get_script_run_ctx():
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    return [(file.name, file.getvalue()) for file in files]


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
