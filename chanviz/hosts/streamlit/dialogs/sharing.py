"""The dialog that hands a scene on: as a link, a frame, a file or a script."""

import html
from urllib.parse import urlencode

import streamlit as st

from chanviz.engine.params import limits_of
from chanviz.engine.saving.bundle import bundle, members_of
from chanviz.engine.saving.scene_file import scene_json
from chanviz.engine.saving.script import python_script
from chanviz.engine.scene import Scene
from chanviz.hosts.streamlit.address import query_of
from chanviz.hosts.streamlit.components import mount
from chanviz.hosts.streamlit.options import PARTS, PageOptions
from chanviz.hosts.streamlit.session import Lesson, literal
from chanviz.lessons.catalogue import ENTRIES


def share_dialog(lesson: Lesson) -> None:
    if not (scene := lesson.live.shown.scene):
        return
    has_upload = bool(scene.references)
    link, embed, file, python = st.tabs(["Link", "Embed", "Save", "Show the Python"])
    with link:
        _show_to_copy("link", _address(query_of(scene.params, lesson.options)))
        if has_upload:
            st.caption("A link does not carry your upload. To hand that on too, save a bundle.")
    with embed:
        if has_upload:
            st.info(
                "A scene on your own data cannot be embedded: the data stays in your browser tab, "
                "so students would see no picture. Give them a bundle from **Save**, or put a "
                "picture from **Export** on the course page."
            )
        else:
            _show_embedding(lesson, scene)
    with file:
        _show_saving(scene, has_upload)
    with python:
        _show_to_copy("script", python_script(scene))


def _show_to_copy(what: str, text: str) -> None:
    """Streamlit's own copy button needs HTTPS, and a class is served over plain HTTP."""
    mount("copy.js", f"copy-{what}", text=text, label=f"Copy the {what}")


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
    _show_to_copy("frame", f'<iframe src="{address}" {frame}></iframe>')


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
        listed = [f"- {literal(member.description)}" for member in members_of(scene).values()]
        st.markdown(
            "\n".join(["A bundle holds the settings and only this, without file names:", *listed])
        )
