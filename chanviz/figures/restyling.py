"""Changes to a finished figure: shared axes, larger type, and no background."""

from collections.abc import Collection
from typing import Any

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from chanviz.figures.marks import Figure, Trace, layers_of
from chanviz.figures.raster import Raster, decoded, image_source
from chanviz.figures.theme import Theme

_IN_PIXELS = frozenset({"size", "width", "standoff", "ticklen", "l", "r", "b", "t"})
_CLEAR = "rgba(0,0,0,0)"
_CUT_SIDE = 1600


def with_layout(figure: Figure, **changes: Any) -> Figure:
    return {**figure, "layout": {**figure["layout"], **changes}}


def retitled(figure: Figure, before: str = "", after: str = "") -> Figure:
    title = figure["layout"]["title"]
    return with_layout(figure, title={**title, "text": before + title["text"] + after})


def without_layers(figure: Figure, layers: Collection[str]) -> Figure:
    def kept(parts: list[Trace]) -> list[Trace]:
        return [part for part in parts if not any(each in layers for each in layers_of(part))]

    bare = {**figure, "data": kept(figure["data"])}
    return with_layout(bare, images=kept(figure["layout"]["images"]))


def on_shared_axes(name: str, figure: Figure, theme: Theme) -> Figure:
    """Each visible axis takes the range that the theme's scales have for it."""
    widened = {}
    for key in ("xaxis", "yaxis"):
        if (axis := figure["layout"][key])["visible"]:
            shared = theme.key_span((name, key, axis["title"]["text"]), *axis["range"])
            widened[key] = {**axis, "range": list(shared)}
    return with_layout(figure, **widened)


def with_type_scaled(part: Any, factor: float) -> Any:
    """A figure, or part of one, with its type, lines, markers and margins `factor` times as big."""
    if isinstance(part, list) and part and isinstance(part[0], dict):
        return [with_type_scaled(item, factor) for item in part]
    if not isinstance(part, dict) or factor == 1:
        return part
    return {
        key: np.multiply(value, factor) if key in _IN_PIXELS else with_type_scaled(value, factor)
        for key, value in part.items()
    }


def without_background(figure: Figure) -> Figure:
    """An area in the paper's colour hides part of an image; here that part is cut away instead."""
    layout = figure["layout"]
    masks = [each for each in figure["data"] if each.get("fillcolor") == layout["paper_bgcolor"]]
    traces = [each for each in figure["data"] if each.get("fillcolor") != layout["paper_bgcolor"]]
    images = [
        _cut(image, masks) if masks and image["layer"] == "below" else image
        for image in layout["images"]
    ]
    bare = {**figure, "data": traces}
    return with_layout(bare, images=images, paper_bgcolor=_CLEAR, plot_bgcolor=_CLEAR)


def _cut(image: Raster, masks: list[Trace]) -> Raster:
    picture = decoded(image["source"])
    large = picture.convert("RGBA").resize((_CUT_SIDE, _CUT_SIDE), Image.Resampling.BILINEAR)
    kept = Image.new("L", large.size, 255)
    for mask in masks:
        across, down = mask["x"] - image["x"], image["y"] - mask["y"]
        pixels = np.column_stack([across / image["sizex"], down / image["sizey"]]) * _CUT_SIDE
        for piece in np.split(pixels, np.flatnonzero(np.isnan(across))):
            if len(outline := piece[~np.isnan(piece[:, 0])]) > 2:
                ImageDraw.Draw(kept).polygon(outline.ravel().tolist(), fill=0)
    large.putalpha(ImageChops.darker(large.getchannel("A"), kept))
    return {**image, "source": image_source(large)}
