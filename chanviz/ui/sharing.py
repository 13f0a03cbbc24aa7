"""The dialogs that hand a scene on, and that open a scene, a bundle or a tour."""

import html
from urllib.parse import urlencode

import streamlit as st

from chanviz.figures.text import shortened
from chanviz.scenes.exports import python_script
from chanviz.scenes.params import limits_of
from chanviz.scenes.scene import Scene
from chanviz.scenes.scene_file import bundle, read_scene, scene_json
from chanviz.scenes.tour import read_tour, tour_file
from chanviz.scenes.uploads import uploads_in_use
from chanviz.ui.address import query_of
from chanviz.ui.catalogue import ENTRIES
from chanviz.ui.options import PARTS, PageOptions
from chanviz.ui.session import Lesson, go_to, keep_upload, literal
from chanviz.ui.tour_bar import start_tour


def share_dialog(lesson: Lesson) -> None:
    if not (scene := lesson.live.shown.scene):
        return
    has_upload = bool(uploads_in_use(scene.params, scene.uploads))
    link, embed, file, python = st.tabs(["Link", "Embed", "Save", "Show the Python"])
    with link:
        st.code(_address(query_of(scene.params, lesson.options)), None, wrap_lines=True)
        if has_upload:
            st.caption("A link does not carry your upload. To hand that on too, save a bundle.")
    with embed:
        _show_embedding(lesson, scene)
    with file:
        _show_saving(scene, has_upload)
    with python:
        st.code(python_script(scene))


def _address(query: dict[str, str]) -> str:
    return f"{st.context.url}?{urlencode(query, safe=',')}".removesuffix("?")


def _show_embedding(lesson: Lesson, scene: Scene) -> None:
    model, stage = type(scene.params), scene.stage
    named = [(name, title) for name, (title, _) in PARTS.items()]
    named += [
        (name, limits_of(model, name)["title"] if name in model.model_fields else name.capitalize())
        for name in lesson.widgets
    ]
    named += [(each.name, f"Slider: {each.label}") for each in stage.sliders]
    named += [(each.name, f"Handle: {each.label}") for each in stage.handles]
    named += [(each.name, f"Button: {each.label}") for each in stage.buttons]
    # Controls that share a name are hidden together.
    titles = {key: "; ".join(title for name, title in named if name == key) for key, _ in named}
    usual = ["menu", "tools", "explanation"]
    hidden = st.multiselect("Hide", titles, usual, format_func=titles.__getitem__)
    options = PageOptions(tour=lesson.options.tour, hide=tuple(hidden))
    address = html.escape(_address(query_of(scene.params, options) | {"embed": "true"}))
    frame = f'title="{ENTRIES[scene.lesson].title}" width="100%" height="680" style="border: 0"'
    st.code(f'<iframe src="{address}" {frame}></iframe>', "html", wrap_lines=True)


def _show_saving(scene: Scene, has_upload: bool) -> None:
    st.caption("Open these again with **Open**, or give them to `chanviz render`.")
    with st.container(horizontal=True):
        name, icon = scene.lesson, ":material/download:"
        st.download_button(
            "Scene file", scene_json(scene), f"{name}.json", icon=icon, on_click="ignore"
        )
        if has_upload and st.button("Make a bundle with the data"):
            try:
                content = bundle(scene)
            except ValueError as error:
                st.error(literal(f"It was not made: {error}."))
            else:
                st.download_button("Bundle", content, f"{name}.zip", icon=icon, on_click="ignore")
    if has_upload:
        st.caption("A bundle holds a table’s whole file, but only the pixels of an image.")


def open_dialog(lesson: Lesson) -> None:
    file = st.file_uploader("A scene (.json), a bundle (.zip) or a tour (.toml)")
    if file:
        try:
            if file.name.lower().endswith((".toml", ".txt")):
                start_tour(lesson, read_tour(file.getvalue()))
            else:
                saved = read_scene(file.getvalue())
                for data in saved.uploads.values():
                    keep_upload(data)
                go_to(saved.lesson, saved.params, PageOptions())
        except ValueError as error:
            cause = str(error).removesuffix(".")
            st.error(literal(f"{shortened(file.name, 60)} was not opened: {cause}."))
        else:
            lesson.open_dialog()
            st.rerun()
    name = lesson.live.name
    st.caption("A tour is a text file of links and sentences. To write your own, start from this:")
    st.download_button("This lesson’s tour", tour_file(name), f"{name}.toml", on_click="ignore")
