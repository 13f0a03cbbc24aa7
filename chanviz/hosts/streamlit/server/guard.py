"""Keeping other sites' pages away from the server."""

from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.status import HTTP_403_FORBIDDEN, WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from chanviz.hosts.streamlit.server.addresses import is_loopback


class Guard:
    """Refuses a name that is not the server's, and sockets and uploads from another site's page.

    Streamlit checks the name for its own socket only, and before it refuses another site it asks an
    outside service for this machine's address. For uploads, the origin stands in for its XSRF
    cookie, which browsers withhold in a frame on another site.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not (refusal := _refusal(scope)):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocket(scope, receive, send).close(WS_1008_POLICY_VIOLATION)
        else:
            await PlainTextResponse(refusal, HTTP_403_FORBIDDEN)(scope, receive, send)


def _refusal(scope: Scope) -> str:
    headers = Headers(scope=scope)
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _is_own_name(host):
        return "chanviz does not answer to this name. Behind a proxy, start it with --allow-host."
    # A browser names the page's origin in every request that can change something.
    if scope.get("method") in ("GET", "HEAD", "OPTIONS") or origin is None:
        return ""
    if origin.partition("://")[2] == host or origin in st.get_option("server.corsAllowedOrigins"):
        return ""
    return "chanviz takes this request only from its own pages."


def _is_own_name(host: str) -> bool:
    """Any site can point its name at 127.0.0.1, and its pages would then count as the server's."""
    if st.get_option("server.allowedHosts"):
        return is_host_allowed(host)
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return False
    return is_loopback(name) or not is_loopback(st.get_option("server.address") or "")
