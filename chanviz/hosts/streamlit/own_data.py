"""The controls for a viewer's own files: choosing data, uploading it, and choosing a slice."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from chanviz.engine.data.datasets import IMAGES, Kind
from chanviz.engine.data.references import Reference, file_of
from chanviz.engine.data.uploads import Upload, kind_of
from chanviz.engine.params import Changes, limits_of
from chanviz.figures.text import shortened
from chanviz.hosts.streamlit.controls import explain_refusal, menu, wired
from chanviz.hosts.streamlit.dialogs.table import TITLE, table_dialog
from chanviz.hosts.streamlit.session import Lesson, keep_upload, taken, uploads
from chanviz.lessons.shared.strokes import on_page


def data_menu(
    lesson: Lesson, samples: Mapping[str, str], forgotten: Changes, width: int = 200
) -> None:
    """Samples, the viewer's uploads, and an upload button. Other data resets `forgotten`."""
    kind, chosen = lesson.live.module.DATA_KIND, file_of(lesson.params.data)
    lesson.forgotten = forgotten
    options = {**samples, **_titles(kind)}
    if chosen not in options and (chosen in IMAGES or chosen in uploads()):
        options[chosen] = f"Levels: {IMAGES.get(chosen) or uploads()[chosen].label}"
    use = lesson.with_data
    menu(lesson, "data", options, chosen, kind.capitalize(), use, "An absent upload", width)
    _upload_button(lesson, "data", f"Your own {kind}", use)
    if kind == "image":
        _page_chooser(lesson)
        return
    st.button(
        "Preview or paste",
        "preview",
        help="Preview the table, choose how it is read and its columns, or paste one",
        icon=":material/table_view:",
        on_click=lesson.open_dialog,
        args=(TITLE,),
    )
    if lesson.dialog == TITLE:

        def close() -> None:
            lesson.unread = None
            lesson.open_dialog()

        st.dialog(TITLE, width="large", on_dismiss=close)(table_dialog)(lesson)


def map_menu(lesson: Lesson, name: str, width: int = 200) -> None:
    """An uploaded mask or true map, for the parameter `name`."""
    options, value = {"": "None", **_titles("map")}, getattr(lesson.params, name)
    menu(lesson, name, options, file_of(value), placeholder="An absent upload", width=width)
    label = limits_of(type(lesson.params), name)["title"].lower()
    _upload_button(lesson, name, f"New {label}", lambda upload: {name: upload})


def _titles(kind: Kind) -> dict[str, str]:
    own = {name: each.label for name, each in uploads().items() if each.kind == kind}
    titles = list(own.values())
    return {
        name: title if titles.count(title) == 1 else f"{title} ({name[-4:]})"
        for name, title in own.items()
    }


def accept(lesson: Lesson, upload: Upload) -> None:
    """Keeps a file that can be read. A table that cannot waits in the preview for settings."""
    reference = lesson.reference_to(upload)
    try:
        if upload.kind != "map":  # a map is read with its image
            upload.read(reference)
    except ValueError as error:
        if upload.kind == "table":
            lesson.unread = upload, reference
            lesson.open_dialog(TITLE)
        raise ValueError(f"{shortened(upload.label, 60)} was not opened: {error}.") from None
    keep_upload(upload)


def _upload_button(
    lesson: Lesson, parameter: str, label: str, use: Callable[[str], Changes]
) -> None:
    def take(file: Any) -> Changes:
        upload = Upload(taken(file), kind_of(lesson.live.module, parameter), file.name)
        accept(lesson, upload)
        return use(upload.name)

    name = "upload" if parameter == "data" else f"upload-{parameter}"
    st.file_uploader(label, width=104, **wired(lesson, name, None, take))
    explain_refusal(lesson, name)


def _page_chooser(lesson: Lesson) -> None:
    reference = Reference.parsed(lesson.params.data)
    if not reference or reference.file not in uploads() or not lesson.data:
        return
    image = lesson.data.content

    def turn_to(number: int) -> Changes:
        changes = {"data": str(replace(reference, part=number))}
        if lesson.live.name == "segmentation":
            changes["strokes"] = on_page(lesson.live.shown.params.strokes, image.page)
        return changes

    if image.n_pages > 1:
        st.number_input(
            f"{'Slice' if image.is_medical else 'Page'} of {image.n_pages:,}",
            1,
            image.n_pages,
            image.page + 1,
            width=130,
            **wired(lesson, "slice", image.page + 1, turn_to),
        )
        explain_refusal(lesson, "slice")
