"""The export dialog's files. The viewer's browser draws them, all but PDF, which it cannot."""

import asyncio
import io
from typing import Literal

from PIL import Image
from pydantic import BaseModel
from starlette.concurrency import iterate_in_threadpool, run_in_threadpool
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from chanviz.engine.exploring.sweep import Sweep
from chanviz.engine.links import to_json
from chanviz.engine.live import Shown
from chanviz.engine.params import P
from chanviz.engine.saving.exports import picture, screen_for
from chanviz.engine.saving.look import Look
from chanviz.engine.saving.printing import Printer, font_note, frames, with_printed_size
from chanviz.engine.scene import Screen
from chanviz.figures.marks import Figure
from chanviz.files.figure_files import gif
from chanviz.hosts.streamlit.visit import Visit

_MOST_REASON_BYTES = 120  # what a closing socket can say
_PDF_TURN = asyncio.Lock()  # so that a class cannot start a browser each


class _Order(BaseModel):
    token: str
    kind: Literal["png", "svg", "pdf", "html", "gif"]
    look: Look


async def send_export(socket: WebSocket) -> None:
    await socket.accept()
    try:
        order = _Order.model_validate_json(await socket.receive_text())
        if (visit := Visit.find(order.token)) is None:
            raise ValueError("The session has ended. Reload the page.")
        file = await _file(socket, visit.live.shown, order.look, order.kind)
        if note := font_note(file, order.look):
            await socket.send_json({"note": note})
        await socket.send_bytes(file)
        await socket.close()
    except WebSocketDisconnect:
        return
    except (ValueError, KeyError, OSError) as error:
        reason = str(error).encode()[:_MOST_REASON_BYTES].decode(errors="ignore")
        await socket.close(WS_1008_POLICY_VIOLATION, reason)


async def _file(socket: WebSocket, shown: Shown[P], look: Look, kind: str) -> bytes:
    if not shown.scene:
        raise ValueError("There is no picture to export.")
    if kind == "gif":
        if not isinstance(shown.mode, Sweep):
            raise ValueError("A GIF needs a sweep.")
        return await _film(socket, shown.mode, look)
    screen = await run_in_threadpool(screen_for, shown.scene, look, shown.mode)
    if kind == "html":
        return await run_in_threadpool(_printed, screen, look, kind)
    if kind == "pdf":
        async with _PDF_TURN:
            return await run_in_threadpool(_pdf, screen, look)
    figure = await run_in_threadpool(picture, screen, look)
    return with_printed_size(await _drawn(socket, figure, kind, look.page.scale(kind)), look, kind)


def _printed(screen: Screen, look: Look, kind: str) -> bytes:
    with Printer() as printer:
        return printer.still(screen, look, kind)


def _pdf(screen: Screen, look: Look) -> bytes:
    from chanviz.files.renderer import has_browser

    if not has_browser():
        raise OSError("PDF needs Chrome or Chromium on the server, and it has none. SVG does not.")
    return _printed(screen, look, "pdf")


async def _drawn(socket: WebSocket, figure: Figure, kind: str, scale: float) -> bytes:
    await socket.send_text(to_json({"figure": figure, "format": kind, "scale": scale}).decode())
    return await socket.receive_bytes()


async def _film(socket: WebSocket, sweep: Sweep, look: Look) -> bytes:
    pngs, most = [], [side + 1 for side in look.page.pixels("gif")]
    async for figure in iterate_in_threadpool(frames(sweep, look)):
        pngs.append(await _drawn(socket, figure, "png", look.page.scale("gif")))
        width, height = Image.open(io.BytesIO(pngs[-1]), formats=["PNG"]).size
        if width > most[0] or height > most[1] or len(pngs[-1]) > 4 * width * height:
            raise ValueError("A frame is larger than the film.")
    return await run_in_threadpool(gif, pngs)
