"""What the server does besides answering: getting ready, and letting go of closed tabs."""

import asyncio
import gc
from typing import Any

import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.state import SessionState

from chanviz.scenes import SCENES
from chanviz.scenes.opening import open_scene

_MOST_PAUSE_SECONDS = 30


def warm_up() -> None:
    """Loads every lesson and its samples, so that no viewer is the first."""
    for link in [*SCENES, "retrieval?family=gaussian"]:
        open_scene(link).figures()


async def release_closed_sessions() -> None:
    """Streamlit drops an expired session only when another ends, and holds on to the last one."""
    known: dict[str, Any] = {}
    while True:
        kept_for = st.get_option("server.disconnectedSessionTTL")
        await asyncio.sleep(max(0.5, min(kept_for / 2, _MOST_PAUSE_SECONDS)))
        if _empty_expired(known):
            gc.collect()  # a session is full of cycles


def _empty_expired(known: dict[str, Any]) -> bool:
    manager: Any = get_instance()._session_mgr
    with manager._storage_lock:
        living = {each.session.id: each.session for each in manager.list_sessions()}
    expired = [known.pop(key) for key in known.keys() - living.keys()]
    known.update(living)
    for session in expired:
        session.shutdown()
        session._session_state = SessionState()
        session._fragment_storage.clear()
    return bool(expired)
