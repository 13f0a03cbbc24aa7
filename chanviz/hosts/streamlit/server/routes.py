"""What the dashboard adds to Streamlit's server: routes, middleware, and work at the start."""

import asyncio
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import BaseRoute, Route, WebSocketRoute

from chanviz.hosts.streamlit.polls.open_polls import FOLDER
from chanviz.hosts.streamlit.polls.voting import serve_voter
from chanviz.hosts.streamlit.server import addresses, crowd, web_files
from chanviz.hosts.streamlit.server.absent_viewers import Farewells, keep_sessions
from chanviz.hosts.streamlit.server.export_socket import send_export
from chanviz.hosts.streamlit.server.guard import Guard
from chanviz.hosts.streamlit.server.stage_socket import converse
from chanviz.lessons import LESSONS


def routes() -> list[BaseRoute]:
    root = addresses.root_path()
    return [
        WebSocketRoute(f"{root}/_stage/socket", converse),
        WebSocketRoute(f"{root}/_stage/export", send_export),
        Route(root + "/_stage/{version}/{name}", web_files.serve_file),
        Route(f"{root}/{FOLDER}/{{code}}", serve_voter, methods=["GET", "POST"]),
        *(Route(f"{root}/{name}", web_files.serve_page) for name in ["", *LESSONS]),
    ]


def middleware() -> list[Middleware]:
    return [Middleware(Guard), Middleware(Farewells)]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    host = st.get_option("server.address")
    if host in addresses.EVERYWHERE:
        shared = "".join(f"\n    {each}" for each in addresses.network_addresses())
        print(f"  Share with your class:{shared or ' this machine is on no network.'}", flush=True)
    if not st.get_option("server.headless"):  # Streamlit opens no browser for an `st.App`
        own = addresses.address_of("127.0.0.1" if host in addresses.EVERYWHERE else host)
        threading.Thread(target=webbrowser.open, args=[own], daemon=True).start()
    # NumPy hands over the interpreter's lock many times in a frame. Beside another viewer's long
    # job, getting it back would take 5 ms each time.
    sys.setswitchinterval(0.0005)
    threading.Thread(target=_prepare, daemon=True).start()
    keeping = asyncio.create_task(keep_sessions())
    yield
    keeping.cancel()
    crowd.WORKERS.stop()


def _prepare() -> None:
    web_files.compress_largest()
    crowd.load_lessons()
