"""What the dashboard adds to Streamlit's server: routes, a guard, and work at the start."""

import asyncio
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import ifaddr
import streamlit as st
from starlette.datastructures import Headers
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket

from chanviz.scenes import SCENES
from chanviz.ui import upkeep, web_files
from chanviz.ui.export_socket import send_export
from chanviz.ui.stage_socket import converse

_EVERYWHERE = ("0.0.0.0", "::")


def routes() -> list[BaseRoute]:
    root = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    return [
        WebSocketRoute(f"{root}/_stage/socket", converse),
        WebSocketRoute(f"{root}/_stage/export", send_export),
        Route(root + "/_stage/{version}/{name}", web_files.serve_file),
        *(Route(f"{root}/{name}", web_files.serve_lesson) for name in SCENES),
    ]


class SameOriginSockets:
    """Refuses sockets that another site's page opens.

    Streamlit would refuse them too, but first asks an outside service for this machine's address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and not _is_own_page(Headers(scope=scope)):
            await WebSocket(scope, receive, send).close(WS_1008_POLICY_VIOLATION)
        else:
            await self._app(scope, receive, send)


def _is_own_page(headers: Headers) -> bool:
    origin = headers.get("origin")
    return (
        origin is None
        or urlsplit(origin).netloc == headers.get("host")
        or origin in st.get_option("server.corsAllowedOrigins")
    )


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    host, port = st.get_option("server.address"), st.get_option("server.port")
    path = st.get_option("server.baseUrlPath").strip("/")

    def address(name: str) -> str:
        return f"http://{f'[{name}]' if ':' in name else name}:{port}/{path}"

    if host in _EVERYWHERE:
        shared = "".join(f"\n    {address(each)}" for each in _network_addresses())
        print(f"  Share with your class:{shared or ' this machine is on no network.'}", flush=True)
    if not st.get_option("server.headless"):  # Streamlit opens no browser for an `st.App`
        own = address("127.0.0.1" if host in _EVERYWHERE else host)
        threading.Thread(target=webbrowser.open, args=[own], daemon=True).start()
    threading.Thread(target=_prepare, daemon=True).start()
    releasing = asyncio.create_task(upkeep.release_closed_sessions())
    yield
    releasing.cancel()


def _prepare() -> None:
    web_files.compressed("plotly.js")
    upkeep.warm_up()


def _network_addresses() -> list[str]:
    found = [each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips if each.is_IPv4]
    return [str(each) for each in found if not str(each).startswith(("127.", "169.254."))]
