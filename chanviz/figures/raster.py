"""Fields as palette images and as contour lines."""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from contourpy import LineType, contour_generator
from numpy.typing import NDArray
from PIL import Image, ImageColor
from plotly.colors import sequential

from chanviz.cache import cached
from chanviz.figures.marks import Trace, Window, in_layer, labels, round_up
from chanviz.figures.text import number
from chanviz.figures.theme import Theme
from chanviz.maths.arrays import Floats

Bytes = NDArray[np.uint8]
Raster = dict[str, Any]

CLEAR = 255  # the index of a pixel that `masked_source` leaves out


def ramp(colours: Sequence[str], n_steps: int = 256) -> Bytes:
    """An opaque RGBA palette that runs evenly through `colours`."""
    stops = np.array([ImageColor.getcolor(colour, "RGBA") for colour in colours])
    at = np.linspace(0, len(stops) - 1, n_steps)
    bands = [np.interp(at, np.arange(len(stops)), band) for band in stops.T]
    return np.column_stack(bands).round().astype(np.uint8)


@cached()
def viridis() -> Bytes:
    return ramp(sequential.Viridis)


@cached()
def greys() -> Bytes:
    return ramp(["black", "white"], CLEAR)


def shades(field: Floats, n_steps: int = 256) -> Bytes:
    """Palette indices for a field that runs from 0 to 1."""
    return (np.clip(field, 0, 1) * (n_steps - 1) + 0.5).astype(np.uint8)


def png_source(indices: Bytes, palette: Bytes) -> str:
    """A data URL of `indices`, the bottom row first, coloured by an RGBA palette."""
    picture = Image.fromarray(np.ascontiguousarray(indices[::-1]))
    picture.putpalette(palette.tobytes(), "RGBA")
    return image_source(picture)


def masked_source(indices: Bytes, palette: Bytes) -> str:
    """The same with at most 255 colours, and nothing where an index is CLEAR."""
    colours = palette[:CLEAR]
    return png_source(indices, np.pad(colours, ((0, 256 - len(colours)), (0, 0))))


def image_source(picture: Image.Image) -> str:
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=1)
    return data_url("image/png", file.getvalue())


def jpeg_source(source: str, paper: str) -> str:
    """A much smaller copy of a photograph or of noise. Its clear pixels take the paper's colour."""
    picture, file = decoded(source).convert("RGBA"), io.BytesIO()
    flat = Image.new("RGB", picture.size, paper)
    flat.paste(picture, mask=picture)
    flat.save(file, "JPEG", quality=40, optimize=True)
    return data_url("image/jpeg", file.getvalue())


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def decoded(source: str) -> Image.Image:
    return Image.open(io.BytesIO(base64.b64decode(source.partition(",")[2])))


def raster(source: str, window: Window, opacity: float = 1, layer: str = "below") -> Raster:
    place = {"x": window.left, "y": window.top, "sizex": window.width, "sizey": window.height}
    if opacity < 1:
        place["sizex"] *= 1 + 1e-9  # Plotly draws only one of two images in the same place
    style = {"sizing": "stretch", "layer": layer, "opacity": opacity}
    return {"source": source, "xref": "x", "yref": "y", **place, **style}


def colour_bar(
    palette: Bytes, bar: Window, title: str, ticks: Mapping[float, str], theme: Theme
) -> tuple[Raster, list[Trace]]:
    """An upright key, with the texts of `ticks` at their shares of its height."""
    source = png_source(np.arange(len(palette), dtype=np.uint8)[:, None], palette)
    places = bar.at(1.3, list(ticks))
    written = partial(labels, size=12, halo=theme.paper)
    image, *texts = in_layer(
        "key",
        raster(source, bar, layer="above"),
        written("key", places, [*ticks.values()], theme.muted, position="middle right"),
        written("key title", bar.at(0, 1.1), [title], theme.ink, position="top right"),
    )
    return image, texts


def evenly(texts: Sequence[str]) -> dict[float, str]:
    """Ticks from a colour bar's foot to its top. An empty text leaves one out."""
    return {row / (len(texts) - 1): text for row, text in enumerate(texts) if text}


def round_ticks(low: float, high: float) -> dict[float, str]:
    """Two to five ticks at round numbers, for a colour bar that runs from `low` to `high`."""
    if not high - low > 1e-12 * max(abs(low), abs(high), 1e-290):
        return {0.5: number(low)}
    step = round_up((high - low) / 4.99, (1, 2, 5))
    values = step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return {(value - low) / (high - low): number(value, 12) for value in values.tolist()}


def contours(x: Floats, y: Floats, field: Floats, levels: Sequence[float]) -> list[list[Floats]]:
    """For each level, the curves [n, 2] on which field[y, x] has that value."""
    generator = contour_generator(x, y, field, line_type=LineType.Separate)
    return [[np.asarray(curve) for curve in generator.lines(level)] for level in levels]
