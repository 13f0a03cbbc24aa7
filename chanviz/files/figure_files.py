"""Figures as files that need no browser to make: an HTML page, and a GIF from drawn frames."""

import io
from collections.abc import Sequence
from typing import Any

from PIL import Image

_FRAME_MS, _PAUSE_MS = 120, 900
_PALETTE_FRAMES = 8


def html_page(figure: dict[str, Any]) -> bytes:
    """One file that holds Plotly too, so that it opens without a network."""
    from plotly.io import to_html

    config = {"displayModeBar": False, "showSendToCloud": False}
    return to_html(figure, config, validate=False, div_id="figure").encode()


def gif(pngs: Sequence[bytes]) -> bytes:
    """A looping film that rests at both ends. One palette serves all frames, so none flickers."""

    def opened(png: bytes) -> Image.Image:
        return Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB")

    samples = [opened(png) for png in [*pngs[:: len(pngs) // _PALETTE_FRAMES + 1], pngs[-1]]]
    width, height = samples[0].size
    strip = Image.new("RGB", (width, height * len(samples)))
    for index, sample in enumerate(samples):
        strip.paste(sample, (0, index * height))
    palette = strip.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=0)
    first, *rest = (opened(png).quantize(palette=palette, dither=Image.Dither.NONE) for png in pngs)
    durations = [_PAUSE_MS, *[_FRAME_MS] * (len(pngs) - 2), _PAUSE_MS]
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()
