"""The sessions of viewers who are not connected: a closed tab's goes soon, a sleeping one stays."""

import asyncio
import gc
import sys
import time
from contextvars import ContextVar
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st
from starlette.status import WS_1001_GOING_AWAY
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.runtime import get_instance
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.session_manager import SessionInfo, SessionStorage
from streamlit.runtime.state import SessionState

SLEEP_SECONDS = 3 * 60 * 60
MOST_BYTES = 2**30  # of all these sessions together
MOST_SESSIONS = 128  # each holds an event loop, and so some open files
_MOST_PAUSE_SECONDS = 30

_has_left = ContextVar("has_left", default=False)


class Farewells:
    """Hears whether a socket's page said that it was going away, which a lost connection cannot.

    Streamlit stores the session in the task that receives this, so a context variable carries it.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def listen() -> Message:
            message = await receive()
            if message["type"] == "websocket.disconnect":
                _has_left.set(message["code"] == WS_1001_GOING_AWAY)
            return message

        await self._app(scope, listen if scope["type"] == "websocket" else receive, send)


class _Kept(NamedTuple):
    info: SessionInfo
    until: float


class AbsentViewers(SessionStorage):
    """Replaces Streamlit's store, which has one time for all and no limit on memory."""

    def __init__(self, closed_seconds: float) -> None:
        self._closed_seconds = closed_seconds
        self._kept: dict[str, _Kept] = {}
        self._is_measured = True

    def get(self, session_id: str) -> SessionInfo | None:
        return kept.info if (kept := self._kept.get(session_id)) else None

    def save(self, session_info: SessionInfo) -> None:
        seconds = max(self._closed_seconds, 0 if _has_left.get() else SLEEP_SECONDS)
        self._kept[session_info.session.id] = _Kept(session_info, time.monotonic() + seconds)
        self._is_measured = False
        for surplus in self._latest_first()[MOST_SESSIONS:]:
            self._release(surplus)

    def delete(self, session_id: str) -> None:
        if kept := self._kept.pop(session_id, None):
            asyncio.get_running_loop().call_soon(_catch_up, kept.info.session)

    async def tidy(self) -> bool:
        """Releases those whose time is up, and the oldest that do not fit. Were there any?"""
        going = [kept for kept in self._kept.values() if kept.until <= time.monotonic()]
        if not self._is_measured:
            self._is_measured = True
            going += await asyncio.to_thread(_beyond_memory, self._latest_first())
        for kept in going:
            self._release(kept)
        return bool(going)

    def _latest_first(self) -> list[_Kept]:
        """Closed tabs come last, so they make room before any sleeping viewer does."""
        return sorted(self._kept.values(), key=lambda kept: -kept.until)

    def _release(self, kept: _Kept) -> None:
        session = kept.info.session
        if self._kept.get(session.id) is kept:  # or the viewer has come back meanwhile
            del self._kept[session.id]
            session.shutdown()
            # Streamlit goes on referring to its last session, so that must be emptied.
            session._session_state = SessionState()
            session._fragment_storage.clear()

    def list(self) -> list[SessionInfo]:
        return [kept.info for kept in self._kept.values()]


async def keep_sessions() -> None:
    """Runs as long as the server does."""
    closed_seconds = st.get_option("server.disconnectedSessionTTL")
    manager: Any = get_instance()._session_mgr
    manager._session_storage = absent = AbsentViewers(closed_seconds)
    while True:
        await asyncio.sleep(max(0.5, min(closed_seconds / 2, _MOST_PAUSE_SECONDS)))
        if await absent.tidy():
            gc.collect()  # a session is full of cycles


def _catch_up(session: AppSession) -> None:
    """The stage reconnects first, and the page has missed any gesture that was made meanwhile."""
    if get_instance().is_active_session(session.id):
        session.request_rerun(session._client_state)


def _beyond_memory(latest_first: list[_Kept]) -> list[_Kept]:
    """One that is too large even alone goes by itself, and pushes no other out."""
    counted: set[int] = set()  # what sessions share, such as a sample, counts once
    total, beyond = 0, []
    for kept in latest_first:
        size = _bytes_held(kept.info.session.session_state, counted)
        if size <= MOST_BYTES:
            total += size
        if max(size, total) > MOST_BYTES:
            beyond.append(kept)
    return beyond


def _bytes_held(root: object, counted: set[int]) -> int:
    """About how much memory the data under `root` take. Code leads to the whole server instead."""
    total, waiting = 0, [root]
    while waiting:
        item = waiting.pop()
        if id(item) in counted or callable(item) or isinstance(item, ModuleType):
            continue
        counted.add(id(item))
        if not isinstance(item, np.ndarray):
            total += sys.getsizeof(item)  # for a table, with all its cells
            if not isinstance(item, pd.DataFrame | pd.Series):
                waiting += gc.get_referents(item)
        elif isinstance(item.base, np.ndarray):
            waiting.append(item.base)
        else:
            total += item.nbytes
    return total
