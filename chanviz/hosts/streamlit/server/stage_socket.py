"""The stage's socket, which answers each request with a frame, and tells of new votes."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from chanviz.engine.frames import Answer, Conversation, Request
from chanviz.hosts.streamlit.polls.presenter import Order, carry_out, take_over
from chanviz.hosts.streamlit.server import crowd
from chanviz.hosts.streamlit.visit import Visit

# Each frame of votes rewrites the address, which Safari allows only ten times a second.
_NEWS_SECONDS = 0.11
_SOCKETS: set[int] = set()  # those that are open


class _PageRequest(Request):
    """With a `link`, the browser's address has become that query. `poll` is a button of a poll.

    A `distant` viewer gets lighter drafts.
    """

    link: str | None = None
    poll: Order | None = None
    distant: bool = False


async def converse(socket: WebSocket) -> None:
    """The first message is the visit's token; each later one is a request, answered in turn.

    After a reload, the token of the tab's earlier visit may follow the first.
    """
    await socket.accept()
    _SOCKETS.add(id(socket))
    try:
        token, _, earlier = (await socket.receive_text()).partition(" ")
        await run_in_threadpool(_greet, token, earlier)
        conversation, due = Conversation(), 0.0
        while Visit.find(token):
            watching = asyncio.create_task(_tell_of_votes(socket, token, due))
            try:
                request = _PageRequest.model_validate_json(await socket.receive_text())
            finally:
                watching.cancel()
            start = time.monotonic()
            if request.hover is None:
                due = start + _NEWS_SECONDS
            message = await run_in_threadpool(_frame, token, conversation, request, start)
            await socket.send_bytes(message)
    except WebSocketDisconnect:
        return
    except (ValidationError, _EndedError):
        pass
    finally:
        _SOCKETS.discard(id(socket))
    await socket.close(WS_1008_POLICY_VIOLATION)


class _EndedError(Exception):
    pass


def _visit(token: str) -> Visit[Any]:
    """The visit is looked up each time, so that an open socket keeps no upload in memory."""
    if (visit := Visit.find(token)) is None:
        raise _EndedError
    return visit


def _greet(token: str, earlier: str) -> None:
    if before := Visit.find(earlier):
        take_over(_visit(token), before)
    if len(_SOCKETS) >= crowd.LEAST_CROWD:
        crowd.WORKERS.start()


async def _tell_of_votes(socket: WebSocket, token: str, due: float) -> None:
    """The one message that is no answer, and the one in text. The stage then asks for a frame."""
    with suppress(_EndedError, WebSocketDisconnect):
        await asyncio.sleep(due - time.monotonic())
        while (has_news := _has_news(_visit(token))) is False:
            await asyncio.sleep(_NEWS_SECONDS)
        if has_news:
            await socket.send_text("votes")


def _has_news(visit: Visit[Any]) -> bool | None:
    """None without a poll."""
    return visit.poll.has_news if visit.poll else None


def _frame(token: str, conversation: Conversation, request: _PageRequest, start: float) -> bytes:
    """With `work_ms`, the stage can tell the network's share of its wait from the server's."""
    visit = _visit(token)
    if request.link is not None:
        visit.follow_address(request.link)
    elif request.poll:
        carry_out(visit, request.poll)
    elif visit.poll and request.hover is None:
        visit.poll.catch_up(visit.live)  # first, so that a gesture builds on the votes
    opened = visit.usual_address  # the page may have changed the state since
    status, frame = crowd.shared_answer(visit.live, request)
    if status.get("final"):
        status |= {"opened": opened, "link": visit.new_address()}
    if visit.poll and request.hover is None:
        status = {"poll": visit.poll.panel(visit.live, status["revision"]), **status}
    status = {**status, "work_ms": round(1000 * (time.monotonic() - start), 1)}
    return conversation.message(Answer(status, frame), lossy=request.distant and not request.final)
