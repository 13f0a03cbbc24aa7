"""Exports that Python finishes: an HTML page, and a GIF of frames that the browser draws."""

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
from chanviz.engine.saving.exports import Look, picture
from chanviz.engine.saving.printing import frames, sweep_screen
from chanviz.figures.marks import Figure
from chanviz.files.figure_files import gif, html_page
from chanviz.hosts.streamlit.visit import Visit

_MOST_REASON_BYTES = 120  # what a closing socket can say


class _Order(BaseModel):
    token: str
    kind: Literal["html", "gif"]
    look: Look


def exported(shown: Shown[P], look: Look) -> Figure:
    """The picture of what is on the stage."""
    if shown.scene and isinstance(shown.mode, Sweep):
        return picture(sweep_screen(shown.mode, shown.scene, look), look)
    if view := shown.screen(look.theme):
        return picture(view, look)
    raise ValueError("There is no picture to export.")


async def send_export(socket: WebSocket) -> None:
    await socket.accept()
    try:
        order = _Order.model_validate_json(await socket.receive_text())
        if (visit := Visit.find(order.token)) is None:
            raise ValueError("The session has ended. Reload the page.")
        shown, look = visit.live.shown, order.look
        if order.kind == "html":
            file = await run_in_threadpool(lambda: html_page(exported(shown, look)))
        elif isinstance(shown.mode, Sweep):
            file = await _film(socket, shown.mode, look)
        else:
            raise ValueError("A GIF needs a sweep.")
        await socket.send_bytes(file)
        await socket.close()
    except WebSocketDisconnect:
        return
    except (ValueError, KeyError, OSError) as error:
        reason = str(error).encode()[:_MOST_REASON_BYTES].decode(errors="ignore")
        await socket.close(WS_1008_POLICY_VIOLATION, reason)


async def _film(socket: WebSocket, sweep: Sweep, look: Look) -> bytes:
    pngs, most = [], [side * look.film_scale + 1 for side in look.layout_size]
    async for figure in iterate_in_threadpool(frames(sweep, look)):
        await socket.send_text(to_json(figure).decode())
        pngs.append(await socket.receive_bytes())
        width, height = Image.open(io.BytesIO(pngs[-1]), formats=["PNG"]).size
        if width > most[0] or height > most[1] or len(pngs[-1]) > 4 * width * height:
            raise ValueError("A frame is larger than the film.")
    return await run_in_threadpool(gif, pngs)
