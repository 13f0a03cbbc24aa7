"""The stage's socket, which answers each request with a frame."""

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from chanviz.engine.frames import Conversation, Request
from chanviz.engine.links import to_json
from chanviz.hosts.streamlit.visit import Visit


class _PageRequest(Request):
    """With a `link`, the browser's address has become that query."""

    link: str | None = None


async def converse(socket: WebSocket) -> None:
    """The first message is the visit's token; each later one is a request, answered in turn."""
    await socket.accept()
    try:
        token, conversation = await socket.receive_text(), Conversation()
        while Visit.find(token):
            request = _PageRequest.model_validate_json(await socket.receive_text())
            await socket.send_bytes(await run_in_threadpool(_frame, token, conversation, request))
    except WebSocketDisconnect:
        return
    except (ValidationError, _EndedError):
        pass
    await socket.close(WS_1008_POLICY_VIOLATION)


class _EndedError(Exception):
    pass


def _frame(token: str, conversation: Conversation, request: _PageRequest) -> bytes:
    # The visit is looked up each time, so that an open socket keeps no upload in memory.
    if (visit := Visit.find(token)) is None:
        raise _EndedError
    if request.link is not None:
        visit.follow_address(request.link)
    opened = visit.usual_address  # the page may have changed the state since
    frame = conversation.answer(visit.live, request)
    if frame.get("final"):
        frame |= {"opened": opened, "link": visit.new_address()}
    return to_json(frame)
