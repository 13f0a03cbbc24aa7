"""The controls for a viewer's own files: uploading, pasting, previewing, and choosing a part."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from chanviz.figures.text import shortened
from chanviz.scenes.columns import column_notes, numeric_columns
from chanviz.scenes.data import IMAGES, Dataset, Kind, split_part, uploaded
from chanviz.scenes.params import Changes, limits_of
from chanviz.scenes.uploads import kind_of
from chanviz.ui.controls import explain_refusal, menu, wired
from chanviz.ui.session import Lesson, keep_upload, literal, taken, uploads

_PREVIEW = "Your table"
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 50, 100


def data_menu(
    lesson: Lesson, samples: Mapping[str, str], forgotten: Changes, width: int = 200
) -> None:
    """Samples, the viewer's uploads, and an upload button. Other data resets `forgotten`."""
    kind, chosen = lesson.live.module.DATA_KIND, split_part(lesson.params.data)[0]

    def use(name: str) -> Changes:
        is_same = name == split_part(lesson.live.shown.params.data)[0]
        return {} if is_same else {"data": name, **forgotten}

    options = {**samples, **_titles(kind)}
    if chosen not in options and (chosen in IMAGES or chosen in uploads()):
        options[chosen] = f"Levels: {IMAGES.get(chosen) or uploads()[chosen].file_name}"
    menu(lesson, "data", options, chosen, kind.capitalize(), use, "An absent upload", width)
    _upload_button(lesson, "data", f"Your own {kind}", use)
    if kind == "image":
        _page_chooser(lesson)
        return
    st.button(
        "Preview or paste",
        "preview",
        help="Preview the table, choose its sheet and columns, or paste one",
        icon=":material/table_view:",
        on_click=lesson.open_dialog,
        args=(_PREVIEW,),
    )
    if lesson.dialog == _PREVIEW:
        dialog = st.dialog(_PREVIEW, width="large", on_dismiss=lesson.open_dialog)
        dialog(_table_dialog)(lesson, use, forgotten)


def map_menu(lesson: Lesson, name: str, width: int = 200) -> None:
    """An uploaded mask or true map, for the parameter `name`."""
    options, value = {"": "None", **_titles("map")}, getattr(lesson.params, name)
    menu(lesson, name, options, split_part(value)[0], placeholder="An absent upload", width=width)
    label = limits_of(type(lesson.params), name)["title"].lower()
    _upload_button(lesson, name, f"New {label}", lambda upload: {name: upload})


def _titles(kind: Kind) -> dict[str, str]:
    own = {name: data.file_name for name, data in uploads().items() if data.kind == kind}
    titles = list(own.values())
    return {
        name: title if titles.count(title) == 1 else f"{title} ({name[-4:]})"
        for name, title in own.items()
    }


def _kept(content: bytes, file_name: str, kind: Kind) -> str:
    try:
        data = uploaded(content, file_name, kind)
    except ValueError as error:
        raise ValueError(f"{shortened(file_name, 60)} was not opened: {error}.") from None
    keep_upload(data)
    return data.name


def _upload_button(
    lesson: Lesson, parameter: str, label: str, use: Callable[[str], Changes]
) -> None:
    def take(file: Any) -> Changes:
        return use(_kept(taken(file), file.name, kind_of(lesson.live.module, parameter)))

    name = "upload" if parameter == "data" else f"upload-{parameter}"
    st.file_uploader(label, width=104, **wired(lesson, name, None, take))
    explain_refusal(lesson, name)


def _page_chooser(lesson: Lesson) -> None:
    whole, part = split_part(lesson.params.data)
    if whole not in uploads() or uploads()[whole].kind != "image":
        return
    image = uploads()[whole].content
    if image.n_pages > 1:
        value = min(part or image.page + 1, image.n_pages)
        st.number_input(
            f"{'Slice' if image.is_medical else 'Page'} of {image.n_pages:,}",
            1,
            image.n_pages,
            value,
            width=130,
            **wired(lesson, "slice", value, lambda number: {"data": f"{whole}-{number}"}),
        )
        explain_refusal(lesson, "slice")


def _table_dialog(lesson: Lesson, use: Callable[[str], Changes], forgotten: Changes) -> None:
    def attempt(changes: Callable[[], Changes], closes: bool = False) -> None:
        try:
            lesson.live.change(changes())
        except ValueError as error:
            st.error(literal(str(error)))
        else:
            lesson.open_dialog("" if closes else _PREVIEW)
            st.rerun()

    whole = split_part(lesson.params.data)[0]
    if data := lesson.data if lesson.params.data else None:
        sheets, shown = data.content.attrs.get("sheets", []), data.content.attrs.get("sheet")
        if len(sheets) > 1:
            sheet = st.selectbox("Sheet", range(len(sheets)), shown, sheets.__getitem__, width=300)
            if sheet != shown:
                attempt(lambda: {"data": f"{whole}-{sheet + 1}", **forgotten})
        picked = _preview(data)
        if st.button("Use the selected columns", type="primary", disabled=not picked):
            attempt(lambda: {**forgotten, **_assigned(lesson, data, picked)}, closes=True)
    with st.form("paste", clear_on_submit=False, border=False):
        text = st.text_area("Paste cells from a spreadsheet, with their headings")
        if st.form_submit_button("Use the pasted cells"):
            attempt(lambda: use(_kept(text.encode(), "pasted.tsv", "table")))


def _preview(data: Dataset) -> list[str]:
    """The columns whose headings the viewer has selected."""
    table = data.content
    size = f"{len(table):,} rows and {len(table.columns):,} columns."
    hint = "Click headings to choose columns; hold Ctrl or ⌘ for several."
    st.caption(literal(" ".join([size, *column_notes(data), hint])))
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
