"""Mounting a module of `web/` on the page."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from chanviz.hosts.streamlit.server.web_files import files_version
from chanviz.hosts.streamlit.session import peek

_LOADER = """
export default async function (component) {
  const folder = new URL(`_stage/${component.data.version}/`, location.href);
  return (await import(new URL(component.data.module, folder))).mount(component, folder);
}
"""


@st.cache_resource(show_spinner=False)  # for each runtime, which holds the registration
def _component() -> Any:
    return st.components.v2.component("chanviz", js=_LOADER, isolate_styles=False)


def mount(
    module: str, key: str, hear: Callable[[dict[str, Any]], None] | None = None, /, **data: Any
) -> None:
    """The module can set the state value "rerun" to ask for one, and "message" for `hear`."""

    def heard() -> None:
        message = (peek(key) or {}).get("message")
        if hear and isinstance(message, dict):
            hear(message)

    data |= {"module": module, "version": files_version()}
    _component()(key=key, data=data, on_rerun_change=lambda: None, on_message_change=heard)
