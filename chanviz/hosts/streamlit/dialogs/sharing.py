"""The dialog that hands a scene on: as a link, a frame, a file or a script."""

import html
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import streamlit as st

from chanviz.engine.links import within_address
from chanviz.engine.params import P
from chanviz.engine.saving.bundle import bundle, members_of
from chanviz.engine.saving.look import Look
from chanviz.engine.saving.scene_file import scene_json
from chanviz.engine.saving.script import python_script
from chanviz.engine.scene import Scene
from chanviz.files.qr import qr_svg
from chanviz.hosts.streamlit.components import mount
from chanviz.hosts.streamlit.dialogs.export import look_to_save
from chanviz.hosts.streamlit.options import PARTS, PageOptions, query_of
from chanviz.hosts.streamlit.session import literal
from chanviz.hosts.streamlit.visit import Visit
from chanviz.lessons import ENTRIES


def share_dialog(visit: Visit[P]) -> None:
    if not (scene := visit.live.shown.scene):
        return
    has_upload, look = bool(scene.references), look_to_save(scene)
    if within_address(visit.query) != visit.query:
        st.warning(
            "There is more here than a link can hold, so **Link** and **Embed** leave the strokes "
            "out. The scene file under **Save** holds them all."
        )
    link, embed, file, python = st.tabs(["Link", "Embed", "Save", "Show the Python"])
    with link:
        _show_link(_address(query_of(scene.params, visit.options)), has_upload)
    with embed:
        if has_upload:
            st.info(
                "A scene on your own data cannot be embedded: the data stays in your browser tab, "
                "so students would see no picture. Give them a bundle from **Save**, or put a "
                "picture from **Export** on the course page."
            )
        else:
            _show_embedding(visit, scene)
    with file:
        _show_saving(scene, look, has_upload)
    with python:
        _show_to_copy("script", python_script(scene, look))


def _show_to_copy(what: str, text: str) -> None:
    """Streamlit's own copy button needs HTTPS, and a class is served over plain HTTP."""
    mount("copy.js", f"copy-{what}", text=text, label=f"Copy the {what}")


def _address(query: str) -> str:
    return f"{st.context.url}?{within_address(query)}".removesuffix("?")


def _show_link(address: str, has_upload: bool) -> None:
    words, code = st.columns([2, 3])
    with words:
        _show_to_copy("link", address)
        if has_upload:
            st.caption("A link does not carry your upload. To hand that on too, save a bundle.")
        if _is_loopback(address):
            st.caption(
                "Only this computer can open this link. For a class, start `chanviz --host "
                "0.0.0.0` and open the page by this computer’s address on the network."
            )
    try:
        code.image(qr_svg(address), width="stretch", alt="A QR code of the link")
    except ValueError:
        code.caption("This link is too long for a QR code.")


def _is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return f".{host}".endswith(".localhost")


def _show_embedding(visit: Visit[P], scene: Scene) -> None:
    stage, toolbar = scene.stage, visit.live.toolbar(visit.live.shown)
    named = [(name, title) for name, (title, _) in PARTS.items()]
    named += [(each.name, each.label) for each in (*toolbar.fields, *toolbar.settings)]
    named += [(each.name, f"Slider: {each.label}") for each in stage.sliders]
    named += [(each.name, f"Handle: {each.label}") for each in stage.handles]
    named += [(each.name, f"Button: {each.label}") for each in stage.buttons]
    # Controls that share a name are hidden together.
    titles = {key: "; ".join(title for name, title in named if name == key) for key, _ in named}
    usual = ["menu", "tools", "explanation"]
    hidden = st.multiselect("Hide", titles, usual, format_func=titles.__getitem__)
    stop = visit.options.model_dump(include={"tour", "course", "stop"})
    options = PageOptions(**stop, hide=tuple(hidden))
    address = html.escape(_address(f"{query_of(scene.params, options)}&embed=true".lstrip("&")))
    frame = (
        f'title="{ENTRIES[scene.lesson.name].title}" width="100%" height="680" style="border: 0"'
    )
    _show_to_copy("frame", f'<iframe src="{address}" {frame}></iframe>')


def _show_saving(scene: Scene, look: Look, has_upload: bool) -> None:
    st.caption(
        "Open these again with **Open**, or give them to `chanviz render`. They also hold your "
        "choices in **Export**."
    )
    with st.container(horizontal=True):
        name, icon = scene.lesson.name, ":material/download:"
        st.download_button(
            "Scene file", scene_json(scene, look), f"{name}.json", icon=icon, on_click="ignore"
        )
        if has_upload and st.button("Make a bundle with the data"):
            try:
                content = bundle(scene, look)
            except ValueError as error:
                st.error(literal(f"It was not made: {error}."))
            else:
                st.download_button("Bundle", content, f"{name}.zip", icon=icon, on_click="ignore")
    if has_upload:
        listed = [f"- {literal(member.description)}" for member in members_of(scene).values()]
        st.markdown(
            "\n".join(["A bundle holds the settings and only this, without file names:", *listed])
        )
