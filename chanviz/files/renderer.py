"""Figures as PNG, SVG and PDF, drawn by the machine's Chrome or Chromium through Kaleido."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import Thread
from typing import Any

from choreographer.browsers import Chromium
from choreographer.errors import ChromeNotFoundError
from kaleido import Kaleido

Render = Callable[[dict[str, Any], str, float], bytes]  # figure, format, scale


class _OfflineChromium(Chromium):
    def get_cli(self) -> Sequence[str]:
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        return [*super().get_cli(), *offline]


class _Kaleido(Kaleido):  # type: ignore[misc]
    async def _return_kaleido_tab(self, tab: Any) -> None:
        """Kaleido would load Plotly anew after each figure, which takes longer than the figure."""
        await self.tabs_ready.put(tab)


@contextmanager
def renderer() -> Iterator[Render]:
    """One browser for any number of figures, each with a width and a height in its layout."""
    # A loop on a thread of its own works in notebooks too, where one is already running.
    loop = asyncio.new_event_loop()
    thread = Thread(target=loop.run_forever, daemon=True)
    thread.start()

    def wait_for(job: Any) -> Any:
        return asyncio.run_coroutine_threadsafe(job, loop).result()

    def render(figure: dict[str, Any], kind: str, scale: float) -> bytes:
        size = {side: figure["layout"][side] for side in ("width", "height")}
        return wait_for(browser.calc_fig(figure, {"format": kind, "scale": scale, **size}))

    try:
        browser = wait_for(_opened())
        try:
            yield render
        finally:
            wait_for(browser.close())
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


async def _opened() -> Kaleido:
    try:
        browser = _Kaleido(mathjax=False, browser_cls=_OfflineChromium)
    except ChromeNotFoundError:
        raise OSError(
            "PNG, SVG, PDF and GIF files need Chrome or Chromium, and none was found. Install one, "
            "or run plotly_get_chrome, or name its file in BROWSER_PATH. HTML files need neither."
        ) from None
    await browser.open()
    return browser
