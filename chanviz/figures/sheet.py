"""Several figures and their headline numbers as one Plotly figure."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from chanviz.figures.lettering import LINE_HEIGHT, wrapped
from chanviz.figures.marks import Figure, Window
from chanviz.figures.text import plain
from chanviz.figures.theme import Theme

Caption = tuple[str, str, str | None]  # label, value and colour

_EDGE, _GAP, _CAPTION_HEIGHT = 10, 8, 58  # pixels
_HEADING_SIZE = 20
_LEAST_PLOT = 20  # pixels, within the margins


def cells(
    areas: Sequence[str], columns: Sequence[float], rows: Sequence[float]
) -> dict[str, Window]:
    """Each name's part of the unit square, in a CSS grid with these shares."""
    names = np.array([row.split() for row in areas])
    across = np.cumsum([0, *columns]) / sum(columns)
    up = 1 - np.cumsum([0, *rows]) / sum(rows)
    found = {}
    for name in dict.fromkeys(names.ravel().tolist()):
        in_rows, in_columns = np.nonzero(names == name)
        left, right = across[[in_columns.min(), in_columns.max() + 1]]
        found[name] = Window(left, right, up[in_rows.max() + 1], up[in_rows.min()])
    return found


def require_room(figure: Figure, width: float, height: float) -> None:
    margin = figure["layout"]["margin"]
    if min(width - margin["l"] - margin["r"], height - margin["b"] - margin["t"]) < _LEAST_PLOT:
        raise ValueError(
            "the text leaves no room for the picture; choose a larger size or a smaller font size"
        )


def sheet(
    figures: Mapping[str, Figure],
    places: Mapping[str, Window],
    captions: Sequence[Caption],
    size: tuple[float, float],
    theme: Theme,
    heading: str = "",
) -> Figure:
    """`places` are parts of the unit square. Margins are in pixels, so it fits one `size` only.

    `heading` is a user's text.
    """
    width, height = size
    lines = wrapped(heading, width - 2 * _EDGE, _HEADING_SIZE)
    top = height - _EDGE - (len(lines) * LINE_HEIGHT * _HEADING_SIZE + _GAP if lines else 0)
    room = Window(_EDGE, width - _EDGE, _EDGE + _CAPTION_HEIGHT * bool(captions), top)

    def text(content: str, x: float, y: float, **font: Any) -> dict[str, Any]:
        place = {"x": x / width, "y": y / height, "xref": "paper", "yref": "paper"}
        anchors = {"xanchor": "left", "yanchor": "top", "showarrow": False, "align": "left"}
        return {"text": content, "font": font, **place, **anchors}

    first = next(iter(figures.values()))["layout"]
    layout = {**first, "title": {"text": ""}, "margin": dict.fromkeys("lrbt", 0)}
    traces, images, texts = [], [], []
    if lines:
        style = {"size": _HEADING_SIZE, "weight": 700}
        texts.append(text("<br>".join(lines), room.left + 6, height - _EDGE, **style))
    for index, (name, figure) in enumerate(figures.items()):
        own, cell = figure["layout"], room.part(*places[name])
        require_room(figure, cell.width - _GAP, cell.height)
        suffix, margin = str(index + 1) if index else "", own["margin"]
        x, y = f"x{suffix}", f"y{suffix}"
        across = np.array([cell.left + margin["l"], cell.right - _GAP - margin["r"]]) / width
        up = np.array([cell.bottom + margin["b"], cell.top - margin["t"]]) / height
        equal_scales = {"scaleanchor": x} if "scaleanchor" in own["yaxis"] else {}
        layout[f"xaxis{suffix}"] = {**own["xaxis"], "anchor": y, "domain": across.tolist()}
        layout[f"yaxis{suffix}"] = {**own["yaxis"], "anchor": x, "domain": up.tolist()}
        layout[f"yaxis{suffix}"] |= equal_scales
        traces += [{**trace, "xaxis": x, "yaxis": y} for trace in figure["data"]]
        images += [{**image, "xref": x, "yref": y} for image in own["images"]]
        texts.append(text(own["title"]["text"], cell.left + 6, cell.top - 4, size=14, weight=700))
    # Each caption has room in proportion to its longer line: letters times the size of the type.
    lengths = [max(13 * len(label), 23 * len(value)) + 40 for label, value, _ in captions]
    lefts = room.left + 6 + np.cumsum([0, *lengths]) * min(room.width / (sum(lengths) or 1), 0.7)
    for left, (label, value, colour) in zip(lefts.tolist(), captions, strict=False):
        texts.append(text(plain(label, 48), left, room.bottom - 6, size=13, color=theme.muted))
        large = {"size": 23, "weight": 700, "color": colour or theme.ink}
        texts.append(text(plain(value, 32), left, room.bottom - 24, **large))
    return {"data": traces, "layout": {**layout, "images": images, "annotations": texts}}
