"""The dialog that previews a table, settles how it is read, and takes pasted cells."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from chanviz import files
from chanviz.engine.controls.data_fields import selection_changes
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.data.references import MOST_PARTS, Reference
from chanviz.engine.data.uploads import Upload
from chanviz.engine.params import P, in_plain_words
from chanviz.figures.text import shortened
from chanviz.hosts.streamlit.session import keep_upload, literal, uploads
from chanviz.hosts.streamlit.visit import Visit
from chanviz.maths.reprs import counted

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


def table_dialog(visit: Visit[P]) -> None:
    live = visit.live
    assert live.lesson.data is not None
    if own := visit.unread or _in_use(visit):
        upload, reference = own
        try:
            data: Dataset | None = upload.read(reference)
        except ValueError as error:
            data = None
            st.error(literal(f"{shortened(upload.label, 60)} was not opened: {error}."))
        chosen = _reading(upload, reference, data.content.attrs if data else {})
        if chosen != reference:
            _use(visit, upload, chosen)
    else:
        data = live.data(visit.params)
    if data:
        picked = _preview(data)
        if st.button("Use the selected columns", type="primary", disabled=not picked):
            try:
                live.change(selection_changes(live.lesson.data, visit.params, data, picked))
            except ValueError as error:
                st.error(literal(in_plain_words(error, live.lesson.params)))
            else:
                visit.open_dialog()
                st.rerun()
    with st.form("paste", clear_on_submit=False, border=False):
        text = st.text_area("Paste cells from a spreadsheet, with their headings")
        if st.form_submit_button("Use the pasted cells"):
            # The same cells may come with or without a last line break.
            cells = text.rstrip("\n").encode(errors="replace")
            pasted = Upload(cells + b"\n", "table")
            if pasted.name not in {each.file for each in visit.references.values()}:
                pasted = Upload(cells, "table")
            _use(visit, pasted, visit.reference_to(pasted))


def _in_use(visit: Visit[P]) -> tuple[Upload, Reference] | None:
    reference = visit.references.get("data")
    upload = uploads().get(reference.file) if reference else None
    return (upload, reference) if reference and upload and upload.kind == "table" else None


def _use(visit: Visit[P], upload: Upload, reference: Reference) -> None:
    """Until the table can be read, the scene stays as it is."""
    upload = replace(upload, reading=reference)
    try:
        upload.read(reference)
    except ValueError:
        visit.unread = upload, reference
    else:
        visit.unread = None
        keep_upload(upload)
        visit.live.use_table(reference)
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
        return Reference(reference.file, part=changes["part"])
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
