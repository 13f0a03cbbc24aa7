"""Figures as PNG, SVG and PDF, drawn by the machine's Chrome or Chromium through Kaleido."""

import asyncio
import base64
import io
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import Thread
from typing import Any

from choreographer.browsers import Chromium
from choreographer.errors import BrowserFailedError
from kaleido import Kaleido, PageGenerator
from pypdf import PdfWriter, Transformation
from pypdf.generic import ArrayObject, FloatObject, NameObject, RectangleObject

from chanviz.files.interrupts import interrupts_deferred

Render = Callable[[dict[str, Any], str, float], bytes]  # figure, format, scale

_MOST_SECONDS = 90  # to start, and for a figure
_POINTS_PER_PIXEL = 72 / 96
# Chrome rounds a PDF to whole pixels and makes coarse images of patterns, so it draws one large.
_PDF_SIDE = 4000
_LOADED = "Promise.all([...document.images].map(i => i.decode())).then(() => document.fonts.ready)"


class _OfflineChromium(Chromium):
    def get_cli(self) -> Sequence[str]:
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        return [*super().get_cli(), *offline]


class _Page(PageGenerator):  # type: ignore[misc]
    """Kaleido would shrink a PDF's drawing, and so its type, to fit within margins."""

    header = PageGenerator.header + "<style>@page { margin: 0 } img { display: block }</style>"


class _Kaleido(Kaleido):  # type: ignore[misc]
    async def _return_kaleido_tab(self, tab: Any) -> None:
        """Kaleido would load Plotly anew after each figure, which takes longer than the figure."""
        await self.tabs_ready.put(tab)


@contextmanager
def renderer() -> Iterator[Render]:
    """One browser for any number of figures, each with a width and a height in its layout.

    Ctrl-C waits for the figure in hand: a browser that is half started cannot be cleared away.
    """
    with interrupts_deferred() as stop_if_interrupted, _event_loop() as wait_for:

        def render(figure: dict[str, Any], kind: str, scale: float) -> bytes:
            stop_if_interrupted()
            size = {side: figure["layout"][side] for side in ("width", "height")}
            drawn_at = _PDF_SIDE / max(size.values()) if kind == "pdf" else scale
            options = {"format": kind, "scale": drawn_at, **size}
            with _explained("the browser could not draw the picture"):
                file = wait_for(browser.calc_fig(_halos_scaled(figure, drawn_at / scale), options))
            if kind != "pdf":
                return file
            return _shrunk(
                file, size["width"] * drawn_at, size["height"] * drawn_at, scale / drawn_at
            )

        browser = wait_for(_opened())
        try:
            yield render
        finally:
            wait_for(browser.close())


def printed(page: bytes) -> bytes:
    """An HTML page that needs no other file, as a PDF of the size that its style gives."""

    async def pdf_from(browser: Kaleido) -> bytes:
        tab = await browser.create_tab("")

        async def call(method: str, **params: Any) -> Any:
            return (await tab.send_command(method, params))["result"]

        frame = (await call("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        await call("Page.setDocumentContent", frameId=frame, html=page.decode())
        await call("Runtime.evaluate", expression=_LOADED, awaitPromise=True)
        options = {"preferCSSPageSize": True, "generateDocumentOutline": True}
        return base64.b64decode((await call("Page.printToPDF", **options))["data"])

    with interrupts_deferred(), _event_loop() as wait_for:
        browser = wait_for(_opened())
        try:
            with _explained("the browser could not print the page"):
                return wait_for(asyncio.wait_for(pdf_from(browser), _MOST_SECONDS))
        finally:
            wait_for(browser.close())


def _halos_scaled(figure: dict[str, Any], factor: float) -> dict[str, Any]:
    """Chrome does not enlarge a text's shadow with its drawing."""

    def scaled(trace: dict[str, Any]) -> dict[str, Any]:
        if "shadow" not in (font := trace.get("textfont", {})):
            return trace
        shadow = re.sub(r"[\d.]+(?=px)", lambda n: f"{float(n[0]) * factor:g}", font["shadow"])
        return {**trace, "textfont": {**font, "shadow": shadow}}

    return {**figure, "data": list(map(scaled, figure["data"]))}


def _shrunk(pdf: bytes, width: float, height: float, factor: float) -> bytes:
    """A page of exactly `factor` times the drawing, which is at the top left of a larger one."""
    writer, file = PdfWriter(clone_from=io.BytesIO(pdf)), io.BytesIO()
    page, sides = writer.pages[0], [side * _POINTS_PER_PIXEL for side in (width, height)]
    change = Transformation().translate(0, sides[1] - page.mediabox.height).scale(factor)
    page.add_transformation(change)
    for reference in page["/Resources"].get("/Pattern", {}).values():  # type: ignore[attr-defined]
        pattern = reference.get_object()  # it is placed on the page, and not in the drawing
        placed = Transformation(pattern.get("/Matrix", Transformation().ctm)).transform(change)
        pattern[NameObject("/Matrix")] = ArrayObject(map(FloatObject, placed.ctm))
    page.mediabox = RectangleObject((0, 0, sides[0] * factor, sides[1] * factor))
    page.compress_content_streams()
    writer.write(file)
    return file.getvalue()


def has_browser() -> bool:
    return bool(shutil.which(Chromium.find_browser(skip_local=False) or ""))


def require_browser() -> None:
    if not has_browser():
        raise OSError(
            "PNG, SVG, PDF and GIF files need Chrome or Chromium, and none was found. Install one, "
            "or run plotly_get_chrome, or name its file in BROWSER_PATH. HTML files need neither."
        )


@contextmanager
def _event_loop() -> Iterator[Callable[[Any], Any]]:
    """Runs coroutines on a thread of its own, as a notebook's thread already has a loop."""
    loop = asyncio.new_event_loop()
    # When the browser fails, so does every request to it. The caller reports the first.
    loop.set_exception_handler(lambda *_: None)
    thread = Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield lambda job: asyncio.run_coroutine_threadsafe(job, loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


async def _opened() -> Kaleido:
    require_browser()
    page = _Page(mathjax=False)
    browser = _Kaleido(page_generator=page, browser_cls=_OfflineChromium, timeout=_MOST_SECONDS)
    with _explained("the browser that draws pictures did not start"):
        try:
            await asyncio.wait_for(browser.open(), _MOST_SECONDS)
        except Exception:
            await browser.close()
            raise
    return browser


@contextmanager
def _explained(failure: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # those of Kaleido and its browser share no other base
        cause = error.args[0] if isinstance(error, BrowserFailedError) else str(error)
        raise OSError(f"{failure}: {cause or 'it stopped answering'}") from error
