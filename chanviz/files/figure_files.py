"""What needs no browser: an HTML page, a GIF from drawn frames, and a picture's printed size."""

import io
import re
import struct
import zlib
from collections.abc import Sequence
from importlib.resources import files
from statistics import mode
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.spatial import KDTree

from chanviz.maths.arrays import Ints

_FRAME_MS, _PAUSE_MS = 120, 900
_PALETTE_FRAMES, _N_EXACT = 8, 24
_PNG_HEADER_BYTES = 33  # the signature and the first chunk
_PLACES = np.array([2**16, 2**8, 1], np.int32)


def plotly_script() -> bytes:
    """Plotly for the stage, which draws only the scatter traces of Plotly's core.

    The bundle ends by registering its other kinds of trace. Without that, three quarters of its
    modules are never called, and they are left out.
    """
    script = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    script = re.sub(rb"\.register\(\[(?:[\w$]+\(\),?){40,}\]\)", b".register([])", script)
    # The bundler writes each module as `var NAME=WRAP(...);`, and each use of it as `NAME()`.
    wrap = re.escape(mode(re.findall(rb"\}\);var [\w$]+=([\w$]+)\(", script)))
    head, *modules, entry = re.split(rb"(?<=\}\);)(?=var [\w$]+=%b\()" % wrap, script)
    unused = {each[len("var ") : each.index(b"=")]: each for each in modules}
    called = [head, entry]
    while called:
        names = re.findall(rb"[\w$]+(?=\(\))", called.pop())
        called += [unused.pop(name) for name in set(names) & unused.keys()]
    dropped = set(unused.values())
    return b"".join([head, *(each for each in modules if each not in dropped), entry])


def html_page(figure: dict[str, Any], scale: float = 1) -> bytes:
    """One file that holds Plotly too, so that it opens without a network."""
    from plotly.io import to_html

    config = {"displayModeBar": False, "showSendToCloud": False}
    page = to_html(figure, config, validate=False, div_id="figure")
    style = f"<style>#figure {{ transform: scale({scale:g}); transform-origin: 0 0 }}</style>"
    return page.replace("</head>", f"{style}</head>", 1).encode()


def png_with_dpi(png: bytes, dpi: float) -> bytes:
    """A chunk is added, since Pillow would have to decode and encode every pixel."""
    per_metre = round(dpi / 0.0254)
    chunk = b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1)
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return png[:_PNG_HEADER_BYTES] + framed + png[_PNG_HEADER_BYTES:]


def svg_with_size(svg: bytes, width: float, height: float, unit: str) -> bytes:
    suffix = "" if unit == "px" else unit
    size = f' width="{width:g}{suffix}" height="{height:g}{suffix}"'
    return re.sub(rb' width="[^"]*" height="[^"]*"', size.encode(), svg, count=1)


def fonts_in(pdf: bytes) -> list[str]:
    """Their PostScript names, such as LiberationSerif-Bold."""
    return [name.decode() for name in re.findall(rb"/FontName /(?:[A-Z]{6}\+)?([\w#.-]+)", pdf)]


def gif(pngs: Sequence[bytes]) -> bytes:
    """A looping film that rests at both ends. One palette serves all frames, so none flickers."""
    samples = [_pixels(png) for png in [*pngs[:: len(pngs) // _PALETTE_FRAMES + 1], pngs[-1]]]
    palette = _palette(Image.fromarray(np.vstack(samples)))
    # Pillow's own matching is coarse, and would tint a plain background.
    nearest, index_of = KDTree(palette), np.zeros(2**24, np.uint8)

    def frame(png: bytes) -> Image.Image:
        pixels = _pixels(png)
        _, colours = _counted_colours(Image.fromarray(pixels))
        index_of[colours @ _PLACES] = nearest.query(colours)[1]
        picture = Image.fromarray(index_of[pixels @ _PLACES])
        picture.putpalette(palette.astype(np.uint8).tobytes())
        return picture

    first, *rest = map(frame, pngs)
    durations = [_PAUSE_MS, *[_FRAME_MS] * (len(pngs) - 2), _PAUSE_MS]
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


def _pixels(png: bytes) -> NDArray[np.uint8]:
    return np.asarray(Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB"))


def _counted_colours(picture: Image.Image) -> tuple[Ints, Ints]:
    counts, colours = zip(*picture.getcolors(picture.width * picture.height) or [], strict=True)
    return np.array(counts), np.array(colours)


def _palette(picture: Image.Image) -> Ints:
    """The commonest colours exactly, and others that cover the rest."""
    counts, colours = _counted_colours(picture)
    covering = picture.quantize(256 - _N_EXACT, Image.Quantize.MAXCOVERAGE).getpalette() or []
    return np.vstack([colours[np.argsort(-counts)[:_N_EXACT]], np.reshape(covering, (-1, 3))])
