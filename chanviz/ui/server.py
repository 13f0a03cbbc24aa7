"""What the dashboard adds to Streamlit's server: the stage's files and its socket."""

import asyncio
import gzip
import hashlib
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.resources import files
from urllib.parse import urlsplit

import ifaddr
import plotly
import streamlit as st
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from chanviz.ui import upkeep
from chanviz.ui.export_socket import send_export
from chanviz.ui.frames import Conversation, Request
from chanviz.ui.live import LiveLesson

_EVERYWHERE = ("0.0.0.0", "::")


def routes() -> list[BaseRoute]:
    prefix = "/".join(
        ["", *filter(None, [st.get_option("server.baseUrlPath").strip("/")]), "_stage"]
    )
    return [
        WebSocketRoute(prefix + "/socket", _converse),
        WebSocketRoute(prefix + "/export", send_export),
        Route(prefix + "/{version}/{name}", _serve_file),
    ]


@cache
def _web_files() -> dict[str, bytes]:
    own = {file.name: file.read_bytes() for file in (files("chanviz.ui") / "web").iterdir()}
    return own | {"plotly.js": (files("plotly") / "package_data" / "plotly.min.js").read_bytes()}


@cache
def files_version() -> str:
    """Part of the files' address, so that browsers may keep them for good."""
    own = [content for name, content in sorted(_web_files().items()) if name != "plotly.js"]
    return hashlib.sha256(b"".join([plotly.__version__.encode(), *own])).hexdigest()[:12]


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_web_files()[name], compresslevel=6)


def _serve_file(request: HttpRequest) -> Response:
    name = request.path_params["name"]
    if name not in _web_files():
        return Response(status_code=404)
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "gzip"}
    media_type = "text/css" if name.endswith(".css") else "text/javascript"
    return Response(_compressed(name), headers=headers, media_type=media_type)


async def _converse(socket: WebSocket) -> None:
    """The first message is the lesson's token; each later one is a request, answered in turn."""
    await socket.accept()
    conversation = Conversation()
    try:
        token = await socket.receive_text()
        while LiveLesson.find(token):
            request = Request.model_validate_json(await socket.receive_text())
            answer = await run_in_threadpool(_answer, conversation, token, request)
            await socket.send_bytes(answer)
    except WebSocketDisconnect:
        return
    except (ValidationError, LookupError):
        pass
    await socket.close(WS_1008_POLICY_VIOLATION)


def _answer(conversation: Conversation, token: str, request: Request) -> bytes:
    # The lesson is looked up each time, so that an open socket keeps no upload in memory.
    lesson = LiveLesson.find(token)
    if lesson is None:
        raise LookupError("the session has ended")
    return conversation.answer(lesson, request)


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
    _compressed("plotly.js")
    upkeep.warm_up()


def _network_addresses() -> list[str]:
    found = [each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips if each.is_IPv4]
    return [str(each) for each in found if not str(each).startswith(("127.", "169.254."))]
