"""What the server does besides answering: getting ready, and letting go of closed tabs."""

import asyncio
import gc
from typing import Any

import streamlit as st
from streamlit.runtime import get_instance

from chanviz.scenes import SCENES
from chanviz.scenes.opening import open_scene

_MOST_PAUSE_SECONDS = 30


def warm_up() -> None:
    """Loads every lesson and its samples, so that no viewer is the first."""
    for name in SCENES:
        open_scene(name).figures()


async def release_closed_sessions() -> None:
    """Streamlit drops an expired session only when another ends, so the last ones would stay."""
    while True:
        kept_for = st.get_option("server.disconnectedSessionTTL")
        await asyncio.sleep(max(1, min(kept_for, _MOST_PAUSE_SECONDS)))
        sessions: Any = get_instance()._session_mgr
        with sessions._storage_lock:
            sessions._session_storage._cache.expire()
        gc.collect()  # a session is a cycle of references
