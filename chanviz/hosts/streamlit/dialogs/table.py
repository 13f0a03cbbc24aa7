"""The dialog that previews a table, settles how it is read, and takes pasted cells."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from chanviz import files
from chanviz.engine.data.columns import numeric_columns
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.references import MOST_PARTS, Reference
from chanviz.engine.data.uploads import Upload
from chanviz.engine.params import Changes, limits_of
from chanviz.figures.text import counted, shortened
from chanviz.hosts.streamlit.session import Lesson, keep_upload, literal, uploads

TITLE = "Your table"

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 50, 100
_SEPARATORS = {
    "comma": "Comma",
    "semicolon": "Semicolon",
    "tab": "Tab",
    "bar": "Bar",
    "space": "Spaces",
    "none": "None: one column",
}
_DECIMAL_MARKS = {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"}


def table_dialog(lesson: Lesson) -> None:
    if own := lesson.unread or _in_use(lesson):
        upload, reference = own
        try:
            data: Dataset | None = upload.read(reference)
        except ValueError as error:
            data = None
            st.error(literal(f"{shortened(upload.label, 60)} was not opened: {error}."))
        chosen = _reading(upload, reference, data.content.attrs if data else {})
        if chosen != reference:
            _use(lesson, upload, chosen)
    else:
        data = lesson.data
    if data:
        picked = _preview(data)
        if st.button("Use the selected columns", type="primary", disabled=not picked):
            try:
                lesson.live.change({**lesson.forgotten, **_assigned(lesson, data, picked)})
            except ValueError as error:
                st.error(literal(str(error)))
            else:
                lesson.open_dialog()
                st.rerun()
    with st.form("paste", clear_on_submit=False, border=False):
        text = st.text_area("Paste cells from a spreadsheet, with their headings")
        if st.form_submit_button("Use the pasted cells"):
            pasted = Upload(text.encode(errors="replace"), "table")
            _use(lesson, pasted, lesson.reference_to(pasted))


def _in_use(lesson: Lesson) -> tuple[Upload, Reference] | None:
    reference = Reference.parsed(lesson.params.data)
    upload = uploads().get(reference.file) if reference else None
    return (upload, reference) if reference and upload and upload.kind == "table" else None


def _use(lesson: Lesson, upload: Upload, reference: Reference) -> None:
    """Until the table can be read, the scene stays as it is."""
    try:
        upload.read(reference)
    except ValueError:
        lesson.unread = upload, reference
    else:
        lesson.unread = None
        keep_upload(upload)
        is_same = str(reference) == lesson.live.shown.params.data
        lesson.live.change({} if is_same else {"data": str(reference), **lesson.forgotten})
    st.rerun()


def _reading(upload: Upload, reference: Reference, found: Mapping[str, Any]) -> Reference:
    """The viewer has the last word on each choice. `found` has the reader's own, if it made any."""
    changes: dict[str, Any] = {}
    sheets = upload.derived(_sheet_names)

    def offer(name: str, label: str, options: Mapping[Any, str], shown: Any) -> None:
        index = list(options).index(shown) if shown in options else None
        key = f"{name}-{reference}"
        value = st.selectbox(label, options, index, options.__getitem__, key=key, width=190)
        if value != shown:
            changes[name] = value

    with st.container(horizontal=True):
        if len(sheets) > 1:
            shown = found["sheet"] + 1 if found else reference.part
            offer("part", "Sheet", dict(enumerate(sheets, start=1)), shown)
        if found.get("separator") or not (found or sheets):
            offer(
                "separator", "Separator", _SEPARATORS, found.get("separator", reference.separator)
            )
        if found.get("header", 0) is not None:
            shown = found.get("header", reference.header)
            header = st.number_input(
                "Header row (0 for none)", 0, MOST_PARTS, shown, key=f"row-{reference}", width=190
            )
            if header != shown:
                changes["header"] = header
            decimal = found.get("decimal", reference.decimal)
            offer("decimal", "Decimal mark", _DECIMAL_MARKS, decimal)
    if "part" in changes:  # each sheet has a layout of its own
        return Reference(reference.file, changes["part"])
    return replace(reference, **changes)


def _sheet_names(upload: Upload) -> list[str]:
    with suppress(ValueError):
        return files.sheet_names(upload.content)
    return []


def _preview(data: Dataset) -> list[str]:
    """The columns whose headings the viewer has selected."""
    table = data.content
    size = f"{counted(len(table), 'row')} and {counted(len(table.columns), 'column')}."
    hint = "Click headings to choose columns; hold Ctrl or ⌘ for several."
    st.caption(literal(" ".join([size, *data.notes, hint])))
    state = st.dataframe(
        table.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS],
        height=280,
        hide_index=True,
        key=f"preview-{data.name}",
        on_select="rerun",
        selection_mode="multi-column",
        alt="The first rows of the table",
    )
    return list(state["selection"]["columns"])


def _assigned(lesson: Lesson, data: Dataset, picked: Sequence[str]) -> Changes:
    """Columns of numbers fill the lesson's menus for numbers in turn, and the rest its others."""
    if hasattr(lesson.live.module, "with_columns"):
        return lesson.live.module.with_columns(data, picked)
    model = type(lesson.params)
    holds = {name: limits_of(model, name).get("holds", "") for name in model.model_fields}
    free, changes = [name for name in lesson.widgets if holds.get(name)], {}
    for column in sorted(picked, key=lambda each: each in data.derived(numeric_columns)):
        is_numeric = column in data.derived(numeric_columns)
        fitting = [name for name in free if is_numeric or holds[name] == "classes"]
        if not fitting:
            raise ValueError(f"This lesson has no use for the column {shortened(column, 40)} too.")
        changes[fitting[0]] = column
        free.remove(fitting[0])
    return changes
