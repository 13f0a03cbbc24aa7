"""The dialog that makes pictures of a chosen size and look."""

from typing import Any

import streamlit as st

from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.links import to_json
from chanviz.engine.params import P, limits_of, updated
from chanviz.engine.saving.exports import layers_in, numbers_csv, picture, pictured, screen_for
from chanviz.engine.saving.look import LAYERS, WHOLE_VIEW, Look
from chanviz.engine.saving.page_size import NAMED_SIZES, OWN_SIZES
from chanviz.engine.saving.printing import KINDS
from chanviz.engine.scene import Scene, Screen
from chanviz.figures.description import description
from chanviz.figures.lettering import as_typed
from chanviz.hosts.streamlit.components import mount
from chanviz.hosts.streamlit.dialogs.publishing import show_publishing
from chanviz.hosts.streamlit.session import literal
from chanviz.hosts.streamlit.visit import Visit

_SIZE_NAMES = {"slide": "Slide", "column": "Paper column", "square": "Square", "": "Own size"}
_FIRST_OWN_SIZE = "12x7cm"
_PREVIEW_SIDE = 900  # pixels; the page shrinks it to fit


def keep_look(lesson: str, look: Look) -> None:
    """It is kept in the session, as a file may be opened from another lesson's page."""
    st.session_state[f"look {lesson}"] = look


def _kept_look(lesson: str) -> Look | None:
    return st.session_state.get(f"look {lesson}")


def look_to_save(scene: Scene) -> Look:
    """The words for a figure that the scene lacks, such as a sweep's, would not fit another."""
    look = _kept_look(scene.lesson.name) or Look()
    if look.figure in ("", WHOLE_VIEW, *scene.in_view):
        return look
    return updated(look, {"figure": "", "title": None, "x_label": None, "y_label": None})


def export_dialog(visit: Visit[P]) -> None:
    shown = visit.live.shown
    if not (scene := shown.scene):
        return
    look = _kept_look(visit.name) or Look(dark=st.context.theme.type == "dark")
    settings, preview = st.columns([1, 2.2], gap="medium")
    try:
        with settings:
            names = _picture_names(visit, scene)
            name = _chosen_picture(names, look)
            is_main = name == next(iter(names)) and not shown.mode
            look = updated(look, {"figure": "" if is_main else name})
            look = updated(look, _choices(screen_for(scene, look, shown.mode), look))
        keep_look(visit.name, look)
        with preview:
            _show_preview(visit, scene, look, name)
    except ValueError as error:
        message = str(error)
        preview.error(literal(message[0].upper() + message[1:].removesuffix(".") + "."))
    with preview:
        _show_other_downloads(scene)
        show_publishing(visit, scene)


def _picture_names(visit: Visit[P], scene: Scene) -> dict[str, str]:
    """The main figure comes first, and a figure need not be among the panels."""
    screen = screen_for(scene, Look(figure=WHOLE_VIEW), mode := visit.live.shown.mode)
    names = [*screen.figures, *([] if mode else scene.in_view)]
    titles = {name: scene.lesson.panels.get(name, name.capitalize()) for name in names}
    return {**titles, WHOLE_VIEW: "The whole view"}


def _chosen_picture(names: dict[str, str], look: Look) -> str:
    index = list(names).index(look.figure) if look.figure in names else 0
    return st.selectbox(
        index=index, options=names, format_func=names.__getitem__, **_about("figure")
    )


def _about(name: str) -> dict[str, Any]:
    """A widget's label and key. While it is shown, the key keeps it from starting anew."""
    return {"label": limits_of(Look, name)["title"], "key": f"export-{name}"}


def _choices(screen: Screen, look: Look) -> dict[str, Any]:
    """The widgets begin as `look` has them."""
    layout = next(iter(pictured(screen, look).values()))["layout"]
    named = look.size if look.size in NAMED_SIZES else ""
    size = st.radio(
        options=_SIZE_NAMES,
        index=list(_SIZE_NAMES).index(named),
        format_func=_SIZE_NAMES.__getitem__,
        horizontal=True,
        **_about("size"),
    ) or st.text_input(
        "Width × height",
        _FIRST_OWN_SIZE if named else look.size,
        key="export-own-size",
        help=f"Type {OWN_SIZES}.",
    )
    is_whole = look.figure == WHOLE_VIEW
    title = _text("title", (look.title or "").strip(), {} if is_whole else layout)
    has_none = look.title is not None and not look.title.strip()
    if not is_whole and st.checkbox("No title", has_none, key="export-no-title"):
        title = ""
    choices: dict[str, Any] = {"size": size, "title": title}
    for name in ("dark", "grey", "transparent"):
        choices[name] = st.toggle(value=getattr(look, name), **_about(name))
    with st.expander("Labels, font and layers"):
        for name, axis in (("x_label", "xaxis"), ("y_label", "yaxis")):
            label = getattr(look, name)
            choices[name] = _text(name, " " if label == "" else label or "", layout[axis])
        st.caption("To leave a label out, type a space.")
        choices["font"] = _text("font", look.font, {"title": {"text": "Helvetica"}}) or ""
        limits = limits_of(Look, "font_size")
        # A box that begins with a number could not be emptied.
        st.session_state.setdefault(_about("font_size")["key"], look.font_size)
        choices["font_size"] = st.number_input(
            min_value=float(limits["minimum"]),
            max_value=float(limits["maximum"]),
            value=None,
            step=1.0,
            format="%g",
            placeholder="To suit the size",
            help=limits["description"],
            **_about("font_size"),
        )
        choices["without"] = _left_out(layers_in(screen, look), look)
    return choices


def _text(name: str, value: str, titled: dict[str, Any]) -> str | None:
    """A box that shows the title of `titled` while it is empty."""
    usual = as_typed(titled.get("title", {}).get("text", ""))
    most = limits_of(Look, name)["maxLength"]
    return st.text_input(value=value, max_chars=most, placeholder=usual, **_about(name)) or None


def _left_out(layers: list[str], look: Look) -> list[str]:
    """A layer that this picture lacks stays as it was chosen for another."""
    if layers:
        st.caption(limits_of(Look, "without")["title"])
    with st.container(horizontal=True):
        ticked = [
            layer
            for layer in layers
            if st.checkbox(LAYERS[layer], layer in look.without, key=f"export-without-{layer}")
        ]
    return [*ticked, *(layer for layer in look.without if layer not in layers)]


def _show_preview(visit: Visit[P], scene: Scene, look: Look, name: str) -> None:
    mode, page = visit.live.shown.mode, look.page
    figure = picture(screen_for(scene, look, mode), look)
    n_frames = len(mode.params) if isinstance(mode, Sweep) and len(mode.axes) == 1 else 0
    mount(
        "printer.js",
        "printer",
        token=visit.token,
        look=look.model_dump(mode="json"),
        figure=to_json(figure).decode(),
        description="The whole view" if name == WHOLE_VIEW else description(figure),
        file_name=f"{scene.lesson.name}-{name}",
        kinds=[*KINDS, "gif"] if n_frames else KINDS,
        preview_scale=_PREVIEW_SIDE / max(page.layout),
        n_frames=n_frames,
    )
    printed = "{:.3g} × {:.3g} cm".format(*page.sides_in("cm"))
    pixels = "{} × {} pixels".format(*page.pixels("png"))
    hint = "" if n_frames else " For a GIF, run a sweep of one parameter first."
    st.caption(f"{printed}, with type of {page.font_size:.3g} pt. The PNG has {pixels}.{hint}")


def _show_other_downloads(scene: Scene) -> None:
    """Those that are not the picture."""
    with st.container(horizontal=True):
        st.download_button(
            "The numbers as CSV",
            lambda: numbers_csv(scene),
            f"{scene.lesson.name}.csv",
            "text/csv",
            icon=":material/table:",
            on_click="ignore",
        )
