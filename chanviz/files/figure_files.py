"""Figures as files that need no browser to make: an HTML page, and a GIF from drawn frames."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.spatial import KDTree

from chanviz.maths.arrays import Ints

_FRAME_MS, _PAUSE_MS = 120, 900
_PALETTE_FRAMES, _N_EXACT = 8, 24
_PLACES = np.array([2**16, 2**8, 1], np.int32)


def html_page(figure: dict[str, Any]) -> bytes:
    """One file that holds Plotly too, so that it opens without a network."""
    from plotly.io import to_html

    config = {"displayModeBar": False, "showSendToCloud": False}
    return to_html(figure, config, validate=False, div_id="figure").encode()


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
