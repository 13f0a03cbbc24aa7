"""The stage's socket: a frame for each request, and one unasked when a widget has been used."""

import asyncio
from concurrent.futures import wait

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from chanviz.engine.frames import Conversation, Request
from chanviz.engine.live import LiveLesson

_MOST_HEAD_START_SECONDS = 0.2


async def converse(socket: WebSocket) -> None:
    """The first message is the lesson's token; each later one is a request, answered in turn."""
    await socket.accept()
    try:
        line = _Line(socket, await socket.receive_text())
        try:
            while LiveLesson.find(line.token):
                await line.answer(Request.model_validate_json(await socket.receive_text()))
        finally:
            line.is_open = False
    except WebSocketDisconnect:
        return
    except (ValidationError, LookupError):
        pass
    await socket.close(WS_1008_POLICY_VIOLATION)


class _Line:
    """Frames leave in the order they were made, as each holds only what has changed."""

    def __init__(self, socket: WebSocket, token: str) -> None:
        self.token, self.is_open = token, True
        self._socket, self._conversation, self._latest = socket, Conversation(), Request()
        self._turn, self._loop = asyncio.Lock(), asyncio.get_running_loop()

    async def answer(self, request: Request, unasked: int = 0) -> None:
        async with self._turn:
            self._latest = request
            await self._socket.send_bytes(await run_in_threadpool(self._frame, request, unasked))

    def _frame(self, request: Request, unasked: int) -> bytes:
        # The lesson is looked up each time, so that an open socket keeps no upload in memory.
        lesson = LiveLesson.find(self.token)
        if lesson is None:
            raise LookupError("the session has ended")
        lesson.on_change = self._offer_frame
        return self._conversation.answer(lesson, request, unasked)

    def _offer_frame(self, revision: int) -> None:
        """Holds the page's run back for the picture. Failing that, the stage asks after the run."""
        if self.is_open and not self._turn.locked():
            request = Request(dark=self._latest.dark, type_scale=self._latest.type_scale)
            sending = asyncio.run_coroutine_threadsafe(self.answer(request, revision), self._loop)
            wait([sending], _MOST_HEAD_START_SECONDS)
